//! Verifying and comparing strata manifests.

use std::io::{self, Read};

use blanketops_contract::strata::{OpenError, Record, Workspace};
use serde_json::{Value, json};

use crate::strata::{changed, fixture};

/// The fixtures' workspace, with each file's text changed by a function. An empty text is a missing file.
struct Files(fn(String) -> String);

impl Workspace for Files {
    fn open(&self, path: &str) -> Result<Box<dyn Read + '_>, OpenError> {
        assert!(path.starts_with("build/"), "{path} reached the workspace");
        let text = self.0(testkit::read(format!("tests/fixtures/strata/workspace/{path}")));
        if text.is_empty() {
            Err(io::Error::from(io::ErrorKind::NotFound).into())
        } else {
            Ok(Box::new(io::Cursor::new(text)))
        }
    }
}

/// Each check's verdict as a sign, and whether the whole holds.
fn verdicts(text: &str, files: fn(String) -> String) -> (String, bool) {
    let verification = text.parse::<Record>().unwrap().verify(&Files(files));
    let sign = |verdict: String| {
        ["verified", "mismatch", "not checked"]
            .iter()
            .position(|word| *word == verdict)
            .map(|at| &"+!?"[at..=at])
    };
    (
        verification.checks.iter().filter_map(|check| sign(check.verdict.to_string())).collect(),
        verification.holds(),
    )
}

#[test]
fn files_and_content_bear_out_or_contradict_a_record() {
    // The checks are the platform's hash and content, then the SBOM's hash and count.
    let text = testkit::read("tests/fixtures/strata/written-build.json");
    let edited = |old, new| testkit::edited(&text, &[(old, new)]);
    assert_eq!(verdicts(&text, |file| file), ("++++".into(), true));
    assert_eq!(verdicts(&text, |file| file.replace("8080", "8081")), ("!!++".into(), false));
    assert_eq!(verdicts(&text, |file| file + " "), ("!?!?".into(), false));
    assert_eq!(verdicts(&edited("8080", "8081"), |file| file), ("+!++".into(), false));
    assert_eq!(
        verdicts(&edited("\"component_count\": 3", "\"component_count\": 1"), |file| file),
        ("+++!".into(), false)
    );
    assert_eq!(
        verdicts(&edited("\"hash\": \"sha256:", "\"hash\": \"sha1:"), |file| file),
        ("??++".into(), true)
    );

    assert_eq!(verdicts(&text, |_| String::new()), ("+??".into(), true));
    assert_eq!(verdicts(&edited("8080", "8081"), |_| String::new()), ("???".into(), false));
    // Sorted keys no longer rebuild the bytes, but are still the file's data.
    assert_eq!(verdicts(&changed("documented-build", &[]), |file| file), ("++++?".into(), true));
}

#[test]
fn a_path_that_leaves_the_root_is_refused() {
    for path in ["../build/platform.json", "build/../../x", "..\\x", "/etc/hostname", "\\x", "C:\\x", "c:x"] {
        let text = changed("written-deploy", &[("/spec/artifacts/platform/path", path.into())]);
        assert_eq!(verdicts(&text, |file| file), ("!".into(), false), "{path}");
    }
    let inside =
        changed("written-deploy", &[("/spec/artifacts/platform/path", "./a/../build/platform.json".into())]);
    assert_eq!(verdicts(&inside, |file| file), ("+".into(), true));
}

fn differences(name: &str, changes: &[(&str, Value)]) -> Vec<String> {
    let [before, after] = [&[], changes].map(|changes| changed(name, changes).parse::<Record>().unwrap());
    before.diff(&after).iter().map(|change| change.path.to_string()).collect()
}

#[test]
fn order_shape_and_time_are_no_difference() {
    let [documented, written] =
        ["documented-deploy", "written-deploy"].map(|name| changed(name, &[]).parse::<Record>().unwrap());
    assert_eq!(documented.diff(&written), []);

    let services = &fixture("written-build")["spec"]["artifacts"]["platform"]["content"]["spec"]["services"];
    let reversed = ("/spec/artifacts/platform/content/spec/services", json!([services[1], services[0]]));
    assert!(
        differences(
            "written-build",
            &[reversed, ("/spec/artifacts/platform/content/spec/replicas", json!(2.0))]
        )
        .is_empty()
    );
}

#[test]
fn a_change_is_named_by_its_entry() {
    for (name, pointer, value, expected) in [
        (
            "written-deploy",
            "/spec/artifacts/repositories/shop-infra/commit",
            json!("a"),
            "repositories[shop-infra].commit",
        ),
        ("written-deploy", "/spec/artifacts/images/0/digest", json!("a"), "images[db].digest"),
        ("written-deploy", "/spec/artifacts/images/1/digest", json!("a"), "images[web]"),
        (
            "documented-deploy",
            "/spec/artifacts/providers/0/backend/configuration/bucket",
            json!("a"),
            "providers[cloud].backend.configuration.bucket",
        ),
        ("documented-deploy", "/spec/stages/0/status", json!("skipped"), "stages[network].outcome"),
        ("written-build", "/spec/artifacts/platform/hash", json!("a"), "platform.hash"),
        (
            "written-build",
            "/spec/artifacts/platform/content/spec/services/1/port",
            json!(1),
            "platform.content.spec.services[db].port",
        ),
        ("written-build", "/spec/policy_results/1/passed", json!(true), "policies[owner-label].passed"),
        ("documented-build", "/spec/policy_results/violations", json!([]), "policies[owner-label]"),
    ] {
        assert_eq!(differences(name, &[(pointer, value)]), [expected]);
    }
}
