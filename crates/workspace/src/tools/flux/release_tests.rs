//! What Flux deletes with a HelmRelease, and what it does not deliver.

use expect_test::expect;

use crate::testing::{check_change, check_fate};

const HELM: &str = "
    == prod/flux-system/gotk-sync.yaml
    @GitRepository flux-system
    spec: {url: $URL, ref: {branch: main}}
    @Kustomization flux-system
    spec: {path: ./prod, prune: true, $SOURCE}
    == prod/release.yaml
    @HelmRelease dev/app
    spec: {chart: {spec: {chart: ./chart, $SOURCE}}}
    == prod/b.yaml
    @Kustomization b
    spec: {path: b, prune: true, $SOURCE}
    == chart/Chart.yaml
    apiVersion: v2
    name: chart
    version: 1.0.0
    == chart/templates/shop.yaml
    @Environment dev/shop
    == b/map.yaml
    @ConfigMap dev/two
    ";

#[test]
fn what_leaves_the_chart_is_deleted_even_if_another_owner_takes_it() {
    check_fate(
        HELM,
        &[],
        &[("1.0.0", "1.0.1"), ("== chart/templates/shop", "== -chart/templates/shop")],
        expect![[r#"
    Remove, deletes: HelmRelease dev/app prunes the resource
"#]],
    );
    check_fate(
        HELM,
        &[],
        &[("1.0.0", "1.0.1"), ("== chart/templates/shop", "== b/shop")],
        expect![[r#"
            Replace, deletes: HelmRelease dev/app prunes the resource, and Kustomization flux-system/b creates it again;
              to keep it, first commit a new version of the chart with the annotation `helm.sh/resource-policy: keep` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
}

#[test]
fn a_removed_release_is_uninstalled_unless_it_was_suspended() {
    check_fate(
        HELM,
        &[],
        &[("== prod/release", "== -prod/release")],
        expect![[r#"
    Remove, deletes: Kustomization flux-system/flux-system prunes HelmRelease dev/app, which then deletes the resource
"#]],
    );
    check_fate(
        HELM,
        &[("spec: {chart: {", "spec: {suspend: true, chart: {")],
        &[("== prod/release", "== -prod/release")],
        expect![[r#"
    Remove, keeps: Kustomization flux-system/flux-system prunes HelmRelease dev/app, which was suspended
"#]],
    );
}

#[test]
fn a_renamed_helm_release_replaces_even_under_the_same_release_name() {
    check_fate(
        HELM,
        &[("spec: {chart: {", "spec: {releaseName: app, chart: {")],
        &[("dev/app", "dev/store")],
        expect![[r#"
            Replace, deletes: Kustomization flux-system/flux-system prunes HelmRelease dev/app, which then deletes the resource, and HelmRelease dev/store creates it again;
              to keep it, first commit a new version of the chart with the annotation `helm.sh/resource-policy: keep` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
}

#[test]
fn another_name_or_namespace_installs_anew() {
    check_fate(
        HELM,
        &[],
        &[("spec: {chart: {", "spec: {releaseName: other, chart: {")],
        expect![[r#"
            Replace, deletes: a new release name uninstalls HelmRelease dev/app, which then deletes the resource, and HelmRelease dev/app creates it again;
              to keep it, first commit a new version of the chart with the annotation `helm.sh/resource-policy: keep` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
    check_fate(
        HELM,
        &[],
        &[("spec: {chart: {", "spec: {storageNamespace: helm, chart: {")],
        expect![[r#"
            Replace, deletes: a new storage namespace uninstalls HelmRelease dev/app, which then deletes the resource, and HelmRelease dev/app creates it again;
              to keep it, first commit a new version of the chart with the annotation `helm.sh/resource-policy: keep` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
    check_fate(
        HELM,
        &[("spec: {chart: {", "spec: {releaseName: app, chart: {")],
        &[("releaseName: app", "releaseName: app, targetNamespace: qa")],
        expect![[r#"
            Replace, deletes: a new target namespace uninstalls HelmRelease dev/app, which then deletes the resource, and HelmRelease dev/app creates it again;
              to keep it, first commit a new version of the chart with the annotation `helm.sh/resource-policy: keep` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
    check_fate(
        HELM,
        &[],
        &[("spec: {chart: {", "spec: {targetNamespace: dev, chart: {")],
        expect![[r#"
            Replace, deletes: a new release name uninstalls HelmRelease dev/app, which then deletes the resource, and HelmRelease dev/app creates it again;
              to keep it, first commit a new version of the chart with the annotation `helm.sh/resource-policy: keep` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
    check_fate(
        HELM,
        &[],
        &[(
            "spec: {chart: {",
            "spec: {releaseName: app, targetNamespace: dev, storageNamespace: dev, chart: {",
        )],
        expect![""],
    );
}

#[test]
fn another_chart_name_installs_anew_unless_it_is_updated_in_place() {
    check_fate(
        HELM,
        &[],
        &[("name: chart", "name: other")],
        expect![[r#"
            Replace, deletes: a new chart name uninstalls HelmRelease dev/app, which then deletes the resource, and HelmRelease dev/app creates it again;
              to keep it, first commit a new version of the chart with the annotation `helm.sh/resource-policy: keep` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
    check_fate(
        HELM,
        &[("spec: {chart: {", "spec: {upgrade: {chartNameChangeStrategy: InPlaceUpdate}, chart: {")],
        &[("name: chart", "name: other")],
        expect![""],
    );
    check_fate(
        HELM,
        &[],
        &[
            ("spec: {chart: {", "spec: {upgrade: {chartNameChangeStrategy: InPlaceUpdate}, chart: {"),
            ("name: chart", "name: other"),
        ],
        expect![[r#"
            Replace, deletes: a new chart name uninstalls HelmRelease dev/app, which then deletes the resource, and HelmRelease dev/app creates it again;
              to keep it, first commit a new version of the chart with the annotation `helm.sh/resource-policy: keep` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
}

#[test]
fn helm_keeps_what_is_marked() {
    check_fate(
        HELM,
        &[("@Environment dev/shop", "@Environment dev/shop, annotations: {helm.sh/resource-policy: keep}")],
        &[("1.0.0", "1.0.1"), ("== chart/templates/shop", "== -chart/templates/shop")],
        expect![[r#"
    Remove, keeps: the resource leaves the output of HelmRelease dev/app, which keeps what has `resource-policy: keep`
"#]],
    );
    check_fate(
        HELM,
        &[("@Environment dev/shop", "@Environment dev/shop, annotations: {helm.sh/resource-policy: keep}")],
        &[("dev/app", "dev/store")],
        expect![[r#"
    Move, keeps: Kustomization flux-system/flux-system prunes HelmRelease dev/app, which keeps what has `resource-policy: keep`, and HelmRelease dev/store takes it over
"#]],
    );
    check_fate(
        HELM,
        &[("@Environment dev/shop", "@Environment dev/shop, annotations: {helm.sh/resource-policy: keep}")],
        &[("spec: {chart: {", "spec: {releaseName: other, chart: {")],
        expect![""],
    );
}

#[test]
fn a_chart_needs_a_new_version() {
    check_change(
        HELM,
        &[("@Environment dev/shop", "@Environment dev/shop\n    version: v2")],
        expect![[r#"
    undelivered: chart/Chart.yaml
    warning[no-effect]: the chart has changed and its `version` has not, so HelmRelease dev/app does not get the change
      chart/Chart.yaml | version: 1.0.0
"#]],
    );
    check_change(
        HELM,
        &[("@Environment dev/shop", "@Environment dev/shop\n    version: v2"), ("1.0.0", "1.0.1")],
        expect![[r#"
    prod: Change Environment dev/shop
"#]],
    );
    check_fate(
        HELM,
        &[],
        &[("== chart/templates/shop", "== -chart/templates/shop")],
        expect![[r#"
    Remove, keeps: HelmRelease dev/app deletes the resource only once its chart has a new version
"#]],
    );
    check_fate(
        HELM,
        &[("./chart,", "./chart, reconcileStrategy: Revision,")],
        &[("@Environment dev/shop", "@Environment dev/shop\n    version: v2")],
        expect![[r#"
    Change, keeps
"#]],
    );
}

#[test]
fn a_values_file_of_the_chart_needs_one_too_and_the_values_of_the_release_do_not() {
    check_fate(
        HELM,
        &[
            ("./chart,", "./chart, valuesFiles: [prod.yaml],"),
            ("== b/map.yaml", "== prod.yaml\n    v: one\n    == b/map.yaml"),
            ("@Environment dev/shop", "@Environment dev/shop\n    version: {{ .Values.v }}"),
        ],
        &[("v: one", "v: two")],
        expect![""],
    );
    check_fate(
        HELM,
        &[
            ("spec: {chart: {", "spec: {values: {v: one}, chart: {"),
            ("@Environment dev/shop", "@Environment dev/shop\n    version: {{ .Values.v }}"),
        ],
        &[("v: one", "v: two")],
        expect![[r#"
    Change, keeps
"#]],
    );
}
