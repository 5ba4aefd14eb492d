//! Prints the ratios of `docs/performance.md`. Both sides of each come from this one run.
//!
//! Usage: `bench BLANKETOPS [APPLICATIONS]`, where `BLANKETOPS` is a release build of the command, with
//! one of the webhook beside it. `bench --unrelated BLANKETOPS RELEASED` compares it with the build of a release.

mod bindings;
mod building;
mod cache;
mod catalog;
mod clusters;
mod command;
mod cost;
mod findings;
mod fleet;
mod library;
mod repositories;
mod server;
mod shapes;
mod subcommands;
mod webhook;

use std::{env, hint::black_box, path::Path};

use anyhow::{Result, bail};

const APPLICATIONS: usize = 10_000;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--floor", path] => floor(path),
        ["--write-shape", index, scale, path] => {
            Ok(std::fs::write(path, (shapes::SHAPES[index.parse::<usize>()?].text)(scale.parse()?))?)
        }
        ["--shapes", binary] => command::hostile_shapes(Path::new(binary)),
        ["--render", binary] => command::rendering(Path::new(binary)),
        ["--repositories", binary] => repositories::shapes(Path::new(binary)),
        ["--renamed", binary] => clusters::renamed_owner(Path::new(binary)),
        ["--clusters", binary] => clusters::measure(Path::new(binary)),
        ["--unrelated", binary, released] => {
            clusters::unrelated_files(Path::new(binary), Path::new(released))
        }
        ["--bindings", binary] => bindings::measure(Path::new(binary)),
        ["--patches", binary] => repositories::patches(Path::new(binary)),
        ["--findings", binary] => findings::measure(Path::new(binary), APPLICATIONS),
        ["--cache", binary] => cache::measure(Path::new(binary)),
        ["--webhook", binary] => webhook::measure(Path::new(binary)),
        ["--server", binary] => server::measure(Path::new(binary)),
        ["--catalog"] => {
            catalog::measure();
            Ok(())
        }
        ["--building"] => building::measure(),
        ["--library"] => library::measure(),
        [binary, applications @ ..] => {
            println!("| Measure | Result | Target | From |\n|---|---|---|---|");
            // First, while this process is small: a child's peak memory starts at its parent's.
            let applications = applications.first().map_or(Ok(APPLICATIONS), |count| count.parse())?;
            findings::measure(Path::new(binary), applications)?;
            command::measure(Path::new(binary), applications)?;
            cache::measure(Path::new(binary))?;
            command::hostile_shapes(Path::new(binary))?;
            command::rendering(Path::new(binary))?;
            repositories::patches(Path::new(binary))?;
            repositories::shapes(Path::new(binary))?;
            clusters::measure(Path::new(binary))?;
            server::measure(Path::new(binary))?;
            webhook::measure(&Path::new(binary).with_file_name("blanketops-webhook"))?;
            bindings::measure(Path::new(binary))?;
            catalog::measure();
            building::measure()?;
            library::measure()
        }
        [] => bail!("usage: bench BLANKETOPS [APPLICATIONS]"),
    }
}

/// The least that any reader built on this parser does.
fn floor(path: &str) -> Result<()> {
    for event in granit_parser::Parser::new_from_str(&std::fs::read_to_string(path)?) {
        black_box(event?);
    }
    Ok(())
}

fn row(measure: &str, result: f64, limit: Option<f64>, from: &str) {
    println!("| {measure} | {result:.2} | {} | {from} |", target(result, limit));
}

fn target(result: f64, limit: Option<f64>) -> String {
    limit.map_or("none".to_owned(), |limit| {
        format!("≤ {limit}{}", if result <= limit { "" } else { ", **missed**" })
    })
}
