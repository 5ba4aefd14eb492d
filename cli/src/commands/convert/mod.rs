mod encodings;
mod in_place;

use std::{
    io::{IsTerminal, Write},
    path::PathBuf,
};

use anyhow::{Result, bail, ensure};
use blanketops_contract::{
    FieldPath, Respelled, Version,
    manifest::{Document, Source},
};
use encodings::{Format, Message, ProtoFormat};

use crate::{
    inputs,
    options::Platform,
    output::{self, Exit},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// A file, or `-` for standard input. With `--in-place`, any number of files and folders
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Change the files themselves, and keep their comments. If anything would be lost, no file changes
    #[arg(long, conflicts_with_all = ["format", "from"])]
    in_place: bool,
    /// With `--in-place`, leave out the files and folders that match; may be repeated
    #[arg(long, value_name = "GLOB", requires = "in_place")]
    exclude: Vec<String>,
    /// The API version to convert to: v1alpha1, v1beta1 or v1 [default: each resource's own]
    #[arg(long, value_name = "VERSION")]
    to: Option<Version>,
    #[command(flatten)]
    platform: Platform,
    /// Drop what the version or the encoding has no place for, and name it on standard error
    #[arg(long)]
    lossy: bool,
    /// The encoding to write. The two proto formats take exactly one resource
    #[arg(long, value_enum, default_value = "yaml")]
    format: Format,
    /// Read this proto encoding, and not a manifest
    #[arg(long, value_enum, requires = "type_name")]
    from: Option<ProtoFormat>,
    /// The message that `--from` reads, such as blanketops.environments.v1.Deployment
    #[arg(long = "type", value_name = "MESSAGE", requires = "from")]
    type_name: Option<String>,
}

/// Nothing is written until the whole input is known to convert.
#[derive(Default)]
struct Conversion {
    written: Vec<u8>,
    dropped: Vec<String>,
    unreadable: Vec<String>,
    notes: Vec<String>,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        ensure!(
            self.format != Format::Proto || !std::io::stdout().is_terminal(),
            "protobuf is binary: send it to a file or a pipe"
        );
        ensure!(
            self.platform.release.is_none() || self.to.is_none_or(|version| version == Version::V1alpha1),
            "the platform serves only v1alpha1, so `--platform` takes no other `--to`"
        );
        if self.in_place {
            return self.convert_in_place();
        }
        let [path] = &self.paths[..] else { bail!("name one file, or add `--in-place` to convert several") };
        let mut conversion = Conversion::default();
        match self.from.zip(self.type_name.as_deref()) {
            Some((format, type_name)) => self.convert_message(format, type_name, &mut conversion)?,
            None => self.convert_manifests(&inputs::load(path)?, &mut conversion)?,
        }
        if !self.report(&[(inputs::name(path), &conversion)]) {
            return Ok(Exit::Errors);
        }
        output::print(|out| out.write_all(&conversion.written)).map(|()| Exit::Clean)
    }

    /// Says what each named input loses, and returns whether the results are to be written.
    fn report(&self, conversions: &[(String, &Conversion)]) -> bool {
        let note_each = |level, prefix, list: fn(&Conversion) -> &Vec<String>| {
            let lines = conversions
                .iter()
                .flat_map(|(name, conversion)| list(conversion).iter().map(move |line| (name, line)));
            lines.map(|(name, line)| output::note(level, format_args!("{name}: {prefix}{line}"))).count()
        };
        let unreadable = note_each("error", "", |conversion| &conversion.unreadable);
        let refuses_loss =
            !self.lossy && note_each("error", "converting would drop ", |conversion| &conversion.dropped) > 0;
        if refuses_loss {
            output::note(
                "help",
                "`--lossy` converts without them, and `blanketops check` explains what could not be read",
            );
        }
        if refuses_loss || unreadable > 0 {
            return false;
        }
        note_each("warning", "dropped ", |conversion| &conversion.dropped);
        note_each("note", "", |conversion| &conversion.notes);
        true
    }

    fn convert_manifests(&self, source: &Source<'_>, conversion: &mut Conversion) -> Result<()> {
        let mut documents = source.documents().peekable();
        ensure!(documents.peek().is_some(), "{} holds no document", inputs::name(&self.paths[0]));
        let mut is_alone = true;
        while let Some(document) = documents.next() {
            is_alone &= documents.peek().is_none();
            if document.is_readable() {
                self.convert(document, is_alone, conversion)?;
            } else {
                conversion.unreadable.extend(document.problems().iter().map(ToString::to_string));
            }
        }
        Ok(())
    }

    fn convert_message(
        &self,
        format: ProtoFormat,
        type_name: &str,
        conversion: &mut Conversion,
    ) -> Result<()> {
        let message = Message::named(type_name)?;
        match message.read(format, inputs::load_bytes(&self.paths[0])?) {
            Ok((document, unknown_fields)) => {
                conversion.dropped.extend(unknown_fields);
                self.convert(document, true, conversion)?;
            }
            Err(error) => conversion.unreadable.push(error.to_string()),
        }
        Ok(())
    }

    fn convert(&self, mut document: Document<'_>, is_alone: bool, conversion: &mut Conversion) -> Result<()> {
        let Respelled { mut dropped, notes, .. } =
            self.platform.release.map(|release| document.respell(release)).unwrap_or_default();
        conversion.notes.extend(notes);
        dropped.extend(if self.format.is_proto() {
            const NEEDS: &str = "the proto formats take exactly one resource";
            ensure!(is_alone, "{NEEDS}, and the input holds several documents");
            ensure!(
                document.resource().is_some() || document.strata().is_some(),
                "{NEEDS}, and the document is another tool's"
            );
            document.drop_unheld()
        } else {
            document.overwritten()
        });
        if let Some(version) = self.to {
            dropped.extend(document.convert_lossy(version));
        }
        conversion.note_dropped(&document, &dropped);
        match self.format.write(&document, is_alone) {
            Ok(bytes) => conversion.written.extend(bytes),
            Err(error) => conversion.unreadable.push(error.to_string()),
        }
        Ok(())
    }
}

impl Conversion {
    fn note_dropped(&mut self, document: &Document<'_>, dropped: &[FieldPath]) {
        let owner = document
            .resource()
            .map(|resource| format!(" of {} {}", resource.kind(), resource.metadata().name));
        self.dropped
            .extend(dropped.iter().map(|path| format!("{path}{}", owner.as_deref().unwrap_or_default())));
    }
}
