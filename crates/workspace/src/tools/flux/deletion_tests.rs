//! What Flux deletes with a Kustomization or a ResourceSet.

use expect_test::expect;

use crate::testing::{check_change, check_fate};

const FLUX: &str = "
    == prod/flux-system/gotk-sync.yaml
    @GitRepository flux-system
    spec: {url: $URL, ref: {branch: main}}
    @Kustomization flux-system
    spec: {path: ./prod, prune: true, $SOURCE}
    == prod/a.yaml
    @Kustomization a
    spec: {path: a, prune: true, $SOURCE}
    == prod/b.yaml
    @Kustomization b
    spec: {path: b, prune: true, $SOURCE}
    == a/shop.yaml
    @Environment dev/shop
    == a/map.yaml
    @ConfigMap dev/one
    == b/map.yaml
    @ConfigMap dev/two
    ";

const SET: &str = "
    == prod/flux-system/gotk-sync.yaml
    @GitRepository flux-system
    spec: {url: $URL, ref: {branch: main}}
    @Kustomization flux-system
    spec: {path: ./prod, prune: true, $SOURCE}
    == prod/set.yaml
    @ResourceSet all
    spec:
      inputs: [{name: shop}, {name: store}]
      resources:
        - apiVersion: environments.blanketops.dev/v1alpha1
          kind: Environment
          metadata: {name: << inputs.name >>, namespace: dev}
    ";

#[test]
fn what_leaves_the_output_is_deleted_if_either_spec_prunes() {
    check_fate(
        FLUX,
        &[],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, deletes: Kustomization flux-system/a prunes the resource
"#]],
    );
    check_fate(
        FLUX,
        &[("a, prune: true", "a, prune: false")],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, keeps: the resource leaves the output of Kustomization flux-system/a, which does not prune
"#]],
    );
    check_fate(
        FLUX,
        &[],
        &[("== a/shop", "== -a/shop"), ("a, prune: true", "a, prune: false")],
        expect![[r#"
    Remove, deletes: Kustomization flux-system/a prunes the resource
"#]],
    );
    check_fate(
        FLUX,
        &[("a, prune: true", "a, prune: false")],
        &[("== a/shop", "== -a/shop"), ("prune: false", "prune: true")],
        expect![[r#"
    Remove, deletes: Kustomization flux-system/a prunes the resource
"#]],
    );
}

#[test]
fn a_removed_kustomization_follows_its_deletion_policy() {
    check_fate(
        FLUX,
        &[],
        &[("== prod/a", "== -prod/a")],
        expect![[r#"
    Remove, deletes: Kustomization flux-system/flux-system prunes Kustomization flux-system/a, which then deletes the resource
"#]],
    );
    check_fate(
        FLUX,
        &[("a, prune: true", "a, prune: false")],
        &[("== prod/a", "== -prod/a")],
        expect![[r#"
    Remove, keeps: Kustomization flux-system/flux-system prunes Kustomization flux-system/a, which does not prune
"#]],
    );
    check_fate(
        FLUX,
        &[("a, prune: true", "a, prune: false, deletionPolicy: Delete")],
        &[("== prod/a", "== -prod/a")],
        expect![[r#"
    Remove, deletes: Kustomization flux-system/flux-system prunes Kustomization flux-system/a, which then deletes the resource
"#]],
    );
    check_fate(
        FLUX,
        &[("a, prune: true", "a, prune: false, deletionPolicy: WaitForTermination")],
        &[("== prod/a", "== -prod/a")],
        expect![[r#"
    Remove, deletes: Kustomization flux-system/flux-system prunes Kustomization flux-system/a, which then deletes the resource
"#]],
    );
    check_fate(
        FLUX,
        &[("a, prune: true", "a, prune: true, deletionPolicy: Orphan")],
        &[("== prod/a", "== -prod/a")],
        expect![[r#"
    Remove, keeps: Kustomization flux-system/flux-system prunes Kustomization flux-system/a, which has `deletionPolicy: Orphan`
"#]],
    );
    check_fate(
        FLUX,
        &[("a, prune: true", "a, prune: true, suspend: true")],
        &[("== prod/a", "== -prod/a"), ("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, keeps: Kustomization flux-system/flux-system prunes Kustomization flux-system/a, which was suspended
"#]],
    );
    check_fate(
        FLUX,
        &[("a, prune: true", "a, prune: true, deletionPolicy: Orphan")],
        &[("== prod/a", "== -prod/a"), ("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, deletes: Kustomization flux-system/a prunes the resource
"#]],
    );
}

#[test]
fn a_renamed_kustomization_replaces_its_resources() {
    check_fate(
        FLUX,
        &[],
        &[("@Kustomization a", "@Kustomization c")],
        expect![[r#"
            Replace, deletes: Kustomization flux-system/flux-system prunes Kustomization flux-system/a, which then deletes the resource, and Kustomization flux-system/c creates it again;
              to keep it, first commit the annotation `kustomize.toolkit.fluxcd.io/prune: disabled` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
    check_fate(
        FLUX,
        &[("a, prune: true", "a, prune: false")],
        &[("@Kustomization a", "@Kustomization c")],
        expect![[r#"
    Move, keeps: Kustomization flux-system/flux-system prunes Kustomization flux-system/a, which does not prune, and Kustomization flux-system/c takes it over
"#]],
    );
    check_fate(
        FLUX,
        &[],
        &[("@Kustomization a", "@Kustomization c"), ("a, prune: true", "a, prune: false")],
        expect![[r#"
            Replace, deletes: Kustomization flux-system/flux-system prunes Kustomization flux-system/a, which then deletes the resource, and Kustomization flux-system/c creates it again;
              to keep it, first commit the annotation `kustomize.toolkit.fluxcd.io/prune: disabled` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
}

#[test]
fn a_deletion_goes_on_down_the_chain() {
    check_fate(
        FLUX,
        &[(
            "== prod/a.yaml",
            "== prod/top.yaml\n    @Kustomization top\n    spec: {path: top, prune: true, $SOURCE}\n    == top/a.yaml",
        )],
        &[("@Kustomization top", "@Kustomization summit")],
        expect![[r#"
            Replace, deletes: Kustomization flux-system/flux-system prunes Kustomization flux-system/top, which then deletes Kustomization flux-system/a, which then deletes the resource, and Kustomization flux-system/a creates it again;
              to keep it, first commit the annotation `kustomize.toolkit.fluxcd.io/prune: disabled` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
    check_fate(
        FLUX,
        &[
            (
                "== prod/a.yaml",
                "== prod/top.yaml\n    @Kustomization top\n    spec: {path: top, prune: true, $SOURCE}\n    == top/a.yaml",
            ),
            ("top, prune: true", "top, prune: false"),
        ],
        &[("@Kustomization top", "@Kustomization summit")],
        expect![""],
    );
    check_fate(
        FLUX,
        &[(
            "== prod/a.yaml",
            "== prod/top.yaml\n    @Kustomization top\n    spec: {path: top, prune: true, $SOURCE}\n    == top/a.yaml",
        )],
        &[("== top/a", "== b/a"), ("== b/map", "== top/map")],
        expect![[r#"
            Replace, deletes: Kustomization flux-system/top prunes Kustomization flux-system/a, which then deletes the resource, and Kustomization flux-system/a creates it again;
              to keep it, first commit the annotation `kustomize.toolkit.fluxcd.io/prune: disabled` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
}

#[test]
fn a_kustomization_that_is_not_pruned_lives_on() {
    check_fate(
        FLUX,
        &[("prod, prune: true", "prod, prune: false")],
        &[("== prod/a", "== -prod/a")],
        expect![[r#"
    Remove, keeps: Kustomization flux-system/a leaves the output of Kustomization flux-system/flux-system, which does not prune, so Kustomization flux-system/a lives on with its old spec
"#]],
    );
    check_fate(
        FLUX,
        &[("prod, prune: true", "prod, prune: false")],
        &[("== prod/a", "== -prod/a"), ("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, deletes: Kustomization flux-system/a prunes the resource
"#]],
    );
}

#[test]
fn a_move_is_a_race_unless_the_old_owner_waits() {
    check_fate(
        FLUX,
        &[],
        &[("== a/shop", "== b/shop")],
        expect![[r#"
            Replace, deletes: Kustomization flux-system/a prunes the resource, and Kustomization flux-system/b creates it again;
              to keep it, first commit the annotation `kustomize.toolkit.fluxcd.io/prune: disabled` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
    check_fate(
        FLUX,
        &[("a, prune: true", "a, prune: true, dependsOn: [{name: b}]")],
        &[("== a/shop", "== b/shop")],
        expect![[r#"
    Move, keeps: the resource leaves the output of Kustomization flux-system/a, which waits for the new owner by `dependsOn`, and Kustomization flux-system/b takes it over
"#]],
    );
    check_fate(
        FLUX,
        &[],
        &[("== a/shop", "== b/shop"), ("a, prune: true", "a, prune: true, dependsOn: [{name: b}]")],
        expect![[r#"
            Replace, deletes: Kustomization flux-system/a prunes the resource, and Kustomization flux-system/b creates it again;
              to keep it, first commit the annotation `kustomize.toolkit.fluxcd.io/prune: disabled` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
}

#[test]
fn a_second_owner_changes_nothing_until_the_first_lets_go() {
    check_fate(
        FLUX,
        &[("== a/shop", "== b/shop")],
        &[("@ConfigMap dev/one", "@Environment dev/shop")],
        expect![""],
    );
    check_fate(
        FLUX,
        &[("@ConfigMap dev/two", "@Environment dev/shop")],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
            Replace, deletes: Kustomization flux-system/a prunes the resource, and Kustomization flux-system/b creates it again;
              to keep it, first commit the annotation `kustomize.toolkit.fluxcd.io/prune: disabled` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
}

#[test]
fn the_prune_mark_counts_once_the_cluster_has_it() {
    check_fate(
        FLUX,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}",
        )],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, keeps: the resource leaves the output of Kustomization flux-system/a, which keeps what has `prune: disabled`
"#]],
    );
    check_fate(
        FLUX,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, labels: {kustomize.toolkit.fluxcd.io/prune: Disabled}",
        )],
        &[("@Kustomization a", "@Kustomization c")],
        expect![[r#"
    Move, keeps: Kustomization flux-system/flux-system prunes Kustomization flux-system/a, which keeps what has `prune: disabled`, and Kustomization flux-system/c takes it over
"#]],
    );
    check_fate(
        FLUX,
        &[],
        &[
            (
                "@Environment dev/shop",
                "@Environment dev/shop, annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}",
            ),
            ("== a/shop", "== b/shop"),
        ],
        expect![[r#"
            Replace, deletes: Kustomization flux-system/a prunes the resource, and Kustomization flux-system/b creates it again;
              to keep it, first commit the annotation `kustomize.toolkit.fluxcd.io/prune: disabled` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
}

#[test]
fn marks_that_flux_never_applies_protect_nothing() {
    check_fate(
        FLUX,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}",
        )],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, deletes: Kustomization flux-system/a prunes the resource
"#]],
    );
    check_fate(
        FLUX,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}",
        )],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, deletes: Kustomization flux-system/a prunes the resource
"#]],
    );
}

#[test]
fn a_namespace_or_a_crd_takes_the_resource_along() {
    check_fate(
        FLUX,
        &[
            ("== b/map.yaml", "== b/ns.yaml\n    @Namespace /dev\n    == b/map.yaml"),
            (
                "@Environment dev/shop",
                "@Environment dev/shop, annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}",
            ),
        ],
        &[("== b/ns", "== -b/ns")],
        expect![[r#"
    Remove, deletes: Kustomization flux-system/b prunes Namespace dev, which contains the resource
"#]],
    );
    check_fate(
        FLUX,
        &[("== b/map.yaml", "== b/ns.yaml\n    @Namespace /dev\n    == b/map.yaml")],
        &[("@Kustomization b", "@Kustomization c")],
        expect![[r#"
            Replace, deletes: Kustomization flux-system/flux-system prunes Kustomization flux-system/b, which then deletes Namespace dev, which contains the resource, and Kustomization flux-system/a creates it again;
              to keep it, first commit the annotation `kustomize.toolkit.fluxcd.io/prune: disabled` on Namespace dev, wait until the cluster has that, and then make this change
        "#]],
    );
    check_fate(
        FLUX,
        &[
            ("== b/map.yaml", "== b/ns.yaml\n    @Namespace /dev\n    == b/map.yaml"),
            (
                "@Namespace /dev",
                "@Namespace /dev, annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}",
            ),
        ],
        &[("== b/ns", "== -b/ns")],
        expect![""],
    );
    check_fate(
        FLUX,
        &[("== b/map.yaml", "== b/ns.yaml\n    @Namespace /dev\n    == b/map.yaml")],
        &[("== b/ns", "== b/more/ns")],
        expect![""],
    );
    check_fate(
        FLUX,
        &[(
            "== b/map.yaml",
            "== b/crd.yaml\n    apiVersion: apiextensions.k8s.io/v1\n    kind: CustomResourceDefinition\n    metadata: {name: environments.environments.blanketops.dev}\n    spec: {group: environments.blanketops.dev, names: {kind: Environment}}\n    == b/map.yaml",
        )],
        &[("== b/crd", "== -b/crd")],
        expect![[r#"
    Remove, deletes: Kustomization flux-system/b prunes CustomResourceDefinition environments.environments.blanketops.dev, which defines the kind of the resource
"#]],
    );
}

#[test]
fn a_missing_path_prunes_nothing_and_an_empty_output_everything() {
    check_change(
        FLUX,
        &[("path: a,", "path: none,")],
        expect![[r#"
    no plan: 0 and 1 findings
    warning[undelivered]: no cluster gets this file, which has Environment dev/shop
      a/shop.yaml | apiVersion: environments.blanketops.dev/v1alpha1
    warning[destructive-change]: Environment dev/shop is no longer delivered, and stays in the cluster: Kustomization flux-system/a fails to build its output, and so deletes nothing. If it is deleted there, whatever it owns in the cluster is deleted with it
      a/shop.yaml | metadata: {name: shop, namespace: dev}
    error[render-failed]: `none` does not build: there is no folder `none`
      prod/a.yaml | spec: {path: none, prune: true, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}
"#]],
    );
    check_fate(
        FLUX,
        &[("== a/map.yaml\n    @ConfigMap dev/one", "== a/README.md")],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, deletes: Kustomization flux-system/a prunes the resource
"#]],
    );
}

#[test]
fn a_resource_stays_in_the_cluster_that_an_owner_leaves() {
    check_fate(
        FLUX,
        &[],
        &[
            ("== prod/flux", "== live/flux"),
            ("./prod", "./live"),
            ("== prod/a", "== live/a"),
            ("== prod/b", "== live/b"),
        ],
        expect![[r#"
    Add, keeps
    Remove, keeps: Kustomization flux-system/flux-system now delivers to live, and deletes nothing in the cluster that it leaves, so Kustomization flux-system/a lives on with its old spec
"#]],
    );
    check_fate(
        FLUX,
        &[],
        &[("a, prune: true", "a, prune: true, kubeConfig: {secretRef: {name: edge}}")],
        expect![[r#"
    Remove, keeps: Kustomization flux-system/a now delivers to prod (edge), and deletes nothing in the cluster that it leaves
    Add, keeps
"#]],
    );
    check_fate(
        FLUX,
        &[],
        &[("== prod/flux", "== -prod/flux"), ("== prod/a", "== -prod/a"), ("== prod/b", "== -prod/b")],
        expect![[r#"
    Remove, keeps: the path of Kustomization flux-system/flux-system is missing, so Kustomization flux-system/flux-system lives on with its old spec, so Kustomization flux-system/a lives on with its old spec
"#]],
    );
}

#[test]
fn an_owner_that_cannot_be_followed_may_delete() {
    check_fate(
        FLUX,
        &[],
        &[("a, prune: true, $SOURCE", "a, prune: true, sourceRef: {kind: OCIRepository, name: other}")],
        expect![[r#"
    Remove, deletes: Kustomization flux-system/a can no longer be followed, so we do not know whether it prunes the resource
"#]],
    );
}

#[test]
fn a_resource_set_deletes_what_it_drops() {
    check_fate(
        SET,
        &[],
        &[("{name: shop}, ", "")],
        expect![[r#"
    Remove, deletes: ResourceSet flux-system/all prunes the resource
"#]],
    );
    check_fate(
        SET,
        &[("namespace: dev}", "namespace: dev, annotations: {fluxcd.controlplane.io/prune: disabled}}")],
        &[("{name: shop}, ", "")],
        expect![[r#"
    Remove, keeps: the resource leaves the output of ResourceSet flux-system/all, which keeps what has `prune: disabled`
"#]],
    );
}
