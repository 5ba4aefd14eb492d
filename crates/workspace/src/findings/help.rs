//! Names a renderer's part in a mistake that the source alone does not show.

use blanketops_contract::{Rule, Violation, text::printable};

use crate::{
    data::text,
    ours::is_ours,
    render::Document,
    repository::{DocumentId, Repository, Root},
};

/// The help for a violation in a rendered document, if rendering has caused it.
pub fn for_violation(violation: &Violation, id: DocumentId, repository: &Repository) -> Option<String> {
    let pointer = violation.path.to_pointer();
    let help = match violation.rule {
        Rule::WrongType => lost_quotes(repository.document(id), &pointer)?,
        Rule::MissingReference => left_behind(repository.document(id), &pointer, &repository.roots[id.root])?,
        _ => return None,
    };
    Some(printable(&help).into_owned())
}

/// kustomize drops the quotes around `${NAME}`, so the value decides the type.
fn lost_quotes(document: &Document, pointer: &str) -> Option<String> {
    let (_, name) = document.variables.iter().find(|(own, _)| own == pointer)?;
    let has_lost_them = !document.delivered_data().pointer(pointer)?.is_string();
    has_lost_them.then(|| {
        format!("kustomize drops any quotes around `${{{name}}}`, so its value is read as YAML. For a string, put quotes into the value of `{name}`")
    })
}

/// Without a configuration, kustomize renames a resource of ours and not the references to it.
fn left_behind(document: &Document, pointer: &str, root: &Root) -> Option<String> {
    let reference = document.data().pointer(pointer)?;
    let name = reference.as_str().unwrap_or(text(&reference["name"]));
    let layers = &root.recipe.build()?.layers;
    let renamed = root.origins().by_former_name(name).filter(|origin| is_ours(origin.data()))?;
    let has_prefix = renamed.layers.iter().any(|&layer| !layers[layer].kustomization.name_prefix.is_empty());
    Some(format!(
        "`{}` has made `{}` of that name, and left this reference behind. `blanketops schema` writes a kustomizeconfig.yaml: list it under `configurations`",
        if has_prefix { "namePrefix" } else { "nameSuffix" },
        renamed.names.last()?,
    ))
}
