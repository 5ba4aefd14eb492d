//! Where the files name one resource: in itself, in the references to it, and in the labels that name an Environment.
//!
//! Which resource a reference means depends on the namespace and the cluster that it ends up in. So references are
//! resolved in each set, and then followed back to the lines that set them.

use std::{
    collections::{BTreeSet, HashSet},
    ops::Range,
    path::{Path, PathBuf},
};

use blanketops_contract::{
    FieldPath, Kind,
    check::Resource,
    delivery::{ENVIRONMENT_LABEL, ResourceId, references},
};

use super::{Member, Workspace};
use crate::{data::token, repository::DocumentId};

const OWN_NAME: &str = "/metadata/name";

/// A place in a file that names a resource.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mention {
    /// The real path of the file.
    pub path: PathBuf,
    /// The value that has the name.
    pub bytes: Range<usize>,
    /// Whether it is the resource's own `metadata.name`.
    pub is_declaration: bool,
}

/// A field that names a resource, as one set has it.
pub struct NamingField {
    pub set: usize,
    /// The resource that it names. The namespace is empty if that may be any.
    pub named: ResourceId,
    /// The resource that has the field, if that was rendered.
    pub document: Option<DocumentId>,
    pub pointer: String,
    pub source: Mention,
}

/// All the fields that must have the same name as one of them, since they mean one resource or share a line.
#[derive(Default)]
pub struct Namesakes(pub Vec<NamingField>);

impl Workspace {
    /// Returns each place that names the same resource as `name`, which is written at an offset of a file.
    pub fn mentions(&self, path: &Path, offset: usize, name: &str) -> Vec<Mention> {
        let mut mentions: Vec<_> =
            self.namesakes(path, offset, name).0.into_iter().map(|own| own.source).collect();
        mentions.sort_by(|a, b| (&a.path, a.bytes.start).cmp(&(&b.path, b.bytes.start)));
        mentions.dedup();
        mentions
    }

    pub(crate) fn namesakes(&self, path: &Path, offset: usize, name: &str) -> Namesakes {
        let is_at_offset = |Mention { path: own, bytes, .. }: &Mention| {
            own == path && (bytes.start..=bytes.end).contains(&offset)
        };
        let is_patched_there = |naming: &NamingField| {
            let patches = naming.document.map(|id| self.repository.patches_of(id)).unwrap_or_default();
            let mut in_file = patches.iter().filter(|patch| patch.listed.written_in().path == path);
            naming.source.is_declaration
                && in_file.any(|patch| {
                    let outline =
                        patch.listed.file.as_ref().and_then(|file| file.outlines().get(patch.document));
                    outline.is_some_and(|outline| outline.bytes().contains(&offset))
                        && patch.data.pointer(OWN_NAME).is_some_and(|own| own == name)
                })
        };
        let (mut found, mut others): (Vec<_>, Vec<_>) =
            self.naming_fields(name).into_iter().partition(|naming| is_at_offset(&naming.source));
        if found.is_empty() {
            found.extend(others.extract_if(.., |naming| is_patched_there(naming)));
        }
        loop {
            let sources: HashSet<_> = found.iter().map(|naming| naming.source.clone()).collect();
            let named: BTreeSet<_> = found.iter().map(|naming| (naming.set, naming.named.clone())).collect();
            let anywhere: BTreeSet<_> = named.iter().map(|(set, id)| (*set, in_any_namespace(id))).collect();
            let belongs = |naming: &mut NamingField| {
                let in_any = (naming.set, in_any_namespace(&naming.named));
                sources.contains(&naming.source)
                    || named.contains(&(naming.set, naming.named.clone()))
                    || named.contains(&in_any)
                    || (naming.named.namespace().is_empty() && anywhere.contains(&in_any))
            };
            let count = found.len();
            found.extend(others.extract_if(.., belongs));
            if found.len() == count {
                return Namesakes(found);
            }
        }
    }

    /// Every field that names a resource whose name has a word in it. An overlay may add a prefix or a suffix.
    fn naming_fields(&self, word: &str) -> Vec<NamingField> {
        let mut namings = Vec::new();
        for (set, own) in self.sets.iter().enumerate() {
            for member in own.members.iter().filter(|member| member.input.text().contains(word)) {
                for resource in member.project.checker.resources(&member.input, |_| true) {
                    let fields = names_in(&resource).into_iter();
                    for (pointer, named) in fields.filter(|(_, named)| named.name().contains(word)) {
                        let Some(source) = self.source_of_name(member, &resource, &pointer) else { continue };
                        namings.push(NamingField {
                            set,
                            named,
                            document: member.document(),
                            pointer,
                            source,
                        });
                    }
                }
            }
        }
        namings
    }

    fn source_of_name(&self, member: &Member, resource: &Resource<'_>, pointer: &str) -> Option<Mention> {
        let field = FieldPath::from_pointer(pointer);
        let checked = member.input.place_of_text(resource.document().locate(&field)?.bytes);
        let is_declaration = pointer == OWN_NAME;
        let Some(id) = member.document() else {
            return Some(Mention {
                path: member.path()?.to_owned(),
                bytes: checked.location.bytes,
                is_declaration,
            });
        };
        // A prefix is the last to set a name, but the name is written in the resource.
        let location = match self.repository.origin(id).filter(|_| is_declaration) {
            Some(origin) => origin.location().below(OWN_NAME, false),
            None => self.repository.source_of(id, &checked, &field),
        };
        let bytes = self.repository.place(&location).location.bytes;
        Some(Mention { path: location.file.path.clone(), bytes, is_declaration })
    }
}

/// The pointer of each field of a resource that names one, with that one's identity.
fn names_in(resource: &Resource<'_>) -> Vec<(String, ResourceId)> {
    let own = resource.id();
    let mut fields = vec![(OWN_NAME.to_owned(), own.clone())];
    let data = resource.data();
    let label = format!("/metadata/labels/{}", token(ENVIRONMENT_LABEL));
    if let Some(name) = data.pointer(&label).and_then(|name| name.as_str()) {
        fields.push((label, ResourceId::new(Kind::Environment, own.namespace(), name)));
    }
    for reference in resource.document().resource().map(references).unwrap_or_default() {
        let namespace = if reference.any_namespace { "" } else { own.namespace() };
        let named = ResourceId::new(reference.target.kind(), namespace, reference.target.name());
        fields.push((resource.as_written(reference.path).to_pointer(), named));
    }
    fields
}

fn in_any_namespace(id: &ResourceId) -> ResourceId {
    ResourceId::new(id.kind(), "", id.name())
}
