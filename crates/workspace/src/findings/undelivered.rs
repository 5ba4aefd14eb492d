//! The resources that reach no cluster, in a repository that has clusters, and the reason for each.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use blanketops_contract::{Rule, check::Entry, delivery::ResourceId, text::printable};

use super::{
    Member, Workspace,
    notices::{Notice, violation},
};
use crate::{
    data::{leaves, text},
    files::{File, Location, paths},
    ours::is_ours,
    repository::{Root, RootId},
};

const HELP: &str = "`blanketops tree` shows what each cluster gets. If it is applied in another way, ignore this rule for its path";

/// A root without an owner, or a plain file, that has resources of ours.
pub struct Loose<'w> {
    pub root: Option<RootId>,
    /// The root's folder, or the file.
    pub path: &'w Path,
    /// The first member that has one of those resources.
    member: &'w Member,
    pub resources: Vec<&'w ResourceId>,
}

impl Workspace {
    /// What the repository delivers nowhere. The list is empty if it has no owner at all.
    pub(super) fn loose(&self) -> Vec<Loose<'_>> {
        let roots = &self.repository.roots;
        let mut found = BTreeMap::new();
        let has_owners =
            roots.iter().any(|root| root.owner.is_some() && self.request().renders(&root.project));
        for member in self.sets.iter().filter(|set| has_owners && !set.is_real).flat_map(|set| set.reported())
        {
            let root = member.document().map(|id| id.root);
            let path = match (root, member.path()) {
                (Some(id), _) if roots[id].owner.is_none() => &*roots[id].folder,
                (_, Some(file)) if self.usage_at(file).is_none_or(|usage| usage.readers.is_empty()) => file,
                _ => continue,
            };
            let loose = found.entry((path, root)).or_insert_with(|| Loose {
                root,
                path,
                member,
                resources: Vec::new(),
            });
            loose.resources.extend(member.input.identities());
        }
        found.into_values().filter(|loose| !loose.resources.is_empty()).collect()
    }

    /// One notice for each root or plain file.
    pub(super) fn undelivered(&self) -> Vec<Notice<'_>> {
        let roots = &self.repository.roots;
        let tops: BTreeSet<_> = roots.iter().filter_map(|root| root.top.as_ref()).collect();
        let mut notices = Vec::new();
        for Loose { root, path, member, resources } in self.loose() {
            let is_within_reach =
                tops.iter().any(|top| path.starts_with(top)) && member.project.settings.renders();
            if !is_within_reach || self.repository.gap_over(path).is_some() {
                continue;
            }
            let help = printable(&format!("{}. {HELP}", self.why_loose(path))).into_owned();
            let violation = |what: String| {
                violation(Rule::Undelivered, format!("no cluster gets {what}")).with_help(help)
            };
            match root.map(|id| (id, &roots[id])) {
                Some((id, root)) if self.is_asked_for(id, &root.location.file.path) => {
                    notices.push(self.notice_of_root(
                        id,
                        root.location.clone(),
                        violation(format!("`{}`", root.name)),
                    ));
                }
                Some(_) => {}
                None => {
                    let entry = Entry::new(
                        violation(format!("this file, which has {}", resources[0])),
                        member.input.place_of_text(0..0),
                    );
                    notices.push(Notice { entry, file: path, project: member.project.clone() });
                }
            }
        }
        notices
    }

    /// Why no cluster gets a file or a root's folder, as a clause.
    pub(super) fn why_loose(&self, path: &Path) -> String {
        let key_of = |root: &Root| root.owner.as_ref().map(|owner| owner.object.key()).unwrap_or_default();
        if let Some(root) = self.repository.gap_over(path) {
            return format!("{} may deliver it, and was not followed", key_of(root));
        }
        let owned = self.repository.roots.iter().filter(|root| root.owner.is_some());
        for folder in path.ancestors() {
            let around = self.folders_of_builds().get(folder).map(|&id| &self.repository.roots[id]);
            let layers = around.and_then(|root| root.recipe.build()).map_or(&[][..], |build| &build.layers);
            let own = layers.iter().rfind(|layer| layer.folder == folder).map(|layer| &layer.location.file);
            match (around, own) {
                (_, Some(file)) if paths::is_kustomization(&file.path) => {
                    return format!("{} does not list it", file.input.name());
                }
                (Some(root), _) => {
                    return format!("{} delivers `{}`, and leaves this out of it", key_of(root), root.name);
                }
                _ => {}
            }
        }
        let names_it = |root: &&Root| {
            let base = root.project.base_of(&root.folder);
            let values = root.owner.iter().flat_map(|owner| leaves(&owner.object.data));
            let mut folders = values
                .filter(|(pointer, _)| pointer.ends_with("/path"))
                .map(|(_, value)| text(value).trim_start_matches(['.', '/']));
            folders.any(|folder| !folder.is_empty() && path.starts_with(base.join(folder)))
        };
        match owned
            .filter(|root| root.unknown().is_some())
            .find(names_it)
            .and_then(|root| Some((root, root.unknown()?)))
        {
            Some((root, unknown)) => format!("{} names its folder, but {}", key_of(root), unknown.reason()),
            None => "no Kustomization, HelmRelease or Application names its folder".to_owned(),
        }
    }

    /// For each folder that a delivered build has a layer in, the first such root.
    fn folders_of_builds(&self) -> &BTreeMap<std::path::PathBuf, RootId> {
        self.usage.folders_of_builds.get_or_init(|| {
            let owned =
                self.repository.roots.iter().enumerate().rev().filter(|(_, root)| root.owner.is_some());
            let layers = owned.flat_map(|(id, root)| {
                root.recipe.build().into_iter().flat_map(|build| &build.layers).map(move |layer| (layer, id))
            });
            layers.map(|(layer, id)| (layer.folder.clone(), id)).collect()
        })
    }

    /// Of several JSON objects in a row, kustomize takes the first and says nothing of the others.
    pub(super) fn dropped_objects(&self, id: RootId) -> Vec<Notice<'_>> {
        let root = &self.repository.roots[id];
        let build = root.recipe.build().filter(|build| !build.is_plain);
        let files =
            build.into_iter().flat_map(|build| build.resource_files()).filter(|file| file.mentions_ours);
        let notices = files.filter_map(first_dropped).map(|location| {
            let message = "no cluster gets this resource, as kustomize takes only the first of several JSON objects in a row";
            self.notice_of_root(id, location, violation(Rule::Undelivered, message.to_owned()).with_help("put a line `---` between them"))
        });
        notices.collect()
    }
}

fn first_dropped(file: &File) -> Option<Location> {
    let outlines = file.text().contains('}').then(|| file.outlines())?;
    let follows_directly = |index: &usize| {
        let between = file.text().get(outlines[index - 1].bytes().end..outlines[*index].bytes().start);
        between.is_some_and(|between| between.trim().is_empty())
            && file.text()[outlines[*index].bytes()].starts_with('{')
    };
    let dropped = (1..outlines.len()).filter(follows_directly).find(|&index| is_ours(&outlines[index].data));
    dropped.map(|index| Location::document(file, index))
}
