//! Keeps the cost of a check in step with the size of its input, however much is wrong with that.

use crate::diagnostic::{FieldPath, MAX_LISTED, Rule, Severity, Span, Step, Violation, text::counted};

/// The most findings between resources that one check lists.
pub const MAX_FINDINGS_BETWEEN: usize = 750_000;

/// How many violations were counted and not listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Omitted {
    pub errors: u32,
    pub warnings: u32,
}

impl Omitted {
    pub fn count(&mut self, violation: &Violation) {
        self.add_of(violation.severity, violation.more_like_it.saturating_add(1));
    }

    fn add_of(&mut self, severity: Severity, more: u32) {
        let count = if severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        *count = count.saturating_add(more);
    }

    pub fn add(&mut self, other: Self) {
        self.add_of(Severity::Error, other.errors);
        self.add_of(Severity::Warning, other.warnings);
    }

    /// Cuts one document's findings down to those that are listed. An error is never left out for a warning.
    pub fn cut<T>(&mut self, findings: &mut Vec<T>, violation: impl Fn(&T) -> &Violation) {
        if findings.len() > MAX_LISTED {
            findings.sort_by_key(|finding| !violation(finding).is_error());
            findings.drain(MAX_LISTED..).for_each(|finding| self.count(violation(&finding)));
        }
        for listed in findings.iter().map(violation) {
            self.add_of(listed.severity, listed.more_like_it);
        }
    }

    /// The violation that says how many more there are in a `whole`, if there are any.
    pub fn notice(self, whole: &str, span: Span) -> Option<Violation> {
        if self == Self::default() {
            return None;
        }
        let [errors, warnings] = [(self.errors, "more error"), (self.warnings, "more warning")]
            .map(|(count, noun)| counted(count as usize, noun));
        let notice = Violation::new(
            Rule::Limit,
            FieldPath::default(),
            format!("this {whole} has {errors} and {warnings}"),
        );
        let notice = notice.with_help("mend those that are listed, and check again").at(span);
        Some(if self.errors == 0 { notice.into_warning() } else { notice })
    }
}

/// What is left of the memory that a check may keep for one input.
pub struct Allowance {
    bytes_for_findings: usize,
    documents: usize,
    links: usize,
}

impl Allowance {
    pub fn for_text(text: &str) -> Self {
        Self {
            bytes_for_findings: text.len().saturating_mul(64).clamp(16 << 20, 256 << 20),
            documents: 2_000_000,
            links: 4_000_000,
        }
    }

    /// Returns whether there was room for these findings.
    pub fn take_findings(&mut self, violations: &[Violation]) -> bool {
        let left = self.bytes_for_findings.checked_sub(violations.iter().map(weight).sum());
        self.bytes_for_findings = left.unwrap_or(0);
        left.is_some()
    }

    /// Fails once the input has too many documents, or references in them.
    pub fn take_document(&mut self, links: usize, span: Span) -> Result<(), Box<Violation>> {
        if let (Some(documents), Some(links)) = (self.documents.checked_sub(1), self.links.checked_sub(links))
        {
            (self.documents, self.links) = (documents, links);
            return Ok(());
        }
        let message =
            "the input has more than 2 million documents or 4 million references, and the rest was not read";
        Err(Violation::in_text(Rule::Limit, span.start(), message)
            .with_help("split it into several files")
            .into())
    }
}

/// About how many bytes it holds.
fn weight(violation: &Violation) -> usize {
    let step = |step: &Step| match step {
        Step::Field(key) => size_of::<Step>() + key.len(),
        Step::Key(key) => size_of::<Step>() + key.len(),
        Step::Index(_) => size_of::<Step>(),
    };
    let texts = violation.message.len() + violation.help.as_ref().map_or(0, String::len);
    size_of::<Violation>() + texts + violation.path.0.iter().map(step).sum::<usize>()
}
