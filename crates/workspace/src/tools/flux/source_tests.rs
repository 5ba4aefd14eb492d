//! Which files a source of Flux has.

use expect_test::expect;

use crate::testing::{check, check_findings};

#[test]
fn a_source_is_followed_only_if_it_is_this_repository() {
    check(
        r#"
        == prod/flux-system/gotk-sync.yaml
        @GitRepository flux-system
        spec: {url: $URL, ref: {branch: main}}
        @Kustomization flux-system
        spec: {path: ./prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
        == blanketops.toml
        [[source]]
        name = "pushed"
        path = "."
        == prod/sources.yaml
        @Kustomization sources
        spec: {path: sources, sourceRef: {kind: GitRepository, name: flux-system}}
        == sources/all.yaml
        @GitRepository own
        spec: {url: "ssh://git@git.example.com/Example-Org/fleet"}
        @GitRepository other
        spec: {url: "https://git.example.com/others/fleet"}
        @GitRepository next
        spec: {url: $URL, ref: {branch: main}}
        == prod/apps.yaml
        @Kustomization own
        spec: {path: shop, targetNamespace: own, sourceRef: {kind: GitRepository, name: own}}
        @Kustomization other
        spec: {path: shop, sourceRef: {kind: GitRepository, name: other}}
        @Kustomization next
        spec: {path: shop, targetNamespace: main, sourceRef: {kind: GitRepository, name: next}}
        @Kustomization registry
        spec: {path: shop, sourceRef: {kind: OCIRepository, name: registry}}
        @Kustomization pushed
        spec: {path: shop, targetNamespace: pushed, sourceRef: {kind: OCIRepository, name: pushed}}
        == shop/unit.yaml
        @ServiceUnit api
        "#,
        expect![[r#"
            Kustomization flux-system/flux-system -> prod in prod
              Kustomization flux-system/pushed -> shop (prod/apps.yaml)
                ServiceUnit pushed/api
              Kustomization flux-system/sources -> sources
              Kustomization flux-system/next -> shop (prod/apps.yaml, 2)
                ServiceUnit main/api
              Kustomization flux-system/own -> shop (prod/apps.yaml, 3)
                ServiceUnit own/api
              Kustomization flux-system/registry -> unknown (it comes from the OCIRepository `registry`)
              Kustomization flux-system/other -> unknown (it comes from https://git.example.com/others/fleet)
        "#]],
    );
}

#[test]
fn a_path_that_is_missing_or_leaves_the_repository_is_an_error() {
    check_findings(
        "
        == flux/apps.yaml
        @Kustomization a
        spec: {path: ./shpo, sourceRef: {kind: GitRepository, name: flux-system}}
        @Kustomization b
        spec: {path: ../elsewhere, sourceRef: {kind: GitRepository, name: flux-system}}
        @Kustomization c
        spec: {path: ./shop, sourceRef: {kind: GitRepository, name: flux-system}}
        == shop/unit.yaml
        @ServiceUnit dev/api
        ",
        expect![[r#"
            warning[render-failed]: `shpo` does not build: there is no folder `./shpo`
              flux/apps.yaml | spec: {path: ./shpo, sourceRef: {kind: GitRepository, name: flux-system}}
            error[render-failed]: `../elsewhere` does not build: `../elsewhere` is outside the repository
              flux/apps.yaml | spec: {path: ../elsewhere, sourceRef: {kind: GitRepository, name: flux-system}}
        "#]],
    );
}

#[test]
fn a_source_lacks_what_it_ignores() {
    check(
        "
        == flux/apps.yaml
        @Kustomization shop
        spec: {path: ./shop, sourceRef: {kind: GitRepository, name: flux-system}}
        == shop/.sourceignore
        /drafts
        == shop/.hidden.yaml
        @ServiceUnit dev/hidden
        == shop/drafts/unit.yaml
        @ServiceUnit dev/draft
        ",
        expect![[r#"
            Kustomization flux-system/shop -> shop in flux
              ServiceUnit dev/hidden
            warning[undelivered]: no cluster gets this file, which has ServiceUnit dev/draft
              shop/drafts/unit.yaml | apiVersion: environments.blanketops.dev/v1alpha1
        "#]],
    );
}

#[test]
fn a_source_without_patterns_lacks_the_defaults() {
    check(
        "
        == flux/apps.yaml
        @Kustomization shop
        spec: {path: ./shop, sourceRef: {kind: GitRepository, name: flux-system}}
        == shop/.sops.yaml
        @ServiceUnit dev/sops
        == shop/unit.yaml
        @ServiceUnit dev/api
        ",
        expect![[r#"
            Kustomization flux-system/shop -> shop in flux
              ServiceUnit dev/api
            warning[undelivered]: no cluster gets this file, which has ServiceUnit dev/sops
              shop/.sops.yaml | apiVersion: environments.blanketops.dev/v1alpha1
        "#]],
    );
}

#[test]
fn an_artifact_is_assembled_step_by_step() {
    check(
        r#"
        == flux/apps.yaml
        @ArtifactGenerator all
        spec:
          sources: [{alias: git, kind: GitRepository, name: flux-system}]
          artifacts:
            - name: made
              copy:
                - {from: "@git/base/**", to: "@artifact/shop/", exclude: ["**/draft.yaml"]}
                - {from: "@git/prod/unit.yaml", to: "@artifact/shop/unit.yaml"}
                - {from: "@git/extra/", to: "@artifact/shop/"}
        @Kustomization shop
        spec: {path: ./shop, targetNamespace: dev, sourceRef: {kind: ExternalArtifact, name: made}}
        == base/unit.yaml
        @ServiceUnit overridden
        == base/worker.yaml
        @ServiceUnit worker
        == base/draft.yaml
        @ServiceUnit draft
        == prod/unit.yaml
        @ServiceUnit api
        == extra/unit.yaml
        @ServiceUnit extra
        "#,
        expect![[r#"
            Kustomization flux-system/shop -> extra in flux
              ServiceUnit dev/api
              ServiceUnit dev/extra
              ServiceUnit dev/worker
            warning[undelivered]: no cluster gets this file, which has ServiceUnit default/draft
              base/draft.yaml | apiVersion: environments.blanketops.dev/v1alpha1
            warning[undelivered]: no cluster gets this file, which has ServiceUnit default/overridden
              base/unit.yaml | apiVersion: environments.blanketops.dev/v1alpha1
        "#]],
    );
}

#[test]
fn a_pinned_source_is_read_from_git_and_the_working_tree_is_checked_too() {
    check(
        r#"
        == shop/unit.yaml
        @ServiceUnit dev/api
        image: shop:one
        size: -1
        == git tag v1.0.0
        == shop/unit.yaml
        @ServiceUnit dev/api
        image: shop:two
        == git tag v1.1.0
        == shop/unit.yaml
        @ServiceUnit dev/api
        image: shop:three
        size: -3
        == prod/flux-system/gotk-sync.yaml
        @GitRepository flux-system
        spec: {url: $URL, ref: {branch: main}}
        @Kustomization flux-system
        spec: {path: ./prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
        == prod/apps.yaml
        @GitRepository tag
        spec: {url: $URL, ref: {tag: v1.0.0, branch: main}}
        @Kustomization tag
        spec: {path: shop, sourceRef: {kind: GitRepository, name: tag}}
        @GitRepository range
        spec: {url: $URL, ref: {semver: "1.x", tag: v1.0.0}}
        @Kustomization range
        spec: {path: shop, namePrefix: range-, sourceRef: {kind: GitRepository, name: range}}
        @GitRepository lacking
        spec: {url: $URL, ref: {commit: "0123abc", name: refs/tags/v1.0.0}}
        @Kustomization lacking
        spec: {path: shop, sourceRef: {kind: GitRepository, name: lacking}}
        "#,
        expect![[r#"
            Kustomization flux-system/flux-system -> prod in prod
              Kustomization flux-system/range -> v1.1.0:shop
                ServiceUnit dev/range-api with shop:two
              Kustomization flux-system/tag -> v1.0.0:shop
                ServiceUnit dev/api with shop:one
              Kustomization flux-system/lacking -> shop (working tree) (prod/apps.yaml)
                ServiceUnit dev/api with shop:three
              Kustomization flux-system/range -> shop (working tree) (prod/apps.yaml, 2)
                ServiceUnit dev/range-api with shop:three
              Kustomization flux-system/tag -> shop (working tree) (prod/apps.yaml, 3)
                ServiceUnit dev/api with shop:three
              Kustomization flux-system/lacking -> unknown (this clone lacks the revision `0123abc`)
            warning[render-skipped]: Kustomization flux-system/lacking was not followed, because this clone lacks the revision `0123abc`
              prod/apps.yaml | spec: {url: https://git.example.com/example-org/fleet.git, ref: {commit: "0123abc", name: refs/tags/v1.0.0}}
            error[out-of-range]: -3 is out of range
              shop/unit.yaml | size: -3
            error[out-of-range]: -1 is out of range
              v1.0.0:shop/unit.yaml | size: -1
        "#]],
    );
}

#[test]
fn a_source_includes_others_and_may_be_sparse() {
    check(
        r#"
        == prod/flux-system/gotk-sync.yaml
        @GitRepository flux-system
        spec: {url: $URL, ref: {branch: main}}
        @Kustomization flux-system
        spec: {path: ./prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
        == prod/apps.yaml
        @GitRepository theirs
        spec: {url: "https://git.example.com/others/base"}
        @GitRepository joined
        spec:
          url: $URL
          sparseCheckout: [apps]
          include:
            - {repository: {name: flux-system}, fromPath: shared, toPath: apps/shop/shared}
            - {repository: {name: theirs}, toPath: apps/vendor}
        @Kustomization shop
        spec: {path: apps/shop, sourceRef: {kind: GitRepository, name: joined}}
        @Kustomization vendor
        spec: {path: apps/vendor, sourceRef: {kind: GitRepository, name: joined}}
        @Kustomization outside
        spec: {path: other, sourceRef: {kind: GitRepository, name: joined}}
        == apps/shop/unit.yaml
        @ServiceUnit dev/api
        == shared/unit.yaml
        @ServiceUnit dev/shared
        == other/unit.yaml
        @ServiceUnit dev/other
        "#,
        expect![[r#"
            Kustomization flux-system/flux-system -> prod in prod
              Kustomization flux-system/outside -> other, blocked
              Kustomization flux-system/shop -> apps/shop
                ServiceUnit dev/api
                ServiceUnit dev/shared
              Kustomization flux-system/vendor -> unknown (`apps/vendor` is included from another repository)
            warning[undelivered]: no cluster gets this file, which has ServiceUnit dev/other
              other/unit.yaml | apiVersion: environments.blanketops.dev/v1alpha1
            warning[render-skipped]: Kustomization flux-system/vendor was not followed, because `apps/vendor` is included from another repository
              prod/apps.yaml | spec: {path: apps/vendor, sourceRef: {kind: GitRepository, name: joined}}
            error[render-failed]: `other` does not build: there is no folder `other`
              prod/apps.yaml | spec: {path: other, sourceRef: {kind: GitRepository, name: joined}}
        "#]],
    );
}
