//! The picture that `status --format mermaid` draws.

use std::io::{self, Write};

use blanketops_contract::{delivery::Composition, text::printable};

const CLASSES: [(&str, &str); 6] = [
    ("Ready", "fill:#d3f9d8,stroke:#2b8a3e"),
    ("Pending", "fill:#f1f3f5,stroke:#868e96"),
    ("Declared", "fill:#ffffff,stroke:#868e96"),
    ("Missing", "fill:#ffffff,stroke:#868e96,stroke-dasharray:4"),
    ("Degraded", "fill:#fff3bf,stroke:#e67700"),
    ("Failed", "fill:#ffe3e3,stroke:#c92a2a,stroke-width:3px"),
];

pub fn write<'a>(
    environments: impl Iterator<Item = Composition<'a>>,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, "flowchart LR")?;
    for (number, environment) in environments.enumerate() {
        let id = environment.id();
        let state = |state: String| if environment.is_observed() { state } else { "Declared".to_owned() };
        let phase = state(environment.phase().to_string());
        let namespace = label(id.namespace());
        let name = label(id.name());
        writeln!(out, "  e{number}([\"Environment<br>{namespace}/{name}<br>{phase}\"]):::{phase}")?;

        // Each kind hangs on the one before it in the chain.
        let mut previous = format!("e{number}");
        let mut count = 0;
        for of_kind in environment.members().chunk_by(|a, b| a.id().kind() == b.id().kind()) {
            let mut nodes = Vec::new();
            for member in of_kind {
                let health =
                    if member.exists() { state(member.health().to_string()) } else { "Missing".to_owned() };
                let node = format!("e{number}m{count}");
                let kind = member.id().kind();
                let name = label(member.id().name());
                writeln!(out, "  {node}[\"{kind}<br>{name}<br>{health}\"]:::{health}")?;
                nodes.push(node);
                count += 1;
            }
            writeln!(out, "  {previous} --> {}", nodes.join(" & "))?;
            previous = nodes.join(" & ");
        }
    }
    CLASSES.iter().try_for_each(|(class, style)| writeln!(out, "  classDef {class} {style},color:#212529"))
}

/// Whatever a valid name cannot hold becomes a character reference, which Mermaid shows as text.
fn label(text: &str) -> String {
    let plain = |c: char| {
        if c.is_ascii_alphanumeric() || matches!(c, '-' | '.') {
            c.to_string()
        } else {
            format!("#{};", u32::from(c))
        }
    };
    printable(text).chars().map(plain).collect()
}
