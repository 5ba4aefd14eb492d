//! Runs a program under a limit on its time and its output.

use std::{
    io::{self, ErrorKind, Read, Seek, Write},
    path::Path,
    process::{Child, ChildStdout, Command, ExitStatus, Stdio},
    sync::mpsc::{Receiver, channel},
    time::{Duration, Instant},
};

use blanketops_contract::manifest::Source;
use wait_timeout::ChildExt;

use super::{
    Cancellation, Confinement,
    interrupt::{kill_group, leftovers, without_interruption},
};

/// A longer limit is as good as none, and would overflow the clock.
const LONGEST_LIMIT: Duration = Duration::from_secs(7 * 24 * 3600);
/// How soon a cancellation is noticed.
const GLANCE: Duration = Duration::from_millis(50);
const MAX_COMPLAINT_BYTES: u64 = 1 << 20;

pub struct Finished {
    pub succeeded: bool,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// Fails with `NotFound` if there is no such program, with `TimedOut`, or with `FileTooLarge` for too much output.
pub fn run(command: &mut Command, limit: Duration) -> io::Result<Finished> {
    run_started(command.stdin(Stdio::null()), limit, &Cancellation::default(), Command::spawn)
}

/// Like [`run`], for a program that acts on what a repository says. Its environment is set here.
///
/// It fails with `Interrupted` if it is cancelled.
pub fn run_confined(
    command: &mut Command,
    confinement: &Confinement<'_>,
    limit: Duration,
    cancellation: &Cancellation,
) -> io::Result<Finished> {
    run_started(command.stdin(Stdio::null()), limit, cancellation, |command| confinement.spawn(command))
}

pub fn run_with_input(command: &mut Command, input: &[u8], limit: Duration) -> io::Result<Finished> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    run_started(command.stdin(file), limit, &Cancellation::default(), Command::spawn)
}

fn run_started(
    command: &mut Command,
    limit: Duration,
    cancellation: &Cancellation,
    spawn: impl FnOnce(&mut Command) -> io::Result<Child>,
) -> io::Result<Finished> {
    log::info!("running {}", described(command));
    let limit = limit.min(LONGEST_LIMIT);
    // A helper that lives on, such as ssh's master connection, would keep a pipe open.
    let mut stderr = tempfile::tempfile()?;
    // In a group of its own, it can be ended together with its helpers.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command.stdout(Stdio::piped()).stderr(stderr.try_clone()?);
    let mut child = without_interruption(|| {
        spawn(command).inspect(|child| _ = leftovers().process_groups.insert(child.id()))
    })?;

    let output = collect(child.stdout.take());
    let status = wait(&mut child, limit, cancellation);
    if !matches!(status, Ok(Some(_))) {
        kill_group(child.id());
        _ = child.kill();
        _ = child.wait();
    }
    leftovers().process_groups.remove(&child.id());

    let timed_out = || io::Error::new(ErrorKind::TimedOut, format!("timed out after {} s", limit.as_secs()));
    let succeeded = status?.ok_or_else(timed_out)?.success();
    let stdout = output.recv_timeout(limit).map_err(|_| timed_out())??;
    let mut complaint = Vec::new();
    stderr.rewind()?;
    stderr.take(MAX_COMPLAINT_BYTES).read_to_end(&mut complaint)?;
    Ok(Finished { succeeded, stdout, stderr: String::from_utf8_lossy(&complaint).into_owned() })
}

/// Returns `None` if the program is still running at the limit.
fn wait(child: &mut Child, limit: Duration, cancellation: &Cancellation) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while !cancellation.is_cancelled() {
        let status = child.wait_timeout(GLANCE)?;
        if status.is_some() || started.elapsed() >= limit {
            return Ok(status);
        }
    }
    Err(ErrorKind::Interrupted.into())
}

/// Past the limit the pipe is closed, which ends the program.
fn collect(pipe: Option<ChildStdout>) -> Receiver<io::Result<Vec<u8>>> {
    let read = move || {
        let mut bytes = Vec::new();
        pipe.ok_or(ErrorKind::BrokenPipe)?.take(Source::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > Source::MAX_BYTES {
            let message = format!("printed more than {} MiB", Source::MAX_BYTES >> 20);
            return Err(io::Error::new(ErrorKind::FileTooLarge, message));
        }
        Ok(bytes)
    };
    let (sender, receiver) = channel();
    std::thread::spawn(move || sender.send(read()));
    receiver
}

/// A command and its folder, without the values that it sets in a chart, as those may be secret.
fn described(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name();
    let words = program.into_iter().chain(command.get_args()).map(|word| word.to_string_lossy());
    let shown = words.map(|word| match word.match_indices('=').nth(1) {
        Some((end, _)) if word.starts_with("--set") => format!("{}=***", &word[..end]),
        _ => word.into_owned(),
    });
    let folder =
        command.get_current_dir().map(|folder| format!(" in {}", folder.display())).unwrap_or_default();
    format!("`{}`{folder}", Vec::from_iter(shown).join(" "))
}
