//! The walk that writes a message as a schema, in one of its dialects.

use serde_json::{Map, Value, json};

use super::{cel, states};
use crate::{
    diagnostic::{Rule, Severity},
    model::{
        reflect::{Field, Format, Json, MessageTable, Section, Shape, Type},
        time::{self, Duration, Timestamp},
    },
    validation::{
        Validator, format,
        invariants::{self, Forbidden},
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    JsonSchema,
    /// Kubernetes' structural schemas. The server drops a `null` before it validates.
    Crd {
        prunes: bool,
    },
    /// A structural schema without CEL, for a part of somebody else's CRD.
    #[cfg(feature = "schemars")]
    Embedded,
}

impl Dialect {
    fn has_cel(self) -> bool {
        matches!(self, Self::Crd { .. })
    }
}

#[derive(Clone, Copy)]
pub struct Walk<'a> {
    dialect: Dialect,
    validator: &'a Validator,
    /// Whether it is inside a list without a key, where a rule cannot see the stored value.
    is_in_plain_list: bool,
}

impl<'a> Walk<'a> {
    pub fn new(dialect: Dialect, validator: &'a Validator) -> Self {
        Self { dialect, validator, is_in_plain_list: false }
    }

    pub fn message(&self, table: &'static MessageTable, section: Section) -> Value {
        let mut properties = Map::new();
        for field in table.fields {
            properties.insert(field.key.to_owned(), self.field(field, section.enter(field)));
        }
        let mut schema = json!({"type": "object", "description": table.doc, "properties": properties});
        let is_required = |field: &&Field| field.required && self.has_rules_in(section);
        let required: Vec<_> = table.fields.iter().filter(is_required).map(|field| field.key).collect();
        // The server excuses a missing `required` key only in a mapping that is unchanged and has no unknown key.
        if self.dialect.has_cel() && !self.is_in_plain_list {
            table.fields.iter().filter(is_required).for_each(|field| cel::require(&mut schema, field));
        } else if !required.is_empty() {
            schema["required"] = required.into();
        }
        if let Some(runtimes) = self.validator.runtimes_of(table) {
            schema["properties"]["runtime"]["enum"] = runtimes.collect();
        }

        let is_open = matches!(section, Section::Status | Section::Record);
        // A manifest for two releases has both spellings, and no schema can compare them.
        let is_enforced =
            |state: &&Forbidden| state.rule.severity() == Severity::Error && !state.is_about_two_spellings();
        let errors = invariants::of(table).forbidden.iter().filter(is_enforced);
        match self.dialect {
            Dialect::JsonSchema => {
                schema["title"] = table.name.into();
                schema["additionalProperties"] = is_open.into();
                errors
                    .filter_map(|state| states::forbid(table, state))
                    .for_each(|rule| push(&mut schema, "allOf", rule));
            }
            Dialect::Crd { prunes } => {
                if is_open || !prunes {
                    schema["x-kubernetes-preserve-unknown-fields"] = true.into();
                }
                errors.for_each(|state| cel::forbid(&mut schema, table, state));
            }
            #[cfg(feature = "schemars")]
            Dialect::Embedded => schema["x-kubernetes-preserve-unknown-fields"] = true.into(),
        }
        schema
    }

    /// A CRD says only what type each field of a status has, so that one writer's mistake blocks no other writer.
    fn has_rules_in(&self, section: Section) -> bool {
        section != Section::Status || self.dialect == Dialect::JsonSchema
    }

    fn field(&self, field: &'static Field, section: Section) -> Value {
        let mut schema = match field.shape {
            // A CRD may say nothing about metadata: the API server has its own rules.
            _ if section == Section::Metadata && self.dialect != Dialect::JsonSchema => {
                return json!({"type": "object"});
            }
            Shape::Single => self.value(field, section, field.required && self.has_rules_in(section)),
            Shape::List => self.list(field, section),
            Shape::Map => {
                let mut map = json!({"type": "object", "additionalProperties": self.nullable(self.value(field, section, false))});
                if let Some(format) = field.key_format {
                    map["propertyNames"] = self.text(Some(format), format.grammar().max_length, true);
                }
                map
            }
        };
        let default = field.default.map(|default| format!(" Unset means `{default}`.")).unwrap_or_default();
        schema["description"] = format!("{}{default}", field.doc).into();
        if field.required { schema } else { self.nullable(schema) }
    }

    fn list(&self, field: &'static Field, section: Section) -> Value {
        let needs_entries = !matches!(section, Section::Status | Section::Record);
        let has_key = field.unique && field.message().is_some();
        let of_entries = Self { is_in_plain_list: self.is_in_plain_list || !has_key, ..*self };
        let mut schema = json!({"type": "array", "items": of_entries.value(field, section, needs_entries)});
        if field.required {
            schema["minItems"] = 1.into();
        }
        if let Some(max) = section.max_items() {
            schema["maxItems"] = max.into();
        }
        match (self.dialect, field.message()) {
            _ if !field.unique => {}
            (Dialect::JsonSchema, _) => schema["uniqueItems"] = true.into(),
            (_, None) => schema["x-kubernetes-list-type"] = "set".into(),
            (_, Some(_)) => {
                schema["x-kubernetes-list-type"] = "map".into();
                schema["x-kubernetes-list-map-keys"] = json!(["name"]);
                if self.dialect.has_cel() {
                    give_the_key_a_default(&mut schema["items"]);
                }
            }
        }
        schema
    }

    /// Unless it `must_be_set`, whatever is written as a string may be empty.
    fn value(&self, field: &'static Field, section: Section, must_be_set: bool) -> Value {
        match field.element {
            Type::Message(table) => self.message(table, section),
            Type::Text if !self.has_rules_in(section) => json!({"type": "string"}),
            Type::Text => self.text(field.format, field.length_limit(section), must_be_set),
            Type::Bool => json!({"type": "boolean"}),
            Type::Int32 => json!({"type": "integer", "minimum": field.range().0, "maximum": field.range().1}),
            Type::Int64
                if let Some(min) = field.min
                    && self.has_rules_in(section) =>
            {
                json!({"type": "integer", "minimum": min})
            }
            Type::Int64 => json!({"type": "integer"}),
            Type::Enum(_) if section == Section::Status || field.open => json!({"type": "string"}),
            Type::Enum(table) => {
                json!({"type": "string", "enum": table.spellings().chain((!must_be_set).then_some("")).collect::<Value>()})
            }
            Type::Timestamp => self.time(
                (Timestamp::PATTERN, Timestamp::DESCRIPTION),
                cel::IS_TIMESTAMP,
                section,
                must_be_set,
            ),
            Type::Duration => {
                let mut schema = self.time(
                    (Duration::PATTERN, Duration::DESCRIPTION),
                    cel::IS_POSITIVE_DURATION,
                    section,
                    must_be_set,
                );
                if self.dialect == Dialect::JsonSchema {
                    schema["allOf"] = json!([{"not": {"type": "string", "pattern": "^[^1-9]+$"}, "errorMessage": cel::IS_POSITIVE_DURATION.1}]);
                }
                schema
            }
            Type::Json(json) => {
                let mut schema = if json == Json::Object { json!({"type": "object"}) } else { json!({}) };
                if self.dialect != Dialect::JsonSchema {
                    schema["x-kubernetes-preserve-unknown-fields"] = true.into();
                }
                schema
            }
        }
    }

    fn text(&self, format: Option<Format>, max_length: Option<usize>, must_be_set: bool) -> Value {
        let mut schema = json!({"type": "string"});
        if must_be_set {
            schema["minLength"] = 1.into();
        }
        if let Some(max) = max_length {
            schema["maxLength"] = max.into();
        }
        let format = format.filter(|&format| format::rule(format).severity() == Severity::Error);
        let Some(grammar) = format.map(Format::grammar) else { return schema };
        let invalid = format!("not a valid {}. {}", grammar.name, grammar.description);
        self.add_pattern(&mut schema, grammar.pattern.regex, &invalid, must_be_set);
        let refusals = [
            (&grammar.forbidden, invalid),
            (&grammar.credentials, Rule::InlineCredentials.summary().to_owned()),
        ];
        for (pattern, message) in
            refusals.iter().filter_map(|(pattern, message)| Some((pattern.as_ref()?.regex, message)))
        {
            match self.dialect {
                Dialect::JsonSchema => {
                    push(
                        &mut schema,
                        "allOf",
                        json!({"not": {"type": "string", "pattern": pattern}, "errorMessage": message}),
                    );
                }
                Dialect::Crd { .. } => cel::add(&mut schema, cel::refuse_pattern(pattern, message)),
                #[cfg(feature = "schemars")]
                Dialect::Embedded => {}
            }
        }
        schema
    }

    fn time(
        &self,
        (pattern, description): (&str, &str),
        (rule, message): (&str, &str),
        section: Section,
        must_be_set: bool,
    ) -> Value {
        let mut schema = json!({"type": "string", "maxLength": time::MAX_LENGTH});
        self.add_pattern(&mut schema, pattern, description, must_be_set);
        // A status's lists have no bound, so a rule inside one would be over the server's cost budget.
        if self.dialect.has_cel() && section == Section::Contract {
            cel::add(&mut schema, cel::unless_unchanged(rule, message));
        }
        schema
    }

    fn add_pattern(&self, schema: &mut Value, pattern: &str, message: &str, must_be_set: bool) {
        schema["pattern"] = if must_be_set { pattern.into() } else { format!("^$|{pattern}").into() };
        if self.dialect == Dialect::JsonSchema {
            schema["patternErrorMessage"] = message.into();
        }
    }

    fn nullable(&self, mut schema: Value) -> Value {
        if let (Dialect::JsonSchema, Some(only)) = (self.dialect, schema.get("type")) {
            schema["type"] = json!([only, "null"]);
            if schema.get("enum").is_some() {
                push(&mut schema, "enum", Value::Null);
            }
        }
        schema
    }
}

/// The server cannot match a stored entry without its key to itself, and would refuse every update of the object.
///
/// A default gives it the empty name. The schema must take its own default, so a rule refuses that name,
/// unless the stored list has such an entry.
fn give_the_key_a_default(entry: &mut Value) {
    let Some(name) = entry["properties"]["name"].as_object_mut() else { return };
    name.remove("minLength");
    let pattern = name.get("pattern").and_then(Value::as_str).map(|pattern| format!("^$|{pattern}"));
    name.extend(pattern.map(|pattern| ("pattern".to_owned(), pattern.into())));
    name.insert("default".to_owned(), "".into());
    entry["x-kubernetes-validations"] = json!([cel::require_key("name")]);
}

pub fn push(schema: &mut Value, key: &str, item: Value) {
    match &mut schema[key] {
        Value::Array(items) => items.push(item),
        vacant => *vacant = json!([item]),
    }
}
