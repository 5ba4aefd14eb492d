//! How each subcommand grows with its input.

use std::{fs, path::Path, process::Command};

use anyhow::Result;
use serde_json::json;

use crate::{
    cost::{Cost, growth, large_and_small, megabytes, unchanged},
    fleet, row,
};

/// `streams` are the fleet and a tenth of it, and `of_check` is what checking the fleet costs.
pub fn measure(binary: &Path, applications: usize, streams: [&Path; 2], of_check: Cost) -> Result<()> {
    let on_each = |arguments: &str, paths: [&Path; 2]| {
        paths.map(|path| {
            let mut command = Command::new(binary);
            command.args(
                arguments
                    .split(' ')
                    .map(|word| if word == "PATH" { path.as_os_str() } else { word.as_ref() }),
            );
            command
        })
    };
    let report = |what: &str, arguments: &str, costs: [Cost; 2]| {
        growth(&format!("Ten times the {what}: `{}`", arguments.replace(" PATH", "")), costs);
    };
    for (subcommand, formats) in
        [("status", ["text", "json", "mermaid"]), ("secrets", ["text", "json", "yaml"])]
    {
        let mut most = 0.0_f64;
        for format in formats {
            let arguments = format!("{subcommand} --format {format} PATH");
            let costs = large_and_small(unchanged, 0, on_each(&arguments, streams))?;
            report("resources", &arguments, costs);
            most = most.max(costs[0].memory);
        }
        let measure = format!("Peak memory of `{subcommand}` in its costliest format ÷ that of `check`");
        row(&measure, most / of_check.memory, Some(1.5), &megabytes(most, of_check.memory));
    }
    for arguments in ["convert --to v1 PATH", "crds --preflight PATH"] {
        report("resources", arguments, large_and_small(unchanged, 0, on_each(arguments, streams))?);
    }

    let scratch = tempfile::tempdir()?;
    let copies = ["large", "small"].map(|name| scratch.path().join(name));
    let copies = [&*copies[0], &*copies[1]];
    let damaged = testkit::whole_shop().replace("size: 2", "Size: '2'").replace("720h", "30d");
    let counts = [applications, applications / 10];
    let damage = |size: usize| fleet::write_stream(&damaged, counts[size], copies[size].into()).map(drop);
    report("resources", "check --fix", large_and_small(damage, 0, on_each("check --fix PATH", copies))?);
    let copy = |size: usize| Ok(fs::copy(streams[size], copies[size]).map(drop)?);
    let in_place = "convert --to v1 --in-place PATH";
    report("resources", in_place, large_and_small(copy, 0, on_each(in_place, copies))?);

    let mut record: serde_json::Value = testkit::read("tests/fixtures/strata/written-build.json").parse()?;
    record["spec"]["stages"] = "STAGES".into();
    let workspace = testkit::root().join("tests/fixtures/strata/workspace");
    for (copy, count) in copies.into_iter().zip([30_000, 3_000]) {
        let stages: Vec<_> = (0..count)
            .map(|number| json!({"name": format!("s{number}"), "status": "success"}).to_string())
            .collect();
        fs::write(copy, record.to_string().replace("\"STAGES\"", &format!("[{}]", stages.join(","))))?;
    }
    for arguments in ["strata show PATH", "strata verify PATH", "strata diff PATH PATH"] {
        let mut commands = on_each(arguments, copies);
        commands.iter_mut().for_each(|command| _ = command.current_dir(&workspace));
        report("stages of a record", arguments, large_and_small(unchanged, 0, commands)?);
    }
    Ok(())
}
