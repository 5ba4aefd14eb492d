//! Runs whole checks and slow requests on other threads.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::mpsc::Sender,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::Result;
use blanketops_contract_workspace::{
    Cancellation, Note, Renderer, Request, Workspace,
    check::{Check, Known},
    files::Files,
};
use lsp_server::Response;

use crate::{
    Event,
    findings::{self, ByFile},
};

/// How long nothing must be typed before a whole check begins.
const PAUSE: Duration = Duration::from_millis(300);

pub struct Background {
    pub events: Sender<Event>,
    /// The roots that wait for a check.
    waiting: BTreeSet<PathBuf>,
    last_change: Instant,
    /// The root that is being checked. Only one is at a time.
    running: Option<(PathBuf, Cancellation)>,
    /// Each remembers what it has rendered for a root, so that an edit renders only what reads the changed file.
    renderers: HashMap<PathBuf, Renderer>,
    /// It ends the slow requests when the session does.
    closing: Cancellation,
    threads: Vec<JoinHandle<()>>,
}

/// What a whole check has come to.
#[derive(Default)]
pub struct Checked {
    pub by_file: ByFile,
    /// What could not be done or shown, as sentences.
    pub complaints: Vec<String>,
}

impl Background {
    pub fn new(events: Sender<Event>) -> Self {
        Self {
            events,
            waiting: BTreeSet::new(),
            last_change: Instant::now(),
            running: None,
            renderers: HashMap::new(),
            closing: Cancellation::default(),
            threads: Vec::new(),
        }
    }

    /// Gives up the running check, and has these roots checked after the next pause.
    pub fn start_over(&mut self, roots: BTreeSet<PathBuf>) {
        self.running.iter().for_each(|(_, cancellation)| cancellation.cancel());
        self.renderers.retain(|root, _| roots.contains(root));
        self.waiting = roots;
        self.last_change = Instant::now();
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some() || !self.waiting.is_empty()
    }

    /// When the next check may begin, if one waits and none is running.
    pub fn due(&self) -> Option<Instant> {
        (self.running.is_none() && !self.waiting.is_empty()).then(|| self.last_change + PAUSE)
    }

    pub fn take_due_root(&mut self) -> Option<PathBuf> {
        self.due().filter(|due| *due <= Instant::now()).and_then(|_| self.waiting.pop_first())
    }

    /// The renderer for a slow request about a root.
    pub fn renderer(&mut self, root: &Path) -> Renderer {
        self.renderers
            .entry(root.to_owned())
            .or_insert_with(Renderer::with_cache)
            .cancelled_by(self.closing.clone())
    }

    /// Begins a whole check. If that fails, as it does without a renderer, `as_written` is checked in its place.
    pub fn check(&mut self, root: PathBuf, mut whole: Request, as_written: Request, files: Files) {
        let cancellation = Cancellation::default();
        let renderer = self.renderer(&root).cancelled_by(cancellation.clone());
        whole.renderer = renderer.clone();
        self.running = Some((root, cancellation.clone()));
        self.spawn(move || {
            let checked = check(whole, files.clone(), &cancellation);
            if cancellation.is_cancelled() {
                return Event::Checked(Checked::default());
            }
            renderer.forget_unused();
            Event::Checked(checked.unwrap_or_else(|error| {
                let mut checked = check(as_written, files, &cancellation).unwrap_or_default();
                checked.complaints.push(format!("overlays and charts are not checked: {error:#}"));
                checked
            }))
        });
    }

    /// Returns the root whose check has ended, unless that was cancelled.
    pub fn finish(&mut self) -> Option<PathBuf> {
        let (root, cancellation) = self.running.take()?;
        (!cancellation.is_cancelled()).then_some(root)
    }

    pub fn answer(&mut self, work: impl FnOnce() -> Response + Send + 'static) {
        self.spawn(|| Event::Outgoing(work().into()));
    }

    fn spawn(&mut self, work: impl FnOnce() -> Event + Send + 'static) {
        self.threads.retain(|thread| !thread.is_finished());
        let events = self.events.clone();
        self.threads.push(thread::spawn(move || _ = events.send(work())));
    }
}

/// No renderer and no temporary folder outlives the server.
impl Drop for Background {
    fn drop(&mut self) {
        self.start_over(BTreeSet::new());
        self.closing.cancel();
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

fn check(request: Request, files: Files, cancellation: &Cancellation) -> Result<Checked> {
    let folder = request.current_folder.clone();
    let check = Check::of(Workspace::of_files(request, files)?);
    if cancellation.is_cancelled() {
        return Ok(Checked::default());
    }
    let outcome = check.run(&Known::BySettings)?;
    let (by_file, mut complaints) = findings::by_file(outcome.report.entries, &check.today, &folder);
    for note in outcome.notes {
        if let Note::Failure(text) = note {
            complaints.push(text);
        }
    }
    Ok(Checked { by_file, complaints })
}
