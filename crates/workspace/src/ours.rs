//! Decides what is "ours": a resource of one of the nine kinds. Most of a repository belongs to other tools.

use blanketops_contract::Kind;
use memchr::memmem;
use serde_json::Value;

use crate::data::group_of;

/// Whether a document is in one of our API groups.
pub fn is_ours(document: &Value) -> bool {
    Kind::ALL.iter().any(|kind| kind.group() == group_of(document))
}

/// Whether a text may hold a resource of ours, even one whose group is misspelled. It spares parsing the others.
pub fn mentions_ours(text: impl AsRef<[u8]>) -> bool {
    ["blanketops", "ServiceUnit"].iter().any(|word| memmem::find(text.as_ref(), word.as_bytes()).is_some())
}

/// Whether another tool's data, such as a chart's values, has one of our `apiVersion`s anywhere in it.
pub fn embeds_ours(data: &Value) -> bool {
    data.to_string().contains("blanketops.dev/")
}
