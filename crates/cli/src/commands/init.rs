use std::{collections::HashSet, io::Write, path::PathBuf, sync::Arc};

use anyhow::{Context, Result, anyhow, bail, ensure};
use blanketops_contract::{
    Releases,
    check::{Checker, Role},
    delivery::Completeness,
    manifest::Source,
    text::{counted, printable},
};
use blanketops_contract_workspace::{
    Project, Request,
    files::{self, NewText, Replaces, paths},
    nearest_settings,
    scaffold::{Application, Overlay, Repository},
};

use crate::{
    options::{Platform, namespace},
    output::{self, Exit},
    report,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to write to. It is made if need be, and nothing in it is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The application's name [default: that of the folder]
    #[arg(long, value_parser = name)]
    name: Option<String>,
    /// The image to run. With `--repository`, where the built image is pushed
    #[arg(long)]
    image: Option<String>,
    /// Build the image from this git repository, such as https://github.com/OWNER/NAME
    #[arg(long, value_name = "URL")]
    repository: Option<String>,
    /// The host at which the application answers [default: NAME.example.com]
    #[arg(long)]
    host: Option<String>,
    /// Write a kustomize base, and an overlay for each of these names, such as dev,prod. `prd=production` gives one its environment type
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = overlay)]
    overlays: Vec<Overlay>,
    #[command(flatten)]
    platform: Platform,
}

fn name(text: &str) -> Result<String> {
    namespace(text).map_err(|_| anyhow!("a name has at most 63 lower-case letters, digits and inner hyphens"))
}

fn overlay(text: &str) -> Result<Overlay> {
    match text.split_once('=') {
        Some((own, environment_type)) => Overlay::new(name(own)?, Some(environment_type)),
        None => Overlay::new(name(text)?, None),
    }
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let application = self.application()?;
        let resources = application.resources()?;
        let others = application.other_files()?;
        let checker = Checker::new().completeness(Completeness::Complete).releases(application.targets());
        let read = |(path, text): &(String, String)| {
            checker.read(
                self.folder.join(path).display().to_string(),
                Source::from_bytes(text.clone().into()),
                Role::Named,
            )
        };
        let inputs: Vec<_> = resources.iter().map(read).collect();
        let checked = checker.report(&inputs);
        output::print_aside(|out| {
            checked.entries.iter().try_for_each(|entry| report::text::write_entry(entry, out))
        });
        ensure!(
            checked.summary.errors == 0,
            "these flags make an application that is not valid, so nothing was written"
        );

        let files: Vec<_> =
            resources.iter().chain(&others).map(|(path, text)| (self.folder.join(path), text)).collect();
        let texts = files.iter().map(|(path, text)| NewText { path, text, replaces: Replaces::Nothing });
        files::write_all(&texts.collect::<Vec<_>>())?;
        if checked.summary.warnings > 0 {
            let warnings = counted(checked.summary.warnings, "warning");
            output::note(
                "warning",
                format_args!(
                    "what the flags ask for has {warnings}, shown above, which `check --deny-warnings` fails on"
                ),
            );
        }
        self.print_next_steps(files.len()).map(|()| Exit::Clean)
    }

    fn application(&self) -> Result<Application> {
        let of_folder = || {
            let folder = paths::absolute(&self.folder);
            let own = folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase()
                .replace(['_', ' ', '.'], "-");
            name(&own).context("the folder's name cannot be the application's, so give `--name`")
        };
        let name = self.name.clone().map_or_else(of_folder, Ok)?;
        let mut seen = HashSet::new();
        if let Some(overlay) = self.overlays.iter().find(|overlay| !seen.insert(&overlay.name)) {
            bail!("`--overlays` has `{}` twice", overlay.name);
        }
        let around = self.settings_around()?;
        Ok(Application {
            image: self.image.clone().unwrap_or_else(|| format!("registry.example.com/{name}:0.1.0")),
            host: self.host.clone().unwrap_or_else(|| format!("{name}.example.com")),
            repository: self.repository.as_deref().map(Repository::at).transpose()?,
            overlays: self.overlays.clone(),
            releases: self
                .platform
                .releases()?
                .or(around.as_ref().map(|project| project.settings.releases()))
                .unwrap_or(Releases::UNKNOWN),
            has_settings: around.is_some(),
            name,
        })
    }

    /// The team's settings, if a file above the folder has some.
    fn settings_around(&self) -> Result<Option<Arc<Project>>> {
        let parent = paths::folder_of(&paths::real(&self.folder)).to_owned();
        let is_own_repository = self.folder.join(".git").exists();
        nearest_settings(&parent)
            .filter(|_| !is_own_repository)
            .map(|_| Project::of_run(&Request::on(vec![parent])))
            .transpose()
    }

    fn print_next_steps(&self, files: usize) -> Result<()> {
        let is_here = self.folder.as_os_str() == ".";
        let folder = printable(&self.folder.display().to_string()).into_owned();
        let folder = if is_here { "this folder".to_owned() } else { folder };
        let apply = self.overlays.first().map_or("Run `kubectl apply -f .`.".to_owned(), |Overlay { name: overlay, .. }| {
            format!("Create the namespace that overlays/{overlay} names, and run `kubectl apply -k overlays/{overlay}`.")
        });
        let release =
            "Name your platform's release in blanketops.toml. `blanketops explain` lists the releases.";
        let steps = [
            Some(format!(
                "{} each `example` with a value of your own.",
                if is_here { "Replace".to_owned() } else { format!("Go to {folder}, and replace") }
            )),
            (self.platform.releases()?.is_none() && self.settings_around()?.is_none())
                .then(|| release.to_owned()),
            Some("Run `blanketops check`.".to_owned()),
            Some(
                "Run `blanketops secrets`, and put the keys that it lists into your secret store.".to_owned(),
            ),
            Some(apply),
        ];
        output::print(|out| {
            writeln!(out, "Wrote {} to {folder}. The next steps are:", counted(files, "file"))?;
            (1..)
                .zip(steps.iter().flatten())
                .try_for_each(|(number, step)| writeln!(out, "  {number}. {step}"))
        })
    }
}
