use blanketops_contract::{
    Timestamp,
    common::v1::{Condition, ConditionStatus, EnvironmentPhase},
    delivery::{Health, ResourceSet},
    environments::v1::{Environment, EnvironmentStatus},
    manifest,
};
use proptest::{prelude::*, sample::select};
use testkit::{SHOP, shop};

use crate::support::{resources, seeded};

fn environment() -> Environment {
    manifest::from_str(&shop("environment", &[])).unwrap()
}

/// The shop's members, all Ready but for these. An empty status removes a member.
fn members(statuses: &[(&str, &str)]) -> ResourceSet {
    let member = |kind: &str| {
        let ready = match kind {
            "gitrepository" => "ready: true",
            "build" => "phase: Succeeded",
            _ => "phase: Ready",
        };
        let status = statuses.iter().find(|(name, _)| *name == kind).map_or(ready, |(_, status)| status);
        if status.is_empty() {
            Vec::new()
        } else {
            resources(&format!("{}status: {{{status}}}", shop(kind, &[])))
        }
    };
    SHOP.into_iter().flat_map(member).collect()
}

fn at(seconds: i64) -> Timestamp {
    Timestamp { seconds, nanos: 0 }
}

/// Conditions from words such as `Ready=False/BuildError@5`: the type, status, reason and minute.
fn conditions(words: &str) -> String {
    let condition = |word: &str| {
        let parts: Vec<_> = word.split(['=', '/', '@']).collect();
        let [name, status, reason, minute] = parts[..] else { panic!("{word}") };
        format!(
            "{{type: {name}, status: '{status}', reason: {reason}, lastTransitionTime: '2026-03-01T10:0{minute}:00Z'}}"
        )
    };
    format!("conditions: [{}]", words.split(' ').map(condition).collect::<Vec<_>>().join(", "))
}

#[test]
fn health_follows_the_phase_or_the_newest_condition() {
    use Health::{Degraded, Failed, Pending, Ready};
    for (kind, status, expected) in [
        ("package", "phase: Disabled".to_owned(), Ready),
        ("build", "phase: Cancelled".to_owned(), Failed),
        ("build", format!("phase: Paused, {}", conditions("BuildSuccess=True/Done@1")), Pending),
        ("domain", "phase: Ready, tlsStatus: Failed".to_owned(), Degraded),
        (
            "deployment",
            "phase: Ready, serviceUnitStatuses: [{name: a, phase: Deploying}]".to_owned(),
            Degraded,
        ),
        ("gitrepository", "ready: false".to_owned(), Pending),
        ("gitrepository", format!("ready: false, {}", conditions("Ready=False/AuthError@1")), Failed),
        ("build", conditions("BuildReady=True/Sent@1"), Pending),
        ("build", conditions("BuildReady=True/Sent@1 BuildFailed=False/Step@2"), Failed),
        ("build", conditions("BuildSuccess=True/Done@3 BuildFailed=False/Step@2"), Ready),
        ("build", conditions("BuildSuccess=True/Done@2 BuildFailed=False/Step@2"), Failed),
        ("build", conditions("Succeeded=True/Done@1 Archived=True/Old@9"), Ready),
        ("route", conditions("RouteReady=True/Up@1 RouteDegraded=False/Slow@2"), Degraded),
        ("route", conditions("RouteReady=True/Up@1 RoutePending=True/Wait@2"), Pending),
        ("route", conditions("Ready=Unknown/SyncFailed@1"), Pending),
    ] {
        let set = members(&[(kind, &status)]);
        let composition = set.compose(&environment());
        let member =
            composition.members().iter().find(|member| member.id().kind().name().eq_ignore_ascii_case(kind));
        assert_eq!(member.unwrap().health(), expected, "{kind} {status}");
    }
}

#[test]
fn the_phase_is_the_first_that_fits() {
    use EnvironmentPhase::{Degraded, Failed, Pending, Ready};
    let degraded_route = ("route", "phase: Degraded");
    let cases: [(&[_], _, _); 6] = [
        (&[], Ready, "every member is Ready"),
        (&[("domain", "")], Pending, "Domain shop-domain is missing"),
        (&[degraded_route, ("build", "phase: Running")], Degraded, "Route shop-route is Degraded"),
        (
            &[degraded_route, ("deployment", "")],
            Pending,
            "Deployment shop-rollout is missing; Route shop-route is Degraded",
        ),
        (
            &[("domain", "phase: Ready, tlsStatus: Failed"), ("route", "")],
            Pending,
            "Route shop-route is missing; Domain shop-domain is Degraded",
        ),
        (&[degraded_route, ("package", "phase: Failed")], Failed, "Package shop-config is Failed"),
    ];
    for (statuses, phase, message) in cases {
        let status: EnvironmentStatus = members(statuses).compose(&environment()).status(None, at(0));
        assert_eq!((status.phase(), &*status.message, status.conditions.len()), (phase, message, 8));
    }
    assert_eq!(members(&[]).compose(&Environment::new("empty", Default::default())).phase(), Pending);
}

#[test]
fn only_what_changes_moves_and_what_others_wrote_stays() {
    let foreign = Condition { r#type: "Audited".into(), ..Default::default() };
    let stored =
        EnvironmentStatus { conditions: vec![foreign.clone()], contract: "{}".into(), ..Default::default() };
    let first = members(&[("build", "phase: Running")]).compose(&environment()).status(Some(&stored), at(1));

    let mut without_domain = environment();
    without_domain.contract_mut().domain = None;
    let second = members(&[("build", "phase: Failed"), ("route", "")])
        .compose(&without_domain)
        .status(Some(&first), at(2));
    let condition = |name| {
        let found = second.conditions.iter().find(|condition| condition.r#type == name)?;
        Some((found.status(), &*found.reason, found.last_transition_time?.seconds))
    };
    assert_eq!(condition("BuildReady"), Some((ConditionStatus::False, "Failed", 1)));
    assert_eq!(condition("RouteReady"), Some((ConditionStatus::False, "Missing", 2)));
    assert_eq!(condition("PackageReady"), Some((ConditionStatus::True, "Ready", 1)));
    assert_eq!(condition("DomainReady"), None);
    assert_eq!(
        (&second.conditions[0], &*second.contract, second.last_updated_at),
        (&foreign, "{}", Some(at(2)))
    );
}

fn statuses() -> impl Strategy<Value = Vec<(&'static str, &'static str)>> {
    let status = select(vec![
        "",
        "phase: Pending",
        "phase: Failed",
        "phase: Degraded",
        "tlsStatus: Failed",
        "message: m",
    ]);
    proptest::collection::vec((select(SHOP.to_vec()), status), 0..6)
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn aggregating_twice_gives_an_equal_status(earlier in statuses(), now in statuses()) {
        let previous: EnvironmentStatus = members(&earlier).compose(&environment()).status(None, at(1));
        let set = members(&now);
        let once = set.compose(&environment()).status(Some(&previous), at(2));
        prop_assert_eq!(&set.compose(&environment()).status(Some(&once), at(3)), &once);
        prop_assert!(once.conditions.iter().all(|condition| condition.reason.bytes().all(|c| c.is_ascii_alphabetic())));
    }
}
