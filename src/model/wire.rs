//! `prost::Message` for the generated structs. The Rust type of a field chooses which of prost's encoders it gets.

use std::collections::BTreeMap;

use prost::{
    DecodeError, Message,
    bytes::{Buf, BufMut},
    encoding::{self, DecodeContext, WireType, btree_map, int32, string},
};

use super::OpenEnum;

/// A field in protobuf's encoding. One that is unset takes no bytes.
pub trait Wire {
    fn encode(&self, tag: u32, buffer: &mut impl BufMut);
    fn merge(&mut self, wire_type: WireType, buffer: &mut impl Buf, context: DecodeContext) -> Merged;
    fn encoded_len(&self, tag: u32) -> usize;
}

type Merged = Result<(), DecodeError>;

/// `$written` is what the encoder gets, unless the field is unset. `$read` is where the decoder puts a value.
macro_rules! singular {
    ($(impl$(<$generic:ident $(: $bound:path)?>)? for $field:ty: $encoder:ident, |$this:ident| $written:expr, $read:expr;)*) => {$(
        impl$(<$generic $(: $bound)?>)? Wire for $field {
            fn encode(&$this, tag: u32, buffer: &mut impl BufMut) {
                if let Some(value) = $written {
                    encoding::$encoder::encode(tag, value, buffer);
                }
            }

            fn merge(&mut $this, wire_type: WireType, buffer: &mut impl Buf, context: DecodeContext) -> Merged {
                encoding::$encoder::merge(wire_type, $read, buffer, context)
            }

            fn encoded_len(&$this, tag: u32) -> usize {
                $written.map_or(0, |value| encoding::$encoder::encoded_len(tag, value))
            }
        }
    )*};
}

/// A message. prost counts `bool`, `i32` and `String` as messages too, so `Message` itself cannot be the bound.
pub trait Nested: Message + Default + PartialEq {}

impl Nested for super::time::Timestamp {}
impl Nested for super::time::Duration {}

singular! {
    impl for String: string, |self| (!self.is_empty()).then_some(self), self;
    impl<E> for OpenEnum<E>: int32, |self| (self.number != 0).then_some(&self.number), &mut self.number;
    impl for Option<bool>: bool, |self| self.as_ref(), self.get_or_insert_default();
    impl for Option<i32>: int32, |self| self.as_ref(), self.get_or_insert_default();
    impl for Option<i64>: int64, |self| self.as_ref(), self.get_or_insert_default();
    impl<M: Nested> for Option<M>: message, |self| self.as_ref(), self.get_or_insert_default();
}

macro_rules! lists_and_maps {
    ($(impl$(<$generic:ident: $bound:path>)? for $element:ty: $encoder:ident;)*) => {$(
        impl$(<$generic: $bound>)? Wire for Vec<$element> {
            fn encode(&self, tag: u32, buffer: &mut impl BufMut) {
                encoding::$encoder::encode_repeated(tag, self, buffer);
            }

            fn merge(&mut self, wire_type: WireType, buffer: &mut impl Buf, context: DecodeContext) -> Merged {
                encoding::$encoder::merge_repeated(wire_type, self, buffer, context)
            }

            fn encoded_len(&self, tag: u32) -> usize {
                encoding::$encoder::encoded_len_repeated(tag, self)
            }
        }

        impl$(<$generic: $bound>)? Wire for BTreeMap<String, $element> {
            fn encode(&self, tag: u32, buffer: &mut impl BufMut) {
                use encoding::$encoder::{encode, encoded_len};
                btree_map::encode(string::encode, string::encoded_len, encode, encoded_len, tag, self, buffer);
            }

            fn merge(&mut self, _: WireType, buffer: &mut impl Buf, context: DecodeContext) -> Merged {
                btree_map::merge(string::merge, encoding::$encoder::merge, self, buffer, context)
            }

            fn encoded_len(&self, tag: u32) -> usize {
                btree_map::encoded_len(string::encoded_len, encoding::$encoder::encoded_len, tag, self)
            }
        }
    )*};
}

lists_and_maps! {
    impl for String: string;
    impl<M: Nested> for M: message;
}

/// proto3 packs a list of numbers.
impl<E> Wire for Vec<OpenEnum<E>> {
    fn encode(&self, tag: u32, buffer: &mut impl BufMut) {
        int32::encode_packed(tag, &numbers(self), buffer);
    }

    fn merge(&mut self, wire_type: WireType, buffer: &mut impl Buf, context: DecodeContext) -> Merged {
        let mut numbers = Vec::new();
        int32::merge_repeated(wire_type, &mut numbers, buffer, context)?;
        self.extend(numbers.into_iter().map(OpenEnum::from_number));
        Ok(())
    }

    fn encoded_len(&self, tag: u32) -> usize {
        int32::encoded_len_packed(tag, &numbers(self))
    }
}

fn numbers<E>(values: &[OpenEnum<E>]) -> Vec<i32> {
    values.iter().map(|value| value.number).collect()
}

/// Names the field in which decoding failed.
pub fn failed_in(mut error: DecodeError, message: &'static str, field: &'static str) -> DecodeError {
    error.push(message, field.trim_start_matches("r#"));
    error
}

macro_rules! message {
    ($message:ident, $package:literal $(, $tag:literal => $field:ident)*) => {
        const _: () = {
            use prost::{
                bytes::{Buf, BufMut},
                encoding::{DecodeContext, WireType, skip_field},
            };
            use $crate::model::wire::{Nested, Wire, failed_in};

            impl Nested for $message {}

            impl prost::Message for $message {
                fn encode_raw(&self, buffer: &mut impl BufMut) {
                    $(Wire::encode(&self.$field, $tag, buffer);)*
                }

                fn merge_field(
                    &mut self,
                    tag: u32,
                    wire_type: WireType,
                    buffer: &mut impl Buf,
                    context: DecodeContext,
                ) -> Result<(), prost::DecodeError> {
                    let (merged, field) = match tag {
                        $($tag => (Wire::merge(&mut self.$field, wire_type, buffer, context), stringify!($field)),)*
                        _ => return skip_field(wire_type, tag, buffer, context),
                    };
                    merged.map_err(|error| failed_in(error, stringify!($message), field))
                }

                fn encoded_len(&self) -> usize {
                    0 $(+ Wire::encoded_len(&self.$field, $tag))*
                }

                fn clear(&mut self) {
                    *self = Self::default();
                }
            }

            impl prost::Name for $message {
                const NAME: &'static str = stringify!($message);
                const PACKAGE: &'static str = $package;

                fn type_url() -> String {
                    concat!("type.googleapis.com/", $package, ".", stringify!($message)).to_owned()
                }
            }
        };
    };
}

pub(crate) use message;
