//! Argo CD's ApplicationSet: the Applications that it generates.

use std::{path::PathBuf, sync::Arc};

use serde_json::{Value, json};

use super::{
    Object,
    application::sources_of,
    artifact::fixed_start,
    expansion::Expansion,
    generators::{Generated, Generators, MAX_SETS, kind_of},
    site::SiteId,
    templates::{Templates, as_glob},
};
use crate::sources::values::{documents_in, items, merge, text};

impl Expansion<'_> {
    pub fn generate_applications(&mut self, site: SiteId, set: &Object) {
        let Some(project) = self.project_of(set) else { return };
        let templates = Templates::of(set.spec(), &project, self.context);
        for (index, generator) in items(&set.spec()["generators"]).iter().enumerate() {
            let Ok(Generated { sets, gap }) =
                Generators { expansion: self, site, set, templates: &templates }.run(generator)
            else {
                self.gaps.add_limit(
                    set,
                    Arc::clone(&project),
                    &format!("a generator gives more than {MAX_SETS} Applications"),
                );
                continue;
            };
            let template = template_of(set.spec(), generator);
            match gap.map_or_else(|| templates.fill(&template, &sets), Err) {
                Ok(filled) => self
                    .add_objects(site, filled.into_iter().map(|filled| application(filled, set)).collect()),
                Err(cause) => {
                    let in_part: Vec<_> =
                        sets.iter().map(|parameters| templates.fill_in_part(&template, parameters)).collect();
                    let globs = self.folders_named_by(&in_part, site, set);
                    let spot = set.spot.key(&format!("/spec/generators/{index}"));
                    self.gaps.add_skip(set, Arc::clone(&project), spot, &cause, &globs);
                }
            }
        }
    }

    /// Globs for the folders of Applications that are known only in part, each after the top at which it begins.
    fn folders_named_by(
        &mut self,
        applications: &[Value],
        site: SiteId,
        set: &Object,
    ) -> Vec<(PathBuf, String)> {
        let mut globs = Vec::new();
        for (_, source) in applications.iter().flat_map(|application| sources_of(&application["spec"])) {
            let url = text(&source["repoURL"]);
            let glob = as_glob(text(&source["path"]).trim_start_matches("./").trim_matches('/'));
            let is_open = url.contains("{{");
            // Any folder of any repository says nothing about this one.
            if !source["path"].is_string() || (is_open && fixed_start(&glob).is_empty()) {
                continue;
            }
            if let Some(source) =
                self.argo_source_for_globs(site, set, if is_open { "" } else { url }, fixed_start(&glob))
            {
                globs.push((source.top, glob));
            }
        }
        globs.sort();
        globs.dedup();
        globs
    }
}

/// The set's own, with what the generator overrides, and the text of its patch.
fn template_of(spec: &Value, generator: &Value) -> Value {
    let mut template = json!({});
    merge(&mut template, &spec["template"]);
    let mut overrides = kind_of(generator).1["template"].clone();
    drop_empty_texts(&mut overrides);
    merge(&mut template, &overrides);
    if !template.is_object() {
        return json!({});
    }
    if spec["goTemplate"] == true {
        template["templatePatch"] = spec["templatePatch"].clone();
    }
    template
}

/// A generator's template must spell out fields that it does not mean to set.
fn drop_empty_texts(value: &mut Value) {
    if let Some(entries) = value.as_object_mut() {
        entries.retain(|_, inner| *inner != "");
        entries.values_mut().for_each(drop_empty_texts);
    }
}

fn application(mut filled: Value, set: &Object) -> Object {
    for patch in documents_in(text(&filled["templatePatch"].take())).iter().filter(|patch| patch.is_object())
    {
        merge(&mut filled, patch);
    }
    let namespace = &set.data["metadata"]["namespace"];
    merge(
        &mut filled,
        &json!({"apiVersion": set.data["apiVersion"], "kind": "Application", "metadata": {"namespace": namespace}}),
    );
    let generator = Some(Arc::clone(&set.data));
    Object {
        parent: set.parent,
        piece: set.piece,
        generator,
        ..Object::new(filled, set.spot.key("/spec/template"))
    }
}
