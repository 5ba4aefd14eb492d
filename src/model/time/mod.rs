//! `google.protobuf.Timestamp` and `Duration`, with their manifest and proto JSON spellings.

mod duration;
mod foreign;
mod timestamp;

pub use duration::Duration;
pub use timestamp::Timestamp;

/// The most characters in either's text, as in any string of a contract.
pub(crate) const MAX_LENGTH: usize = 2048;
const NANOS_PER_SECOND: i32 = 1_000_000_000;

/// A text that is no [`Timestamp`] or [`Duration`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {advice}", self.problem())]
pub struct ParseTimeError {
    text: String,
    what: &'static str,
    pub(crate) advice: String,
}

impl ParseTimeError {
    pub(crate) fn problem(&self) -> String {
        format!("{} is not a valid {}", crate::diagnostic::text::quoted(&self.text), self.what)
    }
}
