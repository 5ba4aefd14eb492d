//! The reports that are drawn for people. The library writes those for programs.

pub mod mermaid;
pub mod text;
