//! What the cache of renders saves on a second run.

use std::{cell::Cell, path::Path};

use anyhow::Result;
use testkit::Scratch;

use crate::{
    cost::{in_turns, seconds},
    fleet,
    repositories::with_renderers,
    row,
};

const BOOTSTRAP: &str = "examples/gitops/clusters/prod/flux-system/gotk-sync.yaml";
const SOURCE: &str = "sourceRef: {kind: GitRepository, name: flux-system}";

/// Writes one root of a repository, with a number that changes what it renders.
type WriteRoot = fn(&Scratch, usize, usize);

pub fn measure(binary: &Path) -> Result<()> {
    let shapes: [(&str, usize, WriteRoot); 2] =
        [("300 applications under Flux", 300, application), ("150 HelmReleases", 150, release)];
    for (shape, count, write) in shapes {
        let folder = Scratch::with(&[("clusters/prod/flux-system/gotk-sync.yaml", testkit::read(BOOTSTRAP))]);
        (0..count).for_each(|number| write(&folder, number, 1));
        let cache = Scratch::empty();
        let check = || -> Result<_> {
            let mut command = with_renderers(folder.command(binary, "check --platform none"))?;
            command.env("BLANKETOPS_CACHE_DIR", cache.path("all"));
            Ok((command, 1))
        };
        let size = Cell::new(1);
        let prepare = |side| {
            if side == 0 {
                _ = std::fs::remove_dir_all(cache.path("all"));
            } else {
                write(&folder, 0, size.replace(size.get() + 1) + 1);
            }
            Ok(())
        };
        let [first, second] = in_turns(prepare, 2, 0, [check()?, check()?])?;
        let measure = format!("A second run with one root changed ÷ the first, for {shape}, wall time");
        row(&measure, second.wall / first.wall, Some(0.1), &seconds(second.wall, first.wall));
    }
    Ok(())
}

fn application(folder: &Scratch, number: usize, size: usize) {
    let text =
        fleet::application(&testkit::whole_shop(), number).replace("size: 2", &format!("size: {size}"));
    folder.write(&format!("apps/a{number}/base/app.yaml"), text);
    folder.write(&format!("apps/a{number}/base/kustomization.yaml"), "resources: [app.yaml]");
    folder.write(&format!("apps/a{number}/prod/kustomization.yaml"), "resources: [../base]");
    let spec = format!("{{path: ./apps/a{number}/prod, prune: true, {SOURCE}}}");
    write_owner(folder, number, "kustomize.toolkit.fluxcd.io/v1", "Kustomization", &spec);
}

fn release(folder: &Scratch, number: usize, size: usize) {
    let template = testkit::whole_shop()
        .replace("shop", "{{ .Release.Name }}")
        .replace("size: 2", "size: {{ .Values.size }}");
    folder.write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}");
    folder.write("chart/templates/shop.yaml", template);
    let spec = format!("{{chart: {{spec: {{chart: ./chart, {SOURCE}}}}}, values: {{size: {size}}}}}");
    write_owner(folder, number, "helm.toolkit.fluxcd.io/v2", "HelmRelease", &spec);
}

fn write_owner(folder: &Scratch, number: usize, api_version: &str, kind: &str, spec: &str) {
    let metadata = format!("{{name: a{number}, namespace: flux-system}}");
    let text = format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {metadata}\nspec: {spec}\n");
    folder.write(&format!("clusters/prod/a{number}.yaml"), text);
}
