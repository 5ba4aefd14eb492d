//! Where following begins: a folder that Flux was bootstrapped to, and the objects that nothing may deliver.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::Result;
use path_clean::PathClean;
use serde_json::json;

use super::{Interest, Object, site::may_meet_needs};
use crate::{
    files::{git, paths},
    graph::{Candidate, ClusterId, Context, Root, Standalone},
    scope::Project,
    sources::{Deliverer, FileId, Sources, Spot, values::text},
};

const BOOTSTRAP_FILE: &str = "flux-system/gotk-sync.yaml";
/// The name that `flux bootstrap` gives its namespace, its source and its Kustomization.
pub const FLUX_SYSTEM: &str = "flux-system";

#[derive(Clone)]
pub struct Seed {
    /// The cluster of its Flux objects.
    pub cluster: ClusterId,
    /// The folders at which the repository may begin, likeliest first. There is at least one.
    pub tops: Vec<PathBuf>,
    pub start: Start,
}

#[derive(Clone)]
pub enum Start {
    /// The objects of `gotk-sync.yaml`.
    Bootstrap(Vec<Object>),
    /// Files of one folder that no root reads.
    Files(Vec<FileId>),
    Root(Box<Root>),
}

#[derive(Default)]
pub struct Seeds {
    pub bootstraps: Vec<Seed>,
    pub others: Vec<Seed>,
    /// The tops that a bootstrap has shown.
    known_tops: Vec<PathBuf>,
}

impl Seeds {
    /// Leaves out those whose repository has nothing to do with the paths that were asked for.
    pub fn find(
        standalone: &Standalone,
        interest: &Interest,
        candidates: &[Candidate<'_>],
        context: &Context<'_>,
        sources: &mut Sources,
    ) -> Result<Self> {
        let mut seeds = Self::default();
        for candidate in candidates.iter().filter(|candidate| candidate.path.ends_with(BOOTSTRAP_FILE)) {
            seeds.add_bootstrap(candidate.path, context, sources)?;
        }
        let mut counts = HashMap::<_, usize>::new();
        for root in
            standalone.roots.iter().filter(|root| !root.is_component() && interest.leads_on(root, sources))
        {
            let mut seed =
                seeds.seed(&root.folder, &root.project, Start::Root(Box::new(root.clone())), context);
            let count = counts.entry(&root.folder).or_default();
            *count += 1;
            if *count > 1 {
                seed.cluster.name += &format!(" ({count})");
            }
            seeds.others.push(seed);
        }
        for (folder, files) in loose_files(standalone, candidates, sources) {
            if let Some(project) = context.project_of(folder)? {
                seeds.others.push(seeds.seed(folder, &project, Start::Files(files), context));
            }
        }
        let is_related = |seed: &Seed| seed.tops.iter().any(|top| context.scope.touches(top));
        seeds.bootstraps.retain(is_related);
        seeds.others.retain(is_related);
        Ok(seeds)
    }

    fn add_bootstrap(&mut self, path: &Path, context: &Context<'_>, sources: &mut Sources) -> Result<()> {
        let folder = paths::folder_of(paths::folder_of(path));
        let Some(project) = context.project_of(folder)? else { return Ok(()) };
        let Some(file) = sources.load(path) else { return Ok(()) };
        let mut objects = Object::all_in(file, sources);
        let own = objects.iter().find(|object| object.kind == Some(Deliverer::Kustomization));
        let has_own = own.is_some();
        if let Some(own) = own {
            // Its path leads from the top to this folder.
            let from_top = Path::new(text(&own.spec()["path"]).trim_start_matches('/')).clean();
            let top = folder.ancestors().find(|top| top.join(&from_top).clean() == folder);
            self.known_tops.extend(top.map(Path::to_owned));
        }
        let mut seed = self.seed(folder, &project, Start::Files(Vec::new()), context);
        if !has_own {
            let data = json!({
                "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
                "kind": "Kustomization",
                "metadata": {"name": FLUX_SYSTEM, "namespace": FLUX_SYSTEM},
                "spec": {
                    "path": paths::portable(&paths::relative(&seed.tops[0], folder)),
                    "prune": true,
                    "sourceRef": {"kind": "GitRepository", "name": FLUX_SYSTEM},
                },
            });
            objects.push(Object::new(data, Spot::Top(file)));
        }
        seed.start = Start::Bootstrap(objects);
        self.bootstraps.push(seed);
        Ok(())
    }

    fn seed(&self, folder: &Path, project: &Project, start: Start, context: &Context<'_>) -> Seed {
        let cluster = ClusterId {
            name: context.name_of(folder, project),
            base: Some(context.base_of(folder, project)),
        };
        if let Some(top) = self.known_tops.iter().filter(|top| folder.starts_with(top)).max() {
            return Seed { cluster, tops: vec![top.clone()], start };
        }
        // A settings file marks the top of a project that lies within a larger repository.
        let mut tops: Vec<_> = match git::top_of(folder) {
            Some(top) => vec![Some(top), project.folder.as_deref()],
            None => {
                let around = context.scope.tops.iter().find(|top| folder.starts_with(top));
                vec![
                    project.folder.as_deref(),
                    around.map(PathBuf::as_path),
                    context.scope.named_folder_of(folder),
                ]
            }
        }
        .into_iter()
        .flatten()
        .map(Path::to_owned)
        .collect();
        tops.dedup();
        if tops.is_empty() {
            tops.push(folder.to_owned());
        }
        Seed { cluster, tops, start }
    }
}

/// For each folder with an object that no root reads, its files with such objects or with what those may refer to.
fn loose_files<'c>(
    standalone: &Standalone,
    candidates: &[Candidate<'c>],
    sources: &mut Sources,
) -> BTreeMap<&'c Path, Vec<FileId>> {
    let in_roots: HashSet<_> =
        standalone.roots.iter().flat_map(|root| &root.files).chain(&standalone.in_charts).collect();
    let with_objects = candidates.iter().filter(|candidate| candidate.words.delivery);
    let folders: HashSet<_> = with_objects.map(|candidate| paths::folder_of(candidate.path)).collect();
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    for candidate in candidates.iter().filter(|candidate| folders.contains(paths::folder_of(candidate.path)))
    {
        if let Some(file) = sources.load(candidate.path).filter(|file| !in_roots.contains(file))
            && (candidate.words.delivery || may_meet_needs(sources[file].text()))
        {
            by_folder.entry(paths::folder_of(candidate.path)).or_default().push(file);
        }
    }
    by_folder.retain(|_, files| files.iter().any(|&file| sources[file].words.delivery));
    by_folder
}

impl Seed {
    /// The files that make it a seed, unless something delivers them.
    pub fn heads(&self) -> Vec<FileId> {
        match &self.start {
            Start::Bootstrap(_) => Vec::new(),
            Start::Files(files) => files.clone(),
            Start::Root(root) => vec![root.head()],
        }
    }

    /// What is left of it if these files are delivered.
    pub fn without(mut self, delivered: &HashSet<FileId>) -> Option<Self> {
        if let Start::Files(files) = &mut self.start {
            files.retain(|file| !delivered.contains(file));
        }
        self.heads().iter().any(|file| !delivered.contains(file)).then_some(self)
    }
}
