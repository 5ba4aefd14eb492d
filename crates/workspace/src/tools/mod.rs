//! All that is known of other tools, with one folder for each.
//!
//! kustomize and Helm render files. Flux and Argo CD deliver them: each registers a [`Tool`], whose objects own roots.

mod argo;
mod checkout;
mod deletion;
pub mod flux;
mod generated;
pub mod helm;
mod known;
pub mod kustomize;
mod object;
mod owner;
mod pins;
mod recipe;
mod secrets;
mod selector;
mod unknown;

use blanketops_contract::{Severity, Violation};
pub use checkout::Checkout;
pub use deletion::{Leaving, Loss, Outcome};
pub use generated::Generated;
pub use known::{Known, ThisRepository};
use memchr::memmem;
pub use object::{Input, Inputs, Name, Object};
pub use owner::{ChartTest, ClusterId, Delivery, Force, OwnerKind, Resolution, Resolved, Unresolved};
use pins::Pin;
pub use recipe::{Obstacle, RENDER_IT_YOURSELF, Recipe};
use selector::Selector;
use serde_json::Value;
pub use unknown::{Extent, Skip, Unknown};

use crate::{
    data::{group_of, kind_of},
    files::File,
};

/// A tool that delivers. Its folder registers it with `inventory::submit!`.
pub struct Tool {
    /// The kinds of its objects that say what to deliver.
    pub owners: &'static [&'static dyn OwnerKind],
    /// The objects that those refer to.
    pub inputs: &'static [Input],
}

inventory::collect!(Tool);

fn owner_kinds() -> impl Iterator<Item = &'static dyn OwnerKind> {
    inventory::iter::<Tool>.into_iter().flat_map(|tool| tool.owners).copied()
}

fn input_kinds() -> impl Iterator<Item = &'static Input> {
    inventory::iter::<Tool>.into_iter().flat_map(|tool| tool.inputs)
}

/// The kind of a document, if it is an owner.
pub fn owner_kind(document: &Value) -> Option<&'static dyn OwnerKind> {
    owner_kinds().find(|kind| kind.group_and_kind() == (group_of(document), kind_of(document)))
}

/// Whether a text may hold an owner. It spares parsing the others.
pub fn mentions_owner(text: &[u8]) -> bool {
    let has = |word: &str| memmem::find(text, word.as_bytes()).is_some();
    let mut kinds = owner_kinds().map(OwnerKind::group_and_kind);
    kinds.any(|(group, kind)| has(kind) && has(&format!("{group}/v")))
}

/// Like [`mentions_owner`], for a file that many roots may ask about.
pub fn file_mentions_owner(file: &File) -> bool {
    struct Mentions(bool);
    file.memo.get_or(&file.path, || Mentions(file.search(mentions_owner))).0
}

/// Whether a text may hold an object that an owner refers to.
pub fn mentions_input(text: &str) -> bool {
    input_kinds().any(|input| text.contains(input.word))
}

/// The names under which an owner can refer to a document. Most documents have none.
pub fn input_names(document: &Value) -> Vec<Name> {
    input_kinds().flat_map(|input| (input.names)(document)).collect()
}

/// Makes a warning of a violation whose rule is otherwise an error.
pub fn warning(mut violation: Violation) -> Violation {
    violation.severity = Severity::Warning;
    violation
}
