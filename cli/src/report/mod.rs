//! The reports that are drawn for people. The library writes those for programs.

pub mod concise;
pub mod mermaid;
pub mod text;

/// The form of a report.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Text,
    Concise,
    Json,
    Github,
    Sarif,
}
