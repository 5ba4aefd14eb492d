//! One kustomize overlay of a new application.

use anyhow::{Context, Result};

/// Each environment type, and the words in an overlay's name that surely mean it.
const TYPES: [(&str, &[&str]); 4] = [
    ("development", &["dev", "develop", "development"]),
    ("testing", &["test", "testing"]),
    ("staging", &["stage", "staging"]),
    ("production", &["prod", "production"]),
];

/// One copy of the application.
#[derive(Clone)]
pub struct Overlay {
    /// The name of its folder.
    pub name: String,
    pub(super) environment_type: &'static str,
}

impl Overlay {
    /// Without a type, the name must give one. A wrong guess would exempt production from the rules for it.
    pub fn new(name: String, environment_type: Option<&str>) -> Result<Self> {
        let parts = environment_type.unwrap_or(&name).split(|c: char| !c.is_alphabetic());
        let words: Vec<_> = parts.filter(|word| !word.is_empty()).collect();
        let is_qualified = words.iter().any(|word| ["non", "pre", "not", "no"].contains(word));
        let mut meant = TYPES
            .iter()
            .filter(|(_, spellings)| !is_qualified && words.iter().any(|word| spellings.contains(word)));
        let &(environment_type, _) = meant.next().filter(|_| meant.next().is_none()).with_context(|| {
            let types = TYPES.map(|(name, _)| name).join(", ");
            format!("this gives no environment type: write `{name}=TYPE`, with one of {types}")
        })?;
        Ok(Self { name, environment_type })
    }
}
