//! Any bytes get a report with true places, and whatever is read is written back as the same data.

#![no_main]

use blanketops_contract::{
    Version,
    check::{Checker, Role},
    delivery::Completeness,
    manifest::Source,
    text::is_unseen,
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let checker = Checker::new().completeness(Completeness::Complete);
    let inputs = [checker.read("input", Source::from_bytes(bytes.to_vec()), Role::Named)];
    let report = checker.report(&inputs);
    for entry in &report.entries {
        assert!(inputs[0].text().get(entry.place.location.bytes.clone()).is_some());
        assert!(!entry.violation.to_string().contains(is_unseen), "{:?}", entry.violation);
    }
    for environment in report.resources.environments() {
        assert!(environment.secrets().external_secrets.iter().all(|secret| secret.to_yaml().is_ok()));
    }

    let source = Source::from_bytes(bytes.to_vec());
    for mut document in source.documents().filter(|document| document.resource().is_some()) {
        let _dropped = document.convert_lossy(Version::V1);
        if let (Ok(yaml), Ok(value)) = (document.to_yaml(), document.to_value()) {
            let again = Source::new(&yaml);
            assert_eq!(again.documents().next().unwrap().to_value().as_ref(), Ok(&value), "{yaml}");
        }
        let _dropped = document.drop_unheld();
        assert!(document.problems().is_empty() && document.resource().unwrap().to_proto_json().is_ok());
    }
});
