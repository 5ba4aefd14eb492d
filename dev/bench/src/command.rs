//! The measures of whole processes.

use std::{path::Path, process::Command};

use anyhow::{Result, ensure};

use crate::{
    cost::{Cost, growth, large_and_small, mean, megabytes, seconds, unchanged},
    fleet,
    repositories::with_renderers,
    row,
    shapes::{LINE_ENDS, SHAPES},
};

pub fn measure(binary: &Path, applications: usize) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let shop = testkit::whole_shop();
    let check = |path: &Path, options: &[&str]| {
        let mut command = Command::new(binary);
        // The test shop is written for the contract alone.
        let names_a_release =
            options.iter().any(|option| option.starts_with("--platform") || *option == "--");
        command
            .args(["check", "--complete"])
            .args((!names_a_release).then_some("--platform=none"))
            .args(options)
            .arg(path);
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
    let [two, one, floor] =
        mean(7, 0, [check(&stream, &["--jobs=2"]), check(&stream, &["--jobs=1"]), floor])?;
    let size = stream.metadata()?.len() as f64 / 1e6;
    let wall_row = |input: &str, limit, [two, one]: [Cost; 2]| {
        row(
            &format!("{input} with two jobs ÷ with one, wall time"),
            two.wall / one.wall,
            Some(limit),
            &seconds(two.wall, one.wall),
        );
    };
    for (jobs, ours) in [("one job", one), ("two jobs", two)] {
        let measure = format!("The stream with {jobs} ÷ a bare pass of the YAML parser, CPU time");
        row(&measure, ours.cpu / floor.cpu, Some(1.85), &seconds(ours.cpu, floor.cpu));
    }
    row("Peak memory on the stream ÷ its size", two.memory / size, Some(4.0), &megabytes(two.memory, size));
    wall_row("The stream", 0.62, [two, one]);

    let by_jobs = |path: &Path| mean(5, 0, [check(path, &["--jobs=2"]), check(path, &["--jobs=1"])]);
    for (format, is_json) in [("YAML", false), ("JSON", true)] {
        let list = fleet::write_list(&shop, applications, is_json, scratch.path().join("list"))?;
        wall_row(&format!("One List in {format}"), 0.85, by_jobs(&list)?);
    }
    let tree = scratch.path().join("tree");
    fleet::write_tree(&shop, applications, &tree)?;
    wall_row("The folder", 0.6, by_jobs(&tree)?);
    let [folder, streamed] = mean(5, 0, [check(&tree, &["--jobs=2"]), check(&stream, &["--jobs=2"])])?;
    row(
        "The folder ÷ the stream, CPU time",
        folder.cpu / streamed.cpu,
        Some(1.1),
        &seconds(folder.cpu, streamed.cpu),
    );
    growth(
        "Ten times the resources: `check`",
        large_and_small(unchanged, 0, [check(&stream, &[]), check(&tenth, &[])])?,
    );
    crate::subcommands::measure(binary, applications, [&stream, &tenth], two)?;

    let [plain, respelled] = [None, Some("0.8".parse()?)].map(fleet::example);
    let write = |shop: Result<String>, name: &str| {
        fleet::write_stream(&shop?, applications, scratch.path().join(name))
    };
    let on_platform = ["--platform=0.8", "--ignore=platform-ignores,platform-pitfall"];
    let plain = write(plain, "plain.yaml")?;
    let [named, bare, none] = mean(
        5,
        0,
        [check(&write(respelled, "0.8.yaml")?, &on_platform), check(&plain, &["--"]), check(&plain, &[])],
    )?;
    for (what, cost) in [("A bare `check` of a clean fleet", bare), ("`check --platform 0.8`", named)] {
        row(
            &format!("{what} ÷ `--platform none`, CPU time"),
            cost.cpu / none.cpu,
            Some(1.25),
            &seconds(cost.cpu, none.cpu),
        );
    }

    let [stream, tenth] = streams(&fleet::broken(&shop), "broken")?;
    for format in ["text", "json"] {
        let costs = large_and_small(
            unchanged,
            1,
            [check(&stream, &["--format", format]), check(&tenth, &["--format", format])],
        )?;
        growth(
            &format!(
                "Ten times the resources, each wrong and with every reference missing: `check --format {format}`"
            ),
            costs,
        );
    }

    let folder = testkit::Scratch::copy_of(&testkit::root().join("examples/shop"));
    let one_file = folder.command(binary, "check deployment.yaml");
    let version = folder.command(binary, "--version");
    let [one_file, version] = mean(200, 0, [one_file, version])?.map(|cost| cost.wall * 1e3);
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
    folder.write("base/shop.yaml", fleet::example(None)?);
    folder.write("base/kustomization.yaml", "resources: [shop.yaml]");
    let overlays: Vec<_> = (0..50).map(|index| format!("overlays/{index}")).collect();
    for (index, overlay) in overlays.iter().enumerate() {
        folder.write(
            &format!("{overlay}/kustomization.yaml"),
            format!("namespace: n{index}\nresources: [../../base]"),
        );
    }
    folder.write("overlays.txt", overlays.join("\n"));
    let render = |count: usize| {
        let arguments = format!("check --complete --jobs=2 {}", overlays[..count].join(" "));
        with_renderers(folder.command(binary, &arguments))
    };
    growth("Ten times the overlays: `check`", large_and_small(unchanged, 0, [render(50)?, render(5)?])?);
    let alone = folder.command("xargs", "--arg-file=overlays.txt --max-args=1 --max-procs=2 kustomize build");
    let ours = folder.command(binary, "check --complete --jobs=2 overlays");
    let [ours, alone] = mean(9, 0, [with_renderers(ours)?, with_renderers(alone)?])?.map(|cost| cost.wall);
    row(
        "`check` on 50 overlays ÷ kustomize alone, two jobs each, wall time",
        ours / alone,
        Some(1.25),
        &seconds(ours, alone),
    );

    beside_unrelated_files(binary, &folder)?;
    crate::clusters::commit(&folder)?;
    let patch = r#"patches: [{target: {kind: ServiceUnit}, patch: '- {op: replace, path: /spec/contract/size, value: 3}'}]"#;
    folder.write("overlays/0/kustomization.yaml", format!("namespace: n0\nresources: [../../base]\n{patch}"));
    let [check, against, plan] = ["check", "check --against HEAD", "plan --against HEAD"]
        .map(|line| with_renderers(folder.command(binary, line)));
    let [check, against, plan] = mean(9, 0, [check?, against?, plan?])?.map(|cost| cost.wall);
    row(
        "`check --against` with one of 50 overlays changed ÷ `check`, wall time",
        against / check,
        Some(1.3),
        &seconds(against, check),
    );
    row(
        "`plan` with one of 50 overlays changed ÷ `check`, wall time",
        plan / check,
        Some(0.2),
        &seconds(plan, check),
    );
    Ok(())
}

/// A plan in which the base of all overlays has changed, in a repository that also has an application's source code.
fn beside_unrelated_files(binary: &Path, overlays: &testkit::Scratch) -> Result<()> {
    let folders = [50_000, 0].map(|count| {
        let folder = testkit::Scratch::copy_of(&overlays.path(""));
        for number in 0..count {
            folder.write(&format!("src/{}/{number}.go", number / 100), format!("package p{}", number % 100));
        }
        folder
    });
    let plan = |folder: &testkit::Scratch| {
        crate::clusters::commit(folder)?;
        folder.write("base/shop.yaml", fleet::example(None)?.replace("size: 2", "size: 4"));
        with_renderers(folder.command(binary, "plan --jobs=2"))
    };
    let [beside, alone] = mean(5, 0, [plan(&folders[0])?, plan(&folders[1])?])?.map(|cost| cost.wall);
    let measure = "`plan` for 50 changed overlays beside 50,000 unrelated files ÷ without them, wall time";
    row(measure, beside / alone, Some(1.5), &seconds(beside, alone));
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
        let [large, small] = large_and_small(unchanged, shape.status, [command(10)?, command(1)?])?;
        growth(&format!("Ten times the {}", shape.name), [large, small]);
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
