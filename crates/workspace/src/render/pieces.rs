//! Cuts a renderer's output into documents, each as the cluster will get it.

use std::{collections::BTreeSet, sync::OnceLock};

use blanketops_contract::{Rule, Violation, manifest::Source};
use serde_json::Value;

use crate::sources::values::{documents_in, text};

const HOOK: &str = "helm.sh/hook";

/// One rendered document.
#[derive(Clone, Default)]
pub struct Piece {
    /// Its text as the renderer printed it.
    pub rendered: String,
    /// The path of its template in the chart, if helm made it.
    pub template: Option<String>,
    /// What is wrong with it for the tool that delivers it.
    pub problems: Vec<Violation>,
    /// The variables that were substituted, each after the pointer of its value.
    pub variables: BTreeSet<(String, String)>,
    /// The pointers of the values about which those problems say all that can be said.
    unknown_values: BTreeSet<String>,
    /// Its text as the cluster gets it, if that is another.
    delivered: Option<String>,
    data: OnceLock<Value>,
}

impl Piece {
    pub fn of(rendered: String) -> Self {
        Self { rendered, ..Self::default() }
    }

    pub fn all_in(output: &str) -> Vec<Self> {
        let mut pieces = Vec::new();
        let mut piece = Self::default();
        for line in output.split_inclusive('\n') {
            if line.trim_end() == "---" {
                let next = Self { template: piece.template.clone(), ..Self::default() };
                pieces.push(std::mem::replace(&mut piece, next));
                continue;
            }
            if let Some(source) = line.strip_prefix("# Source: ") {
                piece.template = source.trim_end().split_once('/').map(|(_, in_chart)| in_chart.to_owned());
            }
            piece.rendered += line;
        }
        pieces.push(piece);
        pieces.retain(|piece| !piece.rendered.trim().is_empty());
        pieces
    }

    /// Its data as the renderer printed it.
    pub fn data(&self) -> &Value {
        self.data.get_or_init(|| data_of(&self.rendered))
    }

    /// Its data as the cluster gets it.
    pub fn delivered_data(&self) -> Value {
        self.delivered.as_deref().map_or_else(|| self.data().clone(), data_of)
    }

    pub fn replace_text(&mut self, text: String) {
        self.delivered = Some(text);
    }

    /// Whether helm makes it only for `helm test`.
    pub fn is_test_hook(&self) -> bool {
        let hooks = || text(&self.data()["metadata"]["annotations"][HOOK]).split(',');
        self.rendered.contains(HOOK) && hooks().all(|hook| hook.trim().starts_with("test"))
    }

    /// The text to check.
    pub fn source(&self) -> Source<'static> {
        Source::from_bytes(self.text().into())
    }

    /// Its text as the cluster gets it.
    pub fn text(&self) -> &str {
        self.delivered.as_ref().unwrap_or(&self.rendered)
    }

    /// Adds a problem from which any other finding at its path would only follow.
    pub fn add_problem_that_explains(&mut self, problem: Violation) {
        self.unknown_values.insert(problem.path.to_pointer());
        self.problems.push(problem);
    }

    /// Whether a violation only follows from one of its problems.
    pub fn explains(&self, violation: &Violation) -> bool {
        violation.rule != Rule::UndefinedVariable
            && self.unknown_values.contains(&violation.path.to_pointer())
    }
}

fn data_of(text: &str) -> Value {
    documents_in(text).into_iter().next().unwrap_or_default()
}
