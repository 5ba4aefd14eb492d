//! The versions of the renderers, for `--verbose` and for a complaint that only an old one has.

use std::{collections::BTreeMap, sync::Mutex, time::Duration};

use crate::process;

/// What an old program complains of, the feature that it lacks, and the first version that has that.
const TOO_OLD: [(&str, &str, &str); 8] = [
    ("unknown field \"components\"", "`components`", "kustomize 3.7"),
    ("unknown field \"labels\"", "`labels`", "kustomize 4.1"),
    ("unknown field \"replacements\"", "`replacements`", "kustomize 4.1"),
    ("unknown field \"buildMetadata\"", "`buildMetadata`", "kustomize 4.5"),
    ("unknown field \"includeTemplates\"", "`includeTemplates`", "kustomize 5.0"),
    ("unknown field \"sortOptions\"", "`sortOptions`", "kustomize 5.0"),
    ("unknown flag: --load-restrictor", "what Flux builds", "kustomize 4.0"),
    ("unknown flag: --api-versions", "charts of today", "helm 3.0"),
];

/// What a program says of its version. It is asked once.
pub fn of(program: &'static str) -> Option<String> {
    static KNOWN: Mutex<BTreeMap<&str, Option<String>>> = Mutex::new(BTreeMap::new());
    let ask = || {
        let mut command = process::command(program);
        command.arg("version").args(match program {
            "helm" => Some("--short"),
            "kubectl" => Some("--client"),
            _ => None,
        });
        let printed = process::run(&mut command, Duration::from_secs(10)).ok()?.stdout;
        let version = String::from_utf8_lossy(&printed).split_whitespace().collect::<Vec<_>>().join(" ");
        log::info!("found {program} {version}");
        Some(version)
    };
    KNOWN.lock().ok()?.entry(program).or_insert_with(ask).clone()
}

/// Says so if a complaint means that the program is too old. `version` is asked only then.
pub fn blame(program: &str, complaint: String, version: impl FnOnce() -> Option<String>) -> String {
    match TOO_OLD.iter().find(|(words, ..)| complaint.contains(words)) {
        Some((_, feature, since)) => {
            let version = version().unwrap_or_default();
            format!(
                "{program} {version} may be too old: {feature} needs {since} or later. It says: {complaint}"
            )
        }
        None => complaint,
    }
}

#[test]
fn only_a_complaint_of_an_old_program_blames_its_version() {
    let blamed = |complaint: &str| blame("kustomize", complaint.to_owned(), || Some("v3.8.7".to_owned()));
    assert!(
        blamed("json: unknown field \"labels\"")
            .starts_with("kustomize v3.8.7 may be too old: `labels` needs kustomize 4.1")
    );
    assert_eq!(blamed("json: unknown field \"lables\""), "json: unknown field \"lables\"");
}
