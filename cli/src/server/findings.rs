//! A report's entries as diagnostics and quick fixes.

use std::{ops::Range, path::Path, ptr, sync::Arc};

use blanketops_contract::{
    Rule,
    check::{Entry, Fix, Place, Report},
};
use serde_json::{Value, json};

use super::{
    positions::{Lines, uri_of},
    session::View,
    workspace::Workspace,
};

pub struct Finding {
    pub bytes: Range<usize>,
    pub rule: Rule,
    pub diagnostic: Value,
    fix: Option<Arc<Fix>>,
}

impl Finding {
    pub fn meets(&self, bytes: &Range<usize>) -> bool {
        self.bytes.start <= bytes.end && bytes.start <= self.bytes.end
    }
}

/// The findings of one file.
pub fn of(path: &Path, workspace: &Workspace, report: &Report<'_>) -> Vec<Finding> {
    let Some(input) = workspace.position(path).map(|position| &workspace.inputs[position]) else {
        return Vec::new();
    };
    let lines = Lines::of(input.text());
    let own = report.entries.iter().filter(|entry| ptr::eq(entry.place.input, input));
    let finding = |entry: &Entry<'_>| Finding {
        bytes: entry.place.location.bytes.clone(),
        rule: entry.violation.rule,
        diagnostic: diagnostic(entry, &lines),
        fix: entry.fix.clone(),
    };
    own.filter(|entry| !workspace.selection.settings.ignores_in(path, entry.violation.rule_name()))
        .map(finding)
        .collect()
}

fn diagnostic(entry: &Entry<'_>, lines: &Lines<'_>) -> Value {
    let violation = &entry.violation;
    let help = violation.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    let related =
        entry.related.iter().map(|place| json!({"location": location(place), "message": "the other place"}));
    json!({
        "range": lines.range(entry.place.location.bytes.clone()),
        "severity": if violation.is_error() { 1 } else { 2 },
        "source": "blanketops",
        "code": violation.rule_name(),
        "message": format!("{}{help}", violation.message),
        "relatedInformation": related.collect::<Value>(),
    })
}

pub fn location(place: &Place<'_>) -> Value {
    let (text, bytes) = (place.input.text(), &place.location.bytes);
    let line_start = text[..bytes.start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let position = |offset: usize| json!({"line": place.location.line - 1, "character": text[line_start..offset].encode_utf16().count()});
    json!({"uri": uri_of(Path::new(place.input.name())), "range": {"start": position(bytes.start), "end": position(bytes.end)}})
}

pub fn quick_fixes(view: &View<'_>, params: &Value) -> Option<Value> {
    let is_quick_fix = |kind: &Value| kind == "quickfix" || kind == "";
    if params["context"]["only"].as_array().is_some_and(|kinds| !kinds.iter().any(is_quick_fix)) {
        return None;
    }
    // An editor asks with the cursor, which may be anywhere in the finding's line.
    let line = |end: &str, character: u32| {
        view.lines.offset(&json!({"line": params["range"][end]["line"], "character": character}))
    };
    let asked = line("start", 0)?..line("end", u32::MAX)?;
    let action = |finding: &Finding| {
        let fix = finding.fix.as_deref().filter(|fix| view.input.fixed([*fix]).1 == 1)?;
        let edits = fix.edits.iter().map(|edit| {
            let mut range = view.lines.range(edit.bytes.clone());
            for position in range.as_object_mut().into_iter().flat_map(|ends| ends.values_mut()) {
                if position["line"] == 0 && view.file.has_byte_order_mark() {
                    position["character"] = (position["character"].as_u64().unwrap_or(0) + 1).into();
                }
            }
            json!({"range": range, "newText": edit.replacement})
        });
        let mut title = fix.title.clone() + if fix.is_safe { "" } else { " (a guess)" };
        title[..1].make_ascii_uppercase();
        Some(json!({
            "title": title,
            "kind": "quickfix",
            "diagnostics": [finding.diagnostic],
            "isPreferred": fix.is_safe,
            "edit": {"changes": {view.file.uri.as_str()?: edits.collect::<Value>()}},
        }))
    };
    Some(view.file.findings.iter().filter(|finding| finding.meets(&asked)).filter_map(action).collect())
}
