use expect_test::expect;

use crate::testing::{check, check_findings};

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
            error[limit]: Kustomization flux-system/${P:=a}aaaaa-again is not followed, as it delivers itself under ever new names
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
              Kustomization flux-system/patched -> unknown (a patch may give it its path)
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
            error[limit]: Kustomization flux-system/n11 is not followed, as more than 12 roots lie on the way to it
              d11/next.yaml | spec: {path: d12, sourceRef: {kind: GitRepository, name: flux-system}}
        "#]],
    );
}
