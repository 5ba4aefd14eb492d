use std::{convert::Infallible, panic::RefUnwindSafe, sync::Arc};

use blanketops_contract::{
    Kind, Rule, Scope, Validator, Version, Violation,
    check::{Checker, Entry, IGNORE_ANNOTATION, Input, Place, Report, Role, Subject, Summary},
    delivery::{Completeness, ResourceSet, remote::Target},
    manifest::Source,
    schema::{self, CrdOptions, Description, SchemaFile},
    text,
};
use serde_json::Value;

use crate::{Outcome, SHOP};

fn is_shareable(_: &(impl Send + Sync + RefUnwindSafe)) {}

pub fn check() -> Outcome {
    let checker: Checker = Checker::new()
        .validator(Validator::new())
        .completeness(Completeness::Complete)
        .default_namespace("dev")
        .ignore([Rule::OrphanResource]);
    let wrong = SHOP.replace("size: 2", "size: 0");
    let inputs: [Input<'_>; 1] = [checker.read("shop.yaml", Source::new(&wrong), Role::Named)];
    let report: Report<'_> = checker.report(&inputs);
    is_shareable(&(&checker, &inputs, &report));

    let Summary { files, valid, invalid, skipped, errors, warnings, .. } = report.summary;
    assert_eq!([files, valid, invalid, skipped, errors, warnings], [1usize, 8, 1, 0, 1, 0]);
    let Report { entries, resources, .. } = report;
    let _: ResourceSet = resources;
    let Entry { violation, place, related, subject, .. } = entries[0].clone();
    let (_, subject): (Option<Place<'_>>, Option<Arc<Subject>>) = (related, subject);
    assert_eq!((violation.rule, place.input.name()), (Rule::OutOfRange, "shop.yaml"));
    assert_eq!(&place.input.text()[place.location.bytes], "0");
    assert_eq!(subject.ok_or("no subject")?.name.as_deref(), Some("shop-api"));

    let judge = |targets: &[Target]| Ok::<Vec<Option<Violation>>, Infallible>(vec![None; targets.len()]);
    assert_eq!(checker.report_with_remote(&inputs, judge)?.summary.errors, 1);
    assert_eq!(IGNORE_ANNOTATION, "blanketops.dev/ignore");
    Ok(())
}

pub fn describe() -> Outcome {
    for &rule in Rule::ALL {
        let texts: [&'static str; 3] = [rule.summary(), rule.reason(), rule.example()];
        assert!(texts.iter().all(|text| !text.is_empty()) && rule.name().parse() == Ok(rule));
    }
    assert_eq!(Rule::Immutable.scope(), Scope::Update);

    let options = CrdOptions::new().version(Version::V1).strict(true).validator(Validator::new());
    let crd: Value = schema::crd(Kind::Route, &options);
    assert_eq!(crd["spec"]["versions"][0]["name"], "v1");
    assert_eq!(Source::new(&schema::crds_yaml(&options)?).documents().count(), 9);
    assert_eq!(schema::json_schema(Kind::Route, Version::V1, &Validator::new())["title"], "Route");
    let files: Vec<SchemaFile> = schema::files(&Validator::new());
    assert!(files.iter().any(|file| file.path == "blanketops.json" && !file.text.is_empty()));
    let kinds: Vec<Description> = schema::describe();
    assert!(kinds.iter().any(|kind| kind.name == "Route" && kind.fields[1].required));

    assert_eq!(text::redact("https://a:b@h"), text::printable("https://a:b@h"));
    assert!(text::is_unseen('\u{202e}'));
    Ok(())
}
