//! The cache of renders, with the real kustomize and helm.

use std::fs;

use testkit::{Ran, Scratch, Seeded, files_under};

use crate::{
    programs::{built, tool},
    repository::{edit, example},
};

fn run(folder: &Scratch, cache: &Scratch, arguments: &str) -> Ran {
    let helm = tool("helm");
    let mut command = folder.command(built("blanketops"), arguments);
    command.envs(helm.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Ran::of(command.env("BLANKETOPS_CACHE_DIR", cache.path("")), "")
}

fn renders(ran: &Ran) -> usize {
    ran.err
        .lines()
        .filter(|line| line.contains("`kustomize build") || line.contains("`helm template"))
        .count()
}

fn all_that_is_kept(cache: &Scratch) -> String {
    files_under(&cache.path("")).iter().map(|name| fs::read_to_string(cache.path(name)).unwrap()).collect()
}

#[test]
fn random_edits_give_the_same_results_with_and_without_it() {
    let [folder, cache] = [example(), Scratch::empty()];
    let names = files_under(&folder.path(""));
    let mut dice = Seeded(7);
    for _ in 0..30 {
        let name = &names[dice.below(names.len())];
        let original = fs::read_to_string(folder.path(name)).unwrap();
        let mut lines: Vec<_> = original.lines().map(str::to_owned).collect();
        let line = dice.below(lines.len());
        match dice.below(3) {
            0 => _ = lines.remove(line),
            1 => lines[line] += "1",
            _ => lines[line] = lines[line].replace('e', "a"),
        }
        folder.write(name, lines.join("\n") + "\n");
        for command in ["check --format json", "render"] {
            let [cached, fresh] =
                ["", " --no-cache"].map(|flag| run(&folder, &cache, &format!("{command}{flag}")));
            assert_eq!((cached.status, cached.out), (fresh.status, fresh.out), "{name}:{line}");
        }
        // An edit that breaks the repository would leave the later ones nothing to render.
        if run(&folder, &cache, "check --deny-warnings").status != 0 {
            folder.write(name, original);
        }
    }
    assert!(files_under(&cache.path("")).len() > 8);
}

#[test]
fn parallel_runs_fill_it_and_the_next_renders_only_what_has_changed() {
    let [folder, cache] = [example(), Scratch::empty()];
    let all = renders(&run(&folder, &cache, "check --verbose --no-cache").ending(0));
    assert!(all > 3 && files_under(&cache.path("")).is_empty());
    std::thread::scope(|scope| {
        (0..4).for_each(|_| _ = scope.spawn(|| run(&folder, &cache, "check").ending(0)))
    });

    edit(
        &folder,
        "overlays/dev/kustomization.yaml",
        "resources:",
        "commonAnnotations: {changed: once}\nresources:",
    );
    assert_eq!(renders(&run(&folder, &cache, "check --verbose").ending(0)), 1);
    files_under(&cache.path("")).iter().for_each(|name| cache.write(name, "damaged"));
    assert_eq!(renders(&run(&folder, &cache, "check --verbose").ending(0)), all);
}

#[test]
fn it_keeps_no_secret_and_no_chart_that_varies() {
    let [folder, cache] = [example(), Scratch::empty()];
    let generator = "secretGenerator: [{name: token, literals: [key=hunter2]}]\nresources:";
    edit(&folder, "overlays/dev/kustomization.yaml", "resources:", generator);
    let stamp = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: stamp-{{ randNumeric 5 }}}\n";
    folder.write("charts/notes/templates/stamp.yaml", stamp);
    run(&folder, &cache, "check").ending(0);
    let kept = all_that_is_kept(&cache);
    assert!(
        kept.contains("kind: ServiceUnit") && !kept.contains("aHVudGVy") && !kept.contains("stamp-"),
        "{kept}"
    );
    assert_eq!(renders(&run(&folder, &cache, "check --verbose")), 2);
}
