//! Validates a message inside a type of the user's.

use super::{Validate, WalkStart};
use crate::{
    diagnostic::{FieldPath, Violations},
    manifest::{Embeddable, Embedded},
};

/// The paths begin at the message.
impl<T: Embeddable> Validate for Embedded<T> {
    fn subject(&self) -> WalkStart<'_> {
        let Self { section, unread, problems, .. } = self;
        WalkStart { message: self.partial(), section: *section, unread, problems, resource: None }
    }
}

impl<T: Embeddable> Embedded<T> {
    /// Like [`validate`](Validate::validate), with each path below the place that this has in your resource.
    ///
    /// # Errors
    ///
    /// Fails with every error. Warnings do not count.
    pub fn validate_at(&self, place: &FieldPath) -> Result<(), Violations> {
        let mut violations = self.violations();
        for violation in &mut violations {
            violation.path.0.splice(0..0, place.0.iter().cloned());
        }
        Violations::refuse_errors(violations)
    }
}
