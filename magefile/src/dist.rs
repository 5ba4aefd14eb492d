//! What a release publishes, in target/dist.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use testkit::root;

use crate::shell::{command, finish, output, read_files, target_folder, write_files};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const SUMS: &str = "SHA256SUMS";

pub fn run(arguments: &[String]) -> Result<()> {
    let dist = target_folder()?.join("dist");
    if arguments.is_empty() && dist.exists() {
        fs::remove_dir_all(&dist)?;
    }
    fs::create_dir_all(&dist)?;
    let parts: &[fn(&Path) -> Result<()>] = match arguments.first().map(String::as_str) {
        None => &[archive, npm_package, extension],
        Some("archive") => &[archive],
        Some("npm") => &[npm_package],
        Some("extension") => &[extension],
        Some(other) => bail!("there is no part `{other}`: use `archive`, `npm` or `extension`"),
    };
    parts.iter().try_for_each(|part| part(&dist))?;

    let names = testkit::files_under(&dist).into_iter().filter(|name| name != SUMS);
    let sums = command("sha256sum")?.args(names).current_dir(&dist).output()?;
    ensure!(sums.status.success(), "sha256sum ended with {}", sums.status);
    Ok(fs::write(dist.join(SUMS), sums.stdout)?)
}

/// The command is linked statically, so that it runs on any Linux.
fn archive(dist: &Path) -> Result<()> {
    ensure!(env::consts::OS == "linux", "the archive is built on Linux");
    let triple = output("rustc --print host-tuple")?.trim().to_owned();
    // Naming the target keeps the flag from the build scripts and macros, which cannot be static.
    let mut build = command(&format!(
        "cargo build --locked --profile archive --package blanketops-contract-cli --target {triple}"
    ))?;
    finish(build.env("RUSTFLAGS", "-C target-feature=+crt-static -C strip=symbols"))?;
    let binary = target_folder()?.join(triple).join("archive/blanketops");

    let staged = tempfile::tempdir()?;
    fs::copy(&binary, staged.path().join("blanketops"))?;
    let mut files = read_files(root(), &["LICENSE"])?;
    for (shell, name) in [("bash", "blanketops.bash"), ("zsh", "_blanketops"), ("fish", "blanketops.fish")] {
        let script = std::process::Command::new(&binary).args(["completions", shell]).output()?;
        ensure!(script.status.success(), "the command has no completions for {shell}");
        files.insert(Path::new("completions").join(name), script.stdout);
    }
    write_files(staged.path(), &files)?;
    let archive = dist.join(format!("blanketops-{VERSION}-{}-linux.tar.gz", env::consts::ARCH));
    let mut tar = command("tar --create --gzip --sort=name --owner=0 --group=0 --file")?;
    finish(tar.arg(archive).args(["blanketops", "completions", "LICENSE"]).current_dir(&staged))
}

fn npm_package(dist: &Path) -> Result<()> {
    let module = webassembly()?;
    let staged = stage("bindings/js")?;
    let generated = read_files(&root().join("gen/ts"), &["blanketops", "strata", "manifests.d.ts"])?;
    write_files(&staged.path().join("src"), &generated)?;
    finish(command("tsc")?.current_dir(&staged))?;
    let lib = staged.path().join("lib");
    fs::copy(root().join("gen/ts/manifests.d.ts"), lib.join("manifests.d.ts"))?;
    fs::copy(module, lib.join("engine.wasm"))?;
    finish(command("npm pack --loglevel warn --pack-destination")?.arg(dist).current_dir(&staged))
}

/// Builds with the Rust of `.ci/install`, as that has the target.
fn webassembly() -> Result<PathBuf> {
    let tools = root().join(".tools/wasm/bin");
    ensure!(tools.join("cargo").is_file(), "the Rust for WebAssembly is missing: run `.ci/install`");
    let folder = target_folder()?.join("webassembly");
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([tools.clone()].into_iter().chain(env::split_paths(&inherited)))?;
    let mut build = command("env cargo build --locked --package blanketops-engine --profile wasm")?;
    build.args(["--target", "wasm32-unknown-unknown", "--target-dir"]).arg(&folder);
    finish(build.env("PATH", path).env("RUSTC", tools.join("rustc")).env_remove("LD_LIBRARY_PATH"))?;
    Ok(folder.join("wasm32-unknown-unknown/wasm/blanketops_engine.wasm"))
}

fn extension(dist: &Path) -> Result<()> {
    let staged = stage("editors/vscode")?;
    let bundle = "esbuild extension.ts --bundle --minify --platform=node --external:vscode --tsconfig-raw={} --outfile=extension.js";
    finish(command(bundle)?.current_dir(&staged))?;
    let mut vsce = command("vsce package --no-dependencies --allow-missing-repository --out")?;
    finish(vsce.arg(dist.join(format!("blanketops-{VERSION}.vsix"))).current_dir(&staged))
}

/// Copies a package, with the licence and this version, to where Node finds the tools' modules.
fn stage(folder: &str) -> Result<tempfile::TempDir> {
    let staged = tempfile::tempdir_in(root().join("dev"))?;
    let mut files = read_files(
        &root().join(folder),
        &["src", "extension.ts", "package.json", "tsconfig.json", "README.md"],
    )?;
    files.extend(read_files(root(), &["LICENSE"])?);
    let manifest = files.get_mut(Path::new("package.json")).context("the package has no package.json")?;
    // The order of the conditions under `exports` matters, so the text is not written anew.
    let text = String::from_utf8(manifest.clone())?.replacen(
        '{',
        &format!("{{\n\t\"version\": {},", Value::from(VERSION)),
        1,
    );
    *manifest = text.into_bytes();
    write_files(staged.path(), &files)?;
    Ok(staged)
}
