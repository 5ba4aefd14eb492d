//! The owners that answer a refusal by deleting an Environment or a Deployment.

use blanketops_contract::{Rule, Violation};

use super::notices::violation;
use crate::{
    data::{kind_of, name_of},
    files::Location,
    ours::is_ours,
    repository::Root,
};

/// The warning for the first such resource of a rendered root.
pub fn violation_of(root: &Root) -> Option<(Location, Violation)> {
    let owner = root.owner.as_ref()?;
    let resources = root.documents().iter().map(|document| document.data());
    let mut guarded =
        resources.filter(|data| is_ours(data) && ["Environment", "Deployment"].contains(&kind_of(data)));
    let (resource, force) = guarded.find_map(|data| Some((data, owner.kind.force(&owner.object, data)?)))?;
    let message = format!(
        "under `{}`, {} deletes {} {} if the API server finds a change of it invalid",
        force.setting,
        owner.object.key(),
        kind_of(resource),
        name_of(resource),
    );
    let help = "remove that setting, or deliver this resource through another owner";
    Some((owner.object.location.key(force.pointer), violation(Rule::ForcedApply, message).with_help(help)))
}
