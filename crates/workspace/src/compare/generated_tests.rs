//! Properties of comparisons, over generated repositories in which Flux or Argo CD delivers three folders.

use std::fmt::Write;

use testkit::Seeded;

use super::{Change, ChangeAction};
use crate::{
    files::paths,
    process::Cancellation,
    render::{Job, Output, Staged},
    testing,
};

const FOLDERS: [&str; 3] = ["a", "b", "c"];
const BOOTSTRAP: &str = "== top/flux-system/gotk-sync.yaml
@GitRepository flux-system
spec: {url: $URL}
@Kustomization flux-system
spec: {path: ./top, prune: true, $SOURCE}
";
const APP_OF_APPS: &str = "== root.yaml
@Application root
spec: {source: {repoURL: $URL, path: top}, syncPolicy: {automated: {prune: true}}}
";

#[derive(Clone)]
struct Model {
    is_flux: bool,
    /// For each folder, its owner's name and whether that deletes.
    owners: [Option<(usize, bool)>; 3],
    /// Two Environments and their Namespace.
    objects: [Placement; 3],
    file_name: &'static str,
}

#[derive(Clone, Default)]
struct Placement {
    folder: Option<usize>,
    annotations: Vec<String>,
}

impl Model {
    fn generated(seeded: &mut Seeded) -> Self {
        let mut model = Self {
            is_flux: seeded.one_in(2),
            owners: [Some((0, true)); 3],
            objects: [0, 1, 2].map(|folder| Placement { folder: Some(folder), annotations: Vec::new() }),
            file_name: "all",
        };
        (0..2).for_each(|_| model.change(seeded));
        model
    }

    fn change(&mut self, seeded: &mut Seeded) {
        let position = seeded.below(3);
        match seeded.below(6) {
            0 => self.owners[position] = None,
            1 | 2 => self.owners[position] = Some((seeded.below(3), seeded.one_in(2))),
            3 => self.objects[position].folder = None,
            _ => self.objects[position].folder = Some(seeded.below(3)),
        }
    }

    fn text(&self) -> String {
        let mut text = format!(
            "{}== top/map.yaml\n@ConfigMap top\n",
            if self.is_flux { BOOTSTRAP } else { APP_OF_APPS }
        );
        for (folder, owner) in FOLDERS.iter().zip(self.owners) {
            writeln!(text, "== {folder}/map.yaml\n@ConfigMap {folder}").unwrap();
            let Some((name, deletes)) = owner else { continue };
            let finalizer = if deletes { "resources-finalizer.argocd.argoproj.io" } else { "" };
            let document = if self.is_flux {
                format!("@Kustomization {folder}{name}\nspec: {{path: {folder}, prune: {deletes}, $SOURCE}}")
            } else {
                format!(
                    "@Application {folder}{name}, finalizers: [{finalizer}]\n\
                     spec: {{source: {{repoURL: $URL, path: {folder}}}, syncPolicy: {{automated: {{prune: {deletes}}}}}}}"
                )
            };
            writeln!(text, "== top/{}-{folder}.yaml\n{document}", self.file_name).unwrap();
        }
        let starts = ["@Environment dev/e0", "@Environment dev/e1", "@Namespace /dev"];
        for (number, (start, Placement { folder, annotations })) in
            starts.iter().zip(&self.objects).enumerate()
        {
            if let Some(folder) = folder.map(|position| FOLDERS[position]) {
                let annotations = annotations.join(", ");
                writeln!(
                    text,
                    "== {folder}/{}{number}.yaml\n{start}, annotations: {{{annotations}}}",
                    self.file_name
                )
                .unwrap();
            }
        }
        text
    }

    /// Adds each annotation that the reason for a replacement asks for, to the object that it names.
    fn follow(&mut self, replaced: &Change) {
        let parts: Vec<_> = replaced.reason.as_ref().unwrap().split('`').collect();
        for (mark, after) in parts.iter().zip(&parts[1..]).skip(1).step_by(2) {
            let position =
                if after.starts_with(" on Namespace dev") { 2 } else { replaced.name[1..].parse().unwrap() };
            let (key, value) = mark.split_once(": ").unwrap();
            let annotation = format!("{key}: '{value}'");
            self.objects[position].annotations.retain(|own| *own != annotation);
            self.objects[position].annotations.push(annotation);
        }
    }
}

/// No generated folder has a kustomization, so all that kustomize would do is to put its files in a row.
fn in_a_row(job: &Job, _: &Cancellation) -> anyhow::Result<Output> {
    let texts = job.files.iter().filter_map(|(path, staged)| match staged {
        Staged::File(bytes) if !paths::is_kustomization(path) => Some(String::from_utf8_lossy(bytes)),
        _ => None,
    });
    Ok(Ok(Vec::from_iter(texts).join("---\n").into()))
}

fn agreed_changes(before: &str, after: &str) -> Vec<Change> {
    testing::agreed_changes(before, after, in_a_row)
}

fn pairs() -> impl Iterator<Item = (Model, Model)> {
    let mut seeded = Seeded(31);
    (0..80).map(move |_| {
        let before = Model::generated(&mut seeded);
        let mut after = before.clone();
        (0..2).for_each(|_| after.change(&mut seeded));
        (before, after)
    })
}

fn replacements(before: &Model, after: &Model) -> Vec<Change> {
    let mut changes = agreed_changes(&before.text(), &after.text());
    changes.retain(|change| change.action == ChangeAction::Replace);
    changes
}

#[test]
fn a_check_fails_exactly_when_the_plan_deletes() {
    let changes = pairs().flat_map(|(before, after)| agreed_changes(&before.text(), &after.text()));
    let seen: std::collections::BTreeSet<_> = changes.map(|change| (change.action, change.deletes)).collect();
    let kinds = [
        (ChangeAction::Remove, false),
        (ChangeAction::Remove, true),
        (ChangeAction::Replace, true),
        (ChangeAction::Move, false),
    ];
    assert!(kinds.iter().all(|kind| seen.contains(kind)), "{seen:?}");
}

#[test]
fn a_state_is_no_change_of_itself_and_neither_is_moving_its_files_under_their_owners() {
    for (state, _) in pairs().take(20) {
        // Argo CD reads no subfolder by default.
        for file_name in ["all", if state.is_flux { "more/other" } else { "other" }] {
            let changes = agreed_changes(&state.text(), &Model { file_name, ..state.clone() }.text());
            assert!(changes.is_empty(), "{}\n{changes:?}", state.text());
        }
    }
}

#[test]
fn the_safe_order_replaces_nothing_at_any_step() {
    let mut followed = 0;
    for (before, after) in pairs() {
        let replaced = replacements(&before, &after);
        if replaced.is_empty() {
            continue;
        }
        let [mut marked, mut changed] = [before.clone(), after.clone()];
        for change in &replaced {
            marked.follow(change);
            changed.follow(change);
        }
        for (from, to) in [(&before, &marked), (&marked, &changed), (&changed, &after)] {
            let left = replacements(from, to);
            assert!(left.is_empty(), "{}\n{}\n{left:?}", from.text(), to.text());
        }
        followed += 1;
    }
    assert!(followed >= 10, "{followed}");
}
