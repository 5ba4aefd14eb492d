//! A resource in a catalog.

use std::{fmt, sync::Arc};

use crate::{
    diagnostic::{Unread, Violation, Violations},
    manifest::{Content, Document},
    model::{
        convert::copy,
        resource::{AnyResource, AsResource, Parts, Sealed},
    },
};

/// A resource as a [`Catalog`](super::Catalog) has it, with whatever could not be read.
///
/// It [validates](crate::Validate) as the value that it was made from does.
#[derive(Clone)]
pub struct Stored {
    resource: Arc<AnyResource>,
    /// Most resources have none, and then cost no more than their typed value.
    remainder: Option<Arc<Remainder>>,
    is_from_cluster: bool,
}

/// What the typed value does not tell.
struct Remainder {
    unread: Unread,
    problems: Vec<Violation>,
    json: Option<serde_json::Value>,
}

impl Stored {
    /// `respelled` is the same resource as a release reads it.
    pub(super) fn of(parts: Parts<'_>, respelled: Option<Document<'_>>) -> Self {
        let is_from_cluster = parts.is_from_cluster;
        if let Some(Document { content: Content::Resource(resource), unread, problems, renames, .. }) =
            respelled
        {
            let is_told = problems.is_empty() && renames.is_empty();
            let remainder = (!is_told).then(|| Remainder { unread, problems, json: parts.stored.cloned() });
            return Self {
                resource: Arc::new(resource),
                remainder: remainder.map(Arc::new),
                is_from_cluster,
            };
        }
        let mut resource = (parts.of_type.new)();
        copy(parts.message, resource.message_mut());
        let remainder = (!parts.problems.is_empty()).then(|| Remainder {
            unread: parts.unread.clone(),
            problems: parts.problems.to_vec(),
            json: parts.stored.cloned(),
        });
        Self { resource: Arc::new(resource), remainder: remainder.map(Arc::new), is_from_cluster }
    }

    /// A resource that was read in full.
    pub(crate) fn whole(resource: Arc<AnyResource>) -> Self {
        Self { resource, remainder: None, is_from_cluster: false }
    }

    /// Whether the rules between resources see no difference, as after a change of the status alone.
    pub(crate) fn is_judged_like(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|stored| {
            let parts = stored.parts();
            let metadata = parts.metadata();
            let written_spec = parts.stored.map(|json| &json["spec"]);
            let spec = parts.view().child("spec").value;
            (spec, written_spec, parts.problems, &metadata.labels, metadata.creation_timestamp)
        });
        ours == theirs
    }

    /// Returns the typed resource, or every value outside its status that could not be read. It is not validated.
    ///
    /// # Errors
    ///
    /// Fails with every value outside the status that could not be read.
    pub fn get(&self) -> Result<&AnyResource, Violations> {
        Violations::refuse_errors(self.parts().problems.to_vec())?;
        Ok(self.partial())
    }

    /// Returns whatever could be read, with the rest unset. This serves to report on a malformed resource.
    pub fn partial(&self) -> &AnyResource {
        &self.resource
    }
}

impl PartialEq for Stored {
    fn eq(&self, other: &Self) -> bool {
        self.resource == other.resource && self.parts().problems == other.parts().problems
    }
}

impl Eq for Stored {}

/// Shows the typed value, which masks credentials.
impl fmt::Debug for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stored")
            .field("resource", &self.resource)
            .field("problems", &self.parts().problems)
            .finish()
    }
}

impl Sealed for Stored {}

impl AsResource for Stored {
    fn parts(&self) -> Parts<'_> {
        let typed = Parts { is_from_cluster: self.is_from_cluster, ..self.resource.parts() };
        let Some(Remainder { unread, problems, json }) = self.remainder.as_deref() else { return typed };
        Parts { unread, problems, stored: json.as_ref(), ..typed }
    }
}
