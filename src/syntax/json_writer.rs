//! Writes the tree as JSON, with its key order and number text.

use super::{Data, Node};

impl Node<'_> {
    pub fn to_json(&self) -> String {
        let mut out = String::new();
        write(self, None, &mut out);
        out
    }

    /// Two spaces a level, `": "`, unescaped UTF-8 and no final newline.
    pub fn to_json_pretty(&self) -> String {
        let mut out = String::new();
        write(self, Some(0), &mut out);
        out
    }
}

fn write(node: &Node<'_>, level: Option<usize>, out: &mut String) {
    let inner = level.map(|level| level + 1);
    match &node.data {
        Data::Null => out.push_str("null"),
        Data::Bool(flag, _) => out.push_str(if *flag { "true" } else { "false" }),
        Data::Number(number) => out.push_str(&number.json()),
        Data::Text(text) => write_string(text, out),
        Data::List(items) => {
            write_members(['[', ']'], items, level, out, |item, out| write(item, inner, out))
        }
        Data::Map(entries) => write_members(['{', '}'], entries, level, out, |entry, out| {
            write_string(&entry.key, out);
            out.push_str(if level.is_some() { ": " } else { ":" });
            write(&entry.value, inner, out);
        }),
    }
}

fn write_members<T>(
    [open, close]: [char; 2],
    members: &[T],
    level: Option<usize>,
    out: &mut String,
    write_member: impl Fn(&T, &mut String),
) {
    let break_line = |deeper: usize, out: &mut String| {
        if let Some(level) = level {
            out.push('\n');
            out.extend(std::iter::repeat_n("  ", level + deeper));
        }
    };
    out.push(open);
    for (index, member) in members.iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        break_line(1, out);
        write_member(member, out);
    }
    if !members.is_empty() {
        break_line(0, out);
    }
    out.push(close);
}

fn write_string(text: &str, out: &mut String) {
    out.push_str(&serde_json::Value::from(text).to_string());
}
