//! Argo CD's ApplicationSet, which fills a template with each set of parameters that its generators give.

use globset::{Glob, GlobSet};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    application::{self, FINALIZER},
    generators::{Generated, Generators, MAX_SETS, checkout_for_globs, kind_of},
    source::Source,
    templates::{Templates, as_glob},
};
use crate::{
    data::{documents_in, items, merge, text, typed},
    files::paths,
    tools::{Known, Loss, Object, OwnerKind, Resolution, Resolved, Unknown, checkout::fixed_start},
};

pub struct ApplicationSet;

#[derive(Default, Deserialize)]
struct Spec {
    generators: Vec<Value>,
    template: Value,
    /// A Go template for YAML that is merged into each Application.
    template_patch: Value,
    /// Whether templates are Go's, as in `{{ .path.path }}`, and not plain names, as in `{{path}}`.
    go_template: bool,
    go_template_options: Vec<String>,
    sync_policy: SyncPolicy,
}

#[derive(Default, Deserialize)]
struct SyncPolicy {
    /// Without this, each Application gets the finalizer that makes it delete its resources.
    preserve_resources_on_deletion: bool,
    /// Under `create-only` and `create-update`, an Application stays when it is no longer generated.
    applications_sync: String,
}

impl OwnerKind for ApplicationSet {
    fn group_and_kind(&self) -> (&'static str, &'static str) {
        ("argoproj.io", "ApplicationSet")
    }

    fn resolve(&self, owner: &Object, known: &Known<'_>) -> Resolution {
        let spec: Spec = owner.spec();
        let is_strict = spec.go_template_options.iter().any(|option| option == "missingkey=error");
        let templates = Templates { is_go: spec.go_template, is_strict, known };
        let mut resolved = Vec::new();
        for (index, generator) in spec.generators.iter().enumerate() {
            let Ok(Generated { sets, gap }) = Generators { templates: &templates, known }.run(generator)
            else {
                let excess = format!("a generator gives more than {MAX_SETS} Applications");
                resolved.push(Resolved::Unknown(Unknown::Limit(excess)));
                continue;
            };
            let template = spec.template_for(generator);
            match gap.map_or_else(|| templates.fill(&template, &sets), Err) {
                Ok(filled) => resolved.extend(filled.into_iter().map(|one| spec.application(one, owner))),
                Err(cause) => resolved.push(Resolved::Unknown(Unknown::Skipped {
                    message: format!("the Applications of {} are not known, as {cause}", owner.key()),
                    help: "its folders are checked as they stand, without what the Applications would add",
                    location: owner.location.key(&format!("/spec/generators/{index}")),
                    folders: folders_of(sets.iter().map(|set| templates.fill_in_part(&template, set)), known),
                })),
            }
        }
        Ok(resolved)
    }

    fn why_it_stays(&self, owner: &Object, _: &Value, _: Loss) -> Option<String> {
        let policy = owner.spec::<Spec>().sync_policy.applications_sync;
        matches!(&*policy, "create-only" | "create-update")
            .then(|| format!("its ApplicationSet is `{policy}`"))
    }
}

impl Spec {
    /// The set's template with what a generator overrides, and with the text of its patch.
    fn template_for(&self, generator: &Value) -> Value {
        let mut overrides = kind_of(generator).1["template"].clone();
        drop_empty_texts(&mut overrides);
        let mut template = json!({});
        for part in [&self.template, &overrides].into_iter().filter(|part| part.is_object()) {
            merge(&mut template, part);
        }
        template["templatePatch"] = if self.go_template { self.template_patch.clone() } else { Value::Null };
        template
    }

    fn application(&self, mut filled: Value, set: &Object) -> Resolved {
        for patch in
            documents_in(text(&filled["templatePatch"].take())).iter().filter(|patch| patch.is_object())
        {
            merge(&mut filled, patch);
        }
        let mut finalizers = items(&filled["metadata"]["finalizers"]).to_vec();
        finalizers.extend((!self.sync_policy.preserve_resources_on_deletion).then(|| FINALIZER.into()));
        let metadata = json!({"namespace": set.data["metadata"]["namespace"], "finalizers": finalizers});
        let own = json!({"apiVersion": set.data["apiVersion"], "kind": "Application", "metadata": metadata});
        merge(&mut filled, &own);
        Resolved::Object(Object::new(filled, set.location.key("/spec/template")))
    }
}

/// Argo CD's schema makes a generator's template spell out fields, as `""`, that it does not mean to override.
fn drop_empty_texts(value: &mut Value) {
    if let Some(entries) = value.as_object_mut() {
        entries.retain(|_, inner| *inner != "");
        entries.values_mut().for_each(drop_empty_texts);
    }
}

/// The folders that Applications may name whose parameters are known only in part: `apps/{{name}}` is `apps/*`.
fn folders_of(applications: impl Iterator<Item = Value>, known: &Known<'_>) -> Box<GlobSet> {
    let mut globs = std::collections::BTreeSet::new();
    for spec in applications.map(|application| typed::<application::Spec>(&application["spec"])) {
        for Source { repo_url, path, .. } in spec.sources().into_iter().map(|(_, data)| typed(data)) {
            let Some(glob) = path.map(|path| as_glob(path.trim_start_matches("./").trim_matches('/'))) else {
                continue;
            };
            let url = if repo_url.contains("{{") { "" } else { &repo_url };
            // An unknown folder of an unknown repository says nothing about this one.
            if (url == repo_url || !fixed_start(&glob).is_empty())
                && let Some(checkout) = checkout_for_globs(url, fixed_start(&glob), known)
            {
                let top = globset::escape(&paths::portable(&checkout.top));
                globs.insert(if ["", "."].contains(&&*glob) { top } else { format!("{top}/{glob}") });
            }
        }
    }
    GlobSet::new(globs.iter().filter_map(|glob| Glob::new(glob).ok())).unwrap_or_default().into()
}
