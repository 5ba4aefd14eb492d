//! The flags that several subcommands share.

mod paths;
mod platform;
mod runtimes;
mod selector;

pub use blanketops_contract_settings::namespace;
pub use paths::Paths;
pub use platform::Platform;
pub use runtimes::Runtimes;
pub use selector::label_selector;

/// A setting that `--NAME` turns on and `--no-NAME` turns off.
pub fn switch(on: bool, off: bool, in_file: bool) -> bool {
    on || (in_file && !off)
}
