//! Cuts a renderer's output into resources, each as the cluster will get it and with the file that it came from.

use std::{cell::OnceCell, collections::BTreeMap, path::PathBuf, rc::Rc};

use blanketops_contract::{FieldPath, Rule, Violation, check::Place, manifest::Source, text::printable};
use serde_json::{Value, json};

use super::{
    blame::{self, Field},
    files::{Files, OUR_DOMAIN, SourceFile, Written, is_ours, pointers, text, values_of},
    renderer::Output,
    roots::{Recipe, Root},
    templates,
    variables::{Unresolved, Variables},
};
use crate::inputs::paths::{real, tidied};

const ORIGIN: &str = "    config.kubernetes.io/origin: |\n";
const NO_SUBSTITUTION: &str = "kustomize.toolkit.fluxcd.io/substitute";

/// One rendered document.
#[derive(Clone, Default)]
pub struct Piece {
    pub root: Option<Rc<Root>>,
    origin: Option<PathBuf>,
    /// Its text before any variable was substituted, and the value of that.
    rendered: String,
    value: OnceCell<Value>,
    /// Its text as the cluster gets it, if that is another.
    applied: Option<String>,
    /// Why all or some of it cannot be checked.
    pub problems: Vec<Violation>,
}

pub fn of_output(output: &Output, root: &Rc<Root>, of_settings: &BTreeMap<String, String>) -> Vec<Piece> {
    let of_flux = if let Recipe::Flux { variables, .. } = &root.recipe { variables.as_ref() } else { None };
    let variables = Variables { of_flux, of_settings };
    let documents = output.text.strip_prefix("---\n").unwrap_or(&output.text).split("\n---\n");
    let pieces = documents.map(|document| {
        let (rendered, origin) = match &root.recipe {
            Recipe::Chart(chart) => {
                let source = document.lines().find_map(|line| line.strip_prefix("# Source: "));
                (format!("{document}\n"), source.and_then(|source| chart.template(source)))
            }
            _ => {
                let (rendered, origin) = without_origin(&format!("{document}\n"));
                (rendered, origin.map(|path| real(&tidied(&output.folder.join(path)))))
            }
        };
        Piece { root: Some(Rc::clone(root)), origin, rendered, ..Piece::default() }.prepared(&variables)
    });
    pieces.collect()
}

/// The documents of a file that belongs to no root, and has an encrypted one.
pub fn of_plain_file(file: &SourceFile) -> Vec<Piece> {
    let variables = Variables { of_flux: None, of_settings: &BTreeMap::new() };
    let piece = |written: &Written| Piece {
        origin: Some(file.path.clone()),
        rendered: written.value.to_string(),
        ..Piece::default()
    };
    file.documents().iter().map(|written| piece(written).prepared(&variables)).collect()
}

/// Takes out the annotation that we asked kustomize for, since the cluster will not get it, and returns its local path.
fn without_origin(document: &str) -> (String, Option<String>) {
    let Some((before, rest)) = document.split_once(&format!("\n{ORIGIN}")) else {
        return (document.to_owned(), None);
    };
    let length = rest.split_inclusive('\n').take_while(|line| line.starts_with("      ")).map(str::len).sum();
    let (annotation, after) = rest.split_at(length);
    let origin = values_of(annotation).pop().filter(|origin| origin.get("repo").is_none());
    let before =
        before.strip_suffix("\n  annotations:").filter(|_| !after.starts_with("    ")).unwrap_or(before);
    (format!("{before}\n{after}"), origin.and_then(|origin| origin["path"].as_str().map(str::to_owned)))
}

impl Piece {
    fn value(&self) -> &Value {
        self.value.get_or_init(|| values_of(&self.rendered).into_iter().next().unwrap_or_default())
    }

    fn prepared(mut self, variables: &Variables<'_>) -> Self {
        let is_worth_parsing = self.rendered.contains(OUR_DOMAIN)
            && (self.rendered.contains('$') || self.rendered.contains("sops"));
        if !is_worth_parsing || !is_ours(self.value()) {
            return self;
        }
        let (resource, metadata) = (self.value(), &self.value()["metadata"]);
        if resource["sops"].is_object() {
            // A spec that cannot be read makes it count as skipped, while other resources can still refer to it.
            let identity = json!({"name": metadata["name"], "namespace": metadata["namespace"]});
            let stand_in = json!({"apiVersion": resource["apiVersion"], "kind": resource["kind"], "metadata": identity, "spec": "encrypted"});
            self.applied = Some(stand_in.to_string());
            self.problems.push(Violation::new(
                Rule::RenderSkipped,
                FieldPath::default(),
                "this resource is encrypted with SOPS, so it was not checked",
            ));
        } else if ["labels", "annotations"].iter().all(|key| metadata[key][NO_SUBSTITUTION] != "disabled") {
            let (applied, unresolved) = variables.substitute(&self.rendered);
            self.problems = unresolved.iter().flat_map(|unresolved| self.uses_of(unresolved)).collect();
            self.problems.sort_by_cached_key(ToString::to_string);
            self.problems.dedup();
            self.applied = Some(applied);
        }
        self
    }

    fn uses_of(&self, unresolved: &Unresolved) -> Vec<Violation> {
        let mut uses = pointers(self.value());
        uses.retain(|pointer| {
            self.value().pointer(pointer).is_some_and(|value| text(value).contains(&unresolved.expression))
        });
        // It may be in a key.
        uses.extend(uses.is_empty().then(String::new));
        let help = "define it in Flux's `postBuild`. If it comes from a Secret or from outside the repository, give it a stand-in under `[variables]` in blanketops.toml";
        let violation = |pointer: &String| {
            Violation::new(
                Rule::UndefinedVariable,
                FieldPath::from_pointer(pointer),
                printable(&unresolved.message),
            )
            .with_help(help)
        };
        uses.iter().map(violation).collect()
    }

    /// The text to check.
    pub fn source(&self) -> Source<'static> {
        Source::from_bytes(self.applied.as_ref().unwrap_or(&self.rendered).clone().into_bytes())
    }

    /// Whether a violation only follows from one of its problems.
    pub fn explains(&self, violation: &Violation) -> bool {
        self.problems.iter().any(|problem| {
            problem.rule == Rule::RenderSkipped || problem.path.to_pointer() == violation.path.to_pointer()
        })
    }

    /// Leads from a place in its text, which is that of `path`, to the file that a person must change.
    pub fn source_of(&self, place: &Place<'_>, path: &FieldPath, files: &Files) -> Place<'static> {
        let pointer = path.to_pointer();
        let marked = place.input.text().get(place.location.bytes.clone()).unwrap_or_default();
        let field =
            Field { resource: self.value(), wants_key: pointer.ends_with(&format!("/{marked}")), pointer };
        match (self.root.as_deref(), &self.origin) {
            (Some(Root { recipe: Recipe::Chart(_), .. }), Some(origin)) => {
                templates::place(files.get(origin), place, text(&self.value()["kind"]))
            }
            (
                Some(Root { recipe: Recipe::Kustomization(layer) | Recipe::Flux { layer, .. }, .. }),
                origin,
            ) => blame::place(Some(layer), origin.as_deref(), &field, files)
                .unwrap_or_else(|| layer.file.top()),
            (Some(root), None) => root.place(files),
            (None, origin) => blame::place(None, origin.as_deref(), &field, files)
                .unwrap_or_else(|| files.get(&origin.clone().unwrap_or_default()).top()),
        }
    }
}

/// The field at a place in a rendered document. The other side of a clash has a place, and no path.
pub fn path_at(place: &Place<'static>) -> FieldPath {
    let documents = Written::all_of(place.input);
    let found = documents.iter().find_map(|written| {
        pointers(&written.value)
            .into_iter()
            .rfind(|pointer| written.place(pointer, false).location == place.location)
    });
    FieldPath::from_pointer(&found.unwrap_or_default())
}
