//! Writes the accessors that spare users enum numbers, empty strings and chains of `Option`.

use std::fmt::Write;

use prost_reflect::{DescriptorPool, EnumDescriptor, FieldDescriptor, Kind};

use crate::model::{self, Rules, rust_type};

pub fn generate(pool: &DescriptorPool) -> crate::Result<String> {
    let mut code = String::new();
    for message in model::messages(pool) {
        writeln!(code, "impl {} {{", rust_type(message.full_name()))?;
        for field in message.fields().filter(|field| !field.is_map()) {
            writeln!(code, "{}", accessors(&field)?)?;
        }
        writeln!(code, "}}")?;
    }
    Ok(code)
}

fn accessors(field: &FieldDescriptor) -> crate::Result<String> {
    let name = field.name();
    let id = model::identifier(field);
    let rules = Rules::of_field(field);
    Ok(match (field.kind(), rules.text("default")) {
        (Kind::Enum(enumeration), default) => enum_accessors(field, &enumeration, default)?,
        _ if field.is_list() => String::new(),
        (Kind::String, Some(default)) => format!(
            "/// Returns `{name}`, or `{default}` if it is unset.
            pub fn {id}(&self) -> &str {{ if self.{id}.is_empty() {{ {default:?} }} else {{ &self.{id} }} }}"
        ),
        (Kind::Bool, default) => scalar_accessor(field, "bool", default.as_deref().unwrap_or("false")),
        (Kind::Int32, default) => scalar_accessor(field, "i32", default.as_deref().unwrap_or("0")),
        (Kind::Int64, default) => scalar_accessor(field, "i64", default.as_deref().unwrap_or("0")),
        (Kind::Message(message), _) if message.package_name() != "google.protobuf" => {
            let ty = rust_type(message.full_name());
            let getter = if rules.flag("required") {
                format!(
                    "/// Returns `{name}`. If it is missing, which validation reports, every field is unset.
                    pub fn {id}(&self) -> &{ty} {{ self.{id}.as_ref().unwrap_or_else(|| Reflected::empty()) }}"
                )
            } else {
                format!(
                    "/// Returns `{name}`, if it is set.
                    pub fn {id}(&self) -> Option<&{ty}> {{ self.{id}.as_ref() }}"
                )
            };
            format!(
                "{getter}
                /// Returns `{name}` for changing, and adds it first if it is unset.
                pub fn {name}_mut(&mut self) -> &mut {ty} {{ self.{id}.get_or_insert_default() }}"
            )
        }
        _ => String::new(),
    })
}

fn scalar_accessor(field: &FieldDescriptor, ty: &str, default: &str) -> String {
    let name = field.name();
    let id = model::identifier(field);
    format!(
        "/// Returns `{name}`, or `{default}` if it is unset.
        pub fn {id}(&self) -> {ty} {{ self.{id}.unwrap_or({default}) }}"
    )
}

fn enum_accessors(
    field: &FieldDescriptor,
    enumeration: &EnumDescriptor,
    default: Option<String>,
) -> crate::Result<String> {
    let name = field.name();
    let id = model::identifier(field);
    let ty = rust_type(enumeration.full_name());
    let unknown = "A number that this release does not know is `Unspecified`, and validation reports it.";
    if field.is_list() {
        return Ok(format!(
            "/// Returns the entries of `{name}`. {unknown}
            pub fn {id}(&self) -> impl Iterator<Item = {ty}> {{
                self.{id}.iter().map(|&value| {ty}::try_from(value).unwrap_or({ty}::Unspecified))
            }}
            /// Appends to `{name}`.
            pub fn push_{name}(&mut self, value: {ty}) {{ self.{id}.push(value.into()); }}"
        ));
    }
    let mut unset = "Unspecified".to_owned();
    if let Some(default) = default {
        let value = model::spellings(enumeration)?.into_iter().find(|(_, spelling)| *spelling == default);
        unset = model::variant(&value.ok_or_else(|| format!("{}: no value {default}", field.full_name()))?.0);
    }
    Ok(format!(
        "/// Returns `{name}`, or `{unset}` if it is unset. {unknown}
        pub fn {id}(&self) -> {ty} {{
            if self.{id}.number() == 0 {{ {ty}::{unset} }} else {{ {ty}::try_from(self.{id}).unwrap_or({ty}::Unspecified) }}
        }}
        /// Sets `{name}`.
        pub fn set_{name}(&mut self, value: {ty}) {{ self.{id} = value.into(); }}"
    ))
}
