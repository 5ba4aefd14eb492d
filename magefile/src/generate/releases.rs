//! The table of what each release of the platform does.

use std::fmt::{self, Write};

use anyhow::{Context, Result};
use blanketops_contract::{Kind, Release, ReleaseNote, Rule};

const HEADING: &str = "## What each release does\n";

const SECTIONS: [(&str, Option<Rule>); 5] = [
    ("Spellings", None),
    ("Refusals", Some(Rule::PlatformRefuses)),
    ("Ignored fields", Some(Rule::PlatformIgnores)),
    ("Labels", Some(Rule::EnvironmentLabel)),
    ("Pitfalls", Some(Rule::PlatformPitfall)),
];

/// The page as it is up to its last heading, and the tables after that.
pub fn page(mark: &str) -> Result<String> {
    let present = testkit::read("docs/platform.md");
    let (written, _) = present.split_once(HEADING).context("docs/platform.md has lost its last heading")?;
    let mut page = format!(
        "{written}{HEADING}\n<!-- From here on: {mark} -->\n\n| `--platform` | What it stands for |\n|---|---|\n"
    );
    for release in Release::ALL {
        writeln!(page, "| `{release}` | {} |", release.description())?;
    }
    for (title, rule) in SECTIONS {
        let reported = rule.map(|rule| format!("These are reported as [`{rule}`](rules.md#{rule}).\n\n"));
        writeln!(
            page,
            "\n### {title}\n\n{}| Kind | Releases | What happens | Evidence |\n|---|---|---|---|",
            reported.unwrap_or_default()
        )?;
        write_rows(&mut page, rule)?;
    }
    Ok(page)
}

fn write_rows(page: &mut String, rule: Option<Rule>) -> fmt::Result {
    let mut rows: Vec<(ReleaseNote, Vec<&str>)> = Vec::new();
    for release in Release::ALL {
        for note in release.notes().into_iter().filter(|note| note.rule == rule) {
            match rows.iter_mut().find(|(known, _)| (known.kinds, &known.text) == (note.kinds, &note.text)) {
                Some((_, releases)) if releases.contains(&release.name()) => {}
                Some((_, releases)) => releases.push(release.name()),
                None => rows.push((note, vec![release.name()])),
            }
        }
    }
    rows.sort_by_key(|(note, _)| (note.kinds != Kind::ALL, note.kinds[0].name()));
    for (note, releases) in rows {
        let kinds: Vec<_> = note.kinds.iter().map(|kind| kind.name()).collect();
        let kinds = if note.kinds == Kind::ALL { "Any".to_owned() } else { kinds.join(", ") };
        let releases =
            if releases.len() == Release::ALL.len() { "All".to_owned() } else { releases.join(", ") };
        writeln!(
            page,
            "| {kinds} | {releases} | {}{} | {} |",
            note.pitfall.map(|name| format!("`{name}`: ")).unwrap_or_default(),
            note.text,
            if note.was_run { "Run" } else { "Read" }
        )?;
    }
    Ok(())
}
