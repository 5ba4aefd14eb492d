//! A flood of mistakes gives a report of a bounded size. `cargo mage bench` measures time and memory.

use blanketops_contract::{
    Rule,
    check::{Checker, Report, Role},
    manifest::Source,
};
use testkit::shop;

fn with_report<T>(checker: Checker, text: &str, look: impl FnOnce(Report<'_>) -> T) -> T {
    let inputs = [checker.read("input", Source::new(text), Role::Named)];
    look(checker.ignore([Rule::MissingReference]).report(&inputs))
}

fn flood(entry: &str, count: usize) -> String {
    shop("gitrepository", &[("[push, pull_request]", &format!("[{}]", vec![entry; count].join(",")))])
}

#[test]
fn a_document_lists_a_thousand_findings_and_counts_the_rest() {
    for (entry, more) in [("1", "2000 more errors"), ("''", "2001 more errors")] {
        with_report(Checker::new(), &flood(entry, 3000), |report| {
            let notice = &report.entries.last().unwrap().violation;
            assert_eq!((report.entries.len(), report.summary.invalid, notice.rule), (1001, 1, Rule::Limit));
            assert!(notice.message.contains(more) && notice.is_error(), "{notice}");
        });
    }
}

#[test]
fn neither_warnings_nor_a_silenced_rule_crowd_an_error_out() {
    let keys: String = (0..3000).map(|n| format!("  k{n}: 1\n")).collect();
    let warned = shop("route", &[("spec:", &format!("status:\n{keys}spec:")), ("path: /", "pth: /")]);
    let silenced = flood("1", 3000) + "    pth: /\n";
    for (checker, text) in [(Checker::new(), warned), (Checker::new().ignore([Rule::WrongType]), silenced)] {
        with_report(checker, &text, |report| {
            assert!(report.entries.iter().any(|entry| entry.violation.path == "spec.contract.pth"));
        });
    }
}

#[test]
fn a_small_input_holds_little_however_many_documents_are_flooded() {
    let aliased = format!("[&w {{events: [{}]}}{}]", vec!["1"; 32].join(","), ",*w".repeat(31));
    let document =
        shop("gitrepository", &[("\n      - events: [push, pull_request]", &format!(" {aliased}"))]);
    let text: String =
        (0..200).map(|n| format!("---\n{}", document.replace("shop-source", &format!("r{n}")))).collect();
    with_report(Checker::new(), &text, |report| {
        assert!(report.entries.len() < 100_000 && report.summary.invalid == 200, "{:?}", report.summary);
        assert!(report.entries.iter().any(|entry| entry.violation.message.starts_with("this input has")));
    });
}

#[test]
fn sarif_keeps_within_what_github_takes() {
    let text = "a: [\n---\n".repeat(25_010);
    let mut sarif = Vec::new();
    with_report(Checker::new(), &text, |report| report.write_sarif(&mut sarif)).unwrap();
    let run = &serde_json::from_slice::<serde_json::Value>(&sarif).unwrap()["runs"][0];
    assert_eq!(run["results"].as_array().unwrap().len(), 25_000);
    assert!(run["invocations"].to_string().contains("10 more results"));
}

#[test]
fn a_mapping_too_dense_to_hold_is_refused() {
    let text = format!("{{{}\"a\":1}}", "\"a\":1,".repeat(1_000_000));
    assert_eq!(Source::new(&text).documents().next().unwrap().problems()[0].violation.rule, Rule::Limit);
}

#[test]
fn what_is_dropped_is_named_in_full() {
    let text = flood("1", 3000);
    let source = Source::new(&text);
    let mut document = source.documents().next().unwrap();
    assert_eq!((document.problems().len(), document.drop_unheld().len()), (1001, 3000));
}
