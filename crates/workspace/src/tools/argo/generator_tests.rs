//! Which Applications an ApplicationSet generates.

use expect_test::expect;

use crate::testing::{check, check_findings};

#[test]
fn the_git_generator_gives_a_set_for_each_folder_or_file() {
    check(
        r#"
        == sets.yaml
        @ApplicationSet folders
        spec:
          generators:
            - git: {repoURL: $URL, directories: [{path: apps/b, exclude: true}, {path: apps/*}]}
          template:
            metadata: {name: "{{path.basenameNormalized}}"}
            spec: {destination: {name: "{{ path[0] }}"}, source: {repoURL: $URL, path: "{{path}}"}}
        @ApplicationSet files
        spec:
          generators:
            - git: {repoURL: $URL, files: [{path: config/*.json}]}
          template:
            metadata: {name: "{{to.name}}-{{path.filename}}"}
            spec: {destination: {name: "{{unknown}}"}, source: {repoURL: $URL, path: "apps/{{app}}"}}
        == config/eu/west.json
        [{"to": {"name": "one"}, "app": "b"}]
        == apps/A_1/unit.yaml
        @ServiceUnit dev/a
        == apps/b/unit.yaml
        @ServiceUnit dev/b
        == apps/.c/a.yaml
        @ConfigMap c
        "#,
        expect![[r#"
            Application argocd/a-1 -> apps/A_1 in apps
              ServiceUnit dev/a
            Application argocd/one-west.json -> apps/b in {{unknown}}
              ServiceUnit dev/b
        "#]],
    );
}

#[test]
fn generators_are_combined_and_selected_and_helm_fills_go_templates() {
    check(
        r#"
        == sets.yaml
        @ApplicationSet all
        spec:
          goTemplate: true
          generators:
            - matrix:
                generators:
                  - list: {elements: [{to: EU, app: a}]}
                  - git: {repoURL: $URL, directories: [{path: "apps/{{ .app }}"}]}
            - merge:
                mergeKeys: [app]
                generators:
                  - list: {elementsYaml: "[{to: old, app: a}, {to: old, app: b}]"}
                  - list: {elements: [{to: US, app: b}]}
              selector: {matchExpressions: [{key: to, operator: NotIn, values: [old]}]}
          template:
            metadata: {name: "{{ .app }}"}
            spec: {destination: {name: "{{ .to | lower }}"}, source: {repoURL: $URL, path: "apps/{{ .app }}"}}
          templatePatch: "spec: {destination: {namespace: {{ .app }} }}"
        == apps/a/unit.yaml
        @ServiceUnit api
        == apps/b/unit.yaml
        @ServiceUnit api
        "#,
        expect![[r#"
            Application argocd/a -> apps/a in eu
              ServiceUnit a/api
            Application argocd/b -> apps/b in us
              ServiceUnit b/api
        "#]],
    );
}

#[test]
fn a_generator_that_needs_a_server_is_a_warning_only_for_a_folder_of_ours() {
    check(
        r#"
        == sets.yaml
        @ApplicationSet ours
        spec:
          generators: [{pullRequest: {}}]
          template: {spec: {source: {repoURL: $URL, path: "shop/{{branch}}"}}}
        @ApplicationSet theirs
        spec:
          generators: [{pullRequest: {}}]
          template: {spec: {source: {repoURL: $URL, path: "other/{{branch}}"}}}
        == shop/eu/unit.yaml
        @ServiceUnit api
        == other/eu/a.yaml
        @ConfigMap a
        "#,
        expect![[r#"
            ApplicationSet argocd/ours -> unknown (the generator `pullRequest` needs a server) in .
            ApplicationSet argocd/theirs -> unknown (the generator `pullRequest` needs a server) in .
            warning[render-skipped]: ApplicationSet argocd/ours was not followed, because the generator `pullRequest` needs a server
              sets.yaml | generators: [{pullRequest: {}}]
        "#]],
    );
}

#[test]
fn a_matrix_that_explodes_is_a_limit() {
    let list = format!("{{list: {{elements: [{}]}}}}", ["{a: b}"; 101].join(", "));
    let set =
        format!("@ApplicationSet all\nspec:\n  generators: [{{matrix: {{generators: [{list}, {list}]}}}}]");
    check(
        &format!("== set.yaml\n{set}\n== shop/unit.yaml\n@ServiceUnit api"),
        expect![[r#"
            ApplicationSet argocd/all -> unknown (a generator gives more than 10000 Applications, or 16 MiB of them) in .
            error[limit]: ApplicationSet argocd/all was not followed, because a generator gives more than 10000 Applications, or 16 MiB of them
              set.yaml | spec:
        "#]],
    );
}

#[test]
fn the_clusters_generator_reads_the_secrets_of_the_repository() {
    check(
        r#"
        == clusters/all.yaml
        @Secret east, labels: {argocd.argoproj.io/secret-type: cluster, tier: prod}
        stringData: {name: East_1, server: "https://east.example.com"}
        @Secret lab, labels: {argocd.argoproj.io/secret-type: cluster}
        data: {name: bGFi, server: aHR0cHM6Ly9sYWIuZXhhbXBsZS5jb20=}
        == sets.yaml
        @ApplicationSet prod
        spec:
          goTemplate: true
          generators:
            - clusters:
                selector: {matchExpressions: [{key: tier, operator: Exists}]}
                values: {space: "{{ .name | normalize }}-{{ .metadata.labels.tier }}"}
          template:
            metadata: {name: prod}
            spec: {destination: {name: "{{ .name }}", namespace: "{{ .values.space }}"}, source: {repoURL: $URL, path: shop}}
        @ApplicationSet all
        spec:
          generators: [{clusters: {}}]
          template:
            metadata: {name: "{{nameNormalized}}"}
            spec: {destination: {name: "{{name}}", namespace: all}, source: {repoURL: $URL, path: shop}}
        == shop/unit.yaml
        @ServiceUnit api
        "#,
        expect![[r#"
            Application argocd/prod -> shop (prod) in East_1
              ServiceUnit east-1-prod/api
            Application argocd/east-1 -> shop (east-1) in East_1
              ServiceUnit all/api
            Application argocd/lab -> shop (lab) in lab
              ServiceUnit all/api
            Application argocd/in-cluster -> shop (in-cluster) in in-cluster
              ServiceUnit all/api
        "#]],
    );
}

#[test]
fn one_cause_is_one_finding_and_what_needs_no_parameter_is_still_used() {
    check_findings(
        r#"
        == sets.yaml
        @ApplicationSet a
        spec:
          generators: [{clusters: {}}]
          template:
            metadata: {name: "a-{{name}}"}
            spec:
              source: {repoURL: $URL, path: shop, helm: {valueFiles: [common.yaml, "{{name}}.yaml"]}}
        @ApplicationSet b
        spec:
          generators: [{clusters: {}}]
          template: {spec: {source: {repoURL: $URL, path: "{{name}}"}}}
        == shop/common.yaml
        size: -1
        == shop/Chart.yaml
        apiVersion: v2
        name: shop
        version: 1.0.0
        == shop/templates/unit.yaml
        @ServiceUnit api
        size: {{ .Values.size }}
        containerPort: {{ .Values.port }}
        "#,
        expect![[r#"
            warning[render-skipped]: ApplicationSet argocd/a and 1 more were not followed, because the generator `clusters` needs a server
              sets.yaml | generators: [{clusters: {}}]
            error[out-of-range]: -1 is out of range
              shop/common.yaml | size: -1
        "#]],
    );
}

#[test]
fn a_template_that_fails_is_an_error() {
    check_findings(
        r#"
        == sets.yaml
        @ApplicationSet strict
        spec:
          goTemplate: true
          goTemplateOptions: [missingkey=error]
          generators: [{list: {elements: [{name: a}]}}]
          template: {spec: {source: {repoURL: $URL, path: "apps/{{ .nmae | lower }}"}}}
        @ApplicationSet unparsed
        spec:
          goTemplate: true
          generators: [{list: {elements: [{name: a}]}}]
          template: {spec: {source: {repoURL: $URL, path: "apps/{{ if .name }}"}}}
        == apps/a/unit.yaml
        @ServiceUnit api
        "#,
        expect![[r#"
            error[render-failed]: ApplicationSet argocd/strict was not followed, because a template names `.nmae`, which a generator does not give
              sets.yaml | generators: [{list: {elements: [{name: a}]}}]
            error[render-failed]: ApplicationSet argocd/unparsed was not followed, because a template does not parse: unexpected EOF
              sets.yaml | generators: [{list: {elements: [{name: a}]}}]
        "#]],
    );
}
