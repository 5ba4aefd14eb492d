use expect_test::{Expect, expect};

use super::{Renaming, tests::described};
use crate::{
    files::Files,
    testing::{Fixture, compare},
};

/// Renames the first `old` of a file.
#[track_caller]
fn check_rename(repository: &str, file: &str, [old, new]: [&str; 2], expected: Expect) {
    let fixture = Fixture::new(repository);
    let path = fixture.top().join(file);
    let offset = std::fs::read_to_string(&path).unwrap().find(&format!(" {old}")).unwrap() + 1;
    let outcome =
        super::rename(fixture.request(), Files::default(), &Renaming { path: &path, offset, old, new });
    compare(&outcome.map_or_else(|error| format!("{error}\n"), |draft| described(&draft, [])), &expected);
}

const OVERLAYS: &str = r#"
    == base/kustomization.yaml
    resources: [shop.yaml]
    == base/shop.yaml
    @ServiceUnit /web
    @Environment /shop
    serviceUnits: [{name: "web"}]
    == dev/kustomization.yaml
    namespace: dev
    resources: [../base]
    patches: [{path: size.yaml}]
    == dev/size.yaml
    @ServiceUnit /web
    size: 2
    == prod/kustomization.yaml
    namespace: prod
    resources: [../base]
    patches:
    - target: {kind: ServiceUnit, name: web}
      patch: '- {op: replace, path: /spec/contract/size, value: 3}'
    - patch: |
        apiVersion: environments.blanketops.dev/v1alpha1
        kind: ServiceUnit
        metadata: {name: web, labels: {tier: web}}
    == other/kustomization.yaml
    namespace: other
    resources: [unit.yaml]
    == other/unit.yaml
    @ServiceUnit /web
    "#;

#[test]
fn references_patches_and_targets_follow_and_a_namesake_stays() {
    check_rename(
        OVERLAYS,
        "base/shop.yaml",
        ["web", "site"],
        expect![[r#"
        base/shop.yaml - metadata: {name: web}
        base/shop.yaml + metadata: {name: site}
        base/shop.yaml - serviceUnits: [{name: "web"}]
        base/shop.yaml + serviceUnits: [{name: "site"}]
        dev/size.yaml - metadata: {name: web}
        dev/size.yaml + metadata: {name: site}
        prod/kustomization.yaml - - target: {kind: ServiceUnit, name: web}
        prod/kustomization.yaml + - target: {kind: ServiceUnit, name: site}
        prod/kustomization.yaml - metadata: {name: web, labels: {tier: web}}
        prod/kustomization.yaml + metadata: {name: site, labels: {tier: web}}
    "#]],
    );
    check_rename(
        OVERLAYS,
        "dev/size.yaml",
        ["web", "site"],
        expect![[r#"
        base/shop.yaml - metadata: {name: web}
        base/shop.yaml + metadata: {name: site}
        base/shop.yaml - serviceUnits: [{name: "web"}]
        base/shop.yaml + serviceUnits: [{name: "site"}]
        dev/size.yaml - metadata: {name: web}
        dev/size.yaml + metadata: {name: site}
        prod/kustomization.yaml - - target: {kind: ServiceUnit, name: web}
        prod/kustomization.yaml + - target: {kind: ServiceUnit, name: site}
        prod/kustomization.yaml - metadata: {name: web, labels: {tier: web}}
        prod/kustomization.yaml + metadata: {name: site, labels: {tier: web}}
    "#]],
    );
}

#[test]
fn a_name_that_yaml_would_misread_is_quoted() {
    check_rename(
        "== a.yaml\n@ServiceUnit dev/web",
        "a.yaml",
        ["web", "no"],
        expect![[r#"
        a.yaml - metadata: {name: web, namespace: dev}
        a.yaml + metadata: {name: "no", namespace: dev}
    "#]],
    );
}

#[test]
fn a_rename_that_would_break_something_is_refused() {
    let taken = "== a.yaml\n@ServiceUnit dev/web\n@ServiceUnit dev/site";
    check_rename(
        taken,
        "a.yaml",
        ["web", "site"],
        expect![[r#"
        ServiceUnit dev/site would get `duplicate-resource`: ServiceUnit dev/site is declared twice
    "#]],
    );
    check_rename(
        taken,
        "a.yaml",
        ["web", "a-"],
        expect![[r#"
        ServiceUnit dev/a- would get `invalid-format`: `a-` is not a valid name
    "#]],
    );
    let by_pattern = OVERLAYS.replace("ServiceUnit, name: web}", "ServiceUnit, name: 'w.*'}");
    check_rename(
        &by_pattern,
        "base/shop.yaml",
        ["web", "site"],
        expect![[r#"
            `spec.contract.size` of ServiceUnit web would change in `prod`. In the way: the patch at prod/kustomization.yaml:6:3
        "#]],
    );
    check_rename(
        OVERLAYS,
        "base/shop.yaml",
        ["shop", "store"],
        expect![[r#"
            Environment dev/shop would be deleted in dev, as the resource is gone and had no known owner, so we assume that it is pruned. Then its members are deleted with it: ServiceUnit dev/web
        "#]],
    );
}

const DELIVERED: &str = r#"
    == clusters/prod/flux-system/gotk-sync.yaml
    @GitRepository flux-system
    spec: {url: $URL}
    @Kustomization flux-system
    spec: {path: ./clusters/prod, prune: true, $SOURCE}
    == clusters/prod/web.yaml
    @ServiceUnit prod/web
    "#;

#[test]
fn what_an_owner_would_prune_is_renamed_only_before_its_first_commit() {
    let file = "clusters/prod/web.yaml";
    check_rename(
        DELIVERED,
        file,
        ["web", "site"],
        expect![[r#"
        ServiceUnit prod/web would be deleted in clusters/prod, as Kustomization flux-system/flux-system prunes the resource
    "#]],
    );
    check_rename(
        &DELIVERED.replace("prune: true", "prune: false"),
        file,
        ["web", "site"],
        expect![[r#"
        clusters/prod/web.yaml - metadata: {name: web, namespace: prod}
        clusters/prod/web.yaml + metadata: {name: site, namespace: prod}
    "#]],
    );
    let uncommitted = DELIVERED.replace("== clusters/prod/web", "== git status\n    == clusters/prod/web");
    check_rename(
        &uncommitted,
        file,
        ["web", "site"],
        expect![[r#"
        clusters/prod/web.yaml - metadata: {name: web, namespace: prod}
        clusters/prod/web.yaml + metadata: {name: site, namespace: prod}
    "#]],
    );
}
