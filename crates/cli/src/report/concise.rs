//! The reports of one line for each finding, and of one line for each rule.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    io::{self, Write},
};

use blanketops_contract::{check::Report, text::printable};

use super::text::write_summary;
use crate::output::Out;

pub fn write(report: &Report<'_>, out: &mut Out<'_>) -> io::Result<()> {
    for entry in &report.entries {
        let violation = &entry.violation;
        write!(out, "{}: {}[{}]: ", entry.place, violation.severity, violation.rule_name())?;
        if !violation.path.is_empty() {
            write!(out, "{}: ", violation.path)?;
        }
        write!(out, "{}", violation.message)?;
        if let Some(pitfall) = violation.pitfall() {
            write!(out, " [{pitfall}]")?;
        }
        if !entry.roots.is_empty() {
            write!(out, " (in {})", printable(&entry.roots.join(", ")))?;
        }
        writeln!(out)?;
    }
    write_summary(report, out)
}

/// The most frequent rule comes first.
pub fn write_statistics(report: &Report<'_>, out: &mut Out<'_>) -> io::Result<()> {
    let mut counts = BTreeMap::<_, usize>::new();
    for entry in &report.entries {
        *counts.entry((entry.violation.rule_name(), entry.violation.severity)).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    for ((rule, severity), count) in counts {
        writeln!(out, "{count:>6}  {severity:<9}{rule}")?;
    }
    write_summary(report, out)
}
