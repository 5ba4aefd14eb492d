use std::io;

use blanketops_contract::{
    AnyResource, Kind, Rule, Timestamp,
    common::v1::EnvironmentPhase,
    delivery::{
        AdoptError, AsEnvironment, Completeness, Composition, ENVIRONMENT_LABEL, Finding, Health, Member,
        RemoteKey, ResourceId, ResourceSet, SecretsPlan, adopt,
        remote::{Commit, Entry, FetchError, Target},
    },
    environments::v1::{Deployment, Environment, EnvironmentStatus},
    manifest,
};

use crate::{Outcome, SHOP};

pub fn compose() -> Outcome {
    let resources: Vec<AnyResource> = manifest::all_from_str(SHOP)?;
    let mut set: ResourceSet = resources.iter().collect();
    let environment: Environment = manifest::all_from_str(SHOP)?.remove(0);
    let named: Vec<ResourceId> = environment.members();
    assert!(environment.composes(&resources[0]));

    let composition: Composition<'_> = set.compose(&environment);
    let members: &[Member<'_>] = composition.members();
    assert_eq!(
        (members[0].id(), members[0].health(), members[0].detail()),
        (&named[0], Health::Pending, None)
    );
    assert_eq!(composition.held_back_by().count(), composition.removed_by_deletion().len());
    let status: EnvironmentStatus = composition.status(None, Timestamp::default());
    assert_eq!((status.phase(), composition.phase()), (EnvironmentPhase::Pending, EnvironmentPhase::Pending));

    let plan: SecretsPlan = composition.secrets();
    let missing: Vec<&RemoteKey> = plan.missing(|name: &str| name.contains("/git/")).collect();
    let path: &'static str = missing[0].path;
    assert_eq!((&*plan.store, path), ("blanketops-environments-aws", "/blanketops/registry/config"));
    assert!(plan.external_secrets[0].to_yaml()?.contains(&plan.external_secrets[0].name));

    set.insert(&environment);
    let findings: Vec<Finding> = set.check(Completeness::Complete);
    assert_eq!((findings[0].violation.rule, findings[0].position), (Rule::DuplicateResource, 9));
    assert_eq!(set.id(9).map(ResourceId::kind), Some(Kind::Environment));
    Ok(())
}

struct Empty;

impl Commit for Empty {
    fn open(&mut self, _: &str) -> io::Result<Entry> {
        Ok(Entry::Missing)
    }
}

pub fn adopt_and_fetch() -> Outcome {
    let mut environment: Environment = manifest::all_from_str(SHOP)?.remove(0);
    let mut deployment: Deployment = manifest::all_from_str(SHOP)?.remove(0);
    assert_eq!(adopt(&environment, &mut deployment), Err(AdoptError::NoUid));
    environment.metadata_mut().uid = "6f1c".into();
    assert_eq!(adopt(&environment, &mut deployment), Ok(true));
    assert_eq!(deployment.metadata().labels[ENVIRONMENT_LABEL], "shop-main");

    let target: Target = Target::of(&deployment).ok_or("no target")?;
    assert_eq!((target.url().is_empty(), target.git_ref()), (false, Some("main")));
    assert_eq!(target.judge(&mut Empty).map(|violation| violation.rule), Some(Rule::InvalidManifests));
    assert_eq!(target.unreachable(&FetchError::NoSuchRef).rule, Rule::UnreachableRepository);
    Ok(())
}
