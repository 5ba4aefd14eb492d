//! A root whose documents its owner makes from its own settings, as a ResourceSet does.

use std::{collections::BTreeMap, path::PathBuf};

use serde_json::{Value, json};

use crate::{
    files::{Location, paths::KUSTOMIZATION_FILES},
    render::{Document, Program, Staged},
};

#[derive(Clone)]
pub struct Generated {
    pub documents: Vec<Value>,
    /// The inline patches that kustomize then applies to them.
    pub patches: Vec<Value>,
    /// The setting that they are made from.
    pub location: Location,
}

impl Generated {
    pub(super) fn staged(&self) -> (BTreeMap<PathBuf, Staged>, Program) {
        let stream: String = self.documents.iter().map(|document| format!("---\n{document}\n")).collect();
        let settings = json!({"resources": ["all.yaml"], "patches": self.patches}).to_string();
        let files = [("all.yaml", stream), (KUSTOMIZATION_FILES[0], settings)]
            .map(|(name, text)| (name.into(), Staged::text(&text)));
        (files.into(), Program::Kustomize { folder: PathBuf::new(), is_unrestricted: false })
    }

    pub(super) fn unpatched(&self) -> Vec<Document> {
        self.documents.iter().map(|document| Document::of(document.to_string())).collect()
    }
}
