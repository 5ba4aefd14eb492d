use serde_json::{Value, json};

use super::{
    editor, kustomize, states,
    walk::{Dialect, Walk, push},
};
use crate::{
    model::{
        reflect::{MessageTable, Section},
        resource::{Kind, ResourceType, Version},
    },
    validation::{Validator, invariants::PHASE_SET_BY_HAND},
};

const DRAFT: &str = "http://json-schema.org/draft-07/schema#";

/// A file of the schema folder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SchemaFile {
    /// Its path in the folder, with forward slashes.
    pub path: String,
    /// Its content.
    pub text: String,
}

impl SchemaFile {
    /// What each file says of itself, so that it can be told from a user's own.
    pub const MARK: &str = "Written by `blanketops schema`, which replaces it.";
}

/// Returns the draft-07 JSON Schema of a kind's manifest. The validator gives the supported runtimes.
///
/// ```
/// use blanketops_contract::{Kind, Validator, Version, schema::json_schema};
///
/// let schema = json_schema(Kind::Route, Version::V1, &Validator::new());
/// assert_eq!(schema["title"], "Route");
/// ```
pub fn json_schema(kind: Kind, version: Version, validator: &Validator) -> Value {
    let mut schema = SchemaRoot::of_kind(kind.in_version(version), validator).schema;
    schema["$schema"] = DRAFT.into();
    schema
}

/// Returns the schema folder: `{group}/{kind}_{version}.json` for kubeconform and Flux, `blanketops.json` for
/// editors, and `kustomizeconfig.yaml`.
///
/// ```
/// use blanketops_contract::{Validator, schema};
///
/// let files = schema::files(&Validator::new());
/// assert!(files.iter().any(|file| file.path.ends_with("route_v1.json")));
/// ```
pub fn files(validator: &Validator) -> Vec<SchemaFile> {
    let roots = ResourceType::all().map(|of_type| SchemaRoot::of_kind(of_type, validator));
    #[cfg(feature = "strata")]
    let roots = roots.chain([SchemaRoot::of_strata(validator)]);
    let file = |path, mut schema: Value| {
        schema["$schema"] = DRAFT.into();
        schema["$comment"] = SchemaFile::MARK.into();
        SchemaFile { path, text: format!("{schema:#}\n") }
    };

    let mut for_editors = json!({"title": "BlanketOps manifests", "allOf": our_groups_have_only_our_kinds()});
    let mut files = Vec::new();
    for SchemaRoot { api_version, kind, schema } in roots {
        let is_it = [
            states::at("apiVersion", json!({"const": api_version})),
            states::at("kind", json!({"const": kind})),
        ];
        push(&mut for_editors, "allOf", json!({"if": {"allOf": is_it}, "then": schema}));
        let (group, version) = api_version.split_once('/').unwrap_or_default();
        files.push(file(format!("{group}/{}_{version}.json", kind.to_lowercase()), schema));
    }
    files.push(file("blanketops.json".to_owned(), editor::adapted(for_editors)));
    files.push(SchemaFile {
        path: "kustomizeconfig.yaml".to_owned(),
        text: format!("# {}\n{}", SchemaFile::MARK, kustomize::configuration()),
    });
    files
}

fn our_groups_have_only_our_kinds() -> Value {
    let groups: std::collections::BTreeSet<_> = Kind::ALL.iter().map(|kind| kind.group()).collect();
    let rule = |group: &str| {
        let kinds: Value =
            Kind::ALL.iter().filter(|kind| kind.group() == group).map(|kind| kind.name()).collect();
        let versions: Value = Version::ALL.iter().map(|version| format!("{group}/{version}")).collect();
        json!({
            "if": states::at("apiVersion", json!({"type": "string", "pattern": format!("^{}/", group.replace('.', "[.]"))})),
            "then": {"required": ["kind"], "properties": {"apiVersion": {"enum": versions}, "kind": {"enum": kinds}}},
        })
    };
    groups.into_iter().map(rule).collect()
}

/// The schema of a whole document.
struct SchemaRoot {
    api_version: &'static str,
    kind: &'static str,
    schema: Value,
}

impl SchemaRoot {
    fn of_kind(of_type: &ResourceType, validator: &Validator) -> Self {
        let mut root =
            Self::new(of_type.api_version, of_type.kind.name(), of_type.table, Section::Envelope, validator);
        let by_hand =
            (of_type.kind == Kind::Environment).then(|| states::forbid(of_type.table, &PHASE_SET_BY_HAND));
        by_hand.flatten().into_iter().for_each(|rule| push(&mut root.schema, "allOf", rule));
        root
    }

    #[cfg(feature = "strata")]
    fn of_strata(validator: &Validator) -> Self {
        use crate::model::record::Manifest;

        let root = |shape: Manifest| {
            Self::new(
                Manifest::API_VERSION,
                Manifest::KIND,
                shape.message().table(),
                Section::Record,
                validator,
            )
        };
        let [documented, written] = Manifest::shapes().map(root);
        let schema = json!({"if": states::at("spec.started_at", json!({})), "then": written.schema, "else": documented.schema});
        Self { schema, ..written }
    }

    fn new(
        api_version: &'static str,
        kind: &'static str,
        table: &'static MessageTable,
        section: Section,
        validator: &Validator,
    ) -> Self {
        let mut schema = Walk::new(Dialect::JsonSchema, validator).message(table, section);
        for (key, value) in [("apiVersion", api_version), ("kind", kind)] {
            schema["properties"][key] = json!({"type": "string", "enum": [value]});
            push(&mut schema, "required", key.into());
        }
        Self { api_version, kind, schema }
    }
}
