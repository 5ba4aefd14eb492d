//! Runs the transcripts of the guides, and compares all that each command prints. `UPDATE_EXPECT=1` rewrites them.

use std::{env, fs, process::Command};

use testkit::{Ran, Scratch, blocks, files_under, read, root};

use crate::{
    cluster::Cluster,
    programs::{built, tool},
};

/// `shell` makes the command for a shell, which begins in a stand-in for a clone of the project.
fn run_guide(name: &str, shell: impl Fn() -> Command) {
    let home = Scratch::with(&[("gitconfig", "[user]\nname = test\nemail = test@example.com\n")]);
    for file in files_under(&root().join("examples")) {
        home.write(&format!("clone/examples/{file}"), fs::read(root().join("examples").join(&file)).unwrap());
    }
    home.write("folder", home.path("clone").to_str().unwrap());
    let programs = [built("blanketops"), tool("kustomize").get_program().into()];
    let [ours, others] = programs.each_ref().map(|program| program.parent().unwrap().display());
    let run = |line: &str| {
        let mut shell = shell();
        shell.arg("-c").arg(format!("cd \"$(cat \"$FOLDER\")\"; {{ {line}\n}} 2>&1; pwd > \"$FOLDER\""));
        shell.env("PATH", format!("{ours}:{others}:{}", env::var("PATH").unwrap()));
        shell.env("FOLDER", home.path("folder")).env("GIT_CONFIG_GLOBAL", home.path("gitconfig"));
        format!("$ {line}\n{}", Ran::of(shell.env("BLANKETOPS_CACHE_DIR", home.path("cache")), "").out)
    };

    let path = format!("docs/guides/{name}.md");
    let page = read(&path);
    let mut parts = page.split("```console\n");
    let mut actual = parts.next().unwrap().to_owned();
    for part in parts {
        let (block, rest) = part.split_once("```").unwrap();
        let transcript: String = block.lines().filter_map(|line| line.strip_prefix("$ ")).map(run).collect();
        actual += &format!("```console\n{transcript}```{rest}");
    }
    assert!(!blocks(&page, "console").is_empty());
    if env::var_os("UPDATE_EXPECT").is_some() {
        return fs::write(root().join(path), actual).unwrap();
    }
    assert!(actual == page, "{path} would be:\n{actual}");
}

#[test]
fn check_a_flux_repository() {
    run_guide("flux", || Command::new("sh"));
}

#[test]
fn review_a_change() {
    run_guide("review", || Command::new("sh"));
    let readme = read("README.md");
    let plan = blocks(&readme, "text").into_iter().find(|block| block.starts_with("Plan:")).unwrap();
    assert!(read("docs/guides/review.md").contains(plan));
}

#[test]
fn write_an_operator() {
    assert_eq!(
        blocks(&read("docs/guides/operator.md"), "rust,no_run"),
        [read("examples/operator/src/bin/has-images.rs")]
    );
    let mut cluster = Cluster::start();
    cluster.install_the_platforms();
    cluster.run(Command::new(built("has-images")));
    run_guide("operator", || cluster.inside(Command::new("sh")));
}

#[test]
fn enforce_the_contract_in_a_cluster() {
    let cluster = Cluster::start();
    cluster.install_the_platforms();
    run_guide("cluster", || cluster.inside(Command::new("sh")));
}
