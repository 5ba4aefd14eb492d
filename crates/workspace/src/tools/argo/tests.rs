use expect_test::expect;

use crate::testing::check;

#[test]
fn a_destination_is_a_cluster_also_in_an_app_of_apps() {
    check(
        r#"
        == argocd/root.yaml
        @Application root
        spec: {destination: {name: hub}, source: {repoURL: $URL, path: apps}}
        == apps/all.yaml
        @Application a
        spec: {destination: {server: "https://kubernetes.default.svc", namespace: dev}, source: {repoURL: $URL, path: shop}}
        @Application b
        spec: {destination: {name: edge}, source: {repoURL: $URL, path: shop}}
        @Application redis
        spec: {destination: {name: edge}, source: {repoURL: "https://charts.example.com", chart: redis}}
        == shop/unit.yaml
        @ServiceUnit api
        "#,
        expect![[r#"
            Application argocd/root -> apps in hub
              Application argocd/a -> shop (a) in in-cluster
                ServiceUnit dev/api
              Application argocd/b -> shop (b) in edge
                ServiceUnit /api
              Application argocd/redis -> unknown (it comes from https://charts.example.com) in edge
        "#]],
    );
}

#[test]
fn one_application_in_two_folders_means_two_installations() {
    check(
        "
        == argocd/dev/shop.yaml
        @Application shop
        spec: {source: {repoURL: $URL, path: dev}}
        == argocd/prod/shop.yaml
        @Application shop
        spec: {source: {repoURL: $URL, path: prod}}
        == dev/unit.yaml
        @ServiceUnit shop/api
        == prod/unit.yaml
        @ServiceUnit shop/api
        ",
        expect![[r#"
            Application argocd/shop -> dev in in-cluster (argocd/dev)
              ServiceUnit shop/api
            Application argocd/shop -> prod in in-cluster (argocd/prod)
              ServiceUnit shop/api
        "#]],
    );
}

#[test]
fn a_directory_has_the_files_that_its_block_takes() {
    check(
        r#"
        == apps.yaml
        @Application flat
        spec: {destination: {name: a}, source: {repoURL: $URL, path: shop}}
        @Application included
        spec: {destination: {name: b}, source: {repoURL: $URL, path: shop, directory: {recurse: true, include: "*.yaml"}}}
        @Application excluded
        spec: {destination: {name: c}, source: {repoURL: $URL, path: shop, directory: {recurse: true, exclude: "{a,b}.*"}}}
        == shop/a.yaml
        @ServiceUnit dev/a
        == shop/b.yml
        @ServiceUnit dev/b
        == shop/c.txt
        @ServiceUnit dev/c
        == shop/deep/d.yaml
        @ServiceUnit dev/d
        == shop/e.yaml
        # +argocd:skip-file-rendering
        @ServiceUnit dev/e
        "#,
        expect![[r#"
            Application argocd/flat -> shop (flat) in a
              ServiceUnit dev/a
              ServiceUnit dev/b
            Application argocd/included -> shop (included) in b
              ServiceUnit dev/a
              ServiceUnit dev/d
            Application argocd/excluded -> shop (excluded) in c
              ServiceUnit dev/d
            warning[undelivered]: no cluster gets this file, which has ServiceUnit dev/e
              shop/e.yaml | # +argocd:skip-file-rendering
        "#]],
    );
}

#[test]
fn a_kustomize_block_and_the_files_that_override_it_change_the_build() {
    check(
        r#"
        == apps.yaml
        @Application shop
        spec:
          source:
            repoURL: $URL
            path: shop
            kustomize: {namespace: dev, namePrefix: old-, images: ["registry.example.com/shop=registry.example.com/new:v2"]}
        == shop/.argocd-source-shop.yaml
        kustomize: {namePrefix: new-}
        == shop/kustomization.yaml
        {resources: [unit.yaml], configurations: [images.yaml]}
        == shop/images.yaml
        images: [{path: spec/contract/image, kind: ServiceUnit}]
        == shop/unit.yaml
        @ServiceUnit api
        "#,
        expect![[r#"
            Application argocd/shop -> shop in in-cluster
              ServiceUnit dev/new-api with registry.example.com/new:v2
        "#]],
    );
}

#[test]
fn a_chart_gets_its_values_from_files_text_and_parameters_and_the_last_source_wins() {
    check(
        r#"
        == apps.yaml
        @Application shop
        spec:
          destination: {namespace: dev}
          sources:
            - {repoURL: $URL, ref: config}
            - {repoURL: $URL, path: plain}
            - repoURL: $URL
              path: shop
              helm:
                valueFiles: [$config/dev.yaml, none.yaml]
                ignoreMissingValueFiles: true
                values: "{repository: text, tag: text}"
                parameters:
                  - {name: tag, value: parameter}
                  - {name: size, value: "-1"}
        == dev.yaml
        {host: file, repository: file, tag: file}
        == plain/unit.yaml
        @ServiceUnit shop
        size: -2
        == shop/Chart.yaml
        apiVersion: v2
        name: shop
        version: 1.0.0
        == shop/templates/unit.yaml
        @ServiceUnit "{{ .Release.Name }}"
        image: "{{ .Values.host }}.example.com/{{ .Values.repository }}:{{ .Values.tag }}"
        size: {{ .Values.size }}
        "#,
        expect![[r#"
            Application argocd/shop -> plain in in-cluster
              ServiceUnit dev/shop
            Application argocd/shop -> shop in in-cluster
              ServiceUnit dev/shop with file.example.com/text:parameter
            error[out-of-range]: -1 is out of range
              apps.yaml | - {name: size, value: "-1"}
        "#]],
    );
}

#[test]
fn what_only_a_plugin_can_render_is_skipped() {
    check(
        "
        == apps.yaml
        @Application plugin
        spec: {source: {repoURL: $URL, path: a, plugin: {name: vault}}}
        @Application jsonnet
        spec: {source: {repoURL: $URL, path: b}}
        == a/unit.yaml
        @ServiceUnit api
        == b/unit.jsonnet
        {kind: 'ServiceUnit'}
        ",
        expect![[r#"
            Application argocd/plugin -> a, blocked in in-cluster
            Application argocd/jsonnet -> b, blocked in in-cluster
            error[render-skipped]: `a` was not checked, because a plugin of Argo CD renders it
              apps.yaml | spec: {source: {repoURL: https://git.example.com/example-org/fleet.git, path: a, plugin: {name: vault}}}
            error[render-skipped]: `b` was not checked, because it is written in Jsonnet
              apps.yaml | spec: {source: {repoURL: https://git.example.com/example-org/fleet.git, path: b}}
        "#]],
    );
}

#[test]
fn a_fork_is_this_repository_and_a_revision_is_read_from_git() {
    check(
        r#"
        == shop/unit.yaml
        @ServiceUnit dev/api
        image: shop:old
        == git branch staging
        == git remote add origin work:someone/fleet.git
        == shop/unit.yaml
        @ServiceUnit dev/api
        == apps.yaml
        @Application dev
        spec: {destination: {name: dev}, source: {repoURL: $URL, path: shop, targetRevision: main}}
        @Application staging
        spec: {destination: {name: staging}, source: {repoURL: $URL, path: shop, targetRevision: staging}}
        @Application hydrated
        spec: {destination: {name: wet}, sourceHydrator: {drySource: {repoURL: $URL, path: shop}}}
        @Application theirs
        spec: {source: {repoURL: "https://git.example.com/others/app.git", path: shop}}
        "#,
        expect![[r#"
            Application argocd/dev -> shop (dev) in dev
              ServiceUnit dev/api
            Application argocd/staging -> staging:shop in staging
              ServiceUnit dev/api with shop:old
            Application argocd/hydrated -> shop (hydrated) in wet
              ServiceUnit dev/api
            Application argocd/staging -> shop (working tree)
              ServiceUnit dev/api
            Application argocd/theirs -> unknown (it comes from https://git.example.com/others/app.git) in in-cluster
        "#]],
    );
}

#[test]
fn helm_gets_globs_files_and_build_variables() {
    check(
        r#"
        == apps.yaml
        @Application shop
        spec:
          project: retail
          destination: {namespace: qa}
          source:
            repoURL: $URL
            path: shop
            helm:
              valueFiles: ["envs/$ARGOCD_APP_NAMESPACE/**/*.yaml"]
              parameters: [{name: repository, value: "${ARGOCD_APP_PROJECT_NAME}$NONE"}]
              fileParameters: [{name: tag, path: /tag.txt}]
        == tag.txt
        from-file
        == shop/envs/qa/a.yaml
        host: first
        == shop/envs/qa/deep/b.yaml
        host: last
        == shop/Chart.yaml
        apiVersion: v2
        name: shop
        version: 1.0.0
        == shop/templates/unit.yaml
        @ServiceUnit api
        image: "{{ .Values.host }}.example.com/{{ .Values.repository }}:{{ trim .Values.tag }}"
        "#,
        expect![[r#"
            Application argocd/shop -> shop in in-cluster
              ServiceUnit qa/api with last.example.com/retail:from-file
        "#]],
    );
}
