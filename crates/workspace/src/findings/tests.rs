use expect_test::expect;

use crate::testing::{check_change, check_findings, check_tree};

#[test]
fn a_resource_inside_another_object_is_checked_at_its_own_lines() {
    check_findings(
        r#"
        == work.yaml
        apiVersion: work.example.com/v1
        kind: Work
        spec:
          manifests:
            - apiVersion: environments.blanketops.dev/v1
              kind: ServiceUnit
              metadata: {name: data}
              spec:
                contract:
                  size: -1
                  containerPort: "{{ .port }}"
        == values.yaml
        objects:
          - |
            apiVersion: environments.blanketops.dev/v1
            kind: ServiceUnit
            metadata: {name: text}
            spec:
              contract:
                size: -2
        == helmfile.yaml.gotmpl
        values:
          - {apiVersion: environments.blanketops.dev/v1, kind: ServiceUnit, metadata: {name: api}, spec: {contract: {size: -1}}}
        "#,
        expect![[r#"
            error[render-skipped]: a resource was not checked, because it is in a template that is not rendered here
              helmfile.yaml.gotmpl | - {apiVersion: environments.blanketops.dev/v1, kind: ServiceUnit, metadata: {name: api}, spec: {contract: {size: -1}}}
            warning[render-skipped]: ServiceUnit text was checked only as it is written, because it stands inside an object or in values that are not rendered here
              values.yaml | apiVersion: environments.blanketops.dev/v1
            error[out-of-range]: -2 is out of range
              values.yaml | size: -2
            warning[render-skipped]: ServiceUnit data was checked only as it is written, because it stands inside an object or in values that are not rendered here
              work.yaml | - apiVersion: environments.blanketops.dev/v1
            error[out-of-range]: -1 is out of range
              work.yaml | size: -1
        "#]],
    );
}

#[test]
fn a_mention_is_no_resource() {
    check_findings(
        r#"
        == README.md
        {apiVersion: environments.blanketops.dev/v1, kind: ServiceUnit, metadata: {name: api}, spec: {contract: {size: -1}}}
        == flux/app.yaml
        @Kustomization app
        spec:
          path: app
          sourceRef: {kind: GitRepository, name: flux-system}
          healthChecks: [{apiVersion: environments.blanketops.dev/v1, kind: ServiceUnit, name: api}]
          patches:
            - target: {kind: ServiceUnit}
              patch: "{apiVersion: environments.blanketops.dev/v1alpha1, kind: ServiceUnit, metadata: {name: api}, spec: {contract: {size: 2}}}"
        == app/unit.yaml
        @ServiceUnit dev/api
        "#,
        expect![[""]],
    );
}

#[test]
fn values_count_as_checked_only_if_a_chart_here_prints_them() {
    check_findings(
        "
        == flux/releases.yaml
        @HelmRelease here
        spec: {chart: {spec: {chart: raw, sourceRef: {kind: GitRepository, name: flux-system}}}, values: {resources: [{apiVersion: environments.blanketops.dev/v1, kind: ServiceUnit, metadata: {name: api}, spec: {contract: {size: -1}}}]}}
        @HelmRelease registry
        spec: {chartRef: {kind: OCIRepository, name: raw}, values: {objects: [{apiVersion: environments.blanketops.dev/v1, kind: ServiceUnit, metadata: {name: api}, spec: {contract: {size: -1}}}]}}
        == raw/Chart.yaml
        apiVersion: v2
        name: shop
        version: 1.0.0
        == raw/templates/all.yaml
        {{ range .Values.resources }}{{ toYaml . }}{{ end }}
        ",
        expect![[r#"
            error[out-of-range]: -1 is out of range
              flux/releases.yaml | spec: {chart: {spec: {chart: raw, sourceRef: {kind: GitRepository, name: flux-system}}}, values: {resources: [{apiVersion: environments.blanketops.dev/v1, kind: ServiceUnit, metadata: {name: api}, spec: {contract: {size: -1}}}]}}
            warning[render-skipped]: ServiceUnit api was checked only as it is written, because it stands inside an object or in values that are not rendered here
              flux/releases.yaml | spec: {chartRef: {kind: OCIRepository, name: raw}, values: {objects: [{apiVersion: environments.blanketops.dev/v1, kind: ServiceUnit, metadata: {name: api}, spec: {contract: {size: -1}}}]}}
            error[out-of-range]: -1 is out of range
              flux/releases.yaml | spec: {chartRef: {kind: OCIRepository, name: raw}, values: {objects: [{apiVersion: environments.blanketops.dev/v1, kind: ServiceUnit, metadata: {name: api}, spec: {contract: {size: -1}}}]}}
            error[required]: `type` is required
              raw/templates/all.yaml | {{ range .Values.resources }}{{ toYaml . }}{{ end }}
            error[required]: `containerPort` is required
              raw/templates/all.yaml | {{ range .Values.resources }}{{ toYaml . }}{{ end }}
        "#]],
    );
}

#[test]
fn an_owner_that_is_no_yaml_and_a_variable_without_an_owner_are_said() {
    check_findings(
        "
        == argo.yaml
        @Application shop
        spec: {source: [
        == unit.yaml
        @ServiceUnit api
        size: ${SIZE}
        == overlay/kustomization.yaml
        resources: [unit.yaml]
        == overlay/unit.yaml
        @ServiceUnit api
        containerPort: ${PORT}
        ",
        expect![[r#"
            error[syntax]: not valid YAML: unclosed bracket '['
              argo.yaml | spec: {source: [
            warning[render-skipped]: the value of `PORT` is not known, because nothing that was followed delivers this file
              overlay/unit.yaml | containerPort: ${PORT}
            warning[render-skipped]: the value of `SIZE` is not known, because nothing that was followed delivers this file
              unit.yaml | size: ${SIZE}
        "#]],
    );
}

#[test]
fn what_kustomize_passes_over_in_silence_is_said() {
    check_findings(
        r#"
        == app/kustomization.yaml
        resources: [unit.yaml, two.json]
        images: [{name: registry.example.com/shpo, newTag: v2}]
        == app/unit.yaml
        @ServiceUnit api
        == app/two.json
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}
        {"apiVersion": "environments.blanketops.dev/v1", "kind": "ServiceUnit", "metadata": {"name": "b"}}
        "#,
        expect![[r#"
            error[no-effect]: no image has the name `registry.example.com/shpo`, so this entry changes nothing
              app/kustomization.yaml | images: [{name: registry.example.com/shpo, newTag: v2}]
            warning[undelivered]: no cluster gets this resource, as kustomize takes only the first of several JSON objects in a row
              app/two.json | {"apiVersion": "environments.blanketops.dev/v1", "kind": "ServiceUnit", "metadata": {"name": "b"}}
        "#]],
    );
}

#[test]
fn a_rule_must_hold_with_each_environment_that_could_compose_a_resource() {
    check_findings(
        r#"
        == blanketops.toml
        [[rule]]
        name = "replicas"
        kinds = ["ServiceUnit"]
        when = "environment != null && environment.spec.contract.environmentType == 'production'"
        require = "object.spec.contract.size >= 2"
        message = "production needs two replicas"
        == dev/kustomization.yaml
        resources: [unit.yaml]
        == dev/unit.yaml
        @ServiceUnit api
        == envs/dev/kustomization.yaml
        resources: [all.yaml]
        == envs/dev/all.yaml
        @Environment shop
        serviceUnits: [{name: api}]
        == envs/prod/kustomization.yaml
        resources: [all.yaml]
        == envs/prod/all.yaml
        @Environment shop
        environmentType: production
        serviceUnits: [{name: api}]
        "#,
        expect![[r#"
            error[replicas]: production needs two replicas
              dev/unit.yaml | apiVersion: environments.blanketops.dev/v1alpha1
            warning[missing-reference]: there is no ServiceUnit named `api` in the namespace `default`
              envs/dev/all.yaml | serviceUnits: [{name: api}]
            warning[missing-reference]: there is no ServiceUnit named `api` in the namespace `default`
              envs/prod/all.yaml | serviceUnits: [{name: api}]
        "#]],
    );
}

#[test]
fn a_plan_names_a_changed_file_that_it_cannot_see_through() {
    let repository = "
        == unit.yaml
        @ServiceUnit dev/api
        == helmfile.yaml.gotmpl
        values: [{apiVersion: environments.blanketops.dev/v1, kind: ServiceUnit, metadata: {name: api}, spec: {contract: {size: -1}}}]
        ";
    check_change(
        repository,
        &[("size: -1", "size: -2")],
        expect![[r#"
        unknown: helmfile.yaml.gotmpl: a resource was not checked, because it is in a template that is not rendered here
        error[render-skipped]: a resource was not checked, because it is in a template that is not rendered here
          helmfile.yaml.gotmpl | values: [{apiVersion: environments.blanketops.dev/v1, kind: ServiceUnit, metadata: {name: api}, spec: {contract: {size: -2}}}]
    "#]],
    );
    check_change(
        repository,
        &[("dev/api", "dev/web")],
        expect![[r#"
            plain files: Remove ServiceUnit dev/api, deleted
            plain files: Add ServiceUnit dev/web
            error[render-skipped]: a resource was not checked, because it is in a template that is not rendered here
              helmfile.yaml.gotmpl | values: [{apiVersion: environments.blanketops.dev/v1, kind: ServiceUnit, metadata: {name: api}, spec: {contract: {size: -1}}}]
        "#]],
    );
}

#[test]
fn the_tree_says_why_a_resource_is_not_delivered() {
    check_tree(
        r#"
        == prod/flux-system/gotk-sync.yaml
        @GitRepository flux-system
        spec: {url: $URL, ref: {branch: main}}
        @Kustomization flux-system
        spec: {path: ./prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
        == prod/apps.yaml
        @Kustomization shop
        spec: {path: shop, sourceRef: {kind: GitRepository, name: flux-system}}
        @Kustomization flat
        spec: {path: flat, sourceRef: {kind: GitRepository, name: flux-system}}
        @Kustomization tools
        spec: {path: tools, sourceRef: {kind: GitRepository, name: flux-system}}
        @Kustomization theirs
        spec: {path: ./pushed, sourceRef: {kind: OCIRepository, name: pushed}}
        == shop/kustomization.yaml
        resources: [unit.yaml]
        == shop/unit.yaml
        @ServiceUnit dev/api
        == shop/forgotten.yaml
        @ServiceUnit dev/forgotten
        == flat/unit.json
        @ServiceUnit dev/json
        == pushed/unit.yaml
        @ServiceUnit dev/pushed
        == draft/kustomization.yaml
        resources: [unit.yaml]
        == draft/unit.yaml
        @ServiceUnit dev/draft
        == tools/values.yaml
        @ConfigMap values
        data: {unit: "{apiVersion: environments.blanketops.dev/v1, kind: ServiceUnit, metadata: {name: api}, spec: {contract: {size: -1}}}"}
        "#,
        expect![[r#"
            prod
              Kustomization flux-system/flux-system → prod
                Kustomization flux-system/shop → shop
                  ServiceUnit dev/api
                Kustomization flux-system/theirs (foreign: it comes from the OCIRepository `pushed`)
                Kustomization flux-system/tools → tools
                1 unrelated root
            Not delivered
              draft: no Kustomization, HelmRelease or Application names its folder
                ServiceUnit dev/draft
              flat/unit.json: Kustomization flux-system/flat delivers `flat`, and leaves this out of it
                ServiceUnit dev/json
              pushed/unit.yaml: Kustomization flux-system/theirs names its folder, but it comes from the OCIRepository `pushed`
                ServiceUnit dev/pushed
              shop/forgotten.yaml: shop/kustomization.yaml does not list it
                ServiceUnit dev/forgotten
            Not rendered
              tools/values.yaml: it stands inside an object or in values that are not rendered here
                ServiceUnit api
        "#]],
    );
}

#[test]
fn force_is_a_warning_where_it_can_delete_an_environment() {
    check_findings(
        "
        == cluster/owners.yaml
        @Kustomization forced
        spec: {path: ./a, force: true, $SOURCE}
        @Kustomization harmless
        spec: {path: ./b, force: true, $SOURCE}
        @Kustomization marked
        spec: {path: ./c, $SOURCE}
        @Application forced
        spec: {source: {repoURL: $URL, path: d}, syncPolicy: {syncOptions: [Force=true]}}
        == a/shop.yaml
        @Environment a/shop
        == b/unit.yaml
        @ServiceUnit b/api
        == c/shop.yaml
        @Environment c/shop, annotations: {kustomize.toolkit.fluxcd.io/force: Enabled}
        == d/shop.yaml
        @Environment d/shop
        ",
        expect![[r#"
            warning[forced-apply]: under `force: true`, Kustomization flux-system/forced deletes Environment shop if the API server finds a change of it invalid
              cluster/owners.yaml | spec: {path: ./a, force: true, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}
            warning[forced-apply]: under `kustomize.toolkit.fluxcd.io/force: enabled`, Kustomization flux-system/marked deletes Environment shop if the API server finds a change of it invalid
              cluster/owners.yaml | metadata: {name: marked, namespace: flux-system}
            warning[forced-apply]: under `Force=true`, Application argocd/forced deletes Environment shop if the API server finds a change of it invalid
              cluster/owners.yaml | spec: {source: {repoURL: https://git.example.com/example-org/fleet.git, path: d}, syncPolicy: {syncOptions: [Force=true]}}
        "#]],
    );
}
