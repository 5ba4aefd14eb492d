//! Standard output, standard error and the exit status.

use std::{
    fmt::Display,
    io::{self, BufWriter, Write},
    sync::LazyLock,
};

use anstream::{AutoStream, ColorChoice, stream::RawStream};
use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use blanketops_contract::text::{escape_unseen, printable};
use blanketops_contract_workspace::{Note, Progress};
use indicatif::{ProgressBar, ProgressStyle};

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
    is_verbatim: bool,
    /// Whether the current line has only white space so far.
    is_line_blank: bool,
}

impl<'a> Out<'a> {
    fn new(stream: impl RawStream + 'a) -> Self {
        let has_colour = AutoStream::choice(&stream) != ColorChoice::Never;
        Self {
            writer: BufWriter::with_capacity(1 << 16, Box::new(stream)),
            has_colour,
            is_verbatim: false,
            is_line_blank: true,
        }
    }

    /// From here on, a line may begin with a colon. That is for data, and for the format that is meant for GitHub.
    pub fn verbatim(&mut self) -> &mut Self {
        self.is_verbatim = true;
        self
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
        let masked = items.map(|mut item| {
            mask_strings(&mut item);
            item
        });
        self.unmasked_json_list(key, masked)
    }

    pub fn unmasked_json_list(
        &mut self,
        key: &str,
        items: impl Iterator<Item = serde_json::Value>,
    ) -> io::Result<()> {
        write!(self, "{{\n  \"{key}\": [")?;
        let mut is_empty = true;
        for item in items {
            let separator = if std::mem::take(&mut is_empty) { "" } else { "," };
            write!(self, "{separator}\n    {}", escape_unseen(&format!("{item:#}")).replace('\n', "\n    "))?;
        }
        writeln!(self, "{}]\n}}", if is_empty { "" } else { "\n  " })
    }
}

impl Write for Out<'_> {
    /// GitHub Actions obeys a line that begins with `::`, as one may that begins with a file's name. `./` disarms it.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            let (margin, rest) = line.split_at(line.len() - line.trim_ascii_start().len());
            let is_command = self.is_line_blank && !self.is_verbatim && rest.starts_with(b":");
            for part in [margin, if is_command { b"./" } else { b"" }, rest] {
                self.writer.write_all(part)?;
            }
            self.is_line_blank = line.ends_with(b"\n") || (self.is_line_blank && rest.is_empty());
        }
        Ok(bytes.len())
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

pub fn mask_strings(value: &mut serde_json::Value) {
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

/// Prints what the workspace has to say, and returns the exit status that follows from it.
pub fn notes(notes: &[Note]) -> Exit {
    let mut exit = Exit::Clean;
    for said in notes {
        match said {
            Note::Remark(text) => note("note", text),
            Note::Warning(text) => note("warning", text),
            Note::Failure(text) => {
                note("error", text);
                exit = Exit::Unable;
            }
        }
    }
    exit
}

/// Draws a bar on a terminal, and clears it with the last part of the work.
pub fn show_progress(Progress { work, done, total }: Progress) {
    static BAR: LazyLock<ProgressBar> = LazyLock::new(|| {
        let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len}");
        ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
    });
    if BAR.is_finished() {
        BAR.reset();
    }
    BAR.set_message(work);
    BAR.set_length(total as u64);
    BAR.set_position(done as u64);
    if done == total {
        BAR.finish_and_clear();
    }
}

/// Has standard error told which settings are read and which programs run.
pub fn be_verbose() {
    struct Aside;
    impl log::Log for Aside {
        fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
            metadata.target().starts_with("blanketops")
        }

        fn log(&self, record: &log::Record<'_>) {
            if self.enabled(record.metadata()) {
                note("info", record.args());
            }
        }

        fn flush(&self) {}
    }
    _ = log::set_logger(&Aside).map(|()| log::set_max_level(log::LevelFilter::Info));
}
