//! The Go module's tables, and its Kubernetes types.

mod field;
mod kind;

use std::{collections::BTreeMap, fmt::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};
use field::{Element, GoField};
use heck::ToUpperCamelCase;
use prost_reflect::{EnumDescriptor, Kind};
use serde_json::Value;

use crate::{
    go_module::{self, FOLDER},
    shell::{self, Files},
};

const COMMON: &str = "blanketops.common.v1";
const TABLES: &str = "bindings/go/contract/tables.json";
const TYPES: &str = "types.go";
/// The messages that apimachinery has already, with those that only they use.
const KUBERNETES_OWN: [&str; 3] = ["ObjectMeta", "OwnerReference", "Condition"];
/// Each import, by the name that code uses it under.
const IMPORTS: [(&str, &str); 5] = [
    ("json", "\"encoding/json\""),
    ("slices", "\"slices\""),
    ("metav1", "metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\""),
    ("runtime", "\"k8s.io/apimachinery/pkg/runtime\""),
    ("schema", "\"k8s.io/apimachinery/pkg/runtime/schema\""),
];
/// Go writes these in capitals.
const INITIALISMS: [&str; 17] = [
    "Api", "Aws", "Dns", "Gcp", "Http", "Id", "Ip", "Json", "Mtls", "Sha", "Ssh", "Ssl", "Tls", "Uid", "Uri",
    "Url", "Yaml",
];

/// The files that are there now and that `files` writes, whatever they hold.
pub fn derived_paths() -> Vec<String> {
    let all = testkit::files_under(&testkit::root().join(FOLDER));
    let types = all.iter().filter(|path| path.ends_with(&format!("/{TYPES}")));
    types.map(|path| format!("{FOLDER}/{path}")).chain([TABLES.to_owned()]).collect()
}

pub fn files(mark: &str) -> Result<Files> {
    let tables = blanketops_contract::schema::tables();
    let mut packages: BTreeMap<String, Package> = BTreeMap::new();
    let mut enums = BTreeMap::new();
    for (full_name, message) in tables["messages"].as_object().context("the tables have no messages")? {
        if KUBERNETES_OWN.contains(&text(&message["name"])) {
            continue;
        }
        let kind = items(&tables["kinds"]).find(|kind| kind["message"] == **full_name);
        let package = package_for(&mut packages, full_name);
        package.message(full_name, message, kind)?;
        enums.append(&mut package.enums);
    }
    for (full_name, descriptor) in &enums {
        package_for(&mut packages, full_name).enumeration(descriptor, &tables)?;
    }

    for package in packages.values_mut() {
        let is_here = |kind: &&Value| split(text(&kind["message"])).0 == package.name;
        let kinds: Vec<_> = items(&tables["kinds"]).filter(is_here).collect();
        if !kinds.is_empty() {
            package.body.insert_str(0, &kind::registration(&kinds));
        }
    }

    let module = format!("{}/{FOLDER}", go_module::prefix()?);
    let scratch = tempfile::tempdir()?;
    let sources =
        packages.values().map(|package| (package.path(), package.source(mark, &module).into_bytes()));
    shell::write_files(scratch.path(), &sources.collect())?;
    shell::finish(shell::command("gofmt -w")?.arg(scratch.path()))?;
    let mut files = shell::read_files(scratch.path(), &[FOLDER])?;
    files.insert(TABLES.into(), format!("{:#}\n", for_the_interpreter(tables)).into());
    Ok(files)
}

/// Leaves out the documentation, and what Go reads as its zero value anyway.
fn for_the_interpreter(value: Value) -> Value {
    let is_needed = |(key, value): &(String, Value)| {
        key != "doc"
            && !(key == "spellings" && value[0].is_object())
            && !value.is_null()
            && *value != false
            && value.as_array().is_none_or(|items| !items.is_empty())
    };
    match value {
        Value::Object(entries) => entries
            .into_iter()
            .filter(is_needed)
            .map(|(key, value)| (key, for_the_interpreter(value)))
            .collect(),
        Value::Array(items) => items.into_iter().map(for_the_interpreter).collect(),
        scalar => scalar,
    }
}

fn package_for<'p>(packages: &'p mut BTreeMap<String, Package>, full_name: &str) -> &'p mut Package {
    let (name, _) = split(full_name);
    packages.entry(name.to_owned()).or_insert_with(|| Package { name: name.to_owned(), ..Package::default() })
}

#[derive(Default)]
struct Package {
    /// As the protos have it, such as `blanketops.environments.v1`.
    name: String,
    body: String,
    /// Those that its fields have.
    enums: BTreeMap<String, EnumDescriptor>,
}

impl Package {
    fn path(&self) -> PathBuf {
        [FOLDER, &folder_of(&self.name), TYPES].iter().collect()
    }

    fn source(&self, mark: &str, module: &str) -> String {
        let (group, version) = split(self.name.trim_start_matches("blanketops."));
        let code: Vec<_> = self.body.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let imports = |table: &[(&str, &str)]| -> String {
            let is_used = |name: &str| code.iter().any(|line| line.contains(&format!("{name}.")));
            table.iter().filter(|(name, _)| is_used(name)).map(|(_, import)| format!("{import}\n")).collect()
        };
        let common = format!("common \"{module}/{}\"", folder_of(COMMON));
        let codec = format!("\"{module}/internal/codec\"");
        let groups = [
            imports(&IMPORTS[..2]),
            imports(&IMPORTS[2..]),
            imports(&[("common", &common), ("codec", &codec)]),
        ];
        let imports = if groups.concat().is_empty() {
            String::new()
        } else {
            format!("import (\n{})\n", groups.join("\n"))
        };
        format!(
            "// {mark}\n\n// Package {version} has the Kubernetes API types of `{group}`.\npackage {version}\n\n{imports}{}",
            self.body
        )
    }

    /// The name by which this package refers to a message or an enum. Only the common ones are of another package.
    fn refer_to(&self, full_name: &str) -> String {
        match split(full_name) {
            (_, name) if KUBERNETES_OWN.contains(&name) => format!("metav1.{name}"),
            (package, name) if package == self.name => name.to_owned(),
            (_, name) => format!("common.{name}"),
        }
    }

    fn message(&mut self, full_name: &str, message: &Value, kind: Option<&Value>) -> Result<()> {
        let name = text(&message["name"]);
        let (mut declarations, mut copy) =
            kind.map(|_| (kind::HEAD.to_owned(), kind::COPY.to_owned())).unwrap_or_default();
        let mut getters = String::new();
        for row in items(&message["fields"]).filter(|row| kind.is_none() || row["key"] != "metadata") {
            let is_in_envelope = kind.is_some() || name.ends_with("Spec");
            let field = GoField::new(row, self.element(full_name, row)?, is_in_envelope);
            declarations += &field.declaration();
            getters += &field.getter(name);
            copy += &field.copy();
        }
        declarations.extend(kind.map(|_| kind::TAIL));
        write!(
            self.body,
            "\n// {name}: {}\ntype {name} struct {{\n{declarations}}}\n",
            text(&message["doc"])
        )?;
        self.body += &getters;
        self.body += &field::copy_methods(name, &copy);
        self.body.extend(kind.map(kind::code));
        Ok(())
    }

    fn element(&mut self, message: &str, field: &Value) -> Result<Element> {
        ensure!(field["shape"] != "map", "{message} has a map, for which no Go is written");
        let (name, is_deep) = match text(&field["type"]) {
            "text" => ("string".to_owned(), false),
            "any" | "object" => ("runtime.RawExtension".to_owned(), true),
            "timestamp" => ("metav1.Time".to_owned(), true),
            "duration" => (self.refer_to(&format!("{COMMON}.Duration")), false),
            "message" => (self.refer_to(text(&field["message"])), true),
            "enum" => {
                let descriptor = enum_of(message, field).context("an enum field has no enum")?;
                self.enums.insert(descriptor.full_name().to_owned(), descriptor.clone());
                (self.refer_to(descriptor.full_name()), false)
            }
            same => (same.to_owned(), false),
        };
        Ok(Element { name, is_deep })
    }

    fn enumeration(&mut self, descriptor: &EnumDescriptor, tables: &Value) -> Result<()> {
        let name = descriptor.name();
        let messages = tables["messages"].as_object().into_iter().flatten();
        let mut fields =
            messages.flat_map(|(message, table)| items(&table["fields"]).map(move |field| (message, field)));
        let (_, field) = fields
            .find(|(message, field)| enum_of(message, field).as_ref() == Some(descriptor))
            .context("no field has this enum")?;
        writeln!(
            self.body,
            "\n// {name} is spelled as in a manifest. It is empty when it is unset.\ntype {name} string\n"
        )?;
        writeln!(self.body, "// The values of {name} that this release knows.\nconst (")?;
        for spelling in items(&field["spellings"]) {
            writeln!(self.body, "{name}{} {name} = {spelling}", exported(text(spelling)))?;
        }
        Ok(writeln!(self.body, ")")?)
    }
}

fn enum_of(message: &str, field: &Value) -> Option<EnumDescriptor> {
    let message = testkit::descriptors().get_message_by_name(message)?;
    match message.get_field_by_json_name(text(&field["key"]))?.kind() {
        Kind::Enum(descriptor) => Some(descriptor),
        _ => None,
    }
}

fn exported(word: &str) -> String {
    let parts = heck::ToSnakeCase::to_snake_case(word);
    let capitalised = parts.split('_').map(ToUpperCamelCase::to_upper_camel_case);
    capitalised.map(|part| if INITIALISMS.contains(&&*part) { part.to_uppercase() } else { part }).collect()
}

fn folder_of(package: &str) -> String {
    package.trim_start_matches("blanketops.").replace('.', "/")
}

fn split(full_name: &str) -> (&str, &str) {
    full_name.rsplit_once('.').unwrap_or_default()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
