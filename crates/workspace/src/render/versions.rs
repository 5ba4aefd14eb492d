//! The versions of the renderers, for the cache, for `--verbose` and for a complaint that only an old one has.

use std::{collections::BTreeMap, process::Command, sync::Mutex, time::Duration};

use crate::process::{self, Cancellation, Confinement};

const MAX_WAIT: Duration = Duration::from_secs(10);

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

/// What a program says of its version.
pub fn of(program: &'static str) -> Option<String> {
    Some(installed(program, MAX_WAIT)?.1)
}

/// A text that changes whenever another program comes to have this name.
pub fn identity(program: &'static str, limit: Duration) -> Option<String> {
    let (file, version) = installed(program, limit.min(MAX_WAIT))?;
    Some(format!("{file} {version}"))
}

/// Describes the program's file, and gives its version. It is asked once for as long as the file stays the same.
fn installed(program: &'static str, limit: Duration) -> Option<(String, String)> {
    static KNOWN: Mutex<BTreeMap<String, Option<String>>> = Mutex::new(BTreeMap::new());
    let path = process::find_program(program)?;
    let metadata = path.metadata().ok()?;
    let file = format!("{path:?} {} {:?}", metadata.len(), metadata.modified().ok()?);
    let ask = || {
        let mut command = Command::new(&path);
        command.arg("version").args(match program {
            "helm" => Some("--short"),
            "kubectl" => Some("--client"),
            _ => None,
        });
        let scratch = process::private_folder().ok()?;
        let confinement = Confinement { scratch: scratch.path(), may_fetch: false, needs_the_kernel: false };
        command.current_dir(scratch.path());
        let printed =
            process::run_confined(&mut command, &confinement, limit, &Cancellation::default()).ok()?.stdout;
        let version = String::from_utf8_lossy(&printed).split_whitespace().collect::<Vec<_>>().join(" ");
        log::info!("found {program} {version}");
        Some(version)
    };
    let version = KNOWN.lock().ok()?.entry(file.clone()).or_insert_with(ask).clone()?;
    Some((file, version))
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
