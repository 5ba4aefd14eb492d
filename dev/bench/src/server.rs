//! How long the language server takes for an edit.

use std::{path::Path, time::Instant};

use anyhow::{Result, ensure};
use testkit::{Editor, Scratch};

use crate::{cost::mean, fleet, row};

const APPLICATIONS: usize = 1000;
const EDITS: usize = 41;

pub fn measure(binary: &Path) -> Result<()> {
    let (folder, shop) = (Scratch::with(&[("blanketops.toml", "complete = true")]), testkit::whole_shop());
    fleet::write_tree(&shop, APPLICATIONS, &folder.path(""))?;
    let mut editor =
        Editor::start(&mut folder.command(binary, "server"), &folder.path(""), serde_json::json!({}));
    let (name, text) = ("team0/app0.yaml", fleet::application(&shop, 0));
    ensure!(editor.write(name, &text).is_empty(), "the fleet is not valid");

    let mut times = Vec::new();
    for number in 0..EDITS {
        let (edited, started) = (text.replacen("app0-api", &format!("other{number}"), 1), Instant::now());
        ensure!(!editor.write(name, &edited).is_empty(), "the missing reference was not found");
        times.push(started.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    let (edit, [whole]) =
        (times[EDITS / 2], mean(7, 0, [folder.command(binary, "check")])?.map(|cost| cost.wall * 1e3));
    let measure = "The median edit's diagnostics ÷ a whole check, with 9,000 resources, wall time";
    row(measure, edit / whole, Some(0.2), &format!("{edit:.1} ms ÷ {whole:.0} ms"));
    Ok(())
}
