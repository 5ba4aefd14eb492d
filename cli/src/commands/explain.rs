use std::io::{self, Write};

use anyhow::{Result, anyhow};
use blanketops_contract::{
    Kind, Rule,
    schema::{Description, describe},
};

use crate::output::{self, BAD, Exit, GOOD, HEADING, Out};

const WIDTH: usize = 80;

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule, a kind or a field, such as `required` or `Deployment.spec.contract.runtime` [default: list them]
    #[arg(value_name = "RULE | KIND[.path]")]
    topic: Option<String>,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let roots = describe();
        let Some(topic) = self.topic else {
            return output::print(|out| write_index(&roots, out)).map(|()| Exit::Clean);
        };
        let name = topic.split('.').next().unwrap_or_default();
        let named: Vec<_> = roots.iter().filter(|root| is_named(root, name)).collect();
        if let Some(first) = named.first() {
            let keys = || topic.split('.').skip(1).map(|key| key.split('[').next().unwrap_or(key));
            // Strata's two shapes have one name, and each is shown that has the field.
            let found: Vec<_> =
                named.iter().filter_map(|root| Some((root, find(root, keys()).ok()?))).collect();
            if found.is_empty() {
                find(first, keys())?;
            }
            output::print(|out| found.iter().try_for_each(|(root, field)| write_field(root, field, out)))?;
        } else if topic.contains('.') || topic.starts_with(char::is_uppercase) {
            name.parse::<Kind>()?;
        } else {
            let rule = topic.parse()?;
            output::print(|out| write_rule(rule, out))?;
        }
        Ok(Exit::Clean)
    }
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
    let (margin, text) = (" ".repeat(indent), text.split_whitespace().collect::<Vec<_>>().join(" "));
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
