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

#[test]
fn each_link_of_the_manual_leads_to_a_file_and_a_heading() {
    let pages = testkit::files_under(&root().join("docs")).into_iter().filter(|name| name.ends_with(".md"));
    let others = ["README.md", "SECURITY.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(str::to_owned);
    let anchor_of = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase();
        words.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "").replace(' ', "-")
    };
    for page in pages.map(|name| format!("docs/{name}")).chain(others).map(|name| root().join(name)) {
        let text = read(&page);
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading =
                || read(&target).lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor);
            assert!(target.exists() && (anchor.is_empty() || has_heading()), "{page:?}: {link}");
        }
    }
}
