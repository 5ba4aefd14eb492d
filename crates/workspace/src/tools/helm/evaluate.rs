//! Evaluates Go templates for other tools. helm has those, with the functions of Sprig that the others use too.

use std::path::Path;

use serde_json::{Value, json};

use crate::{
    data::{data_of, typed},
    render::{Job, Program, Staged},
    tools::Known,
};

/// A chart that prints what each text becomes, with the parameters that it names by their position.
const CHART: &str = r#"{"apiVersion": "v2", "name": "templates", "version": "1.0.0"}"#;
const TEMPLATE: &str = r#"apiVersion: v1
kind: Results
results:
{{- range .Values.texts }}
  - {{ tpl .text (merge (dict "Template" $.Template) (index $.Values.parameters (int .parameters))) | toJson }}
{{- end }}
"#;
/// Argo CD's `normalize` and the Flux Operator's `slugify`, which a text calls with `include`.
const HELPERS: &str = r#"{{- define "normalize" }}{{ regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}{{ end }}
{{- define "slugify" }}{{ regexReplaceAll "[^a-z0-9]+" (lower .) "-" | trunc 63 | trimAll "-" }}{{ end }}
"#;

/// Why templates have no result, as a clause that follows "because".
pub enum Unevaluated {
    /// The template's own tool would fail too.
    Fails(String),
    Unknown(String),
}

/// Each text comes with the position of its parameters among `sets`.
pub fn evaluate(
    texts: &[(String, usize)],
    sets: &[Value],
    known: &Known<'_>,
) -> Result<Vec<String>, Unevaluated> {
    let unknown = |cause: &str| Unevaluated::Unknown(cause.to_owned());
    if !known.request.renders(known.project) {
        return Err(unknown("nothing is rendered"));
    }
    let listed: Value =
        texts.iter().map(|(text, position)| json!({"text": text, "parameters": position})).collect();
    let values = json!({"texts": listed, "parameters": sets}).to_string();
    let files = [
        ("Chart.yaml", CHART),
        ("templates/all.yaml", TEMPLATE),
        ("templates/_all.tpl", HELPERS),
        ("values.yaml", &values),
    ];
    let files = files.map(|(path, text)| (Path::new("chart").join(path), Staged::text(text))).into();
    let program = Program::Helm { release: "templates".into(), flags: vec![], post_renderers: vec![] };
    let job = Job {
        files,
        program,
        limit: known.project.settings.render_limit(),
        may_use_network: false,
        doubt: None,
    };
    let outputs = known.request.renderer.run(&[&job], known.request.workers());
    let output = outputs.map_err(|_| unknown("a template needs helm, which is not installed"))?.remove(0);
    let output = output.map_err(|complaint| {
        match complaint.split_once("function \"").and_then(|(_, rest)| rest.split_once('"')) {
            Some((name, _)) => unknown(&format!("a template has the function `{name}`, which helm lacks")),
            // The rest of the complaint quotes the whole template, which may have a secret.
            None if complaint.contains("cannot parse template") => Unevaluated::Fails(format!(
                "a template does not parse: {}",
                complaint.rsplit(": ").next().unwrap_or_default()
            )),
            None => unknown("helm cannot evaluate a template"),
        }
    })?;
    let results: Vec<String> = typed(&data_of(&output)["results"]);
    if results.len() == texts.len() { Ok(results) } else { Err(unknown("helm cannot evaluate a template")) }
}

impl Unevaluated {
    pub fn cause(&self) -> &str {
        let (Self::Fails(cause) | Self::Unknown(cause)) = self;
        cause
    }
}

/// Makes each call of a function in an action a call of the helper of that name.
pub fn calling_helper(action: &str, function: &str) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for (start, _) in action.match_indices(function) {
        let end = start + function.len();
        let is_word = action[..start].ends_with([' ', '(', '|']) || start == 0;
        let is_in_quotes = action[..start].matches('"').count() % 2 == 1;
        if is_word && !is_in_quotes && !action[end..].starts_with(char::is_alphanumeric) {
            result += &format!("{}include \"{function}\"", &action[copied..start]);
            copied = end;
        }
    }
    result + &action[copied..]
}
