//! What the generators need to know about a descriptor: its options, comment and Rust name.

use heck::{ToShoutySnakeCase, ToUpperCamelCase};
use prost_reflect::{
    DescriptorPool, DynamicMessage, EnumDescriptor, EnumValueDescriptor, FieldDescriptor, FileDescriptor,
    Kind, MessageDescriptor, ReflectMessage, Value,
};

/// Whether a file holds manifest data, rather than the options, the service or a dependency.
pub fn holds_data(file_name: &str) -> bool {
    !file_name.starts_with("google/")
        && !file_name.starts_with("blanketops/contract/")
        && !file_name.ends_with("/options.proto")
}

pub fn messages(pool: &DescriptorPool) -> impl Iterator<Item = MessageDescriptor> {
    pool.all_messages().filter(|message| holds_data(message.parent_file().name()) && !message.is_map_entry())
}

pub fn enums(pool: &DescriptorPool) -> impl Iterator<Item = EnumDescriptor> {
    pool.all_enums().filter(|enumeration| holds_data(enumeration.parent_file().name()))
}

/// The value of one of our option messages, which may be absent.
pub struct Rules(Option<DynamicMessage>);

impl Rules {
    pub fn of_field(field: &FieldDescriptor) -> Self {
        Self(extension(&field.options(), "field").and_then(|value| value.as_message().cloned()))
    }

    pub fn of_root(message: &MessageDescriptor) -> Option<Self> {
        extension(&message.options(), "root").map(|value| Self(value.as_message().cloned()))
    }

    pub fn of_format(value: &EnumValueDescriptor) -> Self {
        Self(extension(&value.options(), "grammar").and_then(|value| value.as_message().cloned()))
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        let rules = self.0.as_ref().filter(|rules| rules.has_field_by_name(name))?;
        Some(rules.get_field_by_name(name)?.into_owned())
    }

    pub fn flag(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name)?.as_str().map(str::to_owned)
    }

    pub fn list(&self, name: &str) -> Vec<Self> {
        let items = self.get(name).and_then(|value| value.as_list().map(<[Value]>::to_vec));
        items.into_iter().flatten().map(|item| Self(item.as_message().cloned())).collect()
    }

    pub fn variant(&self, name: &str) -> Option<String> {
        let field = self.0.as_ref()?.descriptor().get_field_by_name(name)?;
        Some(variant(&field.kind().as_enum()?.get_value(self.get(name)?.as_enum_number()?)?))
    }
}

fn extension(options: &DynamicMessage, name: &str) -> Option<Value> {
    options.extensions().find(|(extension, _)| extension.name() == name).map(|(_, value)| value.clone())
}

/// The enum's values that a manifest can write, each with its spelling.
pub fn spellings(enumeration: &EnumDescriptor) -> crate::Result<Vec<(EnumValueDescriptor, String)>> {
    let spell = |value: EnumValueDescriptor| {
        let spelling =
            extension(&value.options(), "spelling").and_then(|text| text.as_str().map(str::to_owned));
        let spelling = spelling.ok_or_else(|| format!("{} has no spelling", value.full_name()))?;
        Ok((value, spelling))
    };
    enumeration.values().filter(|value| value.number() != 0).map(spell).collect()
}

/// The field's key in a manifest. Strata's are in snake_case.
pub fn key(field: &FieldDescriptor) -> &str {
    if field.full_name().starts_with("strata.") { field.name() } else { field.json_name() }
}

/// The type of a field's value, of its list's entries or of its map's values.
pub fn element(field: &FieldDescriptor) -> Kind {
    match field.kind() {
        Kind::Message(entry) if entry.is_map_entry() => entry.map_entry_value_field().kind(),
        kind => kind,
    }
}

pub fn is_deprecated(field: &FieldDescriptor) -> bool {
    field.field_descriptor_proto().options.as_ref().is_some_and(|options| options.deprecated())
}

pub fn comment(file: &FileDescriptor, path: &[i32]) -> String {
    let info = file.file_descriptor_proto().source_code_info.iter();
    let location = info.flat_map(|info| &info.location).find(|location| location.path == path);
    location
        .map_or("", |location| location.leading_comments())
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn variant(value: &EnumValueDescriptor) -> String {
    let prefix = value.parent_enum().name().to_shouty_snake_case();
    value.name().strip_prefix(&prefix).unwrap_or(value.name()).to_upper_camel_case()
}

pub fn identifier(field: &FieldDescriptor) -> String {
    match field.name() {
        keyword @ ("type" | "ref" | "match" | "loop" | "mod" | "use" | "static" | "override") => {
            format!("r#{keyword}")
        }
        name => name.to_owned(),
    }
}

/// `blanketops.networks.v1.Route` is `crate::model::generated::networks::v1::Route`.
pub fn rust_type(full_name: &str) -> String {
    match full_name.strip_prefix("google.protobuf.") {
        Some(name) => format!("crate::{name}"),
        None => {
            format!(
                "crate::model::generated::{}",
                full_name.trim_start_matches("blanketops.").replace('.', "::")
            )
        }
    }
}

pub fn table_name(full_name: &str) -> String {
    full_name.to_shouty_snake_case()
}

pub fn version(message: &MessageDescriptor) -> &str {
    message.package_name().rsplit('.').next().unwrap_or_default()
}
