//! Renames a resource with all that names it, unless a cluster would lose something by that.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::Path,
};

use anyhow::{Result, anyhow, bail, ensure};
use blanketops_contract::{check::TextEdit, delivery::ResourceId};
use serde_json::Value;

use super::{
    Draft, amendments,
    proof::{Intentions, Proof, meaning},
};
use crate::{
    compare::{Change, Comparison, Earlier, Unread},
    data::data_of,
    discover::Request,
    files::Files,
    findings::{Mention, Namesakes, Workspace},
};

/// The name that somebody has pointed at, and what it is to become.
pub struct Renaming<'r> {
    /// The real path of the file.
    pub path: &'r Path,
    /// An offset within the name.
    pub offset: usize,
    /// The name as it is written there.
    pub old: &'r str,
    /// The new name.
    pub new: &'r str,
}

/// Returns the new texts, once it is proven that they change nothing but the name.
pub fn rename(request: Request, files: Files, renaming: &Renaming<'_>) -> Result<Draft> {
    let Renaming { path, offset, old, new } = *renaming;
    let is_part_of_a_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c);
    ensure!(
        !new.is_empty() && new.chars().all(is_part_of_a_name),
        "a name has only lower-case letters, digits, `-` and `.`"
    );
    let today = super::open(request, files)?;
    let namesakes = today.namesakes(path, offset, old);
    ensure!(!namesakes.0.is_empty(), "no resource of ours has this name here, or its root does not build");
    let declared = namesakes.0.iter().filter(|field| field.source.is_declaration);
    let renamed: BTreeSet<_> = declared.map(|field| &field.named).collect();
    ensure!(!renamed.is_empty(), "the resource `{old}` is not among the files, so it cannot be renamed");

    let draft = draft_of(&today, &namesakes, renaming)?;
    let proposed = today.reopen(draft.over(&today.files))?;
    let subjects = renamed.iter().map(|id| {
        let after = ResourceId::new(id.kind(), id.namespace(), &id.name().replacen(old, new, 1));
        (after.to_string(), id.to_string())
    });
    let proof = Proof::of_renaming(&today, subjects.collect());
    if let Some(harm) = proof.harms(&proposed, &intentions(&today, &namesakes, renaming))?.first() {
        bail!("{}", harm.explained(&[old], &today));
    }
    refuse_deletions(&today, &proposed, &renamed)?;
    Ok(draft)
}

fn draft_of(today: &Workspace, namesakes: &Namesakes, renaming: &Renaming<'_>) -> Result<Draft> {
    let Renaming { old, new, .. } = *renaming;
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for Mention { path, bytes, .. } in namesakes.0.iter().map(|field| &field.source) {
        by_file.entry(path.as_path()).or_default().push(bytes.clone());
    }
    let mut draft = Draft::default();
    for (path, places) in by_file {
        let name = today.naming.shown(path);
        ensure!(
            today.is_editable(path),
            "{name} names it too, and is excluded, pinned or outside the folder"
        );
        let source = today.files.read(path)?.into_source();
        let mut edits = Vec::new();
        for bytes in places {
            let line = source.text()[..bytes.start].matches('\n').count() + 1;
            let written = source.text()[bytes.clone()].trim_matches(['"', '\'']);
            ensure!(written == old, "{name}:{line} gives the name in a way that cannot be edited");
            // YAML would read a name such as `12` or `no` as something else.
            let is_text =
                data_of(&format!("name: {new}"))["name"] == new && new.contains(char::is_alphabetic);
            let needs_quotes = bytes.len() == old.len() && !is_text;
            let spelled = if needs_quotes { Value::from(new).to_string() } else { new.to_owned() };
            let start = bytes.start + (bytes.len() - old.len()) / 2;
            edits.push(TextEdit::new(start..start + old.len(), spelled));
        }
        draft.apply(path, &name, source.text(), &edits);
    }

    let declared = namesakes.0.iter().filter(|field| field.source.is_declaration);
    let patches = declared.filter_map(|field| field.document).flat_map(|id| today.repository.patches_of(id));
    let of_patches: Vec<_> = patches.flat_map(|patch| amendments::of_name(&patch, old, new)).collect();
    amendments::apply(&of_patches.iter().collect(), None, today, &mut draft);
    Ok(draft)
}

/// What each rendered resource is to mean with the new name.
fn intentions(today: &Workspace, namesakes: &Namesakes, renaming: &Renaming<'_>) -> Intentions {
    let mut documents = HashMap::new();
    for field in &namesakes.0 {
        let Some(id) = field.document else { continue };
        let data = documents.entry(id).or_insert_with(|| data_of(today.repository.document(id).text()));
        if let Some(Value::String(name)) = data.pointer_mut(&field.pointer) {
            *name = name.replacen(renaming.old, renaming.new, 1);
        }
    }
    documents.into_iter().map(|(id, data)| (id, vec![meaning(&data)])).collect()
}

/// To a cluster, a rename is a deletion and a creation. Only what has been committed can be in a cluster.
///
/// Where no owner is known, only the deletion of an Environment or of a GitHub repository is refused.
fn refuse_deletions(today: &Workspace, proposed: &Workspace, renamed: &BTreeSet<&ResourceId>) -> Result<()> {
    let request = today.request();
    let committed = Earlier::named("HEAD", request, false).map(|earlier| earlier.files);
    let earlier = committed.unwrap_or_else(|_| today.files.clone());
    let comparison = Comparison::of_files(request.clone(), earlier, proposed.files.clone())?;
    let plan = comparison.plan().map_err(|Unread { earlier, today }| {
        let (state, first) =
            if today.is_empty() { (" in the last commit", &earlier[0]) } else { ("", &today[0]) };
        anyhow!(
            "it is not known what a cluster would delete, because of {}{state}: {}",
            first.place,
            first.violation.message
        )
    })?;
    let is_renamed = |change: &Change| {
        let id = format!("{} {}/{}", change.kind, change.namespace, change.name);
        renamed.iter().any(|own| own.to_string() == id)
    };
    for cluster in &plan.clusters {
        let mut deleted = cluster.changes.iter().filter(|change| change.deletes && is_renamed(change));
        if let Some(change) = deleted.find(|change| change.had_an_owner || change.consequence.is_some()) {
            let Change { kind, namespace, name, .. } = change;
            let reason = change.reason.as_deref().unwrap_or_default();
            let consequence = change.consequence.iter().map(|text| format!(". Then {text}"));
            bail!(
                "{kind} {namespace}/{name} would be deleted in {}, as {reason}{}",
                cluster.name,
                String::from_iter(consequence)
            );
        }
    }
    Ok(())
}
