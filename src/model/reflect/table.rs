//! What the protos say about each message, field and enum.

use std::fmt;

use super::Format;
use crate::diagnostic::{Rule, Trail, Violation, text::ParseEnumError};

pub struct MessageTable {
    pub name: &'static str,
    pub full_name: &'static str,
    pub doc: &'static str,
    /// The same message in the version that has every field.
    pub widest: &'static MessageTable,
    pub fields: &'static [Field],
}

impl MessageTable {
    pub fn field(&self, key: &str) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.key == key)
    }

    /// The field at a dotted path of keys.
    pub fn field_at(&self, path: &str) -> Option<&'static Field> {
        match path.split_once('.') {
            Some((key, rest)) => self.field(key)?.message()?.field_at(rest),
            None => self.field(path),
        }
    }

    pub fn numbered(&self, number: u32) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.number == number)
    }
}

/// One field. `FieldRules` in `options.proto` explains the rules.
pub struct Field {
    pub number: u32,
    pub key: &'static str,
    pub doc: &'static str,
    pub shape: Shape,
    pub element: Type,
    pub required: bool,
    pub default: Option<&'static str>,
    pub format: Option<Format>,
    pub key_format: Option<Format>,
    pub min: Option<i64>,
    pub max: Option<i64>,
    pub max_length: Option<usize>,
    pub unique: bool,
    pub open: bool,
    pub always_written: bool,
    pub references: Option<&'static str>,
    pub any_namespace: bool,
    pub deprecated: bool,
    pub replaced_by: Option<&'static str>,
}

impl Field {
    pub fn message(&self) -> Option<&'static MessageTable> {
        match self.element {
            Type::Message(table) => Some(table),
            _ => None,
        }
    }

    /// The most characters in one of its strings.
    pub fn length_limit(&self, section: Section) -> Option<usize> {
        let own = self.max_length.filter(|_| self.shape != Shape::Map);
        own.or(self.format.and_then(|format| format.grammar().max_length)).or(section.max_length())
    }

    /// The least and greatest value of an integer field.
    pub fn range(&self) -> (i64, i64) {
        let (min, max) = match self.element {
            Type::Int32 => (i32::MIN.into(), i32::MAX.into()),
            _ => (i64::MIN, i64::MAX),
        };
        (self.min.unwrap_or(min), self.max.unwrap_or(max))
    }

    pub fn out_of_range(&self, number: impl fmt::Display, trail: &Trail<'_>) -> Violation {
        let (min, max) = self.range();
        Violation::new(Rule::OutOfRange, trail.to_path(), format!("{number} is out of range"))
            .with_help(format!("use a number from {min} to {max}"))
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.key)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Single,
    List,
    Map,
}

#[derive(Clone, Copy)]
pub enum Type {
    Text,
    Json(Json),
    Bool,
    Int32,
    Int64,
    Timestamp,
    Duration,
    Enum(&'static EnumTable),
    Message(&'static MessageTable),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Json {
    Any,
    Object,
}

/// The part of a manifest that a field is in, which decides its bounds and how strictly it is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Envelope,
    Metadata,
    Contract,
    Status,
    /// Anywhere in a strata deployment manifest.
    Record,
}

impl Section {
    pub fn enter(self, field: &Field) -> Self {
        match (self, field.key) {
            (Self::Envelope, "spec") => Self::Contract,
            (Self::Envelope, "status") => Self::Status,
            (Self::Envelope, _) => Self::Metadata,
            _ => self,
        }
    }

    pub fn max_items(self) -> Option<usize> {
        (self == Self::Contract).then_some(256)
    }

    pub fn max_length(self) -> Option<usize> {
        (self == Self::Contract).then_some(2048)
    }
}

pub struct EnumTable {
    pub name: &'static str,
    pub values: &'static [EnumValue],
}

pub struct EnumValue {
    pub number: i32,
    pub spelling: &'static str,
    /// How proto JSON spells it.
    pub proto_name: &'static str,
    pub doc: &'static str,
}

impl EnumTable {
    /// Stands for a spelling that this release does not know, which is not the same as unset.
    pub const UNKNOWN: i32 = -1;

    pub fn spelling(&self, number: i32) -> Option<&'static str> {
        self.values.iter().find(|value| value.number == number).map(|value| value.spelling)
    }

    pub fn number(&self, spelling: &str) -> Option<i32> {
        self.values.iter().find(|value| value.spelling == spelling).map(|value| value.number)
    }

    pub fn spellings(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        self.values.iter().map(|value| value.spelling)
    }

    pub fn parse<T: TryFrom<i32>>(&self, text: &str) -> Result<T, ParseEnumError> {
        let value = self.number(text).and_then(|number| T::try_from(number).ok());
        value.ok_or_else(|| ParseEnumError::new(self.name, text, self.spellings()))
    }
}
