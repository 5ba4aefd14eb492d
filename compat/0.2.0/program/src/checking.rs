use std::{num::NonZeroUsize, ops::Range};

use blanketops_contract::{
    FieldPath, Kind, Release, ReleaseNote, Respelled, Severity, Validator, Violation,
    check::{CelRule, Checker, CustomRule, Excerpt, Expression, Findings, Fix, Fixed, Input, Role, TextEdit},
    delivery::{Catalog, ResourceSet},
    manifest::{Document, EditError, Source},
    networks::v1::Route,
};

use crate::{Outcome, SHOP};

pub fn own_rules() -> Outcome {
    let alone: CustomRule = CustomRule::for_each("alone", "Alone.", |_: &Route, findings: &mut Findings| {
        let _: &mut Violation = findings.report("spec.contract.host", "no");
    })?;
    let across =
        CustomRule::across("across", "Across.", |_: &Route, _: &Catalog, findings: &mut Findings| {
            findings.report("spec", "no");
        })?;
    let mut in_cel = CelRule::new("false".parse::<Expression>()?, "no");
    in_cel.kinds = vec![Kind::Route];
    let rules = [alone.severity(Severity::Warning), across, CustomRule::from_cel("in-cel", in_cel)?];
    let checker = rules
        .into_iter()
        .fold(Checker::new(), Checker::rule)
        .ignore_named("across")
        .threads(NonZeroUsize::MIN);

    let inputs =
        [checker.read("shop.yaml", Source::new(SHOP), Role::Named).in_repository("deploy/shop.yaml")];
    let mut report = checker.report(&inputs);
    assert_eq!((report.summary.errors, report.summary.warnings, report.summary.baselined), (1, 1, 0));
    let excerpt: Excerpt = report.entries[0].place.excerpt();
    assert!(!excerpt.text[excerpt.marked].is_empty());
    let mut written = Vec::new();
    report.write_json(&mut written)?;
    report.write_sarif(&mut written)?;
    report.write_github(&mut written)?;
    report.amend(|entries| entries.retain(|entry| entry.violation.rule_name() == "alone"));
    assert_eq!(report.summary.errors, 0);
    assert!(checker.changes(&[&inputs[0]], &[&inputs[0]]).is_empty());
    Ok(())
}

pub fn releases() -> Outcome {
    let release: Release = "0.8".parse()?;
    let notes: Vec<ReleaseNote> = release.notes();
    assert!(Release::ALL.contains(&release) && !notes.is_empty() && !release.description().is_empty());
    let _: (Validator, Checker, ResourceSet) = (
        Validator::new().platform(release),
        Checker::new().platform(release),
        ResourceSet::for_platform(release, "dev"),
    );
    let respelled: Result<String, EditError> = Source::new(SHOP).rewritten(|document: &mut Document<'_>| {
        let outcome: [Respelled; 2] = [document.respell_patch(release), document.respell(release)];
        assert!(outcome.iter().all(|outcome| outcome.dropped.is_empty()));
    });
    assert!(respelled?.contains("packageName"));
    Ok(())
}

pub fn fixes() -> Outcome {
    let (checker, text) = (Checker::new(), include_str!("../../transcript/inputs/fixable.yaml"));
    let mut inputs: [Input<'_>; 1] = [checker.read("unit.yaml", Source::new(text), Role::Named)];
    let report = checker.report(&inputs);
    let fix: &Fix = report.entries.iter().find_map(|entry| entry.fix.as_deref()).ok_or("there is no fix")?;
    let (edit, _, _): (&TextEdit, &String, bool) = (&fix.edits[0], &fix.title, fix.is_safe);
    let (bytes, replacement): (&Range<usize>, &String) = (&edit.bytes, &edit.replacement);
    assert_eq!((&text[bytes.clone()], &**replacement), ("Static", "static"));
    let path: Option<FieldPath> = inputs[0].documents().find_map(|document| document.path_at(bytes.start));
    assert_eq!(path.map(|path| path.to_pointer()).as_deref(), Some("/spec/contract/type"));
    let (_, count): (String, usize) = inputs[0].fixed([fix]);

    let fixed: Vec<Fixed> = checker.fix(&mut inputs, |_, fix: &Fix| fix.is_safe);
    assert_eq!((count, fixed[0].position, fixed[0].count, &*fixed[0].original), (1, 0, 3, text));
    checker.read_anew(&mut inputs[0], Source::new(SHOP));
    assert_eq!(checker.report(&inputs).summary.errors, 0);
    Ok(())
}
