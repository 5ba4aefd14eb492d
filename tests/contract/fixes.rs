//! Which findings have a fix, and which bytes it changes.

use blanketops_contract::{
    check::{Checker, Fix, Role, TextEdit},
    manifest::Source,
};
use testkit::{edited, shop};

/// The text after the safe fixes, and after the guesses too.
pub fn fixed(checker: &Checker, text: &str, role: Role) -> [String; 2] {
    [false, true].map(|takes_guesses| {
        let mut inputs = [checker.read("", Source::new(text), role)];
        checker.fix(&mut inputs, |_, fix| fix.is_safe || takes_guesses);
        let left = checker.report(&inputs);
        let offered = left
            .entries
            .iter()
            .filter_map(|entry| entry.fix.as_ref())
            .find(|fix| fix.is_safe || takes_guesses);
        assert_eq!(offered, None, "this is offered, and does not apply to:\n{}", inputs[0].text());
        inputs[0].text().to_owned()
    })
}

/// The kind, a text of the test shop, what was written for it, and what that becomes.
type Case = (&'static str, &'static str, &'static str, &'static str);

fn outcome((kind, right, written, mended): Case) -> (String, String, [String; 2]) {
    let broken = shop(kind, &[(right, written)]);
    (broken.clone(), shop(kind, &[(right, mended)]), fixed(&Checker::new(), &broken, Role::Named))
}

#[test]
fn a_safe_fix_changes_only_the_bytes_at_fault() {
    for case in [
        ("environment", "v1.4.0", "1.10  # next", "\"1.10\"  # next"),
        ("environment", "branch: main", "branch: 0x1F", "branch: \"0x1F\""),
        ("environment", "namespace: dev", "labels: {a: yes, b: 1}", "labels: {a: \"yes\", b: \"1\"}"),
        ("serviceunit", "size: 2", "size:   '2'", "size:   2"),
        ("serviceunit", "size: 2", "size: &unused '2'", "size: &unused 2"),
        ("serviceunit", "containerPort", "'container-port'", "'containerPort'"),
        ("serviceunit", "type: build", "Type: \"BUILD\"", "type: \"build\""),
        ("serviceunit", "type: build", "type: SERVICE_UNIT_TYPE_BUILD", "type: build"),
        ("serviceunit", "kind: ServiceUnit", "kind: serviceunit", "kind: ServiceUnit"),
        ("serviceunit", "    size: 2", "\tsize: 2", "    size: 2"),
        ("serviceunit", "    size: 2", "\tsize:\t\"2\"\t# a\ttab", "    size: 2\t# a\ttab"),
        ("route", "tlsEnabled: true", "tls_enabled: \"True\"", "tlsEnabled: true"),
        ("domain", "720h", "'4w2d'", "'720h'"),
        (
            "gitrepository",
            "  - events: [push, pull_request]",
            "  events: [Push]  # why",
            "- events: [push]  # why",
        ),
        (
            "gitrepository",
            "\n      - events: [push, pull_request]",
            " {events: [push]}",
            " [{events: [push]}]",
        ),
        (
            "serviceunit",
            "namespace: dev\nspec",
            "annotations: {a: '{{ b }}'}\nSpec",
            "annotations: {a: '{{ b }}'}\nspec",
        ),
    ] {
        let (broken, mended, results) = outcome(case);
        assert_eq!(results, [mended.clone(), mended], "{broken}");
    }
}

#[test]
fn a_guess_is_applied_only_when_asked() {
    for case in [
        ("serviceunit", "size", "sise", "size"),
        ("environment", "development", "prod", "production"),
        ("serviceunit", "type: build", "type: '!build'", "type: 'build'"),
    ] {
        let (broken, mended, results) = outcome(case);
        assert_eq!(results, [broken, mended]);
    }
    let broken = edited(&testkit::whole_shop(), &[("name: shop-api", "name: shop-apo")]);
    assert_eq!(fixed(&Checker::new(), &broken, Role::Named), [broken, testkit::whole_shop()]);
}

#[test]
fn what_could_cost_something_gets_no_fix() {
    for (kind, right, written) in [
        ("serviceunit", "size: 2", "size: &n '2'\n    appType2: *n"),
        ("serviceunit", "    size: 2", "    zzz: &n '2'\n    size: *n"),
        ("serviceunit", "    size: 2", "    zzz: &shared {size: '2'}\n    <<: *shared"),
        ("serviceunit", "size: 2", "size: !!str 2"),
        ("serviceunit", "size: 2", "size: |-\n      2"),
        ("serviceunit", "size: 2", "size: '010'"),
        ("serviceunit", "size: 2", "size: 2\n    Size: 3"),
        ("serviceunit", "size: 2", "size: 1\n    size: '2'"),
        ("serviceunit", "size: 2", "size: '2'\n    zzz: '{{ .Values.a }}'"),
        ("serviceunit", "size: 2", "size: '2'  #@ data.values.size"),
        ("serviceunit", "type: build", "type: ${BUILD}"),
        ("serviceunit", "spec:", "sops: {}\nSpec:"),
        ("build", "    policy:", "    githubevent: a\n    policy:"),
        ("build", "    policy:", "    params: {a: b}\n    policy:"),
        ("environment", "    branch: main", "    description: |\n\t\t\ttext\n    branch: main"),
    ] {
        let (broken, _, results) = outcome((kind, right, written, written));
        assert_eq!(results, [broken.clone(), broken]);
    }
}

#[test]
fn a_file_indented_with_tabs_and_a_patch_are_fixed() {
    let checker = Checker::new();
    let right = shop("serviceunit", &[]);
    assert_eq!(fixed(&checker, &right.replace("  ", "\t"), Role::Named)[0], right);

    let patch = "apiVersion: environments.blanketops.dev/v1alpha1\nkind: ServiceUnit\nspec: {contract: {Size: '3'}}\n";
    assert_eq!(fixed(&checker, patch, Role::Fragment)[0], patch.replace("Size: '3'", "size: 3"));
}

#[test]
fn two_missing_labels_are_added_in_one_round() {
    let checker = Checker::new().platform("0.8".parse::<blanketops_contract::Release>().unwrap());
    let both = "    environments.blanketops.dev/name: shop-main\n    environments.blanketops.dev/type: dev\n";
    for (labels, line_end) in [("", "\n"), ("", "\r\n"), ("  labels:\n    team: a\n", "\n")] {
        let deployment = shop("deployment", &[("spec:\n", &format!("{labels}spec:\n"))]);
        let text = format!("{}---\n{deployment}", shop("environment", &[])).replace('\n', line_end);
        let inputs = [checker.read("", Source::new(&text), Role::Named)];
        let entries = checker.report(&inputs).entries;
        let of_labels = entries.iter().filter(|entry| entry.violation.rule_name() == "environment-label");
        let fixes: Vec<_> = of_labels.filter_map(|entry| entry.fix.as_deref()).collect();

        // A fix that comes twice is made once.
        let applicable = inputs[0].applicable(fixes.iter().chain(&fixes).copied());
        assert_eq!(applicable.len(), fixes.len());
        let after = TextEdit::applied(&Fix::combined_edits(applicable), &text).unwrap();
        let expected = format!("{}{both}spec:", if labels.is_empty() { "dev\n  labels:\n" } else { labels });
        assert!(after.contains(&expected.replace('\n', line_end)), "{after}");
    }
}

#[test]
fn a_release_gets_its_spellings_defaults_and_labels() {
    for release in blanketops_contract::Release::ALL {
        let checker = Checker::new().platform(*release);
        let commented = testkit::whole_shop().replace('\n', "  # why\n");
        let [safe, all] = fixed(&checker, &commented, Role::Named);
        assert_eq!(safe.contains("packageName"), matches!(release.name(), "0.7" | "0.8"));
        assert_eq!(all.matches("# why").count(), commented.matches("# why").count());
        assert!(safe.contains("  labels:\n    environments.blanketops.dev/name: shop-main\n"), "{safe}");

        let inputs = [checker.read("", Source::new(&all), Role::Named)];
        for entry in checker.report(&inputs).entries {
            let says = entry.violation.to_string();
            assert!(
                !says.contains("convert --platform") && !says.contains("has no default"),
                "{release}: {says}"
            );
            assert!(
                !says.contains("without the label `environments.blanketops.dev/name`")
                    || says.contains("provisioned"),
                "{says}"
            );
        }
    }
}
