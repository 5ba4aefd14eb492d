//! A tree as people read it.

use blanketops_contract::text::counted;

use super::tree::{RootState, RootTree, Tree};

/// A text, and how far it is indented.
type Line = (usize, String);

impl Tree {
    /// Returns its lines, each with its depth. The unrelated roots are folded into a count.
    pub fn lines(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        for cluster in &self.clusters {
            lines.push((0, cluster.name.clone()));
            add_roots(&cluster.roots, 1, &mut lines);
        }
        for (heading, all) in [("Not delivered", &self.undelivered), ("Not rendered", &self.unrendered)] {
            lines.extend((!all.is_empty()).then(|| (0, heading.to_owned())));
            for left_out in all {
                lines.push((1, format!("{}: {}", left_out.path, left_out.reason)));
                lines.extend(left_out.resources.iter().map(|resource| (2, resource.clone())));
            }
        }
        lines
    }
}

fn add_roots(roots: &[RootTree], depth: usize, lines: &mut Vec<Line>) {
    let (folded, shown): (Vec<_>, Vec<_>) = roots.iter().partition(|root| is_folded(root));
    for root in shown {
        let mut line =
            root.owner.iter().chain(&root.path).map(String::as_str).collect::<Vec<_>>().join(" → ");
        line.extend(root.revision.iter().map(|revision| format!(" at {revision}")));
        let state = format!("{:?}", root.state).to_lowercase();
        line.extend(root.reason.iter().map(|reason| format!(" ({state}: {reason})")));
        lines.push((depth, line));
        lines.extend(root.resources.iter().map(|resource| (depth + 1, resource.clone())));
        add_roots(&root.roots, depth + 1, lines);
    }
    let count: usize = folded.into_iter().map(size).sum();
    lines.extend((count > 0).then(|| (depth, counted(count, "unrelated root"))));
}

/// An unrelated root stays in sight if it has a reason, or leads to one that is foreign or has a finding.
fn is_folded(root: &RootTree) -> bool {
    root.state == RootState::Unrelated && root.reason.is_none() && root.roots.iter().all(is_folded)
}

fn size(root: &RootTree) -> usize {
    1 + root.roots.iter().map(size).sum::<usize>()
}
