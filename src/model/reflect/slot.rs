//! Reads and writes a field whatever its Rust type.

use std::{any::Any, collections::BTreeMap, fmt::Debug};

use super::{Field, MessageTable};
use crate::model::{
    OpenEnum,
    time::{Duration, Timestamp},
};

/// A message whose fields can be reached by number.
pub trait Reflect: Any + Debug + Send + Sync {
    #[doc(hidden)]
    fn table(&self) -> &'static MessageTable;
    #[doc(hidden)]
    fn slot(&self, number: u32) -> Option<&dyn Slot>;
    #[doc(hidden)]
    fn slot_mut(&mut self, number: u32) -> Option<&mut dyn Slot>;

    #[doc(hidden)]
    fn get(&self, field: &Field) -> Value<'_> {
        self.slot(field.number).map_or(Value::Unset, Slot::get)
    }
}

pub trait Reflected: Reflect + Default + Clone {
    #[doc(hidden)]
    fn empty() -> &'static Self;
}

pub trait Slot {
    fn get(&self) -> Value<'_>;
    /// Opens the slot for writing, which sets it if it was unset.
    fn edit(&mut self) -> Edit<'_>;
}

pub trait List {
    fn count(&self) -> usize;
    fn item(&self, index: usize) -> Value<'_>;
    fn append(&mut self) -> &mut dyn Slot;
}

pub trait Map {
    fn each<'a>(&'a self, visit: &mut dyn FnMut(&'a str, Value<'a>));
    fn add(&mut self, key: &str) -> &mut dyn Slot;
}

/// A field's value. Empty strings, lists and maps and the enum number zero are `Unset`.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Unset,
    Text(&'a str),
    Bool(bool),
    Integer(i64),
    Enum(i32),
    Timestamp(Timestamp),
    Duration(Duration),
    Message(&'a dyn Reflect),
    List(&'a dyn List),
    Map(&'a dyn Map),
}

impl<'a> Value<'a> {
    pub fn is_set(self) -> bool {
        !matches!(self, Self::Unset)
    }

    /// The entries, if this is a list.
    pub fn items(self) -> impl Iterator<Item = Value<'a>> {
        let list = if let Self::List(list) = self { Some(list) } else { None };
        list.into_iter().flat_map(|list| (0..list.count()).map(|index| list.item(index)))
    }

    pub fn entries(map: &'a dyn Map) -> Vec<(&'a str, Value<'a>)> {
        let mut entries = Vec::new();
        map.each(&mut |key, value| entries.push((key, value)));
        entries
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Unset, Self::Unset) => true,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Integer(a), Self::Integer(b)) => a == b,
            (Self::Enum(a), Self::Enum(b)) => a == b,
            (Self::Timestamp(a), Self::Timestamp(b)) => a == b,
            (Self::Duration(a), Self::Duration(b)) => a == b,
            (Self::Message(a), Self::Message(b)) => {
                a.table().widest.fields.iter().all(|field| a.get(field) == b.get(field))
            }
            (Self::List(_), Self::List(_)) => self.items().eq(other.items()),
            (Self::Map(a), Self::Map(b)) => Self::entries(a) == Self::entries(b),
            _ => false,
        }
    }
}

pub enum Edit<'a> {
    Text(&'a mut String),
    Bool(&'a mut bool),
    Int32(&'a mut i32),
    Int64(&'a mut i64),
    Enum(&'a mut i32),
    Timestamp(&'a mut Timestamp),
    Duration(&'a mut Duration),
    Message(&'a mut dyn Reflect),
    List(&'a mut dyn List),
    Map(&'a mut dyn Map),
}

impl Slot for String {
    fn get(&self) -> Value<'_> {
        if self.is_empty() { Value::Unset } else { Value::Text(self) }
    }

    fn edit(&mut self) -> Edit<'_> {
        Edit::Text(self)
    }
}

impl<E> Slot for OpenEnum<E> {
    fn get(&self) -> Value<'_> {
        if self.number == 0 { Value::Unset } else { Value::Enum(self.number) }
    }

    fn edit(&mut self) -> Edit<'_> {
        Edit::Enum(&mut self.number)
    }
}

macro_rules! optional_scalars {
    ($($scalar:ty => $value:ident, $edit:ident;)*) => {$(
        impl Slot for Option<$scalar> {
            fn get(&self) -> Value<'_> {
                self.map_or(Value::Unset, |scalar| Value::$value(scalar.into()))
            }

            fn edit(&mut self) -> Edit<'_> {
                Edit::$edit(self.get_or_insert_default())
            }
        }
    )*};
}

optional_scalars! {
    bool => Bool, Bool;
    i32 => Integer, Int32;
    i64 => Integer, Int64;
    Timestamp => Timestamp, Timestamp;
    Duration => Duration, Duration;
}

impl<M: Reflected> Slot for M {
    fn get(&self) -> Value<'_> {
        Value::Message(self)
    }

    fn edit(&mut self) -> Edit<'_> {
        Edit::Message(self)
    }
}

impl<M: Reflected> Slot for Option<M> {
    fn get(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Unset, |message| Value::Message(message))
    }

    fn edit(&mut self) -> Edit<'_> {
        Edit::Message(self.get_or_insert_default())
    }
}

impl<T: Slot + Default> Slot for Vec<T> {
    fn get(&self) -> Value<'_> {
        if self.is_empty() { Value::Unset } else { Value::List(self) }
    }

    fn edit(&mut self) -> Edit<'_> {
        Edit::List(self)
    }
}

impl<T: Slot + Default> List for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn item(&self, index: usize) -> Value<'_> {
        self.as_slice().get(index).map_or(Value::Unset, Slot::get)
    }

    fn append(&mut self) -> &mut dyn Slot {
        self.push_mut(T::default())
    }
}

impl<T: Slot + Default> Slot for BTreeMap<String, T> {
    fn get(&self) -> Value<'_> {
        if self.is_empty() { Value::Unset } else { Value::Map(self) }
    }

    fn edit(&mut self) -> Edit<'_> {
        Edit::Map(self)
    }
}

impl<T: Slot + Default> Map for BTreeMap<String, T> {
    fn each<'a>(&'a self, visit: &mut dyn FnMut(&'a str, Value<'a>)) {
        for (key, value) in self {
            visit(key, value.get());
        }
    }

    fn add(&mut self, key: &str) -> &mut dyn Slot {
        self.entry(key.to_owned()).or_default()
    }
}
