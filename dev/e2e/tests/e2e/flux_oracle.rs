//! Generated Kustomizations, rendered by the command and by the library that Flux's controller runs.

use serde_json::{Value, json};
use testkit::{Ran, Scratch, Seeded};

use crate::repository::run;

const REPOSITORIES: u64 = 500;
const NAMES: [&str; 5] = ["TAG", "REF", "EMPTY", "WORD", "NONE"];
const IGNORES: [&str; 12] = [
    "b.yaml",
    "/app/deep",
    "deep/",
    "*.yml",
    "/*\n!/app\n!/base\n!/parts",
    "app/**/c.yml",
    "!b.yaml",
    ".*",
    "parts/",
    "/app/deep/kustomization.yaml",
    "deep\n!c.yml",
    "# nothing",
];

/// Puts each value under its key with a chance of one in `times`.
fn some_of(dice: &mut Seeded, times: usize, into: &mut Value, choices: Value) {
    for (key, value) in choices.as_object().unwrap().iter().filter(|_| dice.one_in(times)) {
        into[key] = value.clone();
    }
}

fn expression(dice: &mut Seeded) -> String {
    // Most repositories must have no undefined variable, or they would all fail alike.
    let name = NAMES[dice.below(NAMES.len() - 1)];
    let argument = dice
        .pick(&["", "v", "4", "/", "*", "*/", "/*", ".*", "?", "[0-9]", ".[0-9]", "[a-v]", "fix", "gr", "e"]);
    let replacement = dice.pick(&["", "-", "x", "${WORD}"]);
    let plain = dice.pick(&["v", "4", ".", "fix", "e", r"\/"]);
    match dice.below(10) {
        0 => format!("${{{name}{}}}", dice.pick(&["", "^", "^^", ",", ",,"])),
        1 => format!("${{{}{}{replacement}}}", dice.pick(&NAMES), dice.pick(&[":=", ":-", "=", ":+", ":?"])),
        2 => format!(
            "${{{name}:{}}}",
            dice.pick(&["0", "1", "40", "0:2", "1:1", "1:40", "1:-1", "6:-9", "x", " -2"])
        ),
        3..=5 => format!("${{{name}{}{argument}}}", dice.pick(&["#", "##", "%", "%%"])),
        6 | 7 => format!("${{{name}{}{plain}/{replacement}}}", dice.pick(&["/", "//", "/#", "/%"])),
        8 => format!("${{#{name}}}"),
        _ => (*dice.pick(&[
            "$TAG",
            "$${TAG}",
            "$$",
            "$",
            "${TAG}${REF}",
            "${NONE:=${TAG}}",
            "${NONE}",
            "${TAG-x}",
        ]))
        .to_owned(),
    }
}

fn unit(dice: &mut Seeded, name: &str) -> String {
    let mut metadata = json!({"name": name, "annotations": {"note": format!("x{}x", expression(dice))}});
    some_of(dice, 2, &mut metadata, json!({"namespace": "written"}));
    some_of(
        dice,
        10,
        &mut metadata,
        json!({"labels": {"kustomize.toolkit.fluxcd.io/substitute": "disabled"}}),
    );
    let image = dice.pick(&["web:1", "web", "web@sha256:aa", "other:${TAG}"]);
    let contract = json!({"type": "static", "image": image, "containerPort": 80, "size": dice.pick(&[json!(1), json!("${SIZE:=2}")])});
    let api_version = "environments.blanketops.dev/v1alpha1";
    json!({"apiVersion": api_version, "kind": "ServiceUnit", "metadata": metadata, "spec": {"contract": contract}}).to_string()
}

fn patches(dice: &mut Seeded) -> Value {
    let patch = |dice: &mut Seeded| {
        let mut target = json!({"kind": "ServiceUnit"});
        let (key, value) = *dice.pick(&[
            ("name", "a"),
            ("name", "a|b"),
            ("namespace", "written"),
            ("namespace", "own"),
            ("labelSelector", "!team"),
        ]);
        some_of(dice, 2, &mut target, json!({key: value}));
        let port = 1000 + dice.below(1000);
        let merge = json!({"apiVersion": "any/v1", "kind": "Any", "metadata": {"name": "any"}, "spec": {"contract": {"containerPort": port}}});
        let operations = json!([{"op": "replace", "path": "/spec/contract/containerPort", "value": port}]);
        json!({"target": target, "patch": dice.pick(&[merge, operations]).to_string()})
    };
    (0..=dice.below(2)).map(|_| patch(dice)).collect()
}

fn images(dice: &mut Seeded) -> Value {
    let mut image = json!({"name": dice.pick(&["web", "web", "other"])});
    let number = dice.below(100);
    some_of(
        dice,
        2,
        &mut image,
        json!({"newName": format!("new{number}"), "newTag": format!("t{number}"), "digest": format!("sha256:{number}")}),
    );
    json!([image])
}

fn kustomization(dice: &mut Seeded, mut settings: Value, name: &str) -> String {
    let choices = json!({"namespace": name, "namePrefix": format!("{name}-"), "patches": patches(dice), "images": images(dice)});
    some_of(dice, 3, &mut settings, choices);
    settings.to_string()
}

fn repository(seed: u64) -> Scratch {
    let dice = &mut Seeded(seed);
    let folder =
        Scratch::with(&[("base/images.txt", "images: [{path: spec/contract/image, kind: ServiceUnit}]")]);
    for (path, name) in
        [("app/a.yaml", "a"), ("app/b.yaml", "b"), ("app/deep/c.yml", "c"), ("base/d.yaml", "d")]
    {
        folder.write(path, unit(dice, name));
    }
    for (path, name) in [("app/.sops.yaml", "sops"), ("app/e.json", "json"), ("app/.github/f.yaml", "ci")] {
        if dice.one_in(4) {
            folder.write(path, unit(dice, name));
        }
    }
    let base = json!({"resources": ["d.yaml"], "configurations": ["images.txt"]});
    folder.write("base/kustomization.yaml", kustomization(dice, base, "base"));
    let component = json!({"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"});
    folder.write("parts/large/kustomization.yaml", kustomization(dice, component, "large"));
    if dice.one_in(2) {
        let resources =
            dice.pick(&[json!(["a.yaml", "../base"]), json!(["../base", "b.yaml", "deep/c.yml"])]).clone();
        let name = *dice.pick(&["app/kustomization.yaml", "app/kustomization.yml"]);
        folder.write(name, kustomization(dice, json!({"resources": resources}), "own"));
    } else if dice.one_in(2) {
        folder.write(
            "app/deep/kustomization.yaml",
            kustomization(dice, json!({"resources": ["../../base"]}), "deep"),
        );
    }
    for path in [".sourceignore", "app/.sourceignore"] {
        if dice.one_in(5) {
            folder.write(path, dice.pick(&IGNORES));
        }
    }
    folder.write("cluster/all.yaml", cluster(dice));
    folder
}

fn cluster(dice: &mut Seeded) -> String {
    let object = |api_version: &str, kind: &str, name: &str, key: &str, body: Value| {
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "flux-system"}, key: body}).to_string()
    };
    let mut source = json!({"url": "https://git.example.com/example-org/fleet.git"});
    let ignore = json!({"ignore": dice.pick(&IGNORES)});
    some_of(dice, 5, &mut source, ignore);

    let mut post_build = json!({"substituteFrom": [{"kind": "ConfigMap", "name": "first"}]});
    let from = json!([{"kind": "ConfigMap", "name": "first"}, {"kind": "ConfigMap", "name": "second"}, {"kind": "ConfigMap", "name": "none", "optional": true}]);
    some_of(
        dice,
        2,
        &mut post_build,
        json!({"substituteFrom": from, "substitute": {"SIZE": "3", "WORD": "Web-API"}}),
    );
    let mut spec = json!({"path": dice.pick(&["./app", "app/", "/app"]), "sourceRef": {"kind": "GitRepository", "name": "flux-system"}});
    let components = dice
        .pick(&[
            json!(["../parts/large"]),
            json!(["../parts/large"]),
            json!(["../parts/none", "../parts/large"]),
        ])
        .clone();
    let choices = json!({
        "targetNamespace": "target", "namePrefix": "flux-", "nameSuffix": "-flux", "patches": patches(dice), "images": images(dice),
        "components": components, "ignoreMissingComponents": true,
    });
    some_of(dice, 2, &mut spec, choices);
    if !dice.one_in(8) {
        spec["postBuild"] = post_build;
    }
    [
        object("source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system", "spec", source),
        object(
            "v1",
            "ConfigMap",
            "first",
            "data",
            json!({"TAG": "v2.10.4", "REF": "team/fix/login\n", "EMPTY": "", "WORD": "grüße"}),
        ),
        object("v1", "ConfigMap", "second", "data", json!({"TAG": "v3"})),
        object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "app", "spec", spec),
    ]
    .join("\n---\n")
}

/// Where Flux fails, the check must have a finding that says so. Elsewhere the cluster must get the same resources.
fn difference(folder: &Scratch, flux: &Value) -> Option<String> {
    if let Some(error) = flux["error"].as_str() {
        let report = run(folder, "check --format concise").out;
        let is_said = ["render-failed", "undefined-variable"].iter().any(|rule| report.contains(rule));
        return (!is_said).then(|| format!("only Flux fails: {error}"));
    }
    let rendered = run(folder, "render --format json");
    let clusters = rendered.json()["clusters"].as_array().cloned().unwrap_or_default();
    let ours = clusters
        .iter()
        .find(|cluster| cluster["name"] == "cluster")
        .map_or(&Value::Null, |cluster| &cluster["resources"]);
    let sorted = |resources: &Value| {
        let mut all = resources.as_array().cloned().unwrap_or_default();
        all.sort_by_key(|resource| resource["metadata"]["name"].to_string());
        all
    };
    (sorted(ours) != sorted(&flux["resources"]))
        .then(|| format!("Flux gives {}\nand we give {ours}\n{}", flux["resources"], rendered.err))
}

#[test]
fn each_cluster_gets_what_the_library_of_flux_gives_it() {
    let folders: Vec<_> = (0..REPOSITORIES).map(repository).collect();
    let mut driver = testkit::go("run .").unwrap();
    driver
        .current_dir(testkit::root().join("dev/e2e/flux"))
        .args(folders.iter().map(|folder| folder.path("").canonicalize().unwrap()));
    let printed = Ran::of(&mut driver, "").ending(0).out;
    let outcomes: Vec<Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(outcomes.len(), folders.len());
    let built = outcomes.iter().filter(|outcome| outcome["resources"].is_array()).count();
    assert!((300..480).contains(&built), "{built} build, so one side is hardly tested");

    let pairs = folders.iter().zip(&outcomes).enumerate();
    let differences: Vec<_> = pairs
        .filter_map(|(seed, (folder, flux))| Some(format!("seed {seed}: {}", difference(folder, flux)?)))
        .collect();
    assert!(
        differences.is_empty(),
        "{} differ:\n{}",
        differences.len(),
        differences[..differences.len().min(8)].join("\n\n")
    );
}
