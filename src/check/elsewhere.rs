//! The Environments of other sets, for the rules that read a resource's `environment`.

use std::{fmt, panic::AssertUnwindSafe, sync::Arc};

use serde_json::Value;

use super::{Checker, Input, judge::Judged};
use crate::{delivery::ResourceId, model::resource::Kind};

type Find = dyn Fn(&ResourceId) -> Vec<Arc<Value>> + Send + Sync;

#[derive(Clone, Default)]
pub struct Elsewhere(Option<Arc<AssertUnwindSafe<Box<Find>>>>);

impl Checker {
    /// Says where a rule in CEL finds its `environment` if the set has none for a resource.
    ///
    /// `find` gets the identity of that resource, and then that of the Environment which its label names. If it returns
    /// several, a rule must hold with each.
    #[must_use]
    pub fn environments_elsewhere(
        self,
        find: impl Fn(&ResourceId) -> Vec<Arc<Value>> + Send + Sync + 'static,
    ) -> Self {
        Self { elsewhere: Elsewhere(Some(Arc::new(AssertUnwindSafe(Box::new(find))))), ..self }
    }
}

impl Input<'_> {
    /// Returns each of its Environments after its own identity, and again after that of each member that it names.
    ///
    /// Only a checker with a rule in CEL that reads `environment` keeps them.
    pub fn environments(&self) -> impl Iterator<Item = (&ResourceId, &Arc<Value>)> {
        let kept = self.checked.iter().filter_map(|checked| {
            checked.judged.summary.as_ref().zip(checked.judged.kept.as_ref()?.data.as_ref())
        });
        kept.filter(|(summary, _)| summary.id.kind() == Kind::Environment)
            .flat_map(|(summary, kept)| summary.targets().chain([&summary.id]).map(move |id| (id, kept)))
    }
}

impl Elsewhere {
    pub fn environments_of(&self, member: &Judged) -> Vec<Arc<Value>> {
        let summary = member.summary.as_ref().filter(|summary| summary.id.kind() != Kind::Environment);
        let Some((find, summary)) = self.0.as_ref().zip(summary) else { return Vec::new() };
        let naming_it = find(&summary.id);
        summary.labelled_environment().filter(|_| naming_it.is_empty()).map_or(naming_it, |id| find(&id))
    }
}

impl fmt::Debug for Elsewhere {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Elsewhere").finish_non_exhaustive()
    }
}
