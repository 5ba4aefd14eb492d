//! What a stranger's change cannot make the command do. Each test runs with Landlock and without it.

use std::{
    fs,
    io::ErrorKind,
    net::TcpListener,
    os::unix::fs::{PermissionsExt, symlink},
};

use serde_json::json;
use testkit::{Ran, Scratch, shop};

use crate::programs::{built, git, tool};

const CANARY: &str = "canary51c9";
const CHART: (&str, &str) = ("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}");

fn unit(image: &str) -> String {
    let start = "apiVersion: environments.blanketops.dev/v1\nkind: ServiceUnit\nmetadata: {name: api, namespace: dev}";
    format!(
        "{start}\nspec:\n  contract:\n    type: static\n    image: {image}\n    containerPort: 80\n    size: 1\n"
    )
}

/// A git repository in `repo`, beside a folder `outside`, for which `@OUTSIDE@` stands in a file.
fn repository(files: &[(&str, &str)]) -> Scratch {
    let folder = Scratch::with(&[
        ("outside/token", CANARY.to_owned()),
        ("outside/values.yaml", format!("image: {CANARY}")),
        ("outside/unit.yaml", unit(CANARY).replace("size: 1", "size: '1'")),
        ("outside/kustomization.yaml", "resources: [unit.yaml]".to_owned()),
        ("repo/README.md", String::new()),
    ]);
    for step in ["init", "add .", "commit --message one"] {
        git(&folder.path("repo"), step);
    }
    for (path, text) in files {
        folder.write(
            &format!("repo/{path}"),
            text.replace("@OUTSIDE@", &folder.path("outside").to_string_lossy()),
        );
    }
    folder
}

fn run_in(folder: &Scratch, inside: &str, arguments: &str, variables: &[(&str, &str)]) -> [Ran; 2] {
    let [helm, _] = ["helm", "kustomize"].map(tool);
    [None, Some(("BLANKETOPS_NO_LANDLOCK", "1"))].map(|switch| {
        let mut command = folder.command(built("blanketops"), arguments);
        command.envs(helm.get_envs().filter_map(|(name, value)| Some((name, value?))));
        Ran::of(command.current_dir(folder.path(inside)).envs(switch).envs(variables.iter().copied()), "")
    })
}

fn run(folder: &Scratch, arguments: &str) -> [Ran; 2] {
    run_in(folder, "repo", arguments, &[("DEPLOY_TOKEN", CANARY)])
}

/// No command shows the canary, and the check fails with these words.
#[track_caller]
fn is_refused(folder: &Scratch, words: &str) {
    for command in ["render", "plan", "tree", "check"] {
        for ran in run(folder, command) {
            let printed = format!("{}{}", ran.out, ran.err);
            assert!(!printed.contains(CANARY), "{command}: {printed}");
            assert!(command != "check" || (ran.status != 0 && printed.contains(words)), "{printed}");
        }
    }
}

fn with_a_variable(kustomization: &str) -> Scratch {
    let flux = |name: &str| {
        json!({
            "apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
            "metadata": {"name": name, "namespace": "flux-system"},
            "spec": {
                "path": name, "targetNamespace": "flux-system", "sourceRef": {"kind": "GitRepository", "name": "flux-system"},
                "postBuild": {"substituteFrom": [{"kind": "ConfigMap", "name": "vars", "optional": name == "vars"}]},
            },
        })
    };
    repository(&[
        ("clusters/prod/all.yaml", &format!("{}\n---\n{}", flux("vars"), flux("app"))),
        (
            "vars/kustomization.yaml",
            &format!("generatorOptions: {{disableNameSuffixHash: true}}\n{kustomization}"),
        ),
        ("app/unit.yaml", &unit("${IMAGE}")),
    ])
}

#[test]
fn a_link_in_a_chart_reaches_neither_outside_nor_into_gits_folder() {
    for target in ["../../outside/token", "../.git/token"] {
        let folder = repository(&[
            CHART,
            ("chart/templates/unit.yaml", &unit(r#"{{ .Files.Get "token" }}"#)),
            (".git/token", CANARY),
        ]);
        symlink(target, folder.path("repo/chart/token")).unwrap();
        is_refused(&folder, "--allow-path");
    }
}

#[test]
fn a_generator_reads_nothing_outside_however_its_key_is_spelled() {
    for entry in [
        "files: ['IMAGE=@OUTSIDE@/token']",
        "Files: ['IMAGE=@OUTSIDE@/token']",
        "fileſ: ['IMAGE=../../outside/token']",
    ] {
        let folder = with_a_variable(&format!("configMapGenerator: [{{name: vars, {entry}}}]"));
        is_refused(&folder, "vars/kustomization.yaml:2");
    }
}

#[test]
fn a_path_that_only_kustomize_would_work_out_needs_landlock_and_gets_nowhere() {
    let folder = with_a_variable("generators: [made]");
    let generator = "{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: vars}, options: {disableNameSuffixHash: true}}";
    folder.write("repo/vars/made/generator.yaml", generator);
    let patch = json!([{"op": "add", "path": "/files", "value": [format!("IMAGE={}", folder.path("outside/token").display())]}]);
    let settings = json!({"resources": ["generator.yaml"], "patches": [{"target": {"name": "vars"}, "patch": patch.to_string()}]});
    folder.write("repo/vars/made/kustomization.yaml", settings.to_string());
    folder.write("repo/vars/kustomization.yaml", "generators: [made]\nresources: [unit.yaml]");
    folder.write("repo/vars/unit.yaml", unit("web:1").replace("api,", "other,"));
    is_refused(&folder, "render-failed");
    let [confined, unconfined] = run(&folder, "check");
    assert!(
        confined.out.contains("permission denied") || confined.out.contains("without Landlock"),
        "{confined:?}"
    );
    assert!(unconfined.out.contains("without Landlock"), "{unconfined:?}");
}

#[test]
fn the_settings_and_a_base_name_nothing_outside() {
    let template = unit("{{ .Values.image }}");
    for settings in [
        "[[chart]]\npath = 'chart'\nvalues = ['../outside/values.yaml']",
        "[[source]]\nname = 'a'\npath = '@OUTSIDE@'",
        "baseline = '../outside/token'",
        "against = '../outside'",
    ] {
        let folder =
            repository(&[CHART, ("chart/templates/unit.yaml", &template), ("blanketops.toml", settings)]);
        is_refused(&folder, "outside the repository");
    }
    let folder = repository(&[
        ("app/kustomization.yaml", "resources: [../../outside]"),
        ("unit.yaml", &unit("web:1")),
    ]);
    is_refused(&folder, "app/kustomization.yaml:1");
    assert!(run(&folder, "render --allow-path ../outside").iter().all(|ran| ran.out.contains(CANARY)));
}

#[test]
fn nothing_is_read_or_written_through_a_link_that_leaves() {
    let folder = repository(&[("route.yaml", &shop("route", &[]))]);
    symlink("../outside/unit.yaml", folder.path("repo/linked.yaml")).unwrap();
    symlink("../outside", folder.path("repo/out")).unwrap();
    let before = fs::read(folder.path("outside/unit.yaml")).unwrap();
    is_refused(&folder, "linked.yaml is a link that leads out");
    for command in [
        "convert --in-place --to v1beta1 .",
        "convert linked.yaml",
        "check --fix --unsafe-fixes",
        "check --fix --unsafe-fixes linked.yaml",
        "check --write-baseline out/known.json route.yaml",
        "schema --out out",
    ] {
        assert!(
            run(&folder, command).iter().all(|ran| ran.status == 2 && !ran.out.contains(CANARY)),
            "{command}"
        );
    }
    assert_eq!(fs::read(folder.path("outside/unit.yaml")).unwrap(), before);
    assert_eq!(folder.path("outside").read_dir().unwrap().count(), 4);

    fs::remove_dir_all(folder.path("repo/.git")).unwrap();
    assert!(
        run_in(&folder, "", "render repo", &[])
            .iter()
            .all(|ran| ran.status == 2 && !ran.out.contains(CANARY))
    );
}

#[test]
fn nothing_is_fetched_unless_the_user_says_so() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let remote_base = format!("resources: [unit.yaml, '{url}/more.yaml']");
    let remote_patch = format!("resources: [unit.yaml]\npatches: [{{Path: '{url}/patch.yaml'}}]");
    let schema = json!({"$id": format!("{url}/"), "properties": {"size": {"$ref": "size.json"}}}).to_string();
    let unit = unit("web:1");
    let asking = [
        ("blanketops.toml", "remote = true\nrender-timeout = 1"),
        ("app/unit.yaml", &unit),
        ("app/kustomization.yaml", &remote_base),
    ];
    for files in [
        &asking[..],
        &[("app/unit.yaml", &unit), ("app/kustomization.yaml", &remote_patch)],
        &[CHART, ("chart/templates/unit.yaml", &unit), ("chart/values.schema.json", &schema)],
    ] {
        for ran in run(&repository(files), "check") {
            assert!(ran.status == 1 && ran.out.contains("needs the network"), "{ran:?}");
            assert_eq!(ran.err.contains("`remote = true` counts only"), files == asking, "{ran:?}");
        }
    }
    // A root that only leads to our resources is built without its URLs, as far as those can be left out.
    let application = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {source: {path: app}}}";
    let leading = remote_patch.replace("unit.yaml", "application.yaml");
    let plugin =
        format!("{{apiVersion: builtin, kind: PatchTransformer, metadata: {{name: a}}, path: '{url}/a'}}");
    for files in [
        [("top/application.yaml", application), ("top/kustomization.yaml", &leading)],
        [
            ("app/plugin.yaml", &plugin),
            ("app/kustomization.yaml", "resources: [unit.yaml]\ntranſformers: [plugin.yaml]"),
        ],
        [("app/{a}", &plugin), ("app/kustomization.yaml", "resources: [unit.yaml]\ntransformers: ['{a}']")],
    ] {
        run(&repository(&[&files[..], &[("app/unit.yaml", &unit)]].concat()), "check --render-timeout 1");
    }
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    run(&repository(&asking), "check --config blanketops.toml");
    assert!(listener.accept().is_ok());
}

#[test]
fn a_renderer_gets_none_of_our_environment() {
    let folder = repository(&[
        ("app/unit.yaml", &unit("web:1")),
        ("app/kustomization.yaml", "resources: [unit.yaml]"),
    ]);
    folder.write("bin/kustomize", "#!/bin/sh\necho \"token=$DEPLOY_TOKEN home=${HOME##*/}\" >&2\nexit 1\n");
    fs::set_permissions(folder.path("bin/kustomize"), fs::Permissions::from_mode(0o755)).unwrap();
    for ran in run_in(
        &folder,
        "repo",
        "check",
        &[("DEPLOY_TOKEN", CANARY), ("PATH", &folder.path("bin").to_string_lossy())],
    ) {
        assert!(ran.out.contains("token= home=blanketops-"), "{ran:?}");
    }
}

#[test]
fn git_runs_no_filter_and_its_distrust_is_named() {
    let folder =
        repository(&[("unit.yaml", &unit("web:1")), ("logo.bin", "a"), (".gitattributes", "* filter=large")]);
    for step in ["add .", "commit --message two"] {
        git(&folder.path("repo"), step);
    }
    let filter = format!("[filter \"large\"]\nsmudge = touch {} && cat\n", folder.path("ran").display());
    folder.write("repo/.git/config", fs::read_to_string(folder.path("repo/.git/config")).unwrap() + &filter);
    folder.write("repo/unit.yaml", unit("web:2"));
    assert!(
        run(&folder, "plan --exit-code").iter().all(|ran| ran.status == 1) && !folder.path("ran").exists()
    );

    let distrust = [
        ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"),
        ("GIT_CONFIG_GLOBAL", "/dev/null"),
        ("GIT_CONFIG_NOSYSTEM", "1"),
    ];
    for ran in run_in(&folder, "repo", "check --against HEAD", &distrust) {
        assert!(ran.status == 2 && ran.err.contains("safe.directory"), "{ran:?}");
    }
}

#[test]
fn a_report_quotes_no_secret_and_gives_github_no_command() {
    let secret =
        format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\nstringData:\n  password: *{CANARY}\n");
    let listing = ("app/kustomization.yaml", "resources: [unit.yaml, other.yaml]");
    is_refused(
        &repository(&[listing, ("app/unit.yaml", &unit("web:1")), ("app/other.yaml", &secret)]),
        "does not build",
    );

    let folder = repository(&[("::stop-commands::a.yaml", &unit("''"))]);
    for ran in ["check", "check --format concise", "tree"].iter().flat_map(|command| run(&folder, command)) {
        assert!(
            !ran.out.is_empty() && !ran.out.lines().any(|line| line.trim_start().starts_with("::")),
            "{ran:?}"
        );
    }
    assert!(run(&folder, "check --format github").iter().all(|ran| ran.out.starts_with("::")));
}

#[test]
fn aliases_and_generators_that_multiply_are_a_limit() {
    let levels = (1..10)
        .map(|level| format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 9].join(", ")));
    let aliases = format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: m}}\na0: &a0 [x]\n{}",
        String::from_iter(levels)
    );
    let listing = ("app/kustomization.yaml", "resources: [unit.yaml, other.yaml]");
    is_refused(
        &repository(&[listing, ("app/unit.yaml", &unit("web:1")), ("app/other.yaml", &aliases)]),
        "error[limit]",
    );

    let inline = json!({"resources": ["unit.yaml"], "patches": [{"patch": aliases}]}).to_string();
    is_refused(&repository(&[(listing.0, &inline), ("app/unit.yaml", &unit("web:1"))]), "error[limit]");

    let list = |key: &str| json!({"list": {"elements": Vec::from_iter((0..4000).map(|number| json!({key: number})))}});
    let set = json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": "all"},
        "spec": {"generators": [{"matrix": {"generators": [list("a"), list("b")]}}]},
    });
    is_refused(&repository(&[("unit.yaml", &unit("web:1")), ("set.yaml", &set.to_string())]), "error[limit]");
}

#[test]
fn a_base_a_link_a_worktree_and_a_submodule_need_no_flag() {
    let folder = repository(&[
        ("base/unit.yaml", &unit("web:1")),
        ("base/kustomization.yaml", "resources: [unit.yaml]"),
        ("overlays/a/kustomization.yaml", "namePrefix: a-\nresources: [../../base]"),
        ("overlays/b/kustomization.yaml", "namePrefix: b-\nresources: [linked]"),
        ("overlays/c/kustomization.yaml", "namePrefix: c-\nresources: [../../vendor]"),
    ]);
    symlink("../../base", folder.path("repo/overlays/b/linked")).unwrap();
    folder.write("outside/unit.yaml", unit("web:1"));
    for step in ["init", "add .", "commit --message one"] {
        git(&folder.path("outside"), step);
    }
    let add_submodule = "-c protocol.file.allow=always submodule add ../outside vendor";
    for step in [add_submodule, "add .", "commit --message two", "worktree add ../tree"] {
        git(&folder.path("repo"), step);
    }
    for (inside, name) in [
        ("repo/overlays/a", "a"),
        ("repo/overlays/b", "b"),
        ("repo/overlays/c", "c"),
        ("tree/overlays/b", "b"),
    ] {
        for ran in run_in(&folder, inside, "render", &[]) {
            assert!(ran.status == 0 && ran.out.contains(&format!("name: {name}-api")), "{inside}: {ran:?}");
        }
        assert!(
            run_in(&folder, inside, "plan", &[]).iter().all(|ran| ran.out == "No changes.\n"),
            "{inside}"
        );
    }
}
