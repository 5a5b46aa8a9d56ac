//! A copy of unsaved work, for after a crash.
//!
//! Each editor writes a draft of its own and holds a lock beside it. The system frees that lock however
//! the process ends, so a draft whose lock can be taken has lost its editor.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use eframe::egui::Context;
use serde::{Deserialize, Serialize};

use super::paths;
use crate::editor::session::{OnDisk, Revision, Session};
use crate::editor::worker::Worker;
use crate::graph::{Document, FileError, MAX_FILE_MIB};

const DELAY_S: f64 = 1.0;
/// An editor that has just been killed holds its lock until the system has cleared it away.
const SECOND_LOOK_S: f64 = 3.0;

#[derive(Serialize, Deserialize)]
struct Draft {
    name: String,
    folder: String,
    /// The document's path and its text there, so that a change made since is still noticed.
    file: Option<(String, String)>,
    graph: String,
}

struct Snapshot {
    name: String,
    document: Arc<Document>,
    file: Option<OnDisk>,
}

impl Snapshot {
    /// `None` if there is nothing to lose.
    fn of(session: &Session) -> Option<Self> {
        session.is_dirty().then(|| Self {
            name: session.name(),
            document: session.document().clone(),
            file: session.file.clone(),
        })
    }
}

fn write(path: &Path, snapshot: Option<Snapshot>) -> io::Result<()> {
    let Some(Snapshot { name, document, file }) = snapshot else {
        return if path.exists() { fs::remove_file(path) } else { Ok(()) };
    };
    let text = |path: &Path| paths::absolute(path).to_string_lossy().into_owned();
    // A path that is not Unicode would come back as another, so saving had better ask where.
    let file = file.filter(|file| file.path.to_str().is_some());
    let file = file.map(|file| (text(&file.path), file.text.to_string()));
    let draft = Draft { name, folder: text(&document.folder), file, graph: document.to_json() };
    crate::files::write(path, &serde_json::to_vec(&draft)?)
}

fn lock(draft: &Path) -> io::Result<File> {
    let file = File::create(draft.with_extension("lock"))?;
    file.try_lock()?;
    Ok(file)
}

/// Work left by an editor that is no longer running.
pub struct Orphan {
    path: PathBuf,
    draft: Result<Box<Draft>, String>,
    pub age: Duration,
    /// Keeps another starting editor from offering it too.
    _lock: File,
}

impl Orphan {
    /// `None` while another editor has it.
    fn adopt(path: &Path) -> Option<Self> {
        let _lock = lock(path).ok()?;
        let text = crate::files::read_text(path, 4 * MAX_FILE_MIB);
        let draft = text.and_then(|text| Ok(serde_json::from_str(&text)?)).map_err(|error| error.to_string());
        let age = path.metadata().and_then(|file| file.modified()).ok()?.elapsed().unwrap_or_default();
        Some(Self { path: path.to_owned(), draft, age, _lock })
    }

    pub fn name(&self) -> &str {
        self.draft.as_ref().map_or("A damaged copy", |draft| &draft.name)
    }

    pub fn session(&self) -> Result<Session, FileError> {
        let damaged = |cause: &str| FileError::new(&self.path, cause);
        let Draft { name, folder, file, graph } = self.draft.as_deref().map_err(|cause| damaged(cause))?;
        let document = Document::parse(graph, name).map_err(|error| damaged(&error.cause))?;
        let document = Document { folder: folder.into(), ..document };
        Ok(Session::unsaved(
            document,
            file.clone().map(|(path, text)| OnDisk { path: path.into(), text: text.into() }),
        ))
    }

    pub fn discard(self) {
        fs::remove_file(&self.path).and_then(|()| fs::remove_file(self.path.with_extension("lock"))).ok();
    }
}

pub struct Recovery {
    folder: PathBuf,
    path: PathBuf,
    /// Taken before the first draft is written.
    lock: Option<File>,
    worker: Worker<Option<Snapshot>, io::Result<()>>,
    written: Revision,
    due_s: Option<f64>,
    /// The drafts that were locked at the start, until they have had a second look.
    locked: Vec<PathBuf>,
}

impl Recovery {
    pub fn new(ctx: &Context, state_folder: &Path) -> Self {
        let folder = state_folder.join("recovery");
        let nanoseconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let path = folder.join(format!("{nanoseconds}-{}.json", std::process::id()));
        let own = path.clone();
        let worker = Worker::new(ctx, move |snapshot| write(&own, snapshot));
        Self {
            folder,
            path,
            lock: None,
            worker,
            written: Revision::default(),
            due_s: None,
            locked: Vec::new(),
        }
    }

    /// Newest first.
    pub fn orphans(&mut self) -> Vec<Orphan> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let drafts = entries.map(|entry| entry.path()).filter(|path| paths::has_extension(path, &["json"]));
        let adopt = |path: PathBuf| Orphan::adopt(&path).ok_or_else(|| self.locked.push(path)).ok();
        let mut orphans: Vec<Orphan> = drafts.filter_map(adopt).collect();
        orphans.sort_by_key(|orphan| orphan.age);
        orphans
    }

    /// The drafts of killed editors that still held their locks when this one started.
    pub fn late_orphans(&mut self, ctx: &Context) -> Vec<Orphan> {
        let wait_s = SECOND_LOOK_S - ctx.input(|input| input.time);
        if wait_s > 0.0 && !self.locked.is_empty() {
            ctx.request_repaint_after_secs(wait_s as f32);
            return Vec::new();
        }
        self.locked.drain(..).filter(|path| path.exists()).filter_map(|path| Orphan::adopt(&path)).collect()
    }

    fn take_lock(&mut self) -> io::Result<()> {
        if self.lock.is_none() {
            fs::create_dir_all(&self.folder)?;
            self.lock = Some(lock(&self.path)?);
        }
        Ok(())
    }

    /// Writes the draft a moment after each change, or removes it once the document is saved.
    pub fn update(&mut self, ctx: &Context, session: &Session) -> io::Result<()> {
        let (now_s, revision) = (ctx.input(|input| input.time), session.revisions().anything);
        if revision != self.written && (session.is_dirty() || self.lock.is_some()) {
            let wait_s = *self.due_s.get_or_insert(now_s + DELAY_S) - now_s;
            if wait_s > 0.0 && session.is_dirty() {
                ctx.request_repaint_after_secs(wait_s as f32);
            } else {
                (self.written, self.due_s) = (revision, None);
                self.take_lock()?;
                self.worker.submit(Snapshot::of(session));
            }
        }
        self.worker.poll().map_or(Ok(()), |outcome| outcome.map_err(io::Error::other)?)
    }

    /// `None` gives up the draft.
    pub fn write_now(&mut self, session: Option<&Session>) -> io::Result<()> {
        self.worker.finish();
        let snapshot = session.and_then(Snapshot::of);
        if snapshot.is_some() {
            self.take_lock()?;
        }
        write(&self.path, snapshot)
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_busy()
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        if self.lock.take().is_some() {
            fs::remove_file(self.path.with_extension("lock")).ok();
        }
    }
}
