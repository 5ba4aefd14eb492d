//! The files of a fetched commit.

use std::io::{self, BufRead};

use super::{
    git::Repository,
    target::{Commit, TreeEntry},
};

/// A few trees that hold each other many times over can stand for any number of files.
const MAX_ENTRIES: usize = 1_000_000;

pub struct Objects {
    repository: Repository,
    /// The object name of the commit's tree.
    root: String,
}

struct Object {
    name: String,
    kind: String,
    bytes: Vec<u8>,
}

impl Objects {
    /// Returns nothing if the repository has no such commit.
    pub fn open(repository: Repository, commit: &str) -> io::Result<Option<Self>> {
        let tree = read(&repository, &[format!("{commit}^{{tree}}")])?.pop().flatten();
        Ok(tree.map(|tree| Self { repository, root: tree.name }))
    }

    /// Git is asked once for each level of folders.
    fn files_under(&self, tree: Object) -> io::Result<Vec<String>> {
        let mut files = Vec::new();
        let mut level = vec![(String::new(), Some(tree))];
        let mut count = 0;
        while !level.is_empty() {
            let mut prefixes = Vec::new();
            let mut trees = Vec::new();
            for (prefix, tree) in &level {
                for (mode, name, object) in tree.iter().flat_map(entries) {
                    count += 1;
                    if count > MAX_ENTRIES {
                        return Err(io::Error::other("it has over a million entries"));
                    } else if mode == "40000" {
                        prefixes.push(format!("{prefix}{name}/"));
                        trees.push(object);
                    } else {
                        files.push(format!("{prefix}{name}"));
                    }
                }
            }
            level = prefixes.into_iter().zip(read(&self.repository, &trees)?).collect();
        }
        files.sort();
        Ok(files)
    }
}

fn read(repository: &Repository, names: &[String]) -> io::Result<Vec<Option<Object>>> {
    let output = repository.cat(names)?;
    let mut rest = &output[..];
    let mut objects = Vec::new();
    for _ in names {
        let mut header = String::new();
        rest.read_line(&mut header)?;
        // An object is `NAME KIND SIZE`, a link that leads nowhere `WHY SIZE`, and the rest has no size.
        let words: Vec<_> = header.split_whitespace().collect();
        let Some(size) = words.last().and_then(|size| size.parse::<usize>().ok()) else {
            objects.push(None);
            continue;
        };
        let content = rest.split_off(..=size).ok_or_else(|| io::Error::other("git ended early"))?;
        objects.push(match words[..] {
            [name, kind, _] => {
                Some(Object { name: name.to_owned(), kind: kind.to_owned(), bytes: content[..size].to_vec() })
            }
            _ => None,
        });
    }
    Ok(objects)
}

/// The mode, name and object name of each entry of a tree, which git stores as `MODE NAME\0HASH`.
fn entries(tree: &Object) -> impl Iterator<Item = (String, String, String)> {
    let mut rest = &tree.bytes[..];
    std::iter::from_fn(move || {
        let (head, tail) = rest.split_at(rest.iter().position(|&byte| byte == 0)?);
        let hash;
        (hash, rest) = tail[1..].split_at_checked(tree.name.len() / 2)?;
        let head = String::from_utf8_lossy(head);
        let (mode, name) = head.split_once(' ')?;
        Some((mode.to_owned(), name.to_owned(), hash.iter().map(|byte| format!("{byte:02x}")).collect()))
    })
}

impl Commit for Objects {
    fn open(&mut self, path: &str) -> io::Result<TreeEntry> {
        if path.contains(['\n', '\r']) {
            return Err(io::Error::other("its name holds a line break"));
        }
        let name = if path.is_empty() { self.root.clone() } else { format!("{}:{path}", self.root) };
        Ok(match read(&self.repository, &[name])?.pop().flatten() {
            Some(object) if object.kind == "blob" => TreeEntry::File(object.bytes),
            Some(object) if object.kind == "tree" => TreeEntry::Folder(self.files_under(object)?),
            _ => TreeEntry::Missing,
        })
    }
}
