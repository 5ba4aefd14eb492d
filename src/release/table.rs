//! The terms in which a release is described. Paths begin at `spec.contract`.

use super::generated::{Caveat, Generates};
use crate::{
    diagnostic::{Rule, Severity},
    model::resource::Kind,
};

pub struct Table {
    pub name: &'static str,
    pub description: &'static str,
    /// Groups of facts, so that releases can share them.
    pub facts: &'static [&'static [Fact]],
    /// The fields that it reads under their other spelling. It reads the rest under the contract's.
    pub other_spellings: &'static [&'static [Spelling]],
    /// The fields whose default it lacks, so that a manifest has to write it out.
    pub lacks_defaults: &'static [(Kind, &'static str)],
    pub conventions: &'static Conventions,
    /// Groups of the objects that its controller generates.
    pub generates: &'static [&'static [Generates]],
    /// What a plan says about the effects that each applies to.
    pub caveats: &'static [&'static [Caveat]],
}

/// A state of a manifest, as it is written, and what comes of it.
#[derive(PartialEq)]
pub struct Fact {
    pub kinds: &'static [Kind],
    pub rule: Rule,
    /// The name by which a pitfall is silenced alone. Settings hold it, so it never changes.
    pub pitfall: Option<&'static str>,
    /// Unless it is the rule's own.
    pub severity: Option<Severity>,
    pub at: FactPlace,
    pub when: &'static [When],
    /// Whether the controller then generates nothing for the resource.
    pub stops: bool,
    pub evidence: Evidence,
    /// The state and its consequence. `{name}`, `{gitOwner}` and `{type}` stand for the resource's own.
    pub outcome: &'static str,
    /// What to write instead.
    pub instead: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FactPlace {
    Field(&'static str),
    Label(&'static str),
    Name,
    ApiVersion,
}

/// A blank value is `null` or `""`. A release sees the difference between that and a key which is not there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    /// It is neither absent, blank nor an empty list.
    Set(&'static str),
    Unset(&'static str),
    Present(&'static str),
    Absent(&'static str),
    Blank(&'static str),
    Null(&'static str),
    Is(&'static str, &'static str),
    /// It is set, to something else.
    IsNot(&'static str, &'static str),
    /// Both are set, to different texts.
    Differ(&'static str, &'static str),
    /// It is absent, or is anything else.
    Unless(&'static str, &'static str),
    Has(&'static str, char),
    LongerThan(&'static str, usize),
    /// It is set, to something else than the resource's name.
    IsNotTheName(&'static str),
    /// The resource's name has a dot, or more than 63 characters.
    NameIsNoLabel,
    NameBeginsWithADigit,
    LacksLabel(&'static str),
    /// The platform's sensor has not written it.
    IsNotTheSensors,
    VersionIsNot(&'static str),
    /// It is set, and is not the folder `overlays/` and the type label.
    IsNotTheOverlay(&'static str),
    /// Only a set of resources can tell.
    InSet(Between),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Between {
    /// The resource's label names another Environment than the one that composes it, or none that exists.
    LabelNamesAnother,
    /// A Route's unit listens on another port than the Ingress targets.
    UnitOnAnotherPort,
    /// An earlier Route of the namespace has this one's host.
    SharedHost,
    /// An earlier Route of the namespace has another host, which gives the same name for an Ingress.
    SharedIngress,
    /// An earlier Domain of another namespace has this one's host.
    SharedClaim,
    /// No `custom` Domain of the namespace has the host of a Route with TLS.
    NoCertificate,
    /// No Deployment lists a Route's unit.
    UnitNotDeployed,
    /// An earlier Deployment lists this one's unit.
    SharedUnit,
    /// An earlier GitRepository of another namespace has this one's name.
    SharedRepository,
    /// An earlier GitHubEvent is for another repository or type of event.
    SharedEventSource,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Evidence {
    /// The release's resolver was run on such a resource.
    Run,
    /// It was read in this, and not run.
    Read(&'static str),
}

/// Two spellings of one field.
#[derive(PartialEq)]
pub struct Spelling {
    pub kind: Kind,
    pub contract: &'static str,
    pub other: &'static str,
    pub form: Form,
}

/// How the other spelling holds the value.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Same,
    /// As `{name, key}`, where the contract has the name alone and means this key.
    NameAndKey(&'static str),
    /// With a `ref` that is a mapping of `branch`, `tag` or `commit`, where the contract's is a string.
    TypedRef,
}

/// How the controller names what is outside the resources' contracts.
pub struct Conventions {
    /// The path of each [`SecretKey`], in that order.
    pub secret_paths: [&'static str; 7],
    /// What stands for a path's first segment in Azure's names.
    pub azure_root: &'static str,
    /// The property of a backend's entry that holds the secret.
    pub secret_property: Option<&'static str>,
    /// Whether it asks for a path with slashes even where the backend can hold none.
    pub always_asks_with_slashes: bool,
    /// The types of the conditions that mean each health, beside those that are named after their kind.
    pub degraded_conditions: &'static [&'static str],
    pub pending_conditions: &'static [&'static str],
    pub ready_conditions: &'static [&'static str],
}

/// What the platform keeps in the secret backend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretKey {
    PrivateKey,
    PublicKey,
    KnownHosts,
    Registry,
    Webhook,
    CrossplaneToken,
    ApiToken,
}

impl SecretKey {
    pub const ALL: [Self; 7] = [
        Self::PrivateKey,
        Self::PublicKey,
        Self::KnownHosts,
        Self::Registry,
        Self::Webhook,
        Self::CrossplaneToken,
        Self::ApiToken,
    ];
}
