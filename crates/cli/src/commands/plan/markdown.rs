//! A plan as the comment of a pull request. Users' text stands only in code blocks.

use std::io::{self, Write};

use blanketops_contract::text::counted;

use super::outline::{Outline, Section};
use crate::output;

/// GitHub takes 65,536 characters in a comment. The rest is for the notes and the counts.
const MAX_BYTES: usize = 60_000;
const MAX_LINE: usize = 500;
/// A longer section is folded, unless it destroys something.
const MAX_OPEN_LINES: usize = 20;

pub fn write(outline: &Outline, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "**{}**", outline.counts)?;
    let mut room = MAX_BYTES;
    let mut left_out = 0;
    for section in &outline.sections {
        let mut lines = vec![format!("@@ {} @@", output::shortened(&section.heading, MAX_LINE))];
        let mut size = lines[0].len() + 4 * MAX_LINE;
        for line in &section.lines {
            // GitHub colours a line that begins with `!` as changed.
            let sign = if line.sign == '~' { '!' } else { line.sign };
            let line = format!("{sign} {}", output::shortened(&line.text, MAX_LINE));
            size += line.len() + 1;
            if size > room {
                break;
            }
            lines.push(line);
        }
        left_out += section.lines.len() + 1 - lines.len();
        if lines.len() > 1 {
            let block = block(section, &lines.join("\n"));
            room = room.saturating_sub(block.len());
            out.write_all(block.as_bytes())?;
        }
    }
    if left_out > 0 {
        writeln!(out, "\nThis leaves out {}. `blanketops plan` prints them all.", counted(left_out, "line"))?;
    }
    outline.notes.iter().try_for_each(|note| writeln!(out, "\n> {note}"))
}

fn block(section: &Section, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let code = format!("\n{fence}diff\n{text}\n{fence}\n");
    if section.destroys || section.lines.len() <= MAX_OPEN_LINES {
        return code;
    }
    // As entities, no character of a name can be taken for markup.
    let entity = |c: char| {
        if c.is_alphanumeric() || " ,/-".contains(c) { c.to_string() } else { format!("&#{};", u32::from(c)) }
    };
    let heading: String = output::shortened(&section.heading, 80).chars().map(entity).collect();
    format!(
        "\n<details><summary><code>{heading}</code>: {}</summary>\n{code}\n</details>\n",
        counted(section.lines.len(), "line")
    )
}
