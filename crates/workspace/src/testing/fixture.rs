//! Writes a repository that is given as one string.
//!
//! A line `== apps/unit.yaml` begins a file. A line `@Kustomization apps` or `@ServiceUnit dev/api` stands for the
//! start of a document: its `apiVersion`, `kind` and `metadata`. The lines after it add keys to that document. For our
//! kinds it also stands for a valid contract, and those lines add to the contract. `$URL` is this repository's URL,
//! and `$SOURCE` the `sourceRef` of a bootstrap.
//! A line such as `== git tag v1` commits the files above it, and runs that command. A file whose path begins with `-` is
//! left out, so that a small edit removes one.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::PathBuf,
};

use blanketops_contract_settings::Flags;
use testkit::{Ran, Scratch};

use super::recording;
use crate::{Request, files::paths, render::Renderer};

pub const IMAGE: &str = "registry.example.com/shop:v1";
const SOURCE: &str = "sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}";
const URL: &str = "https://git.example.com/example-org/fleet.git";

/// The `apiVersion` of each kind that `@` knows, and for ours the keys of a valid contract.
const KINDS: [(&str, &str, &[&str]); 16] = [
    ("Application", "argoproj.io/v1alpha1", &[]),
    ("ApplicationSet", "argoproj.io/v1alpha1", &[]),
    ("ArtifactGenerator", "source.extensions.fluxcd.io/v1beta1", &[]),
    ("ConfigMap", "v1", &[]),
    ("FluxInstance", "fluxcd.controlplane.io/v1", &[]),
    ("GitRepository", "source.toolkit.fluxcd.io/v1", &[]),
    ("HelmChart", "source.toolkit.fluxcd.io/v1", &[]),
    ("HelmRelease", "helm.toolkit.fluxcd.io/v2", &[]),
    ("Kustomization", "kustomize.toolkit.fluxcd.io/v1", &[]),
    ("Namespace", "v1", &[]),
    ("OCIRepository", "source.toolkit.fluxcd.io/v1", &[]),
    ("ResourceSet", "fluxcd.controlplane.io/v1", &[]),
    ("ResourceSetInputProvider", "fluxcd.controlplane.io/v1", &[]),
    ("Secret", "v1", &[]),
    (
        "ServiceUnit",
        "environments.blanketops.dev/v1alpha1",
        &["type: static", "image: $IMAGE", "containerPort: 80", "size: 1"],
    ),
    (
        "Environment",
        "environments.blanketops.dev/v1alpha1",
        &[
            "applicationName: shop",
            "branch: main",
            "gitOwner: example-org",
            "environmentType: development",
            "version: v1",
        ],
    ),
];

pub struct Fixture(Scratch);

impl Fixture {
    pub fn new(repository: &str) -> Self {
        let scratch = Scratch::empty();
        let margin = repository.lines().find_map(|line| line.find("== ")).unwrap_or_default();
        let lines: Vec<_> = repository.lines().map(|line| line.get(margin..).unwrap_or_default()).collect();
        for file in format!("\n{}", lines.join("\n")).split("\n== ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap_or((file, ""));
            if path.starts_with('-') {
                continue;
            }
            if path.ends_with('/') {
                std::fs::create_dir_all(scratch.path(path)).unwrap();
                continue;
            }
            if let Some(arguments) = path.strip_prefix("git ") {
                git(&scratch, arguments);
                continue;
            }
            scratch.write(
                path,
                expanded(text).replace("$URL", URL).replace("$IMAGE", IMAGE).replace("$SOURCE", SOURCE),
            );
        }
        keep_a_copy(&scratch, repository);
        Self(scratch)
    }

    pub fn top(&self) -> PathBuf {
        paths::real(&self.0.path(""))
    }

    /// The request for all its files. It names no release of the platform, and leaves out the rules about labels.
    pub fn request(&self) -> Request {
        let ignore = ["environment-label", "platform-refuses", "platform-ignores", "platform-pitfall"];
        Request {
            paths: vec![".".into()],
            current_folder: self.top(),
            flags: Flags { ignore: ignore.map(str::to_owned).into(), ..Flags::default() },
            renderer: Renderer::new(recording::answer),
            ..Request::default()
        }
    }
}

/// The end-to-end tests name a folder, and then open each repository in that with the language server.
fn keep_a_copy(scratch: &Scratch, repository: &str) {
    let Some(folder) = std::env::var_os("BLANKETOPS_FIXTURES").map(PathBuf::from) else { return };
    let name = BuildHasherDefault::<DefaultHasher>::default().hash_one(repository);
    let copy = folder.join(name.to_string());
    // Several tests may have the same repository.
    if std::fs::create_dir(&copy).is_ok() {
        Ran::of(scratch.command("cp", "-RP .").arg(copy), "").ending(0);
    }
}

/// Commits the files that have been written so far, and then runs a command.
fn git(scratch: &Scratch, arguments: &str) {
    let commit = "-c user.name=a -c user.email=a@example.com commit --quiet --allow-empty --message a";
    for step in ["init --quiet --initial-branch main", "add .", commit, &arguments.replace("$URL", URL)] {
        Ran::of(scratch.command("git", step).env("GIT_CONFIG_GLOBAL", "/dev/null"), "").ending(0);
    }
}

fn expanded(text: &str) -> String {
    let mut lines = Vec::<String>::new();
    // The keys of the valid contract that the current document has not set itself.
    let mut contract: Option<Vec<&str>> = None;
    for line in text.trim_end().lines().chain(["---"]) {
        if line.starts_with('@') || line == "---" {
            lines.extend(contract.take().into_iter().flatten().map(|key| format!("    {key}")));
        }
        match (line.strip_prefix('@').and_then(|rest| rest.split_once(' ')), &mut contract) {
            (Some((kind, id)), _) => {
                let (_, api_version, keys) =
                    KINDS.iter().find(|(known, ..)| *known == kind).expect("a known kind");
                let (id, more) =
                    id.split_once(", ").map_or((id, String::new()), |(id, more)| (id, format!(", {more}")));
                let (namespace, name) = id.split_once('/').unwrap_or((default_namespace(api_version), id));
                let namespace =
                    if namespace.is_empty() { String::new() } else { format!(", namespace: {namespace}") };
                lines.extend((!lines.is_empty()).then(|| "---".to_owned()));
                lines.push(format!(
                    "apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: {name}{namespace}{more}}}"
                ));
                if !keys.is_empty() {
                    lines.push("spec:\n  contract:".to_owned());
                    contract = Some(keys.to_vec());
                }
            }
            (None, Some(keys)) => {
                keys.retain(|key| key.split(':').next() != line.split(':').next());
                lines.push(format!("    {line}"));
            }
            (None, None) => lines.push(line.to_owned()),
        }
    }
    lines.pop();
    lines.into_iter().map(|line| line + "\n").collect()
}

fn default_namespace(api_version: &str) -> &'static str {
    match api_version {
        "argoproj.io/v1alpha1" => "argocd",
        _ if api_version.contains("blanketops") => "",
        _ => "flux-system",
    }
}
