//! The flags that several subcommands share.

mod runtimes;

pub use runtimes::Runtimes;
