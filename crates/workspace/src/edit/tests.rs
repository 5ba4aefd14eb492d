use std::fmt::Write;

use blanketops_contract::{Version, transcode::Conversion};
use expect_test::{Expect, expect};

use super::{Draft, Fixing};
use crate::{
    check::Known,
    files::Files,
    testing::{Fixture, compare},
};

/// The lines that change, and then why anything was declined.
pub fn described(draft: &Draft, declined: impl IntoIterator<Item = String>) -> String {
    let mut text = String::new();
    for file in draft.files() {
        for (sign, line) in
            file.hunks().into_iter().flat_map(|hunk| hunk.lines).filter(|(sign, _)| *sign != ' ')
        {
            writeln!(text, "{} {sign} {}", file.name, line.trim()).unwrap();
        }
    }
    declined.into_iter().fold(text, |text, why| text + &why + "\n")
}

#[track_caller]
fn check_fix(repository: &str, expected: Expect) {
    let fixture = Fixture::new(repository);
    let fixed =
        super::fix(fixture.request(), Files::default(), &Known::Reported, Fixing::WithGuesses).unwrap();
    compare(&described(&fixed.draft, fixed.declined), &expected);
}

#[track_caller]
fn check_conversion(repository: &str, expected: Expect) {
    let fixture = Fixture::new(repository);
    let (draft, costs) = super::convert(
        fixture.request(),
        Conversion { version: Some(Version::V1), releases: Default::default() },
    )
    .unwrap();
    compare(&described(&draft, costs.into_iter().flat_map(|cost| cost.obstacles)), &expected);
}

#[test]
fn a_renamed_key_is_renamed_in_the_patches_of_every_overlay() {
    check_fix(
        r#"
        == base/kustomization.yaml
        resources: [unit.yaml]
        == base/unit.yaml
        @ServiceUnit dev/api
        appTipe: web
        == dev/kustomization.yaml
        resources: [../base]
        patches: [{path: size.yaml}]
        == dev/size.yaml
        @ServiceUnit dev/api
        appTipe: worker
        containerPort: "81"
        == prod/kustomization.yaml
        resources: [../base]
        patches:
          - target: {kind: ServiceUnit}
            patch: |
              - {op: replace, path: /spec/contract/appTipe, value: api}
        "#,
        expect![[r#"
            base/unit.yaml - appTipe: web
            base/unit.yaml + appType: web
            dev/size.yaml - appTipe: worker
            dev/size.yaml - containerPort: "81"
            dev/size.yaml + appType: worker
            dev/size.yaml + containerPort: 81
            prod/kustomization.yaml - …- {op: replace, path: /spec/contract/appTipe, value: api}
            prod/kustomization.yaml + …- {op: replace, path: /spec/contract/appType, value: api}
        "#]],
    );
}

#[test]
fn a_fix_that_would_break_an_overlay_is_declined() {
    check_fix(
        r#"
        == app/kustomization.yaml
        resources: [all.yaml]
        replacements:
          - source: {name: api, fieldPath: spec.contract.appTipe}
            targets: [{select: {name: sizes}, fieldPaths: [data.api]}]
        == app/all.yaml
        @ServiceUnit dev/api
        appTipe: web
        @ServiceUnit dev/worker
        size: "2"
        @ConfigMap sizes
        data: {api: "0"}
        "#,
        expect![[r#"
            app/all.yaml - size: "2"
            app/all.yaml + size: 2
            app/all.yaml:6:5: the fix for `unknown-field` was declined, because `app` would no longer build. In the way: the replacement at app/kustomization.yaml:3:5
        "#]],
    );
}

#[test]
fn a_conversion_takes_the_patches_and_their_targets_along() {
    check_conversion(
        r#"
        == base/kustomization.yaml
        resources: [unit.yaml]
        == base/unit.yaml
        @ServiceUnit dev/api
        == prod/kustomization.yaml
        resources: [../base]
        patches:
          - target: {kind: ServiceUnit, version: v1alpha1}
            patch: "- {op: add, path: /spec/contract/size, value: 3}"
          - patch: |
              apiVersion: environments.blanketops.dev/v1alpha1
              kind: ServiceUnit
              metadata: {name: api, namespace: dev}
              spec: {contract: {appType: web}}
        "#,
        expect![[r#"
            base/unit.yaml - apiVersion: environments.blanketops.dev/v1alpha1
            base/unit.yaml + apiVersion: environments.blanketops.dev/v1
            prod/kustomization.yaml - - target: {kind: ServiceUnit, version: v1alpha1}
            prod/kustomization.yaml + - target: {kind: ServiceUnit, version: v1}
            prod/kustomization.yaml - apiVersion: environments.blanketops.dev/v1alpha1
            prod/kustomization.yaml - kind: ServiceUnit
            prod/kustomization.yaml - metadata: {name: api, namespace: dev}
            prod/kustomization.yaml - spec: {contract: {appType: web}}
            prod/kustomization.yaml + apiVersion: environments.blanketops.dev/v1
            prod/kustomization.yaml + kind: ServiceUnit
            prod/kustomization.yaml + metadata: {name: api, namespace: dev}
            prod/kustomization.yaml + spec: {contract: {appType: web}}
        "#]],
    );
}
