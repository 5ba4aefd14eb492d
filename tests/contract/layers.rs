//! The order of imports that docs/architecture.md promises.

use crate::support::sources;

/// For each crate, its folders and top files. Each imports only from those of the rows before its own.
const LAYERS: [(&str, &[&[&str]]); 6] = [
    (
        "src",
        &[
            &["diagnostic"],
            &["syntax"],
            &["model"],
            &["manifest"],
            &["release"],
            &["cel", "transcode", "validation"],
            &["delivery"],
            &["check"],
            &["schema", "strata"],
            &["kube", "grpc", "testing"],
        ],
    ),
    // These extend the one type of the crate's root.
    (
        "crates/settings/src",
        &[&["Settings", "Text"], &["file", "flags", "namespace"], &["path_ignores", "rules"]],
    ),
    (
        "crates/workspace/src",
        &[
            &["data", "process"],
            &["ours"],
            &["files"],
            &["render", "scaffold"],
            &["discover"],
            &["tools"],
            &["repository"],
            &["findings"],
            &["compare", "remote"],
            &["edit"],
            &["check"],
        ],
    ),
    (
        "crates/server/src",
        &[
            &["Event", "positions", "watched"],
            &["editor", "outline", "transport"],
            &["findings", "snapshot"],
            &["background", "shown"],
            &["session"],
            &["actions", "hover", "references"],
            &["capabilities", "completion"],
            &["requests"],
        ],
    ),
    ("crates/cli/src", &[&["Cli", "output"], &["options", "report"], &["commands"]]),
    (
        "crates/webhook/src",
        &[
            &["Arguments", "Shared", "log"],
            &["certificate", "depth", "metrics"],
            &["reviews"],
            &["routes"],
            &["server"],
        ],
    ),
];

/// The first name of each path that begins at `crate::`, those in a `crate::{…}` group too.
fn imported(code: &str) -> Vec<&str> {
    fn first_name(path: &str) -> &str {
        path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
    }
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        names.push(first_name(path));
        let mut depth = 0;
        for (at, c) in path.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match depth {
                0 => break,
                1 if c == '{' || c == ',' => names.push(first_name(&path[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn the_scan_finds_every_import() {
    let code = "use crate::{a::{b, c}, d,\n e::F};\nfn f() { crate::g::h(1, i) }";
    assert_eq!(imported(code), ["a", "d", "e", "g"]);
}

#[test]
fn each_folder_imports_only_from_those_above_it() {
    for (root, layers) in LAYERS {
        let rank = |name: &str| layers.iter().position(|layer| layer.contains(&name));
        // A folder's tests go through the whole crate.
        let is_test =
            |path: &str| path.ends_with("/tests.rs") || path.starts_with("testing/") && root != "src";
        for (path, code) in sources(root)
            .into_iter()
            .filter(|(path, _)| !["lib.rs", "main.rs"].contains(&&**path) && !is_test(path))
        {
            let folder = path.split(['/', '.']).next().unwrap();
            let own = rank(folder).unwrap_or_else(|| panic!("{root}/{folder} is in no layer"));
            for name in imported(&code) {
                // Any other name of the crate's root has no rank, and would hide which layer it comes from.
                assert!(
                    name == folder || rank(name).is_some_and(|rank| rank < own),
                    "{root}/{path} imports {name}"
                );
            }
        }
    }
}

#[test]
fn each_crate_depends_only_on_those_before_it() {
    let order = ["settings", "workspace", "server", "cli"];
    for (position, folder) in order.iter().enumerate() {
        let manifest = testkit::read(format!("crates/{folder}/Cargo.toml"));
        for later in &order[position + 1..] {
            assert!(
                !manifest.contains(&format!("blanketops-contract-{later}")),
                "{folder} depends on {later}"
            );
        }
    }
    assert!(!testkit::read("crates/webhook/Cargo.toml").contains("blanketops-contract-workspace"));
}

#[test]
fn nothing_is_leaked_or_known_by_its_address() {
    for (root, _) in LAYERS {
        for (path, code) in sources(root) {
            for word in ["leak(", "ManuallyDrop", "mem::forget", "*const", "as_ptr"] {
                assert!(!code.contains(word), "{root}/{path} has `{word}`");
            }
        }
    }
}
