//! Roots and places, with what a renderer would print written out by hand.

use std::collections::BTreeMap;

use clap::Parser;
use serde_json::json;
use testkit::Scratch;

use super::{
    blame,
    files::Files,
    roots::{Obstacle, Plan, Recipe},
    variables::Variables,
};
use crate::{
    inputs::{File, Naming, paths::real},
    options::Paths,
};

const UNIT: &str = "apiVersion: environments.blanketops.dev/v1\nkind: ServiceUnit\nmetadata: {name: api}\nspec:\n  contract:\n    size: 0\n";

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    paths: Paths,
}

fn plan(written: &[(&str, &str)]) -> (Scratch, Plan, Files) {
    let folder = Scratch::with(written);
    let mut selection =
        Line::parse_from(["check".into(), "--no-config".into(), folder.path("")]).paths.select().unwrap();
    (selection.base, selection.top) = (real(&folder.path("")), None);
    let found: Vec<_> =
        written.iter().map(|(path, _)| File::new(&folder.path(path), super::Role::Found)).collect();
    let files = Files::new(Naming::default());
    (folder, Plan::of(&selection, &found, &files).unwrap(), files)
}

#[test]
fn roots_are_what_nothing_includes_and_what_flux_names() {
    let flux = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {path: ./prod, sourceRef: {}}}";
    let (folder, plan, _) = plan(&[
        ("base/unit.yaml", UNIT),
        ("base/kustomization.yaml", "resources: [unit.yaml]"),
        ("dev/kustomization.yaml", "resources: [../base]"),
        ("prod/kustomization.yaml", "resources: [../base]"),
        ("eu.yaml", flux),
        ("us.yaml", flux),
        ("part/kustomization.yaml", "kind: Component"),
        ("foreign/kustomization.yaml", "resources: [map.yaml]"),
        ("foreign/map.yaml", "kind: ConfigMap"),
        ("loop/kustomization.yaml", "resources: [../loop]"),
        ("far/kustomization.yaml", "patches: [{path: 'https://example.com/patch.yaml'}]"),
        ("chart/Chart.yaml", "name: chart"),
        ("chart/templates/unit.yaml", UNIT),
        ("chart/plain.yaml", UNIT),
    ]);
    let described = plan.roots().into_iter().map(|root| match root.obstacle {
        Some(Obstacle::Broken(_)) => format!("{}: broken", root.name),
        Some(_) => format!("{}: skipped", root.name),
        None => root.name.clone(),
    });
    assert_eq!(
        described.collect::<Vec<_>>(),
        ["chart", "dev", "far: skipped", "loop: broken", "prod (eu.yaml)", "prod (us.yaml)"]
    );
    assert!(
        plan.covers(&real(&folder.path("base/unit.yaml")))
            && !plan.covers(&real(&folder.path("chart/plain.yaml")))
    );
}

#[test]
fn the_last_source_that_has_the_value_is_blamed() {
    let for_another = UNIT.replace("api", "web");
    let (size, unit) = ("/spec/contract/size", "base/unit.yaml:6");
    for (settings, pointer, rendered_size, expected) in [
        ("", size, json!(0), unit),
        ("patches: [{path: same.yaml}]", size, json!(0), "prod/same.yaml:6"),
        ("patches: [{path: other.yaml}]", size, json!(0), unit),
        ("patches: [{path: other.yaml, target: {name: a.*}}]", size, json!(0), "prod/other.yaml:6"),
        ("patches: [{path: other.yaml, target: {labelSelector: a=b}}]", size, json!(0), unit),
        ("patches: [{path: same.yaml}, {path: set.yaml, target: {}}]", size, json!(-1), "prod/set.yaml:3"),
        (
            "patches:\n- target: {}\n  patch: '[{op: remove, path: /spec/contract/type}]'",
            "/spec/contract/type",
            json!(0),
            "prod/kustomization.yaml:4",
        ),
        ("patches: [{path: same.yaml}]", "/spec/contract/type", json!(0), "base/unit.yaml:5"),
        ("namespace: prod", "/metadata/namespace", json!(0), "prod/kustomization.yaml:2"),
        ("transformers: [other.yaml]", size, json!(7), "prod/kustomization.yaml:1"),
    ] {
        let (folder, plan, files) = plan(&[
            ("base/unit.yaml", UNIT),
            ("base/kustomization.yaml", "namePrefix: x-\nresources: [unit.yaml]"),
            ("prod/kustomization.yaml", &format!("resources: [../base]\n{settings}")),
            ("prod/same.yaml", UNIT),
            ("prod/other.yaml", &for_another),
            ("prod/set.yaml", "- op: replace\n  path: /spec/contract/size\n  value: -1\n"),
        ]);
        let Recipe::Kustomization(layer) = plan.roots()[0].recipe else { panic!("{settings}") };
        let resource = json!({"kind": "ServiceUnit", "metadata": {"name": "x-api", "namespace": "prod"}, "spec": {"contract": {"size": rendered_size}}});
        let field = blame::Field { resource: &resource, pointer: pointer.to_owned(), wants_key: false };
        let place =
            blame::place(Some(layer), Some(&real(&folder.path("base/unit.yaml"))), &field, &files).unwrap();
        assert!(
            format!("{}:{}", place.input.name(), place.location.line).ends_with(expected),
            "{settings}: {place}"
        );
    }
}

#[test]
fn variables_are_substituted_as_flux_does() {
    let named = |pairs: &[(&str, &str)]| {
        pairs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect::<BTreeMap<_, _>>()
    };
    let (own, of_settings) = (named(&[("A", "abc"), ("EMPTY", "")]), named(&[("A", "lost"), ("B", "b")]));
    let text = "${A} ${B} ${C:=${A}} ${EMPTY:-d} ${A:1:1} ${A/b/x} $${A} $A ${C}";
    let (result, unresolved) = Variables { of_flux: Some(&own), of_settings: &of_settings }.substitute(text);
    assert_eq!(result, "abc b abc d b axc ${A} $A ${C}");
    assert_eq!(unresolved.iter().map(|one| &one.expression).collect::<Vec<_>>(), ["${C}"]);
    let (result, unresolved) =
        Variables { of_flux: None, of_settings: &of_settings }.substitute("${B} ${C:=c} $$");
    assert_eq!((result.as_str(), unresolved.len()), ("b ${C:=c} $$", 0));
}
