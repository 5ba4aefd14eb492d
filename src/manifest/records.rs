//! What the reader does differently for a strata deployment manifest.

use super::{
    Content, Document, WriteError, encode,
    identify::{Identity, wrong},
};
use crate::{
    diagnostic::{FieldPath, Listing, Rule, Step},
    model::{
        record::{GROUP, Manifest},
        reflect::{MessageTable, Section},
    },
    syntax::Node,
};

/// Returns nothing for a document that neither is a deployment manifest nor was meant for one.
pub fn identify(tree: &Node<'_>) -> Option<Identity> {
    let in_spec = |key| tree.get("spec").and_then(|spec| spec.get(key)).is_some();
    let api_version = tree.text_at("apiVersion");
    let kind = tree.text_at("kind");
    let is_strata = api_version.map_or(kind.is_none(), |text| text.contains(GROUP));
    if kind != Some(Manifest::KIND) && !(is_strata && in_spec("deployment_name") && in_spec("action")) {
        return None;
    }
    let names = [("apiVersion", api_version, Manifest::API_VERSION), ("kind", kind, Manifest::KIND)];
    let wrong_names = names.into_iter().filter(|(_, written, right)| *written != Some(right));
    let violations: Vec<_> =
        wrong_names.map(|(key, _, right)| wrong(tree, key, format!("use `{right}`"))).collect();
    let [documented, written] = Manifest::shapes();
    Some(match violations.is_empty() {
        true => Identity::Record(if in_spec("started_at") { written } else { documented }),
        false => Identity::Misnamed(None, violations),
    })
}

impl Document<'_> {
    /// Makes the document for a strata manifest.
    ///
    /// # Errors
    ///
    /// Fails for a value that a manifest cannot spell, such as an enum number that this release does not know.
    pub fn from_strata(manifest: Manifest) -> Result<Self, WriteError> {
        let tree = encode(manifest.message(), Some((Manifest::API_VERSION, Manifest::KIND)))?.to_static();
        Ok(Self::holding(tree, Content::Record(manifest)))
    }

    /// Returns the strata manifest, if the document is one.
    pub fn strata(&self) -> Option<&Manifest> {
        if let Content::Record(manifest) = &self.content { Some(manifest) } else { None }
    }

    /// An unknown key is kept, so it is only a warning, and none at all if the other shape has it.
    pub(super) fn read_record(&mut self, mut manifest: Manifest, listing: Listing) {
        self.decode(manifest.message_mut(), Section::Record, listing);
        self.problems.retain_mut(|violation| {
            if violation.rule != Rule::UnknownField {
                return true;
            }
            *violation = violation.clone().into_warning();
            let is_known =
                Manifest::shapes().iter().any(|shape| has(shape.message().table(), &violation.path));
            self.unheld.extend(is_known.then(|| violation.path.clone()));
            !is_known
        });
        self.content = Content::Record(manifest);
    }
}

fn has(table: &'static MessageTable, path: &FieldPath) -> bool {
    let mut keys =
        path.0.iter().filter_map(|step| if let Step::Field(key) = step { Some(key) } else { None });
    keys.try_fold(Some(table), |table, key| Some(table?.field(key)?.message())).is_some()
}
