//! The flags that several subcommands share.

mod config;
mod paths;
mod platform;
mod runtimes;
mod selector;

pub use blanketops_contract_settings::namespace;
pub use config::ConfigFile;
pub use paths::Paths;
pub use platform::Platform;
pub use runtimes::Runtimes;
pub use selector::label_selector;

/// A setting that `--NAME` turns on and `--no-NAME` turns off.
pub fn switch(on: bool, off: bool) -> Option<bool> {
    (on || off).then_some(on)
}
