//! `convert --in-place`: every file changes, or none.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use blanketops_contract::{
    check::{Checker, Role, TextEdit},
    manifest::Source,
    transcode::{Conversion, Converted},
};
use serde_json::Value;

use super::{
    Draft,
    amendments::{self, Rename},
    proof::{Faults, Intentions, Proof, meaning},
};
use crate::{
    data::data_of,
    discover::{Asked, Found, Note, Request},
    files::Files,
    findings::{Options, Workspace},
};

/// How many harms are named. The first few say what is wrong, and a fleet may have thousands.
const MAX_HARMS: usize = 20;

/// The data of a document once it is converted.
fn converted_data(conversion: Conversion, data: &Value) -> Value {
    let text = data.to_string();
    let source = Source::new(&text);
    let Some(mut document) = source.documents().next() else { return Value::Null };
    conversion.apply(&mut document, false, &mut Converted::default());
    document.to_value().unwrap_or_default()
}

/// Returns the new texts, and what they cost for each file. They are to be written only if nothing is in the way.
pub fn convert(mut request: Request, conversion: Conversion) -> Result<(Draft, Vec<Converted>)> {
    request.flags.wants_only_errors = true;
    let files = Files::default();
    // Today's findings matter only if the converted files have errors, so they are not worked out before that.
    let workspace = Workspace::with_options(
        Options { skips_plain_files: true, ..super::options(request, &files)? },
        files,
    )?;
    if let Some(Note::Failure(failure)) =
        workspace.notes().iter().find(|note| matches!(note, Note::Failure(_)))
    {
        bail!("{failure}");
    }
    let Drafted { mut draft, mut costs, has_resources } = convert_named_files(&workspace, conversion)?;
    let has_obstacles = costs.iter().any(|converted| !converted.obstacles.is_empty());
    ensure!(has_obstacles || has_resources, "no input holds a BlanketOps resource");
    if !has_obstacles && draft.files().len() > 0 {
        let obstacles = prove(&workspace, conversion, &mut draft)?;
        costs.push(Converted { obstacles, ..Converted::of("the conversion was declined".to_owned()) });
    }
    Ok((draft, costs))
}

#[derive(Default)]
struct Drafted {
    draft: Draft,
    costs: Vec<Converted>,
    has_resources: bool,
}

fn convert_named_files(workspace: &Workspace, conversion: Conversion) -> Result<Drafted> {
    let results = workspace.request().workers().map(workspace.named_files.iter().collect(), |found| {
        let listed = workspace.repository.file(&found.path);
        let is_patch = listed.is_some_and(|file| workspace.usage.of(file).is_patch());
        let source = workspace.files.read(&found.path)?.into_source();
        let (edits, mut converted, has_resources) = convert_file(found, &source, is_patch, conversion);
        if !edits.is_empty() && listed.is_some_and(|file| !workspace.can_prove(file)) {
            let why =
                "a kustomization that was not rendered lists it, so the change could matter to an overlay";
            converted.obstacles.push(format!("{why}: `blanketops check` must build that first"));
        }
        anyhow::Ok((found, source, edits, converted, has_resources))
    });
    let mut drafted = Drafted::default();
    for result in results {
        let (found, source, edits, converted, has_resources) = result?;
        drafted.draft.apply(&found.path, &found.name, source.text(), &edits);
        drafted.costs.push(converted);
        drafted.has_resources |= has_resources;
    }
    Ok(drafted)
}

/// Lets the patches follow the resources that have changed, and returns the harm that all this would still do.
fn prove(workspace: &Workspace, conversion: Conversion, draft: &mut Draft) -> Result<Vec<String>> {
    let repository = &workspace.repository;
    let mut intentions = Intentions::new();
    let mut amendments = BTreeSet::new();
    let mut old_words = BTreeSet::new();
    for ((file, document), all_rendered) in repository.documents_by_origin() {
        if !workspace.is_editable(&file.path) {
            continue;
        }
        let own = &file.outlines()[document].data;
        let of_own = Rename::between(own, &converted_data(conversion, own));
        for rendered in all_rendered {
            let data = data_of(repository.document(rendered).text());
            let converted = converted_data(conversion, &data);
            let mut rename = Rename { converts: true, ..Rename::between(&data, &converted) };
            rename.moves.extend(of_own.moves.iter().cloned());
            old_words.extend(rename.old_words().map(str::to_owned));
            amendments
                .extend(repository.patches_of(rendered).iter().flat_map(|patch| rename.amend_patch(patch)));
            intentions.insert(rendered, vec![meaning(&converted)]);
        }
    }
    let provable = amendments.iter().filter(|amendment| workspace.can_prove(&amendment.file));
    amendments::apply(&provable.collect(), Some(conversion), workspace, draft);

    let proposed = workspace.reopen(draft.over(&workspace.files))?;
    let mut harms = Proof::new(workspace, Some(Faults::default())).harms(&proposed, &intentions)?;
    if !harms.is_empty() {
        let faults = Faults::of(&workspace.reopen(workspace.files.clone())?, None);
        harms = Proof::new(workspace, Some(faults)).harms(&proposed, &intentions)?;
    }
    let old_words: Vec<_> = old_words.iter().map(String::as_str).collect();
    Ok(harms.iter().take(MAX_HARMS).map(|harm| harm.explained(&old_words, workspace)).collect())
}

/// The edits of a file, what they cost, and whether the file holds a resource.
type OfFile = (Vec<TextEdit>, Converted, bool);

fn convert_file(found: &Found, source: &Source<'_>, is_patch: bool, conversion: Conversion) -> OfFile {
    let mut converted = Converted::of(found.name.clone());
    let mut problems = Vec::new();
    let mut has_resources = false;
    let edits = source.edits(|document| {
        has_resources |= document.resource().is_some();
        if document.is_readable() {
            conversion.apply(document, is_patch, &mut converted);
        } else {
            problems.extend(document.problems().iter().map(ToString::to_string));
        }
    });
    // As for `check`, another tool's file in a folder need not parse.
    let must_parse = || {
        let role = match found.asked {
            _ if is_patch => Role::Fragment,
            Asked::ByName => Role::Named,
            _ => Role::Found,
        };
        let checker = Checker::new();
        let text = if source.text().is_empty() { Source::oversized() } else { Source::new(source.text()) };
        checker.report([&checker.read("", text, role)]).summary.invalid > 0
    };
    if !problems.is_empty() && must_parse() {
        converted.obstacles.extend(problems);
    }
    let edits = edits.map_err(|error| converted.obstacles.push(error.to_string())).unwrap_or_default();
    (edits, converted, has_resources)
}
