//! What Argo CD deletes.

use expect_test::expect;

use crate::testing::{check_change, check_fate};

const ARGO: &str = "
    == root.yaml
    @Application root
    spec: {source: {repoURL: $URL, path: argo}, syncPolicy: {automated: {prune: true}}}
    == argo/a.yaml
    @Application a, finalizers: [resources-finalizer.argocd.argoproj.io]
    spec: {destination: {name: prod}, source: {repoURL: $URL, path: a}, syncPolicy: {automated: {prune: true}}}
    == argo/b.yaml
    @Application b
    spec: {destination: {name: prod}, source: {repoURL: $URL, path: b}}
    == a/shop.yaml
    @Environment dev/shop
    == a/map.yaml
    @ConfigMap dev/one
    == b/map.yaml
    @ConfigMap dev/two
    ";

const SETS: &str = "
    == argo/set.yaml
    @ApplicationSet all
    spec:
      generators: [{git: {repoURL: $URL, revision: HEAD, directories: [{path: apps/*}]}}]
      template:
        metadata: {name: '{{path.basename}}'}
        spec: {destination: {name: prod}, source: {repoURL: $URL, path: '{{path}}'}}
    == apps/z/map.yaml
    @ConfigMap dev/one
    == apps/a/shop.yaml
    @Environment dev/shop
    ";

#[test]
fn what_leaves_the_output_is_deleted_by_an_automated_prune() {
    check_fate(
        ARGO,
        &[],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, deletes: Application argocd/a prunes the resource
"#]],
    );
    check_fate(
        ARGO,
        &[("a}, syncPolicy: {automated: {prune: true", "a}, syncPolicy: {automated: {prune: false")],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, keeps: the resource leaves the output of Application argocd/a, which does not prune by itself
"#]],
    );
    check_fate(
        ARGO,
        &[(
            "a}, syncPolicy: {automated: {prune: true",
            "a}, syncPolicy: {automated: {enabled: false, prune: true",
        )],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, keeps: the resource leaves the output of Application argocd/a, which does not prune by itself
"#]],
    );
}

#[test]
fn an_empty_output_is_synced_only_if_that_is_allowed() {
    check_fate(
        ARGO,
        &[("== a/map.yaml\n    @ConfigMap dev/one", "== a/README.md")],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, keeps: the resource leaves the output of Application argocd/a, which syncs no empty output without `allowEmpty`
"#]],
    );
    check_fate(
        ARGO,
        &[
            ("== a/map.yaml\n    @ConfigMap dev/one", "== a/README.md"),
            (
                "a}, syncPolicy: {automated: {prune: true",
                "a}, syncPolicy: {automated: {allowEmpty: true, prune: true",
            ),
        ],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, deletes: Application argocd/a prunes the resource
"#]],
    );
}

#[test]
fn a_removed_application_deletes_by_its_finalizer() {
    check_fate(
        ARGO,
        &[("a}, syncPolicy: {automated: {prune: true", "a}, syncPolicy: {automated: {prune: false")],
        &[("== argo/a", "== -argo/a")],
        expect![[r#"
    Remove, deletes: Application argocd/root prunes Application argocd/a, which then deletes the resource
"#]],
    );
    check_fate(
        ARGO,
        &[("argoproj.io]", "argoproj.io/background]")],
        &[("== argo/a", "== -argo/a")],
        expect![[r#"
    Remove, deletes: Application argocd/root prunes Application argocd/a, which then deletes the resource
"#]],
    );
    check_fate(
        ARGO,
        &[("argoproj.io]", "argoproj.io/foreground]")],
        &[("== argo/a", "== -argo/a")],
        expect![[r#"
    Remove, deletes: Application argocd/root prunes Application argocd/a, which then deletes the resource
"#]],
    );
    check_fate(
        ARGO,
        &[("resources-finalizer.argocd.argoproj.io", "")],
        &[("== argo/a", "== -argo/a")],
        expect![[r#"
    Remove, keeps: Application argocd/root prunes Application argocd/a, which has no finalizer to delete its resources
"#]],
    );
    check_fate(
        ARGO,
        &[("argo}, syncPolicy: {automated: {prune: true", "argo}, syncPolicy: {automated: {prune: false")],
        &[("== argo/a", "== -argo/a")],
        expect![[r#"
    Remove, keeps: Application argocd/a leaves the output of Application argocd/root, which does not prune by itself, so Application argocd/a lives on with its old spec
"#]],
    );
}

#[test]
fn a_rename_or_a_move_replaces() {
    check_fate(
        ARGO,
        &[],
        &[("@Application a,", "@Application c,")],
        expect![[r#"
            Replace, deletes: Application argocd/root prunes Application argocd/a, which then deletes the resource, and Application argocd/c creates it again;
              to keep it, first commit the annotation `argocd.argoproj.io/sync-options: Prune=false,Delete=false` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
    check_fate(
        ARGO,
        &[("resources-finalizer.argocd.argoproj.io", "")],
        &[("@Application a,", "@Application c,")],
        expect![[r#"
    Move, keeps: Application argocd/root prunes Application argocd/a, which has no finalizer to delete its resources, and Application argocd/c takes it over
"#]],
    );
    check_fate(
        ARGO,
        &[],
        &[("== a/shop", "== b/shop")],
        expect![[r#"
            Replace, deletes: Application argocd/a prunes the resource, and Application argocd/b creates it again;
              to keep it, first commit the annotation `argocd.argoproj.io/sync-options: Prune=false,Delete=false` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
    check_fate(
        ARGO,
        &[("a}, syncPolicy: {automated: {prune: true", "a}, syncPolicy: {automated: {prune: false")],
        &[("== a/shop", "== b/shop")],
        expect![[r#"
    Move, keeps: the resource leaves the output of Application argocd/a, which does not prune by itself, and Application argocd/b takes it over
"#]],
    );
}

#[test]
fn a_resource_stays_in_the_old_destination() {
    check_fate(
        ARGO,
        &[],
        &[("prod}, source: {repoURL: $URL, path: a}", "edge}, source: {repoURL: $URL, path: a}")],
        expect![[r#"
    Add, keeps
    Remove, keeps: Application argocd/a now delivers to edge, and deletes nothing in the cluster that it leaves
"#]],
    );
}

#[test]
fn a_generated_application_deletes_unless_its_set_says_otherwise() {
    check_fate(
        SETS,
        &[],
        &[("== apps/a", "== -apps/a")],
        expect![[r#"
            Remove, deletes: ApplicationSet argocd/all prunes Application argocd/a, which then deletes the resource
        "#]],
    );
    check_fate(
        SETS,
        &[],
        &[("== apps/a", "== apps/b")],
        expect![[r#"
            Replace, deletes: ApplicationSet argocd/all prunes Application argocd/a, which then deletes the resource, and Application argocd/b creates it again;
              to keep it, first commit the annotation `argocd.argoproj.io/sync-options: Prune=false,Delete=false` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
    check_fate(
        SETS,
        &[("  template:", "  syncPolicy: {preserveResourcesOnDeletion: true}\n      template:")],
        &[("== apps/a", "== -apps/a")],
        expect![[r#"
            Remove, keeps: ApplicationSet argocd/all prunes Application argocd/a, which has no finalizer to delete its resources
        "#]],
    );
    check_fate(
        SETS,
        &[("basename}}'}", "basename}}', finalizers: [example.com/own]}")],
        &[("== apps/a", "== -apps/a")],
        expect![[r#"
            Remove, keeps: ApplicationSet argocd/all prunes Application argocd/a, which has no finalizer to delete its resources
        "#]],
    );
    check_fate(
        SETS,
        &[("  template:", "  syncPolicy: {applicationsSync: create-only}\n      template:")],
        &[("== apps/a", "== -apps/a")],
        expect![[r#"
    Remove, keeps: Application argocd/a leaves the output of ApplicationSet argocd/all, which is `create-only`, so Application argocd/a lives on with its old spec
"#]],
    );
    check_fate(
        SETS,
        &[("  template:", "  syncPolicy: {applicationsSync: create-update}\n      template:")],
        &[("== apps/a", "== -apps/a")],
        expect![[r#"
    Remove, keeps: Application argocd/a leaves the output of ApplicationSet argocd/all, which is `create-update`, so Application argocd/a lives on with its old spec
"#]],
    );
}

#[test]
fn the_policy_of_a_removed_set_needs_the_finalizer() {
    check_fate(
        SETS,
        &[("  template:", "  syncPolicy: {applicationsSync: create-update}\n      template:")],
        &[("== argo/set", "== -argo/set")],
        expect![[r#"
    Remove, deletes: this change removes ApplicationSet argocd/all, which then deletes Application argocd/a, which then deletes the resource
"#]],
    );
    check_fate(
        SETS,
        &[
            ("  template:", "  syncPolicy: {applicationsSync: create-update}\n      template:"),
            (
                "@ApplicationSet all",
                "@ApplicationSet all, finalizers: [resources-finalizer.argocd.argoproj.io]",
            ),
        ],
        &[("== argo/set", "== -argo/set")],
        expect![[r#"
    Remove, keeps: this change removes ApplicationSet argocd/all, which is `create-update`, so Application argocd/a lives on with its old spec
"#]],
    );
    check_fate(
        SETS,
        &[(
            "@ApplicationSet all",
            "@ApplicationSet all, finalizers: [resources-finalizer.argocd.argoproj.io]",
        )],
        &[("== argo/set", "== -argo/set")],
        expect![[r#"
    Remove, deletes: this change removes ApplicationSet argocd/all, which then deletes Application argocd/a, which then deletes the resource
"#]],
    );
    check_fate(
        SETS,
        &[],
        &[("@ApplicationSet all", "@ApplicationSet every")],
        expect![[r#"
            Replace, deletes: this change removes ApplicationSet argocd/all, which then deletes Application argocd/a, which then deletes the resource, and Application argocd/a creates it again;
              to keep it, first commit the annotation `argocd.argoproj.io/sync-options: Prune=false,Delete=false` on the resource, wait until the cluster has that, and then make this change
        "#]],
    );
}

#[test]
fn a_forced_replacement_deletes_what_changes() {
    check_fate(
        ARGO,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, annotations: {argocd.argoproj.io/sync-options: 'Force=true,Replace=true'}",
        )],
        &[("== a/map", "version: v2\n    == a/map")],
        expect![[r#"
            Replace, deletes: under `Force=true,Replace=true`, Application argocd/a deletes the resource to change it;
              to keep it, do not change it while the repository or the cluster has that option on it
        "#]],
    );
    check_fate(
        ARGO,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, annotations: {argocd.argoproj.io/sync-options: 'Force=true,Replace=true'}",
        )],
        &[("dev/one", "dev/three")],
        expect![""],
    );
    check_fate(
        ARGO,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, annotations: {argocd.argoproj.io/sync-options: 'Replace=true'}",
        )],
        &[("== a/map", "version: v2\n    == a/map")],
        expect![[r#"
    Change, keeps
"#]],
    );
}

#[test]
fn a_set_that_fails_to_generate_deletes_nothing() {
    check_change(
        SETS,
        &[
            (
                "  template:",
                "  goTemplate: true\n      goTemplateOptions: [missingkey=error]\n      template:",
            ),
            ("{{path.basename}}", "{{ .nothing }}"),
        ],
        expect![[r#"
    no plan: 0 and 1 findings
    warning[destructive-change]: Environment dev/shop is no longer delivered, and stays in the cluster: ApplicationSet argocd/all fails to build its output, and so deletes nothing, so Application argocd/a lives on with its old spec. If it is deleted there, whatever it owns in the cluster is deleted with it
      apps/a/shop.yaml | metadata: {name: shop, namespace: dev}
    error[render-failed]: ApplicationSet argocd/all was not followed, because a template names `.nothing`, which a generator does not give
      argo/set.yaml | generators: [{git: {repoURL: https://git.example.com/example-org/fleet.git, revision: HEAD, directories: [{path: apps/*}]}}]
"#]],
    );
}

#[test]
fn prune_false_stops_only_pruning() {
    check_fate(
        ARGO,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, annotations: {argocd.argoproj.io/sync-options: 'Validate=false, Prune=false'}",
        )],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, keeps: the resource leaves the output of Application argocd/a, which does not prune what has `Prune=false`
"#]],
    );
    check_fate(
        ARGO,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, annotations: {argocd.argoproj.io/sync-options: 'Prune=false'}",
        )],
        &[("== argo/a", "== -argo/a")],
        expect![[r#"
    Remove, deletes: Application argocd/root prunes Application argocd/a, which then deletes the resource
"#]],
    );
    check_fate(
        ARGO,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, annotations: {argocd.argoproj.io/sync-options: 'prune=false'}",
        )],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, deletes: Application argocd/a prunes the resource
"#]],
    );
}

#[test]
fn delete_false_and_helms_mark_stop_only_the_cascade() {
    check_fate(
        ARGO,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, annotations: {argocd.argoproj.io/sync-options: 'Delete=false'}",
        )],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, deletes: Application argocd/a prunes the resource
"#]],
    );
    check_fate(
        ARGO,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, annotations: {argocd.argoproj.io/sync-options: 'Delete=false'}",
        )],
        &[("== argo/a", "== -argo/a")],
        expect![[r#"
    Remove, keeps: Application argocd/root prunes Application argocd/a, which keeps what has `Delete=false`
"#]],
    );
    check_fate(
        ARGO,
        &[("@Environment dev/shop", "@Environment dev/shop, annotations: {helm.sh/resource-policy: keep}")],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, deletes: Application argocd/a prunes the resource
"#]],
    );
    check_fate(
        ARGO,
        &[("@Environment dev/shop", "@Environment dev/shop, annotations: {helm.sh/resource-policy: keep}")],
        &[("== argo/a", "== -argo/a")],
        expect![[r#"
    Remove, keeps: Application argocd/root prunes Application argocd/a, which keeps what has `resource-policy: keep`
"#]],
    );
}

#[test]
fn prune_confirm_waits_for_a_person_both_times() {
    check_fate(
        ARGO,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, annotations: {argocd.argoproj.io/sync-options: 'Prune=confirm'}",
        )],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, keeps: the resource leaves the output of Application argocd/a, which waits for a person to confirm the deletion
"#]],
    );
    check_fate(
        ARGO,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, annotations: {argocd.argoproj.io/sync-options: 'Prune=confirm'}",
        )],
        &[("== argo/a", "== -argo/a")],
        expect![[r#"
    Remove, keeps: Application argocd/root prunes Application argocd/a, which waits for a person to confirm the deletion
"#]],
    );
}

#[test]
fn delete_confirm_waits_only_in_the_cascade() {
    check_fate(
        ARGO,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, annotations: {argocd.argoproj.io/sync-options: 'Delete=confirm'}",
        )],
        &[("== a/shop", "== -a/shop")],
        expect![[r#"
    Remove, deletes: Application argocd/a prunes the resource
"#]],
    );
    check_fate(
        ARGO,
        &[(
            "@Environment dev/shop",
            "@Environment dev/shop, annotations: {argocd.argoproj.io/sync-options: 'Delete=confirm'}",
        )],
        &[("== argo/a", "== -argo/a")],
        expect![[r#"
    Remove, keeps: Application argocd/root prunes Application argocd/a, which waits for a person to confirm the deletion
"#]],
    );
}
