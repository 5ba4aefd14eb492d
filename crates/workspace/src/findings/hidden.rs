//! Looks through the files for what no root and no plain reading covers.

use std::{
    collections::{BTreeSet, HashMap},
    path::PathBuf,
    sync::Arc,
};

use blanketops_contract::{check::Role, manifest::Source};
use serde_json::Value;

use super::{
    Member, Provenance, Set, Workspace,
    embedded::{self, Embedded, first_resource_in, is_made_of},
};
use crate::{
    files::{File, Loader, Location, Part, paths},
    ours::{is_ours, our_api_versions},
    repository::{Owner, Root, Scanned, State},
    tools::helm::Values,
};

#[derive(Default)]
pub struct Hidden {
    /// The resources inside other objects that nothing here renders. They are checked as they are written.
    pub embedded: Vec<Embedded>,
    /// Where a template that nothing here renders has a resource. Those are not checked at all.
    pub templates: Vec<Location>,
    /// The files that have an owner and are not valid YAML.
    pub unparsed_owners: Vec<File>,
}

/// The files that are worth a look, by their real paths.
#[derive(Default)]
pub struct Suspects {
    of_ours: BTreeSet<PathBuf>,
    with_owners: Vec<PathBuf>,
}

impl Suspects {
    /// Takes the templates out of the scanned files, as those cannot be read as manifests.
    pub fn among(scanned: &mut Vec<Scanned>, workspace: &Workspace) -> Self {
        let mut suspects = Self::default();
        let has_ours = scanned.iter().any(|file| file.mentions_ours);
        for file in scanned
            .iter()
            .filter(|file| has_ours && file.found.is_asked_for() && !workspace.request().in_editor)
        {
            let path = &file.found.path;
            suspects.with_owners.extend(file.mentions_owner.then(|| path.clone()));
            if file.mentions_ours && (file.found.is_template() || workspace.repository.file(path).is_some()) {
                suspects.of_ours.insert(path.clone());
            }
        }
        scanned.retain(|file| !file.found.is_template());
        suspects
    }

    /// A plain file is parsed again only if it names our API versions more often than it has resources.
    pub fn add_plain(&mut self, sets: &[Set]) {
        for member in sets.iter().flat_map(Set::reported) {
            if our_api_versions(member.input.text()).count() > member.input.identities().count() {
                self.of_ours.extend(member.path().map(PathBuf::from));
            }
        }
    }
}

impl Workspace {
    pub(super) fn find_hidden(&self, suspects: Suspects, loader: &Loader) -> Hidden {
        let mut hidden = Hidden::default();
        let files = suspects.of_ours.iter().filter_map(|path| loader.load(path));
        // A pinned revision is not walked, so its files are known only through its roots.
        let of_roots = self.repository.roots.iter().flat_map(|root| root.files.iter());
        let pinned: BTreeSet<_> = of_roots
            .filter(|file| paths::split_revision(&file.path).is_some() && self.scope.names(&file.path))
            .collect();
        let mut manifests = Vec::new();
        for file in files.chain(pinned.into_iter().filter(|file| file.mentions_ours).cloned()) {
            let usage = self.usage.of(&file);
            if usage.is_in_chart && file.path.iter().any(|part| part == "templates") {
                continue;
            }
            if !paths::is_template(&file.path) {
                manifests.push(file);
            } else if let Some(bytes) = first_resource_in(file.text()).filter(|_| usage.readers.is_empty()) {
                hidden.templates.push(Location { file, part: Part::Bytes(bytes) });
            }
        }
        hidden.embedded = self.request().workers().map(manifests, |file| embedded::in_file(&file)).concat();
        self.drop_what_is_rendered(&mut hidden.embedded);
        hidden.embedded.extend(self.embedded_by_charts(&hidden.embedded));
        let unparsed = hidden.embedded.extract_if(.., |embedded| embedded.resources.is_empty());
        hidden.templates.extend(unparsed.map(|embedded| embedded.location));

        let with_owners = suspects.with_owners.iter().filter_map(|path| loader.load(path));
        let is_broken = |file: &File| {
            !self.usage.of(file).is_in_chart
                && !is_template(file.text())
                && file.documents().any(Value::is_null)
        };
        hidden.unparsed_owners = with_owners.filter(is_broken).collect();
        hidden
    }

    /// A resource in the values of a chart that is rendered here is checked in that chart's output.
    fn drop_what_is_rendered(&self, embedded: &mut Vec<Embedded>) {
        let mut takers = HashMap::<_, Vec<_>>::new();
        for root in self.repository.roots.iter().filter(|_| !embedded.is_empty()) {
            sources_of(root).into_iter().for_each(|source| takers.entry(source).or_default().push(root));
        }
        embedded.retain(|own| {
            let document =
                if let Part::Field { document, .. } = own.location.part { Some(document) } else { None };
            let mut roots = [document, None]
                .into_iter()
                .filter_map(|document| takers.get(&(own.location.file.clone(), document)))
                .flatten();
            let has_all = |root: &Root| {
                own.resources
                    .iter()
                    .all(|written| root.documents().iter().any(|made| is_made_of(made.data(), written)))
            };
            // A root that is blocked has a finding of its own, and one that is waiting was not asked for.
            !roots.any(|root| !root.is_rendered() || has_all(root))
        });
    }

    /// A chart's template may put a resource of ours into another tool's object.
    fn embedded_by_charts(&self, known: &[Embedded]) -> Vec<Embedded> {
        let mut found = Vec::new();
        for (id, root) in self.repository.roots.iter().enumerate().filter(|(_, root)| root.mentions_ours) {
            let Some(install) = root.recipe.install().filter(|_| self.is_asked_about(id)) else { continue };
            let owners = self
                .repository
                .roots
                .iter()
                .filter(|child| child.parent() == Some(id) && child.mentions_ours);
            let followed: Vec<_> =
                owners.filter_map(|child| Some(child.owner.as_ref()?.document?.index)).collect();
            for (index, document) in
                root.documents().iter().enumerate().filter(|(_, document)| !is_ours(document.data()))
            {
                let location =
                    install.template_of(document).map_or_else(|| root.location.clone(), Location::start);
                found.extend(
                    Embedded::all_in(document.data(), &location)
                        .into_iter()
                        .filter(|_| !followed.contains(&index)),
                );
            }
        }
        found.retain(|own| known.iter().all(|other| other.resources != own.resources));
        found
    }

    /// Each embedded resource is read for what it has, as a patch is.
    pub(super) fn add_embedded(&self, sets: &mut Vec<Set>) {
        for embedded in &self.hidden.embedded {
            let project = self.options.projects.of_or_default(paths::folder_of(&embedded.location.file.path));
            let input = project.checker.read(
                "<embedded>",
                Source::from_bytes(embedded.text.clone().into()),
                Role::Fragment,
            );
            let is_its_set =
                |set: &Set| set.members.first().is_some_and(|member| member.project.folder == project.folder);
            let position = sets.iter().position(is_its_set).unwrap_or(sets.len());
            sets.resize_with(sets.len().max(position + 1), Set::default);
            let provenance = Provenance::Embedded(Box::new(embedded.clone()));
            sets[position].members.push(Member {
                input,
                project: Arc::clone(&project),
                provenance,
                is_reported: true,
            });
        }
    }
}

/// The files, or single documents of them, whose data a chart or a generated root is made from.
fn sources_of(root: &Root) -> Vec<(File, Option<usize>)> {
    if matches!(root.state, State::Unknown(_) | State::Superseded) || !root.mentions_ours {
        return Vec::new();
    }
    let of_location = |location: &Location| match location.part {
        Part::Field { document, .. } => (location.file.clone(), Some(document)),
        _ => (location.file.clone(), None),
    };
    let of_values = |values: Values| match &values {
        Values::Inline { location, .. } | Values::Single { location, .. } => of_location(location),
        Values::File(file) | Values::TextOf { file, .. } => (file.clone(), None),
    };
    let mut sources: Vec<_> =
        root.recipe.install().into_iter().flat_map(|install| install.all_values()).map(of_values).collect();
    if root.recipe.build().is_none() {
        sources.extend(root.owner.iter().map(|Owner { object, .. }| of_location(&object.location)));
    }
    sources
}

/// Whether a text is a template of Go or Jinja, which is no YAML until something fills it in.
fn is_template(text: &str) -> bool {
    text.lines().any(|line| ["{{", "{%"].iter().any(|start| line.trim_start().starts_with(start)))
}
