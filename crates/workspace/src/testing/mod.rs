//! Tests that take a small repository as one string, and have what is expected of it beside that.
//!
//! `UPDATE_EXPECT=1 cargo test` rewrites the expected texts, and `cargo mage generate` the [recordings](recording).

mod fixture;
mod recording;

use std::{collections::BTreeSet, fmt::Write};

use blanketops_contract::{Rule, check::Entry};
use expect_test::Expect;
pub use fixture::Fixture;

use crate::{
    Request, Workspace,
    check::{Against, Check, Known},
    data::{kind_of, name_of, namespace_of},
    discover::Note,
    ours::is_ours,
    plan::{Change, Comparison},
    render::{Answer, Renderer},
    repository::{Repository, RootId, State},
};

/// Checks a repository. The expected text has its tree of roots, and then its findings.
#[track_caller]
pub fn check(repository: &str, expected: Expect) {
    let fixture = Fixture::new(repository);
    let workspace = Workspace::open(fixture.request()).unwrap();
    compare(&(tree(&workspace.repository) + &findings(&workspace.report_with_fixes().entries)), &expected);
}

/// Like [`check`], for the findings alone.
#[track_caller]
pub fn check_findings(repository: &str, expected: Expect) {
    let fixture = Fixture::new(repository);
    compare(&findings(&Workspace::open(fixture.request()).unwrap().report().entries), &expected);
}

/// The expected text is what `blanketops tree` prints.
#[track_caller]
pub fn check_tree(repository: &str, expected: Expect) {
    let fixture = Fixture::new(repository);
    let lines = Workspace::open(fixture.request()).unwrap().tree().lines();
    compare(
        &String::from_iter(lines.iter().map(|(depth, line)| format!("{}{line}\n", "  ".repeat(*depth)))),
        &expected,
    );
}

/// Compares a repository with what some edits make of it. The expected text has the plan, and then the check's findings.
#[track_caller]
pub fn check_change(repository: &str, edits: &[(&str, &str)], expected: Expect) {
    let earlier = Fixture::new(repository);
    let today = Fixture::new(&testkit::edited(repository, edits));
    let against = earlier.top().display().to_string();
    let mut text = String::new();
    match Comparison::open(today.request(), &against).unwrap().plan() {
        Ok(plan) => {
            plan.unknown
                .iter()
                .for_each(|own| writeln!(text, "unknown: {}: {}", own.file, own.reason).unwrap());
            plan.undelivered.iter().for_each(|own| writeln!(text, "undelivered: {}", own.file).unwrap());
            for (cluster, change) in
                plan.clusters.iter().flat_map(|own| own.changes.iter().map(|change| (&own.name, change)))
            {
                let Change { action, kind, namespace, name, .. } = change;
                let deletes = if change.deletes { ", deleted" } else { "" };
                writeln!(text, "{cluster}: {action:?} {kind} {namespace}/{name}{deletes}").unwrap();
            }
        }
        Err(unread) => {
            writeln!(text, "no plan: {} and {} findings", unread.earlier.len(), unread.today.len()).unwrap()
        }
    }
    let check = Check::open(today.request(), Against::State(against)).unwrap();
    let outcome = check.run(&Known::Reported).unwrap();
    text += &findings(&outcome.report.entries);
    for Note::Remark(note) | Note::Warning(note) | Note::Failure(note) in outcome.notes {
        writeln!(text, "note: {note}").unwrap();
    }
    compare(&text, &expected);
}

/// Changes a repository that `setup` has prepared. The expected text has the fate of each Environment, with its reason.
#[track_caller]
pub fn check_fate(repository: &str, setup: &[(&str, &str)], edits: &[(&str, &str)], expected: Expect) {
    let before = testkit::edited(repository, setup);
    let changes = agreed_changes(&before, &testkit::edited(&before, edits), recording::answer);
    let lines = changes.iter().filter(|change| change.kind == "Environment").map(|change| {
        let deletes = if change.deletes { "deletes" } else { "keeps" };
        let reason = change.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        format!("{:?}, {deletes}{}\n", change.action, reason.replace("; ", ";\n  "))
    });
    compare(&String::from_iter(lines), &expected);
}

/// The changes of the plan between two repositories, whose check must fail for just the Environments that those delete.
#[track_caller]
pub fn agreed_changes(before: &str, after: &str, answer: Answer) -> Vec<Change> {
    let [earlier, today] = [before, after].map(Fixture::new);
    let against = earlier.top().display().to_string();
    let request = Request { renderer: Renderer::new(answer), ..today.request() };
    let comparison = Comparison::open(request.clone(), &against).unwrap();
    let plan = comparison.plan().unwrap_or_else(|unread| panic!("no plan: {}", findings(&unread.today)));
    let changes: Vec<_> = plan.clusters.into_iter().flat_map(|cluster| cluster.changes).collect();

    let check = Check::open(request, Against::State(against)).unwrap();
    let entries = check.run(&Known::Reported).unwrap().report.entries;
    let violations = entries.iter().map(|entry| &entry.violation);
    let errors =
        violations.filter(|violation| violation.rule == Rule::DestructiveChange && violation.is_error());
    let blamed: BTreeSet<_> =
        errors.map(|error| error.message.split(" is ").next().unwrap().to_owned()).collect();
    let deleted = changes.iter().filter(|change| change.deletes && change.kind == "Environment");
    let deleted: BTreeSet<_> =
        deleted.map(|own| format!("Environment {}/{}", own.namespace, own.name)).collect();
    assert_eq!(blamed, deleted, "{before}\n{after}");
    changes
}

/// While the recordings are made anew, the expected texts may not fit them yet.
#[track_caller]
pub fn compare(actual: &str, expected: &Expect) {
    if recording::new_folder().is_none() {
        expected.assert_eq(actual);
    }
}

/// Each finding with the line that it marks, which says more than that line's number.
fn findings(entries: &[Entry<'_>]) -> String {
    let mut text = String::new();
    for Entry { violation, place, fix, .. } in entries {
        let severity = if violation.is_error() { "error" } else { "warning" };
        let whole = place.input.text();
        let start = whole[..place.location.bytes.start].rfind('\n').map_or(0, |end| end + 1);
        let line = whole[start..].lines().next().unwrap_or_default().trim();
        let fixable = if fix.is_some() { " (fixable)" } else { "" };
        writeln!(text, "{severity}[{}]: {}{fixable}", violation.rule_name(), violation.message).unwrap();
        writeln!(text, "  {} | {line}", place.input.name()).unwrap();
    }
    text
}

fn tree(repository: &Repository) -> String {
    let mut text = String::new();
    for id in (0..repository.roots.len()).filter(|&id| repository.roots[id].parent().is_none()) {
        add_root(id, repository, "", &mut text);
    }
    text
}

fn add_root(id: RootId, repository: &Repository, margin: &str, text: &mut String) {
    let root = &repository.roots[id];
    let owner = root.owner.as_ref().map(|owner| format!("{} -> ", owner.object.key())).unwrap_or_default();
    let outer = root.parent().and_then(|parent| repository.roots[parent].cluster.as_ref());
    let cluster = root.cluster.as_ref().filter(|own| Some(*own) != outer);
    let cluster = cluster.map(|own| format!(" in {}", own.name)).unwrap_or_default();
    let state = match &root.state {
        State::Superseded if root.owner.is_none() => return,
        State::Superseded => format!("{}, superseded", root.name),
        State::Waiting => format!("{}, not rendered", root.name),
        State::Rendered(_) => root.name.clone(),
        State::Blocked(_) => format!("{}, blocked", root.name),
        State::Unknown(unknown) => format!("unknown ({})", unknown.reason()),
    };
    writeln!(text, "{margin}{owner}{state}{cluster}").unwrap();
    for data in root.documents().iter().map(|document| document.delivered_data()).filter(is_ours) {
        let namespace = Some(namespace_of(&data)).filter(|own| !own.is_empty()).or(root.namespace.as_deref());
        let image = data["spec"]["contract"]["image"].as_str().filter(|image| *image != fixture::IMAGE);
        let image = image.map(|image| format!(" with {image}")).unwrap_or_default();
        writeln!(
            text,
            "{margin}  {} {}/{}{image}",
            kind_of(&data),
            namespace.unwrap_or_default(),
            name_of(&data)
        )
        .unwrap();
    }
    for child in (0..repository.roots.len()).filter(|&child| repository.roots[child].parent() == Some(id)) {
        add_root(child, repository, &format!("{margin}  "), text);
    }
}
