//! Valid resources for your tests: one sample of each kind, and proptest strategies.
//!
//! ```
//! use blanketops_contract::{Validate, environments::v1::ServiceUnit, manifest, testing};
//!
//! let mut unit: ServiceUnit = testing::sample();
//! unit.contract_mut().size = Some(0);
//! assert!(unit.validate().is_err());
//!
//! proptest::proptest!(|(unit in testing::valid::<ServiceUnit>())| {
//!     assert_eq!(manifest::from_str::<ServiceUnit>(&manifest::to_yaml(&unit).unwrap()).unwrap(), unit);
//! });
//! ```

mod strategies;

pub use strategies::{valid, valid_resource};

use crate::{
    manifest,
    model::resource::{AnyResource, ContractKind, Version},
};

const SHOP: [&str; 9] = [
    include_str!("shop/build.yaml"),
    include_str!("shop/deployment.yaml"),
    include_str!("shop/domain.yaml"),
    include_str!("shop/environment.yaml"),
    include_str!("shop/githubevent.yaml"),
    include_str!("shop/gitrepository.yaml"),
    include_str!("shop/package.yaml"),
    include_str!("shop/route.yaml"),
    include_str!("shop/serviceunit.yaml"),
];

/// Returns one resource of each kind. Together they are a whole application, in the namespace `dev`.
///
/// ```
/// use blanketops_contract::{Version, delivery::{Completeness, ResourceSet}, testing};
///
/// let shop = ResourceSet::from_iter(testing::application(Version::V1));
/// assert_eq!(shop.check(Completeness::Complete), []);
/// ```
pub fn application(version: Version) -> Vec<AnyResource> {
    let read = |text| manifest::from_str::<AnyResource>(text).ok()?.to_version(version).ok();
    SHOP.map(|text| read(text).expect("a test reads the shop in every version")).into()
}

/// Returns the [`application`]'s resource of a kind.
///
/// ```
/// use blanketops_contract::{Validate, networks::v1::Route, testing};
///
/// testing::sample::<Route>().validate()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn sample<K: ContractKind>() -> K {
    let found = application(K::VERSION).into_iter().find_map(|resource| K::try_from(resource).ok());
    found.expect("the shop has every kind")
}
