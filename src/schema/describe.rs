//! Each field in words, for `explain` and the field reference.

use crate::{
    diagnostic::text::one_of,
    model::{
        reflect::{Field, Json, MessageTable, Section, Shape, Type},
        resource::{Kind, Version},
    },
    release::Releases,
    validation::Validator,
};

/// A kind or one of its fields, with all the fields below it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// The kind, or the field's key.
    pub name: &'static str,
    /// The type as `kubectl explain` writes it, such as `[]string`. A kind has its group or `apiVersion` here.
    pub type_name: String,
    /// What it means.
    pub doc: &'static str,
    /// Whether it must be set once its parent is.
    pub required: bool,
    /// Its default, format, bounds, versions and the like, one sentence each.
    pub facts: Vec<String>,
    /// The spelling and meaning of each value, if it is an enum.
    pub values: Vec<(&'static str, &'static str)>,
    /// The values that the platform supports, if it is a `runtime`.
    pub runtimes: Vec<String>,
    /// The kind of resource that it names, by its text or by its `name`.
    pub references: Option<Kind>,
    /// Whether the resource that it names may be in any namespace.
    pub any_namespace: bool,
    /// Its own fields, or those of its entries.
    pub fields: Vec<Description>,
}

/// Describes the nine kinds with the fields of every version, and with the feature `strata` both its shapes.
///
/// ```
/// let kinds = blanketops_contract::schema::describe();
/// let route = kinds.iter().find(|kind| kind.name == "Route").unwrap();
/// assert!(route.fields.iter().any(|field| field.name == "spec" && field.required));
/// ```
pub fn describe() -> Vec<Description> {
    let kinds = Kind::ALL.iter().map(|kind| {
        let versions: Vec<_> =
            Version::ALL.iter().map(|&version| (version, kind.in_version(version).table)).collect();
        root(
            kind.name(),
            kind.group(),
            kind.in_version(Version::V1alpha1).table,
            &versions,
            Section::Envelope,
        )
    });
    #[cfg(feature = "strata")]
    let kinds = kinds.chain(crate::model::record::Manifest::shapes().map(|shape| {
        use crate::model::record::Manifest;
        root(Manifest::KIND, Manifest::API_VERSION, shape.message().table(), &[], Section::Record)
    }));
    kinds.collect()
}

/// Describes one version of a kind, with each field where some releases read it.
///
/// Of several named releases the oldest counts, as that is the one that runs until an upgrade.
///
/// ```
/// use blanketops_contract::{Kind, Release, Version, schema::describe_for};
///
/// let build = describe_for(Kind::Build, Version::V1alpha1, "0.8".parse::<Release>()?.into());
/// let contract = build.field("spec").and_then(|spec| spec.field("contract")).unwrap();
/// assert!(contract.field("githubevent").is_some() && contract.field("githubEvent").is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn describe_for(kind: Kind, version: Version, releases: Releases) -> Description {
    let of_type = kind.in_version(version);
    let mut whole = root(kind.name(), of_type.api_version, of_type.table, &[], Section::Envelope);
    super::respelled::apply(&mut whole, kind, releases);
    whole
}

impl Description {
    /// Returns the field with this key.
    pub fn field(&self, key: &str) -> Option<&Self> {
        self.fields.iter().find(|field| field.name == key)
    }
}

/// The same message in each version that has it.
type Versions = [(Version, &'static MessageTable)];

fn root(
    name: &'static str,
    group: &str,
    table: &'static MessageTable,
    versions: &Versions,
    section: Section,
) -> Description {
    let fields = fields(table, versions, section);
    Description { name, type_name: group.to_owned(), doc: table.doc, fields, ..Description::default() }
}

fn fields(table: &'static MessageTable, versions: &Versions, section: Section) -> Vec<Description> {
    let describe = |field: &'static Field| {
        let section = section.enter(field);
        let having: Vec<_> = versions
            .iter()
            .filter_map(|(version, table)| Some((*version, table.numbered(field.number)?)))
            .collect();
        let below: Vec<_> =
            having.iter().filter_map(|(version, field)| Some((*version, field.message()?))).collect();
        let mut facts = facts(field, section);
        let validator = Validator::new();
        let runtimes = validator.runtimes_of(table).filter(|_| field.key == "runtime");
        facts.extend(runtimes.clone().map(|runtimes| format!("The platform supports {}.", one_of(runtimes))));
        if having.len() < versions.len() {
            facts.push(format!("Only in {}.", one_of(having.iter().map(|(version, _)| version.name()))));
        }
        let values = if let Type::Enum(table) = field.element { table.values } else { &[] };
        Description {
            name: field.key,
            type_name: type_name(field),
            doc: field.doc,
            required: field.required,
            facts,
            values: values.iter().map(|value| (value.spelling, value.doc)).collect(),
            runtimes: runtimes.into_iter().flatten().map(str::to_owned).collect(),
            references: field.references.and_then(|kind| kind.parse().ok()),
            any_namespace: field.any_namespace,
            fields: field.message().map(|inner| fields(inner, &below, section)).unwrap_or_default(),
        }
    };
    table.fields.iter().map(describe).collect()
}

fn type_name(field: &Field) -> String {
    let element = match field.element {
        Type::Text | Type::Enum(_) => "string",
        Type::Bool => "boolean",
        Type::Int32 | Type::Int64 => "integer",
        Type::Timestamp => "timestamp",
        Type::Duration => "duration",
        Type::Json(Json::Any) => "any",
        Type::Json(Json::Object) => "object",
        Type::Message(table) => table.name,
    };
    match field.shape {
        Shape::Single => element.to_owned(),
        Shape::List => format!("[]{element}"),
        Shape::Map => format!("map[string]{element}"),
    }
}

fn facts(field: &Field, section: Section) -> Vec<String> {
    let own_limit = field.length_limit(section).filter(|&limit| Some(limit) != section.max_length());
    let facts = [
        field.deprecated.then(|| "Deprecated.".to_owned()),
        field.default.map(|default| format!("Unset means `{default}`.")),
        field.references.map(|kind| {
            format!("Refers to a {kind}{}.", if field.any_namespace { " in any namespace" } else { "" })
        }),
        field
            .key_format
            .map(|format| format!("Keys: {}. {}", format.grammar().name, format.grammar().description)),
        field
            .format
            .map(|format| format!("Format: {}. {}", format.grammar().name, format.grammar().description)),
        own_limit.map(|limit| format!("At most {limit} characters.")),
        field
            .max_length
            .filter(|_| field.shape == Shape::Map)
            .map(|limit| format!("At most {limit} bytes in all.")),
        field.min.map(|min| format!("At least {min}.")),
        field.max.map(|max| format!("At most {max}.")),
        field.unique.then(|| "No entry may repeat.".to_owned()),
        field.replaced_by.map(|place| format!("Converts to `{place}`.")),
    ];
    facts.into_iter().flatten().collect()
}
