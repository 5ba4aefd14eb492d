//! The field rules and the invariants, as validations.

use super::{
    draft::{Case, Draft},
    operand::{Operand, list_of, literal},
    values,
    variables::before,
};
use crate::{
    diagnostic::{FieldPath, Rule, Severity, Trail, Violation, text::one_of},
    model::{
        reflect::{Field, MessageTable, Section, Shape, Type},
        resource::Version,
    },
    schema::cel,
    validation::{fields::missing, invariants},
};

impl Draft<'_> {
    /// The server has its own rules for the metadata, and drops the status of a resource that is applied.
    pub fn resource(&mut self) {
        let object = self.object();
        let table = self.kind.in_version(Version::V1alpha1).table;
        self.inside(&object, "map", |draft| {
            draft
                .only_keys(&object, table.fields.iter().map(|field| field.key).chain(["apiVersion", "kind"]));
            table.field("spec").into_iter().for_each(|spec| draft.field(&object, spec));
        });
    }

    fn message(&mut self, message: &Operand, table: &'static MessageTable) {
        let spellings = self.spellings_beyond_the_protos(message);
        let keys = table.fields.iter().map(|field| field.key);
        self.only_keys(message, keys.chain(spellings.iter().map(|spelling| spelling.other)));
        for field in table.fields {
            match spellings.iter().find(|spelling| spelling.contract == field.key) {
                Some(spelling) => self.field_with_two_keys(message, field, spelling),
                None => self.field(message, field),
            }
        }
        if let Some(runtimes) = self.checker.validator.runtimes_of(table) {
            let runtime = self.child(message, "runtime");
            let test = format!("!{} || {runtime} in {}", runtime.is_set(), list_of(runtimes.clone()));
            self.require(&runtime, &test, Rule::UnsupportedRuntime, format!("use {}", one_of(runtimes)));
        }
        self.invariants(message, table);
    }

    pub fn only_keys<'k>(&mut self, message: &Operand, keys: impl IntoIterator<Item = &'k str>) {
        let keys: Vec<_> = keys.into_iter().collect();
        let known = list_of(keys.iter().copied());
        let violation = Violation::new(Rule::UnknownField, FieldPath::default(), "there is no such field")
            .with_help(format!("use {}", one_of(keys)));
        if message.loops.is_empty() {
            return self.refuse_other_keys(message, &known, &violation);
        }
        let was_there = message.was(
            &format!("{message}[key]"),
            &format!("type({message}) == map && key in {message} && {message}[key] == kept"),
        );
        let is_taken = format!("key in {known} || {was_there}");
        let test = format!("type({message}) != map || {message}.all(key, {is_taken})");
        let first_unknown = format!("{message}.filter(key, !({is_taken}))[0]");
        let dot = literal(&message.path_to("")[message.path.len()..]);
        self.require_always(message, &test, Some(&format!("{dot} + string({first_unknown})")), violation);
    }

    fn invariants(&mut self, message: &Operand, table: &'static MessageTable) {
        for state in invariants::of(table).forbidden {
            let is_applied = state.rule.severity() == Severity::Error
                && (self.checker.validator.releases.is_none() || !state.is_about_two_spellings());
            let Some(tests) = state.tests_in(table).filter(|_| is_applied) else { continue };
            let mut conditions = vec![message.is("map")];
            for (test, field) in tests {
                let value = self.at(message, test.path());
                let or_zero = format!("({value} == null ? dyn({}) : {value})", cel::zero(field));
                conditions.push(cel::holds(test, field, &or_zero, &value.is_set()));
            }
            let violation =
                Violation::new(state.rule, FieldPath::default(), state.message).with_help(state.help);
            let at_fault = self.at(message, state.at);
            self.require_as(&at_fault, &format!("!({})", conditions.join(" && ")), violation);
        }
    }

    fn field(&mut self, message: &Operand, field: &'static Field) {
        let value = self.child(message, field.key);
        self.only_in_its_versions(message, field, &value);
        self.optional_field(&value, field);
        self.required(message, field, &value, &value.is_set());
    }

    pub fn required(&mut self, message: &Operand, field: &Field, value: &Operand, is_set: &str) {
        if field.required {
            // A release may read it under another key.
            let key = value.path.rsplit('.').next().unwrap_or(field.key);
            let mut violation = missing(field, &Trail::Root);
            violation.message = violation.message.replace(field.key, key);
            if value.loops.is_empty() && is_set == value.is_set() {
                // An equal value was unset too, so it is enough that its mapping was there.
                let was_missing = format!("{} && {}", value.is_unchanged(), message.before().is("map"));
                return self.require_always(value, &format!("{is_set} || {was_missing}"), None, violation);
            }
            self.require_as(value, &format!("type({message}) != map || {is_set}"), violation);
        }
    }

    fn only_in_its_versions(&mut self, message: &Operand, field: &Field, value: &Operand) {
        let versions_with = |path: &str| -> Vec<_> {
            let has_it = |version: &&Version| self.kind.in_version(**version).table.field_at(path).is_some();
            Version::ALL.iter().filter(has_it).map(|version| version.name()).collect()
        };
        let [above, own] =
            [message, value].map(|operand| versions_with(&operand.any_path().replace("[*]", "")));
        if own.len() < above.len() {
            let test =
                format!("!{} || request.kind.version in {}", message.has(field.key), list_of(own.clone()));
            self.require(value, &test, Rule::UnknownField, format!("only {} has this field", one_of(own)));
        }
    }

    pub fn optional_field(&mut self, value: &Operand, field: &'static Field) {
        let is_unset =
            (!value.loops.is_empty()).then(|| Case { holds: format!("{value} == null"), violation: None });
        if field.shape == Shape::List {
            let mut cases = Vec::from_iter(is_unset);
            cases.push(Case::new(format!("type({value}) != list"), Rule::WrongType, "write a list"));
            cases.extend(Section::Contract.max_items().map(|max| {
                Case::new(
                    format!("size({value}) > {max}"),
                    Rule::OutOfRange,
                    format!("the list may have {max} entries"),
                )
            }));
            self.judge(value, cases);
            return self.inside(value, "list", |draft| draft.entries(value, field));
        }
        self.judge(value, is_unset.into_iter().chain(values::cases(value, field)).collect());
        if let Some(table) = field.message() {
            self.inside(value, "map", |draft| draft.message(value, table));
        }
    }

    fn entries(&mut self, list: &Operand, field: &'static Field) {
        let entry = list.entry();
        if let Type::Enum(table) = field.element {
            // These lists are in lists, and the cost budget has room for one test of each entry.
            let test = format!("{entry} in {}", list_of(table.spellings()));
            return self.require(
                &entry,
                &test,
                Rule::UnsupportedValue,
                format!("use {}", one_of(table.spellings())),
            );
        }
        let mut cases = values::cases(&entry, field);
        cases.insert(1, Case::new(format!("{entry} == ''"), Rule::Required, "this entry is empty"));
        self.judge(&entry, cases);
        if let Some(table) = field.message() {
            self.message(&entry, table);
        }
        if field.unique {
            let name = if field.message().is_some() { self.child(&entry, "name") } else { entry.clone() };
            // Comparing two strings costs by their length, and a search in a list of one does not.
            let names = format!("{}.map({entry}, {name})", list.entries());
            let count = |names: &str| format!("size({names}.filter(name, name in one))");
            let is_no_news = format!("oldObject != null && {} <= {}", count("names"), count(&before(&names)));
            let test = format!(
                "[{names}].all(names, names.map(name, [name]).all(one, names.exists_one(name, name in one) || {is_no_news}))"
            );
            let violation =
                Violation::new(Rule::DuplicateEntry, FieldPath::default(), "an entry is listed twice");
            self.require_always(list, &test, None, violation);
        }
    }
}
