//! Where following begins: a folder that Flux was bootstrapped to, and the owners that nothing delivers.
//!
//! Someone applies those by hand, as one does the first Application of an app of apps.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::{
    Context, Root, Scanned,
    follow::{Followed, Follower},
    interest::Interest,
    standalone::Standalone,
};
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

pub fn follow_all(standalone: Standalone, scanned: &[Scanned], context: &Context<'_>) -> Result<Followed> {
    let interest = Interest::of(&standalone.roots);
    let mut finder = Finder { context, scanned, known_tops: Vec::new() };
    let mut bootstraps = finder.bootstraps()?;
    let mut others = finder.others(&standalone, &interest)?;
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
    let mut followed = follower.finish();
    standalone.add_to(&mut followed.roots);
    Ok(followed)
}

/// The entry points that no other delivers, or `None` if that is all of them. Of those in a cycle, the first stays.
fn outermost(entry_points: &[EntryPoint], delivered: &[HashSet<File>]) -> Option<Vec<EntryPoint>> {
    let mut counts = HashMap::<_, usize>::new();
    delivered.iter().flatten().for_each(|file| *counts.entry(file).or_default() += 1);
    let is_delivered_by_another = |(entry, own): &(&EntryPoint, &HashSet<File>)| {
        let is_in_another = |file| counts.get(file).copied().unwrap_or(0) > usize::from(own.contains(file));
        entry.files().iter().any(is_in_another)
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
    scanned: &'f [Scanned],
    /// The tops that a bootstrap has shown.
    known_tops: Vec<PathBuf>,
}

impl Finder<'_> {
    fn bootstraps(&mut self) -> Result<Vec<EntryPoint>> {
        let mut found = Vec::new();
        for bootstrap in
            self.scanned.iter().filter_map(|file| Bootstrap::at(&file.found.path, &self.context.loader))
        {
            let Some(project) = self.context.project_of(bootstrap.folder)? else { continue };
            self.known_tops.extend(bootstrap.top().map(Path::to_owned));
            let entry = self.entry_point(bootstrap.folder, &project, Start::Files(Vec::new()));
            found.push(EntryPoint { start: Start::Bootstrap(bootstrap.objects(&entry.tops[0])), ..entry });
        }
        Ok(found)
    }

    fn others(&self, standalone: &Standalone, interest: &Interest) -> Result<Vec<EntryPoint>> {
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
        for (folder, files) in self.loose_files(standalone) {
            let project = self.context.project_of(folder)?;
            found.extend(project.map(|project| self.entry_point(folder, &project, Start::Files(files))));
        }
        Ok(found)
    }

    /// For each folder with an owner that no root reads, its files with owners or inputs.
    fn loose_files(&self, standalone: &Standalone) -> BTreeMap<&Path, Vec<File>> {
        let in_roots: HashSet<_> =
            standalone.roots.iter().flat_map(|root| root.files.iter()).chain(&standalone.in_charts).collect();
        let with_owners = self.scanned.iter().filter(|file| file.mentions_owner);
        let folders: HashSet<_> = with_owners.map(|file| paths::folder_of(&file.found.path)).collect();
        let mut by_folder = BTreeMap::<_, Vec<_>>::new();
        let all_paths =
            self.scanned.iter().filter(|file| !file.found.is_template()).map(|file| &file.found.path);
        for path in all_paths.filter(|path| folders.contains(paths::folder_of(path))) {
            let file = self.context.loader.load(path).filter(|file| !in_roots.contains(file));
            let file = file.filter(|file| file_mentions_owner(file) || mentions_input(file.text()));
            by_folder.entry(paths::folder_of(path)).or_default().extend(file);
        }
        by_folder.retain(|_, files| files.iter().any(file_mentions_owner));
        by_folder
    }

    fn entry_point(&self, folder: &Path, project: &Project, start: Start) -> EntryPoint {
        let scope = self.context.scope;
        let base = Some(project.base_of(folder));
        let cluster = ClusterId { name: project.name_of(folder), base };
        let around = scope.tops.iter().map(PathBuf::as_path).find(|top| folder.starts_with(top));
        // A settings file marks the top of a project that lies within a larger repository.
        let of_settings = project.folder.as_deref();
        let candidates =
            match (self.known_tops.iter().filter(|top| folder.starts_with(top)).max(), git::top_of(folder)) {
                (Some(known), _) => vec![Some(&**known)],
                (None, Some(of_git)) => vec![Some(of_git), of_settings],
                (None, None) => vec![of_settings, around, scope.named_folder_of(folder)],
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
            // The settings say that it is installed, whatever else delivers its chart.
            Start::Root(root) if root.is_in_settings() => &[],
            Start::Root(root) => std::slice::from_ref(&root.location.file),
        }
    }

    /// What is left of it if these files are delivered.
    fn without(mut self, delivered: &HashSet<File>) -> Option<Self> {
        if let Start::Files(files) = &mut self.start {
            files.retain(|file| !delivered.contains(file));
        }
        let is_in_settings = matches!(&self.start, Start::Root(root) if root.is_in_settings());
        (is_in_settings || self.files().iter().any(|file| !delivered.contains(file))).then_some(self)
    }
}
