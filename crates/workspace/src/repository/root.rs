//! A root: what one run of kustomize or helm builds, with its owner and its state.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::Result;

use super::{DocumentId, OwnerId, RootId};
use crate::{
    discover::{Project, Request},
    files::{File, Location},
    ours::{is_ours, mentions_a_container, mentions_ours},
    render::Document,
    tools::{
        ClusterId, Object, Obstacle, OwnerKind, Recipe, Skip, Unknown,
        flux::{Mode, Variables},
        helm::Install,
        kustomize::Origins,
        owner_kind,
    },
};

#[derive(Clone)]
pub struct Root {
    /// Its folder as [`Project::name_of`] has it, and then what tells it from other roots of that folder.
    pub name: String,
    pub folder: PathBuf,
    pub project: Arc<Project>,
    pub recipe: Recipe,
    /// Where a finding about it as a whole belongs. Without an owner, that is its kustomization or its `Chart.yaml`.
    pub location: Location,
    /// The files that decide what is rendered.
    pub files: Arc<BTreeSet<File>>,
    pub mentions_ours: bool,
    /// Whether it or any root below it mentions our kinds.
    pub leads_to_ours: bool,
    /// Whether a path of it is missing, and nothing suggests that it was ours.
    pub is_excused: bool,
    /// The revision that it is read from, unless that is the working tree.
    pub revision: Option<String>,
    /// What it has to be rendered without.
    pub lacks: Option<Skip>,
    pub owner: Option<Owner>,
    /// The folder of the repository at which its owner's source begins.
    pub top: Option<PathBuf>,
    /// It is `None` if nothing in the repository says where the root goes.
    pub cluster: Option<ClusterId>,
    /// The namespace of its resources that have none, if the root decides that.
    pub namespace: Option<String>,
    pub variables: Variables,
    pub state: State,
    origins: OnceLock<Origins>,
}

/// An object that delivers, and how it gets into its own cluster.
#[derive(Clone)]
pub struct Owner {
    /// It is `None` unless a cluster really has it.
    pub id: Option<OwnerId>,
    pub object: Object,
    pub kind: &'static dyn OwnerKind,
    /// The root that delivers the object, or its generator.
    pub parent: Option<RootId>,
    /// The object or its generator in that root's output, if the root could be rendered.
    pub document: Option<DocumentId>,
    /// The owner that generates it, such as an ApplicationSet.
    pub generator: Option<Arc<Owner>>,
    pub has_several_roots: bool,
    pub standing: Standing,
}

/// An owner, with the cluster that it is in and the one that it delivers to.
pub struct Placed {
    pub owner: Owner,
    pub home: ClusterId,
    pub destination: ClusterId,
}

/// Whether a cluster really gets what an owner delivers. The others are followed only to check what can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Real,
    /// The owner pins a revision, and this is what it would deliver once the pin has moved to the working tree.
    WorkingTree,
    /// The owner lacks the settings that an unknown generator would give it.
    Partial,
}

#[derive(Clone)]
pub enum State {
    /// Nothing has needed its output yet.
    Waiting,
    Rendered(Vec<Document>),
    Blocked(Obstacle),
    /// Its owner could not be followed, so it has neither a folder of its own nor files.
    Unknown(Unknown),
    /// Another root is the same folder as the cluster really builds it.
    Superseded,
}

/// The documents that a renderer has printed, before the root's owner changes them.
pub type Rendered = Result<Vec<Document>, Obstacle>;

impl Owner {
    /// Returns `None` for an object that delivers nothing.
    pub fn new(object: Object, parent: Option<RootId>, document: Option<DocumentId>) -> Option<Self> {
        let kind = owner_kind(&object.data)?;
        Some(Self {
            id: None,
            kind,
            object,
            parent,
            document,
            generator: None,
            has_several_roots: false,
            standing: Standing::Real,
        })
    }
}

impl Root {
    /// Makes a root without an owner.
    pub fn new(folder: &Path, project: Arc<Project>, mut recipe: Recipe, location: Location) -> Self {
        let files = recipe.files();
        let mentions_ours = files.iter().any(|file| file.mentions_ours)
            || recipe.install().is_some_and(Install::has_ours_inline)
            || recipe.generated().is_some_and(|own| own.documents.iter().any(is_ours));
        // A root that only leads to our resources is worth rendering even without its remote bases.
        if let Recipe::Kustomize(build) = &mut recipe {
            build.leaves_out_remote = !mentions_ours && !project.settings.is_remote();
        }
        let too_large = files.iter().find(|file| file.bytes.is_none()).cloned().map(Obstacle::FileTooLarge);
        let exploding = files.iter().find(|file| file.has_too_many_aliases());
        let exploding = exploding.or(recipe.has_too_many_aliases_inline().then_some(&location.file));
        let obstacle = too_large
            .or(exploding.cloned().map(Obstacle::TooManyAliases))
            .or_else(|| recipe.obstacle(&project.settings));
        Self {
            name: project.name_of(folder),
            folder: folder.to_owned(),
            location,
            files: Arc::new(files),
            mentions_ours,
            leads_to_ours: false,
            is_excused: false,
            revision: None,
            lacks: None,
            owner: None,
            top: None,
            cluster: None,
            namespace: recipe.install().and_then(|install| install.release.namespace.clone()),
            variables: Variables::stand_ins(&project, Mode::Unknown),
            state: obstacle.map_or(State::Waiting, State::Blocked),
            origins: OnceLock::new(),
            project,
            recipe,
        }
    }

    pub fn parent(&self) -> Option<RootId> {
        self.owner.as_ref()?.parent
    }

    pub fn owner_id(&self) -> Option<OwnerId> {
        self.owner.as_ref()?.id
    }

    /// Whether its output has only comments, or nothing.
    pub fn has_no_objects(&self) -> bool {
        self.documents().iter().all(|document| document.data().is_null())
    }

    /// Whether its output may have a Namespace or a CRD.
    pub fn mentions_a_container(&self) -> bool {
        struct Mentions(bool);
        let mut generated = self.recipe.generated().into_iter().flat_map(|own| &own.documents);
        self.files
            .iter()
            .any(|file| file.memo.get_or(&file.path, || Mentions(mentions_a_container(file.text()))).0)
            || generated.any(|document| mentions_a_container(&document.to_string()))
    }

    pub fn standing(&self) -> Standing {
        self.owner.as_ref().map_or(Standing::Real, |owner| owner.standing)
    }

    pub fn documents(&self) -> &[Document] {
        if let State::Rendered(documents) = &self.state { documents } else { &[] }
    }

    pub fn unknown(&self) -> Option<&Unknown> {
        if let State::Unknown(unknown) = &self.state { Some(unknown) } else { None }
    }

    pub fn is_rendered(&self) -> bool {
        matches!(self.state, State::Rendered(_))
    }

    pub fn is_blocked(&self) -> bool {
        matches!(self.state, State::Blocked(_))
    }

    pub fn is_component(&self) -> bool {
        self.recipe.build().is_some_and(|build| build.layers[0].kustomization.is_component())
    }

    /// Whether a `[[chart]]` of the settings gives it its values.
    pub fn is_in_settings(&self) -> bool {
        self.recipe.install().is_some_and(|install| install.release.is_in_settings)
    }

    /// Whether it has a file of ours, lacks a path that may have been one, or may fetch one.
    pub fn may_hold_ours(&self) -> bool {
        let may_fetch = self.project.settings.is_remote();
        self.mentions_ours
            || matches!(self.state, State::Blocked(Obstacle::Outside(..)))
            || match &self.recipe {
                Recipe::Kustomize(build) => {
                    build.missing_base.is_some()
                        || build.absence.is_some()
                        || (may_fetch && build.remote.is_some())
                }
                Recipe::Helm(install) => may_fetch && !install.remote_dependencies.is_empty(),
                Recipe::Generated(_) => false,
                Recipe::Nothing => self.is_blocked(),
            }
    }

    /// The written document that each rendered one comes from. A chart's documents have none.
    pub fn origins(&self) -> &Origins {
        self.origins.get_or_init(|| {
            self.recipe.build().map(|build| Origins::of(self.documents(), build)).unwrap_or_default()
        })
    }

    /// Fails if kustomize or helm is missing.
    pub(super) fn render_all(roots: Vec<&Self>, request: &Request) -> Result<Vec<Rendered>> {
        let job_of =
            |root: &&Self| root.recipe.job(&root.project.base_of(&root.folder), &root.project.settings);
        roots.iter().for_each(|root| log::info!("rendering {}", root.name));
        let jobs: Vec<_> = roots.iter().map(job_of).collect();
        let mut outputs =
            request.renderer.run(&Vec::from_iter(jobs.iter().flatten()), request.workers())?.into_iter();
        let rendered = roots.iter().zip(&jobs).map(|(root, job)| {
            root.recipe.documents(job.as_ref().and_then(|_| outputs.next()), &root.project.settings)
        });
        Ok(rendered.collect())
    }

    /// Does to the documents what the root's owner would, and keeps them.
    pub(super) fn deliver(&mut self, rendered: Rendered) {
        let delivered = rendered.and_then(|mut documents| {
            self.variables.substitute(&mut documents)?;
            if let Some(Owner { kind, object, .. }) = &self.owner {
                let mentioning = documents.iter_mut().filter(|document| mentions_ours(&document.rendered));
                let ours = mentioning.filter(|document| is_ours(document.data()));
                ours.for_each(|resource| kind.amend(object, resource));
            }
            Ok(documents)
        });
        self.state = delivered.map_or_else(State::Blocked, State::Rendered);
        self.origins.take();
    }
}
