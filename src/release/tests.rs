//! Holds each fact's paths and values to the protos, under either spelling.

use super::{
    Release,
    generated::Input,
    spellings,
    table::{FactPlace, When},
};
use crate::model::{
    reflect::Type,
    resource::{Kind, Version},
};

#[track_caller]
fn assert_resolves(kind: Kind, path: &str, value: Option<&str>) {
    let respelled = spellings::of(kind).find_map(|spelling| {
        let rest =
            path.strip_prefix(spelling.other).filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
        Some(format!("{}{rest}", spelling.contract))
    });
    let field =
        |path: &str| kind.in_version(Version::V1alpha1).table.field_at(&format!("spec.contract.{path}"));
    let field = field(path).or_else(|| field(&respelled?)).unwrap_or_else(|| panic!("{kind} has no {path}"));
    let is_value = |value: &str| match field.element {
        Type::Enum(values) => value.is_empty() || values.number(value).is_some(),
        Type::Bool => value.parse::<bool>().is_ok(),
        element => matches!(element, Type::Text),
    };
    assert!(value.is_none_or(is_value), "{kind}'s {path} is never {value:?}");
}

#[track_caller]
fn assert_holds_names(kind: Kind, when: When) {
    match when {
        When::Is(path, value) | When::IsNot(path, value) | When::Unless(path, value) => {
            assert_resolves(kind, path, Some(value))
        }
        When::Differ(one, other) => {
            [one, other].into_iter().for_each(|path| assert_resolves(kind, path, None))
        }
        When::Set(path)
        | When::Unset(path)
        | When::Present(path)
        | When::Absent(path)
        | When::Blank(path)
        | When::Null(path)
        | When::Has(path, _)
        | When::LongerThan(path, _)
        | When::IsNotTheName(path)
        | When::IsNotTheOverlay(path) => assert_resolves(kind, path, None),
        When::NameIsNoLabel
        | When::IsNotTheSensors
        | When::NameBeginsWithADigit
        | When::LacksLabel(_)
        | When::VersionIsNot(_)
        | When::InSet(_) => {}
    }
}

#[test]
fn every_path_and_value_resolves() {
    for (fact, &kind) in Release::ALL
        .iter()
        .flat_map(|release| release.facts())
        .flat_map(|fact| fact.kinds.iter().map(move |kind| (fact, kind)))
    {
        if let FactPlace::Field(path) = fact.at {
            assert_resolves(kind, path, None);
        }
        fact.when.iter().for_each(|&when| assert_holds_names(kind, when));
    }
    for row in Release::ALL.iter().flat_map(|release| release.0.generates).copied().flatten() {
        row.when.iter().for_each(|&when| assert_holds_names(row.source, when));
        for input in row.inputs {
            match *input {
                Input::Field(path) | Input::TurningOn(path) => assert_resolves(row.source, path, None),
                Input::OfUnit(path) => assert_resolves(Kind::ServiceUnit, path, None),
                Input::Namespace | Input::Events => {}
            }
        }
    }
    for spelling in Kind::ALL.iter().flat_map(|&kind| spellings::of(kind)) {
        assert_resolves(spelling.kind, spelling.contract, None);
    }
    for &(kind, path) in Release::ALL.iter().flat_map(|release| release.0.lacks_defaults) {
        assert_resolves(kind, path, None);
    }
}
