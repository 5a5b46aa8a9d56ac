//! The files that something was read from, and whether they have changed since.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crate::files::{self, FileError, Stamp};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub struct Sources(Mutex<BTreeMap<PathBuf, Stamp>>);

impl Sources {
    /// Comes before reading, so that a change made meanwhile is noticed.
    pub fn note(&self, path: &Path) {
        lock(&self.0).entry(path.to_owned()).or_insert_with(|| Stamp::of(path));
    }

    pub fn read(&self, path: &Path, limit_mib: u64) -> io::Result<Vec<u8>> {
        self.note(path);
        files::read(path, limit_mib)
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        lock(&self.0).keys().cloned().collect()
    }

    pub fn are_unchanged(&self) -> bool {
        lock(&self.0).iter().all(|(path, then)| Stamp::of(path) == *then)
    }
}

/// What came of reading a file. A failure is kept too, so that a bad file is not read again for every frame.
pub struct Reading<T> {
    pub sources: Arc<Sources>,
    pub outcome: Result<Arc<T>, FileError>,
}

impl<T> Clone for Reading<T> {
    fn clone(&self) -> Self {
        Self { sources: Arc::clone(&self.sources), outcome: self.outcome.clone() }
    }
}

type Loan<T> = Mutex<Option<(Arc<Sources>, Weak<T>)>>;

/// Reads one kind of file for the whole process. Whoever asks for what another still holds, or is reading, shares it.
pub struct Reader<T> {
    /// What such a file is to a scene, for messages.
    pub role: &'static str,
    read: fn(&Path, &Sources) -> Result<T, FileError>,
    loans: Mutex<BTreeMap<PathBuf, Arc<Loan<T>>>>,
}

impl<T> Reader<T> {
    pub const fn new(role: &'static str, read: fn(&Path, &Sources) -> Result<T, FileError>) -> Self {
        Self { role, read, loans: Mutex::new(BTreeMap::new()) }
    }

    pub fn read(&self, path: &Path) -> Reading<T> {
        let loan = Arc::clone(lock(&self.loans).entry(path.to_owned()).or_default());
        let mut loan = lock(&loan);
        if let Some((sources, held)) = &*loan
            && let Some(held) = held.upgrade().filter(|_| sources.are_unchanged())
        {
            return Reading { sources: Arc::clone(sources), outcome: Ok(held) };
        }
        let sources = Arc::new(Sources::default());
        sources.note(path);
        let outcome = (self.read)(path, &sources).map(Arc::new);
        *loan = outcome.as_ref().ok().map(|value| (Arc::clone(&sources), Arc::downgrade(value)));
        Reading { sources, outcome }
    }
}
