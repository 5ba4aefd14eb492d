//! Holds each invariant's paths and spellings to the message that it is about.

use super::{Test, of};
use crate::{
    model::{
        reflect::{MessageTable, Type},
        resource::{ResourceType, Version},
    },
    syntax::Source,
    validation::{Validate, update::IMMUTABLE},
};

fn collect(table: &'static MessageTable, tables: &mut Vec<&'static MessageTable>) {
    tables.push(table);
    table.fields.iter().filter_map(|field| field.message()).for_each(|inner| collect(inner, tables));
}

/// Every message, in the version that has all its fields.
fn tables() -> Vec<&'static MessageTable> {
    let mut tables = Vec::new();
    ResourceType::all().for_each(|of_type| collect(of_type.table.widest, &mut tables));
    #[cfg(feature = "strata")]
    for shape in crate::model::record::Manifest::shapes() {
        collect(shape.message().table(), &mut tables);
    }
    tables
}

/// One of the spellings is enough, as a state may serve two messages.
#[track_caller]
fn assert_resolves(table: &MessageTable, path: &str, spellings: &[&str]) {
    let field = table.field_at(path).unwrap_or_else(|| panic!("{} has no {path}", table.name));
    let is_value = |spelling: &&str| match field.element {
        Type::Enum(values) => values.number(spelling).is_some(),
        Type::Bool => spelling.parse::<bool>().is_ok(),
        element => matches!(element, Type::Text),
    };
    assert!(spellings.is_empty() || spellings.iter().any(is_value), "{path} is never {spellings:?}");
}

#[test]
fn every_path_and_spelling_resolves() {
    for table in tables() {
        for state in of(table).forbidden {
            assert_resolves(table, state.at, &[]);
            for test in state.when {
                match *test {
                    Test::Is(path, spellings) => assert_resolves(table, path, spellings),
                    Test::IsNot(path, spelling) => assert_resolves(table, path, &[spelling]),
                    _ => assert_resolves(table, test.path(), &[]),
                }
            }
        }
    }
    for rule in &IMMUTABLE {
        assert_resolves(rule.kind.in_version(Version::V1alpha1).table, rule.path, &[]);
    }
    for of_type in ResourceType::all() {
        of_type.columns.iter().for_each(|(_, path)| assert_resolves(of_type.table, path, &[]));
    }
}

/// Each case has one mistake, and is written without a look at the state that it should meet.
#[test]
fn each_forbidden_state_has_a_case() {
    let cases = include_str!("../../../tests/fixtures/forbidden-states.yaml");
    let source = Source::new(cases);
    let mut met = Vec::new();
    for document in source.documents() {
        let expected = document.tree.text_at("expect").expect("each case says what it expects");
        let violations = match (document.resource(), &document.content) {
            (Some(resource), _) => resource.violations(),
            #[cfg(feature = "strata")]
            (_, crate::manifest::Content::Record(manifest)) => manifest.violations(),
            _ => continue,
        };
        let mistakes =
            violations.iter().filter(|found| found.rule != crate::diagnostic::Rule::DeprecatedField);
        let found: Vec<_> = mistakes.map(|found| format!("{} {}", found.rule, found.path)).collect();
        assert_eq!(found, [expected]);
        met.extend(violations);
    }
    for state in tables().into_iter().flat_map(|table| of(table).forbidden) {
        let is_it = |found: &crate::diagnostic::Violation| {
            found.message == state.message && found.path.to_string().ends_with(state.at)
        };
        assert!(met.iter().any(is_it), "no case meets: {}", state.message);
    }
}
