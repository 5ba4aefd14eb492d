//! Whether a source of Flux or Argo CD is this repository, and which of its files it has.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;

use super::{
    Object,
    expansion::{Expansion, Patience},
    seeds::{FLUX_SYSTEM, Start},
    site::{Need, SiteId, need},
};
use crate::{
    files::{Ignoring, git, paths},
    graph::Tree,
    scope::Purpose,
    sources::values::{namespace_of, text},
};

/// What has been found out about each top.
#[derive(Default)]
pub struct Repositories {
    remotes: HashMap<PathBuf, Vec<String>>,
    trees: HashMap<PathBuf, Tree>,
    listings: HashMap<PathBuf, Arc<BTreeSet<String>>>,
    /// By their sites and names.
    pub artifacts: HashMap<(SiteId, String), Option<Source>>,
}

/// A source that is this repository, or is made from it.
#[derive(Clone)]
pub struct Source {
    pub tree: Tree,
    /// The folder of the repository at which it begins. An assembled artifact's own top is not on the disk.
    pub top: PathBuf,
}

impl Expansion<'_> {
    /// The source that a `sourceRef` of an object names, in which it wants `path`. There is none if it is foreign.
    pub fn flux_source(
        &mut self,
        site: SiteId,
        object: &Object,
        reference: &Value,
        path: &str,
        patience: Patience,
    ) -> Result<Option<Source>, Need> {
        let kind = text(&reference["kind"]);
        let name = text(&reference["name"]);
        let namespace = reference["namespace"].as_str().unwrap_or(namespace_of(&object.data));
        let definition = self.sites[site].find(kind, name, namespace).cloned();
        let spec = definition.as_ref().map_or(&Value::Null, Object::spec);
        let listed = self.listed_top(object, Some(name), text(&spec["url"]));

        let is_own = kind == "GitRepository" && name == FLUX_SYSTEM;
        let may_be_ours = ["GitRepository", "ExternalArtifact"].contains(&kind) || self.lists_urls(object);
        if definition.is_none() && listed.is_none() && !is_own && may_be_ours && patience == Patience::Wait {
            return Err(need(kind, name));
        }
        let top = match kind {
            _ if listed.is_some() => listed,
            _ if is_own => Some(self.top_with(site, path).unwrap_or_else(|| self.tops(site)[0].clone())),
            "GitRepository" if self.is_on_another_branch(site, spec) => None,
            "GitRepository" => self.top_of_url(site, text(&spec["url"]), path),
            "ExternalArtifact" if let Some(generator) = &definition => {
                return self.artifact(site, generator, name, patience);
            }
            _ => None,
        };
        let Some(top) = top else { return Ok(None) };
        let tree = self
            .repositories
            .trees
            .entry(top.clone())
            .or_insert_with(|| Tree::with_ignore_files(&top, self.sources));
        Ok(Some(Source { tree: tree.clone().for_flux(text(&spec["ignore"])), top }))
    }

    /// The source with a `repoURL`, in which an object wants `path`. There is none if it is foreign.
    pub fn argo_source(&mut self, site: SiteId, object: &Object, url: &str, path: &str) -> Option<Source> {
        let top = self.listed_top(object, None, url).or_else(|| self.top_of_url(site, url, path))?;
        Some(Source { tree: Tree::whole(&top), top })
    }

    /// Like [`argo_source`](Self::argo_source), for globs that begin at a folder. They find nothing in a wrong repository.
    pub fn argo_source_for_globs(
        &mut self,
        site: SiteId,
        object: &Object,
        url: &str,
        start: &str,
    ) -> Option<Source> {
        let source = self.argo_source(site, object, url, start);
        if source.is_some() || !start.is_empty() || !self.known_urls(site).is_empty() {
            return source;
        }
        let top = self.tops(site)[0].clone();
        Some(Source { tree: Tree::whole(&top), top })
    }

    /// The folder that a `[[source]]` of an object's settings gives for a name or a URL.
    fn listed_top(&self, object: &Object, name: Option<&str>, url: &str) -> Option<PathBuf> {
        let project = self.project_of(object)?;
        let entries = project.settings.file.source.iter().filter(|entry| {
            (name.is_some() && entry.name.as_deref() == name)
                || entry.url.as_ref().is_some_and(|own| plain(own) == plain(url))
        });
        entries.map(|entry| project.path(entry.path.get_ref())).find(|top| self.sources.files.is_folder(top))
    }

    fn lists_urls(&self, object: &Object) -> bool {
        self.project_of(object)
            .is_some_and(|project| project.settings.file.source.iter().any(|entry| entry.url.is_some()))
    }

    pub fn tops(&self, site: SiteId) -> &[PathBuf] {
        &self.seeds[self.sites[site].seed].tops
    }

    fn top_with(&self, site: SiteId, path: &str) -> Option<PathBuf> {
        let files = &self.sources.files;
        let has_it = |top: &&PathBuf| {
            let path = Tree::whole(top).path(path, files);
            path.starts_with(top) && (files.is_folder(&path) || files.is_file(&path))
        };
        self.tops(site).iter().find(has_it).cloned()
    }

    fn top_of_url(&mut self, site: SiteId, url: &str, path: &str) -> Option<PathBuf> {
        let first = self.tops(site)[0].clone();
        let known = self.known_urls(site);
        if !known.is_empty() && !url.is_empty() && !url.contains("${") {
            return known.contains(&plain(url)).then(|| self.top_with(site, path).unwrap_or(first));
        }
        // Every repository has a top folder, so that path alone does not show that this one is meant.
        let files = &self.sources.files;
        self.top_with(site, path).filter(|top| {
            Tree::whole(top).path(path, files) != *top
                || files.kustomization_in(top).is_some()
                || files.is_file(&top.join(paths::CHART_FILE))
        })
    }

    fn known_urls(&mut self, site: SiteId) -> Vec<String> {
        let top = self.tops(site)[0].clone();
        let mut known = self.remotes_of(&top).to_vec();
        let bootstraps = self.seeds.iter().take_while(|seed| matches!(seed.start, Start::Bootstrap(_)));
        let of_this_top =
            bootstraps.enumerate().filter(|(_, seed)| seed.tops[0] == top).map(|(seed, _)| seed);
        // A seed's own bootstrap says most. One without any is in the repository of those beside it.
        let own = self.bootstrap_source(self.sites[site].seed);
        let sources: Vec<_> = if own.is_some() {
            Vec::from_iter(own)
        } else {
            of_this_top.filter_map(|seed| self.bootstrap_source(seed)).collect()
        };
        known.extend(sources.iter().map(|source| plain(text(&source.spec()["url"]))));
        known
    }

    /// The GitRepository `flux-system` of a seed.
    fn bootstrap_source(&self, seed: usize) -> Option<&Object> {
        self.sites[self.site_of_seed(seed)].find("GitRepository", FLUX_SYSTEM, "")
    }

    fn is_on_another_branch(&self, site: SiteId, spec: &Value) -> bool {
        let own =
            self.bootstrap_source(self.sites[site].seed).map_or("", |own| text(&own.spec()["ref"]["branch"]));
        let branch = text(&spec["ref"]["branch"]);
        !own.is_empty() && !branch.is_empty() && own != branch
    }

    fn remotes_of(&mut self, top: &Path) -> &[String] {
        let may_ask = self.context.request.purpose != Purpose::Editor;
        self.repositories.remotes.entry(top.to_owned()).or_insert_with(|| {
            let urls = git::top_of(top).filter(|_| may_ask).map(git::remote_urls).unwrap_or_default();
            // A clone of a folder on the same disk says nothing of where the repository is served.
            urls.iter()
                .filter(|url| !url.starts_with(['/', '.']) && !url.starts_with("file:"))
                .map(|url| plain(url))
                .collect()
        })
    }

    /// The paths of the files below a top, from there.
    pub fn listing(&mut self, top: &Path) -> Arc<BTreeSet<String>> {
        let listing = self.repositories.listings.entry(top.to_owned()).or_insert_with(|| {
            let walked = self.sources.files.walk(top, Ignoring::Matched, &|_, _| true);
            Arc::new(
                walked.files.iter().map(|met| paths::portable(&paths::relative(top, &met.path))).collect(),
            )
        });
        Arc::clone(listing)
    }
}

/// A URL as its host and its path, which is what all spellings of one repository have in common.
fn plain(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let rest = url.split_once("://").map_or(&*url, |(_, rest)| rest);
    let (authority, path) =
        rest.split_once(if url.contains("://") { '/' } else { ':' }).unwrap_or((rest, ""));
    let host = authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default();
    let whole = format!("{host}/{}", path.trim_start_matches('/'));
    whole.trim_end_matches('/').trim_end_matches(".git").to_owned()
}

#[test]
fn the_spellings_of_one_repository_are_alike() {
    for url in [
        "https://Git.example.com/Acme/fleet.git",
        "ssh://git@git.example.com:2222/acme/fleet",
        "git@git.example.com:acme/fleet.git",
        "https://bot:word@git.example.com/acme/fleet/",
        "git.example.com/acme/fleet",
    ] {
        assert_eq!(plain(url), "git.example.com/acme/fleet");
    }
}
