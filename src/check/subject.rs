use crate::{
    diagnostic::text::bounded,
    manifest::{Document, Source},
    syntax::Node,
};

/// The resource or strata manifest that an entry is about, as it names itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subject {
    /// Its kind.
    pub kind: String,
    /// Its namespace, or the check's default. A strata manifest has none.
    pub namespace: Option<String>,
    /// Its name, or else its `generateName`.
    pub name: Option<String>,
    /// The file that kustomize made it from, if kustomize left that in an annotation.
    pub origin: Option<String>,
}

impl Subject {
    pub(super) fn of(document: &Document<'_>, default_namespace: &str) -> Option<Self> {
        let owned = |text: &str| bounded(text).into_owned();
        let kind = owned(document.tree.text_at("kind")?);
        let metadata = document.tree.get("metadata").or(document.tree.get("meta"));
        let text = |key| metadata.and_then(|metadata| metadata.text_at(key));
        Some(Self {
            kind,
            namespace: document.parts().map(|_| owned(text("namespace").unwrap_or(default_namespace))),
            name: text("name").or(text("generateName")).map(owned),
            origin: metadata.and_then(origin).as_deref().map(owned),
        })
    }

    pub(super) fn named(self, name: Option<&str>) -> Self {
        Self { name: name.map(|name| bounded(name).into_owned()), ..self }
    }
}

fn origin(metadata: &Node<'_>) -> Option<String> {
    let source = Source::new(metadata.get("annotations")?.text_at("config.kubernetes.io/origin")?);
    let annotation = source.documents().next()?.tree;
    let path = annotation.text_at("path").or(annotation.text_at("configuredIn"))?;
    Some(
        annotation
            .text_at("repo")
            .map_or_else(|| path.to_owned(), |repository| format!("{repository}//{path}")),
    )
}
