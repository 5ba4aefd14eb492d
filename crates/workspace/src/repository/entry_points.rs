//! Where following begins: a folder that Flux was bootstrapped to, and the owners that nothing delivers.
//!
//! Someone applies those by hand, as one does the first Application of an app of apps.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::{Context, Root, Scanned, follow::Follower, interest::Interest, standalone::Standalone};
use crate::{
    discover::Project,
    files::{File, git, paths},
    tools::{ClusterId, Object, file_mentions_owner, flux::Bootstrap, mentions_input},
};

#[derive(Clone)]
pub struct EntryPoint {
    /// The cluster that its owners are in.
    pub cluster: ClusterId,
    /// The folders at which the repository may begin, likeliest first. There is at least one.
    pub tops: Vec<PathBuf>,
    pub start: Start,
}

#[derive(Clone)]
pub enum Start {
    Bootstrap(Vec<Object>),
    /// Files of one folder that no root reads.
    Files(Vec<File>),
    /// A root without an owner, whose output may have some.
    Root(Box<Root>),
}

/// Returns all the roots, and beside them those of the owners that could not be followed.
pub fn follow_all(
    standalone: Standalone,
    scanned: &[Scanned],
    context: &Context<'_>,
) -> Result<(Vec<Root>, Vec<Root>)> {
    let interest = Interest::of(&standalone.roots);
    let mut finder = Finder { context, known_tops: Vec::new() };
    let mut bootstraps = finder.bootstraps(scanned)?;
    let mut others = finder.others(&standalone, &interest, scanned)?;
    for entry_points in [&mut bootstraps, &mut others] {
        entry_points.retain(|entry| entry.tops.iter().any(|top| context.scope.touches(top)));
    }

    let mut follower = Follower::new(&interest, context);
    follower.follow(bootstraps.clone())?;
    let delivered = follower.delivered_files().into_iter().flatten().collect();
    let others: Vec<_> = others.into_iter().filter_map(|entry| entry.without(&delivered)).collect();
    follower.follow(others.clone())?;
    // Only now does it show which of the others deliver each other. Following again renders nothing twice.
    if let Some(outermost) = outermost(&others, &follower.delivered_files()[bootstraps.len()..]) {
        follower = Follower::new(&interest, context);
        follower.follow([bootstraps, outermost].concat())?;
    }
    let (mut roots, unknown) = follower.finish();
    standalone.add_to(&mut roots);
    Ok((roots, unknown))
}

/// The entry points that no other delivers, or `None` if that is all of them. Of those in a cycle, the first stays.
fn outermost(entry_points: &[EntryPoint], delivered: &[HashSet<File>]) -> Option<Vec<EntryPoint>> {
    let mut counts = HashMap::<_, usize>::new();
    delivered.iter().flatten().for_each(|file| *counts.entry(file).or_default() += 1);
    let is_delivered_by_another = |(entry, own): &(&EntryPoint, &HashSet<File>)| {
        entry
            .files()
            .iter()
            .any(|file| counts.get(file).is_some_and(|&count| count > usize::from(own.contains(file))))
    };
    let (inner, outer): (Vec<_>, Vec<_>) =
        entry_points.iter().zip(delivered).partition(is_delivered_by_another);
    if inner.is_empty() {
        return None;
    }
    let mut kept = Vec::new();
    let mut covered = HashSet::new();
    for (entry, own) in outer.into_iter().chain(inner) {
        if let Some(rest) = entry.clone().without(&covered) {
            covered.extend(own.iter().cloned());
            kept.push(rest);
        }
    }
    Some(kept)
}

struct Finder<'f> {
    context: &'f Context<'f>,
    /// The tops that a bootstrap has shown.
    known_tops: Vec<PathBuf>,
}

impl Finder<'_> {
    fn bootstraps(&mut self, scanned: &[Scanned]) -> Result<Vec<EntryPoint>> {
        let mut found = Vec::new();
        for bootstrap in
            scanned.iter().filter_map(|file| Bootstrap::at(&file.found.path, &self.context.loader))
        {
            let Some(project) = self.context.project_of(bootstrap.folder)? else { continue };
            self.known_tops.extend(bootstrap.top().map(Path::to_owned));
            let entry = self.entry_point(bootstrap.folder, &project, Start::Files(Vec::new()));
            found.push(EntryPoint { start: Start::Bootstrap(bootstrap.objects(&entry.tops[0])), ..entry });
        }
        Ok(found)
    }

    fn others(
        &self,
        standalone: &Standalone,
        interest: &Interest,
        scanned: &[Scanned],
    ) -> Result<Vec<EntryPoint>> {
        let mut found = Vec::new();
        let mut counts = HashMap::<_, usize>::new();
        for root in standalone.roots.iter().filter(|root| !root.is_component() && interest.leads_on(root)) {
            let mut entry =
                self.entry_point(&root.folder, &root.project, Start::Root(Box::new(root.clone())));
            let count = counts.entry(&root.folder).or_default();
            *count += 1;
            if *count > 1 {
                entry.cluster.name += &format!(" ({count})");
            }
            found.push(entry);
        }
        for (folder, files) in self.loose_files(standalone, scanned) {
            found.extend(
                self.context
                    .project_of(folder)?
                    .map(|project| self.entry_point(folder, &project, Start::Files(files))),
            );
        }
        Ok(found)
    }

    /// For each folder with an owner that no root reads, its files with owners or inputs.
    fn loose_files<'s>(
        &self,
        standalone: &Standalone,
        scanned: &'s [Scanned],
    ) -> BTreeMap<&'s Path, Vec<File>> {
        let in_roots: HashSet<_> =
            standalone.roots.iter().flat_map(|root| root.files.iter()).chain(&standalone.in_charts).collect();
        let folders: HashSet<_> = scanned
            .iter()
            .filter(|file| file.mentions_owner)
            .map(|file| paths::folder_of(&file.found.path))
            .collect();
        let mut by_folder = BTreeMap::<_, Vec<_>>::new();
        for path in scanned
            .iter()
            .map(|file| &file.found.path)
            .filter(|path| folders.contains(paths::folder_of(path)))
        {
            let file = self.context.loader.load(path).filter(|file| !in_roots.contains(file));
            by_folder
                .entry(paths::folder_of(path))
                .or_default()
                .extend(file.filter(|file| file_mentions_owner(file) || mentions_input(file.text())));
        }
        by_folder.retain(|_, files| files.iter().any(file_mentions_owner));
        by_folder
    }

    fn entry_point(&self, folder: &Path, project: &Project, start: Start) -> EntryPoint {
        let Context { request, scope, .. } = self.context;
        let cluster = ClusterId {
            name: request.name_of(folder, project),
            base: Some(request.base_of(folder, project)),
        };
        // A settings file marks the top of a project that lies within a larger repository.
        let of_settings = project.folder.as_deref();
        let candidates =
            match (self.known_tops.iter().filter(|top| folder.starts_with(top)).max(), git::top_of(folder)) {
                (Some(known), _) => vec![Some(&**known)],
                (None, Some(of_git)) => vec![Some(of_git), of_settings],
                (None, None) => vec![
                    of_settings,
                    scope.tops.iter().map(PathBuf::as_path).find(|top| folder.starts_with(top)),
                    scope.named_folder_of(folder),
                ],
            };
        let mut tops: Vec<_> = candidates.into_iter().flatten().map(Path::to_owned).collect();
        tops.dedup();
        tops.extend(tops.is_empty().then(|| folder.to_owned()));
        EntryPoint { cluster, tops, start }
    }
}

impl EntryPoint {
    /// The files that make it an entry point, as long as nothing delivers them.
    fn files(&self) -> &[File] {
        match &self.start {
            Start::Bootstrap(_) => &[],
            Start::Files(files) => files,
            Start::Root(root) => std::slice::from_ref(&root.location.file),
        }
    }

    /// What is left of it if these files are delivered.
    fn without(mut self, delivered: &HashSet<File>) -> Option<Self> {
        if let Start::Files(files) = &mut self.start {
            files.retain(|file| !delivered.contains(file));
        }
        self.files().iter().any(|file| !delivered.contains(file)).then_some(self)
    }
}
