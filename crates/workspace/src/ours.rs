//! Decides what is "ours": a resource of one of the nine kinds. Most of a repository belongs to other tools.

use std::sync::LazyLock;

use blanketops_contract::Kind;
use memchr::memmem;
use regex::Regex;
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

/// The bytes of each mention of an API version of ours, such as `blanketops.dev/v1`. A label of ours is none.
pub fn our_api_versions(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    const START: &str = "blanketops.dev/v";
    let mentions = memmem::find_iter(text.as_bytes(), START).map(|start| start..start + START.len() + 1);
    mentions.filter(|bytes| text.as_bytes().get(bytes.end - 1).is_some_and(u8::is_ascii_digit))
}

/// Whether a text may hold a Namespace or a CRD, whose deletion would take resources of ours along.
pub fn mentions_a_container(text: &str) -> bool {
    static KIND: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"kind["']?:\s*["']?(Namespace|CustomResourceDefinition)\b"#).expect("a valid pattern")
    });
    KIND.is_match(text)
}
