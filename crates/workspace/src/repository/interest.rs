//! Which roots must be rendered to learn where our resources go. Most of a repository is about other things.

use std::{
    collections::HashSet,
    ffi::{OsStr, OsString},
};

use super::Root;
use crate::tools::{
    Name, file_mentions_owner, helm::Values, input_names, mentions_input, mentions_owner, owner_kind,
};

#[derive(Default)]
pub struct Interest {
    /// The names of the folders of those charts that can neither hold our resources or their Namespace, nor lead to any.
    unrelated_charts: HashSet<OsString>,
}

impl Interest {
    pub fn of(standalone: &[Root]) -> Self {
        let charts = standalone.iter().filter(|root| root.recipe.install().is_some());
        let (related, unrelated): (Vec<_>, Vec<_>) = charts.partition(|root| {
            root.may_hold_ours() || root.mentions_a_container() || Self::default().leads_on(root)
        });
        let names = |roots: Vec<&Root>| {
            HashSet::from_iter(roots.iter().filter_map(|root| root.folder.file_name()).map(OsString::from))
        };
        Self { unrelated_charts: &names(unrelated) - &names(related) }
    }

    /// Whether a root's output may have an owner that delivers something of ours.
    pub fn leads_on(&self, root: &Root) -> bool {
        if let Some(generated) = root.recipe.generated() {
            return generated.documents.iter().any(|document| owner_kind(document).is_some());
        }
        let mut values = root.recipe.install().into_iter().flat_map(|install| &install.release.values);
        if values
            .any(|values| matches!(values, Values::Inline { text, .. } if mentions_owner(text.as_bytes())))
        {
            return true;
        }
        root.files.iter().filter(|file| file_mentions_owner(file)).any(|file| {
            // The values in an owner's own file can put a resource of ours into any chart.
            let project = &root.project;
            let is_unrelated = |name: &OsStr| !file.mentions_ours && self.unrelated_charts.contains(name);
            let may_deliver =
                |written| Some(owner_kind(written)?.may_deliver_ours(written, project, &is_unrelated));
            // A chart's templates cannot be parsed, so the mention has to do.
            root.recipe.install().is_some() || file.documents().filter_map(may_deliver).any(|may| may)
        })
    }
}

/// The inputs that a root's output may have, judged by its files.
pub struct Offers {
    written_names: HashSet<Name>,
    /// Whether a prefix or a suffix changes those names.
    renames: bool,
}

impl Offers {
    pub fn of(root: &Root) -> Self {
        let build = root.recipe.build();
        let kustomizations = || build.iter().flat_map(|build| build.kustomizations());
        let files =
            build.iter().flat_map(|build| build.resource_files()).filter(|file| mentions_input(file.text()));
        let generators = kustomizations().flat_map(|own| &own.config_map_generator);
        let generated = generators.map(|generator| Name::new("ConfigMap", &generator.name));
        let made = root.recipe.generated().into_iter().flat_map(|own| &own.documents);
        let written = files.flat_map(|file| file.documents()).chain(made).flat_map(input_names);
        let renames = kustomizations().any(|own| own.renames());
        Self { written_names: written.chain(generated).collect(), renames }
    }

    pub fn may_have_any(&self, needs: &HashSet<Name>) -> bool {
        let may_become = |written: &Name| {
            needs.iter().any(|need| need.kind == written.kind && need.name.contains(&written.name))
        };
        self.written_names.iter().any(|name| needs.contains(name) || (self.renames && may_become(name)))
    }
}
