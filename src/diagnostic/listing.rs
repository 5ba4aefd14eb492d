//! Collects the violations of one document, so that a flood of them costs no more than a few.

use super::{Rule, Violation};

/// How many violations of one document are listed.
pub const MAX_LISTED: usize = 1000;

/// Past its limit it keeps one violation of each rule, which counts the others. So a rule that is silenced
/// later cannot crowd another out.
#[derive(Debug)]
pub struct Listing {
    pub found: Vec<Violation>,
    limit: usize,
}

impl Listing {
    pub const fn unlimited() -> Self {
        Self { found: Vec::new(), limit: usize::MAX }
    }

    pub const fn limited() -> Self {
        Self { found: Vec::new(), limit: MAX_LISTED }
    }

    /// Returns whether it was listed. If not, it was counted and never made.
    pub fn add(&mut self, rule: Rule, make: impl FnOnce() -> Violation) -> bool {
        let overflow = self.found.get_mut(self.limit..).unwrap_or_default();
        if let Some(representative) = overflow.iter_mut().find(|violation| violation.rule == rule) {
            representative.more_like_it = representative.more_like_it.saturating_add(1);
            return false;
        }
        self.found.push(make());
        true
    }

    pub fn push(&mut self, violation: Violation) {
        self.add(violation.rule, || violation);
    }
}
