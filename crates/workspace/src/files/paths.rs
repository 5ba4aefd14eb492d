//! What a path's spelling says.

use std::path::{Path, PathBuf};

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
