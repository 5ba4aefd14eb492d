use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use testkit::{Scratch, shop};

use crate::{BINARY, pipe, run};

fn faulty_shop() -> Scratch {
    let folder = Scratch::shop();
    let origin = "  annotations: {config.kubernetes.io/origin: 'path: base/unit.yaml'}\n  namespace";
    folder.write(
        "deployment.yaml",
        shop("deployment", &[("kustomize\n", "kustomise\n"), ("- shop-api", "- shop-apy")]),
    );
    folder.write("serviceunit.yaml", shop("serviceunit", &[("  namespace", origin), ("    size: 2\n", "")]));
    folder.write("second, copy.yaml", shop("route", &[]));
    folder.write("torn.yaml", shop("domain", &[("    host", "\thost")]));
    folder
}

#[test]
fn each_format_of_a_faulty_shop() {
    for format in ["text", "json", "github"] {
        insta::assert_snapshot!(
            format,
            run(&faulty_shop(), &format!("check . --platform none --format {format}")).ending(1).out
        );
    }
}

#[test]
fn sarif_has_the_rules_and_both_places() {
    let log = run(&faulty_shop(), "check . --format sarif").ending(1).json();
    let run = &log["runs"][0];
    let version = &log["version"];
    let duplicate = run["results"]
        .as_array()
        .unwrap()
        .iter()
        .find(|result| result["ruleId"] == "duplicate-resource")
        .unwrap();
    assert_eq!(version, "2.1.0");
    assert_eq!(
        run["tool"]["driver"]["rules"][duplicate["ruleIndex"].as_u64().unwrap() as usize]["id"],
        "duplicate-resource"
    );
    insta::assert_snapshot!(format!("{duplicate:#}"));
}

#[test]
fn flags_decide_the_exit_status() {
    let route = shop("route", &[]);
    let nomad = shop("route", &[("kubernetes-container", "nomad")]);
    for (input, flags, status) in [
        (&*route, "", 0),
        (&route, "--deny-warnings", 1),
        (&route, "--complete", 1),
        (&route, "--complete --ignore missing-reference --ignore orphan-resource --deny-warnings", 0),
        (&nomad, "", 1),
        (&nomad, "--runtime ecs --runtime nomad", 0),
        (&route, "--runtime nomad", 1),
        ("a: b", "", 2),
        ("a: b", "--allow-empty", 0),
        (&route, "--ignore missing-refrence", 2),
        (&route, "--namespace Dev", 2),
        (&route, "--jobs 0", 2),
    ] {
        assert_eq!(pipe(input, &format!("check - --platform none {flags}")).status, status, "{flags}");
    }
}

#[test]
fn no_format_shows_a_credential() {
    let url = "git@git.example.com:example-org/shop-manifests.git";
    for secret in [
        "https://bot:hunter2@h/a",
        "https://hunter2hunter2hunter2@h/a",
        "\"https://bot\\x3ahunter2\\x40h/a\"",
        "[https://bot:hunter2@h/a]",
        "https://bot:hunter2@h/a: b: c",
        &format!("https://bot:{}@h/a", "hunter2".repeat(2000)),
    ] {
        let yaml = shop(
            "deployment",
            &[(url, secret), ("      ref: main", "      <<: {ref: a..b, cloneSecret: 'ssh://u:hunter2@h'}")],
        );
        for format in ["text", "json", "github", "sarif"] {
            let ran = pipe(
                yaml.replace("      cloneSecret: shop-git\n", ""),
                &format!("check - --format {format}"),
            )
            .ending(1);
            assert!(!(ran.out.clone() + &ran.err).contains("hunter"), "{}", ran.out);
        }
    }
}

#[test]
fn text_from_a_manifest_stays_text() {
    let hostile = r###""\e[2J\x9b\u202e\n::notice::a ##[error]b\"]; click""###;
    let text = testkit::whole_shop().replace("shop-build", hostile).replace("shop-main", hostile);
    let commands = [
        "check",
        "check --format json",
        "check --format github",
        "check --format sarif",
        "status",
        "secrets",
    ];
    for command in commands.into_iter().chain(["status --format mermaid"]) {
        let ran = pipe(&text, &format!("{command} -"));
        let all = ran.out + &ran.err;
        assert!(
            all.contains("notice") && !all.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !all.contains("##["),
            "{command}: {all}"
        );
        assert!(!all.lines().any(|line| line.trim_start().starts_with("::notice")), "{command}");
        assert!(!command.ends_with("mermaid") || !all.contains("]; click"), "{all}");
    }
    for command in ["convert -", "convert - --format json", "status - --format json"] {
        let out = pipe(&text, command).ending(0).out;
        assert!(
            out.contains("notice") && !out.contains(['\u{1b}', '\u{9b}', '\u{202e}']),
            "{command}: {out}"
        );
    }
    let unparsed = pipe(text + "# \u{9b}\n", "check -").ending(1).out;
    assert!(unparsed.contains("error[syntax]") && !unparsed.contains('\u{9b}'), "{unparsed}");
}

#[test]
fn a_long_line_is_shown_in_part_at_its_true_column() {
    let line = pipe(
        shop("route", &[("    path: /", &format!("    <<: {{path: /{}, runtme: a}}", "x".repeat(1000)))]),
        "check -",
    )
    .ending(1)
    .out;
    assert!(
        line.contains("<stdin>:9:1019\n") && line.lines().all(|line| line.chars().count() < 160),
        "{line}"
    );
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder =
        Scratch::with(&[("many.yaml", format!("---\n{}", shop("route", &[("path", "pth")])).repeat(1000))]);
    let mut child = folder
        .command(BINARY, "check --platform none .")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    assert!(
        BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap().starts_with("error")
    );
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(1), Vec::new()));
}
