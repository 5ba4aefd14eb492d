//! Writes a Rust struct for each message and an enum for each enum, one file to a package.
//!
//! prost's generator makes every enum field an `i32`, which takes a value of any enum. These have an `OpenEnum`.

use std::{collections::BTreeMap, fmt::Write, fs, path::Path};

use prost_reflect::{DescriptorPool, EnumDescriptor, FieldDescriptor, Kind, MessageDescriptor};

use crate::model::{self, Rules, comment, rust_type};

pub fn generate(pool: &DescriptorPool, out: &Path) -> crate::Result {
    let mut packages = BTreeMap::<String, String>::new();
    for message in model::messages(pool) {
        write_struct(packages.entry(message.package_name().to_owned()).or_default(), &message)?;
    }
    for enumeration in model::enums(pool) {
        write_enum(packages.entry(enumeration.package_name().to_owned()).or_default(), &enumeration)?;
    }
    for (package, code) in packages {
        fs::write(out.join(format!("{package}.rs")), code)?;
    }
    Ok(())
}

fn write_struct(code: &mut String, message: &MessageDescriptor) -> crate::Result {
    let name = message.name();
    let file = message.parent_file();
    let copy = if is_copy(message) { "Copy, " } else { "" };
    writeln!(code, "/// {}", comment(&file, message.path()))?;
    writeln!(code, "#[derive(Clone, {copy}Default, PartialEq, Eq, Hash)]\npub struct {name} {{")?;
    for field in message.fields() {
        writeln!(code, "    /// {}", comment(&file, field.path()))?;
        if Rules::of_field(&field).flag("required") {
            writeln!(code, "    ///\n    /// **Required.**")?;
        }
        if model::is_deprecated(&field) {
            writeln!(code, "    #[deprecated]")?;
        }
        writeln!(code, "    pub {}: {},", model::identifier(&field), field_type(&field))?;
    }
    write!(code, "}}\ncrate::model::wire::message!({name}, {:?}", message.package_name())?;
    for field in message.fields() {
        write!(code, ", {} => {}", field.number(), model::identifier(&field))?;
    }
    Ok(writeln!(code, ");")?)
}

fn field_type(field: &FieldDescriptor) -> String {
    let element = match model::element(field) {
        Kind::Message(message) => rust_type(message.full_name()),
        Kind::Enum(enumeration) => format!("crate::OpenEnum<{}>", rust_type(enumeration.full_name())),
        Kind::Bool => "bool".to_owned(),
        Kind::Int32 => "i32".to_owned(),
        Kind::Int64 => "i64".to_owned(),
        // `tables.rs` refuses every other type.
        _ => "String".to_owned(),
    };
    if field.is_map() {
        format!("std::collections::BTreeMap<String, {element}>")
    } else if field.is_list() {
        format!("Vec<{element}>")
    } else if field.supports_presence() {
        format!("Option<{element}>")
    } else {
        element
    }
}

fn is_copy(message: &MessageDescriptor) -> bool {
    message.fields().all(|field| match field.kind() {
        _ if field.is_list() || field.is_map() => false,
        Kind::Message(inner) => is_copy(&inner),
        kind => kind != Kind::String,
    })
}

fn write_enum(code: &mut String, enumeration: &EnumDescriptor) -> crate::Result {
    let name = enumeration.name();
    let file = enumeration.parent_file();
    let mut variants = String::new();
    let mut to_name = String::new();
    let mut from_name = String::new();
    for value in enumeration.values() {
        let variant = model::variant(&value);
        writeln!(variants, "    /// {}\n    {variant} = {},", comment(&file, value.path()), value.number())?;
        writeln!(to_name, "Self::{variant} => {:?},", value.name())?;
        writeln!(from_name, "{:?} => Some(Self::{variant}),", value.name())?;
    }
    Ok(writeln!(
        code,
        "/// {}
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, ::prost::Enumeration)]
        #[non_exhaustive]
        #[repr(i32)]
        pub enum {name} {{\n{variants}}}
        impl {name} {{
            /// Returns the value's name in the proto, which is how proto JSON spells it.
            pub fn as_str_name(&self) -> &'static str {{ match self {{ {to_name} }} }}
            /// Returns the value that has this name in the proto.
            pub fn from_str_name(name: &str) -> Option<Self> {{ match name {{ {from_name} _ => None }} }}
        }}",
        comment(&file, enumeration.path()),
    )?)
}
