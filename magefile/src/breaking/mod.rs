//! Holds the protos to each release's.
//!
//! buf compares the protos' structure, and `options` what buf cannot see.

mod options;
mod patterns;

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::shell;

/// Rules that were tightened because they passed what an API server refuses. The changelog has the upgrade step.
const CORRECTED: [&str; 8] = [
    "blanketops.common.v1.Condition.type: `required` was unset",
    "blanketops.common.v1.Condition.type: `format` was unset",
    "blanketops.common.v1.Condition.status: `required` was unset",
    "blanketops.common.v1.Condition.observed_generation: `min` was unset",
    "blanketops.common.v1.Condition.last_transition_time: `required` was unset",
    "blanketops.common.v1.Condition.reason: `required` was unset",
    "blanketops.common.v1.Condition.reason: `format` was unset",
    "blanketops.common.v1.Condition.message: `max_length` was unset",
];

#[derive(Debug)]
struct Break {
    /// The proto file, as far as it is known.
    file: String,
    message: String,
}

impl Break {
    /// The kinds' `v1alpha1` may break. The service has that version in its path too, and running clients depend on it.
    fn is_allowed(&self) -> bool {
        let is_of_v1alpha1 = self.file.contains("/v1alpha1/") && !self.file.contains("/contract/");
        is_of_v1alpha1 || CORRECTED.iter().any(|change| self.message.starts_with(change))
    }
}

pub fn run() -> Result<()> {
    for release in testkit::releases() {
        hold(testkit::root(), &release)?;
    }
    Ok(())
}

/// Fails for a break that is not allowed, and returns the number of those that are.
fn hold(current: &Path, release: &Path) -> Result<usize> {
    let name = release.file_name().unwrap_or_default().display();
    let breaks = structure(current, release)?.into_iter().chain(options::compare(current, release)?);
    let (allowed, refused): (Vec<_>, Vec<_>) = breaks.partition(Break::is_allowed);
    allowed.iter().for_each(|found| {
        println!("note: an allowed change since {name}: {}: {}", found.file, found.message)
    });
    let lines: Vec<_> = refused.iter().map(|found| format!("  {}: {}", found.file, found.message)).collect();
    ensure!(lines.is_empty(), "the protos break {name}:\n{}", lines.join("\n"));
    println!("the protos keep the promises of {name}");
    Ok(allowed.len())
}

fn structure(current: &Path, release: &Path) -> Result<Vec<Break>> {
    /// buf's exit status when it has findings, rather than trouble of its own.
    const FOUND_SOME: i32 = 100;

    let output = shell::command("buf breaking --error-format=json --against")?
        .arg(release)
        .current_dir(current)
        .output()?;
    let is_verdict = output.status.success() || output.status.code() == Some(FOUND_SOME);
    ensure!(is_verdict, "buf failed: {}", String::from_utf8_lossy(&output.stderr));
    let finding = |line| {
        let finding: Value = serde_json::from_str(line)?;
        let message = finding["message"].as_str().unwrap_or(line).to_owned();
        ensure!(finding["type"] != "COMPILE", "the protos do not compile: {line}");
        // A deleted file is named only in the message.
        let file =
            finding["path"].as_str().filter(|path| path.ends_with(".proto")).or(message.split('"').nth(1));
        Ok(Break { file: file.unwrap_or_default().to_owned(), message })
    };
    String::from_utf8(output.stdout)?.lines().map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::release;

    /// Edits one proto in a scratch copy, and holds that to an unedited copy.
    #[track_caller]
    fn hold_edit(file: &str, old: &str, new: &str) -> Result<usize> {
        let mut files = shell::read_files(testkit::root(), &release::CONTRACT)?;
        let [release, scratch] = [tempfile::tempdir()?, tempfile::tempdir()?];
        shell::write_files(release.path(), &files)?;
        let file = format!("proto/blanketops/{file}.proto");
        files.insert(file.clone().into(), testkit::edited(&testkit::read(&file), &[(old, new)]).into());
        shell::write_files(scratch.path(), &files)?;
        hold(scratch.path(), release.path())
    }

    const APP_TYPE: &str = "string app_type = 7;";
    const REQUIRED: &str = "[(blanketops.common.v1.field).required = true];";

    #[test]
    fn a_break_of_a_stable_version_fails() {
        let unit = "environments/v1/service_unit";
        for (file, old, new, says) in [
            (unit, APP_TYPE, "", "app_type"),
            (unit, APP_TYPE, &format!("string app_type = 7 {REQUIRED}"), "`required`"),
            (unit, APP_TYPE, &format!("{APP_TYPE} string tier = 99 {REQUIRED}"), "`required`"),
            (
                unit,
                APP_TYPE,
                "string app_type = 7 [(blanketops.common.v1.field).format = FORMAT_NAME];",
                "`format`",
            ),
            (unit, "max: 65535", "max: 1024", "`max`"),
            ("environments/v1beta1/service_unit", APP_TYPE, "string app_kind = 7;", "app_kind"),
            ("networks/v1beta1/route", "default: \"/\"", "default: \"/a\"", "`default`"),
            ("networks/v1/route", "plural: \"routes\"", "plural: \"ways\"", "`plural`"),
            ("contract/v1alpha1/service", "bool complete = 2;", "bool complete = 22;", "complete"),
            ("common/v1/enums", "\"kustomize\"", "\"Kustomize\"", "spelling"),
            ("common/v1/options", "[0-9A-Fa-f]{7,}", "[0-9a-f]{7,}", "`pattern`"),
        ] {
            let error = hold_edit(file, old, new).expect_err(new).to_string();
            assert!(error.contains("the protos break") && error.contains(says), "{error}");
        }
    }

    #[test]
    fn an_addition_or_a_loosening_passes() {
        let unit = "environments/v1/service_unit";
        assert_eq!(hold_edit(unit, APP_TYPE, &format!("{APP_TYPE} string tier = 99;")).unwrap(), 0);
        assert_eq!(hold_edit(unit, "max: 65535", "max: 70000").unwrap(), 0);
    }

    #[test]
    fn a_break_of_v1alpha1_is_only_reported() {
        let unit = "environments/v1alpha1/service_unit";
        assert_eq!(hold_edit(unit, APP_TYPE, "").unwrap(), 1);
        assert_eq!(hold_edit(unit, APP_TYPE, &format!("string app_type = 7 {REQUIRED}")).unwrap(), 1);
    }
}
