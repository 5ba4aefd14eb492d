//! Opens a workspace in two steps: it finds the roots, and then renders and reads the clusters that are wanted.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use anyhow::Result;

use super::{Hidden, Set, Usage, Workspace, environments::Environments, hidden::Suspects};
use crate::{
    discover::{Asked, Note, Projects, Request, Scope},
    files::{File, Files, Loader, Naming, paths::STANDARD_INPUT},
    repository::{Cluster, Context, Repository, Root, RootId, Scanned, Standing},
    tools::ClusterId,
};

/// What all the states of one repository are opened with.
#[derive(Clone)]
pub struct Options {
    pub request: Request,
    pub projects: Arc<Projects>,
    /// The clusters that are read even if nothing in them was asked for.
    pub also_wanted: BTreeSet<ClusterId>,
    pub is_for_edit: bool,
    /// Whether the plain files are left unread, so that only roots have findings. A reopened workspace reads them.
    pub skips_plain_files: bool,
    /// Whether an earlier state had something of ours.
    pub had_ours: bool,
}

/// A workspace whose roots have been found, and that has no sets yet.
pub struct Pending {
    pub workspace: Workspace,
    scanned: Vec<Scanned>,
    loader: Loader,
}

impl Options {
    pub fn new(request: Request, files: &Files) -> Result<Self> {
        let projects = Arc::new(Projects::new(&request, files)?);
        Ok(Self {
            request,
            projects,
            also_wanted: BTreeSet::new(),
            is_for_edit: false,
            skips_plain_files: false,
            had_ours: false,
        })
    }

    /// Finds the roots in a snapshot.
    pub fn find(self, files: Files) -> Result<Pending> {
        let Self { request, projects, .. } = &self;
        let files = files.within(&projects.bounds);
        let mut notes = Vec::new();
        let (scope, found) = Scope::find(projects, &files, &mut notes);
        let scanned = Scanned::all(found, request, &files, &mut notes);
        let naming = Naming::from_folder(request.current_folder.clone());
        let of_loader = if request.in_editor { files.clone() } else { files.remembering_links() };
        let loader = Loader::new(of_loader, naming.clone(), !request.in_editor);
        let repository = Repository::find(
            &scanned,
            Context { request, scope: &scope, projects, loader: loader.clone(), had_ours: self.had_ours },
        )?;
        let workspace = Workspace {
            named_roots: named_roots(&repository.roots, &scope),
            options: self,
            files,
            naming,
            scope,
            repository,
            usage: Usage::default(),
            hidden: Hidden::default(),
            stale_charts: BTreeMap::new(),
            sets: Vec::new(),
            positions: HashMap::new(),
            file_count: 0,
            named_files: Vec::new(),
            notes,
        };
        Ok(Pending { workspace, scanned, loader })
    }

    /// Finds the roots in an earlier state, whose charts and sources may have been others.
    pub fn find_as_of(&self, earlier: Files) -> Result<Pending> {
        Self { projects: Arc::new(self.projects.as_of(&earlier)?), ..self.clone() }.find(earlier)
    }

    pub fn open(self, files: Files) -> Result<Workspace> {
        let pending = self.find(files)?;
        let wanted = pending.wanted_clusters();
        pending.read(&wanted)
    }
}

fn named_roots(roots: &[Root], scope: &Scope) -> Vec<bool> {
    let mut named = Vec::<bool>::new();
    for root in roots {
        let own = root.recipe.location().map(|location| location.file);
        let of_owner = root.owner.as_ref().map(|owner| &owner.object.location.file);
        let mut files = own.iter().chain(of_owner).chain(&root.variables.files);
        let has_named_parent = root.parent().is_some_and(|parent| named[parent]);
        named
            .push(has_named_parent || scope.names(&root.folder) || files.any(|file| scope.names(&file.path)));
    }
    named
}

impl Pending {
    /// The clusters that read something that was asked for. An edit may also change their patches, which others may share.
    pub fn wanted_clusters(&self) -> BTreeSet<ClusterId> {
        let Workspace { repository, options, .. } = &self.workspace;
        let asked_about = (0..repository.roots.len())
            .filter(|&id| options.is_for_edit && self.workspace.is_asked_about(id));
        let builds = asked_about.filter_map(|id| repository.roots[id].recipe.build());
        let patches: HashSet<&File> =
            builds.flat_map(|build| build.patches()).map(|listed| listed.written_in()).collect();
        let mut wanted = self.workspace.clusters_with(|id, root| {
            let is_needed = root.standing() != Standing::WorkingTree || !options.request.flags.only_reads;
            is_needed
                && (self.workspace.is_asked_about(id) || root.files.iter().any(|file| patches.contains(file)))
        });
        wanted.extend(options.also_wanted.iter().cloned());
        wanted
    }

    /// Renders some clusters, and reads them and the plain files.
    pub fn read(self, wanted: &BTreeSet<ClusterId>) -> Result<Workspace> {
        let Self { mut workspace, mut scanned, loader } = self;
        let is_wanted = |cluster: &&Cluster| wanted.contains(&cluster.id);
        let clusters = workspace.repository.clusters.iter().filter(is_wanted);
        let roots = clusters.flat_map(|cluster| &cluster.roots).copied().collect();
        workspace.repository.render(&roots, &workspace.options.request)?;
        workspace.usage = Usage::of_all(&workspace.repository);

        let mut suspects = Suspects::among(&mut scanned, &workspace);
        workspace.add_unusual_patches(&mut scanned);
        let named = scanned.iter().map(|file| &file.found).filter(|found| found.asked != Asked::No);
        workspace.file_count = named.clone().count();
        workspace.named_files = named.filter(|_| workspace.options.is_for_edit).cloned().collect();
        scanned.retain(|_| !workspace.options.skips_plain_files);
        let mut sets = workspace.plain_sets(scanned)?;
        if !workspace.request().in_editor {
            suspects.add_plain(&sets);
            workspace.hidden = workspace.find_hidden(suspects, &loader);
            workspace.repository.keep_files_of(&loader);
            workspace.add_embedded(&mut sets);
        }
        let clusters = workspace.repository.clusters.iter().filter(is_wanted);
        sets.extend(clusters.map(|cluster| workspace.set_of(cluster)));
        Environments::share_among(&mut sets);
        workspace.sets = sets;
        workspace.index_members();
        if workspace.projects().iter().any(|project| project.has_ignored_remote) {
            let note = "`remote = true` counts only in a file that `--config` names, so nothing was fetched: pass `--remote`";
            workspace.notes.push(Note::Remark(note.to_owned()));
        }
        Ok(workspace)
    }
}

impl Workspace {
    /// Opens the files on the disk.
    pub fn open(request: Request) -> Result<Self> {
        Self::of_files(request, Files::default())
    }

    /// Opens any snapshot.
    pub fn of_files(request: Request, files: Files) -> Result<Self> {
        Self::with_options(Options::new(request, &files)?, files)
    }

    /// If a team's rule reads an Environment that the asked-for clusters lack, the clusters that may have it are read too.
    pub(crate) fn with_options(options: Options, files: Files) -> Result<Self> {
        let workspace = options.open(files)?;
        let may_have_it = |id: RootId, root: &Root| {
            root.project.reads_environments()
                && !workspace.is_asked_about(id)
                && root.files.iter().any(|file| file.text().contains("Environment"))
        };
        let others = workspace.clusters_with(may_have_it);
        let can_read_again = workspace.request().paths.iter().all(|path| path != STANDARD_INPUT);
        if !others.is_empty() && can_read_again && workspace.sets.iter().any(Set::lacks_an_environment) {
            return workspace.with_clusters(others);
        }
        Ok(workspace)
    }

    /// Opens other files in the same way. A root whose files are the same is not rendered again.
    pub(crate) fn reopen(&self, files: Files) -> Result<Self> {
        Options { skips_plain_files: false, ..self.options.clone() }.open(files)
    }

    /// Like [`reopen`](Self::reopen), for another request.
    pub(crate) fn reopen_as(&self, request: Request, files: Files) -> Result<Self> {
        Options { is_for_edit: self.options.is_for_edit, ..Options::new(request, &files)? }.open(files)
    }

    /// Keeps only the texts of the plain files, to make room for a proposed state. It can report no more.
    pub(crate) fn forget_findings(&mut self) {
        let members = self.sets.iter_mut().flat_map(|set| &mut set.members);
        members.filter(|member| member.path().is_some()).for_each(|member| member.input.forget_findings());
    }

    /// The clusters that it has a set for.
    pub(crate) fn clusters_read(&self) -> BTreeSet<ClusterId> {
        self.sets.iter().filter_map(|set| set.cluster.clone()).collect()
    }

    /// Makes sure that it has a set for each of these clusters that the repository has.
    pub(crate) fn with_clusters(mut self, wanted: BTreeSet<ClusterId>) -> Result<Self> {
        let unread = &wanted - &self.clusters_read();
        if !self.repository.clusters.iter().any(|cluster| unread.contains(&cluster.id)) {
            return Ok(self);
        }
        self.options.also_wanted.extend(wanted);
        self.options.open(self.files)
    }

    fn clusters_with(&self, is_wanted: impl Fn(RootId, &Root) -> bool) -> BTreeSet<ClusterId> {
        let Repository { clusters, roots, .. } = &self.repository;
        let wanted =
            clusters.iter().filter(|cluster| cluster.roots.iter().any(|&id| is_wanted(id, &roots[id])));
        wanted.map(|cluster| cluster.id.clone()).collect()
    }
}
