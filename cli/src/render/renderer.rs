//! Runs the user's kustomize or helm, in a scratch folder. No text from the repository is on a command line.

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::{charts::Chart, layers::edit_paths};
use crate::{
    inputs::{git, load, paths},
    output::shortened,
    process,
};

/// How many characters of a renderer's complaint are shown.
const MAX_REASON: usize = 600;

pub enum Job {
    /// The kustomization's paths are absolute.
    Kustomize {
        kustomization: Value,
        as_flux: bool,
    },
    Helm(Chart),
}

pub struct Output {
    pub text: String,
    /// The folder at which kustomize's origins begin. It no longer exists.
    pub folder: PathBuf,
}

/// The renderer's reason, if a root does not build.
type Built = Result<Output, String>;

struct Run {
    scratch: PathBuf,
    limit: Duration,
    may_use_network: bool,
}

impl Job {
    pub fn run(&self, limit: Duration, may_use_network: bool) -> Result<Built> {
        let scratch = tempfile::tempdir().context("--render needs a temporary folder")?;
        let run = Run { scratch: paths::real(scratch.path()), limit, may_use_network };
        match self {
            Self::Kustomize { kustomization, as_flux } => run.kustomize(kustomization.clone(), *as_flux),
            Self::Helm(chart) => run.helm(chart),
        }
    }
}

impl Run {
    fn kustomize(&self, mut kustomization: Value, as_flux: bool) -> Result<Built> {
        // kustomize refuses an absolute path to a folder.
        edit_paths(&mut kustomization, &mut |path| match Path::new(path).is_absolute() {
            true => {
                paths::relative(&self.scratch, &paths::tidied(path.as_ref())).to_string_lossy().into_owned()
            }
            false => path.to_owned(),
        });
        kustomization["buildMetadata"] = ["originAnnotations"].as_slice().into();
        fs::write(self.scratch.join("kustomization.yaml"), kustomization.to_string())?;
        for (program, subcommand) in [("kustomize", "build"), ("kubectl", "kustomize")] {
            let mut command = Command::new(program);
            command.args([subcommand, "."]).args(as_flux.then_some("--load-restrictor=LoadRestrictionsNone"));
            if let Some(built) = self.finish(command)? {
                return Ok(built);
            }
        }
        bail!(
            "--render needs kustomize or kubectl on the PATH: install one, from https://kubectl.docs.kubernetes.io/installation/"
        )
    }

    fn helm(&self, chart: &Chart) -> Result<Built> {
        let mut command = Command::new("helm");
        command
            .arg("template")
            .args(&chart.release)
            .arg("./chart")
            .env("HELM_PLUGINS", self.scratch.join("no-plugins"));
        command.args(chart.namespace.iter().map(|namespace| format!("--namespace={namespace}")));
        command.args((0..chart.values.len()).map(|index| format!("--values=values-{index}.yaml")));
        if chart.remote_dependency.is_some() {
            command.arg("--dependency-update").env("HELM_REPOSITORY_CACHE", self.scratch.join("cache"));
        }
        if let Err(error) = self.copy_chart(chart) {
            return Ok(Err(format!("{error:#}")));
        }
        self.finish(command)?
            .context("--render needs helm on the PATH: install it, from https://helm.sh/docs/intro/install/")
    }

    /// Helm wants dependencies inside the chart, which must not change the checkout.
    fn copy_chart(&self, chart: &Chart) -> Result<()> {
        let copy = self.scratch.join("chart");
        copy_folder(&chart.folder, &copy)?;
        for (name, folder) in &chart.local_dependencies {
            copy_folder(folder, &copy.join("charts").join(name))?;
        }
        for (index, values) in chart.values.iter().enumerate() {
            fs::copy(values, self.scratch.join(format!("values-{index}.yaml")))
                .with_context(|| format!("cannot read {}", values.display()))?;
        }
        Ok(())
    }

    /// Returns nothing if there is no such program.
    fn finish(&self, mut command: Command) -> Result<Option<Built>> {
        git::INHERITED_REPOSITORY.iter().for_each(|name| _ = command.env_remove(name));
        command.current_dir(&self.scratch).env("TMPDIR", &self.scratch).env("GIT_TERMINAL_PROMPT", "0");
        if !self.may_use_network {
            command.env("GIT_ALLOW_PROTOCOL", "none");
        }
        let (program, output) = (command.get_program().display().to_string(), self.scratch.join("output"));
        Ok(Some(match process::run_into(&mut command, File::create(&output)?.into(), self.limit) {
            Ok(finished) if finished.succeeded => self.read(&output)?,
            Ok(finished) => Err(reason(&program, &finished.stderr, &self.scratch)),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                Err(format!("{program} {error}, and `--render-timeout` allows more"))
            }
            Err(error) => return Err(error).with_context(|| format!("cannot run {program}")),
        }))
    }

    fn read(&self, output: &Path) -> Result<Built> {
        let text = load(output)?.text().to_owned();
        Ok(if text.is_empty() && output.metadata()?.len() > 0 {
            Err("its output is too large to check".to_owned())
        } else {
            Ok(Output { text, folder: self.scratch.clone() })
        })
    }
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    for entry in walkdir::WalkDir::new(from)
        .follow_links(true)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git")
    {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

/// kustomize wraps the cause once for each kustomization on the way to it.
fn reason(program: &str, stderr: &str, scratch: &Path) -> String {
    let lines = stderr.lines().map(str::trim).filter(|line| {
        !line.is_empty() && !line.starts_with("# Warning") && !line.starts_with("Use --debug")
    });
    let whole = lines.collect::<Vec<_>>().join(" ").replace(&format!("{}/", scratch.display()), "");
    let cause = whole.rsplit("recursed accumulation of path ").next().unwrap_or_default();
    let cause = cause.trim_start_matches("Error: ").trim_start_matches("error: ");
    if cause.is_empty() {
        format!("{program} failed, and gave no reason")
    } else {
        shortened(cause, MAX_REASON)
    }
}
