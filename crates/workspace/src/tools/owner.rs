//! What a tool says about an owner, which is an object that delivers: a Kustomization, a HelmRelease, an Application.

use std::{ffi::OsStr, path::PathBuf};

use serde_json::Value;

use super::{
    Generated, Inputs, Known, Loss, Name, Object, Obstacle, Outcome, Recipe, Skip, Unknown, flux::Variables,
};
use crate::{
    discover::Project,
    files::{Location, paths},
    render::Document,
};

/// One kind of owner. Only the first two methods are required.
pub trait OwnerKind: Sync {
    /// For example, `("argoproj.io", "Application")`.
    fn group_and_kind(&self) -> (&'static str, &'static str);

    /// Says what an owner delivers. It changes nothing, and may be asked again once more is known.
    fn resolve(&self, owner: &Object, known: &Known<'_>) -> Resolution;

    /// The cluster that an owner delivers to, given the one that it is in.
    fn destination(&self, _owner: &Object, home: &ClusterId) -> ClusterId {
        home.clone()
    }

    /// The variables that an owner substitutes in what was rendered.
    fn variables(&self, _owner: &Object, _inputs: &Inputs, _project: &Project) -> Option<Variables> {
        None
    }

    /// Does to a rendered resource of ours what the owner does before it applies that.
    fn amend(&self, _owner: &Object, _resource: &mut Document) {}

    /// The pointer of the owner's setting that [`amend`](Self::amend) has copied to this pointer of a resource.
    fn setting_for(&self, _owner: &Object, _pointer: &str) -> Option<String> {
        None
    }

    /// What an owner does to a resource that it loses. The resource is as the cluster holds it.
    fn outcome(&self, _owner: &Object, _resource: &Value, _loss: Loss<'_>) -> Outcome {
        Outcome::Unknown
    }

    /// The mark with which a resource survives each kind of loss, such as "the annotation `keep: yes`".
    fn safeguard(&self) -> Option<&'static str> {
        None
    }

    /// The setting whose change makes an owner remove all that it has delivered. The earlier state comes first.
    fn why_it_reinstalls(&self, _owner: [&Object; 2], _recipe: [&Recipe; 2]) -> Option<&'static str> {
        None
    }

    /// The option under which an owner deletes a resource in order to change it. The function gives both its states.
    fn why_it_recreates(&self, _owner: &Object, _states: &dyn Fn() -> [Value; 2]) -> Option<&'static str> {
        None
    }

    /// The setting under which an owner deletes a resource when the API server refuses a change of it as invalid.
    fn force(&self, _owner: &Object, _resource: &Value) -> Option<Force> {
        None
    }

    /// Whether an owner, as it is written, may deliver something of ours. If none in a root may, that is not rendered.
    fn may_deliver_ours(&self, _written: &Value, _project: &Project, _is_unrelated: ChartTest<'_>) -> bool {
        true
    }

    /// Whether the output of an owner's own root can change that owner, as with the Kustomization of Flux's bootstrap.
    fn may_patch_itself(&self) -> bool {
        false
    }

    /// Whether two roots of one folder are told apart by their owners' files, and not by their owners' names.
    fn is_known_by_its_file(&self) -> bool {
        false
    }
}

/// Tests a chart of this repository by the name of its folder.
pub type ChartTest<'t> = &'t dyn Fn(&OsStr) -> bool;

/// If two roots of one owner have the same resource, the later one counts, as among an Application's `sources`.
pub type Resolution = Result<Vec<Resolved>, Unresolved>;

pub enum Resolved {
    Root(Box<Delivery>),
    /// An object that the owner generates, as an ApplicationSet generates an Application.
    Object(Object),
    /// An owner that it generates, without the settings that are not known. No cluster gets just that.
    Partial(Object),
    /// One of several sources or generators cannot be followed.
    Unknown(Unknown),
}

pub enum Unresolved {
    /// The owner refers to an input that has not turned up yet.
    Needs(Name),
    Unknown(Unknown),
}

impl From<Unknown> for Unresolved {
    fn from(unknown: Unknown) -> Self {
        Self::Unknown(unknown)
    }
}

/// A root, as its owner names it.
pub struct Delivery {
    pub folder: PathBuf,
    /// The folder of the repository at which the owner's source begins.
    pub top: PathBuf,
    pub recipe: Recipe,
    /// The namespace of the resources that have none.
    pub namespace: Option<String>,
    /// What is known to keep it from being rendered, and the setting that causes that.
    pub obstacle: Option<(Obstacle, Location)>,
    /// What it has to be rendered without.
    pub lacks: Option<Skip>,
}

impl Delivery {
    pub fn generated(generated: Generated, known: &Known<'_>) -> Self {
        let folder = paths::folder_of(&generated.location.file.path).to_owned();
        let top = known.repository.tops[0].clone();
        Self {
            folder,
            top,
            recipe: Recipe::Generated(generated),
            namespace: None,
            obstacle: None,
            lacks: None,
        }
    }
}

impl From<Delivery> for Resolved {
    fn from(delivery: Delivery) -> Self {
        Self::Root(Box::new(delivery))
    }
}

/// What tells a cluster from all others, in any state of the repository.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClusterId {
    pub name: String,
    /// The folder at which the name begins. It is `None` if the name is no path, as with a destination of Argo CD.
    pub base: Option<PathBuf>,
}

impl ClusterId {
    pub fn of_argo_cd_itself() -> Self {
        Self { name: "in-cluster".to_owned(), base: None }
    }
}

/// A setting that forces an apply.
pub struct Force {
    pub setting: &'static str,
    /// Where it is in the owner. If it is on the resource, this is the owner's name.
    pub pointer: &'static str,
}
