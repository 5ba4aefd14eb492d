//! Cuts a renderer's output into documents, each as the cluster will get it.

use std::{collections::BTreeSet, sync::OnceLock};

use blanketops_contract::{Rule, Violation};
use serde_json::Value;

use crate::data::data_of;

/// One rendered document.
#[derive(Clone, Default)]
pub struct Document {
    /// Its text as the renderer printed it.
    pub rendered: String,
    /// The path of its template in the chart, if helm made it.
    pub template: Option<String>,
    /// What is wrong with it for the tool that delivers it.
    pub problems: Vec<Violation>,
    /// The pointer of each value in which a variable was substituted, with the variable's name.
    pub variables: BTreeSet<(String, String)>,
    /// The pointers of the values that are not known, such as one with an undefined variable.
    unknown_values: BTreeSet<String>,
    /// Its text as the cluster gets it, if its owner changes what was rendered.
    delivered: Option<String>,
    data: OnceLock<Value>,
}

impl Document {
    pub fn of(rendered: String) -> Self {
        Self { rendered, ..Self::default() }
    }

    pub fn all_in(output: &str) -> Vec<Self> {
        let mut documents = Vec::new();
        let mut document = Self::default();
        for line in output.split_inclusive('\n') {
            if line.trim_end() == "---" {
                let next = Self { template: document.template.clone(), ..Self::default() };
                documents.push(std::mem::replace(&mut document, next));
                continue;
            }
            if let Some(source) = line.strip_prefix("# Source: ") {
                document.template =
                    source.trim_end().split_once('/').map(|(_, in_chart)| in_chart.to_owned());
            }
            document.rendered += line;
        }
        documents.push(document);
        documents.retain(|document| !document.rendered.trim().is_empty());
        documents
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
        !matches!(violation.rule, Rule::UndefinedVariable | Rule::RenderSkipped)
            && self.unknown_values.contains(&violation.path.to_pointer())
    }
}
