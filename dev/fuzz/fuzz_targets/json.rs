//! The JSON reader takes what serde_json takes, and reads it as the same data.

#![no_main]

use blanketops_contract::{Validate, manifest, networks::v1::Route};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A free-form field hands its text to the JSON reader alone, with no YAML to fall back on.
    let mut route = Route::default();
    route.status_mut().contract = text.to_owned();
    let is_valid = route.violations().iter().all(|violation| violation.path != "status.contract");
    let ours = manifest::to_value(&route).map(|mut manifest| manifest["status"]["contract"].take());

    match serde_json::from_str::<Value>(text) {
        Ok(theirs) => assert_eq!((is_valid, ours), (true, Ok(theirs))),
        // Ours keeps a number's text, whatever its size, and nests one level deeper.
        Err(error) if ["out of range", "recursion"].iter().any(|why| error.to_string().contains(why)) => {}
        Err(_) => assert!(text.is_empty() || (!is_valid && ours.is_err())),
    }
});
