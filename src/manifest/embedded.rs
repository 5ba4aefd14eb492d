//! A contract, a status or a condition inside a type of the user's.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::{Content, Document, WriteError, carry, write::spelled_anyhow};
use crate::{
    diagnostic::{FieldPath, Listing, Rule, Severity, Trail, Unread, Violation, Violations},
    model::{
        reflect::{self, MessageTable, Reflected, Section},
        resource::ResourceType,
    },
    syntax::Node,
};

/// A message of the contract, such as a `ServiceUnitContract`, a `BuildStatus` or a `Condition`.
pub trait Embeddable: Reflected + fmt::Debug {}

impl<T: Reflected + fmt::Debug> Embeddable for T {}

/// A contract, a status or a condition as a field of your own type, with the serde that a cluster needs.
///
/// Any value deserializes, so one malformed object never breaks a list or a watch. It serializes as it came, unknown
/// keys included, with only the changes that were made to it. With the feature `schemars` it has a schema for a CRD.
///
/// ```
/// use blanketops_contract::{Validate, environments::v1::ServiceUnitContract, manifest::Embedded};
/// use serde_json::json;
///
/// let json = json!({"type": "static", "image": "shop:1", "containerPort": 0, "size": 1});
/// let unit: Embedded<ServiceUnitContract> = serde_json::from_value(json.clone())?;
/// assert_eq!(unit.get()?.image, "shop:1");
/// assert_eq!(serde_json::to_value(&unit)?, json);
///
/// let errors = unit.validate_at(&"spec.unit".parse()?).unwrap_err();
/// assert_eq!(errors[0].path, "spec.unit.containerPort");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Embedded<T> {
    json: Value,
    message: T,
    pub(crate) section: Section,
    pub(crate) unread: Unread,
    pub(crate) problems: Vec<Violation>,
}

impl<T: Embeddable> Embedded<T> {
    /// Embeds a message. A value that a manifest cannot spell becomes one that does not validate.
    pub fn new(message: T) -> Self {
        let tree = spelled_anyhow(reflect::Value::Message(&message), None);
        Self::holding(tree.to_value().unwrap_or_else(|fault| fault.to_string().into()))
    }

    fn holding(json: Value) -> Self {
        let mut message = T::default();
        let section = section_of(message.table());
        let mut document = match Node::from_value(&json) {
            Ok(tree) if tree.is_map() || tree.is_null() => Document::holding(tree, Content::Other),
            Ok(_) => Document::unreadable(Violation::new(
                Rule::WrongType,
                FieldPath::default(),
                "expected a mapping",
            )),
            Err(fault) => Document::unreadable(*fault),
        };
        let is_readable = document.is_readable();
        document.decode(&mut message, section, Listing::unlimited());
        document.tolerate_as_stored();
        let Document { mut unread, mut problems, .. } = document;
        if !is_readable {
            unread.insert(FieldPath::default());
        }
        // A newer controller may write a phase that this release does not know.
        for problem in problems.iter_mut().filter(|problem| problem.rule == Rule::UnknownStatus) {
            problem.severity = Severity::Warning;
        }
        Self { json, message, section, unread, problems }
    }

    /// Returns the message, or every value that could not be read. It is not validated.
    ///
    /// # Errors
    ///
    /// Fails with every value that could not be read.
    pub fn get(&self) -> Result<&T, Violations> {
        Violations::refuse_errors(self.problems.clone())?;
        Ok(&self.message)
    }

    /// Returns whatever could be read, with the rest unset. This serves to report on a malformed value.
    pub fn partial(&self) -> &T {
        &self.message
    }

    /// Changes the message, and carries just those changes into the JSON. A failure changes nothing.
    ///
    /// # Errors
    ///
    /// Fails for a value that a manifest cannot spell, such as an enum number that this release does not know.
    pub fn modify(&mut self, change: impl FnOnce(&mut T)) -> Result<(), WriteError> {
        let mut changed = self.message.clone();
        change(&mut changed);
        let mut json = self.json.clone();
        carry::message(&mut json, &self.message, &changed, &Trail::Root)?;
        *self = Self::holding(json);
        Ok(())
    }
}

/// The part of a resource in which a message stands, as that decides on its limits.
pub(crate) fn section_of(table: &MessageTable) -> Section {
    let is_under = |key| {
        let mut roots = ResourceType::all().filter_map(|of_type| of_type.table.field(key)?.message());
        roots.any(|root| reaches(root, table))
    };
    if is_under("spec") {
        Section::Contract
    } else if is_under("status") {
        Section::Status
    } else if is_under("metadata") {
        Section::Metadata
    } else if ResourceType::all().any(|of_type| std::ptr::eq(of_type.table, table)) {
        Section::Envelope
    } else {
        Section::Record
    }
}

fn reaches(from: &MessageTable, to: &MessageTable) -> bool {
    std::ptr::eq(from, to)
        || from.fields.iter().filter_map(|field| field.message()).any(|next| reaches(next, to))
}

impl<T: Embeddable> Default for Embedded<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Embeddable> From<T> for Embedded<T> {
    fn from(message: T) -> Self {
        Self::new(message)
    }
}

impl<'de, T: Embeddable> Deserialize<'de> for Embedded<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Serde reads a missing key only as an option.
        let json = Option::<Value>::deserialize(deserializer)?;
        Ok(Self::holding(json.unwrap_or_default()))
    }
}

impl<T> Serialize for Embedded<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}

impl<T> PartialEq for Embedded<T> {
    fn eq(&self, other: &Self) -> bool {
        self.json == other.json
    }
}

impl<T> Eq for Embedded<T> {}

/// Shows the message, which masks credentials.
impl<T: Embeddable> fmt::Debug for Embedded<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Embedded").field("message", &self.message).field("problems", &self.problems).finish()
    }
}
