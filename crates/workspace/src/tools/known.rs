//! What is known while an owner is resolved, and whether the source that it names is this repository.

use std::{cell::Cell, path::PathBuf};

use super::{Checkout, Inputs, Name, Object, Unresolved};
use crate::{
    discover::{Project, Projects, Request},
    files::{Loader, git, paths},
};

pub struct Known<'k> {
    pub request: &'k Request,
    pub projects: &'k Projects,
    pub loader: &'k Loader,
    /// The settings of the owner's file.
    pub project: &'k Project,
    pub repository: ThisRepository<'k>,
    /// The inputs in the owner's cluster.
    pub inputs: &'k Inputs,
    /// Whether more inputs may still turn up.
    pub expects_more: bool,
    /// Whether the working tree stands for every revision.
    pub ignores_pins: bool,
    /// Is set once the owner has asked for a revision that is not the working tree.
    pub has_met_a_pin: Cell<bool>,
}

/// The repository that an owner is written in.
pub struct ThisRepository<'t> {
    /// The folders at which it may begin, likeliest first. There is at least one.
    pub tops: &'t [PathBuf],
    /// The URLs that Flux was bootstrapped from.
    pub urls: Vec<String>,
    /// The branch that the owner's cluster was bootstrapped from, or `""`.
    pub branch: String,
}

impl<'k> Known<'k> {
    /// Finds an input. If it is missing and may still turn up, the owner waits for it.
    pub fn input(&self, kind: &str, name: &str, namespace: &str) -> Result<Option<&'k Object>, Unresolved> {
        match self.inputs.find(kind, name, namespace) {
            None if self.expects_more => Err(Unresolved::Needs(Name::new(kind, name))),
            found => Ok(found),
        }
    }

    /// Finds all the inputs of a kind. The owner waits until no more can turn up.
    pub fn all_inputs<'n>(
        &self,
        kind: &str,
        namespace: &'n str,
    ) -> Result<impl Iterator<Item = &'k Object> + use<'k, 'n>, Unresolved> {
        if self.expects_more {
            return Err(Unresolved::Needs(Name::new(kind, Name::ANY)));
        }
        Ok(self.inputs.find_all(kind, Name::ANY, namespace))
    }

    /// The files of the repository at a URL, if that is this one. `path` is what the owner wants from it.
    pub fn checkout(&self, url: &str, path: &str) -> Option<Checkout> {
        let top = self.listed_top(None, url).or_else(|| self.top_of_url(url, path))?;
        Some(Checkout::whole(&top, self.loader))
    }

    /// The folder that a `[[source]]` of the settings gives for a source's name or URL.
    pub fn listed_top(&self, name: Option<&str>, url: &str) -> Option<PathBuf> {
        let entries = self.project.settings.file.source.iter().filter(|entry| {
            (name.is_some() && entry.name.as_deref() == name)
                || entry.url.as_ref().is_some_and(|own| host_and_path(own) == host_and_path(url))
        });
        let mut tops = entries.map(|entry| self.project.path(entry.path.get_ref()));
        tops.find(|top| self.loader.files.is_folder(top))
    }

    /// The likeliest top of this repository that has a path, or else the likeliest of all.
    pub fn top_for(&self, path: &str) -> PathBuf {
        self.top_with(path).unwrap_or_else(|| self.repository.tops[0].clone())
    }

    fn top_with(&self, path: &str) -> Option<PathBuf> {
        let files = &self.loader.files;
        let has_it = |top: &&PathBuf| {
            let path = Checkout::whole(top, self.loader).path(path);
            path.starts_with(top) && (files.is_folder(&path) || files.is_file(&path))
        };
        self.repository.tops.iter().find(has_it).cloned()
    }

    /// If no URL of this repository is known, a source is taken for it if the wanted path exists here.
    pub fn top_of_url(&self, url: &str, path: &str) -> Option<PathBuf> {
        let known = self.own_urls();
        if !known.is_empty() && !url.is_empty() && !url.contains("${") {
            let wanted = host_and_path(url);
            // The remote of a fork, or one with an SSH alias, has another URL and most often the same last part.
            let is_namesake =
                |remote: &String| host_and_path(remote).rsplit('/').next() == wanted.rsplit('/').next();
            return match known.contains(&wanted) {
                true => Some(self.top_for(path)),
                false => self.top_with(path).filter(|_| self.remotes().iter().any(is_namesake)),
            };
        }
        // Every repository has the path `.`, so that shows nothing unless there is something to render at the top.
        let files = &self.loader.files;
        self.top_with(path).filter(|top| {
            Checkout::whole(top, self.loader).path(path) != *top
                || files.kustomization_in(top).is_some()
                || files.is_file(&top.join(paths::CHART_FILE))
        })
    }

    /// The URLs of git's remotes and of Flux's bootstrap, each as its host and its path.
    pub fn own_urls(&self) -> Vec<String> {
        let remotes = self.remotes();
        // A clone of a folder on the same disk says nothing of where the repository is served.
        let served = remotes.iter().filter(|url| !url.starts_with(['/', '.']) && !url.starts_with("file:"));
        served.chain(&self.repository.urls).map(|url| host_and_path(url)).collect()
    }

    fn remotes(&self) -> Vec<String> {
        struct Remotes(Vec<String>);
        let top = &self.repository.tops[0];
        let of_git = || git::top_of(top).filter(|_| !self.request.in_editor).map(git::remote_urls);
        self.loader.memo.get_or(top, || Remotes(of_git().unwrap_or_default())).0.clone()
    }
}

/// What all the spellings of one repository's URL have in common.
fn host_and_path(url: &str) -> String {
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
        assert_eq!(host_and_path(url), "git.example.com/acme/fleet");
    }
}
