//! The first half of opening a workspace: which files and roots there are. Nothing is judged yet.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use anyhow::Result;
use blanketops_contract::manifest::Source;

use super::{Listing, Workspace, environments::Environments, sets};
use crate::{
    files::{Content, Files, Naming, paths::STANDARD_INPUT},
    graph::{Candidate, Cluster, ClusterId, Context, Graph, Root, RootId},
    origin::Traces,
    render::Renderer,
    scope::{Asked, Found, Note, Projects, Purpose, Request, Scope, in_parallel},
    sources::{Sources, Words},
};

/// What all the states of one repository share.
#[derive(Clone)]
pub struct Setting {
    pub request: Request,
    pub projects: Arc<Projects>,
    pub renderer: Arc<Renderer>,
    /// Whether the [lenders](Survey::lenders) are read too.
    pub borrows_environments: bool,
    /// The clusters that are read even if nothing of them was asked for, as another state has them.
    pub also_wanted: BTreeSet<ClusterId>,
}

pub struct Survey {
    pub setting: Setting,
    pub scope: Scope,
    pub sources: Sources,
    pub graph: Graph,
    /// The positions of the clusters that are to be read.
    pub wanted: Vec<usize>,
    loaded: Vec<Loaded>,
    notes: Vec<Note>,
}

/// A file of the walk, with its text.
pub struct Loaded {
    pub found: Found,
    pub source: Source<'static>,
    pub words: Words,
}

impl Setting {
    pub fn new(request: Request, files: &Files) -> Result<Self> {
        Ok(Self {
            projects: Arc::new(Projects::new(&request, files)?),
            request,
            renderer: Arc::default(),
            borrows_environments: false,
            also_wanted: BTreeSet::new(),
        })
    }

    pub fn context<'s>(&'s self, scope: &'s Scope) -> Context<'s> {
        Context { request: &self.request, scope, projects: &self.projects, renderer: &self.renderer }
    }
}

impl Survey {
    pub fn new(setting: Setting, files: Files) -> Result<Self> {
        let Setting { request, projects, .. } = &setting;
        let mut notes = Vec::new();
        let (scope, found) = Scope::find(request, projects, &files, &mut notes);
        let loaded = load(found, request, &files, &mut notes);

        let mut sources = Sources::new(files, Naming::from_folder(request.current_folder.clone()));
        let candidates: Vec<_> =
            loaded.iter().map(|file| Candidate { path: &file.found.path, words: file.words }).collect();
        let graph = Graph::find(&candidates, &setting.context(&scope), &mut sources)?;
        let mut survey = Self { setting, scope, sources, graph, wanted: Vec::new(), loaded, notes };
        survey.wanted = survey.clusters_of_interest();
        Ok(survey)
    }

    /// Those that read something that was asked for. An edit may also change their patches, which others may read too.
    fn clusters_of_interest(&self) -> Vec<usize> {
        let roots = &self.graph.roots;
        let mut patches = HashSet::new();
        if self.setting.request.purpose == Purpose::Edit {
            for reach in roots
                .iter()
                .filter(|root| is_asked_about(root, &self.scope, &self.sources))
                .filter_map(Root::reach)
            {
                patches.extend(reach.patches().map(|listed| listed.file.unwrap_or(listed.holder.file())));
            }
        }
        let lenders = if self.setting.borrows_environments { self.lenders() } else { HashSet::new() };
        let is_of_interest = |root: &Root| {
            is_asked_about(root, &self.scope, &self.sources)
                || root.files.iter().any(|file| patches.contains(file))
        };
        let has_one = |cluster: &Cluster| {
            self.setting.also_wanted.contains(&cluster.id)
                || cluster.roots.iter().any(|&id| is_of_interest(&roots[id]) || lenders.contains(&id))
        };
        (0..self.graph.clusters.len()).filter(|&position| has_one(&self.graph.clusters[position])).collect()
    }

    /// The roots that were not asked for, and may have the Environment that a team's rule reads.
    pub fn lenders(&self) -> HashSet<RootId> {
        let may_lend = |root: &Root| {
            root.project.reads_environments()
                && !is_asked_about(root, &self.scope, &self.sources)
                && root.files.iter().any(|&file| self.sources[file].text().contains("Environment"))
        };
        (0..self.graph.roots.len()).filter(|&id| may_lend(&self.graph.roots[id])).collect()
    }

    pub fn wanted_clusters(&self) -> impl Iterator<Item = &Cluster> {
        self.wanted.iter().map(|&position| &self.graph.clusters[position])
    }

    /// Renders the wanted clusters, and reads them and the plain files.
    pub fn read(self) -> Result<Workspace> {
        let Self { setting, scope, sources, mut graph, wanted, loaded, notes } = self;
        let roots: BTreeSet<_> =
            wanted.iter().flat_map(|&position| &graph.clusters[position].roots).copied().collect();
        graph.render(&roots, &setting.context(&scope), &sources)?;

        let listing = Listing::of(&graph);
        let reader = sets::Reader {
            setting: &setting,
            scope: &scope,
            sources: &sources,
            graph: &graph,
            listing: &listing,
        };
        let loaded = reader.with_unusual_patches(loaded);
        let named = || loaded.iter().map(|file| &file.found).filter(|found| found.asked != Asked::No);
        let file_count = named().count();
        let named_files =
            if setting.request.purpose == Purpose::Edit { named().cloned().collect() } else { Vec::new() };
        let mut sets = reader.plain_sets(loaded)?;
        sets.extend(reader.cluster_sets(&wanted));
        Environments::share_among(&mut sets);

        let mut positions = HashMap::new();
        for (position, set) in sets.iter().enumerate() {
            positions.extend(
                set.members.iter().enumerate().map(|(index, member)| (member.input.id(), (position, index))),
            );
        }
        let traces = Traces::for_graph(&graph);
        Ok(Workspace {
            setting,
            scope,
            sources,
            graph,
            listing,
            sets,
            positions,
            traces,
            file_count,
            named_files,
            notes,
        })
    }
}

pub fn is_asked_about(root: &Root, scope: &Scope, sources: &Sources) -> bool {
    root.is_named || root.files.iter().any(|&file| scope.names(&sources[file].path))
}

fn load(found: Vec<Found>, request: &Request, files: &Files, notes: &mut Vec<Note>) -> Vec<Loaded> {
    let results = in_parallel(request.threads(), found, |found| {
        let content = if found.path.as_path() == STANDARD_INPUT {
            Content::read(&found.path)
        } else {
            files.read(&found.path)
        };
        let content = content.map(|content| {
            let inode = content.inode;
            let is_oversized = content.bytes.is_none();
            let source = content.into_source();
            let words = if is_oversized { Words::UNKNOWN } else { Words::of(source.text()) };
            // Other tools' files can be large, and are kept only if they are to be counted.
            let is_needed = words.ours || found.asked != Asked::No;
            (inode, words, if is_needed { source } else { Source::default() })
        });
        (found, content)
    });
    let mut loaded = Vec::with_capacity(results.len());
    let mut inodes = HashSet::new();
    for (found, content) in results {
        match content {
            // Another hard link to it has been read.
            Ok((Some(inode), ..)) if found.asked != Asked::No && !inodes.insert(inode) => {}
            Ok((_, words, source)) => loaded.push(Loaded { found, source, words }),
            Err(_) if found.asked == Asked::No => {}
            Err(error) => notes.push(Note::Failure(format!("cannot read {}: {error}", found.name))),
        }
    }
    loaded
}
