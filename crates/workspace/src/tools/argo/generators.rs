//! The generators of an ApplicationSet that need no server, and the sets of parameters that they give.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    clusters::Clusters,
    source::pin_of,
    templates::{Templates, flattened},
};
use crate::{
    data::{data_of, items, merge, typed},
    files::{Ignoring, Location, paths},
    tools::{Checkout, Known, Selector, checkout::fixed_start, helm::Unevaluated},
};

/// How many sets of parameters one generator may give.
pub const MAX_SETS: usize = 10_000;
/// How large all the copies of one template may be.
pub const MAX_MEBIBYTES: usize = 16;

#[derive(Default, Deserialize)]
struct List {
    elements: Vec<Value>,
    elements_yaml: String,
}

#[derive(Default, Deserialize)]
struct Git {
    #[serde(rename = "repoURL")]
    repo_url: String,
    revision: String,
    /// Each folder that matches gives a set.
    directories: Vec<GitPath>,
    /// Without `directories`, each mapping in a file that matches gives a set.
    files: Vec<GitPath>,
    path_param_prefix: String,
    values: Value,
}

#[derive(Default, Deserialize)]
struct GitPath {
    path: String,
    exclude: bool,
}

/// The settings of `matrix` and of `merge`.
#[derive(Default, Deserialize)]
struct Combination {
    generators: Vec<Value>,
    merge_keys: Vec<String>,
}

#[derive(Default)]
pub struct Generated {
    /// Each is a mapping, nested as a Go template sees it.
    pub sets: Vec<Value>,
    /// Why they lack some parameters, if they do.
    pub gap: Option<Unevaluated>,
}

pub struct TooMany;

pub struct Generators<'g> {
    pub templates: &'g Templates<'g>,
    pub known: &'g Known<'g>,
    /// Where the generator is written.
    pub location: &'g Location,
}

/// The key of a generator that says what it is, and its settings.
pub fn kind_of(generator: &Value) -> (&str, &Value) {
    let found = generator.as_object().into_iter().flatten().find(|(key, _)| *key != "selector");
    found.map_or(("", &Value::Null), |(key, settings)| (key, settings))
}

/// The repository for globs that begin at the folder `start`.
///
/// If nothing says what this repository's URL is, a glob such as `*/app` is tried in it: in a wrong one, it finds nothing.
pub fn checkout_for_globs(url: &str, start: &str, known: &Known<'_>) -> Option<Checkout> {
    let may_be_here = || start.is_empty() && known.own_urls().is_empty();
    let whole = || may_be_here().then(|| Checkout::whole(&known.repository.tops[0], known.loader));
    known.checkout(url, start).or_else(whole)
}

impl Generated {
    /// One set without parameters stands for all those that are not known.
    fn unknown(cause: impl Into<String>) -> Self {
        Self { sets: vec![json!({})], gap: Some(Unevaluated::Unknown(cause.into())) }
    }
}

impl Generators<'_> {
    pub fn run(&self, generator: &Value) -> Result<Generated, TooMany> {
        let mut generated = match kind_of(generator) {
            ("list", settings) => {
                let List { mut elements, elements_yaml } = typed(settings);
                elements.extend_from_slice(items(&data_of(&elements_yaml)));
                Generated { sets: elements.into_iter().filter(Value::is_object).collect(), gap: None }
            }
            ("git", settings) => self.git(&typed(settings)),
            ("clusters", settings) => {
                let clusters: Clusters = typed(settings);
                clusters
                    .sets(self.known)
                    .map_or_else(Generated::unknown, |sets| self.with_values(sets, &clusters.values))
            }
            ("matrix", settings) => self.matrix(&typed::<Combination>(settings).generators)?,
            ("merge", settings) => self.merge(&typed(settings))?,
            (other, _) => Generated::unknown(format!("the generator `{other}` needs a server")),
        };
        if let Some(selector) =
            typed::<Option<Selector>>(&generator["selector"]).filter(|_| generated.gap.is_none())
        {
            generated.sets.retain(|set| selector.selects(&flattened(set)));
        }
        if generated.sets.len() > MAX_SETS { Err(TooMany) } else { Ok(generated) }
    }

    fn git(&self, git: &Git) -> Generated {
        let is_of_files = git.directories.is_empty();
        let entries = if is_of_files { &git.files } else { &git.directories };
        let globs = |are_excluded| {
            entries.iter().filter(move |entry| entry.exclude == are_excluded).map(|entry| &*entry.path)
        };
        let start = globs(false).next().map_or("", fixed_start);
        let Some(checkout) = checkout_for_globs(&git.repo_url, start, self.known) else {
            return Generated::unknown("the generator `git` reads another repository");
        };
        let Checkout { top, loader, .. } =
            match self.known.at_pin(checkout, pin_of(&git.revision), start, self.location.clone()) {
                Ok(checkout) => checkout,
                Err(unknown) => return Generated::unknown(unknown.reason()),
            };
        let all_files = loader.memo.get_or(&top, || {
            let walked = loader.files.walk(&top, Ignoring::Matched, &|_, _| true);
            BTreeSet::from_iter(walked.files.iter().map(|entry| paths::portable_from(&top, &entry.path)))
        });
        let mut found = BTreeSet::new();
        for (start, pattern) in
            globs(false).filter_map(|glob| Some((fixed_start(glob), matcher(glob, is_of_files)?)))
        {
            for file in all_files.range(start.to_owned()..).take_while(|file| file.starts_with(start)) {
                let paths = if is_of_files { vec![&**file] } else { visible_folders_of(file) };
                found.extend(paths.into_iter().filter(|path| pattern.is_match(path)));
            }
        }
        for pattern in globs(true).filter_map(|glob| matcher(glob, is_of_files)) {
            found.retain(|path| !pattern.is_match(path));
        }

        let mut sets = Vec::new();
        for path in found {
            for mut set in if is_of_files { self.mappings_in(&top.join(path)) } else { vec![json!({})] } {
                let own = json!({"path": path_parameters(path, is_of_files)});
                match &*git.path_param_prefix {
                    "" => merge(&mut set, &own),
                    prefix => set[prefix] = own,
                }
                sets.push(set);
            }
        }
        self.with_values(sets, &git.values)
    }

    /// A generator's `values` are templates over its own parameters.
    fn with_values(&self, mut sets: Vec<Value>, values: &Value) -> Generated {
        let filled = if values.is_object() { self.templates.fill(values, &sets) } else { Ok(Vec::new()) };
        sets.iter_mut().zip(filled.iter().flatten()).for_each(|(set, values)| set["values"] = values.clone());
        Generated { sets, gap: filled.err() }
    }

    /// A file holds one mapping, or a list of them. An empty file counts as one.
    fn mappings_in(&self, path: &Path) -> Vec<Value> {
        match self.known.loader.follow(path).as_ref().map(|file| file.data()) {
            Some(Value::Array(listed)) => listed.iter().filter(|entry| entry.is_object()).cloned().collect(),
            Some(mapping @ Value::Object(_)) => vec![mapping.clone()],
            _ => vec![json!({})],
        }
    }

    /// The second generator may use the parameters of the first.
    fn matrix(&self, generators: &[Value]) -> Result<Generated, TooMany> {
        let [first, second] = generators else {
            return Ok(Generated::unknown("the generator `matrix` does not have exactly two generators"));
        };
        let Generated { sets: left, mut gap } = self.run(first)?;
        check_size(second, &left)?;
        let seconds = match self.templates.fill(second, &left) {
            Ok(filled) if gap.is_none() => filled,
            filled => {
                gap = gap.or(filled.err());
                left.iter().map(|set| self.templates.fill_in_part(second, set)).collect()
            }
        };
        let mut sets = Vec::new();
        for (own, second) in left.iter().zip(&seconds) {
            let right = self.run(second)?;
            gap = gap.or(right.gap);
            for mut set in right.sets {
                merge(&mut set, own);
                sets.push(set);
            }
            if sets.len() > MAX_SETS {
                return Err(TooMany);
            }
        }
        Ok(Generated { sets, gap })
    }

    /// A later generator's set overrides that of the first which has the same values for the merge keys.
    fn merge(&self, settings: &Combination) -> Result<Generated, TooMany> {
        let Some((first, later)) = settings.generators.split_first() else { return Ok(Generated::default()) };
        let key_of = |set: &Value| {
            let names = flattened(set);
            settings.merge_keys.iter().map(|key| names.get(key).cloned()).collect::<Vec<_>>()
        };
        let mut generated = self.run(first)?;
        for generator in later {
            let Generated { sets, gap } = self.run(generator)?;
            generated.gap = generated.gap.or(gap);
            let by_key: HashMap<_, _> = sets.iter().map(|set| (key_of(set), set)).collect();
            for set in &mut generated.sets {
                by_key.get(&key_of(set)).inspect(|overrides| merge(set, overrides));
            }
        }
        Ok(generated)
    }
}

/// A template is copied for each set of parameters, so the size of all copies is checked before any is made.
pub fn check_size(template: &Value, sets: &[Value]) -> Result<(), TooMany> {
    if template.to_string().len().saturating_mul(sets.len()) > MAX_MEBIBYTES << 20 {
        Err(TooMany)
    } else {
        Ok(())
    }
}

/// Folders match as with Go's `path.Match`, and files as with git's pathspecs, where `*` also matches `/`.
/// Neither knows `**` or braces.
fn matcher(glob: &str, is_of_files: bool) -> Option<GlobMatcher> {
    let glob = glob.replace("**", "*").replace('{', "[{]").replace('}', "[}]");
    GlobBuilder::new(&glob).literal_separator(!is_of_files).build().ok().map(|glob| glob.compile_matcher())
}

fn visible_folders_of(file: &str) -> Vec<&str> {
    let folders = file.match_indices('/').map(|(end, _)| &file[..end]);
    folders.take_while(|folder| !folder.starts_with('.') && !folder.contains("/.")).collect()
}

fn path_parameters(path: &str, is_file: bool) -> Value {
    let (folder, file) = if is_file { path.rsplit_once('/').unwrap_or((".", path)) } else { (path, "") };
    let basename = folder.rsplit('/').next().unwrap_or_default();
    let mut parameters = json!({
        "path": folder,
        "basename": basename,
        "basenameNormalized": normalized(basename),
        "segments": folder.split('/').collect::<Vec<_>>(),
    });
    if is_file {
        merge(&mut parameters, &json!({"filename": file, "filenameNormalized": normalized(file)}));
    }
    parameters
}

pub fn normalized(name: &str) -> String {
    let dashed = name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    dashed.trim_matches(['-', '.']).to_owned()
}
