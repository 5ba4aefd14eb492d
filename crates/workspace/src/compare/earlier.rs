//! Finds the earlier state that `--against` names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::{
    discover::Request,
    files::{
        Files, git,
        paths::{self, STANDARD_INPUT},
        refuse_a_way_out, revision,
    },
};

pub struct Earlier {
    pub files: Files,
    /// The path that a copy stands for. It is `None` for a revision, which stands for the whole repository.
    extent: Option<PathBuf>,
    copy: Option<PathBuf>,
}

impl Earlier {
    /// `state` is a git revision, or else the path of a copy. Only a trusted one may lie outside the repository.
    pub fn named(state: &str, request: &Request, is_trusted: bool) -> Result<Self> {
        let first = request.paths.first().map_or(Path::new(""), |path| path);
        let first = paths::real(&request.current_folder.join(first));
        let top = git::top_of(&first).filter(|_| request.paths.iter().all(|path| path != STANDARD_INPUT));
        if let Some(top) = top
            && let Some(commit) = revision::commit_of(top, state)
        {
            let base = revision::merge_base(top, &commit)
                .with_context(|| format!("`{state}` cannot be compared with"))?;
            return Ok(Self { files: Files::of_commit(top, &base)?, extent: None, copy: None });
        }
        let copy = request.current_folder.join(state);
        match top {
            _ if !is_trusted
                && Files::default()
                    .within(&request.bounds())
                    .refuses(&request.current_folder, state.as_ref()) =>
            {
                bail!("`{state}` is outside the repository, so only the command line can name it")
            }
            _ if copy.exists() => {
                refuse_a_way_out(&copy).with_context(|| format!("cannot read {state}"))?;
                Self::of_copy(paths::real(&copy), request, is_trusted)
            }
            Some(top) => {
                git::folder_of(top)?;
                bail!("`{state}` is neither a path nor a revision that this clone has")
            }
            None if first.ends_with(STANDARD_INPUT) => {
                bail!("standard input has no earlier revision, so name a file")
            }
            None => bail!("`{state}` is no path, and the inputs are in no git repository"),
        }
    }

    /// A copy stands for the current folder if it has the same paths in it, and else for the one input.
    fn of_copy(copy: PathBuf, request: &Request, is_trusted: bool) -> Result<Self> {
        let here = &request.current_folder;
        let named: Vec<_> = request.paths.iter().map(|path| paths::real(&here.join(path))).collect();
        let is_in_copy =
            |path: &PathBuf| path.strip_prefix(here).is_ok_and(|inside| copy.join(inside).exists());
        let stands_for = if copy.is_dir() && named.iter().any(is_in_copy) {
            here.clone()
        } else {
            ensure!(named.len() == 1, "{} has none of the checked paths in it", copy.display());
            named[0].clone()
        };
        let files = Files::of_copy(stands_for.clone(), copy.clone(), is_trusted);
        Ok(Self { files, extent: Some(stands_for), copy: Some(copy) })
    }

    /// Keeps a request to what the two states have in common. A copy is no part of today's state, wherever it lies.
    pub fn confine(&self, request: &mut Request) {
        request.confined_to = self.extent.clone().map(|extent| vec![extent]);
        let inside = self.copy.iter().filter(|copy| {
            self.extent.as_ref().is_some_and(|extent| copy.starts_with(extent) && *copy != extent)
        });
        request.exclude.extend(inside.map(|copy| globset::escape(&copy.to_string_lossy())));
    }
}
