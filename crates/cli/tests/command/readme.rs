//! Runs the commands that the README and the manual show. Their Rust runs as doctests.

use std::process::Command;

use testkit::{Ran, blocks, read, root};

use crate::BINARY;

fn run_at_root(arguments: &str) -> Ran {
    Ran::of(Command::new(BINARY).args(arguments.split_whitespace()).current_dir(root()).env("PATH", ""), "")
}

#[test]
fn the_main_command_passes() {
    let readme = read("README.md");
    let lines = blocks(&readme, "sh").into_iter().flat_map(str::lines);
    let commands: Vec<_> =
        lines.filter_map(|line| line.split('#').next()?.strip_prefix("cargo run -- ")).collect();
    assert!(!commands.is_empty());
    for arguments in commands {
        run_at_root(arguments).ending(0);
    }
}

#[test]
fn each_console_block_shows_what_the_command_prints() {
    let pages = root().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let manual = pages.filter(|path| path.is_file());
    let mut count = 0;
    for path in manual.chain([root().join("README.md")]) {
        for block in blocks(&read(&path), "console") {
            let (command, shown) = block.split_once('\n').unwrap();
            assert_eq!(run_at_root(command.strip_prefix("$ blanketops ").unwrap()).out, shown, "{path:?}");
            count += 1;
        }
    }
    assert!(count > 0);
}
