//! Judges a document: what could not be read, what was, and what a release makes of its text.

use super::{Validator, Walk, invariants::phase_set_by_hand};
use crate::{
    diagnostic::{Listing, Rule, Trail, Violation},
    manifest::{Content, Document, Standing, Untyped},
    model::{reflect::Section, resource::AsResource},
    release::{Release, name_the_releases, table::When},
    syntax::{Node, Parsed},
};

impl Validator {
    /// Gives a tree its type, under the release's spellings too.
    pub(crate) fn read<'a>(&self, tree: Parsed<Node<'a>>) -> Document<'a> {
        tree.map_or_else(
            |fault| Document::unreadable(*fault),
            |tree| self.releases.read(tree, Listing::limited()),
        )
    }

    pub(crate) fn read_untyped<'a>(&self, untyped: Untyped<'a>) -> Document<'a> {
        Document { origin: Some(untyped.origin), ..self.read(untyped.tree) }
    }

    /// Takes a document's reading problems, and adds its violations.
    pub(crate) fn judge(&self, document: &mut Document<'_>, listing: Listing) -> Vec<Violation> {
        self.judge_by(&|_| true, document, listing)
    }

    /// Like [`judge`](Self::judge), and may leave out the violations of a rule that is not wanted.
    pub(crate) fn judge_by(
        &self,
        is_wanted: &dyn Fn(Rule) -> bool,
        document: &mut Document<'_>,
        listing: Listing,
    ) -> Vec<Violation> {
        let mut violations = std::mem::take(&mut document.problems);
        let (message, section) = match &document.content {
            Content::Resource(resource) => (resource.parts().message, Section::Envelope),
            #[cfg(feature = "strata")]
            Content::Record(manifest) => (manifest.message(), Section::Record),
            _ => return violations,
        };
        let is_fragment = document.standing == Standing::Fragment;
        let mut walk = Walk { is_fragment, ..self.walk(&document.unread, listing) };
        walk.message(message, section, &Trail::Root);
        walk.listing.found.iter_mut().for_each(|violation| document.renames.apply(violation));
        violations.append(&mut walk.listing.found);

        let Some(parts) = document.parts() else { return violations };
        if document.standing == Standing::Manifest {
            violations.extend(phase_set_by_hand(parts));
        }
        let kind = parts.of_type.kind;
        if self.releases.is_none() {
            name_the_releases(kind, &mut violations);
            return violations;
        }
        violations.retain(|found| {
            found.rule != Rule::DeprecatedField || !Release::is_a_spelling(kind, &found.path)
        });
        // Most of a release's facts rest on what a resource lacks, which a patch does not tell.
        if !is_fragment {
            let is_unread = |when: When| {
                when.rests_on_absence() && !document.unread.is_empty() && document.unread.covers(&when.path())
            };
            violations.extend(self.releases.judge_by(is_wanted, kind, &document.tree, &is_unread));
        }
        violations
    }
}
