//! The resources of a set in which a change can be a finding.

use std::{collections::BTreeMap, path::Path};

use blanketops_contract::{Kind, check::Resource, delivery::ResourceId};

use crate::{
    graph::{Build, Recipe, RootId, State},
    scope::{Note, Project},
    state::{Provenance, Set, Workspace},
};

#[derive(Default)]
pub struct Inventory<'w> {
    /// Of two with one identity, the first counts.
    pub held: BTreeMap<&'w ResourceId, Held<'w>>,
    /// The files that may hold more, and could not be read or rendered.
    unreadable: Vec<&'w Path>,
}

pub struct Held<'w> {
    pub resource: Resource<'w>,
    pub project: &'w Project,
    /// Its own, or that which its root is made from.
    pub file: &'w Path,
    pub is_reported: bool,
    /// There is none for a plain file.
    pub root: Option<RootId>,
}

impl<'w> Inventory<'w> {
    /// A kustomization counts with its files as they are written if that is asked for, or if it was not rendered.
    pub fn of(set: &'w Set, workspace: &'w Workspace, as_written: bool) -> Self {
        let mut inventory = Self::default();
        for member in &set.members {
            let (file, root) = match &member.provenance {
                Provenance::File(path) => (path, None),
                Provenance::Piece(id) => {
                    let root = &workspace.graph.roots[id.root];
                    if as_written && root.reach().is_some() {
                        continue;
                    }
                    (&workspace.sources[root.spot.file()].path, Some(id.root))
                }
            };
            if member.input.has_unread_documents() && may_destroy(member.input.text()) && member.is_reported {
                inventory.unreadable.push(file);
            }
            for resource in member.project.checker.resources(&member.input, matters) {
                inventory.add(Held {
                    resource,
                    project: &member.project,
                    file,
                    is_reported: member.is_reported,
                    root,
                });
            }
        }
        for &root_id in &set.roots {
            let root = &workspace.graph.roots[root_id];
            let is_left_out = matches!(root.state, State::LeftOut(_));
            match &root.recipe {
                Recipe::Kustomize(Build { reach, .. }) | Recipe::Directory(reach)
                    if as_written || is_left_out =>
                {
                    for id in reach.resource_files().filter(|&id| workspace.sources[id].words.ours) {
                        let file = &workspace.sources[id].path;
                        let input = workspace.read_whole(id, &root.project);
                        if input.has_unread_documents() && may_destroy(input.text()) {
                            inventory.unreadable.push(file);
                        }
                        for resource in root.project.checker.resources(input, matters) {
                            inventory.add(Held {
                                resource,
                                project: &root.project,
                                file,
                                is_reported: true,
                                root: Some(root_id),
                            });
                        }
                    }
                }
                Recipe::Helm(_) if is_left_out => {
                    let files = root.files.iter().map(|&id| &workspace.sources[id]);
                    inventory.unreadable.extend(
                        files
                            .filter(|file| file.words.ours && may_destroy(file.text()))
                            .map(|file| &*file.path),
                    );
                }
                _ => {}
            }
        }
        inventory
    }

    fn add(&mut self, held: Held<'w>) {
        self.held.entry(held.resource.id()).or_insert(held);
    }

    /// A file that could not be read may be mended. If it is gone, nobody can tell what has gone with it.
    pub fn unreadable_and_gone(&self, earlier: &Workspace, today: &Workspace) -> Vec<Note> {
        let is_gone = |file: &&&Path| {
            let is_listed = |workspace: &Workspace| {
                workspace.sources.id_of(file).is_some_and(|id| !workspace.listing.readers(id).is_empty())
            };
            !today.sources.files.is_file(file) || (is_listed(earlier) && !is_listed(today))
        };
        let failure = |file: &&Path| {
            let name = earlier.sources.naming.shown(file);
            Note::Failure(format!(
                "{name} is gone, and its earlier state cannot be read or rendered, so it is not known what that deletes"
            ))
        };
        self.unreadable.iter().filter(is_gone).map(failure).collect()
    }
}

fn matters(id: &ResourceId) -> bool {
    let kind = id.kind();
    !id.name().is_empty()
        && (matches!(kind, Kind::Environment | Kind::Deployment) || Resource::has_immutable_fields(kind))
}

fn may_destroy(text: &str) -> bool {
    ["Environment", "manifestsRepo"].iter().any(|word| text.contains(word))
}
