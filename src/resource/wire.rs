//! Finds the fields in protobuf bytes that prost would skip without a word.

use prost::{
    DecodeError,
    encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field},
};

use crate::{
    path::Trail,
    reflect::{MessageTable, Shape},
};

pub fn unknown_fields(
    table: &MessageTable,
    mut bytes: &[u8],
    trail: &Trail<'_>,
    found: &mut Vec<String>,
) -> Result<(), DecodeError> {
    while !bytes.is_empty() {
        let (number, wire_type) = decode_key(&mut bytes)?;
        let mut value = bytes;
        skip_field(wire_type, number, &mut bytes, DecodeContext::default())?;
        value = &value[..value.len() - bytes.len()];
        match table.numbered(number) {
            None => found.push(trail.key(&format!("field {number}")).to_path().to_string()),
            Some(field) if field.shape != Shape::Map && wire_type == WireType::LengthDelimited => {
                if let Some(inner) = field.message() {
                    decode_varint(&mut value)?;
                    unknown_fields(inner, value, &trail.field(field.key), found)?;
                }
            }
            Some(_) => {}
        }
    }
    Ok(())
}
