//! Reads the plain files, which no renderer makes anything of. Those of one project form one set.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
    sync::{Arc, Mutex},
};

use anyhow::Result;
use blanketops_contract::check::{Checker, Input, Role};

use super::{Member, Provenance, Set, Workspace, usage::Rendering};
use crate::{
    discover::{Asked, Found, Project},
    files::paths::{self, STANDARD_INPUT},
    repository::{RootId, Scanned},
};

/// From this size on, a file is worth threads of its own.
const LARGE_BYTES: usize = 256 << 10;

/// For the roots that read a base, the words that their patches have.
type Words<'w> = HashMap<&'w [RootId], Arc<HashSet<String>>>;

impl Workspace {
    /// The walk finds only the usual extensions, and a patch may have any.
    pub(super) fn add_unusual_patches(&self, scanned: &mut Vec<Scanned>) {
        let usual = scanned.len();
        for file in self.usage.patches() {
            let is_new = !paths::is_manifest(&file.path) && !self.scope.has_by_name(&file.path);
            if is_new && self.scope.names(&file.path) && !self.options.projects.covers(&file.path) {
                let found = Found::new(file.path.clone(), file.input.name().to_owned(), Asked::ByFolder);
                let mentions_ours = file.mentions_ours;
                scanned.push(Scanned { found, source: file.source(), mentions_ours, mentions_owner: false });
            }
        }
        if scanned.len() > usual {
            scanned.sort_by(|a, b| Path::new(&a.found.name).cmp(Path::new(&b.found.name)));
        }
    }

    pub(super) fn plain_sets(&self, scanned: Vec<Scanned>) -> Result<Vec<Set>> {
        let request = self.request();
        let mut wanted = Vec::new();
        for file in scanned.into_iter().filter(|file| self.is_plain(file)) {
            let path = file.found.path.as_path();
            match self.options.projects.of(if path == STANDARD_INPUT {
                &request.current_folder
            } else {
                paths::folder_of(path)
            }) {
                Err(_) if file.found.asked == Asked::No => {}
                project => wanted.push((project?, file)),
            }
        }
        self.keep_what_is_referred_to(&mut wanted);
        let words = self.overlay_words(wanted.iter().map(|(_, file)| &*file.found.path));
        let workers = request.workers();
        let turn = Mutex::new(());
        let members = workers.map(wanted, |(project, file)| {
            // One large input at a time gets threads of its own, so that their number stays near that of the jobs.
            let turn = (file.source.text().len() >= LARGE_BYTES).then(|| turn.try_lock().ok()).flatten();
            let threaded = turn.as_ref().map(|_| project.checker.clone().threads(workers.threads));
            let is_reported = file.found.asked != Asked::No;
            let provenance = Provenance::File(file.found.path.clone());
            let input = self.read_plain(threaded.as_ref().unwrap_or(&project.checker), file, &words);
            Member { input, project, is_reported, provenance }
        });

        let mut by_project = BTreeMap::<_, Vec<_>>::new();
        for member in members {
            by_project.entry(member.project.folder.clone()).or_default().push(member);
        }
        by_project.entry(None).and_modify(put_the_named_first);
        Ok(by_project.into_values().map(|members| Set { members, ..Set::default() }).collect())
    }

    /// A file that was not asked for is read only if it is in the set of one that was, or may have its Environment.
    fn keep_what_is_referred_to(&self, files: &mut Vec<(Arc<Project>, Scanned)>) {
        let is_named = |file: &Scanned| file.found.asked != Asked::No;
        let of_named =
            files.iter().filter(|(_, file)| is_named(file) && file.found.path.as_path() != STANDARD_INPUT);
        let projects: HashSet<_> = of_named.map(|(project, _)| project.folder.clone()).collect();
        let is_wanted = |project: &Project| {
            self.request().is_compared || projects.contains(&project.folder) || project.reads_environments()
        };
        let is_in = |project: &Project, path: &Path| project.folder.iter().all(|top| path.starts_with(top));
        files.retain(|(project, file)| {
            is_named(file) || (is_in(project, &file.found.path) && is_wanted(project))
        });
    }

    fn is_plain(&self, scanned: &Scanned) -> bool {
        if scanned.found.asked == Asked::No && !scanned.mentions_ours {
            return false;
        }
        let Some(file) = self.repository.file(&scanned.found.path) else { return true };
        let usage = self.usage.of(file);
        match usage.rendering {
            Rendering::Done => false,
            // The root's own finding says that the file is too large.
            Rendering::Blocked if file.bytes.is_none() => false,
            // Only a template without actions is YAML.
            Rendering::Blocked if usage.is_in_chart => !file.text().contains("{{"),
            _ if self.request().in_editor => !usage.is_in_chart,
            _ => !(usage.is_patch() && self.request().flags.only_reads),
        }
    }

    fn read_plain(&self, checker: &Checker, file: Scanned, words: &Words<'_>) -> Input<'static> {
        let Scanned { found, source, .. } = file;
        let input = match self.usage_at(&found.path) {
            Some(usage)
                if usage.is_resource
                    && let Some(words) = words.get(&*usage.readers) =>
            {
                checker.read_base(&found.name, source, Arc::clone(words))
            }
            Some(usage)
                if usage.is_patch()
                    || (usage.rendering == Rendering::Blocked && !paths::is_kustomization(&found.path)) =>
            {
                usage.read_fragment(checker, found.name.clone(), source)
            }
            // An editor opens other tools' YAML too, which need not parse.
            _ if found.asked == Asked::ByName && !self.request().in_editor => {
                checker.read(&found.name, source, Role::Named)
            }
            _ => checker.read(&found.name, source, Role::Found),
        };
        self.naming.in_repository(input, &found.path)
    }

    /// An editor renders nothing, so a field that an overlay mentions may well be missing from the base on purpose.
    fn overlay_words<'p>(&self, paths: impl Iterator<Item = &'p Path>) -> Words<'_> {
        let mut by_readers = Words::new();
        let usages = paths.filter(|_| self.request().in_editor).filter_map(|path| self.usage_at(path));
        for usage in usages.filter(|usage| usage.is_resource) {
            let words = usage.readers.iter().flat_map(|&root| self.overlays(root).words()).cloned();
            by_readers.entry(&usage.readers).or_insert_with(|| Arc::new(words.collect()));
        }
        by_readers
    }
}

/// Without settings, nothing says that the files around the named ones belong with them. So a file that has one of
/// their resources is taken for another copy and dropped, and any other clash is reported in the file around.
fn put_the_named_first(members: &mut Vec<Member>) {
    if members.iter().all(|member| member.is_reported) {
        return;
    }
    let of_named =
        members.iter().filter(|member| member.is_reported).flat_map(|member| member.input.identities());
    let named: HashSet<_> = of_named.cloned().collect();
    members.retain(|member| member.is_reported || !member.input.identities().any(|id| named.contains(id)));
    members.sort_by_key(|member| !member.is_reported);
}
