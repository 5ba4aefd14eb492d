use expect_test::expect;

use crate::testing::{check, check_findings};

#[test]
fn each_bootstrap_folder_is_a_cluster_with_all_that_it_leads_to() {
    check(
        "
        == prod/flux-system/gotk-sync.yaml
        @GitRepository flux-system
        spec: {url: $URL, ref: {branch: main}}
        @Kustomization flux-system
        spec: {path: ./prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
        == prod/apps.yaml
        @Kustomization apps
        spec: {path: ./apps, sourceRef: {kind: GitRepository, name: flux-system}}
        @Kustomization edge
        spec: {path: /shop, kubeConfig: {secretRef: {name: edge}}, sourceRef: {kind: GitRepository, name: flux-system}}
        @Kustomization tools
        spec: {path: ./tools, sourceRef: {kind: GitRepository, name: flux-system}}
        == dev/flux-system/gotk-sync.yaml
        == dev/shop.yaml
        @Kustomization shop
        spec: {path: shop, targetNamespace: dev, namePrefix: new-, sourceRef: {kind: GitRepository, name: flux-system}}
        == apps/shop.yaml
        @Kustomization shop
        spec: {path: ./shop, sourceRef: {kind: GitRepository, name: flux-system}}
        == shop/unit.yaml
        @ServiceUnit shop/api
        == tools/a.yaml
        @ConfigMap a
        == draft/unit.yaml
        @ServiceUnit shop/draft
        ",
        expect![[r#"
            Kustomization flux-system/flux-system -> dev in dev
              Kustomization flux-system/shop -> shop (dev/shop.yaml)
                ServiceUnit dev/new-api
            Kustomization flux-system/flux-system -> prod in prod
              Kustomization flux-system/apps -> apps
                Kustomization flux-system/shop -> shop (apps/shop.yaml)
                  ServiceUnit shop/api
              Kustomization flux-system/edge -> shop (prod/apps.yaml) in prod (edge)
                ServiceUnit shop/api
              Kustomization flux-system/tools -> tools, not rendered
            warning[undelivered]: no cluster gets this file, which has ServiceUnit shop/draft
              draft/unit.yaml | apiVersion: environments.blanketops.dev/v1alpha1
        "#]],
    );
}

#[test]
fn a_parent_patches_its_children_and_a_bootstrap_itself() {
    check(
        r#"
        == prod/flux-system/gotk-sync.yaml
        @GitRepository flux-system
        spec: {url: $URL, ref: {branch: main}}
        @Kustomization flux-system
        spec: {path: ./prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
        == prod/kustomization.yaml
        resources: [flux-system/gotk-sync.yaml, shop.yaml]
        patches:
          - target: {name: flux-system, kind: Kustomization}
            patch: "- {op: add, path: /spec/patches, value: [{target: {name: shop}, patch: '- {op: add, path: /spec/path, value: shop}'}]}"
          - path: labels.yaml
        == prod/labels.yaml
        @Kustomization shop
        spec:
          commonMetadata:
            labels: {team: "a b"}
        == prod/shop.yaml
        @Kustomization shop
        spec: {sourceRef: {kind: GitRepository, name: flux-system}}
        == shop/unit.yaml
        @ServiceUnit api
        "#,
        expect![[r#"
            Kustomization flux-system/flux-system -> prod, superseded in prod
            Kustomization flux-system/flux-system -> prod in prod
              Kustomization flux-system/shop -> shop
                ServiceUnit /api
            error[invalid-format]: `a b` is not a valid label value
              prod/labels.yaml | labels: {team: "a b"}
            error[required]: Flux has no default namespace, and refuses a resource without one
              shop/unit.yaml | metadata: {name: api}
        "#]],
    );
}

#[test]
fn variables_come_from_the_cluster_and_stand_ins_only_for_what_is_unseen() {
    check(
        r#"
        == blanketops.toml
        variables = {TAG = "stand-in"}
        == flux/apps.yaml
        @Kustomization settings
        spec: {path: settings, sourceRef: {kind: GitRepository, name: flux-system}}
        @Kustomization later-wins
        spec:
          path: shop
          targetNamespace: later-wins
          sourceRef: {kind: GitRepository, name: flux-system}
          postBuild: {substituteFrom: [{kind: ConfigMap, name: first}, {kind: ConfigMap, name: second}]}
        @Kustomization secret
        spec:
          path: shop
          targetNamespace: secret
          sourceRef: {kind: GitRepository, name: flux-system}
          postBuild: {substituteFrom: [{kind: Secret, name: first}]}
        @Kustomization optional
        spec:
          path: shop
          targetNamespace: optional
          sourceRef: {kind: GitRepository, name: flux-system}
          postBuild: {substituteFrom: [{kind: ConfigMap, name: none, optional: true}], substitute: {A: b}}
        @Kustomization plain
        spec: {path: shop, targetNamespace: unsubstituted, sourceRef: {kind: GitRepository, name: flux-system}}
        == settings/all.yaml
        @ConfigMap first
        data: {TAG: v2}
        @ConfigMap second
        data: {TAG: "v3\n"}
        == shop/unit.yaml
        @ServiceUnit api
        image: registry.example.com/shop:${TAG}
        "#,
        expect![[r#"
            Kustomization flux-system/settings -> settings in flux
            Kustomization flux-system/later-wins -> shop (flux/apps.yaml) in flux
              ServiceUnit later-wins/api with registry.example.com/shop:v3
            Kustomization flux-system/secret -> shop (flux/apps.yaml, 2) in flux
              ServiceUnit secret/api with registry.example.com/shop:stand-in
            Kustomization flux-system/optional -> shop (flux/apps.yaml, 3) in flux
              ServiceUnit optional/api with registry.example.com/shop:${TAG}
            Kustomization flux-system/plain -> shop (flux/apps.yaml, 4) in flux
              ServiceUnit unsubstituted/api with registry.example.com/shop:stand-in
            error[undefined-variable]: the variable `TAG` is not defined
              shop/unit.yaml | image: registry.example.com/shop:${TAG}
            warning[undefined-variable]: `TAG` has a stand-in, but no `postBuild` substitutes it, so the cluster gets the text as it is
              shop/unit.yaml | image: registry.example.com/shop:${TAG}
        "#]],
    );
}

#[test]
fn what_flux_cannot_substitute_is_reported() {
    check_findings(
        r#"
        == flux/apps.yaml
        @Kustomization a
        spec: {path: a, postBuild: {substitute: {PORT: "80"}}, sourceRef: {kind: GitRepository, name: flux-system}}
        @Kustomization b
        spec: {path: b, postBuild: {substitute: {PORT: "80"}}, sourceRef: {kind: GitRepository, name: flux-system}}
        == a/all.yaml
        @ServiceUnit dev/api
        appType: "${PORT}"
        @ConfigMap script
        data: {run: "echo ${HOME}"}
        == b/unit.yaml
        @ServiceUnit dev/worker
        appType: ${PORT-x}
        "#,
        expect![[r#"
            error[wrong-type]: expected a string, found the number `80`
              a/all.yaml | appType: "${PORT}"
            warning[undefined-variable]: ConfigMap script uses the variable `HOME`, which is not defined
              a/all.yaml | data: {run: "echo ${HOME}"}
            error[render-failed]: `b` does not build: Flux cannot parse `${PORT-x}` in ServiceUnit worker. Write `$${` for a text that is no variable
              flux/apps.yaml | spec: {path: b, postBuild: {substitute: {PORT: "80"}}, sourceRef: {kind: GitRepository, name: flux-system}}
        "#]],
    );
}

#[test]
fn a_helm_release_merges_its_values_and_runs_its_post_renderers() {
    check(
        r#"
        == shop/Chart.yaml
        apiVersion: v2
        name: shop
        version: 1.0.0
        == shop/values.yaml
        {host: own, repository: own, tag: own}
        == shop/large.yaml
        {host: file, repository: file, tag: file}
        == shop/templates/unit.yaml
        @ServiceUnit "{{ .Release.Name }}"
        image: "{{ .Values.host }}.example.com/{{ .Values.repository }}:{{ .Values.tag }}"
        == flux/releases.yaml
        @ConfigMap values
        data: {values.yaml: "{repository: map, tag: map}", tag: "'single'"}
        @HelmRelease a
        spec:
          targetNamespace: dev
          chart: {spec: {chart: shop, valuesFiles: [shop/large.yaml], sourceRef: {kind: GitRepository, name: flux-system}}}
          valuesFrom:
            - {kind: ConfigMap, name: values, valuesKey: tag, targetPath: tag}
            - {kind: ConfigMap, name: values}
          values: {tag: inline}
        @HelmChart shop
        spec: {chart: ./shop, sourceRef: {kind: GitRepository, name: flux-system}}
        @HelmRelease b
        spec:
          releaseName: named
          chartRef: {kind: HelmChart, name: shop}
          postRenderers:
            - kustomize:
                images: [{name: own.example.com/own, newTag: v2}]
                patches:
                  - target: {kind: ServiceUnit}
                    patch: "- {op: add, path: /spec/contract/size, value: -1}"
        @HelmRelease c
        spec: {chart: {spec: {chart: shop, valuesFiles: [none.yaml], sourceRef: {kind: GitRepository, name: flux-system}}}}
        @HelmRelease d
        spec: {chartRef: {kind: OCIRepository, name: redis}}
        "#,
        expect![[r#"
            HelmRelease flux-system/a -> shop (flux/releases.yaml) in flux
              ServiceUnit dev/dev-a with file.example.com/map:single
            HelmRelease flux-system/b -> shop (flux/releases.yaml, 2) in flux
              ServiceUnit flux-system/named with own.example.com/own:own
            HelmRelease flux-system/c -> shop (flux/releases.yaml, 3), blocked in flux
            HelmRelease flux-system/d -> unknown (it comes from the OCIRepository `redis`) in flux
            error[no-effect]: this entry for `own.example.com/own` changes nothing, so the image stays `own.example.com/own:own`
              flux/releases.yaml | images: [{name: own.example.com/own, newTag: v2}]
            error[out-of-range]: -1 is out of range
              flux/releases.yaml | patch: "- {op: add, path: /spec/contract/size, value: -1}"
            error[render-failed]: `shop (flux/releases.yaml, 3)` does not build: there is no file `none.yaml`
              flux/releases.yaml | spec: {chart: {spec: {chart: shop, valuesFiles: [none.yaml], sourceRef: {kind: GitRepository, name: flux-system}}}}
        "#]],
    );
}

#[test]
fn a_flux_instance_is_a_bootstrap_and_may_deliver_itself() {
    check(
        r#"
        == clusters/prod/flux-system/instance.yaml
        @FluxInstance flux
        spec:
          sync: {name: fleet, kind: GitRepository, url: $URL, ref: refs/heads/live, path: clusters/prod}
          kustomize:
            patches:
              - patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: helm-controller}}"
              - target: {kind: Kustomization}
                patch: "- {op: add, path: /spec/postBuild, value: {substitute: {TAG: v2}}}"
        == clusters/prod/unit.yaml
        @ServiceUnit dev/api
        image: shop:${TAG}
        "#,
        expect![[r#"
            FluxInstance flux-system/flux -> FluxInstance flux-system/flux in clusters/prod
              Kustomization flux-system/fleet -> clusters/prod
                ServiceUnit dev/api with shop:v2
        "#]],
    );
}

#[test]
fn a_resource_set_fills_its_templates_for_each_input() {
    check(
        r#"
        == prod/flux-system/gotk-sync.yaml
        @GitRepository flux-system
        spec: {url: $URL, ref: {branch: main}}
        @Kustomization flux-system
        spec: {path: ./prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
        == prod/sets.yaml
        @ResourceSetInputProvider blue, labels: {kind: team}
        spec: {type: Static, defaultValues: {team: Blue Team, size: -1}}
        @ResourceSet teams
        spec:
          inputs: [{team: red, size: 2}]
          inputsFrom: [{selector: {matchLabels: {kind: team}}}]
          resources:
            - apiVersion: environments.blanketops.dev/v1
              kind: ServiceUnit
              metadata: {name: own, namespace: "<< inputs.team | slugify >>"}
              spec: {contract: {type: static, image: $IMAGE, containerPort: 80, size: "<< inputs.size >>"}}
          resourcesTemplate: |
            apiVersion: kustomize.toolkit.fluxcd.io/v1
            kind: Kustomization
            metadata: {name: first-wins, namespace: flux-system}
            spec: {path: shop, targetNamespace: << inputs.team >>, sourceRef: {kind: GitRepository, name: flux-system}}
        == shop/unit.yaml
        @ServiceUnit api
        "#,
        expect![[r#"
            Kustomization flux-system/flux-system -> prod in prod
              ResourceSet flux-system/teams -> ResourceSet flux-system/teams
                ServiceUnit red/own
                ServiceUnit blue-team/own
                Kustomization flux-system/first-wins -> shop
                  ServiceUnit red/api
            error[out-of-range]: -1 is out of range
              prod/sets.yaml | resources:
        "#]],
    );
}

#[test]
fn a_resource_set_that_cannot_be_filled_has_one_finding() {
    check_findings(
        r#"
        == prod/flux-system/gotk-sync.yaml
        @GitRepository flux-system
        spec: {url: $URL, ref: {branch: main}}
        @Kustomization flux-system
        spec: {path: ./prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
        == prod/sets.yaml
        @ResourceSetInputProvider pulls
        spec: {type: GitHubPullRequest}
        @ResourceSet previews
        spec:
          inputsFrom: [{name: pulls}]
          resources: [{kind: Kustomization, spec: {path: ./preview}}]
        @ResourceSet misspelled
        spec:
          inputs: [{team: red}]
          resourcesTemplate: "{kind: Kustomization, spec: {path: teams/<< inputs.taem >>}}"
        == preview/unit.yaml
        @ServiceUnit api
        == teams/red/unit.yaml
        @ServiceUnit red/api
        "#,
        expect![[r#"
            warning[render-skipped]: ResourceSet flux-system/previews was not followed, because an input provider of the type `GitHubPullRequest` needs a server
              prod/sets.yaml | resources: [{kind: Kustomization, spec: {path: ./preview}}]
            error[render-failed]: ResourceSet flux-system/misspelled was not followed, because a template names `inputs.taem`, which an input lacks
              prod/sets.yaml | resourcesTemplate: "{kind: Kustomization, spec: {path: teams/<< inputs.taem >>}}"
        "#]],
    );
}

#[test]
fn what_a_secret_gives_is_not_known() {
    check_findings(
        r#"
        == prod/flux-system/gotk-sync.yaml
        @GitRepository flux-system
        spec: {url: $URL, ref: {branch: main}}
        @Kustomization flux-system
        spec: {path: ./prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
        == prod/apps.yaml
        @Kustomization app
        spec: {path: app, postBuild: {substituteFrom: [{kind: Secret, name: sizes}]}, sourceRef: {kind: GitRepository, name: flux-system}}
        @HelmRelease a
        spec: {chart: {spec: {chart: shop, sourceRef: {kind: GitRepository, name: flux-system}}}, valuesFrom: [{kind: Secret, name: values}]}
        @HelmRelease b
        spec: {chart: {spec: {chart: shop, sourceRef: {kind: GitRepository, name: flux-system}}}, valuesFrom: [{kind: Secret, name: values}]}
        == app/unit.yaml
        @ServiceUnit dev/api
        size: ${SIZE}
        containerPort: ${PORT:=80}
        == shop/Chart.yaml
        apiVersion: v2
        name: shop
        version: 1.0.0
        == shop/templates/unit.yaml
        @ServiceUnit "{{ .Release.Name }}"
        "#,
        expect![[r#"
            warning[render-skipped]: the value of `SIZE` is not known, because it may come from the Secret `sizes`
              app/unit.yaml | size: ${SIZE}
            warning[render-skipped]: the value of `PORT` is not known, because it may come from the Secret `sizes`
              app/unit.yaml | containerPort: ${PORT:=80}
            warning[render-skipped]: `shop (prod/apps.yaml)` and 1 more were checked with an input missing, because the Secret `values` has values, and is not in this repository
              prod/apps.yaml | spec: {chart: {spec: {chart: shop, sourceRef: {kind: GitRepository, name: flux-system}}}, valuesFrom: [{kind: Secret, name: values}]}
        "#]],
    );
}
