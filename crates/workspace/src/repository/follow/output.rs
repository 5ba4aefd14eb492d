//! Renders the roots that lead to others, and takes the owners and inputs from their output.

use std::sync::Arc;

use super::{Follower, Needs, Stage};
use crate::{
    files::Location,
    repository::{DocumentId, Owner, Root, RootId, Standing, State, interest::Offers},
    tools::{Name, Object, flux::Variables, mentions_input, mentions_owner},
};

impl Follower<'_> {
    fn variables_of(&self, id: RootId) -> Option<Variables> {
        let Owner { kind, object, .. } = self.roots[id].owner.as_ref()?;
        kind.variables(object, &self.views[self.visits[id].home].inputs, &self.roots[id].project)
    }

    /// The ConfigMaps that a root's variables come from and that have not turned up, each with whether it is optional.
    fn missing_variables(&self, id: RootId) -> Vec<(Name, bool)> {
        self.variables_of(id).unwrap_or_default().missing
    }

    pub(super) fn set_variables(&mut self, id: RootId) {
        if let Some(variables) = self.variables_of(id) {
            self.roots[id].variables = variables;
        }
    }

    /// Makes each root lead that may have an input which an owner or a root's variables need. Returns whether any did.
    pub(super) fn wake_roots_that_offer(&mut self, mut needs: Needs) -> bool {
        let visits = self.visits.iter().enumerate();
        for (id, visit) in visits.filter(|(_, visit)| matches!(visit.stage, Stage::Leaf | Stage::Leading)) {
            for (name, _) in self.missing_variables(id) {
                needs.entry(visit.home).or_default().insert(name);
            }
        }
        let mut has_woken = false;
        for (root, visit) in self.roots.iter().zip(&mut self.visits) {
            if matches!(visit.stage, Stage::Unrelated | Stage::Leaf)
                && let Some(needs) = needs.get(&visit.destination)
                && visit.offers.get_or_insert_with(|| Offers::of(root)).may_have_any(needs)
            {
                visit.stage = Stage::Leading;
                has_woken = true;
            }
        }
        has_woken
    }

    /// Takes the objects of the leading roots that can do without their missing variables. Returns whether any could.
    pub(super) fn take_output_of(&mut self, can_do_without: impl Fn(&[(Name, bool)]) -> bool) -> bool {
        let is_ready = |&id: &RootId| {
            self.visits[id].stage == Stage::Leading && can_do_without(&self.missing_variables(id))
        };
        let ready: Vec<_> = (0..self.roots.len()).filter(is_ready).collect();
        self.render(&ready);
        for &id in &ready {
            self.visits[id].stage = Stage::Done;
            let view = self.visits[id].destination;
            let objects = objects_of(id, &self.roots[id]);
            if let Some(patched) = self.patched_bootstrap(id, &objects) {
                self.roots[id].state = State::Superseded;
                patched.id.into_iter().for_each(|id| self.owners[id].0 = patched.clone());
                self.unresolved.push((view, patched));
                continue;
            }
            for (object, document) in objects {
                let standing = self.roots[id].standing();
                if standing == Standing::Real {
                    self.views[view].inputs.add(&object);
                }
                self.add_owner(
                    view,
                    Owner::new(object, Some(id), document).map(|owner| Owner { standing, ..owner }),
                );
            }
        }
        !ready.is_empty()
    }

    /// Without kustomize or helm the roots stay waiting. That is an error only if one leads to resources of ours.
    fn render(&mut self, ids: &[RootId]) {
        let request = self.context.request;
        let can_render = |root: &Root| {
            matches!(root.state, State::Waiting) && request.renders(&root.project) && !self.is_past_limit
        };
        let ids: Vec<_> = ids.iter().copied().filter(|&id| can_render(&self.roots[id])).collect();
        let outputs =
            Root::render_all(ids.iter().map(|&id| &self.roots[id]).collect(), request).unwrap_or_default();
        for (id, output) in ids.into_iter().zip(outputs) {
            // A root may hold the ConfigMap of its own variables.
            if !self.missing_variables(id).is_empty() {
                for document in
                    output.iter().flatten().filter(|document| document.rendered.contains("ConfigMap"))
                {
                    let object = Object::new(document.data().clone(), self.roots[id].location.clone());
                    self.views[self.visits[id].destination].inputs.add(&object);
                }
            }
            self.set_variables(id);
            self.roots[id].deliver(output);
        }
    }

    /// The Kustomization of a bootstrap delivers itself, and may patch itself. It is then built once more, as patched.
    fn patched_bootstrap(&mut self, id: RootId, objects: &[(Object, Option<DocumentId>)]) -> Option<Owner> {
        let own = self.roots[id].owner.as_ref()?;
        if own.parent.is_some() || own.standing != Standing::Real || !own.kind.may_patch_itself() {
            return None;
        }
        let key = own.object.key();
        let mut namesakes = objects.iter().map(|(object, _)| object).filter(|object| object.key() == key);
        let patched = namesakes.find(|object| object.data["spec"] != own.object.data["spec"])?;
        let is_first_time = self.views[self.visits[id].destination].owners.insert(format!("patched {key}"));
        is_first_time.then(|| Owner { object: patched.clone(), ..own.clone() })
    }
}

/// The owners and inputs in a root's output. If it could not be rendered, those in its files have to do.
fn objects_of(id: RootId, root: &Root) -> Vec<(Object, Option<DocumentId>)> {
    let is_worth_parsing = |text: &str| mentions_owner(text.as_bytes()) || mentions_input(text);
    let of_root = |object: Object| Object { made_from: Arc::clone(&root.files), ..object };
    if let Some(build) = root.recipe.build().filter(|_| !root.is_rendered()) {
        let lacks_patches = build.patches().next().is_some();
        let written =
            build.resource_files().filter(|file| is_worth_parsing(file.text())).flat_map(Object::all_in);
        return written.map(|object| (Object { lacks_patches, ..of_root(object) }, None)).collect();
    }
    if let Some(generated) = root.recipe.generated() {
        let rendered = root.documents().iter().map(|document| document.delivered_data());
        let all = if root.is_rendered() { rendered.collect() } else { generated.documents.clone() };
        return all.into_iter().map(|data| (Object::new(data, generated.location.clone()), None)).collect();
    }
    let documents =
        root.documents().iter().enumerate().filter(|(_, document)| is_worth_parsing(document.text()));
    let objects = documents.map(|(index, document)| {
        let template = root.recipe.install().and_then(|install| install.template_of(document));
        let origin = root.origins().of_document(index).map(|origin| origin.location());
        let location = origin.unwrap_or_else(|| Location::start(template.unwrap_or(&root.location.file)));
        (of_root(Object::new(document.delivered_data(), location)), Some(DocumentId { root: id, index }))
    });
    objects.collect()
}
