//! Argo CD's ApplicationSet, which fills a template with each set of parameters that its generators give.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    application::{self, FINALIZER, has_the_finalizer},
    generators::{Generated, Generators, MAX_MEBIBYTES, MAX_SETS, check_size, checkout_for_globs, kind_of},
    source::Source,
    templates::{Templates, as_glob},
};
use crate::{
    data::{documents_in, items, merge, text, typed},
    tools::{
        Extent, Known, Loss, Object, Outcome, OwnerKind, Resolution, Resolved, Skip, Unknown,
        checkout::fixed_start, helm::Unevaluated,
    },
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
    /// Without this, an Application without finalizers gets the one that makes it delete its resources.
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
            let location = owner.location.key(&format!("/spec/generators/{index}"));
            let template = spec.template_for(generator);
            let generated = Generators { templates: &templates, known, location: &location }.run(generator);
            let Ok(Generated { sets, gap }) =
                generated.and_then(|own| check_size(&template, &own.sets).map(|()| own))
            else {
                let excess = format!(
                    "a generator gives more than {MAX_SETS} Applications, or {MAX_MEBIBYTES} MiB of them"
                );
                resolved.push(Resolved::Unknown(Unknown::Limit(excess)));
                continue;
            };
            let why = match gap.map_or_else(|| templates.fill(&template, &sets), Err) {
                Ok(filled) => {
                    resolved
                        .extend(filled.into_iter().map(|one| Resolved::Object(spec.application(one, owner))));
                    continue;
                }
                Err(why) => why,
            };
            let in_part: Vec<_> = sets.iter().map(|set| templates.fill_in_part(&template, set)).collect();
            let help = "the folders that it names are checked as they stand, without what the Applications would add";
            let skip = Skip::new(why.cause(), help, location, extent_of(&in_part, known));
            resolved.push(Resolved::Unknown(
                Skip { is_failure: matches!(why, Unevaluated::Fails(_)), ..skip }.into(),
            ));
            resolved.extend(
                in_part
                    .into_iter()
                    .filter_map(|one| spec.what_is_known_of(one, owner))
                    .map(Resolved::Partial),
            );
        }
        Ok(resolved)
    }

    fn outcome(&self, owner: &Object, _: &Value, loss: Loss<'_>) -> Outcome {
        let policy: SyncPolicy = typed(&owner.data["spec"]["syncPolicy"]);
        let never_deletes = matches!(&*policy.applications_sync, "create-only" | "create-update");
        // Kubernetes collects the Applications of a deleted set, unless the finalizer lets Argo CD release them first.
        let is_obeyed = matches!(loss, Loss::LeavesTheOutput(_)) || has_the_finalizer(owner);
        Outcome::deletes_unless([(
            never_deletes && is_obeyed,
            &*format!("is `{}`", policy.applications_sync),
        )])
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

    fn application(&self, mut filled: Value, set: &Object) -> Object {
        for patch in
            documents_in(text(&filled["templatePatch"].take())).iter().filter(|patch| patch.is_object())
        {
            merge(&mut filled, patch);
        }
        let mut finalizers = items(&filled["metadata"]["finalizers"]).to_vec();
        if finalizers.is_empty() && !self.sync_policy.preserve_resources_on_deletion {
            finalizers.push(FINALIZER.into());
        }
        let metadata = json!({"namespace": set.data["metadata"]["namespace"], "finalizers": finalizers});
        let own = json!({"apiVersion": set.data["apiVersion"], "kind": "Application", "metadata": metadata});
        merge(&mut filled, &own);
        Object::new(filled, set.location.key("/spec/template"))
    }

    /// An Application with those of a template's settings that need no unknown parameter, if they include its folders.
    fn what_is_known_of(&self, mut in_part: Value, set: &Object) -> Option<Object> {
        let spec: application::Spec = typed(&in_part["spec"]);
        let mut sources: Vec<_> = spec.sources().into_iter().map(|(_, source)| source.clone()).collect();
        if sources
            .iter()
            .any(|source| ["repoURL", "path"].iter().any(|key| text(&source[key]).contains("{{")))
        {
            return None;
        }
        sources.iter_mut().for_each(drop_templates);
        drop_templates(&mut in_part);
        if in_part["spec"]["sources"].is_array() {
            in_part["spec"]["sources"] = sources.into();
        }
        let name = in_part["metadata"]["name"].as_str().unwrap_or(set.name()).to_owned();
        merge(&mut in_part, &json!({"metadata": {"name": name}}));
        Some(self.application(in_part, set))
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
fn extent_of(applications: &[Value], known: &Known<'_>) -> Extent {
    let mut globs = std::collections::BTreeSet::new();
    for spec in applications.iter().map(|application| typed::<application::Spec>(&application["spec"])) {
        for Source { repo_url, path, .. } in spec.sources().into_iter().map(|(_, data)| typed(data)) {
            let Some(glob) = path.map(|path| as_glob(path.trim_start_matches("./").trim_matches('/'))) else {
                continue;
            };
            let url = if repo_url.contains("{{") { "" } else { &repo_url };
            // An unknown folder of an unknown repository says nothing about this one.
            if (url == repo_url || !fixed_start(&glob).is_empty())
                && let Some(checkout) = checkout_for_globs(url, fixed_start(&glob), known)
            {
                globs.insert((checkout.top, glob));
            }
        }
    }
    Extent::of_globs(globs)
}

/// Leaves out each setting that still has an action. An entry of a list, such as a parameter, goes as a whole.
fn drop_templates(value: &mut Value) {
    match value {
        Value::Object(entries) => {
            entries.values_mut().for_each(drop_templates);
            entries.retain(|key, inner| !key.contains("{{") && !text(inner).contains("{{"));
        }
        Value::Array(entries) => entries.retain(|entry| !entry.to_string().contains("{{")),
        _ => {}
    }
}
