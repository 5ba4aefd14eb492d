//! The command, as a process.

mod baseline;
mod completion;
mod convert;
mod delivery;
mod describing;
mod fix;
mod init;
mod inputs;
mod plan;
mod platform;
mod readme;
mod released;
mod reports;
mod server;
mod settings;
mod strata;
mod writing;

use testkit::{Ran, Scratch};

const BINARY: &str = env!("CARGO_BIN_EXE_blanketops");

/// With an empty PATH, these tests need nothing but Rust on any machine.
fn run(folder: &Scratch, arguments: &str) -> Ran {
    Ran::of(folder.command(BINARY, arguments).env("PATH", ""), "")
}

fn pipe(input: impl AsRef<[u8]>, arguments: &str) -> Ran {
    Ran::of(&mut Scratch::empty().command(BINARY, arguments), input)
}

/// The rule of each finding of a check.
fn rules(folder: &Scratch, arguments: &str) -> Vec<String> {
    let report = run(folder, &format!("check --format json {arguments}")).json();
    report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| found["rule"].as_str().unwrap().to_owned())
        .collect()
}
