//! Names a renderer's part in a mistake that the source alone does not show.

use blanketops_contract::{Rule, Violation, text::printable};

use super::Origins;
use crate::{
    graph::PieceId,
    sources::values::{is_ours, text},
};

impl Origins<'_> {
    /// The help for a violation in a piece, if rendering has caused it.
    pub fn help_for(self, id: PieceId, violation: &Violation) -> Option<String> {
        let pointer = violation.path.to_pointer();
        let help = match violation.rule {
            Rule::WrongType => self.lost_quotes(id, &pointer)?,
            Rule::MissingReference => self.left_behind(id, &pointer)?,
            _ => return None,
        };
        Some(printable(&help).into_owned())
    }

    /// kustomize drops the quotes around `${NAME}`, so the value decides the type.
    fn lost_quotes(self, id: PieceId, pointer: &str) -> Option<String> {
        let piece = self.graph.piece(id);
        let (_, name) = piece.variables.iter().find(|(own, _)| own == pointer)?;
        let has_lost_them = !piece.delivered_data().pointer(pointer)?.is_string();
        has_lost_them.then(|| {
            format!("kustomize drops any quotes around `${{{name}}}`, so its value is read as YAML. For a string, put quotes into the value of `{name}`")
        })
    }

    fn left_behind(self, id: PieceId, pointer: &str) -> Option<String> {
        let reference = self.graph.piece(id).data().pointer(pointer)?;
        let name = reference.as_str().unwrap_or(text(&reference["name"]));
        let root = &self.graph.roots[id.root];
        let layers = &root.reach()?.layers;
        let renamed = self.renamed(id.root, name).filter(|passage| is_ours(passage.data(self.sources)))?;
        let has_prefix = renamed.layers.iter().any(|&layer| !layers[layer].kustomization.prefix().is_empty());
        Some(format!(
            "`{}` has made `{}` of that name, and left this reference behind. `blanketops schema` writes a kustomizeconfig.yaml: list it under `configurations`",
            if has_prefix { "namePrefix" } else { "nameSuffix" },
            renamed.names.last()?,
        ))
    }
}
