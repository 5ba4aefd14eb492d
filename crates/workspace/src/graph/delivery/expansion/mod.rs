//! The work list: objects become roots, and the output of roots gives objects, until nothing new turns up.
//!
//! An object may refer to a source or a ConfigMap that a root elsewhere delivers. It waits for that as long as
//! anything else can be done.

mod harvest;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;

use super::{
    Delivery, Followed, Gaps, Interest, Object,
    seeds::{Seed, Start},
    site::{Need, Site, SiteId},
    source::Repositories,
};
use crate::{
    files::paths,
    graph::{Build, ClusterId, Context, Obstacle, Recipe, Root, State},
    render::Mode,
    scope::Project,
    sources::{Deliverer, FileId, Sources, Spot},
};

/// How many roots may be delivered, and how many of them may deliver others.
const MAX_ROOTS: usize = 20_000;
const MAX_LEADING_ROOTS: usize = 2000;
/// How many roots may lie on the way to another.
const MAX_DEPTH: usize = 12;

pub struct Expansion<'e> {
    pub context: &'e Context<'e>,
    pub sources: &'e mut Sources,
    pub seeds: Vec<Seed>,
    pub sites: Vec<Site>,
    pub repositories: Repositories,
    pub gaps: Gaps,
    interest: &'e Interest,
    roots: Vec<Root>,
    /// For each root.
    visits: Vec<Visit>,
    site_ids: HashMap<(usize, ClusterId), SiteId>,
    /// The objects that have no root yet, each after the site that it is in.
    unopened: Vec<(SiteId, Object)>,
    leading_roots: usize,
    is_past_limit: bool,
}

struct Visit {
    /// Where the root's output goes.
    site: SiteId,
    /// Where its deliverer is, and so finds its variables.
    home: SiteId,
    stage: Stage,
    offers: Option<HashSet<Need>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// It is of no interest, unless it has something that another needs.
    Dormant,
    /// It may hold resources of ours, and is rendered once they are asked for.
    Leaf,
    /// Its output is needed to go on.
    Leading,
    Harvested,
}

/// Whether to wait for an object that is referred to and not known.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    Wait,
    GoOn,
}

/// A root that an object names.
pub struct Opened {
    pub folder: PathBuf,
    pub recipe: Recipe,
    pub delivery: Delivery,
    /// What is known to be in its way, and where that is written.
    pub obstacle: Option<(Obstacle, Spot)>,
}

/// The roots that an object names and their site, or else what it waits for.
pub type Opening = Result<(SiteId, Vec<Opened>), Need>;

impl<'e> Expansion<'e> {
    pub fn new(interest: &'e Interest, context: &'e Context<'e>, sources: &'e mut Sources) -> Self {
        Self {
            context,
            sources,
            seeds: Vec::new(),
            sites: Vec::new(),
            repositories: Repositories::default(),
            gaps: Gaps::default(),
            interest,
            roots: Vec::new(),
            visits: Vec::new(),
            site_ids: HashMap::new(),
            unopened: Vec::new(),
            leading_roots: 0,
            is_past_limit: false,
        }
    }

    /// Follows more seeds to the end.
    pub fn grow(&mut self, seeds: Vec<Seed>) -> Result<()> {
        for seed in seeds {
            self.plant(seed);
        }
        loop {
            let mut needs = self.open_all(Patience::Wait)?;
            if self.harvest_where(|missing| missing.is_empty()) {
                continue;
            }
            for id in (0..self.roots.len())
                .filter(|&id| matches!(self.visits[id].stage, Stage::Leaf | Stage::Leading))
            {
                needs.extend(
                    self.missing_variables(id).into_iter().map(|(need, _)| (self.visits[id].home, need)),
                );
            }
            let has_moved_on = self.wake_providers(&needs)
                || self.harvest_where(|missing| missing.iter().all(|(_, is_optional)| *is_optional))
                || self.harvest_where(|_| true);
            if !has_moved_on && self.unopened.is_empty() {
                return Ok(());
            }
            if !has_moved_on {
                self.open_all(Patience::GoOn)?;
            }
        }
    }

    fn plant(&mut self, seed: Seed) {
        let site = self.site(self.seeds.len(), seed.cluster.clone());
        match &seed.start {
            Start::Bootstrap(objects) => self.add_objects(site, objects.clone()),
            Start::Files(files) => {
                let objects = files.iter().flat_map(|&file| Object::all_in(file, self.sources)).collect();
                self.add_objects(site, objects);
            }
            Start::Root(root) => {
                self.roots.push(Root::clone(root));
                self.visits.push(Visit { site, home: site, stage: Stage::Leading, offers: None });
            }
        }
        self.seeds.push(seed);
    }

    pub fn site(&mut self, seed: usize, cluster: ClusterId) -> SiteId {
        *self.site_ids.entry((seed, cluster.clone())).or_insert_with(|| {
            self.sites.push(Site::new(seed, cluster));
            self.sites.len() - 1
        })
    }

    pub fn site_of_seed(&self, seed: usize) -> SiteId {
        self.site_ids[&(seed, self.seeds[seed].cluster.clone())]
    }

    /// The file from which kustomize has generated a text of a ConfigMap.
    pub fn file_with(&self, text: &str, config_map: &Object) -> Option<FileId> {
        self.roots[config_map.parent?].files.iter().copied().find(|&file| self.sources[file].text() == text)
    }

    pub fn add_objects(&mut self, site: SiteId, objects: Vec<Object>) {
        for object in objects {
            self.sites[site].provide(&object);
            if object.kind.is_some() && self.is_new(site, &object) {
                self.unopened.push((site, object));
            }
        }
    }

    /// Two Applications of one name can stand for two installations of Argo CD, which their destinations tell apart.
    fn is_new(&mut self, site: SiteId, object: &Object) -> bool {
        let is_application = object.kind == Some(Deliverer::Application);
        let site = if is_application { self.destination_of(site, object) } else { site };
        self.sites[site].visited.insert(object.key())
    }

    /// Returns what those that are left are waiting for.
    fn open_all(&mut self, patience: Patience) -> Result<HashSet<(SiteId, Need)>> {
        let mut needs = HashSet::new();
        let mut waiting = Vec::new();
        while !self.unopened.is_empty() {
            for (home, object) in std::mem::take(&mut self.unopened) {
                if self.is_past_a_limit(&object) {
                    continue;
                }
                let opening = match object.kind {
                    Some(Deliverer::Kustomization) => self.open_kustomization(home, &object, patience),
                    Some(Deliverer::HelmRelease) => self.open_helm_release(home, &object, patience),
                    Some(Deliverer::Application) => Ok(self.open_application(home, &object)),
                    _ => {
                        self.generate_applications(home, &object);
                        continue;
                    }
                };
                match opening {
                    Ok((site, opened)) => {
                        opened.into_iter().try_for_each(|opened| self.add_root(home, site, opened))?
                    }
                    Err(need) => {
                        needs.insert((home, need));
                        waiting.push((home, object));
                    }
                }
            }
        }
        self.unopened = waiting;
        Ok(needs)
    }

    /// An object that turns up on its own way, under ever new names, would go on for ever.
    fn is_past_a_limit(&mut self, object: &Object) -> bool {
        let deliverer_of = |object: &&Object| Some(&self.roots[object.parent?].delivery.as_ref()?.object);
        let way: Vec<_> = std::iter::successors(Some(object), deliverer_of).collect();
        let repeats = way
            .iter()
            .filter(|above| above.spot == object.spot && !matches!(above.spot, Spot::Top(_)))
            .count();
        let excess = if repeats > 3 {
            "it delivers itself under ever new names".to_owned()
        } else if way.len() > MAX_DEPTH {
            format!("more than {MAX_DEPTH} roots lie on the way to it")
        } else if self.roots.len() >= MAX_ROOTS {
            format!("more than {MAX_ROOTS} roots are delivered")
        } else if self.leading_roots > MAX_LEADING_ROOTS {
            format!("more than {MAX_LEADING_ROOTS} roots deliver others")
        } else {
            return self.is_past_limit;
        };
        if !std::mem::replace(&mut self.is_past_limit, true)
            && let Some(project) = self.project_of(object)
        {
            self.gaps.add_limit(object, project, &excess);
        }
        true
    }

    /// The settings of the file that an object is written in, if they can be read.
    pub fn project_of(&self, object: &Object) -> Option<Arc<Project>> {
        self.context.projects.of(paths::folder_of(&self.sources[object.spot.file()].path)).ok()
    }

    fn add_root(&mut self, home: SiteId, site: SiteId, opened: Opened) -> Result<()> {
        let Opened { folder, recipe, delivery, obstacle } = opened;
        let object = &delivery.object;
        let object_file = self.sources[object.spot.file()].path.clone();
        let folder = self.folder_in_repository(&folder, &recipe);
        let is_inside = folder.starts_with(&delivery.top);
        let Some(project) =
            self.context.project_of(if is_inside { &folder } else { paths::folder_of(&object_file) })?
        else {
            return Ok(());
        };
        let mut root = self.context.root(&folder, project, recipe, self.sources);
        root.is_named |= self.context.scope.names(&object_file)
            || object.parent.is_some_and(|parent| self.roots[parent].is_named);
        if root.reach().is_none() {
            root.spot = object.spot.key("/spec");
        }
        if let Some((obstacle, spot)) = obstacle {
            root.state = State::LeftOut(obstacle);
            root.spot = spot;
        }
        root.substitution.mode = Mode::Off;
        root.delivery = Some(delivery);

        let stage = if self.interest.leads_on(&root, self.sources) {
            self.leading_roots += 1;
            Stage::Leading
        } else if root.may_hold_ours(self.sources) {
            Stage::Leaf
        } else {
            Stage::Dormant
        };
        self.roots.push(root);
        self.visits.push(Visit { site, home, stage, offers: None });
        Ok(())
    }

    /// A folder of an assembled artifact counts as the one that its first file is from.
    fn folder_in_repository(&self, folder: &Path, recipe: &Recipe) -> PathBuf {
        if !folder.iter().any(|part| part == paths::ARTIFACTS_FOLDER) {
            return folder.to_owned();
        }
        let first = match recipe {
            Recipe::Helm(install) => Some(install.chart_file),
            Recipe::Kustomize(Build { reach, .. }) | Recipe::Directory(reach) => {
                let own = reach.layers[1..].iter().find(|layer| layer.folder == folder);
                own.map(|layer| layer.spot.file()).or(reach.files.values().next().copied())
            }
        };
        first.map_or(folder, |file| paths::folder_of(&self.sources[file].path)).to_owned()
    }

    /// For each seed, the files that it delivers.
    pub fn delivered_files(&self) -> Vec<HashSet<FileId>> {
        let mut files = vec![HashSet::new(); self.seeds.len()];
        for (root, visit) in self.roots.iter().zip(&self.visits).filter(|(root, _)| root.delivery.is_some()) {
            files[self.sites[visit.site].seed].extend(&root.files);
        }
        files
    }

    pub fn finish(mut self) -> Followed {
        self.tell_installations_apart();
        let parents: HashSet<_> =
            self.roots.iter().filter_map(|root| root.delivery.as_ref()?.object.parent).collect();
        let mut deliverers = BTreeSet::new();
        for id in 0..self.roots.len() {
            if matches!(self.roots[id].state, State::Waiting) {
                self.set_variables(id);
            }
            let root = &mut self.roots[id];
            if root.delivery.is_some() || parents.contains(&id) {
                root.cluster = Some(self.sites[self.visits[id].site].cluster.clone());
            }
            let file = root.delivery.as_ref().map(|delivery| delivery.object.spot.file());
            deliverers.extend(file.filter(|&file| !self.sources[file].holds_ours()));
        }
        Followed { roots: self.roots, deliverers, gaps: self.gaps }
    }

    /// Two seeds with the same Application for one destination are two installations of Argo CD, each with its own.
    fn tell_installations_apart(&mut self) {
        let mut seen = HashSet::new();
        let mut ambiguous = HashSet::new();
        for site in self.sites.iter().filter(|site| site.cluster.base.is_none()) {
            if !site.visited.iter().all(|key| seen.insert((&site.cluster, key))) {
                ambiguous.insert(site.cluster.clone());
            }
        }
        for site in self.sites.iter_mut().filter(|site| ambiguous.contains(&site.cluster)) {
            site.cluster.name += &format!(" ({})", self.seeds[site.seed].cluster.name);
        }
    }
}
