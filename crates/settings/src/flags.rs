//! What a command line says in place of the file.

use std::num::NonZeroU64;

use blanketops_contract::Releases;

/// Each overrides the [key of its name](crate::file::File), if it is given.
#[derive(Clone, Default)]
pub struct Flags {
    /// `--platform`.
    pub platform: Option<Releases>,
    /// `--runtime`.
    pub runtimes: Vec<String>,
    /// `--namespace`.
    pub namespace: Option<String>,
    /// `--complete` or `--no-complete`.
    pub complete: Option<bool>,
    /// `--render` or `--no-render`.
    pub render: Option<bool>,
    /// `--render-timeout`.
    pub render_timeout: Option<NonZeroU64>,
    /// `--remote` or `--no-remote`.
    pub remote: Option<bool>,
    /// `--remote-timeout`.
    pub remote_timeout: Option<NonZeroU64>,
    /// `--deny-warnings` or `--no-deny-warnings`.
    pub deny_warnings: Option<bool>,
    /// `--ignore`, which adds to the file's list.
    pub ignore: Vec<String>,
    /// Whether the command wants the resources and no verdict, as `render` does. No rule is then added or silenced.
    pub only_reads: bool,
    /// Whether the command has no use for fixes, nor for what is only a warning while no release is named.
    pub wants_only_errors: bool,
}
