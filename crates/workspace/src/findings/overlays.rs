//! What a root's patches and replacements could do to a resource, judged without rendering, by their words alone.

use std::collections::{HashMap, HashSet};

use blanketops_contract::delivery::{ENVIRONMENT_LABEL, TYPE_LABEL};
use serde_json::Value;

use crate::{data::items, files::File, tools::kustomize::Build};

#[derive(Default)]
pub struct Overlays {
    /// Each word, and the file that has it if only one does.
    words: HashMap<String, Option<File>>,
    /// The words of the resources, if a patch may have to agree with them.
    pub resource_words: HashSet<String>,
    /// Whether something copies or tests a value, and so may depend on how it is spelled.
    pub read_values: bool,
}

impl Overlays {
    pub fn of(build: &Build) -> Self {
        let mut overlays = Self::default();
        for listed in build.patches() {
            let file = listed.written_in();
            for patch in listed.documents() {
                if patch.is_array() {
                    overlays.add(patch, file);
                    overlays.read_values |=
                        items(patch).iter().any(|step| step.get("from").is_some() || step["op"] == "test");
                } else {
                    overlays.add(&patch["spec"], file);
                    overlays.add(&patch["metadata"]["labels"], file);
                }
            }
        }
        for file in build.resource_files().filter(|_| build.patches().next().is_some()) {
            overlays.resource_words.extend(words_in(file.text()).map(str::to_owned));
        }
        for layer in &build.layers {
            let settings = &layer.kustomization.data;
            for key in ["labels", "commonLabels", "commonMetadata", "vars"] {
                overlays.add(&settings[key], &layer.location.file);
            }
            for (location, replacement) in &layer.replacements {
                overlays.add(replacement, &location.file);
            }
            overlays.read_values |= !layer.replacements.is_empty() || !layer.kustomization.vars.is_empty();
        }
        overlays
    }

    fn add(&mut self, part: &Value, file: &File) {
        let text = part.to_string().replace("~1", "/");
        let labels = [ENVIRONMENT_LABEL, TYPE_LABEL].into_iter().filter(|label| text.contains(label));
        for word in words_in(&text).chain(labels) {
            let only = self.words.entry(word.to_owned()).or_insert_with(|| Some(file.clone()));
            only.take_if(|only| only != file);
        }
    }

    pub fn words(&self) -> impl Iterator<Item = &String> {
        self.words.keys()
    }

    /// Whether a file other than this one has a word.
    pub fn others_have(&self, word: &str, file: &File) -> bool {
        self.words.get(word).is_some_and(|only| only.as_ref() != Some(file))
    }
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c))
}
