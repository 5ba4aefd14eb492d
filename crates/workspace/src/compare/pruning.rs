//! Whether Flux or Argo CD deletes a resource that it no longer delivers.

use serde_json::Value;

use crate::{
    repository::{Owner, Repository, Root, RootId},
    tools::Loss,
};

/// Why a resource of an earlier root stays in its cluster, if it is known to.
pub fn why_it_stays(resource: &Value, root: RootId, [earlier, today]: [&Repository; 2]) -> Option<String> {
    let root = &earlier.roots[root];
    let owner = root.owner.as_ref()?;
    if let Some(successor) = successor_of(owner, root, today) {
        return successor.kind.why_it_stays(&successor.object, resource, Loss::LeavesTheOutput);
    }
    // The owner is gone from the repository too, and is deleted only if its generator or its own owner deletes it.
    owner.kind.why_it_stays(&owner.object, resource, Loss::OwnerIsDeleted).or_else(|| {
        match &owner.generator {
            Some(generator) => {
                generator.kind.why_it_stays(&generator.object, &owner.object.data, Loss::LeavesTheOutput)
            }
            None => why_it_stays(&owner.object.data, owner.parent?, [earlier, today]),
        }
    })
}

/// The same owner in today's state.
fn successor_of<'t>(owner: &Owner, root: &Root, today: &'t Repository) -> Option<&'t Owner> {
    let key = owner.object.key();
    let in_cluster = today.roots.iter().filter(|other| other.cluster == root.cluster);
    in_cluster.filter_map(|other| other.owner.as_ref()).find(|other| other.object.key() == key)
}
