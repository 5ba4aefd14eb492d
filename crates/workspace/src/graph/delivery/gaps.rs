//! Where the graph could not be followed.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use blanketops_contract::{FieldPath, Rule, Severity, Violation, text::printable};
use globset::{Glob, GlobSet, GlobSetBuilder};

use super::Object;
use crate::{
    files::paths,
    graph::{Candidate, Context, Root},
    scope::Project,
    sources::{Sources, Spot},
};

#[derive(Default)]
pub struct Gaps {
    pub remarks: Vec<Remark>,
}

/// A finding about an object that has no root.
pub struct Remark {
    pub violation: Violation,
    pub spot: Spot,
    pub project: Arc<Project>,
    /// Whether it concerns the paths that were asked for.
    pub is_wanted: bool,
    /// The folders that it may deliver. Without any, that may be all.
    folders: Option<GlobSet>,
}

impl Gaps {
    pub(super) fn add_limit(&mut self, object: &Object, project: Arc<Project>, excess: &str) {
        let message = format!("{} is not followed, as {excess}", object.key());
        let violation = Violation::new(Rule::Limit, FieldPath::default(), printable(&message));
        self.remarks.push(Remark {
            violation,
            spot: object.spot.key("/spec"),
            project,
            is_wanted: true,
            folders: None,
        });
    }

    /// `globs` are for the folders that a generator may name, each after the top at which it begins.
    pub(super) fn add_skip(
        &mut self,
        set: &Object,
        project: Arc<Project>,
        spot: Spot,
        cause: &str,
        globs: &[(PathBuf, String)],
    ) {
        let mut folders = GlobSetBuilder::new();
        for (top, glob) in globs {
            let top = globset::escape(&paths::portable(top));
            let whole = if ["", "."].contains(&glob.as_str()) { top } else { format!("{top}/{glob}") };
            if let Ok(glob) = Glob::new(&whole) {
                folders.add(glob);
            }
        }
        let message = format!("the Applications of {} are not known, as {cause}", set.key());
        let mut violation = Violation::new(Rule::RenderSkipped, FieldPath::default(), printable(&message))
            .with_help("its folders are checked as they stand, without what the Applications would add");
        violation.severity = Severity::Warning;
        self.remarks.push(Remark {
            violation,
            spot,
            project,
            is_wanted: false,
            folders: Some(folders.build().unwrap_or_default()),
        });
    }

    /// Drops the skipped generators that name no folder with resources of ours.
    pub(super) fn keep_those_of_ours(
        &mut self,
        candidates: &[Candidate<'_>],
        roots: &[Root],
        context: &Context<'_>,
        sources: &Sources,
    ) {
        if self.remarks.is_empty() {
            return;
        }
        let of_files =
            candidates.iter().filter(|candidate| candidate.words.ours).map(|candidate| candidate.path);
        let of_roots = roots.iter().filter(|root| root.mentions_ours(sources)).map(|root| &*root.folder);
        let ours: Vec<_> = of_files.chain(of_roots).collect();
        self.remarks.retain_mut(|remark| {
            let named: Vec<_> = ours.iter().filter(|path| remark.covers(path)).collect();
            remark.is_wanted |= context.scope.names(&sources[remark.spot.file()].path)
                || named.iter().any(|path| context.scope.names(path));
            !named.is_empty() && context.renders(&remark.project)
        });
    }

    /// Whether what was not followed may deliver a path.
    pub fn may_deliver(&self, path: &Path) -> bool {
        self.remarks.iter().any(|remark| remark.covers(path))
    }
}

impl Remark {
    fn covers(&self, path: &Path) -> bool {
        self.folders.as_ref().is_none_or(|folders| path.ancestors().any(|folder| folders.is_match(folder)))
    }
}
