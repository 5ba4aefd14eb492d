//! A `kustomization.yaml`, and the settings of the transformers and generators that it lists.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Target, references};
use crate::{
    data::{documents_in, typed},
    files::{File, paths},
};

/// The keys of a kustomization that are read here. kustomize takes them in any letter case.
const KEYS: &str = "bases commonAnnotations commonLabels components configMapGenerator configurations crds generators \
    helmCharts images kind labels namePrefix nameSuffix namespace openapi patches patchesJson6902 patchesStrategicMerge \
    replacements resources secretGenerator transformers validators";

/// A kustomization or a Component. Its paths are as they were written, and begin at its folder.
#[derive(Default, Deserialize)]
pub struct Kustomization {
    kind: String,
    resources: Vec<String>,
    /// The old name of `resources`.
    bases: Vec<String>,
    pub components: Vec<String>,
    pub namespace: String,
    pub name_prefix: String,
    pub name_suffix: String,
    pub common_annotations: Map<String, Value>,
    pub common_labels: Map<String, Value>,
    pub labels: Vec<Labels>,
    pub images: Vec<Image>,
    patches_strategic_merge: Vec<Value>,
    patches: Vec<Value>,
    patches_json6902: Vec<Value>,
    replacements: Vec<Value>,
    pub vars: Vec<Value>,
    /// An entry of these three is a path, or a plugin's settings as text.
    generators: Vec<String>,
    transformers: Vec<String>,
    validators: Vec<String>,
    pub config_map_generator: Vec<Generator>,
    secret_generator: Vec<Generator>,
    helm_charts: Vec<Value>,
    helm_chart_inflation_generator: Vec<Value>,
    /// The whole document, which is null if it does not parse.
    #[serde(skip)]
    pub data: Value,
    #[serde(skip)]
    pub reads: Reads,
}

#[derive(Default, Deserialize)]
pub struct Labels {
    pub pairs: Map<String, Value>,
}

#[derive(Default, Deserialize)]
pub struct Image {
    pub name: String,
    new_name: Option<String>,
    new_tag: Option<String>,
    digest: Option<String>,
}

/// An entry of `configMapGenerator` or `secretGenerator`.
#[derive(Default, Deserialize)]
pub struct Generator {
    pub name: String,
    /// Each is a path, or `key=path`.
    files: Vec<String>,
    envs: Vec<String>,
    env: Option<String>,
}

/// A setting that may be kept in a file of its own.
#[derive(Default, Deserialize)]
pub struct InFile {
    pub path: Option<String>,
}

/// The settings of one of kustomize's built-in plugins, such as a `PatchTransformer`.
#[derive(Default, Deserialize)]
struct Plugin {
    kind: String,
    paths: Vec<Value>,
    patches: Option<String>,
    replacements: Vec<Value>,
}

#[derive(Default, Deserialize)]
struct PatchEntry {
    path: Option<String>,
    patch: String,
    json_op: String,
    target: Option<Target>,
}

/// What a kustomization or a plugin reads beside resources.
#[derive(Default)]
pub struct Reads {
    pub patches: Vec<Arc<Patch>>,
    pub replacements: Vec<Value>,
    /// The files whose content a generator turns into a Secret.
    pub secret_files: Vec<String>,
    /// Each text that may name a file, with its pointer.
    pub references: Vec<(String, String)>,
}

pub struct Patch {
    /// The pointer of its entry in the document that lists it.
    pub entry: String,
    pub stage: Stage,
    pub target: Option<Target>,
    pub body: Body,
}

/// When kustomize applies a patch, earliest first.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    StrategicMerge,
    Patches,
    /// After the namespace, the names and the labels.
    Json6902,
    /// After all the rest.
    Transformer,
}

pub enum Body {
    /// The path of a file.
    File(String),
    /// `pointer` is that of the patch's text in the document that lists it.
    Inline { pointer: String, documents: Vec<Value> },
}

impl Kustomization {
    pub fn of_file(file: &File) -> Arc<Self> {
        file.memo.get_or(&file.path, || {
            if file.data().is_null() { Self::unparsed(file.text()) } else { Self::of(file.data()) }
        })
    }

    pub fn of(document: &Value) -> Self {
        let usual = |key: &str| {
            KEYS.split(' ').find(|known| known.eq_ignore_ascii_case(key)).unwrap_or(key).to_owned()
        };
        let entry = |(key, value): (&String, &Value)| (usual(key), value.clone());
        let data = document.as_object().map_or(Value::Null, |entries| entries.iter().map(entry).collect());
        let own: Self = typed(&data);
        let patches = [
            Patch::all_in(&own.patches_strategic_merge, "patchesStrategicMerge", Stage::StrategicMerge),
            Patch::all_in(&own.patches, "patches", Stage::Patches),
            Patch::all_in(&own.patches_json6902, "patchesJson6902", Stage::Json6902),
        ];
        let reads = Reads {
            patches: patches.concat(),
            replacements: own.replacements.clone(),
            secret_files: own.secret_generator.iter().flat_map(Generator::paths).collect(),
            references: references::all_in(document),
        };
        Self { data, reads, ..own }
    }

    /// Takes each word of a text that does not parse for a path. If one is a file of ours, the error is our concern.
    fn unparsed(text: &str) -> Self {
        let words = text.split(|c: char| c.is_whitespace() || "[]{},'\"".contains(c));
        let paths = words.filter(|word| {
            word.contains(char::is_alphanumeric) && !word.contains(':') && !word.starts_with('/')
        });
        Self { resources: paths.map(str::to_owned).collect(), ..Self::default() }
    }

    pub fn is_component(&self) -> bool {
        self.kind == "Component"
    }

    pub fn resources(&self) -> impl Iterator<Item = &String> {
        self.resources.iter().chain(&self.bases).filter(|path| !path.is_empty())
    }

    /// The pointer and the text of each entry of `generators`, `transformers` and `validators`.
    pub fn plugins(&self) -> impl Iterator<Item = (String, &String)> {
        let lists = [
            ("generators", &self.generators),
            ("transformers", &self.transformers),
            ("validators", &self.validators),
        ];
        lists.into_iter().flat_map(|(key, list)| (0..).map(move |index| format!("/{key}/{index}")).zip(list))
    }

    /// The paths that may be the folders of other kustomizations.
    pub fn included_folders(&self) -> impl Iterator<Item = &String> {
        let plugins = self.plugins().map(|(_, entry)| entry).filter(|entry| !is_inline(entry));
        let paths = self.resources().chain(&self.components).chain(plugins);
        paths.filter(|path| !is_remote(path) && !paths::is_manifest(path.as_ref()))
    }

    pub fn renames(&self) -> bool {
        !self.name_prefix.is_empty() || !self.name_suffix.is_empty()
    }

    /// Whether it may change a value in a way that cannot be traced here.
    pub fn is_opaque(&self) -> bool {
        !self.transformers.is_empty() || !self.replacements.is_empty() || !self.vars.is_empty()
    }

    /// Whether its output is just the files that it lists.
    pub fn only_lists(&self) -> bool {
        let mut keys = self.data.as_object().into_iter().flat_map(Map::keys);
        keys.all(|key| ["apiVersion", "kind", "metadata", "resources", "bases"].contains(&&**key))
    }

    pub fn inflates_charts(&self) -> bool {
        !self.helm_charts.is_empty() || !self.helm_chart_inflation_generator.is_empty()
    }
}

impl Image {
    /// Whether an image is as this entry would leave it.
    pub fn gives(&self, image: &str) -> bool {
        let Some(version) = image.strip_prefix(self.new_name.as_ref().unwrap_or(&self.name)) else {
            return false;
        };
        let has = |sign: char, wanted: &Option<String>| {
            wanted.as_ref().is_none_or(|wanted| version.contains(&format!("{sign}{wanted}")))
        };
        (version.is_empty() || version.starts_with([':', '@']))
            && has(':', &self.new_tag)
            && has('@', &self.digest)
    }
}

impl Generator {
    fn paths(&self) -> Vec<String> {
        let files =
            self.files.iter().map(|file| file.split_once('=').map_or(&**file, |(_, path)| path).to_owned());
        files.chain(self.envs.iter().chain(&self.env).cloned()).collect()
    }
}

impl Reads {
    pub fn of_plugin(settings: &Value) -> Self {
        let plugin: Plugin = typed(settings);
        let mut reads = Self {
            replacements: plugin.replacements,
            references: references::all_in(settings),
            ..Self::default()
        };
        match &*plugin.kind {
            "PatchStrategicMergeTransformer" => {
                reads.patches = Patch::all_in(&plugin.paths, "paths", Stage::Transformer);
                let inline = plugin.patches.and_then(|text| {
                    Patch::of("/patches".to_owned(), Stage::Transformer, &format!("{text}\n").into())
                });
                reads.patches.extend(inline);
            }
            "PatchTransformer" | "PatchJson6902Transformer" => {
                reads.patches.extend(Patch::of(String::new(), Stage::Transformer, settings))
            }
            "SecretGenerator" => reads.secret_files = typed::<Generator>(settings).paths(),
            _ => {}
        }
        reads
    }
}

impl Patch {
    fn all_in(entries: &[Value], key: &str, stage: Stage) -> Vec<Arc<Self>> {
        let pointers = (0..).map(|index| format!("/{key}/{index}"));
        pointers.zip(entries).filter_map(|(pointer, entry)| Self::of(pointer, stage, entry)).collect()
    }

    /// An entry is a path, a patch as text, or a mapping with either and a target.
    fn of(entry: String, stage: Stage, written: &Value) -> Option<Arc<Self>> {
        let PatchEntry { path, patch, json_op, target } = typed(written);
        let inline = |key: &str, text: &str| Body::Inline {
            pointer: format!("{entry}{key}"),
            documents: documents_in(text),
        };
        let body = match written.as_str() {
            Some(text) if is_inline(text) => inline("", text),
            Some(path) => Body::File(path.to_owned()),
            None if !patch.is_empty() => inline("/patch", &patch),
            None if !json_op.is_empty() => inline("/jsonOp", &json_op),
            None => Body::File(path?),
        };
        Some(Arc::new(Self { entry, stage, target, body }))
    }
}

/// Whether an entry that may be a path is a document, written in place.
pub fn is_inline(entry: &str) -> bool {
    entry.contains('\n') || entry.starts_with('{')
}

/// Whether kustomize takes a path for a URL, which it does whether or not there is such a file.
pub fn is_remote(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let is_user = |user: &str| {
        !user.is_empty() && user.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    path.split_once('@').is_some_and(|(user, rest)| is_user(user) && rest.contains([':', '/']))
        || path.contains("://")
        || ["git::", "github.com/", "github.com:"].iter().any(|start| path.starts_with(start))
}
