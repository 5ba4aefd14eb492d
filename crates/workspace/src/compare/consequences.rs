//! What else is lost when a cluster deletes a resource of a guarded kind.

use std::{cell::OnceCell, collections::HashMap};

use blanketops_contract::{Kind, check::Resource, delivery::ResourceId};

use super::{fates::Fate, pairs::Side};
use crate::findings::Set;

/// How many of an Environment's members a message names.
const NAMED_MEMBERS: usize = 20;

pub struct Consequence {
    /// A clause, such as "its members are deleted with it: …".
    pub text: String,
    /// The GitHub repositories that it names.
    pub repositories: Vec<String>,
}

/// The consequences of deletions in the earlier state of one cluster.
pub struct Consequences<'c, 'w> {
    stored: &'c Side<'w>,
    members: OnceCell<HashMap<ResourceId, Vec<ResourceId>>>,
}

impl<'c, 'w> Consequences<'c, 'w> {
    pub fn in_state(stored: &'c Side<'w>) -> Self {
        Self { stored, members: OnceCell::new() }
    }

    /// Only an Environment and a Deployment with a `manifestsRepo` have one, and so are guarded.
    pub fn of(&self, gone: &Resource<'_>) -> Option<Consequence> {
        if gone.id().kind() != Kind::Environment {
            let repository = repository_of(gone)?;
            let text = format!("the controller deletes the GitHub repository `{repository}` with it");
            return Some(Consequence { text, repositories: vec![repository] });
        }
        let all =
            self.members.get_or_init(|| self.stored.set.map(members_by_environment).unwrap_or_default());
        let members = all.get(gone.id()).map_or(&[][..], Vec::as_slice);
        let named: Vec<_> = members.iter().take(NAMED_MEMBERS).map(ToString::to_string).collect();
        let mut text = match members.len() - named.len() {
            _ if members.is_empty() => "whatever it owns in the cluster is deleted with it".to_owned(),
            0 => format!("its members are deleted with it: {}", named.join(", ")),
            more => format!("its members are deleted with it: {} and {more} more", named.join(", ")),
        };
        let held = members.iter().filter_map(|member| self.stored.held.get(member));
        let repositories: Vec<_> = held.filter_map(|member| repository_of(&member.resource)).collect();
        for repository in &repositories {
            text += &format!(". The controller then deletes the GitHub repository `{repository}`");
        }
        Some(Consequence { text, repositories })
    }
}

fn members_by_environment(set: &Set) -> HashMap<ResourceId, Vec<ResourceId>> {
    let Some(first) = set.members.first() else { return HashMap::new() };
    let resources = set.report(&first.project).resources;
    let mut members = HashMap::new();
    for environment in resources.environments() {
        let existing = environment.members().iter().filter(|member| member.exists());
        members.insert(environment.id().clone(), existing.map(|member| member.id().clone()).collect());
    }
    members
}

/// Says what it means that a change gives a Deployment a GitHub repository, if it does.
pub fn adoption(fate: &Fate<'_, '_>) -> Option<String> {
    let repository = repository_of(&fate.new?.resource)?;
    let is_new = fate.old.and_then(|old| repository_of(&old.resource)).is_none_or(|old| old != repository);
    is_new.then(|| {
        format!("the controller creates or adopts the GitHub repository `{repository}`, and deletes it when the Deployment is deleted")
    })
}

/// The GitHub repository that the controller keeps for a Deployment.
pub fn repository_of(resource: &Resource<'_>) -> Option<String> {
    let has_one = resource.id().kind() == Kind::Deployment
        && resource.data()["spec"]["contract"]["manifestsRepo"].is_object();
    has_one.then(|| {
        let owner = resource.text("gitOwner").filter(|owner| !owner.is_empty()).unwrap_or("<gitOwner>");
        format!("{owner}/{}-manifests", resource.id().name())
    })
}
