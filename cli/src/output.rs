//! Standard output, standard error and the exit status.

use std::{
    fmt::Display,
    io::{self, BufWriter, IsTerminal, Write},
};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use blanketops_contract::text::{escape_unseen, printable};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const HEADING: Style = Style::new().bold();

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Clean = 0,
    Errors = 1,
    Unable = 2,
}

impl Exit {
    pub fn errors_if(has_errors: bool) -> Self {
        if has_errors { Self::Errors } else { Self::Clean }
    }
}

pub struct Out<'a> {
    writer: BufWriter<Box<dyn Write + 'a>>,
    pub has_colour: bool,
}

impl<'a> Out<'a> {
    fn new(stream: impl Write + IsTerminal + 'a) -> Self {
        let is_set = |name, refuses: fn(&str) -> bool| std::env::var(name).is_ok_and(|value| refuses(&value));
        let has_colour = stream.is_terminal()
            && !is_set("NO_COLOR", |value| !value.is_empty())
            && !is_set("TERM", |term| term == "dumb");
        Self { writer: BufWriter::with_capacity(1 << 16, Box::new(stream)), has_colour }
    }

    pub fn paint(&self, style: Style, text: impl Display) -> String {
        if self.has_colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    /// Writes a small result as indented JSON, with the credentials in its strings masked.
    pub fn json(&mut self, mut value: serde_json::Value) -> io::Result<()> {
        mask_strings(&mut value);
        writeln!(self, "{}", escape_unseen(&format!("{value:#}")))
    }

    /// Writes an object with one list as [`json`](Self::json) would, and holds only one item at a time.
    pub fn json_list(&mut self, key: &str, items: impl Iterator<Item = serde_json::Value>) -> io::Result<()> {
        write!(self, "{{\n  \"{key}\": [")?;
        let mut is_empty = true;
        for mut item in items {
            mask_strings(&mut item);
            let separator = if std::mem::take(&mut is_empty) { "" } else { "," };
            write!(self, "{separator}\n    {}", escape_unseen(&format!("{item:#}")).replace('\n', "\n    "))?;
        }
        writeln!(self, "{}]\n}}", if is_empty { "" } else { "\n  " })
    }
}

impl Write for Out<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Writes results. A reader that has gone away ends the writing, and is no error.
pub fn print(write: impl FnOnce(&mut Out<'_>) -> io::Result<()>) -> Result<()> {
    let mut out = Out::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn print_aside(write: impl FnOnce(&mut Out<'_>) -> io::Result<()>) {
    let mut out = Out::new(io::stderr().lock());
    _ = write(&mut out).and_then(|()| out.flush());
}

pub fn note(level: &str, message: impl Display) {
    let style = if level == "error" { BAD } else { DOUBTFUL };
    print_aside(|out| writeln!(out, "{}: {}", out.paint(style, level), printable(&message.to_string())));
}

fn mask_strings(value: &mut serde_json::Value) {
    use serde_json::Value::{Array, Object, String};
    match value {
        String(text) => *text = blanketops_contract::text::redact(text).into_owned(),
        Array(items) => items.iter_mut().for_each(mask_strings),
        Object(entries) => entries.values_mut().for_each(mask_strings),
        _ => {}
    }
}

pub fn shortened(text: &str, max_chars: usize) -> String {
    text.char_indices()
        .nth(max_chars)
        .map_or_else(|| text.to_owned(), |(cut, _)| format!("{}…", &text[..cut]))
}

/// "1 file" or "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
