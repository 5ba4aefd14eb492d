//! What `flux bootstrap` writes: `flux-system/gotk-sync.yaml`, which makes its folder a cluster.

use std::path::{Path, PathBuf};

use path_clean::PathClean;
use serde_json::json;

use super::{kustomization, source};
use crate::{
    data::kind_of,
    files::{File, Loader, Location, paths},
    tools::{Inputs, Name, Object, ThisRepository},
};

/// The name that `flux bootstrap` gives its namespace, its source and its Kustomization.
pub const FLUX_SYSTEM: &str = "flux-system";

/// The Flux Operator puts this label on the source that it makes for a FluxInstance.
pub const OPERATOR_LABEL: &str = "fluxcd.controlplane.io/name";

pub struct Bootstrap<'p> {
    /// The folder of the cluster.
    pub folder: &'p Path,
    file: File,
}

impl<'p> Bootstrap<'p> {
    pub fn at(path: &'p Path, loader: &Loader) -> Option<Self> {
        let file = path.ends_with("flux-system/gotk-sync.yaml").then(|| loader.load(path))??;
        Some(Self { folder: paths::folder_of(paths::folder_of(path)), file })
    }

    fn kustomization(&self) -> Option<Object> {
        Object::all_in(&self.file).find(|object| kind_of(&object.data) == "Kustomization")
    }

    /// The top of the repository, from which the Kustomization's `path` leads to the cluster's folder.
    pub fn top(&self) -> Option<&'p Path> {
        let path = self.kustomization()?.spec::<kustomization::Spec>().path.unwrap_or_default();
        self.folder.ancestors().find(|top| top.join(path.trim_start_matches('/')).clean() == self.folder)
    }

    /// Flux's guide has the file committed empty before the bootstrap. It then stands for what Flux will write.
    pub fn objects(&self, top: &Path) -> Vec<Object> {
        let usual = json!({
            "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
            "kind": "Kustomization",
            "metadata": {"name": FLUX_SYSTEM, "namespace": FLUX_SYSTEM},
            "spec": {
                "path": paths::portable_from(top, self.folder),
                "prune": true,
                "sourceRef": {"kind": "GitRepository", "name": FLUX_SYSTEM},
            },
        });
        let missing = self.kustomization().is_none().then(|| Object::new(usual, Location::start(&self.file)));
        Object::all_in(&self.file).chain(missing).collect()
    }
}

type Others<'o> = &'o mut dyn Iterator<Item = &'o Inputs>;

/// What bootstraps say of the repository. `own` are the inputs of a cluster and of its entry point.
/// A cluster without a bootstrap of its own is in the repository of the `others`.
pub fn this_repository<'t>(tops: &'t [PathBuf], own: [&Inputs; 2], others: Others<'_>) -> ThisRepository<'t> {
    let source_in =
        |inputs: &Inputs| inputs.find("GitRepository", Name::ANY, "").map(Object::spec::<source::Spec>);
    match own.into_iter().find_map(source_in) {
        Some(own) => ThisRepository { tops, urls: vec![own.url], branch: own.r#ref.branch_name().to_owned() },
        None => {
            let urls = others.filter_map(|other| Some(source_in(other)?.url)).collect();
            ThisRepository { tops, urls, branch: String::new() }
        }
    }
}
