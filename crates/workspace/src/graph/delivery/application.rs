//! Argo CD's Application: its destination, and the root that each of its sources is.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobMatcher};
use serde_json::{Value, json};

use super::{
    Delivery, Object,
    expansion::{Expansion, Opened},
    helm_release,
    kustomization::{self, only, why_not_a_folder},
    site::SiteId,
    source::Source,
};
use crate::{
    files::{
        Ignoring,
        paths::{self, CHART_FILE},
    },
    graph::{Build, ClusterId, Install, Obstacle, Reach, Recipe, Tree, Values, root::RENDER_IT_YOURSELF},
    sources::{
        Kustomization, Sources, Spot,
        values::{items, merge, name_of, scalar, text, texts},
    },
};

const OWN_SERVER: &str = "https://kubernetes.default.svc";
const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";
const SKIP_MARK: &str = "+argocd:skip-file-rendering";
/// The keys of a `kustomize` block that change what a resource of ours becomes.
const BUILD_KEYS: [&str; 8] = [
    "namespace",
    "namePrefix",
    "nameSuffix",
    "commonLabels",
    "commonAnnotations",
    "patches",
    "components",
    "ignoreMissingComponents",
];

/// One source of an Application that is in this repository.
struct Local<'l> {
    home: SiteId,
    object: &'l Object,
    /// Its settings, with the overrides of its folder.
    settings: Value,
    spot: Spot,
    folder: PathBuf,
    tree: Tree,
}

/// A recipe, and what is known to be in its way.
type Prepared = (Recipe, Option<(Obstacle, Spot)>);

/// The sources of an Application's `spec`, each after its pointer in that.
pub fn sources_of(spec: &Value) -> Vec<(String, &Value)> {
    match items(&spec["sources"]) {
        [] => vec![("/source".to_owned(), &spec["source"])],
        listed => {
            listed.iter().enumerate().map(|(index, source)| (format!("/sources/{index}"), source)).collect()
        }
    }
}

impl Expansion<'_> {
    pub fn destination_of(&mut self, home: SiteId, application: &Object) -> SiteId {
        let destination = &application.spec()["destination"];
        let name = match [text(&destination["name"]), text(&destination["server"]).trim_end_matches('/')] {
            ["", OWN_SERVER | ""] => "in-cluster",
            ["", server] => server,
            [name, _] => name,
        };
        self.site(self.sites[home].seed, ClusterId { name: name.to_owned(), base: None })
    }

    pub fn open_application(&mut self, home: SiteId, object: &Object) -> (SiteId, Vec<Opened>) {
        let mut opened = Vec::new();
        for (pointer, settings) in sources_of(object.spec()) {
            let path = text(&settings["path"]);
            let has_manifests = settings.is_object()
                && text(&settings["chart"]).is_empty()
                && (!path.is_empty() || settings["ref"].is_null());
            let source =
                self.argo_source(home, object, text(&settings["repoURL"]), path).filter(|_| has_manifests);
            let Some(Source { tree, top }) = source else { continue };
            let delivery = delivery_of(object, top);
            let spot = object.spot.key(&format!("/spec{pointer}"));
            let folder = tree.path(path, &self.sources.files);
            if let Some(cause) = why_not_a_folder(&folder, path, &tree, &self.sources.files) {
                opened.extend(Opened::misdirected(&folder, delivery, cause, spot.key("/path"), self.sources));
                continue;
            }
            let settings = with_overrides(settings.clone(), &folder, name_of(&object.data), self.sources);
            let local = Local { home, object, settings, spot, folder, tree };
            match self.prepare(&local) {
                Ok((recipe, obstacle)) => {
                    opened.push(Opened { folder: local.folder, recipe, delivery, obstacle })
                }
                Err(cause) => opened.extend(Opened::misdirected(
                    &local.folder,
                    delivery,
                    cause,
                    local.spot.key("/path"),
                    self.sources,
                )),
            }
        }
        (self.destination_of(home, object), opened)
    }

    /// Fails if the folder is not what the source says.
    fn prepare(&mut self, local: &Local<'_>) -> Result<Prepared, String> {
        let has_block = |key: &str| local.settings[key].is_object();
        let is_explicit = ["kustomize", "helm", "directory"].into_iter().any(has_block);
        let has_kustomization = self.sources.files.kustomization_in(&local.folder).is_some();
        let has_chart = self.sources.files.is_file(&local.folder.join(CHART_FILE));
        let mut prepared = if has_block("kustomize") && !has_kustomization {
            return Err(format!("`{}` has no kustomization", text(&local.settings["path"])));
        } else if has_block("kustomize") || (!is_explicit && has_kustomization) {
            kustomize(local, self.sources)
        } else if has_block("helm") || (!is_explicit && has_chart) {
            self.helm(local)?
        } else {
            directory(local, self.sources)
        };
        if has_block("plugin") {
            let cause = "a plugin of Argo CD renders it".to_owned();
            prepared.1 =
                Some((Obstacle::Unsupported { cause, help: RENDER_IT_YOURSELF }, local.spot.key("/plugin")));
        }
        Ok(prepared)
    }

    fn helm(&mut self, local: &Local<'_>) -> Result<Prepared, String> {
        let mut install =
            helm_release::chart_in(&local.folder, text(&local.settings["path"]), &local.tree, self.sources)?;
        let helm = &local.settings["helm"];
        let spot = local.spot.key("/helm");
        let name = name_of(&local.object.data);
        let set = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        install.release = set(&helm["releaseName"]).or(Some(name.to_owned()));
        install.namespace = set(&helm["namespace"]).or(set(&local.object.spec()["destination"]["namespace"]));
        install.kube_version = set(&helm["kubeVersion"]);
        install.api_versions = texts(&helm["apiVersions"]).map(str::to_owned).collect();

        let mut obstacle = helm_release::leaves(&install, &local.tree)
            .map(|cause| (Obstacle::Broken(cause), local.spot.key("/path")));
        for (index, written) in texts(&helm["valueFiles"]).enumerate() {
            match self.value_file(local, written) {
                Ok(values) => install.values.push(values),
                Err(Obstacle::Broken(_)) if helm["ignoreMissingValueFiles"] == true => {}
                Err(cause) => obstacle = Some((cause, spot.key(&format!("/valueFiles/{index}")))),
            }
        }
        if helm["valuesObject"].is_object() {
            install.values.push(Values::Inline {
                text: helm["valuesObject"].to_string(),
                spot: spot.key("/valuesObject"),
            });
        } else if let Some(text) = set(&helm["values"]) {
            install.values.push(Values::Inline { text, spot: spot.key("/values") });
        }
        add_parameters(&mut install, helm, &spot);
        Ok((Recipe::Helm(install), obstacle))
    }

    fn value_file(&mut self, local: &Local<'_>, written: &str) -> Result<Values, Obstacle> {
        let elsewhere = || Obstacle::Unsupported {
            cause: format!("its values `{written}` are not in this repository"),
            help: "if they are, name that URL in a `[[source]]` in blanketops.toml",
        };
        let mut tree = local.tree.clone();
        let path = match written.strip_prefix('$').and_then(|rest| rest.split_once('/')) {
            Some((name, rest)) => {
                let sources = sources_of(local.object.spec());
                let (_, source) = sources
                    .iter()
                    .find(|(_, source)| source["ref"] == name)
                    .ok_or_else(|| Obstacle::Broken(format!("no source has the `ref` `{name}`")))?;
                if source["repoURL"] != local.settings["repoURL"] {
                    tree = self
                        .argo_source(local.home, local.object, text(&source["repoURL"]), rest)
                        .ok_or_else(elsewhere)?
                        .tree;
                }
                tree.path(rest, &self.sources.files)
            }
            None if written.contains("://") => return Err(elsewhere()),
            None if written.starts_with('/') => tree.path(written, &self.sources.files),
            None => self.sources.files.real(&local.folder.join(written)),
        };
        helm_release::values_file(&path, written, &tree, self.sources).map_err(Obstacle::Broken)
    }
}

fn delivery_of(object: &Object, top: PathBuf) -> Delivery {
    let automated = &object.spec()["syncPolicy"]["automated"];
    let has_finalizer = texts(&object.data["metadata"]["finalizers"]).any(|name| name.starts_with(FINALIZER));
    let gets_finalizer = object
        .generator
        .as_ref()
        .is_some_and(|set| set["spec"]["syncPolicy"]["preserveResourcesOnDeletion"] != true);
    Delivery {
        object: object.clone(),
        top,
        namespace: object.spec()["destination"]["namespace"]
            .as_str()
            .filter(|name| !name.is_empty())
            .map(str::to_owned),
        prunes: automated["prune"] == true && automated["enabled"] != false,
        cascades: has_finalizer || gets_finalizer,
    }
}

fn with_overrides(mut settings: Value, folder: &Path, application: &str, sources: &mut Sources) -> Value {
    let own_name = format!(".argocd-source-{}.yaml", application.replace('/', ""));
    for name in [".argocd-source.yaml", &own_name] {
        let overrides = sources
            .load(&sources.files.real(&folder.join(name)))
            .and_then(|file| sources[file].documents().next());
        merge(
            &mut settings,
            &only(&["kustomize", "helm", "directory", "plugin"], overrides.unwrap_or(&Value::Null)),
        );
    }
    settings
}

fn kustomize(local: &Local<'_>, sources: &mut Sources) -> Prepared {
    let block = &local.settings["kustomize"];
    let mut additions = only(&BUILD_KEYS, block);
    additions["images"] = texts(&block["images"]).map(image_entry).collect();
    let build =
        Build::with_additions(&local.folder, &local.tree, local.spot.key("/kustomize"), additions, sources);
    let obstacle = kustomization::leaves(&build.reach, &local.tree)
        .map(|cause| (Obstacle::Broken(cause), local.spot.key("/path")));
    (Recipe::Kustomize(build), obstacle)
}

/// An entry of `images` for `old=new:tag` or `name@digest`. It replaces one of the same name whole.
fn image_entry(written: &str) -> Value {
    let (old, image) = written.split_once('=').map_or((None, written), |(old, new)| (Some(old), new));
    let (image, digest) =
        image.split_once('@').map_or((image, None), |(image, digest)| (image, Some(digest)));
    let tagged = image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
    let (name, tag) = tagged.map_or((image, None), |(name, tag)| (name, Some(tag)));
    json!({"name": old.unwrap_or(name), "newName": old.and(Some(name)), "newTag": tag, "digest": digest})
}

/// Argo CD escapes the commas in a value that is no list.
fn add_parameters(install: &mut Install, helm: &Value, spot: &Spot) {
    for (index, parameter) in items(&helm["parameters"]).iter().enumerate() {
        let written = scalar(&parameter["value"]);
        let is_list = written.starts_with('{') && written.ends_with('}');
        install.values.push(Values::Single {
            key: text(&parameter["name"]).to_owned(),
            value: if is_list { written } else { written.replace("\\,", ",").replace(',', "\\,") },
            is_string: parameter["forceString"] == true,
            spot: spot.below(&format!("/parameters/{index}/value"), false),
        });
    }
}

fn directory(local: &Local<'_>, sources: &mut Sources) -> Prepared {
    let block = &local.settings["directory"];
    // A plugin may read anything.
    let recurses = block["recurse"] == true || local.settings["plugin"].is_object();
    let glob = |key: &str| {
        block[key]
            .as_str()
            .filter(|glob| !glob.is_empty())
            .map(|glob| Glob::new(glob).map(|glob| glob.compile_matcher()))
    };
    let [include, exclude] = ["include", "exclude"].map(glob);
    let mut resources = Vec::new();
    let mut is_jsonnet_of_ours = false;
    for met in
        sources.files.walk(&local.folder, Ignoring::Nothing, &|_, is_folder| recurses || !is_folder).files
    {
        let path = paths::relative(&local.folder, &met.path);
        let matches = |glob: &Result<GlobMatcher, _>| glob.as_ref().is_ok_and(|glob| glob.is_match(&path));
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        let is_jsonnet = ["jsonnet", "libsonnet"].contains(&extension);
        let is_taken = (is_jsonnet || ["yaml", "yml", "json"].contains(&extension))
            && include.as_ref().is_none_or(matches)
            && !exclude.as_ref().is_some_and(matches);
        let Some(file) =
            is_taken.then(|| sources.load(met.behind_link.as_ref().unwrap_or(&met.path))).flatten()
        else {
            continue;
        };
        is_jsonnet_of_ours |= is_jsonnet && sources[file].words.ours;
        if (!is_jsonnet || sources[file].words.ours) && !sources[file].text().contains(SKIP_MARK) {
            resources.push(format!("./{}", paths::portable(&path)));
        }
    }
    let settings = Kustomization::of(&json!({"resources": resources}));
    let reach = Reach::of_layer(&local.folder, Some(&local.tree), local.spot.clone(), settings, sources);
    let obstacle = if is_jsonnet_of_ours {
        Some(Obstacle::Unsupported { cause: "it is written in Jsonnet".to_owned(), help: RENDER_IT_YOURSELF })
    } else {
        kustomization::leaves(&reach, &local.tree).map(Obstacle::Broken)
    };
    (Recipe::Directory(reach), obstacle.map(|obstacle| (obstacle, local.spot.key("/path"))))
}
