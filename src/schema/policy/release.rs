//! A release's refusals and spellings, as validations.

use super::{
    draft::Draft,
    operand::{Operand, is_single_message, list_of, literal},
};
use crate::{
    diagnostic::{FieldPath, Rule},
    model::{
        reflect::{Field, Shape},
        resource::{Kind, Version},
    },
    release::{
        REF_KEYS, Releases, sensor, spellings,
        table::{Between, FactPlace, Form, Spelling, When},
    },
};

const CONTRACT: &str = "spec.contract";

impl Draft<'_> {
    fn spellings(&self) -> impl Iterator<Item = &'static Spelling> + use<> {
        let has_release = !self.checker.validator.releases.is_none();
        spellings::of(self.kind).filter(move |_| has_release)
    }

    pub fn spellings_beyond_the_protos(&self, message: &Operand) -> Vec<&'static Spelling> {
        self.spellings().filter(|spelling| message.path == CONTRACT && !spelling.is_proto_field()).collect()
    }

    /// Whether the value under the other spelling is the one that counts.
    fn takes_other(&self, spelling: &Spelling, own: &Operand, other: &Operand) -> String {
        match self.checker.validator.releases.all_read_other(spelling) {
            true => format!("({} || !{})", other.is_set(), own.is_set()),
            false => format!("({} && !{})", other.is_set(), own.is_set()),
        }
    }

    /// The value of a field as the release's reader has it, from whichever key counts.
    pub fn as_read(&mut self, object: &Operand, value: Operand) -> Operand {
        let key = value.path.strip_prefix("spec.contract.").unwrap_or_default();
        let found = self.spellings().find(|spelling| [spelling.contract, spelling.other].contains(&key));
        let Some(spelling) = found else { return value };
        let contract = self.at(object, CONTRACT);
        let [own, other] = [spelling.contract, spelling.other].map(|key| self.at(&contract, key));
        let takes_other = self.takes_other(spelling, &own, &other);
        let expression = match (spelling.is_proto_field(), key == spelling.other) {
            (false, _) => format!("{takes_other} ? {other} : {own}"),
            (true, false) => format!("{takes_other} ? null : {own}"),
            (true, true) => format!("{takes_other} ? {other} : null"),
        };
        self.derive("read", &value, &expression)
    }

    fn derive(&mut self, prefix: &str, from: &Operand, expression: &str) -> Operand {
        let name = format!("{prefix}_{}", from.variable.as_deref().unwrap_or_default());
        self.declare(&name, expression, from.path.clone())
    }

    pub fn field_with_two_keys(&mut self, contract: &Operand, field: &'static Field, spelling: &Spelling) {
        let [own, other] = [spelling.contract, spelling.other].map(|key| self.child(contract, key));
        let takes_other = self.takes_other(spelling, &own, &other);
        let counted_own = self.derive(
            "counted",
            &own,
            &format!("{takes_other} && {} ? null : {own}", contract.has(spelling.other)),
        );
        let mut counted_other = self.derive("counted", &other, &format!("{takes_other} ? {other} : null"));
        if spelling.form == Form::TypedRef {
            self.typed_ref(&other);
            counted_other = self.with_plain_ref(&counted_other);
        }
        self.optional_field(&counted_own, field);
        self.optional_field(&counted_other, field);
        let read = self.checker.validator.releases.keys(spelling)[0];
        let wanted = if read == spelling.other { &other } else { &own };
        self.required(contract, field, wanted, &format!("{} || {}", own.is_set(), other.is_set()));
    }

    fn typed_ref(&mut self, repository: &Operand) {
        let typed = self.child(repository, "ref");
        let message = "write one of `branch`, `tag` or `commit`, as in `ref: {branch: main}`";
        self.require(&typed, &format!("{typed} == null || {}", typed.is("map")), Rule::WrongType, message);
        self.inside(&typed, "map", |draft| draft.only_keys(&typed, REF_KEYS));
        let are_set = REF_KEYS.map(|key| self.child(&typed, key).is_set()).join(", ");
        self.require(
            &typed,
            &format!("size([{are_set}].filter(set, set)) <= 1"),
            Rule::ConflictingFields,
            message,
        );
    }

    /// The same repository, whose `ref` reads as the string that the contract has.
    fn with_plain_ref(&mut self, repository: &Operand) -> Operand {
        let typed = self.child(repository, "ref");
        let [branch, tag, commit] = REF_KEYS.map(|key| self.child(&typed, key));
        let of_tag = format!("{} ? dyn('refs/tags/' + {tag}) : {tag}", tag.is("string"));
        let plain = format!("{} ? {branch} : {} ? ({of_tag}) : {commit}", branch.is_set(), tag.is_set());
        self.derive("plain", &typed, &plain);
        self.derive("plain", repository, &repository.code)
    }

    pub fn releases(&mut self) {
        let releases = self.checker.validator.releases;
        let object = self.object();
        let contract = self.at(&object, CONTRACT);
        for spelling in self.spellings() {
            let differ = self.differ(&contract, spelling);
            differ.into_iter().for_each(|test| self.forbid(&test, &releases.conflict(spelling)));
        }
        let kind = self.kind;
        // An Environment is its own, so this takes no other resource to see.
        if let Some(violation) = releases
            .violation_between(kind, Between::LabelNamesAnother)
            .filter(|found| found.is_error() && kind == Kind::Environment)
        {
            let label = self.at_path(&violation.path);
            let name = self.at(&object, "metadata.name");
            self.forbid(&format!("{} && {label} != {name}", label.is_set()), &violation);
        }
        for (fact, release) in
            releases.named().flat_map(|release| release.facts().map(move |fact| (fact, release)))
        {
            let violation = Releases::from(release).violation(fact, str::to_owned);
            if violation.is_error()
                && fact.kinds.contains(&kind)
                && let Some(tests) =
                    fact.when.iter().map(|&when| self.holds(&contract, when)).collect::<Option<Vec<_>>>()
            {
                // Another version keeps such a field in its conversion annotation.
                let is_everywhere = |when: &When| {
                    !when.rests_on_absence()
                        || kind.in_version(Version::V1).table.field_at(&when.path().to_string()).is_some()
                        || matches!(when, When::LacksLabel(_))
                };
                let applies = if fact.when.iter().all(is_everywhere) {
                    ""
                } else {
                    " && request.kind.version == 'v1alpha1'"
                };
                self.forbid(
                    &format!("{}{applies} && {}", contract.is("map"), tests.join(" && ")),
                    &violation,
                );
            }
        }
    }

    /// Whether both spellings are set, and say different things.
    fn differ(&mut self, contract: &Operand, spelling: &Spelling) -> Option<String> {
        let [own, other] = [spelling.contract, spelling.other].map(|key| self.at(contract, key));
        let field = self.kind.in_version(Version::V1alpha1).table.field_at(&own.path)?;
        let are_set = format!("{} && {}", own.is_set(), other.is_set());
        let agree = match spelling.form {
            Form::Same => format!("{} == {}", self.leaves(&own, field), self.leaves(&other, field)),
            Form::NameAndKey(key) => {
                format!(
                    "{} == {own} && {} == {}",
                    self.child(&other, "name"),
                    self.child(&other, "key"),
                    literal(key)
                )
            }
            Form::TypedRef => {
                let other = self.with_plain_ref(&other);
                let tests = field.message()?.fields.iter().map(|inner| {
                    let [own, other] = [&own, &other].map(|repository| self.child(repository, inner.key));
                    let is_same = format!("{} == {}", own.or_null(), other.or_null());
                    match inner.key {
                        "ref" => format!(
                            "({is_same} || {} && {own} == 'refs/heads/' + {other})",
                            other.is("string")
                        ),
                        _ => is_same,
                    }
                });
                let has_more =
                    format!("{} == {}", sets_unknown_key(&own, field), sets_unknown_key(&other, field));
                tests.chain([has_more]).collect::<Vec<_>>().join(" && ")
            }
        };
        Some(format!("{are_set} && !({agree})"))
    }

    /// A value that is equal for equal settings: neither the order of keys nor a blank value counts.
    fn leaves(&mut self, value: &Operand, field: &Field) -> String {
        let element = if field.shape == Shape::List { value.entry() } else { value.clone() };
        let mut inner: Vec<_> = (field.message().iter().flat_map(|table| table.fields))
            .map(|inner| {
                let child = self.child(&element, inner.key);
                self.leaves(&child, inner)
            })
            .collect();
        inner.extend(field.message().map(|_| format!("dyn{}", sets_unknown_key(&element, field))));
        match inner.join(", ") {
            all if is_single_message(field) => format!("dyn([{all}])"),
            all if !all.is_empty() => format!("dyn({}.map({element}, [{all}]))", value.entries()),
            _ => format!("dyn{}", value.or_null()),
        }
    }

    /// There is no test for a state that takes other resources to see, or that no release refuses.
    fn holds(&mut self, contract: &Operand, when: When) -> Option<String> {
        let mut read = |path: &'static str| {
            let (parent, key) = match path.rsplit_once('.') {
                Some((parent, key)) => (self.at(contract, parent), key),
                None => (contract.clone(), path),
            };
            let has_room = format!("({parent} == null || {})", parent.is("map"));
            (self.child(&parent, key), parent.has(key), has_room)
        };
        Some(match when {
            When::Set(path) => read(path).0.is_set(),
            When::Present(path) => read(path).1,
            When::Is(path, text) => format!("{} == {}", read(path).0, literal(text)),
            When::Unset(path) => {
                let (value, _, has_room) = read(path);
                format!("{has_room} && !{}", value.is_set())
            }
            When::Blank(path) => {
                let (value, is_there, _) = read(path);
                format!("{is_there} && ({value} == null || {value} == '')")
            }
            When::Null(path) => {
                let (value, is_there, _) = read(path);
                format!("{is_there} && {value} == null")
            }
            When::LacksLabel(_) => format!("!{}", self.at_path(&when.path()).is_set()),
            When::IsNotTheSensors => {
                let [namespace, label] =
                    [FieldPath::dotted("metadata.namespace"), FactPlace::Label(sensor::LABEL).path()]
                        .map(|path| self.at_path(&path));
                format!("({namespace} != {} || !{})", literal(sensor::NAMESPACE), label.is_set())
            }
            // The server has just served the request's version.
            When::VersionIsNot(_) => return None,
            When::Absent(_)
            | When::Differ(..)
            | When::Unless(..)
            | When::Has(..)
            | When::LongerThan(..)
            | When::IsNotTheName(_)
            | When::NameIsNoLabel
            | When::NameBeginsWithADigit
            | When::IsNot(..)
            | When::IsNotTheOverlay(_)
            | When::InSet(_) => return None,
        })
    }
}

fn sets_unknown_key(message: &Operand, field: &Field) -> String {
    let known = list_of(field.message().iter().flat_map(|table| table.fields).map(|inner| inner.key));
    let is_set = ["null", "''", "[]"].map(|blank| format!("{message}[key] != {blank}")).join(" && ");
    format!("(type({message}) == map && {message}.exists(key, !(key in {known}) && {is_set}))")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::Checker;

    #[test]
    fn every_error_of_one_resource_has_a_test() {
        let checker = Checker::new();
        let mut draft = Draft::new(Kind::Build, &checker);
        let contract = draft.object();
        for &release in crate::Release::ALL {
            for fact in release
                .facts()
                .filter(|fact| Releases::from(release).violation(fact, str::to_owned).is_error())
            {
                let has_test = |&when| {
                    matches!(when, When::InSet(_) | When::VersionIsNot(_))
                        || draft.holds(&contract, when).is_some()
                };
                assert!(fact.when.iter().all(has_test), "{}", fact.outcome);
            }
        }
    }
}
