//! The command, as a process.

mod convert;
mod delivery;
mod describing;
mod fix;
mod init;
mod inputs;
mod platform;
mod readme;
mod released;
mod reports;
mod server;
mod settings;
mod strata;

use testkit::{Ran, Scratch};

const BINARY: &str = env!("CARGO_BIN_EXE_blanketops");

fn run(folder: &Scratch, arguments: &str) -> Ran {
    Ran::of(&mut folder.command(BINARY, arguments), "")
}

fn pipe(input: impl AsRef<[u8]>, arguments: &str) -> Ran {
    Ran::of(&mut Scratch::empty().command(BINARY, arguments), input)
}
