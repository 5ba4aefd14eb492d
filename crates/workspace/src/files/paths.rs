//! What a path's spelling says.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use path_clean::PathClean;

/// The path that stands for standard input.
pub const STANDARD_INPUT: &str = "-";
/// The names under which kustomize looks for a kustomization.
pub const KUSTOMIZATION_FILES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// The file that makes a folder a chart.
pub const CHART_FILE: &str = "Chart.yaml";

/// Whether kustomize takes the file for a kustomization.
pub fn is_kustomization(path: &Path) -> bool {
    path.file_name().is_some_and(|name| KUSTOMIZATION_FILES.iter().any(|known| name == *known))
}

/// Whether the file is checked when its folder is.
pub fn is_manifest(path: &Path) -> bool {
    let has = |known: &&str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(known));
    ["yaml", "yml", "json"].iter().any(has) || is_kustomization(path)
}

/// Whether the file is in a language that other tools make manifests from.
pub fn is_template(path: &Path) -> bool {
    const EXTENSIONS: &str = "cue dhall envsubst erb gotmpl hbs hcl in j2 jinja jinja2 jsonnet k libsonnet mustache nix pkl template tf tftpl tmpl tpl";
    path.extension().is_some_and(|extension| EXTENSIONS.split(' ').any(|known| extension == known))
}

/// Returns the clean path from the file system's root. Links stay as they are.
pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned()).clean()
}

/// Returns the absolute path without links, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    let whole = Path::new(".").join(path);
    for existing in whole.ancestors() {
        if let Ok(resolved) = existing.canonicalize() {
            return resolved.join(whole.strip_prefix(existing).unwrap_or(&whole)).clean();
        }
    }
    absolute(path)
}

/// Returns the way from a folder to a path, both absolute.
pub fn relative(folder: &Path, path: &Path) -> PathBuf {
    pathdiff::diff_paths(path, folder).unwrap_or_else(|| path.to_owned()).clean()
}

/// Returns a path with forward slashes, as reports and stored files have it.
pub fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Returns the [`relative`] path in its [`portable`] form.
pub fn portable_from(folder: &Path, path: &Path) -> String {
    portable(&relative(folder, path))
}

/// Returns the folder that a file is in.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// A pinned revision appears to be in a folder such as `.git/@v1`, which no walk enters and no file can have.
const REVISION_MARK: &str = if cfg!(windows) { r"\.git\@" } else { "/.git/@" };

/// Returns the folder in which a revision of the repository at `top` appears to be.
pub(crate) fn at_revision(top: &Path, revision: &str) -> PathBuf {
    top.join(".git").join(format!("@{}", revision.replace('/', "^")))
}

/// For a path in a pinned revision, returns the top of the repository, the revision, and the path from the top.
pub(crate) fn split_revision(path: &Path) -> Option<(&Path, String, &Path)> {
    let (top, inside) = path.to_str()?.split_once(REVISION_MARK)?;
    let (revision, rest) = inside.split_once(std::path::MAIN_SEPARATOR).unwrap_or((inside, ""));
    // git allows no `^` in the name of a ref.
    Some((Path::new(top), revision.replace('^', "/"), Path::new(rest)))
}

/// Returns the path that a file of a pinned revision has in the working tree. Any other path stays as it is.
pub(crate) fn in_working_tree(path: &Path) -> Cow<'_, Path> {
    split_revision(path).map_or(path.into(), |(top, _, rest)| top.join(rest).clean().into())
}

/// Whether a folder is `/` or the home folder, neither of which is one project.
pub(crate) fn holds_unrelated_things(folder: &Path) -> bool {
    folder.parent().is_none() || std::env::home_dir().is_some_and(|home| home == folder)
}
