//! Repositories that Flux and Argo CD deliver, and plans for them. The renderer is the real one.

use std::{path::Path, process::Command};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use testkit::Scratch;

use crate::{
    cost::{growth, large_and_small, mean, seconds, unchanged},
    fleet,
    repositories::{units, with_renderers},
    row,
};

const URL: &str = "https://git.example.com/example-org/fleet.git";
const CHECK: &str = "check --platform none --jobs=2 --ignore missing-reference";

fn flux(name: &str, path: &str) -> Value {
    json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
        "metadata": {"name": name, "namespace": "flux-system"},
        "spec": {"path": path, "prune": true, "sourceRef": {"kind": "GitRepository", "name": "flux-system"}},
    })
}

fn stream(objects: impl IntoIterator<Item = Value>) -> String {
    objects.into_iter().map(|object| format!("---\n{object}\n")).collect()
}

/// A bootstrap folder that delivers these folders of `apps`.
fn write_cluster(folder: &Scratch, cluster: &str, applications: &[String]) {
    let source = json!({
        "apiVersion": "source.toolkit.fluxcd.io/v1", "kind": "GitRepository",
        "metadata": {"name": "flux-system", "namespace": "flux-system"}, "spec": {"url": URL},
    });
    let path = format!("clusters/{cluster}");
    folder.write(&format!("{path}/flux-system/gotk-sync.yaml"), stream([source, flux("flux-system", &path)]));
    folder.write(
        &format!("{path}/apps.yaml"),
        stream(applications.iter().map(|name| flux(name, &format!("apps/{name}")))),
    );
    folder.write(&format!("{path}/kustomization.yaml"), "resources: [flux-system/gotk-sync.yaml, apps.yaml]");
}

fn write_application(folder: &Scratch, name: &str, resources: &str) {
    folder.write(&format!("apps/{name}/all.yaml"), resources);
    folder.write(
        &format!("apps/{name}/kustomization.yaml"),
        format!("namespace: {name}\nresources: [all.yaml]"),
    );
}

pub fn commit(folder: &Scratch) -> Result<()> {
    for step in
        ["init --quiet", "add .", "-c user.name=a -c user.email=a@example.com commit --quiet --message a"]
    {
        ensure!(folder.command("git", step).status()?.success(), "git {step} failed");
    }
    Ok(())
}

pub fn measure(binary: &Path) -> Result<()> {
    let shop = fleet::example(None)?;
    let folder = Scratch::empty();
    let names: Vec<_> = (0..310).map(|number| format!("app{number}")).collect();
    for (number, name) in names.iter().enumerate() {
        let foreign = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}".to_owned();
        write_application(
            &folder,
            name,
            &if number < 10 { fleet::application(&shop, number) } else { foreign },
        );
    }
    write_cluster(&folder, "prod", &names);
    let needed: String = names[..10].iter().map(|name| format!("apps/{name}\n")).collect();
    folder.write("roots.txt", format!("clusters/prod\n{needed}"));
    let alone = folder.command("xargs", "--arg-file=roots.txt --max-args=1 --max-procs=2 kustomize build");
    let commands = [with_renderers(folder.command(binary, CHECK))?, with_renderers(alone)?];
    let [ours, alone] = mean(9, 0, commands)?.map(|cost| cost.wall);
    let measure =
        "`check` on 10 roots of ours among 300 others ÷ kustomize on those and their cluster, wall time";
    row(measure, ours / alone, Some(2.0), &seconds(ours, alone));

    renamed_owner(binary)?;
    tenfold(binary, "Flux clusters: `check`", CHECK, |folder, scale| {
        for number in 0..scale * 5 {
            let name = format!("app{number}");
            write_application(folder, &name, &shop);
            write_cluster(folder, &name, std::slice::from_ref(&name));
        }
        Ok(())
    })?;
    tenfold(binary, "Argo CD Applications: `check`", CHECK, |folder, scale| {
        let application = |number| {
            folder.write(&format!("apps/{number}/all.yaml"), fleet::application(&shop, number));
            json!({
                "apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
                "metadata": {"name": format!("app{number}"), "namespace": "argocd"},
                "spec": {"source": {"repoURL": URL, "path": format!("apps/{number}")}, "destination": {"name": "prod"}},
            })
        };
        folder.write("argocd/applications.yaml", stream((0..scale * 100).map(application)));
        Ok(())
    })?;
    tenfold(binary, "changed resources: `plan`", "plan --against HEAD --platform 0.8", |folder, scale| {
        folder.write("units.yaml", units(scale * 1000, "size: 2"));
        commit(folder)?;
        folder.write("units.yaml", units(scale * 1000, "size: 3"));
        Ok(())
    })
}

/// A plan in which every resource is replaced, since the Application above them all has another name.
///
/// The folders are plain, so no renderer's time hides ours.
pub fn renamed_owner(binary: &Path) -> Result<()> {
    let shop = fleet::example(None)?;
    let folder = Scratch::empty();
    let application = |name: &str, path: &str| {
        json!({
            "apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
            "metadata": {"name": name, "namespace": "argocd", "finalizers": ["resources-finalizer.argocd.argoproj.io"]},
            "spec": {"source": {"repoURL": URL, "path": path}},
        })
    };
    let names: Vec<_> = (0..139).map(|number| format!("team{number}")).collect();
    for (team, name) in names.iter().enumerate() {
        // Each copy of the shop has nine resources.
        let shops = (team * 8..(team + 1) * 8).map(|number| fleet::application(&shop, number));
        folder.write(&format!("apps/{name}/all.yaml"), Vec::from_iter(shops).join("---\n"));
    }
    folder
        .write("teams/all.yaml", stream(names.iter().map(|name| application(name, &format!("apps/{name}")))));
    folder.write("top.yaml", stream([application("teams", "teams")]));
    commit(&folder)?;
    folder.write("top.yaml", stream([application("tenants", "teams")]));
    let plan = "plan --platform none --jobs=2";
    let printed = with_renderers(folder.command(binary, plan))?.output()?.stdout;
    ensure!(String::from_utf8(printed)?.contains("10008 to replace"), "the plan does not replace them all");
    let [plan, check] = [plan, CHECK].map(|arguments| with_renderers(folder.command(binary, arguments)));
    let [plan, check] = mean(9, 0, [plan?, check?])?.map(|cost| cost.wall);
    row(
        "`plan` that replaces 10,000 resources ÷ `check`, wall time",
        plan / check,
        Some(2.5),
        &seconds(plan, check),
    );
    Ok(())
}

/// What it costs to find out that 5,000 files are other tools', beside one application of ours.
pub fn unrelated_files(binary: &Path, released: &Path) -> Result<()> {
    let folder = Scratch::empty();
    let names: Vec<_> = (0..500).map(|number| format!("app{number}")).collect();
    for name in &names {
        let files: Vec<_> = (0..9).map(|number| format!("{number}.yaml")).collect();
        for file in &files {
            let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": file}, "data": {"a": "b".repeat(500)}});
            folder.write(&format!("apps/{name}/{file}"), stream([map]));
        }
        folder.write(&format!("apps/{name}/kustomization.yaml"), json!({"resources": files}).to_string());
    }
    write_application(&folder, "shop", &fleet::example(None)?);
    write_cluster(&folder, "prod", &[&names[..], &["shop".to_owned()]].concat());
    commit(&folder)?;
    let [today, before] = [binary, released].map(|program| with_renderers(folder.command(program, CHECK)));
    let [today, before] = mean(15, 0, [today?, before?])?.map(|cost| cost.wall);
    row(
        "`check` beside 5,000 files of other tools ÷ the same in the release, wall time",
        today / before,
        Some(1.2),
        &seconds(today, before),
    );
    Ok(())
}

fn tenfold(
    binary: &Path,
    what: &str,
    arguments: &str,
    write: impl Fn(&Scratch, usize) -> Result<()>,
) -> Result<()> {
    let folders = [Scratch::empty(), Scratch::empty()];
    let command = |folder: &Scratch, scale| -> Result<Command> {
        write(folder, scale)?;
        with_renderers(folder.command(binary, arguments))
    };
    let commands = [command(&folders[0], 10)?, command(&folders[1], 1)?];
    growth(&format!("Ten times the {what}"), large_and_small(unchanged, 0, commands)?);
    Ok(())
}
