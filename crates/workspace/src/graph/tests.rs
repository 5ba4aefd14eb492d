//! The graph on files in memory. No renderer is at hand, so objects are followed as they are written.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::*;
use crate::files::{Files, Naming};

const TOP: &str = "/repository";
const URL: &str = "https://git.example.com/example-org/fleet.git";
const UNIT: &str = "{apiVersion: environments.blanketops.dev/v1, kind: ServiceUnit, metadata: {name: api}}";

type File = (String, String);

fn file(path: &str, text: impl ToString) -> File {
    (path.to_owned(), text.to_string())
}

fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "flux-system"}, "spec": spec})
}

fn flux(name: &str, path: &str, more: Value) -> Value {
    let mut spec = json!({"path": path, "sourceRef": {"kind": "GitRepository", "name": "flux-system"}});
    crate::sources::values::merge(&mut spec, &more);
    object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, spec)
}

fn git_source(name: &str, spec: Value) -> Value {
    object("source.toolkit.fluxcd.io/v1", "GitRepository", name, spec)
}

fn bootstrap(cluster: &str) -> File {
    let source = git_source("flux-system", json!({"url": URL, "ref": {"branch": "main"}}));
    let own = flux("flux-system", &format!("./{cluster}"), json!({}));
    file(&format!("{cluster}/flux-system/gotk-sync.yaml"), format!("{source}\n---\n{own}"))
}

fn config_map(name: &str, data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": "flux-system"}, "data": data})
}

fn argo_spec(destination: &str, path: &str) -> Value {
    json!({"destination": {"name": destination}, "source": {"repoURL": URL, "path": path}})
}

fn argo(name: &str, spec: Value) -> Value {
    object("argoproj.io/v1alpha1", "Application", name, spec)
}

fn argo_set(generator: Value, destination: &str, path: &str) -> Value {
    let template =
        json!({"metadata": {"name": format!("{destination}-{path}")}, "spec": argo_spec(destination, path)});
    object(
        "argoproj.io/v1alpha1",
        "ApplicationSet",
        "all",
        json!({"generators": [generator], "template": template}),
    )
}

fn graph_of(texts: &[File]) -> (Graph, Sources) {
    let files =
        Files::in_memory(texts.iter().map(|(path, text)| (Path::new(TOP).join(path), text.as_str().into())));
    let request = Request { paths: vec![".".into()], current_folder: TOP.into(), ..Request::default() };
    let projects = Projects::new(&request, &files).unwrap();
    let (scope, found) = Scope::find(&request, &projects, &files, &mut Vec::new());
    let mut sources = Sources::new(files, Naming::from_folder(PathBuf::from(TOP)));
    let mut candidates = Vec::new();
    for path in found.iter().map(|found| &found.path) {
        let file = sources.load(path).unwrap();
        candidates.push(Candidate { path, words: sources[file].words });
    }
    let mut renderer = Renderer::default();
    renderer.is_missing = true;
    let context = Context { request: &request, scope: &scope, projects: &projects, renderer: &renderer };
    (Graph::find(&candidates, &context, &mut sources).unwrap(), sources)
}

/// Each cluster with the roots that may hold resources of ours, as `cluster: root, root`.
#[track_caller]
fn check(texts: &[File], expected: &[&str]) {
    let (graph, sources) = graph_of(texts);
    let mut described = Vec::new();
    for cluster in &graph.clusters {
        let roots =
            cluster.roots.iter().map(|&id| &graph.roots[id]).filter(|root| root.may_hold_ours(&sources));
        let mark = |root: &Root| if matches!(root.state, State::LeftOut(_)) { "!" } else { "" };
        let names: Vec<_> = roots.map(|root| format!("{}{}", root.name, mark(root))).collect();
        described.extend((!names.is_empty()).then(|| format!("{}: {}", cluster.id.name, names.join(", "))));
    }
    assert_eq!(described, expected);
}

/// The paths of the files that the roots with resources of ours are made from.
fn files_of(texts: &[File]) -> Vec<String> {
    let (graph, sources) = graph_of(texts);
    let roots = graph.roots.iter().filter(|root| root.delivery.is_some() && root.mentions_ours(&sources));
    roots.flat_map(|root| &root.files).map(|&file| sources[file].input.name().to_owned()).collect()
}

#[test]
fn each_bootstrap_folder_is_a_cluster_with_all_that_it_leads_to() {
    let texts = [
        bootstrap("dev"),
        file("prod/flux-system/gotk-sync.yaml", ""),
        file("dev/apps.yaml", flux("apps", "./apps", json!({}))),
        file("prod/apps.yaml", flux("apps", "./apps", json!({}))),
        file("prod/more.yaml", flux("more", "/more", json!({}))),
        file("apps/shop.yaml", flux("shop", "./shop", json!({}))),
        file("shop/unit.yaml", UNIT),
        file("more/unit.yaml", UNIT),
    ];
    check(&texts, &["dev: shop (dev)", "prod: more, shop (prod)"]);
}

#[test]
fn objects_that_another_delivers_form_no_cluster_of_their_own() {
    let shop = [file("apps/shop.yaml", flux("shop", "./shop", json!({}))), file("shop/unit.yaml", UNIT)];
    check(&shop, &["apps: shop"]);
    check(&[&shop[..], &[file("top/apps.yaml", flux("apps", "./apps", json!({})))]].concat(), &["top: shop"]);
}

#[test]
fn a_cycle_ends() {
    let texts = [
        file("a/next.yaml", flux("b", "./b", json!({}))),
        file("b/next.yaml", flux("a", "./a", json!({}))),
        file("b/unit.yaml", UNIT),
    ];
    check(&texts, &["a: b"]);
}

#[test]
fn a_chain_that_is_too_long_is_a_limit() {
    let link = |n: usize| {
        file(&format!("d{n}/next.yaml"), flux(&format!("n{n}"), &format!("./d{}", n + 1), json!({})))
    };
    let texts: Vec<_> = (0..20).map(link).chain([bootstrap("d0"), file("d20/unit.yaml", UNIT)]).collect();
    let remarks = graph_of(&texts).0.gaps.remarks;
    assert!(remarks.len() == 1 && remarks[0].violation.message.contains("more than 12 roots"));
}

#[test]
fn a_source_is_followed_only_if_it_is_this_repository() {
    let by = |source: Value| {
        let reference = json!({"sourceRef": {"kind": source["kind"], "name": source["metadata"]["name"]}});
        let apps = format!("{source}\n---\n{}", flux("shop", "./shop", reference));
        vec![bootstrap("prod"), file("prod/apps.yaml", apps), file("shop/unit.yaml", UNIT)]
    };
    check(
        &by(git_source("own", json!({"url": "ssh://git@git.example.com/Example-Org/fleet"}))),
        &["prod: shop"],
    );
    check(&by(git_source("other", json!({"url": "https://git.example.com/others/fleet"}))), &[]);
    check(&by(git_source("next", json!({"url": URL, "ref": {"branch": "next"}}))), &[]);

    let mut of_registry =
        by(object("source.toolkit.fluxcd.io/v1", "OCIRepository", "flux-system", json!({})));
    check(&of_registry, &[]);
    of_registry.push(file("blanketops.toml", "[[source]]\nname = 'flux-system'\npath = '.'"));
    check(&of_registry, &["prod: shop"]);
}

#[test]
fn a_path_that_is_missing_or_leaves_the_repository_is_an_obstacle() {
    for (path, name) in [("./shpo", "shpo"), ("../elsewhere", "../elsewhere")] {
        let texts = [
            bootstrap("prod"),
            file("prod/a.yaml", flux("a", path, json!({}))),
            file("shop/unit.yaml", UNIT),
        ];
        check(&texts, &[&format!("prod: {name}!")]);
    }
}

#[test]
fn a_source_lacks_what_it_ignores_and_else_the_defaults() {
    let mut texts = vec![file("flux/a.yaml", flux("a", "./shop", json!({})))];
    texts.extend(
        ["unit.yaml", ".hidden.yaml", ".sops.yaml", "drafts/unit.yaml"]
            .map(|name| file(&format!("shop/{name}"), UNIT)),
    );
    assert_eq!(files_of(&texts), ["shop/.hidden.yaml", "shop/drafts/unit.yaml", "shop/unit.yaml"]);
    texts.push(file("shop/.sourceignore", "/drafts\n.hidden.*"));
    assert_eq!(files_of(&texts), ["shop/.sops.yaml", "shop/unit.yaml"]);
}

#[test]
fn an_artifact_is_assembled_step_by_step() {
    let copy = json!([
        {"from": "@git/base/**", "to": "@artifact/shop/", "exclude": ["**/draft.yaml"]},
        {"from": "@git/prod-only/unit.yaml", "to": "@artifact/shop/unit.yaml"},
        {"from": "@git/extra/", "to": "@artifact/shop/"},
    ]);
    let sources = json!([{"alias": "git", "kind": "GitRepository", "name": "flux-system"}]);
    let spec = json!({"sources": sources, "artifacts": [{"name": "made", "copy": copy}]});
    let mut texts = vec![
        file(
            "flux/made.yaml",
            object("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "all", spec),
        ),
        file(
            "flux/a.yaml",
            flux("a", "./shop", json!({"sourceRef": {"kind": "ExternalArtifact", "name": "made"}})),
        ),
    ];
    let paths =
        ["base/unit.yaml", "base/route.yaml", "base/draft.yaml", "prod-only/unit.yaml", "extra/unit.yaml"];
    texts.extend(paths.map(|path| file(path, UNIT)));
    assert_eq!(files_of(&texts), ["base/route.yaml", "extra/unit.yaml", "prod-only/unit.yaml"]);
}

#[test]
fn variables_come_from_the_own_cluster_and_stand_ins_only_for_what_is_unseen() {
    let size_in = |cluster: &str, references: Value| {
        let post_build = json!({"postBuild": {"substituteFrom": references, "substitute": {"OTHER": "x"}}});
        let (graph, _) = graph_of(&[
            bootstrap("dev"),
            bootstrap("prod"),
            file(&format!("{cluster}/shop.yaml"), flux("shop", "./shop", post_build)),
            file("dev/settings.yaml", flux("settings", "./settings", json!({}))),
            file("settings/a.yaml", config_map("first", json!({"SIZE": "1"}))),
            file("settings/b.yaml", config_map("second", json!({"SIZE": "2\n"}))),
            file("shop/unit.yaml", UNIT),
            file("blanketops.toml", "variables = {SIZE = '9'}"),
        ]);
        graph.roots.iter().find(|root| root.name == "shop").unwrap().substitution.values.get("SIZE").cloned()
    };
    let both = json!([{"kind": "ConfigMap", "name": "first"}, {"kind": "ConfigMap", "name": "second"}]);
    assert_eq!(size_in("dev", both.clone()).as_deref(), Some("2"));
    assert_eq!(size_in("prod", both).as_deref(), Some("9"));
    assert_eq!(size_in("prod", json!([{"kind": "Secret", "name": "first"}])).as_deref(), Some("9"));
    assert_eq!(size_in("prod", json!([{"kind": "ConfigMap", "name": "first", "optional": true}])), None);
}

#[test]
fn a_delivered_chart_is_not_also_a_root_with_its_own_values() {
    let mut texts = vec![file("chart/Chart.yaml", "name: shop"), file("chart/templates/unit.yaml", UNIT)];
    check(&texts, &["chart: chart"]);
    let chart = json!({"chart": {"spec": {"chart": "./chart", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}}});
    texts.extend([
        bootstrap("prod"),
        file("prod/a.yaml", object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "a", chart)),
    ]);
    check(&texts, &["prod: chart"]);
}

#[test]
fn a_destination_of_argo_cd_is_a_cluster_also_in_an_app_of_apps() {
    let own = json!({"destination": {"server": "https://kubernetes.default.svc"}, "source": {"repoURL": URL, "path": "shop"}});
    let texts = [
        file("argocd/root.yaml", argo("root", argo_spec("hub", "apps"))),
        file("apps/all.yaml", format!("{}\n---\n{}", argo("a", own), argo("b", argo_spec("edge", "shop")))),
        file("shop/unit.yaml", UNIT),
    ];
    check(&texts, &["edge: shop (b)", "in-cluster: shop (a)"]);
}

#[test]
fn one_application_in_two_folders_means_two_installations() {
    let texts = ["dev", "prod"].map(|name| {
        [
            file(&format!("argocd/{name}/a.yaml"), argo("shop", argo_spec("", name))),
            file(&format!("{name}/unit.yaml"), UNIT),
        ]
    });
    check(&texts.concat(), &["in-cluster (argocd/dev): dev", "in-cluster (argocd/prod): prod"]);
}

#[test]
fn a_directory_has_the_files_that_its_block_takes() {
    let with = |block: Value| {
        let mut spec = argo_spec("prod", "shop");
        spec["source"]["directory"] = block;
        let mut texts = vec![
            file("a.yaml", argo("a", spec)),
            file("shop/x.yaml", format!("# +argocd:skip-file-rendering\n{UNIT}")),
        ];
        texts.extend(
            ["a.yaml", "b.json", "c.txt", "deep/d.yaml"].map(|name| file(&format!("shop/{name}"), UNIT)),
        );
        files_of(&texts).join(" ").replace("shop/", "")
    };
    assert_eq!(with(json!({})), "a.yaml b.json");
    assert_eq!(with(json!({"recurse": true, "include": "*.yaml"})), "a.yaml deep/d.yaml");
    assert_eq!(with(json!({"recurse": true, "exclude": "{a.yaml,*.json}"})), "deep/d.yaml");
}

#[test]
fn each_generator_that_needs_no_server_gives_its_applications() {
    let with = |generator: Value, destination: &str, path: &str, expected: &[&str]| {
        let mut texts = vec![file("argocd/all.yaml", argo_set(generator, destination, path))];
        texts.extend(
            ["apps/A_1", "apps/b", "apps/.c"].map(|folder| file(&format!("{folder}/unit.yaml"), UNIT)),
        );
        texts.push(file("config/eu/west.json", r#"[{"to": {"name": "one"}, "app": "b"}]"#));
        check(&texts, expected);
    };
    let list = |elements: Value| json!({"list": {"elements": elements}});
    let folders = |globs: Value| json!({"git": {"repoURL": URL, "directories": globs}});
    let all = folders(json!([{"path": "apps/*"}]));
    with(all.clone(), "{{path.basenameNormalized}}", "{{path}}", &["a-1: apps/A_1", "b: apps/b"]);
    let without_b = folders(json!([{"path": "apps/b", "exclude": true}, {"path": "apps/*"}]));
    with(without_b, "{{ path[0] }}", "{{path}}", &["apps: apps/A_1"]);
    let files = json!({"git": {"repoURL": URL, "files": [{"path": "config/*.json"}]}});
    with(
        files,
        "{{to.name}}-{{path.filename}}-{{unknown}}",
        "apps/{{app}}",
        &["one-west.json-{{unknown}}: apps/b"],
    );

    let matrix = json!({"matrix": {"generators": [list(json!([{"n": "b"}])), folders(json!([{"path": "apps/{{n}}"}]))]}});
    with(matrix, "{{n}}", "{{path}}", &["b: apps/b"]);
    let first = list(json!([{"app": "b", "to": "old"}, {"app": "A_1", "to": "old"}]));
    let second = list(json!([{"app": "b", "to": "new"}, {"app": "none", "to": "new"}]));
    let merge = json!({"merge": {"mergeKeys": ["app"], "generators": [first, second]}});
    with(merge, "{{to}}", "apps/{{app}}", &["new: apps/b", "old: apps/A_1"]);
}

#[test]
fn a_generator_that_needs_a_server_is_remarked_on_only_for_a_folder_of_ours() {
    let remarks = |path: &str| {
        let set = file("argocd/all.yaml", argo_set(json!({"clusters": {}}), "{{name}}", path));
        let (graph, _) = graph_of(&[set, file("shop/eu/unit.yaml", UNIT), file("other/eu/a.yaml", "a: b")]);
        graph.gaps.remarks.into_iter().map(|remark| remark.violation.message).collect::<Vec<_>>()
    };
    assert!(remarks("shop/{{name}}")[0].contains("`clusters` needs a server"));
    assert_eq!(remarks("other/{{name}}"), [""; 0]);
}

#[test]
fn a_matrix_that_explodes_is_a_limit() {
    let list = json!({"list": {"elements": (0..101).map(|n| json!({"n": n})).collect::<Value>()}});
    let set = argo_set(json!({"matrix": {"generators": [list, list]}}), "{{n}}", "shop");
    let remarks = graph_of(&[file("argocd/all.yaml", set), file("shop/unit.yaml", UNIT)]).0.gaps.remarks;
    assert!(remarks[0].violation.message.contains("more than 10000 Applications"));
}

#[test]
fn a_group_joins_what_the_repository_leaves_apart() {
    let mut texts = vec![
        file("one/a.yaml", flux("a", "./a", json!({}))),
        file("two/b.yaml", flux("b", "./b", json!({}))),
        file("c/kustomization.yaml", "resources: [unit.yaml]"),
    ];
    texts.extend(["a", "b", "c"].map(|folder| file(&format!("{folder}/unit.yaml"), UNIT)));
    let with_group = |roots: &str| {
        [&texts[..], &[file("blanketops.toml", format!("[[group]]\nroots = {roots}"))]].concat()
    };
    check(&texts, &["c: c", "one: a", "two: b"]);
    check(&with_group("['a', 'c']"), &["one: a, c", "two: b"]);
    check(&with_group("['a', 'b']"), &["a, b: a, b", "c: c"]);
}
