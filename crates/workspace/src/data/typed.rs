//! Reads another tool's document into a struct.

use serde::{
    Deserializer,
    de::{
        DeserializeOwned, IntoDeserializer, Visitor,
        value::{MapDeserializer, SeqDeserializer},
    },
    forward_to_deserialize_any,
};
use serde_json::{Error, Result, Value};

use super::{items, scalar};

/// Reads a struct, whose field `source_ref` is the key `sourceRef`. A field that is missing, null or of the wrong type is unset.
///
/// One such field must not hide the others: a chart prints `valueFiles:` with nothing after it, and an object that
/// has not been rendered says `prune: ${PRUNE}`. Both still name a path that has to be checked.
pub fn typed<T: DeserializeOwned + Default>(value: &Value) -> T {
    T::deserialize(Lenient(value)).unwrap_or_default()
}

fn camel_case(field: &str) -> String {
    let mut words = field.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |key, word| key + &word[..1].to_uppercase() + &word[1..])
}

struct Lenient<'v>(&'v Value);

impl<'v> IntoDeserializer<'v, Error> for Lenient<'v> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'v> Deserializer<'v> for Lenient<'v> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        self.0.deserialize_any(visitor)
    }

    fn deserialize_bool<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(*self.0 == true)
    }

    fn deserialize_string<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        let is_single = !self.0.is_object() && !self.0.is_array();
        visitor.visit_string(if is_single { scalar(self.0) } else { String::new() })
    }

    fn deserialize_option<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(SeqDeserializer::new(items(self.0).iter().map(Self)))
    }

    fn deserialize_map<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        let entries = self.0.as_object().into_iter().flatten();
        visitor.visit_map(MapDeserializer::new(entries.map(|(key, value)| (key.as_str(), Self(value)))))
    }

    fn deserialize_struct<V: Visitor<'v>>(self, _: &str, fields: &[&str], visitor: V) -> Result<V::Value> {
        let values = fields.iter().map(|&field| (field, Self(&self.0[camel_case(field)])));
        visitor.visit_map(MapDeserializer::new(values))
    }

    forward_to_deserialize_any! {
        <V: Visitor<'v>> i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct enum identifier ignored_any
    }
}
