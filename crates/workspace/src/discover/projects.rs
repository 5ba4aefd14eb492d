//! Finds the settings that hold in each folder, and reads each settings file once.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, anyhow, bail};
use blanketops_contract::{check::Checker, manifest::Source};
use blanketops_contract_settings::{FILE_NAME, Settings, Text};
use path_clean::PathClean;

use super::{Request, exclude::Excluded};
use crate::files::{ALLOW_IT, Bounds, Files, git, paths};

/// Which settings apply.
#[derive(Clone, Default)]
pub enum Config {
    /// Each file has the settings of the nearest settings file above it.
    #[default]
    Nearest,
    /// The settings of this file hold for all files.
    File(PathBuf),
    /// The defaults.
    None,
}

/// A settings file, and so all the files that it holds for.
pub struct Project {
    /// The real path of the settings file's folder. It is `None` for the default settings.
    pub folder: Option<PathBuf>,
    /// The settings, with the request's flags.
    pub settings: Settings,
    /// Whether the file has a `remote = true` that does not count.
    pub(crate) has_ignored_remote: bool,
    pub(crate) checker: Checker,
    excluded: Excluded,
    current_folder: PathBuf,
}

pub struct Projects {
    pub request: Request,
    pub bounds: Arc<Bounds>,
    /// Today's files, whose settings hold for an earlier state too.
    files: Files,
    /// The earlier state that these projects are for, if they are for one.
    earlier: Option<Files>,
    /// The project of each folder that has been asked about, or why its settings cannot be read.
    known: Mutex<HashMap<PathBuf, Result<Arc<Project>, String>>>,
    /// For the folders that have no settings file, and for all if the request names one.
    fallback: Arc<Project>,
    excluded_by_flag: Excluded,
}

/// Returns the settings file at or above an absolute path, within its git repository.
pub fn nearest_settings(folder: &Path) -> Option<PathBuf> {
    let top = git::top_of(folder);
    let folders = folder.ancestors().take_while(|folder| top.is_none_or(|top| folder.starts_with(top)));
    folders.map(|folder| folder.join(FILE_NAME)).find(|path| path.symlink_metadata().is_ok())
}

impl Projects {
    pub fn new(request: &Request, files: &Files) -> Result<Self> {
        Self::of_states(request, request.bounds(), files, None)
    }

    /// The same projects in an earlier state.
    pub fn as_of(&self, earlier: &Files) -> Result<Self> {
        Self::of_states(&self.request, Arc::clone(&self.bounds), &self.files, Some(earlier))
    }

    fn of_states(
        request: &Request,
        bounds: Arc<Bounds>,
        files: &Files,
        earlier: Option<&Files>,
    ) -> Result<Self> {
        let files = &files.within(&bounds);
        let earlier = earlier.map(|earlier| earlier.within(&bounds));
        let earlier = earlier.as_ref();
        let fallback = match &request.config {
            Config::File(path) => {
                Project::read(&request.current_folder.join(path).clean(), request, files, earlier)?
            }
            _ => Project::new(None, Settings::default(), request)?,
        };
        Ok(Self {
            request: request.clone(),
            bounds,
            files: files.clone(),
            earlier: earlier.cloned(),
            known: Mutex::default(),
            fallback: Arc::new(fallback),
            excluded_by_flag: Excluded::new(&request.current_folder, &request.exclude)
                .context("--exclude")?,
        })
    }

    /// The project of the files in a folder, given by its absolute path.
    pub fn of(&self, folder: &Path) -> Result<Arc<Project>> {
        if !matches!(self.request.config, Config::Nearest) {
            return Ok(Arc::clone(&self.fallback));
        }
        let folder = &*paths::in_working_tree(folder);
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let remembered = known().get(folder).cloned();
        let project = remembered.unwrap_or_else(|| {
            let project = self.look_up(folder).map_err(|error| format!("{error:#}"));
            known().entry(folder.to_owned()).or_insert(project).clone()
        });
        project.map_err(|message| anyhow!(message))
    }

    /// Like [`of`](Self::of), with the defaults in place of a settings file that cannot be read.
    pub fn of_or_default(&self, folder: &Path) -> Arc<Project> {
        self.of(folder).unwrap_or_else(|_| Arc::clone(&self.fallback))
    }

    fn look_up(&self, folder: &Path) -> Result<Arc<Project>> {
        let file = folder.join(FILE_NAME);
        if self.files.refuses(folder, Path::new("")) {
            return Ok(Arc::clone(&self.fallback));
        }
        if self.files.is_file(&file) || file.symlink_metadata().is_ok() {
            return Project::read(&file, &self.request, &self.files, self.earlier.as_ref()).map(Arc::new);
        }
        // The change may have removed a whole project, with its settings file.
        if let Some(gone) =
            self.earlier.as_ref().and_then(|earlier| Project::read(&file, &self.request, earlier, None).ok())
        {
            return Ok(Arc::new(gone));
        }
        match folder.parent() {
            Some(parent) if !git::is_top(folder) || git::is_submodule(folder) => self.of(parent),
            _ => Ok(Arc::clone(&self.fallback)),
        }
    }

    /// Whether a walk leaves a path out. A project's `exclude` holds for the projects below it too.
    pub fn excludes(&self, path: &Path, walked: &Path) -> bool {
        self.excluded_by_flag.has(path, walked)
            || self.around(path).any(|project| project.excluded.has(path, walked))
    }

    /// Whether a path is excluded, or a folder on the way to it.
    pub fn covers(&self, path: &Path) -> bool {
        self.excluded_by_flag.covers(path) || self.around(path).any(|project| project.excluded.covers(path))
    }

    /// The projects that a path is in, innermost first, as far as their settings can be read.
    fn around(&self, path: &Path) -> impl Iterator<Item = Arc<Project>> {
        let outer = |inner: &Arc<Project>| {
            let folder =
                inner.folder.as_deref().filter(|_| matches!(self.request.config, Config::Nearest))?;
            self.of(folder.parent().filter(|_| !git::is_top(folder))?).ok()
        };
        std::iter::successors(self.of(paths::folder_of(path)).ok(), outer)
    }
}

fn settings_in(file: &Path, request: &Request, files: &Files) -> Result<Settings> {
    let name = paths::relative(&request.current_folder, file).display().to_string();
    log::info!("reading the settings in {name}");
    let content = files.read(file).with_context(|| format!("cannot read {name}"))?;
    let bytes =
        content.bytes.with_context(|| format!("{name} is larger than {} MiB", Source::MAX_BYTES >> 20))?;
    Settings::read(name, Source::from_bytes(bytes).text().to_owned())
}

impl Project {
    /// Returns the project that decides for a run as a whole: that of all its paths, or else that of the current folder.
    pub fn of_run(request: &Request) -> Result<Arc<Self>> {
        let projects = Projects::new(request, &Files::default())?;
        let mut of_paths =
            request.paths.iter().map(|path| projects.of(&paths::real(&request.current_folder.join(path))));
        match of_paths.next().transpose()? {
            Some(first)
                if first.folder.is_some()
                    && of_paths.all(|other| other.is_ok_and(|other| other.folder == first.folder)) =>
            {
                Ok(first)
            }
            _ => projects.of(&request.current_folder),
        }
    }

    /// An earlier state is judged under today's settings. Its charts, sources and allowed deletions are its own.
    fn read(file: &Path, request: &Request, files: &Files, earlier: Option<&Files>) -> Result<Self> {
        let mut settings = settings_in(file, request, files)?;
        // Whoever writes a change can write this file too, unless the user has named it.
        let asks_in_vain =
            matches!(request.config, Config::Nearest) && std::mem::take(&mut settings.file.remote);
        let mut project = Self::new(Some(files.real(paths::folder_of(file))), settings, request)?;
        project.has_ignored_remote = asks_in_vain && request.flags.remote.is_none();
        project.find_the_paths(files)?;
        if let Some(earlier) = earlier {
            let before = settings_in(file, request, earlier).unwrap_or_default().file;
            let own = &mut project.settings.file;
            own.allow_deletion = before.allow_deletion;
            own.chart.retain(|chart| before.chart.iter().all(|old| old.path != chart.path));
            own.chart.extend(before.chart);
            // The earlier entries come first, as a source's folder may have moved since.
            own.source.splice(..0, before.source);
        }
        Ok(project)
    }

    fn new(folder: Option<PathBuf>, settings: Settings, request: &Request) -> Result<Self> {
        let settings = settings.with_flags(request.flags.clone());
        let checker = settings.checker();
        let patterns = &settings.file.exclude;
        let start = folder.as_deref().unwrap_or(Path::new("/"));
        let mistake = |error| settings.mistake(patterns.first().map(Text::span).unwrap_or_default(), error);
        let excluded = Excluded::new(start, patterns.iter().map(Text::get_ref)).map_err(mistake)?;
        Ok(Self {
            folder,
            settings,
            has_ignored_remote: false,
            checker,
            excluded,
            current_folder: request.current_folder.clone(),
        })
    }

    fn find_the_paths(&self, files: &Files) -> Result<()> {
        let file = &self.settings.file;
        let of_charts = file.chart.iter().flat_map(|chart| chart.values.iter().chain([&chart.path]));
        let listed = file.source.iter().map(|source| &source.path).chain(of_charts);
        let refuses =
            |written: &Path| self.folder.as_ref().is_some_and(|folder| files.refuses(folder, written));
        for written in listed {
            if refuses(written.get_ref().as_ref()) {
                let cause = format_args!("`{written}` is outside the repository: {ALLOW_IT}");
                return Err(self.settings.mistake(written.span(), cause));
            }
        }
        if let Some(baseline) = file.baseline.as_ref().filter(|baseline| refuses(baseline.as_ref())) {
            bail!(
                "the baseline {} of the settings is outside the repository: {ALLOW_IT}",
                Path::new(baseline).display()
            );
        }
        for source in &self.settings.file.source {
            let path = self.path(source.path.get_ref());
            if !files.is_folder(&path) {
                return Err(self
                    .settings
                    .mistake(source.path.span(), format_args!("there is no folder {}", path.display())));
            }
        }
        for chart in &self.settings.file.chart {
            let values = chart.values.iter().map(|values| (values, self.path(values.get_ref())));
            let chart_file = self.path(chart.path.get_ref()).join(paths::CHART_FILE);
            for (written, path) in values.chain([(&chart.path, chart_file)]) {
                if !files.is_file(&path) {
                    return Err(self
                        .settings
                        .mistake(written.span(), format_args!("there is no file {}", path.display())));
                }
            }
        }
        Ok(())
    }

    /// Returns the real path that one in the settings file stands for.
    pub fn path(&self, written: impl AsRef<Path>) -> PathBuf {
        paths::real(&self.folder.clone().unwrap_or_default().join(written))
    }

    /// The folder from which a path is named: that of the settings, or else the top of the path's repository.
    pub(crate) fn base_of(&self, path: &Path) -> PathBuf {
        self.folder.as_deref().or_else(|| git::top_of(path)).unwrap_or(&self.current_folder).to_owned()
    }

    /// What a root or a cluster at this path is called, whichever folder the command runs in.
    pub(crate) fn name_of(&self, path: &Path) -> String {
        paths::portable_from(&self.base_of(path), path)
    }

    /// Whether a rule of its own reads a resource's `environment`.
    pub(crate) fn reads_environments(&self) -> bool {
        self.checker.rules_that_need_a_set().next().is_some()
    }

    /// Whether the settings silence a rule in a file.
    pub(crate) fn ignores_in(&self, file: &Path, rule: &str) -> bool {
        let Some(folder) = &self.folder else { return false };
        !self.settings.file.per_path_ignores.is_empty()
            && self.settings.ignores_in(&paths::relative(folder, file), rule)
    }
}
