//! Reads a message of any version by manifest path.

use super::{Field, Reflect, Type, Value};

/// A value with its field. A field that the message's version lacks reads as unset, as does all below it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub value: Value<'a>,
    pub field: Option<&'static Field>,
}

impl<'a> View<'a> {
    const UNSET: Self = Self { value: Value::Unset, field: None };

    pub fn of(message: &'a dyn Reflect) -> Self {
        Self { value: Value::Message(message), field: None }
    }

    /// The value at a dotted path, which must exist in some version.
    pub fn at(self, path: &str) -> Self {
        if let Value::Message(message) = self.value {
            let table = message.table().widest;
            debug_assert!(table.field_at(path).is_some(), "{} has no field {path}", table.name);
        }
        // These paths are too short for `str::split` to pay for its set-up.
        match path.bytes().position(|byte| byte == b'.') {
            Some(dot) => self.child(&path[..dot]).at(&path[dot + 1..]),
            None => self.child(path),
        }
    }

    /// The value under a key that only some kinds have.
    pub fn child(self, key: &str) -> Self {
        let Value::Message(message) = self.value else { return Self::UNSET };
        let field = message.table().field(key);
        field.map_or(Self::UNSET, |field| Self { value: message.get(field), field: Some(field) })
    }

    pub fn is_set(self) -> bool {
        self.value.is_set()
    }

    /// A string, boolean or enum as a manifest spells it, with the default applied.
    /// It is empty for an unknown enum number, and where there is neither value nor default.
    pub fn text(self) -> &'a str {
        match (self.value, self.field) {
            (Value::Text(text), _) => text,
            (Value::Bool(true), _) => "true",
            (Value::Bool(false), _) => "false",
            (Value::Enum(number), Some(Field { element: Type::Enum(table), .. })) => {
                table.spelling(number).unwrap_or_default()
            }
            (Value::Unset, Some(field)) => field.default.unwrap_or_default(),
            _ => "",
        }
    }

    pub fn is_true(self) -> bool {
        self.text() == "true"
    }

    pub fn integer(self) -> Option<i64> {
        if let Value::Integer(integer) = self.value { Some(integer) } else { None }
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.value.items().map(move |value| Self { value, field: self.field })
    }

    /// The value as a message that all versions share.
    pub fn message<M: Reflect>(self) -> Option<&'a M> {
        let Value::Message(message) = self.value else { return None };
        (message as &dyn std::any::Any).downcast_ref()
    }
}
