//! Fills a message from the tree, guided by its table.

use super::{Problem, advice};
use crate::{
    diagnostic::{
        Rule, Trail, Unread, Violation,
        text::{choose_from, quoted},
    },
    model::{
        reflect::{Edit, EnumTable, Field, Json, MessageTable, Reflect, Section, Shape, Slot, Type},
        time::ParseTimeError,
    },
    syntax::{Data, Entry, Integer, Node},
    validation::out_of_range,
};

pub struct Decoder<'d> {
    pub root: &'static MessageTable,
    pub problems: &'d mut Vec<Problem>,
    pub unread: &'d mut Unread,
}

impl Decoder<'_> {
    pub fn message(
        &mut self,
        node: &Node<'_>,
        target: &mut dyn Reflect,
        section: Section,
        trail: &Trail<'_>,
    ) {
        let table = target.table();
        for entry in node.entries() {
            let Some(field) = table.field(&entry.key) else {
                self.unknown_key(entry, table, section, trail);
                continue;
            };
            let is_unset = match (field.shape, field.element) {
                (Shape::Single, Type::Text | Type::Enum(_) | Type::Timestamp | Type::Duration) => {
                    entry.value.as_text() == Some("")
                }
                _ => false,
            };
            if let Some(slot) = target.slot_mut(field.number).filter(|_| !is_unset && !entry.value.is_null())
            {
                self.field(&entry.value, field, slot, section.enter(field), &trail.field(field.key));
            }
        }
    }

    fn field(
        &mut self,
        node: &Node<'_>,
        field: &Field,
        slot: &mut dyn Slot,
        section: Section,
        trail: &Trail<'_>,
    ) {
        match (field.shape, &node.data) {
            (Shape::Single, _) => self.value(node, field, slot, section, trail),
            (Shape::List, Data::List(items)) if let Edit::List(list) = slot.edit() => {
                for (index, item) in items.iter().enumerate() {
                    self.value(item, field, list.append(), section, &trail.index(index));
                }
            }
            (Shape::Map, Data::Map(entries)) if let Edit::Map(map) = slot.edit() => {
                let takes_null = matches!(field.element, Type::Json(Json::Any));
                for entry in entries.iter().filter(|entry| takes_null || !entry.value.is_null()) {
                    self.value(&entry.value, field, map.add(&entry.key), section, &trail.key(&entry.key));
                }
            }
            (shape, _) => self.refuse(node, advice::wrong_type(node, shape, field.element, trail)),
        }
    }

    fn value(
        &mut self,
        node: &Node<'_>,
        field: &Field,
        slot: &mut dyn Slot,
        section: Section,
        trail: &Trail<'_>,
    ) {
        let bad_time = |error: ParseTimeError| {
            Violation::new(Rule::InvalidFormat, trail.to_path(), error.problem()).with_help(error.advice)
        };
        // Opening a slot sets it, so each arm first knows that it has a value.
        match (field.element, &node.data) {
            (Type::Text, Data::Text(text)) if let Edit::Text(place) = slot.edit() => {
                *place = text.to_string()
            }
            (Type::Message(_), Data::Map(_)) if let Edit::Message(inner) = slot.edit() => {
                self.message(node, inner, section, trail)
            }
            (Type::Bool, Data::Bool(flag, _)) if let Edit::Bool(place) = slot.edit() => *place = *flag,
            (Type::Json(Json::Any), _) | (Type::Json(Json::Object), Data::Map(_))
                if let Edit::Text(place) = slot.edit() =>
            {
                *place = node.to_json();
            }
            (Type::Enum(table), Data::Text(text)) if let Edit::Enum(place) = slot.edit() => {
                *place = if text.is_empty() { 0 } else { table.number(text).unwrap_or(EnumTable::UNKNOWN) };
                if *place == EnumTable::UNKNOWN {
                    let rule =
                        if section == Section::Status { Rule::UnknownStatus } else { Rule::UnsupportedValue };
                    let message = format!("{} is not a known value of `{}`", quoted(text), field.key);
                    self.refuse(
                        node,
                        Violation::new(rule, trail.to_path(), message)
                            .with_help(choose_from(text, table.spellings())),
                    );
                }
            }
            (Type::Int32 | Type::Int64, Data::Number(number)) if number.integer() != Integer::Fraction => {
                match (number.integer(), field.element) {
                    (Integer::Fits(integer), Type::Int64) if let Edit::Int64(place) = slot.edit() => {
                        *place = integer
                    }
                    (Integer::Fits(integer), _)
                        if let Ok(integer) = integer.try_into()
                            && let Edit::Int32(place) = slot.edit() =>
                    {
                        *place = integer
                    }
                    _ => self.refuse(node, out_of_range(field, quoted(&number.0), trail)),
                }
            }
            (Type::Timestamp, Data::Text(text)) => match text.parse() {
                Ok(time) if let Edit::Timestamp(place) = slot.edit() => *place = time,
                parsed => parsed.err().into_iter().for_each(|error| self.refuse(node, bad_time(error))),
            },
            (Type::Duration, Data::Text(text)) => match text.parse() {
                Ok(duration) if let Edit::Duration(place) = slot.edit() => *place = duration,
                parsed => parsed.err().into_iter().for_each(|error| self.refuse(node, bad_time(error))),
            },
            _ => self.refuse(node, advice::wrong_type(node, Shape::Single, field.element, trail)),
        }
    }

    #[cold]
    fn refuse(&mut self, node: &Node<'_>, violation: Violation) {
        self.unread.insert(violation.path.clone());
        self.problems.push(Problem::new(violation, node.span));
    }

    fn unknown_key(&mut self, entry: &Entry<'_>, table: &MessageTable, section: Section, trail: &Trail<'_>) {
        if matches!(trail, Trail::Root) && matches!(&*entry.key, "apiVersion" | "kind") {
            return;
        }
        let rule = if section == Section::Status { Rule::UnknownStatus } else { Rule::UnknownField };
        let violation = Violation::new(
            rule,
            trail.written(&entry.key).to_path(),
            format!("{} is not a field here", quoted(&entry.key)),
        );
        let violation = violation.with_help(advice::unknown_key(&entry.key, table, self.root));
        self.problems.push(Problem::new(violation, entry.key_span));
    }
}
