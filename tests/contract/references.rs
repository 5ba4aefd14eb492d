//! Walking from one resource to another.

use blanketops_contract::{
    Kind, Version,
    delivery::{Catalog, Health, ImageError, ResourceId, references},
    environments::{v1, v1alpha1},
    events::v1::GitHubEvent,
    testing::{application, sample},
};
use testkit::shop;

use crate::support::resources;

#[test]
fn references_lead_both_ways() {
    let catalog = Catalog::from_iter(application(Version::V1beta1));
    let unit = ResourceId::new(Kind::ServiceUnit, "dev", "shop-api");
    let referrers: Vec<_> = catalog
        .referrers(&unit)
        .iter()
        .map(|found| format!("{} {}", found.source.kind(), found.path))
        .collect();
    assert_eq!(
        referrers,
        [
            "Deployment spec.contract.serviceUnits[0]",
            "Environment spec.contract.serviceUnits[0].name",
            "Route spec.contract.serviceUnitRef.name"
        ]
    );
    assert_eq!(catalog.environments_of(&unit), [ResourceId::of(&sample::<v1::Environment>())]);
    assert!(
        references(&sample::<v1::Environment>()).iter().all(|reference| catalog.contains(&reference.target))
    );
    assert_eq!(catalog.get::<v1::ServiceUnit>(&unit).as_deref(), Some(&sample()));
    assert_eq!((catalog.get::<v1::Build>(&unit), catalog.all::<v1alpha1::Build>().count()), (None, 1));
}

#[test]
fn a_reference_may_lack_a_namespace_or_reach_into_any() {
    let text = shop(
        "build",
        &[("  namespace: dev\n", ""), ("    timeout", "    githubEvent: shop-push\n    timeout")],
    ) + "---\n"
        + &shop("githubevent", &[]);
    let resources = resources(&text);
    let catalog = Catalog::from_iter(&resources);
    assert!(catalog.contains(&ResourceId::of(&resources[0])));
    assert!(catalog.follow::<GitHubEvent>(&references(&resources[0])[0]).is_some());
    assert_eq!(catalog.referrers(&ResourceId::of(&resources[1]))[0].source.namespace(), "default");
}

#[test]
fn a_units_image_comes_through_its_build() {
    let (unit, planned) = (sample::<v1::ServiceUnit>(), "registry.example.com/example-org/shop:main");
    let image = |status: &str| {
        Catalog::from_iter(resources(&format!("{}status: {{{status}}}", shop("build", &[])))).image_of(&unit)
    };
    assert_eq!(image("phase: Running, image: earlier").unwrap(), "earlier");
    assert_eq!(image("phase: Succeeded").unwrap(), planned);
    assert!(
        matches!(image("phase: Failed"), Err(ImageError::NotBuilt { health: Health::Failed, image, .. }) if image == planned)
    );
    assert!(matches!(Catalog::new().image_of(&unit), Err(ImageError::NoSuchBuild(_))));

    let fixed = shop(
        "serviceunit",
        &[("type: build\n    buildRef:\n      name: shop-build", "type: static\n    image: web")],
    );
    assert_eq!(Catalog::new().image_of(&resources(&fixed)[0]).unwrap(), "web");
    assert_eq!(Catalog::new().image_of(&sample::<v1::Build>()), Err(ImageError::NoSource));
}
