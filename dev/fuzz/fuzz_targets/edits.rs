//! Fixes come to an end and keep every document, and a conversion in place has the data of a whole one.

#![no_main]

use blanketops_contract::{
    Release,
    check::{Checker, Role},
    manifest::Source,
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let release = Release::ALL[text.len() % Release::ALL.len()];
    let checker =
        if text.len().is_multiple_of(2) { Checker::new() } else { Checker::new().platform(release) };
    let readable =
        |text: &str| Source::new(text).documents().filter(|document| document.is_readable()).count();

    let mut inputs = [checker.read("input", Source::new(text), Role::Named)];
    checker.fix(&mut inputs, |_, fix| fix.is_safe);
    assert!(checker.fix(&mut inputs, |_, fix| fix.is_safe).is_empty(), "a second run changes it");
    assert!(readable(inputs[0].text()) >= readable(text), "a document is lost");

    let source = Source::new(text);
    let mut expected = Vec::new();
    let rewritten = source.rewritten(|document| {
        let _dropped = document.respell(release);
        expected.push(document.to_value().ok());
    });
    if let Ok(rewritten) = rewritten.as_deref().map(Source::new) {
        let mut found = Vec::new();
        rewritten.rewritten(|document| found.push(document.to_value().ok())).unwrap();
        assert_eq!(found, expected);
    }
});
