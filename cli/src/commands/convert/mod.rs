mod encodings;

use std::{
    io::{IsTerminal, Write},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use blanketops_contract::{
    Respelled, Version,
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
    /// A file, or `-` for standard input
    path: PathBuf,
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
        let mut conversion = Conversion::default();
        match self.from.zip(self.type_name.as_deref()) {
            Some((format, type_name)) => self.convert_message(format, type_name, &mut conversion)?,
            None => self.convert_manifests(&inputs::load(&self.path)?, &mut conversion)?,
        }

        let (name, refuses_loss) = (inputs::name(&self.path), !self.lossy && !conversion.dropped.is_empty());
        conversion
            .unreadable
            .iter()
            .for_each(|problem| output::note("error", format_args!("{name}: {problem}")));
        for field in &conversion.dropped {
            match self.lossy {
                true => output::note("warning", format_args!("{name}: dropped {field}")),
                false => output::note("error", format_args!("{name}: converting would drop {field}")),
            }
        }
        if refuses_loss {
            output::note(
                "help",
                "`--lossy` converts without them, and `blanketops check` explains what could not be read",
            );
        }
        if refuses_loss || !conversion.unreadable.is_empty() {
            return Ok(Exit::Errors);
        }
        conversion.notes.iter().for_each(|note| output::note("note", format_args!("{name}: {note}")));
        output::print(|out| out.write_all(&conversion.written)).map(|()| Exit::Clean)
    }

    fn convert_manifests(&self, source: &Source<'_>, conversion: &mut Conversion) -> Result<()> {
        let mut documents = source.documents().peekable();
        ensure!(documents.peek().is_some(), "{} holds no document", inputs::name(&self.path));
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
        match message.read(format, inputs::load_bytes(&self.path)?) {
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
        let owner = match document.resource() {
            Some(resource) => format!(" of {} {}", resource.kind(), resource.metadata().name),
            None => String::new(),
        };
        conversion.dropped.extend(dropped.iter().map(|path| format!("{path}{owner}")));

        match self.format.write(&document, is_alone) {
            Ok(bytes) => conversion.written.extend(bytes),
            Err(error) => conversion.unreadable.push(error.to_string()),
        }
        Ok(())
    }
}
