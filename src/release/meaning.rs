//! What a resource says, however it is spelled.

use serde_json::{Map, Value, json};

use super::{
    Release, Releases,
    reading::remove,
    spellings,
    table::{Form, Spelling},
};
use crate::{
    diagnostic::FieldPath,
    manifest::Document,
    model::{
        reflect::{Field, MessageTable, Shape, Type},
        resource::Version,
        time::{Duration, Timestamp},
    },
    syntax::{Data, Integer, Node},
};

/// What the API server keeps in the metadata. Applying a manifest sets none of it.
const SERVER_KEYS: [&str; 6] =
    ["uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"];

impl Document<'_> {
    /// Returns what a resource says, in a form that is equal for all manifests that say the same.
    ///
    /// It has no API version and no status. Each field has one spelling and its default, and a time or a duration has one
    /// form. An unknown key, or a value that cannot be read, stays as it is written.
    ///
    /// ```
    /// use blanketops_contract::manifest::Source;
    ///
    /// let meaning = |version: &str, contract: &str| {
    ///     let text = format!("apiVersion: networks.blanketops.dev/{version}\nkind: Domain\nspec: {{contract: {contract}}}");
    ///     Source::new(&text).documents().next()?.meaning()
    /// };
    /// assert_eq!(meaning("v1", "{renewBefore: 720h}"), meaning("v1alpha1", "{renewBefore: 43200m, mtls: {enforced: false}}"));
    /// assert_ne!(meaning("v1", "{renewBefore: 720h}"), meaning("v1", "{renewBefore: 1h}"));
    /// ```
    pub fn meaning(&self) -> Option<Value> {
        self.meaning_under(None)
    }

    /// Like [`meaning`](Self::meaning), for a release, which sees only the spellings that it reads.
    pub fn meaning_to(&self, release: Release) -> Option<Value> {
        self.meaning_under(Some(release))
    }

    fn meaning_under(&self, release: Option<Release>) -> Option<Value> {
        let kind = self.resource()?.kind();
        let mut tree = self.tree.clone();
        for spelling in spellings::of(kind) {
            if let Some(release) = release {
                remove(&mut tree, Releases::from(release).keys(spelling)[1]);
            }
            unify(&mut tree, spelling);
        }
        for key in ["apiVersion", "status"] {
            tree.take(&FieldPath::dotted(key).0);
        }
        for key in SERVER_KEYS {
            tree.take(&FieldPath::dotted("metadata").join(key).0);
        }
        Some(of_message(&tree, kind.in_version(Version::V1alpha1).table))
    }
}

/// Leaves a field under one key, unless its two spellings differ. That is the contract's, unless the other says more.
fn unify(manifest: &mut Node<'_>, spelling: &Spelling) {
    let written = |key| manifest.at("spec.contract")?.at(key).filter(|value| !value.is_vacant()).cloned();
    let own = written(spelling.contract);
    let other = written(spelling.other);
    let value = match (&own, &other) {
        (Some(own), Some(other)) if !spelling.agree(own, other) => return,
        (_, Some(other)) => spelling.to_contract(other).ok(),
        (Some(own), None) if spelling.form == Form::Same => Some(own.clone()),
        // By way of the other form, where `dev` and `refs/heads/dev` are alike.
        (Some(own), None) => spelling.to_contract(&spelling.to_other(own)).ok(),
        (None, None) => Some(Data::Null.into()),
    };
    let Some(value) = value else { return };
    let [kept, dropped] = match spelling.form {
        Form::NameAndKey(_) => [spelling.other, spelling.contract],
        _ => [spelling.contract, spelling.other],
    };
    remove(manifest, dropped);
    if !value.is_null() {
        manifest.put(&FieldPath::in_contract(kept).0, value);
    }
}

fn of_message(node: &Node<'_>, table: &MessageTable) -> Value {
    let mut fields = Map::new();
    for entry in node.entries() {
        let value = match table.field(&entry.key) {
            Some(_) if entry.value.is_vacant() => None,
            Some(field) => of_field(&entry.value, field),
            None => entry.value.to_value().ok().filter(|value| !value.is_null()),
        };
        fields.extend(value.map(|value| (entry.key.to_string(), value)));
    }
    for field in table.fields {
        if let Some(default) = field.default {
            fields.entry(field.key).or_insert_with(|| default_of(default, field));
        }
    }
    fields.into()
}

/// A mapping that says nothing but its defaults is as good as none.
fn of_field(node: &Node<'_>, field: &Field) -> Option<Value> {
    if field.shape == Shape::List && node.is_list() {
        return Some(node.items().iter().map(|item| of_value(item, field)).collect());
    }
    let value = if field.shape == Shape::Single { of_value(node, field) } else { node.to_value().ok()? };
    let empty = field.message().map_or_else(|| json!({}), |table| of_message(&Node::map([]), table));
    (value != empty).then_some(value)
}

fn of_value(node: &Node<'_>, field: &Field) -> Value {
    match (field.element, &node.data) {
        (Type::Message(table), Data::Map(_)) => of_message(node, table),
        (Type::Duration, Data::Text(text)) if let Ok(duration) = text.parse::<Duration>() => {
            duration.to_string().into()
        }
        (Type::Timestamp, Data::Text(text)) if let Ok(time) = text.parse::<Timestamp>() => {
            time.to_string().into()
        }
        (Type::Int32 | Type::Int64, Data::Number(number))
            if let Integer::Fits(integer) = number.integer() =>
        {
            integer.into()
        }
        _ => node.to_value().unwrap_or_default(),
    }
}

fn default_of(text: &'static str, field: &Field) -> Value {
    match field.element {
        Type::Bool | Type::Int32 | Type::Int64 => text.parse().unwrap_or_default(),
        _ => of_value(&Node::text(text), field),
    }
}
