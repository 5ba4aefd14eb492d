//! The targets that only run other programs.

use std::{env, iter, process::Command};

use anyhow::{Result, ensure};

use crate::shell::{command, finish, output, run, target_folder};

/// Each is checked alone, without the default ones.
const FEATURES: [&str; 10] =
    ["", "proto-json", "engine", "schemars", "strata", "kube", "runtime", "grpc", "testing", "cel"];

/// What a user of the library with the default features must not have to compile.
const HEAVY_CRATES: [&str; 6] = ["cel", "clap", "tokio", "tonic", "kube", "proptest"];

const GO_MODULES: [&str; 4] = ["bindings/go", "dev/e2e/flux", "dev/e2e/interop", "examples/go-operator"];

/// One selection for every step builds each dependency once.
const WORKSPACE: &str = "--locked --all-features --workspace --exclude bench --exclude magefile";

pub fn test() -> Result<()> {
    run("cargo test --locked")?;
    run(&format!("cargo test {WORKSPACE} --lib --test contract"))?;
    run(&format!("cargo test {WORKSPACE} --doc"))
}

/// Makes the command for `cargo fmt …` or `cargo clippy …`.
///
/// If the machine's Rust lacks them, `.ci/install` has put a toolchain that has them in `.tools/lint`.
fn linter(arguments: &str) -> Result<Command> {
    let toolchain = testkit::root().join(".tools/lint/bin");
    if !toolchain.exists() {
        return command(&format!("cargo {arguments}"));
    }
    // Cargo would prefer rustup's stand-in for the missing subcommand, so the subcommand is started directly.
    let subcommand = arguments.split(' ').next().unwrap_or_default();
    let mut linter = Command::new(toolchain.join(format!("cargo-{subcommand}")));
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(iter::once(toolchain.clone()).chain(env::split_paths(&path)))?;
    linter.args(arguments.split(' ')).current_dir(testkit::root());
    linter.env("PATH", path).env("CARGO", toolchain.join("cargo"));
    Ok(linter)
}

pub fn lint() -> Result<()> {
    finish(&mut linter("fmt --all --check")?)?;
    finish(&mut linter("clippy --locked --workspace --all-targets --all-features -- -D warnings")?)?;
    finish(&mut linter("fmt --manifest-path dev/fuzz/Cargo.toml --check")?)?;
    let mut fuzz_targets = linter("clippy --locked --manifest-path dev/fuzz/Cargo.toml -- -D warnings")?;
    finish(fuzz_targets.env("CARGO_TARGET_DIR", target_folder()?))?;
    run("buf lint")?;
    run("buf format --diff --exit-code")?;
    let unformatted = output(&format!("gofmt -d {}", GO_MODULES.join(" ")))?;
    ensure!(unformatted.is_empty(), "gofmt would change:\n{unformatted}");
    for module in GO_MODULES {
        let folder = testkit::root().join(module);
        finish(testkit::go("vet ./...").map_err(anyhow::Error::msg)?.current_dir(&folder))?;
        finish(command("staticcheck ./...")?.envs(testkit::GO_ENVIRONMENT).current_dir(&folder))?;
    }
    run("biome ci --error-on-warnings")?;
    for project in ["bindings/js", "dev/e2e/interop", "editors/vscode"] {
        run(&format!("tsc --project {project} --noEmit"))?;
    }
    run("shellcheck .ci/run .ci/install")?;
    run("actionlint")
}

pub fn features() -> Result<()> {
    for feature in FEATURES {
        let line = format!(
            "clippy --locked --package blanketops-contract --no-default-features --features={feature} -- -D warnings"
        );
        finish(&mut linter(&line)?)?;
    }
    let crates =
        output("cargo tree --locked --package blanketops-contract --edges normal,build --prefix none")?;
    let heavy: Vec<_> =
        crates.lines().filter(|line| HEAVY_CRATES.iter().any(|name| line.starts_with(name))).collect();
    ensure!(heavy.is_empty(), "the library with default features depends on {}", heavy.join(", "));
    Ok(())
}

pub fn doc() -> Result<()> {
    for features in ["", "--all-features"] {
        let mut doc =
            command(&format!("cargo doc --locked --no-deps --package blanketops-contract {features}"))?;
        finish(doc.env("RUSTDOCFLAGS", "-D warnings"))?;
    }
    Ok(())
}

/// Builds from the packaged files alone, which finds a file that `include` leaves out.
pub fn package() -> Result<()> {
    let names =
        ["", "-settings", "-workspace", "-server", "-cli"].map(|part| format!("blanketops-contract{part}"));
    run(&format!(
        "cargo package --locked --allow-dirty --no-verify --package {}",
        names.join(" --package ")
    ))?;
    let scratch = tempfile::tempdir()?;
    let target = target_folder()?;
    let version = env!("CARGO_PKG_VERSION");
    let packages = names.each_ref().map(|name| format!("{name}-{version}"));
    let [library, .., cli] = &packages;
    for name in &packages {
        // Cargo dates every packaged file alike, and would take a changed one for unchanged.
        finish(
            command("tar -xmzf")?.arg(target.join(format!("package/{name}.crate"))).current_dir(&scratch),
        )?;
    }
    let cargo = |line, folder| -> Result<_> {
        let mut cargo = command(line)?;
        cargo.current_dir(scratch.path().join(folder)).env("CARGO_TARGET_DIR", target.join("packaged"));
        // The dependencies are those that have been built already.
        cargo.env("CARGO_BUILD_BUILD_DIR", &target);
        Ok(cargo)
    };
    finish(&mut cargo("cargo check --all-features", library)?)?;
    let mut run_command = cargo("cargo run", cli)?;
    for name in &names[..4] {
        run_command.arg("--config").arg(format!("patch.crates-io.{name}.path='../{name}-{version}'"));
    }
    finish(run_command.args(["--", "check", "--complete"]).arg(testkit::root().join("examples/shop")))
}

pub fn e2e(filter: &[String]) -> Result<()> {
    // The tests start programs of this workspace.
    run(&format!("cargo build {WORKSPACE} --all-targets"))?;
    crate::released::run()?;
    for part in ["npm", "extension"] {
        crate::dist::run(&[part.to_owned()])?;
    }
    finish(command(&format!("cargo test {WORKSPACE} --test e2e -- --test-threads=2"))?.args(filter))?;
    finish(command("cargo test --locked --package magefile --")?.args(filter))
}

pub fn bench(applications: &[String]) -> Result<()> {
    let mut build = command(
        "cargo build --locked --release --package blanketops-contract-cli --package blanketops-webhook --package bench",
    )?;
    // The library is compared with these, so they are built for speed as it is.
    for package in ["bench", "jsonschema", "regex-automata"] {
        for setting in ["opt-level=3", "codegen-units=1"] {
            build.arg(format!("--config=profile.release.package.{package}.{setting}"));
        }
    }
    finish(&mut build)?;
    crate::dist::run(&["npm".to_owned()])?;
    let folder = target_folder()?.join("release");
    finish(Command::new(folder.join("bench")).arg(folder.join("blanketops")).args(applications))?;
    // What it measures is the API server, so its own build need not be fast.
    run(&format!("cargo test {WORKSPACE} --bench policies"))
}
