//! The settings file, a team's rules and baselines.

use testkit::{Scratch, shop};

use crate::run;

fn with_rule(require: &str, more: &str) -> Scratch {
    let folder = Scratch::shop();
    folder.write("blanketops.toml", format!("[[rule]]\nname = 'ours'\nkinds = ['ServiceUnit']\nrequire = \"{require}\"\nmessage = 'no'\n{more}"));
    folder
}

#[test]
fn a_mistake_in_the_settings_has_its_place() {
    let rule = "[[rule]]\nkinds = ['Route']\nmessage = ''\n";
    for (text, expected) in [
        ("\ncompleet = true", ":2:1: `compleet` is not known here: did you mean `complete`?"),
        ("ignore = ['requird']", "did you mean `required`?"),
        ("platform = '9'", ":1:12: "),
        ("complete = 'yes'", ":1:12: "),
        ("[[chart]]\npath = 'none'", ":2:8: there is no file"),
        (&format!("{rule}name = 'required'\nrequire = 'true'"), "a built-in rule has that name"),
        (&format!("{rule}name = 'ours'\nrequire = '1 >='"), ":5:11: in the rule `ours`"),
    ] {
        let ran = run(&Scratch::with(&[("blanketops.toml", text)]), "check").ending(2);
        assert!(ran.err.contains(expected), "{text}: {}", ran.err);
    }
}

#[test]
fn flags_override_the_file() {
    let folder = Scratch::with(&[
        ("route.yaml", shop("route", &[])),
        ("blanketops.toml", "complete = true".to_owned()),
    ]);
    assert!(run(&folder, "check --statistics").ending(1).out.contains("1  error    missing-reference"));
    run(&folder, "check --no-complete").ending(0);
    run(&folder, "check --no-config .").ending(0);
    folder.write("blanketops.toml", "complete = true\n[per-path-ignores]\n'*.yaml' = ['missing-reference']");
    assert!(run(&folder, "check").ending(0).out.contains("1 valid"));
}

#[test]
fn a_team_rule_has_the_cel_of_kubernetes() {
    for require in [
        "object.spec.contract.size + 1 == 3",
        "environment != null && environment.metadata.name.split('-')[0] == 'shop'",
        "object.spec.contract.?image.orValue('') == '' && !has(object.status)",
        "[1].all(one, object.metadata.?labels.?b.orValue(1) == one) && object.?spec.?contract.?size.orValue(0) == 2",
    ] {
        run(&with_rule(require, ""), "check").ending(0);
    }
    let folder = with_rule("false", "path = 'spec.contract.size'");
    assert!(
        run(&folder, "check --format concise")
            .ending(1)
            .out
            .contains(": error[ours]: spec.contract.size: no\n")
    );
    assert!(run(&folder, "explain ours").ending(0).out.contains("require  false"));
    run(&folder, "check --ignore ours").ending(0);
    for require in ["object.spec.contract.image == 'a'", "object.spec.contract.size"] {
        assert!(
            run(&with_rule(require, "severity = 'warning'"), "check")
                .ending(1)
                .out
                .contains("could not be evaluated")
        );
    }
}

#[test]
fn a_baseline_holds_only_what_was_read() {
    let folder = Scratch::with(&[
        ("unit.yaml", shop("serviceunit", &[("size: 2", "size: -77")])),
        ("broken.yaml", shop("route", &[("spec:", "spec: [")])),
        ("blanketops.toml", "platform = 'none'".to_owned()),
    ]);
    assert!(
        run(&folder, "check --write-baseline known.json .")
            .ending(0)
            .err
            .contains("`syntax` is not recorded")
    );
    run(&folder, "check --write-baseline known.json .").ending(0);
    assert!(run(&folder, "check --write-baseline unit.yaml .").ending(2).err.contains("not overwritten"));
    assert!(!std::fs::read_to_string(folder.path("known.json")).unwrap().contains("77"));
    let summary = &run(&folder, "check --baseline known.json --format json .").ending(1).json()["summary"];
    assert_eq!([&summary["errors"], &summary["baselined"], &summary["valid"]], [1, 2, 1]);
    folder.write("unit.yaml", shop("serviceunit", &[]));
    assert!(
        run(&folder, "check --baseline known.json unit.yaml").ending(0).err.contains("no longer matches")
    );
    folder.write("known.json", "{\"version\": 3}");
    assert!(run(&folder, "check --baseline known.json .").ending(2).err.contains("format version 3"));
}

#[test]
fn what_an_api_server_would_refuse_or_no_kind_has_is_declined() {
    for (require, reason) in [
        ("object.spec.contract.sise > 1", "did you mean `size`"),
        ("object.spec.contract.type in ['statik']", "did you mean `static`"),
        ("request.name == 'a'", "`request` is no variable"),
        ("[2, 1].sort() == [1, 2]", "`sort` is no method"),
        ("1 != 'a'", "does not take (int, string)"),
        ("1", "true or false"),
        (&"(".repeat(4000), "does not compile"),
    ] {
        let said = run(&with_rule(require, ""), "check").ending(2).err;
        assert!(said.contains("blanketops.toml:") && said.contains(reason), "{said}");
    }
}

#[test]
fn an_expression_that_explodes_runs_out_of_budget() {
    let doubled = |step: &str| format!("['aaaaaaaaaa']{}", format!(".map(v, {step})").repeat(30));
    let nested = "[1, 2, 3, 4, 5, 6, 7, 8, 9].all(v, ".repeat(9) + "true" + &")".repeat(9);
    for require in
        [format!("size({}) == 0", doubled("v + v")), format!("{0} == {0}", doubled("[v, v]")), nested]
    {
        assert!(
            run(&with_rule(&require, ""), "check")
                .ending(1)
                .out
                .contains("more steps than an API server allows")
        );
    }
}
