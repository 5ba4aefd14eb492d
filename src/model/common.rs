//! What every group and version shares.

pub use crate::model::generated::common::v1;

impl From<&str> for v1::ObjectRef {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned() }
    }
}

/// Names a resource in the referring resource's namespace.
impl From<&str> for v1::NamespacedRef {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}
