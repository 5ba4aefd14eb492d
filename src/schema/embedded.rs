//! The schema of an embedded message, for `#[derive(CustomResource)]`.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};

use super::walk::{Dialect, Walk};
use crate::{
    manifest::{Embeddable, Embedded, section_of},
    validation::Validator,
};

/// It has the types, bounds and formats of the fields, and keeps unknown keys.
///
/// It has no rule in CEL, since in a list without a bound those would put your CRD over the API server's cost budget.
impl<T: Embeddable> JsonSchema for Embedded<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::empty().table().full_name.into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let table = T::empty().table();
        let validator = Validator::new();
        let walk = Walk::new(Dialect::Embedded, &validator);
        Schema::try_from(walk.message(table, section_of(table))).expect("the walk writes an object")
    }
}
