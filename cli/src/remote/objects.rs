//! The files of a fetched commit, all read through one `git cat-file`.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
};

use blanketops_contract::{
    delivery::remote::{Commit, Entry},
    manifest::Source,
};
use tempfile::TempDir;

/// A few trees that hold each other many times over can stand for any number of files.
const MAX_ENTRIES: usize = 1_000_000;

pub struct Objects {
    git: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
    /// The object name of the commit's tree.
    root: String,
    _repository: TempDir,
}

struct Object {
    name: String,
    kind: String,
    bytes: Vec<u8>,
}

impl Objects {
    /// Returns nothing if the repository has no such commit.
    pub fn open(mut git: Command, repository: TempDir, commit: &str) -> io::Result<Option<Self>> {
        git.args(["cat-file", "--batch", "--follow-symlinks"]);
        let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (requests, answers) = git.stdin.take().zip(git.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let mut objects = Self {
            git,
            requests,
            answers: BufReader::new(answers),
            root: String::new(),
            _repository: repository,
        };
        Ok(objects.read(&format!("{commit}^{{tree}}"))?.map(|tree| {
            objects.root = tree.name;
            objects
        }))
    }

    fn read(&mut self, name: &str) -> io::Result<Option<Object>> {
        writeln!(self.requests, "{name}")?;
        let mut header = String::new();
        if self.answers.read_line(&mut header)? == 0 {
            return Err(io::Error::other("git ended early"));
        }
        // An object is `NAME KIND SIZE`, a link that leads nowhere `WHY SIZE`, and the rest has no size.
        let words: Vec<_> = header.split_whitespace().collect();
        let Some(size) = words.last().and_then(|size| size.parse::<u64>().ok()) else { return Ok(None) };
        let mut bytes = Vec::new();
        let mut content = self.answers.by_ref().take(size + 1);
        content.by_ref().take(size.min(Source::MAX_BYTES as u64 + 1)).read_to_end(&mut bytes)?;
        io::copy(&mut content, &mut io::sink())?;
        Ok(match words[..] {
            [name, kind, _] => Some(Object { name: name.to_owned(), kind: kind.to_owned(), bytes }),
            _ => None,
        })
    }

    fn files_under(&mut self, tree: Object) -> io::Result<Vec<String>> {
        let (mut files, mut waiting, mut count) = (Vec::new(), vec![(String::new(), tree)], 0);
        while let Some((prefix, tree)) = waiting.pop() {
            for (mode, name, object) in entries(&tree) {
                count += 1;
                match mode.as_str() {
                    _ if count > MAX_ENTRIES => {
                        return Err(io::Error::other("it has over a million entries"));
                    }
                    "40000" => {
                        waiting.extend(self.read(&object)?.map(|tree| (format!("{prefix}{name}/"), tree)))
                    }
                    _ => files.push(format!("{prefix}{name}")),
                }
            }
        }
        files.sort();
        Ok(files)
    }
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
    fn open(&mut self, path: &str) -> io::Result<Entry> {
        if path.contains(['\n', '\r']) {
            return Err(io::Error::other("its name holds a line break"));
        }
        let name = if path.is_empty() { self.root.clone() } else { format!("{}:{path}", self.root) };
        Ok(match self.read(&name)? {
            Some(object) if object.kind == "blob" => Entry::File(object.bytes),
            Some(object) if object.kind == "tree" => Entry::Folder(self.files_under(object)?),
            _ => Entry::Missing,
        })
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        _ = self.git.kill();
        _ = self.git.wait();
    }
}
