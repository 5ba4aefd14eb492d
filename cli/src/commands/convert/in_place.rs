//! `convert --in-place`: every file changes, or none.

use anyhow::{Result, ensure};
use blanketops_contract::{
    check::{Checker, Role},
    manifest::{Document, Source},
};

use super::{Arguments, Conversion};
use crate::{
    inputs::{self, File, paths},
    options::Paths,
    output::{self, Exit, counted},
    rewrite::{self, Rewrite},
    settings,
};

struct Converted {
    conversion: Conversion,
    has_resources: bool,
    rewrite: Option<Rewrite>,
}

impl Arguments {
    pub(super) fn convert_in_place(&self) -> Result<Exit> {
        ensure!(
            self.to.is_some() || self.platform.release.is_some(),
            "`--in-place` needs `--to` or `--platform`"
        );
        rewrite::ensure_files(&self.paths, "--in-place")?;
        let selection = Paths::of(self.paths.clone())
            .excluding(self.exclude.clone())
            .select_with(settings::Choice::default().load()?)?;
        let found = selection.find()?;
        found.failures.into_iter().next().map_or(Ok(()), Err)?;
        let converted = selection
            .in_parallel(&found.files, |file| self.convert_file(file))?
            .into_iter()
            .collect::<Result<Vec<_>>>()?;

        let named: Vec<_> = found
            .files
            .iter()
            .zip(&converted)
            .map(|(file, done)| (inputs::name(&file.path), &done.conversion))
            .collect();
        if !self.report(&named) {
            output::note(
                "note",
                "no file was changed: `--exclude` leaves out those that you will convert yourself",
            );
            return Ok(Exit::Errors);
        }
        ensure!(converted.iter().any(|file| file.has_resources), "no input holds a BlanketOps resource");
        let staged = converted
            .iter()
            .flat_map(|file| &file.rewrite)
            .map(Rewrite::stage)
            .collect::<Result<Vec<_>>>()?;
        let count = staged.len();
        staged.into_iter().try_for_each(|staged| staged.commit())?;

        output::note("note", format_args!("changed {}", counted(count, "file")));
        if count > 0 && found.files.iter().any(|file| paths::is_kustomization(&file.path)) {
            let left = "a kustomization's inline patches, JSON patches and targets stay as they are";
            output::note("warning", format_args!("{left}: compare what it renders before and after"));
        }
        Ok(Exit::Clean)
    }

    fn convert_file(&self, file: &File) -> Result<Converted> {
        let (source, mut conversion, mut has_resources) =
            (inputs::load(&file.path)?, Conversion::default(), false);
        let mut problems = Vec::new();
        let rewritten = source.rewritten(|document| {
            has_resources |= document.resource().is_some();
            if document.is_readable() {
                self.convert_document(document, file.role, &mut conversion);
            } else {
                problems.extend(document.problems().iter().map(ToString::to_string));
            }
        });
        // As for `check`, another tool's file in a folder need not parse.
        let is_ours = || {
            let input = [file.read(&Checker::new(), String::new(), Source::from_bytes(source.text().into()))];
            Checker::new().report(&input).summary.invalid > 0
        };
        if !problems.is_empty() && is_ours() {
            conversion.unreadable.extend(problems);
        }
        let after = rewritten.map_err(|error| conversion.unreadable.push(error.to_string())).ok();
        let rewrite = after.filter(|after| after != source.text()).map(|after| Rewrite {
            path: file.path.clone(),
            before: source.text().to_owned(),
            after,
        });
        Ok(Converted { conversion, has_resources, rewrite })
    }

    fn convert_document(&self, document: &mut Document<'_>, role: Role, conversion: &mut Conversion) {
        let respell = if role == Role::Fragment { Document::respell_patch } else { Document::respell };
        let mut respelled =
            self.platform.release.map(|release| respell(document, release)).unwrap_or_default();
        respelled.dropped.extend(self.to.into_iter().flat_map(|version| document.convert_lossy(version)));
        conversion.notes.extend(respelled.notes);
        conversion.note_dropped(document, &respelled.dropped);
    }
}
