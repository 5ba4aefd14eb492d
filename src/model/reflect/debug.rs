//! `Debug` for messages: only the fields that are set, enums by name, and no credentials.

use std::fmt::{self, Debug, Formatter};

use super::{Field, Reflect, Type, Value};
use crate::diagnostic::text::redact;

pub fn debug(message: &dyn Reflect, f: &mut Formatter<'_>) -> fmt::Result {
    let mut out = f.debug_struct(message.table().name);
    for field in message.table().fields {
        let value = message.get(field);
        if value.is_set() {
            out.field(field.key, &Shown(value, field));
        }
    }
    out.finish()
}

struct Shown<'a>(Value<'a>, &'a Field);

impl Debug for Shown<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(value, field) = *self;
        match value {
            Value::Unset => f.write_str("unset"),
            Value::Text(text) if field.format.is_some_and(|format| format.holds_credentials(text)) => {
                f.write_str("<a URL with credentials>")
            }
            Value::Text(text) => redact(text).fmt(f),
            Value::Bool(flag) => flag.fmt(f),
            Value::Integer(integer) => integer.fmt(f),
            Value::Enum(number) => match field.element {
                Type::Enum(table) if let Some(spelling) = table.spelling(number) => f.write_str(spelling),
                _ => write!(f, "unknown({number})"),
            },
            Value::Timestamp(time) => write!(f, "{time}"),
            Value::Duration(duration) => write!(f, "{duration}"),
            Value::Message(message) => debug(message, f),
            Value::List(_) => f.debug_list().entries(value.items().map(|item| Shown(item, field))).finish(),
            Value::Map(map) => {
                let mut out = f.debug_map();
                map.each(&mut |key, value| _ = out.entry(&key, &Shown(value, field)));
                out.finish()
            }
        }
    }
}
