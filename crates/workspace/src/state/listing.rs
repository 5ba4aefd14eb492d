//! What the roots make of each file.

use std::{
    collections::{HashMap, HashSet},
    sync::OnceLock,
};

use blanketops_contract::{
    Kind,
    check::{Checker, Input, Role},
    manifest::Source,
};

use super::overlays::Overlays;
use crate::{
    graph::{Build, Graph, Recipe, RootId, State},
    sources::{FileId, Sources},
};

pub struct Listing {
    /// The roots that read each file.
    readers: HashMap<FileId, Vec<RootId>>,
    /// The files that reach a cluster only through a renderer, and so are not read as they are.
    rendered: HashSet<FileId>,
    /// Those that should have, and were rendered in no root.
    unrendered: HashSet<FileId>,
    resources: HashSet<FileId>,
    /// Each with the kind that its target names.
    patches: HashMap<FileId, Option<Kind>>,
    in_charts: HashSet<FileId>,
    /// For each root.
    overlays: Vec<OnceLock<Overlays>>,
}

impl Listing {
    pub fn of(graph: &Graph) -> Self {
        let mut listing = Self {
            readers: HashMap::new(),
            rendered: HashSet::new(),
            unrendered: HashSet::new(),
            resources: HashSet::new(),
            patches: HashMap::new(),
            in_charts: HashSet::new(),
            overlays: graph.roots.iter().map(|_| OnceLock::new()).collect(),
        };
        for (id, root) in
            graph.roots.iter().enumerate().filter(|(_, root)| !matches!(root.state, State::Superseded))
        {
            for &file in &root.files {
                listing.readers.entry(file).or_default().push(id);
            }
            match &root.recipe {
                Recipe::Helm(_) => listing.in_charts.extend(&root.files),
                Recipe::Kustomize(Build { reach, .. }) | Recipe::Directory(reach) => {
                    listing.resources.extend(reach.resource_files());
                    for listed in reach.patches() {
                        let target = listed.patch.target.as_ref().and_then(|target| target.kind());
                        listed.file.map(|file| listing.patches.entry(file).or_insert(target));
                    }
                }
            }
        }
        for &id in graph.clusters.iter().flat_map(|cluster| &cluster.roots) {
            let is_left_out = matches!(graph.roots[id].state, State::LeftOut(_));
            (if is_left_out { &mut listing.unrendered } else { &mut listing.rendered })
                .extend(&graph.roots[id].files);
            let holder = graph.roots[id].delivery.as_ref().map(|delivery| delivery.object.spot.file());
            listing.rendered.extend(holder.filter(|file| graph.deliverers.contains(file)));
        }
        listing.unrendered.retain(|file| !listing.rendered.contains(file));
        listing.patches.retain(|file, _| !listing.resources.contains(file));
        listing
    }

    pub fn readers(&self, file: FileId) -> &[RootId] {
        self.readers.get(&file).map_or(&[], Vec::as_slice)
    }

    pub fn overlays(&self, root: RootId, graph: &Graph, sources: &Sources) -> &Overlays {
        self.overlays[root].get_or_init(|| {
            graph.roots[root].reach().map(|reach| Overlays::of(reach, sources)).unwrap_or_default()
        })
    }

    /// Reads a file for the keys and values that it has.
    pub fn read_fragment(
        &self,
        checker: &Checker,
        file: FileId,
        name: String,
        source: Source<'static>,
    ) -> Input<'static> {
        match self.patch(file).flatten() {
            Some(kind) => checker.read_patch(name, source, kind),
            None => checker.read(name, source, Role::Fragment),
        }
    }

    pub fn is_rendered(&self, file: FileId) -> bool {
        self.rendered.contains(&file)
    }

    pub fn is_unrendered(&self, file: FileId) -> bool {
        self.unrendered.contains(&file)
    }

    pub fn is_resource(&self, file: FileId) -> bool {
        self.resources.contains(&file)
    }

    pub fn is_in_chart(&self, file: FileId) -> bool {
        self.in_charts.contains(&file)
    }

    /// If the file is a patch, the kind that its target names.
    pub fn patch(&self, file: FileId) -> Option<Option<Kind>> {
        self.patches.get(&file).copied()
    }

    pub fn patches(&self) -> impl Iterator<Item = FileId> {
        self.patches.keys().copied()
    }
}
