//! Reads protobuf more strictly than prost does alone.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

use crate::{
    diagnostic::Trail,
    model::reflect::{MessageTable, Shape},
};

/// Protobuf bytes or proto JSON that are not a value of the named type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DecodeError(pub(crate) String);

/// A value that proto JSON cannot spell, such as an unknown enum number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct EncodeError(pub(crate) String);

/// Also returns the fields that the message lacks.
pub fn read_protobuf<T>(
    table: &MessageTable,
    bytes: &[u8],
    decode: impl FnOnce(&[u8]) -> Result<T, prost::DecodeError>,
) -> Result<(T, Vec<String>), DecodeError> {
    let mut unknown = Vec::new();
    let decoded = decode(bytes)
        .and_then(|value| unknown_fields(table, bytes, &Trail::Root, &mut unknown).map(|()| value));
    Ok((decoded.map_err(|error| DecodeError(error.to_string()))?, unknown))
}

pub fn refuse_unknown<T>(type_name: &str, (value, unknown): (T, Vec<String>)) -> Result<T, DecodeError> {
    if unknown.is_empty() {
        return Ok(value);
    }
    Err(DecodeError(format!("the bytes hold fields that {type_name} lacks: {}", unknown.join(", "))))
}

/// Finds the fields that prost would skip without a word.
fn unknown_fields(
    table: &MessageTable,
    mut bytes: &[u8],
    trail: &Trail<'_>,
    found: &mut Vec<String>,
) -> Result<(), prost::DecodeError> {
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
