//! The measures of whole processes.

use std::{
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Result, ensure};
use wait4::Wait4;

use crate::{
    fleet, row,
    shapes::{LINE_ENDS, SHAPES},
};

/// Seconds and megabytes.
#[derive(Clone, Copy)]
struct Cost {
    wall: f64,
    cpu: f64,
    memory: f64,
}

pub fn measure(binary: &Path, applications: usize) -> Result<()> {
    let (scratch, shop) = (tempfile::tempdir()?, testkit::whole_shop());
    let check = |path: &Path, options: &[&str]| {
        let mut command = Command::new(binary);
        command.args(["check", "--complete"]).args(options).arg(path);
        command
    };
    let streams = |shop: &str, name: &str| -> Result<_> {
        let write =
            |count| fleet::write_stream(shop, count, scratch.path().join(format!("{name}-{count}.yaml")));
        Ok([write(applications)?, write(applications / 10)?])
    };

    let [stream, tenth] = streams(&shop, "valid")?;
    let mut floor = Command::new(std::env::current_exe()?);
    floor.arg("--floor").arg(&stream);
    let [ours, floor, small] = least(7, 0, [check(&stream, &[]), floor, check(&tenth, &[])])?;
    let size = stream.metadata()?.len() as f64 / 1e6;
    row(
        "`check --complete` on the stream ÷ a bare granit-parser pass, CPU time",
        ours.cpu / floor.cpu,
        Some(1.5),
        &seconds(ours.cpu, floor.cpu),
    );
    row("Peak memory on the stream ÷ its size", ours.memory / size, Some(4.0), &megabytes(ours.memory, size));

    let tree = scratch.path().join("tree");
    fleet::write_tree(&shop, applications, &tree)?;
    let [two, one] = least(7, 0, [check(&tree, &["--jobs=2"]), check(&tree, &["--jobs=1"])])?;
    row(
        "The folder with two jobs ÷ with one, wall time",
        two.wall / one.wall,
        Some(0.6),
        &seconds(two.wall, one.wall),
    );

    growth("Ten times the resources", ours, small);
    let [plain, respelled] = [None, Some("0.8".parse()?)].map(fleet::example);
    let write = |shop: Result<String>, name: &str| {
        fleet::write_stream(&shop?, applications, scratch.path().join(name))
    };
    let on_platform = ["--platform=0.8", "--ignore=platform-ignores,platform-pitfall,deletes-repository"];
    let [with, without] = least(
        5,
        0,
        [check(&write(respelled, "0.8.yaml")?, &on_platform), check(&write(plain, "plain.yaml")?, &[])],
    )?;
    row(
        "`check --platform 0.8` ÷ `check`, CPU time",
        with.cpu / without.cpu,
        Some(1.25),
        &seconds(with.cpu, without.cpu),
    );

    let [stream, tenth] = streams(&fleet::broken(&shop), "broken")?;
    for format in ["text", "json"] {
        let [large, small] =
            least(5, 1, [check(&stream, &["--format", format]), check(&tenth, &["--format", format])])?;
        growth(
            &format!("The same with every resource wrong and every reference missing, as {format}"),
            large,
            small,
        );
    }

    let (mut one_file, mut version) = (Command::new(binary), Command::new(binary));
    one_file.arg("check").arg(testkit::root().join("examples/shop/deployment.yaml"));
    version.arg("--version");
    let [one_file, version] = least(200, 0, [one_file, version])?.map(|cost| cost.wall * 1e3);
    row(
        "One small file − `--version`, milliseconds",
        one_file - version,
        Some(3.0),
        &format!("{one_file:.2} ms − {version:.2} ms"),
    );
    Ok(())
}

pub fn rendering(binary: &Path) -> Result<()> {
    let folder = testkit::Scratch::empty();
    folder.write("base/shop.yaml", testkit::whole_shop());
    folder.write("base/kustomization.yaml", "resources: [shop.yaml]");
    let overlays: Vec<_> = (0..50).map(|index| format!("overlays/{index}")).collect();
    for (index, overlay) in overlays.iter().enumerate() {
        folder.write(
            &format!("{overlay}/kustomization.yaml"),
            format!("namespace: n{index}\nresources: [../../base]"),
        );
    }
    folder.write("overlays.txt", overlays.join("\n"));
    let kustomize = testkit::tool("kustomize").map_err(anyhow::Error::msg)?;
    let mut commands = [
        folder.command(binary, "check --render --complete --jobs=2 overlays"),
        folder.command("xargs", "--arg-file=overlays.txt --max-args=1 --max-procs=2 kustomize build"),
    ];
    for command in &mut commands {
        command.envs(kustomize.get_envs().filter_map(|(name, value)| Some((name, value?))));
    }
    let [ours, alone] = least(5, 0, commands)?.map(|cost| cost.wall);
    row(
        "`check --render` on 50 overlays ÷ kustomize alone, two jobs each, wall time",
        ours / alone,
        Some(1.25),
        &seconds(ours, alone),
    );
    Ok(())
}

pub fn hostile_shapes(binary: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    for (index, shape) in SHAPES.iter().enumerate() {
        let path = |scale: usize| scratch.path().join(format!("{index}-{scale}.yaml"));
        let command = |scale: usize| -> Result<Command> {
            // Another process writes it, as a child's peak memory starts at its parent's.
            let mut writer = Command::new(std::env::current_exe()?);
            writer.args(["--write-shape", &index.to_string(), &scale.to_string()]).arg(path(scale));
            ensure!(writer.status()?.success(), "{} cannot be written", shape.name);
            let mut command = Command::new(binary);
            command.args(shape.arguments.split(' ')).arg(path(scale));
            Ok(command)
        };
        let [large, small] = least(3, shape.status, [command(10)?, command(1)?])?;
        growth(&format!("Ten times the {}", shape.name), large, small);
        if shape.name == LINE_ENDS.name {
            let size = path(10).metadata()?.len() as f64 / 1e6;
            row(
                "Peak memory on those ÷ their size",
                large.memory / size,
                Some(6.0),
                &megabytes(large.memory, size),
            );
        }
    }
    Ok(())
}

fn growth(measure: &str, large: Cost, small: Cost) {
    row(&format!("{measure}: CPU time"), large.cpu / small.cpu, Some(12.0), &seconds(large.cpu, small.cpu));
    row(
        &format!("{measure}: memory"),
        large.memory / small.memory,
        Some(12.0),
        &megabytes(large.memory, small.memory),
    );
}

fn seconds(a: f64, b: f64) -> String {
    format!("{a:.2} s ÷ {b:.2} s")
}

fn megabytes(a: f64, b: f64) -> String {
    format!("{a:.0} MB ÷ {b:.0} MB")
}

/// Runs the commands in turn, so that a busy moment meets them all, and keeps each one's least cost.
fn least<const N: usize>(
    rounds: usize,
    expected_status: i32,
    mut commands: [Command; N],
) -> Result<[Cost; N]> {
    let mut least = [Cost { wall: f64::MAX, cpu: f64::MAX, memory: f64::MAX }; N];
    for _ in 0..rounds {
        for (command, least) in commands.iter_mut().zip(&mut least) {
            let started = Instant::now();
            let used = command.stdout(Stdio::null()).spawn()?.wait4()?;
            least.wall = least.wall.min(started.elapsed().as_secs_f64());
            least.cpu = least.cpu.min((used.rusage.utime + used.rusage.stime).as_secs_f64());
            least.memory = least.memory.min(used.rusage.maxrss as f64 / 1e6);
            ensure!(used.status.code() == Some(expected_status), "{command:?} ended with {}", used.status);
        }
    }
    Ok(least)
}
