use expect_test::expect;

use crate::testing::check_change;

#[test]
fn a_resource_may_move_from_the_plain_files_into_a_root() {
    let repository = "
        == shop/all.yaml
        @Environment dev/shop
        @ServiceUnit dev/api
        size: 2
        == shop/kustomization.txt
        resources: [all.yaml]
        ";
    check_change(
        repository,
        &[("size: 2", "size: 3")],
        expect![[r#"
        plain files: Change ServiceUnit dev/api
    "#]],
    );
    check_change(
        repository,
        &[("kustomization.txt", "kustomization.yaml")],
        expect![[r#"
            shop: Move Environment dev/shop
            shop: Move ServiceUnit dev/api
        "#]],
    );
    check_change(
        repository,
        &[("@Environment dev/shop", "")],
        expect![[r#"
            plain files: Remove Environment dev/shop, deleted
            error[destructive-change]: Environment dev/shop is deleted, as the resource is gone and had no known owner, so we assume that it is pruned. Then whatever it owns in the cluster is deleted with it
              shop/all.yaml | metadata: {name: shop, namespace: dev}
        "#]],
    );
}

#[test]
fn a_root_that_does_not_build_gives_no_plan_and_is_compared_as_written() {
    let repository = "
        == shop/kustomization.yaml
        resources: [all.yaml]
        namePrefix: eu-
        == shop/all.yaml
        @Environment dev/shop
        @ServiceUnit dev/api
        ";
    check_change(
        repository,
        &[("namePrefix: eu-", "patches: [{path: none.yaml}]")],
        expect![[r#"
        no plan: 0 and 1 findings
        error[render-failed]: `shop` does not build: trouble configuring builtin PatchTransformer with config: ` path: none.yaml `: failed to get the patch file from path(none.yaml): evalsymlink failure on 'shop/none.yaml' : lstat shop/none.yaml: no such file or directory
          shop/kustomization.yaml | resources: [all.yaml]
    "#]],
    );
    check_change(
        repository,
        &[("namePrefix: eu-", "namePrefix: us-")],
        expect![[r#"
            shop: Remove Environment dev/eu-shop, deleted
            shop: Remove ServiceUnit dev/eu-api, deleted
            shop: Add Environment dev/us-shop
            shop: Add ServiceUnit dev/us-api
            error[destructive-change]: Environment dev/eu-shop is deleted, as the resource is gone and had no known owner, so we assume that it is pruned. Then whatever it owns in the cluster is deleted with it
              shop/kustomization.yaml | namePrefix: eu-
        "#]],
    );
}

#[test]
fn a_deletion_is_allowed_only_by_the_change_that_adds_the_entry() {
    let repository = r#"
        == blanketops.toml
        allow-deletion = ["Environment dev/old"]
        == all.yaml
        @Environment dev/shop
        @Environment dev/old, labels: {}
        "#;
    check_change(
        repository,
        &[("@Environment dev/shop", ""), ("dev/old\"", "dev/shop\"")],
        expect![[r#"
            plain files: Remove Environment dev/shop, deleted
        "#]],
    );
    check_change(
        repository,
        &[("@Environment dev/old, labels: {}", "")],
        expect![[r#"
            plain files: Remove Environment dev/old, deleted
            error[destructive-change]: Environment dev/old is deleted, as the resource is gone and had no known owner, so we assume that it is pruned. Then whatever it owns in the cluster is deleted with it
              all.yaml | metadata: {name: old, namespace: dev, labels: {}}
        "#]],
    );
}

#[test]
fn an_allowance_names_its_cluster_unless_only_one_deletes() {
    let repository = r#"
        == blanketops.toml
        allow-deletion = []
        == apps.yaml
        @Application dev, finalizers: [resources-finalizer.argocd.argoproj.io]
        spec: {destination: {name: dev}, source: {repoURL: $URL, path: shop}}
        @Application prod, finalizers: [resources-finalizer.argocd.argoproj.io]
        spec: {destination: {name: prod}, source: {repoURL: $URL, path: shop}}
        == shop/all.yaml
        @Environment dev/shop
        "#;
    let [dev, prod] = [("@Application dev", "@Application qa"), ("@Application prod", "@Application live")];
    let anywhere = ("[]", r#"["Environment dev/shop"]"#);
    check_change(
        repository,
        &[dev, anywhere],
        expect![[r#"
        dev: Replace Environment dev/shop, deleted
    "#]],
    );
    check_change(
        repository,
        &[dev, prod, anywhere],
        expect![[r#"
            dev: Replace Environment dev/shop, deleted
            prod: Replace Environment dev/shop, deleted
            error[destructive-change]: Environment dev/shop is replaced, as this change removes Application argocd/dev, which then deletes the resource, and Application argocd/qa creates it again. It comes back empty, and whatever it owns in the cluster is deleted with it
              shop/all.yaml | metadata: {name: shop, namespace: dev}
            error[destructive-change]: Environment dev/shop is replaced, as this change removes Application argocd/prod, which then deletes the resource, and Application argocd/live creates it again. It comes back empty, and whatever it owns in the cluster is deleted with it
              shop/all.yaml | metadata: {name: shop, namespace: dev}
        "#]],
    );
    check_change(
        repository,
        &[dev, prod, ("[]", r#"["Environment dev/shop in prod"]"#)],
        expect![[r#"
            dev: Replace Environment dev/shop, deleted
            prod: Replace Environment dev/shop, deleted
            error[destructive-change]: Environment dev/shop is replaced, as this change removes Application argocd/dev, which then deletes the resource, and Application argocd/qa creates it again. It comes back empty, and whatever it owns in the cluster is deleted with it
              shop/all.yaml | metadata: {name: shop, namespace: dev}
        "#]],
    );
}
