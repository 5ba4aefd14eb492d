//! The flags that several subcommands share.

mod platform;
mod runtimes;

pub use platform::Platform;
pub use runtimes::Runtimes;
