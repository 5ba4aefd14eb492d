use expect_test::expect;

use crate::testing::{check, check_findings};

#[test]
fn a_kustomization_that_no_other_includes_is_a_root() {
    check(
        "
        == base/kustomization.yaml
        resources: [unit.yaml]
        == base/unit.yaml
        @ServiceUnit api
        == dev/kustomization.yaml
        resources: [../base]
        namespace: dev
        == prod/kustomization.yml
        Bases: [../base]
        namespace: prod
        namePrefix: eu-
        == unused/kustomization.yaml
        kind: Component
        == other/kustomization.yaml
        configMapGenerator: [{name: a, literals: [b=c]}]
        ",
        expect![[r#"
            dev
              ServiceUnit dev/api
            other, not rendered
            prod
              ServiceUnit prod/eu-api
            unused, not rendered
        "#]],
    );
}

#[test]
fn a_finding_is_placed_in_the_last_patch_that_set_the_field() {
    check_findings(
        r#"
        == base/kustomization.yaml
        resources: [units.yaml]
        == base/units.yaml
        @ServiceUnit a
        size: -1
        @ServiceUnit b
        @ServiceUnit c
        @ServiceUnit d
        @ServiceUnit e
        == prod/kustomization.yaml
        resources: [../base]
        components: [../large]
        patches:
          - path: b.yaml
          - {path: c.json, target: {kind: ServiceUnit, name: "c|none"}}
          - target: {kind: ServiceUnit, name: d}
            patch: "- {op: remove, path: /spec/contract/image}"
        == prod/b.yaml
        @ServiceUnit b
        size: -2
        == prod/c.json
        [{"op": "add", "path": "/spec/contract/size", "value": -3}]
        == large/kustomization.yaml
        apiVersion: kustomize.config.k8s.io/v1alpha1
        kind: Component
        patchesStrategicMerge: [e.patch]
        == large/e.patch
        @ServiceUnit e
        size: -4
        "#,
        expect![[r#"
            error[out-of-range]: -1 is out of range
              base/units.yaml | size: -1
            error[out-of-range]: -4 is out of range
              large/e.patch | size: -4
            error[out-of-range]: -2 is out of range
              prod/b.yaml | size: -2
            error[out-of-range]: -3 is out of range
              prod/c.json | [{"op": "add", "path": "/spec/contract/size", "value": -3}]
            error[artifact-source]: a `static` unit needs an `image`
              prod/kustomization.yaml | patch: "- {op: remove, path: /spec/contract/image}"
        "#]],
    );
}

#[test]
fn a_finding_is_placed_in_any_other_setting_that_set_the_field() {
    check_findings(
        r#"
        == app/kustomization.yaml
        resources: [units.yaml]
        namespace: Not_Valid
        nameSuffix: _x
        labels:
          - pairs: {team: "a b"}
        configurations: [images.yaml]
        images:
          - {name: registry.example.com/shop, newTag: "not a tag"}
        replacements: [{path: replace.yaml}]
        transformers: [port.yaml]
        == app/units.yaml
        @ServiceUnit api, annotations: {sort: "no such type"}
        == app/images.yaml
        images: [{path: spec/contract/image, kind: ServiceUnit}]
        == app/replace.yaml
        source: {kind: ServiceUnit, fieldPath: metadata.annotations.sort}
        targets: [{select: {kind: ServiceUnit}, fieldPaths: [spec.contract.type]}]
        == app/port.yaml
        apiVersion: builtin
        kind: PatchTransformer
        metadata: {name: port}
        target: {kind: ServiceUnit, labelSelector: "team,!other"}
        patch: "- {op: replace, path: /spec/contract/containerPort, value: 70000}"
        "#,
        expect![[r#"
            error[invalid-format]: `Not_Valid` is not a valid DNS label
              app/kustomization.yaml | namespace: Not_Valid
            error[invalid-format]: `api_x` is not a valid name
              app/kustomization.yaml | nameSuffix: _x
            error[invalid-format]: `a b` is not a valid label value
              app/kustomization.yaml | - pairs: {team: "a b"}
            error[invalid-format]: `registry.example.com/shop:not a tag` is not a valid image reference
              app/kustomization.yaml | - {name: registry.example.com/shop, newTag: "not a tag"}
            error[out-of-range]: 70000 is out of range
              app/port.yaml | patch: "- {op: replace, path: /spec/contract/containerPort, value: 70000}"
            error[unsupported-value]: `no such type` is not a known value of `type`
              app/replace.yaml | source: {kind: ServiceUnit, fieldPath: metadata.annotations.sort}
        "#]],
    );
}

#[test]
fn a_setting_that_changes_nothing_is_reported() {
    check_findings(
        r#"
        == app/kustomization.yaml
        resources: [unit.yaml]
        images:
          - {name: registry.example.com/shop, newTag: v2}
        patches:
          - target: {kind: ServiceUnit, name: apl}
            patch: "- {op: add, path: /spec/contract/size, value: 2}"
        == app/unit.yaml
        @ServiceUnit api
        "#,
        expect![[r#"
            error[no-effect]: this entry for `registry.example.com/shop` changes nothing, so the image stays `registry.example.com/shop:v1`
              app/kustomization.yaml | - {name: registry.example.com/shop, newTag: v2}
            warning[no-effect]: this target matches no ServiceUnit, so its patch changes nothing
              app/kustomization.yaml | - target: {kind: ServiceUnit, name: apl}
        "#]],
    );
}

#[test]
fn a_root_that_does_not_build_is_an_error_that_shows_no_secret() {
    check(
        "
        == missing/kustomization.yaml
        resources: [../gone]
        == twice/kustomization.yaml
        resources: [unit.yaml]
        secretGenerator: [{name: login, literals: [hunter2-hunter2]}]
        == twice/unit.yaml
        @ServiceUnit api
        == unparsed/kustomization.yaml
        resources: [unit.yaml
        == unparsed/unit.yaml
        @ServiceUnit api
        ",
        expect![[r#"
            missing, blocked
            twice, blocked
            unparsed, blocked
            error[render-failed]: `missing` does not build: `../gone` is listed under `resources`, and does not exist
              missing/kustomization.yaml | resources: [../gone]
            error[render-failed]: `twice` does not build: loading KV pairs: literal sources [***]: invalid literal source ***, expected key=value
              twice/kustomization.yaml | resources: [unit.yaml]
            error[render-failed]: `unparsed` does not build: invalid Kustomization: yaml: line 1: did not find expected ',' or ']'
              unparsed/kustomization.yaml | resources: [unit.yaml
        "#]],
    );
}

#[test]
fn a_root_of_ours_that_needs_the_network_or_helm_is_skipped() {
    check(
        r#"
        == remote/kustomization.yaml
        resources: [unit.yaml, "https://git.example.com/base.yaml"]
        == remote/unit.yaml
        @ServiceUnit api
        size: many
        == inflated/kustomization.yaml
        helmCharts: [{name: raw, valuesInline: {apiVersion: environments.blanketops.dev/v1, kind: Route, spec: {}}}]
        == beside/kustomization.yaml
        resources: [unit.yaml]
        helmCharts: [{name: redis}]
        patches: [{patch: "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: redis}}"}]
        == beside/unit.yaml
        @ServiceUnit api
        "#,
        expect![[r#"
            beside
              ServiceUnit /api
            inflated
            remote, blocked
            warning[render-skipped]: Route was checked only as it is written, because it stands inside an object or in values that are not rendered here
              inflated/kustomization.yaml | helmCharts: [{name: raw, valuesInline: {apiVersion: environments.blanketops.dev/v1, kind: Route, spec: {}}}]
            error[unknown-kind]: `environments.blanketops.dev/v1` is not the right `apiVersion`
              inflated/kustomization.yaml | helmCharts: [{name: raw, valuesInline: {apiVersion: environments.blanketops.dev/v1, kind: Route, spec: {}}}]
            error[render-skipped]: `remote` was not checked, because `https://git.example.com/base.yaml` needs the network
              remote/kustomization.yaml | resources: [unit.yaml, "https://git.example.com/base.yaml"]
            error[wrong-type]: expected a whole number, found the string `many`
              remote/unit.yaml | size: many
        "#]],
    );
}
