//! The task runner behind `cargo mage`.

mod breaking;
mod checks;
mod dist;
mod generate;
mod go_module;
mod release;
mod released;
mod shell;

use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

struct Target {
    usage: &'static str,
    summary: &'static str,
    run: fn(&[String]) -> Result<()>,
}

const TARGETS: [Target; 16] = [
    Target { usage: "help", summary: "List the targets", run: |_| help() },
    Target {
        usage: "verify",
        summary: "Run all that CI runs: each target from `test` to `e2e`",
        run: |_| verify(),
    },
    Target {
        usage: "test",
        summary: "Run `cargo test`, the library's tests with every feature, and the manual's Rust",
        run: |_| checks::test(),
    },
    Target {
        usage: "lint",
        summary: "Check the format and lints of Rust, protos, Go, TypeScript and shell",
        run: |_| checks::lint(),
    },
    Target {
        usage: "features",
        summary: "Compile the library with each feature alone",
        run: |_| checks::features(),
    },
    Target {
        usage: "doc",
        summary: "Build the API documentation, with warnings as errors",
        run: |_| checks::doc(),
    },
    Target {
        usage: "breaking",
        summary: "Compare the protos with every release's",
        run: |_| breaking::run(),
    },
    Target {
        usage: "generate [--check]",
        summary: "Rewrite the derived files, or fail if one is stale",
        run: generate::run,
    },
    Target {
        usage: "package",
        summary: "Build the published crates from their packages",
        run: |_| checks::package(),
    },
    Target {
        usage: "released",
        summary: "Build each release's manual and examples against today's crate, as `e2e` does first",
        run: |_| released::run(),
    },
    Target {
        usage: "e2e [FILTER]",
        summary: "Test with a real API server, buf, kustomize, editors, Go, Node and Chromium",
        run: checks::e2e,
    },
    Target {
        usage: "bench [APPLICATIONS]",
        summary: "Measure the ratios of docs/performance.md",
        run: checks::bench,
    },
    Target {
        usage: "dist [PART]",
        summary: "Write the `archive`, the `npm` package and the `extension` into target/dist",
        run: dist::run,
    },
    Target {
        usage: "go-module PREFIX",
        summary: "Set what the Go modules' paths begin with, for whoever publishes them",
        run: go_module::run,
    },
    Target {
        usage: "release",
        summary: "Add this version's protos and stored copies to compat/",
        run: |_| release::run(),
    },
    Target {
        usage: "record",
        summary: "Write the answers of this version's transcript",
        run: |_| release::record(),
    },
];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Err(error) = run(&arguments) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run(arguments: &[String]) -> Result<()> {
    let Some((name, rest)) = arguments.split_first() else { return help() };
    let Some(target) = TARGETS.iter().find(|target| target.usage.split(' ').next() == Some(name)) else {
        bail!("there is no target `{name}`: `cargo mage help` lists them");
    };
    ensure!(rest.len() < target.usage.split(' ').count(), "usage: cargo mage {}", target.usage);
    (target.run)(rest)
}

fn help() -> Result<()> {
    println!("Usage: cargo mage TARGET\n");
    TARGETS.iter().for_each(|target| println!("  {:<22}{}", target.usage, target.summary));
    Ok(())
}

fn verify() -> Result<()> {
    for line in ["test", "lint", "features", "doc", "breaking", "generate --check", "package", "e2e"] {
        eprintln!("\n== cargo mage {line}");
        run(&line.split(' ').map(str::to_owned).collect::<Vec<_>>())?;
    }
    Ok(())
}
