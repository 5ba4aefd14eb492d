//! The reports that are drawn for people. The library writes those for programs.

pub mod concise;
pub mod mermaid;
pub mod text;

pub use blanketops_contract_settings::file::Format;
