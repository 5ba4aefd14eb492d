//! What a git URL says of its repository.

use anyhow::{Context, Result, ensure};
use blanketops_contract::text::redact;

/// A git repository.
pub struct Repository {
    pub(super) url: String,
    pub(super) provider: &'static str,
    pub(super) owner: String,
    pub(super) name: String,
}

impl Repository {
    /// Takes a URL apart.
    pub fn at(url: &str) -> Result<Self> {
        ensure!(
            redact(url) == url,
            "the URL of `--repository` has a credential, which would end up in git: leave it out, and name a Secret in the Build's `source.cloneSecret`"
        );
        let after_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
        let parts =
            if url.contains("://") { after_scheme.split_once('/') } else { after_scheme.split_once(':') };
        let split = parts.and_then(|(host, path)| {
            Some((host, path.trim_end_matches('/').trim_end_matches(".git").rsplit_once('/')?))
        });
        let (host, (owner, name)) = split.context(
            "`--repository` takes a URL with an owner and a name, such as https://github.com/OWNER/NAME",
        )?;
        let providers = ["github", "gitlab", "bitbucket"];
        let provider = providers.into_iter().find(|provider| host.contains(provider)).unwrap_or("generic");
        Ok(Self { url: url.to_owned(), provider, owner: owner.to_owned(), name: name.to_owned() })
    }
}
