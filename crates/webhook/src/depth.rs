//! Cuts JSON that is nested deeper than our parser takes. The API server stores it, and it must stay open to mending.

use std::{
    borrow::Cow,
    hash::{DefaultHasher, Hash, Hasher},
};

/// No field of a review is nearly as deep.
const MAX_DEPTH: usize = 48;

/// Puts a digest in the place of each value at the limit, so that one which an update leaves alone is still equal.
pub fn flattened(json: &[u8]) -> Cow<'_, [u8]> {
    let mut result = Vec::new();
    let mut copied = 0;
    let mut start = 0;
    let mut depth = 0_usize;
    let mut is_in_string = false;
    let mut bytes = json.iter().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b'[' | b'{' if !is_in_string => {
                depth += 1;
                if depth == MAX_DEPTH {
                    start = offset;
                }
            }
            b']' | b'}' if !is_in_string => {
                if depth == MAX_DEPTH {
                    let mut digest = DefaultHasher::new();
                    json[start..offset].hash(&mut digest);
                    result.extend(&json[copied..start]);
                    result.extend(digest.finish().to_string().bytes());
                    copied = offset + 1;
                }
                depth = depth.saturating_sub(1);
            }
            _ => {}
        }
    }
    if copied == 0 {
        return json.into();
    }
    result.extend(&json[copied..]);
    result.into()
}
