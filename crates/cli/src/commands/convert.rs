use std::{
    io::{IsTerminal, Write},
    path::PathBuf,
};

use anyhow::{Result, bail, ensure};
use blanketops_contract::{
    Version,
    text::counted,
    transcode::{Conversion, Converted, Encoding},
};
use blanketops_contract_settings::Flags;
use blanketops_contract_workspace::{Request, edit, files};

use crate::{
    options::{ConfigFile, Platform},
    output::{self, Exit},
};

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
    /// With `--in-place`, let the repository refer to this folder outside it; may be repeated
    #[arg(long, value_name = "DIR", requires = "in_place")]
    allow_path: Vec<PathBuf>,
    /// With `--in-place`, start no renderer. A file that a kustomization lists is then not converted
    #[arg(long, requires = "in_place")]
    no_render: bool,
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

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        ensure!(
            self.format != Format::Proto || !std::io::stdout().is_terminal(),
            "protobuf is binary: send it to a file or a pipe"
        );
        self.conversion()?.ensure_it_is_served()?;
        if self.in_place {
            return self.convert_in_place();
        }
        let [path] = &self.paths[..] else { bail!("name one file, or add `--in-place` to convert several") };
        // Nothing is written until the whole input is known to convert.
        let mut converted = Converted::of(files::name(path));
        let conversion = self.conversion()?;
        let to = match self.format {
            Format::Yaml => Encoding::Yaml,
            Format::Json => Encoding::Json,
            Format::ProtoJson => Encoding::ProtoJson,
            Format::Proto => Encoding::Proto,
        };
        let from = self.from.map(|format| match format {
            ProtoFormat::ProtoJson => Encoding::ProtoJson,
            ProtoFormat::Proto => Encoding::Proto,
        });
        let written = match from.zip(self.type_name.as_deref()) {
            Some((from, type_name)) => {
                conversion.of_message(&files::load_bytes(path)?, type_name, from, to, &mut converted)?
            }
            None => conversion.of_manifests(&files::load(path)?, to, &mut converted)?,
        };
        if !self.report(&[converted]) {
            return Ok(Exit::Errors);
        }
        output::print(|out| out.verbatim().write_all(&written)).map(|()| Exit::Clean)
    }

    fn conversion(&self) -> Result<Conversion> {
        Ok(Conversion { version: self.to, releases: self.platform.releases()?.unwrap_or_default() })
    }

    fn convert_in_place(&self) -> Result<Exit> {
        ensure!(
            self.to.is_some() || !self.conversion()?.releases.is_none(),
            "`--in-place` needs `--to` or `--platform`"
        );
        let flags = Flags { render: self.no_render.then_some(false), ..self.platform.flags()? };
        let request = Request {
            exclude: self.exclude.clone(),
            allowed_paths: self.allow_path.clone(),
            ..ConfigFile::default().request(self.paths.clone(), flags)
        };
        let (draft, costs) = edit::convert(request, self.conversion()?)?;
        if !self.report(&costs) {
            output::note(
                "note",
                "no file was changed: `--exclude` leaves out those that you will convert yourself",
            );
            return Ok(Exit::Errors);
        }
        draft.commit()?;
        output::note("note", format_args!("changed {}", counted(draft.files().len(), "file")));
        Ok(Exit::Clean)
    }

    /// Says what each input loses, and returns whether the results are to be written.
    fn report(&self, costs: &[Converted]) -> bool {
        let note_each = |level, prefix, list: fn(&Converted) -> &Vec<String>| {
            let mut has_some = false;
            for converted in costs {
                for line in list(converted) {
                    output::note(level, format_args!("{}: {prefix}{line}", converted.name));
                    has_some = true;
                }
            }
            has_some
        };
        let has_obstacles = note_each("error", "", |converted| &converted.obstacles);
        let refuses_loss =
            !self.lossy && note_each("error", "converting would drop ", |converted| &converted.dropped);
        if refuses_loss {
            output::note(
                "help",
                "`--lossy` converts without them, and `blanketops check` explains what could not be read",
            );
        }
        if refuses_loss || has_obstacles {
            return false;
        }
        note_each("warning", "dropped ", |converted| &converted.dropped);
        true
    }
}
