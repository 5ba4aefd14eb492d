//! The reports that are drawn for people. The library writes those for programs.

pub mod concise;
pub mod diff;
pub mod mermaid;
pub mod text;

use blanketops_contract_settings::file;

/// The form of a report.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Each finding with an excerpt
    Text,
    /// One line for each finding
    Concise,
    /// For programs
    Json,
    /// Annotations in a GitHub workflow
    Github,
    /// For code scanning
    Sarif,
}

impl From<file::Format> for Format {
    fn from(format: file::Format) -> Self {
        match format {
            file::Format::Text => Self::Text,
            file::Format::Concise => Self::Concise,
            file::Format::Json => Self::Json,
            file::Format::Github => Self::Github,
            file::Format::Sarif => Self::Sarif,
        }
    }
}
