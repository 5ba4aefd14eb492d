//! The revision that an owner asks for: the working tree, or a commit that is read from git.

use std::path::Path;

use semver::{Version, VersionReq};

use super::{Checkout, Extent, Known, Skip, Unknown};
use crate::files::{Location, git, revision};

#[derive(Clone, Copy)]
pub enum Pin<'p> {
    /// A branch, a tag, a full ref or a commit. An empty name is the default branch.
    Name(&'p str),
    /// The newest tag in a range of versions, such as `>=1.0.0 <2.0.0`.
    Range(&'p str),
}

/// The branches and tags of a clone.
#[derive(Default)]
struct Refs {
    all: Vec<String>,
    /// The branches that the working tree stands for: the current one, and the default one.
    in_working_tree: Vec<String>,
}

impl Known<'_> {
    /// The files of a checkout at the revision that is written at `location`. `path` is what the owner wants from them.
    pub fn at_pin(
        &self,
        checkout: Checkout,
        pin: Pin<'_>,
        path: &str,
        location: Location,
    ) -> Result<Checkout, Unknown> {
        let (Pin::Name(written) | Pin::Range(written)) = pin;
        let branch = written.strip_prefix("refs/heads/").unwrap_or(written);
        if self.ignores_pins
            || self.request.in_editor
            || ["", "HEAD", &self.repository.branch].contains(&branch)
        {
            return Ok(checkout);
        }
        let repository = git::top_of(&checkout.top);
        let refs = self.loader.memo.get_or(&checkout.top, || Refs::of(repository));
        if refs.in_working_tree.iter().any(|own| own == branch) {
            return Ok(checkout);
        }
        self.has_met_a_pin.set(true);
        let name = if let Pin::Range(range) = pin { refs.newest_tag_in(range) } else { Some(written) };
        let mounted = repository.zip(name).and_then(|(repository, name)| {
            self.loader.files.at_revision(&checkout.top, repository, name, || {
                revision::commit_of(repository, refs.full_name(name))
            })
        });
        let top = mounted.ok_or_else(|| {
            let help = match pin {
                Pin::Name(_) => "fetch it, as `git fetch --tags origin` does in a whole clone. In CI, check out with `fetch-depth: 0`",
                Pin::Range(_) => "fetch the tags, as `git fetch --tags origin` does",
            };
            Skip::new(format!("this clone lacks the revision `{written}`"), help, location, Extent::of_folder(&checkout.path(path)))
        })?;
        Ok(Checkout { top, ..checkout })
    }
}

impl Refs {
    /// A checkout in CI does not know the default branch. It is then taken to be `main` or `master`.
    fn of(repository: Option<&Path>) -> Self {
        let format = "--format=%(HEAD)%(refname) %(symref:lstrip=3)";
        let listed =
            repository.and_then(|top| git::output(git::command(top).args(["for-each-ref", format])).ok());
        let mut refs = Self::default();
        let mut defaults = Vec::new();
        for line in listed.iter().flat_map(|listed| listed.lines()) {
            let (name, target) = line[1..].split_once(' ').unwrap_or_default();
            refs.in_working_tree
                .extend(line.strip_prefix("*refs/heads/").map(|branch| branch.trim_end().to_owned()));
            defaults.extend((name.ends_with("/HEAD") && !target.is_empty()).then_some(target));
            refs.all.push(name.to_owned());
        }
        if defaults.is_empty() {
            defaults = vec!["main", "master"];
        }
        refs.in_working_tree.extend(defaults.into_iter().map(str::to_owned));
        refs
    }

    /// The cluster gets a branch as the remote has it, and a clone in CI has no other copy.
    fn full_name<'r>(&'r self, name: &'r str) -> &'r str {
        let branch = name.strip_prefix("refs/heads/").unwrap_or(name);
        let on_remote = |full: &&String| {
            full.strip_prefix("refs/remotes/")
                .and_then(|rest| rest.split_once('/'))
                .is_some_and(|(_, own)| own == branch)
        };
        let remote =
            self.all.iter().filter(on_remote).min_by_key(|full| !full.starts_with("refs/remotes/origin/"));
        remote.map_or(name, String::as_str)
    }

    fn newest_tag_in(&self, range: &str) -> Option<&str> {
        let alternatives: Vec<_> = range.split("||").filter_map(requirement).collect();
        let tags = self.all.iter().filter_map(|name| name.strip_prefix("refs/tags/"));
        let versions = tags.filter_map(|tag| Some((Version::parse(tag.trim_start_matches('v')).ok()?, tag)));
        versions
            .filter(|(version, _)| alternatives.iter().any(|own| own.matches(version)))
            .max()
            .map(|(_, tag)| tag)
    }
}

/// Flux and Argo CD separate bounds by spaces, allow a `v` and `1.0 - 2.0`, and take a bare version to be exact.
fn requirement(range: &str) -> Option<VersionReq> {
    let range = range.split_once(" - ").map_or(range.to_owned(), |(low, high)| format!(">={low} <={high}"));
    let mut bounds = Vec::new();
    let mut sign = String::new();
    for word in range.split([' ', ',']) {
        let version = word.trim_start_matches(['<', '>', '=', '~', '^']);
        sign += &word[..word.len() - version.len()];
        if !version.is_empty() {
            let is_bare = sign.is_empty() && !version.contains(['*', 'x', 'X']);
            bounds.push(format!("{}{}", if is_bare { "=" } else { &sign }, version.trim_start_matches('v')));
            sign.clear();
        }
    }
    VersionReq::parse(&bounds.join(",")).ok()
}

#[test]
fn a_range_gives_the_newest_tag_in_it() {
    let tags = ["v1.0.0", "v1.2.0", "1.10.0", "v2.0.0", "v2.1.0-rc.1", "latest"];
    let refs = Refs { all: tags.map(|tag| format!("refs/tags/{tag}")).into(), ..Refs::default() };
    for (range, tag) in [
        (">= 1.0.0 < 2.0.0", Some("1.10.0")),
        ("1.x", Some("1.10.0")),
        ("~v1.2", Some("v1.2.0")),
        ("1.0.0", Some("v1.0.0")),
        ("1.0.0 - 1.5.0", Some("v1.2.0")),
        ("*", Some("v2.0.0")),
        (">=2.1.0-0", Some("v2.1.0-rc.1")),
        ("0.x || 1.2.x", Some("v1.2.0")),
        ("3.x", None),
    ] {
        assert_eq!(refs.newest_tag_in(range), tag, "{range}");
    }
}
