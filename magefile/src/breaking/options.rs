//! Compares our options: what a release took, every later one must take, and mean the same by.

use std::path::Path;

use anyhow::Result;
use prost_reflect::{DescriptorPool, DynamicMessage, FileDescriptor, ReflectMessage, Value};

use super::{
    Break,
    patterns::{Reach, includes},
};
use crate::shell;

/// Whether a rule may go from one value to another that differs. An unset rule has none.
type Allows = fn(Option<&Value>, Option<&Value>) -> bool;

const NEVER: Allows = |_, _| false;
const REMOVAL: Allows = |_, new| new.is_none();
const LOWERING: Allows = |old, new| new.is_none() || (old.is_some() && number(new) < number(old));
const RAISING: Allows = |old, new| new.is_none() || (old.is_some() && number(new) > number(old));

fn allows(rule: &str) -> Allows {
    match rule {
        "columns" | "always_written" => |_, _| true,
        "required" | "unique" | "format" | "key_format" => REMOVAL,
        "pattern" => |old, new| covers(new, old, Reach::Whole),
        "forbidden" | "credentials" => |old, new| new.is_none() || covers(old, new, Reach::Anywhere),
        "min" => LOWERING,
        "max" => RAISING,
        // Without one of its own, a string in a contract falls back to a limit.
        "max_length" => |old, new| old.is_some() && number(new) > number(old),
        "any_namespace" | "open" | "replaced_by" => |old, _| old.is_none(),
        _ => NEVER,
    }
}

fn covers(outer: Option<&Value>, inner: Option<&Value>, reach: Reach) -> bool {
    let regexes = outer.and_then(Value::as_str).zip(inner.and_then(Value::as_str));
    regexes.is_some_and(|(outer, inner)| includes(outer, inner, reach))
}

fn number(value: Option<&Value>) -> Option<i64> {
    value.and_then(|value| value.as_i64().or(value.as_u32().map(i64::from)))
}

pub fn compare(current: &Path, release: &Path) -> Result<Vec<Break>> {
    let new = compile(current)?;
    let old = compile(release)?;
    let mut breaks = Vec::new();
    let mut report = |file: FileDescriptor, name: &str, changes: Vec<String>| {
        breaks.extend(
            changes
                .into_iter()
                .map(|change| Break { file: file.name().to_owned(), message: format!("{name}: {change}") }),
        );
    };
    for (was, is) in
        old.all_messages().filter_map(|was| Some((was.clone(), new.get_message_by_name(was.full_name())?)))
    {
        report(is.parent_file(), is.name(), changes(&was.options(), &is.options(), "root"));
        for field in is.fields() {
            let found = match was.get_field(field.number()) {
                Some(earlier) => changes(&earlier.options(), &field.options(), "field"),
                None if rule(extension(&field.options(), "field").as_ref(), "required").is_some() => {
                    vec!["a new field cannot be `required`".to_owned()]
                }
                None => Vec::new(),
            };
            report(is.parent_file(), field.full_name(), found);
        }
    }
    for (was, is) in
        old.all_enums().filter_map(|was| Some((was.clone(), new.get_enum_by_name(was.full_name())?)))
    {
        for (earlier, value) in
            was.values().filter_map(|earlier| Some((earlier.options(), is.get_value(earlier.number())?)))
        {
            let mut found = changes(&earlier, &value.options(), "grammar");
            if extension(&earlier, "spelling") != extension(&value.options(), "spelling") {
                found.push("the spelling has changed".to_owned());
            }
            report(is.parent_file(), value.name(), found);
        }
    }
    Ok(breaks)
}

fn compile(root: &Path) -> Result<DescriptorPool> {
    let folder = root.join("proto");
    let files = shell::read_files(&folder, &[""])?.into_keys();
    let mut compiler = protox::Compiler::new([&folder])?;
    compiler
        .open_files(files.filter(|path| path.extension().is_some_and(|extension| extension == "proto")))?;
    Ok(compiler.descriptor_pool())
}

fn changes(old: &DynamicMessage, new: &DynamicMessage, option: &str) -> Vec<String> {
    let old = extension(old, option);
    let new = extension(new, option);
    let Some(rules) = new.iter().chain(&old).find_map(Value::as_message).map(ReflectMessage::descriptor)
    else {
        return Vec::new();
    };
    let shown = |value: Option<Value>| value.map_or("unset".to_owned(), |value| value.to_string());
    let change = |name: &str| {
        let was = rule(old.as_ref(), name);
        let is = rule(new.as_ref(), name);
        (was != is && !allows(name)(was.as_ref(), is.as_ref()))
            .then(|| format!("`{name}` was {}, and is {}", shown(was), shown(is)))
    };
    rules.fields().filter_map(|field| change(field.name())).collect()
}

fn extension(options: &DynamicMessage, name: &str) -> Option<Value> {
    options.extensions().find(|(extension, _)| extension.name() == name).map(|(_, value)| value.clone())
}

fn rule(rules: Option<&Value>, name: &str) -> Option<Value> {
    let rules = rules?.as_message().filter(|rules| rules.has_field_by_name(name))?;
    Some(rules.get_field_by_name(name)?.into_owned())
}
