//! Writes a static table for each message and enum, and ties each Rust type to its table.

use std::fmt::Write;

use prost_reflect::{DescriptorPool, EnumDescriptor, FieldDescriptor, Kind, MessageDescriptor};

use crate::model::{self, Rules, comment, rust_type, table_name};

pub fn generate(pool: &DescriptorPool) -> crate::Result<String> {
    let mut code = String::new();
    for enumeration in model::enums(pool) {
        enum_table(&mut code, &enumeration)?;
    }
    for message in model::messages(pool) {
        message_table(&mut code, &message)?;
    }
    Ok(code)
}

fn enum_table(code: &mut String, enumeration: &EnumDescriptor) -> crate::Result {
    let name = enumeration.name();
    let table = table_name(enumeration.full_name());
    writeln!(code, "pub static {table}: EnumTable = EnumTable {{ name: {name:?}, values: &[")?;
    for (value, spelling) in model::spellings(enumeration)? {
        let number = value.number();
        let doc = comment(&enumeration.parent_file(), value.path());
        writeln!(
            code,
            "EnumValue {{ number: {number}, spelling: {spelling:?}, proto_name: {:?}, doc: {doc:?} }},",
            value.name()
        )?;
    }
    writeln!(code, "] }};\nspelled_enum!({}, {table});", rust_type(enumeration.full_name()))?;
    Ok(())
}

fn message_table(code: &mut String, message: &MessageDescriptor) -> crate::Result {
    let name = message.name();
    let full_name = message.full_name();
    let table = table_name(full_name);
    let doc = comment(&message.parent_file(), message.path());
    let alpha = full_name.replace(&format!(".{}.", model::version(message)), ".v1alpha1.");
    let widest = table_name(message.parent_pool().get_message_by_name(&alpha).map_or(full_name, |_| &alpha));
    writeln!(
        code,
        "pub static {table}: MessageTable = MessageTable {{
            name: {name:?}, full_name: {full_name:?}, doc: {doc:?}, widest: &{widest}, fields: &["
    )?;
    let mut slots = String::new();
    for field in message.fields() {
        writeln!(code, "{},", field_row(&field)?)?;
        write!(slots, ", {} => {}", field.number(), model::identifier(&field))?;
    }
    writeln!(code, "] }};\nreflected_message!({}, {table}{slots});", rust_type(full_name))?;
    Ok(())
}

fn field_row(field: &FieldDescriptor) -> crate::Result<String> {
    let rules = Rules::of_field(field);
    let number = field.number();
    let key = model::key(field);
    let doc = comment(&field.parent_file(), field.path());
    let shape = match (field.is_map(), field.is_list()) {
        (true, _) => "Map",
        (_, true) => "List",
        _ => "Single",
    };
    let format =
        |name| rules.variant(name).map_or("None".to_owned(), |format| format!("Some(Format::{format})"));
    let bound = |name| rules.get(name).and_then(|value| value.as_i64());
    let deprecated = model::is_deprecated(field);
    Ok(format!(
        "Field {{ number: {number}, key: {key:?}, doc: {doc:?}, shape: Shape::{shape}, element: Type::{},
            required: {}, default: {:?}, format: {}, key_format: {}, min: {:?}, max: {:?}, max_length: {:?},
            unique: {}, open: {}, always_written: {}, references: {:?}, any_namespace: {}, deprecated: {deprecated}, replaced_by: {:?} }}",
        element_type(field, &rules)?,
        rules.flag("required"),
        rules.text("default"),
        format("format"),
        format("key_format"),
        bound("min"),
        bound("max"),
        rules.get("max_length").and_then(|value| value.as_u32()),
        rules.flag("unique"),
        rules.flag("open"),
        rules.flag("always_written"),
        rules.text("references"),
        rules.flag("any_namespace"),
        rules.text("replaced_by"),
    ))
}

fn element_type(field: &FieldDescriptor, rules: &Rules) -> crate::Result<String> {
    let keeps_zero = field.supports_presence();
    Ok(match model::element(field) {
        Kind::String => rules.variant("json").map_or("Text".to_owned(), |json| format!("Json(Json::{json})")),
        Kind::Bool if keeps_zero => "Bool".to_owned(),
        Kind::Int32 if keeps_zero => "Int32".to_owned(),
        Kind::Int64 if keeps_zero => "Int64".to_owned(),
        Kind::Enum(enumeration) => format!("Enum(&{})", table_name(enumeration.full_name())),
        Kind::Message(time) if time.package_name() == "google.protobuf" => time.name().to_owned(),
        Kind::Message(message) => format!("Message(&{})", table_name(message.full_name())),
        _ => {
            let name = field.full_name();
            return Err(
                format!("{name}: use a string, enum, message, or `optional` bool, int32 or int64").into()
            );
        }
    })
}
