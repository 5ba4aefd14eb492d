//! Runs the commands that the README and the manual show. Their Rust runs as doctests.

use std::process::Command;

use testkit::{Ran, read, root};

use crate::BINARY;

fn run_at_root(arguments: &str) -> Ran {
    Ran::of(Command::new(BINARY).args(arguments.split_whitespace()).current_dir(root()), "")
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n")).skip(1).filter_map(|rest| rest.split("```").next()).collect()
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
    let manual = root().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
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

#[cfg(unix)]
#[test]
fn the_tutorial_runs_and_prints_what_it_says() {
    let (page, folder) = (read("docs/tutorial.md"), testkit::Scratch::empty());
    let binaries = std::path::Path::new(BINARY).parent().unwrap().display();
    let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    let script = blocks(&page, "sh").concat();
    let ran = Ran::of(folder.command("sh", "-e").env("PATH", path), script).ending(0);

    let mut rest = &*ran.out;
    for line in blocks(&page, "text").into_iter().flat_map(str::lines) {
        rest = rest.split_once(line).unwrap_or_else(|| panic!("{line:?} is not in:\n{rest}")).1;
    }
    assert!(ran.err.contains("fixed 1 finding"), "{}", ran.err);
}
