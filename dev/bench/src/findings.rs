//! What findings and edits cost, and how a check compares with kubeconform.

use std::{fs, path::Path};

use anyhow::{Result, ensure};
use testkit::Scratch;

use crate::{
    cost::{Cost, in_turns, mean, megabytes, seconds},
    fleet,
    repositories::with_renderers,
    row,
};

/// The rules that warn of what every release does, which kubeconform cannot know.
const OF_EVERY_RELEASE: &str = "--ignore environment-label,platform-ignores,platform-refuses";

pub fn measure(binary: &Path, applications: usize) -> Result<()> {
    beside_kubeconform(binary, applications)?;
    mistakes(binary, applications)?;
    edits(binary, applications)
}

fn beside_kubeconform(binary: &Path, applications: usize) -> Result<()> {
    let [folder, schemas] = [(); 2].map(|()| Scratch::empty());
    fleet::write_tree(&testkit::whole_shop(), applications, &folder.path(""))?;
    ensure!(schemas.command(binary, "schema --out .").output()?.status.success(), "no schemas were written");
    let mut kubeconform = testkit::tool("kubeconform").map_err(anyhow::Error::msg)?;
    // As the only location, this keeps it from the network.
    let location = schemas.path("{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json");
    kubeconform.arg("-schema-location").arg(location).arg(folder.path(""));
    let check = with_renderers(folder.command(binary, &format!("check {OF_EVERY_RELEASE}")))?;
    let [ours, theirs] = mean(3, 0, [check, kubeconform])?;
    row(
        "`check` on the folder ÷ kubeconform, wall time",
        ours.wall / theirs.wall,
        Some(0.1),
        &seconds(ours.wall, theirs.wall),
    );
    Ok(())
}

fn mistakes(binary: &Path, applications: usize) -> Result<()> {
    let shop = testkit::whole_shop();
    let misspelled = shop.replace("metadata:\n", "metadata:\n  lables: {}\n");
    // Each has a folder of its own, since a check also reads the files beside the one that it is given.
    let folders = [(); 2].map(|()| Scratch::empty());
    let check = |folder: &Scratch, shop: &str, status: i32| -> Result<_> {
        fleet::write_stream(shop, applications, folder.path("fleet.yaml"))?;
        // Both sides must end with one status.
        let mut command = folder.command("sh", "-c");
        command.arg(format!("\"$0\" check {OF_EVERY_RELEASE}; test $? = {status}")).arg(binary);
        Ok(command)
    };
    let [wrong, clean] = mean(3, 0, [check(&folders[0], &misspelled, 1)?, check(&folders[1], &shop, 0)?])?;
    compare("A misspelled key in every resource ÷ none", [wrong, clean], [1.7, 1.7]);
    Ok(())
}

/// No release is named, so the bare check has a dozen warnings for each application, and `--fix` mends nearly all.
fn edits(binary: &Path, applications: usize) -> Result<()> {
    let [original, folder] = [(); 2].map(|()| Scratch::empty());
    let stream = fleet::write_stream(&testkit::whole_shop(), applications, original.path("fleet.yaml"))?;
    let restore = |_| Ok(fs::copy(&stream, folder.path("fleet.yaml")).map(drop)?);
    let commands = ["check", "check --fix", "convert --in-place --to v1 fleet.yaml"];
    let [check, fix, convert] =
        in_turns(restore, 2, 0, commands.map(|line| (folder.command(binary, line), 1)))?;
    compare("`check --fix` ÷ a bare check", [fix, check], [2.5, 1.3]);
    compare("`convert --in-place` ÷ a bare check", [convert, check], [1.5, 1.3]);
    Ok(())
}

fn compare(measure: &str, [one, other]: [Cost; 2], [cpu_limit, memory_limit]: [f64; 2]) {
    row(&format!("{measure}, CPU time"), one.cpu / other.cpu, Some(cpu_limit), &seconds(one.cpu, other.cpu));
    row(
        &format!("{measure}, memory"),
        one.memory / other.memory,
        Some(memory_limit),
        &megabytes(one.memory, other.memory),
    );
}
