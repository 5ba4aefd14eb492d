//! A temporary bare repository, driven by the user's `git`.

use std::{io, process::Command, time::Duration};

use blanketops_contract::delivery::remote::{Commit, Entry, FetchError};
use tempfile::TempDir;

use super::process::{self, Finished};

/// What git says, in English, when the server answered and lacks the ref.
const NO_SUCH_REF: [&str; 3] = ["couldn't find remote ref", "not our ref", "unadvertised object"];

/// A git hook sets these for the user's own repository.
const INHERITED_REPOSITORY: [&str; 8] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_SHALLOW_FILE",
    "GIT_NAMESPACE",
];

const SETTINGS: [(&str, &str); 7] = [
    ("GIT_ALLOW_PROTOCOL", "https:http:ssh:git"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", "false"),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("GCM_INTERACTIVE", "never"),
    ("LC_ALL", "C"),
];

pub struct Repository {
    folder: TempDir,
    limit: Duration,
    /// The object name of the fetched commit's tree.
    tree: String,
}

impl Repository {
    pub fn new(limit: Duration) -> io::Result<Self> {
        let repository = Self { folder: TempDir::with_prefix("blanketops-")?, limit, tree: String::new() };
        repository.output(&["init", "--quiet", "--bare", "--template="], "")?;
        Ok(repository)
    }

    /// The outer error is this machine's, and the inner one the remote's.
    pub fn fetch(&mut self, url: &str, git_ref: Option<&str>) -> io::Result<Result<(), FetchError>> {
        let wanted = git_ref.unwrap_or("HEAD");
        let mut fetched = self
            .transfer(&["--depth=1", "--", url, &format!("+{wanted}:refs/fetched")])?
            .map(|()| "refs/fetched");
        // No server looks up a shortened commit, and not every one a full one, so that takes the history.
        if fetched == Err(FetchError::NoSuchRef)
            && wanted.len() >= 7
            && wanted.bytes().all(|c| c.is_ascii_hexdigit())
        {
            fetched = self
                .transfer(&["--", url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"])?
                .map(|()| wanted);
        }
        let name = match fetched {
            Ok(name) => name,
            Err(error) => return Ok(Err(error)),
        };
        let found = self.output(
            &["cat-file", "--batch-check=%(objecttype) %(objectname)"],
            &format!("{name}^{{tree}}\n"),
        )?;
        let tree = String::from_utf8_lossy(&found).trim().strip_prefix("tree ").map(str::to_owned);
        Ok(tree.map(|tree| self.tree = tree).ok_or(FetchError::NoSuchRef))
    }

    fn transfer(&self, operands: &[&str]) -> io::Result<Result<(), FetchError>> {
        let options = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"];
        Ok(match self.git(&[&options, operands].concat(), "") {
            Ok(Finished { succeeded: true, .. }) => Ok(()),
            Ok(Finished { stderr, .. }) if NO_SUCH_REF.iter().any(|words| stderr.contains(words)) => {
                Err(FetchError::NoSuchRef)
            }
            Ok(Finished { stderr, .. }) => {
                Err(FetchError::Unreachable(format!("git says: {}", gist(&stderr))))
            }
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                Err(FetchError::Unreachable(format!("the fetch {error}: `--remote-timeout` allows more")))
            }
            Err(error) => return Err(error),
        })
    }

    fn output(&self, arguments: &[&str], stdin: &str) -> io::Result<Vec<u8>> {
        let finished = self.git(arguments, stdin)?;
        if finished.succeeded { Ok(finished.stdout) } else { Err(io::Error::other(gist(&finished.stderr))) }
    }

    fn git(&self, arguments: &[&str], stdin: &str) -> io::Result<Finished> {
        let mut command = Command::new("git");
        INHERITED_REPOSITORY.iter().for_each(|name| _ = command.env_remove(name));
        command.envs(SETTINGS).arg("--git-dir").arg(self.folder.path()).args(arguments);
        process::run(&mut command, stdin.as_bytes(), self.limit)
    }
}

impl Commit for Repository {
    fn open(&mut self, path: &str) -> io::Result<Entry> {
        if path.contains(['\n', '\r']) {
            return Err(io::Error::other("its name holds a line break"));
        }
        let name =
            if path.is_empty() { format!("{}\n", self.tree) } else { format!("{}:{path}\n", self.tree) };
        let answer =
            self.output(&["cat-file", "--batch=%(objecttype) %(objectname)", "--follow-symlinks"], &name)?;
        let (header, rest) = answer.split_at(answer.iter().position(|&byte| byte == b'\n').unwrap_or(0));
        Ok(match String::from_utf8_lossy(header).split_once(' ') {
            Some(("blob", _)) => {
                Entry::File(rest.get(1..rest.len().saturating_sub(1)).unwrap_or_default().to_vec())
            }
            Some(("tree", tree)) => {
                let names = self.output(&["ls-tree", "-r", "-z", "--name-only", "--full-tree", tree], "")?;
                Entry::Folder(
                    String::from_utf8_lossy(&names).split_terminator('\0').map(str::to_owned).collect(),
                )
            }
            _ => Entry::Missing,
        })
    }
}

/// The first lines, which name the cause. The rest is general advice.
fn gist(stderr: &str) -> String {
    let lines = stderr.lines().map(str::trim).take_while(|line| !line.is_empty());
    let lines = lines.filter(|line| !line.contains("askpass")).map(|line| line.trim_start_matches("fatal: "));
    lines.take(3).collect::<Vec<_>>().join(" ").chars().take(400).collect()
}
