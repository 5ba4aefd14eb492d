//! From a field of a rendered resource to the line that set it. Nothing is worked out until a finding asks.

use std::collections::HashMap;

use blanketops_contract::{FieldPath, check::Place};

use super::{DocumentId, Owner, Repository, RootId};
use crate::{
    files::{File, Location, Part},
    tools::kustomize::{Applied, Field, History, Origin},
};

impl Repository {
    /// What a person must change to change `path` in a rendered document. `place` is where that is in its text.
    pub fn source_of(&self, id: DocumentId, place: &Place<'_>, path: &FieldPath) -> Location {
        let pointer = path.to_pointer();
        let marked =
            place.input.text().get(place.location.bytes.clone()).unwrap_or_default().trim_matches('"');
        let is_key = pointer.ends_with(&format!("/{marked}"));
        let offset = Some(place.location.bytes.start);
        let field = Field { resource: self.document(id).data(), is_key, offset, pointer };
        self.source_of_field(id, &field)
    }

    fn source_of_field(&self, id: DocumentId, field: &Field<'_>) -> Location {
        let root = &self.roots[id.root];
        let by_owner = |Owner { kind, object, .. }: &Owner| {
            Some(object.location.below(&kind.setting_for(object, &field.pointer)?, field.is_key))
        };
        let location = root.owner.as_ref().and_then(by_owner).or_else(|| match root.recipe.install() {
            Some(install) => install.source_of(self.document(id), field),
            None => self.history(id)?.source_of(field),
        });
        self.through_parent(id.root, location.unwrap_or_else(|| root.location.clone()))
    }

    /// If a location is in a root's owner, a patch of the parent root may have set the value there.
    pub fn through_parent(&self, root: RootId, location: Location) -> Location {
        let Some(Owner { object, document: Some(id), .. }) = &self.roots[root].owner else { return location };
        match (&location.part, &object.location.part) {
            (Part::Field { document, pointer, is_key }, Part::Field { document: of_owner, .. })
                if location.file == object.location.file && document == of_owner =>
            {
                let resource = self.document(*id).data();
                let field = Field { resource, pointer: pointer.clone(), is_key: *is_key, offset: None };
                // What lies within a text, such as a key of inline values, was set with that text.
                self.source_of_field(*id, &if field.value().is_some() { field } else { field.parent() })
            }
            _ => location,
        }
    }

    /// The written document from which kustomize has made a rendered one, if that can be told.
    pub fn origin(&self, id: DocumentId) -> Option<&Origin> {
        self.roots[id.root].origins().of_document(id.index)
    }

    /// The layers that a document has passed. For a chart, those are its post-renderers.
    pub fn history(&self, id: DocumentId) -> Option<History<'_>> {
        let recipe = &self.roots[id.root].recipe;
        let resource = self.document(id).data();
        let in_build = recipe.build().map(|build| History::in_build(resource, self.origin(id), build));
        in_build.or_else(|| Some(History::through(resource, &recipe.install()?.release.post_renderers)))
    }

    /// Every patch of a kustomization that is applied to a document, in their order.
    pub fn patches_of(&self, id: DocumentId) -> Vec<Applied<'_>> {
        let in_build = self.roots[id.root].recipe.build().and(self.history(id));
        in_build.map(|history| history.patches()).unwrap_or_default()
    }

    /// The rendered documents that each written one has become, by its file and its position in that.
    pub fn documents_by_origin(&self) -> HashMap<(File, usize), Vec<DocumentId>> {
        let mut by_origin = HashMap::<_, Vec<_>>::new();
        for (root, own) in self.roots.iter().enumerate() {
            for id in (0..own.documents().len()).map(|index| DocumentId { root, index }) {
                if let Some(origin) = self.origin(id) {
                    by_origin.entry((origin.file.clone(), origin.document)).or_default().push(id);
                }
            }
        }
        by_origin
    }
}
