//! The rules for one resource as data, for an interpreter in another language.

use serde_json::{Map, Value, json};

use crate::{
    check::IGNORE_ANNOTATION,
    diagnostic::{Rule, Scope},
    model::{
        reflect::{Field, Format, Json, MessageTable, Pattern, Section, Shape, Type},
        resource::{Kind, ResourceType},
        time::{self, Timestamp},
    },
    release::{
        Release, spellings,
        table::{Form, Spelling},
    },
    syntax::MAX_DEPTH,
    validation::{
        format,
        invariants::{self, Forbidden, PHASE_SET_BY_HAND, Test},
    },
};

/// Returns what validation walks: every kind, message, format, forbidden state and rule.
///
/// The Go module is generated from it. Its shape may change with any release.
///
/// ```
/// assert!(blanketops_contract::schema::tables().to_string().contains("RouteContract"));
/// ```
pub fn tables() -> Value {
    let mut tables = Tables::default();
    let mut kinds = Vec::new();
    for of_type in ResourceType::all() {
        tables.add_message(of_type.table);
        let is_environment = of_type.kind == Kind::Environment;
        kinds.push(json!({
            "apiVersion": of_type.api_version,
            "kind": of_type.kind.name(),
            "message": of_type.table.full_name,
            "spellings": spellings::of(of_type.kind).filter(|spelling| !spelling.is_proto_field()).map(spelling).collect::<Value>(),
            "forbiddenInManifests": is_environment.then(|| [forbidden(&PHASE_SET_BY_HAND)]),
        }));
    }
    let rule = |rule: &Rule| {
        let facts = json!({"severity": rule.severity(), "canBeIgnored": rule.scope() != Scope::Reading});
        (rule.name().to_owned(), facts)
    };
    // An annotation may name a pitfall, though no interpreter of these tables finds one.
    let pitfalls = Release::pitfalls().map(|name| (name.to_owned(), rule(&Rule::PlatformPitfall).1));
    json!({
        "kinds": kinds,
        "messages": tables.messages,
        "formats": tables.formats,
        "rules": Rule::ALL.iter().map(rule).chain(pitfalls).collect::<Map<_, _>>(),
        "ignoreAnnotation": IGNORE_ANNOTATION,
        "timestampPattern": Timestamp::PATTERN,
        "limits": {
            "depth": MAX_DEPTH,
            "timeLength": time::MAX_LENGTH,
            "contractItems": Section::Contract.max_items(),
            "contractLength": Section::Contract.max_length(),
        },
    })
}

#[derive(Default)]
struct Tables {
    messages: Map<String, Value>,
    formats: Map<String, Value>,
}

impl Tables {
    fn add_message(&mut self, table: &'static MessageTable) {
        if self.messages.contains_key(table.full_name) {
            return;
        }
        let invariants = invariants::of(table);
        let fields: Vec<_> = table.fields.iter().map(|field| self.field(field)).collect();
        let elsewhere =
            table.widest.fields.iter().map(|field| field.key).filter(|key| table.field(key).is_none());
        let message = json!({
            "name": table.name,
            "doc": table.doc,
            "fields": fields,
            "keysOfOtherVersions": elsewhere.collect::<Vec<_>>(),
            "forbidden": invariants.forbidden.iter().map(forbidden).collect::<Vec<_>>(),
            "runtimes": invariants.runtimes,
            "hasCode": invariants.check.is_some(),
        });
        self.messages.insert(table.full_name.to_owned(), message);
    }

    fn field(&mut self, field: &'static Field) -> Value {
        let mut row = json!({
            "key": field.key,
            "doc": field.doc,
            "shape": match field.shape {
                Shape::Single => "single",
                Shape::List => "list",
                Shape::Map => "map",
            },
            "required": field.required,
            "default": field.default,
            "format": field.format.map(|format| self.format(format)),
            "keyFormat": field.key_format.map(|format| self.format(format)),
            "maxLength": field.max_length,
            "unique": field.unique,
            "open": field.open,
            "deprecated": field.deprecated,
            "replacedBy": field.replaced_by,
        });
        row["type"] = Value::from(match field.element {
            Type::Text => "text",
            Type::Json(Json::Any) => "any",
            Type::Json(Json::Object) => "object",
            Type::Bool => "bool",
            Type::Int32 => "int32",
            Type::Int64 => "int64",
            Type::Timestamp => "timestamp",
            Type::Duration => "duration",
            Type::Enum(_) => "enum",
            Type::Message(_) => "message",
        });
        match field.element {
            Type::Int32 | Type::Int64 => row["range"] = json!(field.range()),
            Type::Enum(table) => row["spellings"] = table.spellings().collect(),
            Type::Message(table) => {
                self.add_message(table);
                row["message"] = table.full_name.into();
            }
            _ => {}
        }
        row
    }

    /// Returns its name.
    fn format(&mut self, format: Format) -> &'static str {
        let grammar = format.grammar();
        let regex = |pattern: &Option<Pattern>| pattern.as_ref().map(|pattern| pattern.regex);
        let row = json!({
            "description": grammar.description,
            "rule": format::rule(format),
            "pattern": grammar.pattern.regex,
            "forbidden": regex(&grammar.forbidden),
            "credentials": regex(&grammar.credentials),
            "maxLength": grammar.max_length,
            "hasCode": format::beyond_grammar(format).is_some(),
        });
        self.formats.insert(grammar.name.to_owned(), row);
        grammar.name
    }
}

fn spelling(spelling: &Spelling) -> Value {
    json!({"contract": spelling.contract, "other": spelling.other, "hasTypedRef": spelling.form == Form::TypedRef})
}

fn forbidden(state: &Forbidden) -> Value {
    let test = |test: &Test| match *test {
        Test::Set(path) => json!({"test": "set", "path": path}),
        Test::Unset(path) => json!({"test": "unset", "path": path}),
        Test::Is(path, spellings) => json!({"test": "is", "path": path, "spellings": spellings}),
        Test::IsNot(path, spelling) => json!({"test": "isNot", "path": path, "spellings": [spelling]}),
        Test::UnsetOrZero(path) => json!({"test": "unsetOrZero", "path": path}),
    };
    let when: Vec<_> = state.when.iter().map(test).collect();
    json!({"when": when, "rule": state.rule, "at": state.at, "message": state.message, "help": state.help})
}
