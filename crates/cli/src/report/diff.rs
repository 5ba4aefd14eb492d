//! What `--diff` prints.

use std::io::{self, Write};

use blanketops_contract::text::{printable, redact};
use blanketops_contract_workspace::edit::Edited;

use crate::output::{self, Out};

pub fn write(file: &Edited, out: &mut Out<'_>) -> io::Result<()> {
    writeln!(out, "--- {0}\n+++ {0}", printable(&file.name))?;
    for hunk in file.hunks() {
        let count_without = |other: char| hunk.lines.iter().filter(|(sign, _)| *sign != other).count();
        writeln!(
            out,
            "@@ -{},{} +{},{} @@",
            hunk.old_line,
            count_without('+'),
            hunk.new_line,
            count_without('-')
        )?;
        for (sign, line) in &hunk.lines {
            let style = match sign {
                '-' => output::BAD,
                '+' => output::GOOD,
                _ => anstyle::Style::new(),
            };
            let shown = redact(line.trim_end_matches('\n'))
                .replace(|c: char| c.is_control() && !"\t\r".contains(c), "\u{fffd}");
            writeln!(out, "{}", out.paint(style, format_args!("{sign}{shown}")))?;
            if !line.ends_with('\n') {
                writeln!(out, "\\ No newline at end of file")?;
            }
        }
    }
    Ok(())
}
