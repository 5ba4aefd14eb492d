//! The files of a new application.

mod overlay;
mod repository;

use anyhow::{Context, Result, anyhow};
use blanketops_contract::{Releases, Validator, manifest::Source, schema};
use blanketops_contract_settings::namespace;
use regex::{Captures, Regex};
use serde_json::Value;

pub use overlay::Overlay;
pub use repository::Repository;

/// A file's path in the folder, and its text.
pub type NewFile = (String, String);

const RESOURCES: [(&str, &str); 5] = [
    ("environment.yaml", include_str!("templates/environment.yaml")),
    ("serviceunit.yaml", include_str!("templates/serviceunit.yaml")),
    ("deployment.yaml", include_str!("templates/deployment.yaml")),
    ("route.yaml", include_str!("templates/route.yaml")),
    ("domain.yaml", include_str!("templates/domain.yaml")),
];
const SOURCE_RESOURCES: [(&str, &str); 2] = [
    ("gitrepository.yaml", include_str!("templates/gitrepository.yaml")),
    ("build.yaml", include_str!("templates/build.yaml")),
];
const OVERLAY: [(&str, &str); 4] = [
    ("kustomization.yaml", include_str!("templates/overlay.yaml")),
    ("environment.yaml", include_str!("templates/overlay-environment.yaml")),
    ("route.yaml", include_str!("templates/overlay-route.yaml")),
    ("domain.yaml", include_str!("templates/overlay-domain.yaml")),
];
const CONFIGURATION: &str = "kustomizeconfig.yaml";

/// What the files are to say.
pub struct Application {
    /// The name of each of its resources.
    pub name: String,
    /// The image that it runs.
    pub image: String,
    /// The host at which it answers.
    pub host: String,
    /// Where its source is, if the platform builds it.
    pub repository: Option<Repository>,
    /// Its kustomize overlays.
    pub overlays: Vec<Overlay>,
    /// The releases that were named.
    pub releases: Releases,
    /// Whether a settings file holds for its folder already. A new one would hide that.
    pub has_settings: bool,
}

impl Application {
    /// Returns the releases that must take it.
    pub fn targets(&self) -> Releases {
        self.releases.possible().collect()
    }

    fn templates(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        RESOURCES.into_iter().chain(SOURCE_RESOURCES.into_iter().filter(|_| self.repository.is_some()))
    }

    /// The whole resources, in the release's spelling.
    pub fn resources(&self) -> Result<Vec<NewFile>> {
        let members = match self.repository {
            Some(_) => {
                "    gitRepository:\n      name: <repository resource>\n    build:\n      name: <name>\n"
            }
            None => "",
        };
        // Before 0.6.2, the controller adds the webhook to the repository that has the resource's name.
        let repository_resource =
            self.repository.as_ref().map(|own| own.name.to_lowercase().replace('_', "-")).unwrap_or_default();
        let mut values = vec![
            ("name", &*self.name),
            ("image", &self.image),
            ("host", &self.host),
            ("owner", "example-org"),
        ];
        if let Some(Repository { url, provider, owner, name }) = &self.repository {
            values.extend([
                ("repository", &**url),
                ("provider", provider),
                ("owner", owner),
                ("repository name", name),
                ("repository resource", &repository_resource),
            ]);
        }
        let folder = if self.overlays.is_empty() { "" } else { "base/" };
        let file = |(name, template): (&str, &str)| {
            let text = filled(&template.replace("<source members>", members), &values)?;
            let respelled = Source::new(&text).rewritten(|document| {
                if !self.releases.is_none() {
                    _ = document.respell_for(self.targets());
                }
            });
            Ok((format!("{folder}{name}"), respelled.with_context(|| format!("cannot make {name}"))?))
        };
        self.templates().map(file).collect()
    }

    /// The settings and the kustomizations.
    pub fn other_files(&self) -> Result<Vec<NewFile>> {
        let mut files = Vec::from_iter(
            (!self.has_settings)
                .then(|| (blanketops_contract_settings::FILE_NAME.to_owned(), self.settings())),
        );
        if !self.overlays.is_empty() {
            let listed: String = self.templates().map(|(name, _)| format!("  - {name}\n")).collect();
            files.push((
                "base/kustomization.yaml".to_owned(),
                format!("# What all the overlays share.\nresources:\n{listed}\n# With this, an overlay's `images` and `namePrefix` reach these kinds.\nconfigurations:\n  - {CONFIGURATION}\n"),
            ));
            let configuration =
                schema::files(&Validator::new()).into_iter().find(|file| file.path == CONFIGURATION);
            files.extend(configuration.map(|file| (format!("base/{CONFIGURATION}"), file.text)));
        }
        let first_for_production =
            self.overlays.iter().find(|overlay| overlay.environment_type == "production");
        for Overlay { name: overlay, environment_type } in &self.overlays {
            let own_namespace = format!("{}-{overlay}", self.name);
            namespace(&own_namespace)
                .map_err(|_| anyhow!("`{own_namespace}` is too long for a namespace"))?;
            let is_first_for_production = first_for_production.is_some_and(|first| first.name == *overlay);
            let host =
                if is_first_for_production { self.host.clone() } else { format!("{overlay}.{}", self.host) };
            let values = [
                ("name", &*self.name),
                ("namespace", &own_namespace),
                ("environment type", environment_type),
                ("overlay host", &host),
            ];
            for (name, template) in OVERLAY {
                files.push((format!("overlays/{overlay}/{name}"), filled(template, &values)?));
            }
        }
        Ok(files)
    }

    fn settings(&self) -> String {
        let names: Vec<_> = self.releases.named().map(|release| release.name()).collect();
        let platform = match &names[..] {
            [] if self.releases.is_none() => "platform = \"none\"".to_owned(),
            [] => "# platform = \"0.8\"".to_owned(),
            [only] => format!("platform = \"{only}\""),
            several => format!("platform = {several:?}"),
        };
        format!(
            "# The release of the platform that runs this application. `blanketops explain` lists them.\n{platform}\n\n\
             # These files are the whole application, so a reference to anything else is an error.\ncomplete = true\n"
        )
    }
}

/// Puts each value in the place of its `<key>`. Of two with one key, the later counts.
fn filled(template: &str, values: &[(&str, &str)]) -> Result<String> {
    let value = |mark: &Captures<'_>| {
        let value = values.iter().rfind(|(key, _)| *key == &mark[1]);
        value.map_or(mark[0].to_owned(), |(_, value)| scalar(value))
    };
    Ok(Regex::new("<([a-z ]+)>")?.replace_all(template, value).into_owned())
}

/// A string with quotes only if YAML needs them.
fn scalar(text: &str) -> String {
    let entry = format!("key: {text}");
    let quoted = Value::from(text);
    let read = Source::new(&entry).documents().next().and_then(|document| document.to_value().ok());
    if read.is_some_and(|read| read["key"] == quoted) { text.to_owned() } else { quoted.to_string() }
}
