use std::{env, path::PathBuf, process::Command};

use crate::root;

/// Starts a command for a program on the PATH or among those that `.ci/install` has installed.
///
/// Fails with how to install it.
pub fn tool(name: &str) -> Result<Command, String> {
    let installed = [root().join(".tools/bin"), root().join("dev/node_modules/.bin")];
    let folders: Vec<PathBuf> =
        installed.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())).collect();
    let program = folders.iter().map(|folder| folder.join(name)).find(|program| program.is_file());
    let mut command = Command::new(
        program.ok_or_else(|| format!("`{name}` is missing: run `.ci/install`, or {}", source(name)))?,
    );
    command.env("PATH", env::join_paths(folders).map_err(|error| error.to_string())?).current_dir(root());
    Ok(command)
}

/// Go runs offline, as `.ci/install` has downloaded the modules.
pub const GO_ENVIRONMENT: [(&str, &str); 4] =
    [("GOPROXY", "off"), ("GOTOOLCHAIN", "local"), ("CGO_ENABLED", "0"), ("GOFLAGS", "-buildvcs=false")];

/// Starts `go` with these arguments in the module that tries the generated Go.
pub fn go(arguments: &str) -> Result<Command, String> {
    let mut go = tool("go")?;
    go.args(arguments.split(' ')).current_dir(root().join("dev/e2e/interop"));
    go.envs(GO_ENVIRONMENT);
    Ok(go)
}

fn source(name: &str) -> String {
    match name {
        "protoc-gen-es"
        | "tsc"
        | "biome"
        | "esbuild"
        | "vsce"
        | "yaml-language-server"
        | "vite"
        | "publint"
        | "attw" => "`npm ci` in dev/".to_owned(),
        "protoc-gen-go" | "chromium" | "git" | "tar" => format!("install Debian's package `{name}`"),
        "kube-apiserver" | "kube-controller-manager" => {
            "install conda-forge's package `kubernetes-server`".to_owned()
        }
        "kube-apiserver-1.30" => "link that name to the `kube-apiserver` of Kubernetes 1.30".to_owned(),
        "staticcheck" => "`go install honnef.co/go/tools/cmd/staticcheck@latest`".to_owned(),
        "kubectl" => "install conda-forge's package `kubernetes-client`".to_owned(),
        "go" | "gofmt" => "install conda-forge's package `go-nocgo`".to_owned(),
        "node" | "npm" => "install conda-forge's package `nodejs`".to_owned(),
        _ => format!("install conda-forge's package `{name}`"),
    }
}
