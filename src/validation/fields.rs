//! The rules that a field's proto gives it.

use std::collections::HashMap;

use super::{Walk, format};
use crate::{
    diagnostic::{
        Mark, Rule, Trail, Violation,
        text::{hidden_cause, one_of, placeholder_in, quoted},
    },
    model::{
        reflect::{EnumTable, Field, Format, Json, Section, Shape, Type, Value, View},
        time::{Duration, Timestamp},
    },
    syntax::json,
};

impl Walk<'_> {
    pub(super) fn field(
        &mut self,
        field: &'static Field,
        value: Value<'_>,
        section: Section,
        trail: &Trail<'_>,
    ) {
        match value {
            Value::Unset if field.required && !self.is_fragment => return self.report(missing(field, trail)),
            Value::Unset => return,
            Value::List(_) if !self.unread.is_empty() && self.unread.covers(&trail.to_path()) => return,
            Value::List(list) => {
                if let Some(max) = section.max_items().filter(|&max| list.count() > max) {
                    let message = format!("the list has {} entries, and may have {max}", list.count());
                    self.report(Violation::new(Rule::OutOfRange, trail.to_path(), message));
                }
                for (index, item) in value.items().enumerate() {
                    if item.is_set() || section == Section::Status || section == Section::Record {
                        self.value(field, item, section, &trail.index(index));
                    } else {
                        self.report(Violation::new(
                            Rule::Required,
                            trail.index(index).to_path(),
                            "this entry is empty",
                        ));
                    }
                }
                if field.unique {
                    self.repeats(value, list.count(), trail);
                }
            }
            Value::Map(map) => {
                let mut bytes = 0;
                map.each(&mut |key, item| {
                    bytes += key.len() + if let Value::Text(text) = item { text.len() } else { 0 };
                    if let Some(format) = field.key_format {
                        let earlier = self.listing.found.len();
                        self.text(key, Some(format), format.grammar().max_length, &trail.key(key));
                        self.listing.found[earlier..]
                            .iter_mut()
                            .for_each(|violation| violation.mark = Mark::Key);
                    }
                    self.value(field, item, section, &trail.key(key));
                });
                if let Some(max) = field.max_length.filter(|&max| bytes > max) {
                    let message =
                        format!("the keys and values have {bytes} bytes in all, and may have {max}");
                    self.report(Violation::new(Rule::OutOfRange, trail.to_path(), message));
                }
            }
            _ => self.value(field, value, section, trail),
        }
        if field.deprecated {
            let violation = Violation::new(
                Rule::DeprecatedField,
                trail.to_path(),
                format!("`{}` is deprecated", field.key),
            );
            self.report(Violation {
                help: field.replaced_by.map(|place| format!("use `{place}`")),
                ..violation.on_key()
            });
        }
    }

    fn value(&mut self, field: &'static Field, value: Value<'_>, section: Section, trail: &Trail<'_>) {
        let invalid = |message: &str| Violation::new(Rule::InvalidFormat, trail.to_path(), message);
        match (value, field.element) {
            (Value::Message(message), _) => self.message(message, section, trail),
            (Value::Text(text), Type::Json(_)) if !json::is_valid(text) => {
                self.report(invalid("the text is not JSON"))
            }
            (Value::Text(text), Type::Json(Json::Object)) if !text.trim_start().starts_with('{') => {
                self.report(invalid("the text is not a JSON object"));
            }
            (Value::Text(text), Type::Text) => {
                self.text(text, field.format, field.length_limit(section), trail)
            }
            (Value::Integer(integer), _) if !(field.range().0..=field.range().1).contains(&integer) => {
                self.report(field.out_of_range(integer, trail));
            }
            (Value::Enum(number), Type::Enum(table)) if table.spelling(number).is_none() => {
                self.report(unknown_number(table, number, section, trail));
            }
            (Value::Timestamp(time), _) if !time.is_valid() => {
                self.report(
                    invalid("the timestamp is not in the years 1 to 9999").with_help(Timestamp::DESCRIPTION),
                );
            }
            (Value::Duration(duration), _) if !duration.is_valid() || duration <= Duration::default() => {
                self.report(
                    invalid("the duration must be above zero and under 292 years")
                        .with_help(Duration::DESCRIPTION),
                );
            }
            _ => {}
        }
    }

    fn text(&mut self, text: &str, format: Option<Format>, max_length: Option<usize>, trail: &Trail<'_>) {
        let may_be_long = max_length.is_some_and(|max| text.len() > max);
        if may_be_long || format.is_some_and(|format| !format::is_clean(format, text)) {
            self.report_text_fault(text, format, max_length, trail);
        }
    }

    /// Reports the first fault, if there is one: a text with too many bytes may still have few enough characters.
    #[cold]
    fn report_text_fault(
        &mut self,
        text: &str,
        format: Option<Format>,
        max_length: Option<usize>,
        trail: &Trail<'_>,
    ) {
        if format.is_some_and(|format| format.holds_credentials(text)) {
            let violation = Violation::new(
                Rule::InlineCredentials,
                trail.to_path(),
                "the URL holds a password or a token",
            );
            self.report(violation.with_help(match placeholder_in(text) {
                Some(_) => "once it is rendered, this placeholder is a password in the cluster: name a Secret from the secret store instead",
                None => "take it out, revoke it, and name a Secret from the secret store instead",
            }));
        } else if let Some(max) = max_length.filter(|&max| text.len() > max && text.chars().count() > max) {
            let message = format!("the text has {} characters, and may have {max}", text.chars().count());
            self.report(Violation::new(Rule::OutOfRange, trail.to_path(), message));
        } else if let Some(format) = format.filter(|&format| !format::fits(format, text)) {
            let grammar = format.grammar();
            let message = format!("{} is not a valid {}", quoted(text), grammar.name);
            let help = hidden_cause(text)
                .map_or_else(|| format!("the format: {}", grammar.description), str::to_owned);
            self.report(Violation::new(format::rule(format), trail.to_path(), message).with_help(help));
        }
    }

    fn repeats(&mut self, list: Value<'_>, count: usize, trail: &Trail<'_>) {
        let names = || list.items().map(entry_name);
        // A list of a valid length is searched in place, since valid resources must cost no allocation.
        let mut first_places = HashMap::new();
        for (index, name) in names().enumerate().filter(|(_, name)| !name.is_empty()) {
            let first = if Section::Contract.max_items().is_some_and(|max| count <= max) {
                names().position(|other| other == name).unwrap_or(index)
            } else {
                *first_places.entry(name).or_insert(index)
            };
            if first < index {
                let message = format!("{} is already entry {first} of this list", quoted(name));
                self.report(Violation::new(Rule::DuplicateEntry, trail.index(index).to_path(), message));
            }
        }
    }
}

fn entry_name(entry: Value<'_>) -> &str {
    match entry {
        Value::Message(reference) => View::of(reference).child("name").text(),
        Value::Text(name) => name,
        _ => "",
    }
}

pub fn missing(field: &Field, trail: &Trail<'_>) -> Violation {
    let help = match (field.element, field.shape) {
        (Type::Enum(table), Shape::Single) => format!("use {}", one_of(table.spellings())),
        (_, Shape::List) => format!("list at least one. {}", field.doc),
        (Type::Message(table), _) if table.fields.iter().any(|inner| inner.required) => {
            let required = table.fields.iter().filter(|inner| inner.required);
            format!("add it, with {}", required.map(|inner| quoted(inner.key)).collect::<Vec<_>>().join(", "))
        }
        _ => format!("add it. {}", field.doc),
    };
    Violation::new(Rule::Required, trail.to_path(), format!("`{}` is required", field.key)).with_help(help)
}

fn unknown_number(table: &EnumTable, number: i32, section: Section, trail: &Trail<'_>) -> Violation {
    let rule = if section == Section::Status { Rule::UnknownStatus } else { Rule::UnsupportedValue };
    Violation::new(
        rule,
        trail.to_path(),
        format!("this release knows no {} with the number {number}", table.name),
    )
    .with_help(format!("use {}", one_of(table.spellings())))
}
