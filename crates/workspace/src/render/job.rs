//! One run of a renderer, as a value: equal jobs have equal output.

use std::{
    collections::BTreeMap,
    fmt, fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use path_clean::PathClean;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Output, versions};
use crate::{
    files::{File, paths},
    process::{self, Cancellation, Confinement},
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Job {
    /// All that the program may read, by path in the private copy.
    pub files: BTreeMap<PathBuf, Staged>,
    pub program: Program,
    pub limit: Duration,
    pub may_use_network: bool,
    /// Why it cannot be foreseen what else the program will read, as a clause. It then runs only if the kernel confines it.
    pub doubt: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Staged {
    File(Arc<[u8]>),
    Folder,
    /// A link to this path in the copy. kustomize has rules about where one may lead.
    Link(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    Kustomize {
        folder: PathBuf,
        /// Flux lets a kustomization read files outside its own folder.
        is_unrestricted: bool,
    },
    /// The chart is in the folder `chart`.
    Helm {
        release: String,
        /// Each is one flag with its value, so that no value can become a flag.
        flags: Vec<String>,
        /// The settings of the kustomizations that the output then passes through, as JSON.
        post_renderers: Vec<Value>,
    },
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kustomize { folder, .. } => write!(f, "kustomize for `{}`", folder.display()),
            Self::Helm { release, .. } => write!(f, "helm for the release `{release}`"),
        }
    }
}

impl Staged {
    /// Leaves out a file that is over the size limit.
    pub fn all<'f>(files: impl Iterator<Item = (PathBuf, &'f File)>) -> BTreeMap<PathBuf, Self> {
        files.filter_map(|(path, file)| Some((path, Self::File(file.bytes.clone()?)))).collect()
    }

    pub fn text(text: &str) -> Self {
        Self::File(text.as_bytes().into())
    }
}

impl Job {
    /// Starts the program. Fails if it is not installed, or is cancelled.
    pub fn run(&self, cancellation: &Cancellation) -> Result<Output> {
        let mut output = self.run_program(cancellation)?;
        let Program::Helm { post_renderers, .. } = &self.program else { return Ok(output) };
        for settings in post_renderers {
            let Ok(text) = &output else { break };
            output = self.post_renderer(settings.clone(), text).run_program(cancellation)?;
        }
        Ok(output)
    }

    /// The names of the programs that it would start, if they are installed.
    pub fn programs(&self) -> Option<Vec<&'static str>> {
        let kustomize =
            || ["kustomize", "kubectl"].into_iter().find(|name| process::find_program(name).is_some());
        Some(match &self.program {
            Program::Kustomize { .. } => vec![kustomize()?],
            Program::Helm { post_renderers, .. } if post_renderers.is_empty() => vec!["helm"],
            Program::Helm { .. } => vec!["helm", kustomize()?],
        })
    }

    /// A digest of its files and its arguments.
    pub fn digest(&self) -> [u8; 32] {
        let mut digest = Sha256::new();
        // With its length before it, no part can be mistaken for the end of another.
        let mut add = |part: &[u8]| {
            digest.update((part.len() as u64).to_le_bytes());
            digest.update(part);
        };
        add(format!("{:?}", self.program).as_bytes());
        for (path, staged) in &self.files {
            let (kind, content) = match staged {
                Staged::File(bytes) => ("file", &**bytes),
                Staged::Folder => ("folder", &[][..]),
                Staged::Link(target) => ("link", target.as_os_str().as_encoded_bytes()),
            };
            [path.as_os_str().as_encoded_bytes(), kind.as_bytes(), content].into_iter().for_each(&mut add);
        }
        digest.finalize().into()
    }

    fn post_renderer(&self, mut settings: Value, input: &str) -> Self {
        settings["resources"] = json!(["chart.yaml"]);
        let file = |name: &str, text: &str| (name.into(), Staged::text(text));
        let files = [file("chart.yaml", input), file(paths::KUSTOMIZATION_FILES[0], &settings.to_string())];
        let program = Program::Kustomize { folder: PathBuf::new(), is_unrestricted: false };
        Self { files: files.into(), program, doubt: None, ..*self }
    }

    fn run_program(&self, cancellation: &Cancellation) -> Result<Output> {
        let scratch = process::private_folder().context("rendering needs a temporary folder")?;
        let copy = scratch.path().join("copy");
        process::without_interruption(|| self.stage(&copy))
            .context("rendering needs a temporary copy of the files")?;
        for (program, mut command) in self.commands(&copy) {
            if log::log_enabled!(log::Level::Info) {
                versions::of(program);
            }
            let confinement = Confinement {
                scratch: scratch.path(),
                may_fetch: self.may_use_network && self.doubt.is_none(),
                needs_the_kernel: self.doubt.is_some(),
            };
            return Ok(match process::run_confined(&mut command, &confinement, self.limit, cancellation) {
                Ok(finished) if finished.succeeded => Ok(String::from_utf8_lossy(&finished.stdout).into()),
                Ok(finished) => {
                    Err(versions::blame(program, cause(program, &finished.stderr, &copy), || {
                        versions::of(program)
                    }))
                }
                Err(error) => match error.kind() {
                    ErrorKind::NotFound => continue,
                    ErrorKind::Unsupported if let Some(doubt) = &self.doubt => Err(format!(
                        "{doubt}, and without Landlock {program} is not started on what cannot be foreseen"
                    )),
                    ErrorKind::TimedOut => {
                        Err(format!("{program} {error}, and `--render-timeout` allows more"))
                    }
                    ErrorKind::FileTooLarge => Err(format!("{program} {error}")),
                    _ => return Err(error).with_context(|| format!("cannot run {program}")),
                },
            });
        }
        let (needed, source) = match self.program {
            Program::Kustomize { .. } => {
                ("kustomize or kubectl", "https://kubectl.docs.kubernetes.io/installation/")
            }
            Program::Helm { .. } => ("helm", "https://helm.sh/docs/intro/install/"),
        };
        bail!(
            "rendering needs {needed} on the PATH: install it from {source}, or pass `--no-render` to read the files as they are written"
        )
    }

    /// The commands of the programs that are installed, of which the first that starts counts.
    fn commands(&self, copy: &Path) -> Vec<(&'static str, Command)> {
        match &self.program {
            Program::Kustomize { folder, is_unrestricted } => {
                let build = |(program, subcommand)| {
                    let mut command = Command::new(process::find_program(program)?);
                    command.current_dir(copy.join(folder)).args([subcommand, "."]);
                    command.args(is_unrestricted.then_some("--load-restrictor=LoadRestrictionsNone"));
                    Some((program, command))
                };
                [("kustomize", "build"), ("kubectl", "kustomize")].into_iter().filter_map(build).collect()
            }
            Program::Helm { release, flags, .. } => {
                let Some(helm) = process::find_program("helm") else { return Vec::new() };
                let mut command = Command::new(helm);
                command.current_dir(copy).arg("template").args(flags).args(["--", release, "./chart"]);
                vec![("helm", command)]
            }
        }
    }

    fn stage(&self, copy: &Path) -> io::Result<()> {
        if let Program::Kustomize { folder, .. } = &self.program {
            fs::create_dir_all(copy.join(folder).clean())?;
        }
        let mut last_folder = None;
        let mut links = Vec::new();
        for (path, staged) in &self.files {
            let path = copy.join(path);
            match staged {
                Staged::File(bytes) => {
                    if last_folder.as_deref() != path.parent() {
                        fs::create_dir_all(paths::folder_of(&path))?;
                        last_folder = path.parent().map(Path::to_owned);
                    }
                    fs::write(&path, bytes)?;
                }
                Staged::Folder => fs::create_dir_all(path)?,
                Staged::Link(target) => links.push((path, copy.join(target))),
            }
        }
        for (link, target) in links {
            fs::create_dir_all(paths::folder_of(&link))?;
            // Below a linked folder, it is there already.
            if link.symlink_metadata().is_err() {
                make_link(&target, &link)?;
            }
        }
        Ok(())
    }
}

#[cfg(unix)]
fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if target.is_dir() { symlink_dir(target, link) } else { symlink_file(target, link) }
}

/// kustomize wraps the cause once for each kustomization on the way to it.
fn cause(program: &str, stderr: &str, copy: &Path) -> String {
    let is_advice = |line: &str| line.starts_with("# Warning") || line.starts_with("Use --debug");
    let lines: Vec<_> =
        stderr.lines().map(str::trim).filter(|line| !line.is_empty() && !is_advice(line)).collect();
    let copy = copy.display().to_string();
    let whole = lines.join(" ").replace(&format!("{copy}/"), "").replace(&copy, ".");
    let cause = whole.rsplit("recursed accumulation of path ").next().unwrap_or_default();
    // kubectl wraps it in a line of its log, with the time.
    let logged = cause.split_once("\"command failed\" err=").map(|(_, logged)| logged);
    let cause = logged.unwrap_or(cause).trim_start_matches(['<', '"', ' ']).trim_end_matches(['>', '"', ' ']);
    let cause = cause.trim_start_matches("Error: ").trim_start_matches("error: ");
    if cause.is_empty() { format!("{program} failed, and gave no reason") } else { cause.to_owned() }
}
