//! The resources of each set as typed values, for `status` and `secrets`.

use std::collections::{HashMap, HashSet};

use blanketops_contract::{
    Kind, Rule,
    check::{Checker, Entry, Report},
    delivery::{Composition, ResourceId, ResourceSet},
};

use super::Workspace;
use crate::discover::Project;

/// The resources of one set.
pub struct Resources<'w> {
    /// The name of its cluster. It is `None` for the plain files.
    pub cluster: Option<&'w str>,
    /// The names of its roots.
    pub roots: Vec<&'w str>,
    all: ResourceSet,
    asked_for: HashSet<&'w ResourceId>,
    refusals: HashMap<ResourceId, String>,
}

impl Resources<'_> {
    /// Returns why a named release refuses a resource, if one does.
    pub fn refusal_of(&self, id: &ResourceId) -> Option<&str> {
        self.refusals.get(id).map(String::as_str)
    }

    /// Returns the Environments of the paths that were asked for. Their members may be anywhere in the set.
    pub fn environments(&self) -> impl Iterator<Item = Composition<'_>> {
        self.all.environments().filter(|environment| self.asked_for.contains(environment.id()))
    }
}

impl Workspace {
    /// Returns the resources of each set, and the report.
    pub fn resources(&self) -> (Vec<Resources<'_>>, Report<'_>) {
        let mut sets = Vec::new();
        let mut whole = Checker::new().report([]);
        for set in &self.sets {
            for (index, project) in set.projects().into_iter().enumerate() {
                let mut report = set.report(project);
                if index == 0 {
                    let asked_for = set.reported().flat_map(|member| member.input.identities());
                    sets.push(Resources {
                        cluster: set.name(),
                        roots: set.roots.iter().map(|&id| &*self.repository.roots[id].name).collect(),
                        asked_for: asked_for.filter(|id| id.kind() == Kind::Environment).collect(),
                        refusals: refusals_in(&report, project),
                        all: std::mem::take(&mut report.resources),
                    });
                }
                whole.append(report);
            }
        }
        (sets, self.settled(whole, Vec::new(), &mut |_| true))
    }
}

/// The first refusal of each resource.
fn refusals_in(report: &Report<'_>, project: &Project) -> HashMap<ResourceId, String> {
    let mut refusals = HashMap::new();
    for Entry { violation, subject, .. } in report.entries.iter().rev() {
        if violation.rule == Rule::PlatformRefuses
            && violation.is_error()
            && let Some(subject) = subject
            && let Ok(kind) = subject.kind.parse()
        {
            let namespace = subject.namespace.as_deref().unwrap_or(project.settings.namespace());
            let id = ResourceId::new(kind, namespace, subject.name.as_deref().unwrap_or_default());
            refusals.insert(id, violation.message.clone());
        }
    }
    refusals
}
