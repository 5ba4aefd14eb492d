//! How long the language server takes for an edit.

use std::{path::Path, time::Instant};

use anyhow::{Result, ensure};
use blanketops_contract::manifest::Source;
use serde_json::json;
use testkit::{Editor, Scratch};

use crate::{
    cost::{mean, megabytes, peak_megabytes, seconds},
    fleet,
    repositories::{units, with_renderers},
    row,
};

const APPLICATIONS: usize = 1000;
const EDITS: usize = 1000;
const EDITS_BETWEEN_PAUSES: usize = 50;

pub fn measure(binary: &Path) -> Result<()> {
    edits(binary)?;
    saves(binary)?;
    large_files(binary)
}

fn start(binary: &Path, folder: &Scratch) -> Editor {
    Editor::start(&mut folder.command(binary, "server --platform none"), &folder.path(""), json!({}))
}

fn saves(binary: &Path) -> Result<()> {
    let folder = Scratch::with(&[("units.yaml", units(300, "size: 2"))]);
    let mut editor = start(binary, &folder);
    let mut memory = Vec::new();
    for number in 0..100 {
        let text = format!("resources: [units.yaml]\nnamePrefix: p{number}-\n");
        folder.write("kustomization.yaml", &text);
        editor.write("kustomization.yaml", &text);
        editor.notify(
            "textDocument/didSave",
            json!({"textDocument": {"uri": editor.uri("kustomization.yaml")}}),
        );
        editor.settled();
        memory.push(peak_megabytes(editor.process_id())?);
    }
    let measure = "The server's memory after 100 saves of a kustomization ÷ after 10";
    row(measure, memory[99] / memory[9], Some(1.3), &megabytes(memory[99], memory[9]));
    Ok(())
}

/// The time to open a file whose every resource has a fix, and to get all those fixes.
fn large_files(binary: &Path) -> Result<()> {
    let stream = |count| units(count, "size: '2'").replace("rust", "é");
    let list = |count| {
        let text = stream(count);
        let items: Vec<_> =
            Source::new(&text).documents().filter_map(|document| document.to_value().ok()).collect();
        json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
    };
    for (name, texts) in [
        ("documents of a file", [3000, 300].map(stream)),
        ("items of a one-line List", [3000, 300].map(list)),
    ] {
        let mut times = [0.0; 2];
        for (time, text) in times.iter_mut().zip(&texts) {
            for _ in 0..5 {
                let folder = Scratch::with(&[("a.yaml", "")]);
                let mut editor = start(binary, &folder);
                let range =
                    json!({"start": {"line": 0, "character": 0}, "end": {"line": 1_000_000, "character": 0}});
                let question = json!({"textDocument": {"uri": editor.uri("a.yaml")}, "range": range, "context": {"diagnostics": []}});
                let started = Instant::now();
                editor.write("a.yaml", text);
                let actions = editor.call("textDocument/codeAction", question);
                *time += started.elapsed().as_secs_f64() / 5.0;
                ensure!(
                    actions.as_array().is_some_and(|actions| actions.len() >= 100),
                    "there are too few fixes"
                );
            }
        }
        let measure =
            format!("Ten times the faulty {name}: the server's diagnostics and all their fixes, wall time");
        row(&measure, times[0] / times[1], Some(12.0), &seconds(times[0], times[1]));
    }
    Ok(())
}

/// A file of the fleet, and the text that it has.
type OpenFile = (&'static str, String);

type Writer = fn(&str, &Scratch) -> Result<OpenFile>;

/// No release is named, as in a new project. Each application then has a dozen warnings, and each of those a fix.
fn edits(binary: &Path) -> Result<()> {
    let shapes: [(&str, Writer); 3] =
        [("one file", as_one_file), ("1,000 files", as_many_files), ("1,000 overlays", as_overlays)];
    for (shape, write) in shapes {
        let folder = Scratch::with(&[("blanketops.toml", "complete = true")]);
        let (name, text) = write(&testkit::whole_shop(), &folder)?;
        let [whole] = mean(2, 0, [with_renderers(folder.command(binary, "check --format concise"))?])?;
        let mut editor = Editor::start(
            &mut with_renderers(folder.command(binary, "server"))?,
            &folder.path(""),
            json!({}),
        );
        editor.write(name, &text);
        editor.settled();

        let sizes: Vec<_> = text.match_indices("    size: 2").map(|(at, _)| at).collect();
        let line = text[..sizes[sizes.len() / 2]].matches('\n').count();
        let cursor =
            json!({"textDocument": {"uri": editor.uri(name)}, "position": {"line": line, "character": 4}});
        let mut edits = Vec::new();
        let mut completions = Vec::new();
        let mut memory = Vec::new();
        for number in 0..EDITS {
            let is_wrong = number % 2 == 0;
            let size = if is_wrong { format!("x{number}") } else { number.to_string() };
            let started = Instant::now();
            let found = editor.type_over(name, line, 10..20, &size);
            edits.push(started.elapsed().as_secs_f64());
            ensure!(
                found.iter().any(|found| found["code"] == "wrong-type") == is_wrong,
                "the edit was misjudged"
            );

            let started = Instant::now();
            ensure!(
                editor.call("textDocument/completion", cursor.clone())[0].is_object(),
                "no key was offered"
            );
            completions.push(started.elapsed().as_secs_f64());
            if number % EDITS_BETWEEN_PAUSES == 0 {
                editor.settled();
            }
            memory.push(peak_megabytes(editor.process_id())?);
        }
        for (what, mut times, limit) in [("edit's findings", edits, 0.1), ("completion", completions, 0.05)] {
            times.sort_by(f64::total_cmp);
            let median = times[EDITS / 2];
            let measure =
                format!("The median {what} ÷ a whole check, with 9,000 resources in {shape}, wall time");
            row(
                &measure,
                median / whole.wall,
                Some(limit),
                &format!("{:.1} ms ÷ {:.0} ms", median * 1e3, whole.wall * 1e3),
            );
        }
        let [early, late] = [memory[EDITS / 5], memory[EDITS - 1]];
        let measure = format!("The server's memory after 1,000 edits ÷ after 200, in {shape}");
        row(&measure, late / early, Some(1.2), &megabytes(late, early));
    }
    Ok(())
}

fn as_one_file(shop: &str, folder: &Scratch) -> Result<OpenFile> {
    let path = fleet::write_stream(shop, APPLICATIONS, folder.path("fleet.yaml"))?;
    Ok(("fleet.yaml", std::fs::read_to_string(path)?))
}

fn as_many_files(shop: &str, folder: &Scratch) -> Result<OpenFile> {
    fleet::write_tree(shop, APPLICATIONS, &folder.path(""))?;
    Ok(("team0/app0.yaml", fleet::application(shop, 0)))
}

fn as_overlays(shop: &str, folder: &Scratch) -> Result<OpenFile> {
    for number in 0..APPLICATIONS {
        folder.write(&format!("app{number}/base/app.yaml"), fleet::application(shop, number));
        folder.write(&format!("app{number}/base/kustomization.yaml"), "resources: [app.yaml]");
        folder
            .write(&format!("app{number}/prod/kustomization.yaml"), "resources: [../base]\nnamespace: prod");
    }
    Ok(("app0/base/app.yaml", fleet::application(shop, 0)))
}
