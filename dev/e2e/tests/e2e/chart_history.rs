//! A chart's new version delivers every edit since its last one, and not only those of the change at hand.

use testkit::{Ran, Scratch, shop};

use crate::programs::{built, git, tool};

const URL: &str = "https://example.com/org/config";
const SOURCE: &str = "sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}";

fn chart(version: &str) -> String {
    format!("apiVersion: v2\nname: chart\nversion: {version}\n")
}

fn commit(folder: &Scratch) -> String {
    git(&folder.path(""), "add --all");
    git(&folder.path(""), "commit --message next");
    git(&folder.path(""), "rev-parse --short=12 HEAD")
}

fn repository() -> Scratch {
    let object = |api: &str, kind: &str, name: &str, spec: String| {
        let metadata = format!("metadata: {{name: {name}, namespace: flux-system}}");
        format!("---\napiVersion: {api}\nkind: {kind}\n{metadata}\nspec: {{{spec}}}\n")
    };
    let source = format!("url: '{URL}', ref: {{branch: main}}");
    let sync = format!("path: ./prod, prune: true, {SOURCE}");
    let release = format!("chart: {{spec: {{chart: ./chart, {SOURCE}}}}}");
    let folder = Scratch::with(&[
        (
            "prod/flux-system/gotk-sync.yaml",
            object("source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system", source)
                + &object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", sync),
        ),
        ("prod/release.yaml", object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "app", release)),
        ("chart/Chart.yaml", chart("1.0.0")),
        ("chart/templates/shop.yaml", shop("environment", &[])),
    ]);
    git(&folder.path(""), "init --initial-branch main");
    git(&folder.path(""), &format!("remote add origin {URL}"));
    folder
}

fn run(folder: &Scratch, arguments: &str) -> Ran {
    let helm = tool("helm");
    let mut command = folder.command(built("blanketops"), arguments);
    Ran::of(command.envs(helm.get_envs().filter_map(|(name, value)| Some((name, value?)))), "")
}

#[test]
fn a_new_version_alone_is_not_said_to_change_nothing() {
    let folder = repository();
    let versioned = commit(&folder);
    folder.write("chart/Chart.yaml", chart("1.0.1"));
    assert!(run(&folder, "plan --against HEAD").out.contains("No changes"));

    folder.write("chart/Chart.yaml", chart("1.0.0"));
    std::fs::remove_file(folder.path("chart/templates/shop.yaml")).unwrap();
    commit(&folder);
    folder.write("chart/Chart.yaml", chart("1.0.1"));
    let advice = format!("--against {versioned}");
    let plan = run(&folder, "plan --against HEAD");
    assert!(plan.out.contains(&advice) && !plan.out.contains("No changes"), "{plan:?}");
    let check = run(&folder, "check --against HEAD");
    assert!(check.err.contains(&advice), "{check:?}");

    let whole = run(&folder, &format!("plan --format json {advice}")).json();
    assert_eq!(whole["clusters"][0]["changes"][0]["deletes"], true, "{whole}");
    assert_eq!(whole["unknown"], serde_json::json!([]));
}
