//! `--render` and `--against`, with the real kustomize, helm and git.

use std::fs;

use blanketops_contract::{Rule, Scope};
use testkit::{Ran, Scratch, edited, root};

use crate::programs::{built, git, tool};

pub fn example() -> Scratch {
    Scratch::copy_of(&root().join("examples/gitops"))
}

pub fn run(folder: &Scratch, arguments: &str) -> Ran {
    let [helm, _] = ["helm", "kustomize"].map(tool);
    let path = helm.get_envs().filter_map(|(name, value)| Some((name, value?)));
    Ran::of(folder.command(built("blanketops"), arguments).envs(path), "")
}

pub fn edit(folder: &Scratch, file: &str, old: &str, new: &str) {
    folder.write(file, edited(&fs::read_to_string(folder.path(file)).unwrap(), &[(old, new)]));
}

/// Each finding as `rule file:line roots`.
pub fn findings(folder: &Scratch, arguments: &str) -> Vec<String> {
    let report = run(folder, &format!("check --format json {arguments}")).json();
    let described = report["diagnostics"].as_array().unwrap().iter();
    described
        .map(|found| {
            format!("{} {}:{} {}", found["rule"], found["file"], found["line"], found["roots"])
                .replace('"', "")
        })
        .collect()
}

#[test]
fn the_example_passes_with_no_arguments() {
    let folder = example();
    assert!(run(&folder, "check --deny-warnings").ending(0).out.contains("11 valid"));
    assert_eq!(
        run(&folder, "status --format json").ending(0).json()["environments"].as_array().unwrap().len(),
        4
    );
    let rendered = Ran::of(tool("kustomize build").arg(folder.path("overlays/dev")), "").ending(0).out;
    assert!(rendered.contains("environments.blanketops.dev/name: dev-shop"), "{rendered}");
}

#[test]
fn a_mistake_in_each_layer_is_placed_there() {
    let staging = "overlays/staging/kustomization.yaml";
    let production = "overlays/prod/production.yaml";
    for (file, old, new, expected) in [
        (
            "base/unit.yaml",
            "Port: 80",
            "Port: 0",
            "out-of-range base/unit.yaml:11 [overlays/dev,overlays/prod,overlays/staging]",
        ),
        (
            "components/tls/route.yaml",
            "tlsEnabled",
            "tlsEnabeld",
            "unknown-field components/tls/route.yaml:7 [overlays/prod,overlays/staging]",
        ),
        (
            staging,
            "v1.5.0",
            "v1/5",
            "invalid-format overlays/staging/kustomization.yaml:7 [overlays/staging]",
        ),
        (
            staging,
            "value: staging",
            "value: stage",
            "unsupported-value overlays/staging/kustomization.yaml:12 [overlays/staging]",
        ),
        (
            production,
            "${DOMAIN}",
            "${DOMAINE}",
            "undefined-variable overlays/prod/production.yaml:23 [overlays/prod]",
        ),
        (
            "clusters/prod/shop.yaml",
            "\"3\"",
            "\"1\"",
            "production-replicas overlays/prod/production.yaml:15 [overlays/prod]",
        ),
        (
            "clusters/prod/notes.yaml",
            "size: 2",
            "size: 1",
            "production-replicas clusters/prod/notes.yaml:17 [charts/notes]",
        ),
        (
            "clusters/prod/notes.yaml",
            "charts/notes",
            "charts/nots",
            "render-failed clusters/prod/notes.yaml:11 [charts/nots]",
        ),
        (
            "charts/notes/values.yaml",
            "size: 1",
            "size: 1\nsize: 2",
            "duplicate-key charts/notes/values.yaml:3 [charts/notes]",
        ),
        (
            "charts/notes/templates/notes.yaml",
            "Port: 80",
            "Port: 0",
            "out-of-range charts/notes/templates/notes.yaml:27 [charts/notes]",
        ),
        (
            "charts/notes/templates/notes.yaml",
            ".Values.size",
            ".Values.a.b",
            "render-failed clusters/prod/notes.yaml:6 [charts/notes]",
        ),
        (
            "clusters/staging/shop.yaml",
            "  prune: true",
            "  targetNamespace: Not_Valid",
            "invalid-format clusters/staging/shop.yaml:8 [overlays/staging]",
        ),
        (
            "argocd/shop.yaml",
            "overlay: dev",
            "overlay: dve",
            "render-failed argocd/shop.yaml:21 [overlays/dve]",
        ),
        (
            "overlays/dev/kustomization.yaml",
            "../../base",
            "../../bse",
            "render-failed overlays/dev/kustomization.yaml:1 [overlays/dev]",
        ),
    ] {
        let folder = example();
        edit(&folder, file, old, new);
        let mut found = findings(&folder, "--ignore undelivered");
        found.dedup();
        assert_eq!(found, [expected], "{new}");
    }
}

#[test]
fn a_new_prefix_is_a_destructive_change() {
    let folder = example();
    for step in ["init", "add .", "commit --message one"] {
        git(&folder.path(""), step);
    }
    assert_eq!(findings(&folder, "--against HEAD"), [""; 0]);
    edit(&folder, "overlays/dev/kustomization.yaml", "dev-", "test-");
    assert_eq!(
        findings(&folder, "--against HEAD"),
        ["destructive-change overlays/dev/kustomization.yaml:2 [overlays/dev]"]
    );
    assert!(run(&folder, "check --against HEAD").ending(1).out.contains("ServiceUnit dev/dev-api"));
    assert_eq!(git(&folder.path(""), "status --porcelain").lines().count(), 1);
    assert!(run(&folder, "check --against=--help").ending(2).err.contains("neither a path nor a revision"));
}

#[test]
fn a_remote_base_is_rendered_only_when_asked() {
    let base = Scratch::copy_of(&root().join("examples/gitops/base"));
    for step in ["init", "add .", "commit --message one"] {
        git(&base.path(""), step);
    }
    let folder = Scratch::with(&[(
        "app/kustomization.yaml",
        format!("resources: ['file://{}']", base.path("").display()),
    )]);
    assert!(run(&folder, "check").ending(2).err.contains("nothing was checked"));
    assert!(run(&folder, "check --remote").ending(0).out.contains("3 valid"));
}

#[test]
fn a_renderer_that_hangs_is_ended_and_leaves_nothing() {
    let folder = example();
    let temporary = Scratch::empty();
    let tools = Scratch::with(&[("kustomize", "#!/bin/sh\n/bin/sleep 600\n")]);
    fs::set_permissions(tools.path("kustomize"), std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
    let mut command = folder.command(built("blanketops"), "check --render-timeout 1 overlays/dev");
    let ran = Ran::of(command.env("PATH", tools.path("")).env("TMPDIR", temporary.path("")), "").ending(1);
    assert!(ran.out.contains("timed out after 1 s"), "{ran:?}");
    assert_eq!(temporary.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn each_example_about_a_repository_breaks_just_its_rule_and_then_none() {
    for &rule in Rule::ALL.iter().filter(|rule| rule.scope() == Scope::Repository) {
        let [broken, mended] = testkit::example(rule).map(|text| {
            let text = String::from_utf8(text).unwrap();
            let files: Vec<_> = text.split("---\n").map(|file| file[2..].split_once('\n').unwrap()).collect();
            findings(
                &Scratch::with(&files),
                if matches!(rule, Rule::DestructiveChange | Rule::DeletesRepository) {
                    "--platform none --against earlier app"
                } else {
                    "--platform none"
                },
            )
        });
        assert!(broken.len() == 1 && broken[0].starts_with(rule.name()), "{rule}: {broken:?}");
        assert_eq!(mended, [""; 0], "{rule}");
    }
}
