use std::{collections::HashSet, num::NonZeroUsize, sync::Arc};

use super::{
    CustomRule, Entry, Fix, Fixed, Input, Report, Resource, Role, assemble, elsewhere::Elsewhere, fixing,
    input::Manner, resource,
};
use crate::{
    delivery::{Completeness, ResourceId},
    manifest::Source,
    model::resource::Kind,
    release::{Release, Releases},
    validation::Validator,
};

/// The settings of one check.
#[derive(Clone, Debug)]
pub struct Checker {
    pub(crate) validator: Validator,
    pub(super) completeness: Completeness,
    pub(super) default_namespace: String,
    /// The names of the silenced rules.
    pub(super) ignored: Vec<String>,
    pub(crate) custom_rules: Vec<CustomRule>,
    pub(super) elsewhere: Elsewhere,
    pub(super) threads: NonZeroUsize,
    pub(super) has_fixes: bool,
}

impl Checker {
    /// Makes a checker for a partial set, with the platform's runtimes and every rule.
    pub fn new() -> Self {
        Self {
            validator: Validator::new(),
            completeness: Completeness::Partial,
            default_namespace: "default".to_owned(),
            ignored: Vec::new(),
            custom_rules: Vec::new(),
            elsewhere: Elsewhere::default(),
            threads: NonZeroUsize::MIN,
            has_fixes: true,
        }
    }

    /// Sets the validator for single resources. If that has a release, it holds for the whole check.
    #[must_use]
    pub fn validator(self, mut validator: Validator) -> Self {
        if validator.releases.is_none() {
            validator.releases = self.validator.releases;
        }
        Self { validator, ..self }
    }

    /// Adds what a release of the platform refuses, ignores and spells differently.
    #[must_use]
    pub fn platform(self, release: Release) -> Self {
        self.releases(release.into())
    }

    /// Like [`platform`](Self::platform), for several releases or for one that is not known.
    #[must_use]
    pub fn releases(self, releases: Releases) -> Self {
        Self { validator: self.validator.releases(releases), ..self }
    }

    /// Says whether the inputs hold everything in their namespaces.
    #[must_use]
    pub fn completeness(self, completeness: Completeness) -> Self {
        Self { completeness, ..self }
    }

    /// Sets the namespace of the resources that have none.
    #[must_use]
    pub fn default_namespace(self, namespace: impl Into<String>) -> Self {
        Self { default_namespace: namespace.into(), ..self }
    }

    /// Lets [`read`](Self::read) use this many threads for one large text. The result does not depend on it.
    #[must_use]
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads, ..self }
    }

    /// Leaves the [fixes](Entry::fix) out, which are much of what a finding costs.
    #[must_use]
    pub fn without_fixes(self) -> Self {
        Self { has_fixes: false, ..self }
    }

    /// Silences rules, each given as a [`Rule`](crate::Rule) or by its name, which may be a [`CustomRule`]'s
    /// or [a pitfall's](Release::pitfalls).
    ///
    /// A document that could not be read then counts as skipped, never as valid.
    #[must_use]
    pub fn ignore(mut self, rules: impl IntoIterator<Item = impl ToString>) -> Self {
        self.ignored.extend(rules.into_iter().map(|rule| rule.to_string()));
        self
    }

    /// Adds a rule of your own. Several may share a name, such as one for each kind.
    #[must_use]
    pub fn rule(mut self, rule: CustomRule) -> Self {
        self.custom_rules.push(rule);
        self
    }

    /// Names your rules that look at other resources, and that an admission review therefore leaves out.
    pub fn rules_that_need_a_set(&self) -> impl Iterator<Item = &str> {
        self.custom_rules.iter().filter(|rule| rule.needs_set).map(CustomRule::name)
    }

    /// Reads and validates each document of a text.
    pub fn read<'a>(&self, name: impl Into<String>, source: Source<'a>, role: Role) -> Input<'a> {
        Input::read(self, name.into(), source, role.into())
    }

    /// Reads a kustomize patch whose `target` selects this kind. It may be a JSON patch, or name any kind itself.
    pub fn read_patch<'a>(&self, name: impl Into<String>, source: Source<'a>, target: Kind) -> Input<'a> {
        Input::read(self, name.into(), source, Manner { target: Some(target), ..Role::Fragment.into() })
    }

    /// Reads a kustomize base without its overlays, as a [fragment](Role::Fragment).
    ///
    /// It also gets those of the release's findings that rest on no key among `overlaid`, the words that the overlays have.
    pub fn read_base<'a>(
        &self,
        name: impl Into<String>,
        source: Source<'a>,
        overlaid: Arc<HashSet<String>>,
    ) -> Input<'a> {
        Input::read(self, name.into(), source, Manner { overlaid: Some(overlaid), ..Role::Fragment.into() })
    }

    /// Gives an input another text, under the same name and role.
    pub fn read_anew<'a>(&self, input: &mut Input<'a>, source: Source<'a>) {
        input.read_anew(self, source);
    }

    /// Reads another text under the same name and role as an input.
    pub fn read_like<'a>(&self, input: &Input<'_>, source: Source<'a>) -> Input<'a> {
        Input::read(self, input.name().to_owned(), source, input.manner.clone())
    }

    /// Reports on inputs that this checker has read. Of two resources that clash, the later is at fault.
    pub fn report<'a>(&self, inputs: impl IntoIterator<Item = &'a Input<'a>>) -> Report<'a> {
        self.report_on(inputs, |_| true)
    }

    /// Like [`report`](Self::report), with the findings and counts of only some of the inputs.
    ///
    /// The others are in the set all the same, so they can be referred to and clashed with.
    pub fn report_on<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a Input<'a>>,
        is_reported: impl Fn(&Input<'_>) -> bool,
    ) -> Report<'a> {
        assemble::report(self, &inputs.into_iter().collect::<Vec<_>>(), &is_reported)
    }

    /// Reads the wanted resources of an input again, for a rule that needs what no input holds.
    pub fn resources<'a>(
        &'a self,
        input: &'a Input<'a>,
        is_wanted: impl Fn(&ResourceId) -> bool,
    ) -> impl Iterator<Item = Resource<'a>> {
        resource::read_again(self, input, is_wanted)
    }

    /// Applies the wanted fixes to inputs that this checker has read, until none is left. It writes no file.
    ///
    /// ```
    /// use blanketops_contract::{check::{Checker, Role}, manifest::Source};
    ///
    /// let text = "apiVersion: networks.blanketops.dev/v1\nkind: Route\nspec: {contract: {tls_enabled: 'true'}}  # why\n";
    /// let checker = Checker::new();
    /// let mut inputs = [checker.read("route.yaml", Source::new(text), Role::Named)];
    ///
    /// assert_eq!(checker.fix(&mut inputs, |_, fix| fix.is_safe)[0].count, 2);
    /// assert!(inputs[0].text().ends_with("{tlsEnabled: true}}  # why\n"));
    /// ```
    pub fn fix(&self, inputs: &mut [Input<'_>], is_wanted: impl Fn(&Entry<'_>, &Fix) -> bool) -> Vec<Fixed> {
        fixing::until_none_is_left(self, inputs, &is_wanted)
    }
}

impl Default for Checker {
    fn default() -> Self {
        Self::new()
    }
}
