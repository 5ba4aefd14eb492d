//! The terms in which each tool says what it deletes.

use super::Object;

/// How an owner comes to lose a resource.
#[derive(Clone, Copy)]
pub enum Loss<'l> {
    LeavesTheOutput(Leaving<'l>),
    OwnerIsDeleted,
    /// The owner lasts, and removes all that it has delivered in order to deliver it anew.
    Reinstalled,
}

/// What else is true when a resource leaves an owner's output.
#[derive(Clone, Copy, Default)]
pub struct Leaving<'l> {
    /// The owner that now delivers the resource.
    pub taker: Option<&'l Object>,
    pub is_output_empty: bool,
    /// Whether the same change deletes the owner, which then runs once more at most.
    pub is_last_run: bool,
}

/// What an owner does to a resource that it loses.
pub enum Outcome {
    Deletes,
    /// The text says why, and follows the word "which", as in "does not prune".
    Keeps(String),
    /// This counts as a deletion.
    Unknown,
}

impl Outcome {
    /// Reads a table of conditions, each with what follows "which". The first that holds keeps the resource.
    pub fn deletes_unless<'t>(table: impl IntoIterator<Item = (bool, &'t str)>) -> Self {
        let first = table.into_iter().find(|(holds, _)| *holds);
        first.map_or(Self::Deletes, |(_, why)| Self::Keeps(why.to_owned()))
    }
}
