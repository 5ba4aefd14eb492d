//! Says a violation in the keys that its manifest wrote, where the typed value has the contract's.

use super::{FieldPath, Step, Violation};

/// Fields of `spec.contract` that were read from another key.
#[derive(Clone, Debug, Default)]
pub struct Renames(Vec<Rename>);

#[derive(Clone, Copy, Debug)]
struct Rename {
    typed: &'static str,
    written: &'static str,
    /// A key below it whose value was written one level deeper, and the key that it has there.
    nested: Option<[&'static str; 2]>,
}

impl Renames {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, typed: &'static str, written: &'static str) {
        self.0.push(Rename { typed, written, nested: None });
    }

    pub fn add_below(
        &mut self,
        typed: &'static str,
        written: &'static str,
        below: &'static str,
        deeper: &'static str,
    ) {
        self.0.push(Rename { typed, written, nested: Some([below, deeper]) });
    }

    pub fn apply_to_path(&self, path: &mut FieldPath) -> Option<(&'static str, &'static str)> {
        let is = |step: Option<&Step>, key: &str| matches!(step, Some(Step::Field(field)) if field == key);
        let rename =
            self.0.iter().find(|rename| is(path.0.get(1), "contract") && is(path.0.get(2), rename.typed))?;
        path.0[2] = Step::Field(rename.written.into());
        if let Some([_, deeper]) =
            rename.nested.filter(|[below, _]| path.0.len() == 4 && is(path.0.last(), below))
        {
            path.0.push(Step::Field(deeper.into()));
        }
        Some((rename.typed, rename.written))
    }

    pub fn apply(&self, violation: &mut Violation) {
        if let Some((typed, written)) =
            self.apply_to_path(&mut violation.path).filter(|_| violation.path.0.len() == 3)
        {
            violation.message = violation.message.replace(&format!("`{typed}`"), &format!("`{written}`"));
        }
    }
}
