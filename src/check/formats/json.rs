//! The report for programs. Its fields are kept from release to release.

use std::io::{self, Write};

use super::write_array;
use crate::{
    check::{Entry, Fix, Input, Place, Report, Subject},
    diagnostic::text::printable,
    syntax::{self, Data, Node},
};

impl Report<'_> {
    /// Writes what `check --format json` prints: the summary, and one diagnostic a line.
    ///
    /// # Errors
    ///
    /// Fails if `out` does.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        write!(out, r#"{{"summary":{},"diagnostics":"#, serde_json::to_string(&self.summary)?)?;
        write_array(self.entries.iter().map(|entry| diagnostic(entry).to_json()), &mut out)?;
        writeln!(out, "}}")
    }
}

type Member<'a> = (&'static str, Option<Node<'a>>);

/// An object with the members that have a value, in their order.
fn object<'a>(members: impl IntoIterator<Item = Member<'a>>) -> Node<'a> {
    let entries = members.into_iter().filter_map(|(key, value)| Some(syntax::KeyValue::new(key, value?)));
    Node::map(entries.collect::<Vec<_>>())
}

fn diagnostic<'a>(entry: &'a Entry<'_>) -> Node<'a> {
    let violation = &entry.violation;
    let what = [
        ("severity", Some(Node::text(violation.severity.to_string()))),
        ("rule", Some(Node::text(violation.rule_name()))),
        ("pitfall", violation.pitfall().map(Node::text)),
        ("message", Some(Node::text(&violation.message))),
        ("help", violation.help.as_ref().map(Node::text)),
    ];
    let context = [
        ("path", (!violation.path.is_empty()).then(|| Node::text(violation.path.to_string()))),
        ("resource", entry.subject.as_deref().map(resource)),
        ("related", entry.related.as_ref().map(|place| object(position(place)))),
        ("fix", entry.shown_fix().map(|shown| fix(shown, entry.place.input))),
        ("origin", entry.origin().map(Node::text)),
        (
            "roots",
            (!entry.roots.is_empty())
                .then(|| Data::List(entry.roots.iter().map(Node::text).collect()).into()),
        ),
    ];
    object(what.into_iter().chain(position(&entry.place)).chain(context))
}

fn fix<'a>(fix: &'a Fix, input: &Input<'_>) -> Node<'a> {
    let position = |offset| {
        let (line, column) = input.source.position(offset);
        Some(object([("line", Some(Node::number(line))), ("column", Some(Node::number(column)))]))
    };
    let edits = fix.edits.iter().map(|edit| {
        object([
            ("start", position(edit.bytes.start)),
            ("end", position(edit.bytes.end)),
            ("replacement", Some(Node::text(&edit.replacement))),
        ])
    });
    object([
        ("title", Some(Node::text(&fix.title))),
        ("safe", Some(Data::boolean(fix.is_safe).into())),
        ("edits", Some(Data::List(edits.collect()).into())),
    ])
}

fn position<'a>(place: &'a Place<'_>) -> [Member<'a>; 3] {
    [
        ("file", Some(Node::text(place.input.name()))),
        ("line", Some(Node::number(place.location.line))),
        ("column", Some(Node::number(place.location.column))),
    ]
}

fn resource(subject: &Subject) -> Node<'_> {
    let shown = |text| Node::text(printable(text));
    object([
        ("kind", Some(shown(&subject.kind))),
        ("namespace", subject.namespace.as_deref().map(shown)),
        ("name", subject.name.as_deref().map(shown)),
    ])
}
