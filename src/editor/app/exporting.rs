//! Exports, which run one after another off the UI thread. None is dropped, even if the editor is.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::Context;

use super::Editor;
use super::dialogs::Dialog;
use crate::editor::storage::preferences::LastExport;
use crate::editor::worker::Worker;
use crate::export::{Error, Export, Request, Target, Written};
use crate::graph::Document;

struct Job {
    document: Arc<Document>,
    request: Request,
    path: PathBuf,
}

/// What an export wrote, with any warning about a host's limits.
type Exported = Result<(Written, Option<String>), Error>;

fn export(Job { document, request, path }: Job) -> Exported {
    // After Save As, the export goes by the new name, as it would from the command line.
    let mut document = Arc::unwrap_or_clone(document);
    document.name = request.graph_file.as_ref().map_or(document.name, |file| file.display().to_string());
    let export = Export::new(&document, &request)?;
    Ok((export.write_and_report(&path)?, export.limit_warning()))
}

pub struct Exports {
    worker: Worker<Job, Exported>,
    running: Option<(Target, PathBuf)>,
    waiting: VecDeque<Job>,
    /// Those that the user has yet to be told of.
    failures: Vec<String>,
}

impl Exports {
    pub fn new(ctx: &Context) -> Self {
        Self {
            worker: Worker::new(ctx, export),
            running: None,
            waiting: VecDeque::new(),
            failures: Vec::new(),
        }
    }

    /// Where the export that is under way goes.
    pub fn running(&self) -> Option<&Path> {
        self.running.as_ref().map(|(_, path)| path.as_path())
    }

    fn start_next(&mut self) {
        if let Some(job) = self.waiting.pop_front_if(|_| self.running.is_none()) {
            self.running = Some((job.request.target, job.path.clone()));
            self.worker.submit(job);
        }
    }
}

impl Drop for Exports {
    fn drop(&mut self) {
        while self.running.take().is_some() {
            self.worker.finish();
            self.start_next();
        }
    }
}

impl Editor {
    /// Exports the document as it is now.
    pub(super) fn export(&mut self, target: Target, path: &Path) {
        let session = &self.workspace.session;
        let request =
            Request { graph_file: session.file.as_ref().map(|file| file.path.clone()), ..target.into() };
        self.exports.waiting.retain(|job| (job.request.target, &*job.path) != (target, path));
        self.exports.waiting.push_back(Job {
            document: session.document().clone(),
            request,
            path: path.to_owned(),
        });
        self.exports.start_next();
        self.workspace.inform(format!("Exporting {}…", path.display()));
    }

    /// Says how exports went, and then does what was waiting for them.
    pub(super) fn follow_exports(&mut self, ctx: &Context) {
        if let Some(outcome) = self.exports.worker.poll()
            && let Some((target, path)) = self.exports.running.take()
        {
            self.exports.start_next();
            match outcome.and_then(|exported| exported.map_err(|error| error.to_string())) {
                Ok((written, warning)) => {
                    let warning = warning.map(|text| format!("; {text}")).unwrap_or_default();
                    self.workspace
                        .inform_of_write(format!("Exported {}{warning}", path.display()), &written.backups);
                    let on_save = self.workspace.last_export.as_ref().is_some_and(|last| last.on_save);
                    self.workspace.last_export = Some(LastExport { target, path, on_save });
                    self.remember_file();
                }
                Err(cause) => {
                    self.workspace.complain(format!("{} was not exported.", path.display()));
                    self.exports.failures.push(cause);
                }
            }
        }
        match self.dialog.take() {
            None | Some(Dialog::Exporting(_)) if !self.exports.failures.is_empty() => {
                let causes = std::mem::take(&mut self.exports.failures);
                self.fail("Nothing was exported", causes.join("\n\n"));
            }
            Some(Dialog::Exporting(next)) if self.exports.running.is_none() => self.go_on(ctx, next),
            other => self.dialog = other,
        }
    }

    /// Whether there is an export to wait for, or a failed one to report, before the document is left.
    pub(super) fn is_exporting(&self) -> bool {
        self.exports.running.is_some() || !self.exports.failures.is_empty()
    }
}
