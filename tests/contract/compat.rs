//! What each release wrote must always open, whole.

use std::{collections::BTreeSet, fs};

use blanketops_contract::manifest::Source;
use testkit::Sample;

/// The data in a text, or the bytes. A later release may lay text out differently.
fn data(encoding: &str, bytes: Vec<u8>) -> serde_json::Value {
    match encoding {
        "binpb" => bytes.into(),
        _ => Source::from_bytes(bytes).documents().next().unwrap().to_value().unwrap(),
    }
}

#[test]
fn every_stored_copy_opens_whole() {
    for release in testkit::releases() {
        let copies = testkit::stored_copies(&release);
        let type_names: BTreeSet<_> = copies.keys().map(|name| name.rsplit_once('.').unwrap().0).collect();
        assert!(type_names.len() >= 29, "{} has lost copies", release.display());
        for type_name in &type_names {
            let samples = Sample::ENCODINGS.map(|encoding| {
                let path = &copies[&format!("{type_name}.{encoding}")];
                let stored = fs::read(path).unwrap();
                let sample = Sample::read(type_name, encoding, &stored)
                    .unwrap_or_else(|error| panic!("{path:?}: {error}"));
                assert_eq!(
                    data(encoding, sample.write(encoding).unwrap()),
                    data(encoding, stored),
                    "{path:?}"
                );
                sample
            });
            assert!(
                samples.iter().all(|sample| *sample == samples[0]),
                "{type_name}: the encodings disagree"
            );
        }
    }
}
