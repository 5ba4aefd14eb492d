//! Finds the resources whose findings a change can alter, without applying a rule to the whole set.
//!
//! It may name too many, and must not name too few. A property test holds it to the rules.

use std::collections::BTreeSet;

use super::{ResourceId, ResourceSet, ResourceSummary, summary::Facts};
use crate::model::resource::Kind;

/// Something that resources can clash over, such as a host or the name of a Secret.
struct Stake {
    topic: ResourceId,
    /// What the resource wants of it, if those that want the same get along.
    side: Option<ResourceId>,
}

impl Stake {
    /// The kind only keeps the topics of different rules apart.
    fn new(kind: Kind, namespace: &str, topic: &str) -> Self {
        Self { topic: ResourceId::new(kind, namespace, topic), side: None }
    }

    fn wanting(self, side: &str) -> Self {
        let side = format!("{side}\n{}", self.topic.name());
        Self { side: Some(ResourceId::new(self.topic.kind(), self.topic.namespace(), &side)), ..self }
    }

    fn store_of(environment: &ResourceSummary) -> Option<Self> {
        let store = environment.environment()?.store();
        Some(Self::new(Kind::Package, environment.id.namespace(), "store").wanting(&store))
    }

    fn secrets_of(consumer: &ResourceSummary) -> impl Iterator<Item = Self> {
        let from_the_namespace = consumer.secrets.iter().filter(|request| request.is_named_by_consumer());
        from_the_namespace.map(|request| {
            Self::new(Kind::Build, consumer.id.namespace(), &request.name)
                .wanting(&request.content.describe())
        })
    }
}

/// What a resource wants that another may want too, Secrets aside.
fn stakes(summary: &ResourceSummary) -> Vec<Stake> {
    let namespace = summary.id.namespace();
    // The platform names a Route's objects after its host, with dashes for dots.
    let host_in_namespace = |host: &str| Stake::new(Kind::Route, namespace, &host.replace('.', "-"));
    match &summary.facts {
        Facts::Route { host, .. } => vec![host_in_namespace(host)],
        Facts::Domain { host, .. } => vec![host_in_namespace(host), Stake::new(Kind::Domain, "", host)],
        Facts::Environment(facts) => {
            vec![Stake::new(Kind::Environment, namespace, &facts.identity.join("\n"))]
        }
        Facts::GitRepository { .. } => vec![Stake::new(Kind::GitRepository, "", summary.id.name())],
        Facts::GitHubEvent { repository, event } => {
            vec![Stake::new(Kind::GitHubEvent, "", "source").wanting(&format!("{event} {repository}"))]
        }
        _ => Vec::new(),
    }
}

/// The keys under which the index of stakes files a resource.
pub fn keys(summary: &ResourceSummary) -> Vec<ResourceId> {
    let all = stakes(summary).into_iter().chain(Stake::secrets_of(summary)).chain(Stake::store_of(summary));
    let mut keys: Vec<_> = all.flat_map(|stake| [Some(stake.topic), stake.side]).flatten().collect();
    if let Facts::GitHubEvent { repository, .. } = &summary.facts {
        keys.push(events_of(repository));
    }
    keys
}

fn events_of(repository: &str) -> ResourceId {
    ResourceId::new(Kind::GitHubEvent, "of", repository)
}

impl ResourceSet {
    /// The resources whose findings rest on these, other than by referring to them.
    pub(crate) fn neighbours<'i>(
        &self,
        ids: impl IntoIterator<Item = &'i ResourceId>,
    ) -> BTreeSet<ResourceId> {
        let mut search =
            Search { set: self, found: BTreeSet::new(), topics: BTreeSet::new(), in_doubt: BTreeSet::new() };
        for position in ids.into_iter().filter_map(|id| self.look_up(id)) {
            search.around(&self.summaries[position]);
        }
        let filed = search.topics.iter().flat_map(|topic| self.stakes.get(self, topic));
        search.found.extend(filed.map(|(position, _)| self.summaries[position].id.clone()));
        if !search.in_doubt.is_empty() {
            // An event's repository may be in any namespace.
            let may_be_excused =
                |id: &&ResourceId| search.in_doubt.contains(id.namespace()) || id.kind == Kind::GitHubEvent;
            search.found.extend(self.ids().filter(may_be_excused).cloned());
        }
        search.found
    }
}

struct Search<'a> {
    set: &'a ResourceSet,
    found: BTreeSet<ResourceId>,
    /// Everyone who is filed under one of these is a neighbour too.
    topics: BTreeSet<ResourceId>,
    /// The namespaces in which any resource may be one.
    in_doubt: BTreeSet<&'a str>,
}

impl<'a> Search<'a> {
    fn around(&mut self, changed: &'a ResourceSummary) {
        let set = self.set;
        let contested = stakes(changed).into_iter().filter(|stake| is_contested(set, stake));
        self.topics.extend(contested.map(|stake| stake.topic));
        self.secrets(changed);
        if let Facts::GitRepository { repository, .. } = &changed.facts {
            self.topics.insert(events_of(repository));
        }
        // Only one Environment may compose a resource, and only one Deployment may list a unit.
        if matches!(changed.id.kind, Kind::Environment | Kind::Deployment) {
            for target in changed.targets() {
                self.found.extend(set.referrers(target).into_iter().map(|reference| reference.source));
            }
        }
        if changed.id.kind == Kind::Environment {
            let named = changed.targets().filter_map(|id| set.find(id)).map(|(_, member)| member);
            for member in named.chain(set.labelled(&changed.id)) {
                self.found.insert(member.id.clone());
                self.secrets(member);
            }
        }
        if silences_findings(changed) {
            self.in_doubt.insert(changed.id.namespace());
        }
    }

    /// Many resources share a Secret in peace. They clash only if its content or their store differs.
    fn secrets(&mut self, consumer: &ResourceSummary) {
        let set = self.set;
        let stores = Stake::new(Kind::Package, consumer.id.namespace(), "store");
        let any_store = set.stakes.any(set, &stores.topic).and_then(Stake::store_of);
        let stores_differ = any_store.is_some_and(|store| is_contested(set, &store));
        let contested = Stake::secrets_of(consumer).filter(|stake| stores_differ || is_contested(set, stake));
        self.topics.extend(contested.map(|stake| stake.topic));
    }
}

fn is_contested(set: &ResourceSet, stake: &Stake) -> bool {
    let in_agreement = stake.side.as_ref().map_or(1, |side| set.stakes.count(set, side));
    set.stakes.count(set, &stake.topic) > in_agreement
}

/// A value that could not be read might be the one that another resource lacks, so some rules then say nothing.
fn silences_findings(summary: &ResourceSummary) -> bool {
    match &summary.facts {
        Facts::Environment(facts) => {
            facts.has_gaps || summary.references.iter().any(|link| !link.is_well_formed)
        }
        Facts::Domain { host, .. } => host.is_empty(),
        Facts::GitRepository { repository, .. } => repository.is_empty(),
        _ => false,
    }
}
