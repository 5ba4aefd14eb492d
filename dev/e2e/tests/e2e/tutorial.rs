//! Runs the tutorial in a real shell.

use testkit::{Ran, Scratch, blocks, read};

use crate::programs::built;

#[test]
fn it_runs_and_prints_what_it_says() {
    let (page, folder, binary) = (read("docs/tutorial.md"), Scratch::empty(), built("blanketops"));
    let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let script = blocks(&page, "sh").concat();
    let ran = Ran::of(folder.command("sh", "-e").env("PATH", path), script).ending(0);

    let mut rest = &*ran.out;
    for line in blocks(&page, "text").into_iter().flat_map(str::lines) {
        rest = rest.split_once(line).unwrap_or_else(|| panic!("{line:?} is not in:\n{rest}")).1;
    }
    assert!(ran.err.contains("fixed 1 finding"), "{}", ran.err);
}
