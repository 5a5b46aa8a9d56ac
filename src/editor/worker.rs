//! A background thread that skips to the newest job.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};

use eframe::egui::Context;

/// Exports recurse in naga, and get more room here than on the command line.
const STACK_BYTES: usize = 32 << 20;

/// What a panic said, on one line.
pub fn cause_of(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    text.unwrap_or("no cause was given").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most one job runs and one waits, so memory does not grow however fast jobs come.
pub struct Worker<Job, Outcome> {
    jobs: Sender<Job>,
    outcomes: Receiver<Result<Outcome, String>>,
    is_running: bool,
    waiting: Option<Job>,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl<Job: Send + 'static, Outcome: Send + 'static> Worker<Job, Outcome> {
    /// The window is woken for each outcome.
    pub fn new(ctx: &Context, mut work: impl FnMut(Job) -> Outcome + Send + 'static) -> Self {
        let ((jobs, inbox), (outbox, outcomes), ctx) = (channel(), channel(), ctx.clone());
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            for job in inbox {
                let outcome = catch_unwind(AssertUnwindSafe(|| work(job)))
                    .map_err(|panic| format!("Internal error: {}", cause_of(&*panic)));
                outbox.send(outcome).ok();
                ctx.request_repaint();
            }
        });
        Self {
            jobs,
            outcomes,
            is_running: false,
            waiting: None,
            thread: Some(thread.expect("a thread can be started")),
        }
    }

    /// Replaces any job that has not started.
    pub fn submit(&mut self, job: Job) {
        match self.is_running {
            true => self.waiting = Some(job),
            false => self.is_running = self.jobs.send(job).is_ok(),
        }
    }

    /// A finished job's outcome, or the message that it panicked with.
    pub fn poll(&mut self) -> Option<Result<Outcome, String>> {
        let outcome = self.outcomes.try_recv().ok()?;
        self.is_running = false;
        if let Some(job) = self.waiting.take() {
            self.submit(job);
        }
        Some(outcome)
    }

    /// Drops the waiting job, and blocks until the running one is done.
    pub fn finish(&mut self) {
        self.waiting = None;
        if std::mem::take(&mut self.is_running) {
            self.outcomes.recv().ok();
        }
    }

    pub fn is_busy(&self) -> bool {
        self.is_running
    }
}

/// A thread that is still inside the graphics driver when the process ends would crash it.
impl<Job, Outcome> Drop for Worker<Job, Outcome> {
    fn drop(&mut self) {
        self.jobs = channel().0;
        self.thread.take().map(std::thread::JoinHandle::join);
    }
}
