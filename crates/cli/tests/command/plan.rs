//! `plan`, between two folders.

use serde_json::Value;
use testkit::{Scratch, Seeded, shop};

use crate::run;

const KINDS: [&str; 9] = [
    "environment",
    "gitrepository",
    "githubevent",
    "build",
    "package",
    "serviceunit",
    "deployment",
    "route",
    "domain",
];
/// Each changes what one file of the shop means.
const EDITS: [(&str, &str, &str); 7] = [
    ("serviceunit", "size: 2", "size: 5"),
    ("route", "shop-route", "web"),
    ("domain", "720h", "100h"),
    ("build", "contextDir: .", "contextDir: api"),
    ("environment", "development", "staging"),
    ("package", "namespace: dev", "namespace: qa"),
    ("deployment", "- shop-api", "- shop-api\n      - shop-web"),
];

fn between(before: &str, after: &str) -> Scratch {
    Scratch::with(&[("before/all.yaml", before), ("after/all.yaml", after)])
}

/// Each change as `action Kind namespace/name`, with each field and its two values.
fn changes(folder: &Scratch, from: &str, to: &str) -> Vec<(String, Vec<[Value; 3]>)> {
    let plan = run(folder, &format!("plan --format json --against ./{from} {to}")).ending(0).json();
    let all = plan["clusters"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|cluster| cluster["changes"].as_array().unwrap());
    let described = all.map(|change| {
        let [action, kind, namespace, name] =
            ["action", "kind", "namespace", "name"].map(|key| change[key].as_str().unwrap());
        let fields = change["fields"]
            .as_array()
            .unwrap()
            .iter()
            .map(|field| ["path", "before", "after"].map(|key| field[key].clone()));
        (format!("{action} {kind} {namespace}/{name}"), fields.collect())
    });
    let mut described: Vec<_> = described.collect();
    described.sort_by(|a, b| a.0.cmp(&b.0));
    described
}

fn some_shop(seeded: &mut Seeded) -> String {
    let mut text = String::new();
    for kind in KINDS {
        let edits: Vec<_> = EDITS
            .iter()
            .filter(|edit| edit.0 == kind && seeded.one_in(2))
            .map(|edit| (edit.1, edit.2))
            .collect();
        if !seeded.one_in(5) {
            text += &format!("---\n{}", shop(kind, &edits));
        }
    }
    text
}

#[test]
fn a_state_is_no_change_of_itself_in_any_spelling_and_a_plan_can_be_read_backwards() {
    let mut lossless = 0;
    for seed in 1..=12 {
        let mut seeded = Seeded(seed);
        let folder = between(&some_shop(&mut seeded), &some_shop(&mut seeded));
        assert_eq!(changes(&folder, "before", "before"), []);

        let mut backwards = changes(&folder, "after", "before");
        for (title, fields) in &mut backwards {
            let (action, rest) = title.split_once(' ').unwrap();
            let opposite = [("add", "remove"), ("remove", "add")].into_iter().find(|pair| pair.0 == action);
            *title = format!("{} {rest}", opposite.map_or(action, |pair| pair.1));
            fields.iter_mut().for_each(|field| field.swap(1, 2));
        }
        backwards.sort_by(|a, b| a.0.cmp(&b.0));
        assert!(!backwards.is_empty() && backwards == changes(&folder, "before", "after"), "{seed}");

        let targets = [
            "--api-version v1",
            "--api-version v1beta1",
            "--platform 0.7",
            "--platform 0.8",
            "--platform post-0.8",
        ];
        for target in targets {
            let converted = run(&folder, &format!("convert {target} before/all.yaml"));
            if converted.status == 0 && !converted.err.contains("dropped") {
                folder.write("converted/all.yaml", converted.out);
                assert_eq!(changes(&folder, "before", "converted"), [], "{seed} {target}");
                lossless += 1;
            }
        }
    }
    assert!(lossless > 24, "{lossless}");
}

#[test]
fn each_format() {
    let before = ["serviceunit", "route", "domain"].map(|kind| shop(kind, &[])).join("---\n");
    let after = [
        shop("serviceunit", &[("size: 2", "size: 1")]),
        shop("route", &[("enabled: true", "enabled: false")]),
        shop("githubevent", &[]),
    ];
    let folder = between(&before, &after.join("---\n"));
    for format in ["text", "json", "markdown"] {
        let printed =
            run(&folder, &format!("plan --platform 0.8 --format {format} --against ./before after"))
                .ending(0);
        insta::assert_snapshot!(format!("plan-{format}"), printed.out);
    }
    run(&folder, "plan --exit-code --against ./before after").ending(1);
    assert_eq!(run(&folder, "plan --exit-code --against ./after after").ending(0).out, "No changes.\n");

    run(&folder, "schema --out schemas").ending(0);
    let schema =
        std::fs::read_to_string(folder.path("schemas/blanketops-plan.json")).unwrap().parse().unwrap();
    let mut plan = run(&folder, "plan --platform 0.8 --format json --against ./before after").json();
    assert!(jsonschema::is_valid(&schema, &plan));
    plan["clusters"][0]["effects"][0]["action"] = "destroy".into();
    assert!(!jsonschema::is_valid(&schema, &plan));
}

#[test]
fn what_cannot_be_read_is_never_a_removal() {
    let unit = shop("serviceunit", &[]);
    for (old, new, rule) in [
        ("size: 2", "size: [2", "syntax"),
        ("kind: ServiceUnit", "kind: ServiceUint", "unknown-kind"),
        ("name: shop-api", "name: [shop-api]", "wrong-type"),
        ("apiVersion", "apiVersoin", "apiVersion"),
    ] {
        let broken = shop("serviceunit", &[(old, new)]);
        for folder in [between(&unit, &broken), between(&broken, &unit)] {
            let refused = run(&folder, "plan --against ./before after").ending(1);
            assert!(refused.out.is_empty() && refused.err.contains(rule), "{refused:?}");
        }
    }
    let invalid = between(&unit, &shop("serviceunit", &[("size: 2", "size: two")]));
    assert!(run(&invalid, "plan --against ./before after").ending(0).out.contains("2 → \"two\""));
}

#[test]
fn markdown_keeps_text_as_text_and_fits_in_a_comment() {
    let hostile =
        "annotations: {note: \"```\\n<img src=x> @team https://bot:hunter2@example.com\"}\n  name: shop-api";
    let unit = shop("serviceunit", &[("name: shop-api", hostile)]);
    let many: String = (0..900)
        .map(|n| format!("---\n{}", unit.replace("name: shop-api", &format!("name: unit-{n}"))))
        .collect();
    let comment = run(&between("", &many), "plan --format markdown --against ./before after").ending(0).out;
    assert!(comment.len() < 65_536 && comment.contains("<details>") && comment.contains("This leaves out"));
    assert!(
        comment.starts_with("**Plan: 900 to add, 0 to change, 0 to remove.**\n")
            && !comment.contains("hunter2")
    );
    let outside: String = comment.split("````").step_by(2).collect();
    assert!(!outside.contains("img") && !outside.contains('@'), "{outside}");
}

#[test]
fn status_names_a_refusal() {
    let folder = Scratch::shop();
    assert!(run(&folder, "status --platform 0.8").ending(0).out.contains("`strategy` has no default"));
    assert!(!run(&folder, "status --platform none").ending(0).out.contains("strategy"));
}

#[test]
fn an_entry_that_is_inserted_is_one_field_and_an_unreadable_spelling_is_a_change() {
    let with_units = |units: &str| shop("deployment", &[("\n      - shop-api", &format!(" [{units}]"))]);
    let folder = between(&with_units("b, c, e"), &with_units("a, b, c, d, e"));
    let inserted =
        |index, name: &str| [format!("spec.contract.serviceUnits[{index}]").into(), Value::Null, name.into()];
    assert_eq!(changes(&folder, "before", "after")[0].1, [inserted(0, "a"), inserted(3, "d")]);

    let folder = between(&shop("package", &[]), "");
    folder.write("after/all.yaml", run(&folder, "convert --platform 0.8 before/all.yaml").ending(0).out);
    run(&folder, "plan --exit-code --against ./before after").ending(0);
    run(&folder, "plan --exit-code --platform 0.8 --against ./before after").ending(1);
}

#[test]
fn effects_follow_the_fate_and_a_shared_github_repository_is_named() {
    let plan = |finalizers: &str, name: &str| {
        let application = |name: &str, cluster: &str| {
            format!(
                "---\n{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: {name}, namespace: argocd, finalizers: [{finalizers}]}}, \
                 spec: {{destination: {{name: {cluster}}}, source: {{repoURL: 'https://git.example.com/a/b.git', path: shop}}}}}}\n"
            )
        };
        let rollout = shop(
            "deployment",
            &[(
                "runtime:",
                "strategy: Rolling\n    gitOwner: example-org\n    manifestsRepo: {url: 'https://git.example.com/a/c.git'}\n    runtime:",
            )],
        );
        let label = "namespace: dev\n  labels: {environments.blanketops.dev/name: shop, environments.blanketops.dev/type: dev}";
        let unit = shop(
            "serviceunit",
            &[("build\n    buildRef:\n      name: shop-build", "static\n    image: shop:v1")],
        );
        let resources = format!("{rollout}---\n{unit}").replace("namespace: dev", label);
        let folder = Scratch::empty();
        for (side, own) in [("before", "dev"), ("after", name)] {
            folder
                .write(&format!("{side}/apps.yaml"), application(own, "dev") + &application("prod", "prod"));
            folder.write(&format!("{side}/shop/all.yaml"), &resources);
        }
        run(&folder, "plan --platform 0.8 --against ./before after").ending(0).out
    };
    insta::assert_snapshot!("plan-replace", plan("resources-finalizer.argocd.argoproj.io", "next"));
    insta::assert_snapshot!("plan-move", plan("", "next"));
}
