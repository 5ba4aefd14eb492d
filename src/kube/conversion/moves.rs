//! Takes a field's value to the place that replaces it, and back.

use serde_json::{Map, Value};

use super::{kept::Move, value_at};

/// Does nothing if the place holds something else, or if the way back could not tell what was there.
pub fn make(message: &mut Map<String, Value>, key: &str, place: &str) -> Option<Move> {
    let value = message.get(key).filter(|value| value.is_object() || value.is_array())?;
    if value_at(message, place) == Some(value) {
        message.remove(key);
        return Some(Move::Twin);
    }
    let first = place.split('.').next().filter(|first| !message.contains_key(*first))?;
    let wrap = |inner, key: &str| Map::from_iter([(key.to_owned(), inner)]).into();
    let mut wrapped = place.rsplit('.').fold(message.remove(key)?, wrap);
    message.insert(first.to_owned(), wrapped[first].take());
    Some(Move::Alone)
}

pub fn undo(message: &mut Map<String, Value>, key: &str, place: &str, how: Move) {
    if let Some(value) = value_at(message, place).filter(|_| !message.contains_key(key)).cloned() {
        message.insert(key.to_owned(), value);
        if how == Move::Alone {
            remove(message, place);
        }
    }
}

/// Also removes the mappings that were only there for it.
fn remove(message: &mut Map<String, Value>, place: &str) {
    let (key, rest) = place.split_once('.').unwrap_or((place, ""));
    if let Some(Value::Object(inner)) = message.get_mut(key).filter(|_| !rest.is_empty()) {
        remove(inner, rest);
        if !inner.is_empty() {
            return;
        }
    }
    message.remove(key);
}
