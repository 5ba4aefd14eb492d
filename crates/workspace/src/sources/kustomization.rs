//! The one reader of kustomizations, and of the settings of the transformers that they list.

use std::sync::Arc;

use serde_json::Value;

use super::{
    Target,
    values::{documents_in, items, text, texts},
};

/// The keys that this reader looks at. kustomize takes them in any letter case.
const KEYS: &str = "bases commonAnnotations commonLabels components configMapGenerator configurations crds generators \
    helmCharts images kind labels namePrefix nameSuffix namespace openapi patches patchesJson6902 patchesStrategicMerge \
    replacements resources secretGenerator transformers validators";

/// A kustomization or a Component. Its paths are as they were written, and begin at its folder.
#[derive(Default)]
pub struct Kustomization {
    /// All that it says. It is null if it does not parse.
    pub settings: Value,
    pub resources: Vec<String>,
    pub components: Vec<String>,
    pub patches: Vec<Arc<Patch>>,
    /// Each transformer, generator and validator, after the pointer of its entry: a path, or its settings as text.
    pub plugins: Vec<(String, String)>,
    /// The files whose content a generator turns into a Secret.
    pub secret_files: Vec<String>,
    /// Any other file that a build reads.
    pub other_files: Vec<String>,
}

pub struct Patch {
    /// The pointer of its entry in the document that lists it.
    pub entry: String,
    pub stage: Stage,
    pub target: Option<Target>,
    pub body: Body,
}

/// When kustomize applies a patch, earliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    StrategicMerge,
    Patches,
    /// After the namespace, the names and the labels.
    Json6902,
    /// After all the rest.
    Transformer,
}

pub enum Body {
    File(String),
    Inline {
        /// The pointer of its text in the document that lists it.
        pointer: String,
        documents: Vec<Value>,
    },
}

impl Kustomization {
    pub fn of(document: &Value) -> Self {
        let settings = with_usual_keys(document);
        let paths = |key: &str| texts(&settings[key]).map(str::to_owned).collect::<Vec<_>>();
        let mut kustomization = Self {
            resources: [paths("resources"), paths("bases")].concat(),
            components: paths("components"),
            other_files: [paths("crds"), paths("configurations"), replacement_files(&settings)].concat(),
            ..Self::default()
        };
        let stages = [
            ("patchesStrategicMerge", Stage::StrategicMerge),
            ("patches", Stage::Patches),
            ("patchesJson6902", Stage::Json6902),
        ];
        for (key, stage) in stages {
            kustomization.add_patches(&settings, key, stage);
        }
        for key in ["generators", "transformers", "validators"] {
            for (index, entry) in items(&settings[key]).iter().enumerate() {
                kustomization.plugins.push((format!("/{key}/{index}"), text(entry).to_owned()));
            }
        }
        kustomization.other_files.extend(settings["openapi"]["path"].as_str().map(str::to_owned));
        kustomization
            .other_files
            .extend(items(&settings["configMapGenerator"]).iter().flat_map(generator_files));
        kustomization
            .secret_files
            .extend(items(&settings["secretGenerator"]).iter().flat_map(generator_files));
        Self { settings, ..kustomization }
    }

    /// Any word of a text that does not parse may be a path. Those that are show whether it is of our concern.
    pub fn unparsed(text: &str) -> Self {
        let words = text.split(|c: char| c.is_whitespace() || "[]{},'\"".contains(c));
        let paths = words.filter(|word| {
            word.contains(char::is_alphanumeric) && !word.contains(':') && !word.starts_with('/')
        });
        Self { resources: paths.map(str::to_owned).collect(), ..Self::default() }
    }

    /// What one of kustomize's own plugins does, said as a kustomization would.
    pub fn of_plugin(settings: &Value) -> Self {
        let mut plugin = Self { settings: settings.clone(), ..Self::default() };
        match text(&settings["kind"]) {
            "PatchStrategicMergeTransformer" => {
                plugin.add_patches(settings, "paths", Stage::Transformer);
                let inline =
                    settings["patches"].as_str().map(|patches| Body::inline("/patches".to_owned(), patches));
                plugin
                    .patches
                    .extend(inline.map(|body| Patch::new(String::new(), Stage::Transformer, settings, body)));
            }
            "PatchTransformer" | "PatchJson6902Transformer" => {
                plugin.patches.extend(Patch::of_entry(String::new(), Stage::Transformer, settings));
            }
            "SecretGenerator" => plugin.secret_files = generator_files(settings),
            "ConfigMapGenerator" => plugin.other_files = generator_files(settings),
            "ReplacementTransformer" => plugin.other_files = replacement_files(settings),
            _ => plugin.other_files.extend(settings["targetFilePath"].as_str().map(str::to_owned)),
        }
        plugin
    }

    fn add_patches(&mut self, settings: &Value, key: &str, stage: Stage) {
        for (index, entry) in items(&settings[key]).iter().enumerate() {
            self.patches.extend(Patch::of_entry(format!("/{key}/{index}"), stage, entry));
        }
    }

    pub fn is_component(&self) -> bool {
        self.settings["kind"] == "Component"
    }

    /// The paths that may be the folders of other kustomizations.
    pub fn included(&self) -> impl Iterator<Item = &String> {
        let plugins = self.plugins.iter().map(|(_, entry)| entry).filter(|entry| !Body::is_inline(entry));
        self.resources.iter().chain(&self.components).chain(plugins)
    }

    /// The namespace that it gives its resources, after the pointer of that setting. Flux has another key for it.
    pub fn namespace(&self) -> Option<(&'static str, &str)> {
        let at = |pointer| {
            Some((pointer, self.settings.pointer(pointer)?.as_str().filter(|text| !text.is_empty())?))
        };
        at("/namespace").or_else(|| at("/targetNamespace"))
    }

    pub fn prefix(&self) -> &str {
        text(&self.settings["namePrefix"])
    }

    pub fn suffix(&self) -> &str {
        text(&self.settings["nameSuffix"])
    }

    /// Whether it changes values in ways that are not followed here.
    pub fn is_opaque(&self) -> bool {
        ["transformers", "replacements", "vars"].iter().any(|key| !items(&self.settings[key]).is_empty())
    }

    pub fn inflates_charts(&self) -> bool {
        ["helmCharts", "helmChartInflationGenerator"].iter().any(|key| !items(&self.settings[key]).is_empty())
    }
}

impl Patch {
    fn new(entry: String, stage: Stage, settings: &Value, body: Body) -> Arc<Self> {
        let target = settings.get("target").filter(|target| target.is_object()).map(Target::of);
        Arc::new(Self { entry, stage, target, body })
    }

    fn of_entry(pointer: String, stage: Stage, entry: &Value) -> Option<Arc<Self>> {
        let inline_key = ["patch", "jsonOp"].into_iter().find(|key| !text(&entry[key]).is_empty());
        let body = match (inline_key, entry.as_str()) {
            (Some(key), _) => Body::inline(format!("{pointer}/{key}"), text(&entry[key])),
            (None, Some(written)) if Body::is_inline(written) => Body::inline(pointer.clone(), written),
            (None, Some(path)) => Body::File(path.to_owned()),
            (None, None) => Body::File(entry["path"].as_str()?.to_owned()),
        };
        Some(Self::new(pointer, stage, entry, body))
    }
}

impl Body {
    fn inline(pointer: String, text: &str) -> Self {
        Self::Inline { pointer, documents: documents_in(text) }
    }

    /// Whether an entry that may be a path is a document, written in place.
    pub fn is_inline(entry: &str) -> bool {
        entry.contains('\n') || entry.starts_with('{')
    }
}

fn with_usual_keys(document: &Value) -> Value {
    let Some(entries) = document.as_object() else { return Value::Null };
    let usual =
        |key: &str| KEYS.split(' ').find(|known| known.eq_ignore_ascii_case(key)).unwrap_or(key).to_owned();
    entries.iter().map(|(key, value)| (usual(key), value.clone())).collect()
}

fn replacement_files(settings: &Value) -> Vec<String> {
    items(&settings["replacements"])
        .iter()
        .filter_map(|entry| entry["path"].as_str())
        .map(str::to_owned)
        .collect()
}

fn generator_files(generator: &Value) -> Vec<String> {
    // A file may be given the key that it is stored under, as `key=path`.
    let files = texts(&generator["files"]).map(|file| file.split_once('=').map_or(file, |(_, path)| path));
    files.chain(texts(&generator["envs"])).chain(generator["env"].as_str()).map(str::to_owned).collect()
}

/// kustomize takes these for a URL, whether or not there is such a file.
pub fn is_remote(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let is_user = |user: &str| {
        !user.is_empty() && user.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    path.split_once('@').is_some_and(|(user, rest)| is_user(user) && rest.contains([':', '/']))
        || path.contains("://")
        || ["git::", "github.com/", "github.com:"].iter().any(|start| path.starts_with(start))
}
