use std::{
    io::{IsTerminal, Write},
    path::PathBuf,
};

use anyhow::{Result, bail, ensure};
use blanketops_contract::{
    AnyResource, FieldPath, Version,
    manifest::{Document, Source},
    strata::Manifest,
};

use crate::{
    inputs,
    output::{self, Exit},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// A file, or `-` for standard input
    path: PathBuf,
    /// The API version to convert to: v1alpha1, v1beta1 or v1 [default: each resource's own]
    #[arg(long, value_name = "VERSION")]
    to: Option<Version>,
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

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
    ProtoJson,
    Proto,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ProtoFormat {
    ProtoJson,
    Proto,
}

/// Nothing is written until the whole input is known to convert.
#[derive(Default)]
struct Conversion {
    written: Vec<u8>,
    dropped: Vec<String>,
    unreadable: Vec<String>,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        ensure!(
            self.format != Format::Proto || !std::io::stdout().is_terminal(),
            "protobuf is binary: send it to a file or a pipe"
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
        let is_strata = type_name.starts_with("strata.");
        // No bytes are a valid message, so these can only fail for the name.
        if is_strata {
            Manifest::from_protobuf(type_name, &[]).map(drop)
        } else {
            AnyResource::from_protobuf(type_name, &[]).map(drop)
        }?;

        let mut read = |bytes: Option<Vec<u8>>| -> Result<Document<'static>> {
            let Some(bytes) = bytes else {
                bail!("the input is larger than {} MiB", Source::MAX_BYTES >> 20)
            };
            let (document, unknown) = match (format, is_strata) {
                (ProtoFormat::Proto, true) => Manifest::from_protobuf_lossy(type_name, &bytes)
                    .map(|(value, unknown)| (Document::from_strata(value), unknown))?,
                (ProtoFormat::Proto, false) => AnyResource::from_protobuf_lossy(type_name, &bytes)
                    .map(|(value, unknown)| (Document::from_resource(value), unknown))?,
                (_, true) => (
                    Document::from_strata(Manifest::from_proto_json(type_name, str::from_utf8(&bytes)?)?),
                    Vec::new(),
                ),
                (_, false) => (
                    Document::from_resource(AnyResource::from_proto_json(
                        type_name,
                        str::from_utf8(&bytes)?,
                    )?),
                    Vec::new(),
                ),
            };
            conversion.dropped.extend(unknown);
            Ok(document?)
        };
        match read(inputs::load_bytes(&self.path)?) {
            Ok(document) => self.convert(document, true, conversion)?,
            Err(error) => conversion.unreadable.push(error.to_string()),
        }
        Ok(())
    }

    fn convert(&self, mut document: Document<'_>, is_alone: bool, conversion: &mut Conversion) -> Result<()> {
        let is_proto = matches!(self.format, Format::Proto | Format::ProtoJson);
        ensure!(
            is_alone || !is_proto,
            "the proto formats take exactly one resource, and the input holds several documents"
        );
        let mut dropped: Vec<FieldPath> =
            if is_proto { document.drop_unheld() } else { document.overwritten() };
        dropped.extend(self.to.into_iter().flat_map(|version| document.convert_lossy(version)));
        let owner = document
            .resource()
            .map(|resource| format!(" of {} {}", resource.kind(), resource.metadata().name));
        conversion
            .dropped
            .extend(dropped.iter().map(|path| format!("{path}{}", owner.as_deref().unwrap_or_default())));

        let line = |json: String| format!("{}\n", output::escape_unseen(&json)).into_bytes();
        let written: Result<_> = match (self.format, document.resource(), document.strata()) {
            (Format::Yaml, ..) if is_alone => document.to_yaml().map(String::into_bytes).map_err(Into::into),
            (Format::Yaml, ..) => {
                document.to_yaml().map(|yaml| format!("---\n{yaml}").into_bytes()).map_err(Into::into)
            }
            (Format::Json, ..) if is_alone => document.to_json().map(line).map_err(Into::into),
            (Format::Json, ..) => document.to_json_line().map(line).map_err(Into::into),
            (Format::ProtoJson, Some(resource), _) => resource.to_proto_json().map(line).map_err(Into::into),
            (Format::ProtoJson, _, Some(manifest)) => manifest.to_proto_json().map(line).map_err(Into::into),
            (Format::Proto, Some(resource), _) => Ok(resource.to_protobuf()),
            (Format::Proto, _, Some(manifest)) => Ok(manifest.to_protobuf()),
            (_, None, None) => {
                bail!("the proto formats take exactly one resource, and the document is another tool's")
            }
        };
        match written {
            Ok(bytes) => conversion.written.extend(bytes),
            Err(error) => conversion.unreadable.push(error.to_string()),
        }
        Ok(())
    }
}
