//! Follows what Flux and Argo CD deliver, through rendered output, since a parent may patch its children.
//!
//! It begins at seeds: the objects that nothing in the repository delivers. Each object names a root, and the output
//! of that root may hold more objects.

mod application;
mod application_set;
mod artifact;
mod expansion;
mod gaps;
mod generators;
mod helm_release;
mod interest;
mod kustomization;
mod object;
mod seeds;
mod site;
mod source;
mod templates;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::PathBuf,
};

use anyhow::Result;
use expansion::Expansion;
pub use gaps::Gaps;
use interest::Interest;
pub use object::Object;
use seeds::{Seed, Seeds};

use super::{Candidate, Context, Recipe, Root, Standalone, State};
use crate::sources::{Deliverer, FileId, Sources};

/// How a root gets to its cluster.
#[derive(Clone)]
pub struct Delivery {
    pub object: Object,
    /// The folder of the repository at which its source begins.
    pub top: PathBuf,
    /// The namespace of its resources that have none.
    pub namespace: Option<String>,
    /// Whether a resource that is no longer rendered is deleted.
    pub prunes: bool,
    /// Whether its resources are deleted with the object.
    pub cascades: bool,
}

impl Delivery {
    pub fn is_by_flux(&self) -> bool {
        self.object.kind.is_some_and(Deliverer::is_flux)
    }
}

pub struct Followed {
    pub roots: Vec<Root>,
    pub deliverers: BTreeSet<FileId>,
    pub gaps: Gaps,
}

/// Returns the delivered roots, and those of the standalone ones that are no part of them.
pub fn follow(
    standalone: Standalone,
    candidates: &[Candidate<'_>],
    context: &Context<'_>,
    sources: &mut Sources,
) -> Result<Followed> {
    let has_ours = candidates.iter().any(|candidate| candidate.words.ours)
        || standalone.roots.iter().any(|root| root.mentions_ours(sources));
    if !has_ours {
        return Ok(Followed { roots: standalone.roots, deliverers: BTreeSet::new(), gaps: Gaps::default() });
    }
    let interest = Interest::of(&standalone.roots, sources);
    let seeds = Seeds::find(&standalone, &interest, candidates, context, sources)?;

    let mut expansion = Expansion::new(&interest, context, sources);
    expansion.grow(seeds.bootstraps.clone())?;
    let delivered = expansion.delivered_files().into_iter().flatten().collect();
    let others: Vec<_> = seeds.others.into_iter().filter_map(|seed| seed.without(&delivered)).collect();
    expansion.grow(others.clone())?;
    // Only now does it show which of the others deliver each other. The renderer remembers what it has done.
    if let Some(first) = first_among(&others, &expansion.delivered_files()[seeds.bootstraps.len()..]) {
        expansion = Expansion::new(&interest, context, expansion.sources);
        expansion.grow([seeds.bootstraps, first].concat())?;
    }
    let mut followed = expansion.finish();
    add_undelivered(standalone.roots, &mut followed.roots);
    followed.gaps.keep_those_of_ours(candidates, &followed.roots, context, sources);
    Ok(followed)
}

/// The seeds that no other delivers, unless that is all of them. Of those in a cycle, the first stays.
fn first_among(seeds: &[Seed], delivered: &[HashSet<FileId>]) -> Option<Vec<Seed>> {
    let mut deliverers = HashMap::<_, usize>::new();
    for &file in delivered.iter().flatten() {
        *deliverers.entry(file).or_default() += 1;
    }
    let is_delivered_by_another = |position: usize| {
        let own = |file| usize::from(delivered[position].contains(file));
        seeds[position]
            .heads()
            .iter()
            .any(|file| deliverers.get(file).is_some_and(|&count| count > own(file)))
    };
    let (later, first): (Vec<_>, Vec<_>) =
        (0..seeds.len()).partition(|&position| is_delivered_by_another(position));
    if later.is_empty() {
        return None;
    }
    let mut kept = Vec::new();
    let mut covered = HashSet::new();
    for position in first.into_iter().chain(later) {
        if let Some(seed) = seeds[position].clone().without(&covered) {
            covered.extend(&delivered[position]);
            kept.push(seed);
        }
    }
    Some(kept)
}

fn add_undelivered(standalone: Vec<Root>, roots: &mut Vec<Root>) {
    let (delivered, seeded): (Vec<_>, Vec<_>) = roots.iter().partition(|root| root.delivery.is_some());
    let in_delivered: HashSet<_> = delivered.iter().flat_map(|root| &root.files).copied().collect();
    let seeded: HashSet<_> = seeded.iter().map(|root| root.head()).collect();
    let with_stand_ins: HashSet<_> = delivered
        .iter()
        .filter(|root| matches!(&root.recipe, Recipe::Helm(install) if install.is_listed))
        .map(|root| root.head())
        .collect();
    for root in roots.iter_mut().filter(|root| root.delivery.is_none() && in_delivered.contains(&root.head()))
    {
        root.state = State::Superseded;
    }
    for root in standalone.into_iter().filter(|root| !seeded.contains(&root.head())) {
        let is_listed = matches!(&root.recipe, Recipe::Helm(install) if install.is_listed);
        if !(if is_listed { &with_stand_ins } else { &in_delivered }).contains(&root.head()) {
            roots.push(root);
        }
    }
}
