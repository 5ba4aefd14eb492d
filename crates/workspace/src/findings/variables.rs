//! A `${VARIABLE}` in a plain file. Something that we do not know may fill it in, so its value is not known.

use std::{collections::HashSet, sync::LazyLock};

use blanketops_contract::{Rule, check::Entry};
use regex::Regex;

use super::Member;
use crate::{
    data::{leaves, text},
    files::paths::STANDARD_INPUT,
    tools::flux::{NO_OWNER, unknown_value},
};

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:^|[^$])\$\{([A-Za-z_]\w*)[}:=#%/^,]").expect("a valid pattern"));

impl Member {
    /// Standard input is taken to be rendered already, so a variable in it is a mistake.
    fn may_have_variables(&self) -> bool {
        self.path().is_some_and(|path| path != STANDARD_INPUT)
    }

    /// Whether an entry is about a value that has a variable.
    pub(super) fn has_variable_at(&self, entry: &Entry<'_>) -> bool {
        let marked = entry.place.input.text().get(entry.place.location.bytes.clone()).unwrap_or_default();
        // A URL with a password is wrong whatever the variable makes of that.
        let holds_anyway =
            matches!(entry.violation.rule, Rule::RenderSkipped | Rule::InlineCredentials | Rule::Required);
        // A mapping or a list may stand on one line, and a variable somewhere in it excuses nothing about the whole.
        let holds_anyway = holds_anyway || marked.starts_with(['{', '[']);
        let is_about_a_value = !entry.violation.path.is_empty() && !holds_anyway;
        self.may_have_variables()
            && is_about_a_value
            && entry.subject.is_some()
            && !marked.contains('\n')
            && VARIABLE.is_match(marked)
    }

    /// One warning for each variable of a plain file.
    pub(super) fn variables(&self) -> Vec<Entry<'_>> {
        let mut entries = Vec::new();
        if !self.may_have_variables() || memchr::memmem::find(self.input.text().as_bytes(), b"${").is_none() {
            return entries;
        }
        let mut seen = HashSet::new();
        for resource in self.project.checker.resources(&self.input, |_| true) {
            for (pointer, value) in leaves(&resource.data()) {
                let new =
                    VARIABLE.captures_iter(text(value)).filter(|found| seen.insert(found[1].to_owned()));
                let help = "render it yourself, and pipe the result to `blanketops check -`. `blanketops tree` shows what was followed";
                entries.extend(
                    resource.entries(
                        new.map(|found| unknown_value(&pointer, &found[1], NO_OWNER).with_help(help)),
                    ),
                );
            }
        }
        entries
    }
}
