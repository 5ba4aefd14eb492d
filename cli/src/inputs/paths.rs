//! What a path's spelling says, and which file it leads to.

use std::{
    io,
    path::{Component, Path, PathBuf},
};

use blanketops_contract::delivery::remote::KUSTOMIZATION_FILES;

/// What two paths to one file have in common.
#[cfg(unix)]
pub type Identity = (u64, u64);
#[cfg(not(unix))]
pub type Identity = PathBuf;

#[cfg(unix)]
pub fn identity(path: &Path) -> io::Result<Identity> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
pub fn identity(path: &Path) -> io::Result<Identity> {
    path.canonicalize()
}

pub fn is_kustomization(path: &Path) -> bool {
    path.file_name().is_some_and(|name| KUSTOMIZATION_FILES.iter().any(|known| name == *known))
}

pub fn is_manifest(path: &Path) -> bool {
    let has = |known: &&str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(known));
    ["yaml", "yml", "json"].iter().any(has) || is_kustomization(path)
}

/// The same path without `.`, and without each `..` that follows a name.
pub fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components().filter(|component| *component != Component::CurDir) {
        if component == Component::ParentDir && tidy.file_name().is_some() {
            tidy.pop();
        } else {
            tidy.push(component);
        }
    }
    tidy
}

/// The tidied path from the file system's root. Links stay as they are.
pub fn absolute(path: &Path) -> PathBuf {
    tidied(&std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned()))
}

/// The absolute path without links, as far as the file exists.
pub fn real(path: &Path) -> PathBuf {
    Path::new(".").join(path).canonicalize().unwrap_or_else(|_| absolute(path))
}

/// The way from a folder to a path. Both are absolute and tidy.
pub fn relative(folder: &Path, path: &Path) -> PathBuf {
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(path.components().skip(shared)).collect();
    if way.as_os_str().is_empty() { PathBuf::from(".") } else { way }
}

pub fn kustomization_in(folder: &Path) -> Option<PathBuf> {
    KUSTOMIZATION_FILES.iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

/// Whether Helm renders the file.
pub fn is_chart_template(path: &Path) -> bool {
    absolute(path)
        .ancestors()
        .any(|folder| folder.ends_with("templates") && folder.with_file_name("Chart.yaml").is_file())
}
