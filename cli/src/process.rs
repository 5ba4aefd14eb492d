//! Runs a program under a time limit, and leaves none of its processes behind.

use std::{
    io::{self, Read, Seek},
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use blanketops_contract::manifest::Source;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Finished {
    pub succeeded: bool,
    pub stderr: String,
}

/// The programs run in process groups of their own, which Ctrl-C does not reach.
pub fn stop_on_interrupt() -> Result<(), ctrlc::Error> {
    match ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed)) {
        Err(ctrlc::Error::MultipleHandlers) => Ok(()),
        result => result,
    }
}

pub fn was_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// Fails with `TimedOut` at the limit. The streams are files, as a pipe would block on a helper that lives on.
pub fn run(command: &mut Command, limit: Duration) -> io::Result<Finished> {
    run_into(command, Stdio::null(), limit)
}

pub fn run_into(command: &mut Command, stdout: Stdio, limit: Duration) -> io::Result<Finished> {
    let stderr = tempfile::tempfile()?;
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut child = command.stdin(Stdio::null()).stdout(stdout).stderr(stderr.try_clone()?).spawn()?;

    let started = Instant::now();
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if started.elapsed() < limit && !was_interrupted() => {
                std::thread::sleep(
                    (started.elapsed() / 32).clamp(Duration::from_millis(1), Duration::from_millis(50)),
                );
            }
            None => {
                kill_with_helpers(&mut child)?;
                child.wait()?;
                let kind =
                    if was_interrupted() { io::ErrorKind::Interrupted } else { io::ErrorKind::TimedOut };
                return Err(io::Error::new(kind, format!("timed out after {} s", limit.as_secs())));
            }
        }
    };
    let read = |mut file: std::fs::File| {
        let mut bytes = Vec::new();
        file.rewind()
            .and_then(|()| file.take(2 * Source::MAX_BYTES as u64).read_to_end(&mut bytes))
            .map(|_| bytes)
    };
    Ok(Finished { succeeded: status.success(), stderr: String::from_utf8_lossy(&read(stderr)?).into_owned() })
}

#[cfg(unix)]
fn kill_with_helpers(child: &mut Child) -> io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process_group};
    kill_process_group(Pid::from_child(child), Signal::KILL).or_else(|_| child.kill())
}

#[cfg(not(unix))]
fn kill_with_helpers(child: &mut Child) -> io::Result<()> {
    child.kill()
}
