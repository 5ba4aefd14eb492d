//! Holds a manifest, as it is written, to a release's facts.

use std::{borrow::Cow, collections::BTreeSet, sync::LazyLock};

use super::{
    Release, Releases, TYPE_LABEL,
    generated::{Caveat, Generates},
    sensor, spellings,
    table::{Between, Evidence, Fact, FactPlace, When},
};
use crate::{
    diagnostic::{
        FieldPath, Rule, Severity, Trail, Violation,
        text::{bounded, one_of, printable},
    },
    model::relative_path::resolve_dots,
    model::resource::Kind,
    syntax::Node,
};

/// For each kind, the refusals, ignored fields and labels that every known release has.
static COMMON: LazyLock<Vec<Vec<&Fact>>> = LazyLock::new(|| {
    let is_common = |fact: &&Fact| {
        matches!(fact.rule, Rule::PlatformRefuses | Rule::PlatformIgnores | Rule::EnvironmentLabel)
            && Release::ALL.iter().all(|release| release.facts().any(|own| own == *fact))
    };
    let common = Release::ALL[0].facts().filter(is_common);
    Kind::ALL.iter().map(|kind| common.clone().filter(|fact| fact.kinds.contains(kind)).collect()).collect()
});

impl Release {
    /// Returns the name of each pitfall of any release, once. Such a name silences that pitfall alone.
    pub fn pitfalls() -> impl Iterator<Item = &'static str> + Clone {
        let facts = Self::ALL.iter().flat_map(|release| release.facts());
        Vec::from_iter(BTreeSet::from_iter(facts.filter_map(|fact| fact.pitfall))).into_iter()
    }

    pub(crate) fn facts(self) -> impl Iterator<Item = &'static Fact> + Clone {
        self.0.facts.iter().copied().flatten()
    }

    /// Why its controller generates nothing for the manifest of a resource, if it does not.
    pub(crate) fn why_it_stops(self, kind: Kind, manifest: &Node<'_>) -> Option<String> {
        let written = Written::of(manifest)?;
        let holds = |fact: &&Fact| {
            fact.stops && fact.kinds.contains(&kind) && fact.when.iter().all(|&when| written.has(when))
        };
        self.facts().find(holds).map(|fact| written.fill_in(fact.outcome))
    }

    /// The objects that it generates for the manifest of a resource.
    pub(crate) fn generates(self, kind: Kind, manifest: &Node<'_>) -> Vec<&'static Generates> {
        let Some(written) = Written::of(manifest) else { return Vec::new() };
        let of_kind = self.0.generates.iter().copied().flatten().filter(|row| row.source == kind);
        of_kind.filter(|row| row.when.iter().all(|&when| written.has(when))).collect()
    }

    pub(crate) fn caveats(self) -> impl Iterator<Item = &'static Caveat> {
        self.0.caveats.iter().copied().flatten()
    }
}

impl Releases {
    /// The facts about a kind that pass a test, each with the releases that have it. Facts with one outcome count once.
    pub(crate) fn facts_where(self, kind: Kind, holds: impl Fn(&Fact) -> bool) -> Vec<(&'static Fact, Self)> {
        let mut found: Vec<(&Fact, Self)> = Vec::new();
        let mut add = |fact: &'static Fact, holders: Self| {
            if !holds(fact) {
                return;
            }
            match found.iter_mut().find(|(earlier, _)| earlier.outcome == fact.outcome) {
                Some((_, earlier)) if *earlier != holders => {
                    *earlier = earlier.named().chain(holders.named()).collect()
                }
                Some(_) => {}
                None => found.push((fact, holders)),
            }
        };
        if self == Self::UNKNOWN {
            COMMON[kind as usize].iter().for_each(|fact| add(fact, self));
        }
        for release in self.named() {
            let holders = release.into();
            release.facts().filter(|fact| fact.kinds.contains(&kind)).for_each(|fact| add(fact, holders));
        }
        found
    }

    /// What they would do with the manifest of a resource. Nothing is said that rests on an uncertain field.
    pub(crate) fn judge(
        self,
        kind: Kind,
        manifest: &Node<'_>,
        is_uncertain: &dyn Fn(When) -> bool,
    ) -> Vec<Violation> {
        self.judge_by(&|_| true, kind, manifest, is_uncertain)
    }

    /// Like [`judge`](Self::judge), for some rules. Wording a violation costs more than finding it.
    pub(crate) fn judge_by(
        self,
        is_wanted: &dyn Fn(Rule) -> bool,
        kind: Kind,
        manifest: &Node<'_>,
        is_uncertain: &dyn Fn(When) -> bool,
    ) -> Vec<Violation> {
        let Some(written) = Written::of(manifest) else { return Vec::new() };
        let holding = self.facts_where(kind, |fact| {
            fact.when.iter().all(|&when| written.has(when))
                && is_wanted(fact.rule)
                && !fact.when.iter().any(|&when| is_uncertain(when))
        });
        holding
            .into_iter()
            .map(|(fact, holders)| {
                holders.violation(fact, |text| written.fill_in(&self.advice(text, holders)))
            })
            .collect()
    }

    /// Names these releases in advice about a spelling. If only some `holders` want it, a rename would upset the others.
    fn advice<'t>(self, text: &'t str, holders: Self) -> Cow<'t, str> {
        const CONVERT: &str = "`blanketops convert --platform`";
        if !text.contains(CONVERT) || self == Self::UNKNOWN {
            return text.into();
        }
        let flags: String = self.named().map(|release| format!(" --platform {release}")).collect();
        let command = format!("`blanketops convert --in-place{flags} PATH`");
        if holders == self {
            return text.replace(CONVERT, &command).into();
        }
        format!("write both spellings, since your releases read different ones. {command} does that").into()
    }

    /// The violation for a state that a set has found in a resource of a kind, if it is one to them.
    pub(crate) fn violation_between(self, kind: Kind, state: Between) -> Option<Violation> {
        let (fact, holders) = self.facts_where(kind, |fact| fact.when == [When::InSet(state)]).pop()?;
        Some(holders.violation(fact, str::to_owned))
    }

    /// Whether a field of the contract has no effect on any of them, whatever else is set.
    pub(crate) fn ignore(self, kind: Kind, path: &'static str) -> bool {
        let says_so = |fact: &Fact| fact.rule == Rule::PlatformIgnores && fact.at == FactPlace::Field(path);
        self.facts_where(kind, says_so).iter().any(|(_, holders)| *holders == self)
    }

    pub(crate) fn violation(self, fact: &Fact, fill_in: impl Fn(&str) -> String) -> Violation {
        let message = format!("on {self}, {}", fill_in(fact.outcome));
        let mut violation = Violation::new(fact.rule, fact.at.path(), message);
        violation.pitfall = fact.pitfall;
        // The platform's published examples are valid by the contract, and must pass while no release is named.
        violation.severity = if self == Self::UNKNOWN {
            Severity::Warning
        } else {
            fact.severity.unwrap_or(violation.severity)
        };
        let violation = if fact.rule == Rule::PlatformIgnores { violation.on_key() } else { violation };
        let alone = fact.pitfall.map(|name| format!(". To accept just this pitfall, ignore `{name}`"));
        let help =
            format!("{}. {}{}", fill_in(fact.instead), fact.evidence.sentence(), alone.unwrap_or_default());
        violation.with_help(help)
    }
}

impl Evidence {
    pub(super) fn sentence(self) -> String {
        match self {
            Self::Run => "This was seen by running the resolver".to_owned(),
            Self::Read(source) => format!("This was read in {source}, and not run"),
        }
    }
}

impl When {
    /// The field that it looks at.
    pub(crate) fn path(self) -> FieldPath {
        match self {
            Self::Set(path)
            | Self::Unset(path)
            | Self::Present(path)
            | Self::Absent(path)
            | Self::Blank(path)
            | Self::Null(path)
            | Self::Is(path, _)
            | Self::IsNot(path, _)
            | Self::Differ(path, _)
            | Self::Unless(path, _)
            | Self::Has(path, _)
            | Self::LongerThan(path, _)
            | Self::IsNotTheName(path)
            | Self::IsNotTheOverlay(path) => FieldPath::in_contract(path),
            Self::NameIsNoLabel | Self::NameBeginsWithADigit => FactPlace::Name.path(),
            Self::LacksLabel(key) => FactPlace::Label(key).path(),
            Self::VersionIsNot(_) => FactPlace::ApiVersion.path(),
            Self::InSet(_) | Self::IsNotTheSensors => FieldPath::default(),
        }
    }

    pub(crate) fn rests_on_absence(self) -> bool {
        matches!(self, Self::Unset(_) | Self::Absent(_) | Self::LacksLabel(_))
    }
}

impl FactPlace {
    pub(crate) fn path(self) -> FieldPath {
        match self {
            Self::Field(path) => FieldPath::in_contract(path),
            Self::Label(key) => Trail::Root.field("metadata").field("labels").key(key).to_path(),
            Self::Name => FieldPath::dotted("metadata.name"),
            Self::ApiVersion => FieldPath::dotted("apiVersion"),
        }
    }
}

#[derive(Clone, Copy)]
struct Written<'t, 'a> {
    manifest: &'t Node<'a>,
    contract: &'t Node<'a>,
}

impl<'t, 'a> Written<'t, 'a> {
    /// A resource without a contract has had its violation.
    fn of(manifest: &'t Node<'a>) -> Option<Self> {
        Some(Self { manifest, contract: manifest.at("spec.contract").filter(|contract| contract.is_map())? })
    }

    fn has(self, when: When) -> bool {
        let value = |path| self.contract.at(path);
        let text = |path| value(path).and_then(Node::value_text);
        let name = || self.manifest.at("metadata.name").and_then(Node::as_text);
        match when {
            When::Set(path) => value(path).is_some_and(|value| !value.is_vacant()),
            When::Unset(path) => value(path).map_or_else(|| self.has_room_for(path), Node::is_vacant),
            When::Present(path) => value(path).is_some(),
            When::Absent(path) => value(path).is_none() && self.has_room_for(path),
            When::Blank(path) => {
                value(path).is_some_and(|value| value.is_null() || value.as_text() == Some(""))
            }
            When::Null(path) => value(path).is_some_and(Node::is_null),
            When::Is(path, wanted) => text(path) == Some(wanted),
            When::IsNot(path, other) => text(path).is_some_and(|text| !text.is_empty() && text != other),
            When::Differ(one, other) => text(one).zip(text(other)).is_some_and(|(one, other)| one != other),
            When::Unless(path, other) => text(path) != Some(other),
            When::Has(path, character) => text(path).is_some_and(|text| text.contains(character)),
            When::LongerThan(path, length) => text(path).is_some_and(|text| text.len() > length),
            When::IsNotTheName(path) => text(path).zip(name()).is_some_and(|(text, name)| text != name),
            When::NameIsNoLabel => name().is_some_and(|name| name.contains('.') || name.len() > 63),
            When::NameBeginsWithADigit => {
                name().is_some_and(|name| name.starts_with(|c: char| c.is_ascii_digit()))
            }
            When::LacksLabel(key) => self.label(key).is_none_or(Node::is_vacant),
            When::IsNotTheSensors => {
                let namespace = self.manifest.at("metadata.namespace").and_then(Node::as_text);
                namespace != Some(sensor::NAMESPACE) || self.label(sensor::LABEL).is_none_or(Node::is_vacant)
            }
            When::VersionIsNot(version) => {
                self.manifest.text_at("apiVersion").and_then(|text| text.rsplit('/').next()) != Some(version)
            }
            When::IsNotTheOverlay(path) => {
                let folder = text(path).filter(|path| !path.is_empty()).and_then(resolve_dots);
                folder
                    .zip(self.label(TYPE_LABEL).and_then(Node::as_text))
                    .is_some_and(|(folder, overlay)| !is_overlay(&folder, overlay))
            }
            When::InSet(_) => false,
        }
    }

    /// A parent of the wrong type has had its violation, and nothing counts as missing from it.
    fn has_room_for(self, path: &str) -> bool {
        let parent = path.rsplit_once('.').and_then(|(parent, _)| self.contract.at(parent));
        parent.is_none_or(|parent| parent.is_map() || parent.is_null())
    }

    fn label(self, key: &str) -> Option<&'t Node<'a>> {
        self.manifest.at("metadata.labels")?.get(key)
    }

    fn fill_in(self, text: &str) -> String {
        let values = [
            ("{name}", self.manifest.at("metadata.name")),
            ("{gitOwner}", self.contract.get("gitOwner")),
            ("{type}", self.label(TYPE_LABEL)),
        ];
        values.into_iter().filter(|(mark, _)| text.contains(mark)).fold(
            text.to_owned(),
            |text, (mark, value)| {
                text.replace(mark, &printable(&bounded(value.and_then(Node::scalar_text).unwrap_or("…"))))
            },
        )
    }
}

/// Whether a folder, without `.` and `..`, is the one that the controller writes for a type label.
fn is_overlay(folder: &str, type_label: &str) -> bool {
    folder.strip_prefix("overlays/") == Some(type_label)
}

/// Without a release, tells the writer of a release's own key that it is no plain mistake.
pub fn name_the_releases(kind: Kind, violations: &mut [Violation]) {
    for violation in
        violations.iter_mut().filter(|found| matches!(found.rule, Rule::UnknownField | Rule::DeprecatedField))
    {
        let Some(spelling) =
            spellings::of(kind).find(|spelling| violation.path == FieldPath::in_contract(spelling.other))
        else {
            continue;
        };
        let readers =
            Release::ALL.iter().filter(|release| release.reads_other(spelling)).map(|release| release.name());
        violation.remedy = None;
        violation.help = Some(format!(
            "the contract's name for it is `{}`, but the platform's release {} reads only this key: name yours with `--platform`",
            spelling.contract,
            one_of(readers),
        ));
    }
}
