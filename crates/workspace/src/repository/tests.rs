use expect_test::expect;

use crate::testing::{check, check_change, check_findings};

#[test]
fn owners_that_another_delivers_form_no_cluster_of_their_own() {
    check(
        "
        == apps/shop.yaml
        @Kustomization shop
        spec: {path: shop, sourceRef: {kind: GitRepository, name: flux-system}}
        == top/apps.yaml
        @Kustomization apps
        spec: {path: apps, sourceRef: {kind: GitRepository, name: flux-system}}
        == shop/unit.yaml
        @ServiceUnit dev/api
        ",
        expect![[r#"
            Kustomization flux-system/apps -> apps in top
              Kustomization flux-system/shop -> shop
                ServiceUnit dev/api
        "#]],
    );
}

#[test]
fn a_cycle_of_owners_ends() {
    check(
        "
        == a/next.yaml
        @Kustomization b
        spec: {path: b, sourceRef: {kind: GitRepository, name: flux-system}}
        == b/next.yaml
        @Kustomization a
        spec: {path: a, sourceRef: {kind: GitRepository, name: flux-system}}
        == b/unit.yaml
        @ServiceUnit dev/api
        ",
        expect![[r#"
            Kustomization flux-system/b -> b in a
              ServiceUnit dev/api
              Kustomization flux-system/a -> a
                Kustomization flux-system/b -> unknown (it delivers Kustomization flux-system/a, which delivers it in turn)
            warning[render-skipped]: Kustomization flux-system/b was not followed, because it delivers Kustomization flux-system/a, which delivers it in turn
              a/next.yaml | spec: {path: b, sourceRef: {kind: GitRepository, name: flux-system}}
        "#]],
    );
}

#[test]
fn an_owner_that_delivers_itself_under_ever_new_names_is_a_limit() {
    check_findings(
        r#"
        == loop/all.yaml
        @Kustomization again
        spec:
          path: loop
          sourceRef: {kind: GitRepository, name: flux-system}
          namePrefix: ${P:=a}-
          postBuild: {substitute: {P: "${P:=a}a"}}
        == shop/unit.yaml
        @ServiceUnit dev/api
        "#,
        expect![[r#"
            error[limit]: Kustomization flux-system/${P:=a}aaaaa-again was not followed, because it delivers itself under ever new names
              loop/all.yaml | spec:
        "#]],
    );
}

#[test]
fn the_owners_in_a_root_that_does_not_build_are_followed_as_written() {
    check(
        "
        == top/kustomization.yaml
        resources: [apps.yaml]
        patches: [{path: none.yaml}]
        == top/apps.yaml
        @Kustomization shop
        spec: {path: shop, sourceRef: {kind: GitRepository, name: flux-system}}
        @Kustomization patched
        spec: {sourceRef: {kind: GitRepository, name: flux-system}}
        == shop/unit.yaml
        @ServiceUnit dev/api
        ",
        expect![[r#"
            top, blocked in top
              Kustomization flux-system/shop -> shop
                ServiceUnit dev/api
              Kustomization flux-system/patched -> unknown (its parent does not build, and a patch may give it its path)
            error[render-failed]: `top` does not build: trouble configuring builtin PatchTransformer with config: ` path: none.yaml `: failed to get the patch file from path(none.yaml): evalsymlink failure on 'top/none.yaml' : lstat top/none.yaml: no such file or directory
              top/kustomization.yaml | resources: [apps.yaml]
        "#]],
    );
}

#[test]
fn a_group_joins_what_the_repository_leaves_apart() {
    check_findings(
        r#"
        == blanketops.toml
        [[group]]
        roots = ["a", "b"]
        [[group]]
        roots = ["c", "d"]
        == one/a.yaml
        @Kustomization a
        spec: {path: a, sourceRef: {kind: GitRepository, name: flux-system}}
        == a/unit.yaml
        @ServiceUnit dev/api
        == b/kustomization.yaml
        resources: [unit.yaml]
        == b/unit.yaml
        @ServiceUnit dev/api
        == c/kustomization.yaml
        resources: [unit.yaml]
        == c/unit.yaml
        @ServiceUnit dev/api
        == d/kustomization.yaml
        resources: [unit.yaml]
        == d/unit.yaml
        @ServiceUnit dev/api
        "#,
        expect![[r#"
            error[duplicate-resource]: ServiceUnit dev/api is declared twice
              b/unit.yaml | metadata: {name: api, namespace: dev}
            error[duplicate-resource]: ServiceUnit dev/api is declared twice
              d/unit.yaml | metadata: {name: api, namespace: dev}
        "#]],
    );
}

#[test]
fn a_chain_that_is_too_long_is_a_limit() {
    let source = "{kind: GitRepository, name: flux-system}";
    let link = |n| {
        format!("== d{n}/next.yaml\n@Kustomization n{n}\nspec: {{path: d{}, sourceRef: {source}}}\n", n + 1)
    };
    let chain: String = (0..14).map(link).collect();
    let repository =
        format!("{chain}== d0/flux-system/gotk-sync.yaml\n== d14/unit.yaml\n@ServiceUnit dev/api");
    check_findings(
        &repository,
        expect![[r#"
            error[limit]: Kustomization flux-system/n11 was not followed, because more than 12 roots lie on the way to it
              d11/next.yaml | spec: {path: d12, sourceRef: {kind: GitRepository, name: flux-system}}
        "#]],
    );
}

#[test]
fn a_missing_path_is_an_error_only_if_it_may_have_been_ours() {
    let repository = "
        == prod/flux-system/gotk-sync.yaml
        @GitRepository flux-system
        spec: {url: $URL, ref: {branch: main}}
        @Kustomization flux-system
        spec: {path: ./prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
        == prod/apps.yaml
        @Kustomization old
        spec: {path: retired, sourceRef: {kind: GitRepository, name: flux-system}}
        @Kustomization shop
        spec: {path: shop, sourceRef: {kind: GitRepository, name: flux-system}}
        == shop/unit.yaml
        @ServiceUnit dev/api
        ";
    check_change(
        repository,
        &[("dev/api", "dev/web")],
        expect![[r#"
        prod: Remove ServiceUnit dev/api
        prod: Add ServiceUnit dev/web
        warning[render-failed]: `retired` does not build: there is no folder `retired`
          prod/apps.yaml | spec: {path: retired, sourceRef: {kind: GitRepository, name: flux-system}}
    "#]],
    );
    check_change(
        repository,
        &[("path: shop", "path: shpo")],
        expect![[r#"
        no plan: 0 and 2 findings
        error[render-failed]: `retired` does not build: there is no folder `retired`
          prod/apps.yaml | spec: {path: retired, sourceRef: {kind: GitRepository, name: flux-system}}
        error[render-failed]: `shpo` does not build: there is no folder `shpo`
          prod/apps.yaml | spec: {path: shpo, sourceRef: {kind: GitRepository, name: flux-system}}
        warning[undelivered]: no cluster gets this file, which has ServiceUnit dev/api
          shop/unit.yaml | apiVersion: environments.blanketops.dev/v1alpha1
    "#]],
    );
    check_change(
        repository,
        &[("== shop/unit.yaml", "== elsewhere.txt")],
        expect![[r#"
            no plan: 0 and 1 findings
            warning[render-failed]: `retired` does not build: there is no folder `retired`
              prod/apps.yaml | spec: {path: retired, sourceRef: {kind: GitRepository, name: flux-system}}
            error[render-failed]: `shop` does not build: there is no folder `shop`
              prod/apps.yaml | spec: {path: shop, sourceRef: {kind: GitRepository, name: flux-system}}
        "#]],
    );
}

#[test]
fn an_empty_submodule_is_a_warning() {
    check_findings(
        "
        == prod/flux-system/gotk-sync.yaml
        @GitRepository flux-system
        spec: {url: $URL, ref: {branch: main}}
        @Kustomization flux-system
        spec: {path: ./prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
        == prod/apps.yaml
        @Kustomization vendor
        spec: {path: vendor/apps, sourceRef: {kind: GitRepository, name: flux-system}}
        @Kustomization shop
        spec: {path: shop, sourceRef: {kind: GitRepository, name: flux-system}}
        == shop/kustomization.yaml
        resources: [unit.yaml, ../vendor/base]
        == shop/unit.yaml
        @ServiceUnit dev/api
        == git update-index --add --cacheinfo 160000,1111111111111111111111111111111111111111,vendor
        == vendor/
        ",
        expect![[r#"
            warning[render-skipped]: Kustomization flux-system/vendor and 1 more were not followed, because the submodule `vendor` is empty
              prod/apps.yaml | spec: {path: vendor/apps, sourceRef: {kind: GitRepository, name: flux-system}}
        "#]],
    );
}

#[test]
fn the_owners_in_a_chart_of_the_settings_are_followed() {
    check(
        r#"
        == blanketops.toml
        [[chart]]
        path = "apps"
        values = ["live.yaml"]
        == live.yaml
        folder: live
        == apps/Chart.yaml
        apiVersion: v2
        name: shop
        version: 1.0.0
        == apps/values.yaml
        folder: dev
        == apps/templates/app.yaml
        @Application "{{ .Values.folder }}"
        spec: {destination: {name: "{{ .Values.folder }}"}, source: {repoURL: $URL, path: "{{ .Values.folder }}"}}
        == root.yaml
        @Application root
        spec: {source: {repoURL: $URL, path: apps}}
        == dev/unit.yaml
        @ServiceUnit shop/api
        == live/unit.yaml
        @ServiceUnit shop/api
        "#,
        expect![[r#"
            apps (live.yaml) in apps
              Application argocd/live -> live in live
                ServiceUnit shop/api
            Application argocd/root -> apps (root) in in-cluster
              Application argocd/dev -> dev in dev
                ServiceUnit shop/api
        "#]],
    );
}
