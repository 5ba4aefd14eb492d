//! Ties a generated type to its table. `build.rs` writes the calls.

macro_rules! reflected_message {
    ($message:ty, $table:ident $(, $number:literal => $field:ident)*) => {
        impl Reflect for $message {
            fn table(&self) -> &'static MessageTable {
                &$table
            }

            fn slot(&self, number: u32) -> Option<&dyn Slot> {
                match number {
                    $($number => Some(&self.$field),)*
                    _ => None,
                }
            }

            fn slot_mut(&mut self, number: u32) -> Option<&mut dyn Slot> {
                match number {
                    $($number => Some(&mut self.$field),)*
                    _ => None,
                }
            }
        }

        impl Reflected for $message {
            fn empty() -> &'static Self {
                static EMPTY: std::sync::LazyLock<$message> = std::sync::LazyLock::new(Default::default);
                &EMPTY
            }
        }

        impl std::fmt::Debug for $message {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                debug(self, f)
            }
        }
    };
}

macro_rules! spelled_enum {
    ($enumeration:ty, $table:ident) => {
        /// Writes the manifest spelling, which is empty for `Unspecified`.
        impl std::fmt::Display for $enumeration {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad($table.spelling(*self as i32).unwrap_or_default())
            }
        }

        /// Fails for a number that this release does not know.
        impl TryFrom<$crate::model::OpenEnum<Self>> for $enumeration {
            type Error = prost::UnknownEnumValue;

            fn try_from(field: $crate::model::OpenEnum<Self>) -> Result<Self, Self::Error> {
                Self::try_from(field.number())
            }
        }

        /// Reads the manifest spelling.
        impl std::str::FromStr for $enumeration {
            type Err = ParseEnumError;

            fn from_str(text: &str) -> Result<Self, ParseEnumError> {
                $table.parse(text)
            }
        }
    };
}

pub(crate) use {reflected_message, spelled_enum};
