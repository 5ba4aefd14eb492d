use std::io::{self, Write};

use anyhow::{Result, anyhow};
use blanketops_contract::{
    Kind, Release, ReleaseNote, Releases, Rule, Scope,
    schema::{Description, describe},
    text::printable,
};
use blanketops_contract_settings::file;

use crate::{
    options::{ConfigFile, Platform},
    output::{self, BAD, Exit, GOOD, HEADING, Out},
};

const WIDTH: usize = 80;

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule, a pitfall, a kind or a field, such as `required` or `Deployment.spec.contract.runtime` [default: list them]
    #[arg(value_name = "RULE | KIND[.path]")]
    topic: Option<String>,
    #[command(flatten)]
    platform: Platform,
    #[command(flatten)]
    config: ConfigFile,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let project = self.config.project(self.platform.flags()?)?;
        let settings = &project.settings;
        let roots = describe();
        let releases = settings.releases();
        let team_rules = &settings.file.rule;
        let named = |topic| team_rules.iter().filter(move |rule| rule.name.get_ref() == topic);
        match self.topic.as_deref() {
            None => output::print(|out| {
                write_index(&roots, out)?;
                for rule in team_rules {
                    writeln!(
                        out,
                        "  {:<24} {:<9}{}",
                        rule.name.get_ref(),
                        severity_of(rule),
                        printable(&rule.message)
                    )?;
                }
                writeln!(out)?;
                match releases.named().next() {
                    Some(_) => write_notes(releases, |_| true, out),
                    None => write_releases(out),
                }
            })?,
            Some(topic) if named(topic).next().is_some() => {
                output::print(|out| named(topic).try_for_each(|rule| write_team_rule(rule, out)))?
            }
            Some(topic) if Release::pitfalls().any(|name| name == topic) => {
                output::print(|out| write_pitfall(topic, out))?
            }
            Some(topic) if roots.iter().any(|root| is_named(root, first_word(topic))) => {
                explain_field(&roots, topic, releases)?
            }
            Some(topic) if topic.contains('.') || topic.starts_with(char::is_uppercase) => {
                _ = first_word(topic).parse::<Kind>()?
            }
            Some(topic) => {
                settings.check_rule_name(topic)?;
                let rule: Rule = topic.parse()?;
                output::print(|out| {
                    write_rule(rule, out)?;
                    if rule.scope() != Scope::Platform || releases.is_none() {
                        return Ok(());
                    }
                    writeln!(out)?;
                    // No pitfall is reported while the release is unknown, so all of them are listed.
                    let is_open = rule == Rule::PlatformPitfall && releases == Releases::UNKNOWN;
                    let releases = if is_open { Release::ALL.iter().copied().collect() } else { releases };
                    write_notes(releases, |note| note.rule == Some(rule), out)
                })?;
            }
        }
        Ok(Exit::Clean)
    }
}

fn first_word(topic: &str) -> &str {
    topic.split('.').next().unwrap_or_default()
}

fn explain_field(roots: &[Description], topic: &str, releases: Releases) -> Result<()> {
    let named: Vec<_> = roots.iter().filter(|root| is_named(root, first_word(topic))).collect();
    let keys: Vec<_> = topic.split('.').skip(1).map(|key| key.split('[').next().unwrap_or(key)).collect();
    let kind = named[0].name.parse::<Kind>().ok().filter(|_| !releases.is_none());
    let mut spellings = vec![keys.join(".")];
    spellings.extend(releases.possible().find_map(|release| other_spelling(release, kind?, &spellings[0])));

    // Strata's two shapes have one name, and each is shown that has the field.
    let field_of = |root| spellings.iter().find_map(|path| find(root, path.split_terminator('.')).ok());
    let found: Vec<_> = named.iter().filter_map(|root| Some((root, field_of(root)?))).collect();
    if found.is_empty() {
        find(named[0], keys.into_iter())?;
    }
    output::print(|out| {
        found.iter().try_for_each(|(root, field)| write_field(root, field, out))?;
        let Some(kind) = kind else { return Ok(()) };
        let is_about_it = |note: &ReleaseNote| {
            let path = note.path.to_string();
            note.kinds.contains(&kind)
                && spellings.iter().any(|asked| is_within(asked, &path) || is_within(&path, asked))
        };
        write_notes(releases, is_about_it, out)
    })
}

fn is_within(path: &str, outer: &str) -> bool {
    outer.is_empty()
        || path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// The same field in the release's spelling, or in the contract's if it is in the release's.
fn other_spelling(release: Release, kind: Kind, path: &str) -> Option<String> {
    release.notes().into_iter().filter(|note| note.kinds.contains(&kind)).find_map(|note| {
        let own = note.path.to_string();
        let other = note.spelled?.to_string();
        let swap = |from: &str, to: &str| is_within(path, from).then(|| path.replacen(from, to, 1));
        swap(&own, &other).or_else(|| swap(&other, &own))
    })
}

fn write_releases(out: &mut Out<'_>) -> io::Result<()> {
    writeln!(out, "{}", out.paint(HEADING, "RELEASES OF THE PLATFORM:"))?;
    Release::ALL.iter().try_for_each(|release| {
        writeln!(out, "  {release}")?;
        write_paragraph(release.description(), 4, out)
    })
}

/// While the release is unknown, these are the notes that all have.
fn write_notes(
    releases: Releases,
    is_wanted: impl Fn(&ReleaseNote) -> bool,
    out: &mut Out<'_>,
) -> io::Result<()> {
    let notes_of = |release: Release| release.notes().into_iter().filter(&is_wanted).collect::<Vec<_>>();
    for release in releases.named() {
        write_section(&format!("RELEASE {release}"), notes_of(release), out)?;
    }
    if releases == Releases::UNKNOWN {
        let all: Vec<_> = releases.possible().map(notes_of).collect();
        let common: Vec<_> =
            all[0].iter().filter(|note| all.iter().all(|own| own.contains(note))).cloned().collect();
        if !common.is_empty() {
            write_section("EVERY KNOWN RELEASE", common, out)?;
        }
    }
    Ok(())
}

fn write_section(subject: &str, mut notes: Vec<ReleaseNote>, out: &mut Out<'_>) -> io::Result<()> {
    writeln!(out, "{}", out.paint(HEADING, format_args!("ON {subject}:")))?;
    notes.dedup_by(|a, b| a.text == b.text);
    if notes.is_empty() {
        return write_paragraph("Nothing is known to differ from the contract.", 4, out);
    }
    for note in notes {
        let kinds: Vec<_> = note.kinds.iter().map(|kind| kind.name()).collect();
        let kinds = if note.kinds == Kind::ALL { "every kind".to_owned() } else { kinds.join(", ") };
        let evidence =
            if note.was_run { "seen by running the resolver" } else { "read in the source, and not run" };
        writeln!(
            out,
            "  {} ({kinds}; {evidence})",
            note.pitfall.or(note.rule.map(Rule::name)).unwrap_or("spelling")
        )?;
        write_paragraph(&note.text, 4, out)?;
    }
    Ok(())
}

fn is_named(root: &Description, name: &str) -> bool {
    root.name.eq_ignore_ascii_case(name)
        || root.name.parse().is_ok_and(|kind: Kind| kind.plural().eq_ignore_ascii_case(name))
}

fn find<'d, 'k>(root: &'d Description, mut keys: impl Iterator<Item = &'k str>) -> Result<&'d Description> {
    keys.try_fold(root, |parent, key| {
        parent.fields.iter().find(|field| field.name == key).ok_or_else(|| {
            let names: Vec<_> = parent.fields.iter().map(|field| field.name).collect();
            anyhow!(
                "`{}` has no field `{key}`: it has {}",
                parent.name,
                if names.is_empty() { "none".to_owned() } else { names.join(", ") }
            )
        })
    })
}

fn write_index(roots: &[Description], out: &mut Out<'_>) -> io::Result<()> {
    writeln!(out, "{}", out.paint(HEADING, "KINDS:"))?;
    for root in roots.chunk_by(|a, b| a.name == b.name).map(|shapes| &shapes[0]) {
        writeln!(out, "  {:<25}{}", root.name, root.type_name)?;
    }
    writeln!(out, "\n{}", out.paint(HEADING, "RULES:"))?;
    Rule::ALL
        .iter()
        .try_for_each(|rule| writeln!(out, "  {rule:<25}{:<9}{}", rule.severity(), rule.summary()))
}

fn write_rule(rule: Rule, out: &mut Out<'_>) -> io::Result<()> {
    writeln!(out, "{} ({})\n", out.paint(HEADING, rule), rule.severity())?;
    write_paragraph(&format!("{} {}", rule.summary(), rule.reason()), 0, out)?;
    writeln!(out, "\nThis breaks the rule with the `-` lines, and keeps it with the `+` lines:\n")?;
    rule.example().lines().try_for_each(|line| match line.as_bytes().first() {
        Some(b'-') => writeln!(out, "  {}", out.paint(BAD, line)),
        Some(b'+') => writeln!(out, "  {}", out.paint(GOOD, line)),
        _ => writeln!(out, "  {line}"),
    })
}

fn write_pitfall(name: &str, out: &mut Out<'_>) -> io::Result<()> {
    let note_of = |release: &Release| release.notes().into_iter().find(|note| note.pitfall == Some(name));
    let releases: Releases =
        Release::ALL.iter().filter(|release| note_of(release).is_some()).copied().collect();
    let rule = Rule::PlatformPitfall;
    writeln!(out, "{} ({}, reported as {rule})\n", out.paint(HEADING, name), rule.severity())?;
    let text = Release::ALL.iter().find_map(note_of).map(|note| note.text).unwrap_or_default();
    write_paragraph(
        &format!("{text} This holds on {releases}. It was read in the source, and not run."),
        0,
        out,
    )
}

fn severity_of(rule: &file::Rule) -> &'static str {
    if rule.severity == Some(file::Severity::Warning) { "warning" } else { "error" }
}

fn write_team_rule(rule: &file::Rule, out: &mut Out<'_>) -> io::Result<()> {
    writeln!(out, "{} ({}, from the settings file)\n", out.paint(HEADING, &rule.name), severity_of(rule))?;
    let kinds: Vec<_> = rule.kinds.iter().map(ToString::to_string).collect();
    let parts = [
        ("message", Some(&rule.message)),
        ("help", rule.help.as_ref()),
        ("kinds", Some(&kinds.join(", "))),
        ("when", rule.when.as_ref().map(|when| when.get_ref())),
        ("require", Some(rule.require.get_ref())),
    ];
    for (label, text) in parts.into_iter().filter_map(|(label, text)| Some((label, text?))) {
        writeln!(out, "  {label:<9}{}", printable(text))?;
    }
    Ok(())
}

fn write_field(root: &Description, field: &Description, out: &mut Out<'_>) -> io::Result<()> {
    let heading = |field: &Description| {
        format!("{} <{}>{}", field.name, field.type_name, if field.required { " -required-" } else { "" })
    };
    writeln!(out, "GROUP:  {}\nKIND:   {}", root.type_name, root.name)?;
    if !std::ptr::eq(root, field) {
        writeln!(out, "FIELD:  {}", out.paint(HEADING, heading(field)))?;
    }
    writeln!(out, "\nDESCRIPTION:")?;
    write_paragraph(&[field.doc.to_owned(), field.facts.join(" ")].join(" "), 4, out)?;
    if !field.values.is_empty() {
        writeln!(out, "\nVALUES:")?;
    }
    for (spelling, doc) in &field.values {
        writeln!(out, "  {}", out.paint(HEADING, spelling))?;
        write_paragraph(doc, 4, out)?;
    }
    for (index, inner) in field.fields.iter().enumerate() {
        writeln!(
            out,
            "\n{}  {}",
            if index == 0 { "FIELDS:\n" } else { "" },
            out.paint(HEADING, heading(inner))
        )?;
        let values: Vec<_> = inner.values.iter().map(|(spelling, _)| *spelling).collect();
        let values = if values.is_empty() { String::new() } else { format!("One of {}.", values.join(", ")) };
        write_paragraph(&[inner.doc.to_owned(), values, inner.facts.join(" ")].join(" "), 4, out)?;
    }
    writeln!(out)
}

fn write_paragraph(text: &str, indent: usize, out: &mut Out<'_>) -> io::Result<()> {
    let margin = " ".repeat(indent);
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let options = textwrap::Options::new(WIDTH).initial_indent(&margin).subsequent_indent(&margin);
    writeln!(
        out,
        "{}",
        textwrap::fill(
            &text,
            options.word_splitter(textwrap::WordSplitter::NoHyphenation).break_words(false)
        )
    )
}
