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
