//! TypeScript declarations in manifest shape, from the JSON Schemas: a namespace for each version.

use std::{
    collections::BTreeMap,
    fmt::{self, Write},
};

use blanketops_contract::{Kind, Validator, Version, schema::json_schema};
use serde_json::Value;

/// The body of each interface, by name.
type Interfaces = BTreeMap<String, String>;

pub fn declarations() -> Result<String, fmt::Error> {
    let mut text = String::new();
    for &version in Version::ALL {
        let mut interfaces = Interfaces::new();
        let kinds = Kind::ALL
            .iter()
            .map(|&kind| type_of(&json_schema(kind, version, &Validator::new()), &mut interfaces));
        let kinds = kinds.collect::<Vec<_>>().join(" | ");
        writeln!(text, "\nexport namespace {version} {{\n  export type Manifest = {kinds};")?;
        interfaces.values().try_for_each(|interface| write!(text, "\n{interface}"))?;
        writeln!(text, "}}")?;
    }
    let all: Vec<_> = Version::ALL.iter().map(|version| format!("{version}.Manifest")).collect();
    writeln!(
        text,
        "\n/** A resource of any kind and version. */\nexport type Manifest = {};",
        all.join(" | ")
    )?;
    Ok(text)
}

fn type_of(schema: &Value, interfaces: &mut Interfaces) -> String {
    let types = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    if let Some(values) = schema["enum"].as_array() {
        return values.iter().map(Value::to_string).collect::<Vec<_>>().join(" | ");
    }
    let one = |name: &Value| match name.as_str() {
        Some("object") if let Some(title) = schema["title"].as_str() => interface(title, schema, interfaces),
        Some("object") => format!("Record<string, {}>", type_of(&schema["additionalProperties"], interfaces)),
        Some("array") => format!("Array<{}>", type_of(&schema["items"], interfaces)),
        Some("integer") => "number".to_owned(),
        Some(name) => name.to_owned(),
        None => "unknown".to_owned(),
    };
    types.iter().map(one).collect::<Vec<_>>().join(" | ")
}

fn interface(name: &str, schema: &Value, interfaces: &mut Interfaces) -> String {
    let mut body = format!("  export interface {name} {{\n");
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let is_required =
            schema["required"].as_array().is_some_and(|required| required.contains(&key.as_str().into()));
        if let Some(description) = property["description"].as_str() {
            body += &format!("    /** {} */\n", description.replace("*/", "*\\/"));
        }
        body +=
            &format!("    {key}{}: {};\n", if is_required { "" } else { "?" }, type_of(property, interfaces));
    }
    if schema["additionalProperties"] == true {
        body += "    [key: string]: unknown;\n";
    }
    interfaces.insert(name.to_owned(), body + "  }\n");
    name.to_owned()
}
