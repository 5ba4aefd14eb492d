use expect_test::expect;

use crate::testing::{check, check_findings};

#[test]
fn a_chart_is_a_root_with_its_local_dependencies_and_without_its_test_hooks() {
    check(
        r#"
        == shop/Chart.yaml
        apiVersion: v2
        name: shop
        version: 1.0.0
        dependencies:
          - {name: worker, version: 1.0.0, repository: "file://../worker"}
          - {name: redis, version: 1.0.0, repository: "https://charts.example.com"}
        == shop/templates/units.yaml
        @ServiceUnit api
        @ServiceUnit probe, annotations: {helm.sh/hook: test}
        == worker/Chart.yaml
        apiVersion: v2
        name: worker
        version: 1.0.0
        == worker/templates/unit.yaml
        @ServiceUnit worker
        "#,
        expect![[r#"
            shop
              ServiceUnit /worker
              ServiceUnit /api
        "#]],
    );
}

#[test]
fn each_chart_entry_of_the_settings_is_a_release() {
    check(
        r#"
        == blanketops.toml
        [[chart]]
        path = "shop"
        values = ["dev.yaml"]
        namespace = "dev"
        [[chart]]
        path = "shop"
        namespace = "prod"
        == dev.yaml
        tag: v2
        == shop/Chart.yaml
        apiVersion: v2
        name: shop
        version: 1.0.0
        == shop/values.yaml
        tag: v3
        == shop/templates/unit.yaml
        @ServiceUnit api
        image: registry.example.com/shop:{{ .Values.tag }}
        "#,
        expect![[r#"
            shop (dev.yaml)
              ServiceUnit dev/api with registry.example.com/shop:v2
            shop (prod)
              ServiceUnit prod/api with registry.example.com/shop:v3
        "#]],
    );
}

#[test]
fn a_finding_is_placed_in_the_values_or_else_in_the_template() {
    check_findings(
        r#"
        == shop/Chart.yaml
        apiVersion: v2
        name: shop
        version: 1.0.0
        == shop/values.yaml
        size: -1
        more:
          containerPort: 70000
        == shop/templates/units.yaml
        @ServiceUnit a
        size: {{ .Values.size }}
        == shop/templates/more.yaml
        @ServiceUnit b
        size: -2
        == shop/templates/port.yaml
        @ServiceUnit c
        containerPort: {{ get .Values.more "containerPort" }}
        "#,
        expect![[r#"
            error[out-of-range]: -2 is out of range
              shop/templates/more.yaml | size: -2
            error[out-of-range]: -1 is out of range
              shop/values.yaml | size: -1
            error[out-of-range]: 70000 is out of range
              shop/values.yaml | more:
        "#]],
    );
}

#[test]
fn a_chart_that_fails_is_broken_unless_it_lacks_something() {
    check(
        r#"
        == broken/Chart.yaml
        apiVersion: v2
        name: shop
        version: 1.0.0
        == broken/templates/unit.yaml
        @ServiceUnit api
        size: {{ required "size is needed" .Values.size }}
        == lacking/Chart.yaml
        apiVersion: v2
        name: shop
        version: 1.0.0
        dependencies: [{name: common, version: 1.0.0, repository: "https://charts.example.com"}]
        == lacking/templates/unit.yaml
        @ServiceUnit api
        size: {{ include "common.size" . }}
        == passing/Chart.yaml
        apiVersion: v2
        name: shop
        version: 1.0.0
        dependencies: [{name: raw, alias: extra, version: 1.0.0, repository: "https://charts.example.com"}]
        == passing/values.yaml
        extra: {objects: [{apiVersion: environments.blanketops.dev/v1}]}
        "#,
        expect![[r#"
            broken, blocked
            lacking, blocked
            passing, blocked
            error[render-failed]: `broken` does not build: execution error at (shop/templates/unit.yaml:6:13): size is needed
              broken/Chart.yaml | apiVersion: v2
            error[render-skipped]: `lacking` was not checked, because it does not build without `https://charts.example.com/common`: shop/templates/unit.yaml:6:13 executing "shop/templates/unit.yaml" at <include "common.size" .>: error calling include: template: no template "common.size" associated with template "gotpl
              lacking/Chart.yaml | apiVersion: v2
            error[render-skipped]: `passing` was not checked, because `https://charts.example.com/raw` needs the network
              passing/Chart.yaml | apiVersion: v2
        "#]],
    );
}
