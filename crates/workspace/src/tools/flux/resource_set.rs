//! The Flux Operator's ResourceSet, which fills its templates once for each input.

use std::{collections::HashSet, sync::LazyLock};

use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    data::{
        data_of, documents_in, group_of, kind_of, leaves, map_texts, name_of, namespace_of, scalar, text,
        typed,
    },
    render::Document,
    tools::{
        Delivery, Extent, Generated, Known, Loss, Name, Object, Outcome, OwnerKind, Resolution, Selector,
        Skip, Unknown, Unresolved,
        helm::{Unevaluated, calling_helper, evaluate},
    },
};

const PROVIDER: &str = "ResourceSetInputProvider";
static ACTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)<<(.*?)>>").expect("a valid pattern"));
static INPUTS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(^|[\s(|])inputs\b((?:\.\w+)*)").expect("a valid pattern"));
static BRANCH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<<-?\s*(if|with|range)\b").expect("a valid pattern"));
static PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?m)\bpath"?: *["']?((?:<<.*?>>|[^\s"',}])+)"#).expect("a valid pattern"));

pub struct ResourceSet;

#[derive(Default, Deserialize)]
struct Spec {
    inputs: Vec<Value>,
    inputs_from: Vec<ProviderReference>,
    /// `Flatten`, which is the default, puts all the inputs in one list.
    input_strategy: Strategy,
    /// Objects whose strings may be templates.
    resources: Vec<Value>,
    /// A template for a stream of objects.
    resources_template: String,
}

#[derive(Default, Deserialize)]
struct ProviderReference {
    name: String,
    selector: Option<Selector>,
}

#[derive(Default, Deserialize)]
struct Strategy {
    name: String,
}

#[derive(Default, Deserialize)]
struct ProviderSpec {
    /// Each type but `Static` asks a server.
    r#type: String,
    default_values: Value,
}

pub fn names(document: &Value) -> Vec<Name> {
    let is_provider = (group_of(document), kind_of(document)) == ("fluxcd.controlplane.io", PROVIDER);
    [name_of(document), Name::ANY]
        .into_iter()
        .filter(|_| is_provider)
        .map(|name| Name::new(PROVIDER, name))
        .collect()
}

impl OwnerKind for ResourceSet {
    fn group_and_kind(&self) -> (&'static str, &'static str) {
        ("fluxcd.controlplane.io", "ResourceSet")
    }

    fn resolve(&self, owner: &Object, known: &Known<'_>) -> Resolution {
        let spec: Spec = owner.spec();
        let location = owner.location.key(if spec.resources.is_empty() {
            "/spec/resourcesTemplate"
        } else {
            "/spec/resources"
        });
        let documents =
            spec.inputs(owner, known)?.and_then(|inputs| spec.documents(&inputs, known)).map_err(|why| {
                let help = "the folders that it names are checked as they stand";
                let skip = Skip::new(why.cause(), help, location.clone(), spec.extent(known));
                Unknown::from(Skip { is_failure: matches!(why, Unevaluated::Fails(_)), ..skip })
            })?;
        Ok(vec![Delivery::generated(Generated { documents, patches: Vec::new(), location }, known).into()])
    }

    fn amend(&self, owner: &Object, resource: &mut Document) {
        super::add_common_metadata(owner, resource);
    }

    fn outcome(&self, _: &Object, resource: &Value, _: Loss<'_>) -> Outcome {
        let is_marked = resource["metadata"]["annotations"]["fluxcd.controlplane.io/prune"] == "disabled";
        Outcome::deletes_unless([(is_marked, "keeps what has `prune: disabled`")])
    }

    fn safeguard(&self) -> Option<&'static str> {
        Some("the annotation `fluxcd.controlplane.io/prune: disabled`")
    }
}

impl Spec {
    /// Each input with the fields that the operator adds. A set that names none is filled once.
    fn inputs(
        &self,
        owner: &Object,
        known: &Known<'_>,
    ) -> Result<Result<Vec<Value>, Unevaluated>, Unresolved> {
        let unknown = |cause: String| Ok(Err(Unevaluated::Unknown(cause)));
        if !["", "Flatten"].contains(&&*self.input_strategy.name) {
            return unknown(format!(
                "the input strategy `{}` is not imitated here",
                self.input_strategy.name
            ));
        }
        let mut inputs: Vec<_> = self.inputs.iter().map(|input| (input.clone(), owner)).collect();
        for ProviderReference { name, selector } in &self.inputs_from {
            let providers = match selector {
                Some(selector) => known
                    .all_inputs(PROVIDER, owner.namespace())?
                    .filter(|own| selector.selects_object(&own.data))
                    .collect(),
                None => Vec::from_iter(known.input(PROVIDER, name, owner.namespace())?),
            };
            if providers.is_empty() {
                return unknown("an input provider is not in this repository".to_owned());
            }
            for provider in providers {
                match provider.spec() {
                    ProviderSpec { r#type, default_values } if r#type == "Static" => {
                        inputs.push((default_values, provider))
                    }
                    ProviderSpec { r#type, .. } => {
                        return unknown(format!("an input provider of the type `{type}` needs a server"));
                    }
                }
            }
        }
        inputs.extend(inputs.is_empty().then(|| (json!({}), owner)));
        let whole = inputs.into_iter().enumerate().map(|(index, (input, from))| {
            let provider = json!({"apiVersion": from.data["apiVersion"], "kind": from.data["kind"], "name": from.name(), "namespace": from.namespace()});
            // The real `id` is a checksum, of which only its being unique can matter here.
            let mut whole = json!({"id": index.to_string(), "provider": provider});
            crate::data::set_each(&mut whole, input.as_object().into_iter().flatten());
            json!({"inputs": whole})
        });
        Ok(Ok(whole.collect()))
    }

    /// Of two objects with one identity, the first counts.
    fn documents(&self, inputs: &[Value], known: &Known<'_>) -> Result<Vec<Value>, Unevaluated> {
        let templates = json!([self.resources, self.resources_template]);
        let mut for_helm = Vec::new();
        let mut missing = None;
        for (position, input) in inputs.iter().enumerate() {
            map_texts(&templates, &mut |template| {
                missing = missing.take().or_else(|| missing_key(template, input));
                for_helm.extend(looked_up(template, input).is_none().then(|| (for_go(template), position)));
                Value::Null
            });
        }
        if let Some(key) = missing {
            return Err(Unevaluated::Fails(format!("a template names `inputs{key}`, which an input lacks")));
        }
        let mut by_helm =
            if for_helm.is_empty() { Vec::new() } else { evaluate(&for_helm, inputs, known)? }.into_iter();
        let mut documents = Vec::new();
        for input in inputs {
            let filled = map_texts(&templates, &mut |template| {
                let result = looked_up(template, input).or_else(|| by_helm.next()).unwrap_or_default();
                if is_unquoted(template) && !result.is_empty() {
                    data_of(&format!("value: {result}"))["value"].take()
                } else {
                    result.into()
                }
            });
            documents
                .extend(typed::<Vec<Value>>(&filled[0]).into_iter().chain(documents_in(text(&filled[1]))));
        }
        let mut seen = HashSet::new();
        documents.retain(|own| {
            let is_on = own.is_object()
                && own["metadata"]["annotations"]["fluxcd.controlplane.io/reconcile"] != "disabled";
            is_on
                && seen
                    .insert([group_of(own), kind_of(own), namespace_of(own), name_of(own)].map(str::to_owned))
        });
        Ok(documents)
    }

    /// The folders that its templates may name, whatever the inputs are.
    fn extent(&self, known: &Known<'_>) -> Extent {
        let mut texts = vec![self.resources_template.clone()];
        texts.extend(self.resources.iter().map(Value::to_string));
        let paths = texts
            .iter()
            .flat_map(|text| PATH.captures_iter(text))
            .map(|found| found[1].trim_start_matches("./").trim_matches('/').to_owned());
        let globs = paths.map(|path| Vec::from_iter(ACTION.split(&path).map(globset::escape)).join("*"));
        Extent::of_globs(globs.map(|glob| (known.repository.tops[0].clone(), glob)))
    }
}

/// The operator prints each resource as YAML before it fills that in, so `<< inputs.size >>` can become a number.
fn is_unquoted(template: &str) -> bool {
    template.starts_with("<<") && !template.contains(['\n', '#']) && !template.contains(": ")
}

fn value_at<'i>(input: &'i Value, fields: &str) -> Option<&'i Value> {
    input["inputs"].pointer(&fields.replace('.', "/"))
}

/// The result of a template whose actions only name single values, which spares starting helm.
fn looked_up(template: &str, input: &Value) -> Option<String> {
    let mut is_whole = true;
    let result = ACTION.replace_all(template, |action: &Captures<'_>| {
        let value = action[1]
            .trim()
            .strip_prefix("inputs")
            .filter(|fields| fields.starts_with('.'))
            .and_then(|fields| value_at(input, fields));
        is_whole &= value.is_some_and(|value| leaves(value)[0].0.is_empty());
        value.map(scalar).unwrap_or_default()
    });
    is_whole.then(|| result.into_owned())
}

/// A key that the template is sure to read, and that the input lacks. In a branch, it may never be read.
fn missing_key(template: &str, input: &Value) -> Option<String> {
    let sure = &template[..BRANCH.find(template).map_or(template.len(), |branch| branch.start())];
    let actions = ACTION.captures_iter(sure).filter_map(|action| action.get(1));
    let mut keys =
        actions.flat_map(|action| INPUTS.captures_iter(action.as_str())).map(|found| found[2].to_owned());
    keys.find(|key| value_at(input, key).is_none())
}

/// The same template with Go's own delimiters. In the operator, `inputs` is a function.
fn for_go(template: &str) -> String {
    let escaped = template.replace("{{", r#"{{"{{"}}"#);
    let with_braces = ACTION.replace_all(&escaped, |action: &Captures<'_>| {
        format!("{{{{{}}}}}", calling_helper(&INPUTS.replace_all(&action[1], "$1$$.inputs$2"), "slugify"))
    });
    with_braces.into_owned()
}
