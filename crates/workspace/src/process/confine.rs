//! What a renderer may see: an empty environment, and on Linux no file outside its own folder and no network.

use std::{
    env,
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    process::{Child, Command},
};

/// With this variable set, Linux is treated as the systems without Landlock are.
const NO_LANDLOCK: &str = "BLANKETOPS_NO_LANDLOCK";
/// What a program needs to start.
const TO_START: [&str; 2] = ["PATH", "SYSTEMROOT"];
/// The starts of the names of what git, ssh and helm need to fetch with the user's credentials.
const TO_FETCH: [&str; 16] = [
    "HOME",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "XDG_",
    "SSH_",
    "SSL_CERT_",
    "GIT_SSH",
    "GIT_SSL_",
    "GIT_ASKPASS",
    "GIT_CONFIG_",
    "HELM_REGISTRY_CONFIG",
    "HELM_REPOSITORY_CONFIG",
    "HELM_CONFIG_HOME",
    "DOCKER_CONFIG",
    "GIT_ALLOW_PROTOCOL",
];

pub struct Confinement<'c> {
    /// The folder that the program may read and write. It is also its home.
    pub scratch: &'c Path,
    /// A program that fetches needs the user's keys and helpers, so the kernel does not confine it.
    pub may_fetch: bool,
    /// Whether it must not start unless the kernel confines it.
    pub needs_the_kernel: bool,
}

/// The file that the PATH has for a program. A relative entry is passed over, as it may lead into the repository.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let folders =
        env::split_paths(&env::var_os("PATH")?).filter(|folder| folder.is_absolute()).collect::<Vec<_>>();
    folders
        .iter()
        .map(|folder| folder.join(format!("{name}{}", env::consts::EXE_SUFFIX)))
        .find(|path| path.is_file())
}

impl Confinement<'_> {
    /// Fails with `Unsupported` if the kernel is needed, and cannot confine.
    pub(super) fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.env_clear().envs(self.environment());
        if self.may_fetch {
            return command.spawn();
        }
        // Landlock binds a thread for good, together with the children that it starts.
        let start = || {
            let is_confined =
                env::var_os(NO_LANDLOCK).is_none() && self.restrict(Path::new(command.get_program()));
            if self.needs_the_kernel && !is_confined {
                Err(io::ErrorKind::Unsupported.into())
            } else {
                command.spawn()
            }
        };
        std::thread::scope(|scope| scope.spawn(start).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn environment(&self) -> Vec<(OsString, OsString)> {
        let mut own: Vec<(_, OsString)> =
            ["HOME", "TMPDIR", "TMP"].map(|name| (name, self.scratch.into())).into();
        own.push(("HELM_PLUGINS", self.scratch.join("no-plugins").into()));
        own.push(("HELM_REPOSITORY_CACHE", self.scratch.join("cache").into()));
        own.push(("GIT_TERMINAL_PROMPT", "0".into()));
        own.extend((!self.may_fetch).then(|| ("GIT_ALLOW_PROTOCOL", "none".into())));
        let is_inherited = |(name, _): &(OsString, OsString)| {
            let name = name.to_string_lossy().to_ascii_uppercase();
            let is_to_fetch =
                name.ends_with("_PROXY") || TO_FETCH.iter().any(|start| name.starts_with(start));
            TO_START.contains(&&*name) || (self.may_fetch && is_to_fetch)
        };
        own.into_iter()
            .map(|(name, value)| (name.into(), value))
            .chain(env::vars_os().filter(is_inherited))
            .collect()
    }

    /// Binds this thread as far as the kernel can, and returns whether that covers both files and TCP.
    #[cfg(target_os = "linux")]
    fn restrict(&self, program: &Path) -> bool {
        use landlock::{
            ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
            RulesetStatus, path_beneath_rules,
        };
        /// Where programs and their libraries are. `/proc` is not among them, as it shows our own environment.
        const SYSTEM: [&str; 8] =
            ["/usr", "/bin", "/lib", "/lib64", "/nix/store", "/snap", "/etc/ld.so.cache", "/dev/urandom"];
        let restrict = || -> Result<_, RulesetError> {
            let readable = SYSTEM.iter().map(Path::new).chain([program]);
            let restricted = Ruleset::default()
                .handle_access(AccessFs::from_all(ABI::V4))?
                .handle_access(AccessNet::from_all(ABI::V4))?
                .create()?
                .add_rules(path_beneath_rules(readable, AccessFs::from_read(ABI::V4)))?
                .add_rules(path_beneath_rules(
                    [self.scratch, Path::new("/dev/null")],
                    AccessFs::from_all(ABI::V4),
                ))?
                .restrict_self()?;
            Ok(restricted.ruleset)
        };
        restrict().is_ok_and(|status| status == RulesetStatus::FullyEnforced)
    }

    #[cfg(not(target_os = "linux"))]
    fn restrict(&self, _program: &Path) -> bool {
        false
    }
}
