//! Renders the roots that lead to others, and takes the objects from their output.

use std::collections::{HashMap, HashSet};

use super::{Expansion, Stage};
use crate::{
    graph::{
        PieceId, Recipe, RootId, State,
        delivery::{
            Object, interest, kustomization,
            site::{Need, SiteId, may_meet_needs, needs_met_by},
        },
        output, passage,
    },
    sources::{Deliverer, Spot, Words},
};

impl Expansion<'_> {
    /// The ConfigMaps that a root's variables come from and that are not known, each with whether it is optional.
    pub(super) fn missing_variables(&self, id: RootId) -> Vec<(Need, bool)> {
        let Some(delivery) = &self.roots[id].delivery else { return Vec::new() };
        kustomization::missing_config_maps(&delivery.object, &self.sites[self.visits[id].home])
    }

    /// Returns whether there was a root that may have one of these.
    pub(super) fn wake_providers(&mut self, needs: &HashSet<(SiteId, Need)>) -> bool {
        let mut by_site = HashMap::<_, HashSet<_>>::new();
        for (site, need) in needs {
            by_site.entry(*site).or_default().insert(need);
        }
        let mut has_woken = false;
        for (root, visit) in self.roots.iter().zip(&mut self.visits) {
            let Some(needs) =
                by_site.get(&visit.site).filter(|_| matches!(visit.stage, Stage::Dormant | Stage::Leaf))
            else {
                continue;
            };
            let offers = visit.offers.get_or_insert_with(|| interest::offers_of(root, self.sources));
            let renames = interest::renames(root);
            let is_needed = |offer: &Need| {
                needs.contains(offer)
                    || (renames && needs.iter().any(|need| need.0 == offer.0 && need.1.contains(&offer.1)))
            };
            if offers.iter().any(is_needed) {
                visit.stage = Stage::Leading;
                has_woken = true;
            }
        }
        has_woken
    }

    /// Takes the objects of the leading roots that can do without what they are missing, and returns whether there were any.
    pub(super) fn harvest_where(&mut self, can_do_without: impl Fn(&[(Need, bool)]) -> bool) -> bool {
        let is_ready = |&id: &RootId| {
            self.visits[id].stage == Stage::Leading && can_do_without(&self.missing_variables(id))
        };
        let ready: Vec<_> = (0..self.roots.len()).filter(is_ready).collect();
        let can_render = |&id: &RootId| {
            matches!(self.roots[id].state, State::Waiting)
                && self.context.renders(&self.roots[id].project)
                && !self.is_past_limit
        };
        let rendered: Vec<_> = ready.iter().copied().filter(can_render).collect();
        let roots: Vec<_> = rendered.iter().map(|&id| &self.roots[id]).collect();
        // Without a renderer they stay waiting. That fails only once one of them turns out to lead to resources of ours.
        let built = output::build(&roots, self.context, self.sources).unwrap_or_default();
        for (id, built) in rendered.into_iter().zip(built) {
            // A root may hold the ConfigMap of its own variables.
            if !self.missing_variables(id).is_empty() {
                for piece in built.iter().flatten().filter(|piece| piece.rendered.contains("ConfigMap")) {
                    self.sites[self.visits[id].site]
                        .provide(&Object::new(piece.data().clone(), self.roots[id].spot.clone()));
                }
            }
            self.set_variables(id);
            self.roots[id].take(built);
        }
        for &id in &ready {
            self.visits[id].stage = Stage::Harvested;
            let objects = self.objects_of(id);
            match self.patched_bootstrap(id, &objects) {
                Some(patched) => {
                    self.roots[id].state = State::Superseded;
                    self.unopened.push((
                        self.visits[id].site,
                        Object { parent: None, piece: None, ..patched.clone() },
                    ));
                }
                None => self.add_objects(self.visits[id].site, objects),
            }
        }
        !ready.is_empty()
    }

    /// A bootstrap's Kustomization delivers itself, and may patch itself. Then it is built once more, as patched.
    fn patched_bootstrap<'o>(&mut self, id: RootId, objects: &'o [Object]) -> Option<&'o Object> {
        let own =
            &self.roots[id].delivery.as_ref().filter(|delivery| delivery.object.parent.is_none())?.object;
        let patched =
            objects.iter().find(|object| object.key() == own.key() && object.spec() != own.spec())?;
        let is_first_time = self.sites[self.visits[id].site].visited.insert(format!("patched {}", own.key()));
        Some(patched).filter(|_| is_first_time && own.kind == Some(Deliverer::Kustomization))
    }

    pub(super) fn set_variables(&mut self, id: RootId) {
        let root = &mut self.roots[id];
        let Some(delivery) = &root.delivery else { return };
        let site = &self.sites[self.visits[id].home];
        if let Some((substitution, from)) = kustomization::substitution(&delivery.object, site, &root.project)
        {
            root.substitution = substitution;
            root.is_named |= from.iter().any(|&file| self.context.scope.names(&self.sources[file].path));
        }
    }

    /// Those of its output, or else those that are written in its files.
    fn objects_of(&self, id: RootId) -> Vec<Object> {
        let root = &self.roots[id];
        let is_wanted = |object: &Object| object.kind.is_some() || !needs_met_by(&object.data).is_empty();
        let is_worth_parsing = |text: &str| Words::of(text).delivery || may_meet_needs(text);
        let State::Rendered(pieces) = &root.state else {
            let Some(reach) = root.reach() else { return Vec::new() };
            let files = reach.resource_files().filter(|&file| is_worth_parsing(self.sources[file].text()));
            let written = files.flat_map(|file| Object::all_in(file, self.sources)).filter(is_wanted);
            // Where a patch may give the path, its absence does not mean the top of the repository.
            let has_patches = reach.patches().next().is_some();
            let is_whole = |object: &Object| {
                !has_patches
                    || object.kind != Some(Deliverer::Kustomization)
                    || !object.spec()["path"].is_null()
            };
            return written.filter(is_whole).map(|object| Object { parent: Some(id), ..object }).collect();
        };
        let passages =
            root.reach().map(|reach| passage::of_pieces(pieces, reach, self.sources)).unwrap_or_default();
        let mut objects = Vec::new();
        for (index, piece) in pieces.iter().enumerate().filter(|(_, piece)| is_worth_parsing(piece.text())) {
            let spot = match (&root.recipe, passages.get(index)) {
                (_, Some(Some(passage))) => Spot::document(passage.file, passage.document),
                (Recipe::Helm(install), _) if let Some(template) = install.template_of(piece) => {
                    Spot::Top(template)
                }
                _ => Spot::Top(root.spot.file()),
            };
            let piece_id = PieceId { root: id, index };
            objects.push(Object {
                parent: Some(id),
                piece: Some(piece_id),
                ..Object::new(piece.delivered_data(), spot)
            });
        }
        objects.retain(is_wanted);
        objects
    }
}
