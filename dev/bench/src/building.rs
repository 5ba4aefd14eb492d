//! What the library costs to build, for each choice of features.

use std::{collections::BTreeSet, process::Command, time::Instant};

use anyhow::{Result, ensure};

use crate::row;

pub fn measure() -> Result<()> {
    let default = build(&[])?;
    let types = build(&["--no-default-features"])?;
    let runtime = build(&["--features=runtime"])?;
    for (name, cost, limit) in [("no features", types, Some(0.6)), ("`runtime`", runtime, None)] {
        let measure = format!("A cold build of the library with {name} ÷ with the default ones, wall time");
        let from = format!(
            "{:.0} s, {} crates ÷ {:.0} s, {} crates",
            cost.seconds, cost.crates, default.seconds, default.crates
        );
        row(&measure, cost.seconds / default.seconds, limit, &from);
    }
    Ok(())
}

struct Cost {
    seconds: f64,
    crates: usize,
}

fn build(features: &[&str]) -> Result<Cost> {
    let target = tempfile::tempdir()?;
    let cargo = |arguments: &[&str]| -> Result<String> {
        let mut cargo = Command::new("cargo");
        cargo.args(arguments).args(["--locked", "--package=blanketops-contract"]).args(features);
        let output = cargo.env("CARGO_TARGET_DIR", target.path()).current_dir(testkit::root()).output()?;
        ensure!(output.status.success(), "cargo failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    };
    // This also downloads what is missing, which the build's time must not include.
    let tree = cargo(&["tree", "--edges=normal,build", "--prefix=none"])?;
    let crates: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let started = Instant::now();
    cargo(&["build"])?;
    Ok(Cost { seconds: started.elapsed().as_secs_f64(), crates: crates.len() })
}
