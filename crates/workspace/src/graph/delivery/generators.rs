//! The generators of an ApplicationSet that need no server, and the sets of parameters that they give.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use globset::{GlobBuilder, GlobMatcher};
use serde_json::{Value, json};

use super::{
    Object,
    artifact::fixed_start,
    expansion::Expansion,
    site::SiteId,
    templates::{Templates, flattened},
};
use crate::sources::values::{documents_in, items, merge, text, texts};

/// How many sets of parameters one generator may give.
pub const MAX_SETS: usize = 10_000;

#[derive(Default)]
pub struct Generated {
    /// Each is a mapping, nested as a Go template sees it.
    pub sets: Vec<Value>,
    /// Why they lack some parameters, if they do.
    pub gap: Option<String>,
}

pub struct TooMany;

pub struct Generators<'g, 'e> {
    pub expansion: &'g mut Expansion<'e>,
    pub site: SiteId,
    pub set: &'g Object,
    pub templates: &'g Templates<'g>,
}

/// The key of a generator that says what it is, and its settings.
pub fn kind_of(generator: &Value) -> (&str, &Value) {
    let found = generator.as_object().into_iter().flatten().find(|(key, _)| *key != "selector");
    found.map_or(("", &Value::Null), |(key, settings)| (key, settings))
}

impl Generated {
    /// One set without parameters stands for all those that are not known.
    fn unknown(cause: String) -> Self {
        Self { sets: vec![json!({})], gap: Some(cause) }
    }
}

impl Generators<'_, '_> {
    pub fn run(&mut self, generator: &Value) -> Result<Generated, TooMany> {
        let mut generated = match kind_of(generator) {
            ("list", list) => {
                let written =
                    documents_in(text(&list["elementsYaml"])).into_iter().next().unwrap_or_default();
                let elements = items(&list["elements"]).iter().chain(items(&written));
                Generated {
                    sets: elements.filter(|element| element.is_object()).cloned().collect(),
                    gap: None,
                }
            }
            ("git", git) => self.git(git),
            ("matrix", matrix) => self.matrix(items(&matrix["generators"]))?,
            ("merge", settings) => self.merge(settings)?,
            (other, _) => Generated::unknown(format!("its generator `{other}` needs a server")),
        };
        if generated.gap.is_none() && generator["selector"].is_object() {
            generated.sets.retain(|set| is_selected(&generator["selector"], &flattened(set)));
        }
        if generated.sets.len() > MAX_SETS { Err(TooMany) } else { Ok(generated) }
    }

    fn git(&mut self, git: &Value) -> Generated {
        let is_of_files = items(&git["directories"]).is_empty();
        let entries = items(&git[if is_of_files { "files" } else { "directories" }]);
        let (excluded, included): (Vec<_>, Vec<_>) =
            entries.iter().partition(|entry| entry["exclude"] == true);
        let first = included.first().map_or("", |entry| fixed_start(text(&entry["path"])));
        let Some(source) =
            self.expansion.argo_source_for_globs(self.site, self.set, text(&git["repoURL"]), first)
        else {
            return Generated::unknown("its generator `git` reads another repository".to_owned());
        };
        let listing = self.expansion.listing(&source.top);
        let excluded: Vec<_> =
            excluded.iter().filter_map(|entry| matcher(text(&entry["path"]), is_of_files)).collect();
        let mut found = BTreeSet::new();
        for glob in included.iter().map(|entry| text(&entry["path"])) {
            let Some(pattern) = matcher(glob, is_of_files) else { continue };
            let start = fixed_start(glob);
            for file in listing.range(start.to_owned()..).take_while(|file| file.starts_with(start)) {
                let paths = if is_of_files { vec![&**file] } else { visible_folders_of(file) };
                found.extend(paths.into_iter().filter(|path| pattern.is_match(path)));
            }
        }
        found.retain(|path| !excluded.iter().any(|pattern| pattern.is_match(path)));

        let mut sets = Vec::new();
        for path in found {
            let contents =
                if is_of_files { self.objects_in(&source.top.join(path)) } else { vec![json!({})] };
            for mut set in contents {
                let own = json!({"path": path_parameters(path, is_of_files)});
                match text(&git["pathParamPrefix"]) {
                    "" => merge(&mut set, &own),
                    prefix => set[prefix] = own,
                }
                if git["values"].is_object() {
                    set["values"] = self.templates.fill_in_part(&git["values"], &set);
                }
                sets.push(set);
            }
        }
        Generated { sets, gap: None }
    }

    /// A file holds one mapping, or a list of them. An empty one counts as one.
    fn objects_in(&mut self, path: &Path) -> Vec<Value> {
        let sources = &mut *self.expansion.sources;
        match sources.load(&sources.files.real(path)).and_then(|file| sources[file].documents().next()) {
            Some(Value::Array(listed)) => listed.iter().filter(|entry| entry.is_object()).cloned().collect(),
            Some(object @ Value::Object(_)) => vec![object.clone()],
            _ => vec![json!({})],
        }
    }

    /// The second generator may use the parameters of the first.
    fn matrix(&mut self, generators: &[Value]) -> Result<Generated, TooMany> {
        let [first, second] = generators else {
            return Ok(Generated::unknown(
                "its generator `matrix` does not have exactly two generators".to_owned(),
            ));
        };
        let Generated { sets: left, mut gap } = self.run(first)?;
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

    fn merge(&mut self, settings: &Value) -> Result<Generated, TooMany> {
        let Some((first, later)) = items(&settings["generators"]).split_first() else {
            return Ok(Generated::default());
        };
        let key_of = |set: &Value| {
            let names = flattened(set);
            texts(&settings["mergeKeys"]).map(|key| names.get(key).cloned()).collect::<Vec<_>>()
        };
        let mut generated = self.run(first)?;
        for generator in later {
            let Generated { sets, gap } = self.run(generator)?;
            generated.gap = generated.gap.or(gap);
            let by_key: HashMap<_, _> = sets.iter().map(|set| (key_of(set), set)).collect();
            for set in &mut generated.sets {
                if let Some(overrides) = by_key.get(&key_of(set)) {
                    merge(set, overrides);
                }
            }
        }
        Ok(generated)
    }
}

/// For files, `*` crosses `/`.
fn matcher(glob: &str, is_of_files: bool) -> Option<GlobMatcher> {
    GlobBuilder::new(glob).literal_separator(!is_of_files).build().ok().map(|glob| glob.compile_matcher())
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

fn normalized(name: &str) -> String {
    let lower = name.to_lowercase();
    lower
        .replace(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c), "-")
        .trim_matches(['-', '.'])
        .to_owned()
}

fn is_selected(selector: &Value, names: &HashMap<String, String>) -> bool {
    let mut labels = selector["matchLabels"].as_object().into_iter().flatten();
    let holds = |expression: &Value| {
        let value = names.get(text(&expression["key"]));
        let is_listed = texts(&expression["values"]).any(|listed| value.is_some_and(|value| value == listed));
        match text(&expression["operator"]) {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => value.is_some(),
            _ => value.is_none(),
        }
    };
    labels.all(|(key, wanted)| names.get(key).is_some_and(|value| wanted == value))
        && items(&selector["matchExpressions"]).iter().all(holds)
}
