//! `blanketops-webhook`: validates and converts the nine kinds for an API server.

mod certificate;
mod depth;
mod metrics;
mod reviews;
mod routes;
mod server;

use std::{
    fmt::Display,
    io::Write,
    net::SocketAddr,
    num::NonZeroU16,
    path::PathBuf,
    process::ExitCode,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use anyhow::{Context, Result};
use blanketops_contract::{check::Checker, manifest::Source, text::printable};
use blanketops_contract_settings::{Flags, Settings};
use certificate::Certificate;
use clap::Parser;
use metrics::Metrics;
use reviews::Exemptions;
use tokio::sync::Semaphore;

/// How many requests are judged at once. It does not follow the node's processors, as the pod's memory does not.
const JUDGING_THREADS: usize = 3;

/// Validates BlanketOps resources at /validate, and converts them at /convert.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Arguments {
    /// The certificate chain, in PEM. It is read again when it changes
    #[arg(long, value_name = "FILE")]
    tls_cert: PathBuf,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE")]
    tls_key: PathBuf,
    /// Where to take reviews, over TLS
    #[arg(long, value_name = "ADDRESS", default_value = "0.0.0.0:8443")]
    listen: SocketAddr,
    /// Where to serve /healthz, /readyz and /metrics, without TLS
    #[arg(long, value_name = "ADDRESS", default_value = "0.0.0.0:8080")]
    status_listen: SocketAddr,
    /// A blanketops.toml, for its platform, runtime, ignore and rules
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Go by this release of the platform; may be repeated. `none` is the documented contract alone
    #[arg(long, value_name = "RELEASE")]
    platform: Vec<String>,
    /// A supported runtime, in place of the platform's; may be repeated
    #[arg(long, value_name = "ID")]
    runtime: Vec<String>,
    /// Let this user write anything, such as the service account that restores a backup; may be repeated
    #[arg(long, value_name = "NAME")]
    exempt_user: Vec<String>,
    /// Let the members of this group write anything; may be repeated
    #[arg(long, value_name = "NAME")]
    exempt_group: Vec<String>,
    /// The largest request. The API server converts a whole list in one
    #[arg(long, value_name = "MIB", default_value = "64")]
    body_limit: NonZeroU16,
    /// How long a handshake, a request's head, the rest of a request, or a client's reading may take
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = clap::value_parser!(u64).range(1..=600))]
    timeout: u64,
    /// How long to go on serving after SIGTERM, so that the Service can drop this pod first
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = clap::value_parser!(u64).range(..=600))]
    drain: u64,
}

/// What all requests share.
struct Shared {
    checker: Checker,
    exemptions: Exemptions,
    metrics: Metrics,
    body_limit: usize,
    timeout: Duration,
    is_stopping: AtomicBool,
    /// Its one permit is held for a large request, from before its body is read until it has been judged.
    turn_of_the_large: Arc<Semaphore>,
}

fn main() -> ExitCode {
    let Err(error) = run(Arguments::parse()) else { return ExitCode::SUCCESS };
    log("error", format_args!("{error:#}"));
    ExitCode::from(2)
}

fn run(arguments: Arguments) -> Result<()> {
    let settings = arguments.config.as_ref().map(|path| {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Settings::read(path.display().to_string(), Source::from_bytes(bytes).text().to_owned())
    });
    let platform = blanketops_contract::Releases::from_names(arguments.platform.iter().map(String::as_str))
        .context("--platform")?;
    let flags = Flags { platform, runtimes: arguments.runtime.clone(), ..Flags::default() };
    let checker = settings.transpose()?.unwrap_or_default().with_flags(flags).checker();
    checker.rules_that_need_a_set().for_each(|name| {
        log("warning", format_args!("the rule `{name}` is left out: a review has no `environment`"));
    });
    let shared = Arc::new(Shared {
        checker,
        exemptions: Exemptions {
            users: arguments.exempt_user.clone(),
            groups: arguments.exempt_group.clone(),
        },
        metrics: Metrics::new(),
        body_limit: usize::from(arguments.body_limit.get()) << 20,
        timeout: Duration::from_secs(arguments.timeout),
        is_stopping: AtomicBool::new(false),
        turn_of_the_large: Arc::new(Semaphore::new(1)),
    });
    let certificate = Certificate::load(arguments.tls_cert.clone(), arguments.tls_key.clone())?;
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .max_blocking_threads(JUDGING_THREADS)
        .enable_all()
        .build()?;
    runtime.block_on(server::serve(&arguments, shared, Arc::new(certificate)))
}

/// No caller passes a value of a resource, which may be a secret.
fn log(level: &str, message: impl Display) {
    _ = writeln!(std::io::stderr(), "{level}: {}", printable(&message.to_string()));
}
