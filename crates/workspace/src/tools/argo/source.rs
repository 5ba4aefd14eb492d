//! One source of an Application, which Argo CD renders with kustomize, with helm, or as a plain directory.

use std::path::Path;

use globset::{Glob, GlobMatcher};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{application, build_variables, helm::Helm};
use crate::{
    data::{merge, scalar, text, typed},
    files::{
        Ignoring, Location,
        paths::{self, CHART_FILE},
    },
    tools::{
        Checkout, Delivery, Known, Object, Obstacle, Pin, RENDER_IT_YOURSELF, Recipe, Unknown,
        helm::Install,
        kustomize::{Additions, Build},
    },
};

/// Argo CD passes over a file of a plain directory that has this text.
const SKIP_MARK: &str = "+argocd:skip-file-rendering";

#[derive(Default, Deserialize)]
pub struct Source {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    pub path: Option<String>,
    pub target_revision: String,
    /// The name of a chart, if the URL is that of a registry.
    chart: String,
    /// Other sources can name value files of this one as `$<ref>/path`.
    pub r#ref: Option<String>,
    // Without one of these blocks, the files of the folder decide how it is rendered.
    kustomize: Option<Additions>,
    pub helm: Option<Helm>,
    directory: Option<Directory>,
    plugin: Option<Value>,
}

#[derive(Default, Deserialize)]
struct Directory {
    recurse: bool,
    include: String,
    exclude: String,
}

/// A source that is in this repository.
pub struct Local<'l> {
    pub source: Source,
    pub location: Location,
    pub checkout: Checkout,
    pub application: &'l Object,
    pub known: &'l Known<'l>,
}

impl Source {
    pub fn has_only_values(&self) -> bool {
        self.r#ref.is_some() && self.path.as_deref().unwrap_or_default().is_empty() && self.chart.is_empty()
    }

    /// Its files, if it is this repository. It is written at `location`, and `path` is wanted from it.
    pub fn checkout(&self, path: &str, location: &Location, known: &Known<'_>) -> Result<Checkout, Unknown> {
        let checkout = self.chart.is_empty().then(|| known.checkout(&self.repo_url, path)).flatten();
        let checkout =
            checkout.ok_or_else(|| Unknown::Foreign(format!("it comes from {}", self.repo_url)))?;
        known.at_pin(checkout, pin_of(&self.target_revision), path, location.key("/targetRevision"))
    }

    /// The root of the source with this data, which is at `pointer` in the Application.
    pub fn root(data: &Value, pointer: &str, owner: &Object, known: &Known<'_>) -> Result<Delivery, Unknown> {
        let written: Self = typed(data);
        let path = written.path.clone().unwrap_or_default();
        let checkout = written.checkout(&path, &owner.location.key(pointer), known)?;
        let source = typed(&with_overrides(data.clone(), &checkout.path(&path), owner, &checkout));
        let local =
            Local { source, location: owner.location.key(pointer), checkout, application: owner, known };

        let Local { checkout, location, .. } = &local;
        let mut root =
            checkout.root_at(&path, location.key("/path"), |folder| local.recipe(folder, &path))?;
        root.namespace = first_of([&owner.spec::<application::Spec>().destination.namespace]);
        local.add_helm_settings(&mut root);
        let skipped = |cause: &str| Obstacle::Skipped { cause: cause.to_owned(), help: RENDER_IT_YOURSELF };
        let has_jsonnet = |build: &Build| build.is_plain && build.files.keys().any(|path| is_jsonnet(path));
        if local.source.plugin.is_some() && !matches!(root.recipe, Recipe::Nothing) {
            root.obstacle = Some((skipped("a plugin of Argo CD renders it"), location.key("/plugin")));
        } else if root.recipe.build().is_some_and(has_jsonnet) {
            root.obstacle = Some((skipped("it is written in Jsonnet"), location.key("/path")));
        }
        Ok(root)
    }
}

/// Argo CD takes a revision such as `1.2.*` or `>=1.0.0` for a range of tags. git allows none of those signs in a name.
pub fn pin_of(revision: &str) -> Pin<'_> {
    let is_range = revision.contains(['*', '<', '>', '~', '^', ' ']) || revision.ends_with(".x");
    if is_range { Pin::Range(revision) } else { Pin::Name(revision) }
}

/// Files in the source's folder can override its blocks, for all Applications or for one.
fn with_overrides(mut source: Value, folder: &Path, application: &Object, checkout: &Checkout) -> Value {
    let own = format!(".argocd-source-{}.yaml", application.name().replace('/', ""));
    let names = [".argocd-source.yaml", &own];
    for file in names.iter().filter_map(|name| checkout.loader.follow(&folder.join(name))) {
        for key in ["kustomize", "helm", "directory", "plugin"] {
            merge(&mut source[key], &file.data()[key]);
        }
    }
    source
}

impl Local<'_> {
    fn recipe(&self, folder: &Path, written: &str) -> Result<Recipe, String> {
        let files = &self.checkout.loader.files;
        let has_kustomization = files.kustomization_in(folder).is_some();
        match (&self.source.kustomize, &self.source.helm, &self.source.directory) {
            (Some(_), ..) if !has_kustomization => Err(format!("`{written}` has no kustomization")),
            (Some(block), ..) => Ok(self.kustomize(block, folder)),
            (None, Some(_), _) => Install::recipe_for(folder, written, &self.checkout),
            (None, None, Some(block)) => Ok(self.directory(block, folder)),
            _ if has_kustomization => Ok(self.kustomize(&Additions::default(), folder)),
            _ if files.is_file(&folder.join(CHART_FILE)) => {
                Install::recipe_for(folder, written, &self.checkout)
            }
            _ => Ok(self.directory(&Directory::default(), folder)),
        }
    }

    fn kustomize(&self, block: &Additions, folder: &Path) -> Recipe {
        let images =
            block.images.iter().map(|image| image_entry(&self.with_variables(text(image)))).collect();
        let labels = block
            .common_labels
            .iter()
            .map(|(key, value)| (key.clone(), self.with_variables(&scalar(value)).into()));
        let additions = Additions { images, common_labels: labels.collect(), ..block.clone() };
        let location = self.location.key("/kustomize");
        Recipe::Kustomize(Build::with_additions(folder, additions, location, &self.checkout))
    }

    fn directory(&self, block: &Directory, folder: &Path) -> Recipe {
        let loader = &self.checkout.loader;
        // A plugin may read anything.
        let recurses = block.recurse || self.source.plugin.is_some();
        let matcher =
            |glob: &String| (!glob.is_empty()).then(|| Glob::new(glob).map(|glob| glob.compile_matcher()));
        let [include, exclude] = [&block.include, &block.exclude].map(matcher);
        let mut taken = Vec::new();
        for entry in
            loader.files.walk(folder, Ignoring::Nothing, &|_, is_folder| recurses || !is_folder).files
        {
            let path = paths::relative(folder, &entry.path);
            let matches =
                |glob: &Result<GlobMatcher, _>| glob.as_ref().is_ok_and(|glob| glob.is_match(&path));
            let is_manifest =
                ["yaml", "yml", "json"].iter().any(|extension| path.extension() == Some(extension.as_ref()));
            if (is_manifest || is_jsonnet(&path))
                && include.as_ref().is_none_or(matches)
                && !exclude.as_ref().is_some_and(matches)
                && let Some(file) = loader.load(entry.real_path())
                && (is_manifest || file.mentions_ours)
                && !file.text().contains(SKIP_MARK)
            {
                taken.push(format!("./{}", paths::portable(&path)));
            }
        }
        Recipe::Kustomize(Build::of_plain_files(folder, &taken, self.location.clone(), &self.checkout))
    }

    pub fn with_variables(&self, text: &str) -> String {
        build_variables::replaced(text, self.application, &self.source)
    }
}

/// The first text that is not empty.
pub fn first_of<const N: usize>(texts: [&str; N]) -> Option<String> {
    texts.into_iter().find(|text| !text.is_empty()).map(str::to_owned)
}

fn is_jsonnet(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonnet" || extension == "libsonnet")
}

/// Makes an entry of a kustomization's `images` from `name:tag`, `name@digest` or `old=new:tag`.
/// Its nulls make it replace one of the same name whole.
fn image_entry(written: &str) -> Value {
    let (old, image) = written.split_once('=').map_or((None, written), |(old, new)| (Some(old), new));
    let (image, digest) =
        image.split_once('@').map_or((image, None), |(image, digest)| (image, Some(digest)));
    let tagged = image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
    let (name, tag) = tagged.map_or((image, None), |(name, tag)| (name, Some(tag)));
    json!({"name": old.unwrap_or(name), "newName": old.and(Some(name)), "newTag": tag, "digest": digest})
}
