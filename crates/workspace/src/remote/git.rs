//! A temporary bare repository, driven by the user's `git`.

use std::{io, process::Command, time::Duration};

use super::{objects::Objects, target::FetchError};
use crate::process::{self, Finished, Leftover};

/// What git says, in English, when the server answered and lacks the ref.
const NO_SUCH_REF: [&str; 4] =
    ["Cannot obtain needed", "couldn't find remote ref", "not our ref", "unadvertised object"];

const SETTINGS: [(&str, &str); 6] = [
    ("GIT_ALLOW_PROTOCOL", "https:http:ssh:git"),
    ("GIT_ASKPASS", "false"),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("GCM_INTERACTIVE", "never"),
    ("LC_ALL", "C"),
];

pub struct Repository {
    folder: Leftover,
    limit: Duration,
}

/// The commit, or why the repository does not give it.
pub type Fetched = Result<Objects, FetchError>;

impl Repository {
    /// The outer error is this machine's, and the inner one the remote's.
    pub fn fetch(url: &str, git_ref: Option<&str>, limit: Duration) -> io::Result<Fetched> {
        // A repository holds one kind of hash, and only the fetch tells which the server has.
        let fetched = Self::new("sha1", limit)?.fetch_commit(url, git_ref)?;
        match &fetched {
            Err(FetchError::Unreachable(why)) if why.contains("mismatched algorithms") => {
                Self::new("sha256", limit)?.fetch_commit(url, git_ref)
            }
            _ => Ok(fetched),
        }
    }

    fn new(hash: &str, limit: Duration) -> io::Result<Self> {
        let repository = Self { folder: process::private_folder()?, limit };
        let finished =
            repository.git(&["init", "--quiet", "--bare", "--template=", "--object-format", hash])?;
        if finished.succeeded { Ok(repository) } else { Err(io::Error::other(gist(&finished.stderr))) }
    }

    fn fetch_commit(self, url: &str, git_ref: Option<&str>) -> io::Result<Result<Objects, FetchError>> {
        let wanted = git_ref.unwrap_or("HEAD");
        let refspec = format!("+{wanted}:refs/fetched");
        let mut fetched = self.transfer(&["--depth=1", "--", url, &refspec])?;
        // A server of plain files cannot cut the history short.
        if matches!(&fetched, Err(FetchError::Unreachable(why)) if why.contains("does not support shallow")) {
            fetched = self.transfer(&["--", url, &refspec])?;
        }
        let mut name = "refs/fetched";
        // No server looks up a shortened commit, and not every one a full one, so that takes the history.
        let is_commit = wanted.len() >= 7 && wanted.bytes().all(|c| c.is_ascii_hexdigit());
        if is_commit && fetched == Err(FetchError::NoSuchRef) {
            fetched =
                self.transfer(&["--", url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"])?;
            name = wanted;
        }
        match fetched {
            Ok(()) => Ok(Objects::open(self, name)?.ok_or(FetchError::NoSuchRef)),
            Err(error) => Ok(Err(error)),
        }
    }

    fn transfer(&self, operands: &[&str]) -> io::Result<Result<(), FetchError>> {
        let options = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"];
        Ok(match self.git(&[&options, operands].concat()) {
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

    fn git(&self, arguments: &[&str]) -> io::Result<Finished> {
        process::run(self.command().args(arguments), self.limit)
    }

    /// What `git cat-file` prints for these names of objects.
    pub fn cat(&self, names: &[String]) -> io::Result<Vec<u8>> {
        let input: String = names.iter().map(|name| format!("{name}\n")).collect();
        let mut command = self.command();
        command.args(["cat-file", "--batch", "--follow-symlinks"]);
        let finished = process::run_with_input(&mut command, input.as_bytes(), self.limit)?;
        if finished.succeeded { Ok(finished.stdout) } else { Err(io::Error::other(gist(&finished.stderr))) }
    }

    fn command(&self) -> Command {
        let mut command = process::command("git");
        command.envs(SETTINGS).arg("--git-dir").arg(self.folder.path());
        command
    }
}

/// The first lines, which name the cause. The rest is general advice.
fn gist(stderr: &str) -> String {
    let lines = stderr.lines().map(str::trim).take_while(|line| !line.is_empty());
    let lines = lines.filter(|line| !line.contains("askpass")).map(|line| line.trim_start_matches("fatal: "));
    lines.take(3).collect::<Vec<_>>().join(" ").chars().take(400).collect()
}
