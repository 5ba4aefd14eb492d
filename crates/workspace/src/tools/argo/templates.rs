//! Fills the parameters of an ApplicationSet into its template. Anything beyond looking up a name is helm's work.

use std::{collections::HashMap, path::Path, sync::LazyLock};

use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::{
    data::{data_of, leaves, scalar, typed},
    render::{Job, Program, Staged},
    tools::Known,
};

static ACTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)\{\{(.*?)\}\}").expect("a valid pattern"));
static FIELDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\.[A-Za-z_]\w*)+$").expect("a valid pattern"));

const UNEVALUATED: &str = "helm cannot evaluate its template";
/// A chart that prints what each text becomes, with the parameters that it names by their position.
const CHART: &str = r#"{"apiVersion": "v2", "name": "templates", "version": "1.0.0"}"#;
const CHART_TEMPLATE: &str = r#"apiVersion: v1
kind: Results
results:
{{- range .Values.texts }}
  - {{ tpl .text (merge (dict "Template" $.Template) (index $.Values.parameters (int .parameters))) | toJson }}
{{- end }}
"#;

pub struct Templates<'t> {
    pub is_go: bool,
    /// Whether a missing parameter is an error.
    pub is_strict: bool,
    pub known: &'t Known<'t>,
}

impl Templates<'_> {
    /// The template with each set of parameters, or else why that cannot be told.
    pub fn fill(&self, template: &Value, sets: &[Value]) -> Result<Vec<Value>, String> {
        let mut for_helm = Vec::new();
        let mut filled = Vec::new();
        for (position, parameters) in sets.iter().enumerate() {
            let names = flattened(parameters);
            filled.push(map_texts(template, &mut |text| {
                let (result, is_whole) = self.look_up_in(text, &names);
                if self.is_go && !is_whole {
                    for_helm.push((text.to_owned(), position));
                }
                result
            }));
        }
        if for_helm.is_empty() {
            return Ok(filled);
        }
        let only_looks_up = |text| ACTION.captures_iter(text).all(|action| FIELDS.is_match(action[1].trim()));
        if let Some((text, _)) = for_helm.iter().find(|(text, _)| self.is_strict && only_looks_up(text)) {
            return Err(format!("its template `{text}` names a parameter that is missing"));
        }
        let results: HashMap<_, _> = for_helm.iter().cloned().zip(self.by_helm(&for_helm, sets)?).collect();
        for (position, parameters) in sets.iter().enumerate() {
            let names = flattened(parameters);
            filled[position] = map_texts(template, &mut |text| {
                let by_helm = results.get(&(text.to_owned(), position)).cloned();
                by_helm.unwrap_or_else(|| self.look_up_in(text, &names).0)
            });
        }
        Ok(filled)
    }

    /// Fills in each action that is just the name of one of these parameters, and leaves the others.
    pub fn fill_in_part(&self, template: &Value, parameters: &Value) -> Value {
        let names = flattened(parameters);
        map_texts(template, &mut |text| self.look_up_in(text, &names).0)
    }

    /// Returns the text with the names filled in, and whether no other action is left in it.
    fn look_up_in(&self, text: &str, names: &HashMap<String, String>) -> (String, bool) {
        let mut is_whole = true;
        let result = ACTION.replace_all(text, |action: &Captures<'_>| {
            let written = action[1].trim();
            let fields = || written.strip_prefix('.').filter(|_| FIELDS.is_match(written));
            let name = if self.is_go { fields() } else { Some(written) };
            let value = name.and_then(|name| names.get(name));
            is_whole &= value.is_some();
            value.map_or(&action[0], String::as_str).to_owned()
        });
        (result.into_owned(), is_whole)
    }

    /// Helm has Go's templates with Sprig's functions, as Argo CD does. Each text comes with the position of its set.
    fn by_helm(&self, texts: &[(String, usize)], sets: &[Value]) -> Result<Vec<String>, String> {
        let Known { request, project, .. } = self.known;
        if !request.renders(project) {
            return Err("nothing is rendered".to_owned());
        }
        let listed: Value =
            texts.iter().map(|(text, position)| json!({"text": text, "parameters": position})).collect();
        let values = json!({"texts": listed, "parameters": sets}).to_string();
        let files = [("Chart.yaml", CHART), ("templates/all.yaml", CHART_TEMPLATE), ("values.yaml", &values)];
        let files = files.map(|(path, text)| (Path::new("chart").join(path), Staged::text(text))).into();
        let program = Program::Helm { release: "templates".into(), flags: vec![], post_renderers: vec![] };
        let job = Job { files, program, limit: project.settings.render_limit(), may_use_network: false };
        let outputs = request.renderer.run(&[&job], request.workers());
        let output =
            outputs.map_err(|_| "its template needs helm, which is not installed".to_owned())?.remove(0);
        let output = output.map_err(|complaint| match complaint.split_once("function \"") {
            Some((_, rest)) if let Some((name, _)) = rest.split_once('"') => {
                format!("its template has the function `{name}`, which helm lacks")
            }
            _ => UNEVALUATED.to_owned(),
        })?;
        let results: Vec<String> = typed(&data_of(&output)["results"]);
        if results.len() == texts.len() { Ok(results) } else { Err(UNEVALUATED.to_owned()) }
    }
}

/// Each parameter by its dotted name. Plain templates also call `path.path` `path`, and `path.segments.0` `path[0]`.
pub fn flattened(parameters: &Value) -> HashMap<String, String> {
    let mut names = HashMap::new();
    for (pointer, value) in leaves(parameters) {
        let name = pointer.trim_start_matches('/').replace('/', ".").replace("~1", "/").replace("~0", "~");
        if let Some((prefix, index)) = name.rsplit_once("path.segments.") {
            names.insert(format!("{prefix}path[{index}]"), scalar(value));
        } else if let Some(prefix) = name.strip_suffix("path.path") {
            names.insert(format!("{prefix}path"), scalar(value));
        }
        names.insert(name, scalar(value));
    }
    names
}

/// A template is applied to each key and each string by itself.
fn map_texts(value: &Value, change: &mut dyn FnMut(&str) -> String) -> Value {
    match value {
        Value::String(text) => change(text).into(),
        Value::Array(items) => items.iter().map(|item| map_texts(item, change)).collect(),
        Value::Object(entries) => {
            entries.iter().map(|(key, inner)| (change(key), map_texts(inner, change))).collect()
        }
        _ => value.clone(),
    }
}

/// A text in which each action that is left has become a wildcard.
pub fn as_glob(text: &str) -> String {
    ACTION.split(text).map(globset::escape).collect::<Vec<_>>().join("*")
}
