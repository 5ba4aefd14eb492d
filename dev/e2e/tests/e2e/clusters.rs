//! What Flux and Argo CD deliver, with the real kustomize and helm.

use blanketops_contract::Version;
use serde_json::{Value, json};
use testkit::Scratch;

use crate::{
    cluster::Cluster,
    programs::git,
    repository::{edit, example, findings, run},
};

const URL: &str = "https://git.example.com/example-org/fleet.git";
const UNIT: &str = "\
apiVersion: environments.blanketops.dev/v1
kind: ServiceUnit
metadata:
  name: api
  namespace: dev
spec:
  contract:
    type: static
    image: web:1
    containerPort: 80
    size: 2
";

fn object(api_version: &str, kind: &str, name: &str, spec: &Value) -> String {
    let lines = spec.as_object().unwrap().iter().map(|(key, value)| format!("  {key}: {value}\n"));
    format!(
        "---\napiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: {name}, namespace: flux-system}}\nspec:\n{}",
        lines.collect::<String>()
    )
}

fn flux(name: &str, path: &str, mut spec: Value) -> String {
    spec["path"] = path.into();
    spec["sourceRef"] = json!({"kind": "GitRepository", "name": "flux-system"});
    object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, &spec)
}

fn release(mut spec: Value) -> String {
    spec["chart"]["spec"]["chart"] = "./chart".into();
    spec["chart"]["spec"]["sourceRef"] = json!({"kind": "GitRepository", "name": "flux-system"});
    object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", &spec)
}

fn argo(mut source: Value) -> String {
    source["repoURL"] = URL.into();
    object(
        "argoproj.io/v1alpha1",
        "Application",
        "shop",
        &json!({"destination": {"name": "prod"}, "source": source}),
    )
}

fn set_size(size: i32) -> Value {
    let patch = json!([{"op": "replace", "path": "/spec/contract/size", "value": size}]);
    json!([{"target": {"kind": "ServiceUnit"}, "patch": patch.to_string()}])
}

/// A repository with the cluster `prod`, a chart and these files.
fn repository(files: &[(&str, String)]) -> Scratch {
    let folder = Scratch::with(files);
    folder.write("blanketops.toml", "platform = 'none'\nignore = ['undelivered']\n");
    folder.write("prod/flux-system/gotk-sync.yaml", flux("flux-system", "./prod", json!({"prune": true})));
    for (path, text) in [
        ("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}".to_owned()),
        ("chart/values.yaml", "size: 2\n".to_owned()),
        ("chart/templates/unit.yaml", UNIT.replace("size: 2", "size: {{ .Values.size }}")),
    ] {
        if !folder.path(path).exists() {
            folder.write(path, text);
        }
    }
    folder
}

/// What one cluster gets at a pointer of each resource.
fn gets(folder: &Scratch, cluster: &str, pointer: &str) -> Value {
    let rendered = run(folder, "render --format json").ending(0).json();
    let own = rendered["clusters"].as_array().unwrap().iter().find(|own| own["name"] == cluster);
    let resources = own.unwrap_or_else(|| panic!("{rendered}"))["resources"].as_array().unwrap();
    resources.iter().map(|resource| resource.pointer(pointer).cloned().unwrap_or_default()).collect()
}

fn size_in_prod(files: &[(&str, String)]) -> Value {
    gets(&repository(files), "prod", "/spec/contract/size")
}

#[test]
fn the_example_has_three_clusters_and_prints_only_our_kinds() {
    let folder = example();
    assert_eq!(
        gets(&folder, "clusters/prod", "/metadata/namespace"),
        json!(["notes", "notes", "prod", "prod", "prod"])
    );
    assert_eq!(gets(&folder, "clusters/staging", "/kind"), json!(["Environment", "ServiceUnit", "Route"]));
    assert_eq!(gets(&folder, "lab", "/metadata/name")[0], "dev-shop");
    let yaml = run(&folder, "render clusters/staging").ending(0).out;
    assert!(yaml.matches("# Cluster: clusters/staging\n").count() == 3 && !yaml.contains("fluxcd"), "{yaml}");

    std::fs::remove_file(folder.path("clusters/staging/shop.yaml")).unwrap();
    assert_eq!(
        findings(&folder, ""),
        ["undelivered overlays/staging/kustomization.yaml:1 [overlays/staging]"]
    );
    edit(&folder, "clusters/prod/shop.yaml", "DOMAIN", "DOMIAN");
    assert!(run(&folder, "render").ending(1).err.contains("undefined-variable"));
}

#[test]
fn a_patch_of_a_parent_is_followed_and_blamed() {
    let patch = json!([{"op": "add", "path": "/spec/patches", "value": set_size(0)}]);
    let patches = json!({"patches": [{"target": {"kind": "Kustomization"}, "patch": patch.to_string()}]});
    let folder = repository(&[
        ("prod/apps.yaml", flux("apps", "./apps", patches)),
        ("apps/shop.yaml", flux("shop", "./shop", json!({}))),
        ("shop/unit.yaml", UNIT.to_owned()),
    ]);
    assert_eq!(findings(&folder, ""), ["out-of-range prod/apps.yaml:6 [shop]"]);
    assert_eq!(findings(&folder, "prod/apps.yaml"), findings(&folder, ""));
}

#[test]
fn a_bootstrap_that_patches_itself_is_built_as_patched() {
    let patch = json!([{"op": "add", "path": "/spec/postBuild", "value": {"substitute": {"APP": "shop"}}}]);
    let own = json!({"resources": ["gotk-sync.yaml"], "patches": [{"target": {"name": "flux-system"}, "patch": patch.to_string()}]});
    let files = [
        ("prod/flux-system/kustomization.yaml", own.to_string()),
        ("prod/shop.yaml", flux("shop", "./${APP}", json!({}))),
        ("shop/unit.yaml", UNIT.to_owned()),
    ];
    assert_eq!(size_in_prod(&files), json!([2]));
}

#[test]
fn images_merge_by_field_and_common_metadata_comes_last() {
    let own =
        "resources: [unit.yaml]\nconfigurations: [c.yaml]\nimages: [{name: web, newName: site, newTag: '2'}]";
    let spec = json!({"images": [{"name": "web", "newTag": "3"}], "commonMetadata": {"labels": {"team": "a"}}, "components": ["../none"], "ignoreMissingComponents": true});
    let folder = repository(&[
        ("prod/shop.yaml", flux("shop", "./shop", spec)),
        ("shop/kustomization.yaml", own.to_owned()),
        ("shop/c.yaml", "images: [{kind: ServiceUnit, path: spec/contract/image}]".to_owned()),
        ("shop/unit.yaml", UNIT.to_owned()),
    ]);
    assert_eq!(gets(&folder, "prod", "/spec/contract/image"), json!(["site:3"]));
    assert_eq!(gets(&folder, "prod", "/metadata/labels/team"), json!(["a"]));
    assert_eq!(findings(&folder, ""), [""; 0]);
    edit(&folder, "prod/shop.yaml", r#""team":"a""#, r#""team":"a b""#);
    assert_eq!(findings(&folder, ""), ["invalid-format prod/shop.yaml:6 [shop]"]);
}

#[test]
fn a_root_that_delivers_itself_under_new_names_is_a_limit() {
    let named = |name: &str| json!({"postBuild": {"substitute": {"NAME": name}}});
    let folder = repository(&[
        ("prod/start.yaml", flux("start", "./loop", named("a"))),
        ("loop/again.yaml", flux("'${NAME}'", "./loop", named("${NAME}a"))),
    ]);
    assert_eq!(findings(&folder, ""), ["limit loop/again.yaml:5 null"]);
}

#[test]
fn the_values_of_a_release_are_layered_as_flux_does() {
    let map = |name: &str, text: &str| {
        format!(
            "---\n{}\n",
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": "flux-system"}, "data": {"values.yaml": text}})
        )
    };
    let with = |spec: Value| {
        let maps = map("whole", "size: 4") + &map("single", "6");
        size_in_prod(&[
            ("prod/shop.yaml", release(spec)),
            ("prod/maps.yaml", maps),
            ("big.yaml", "size: 3".to_owned()),
        ])
    };
    let files = json!({"spec": {"valuesFiles": ["big.yaml"]}});
    let whole = json!({"kind": "ConfigMap", "name": "whole"});
    let single = json!({"kind": "ConfigMap", "name": "single", "targetPath": "size"});
    assert_eq!(with(json!({"chart": files})), json!([3]));
    assert_eq!(with(json!({"chart": files, "valuesFrom": [whole]})), json!([4]));
    assert_eq!(with(json!({"valuesFrom": [whole], "values": {"size": 5}})), json!([5]));
    assert_eq!(with(json!({"valuesFrom": [single, whole], "values": {"size": 5}})), json!([6]));
}

#[test]
fn a_generated_values_file_and_a_post_renderer_are_blamed() {
    let own = "namespace: flux-system\nresources: [shop.yaml]\ngeneratorOptions: {disableNameSuffixHash: true}\n\
        configMapGenerator: [{name: values, files: [values.yaml]}]";
    let folder = repository(&[
        ("prod/apps.yaml", flux("apps", "./apps", json!({}))),
        ("apps/kustomization.yaml", own.to_owned()),
        ("apps/values.yaml", "other: 1\nsize: 0\n".to_owned()),
        ("apps/shop.yaml", release(json!({"valuesFrom": [{"kind": "ConfigMap", "name": "values"}]}))),
    ]);
    assert_eq!(findings(&folder, ""), ["out-of-range apps/values.yaml:2 [chart]"]);
    folder.write(
        "apps/shop.yaml",
        release(json!({"postRenderers": [{"kustomize": {"patches": set_size(-1)}}]})),
    );
    assert_eq!(findings(&folder, ""), ["out-of-range apps/shop.yaml:7 [chart]"]);
}

#[test]
fn values_in_a_secret_take_a_stand_in() {
    let folder = repository(&[
        ("prod/shop.yaml", release(json!({"valuesFrom": [{"kind": "Secret", "name": "values"}]}))),
        ("chart/templates/unit.yaml", UNIT.replace("size: 2", "size: {{ required \"no size\" .Values.n }}")),
        ("stand-in.yaml", "\"n\": 7".to_owned()),
    ]);
    assert_eq!(findings(&folder, ""), ["render-skipped prod/shop.yaml:5 [chart]"]);
    folder
        .write("blanketops.toml", "platform = 'none'\n[[chart]]\npath = 'chart'\nvalues = ['stand-in.yaml']");
    assert_eq!(gets(&folder, "prod", "/spec/contract/size"), json!([7]));
    assert_eq!(findings(&folder, ""), [""; 0]);
}

#[test]
fn a_chart_is_checked_without_its_remote_dependencies_and_its_tests() {
    let chart = "{apiVersion: v2, name: shop, version: 1.0.0, kubeVersion: '<1.20.0', dependencies: [\
        {name: cache, version: 1.0.0, repository: 'https://charts.example.com'}, {name: a, version: 1.0.0, repository: 'file://../a'}]}";
    let hook = UNIT.replace("  name: api", "  name: api\n  annotations: {helm.sh/hook: test}");
    let folder = repository(&[
        ("chart/Chart.yaml", chart.to_owned()),
        ("chart/templates/test.yaml", hook),
        ("a/Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: b, version: 1.0.0, repository: 'file://../b'}]}".to_owned()),
        ("b/Chart.yaml", "{apiVersion: v2, name: b, version: 1.0.0}".to_owned()),
        ("b/templates/unit.yaml", UNIT.replace("name: api", "name: deep")),
    ]);
    assert!(run(&folder, "check").ending(1).out.contains("`kube-version`"));
    folder.write("blanketops.toml", "kube-version = '1.19.0'");
    assert_eq!(gets(&folder, "chart", "/metadata/name"), json!(["deep", "api"]));
}

#[test]
fn no_text_of_the_repository_becomes_a_flag() {
    let helm =
        json!({"releaseName": "--output-dir=written", "parameters": [{"name": "--debug", "value": "1"}]});
    let folder = repository(&[("argocd/shop.yaml", argo(json!({"path": "chart", "helm": helm})))]);
    assert!(run(&folder, "check").ending(1).out.contains("release name"));
}

#[test]
fn argo_cd_takes_overrides_and_the_last_source() {
    let overrides = "helm: {parameters: [{name: size, value: '8'}]}".to_owned();
    let files =
        [("argocd/shop.yaml", argo(json!({"path": "chart"}))), ("chart/.argocd-source-shop.yaml", overrides)];
    let folder = repository(&files);
    folder.write("prod/flux-system/gotk-sync.yaml", flux("flux-system", "./prod", json!({})));
    assert_eq!(gets(&folder, "prod", "/spec/contract/size"), json!([8]));

    let sources = json!({"destination": {"name": "prod"}, "sources": [{"repoURL": URL, "path": "chart"}, {"repoURL": URL, "path": "big"}]});
    let application = object("argoproj.io/v1alpha1", "Application", "shop", &sources);
    assert_eq!(
        size_in_prod(&[
            ("argocd/shop.yaml", application),
            ("big/unit.yaml", UNIT.replace("size: 2", "size: 9"))
        ]),
        json!([9])
    );
}

#[test]
fn a_plugin_is_skipped_and_a_broken_file_of_a_directory_is_syntax() {
    let folder = repository(&[
        ("argocd/shop.yaml", argo(json!({"path": "shop", "plugin": {}}))),
        ("shop/unit.yaml", UNIT.to_owned()),
    ]);
    assert_eq!(findings(&folder, ""), ["render-skipped argocd/shop.yaml:7 [shop]"]);
    folder.write("argocd/shop.yaml", argo(json!({"path": "shop"})));
    edit(&folder, "shop/unit.yaml", "size: 2", "sizee: 2");
    assert_eq!(findings(&folder, ""), ["unknown-field shop/unit.yaml:11 [shop]"]);
    edit(&folder, "shop/unit.yaml", "sizee: 2", "size: [2");
    assert!(matches!(&findings(&folder, "")[..], [only] if only.starts_with("syntax shop/unit.yaml")));
}

#[test]
fn helm_evaluates_a_go_template_and_its_patch() {
    let with = |destination: &str| {
        let source = json!({"repoURL": URL, "path": "{{ index .paths 0 }}"});
        let spec = json!({
            "goTemplate": true,
            "generators": [{"list": {"elements": [{"name": "PROD", "paths": ["chart"], "big": true}]}}],
            "template": {"metadata": {"name": "shop"}, "spec": {"destination": {"name": destination}, "source": source}},
            "templatePatch": "{{ if .big }}spec: {source: {helm: {valuesObject: {size: 9}}}}{{ end }}",
        });
        repository(&[("argocd/all.yaml", object("argoproj.io/v1alpha1", "ApplicationSet", "all", &spec))])
    };
    assert_eq!(gets(&with("{{ .name | lower }}"), "prod", "/spec/contract/size"), json!([9]));
    assert_eq!(gets(&with("{{ normalize .name }}"), "prod", "/spec/contract/size"), json!([9]));
    assert!(run(&with("{{ slugify .name }}"), "check").ending(0).out.contains("the function `slugify`"));
}

#[test]
fn a_deletion_is_a_warning_only_where_the_resource_is_known_to_stay() {
    let severity = |before: &[(&str, &str, &str)], change: &dyn Fn(&Scratch)| {
        let folder = example();
        before.iter().for_each(|(file, old, new)| edit(&folder, file, old, new));
        for step in ["init", "add .", "commit --message one"] {
            git(&folder.path(""), step);
        }
        change(&folder);
        let report = run(&folder, "check --format json --against HEAD").json();
        let found = report["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|found| found["rule"] == "destructive-change");
        found.map(|found| found["severity"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    let staging = "clusters/staging/shop.yaml";
    let removed =
        |file: &'static str| move |folder: &Scratch| std::fs::remove_file(folder.path(file)).unwrap();
    let renamed = |folder: &Scratch| {
        edit(folder, "overlays/staging/kustomization.yaml", "namespace: staging", "namespace: qa")
    };
    assert_eq!(severity(&[], &renamed), "error");
    assert_eq!(severity(&[(staging, "prune: true", "prune: false")], &renamed), "warning");
    let kept = "namespace: staging\ncommonAnnotations: {kustomize.toolkit.fluxcd.io/prune: disabled}";
    assert_eq!(
        severity(&[("overlays/staging/kustomization.yaml", "namespace: staging", kept)], &renamed),
        "warning"
    );

    assert_eq!(severity(&[], &removed(staging)), "error");
    assert_eq!(
        severity(&[(staging, "prune: true", "prune: true\n  deletionPolicy: Orphan")], &removed(staging)),
        "warning"
    );
    assert_eq!(
        severity(
            &[("clusters/staging/flux-system/gotk-sync.yaml", "prune: true", "prune: false")],
            &removed(staging)
        ),
        "warning"
    );
    assert_eq!(severity(&[], &removed("clusters/prod/notes.yaml")), "error");

    let set = "argocd/shop.yaml";
    let prefixed = |folder: &Scratch| edit(folder, "overlays/dev/kustomization.yaml", "dev-", "test-");
    assert_eq!(severity(&[(set, "prune: true", "prune: false")], &prefixed), "warning");
    assert_eq!(severity(&[], &removed(set)), "error");
    let preserves = "goTemplate: true\n  syncPolicy: {preserveResourcesOnDeletion: true}";
    assert_eq!(severity(&[(set, "goTemplate: true", preserves)], &removed(set)), "warning");
}

#[test]
fn a_plan_shows_one_change_of_many_clusters_once() {
    let folder = example();
    for step in ["init", "add .", "commit --message one"] {
        git(&folder.path(""), step);
    }
    assert_eq!(run(&folder, "plan --exit-code").ending(0).out, "No changes.\n");
    edit(&folder, "overlays/staging/kustomization.yaml", "v1.5.0", "v1.6.0");
    let plan = run(&folder, "plan --format json").ending(0).json();
    assert_eq!(plan["clusters"].as_array().unwrap().len(), 1);
    assert_eq!(
        plan["clusters"][0]["changes"][0]["fields"][0]["after"],
        "registry.example.com/example-org/shop:v1.6.0"
    );

    edit(&folder, "base/unit.yaml", "Port: 80", "Port: 81");
    edit(&folder, "components/tls/route.yaml", "true", "false");
    let text = run(&folder, "plan").ending(0).out;
    assert!(text.contains("In clusters/prod, clusters/staging:\n  ~ Route web in prod, staging\n"), "{text}");
    edit(&folder, "overlays/dev/kustomization.yaml", "../../base", "../../bse");
    assert!(run(&folder, "plan").ending(1).err.contains("render-failed"));
}

/// No controller runs here, so this shows only that committing a mark harms nothing.
#[test]
fn the_marks_that_a_plan_advises_leave_a_resource_as_it_is() {
    let marks = "kustomize.toolkit.fluxcd.io/prune: disabled, helm.sh/resource-policy: keep, \
                 fluxcd.controlplane.io/prune: disabled, argocd.argoproj.io/sync-options: 'Prune=false,Delete=false'";
    let plain = testkit::whole_shop();
    let marked = plain.replace("\nmetadata:\n", &format!("\nmetadata:\n  annotations: {{{marks}}}\n"));
    let cluster = Cluster::start();
    cluster.install_like_the_platform(&[Version::V1alpha1]);
    cluster.kubectl("create namespace dev", "");
    let apply = |text: &str| {
        let output = "--output jsonpath={.items[*].metadata.uid},{.items[*].metadata.generation}";
        cluster.kubectl(&format!("apply --server-side --filename - {output}"), text).ending(0).out
    };
    let created = apply(&plain);
    assert!(marked != plain && created.len() > 9 * 36);
    assert_eq!([apply(&marked), apply(&plain)], [&*created; 2]);
    cluster.install("");
    let stored = apply(&plain);
    assert_eq!([apply(&marked), apply(&plain)], [&*stored; 2]);
}
