//! Replacing files that belong together, and keeping copies of a person's.
//!
//! No system renames several files at once. So every old file leaves before any new one arrives, and the last
//! file is the first to leave: wherever a process is killed, old and new never stand side by side, and if the
//! last file is there, all are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use super::busy::{patiently, rename};
use super::lock::FolderLock;
use super::staged::{Staged, destination, folder_error, folder_of};

/// Starts the name of a batch's temporary files.
const TEMPORARY: &str = ".tideforge-tmp";

/// A file that was in the way, and the name that it has now.
#[derive(Clone, Debug, PartialEq)]
pub struct Backup {
    pub original: PathBuf,
    pub copy: PathBuf,
}

impl fmt::Display for Backup {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the earlier {} is kept as {}", self.original.display(), self.copy.display())
    }
}

/// What becomes of the file that is replaced.
#[derive(Clone, Copy, PartialEq)]
pub enum Old {
    Keep,
    Discard,
}

pub struct WriteError {
    pub path: PathBuf,
    pub cause: io::Error,
}

fn at(path: &Path) -> impl Fn(io::Error) -> WriteError {
    move |cause| WriteError { path: path.to_owned(), cause }
}

struct Change {
    /// Its own name, rather than a link's.
    path: PathBuf,
    /// `None` removes the file.
    new: Option<Staged>,
    old: Old,
}

impl Change {
    /// Moves the old file, if there is one, out of the way, and says where to.
    fn withdraw(&self) -> io::Result<Option<PathBuf>> {
        if !self.path.exists() {
            return Ok(None);
        }
        let name = |number: u32| match self.old {
            Old::Keep => self.path.with_added_extension(format!("{number}.bak")),
            Old::Discard => self.path.with_file_name(format!("{TEMPORARY}-{number}")),
        };
        let aside = (1..).map(name).find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
        rename(&self.path, &aside).map(|()| Some(aside))
    }
}

/// Changes to files, which are made together or not at all. It holds their folders against other batches.
pub struct Batch {
    changes: Vec<Change>,
    folders: BTreeMap<PathBuf, FolderLock>,
}

impl Batch {
    /// Waits until no other batch is writing beside any of these files.
    pub fn begin<'p>(paths: impl IntoIterator<Item = &'p Path>) -> Result<Self, WriteError> {
        let mut wanted = BTreeMap::new();
        for path in paths {
            let file = destination(path).map_err(at(path))?;
            wanted.insert(folder_of(&file).canonicalize().map_err(folder_error).map_err(at(path))?, path);
        }
        // In order, so that two batches never wait for each other.
        let lock = |(folder, path): (PathBuf, &Path)| {
            FolderLock::take(&folder).map(|lock| (folder, lock)).map_err(at(path))
        };
        Ok(Self { changes: Vec::new(), folders: wanted.into_iter().map(lock).collect::<Result<_, _>>()? })
    }

    /// The temporary files in its folders. Before the first change, they are those of a batch that was killed.
    pub fn temporary_files(&self) -> Vec<PathBuf> {
        let entries = self.folders.keys().flat_map(fs::read_dir).flatten().flatten();
        let is_temporary = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().starts_with(TEMPORARY);
        entries.filter(is_temporary).map(|entry| entry.path()).collect()
    }

    pub fn write(&mut self, path: &Path, bytes: &[u8], old: Old) -> Result<(), WriteError> {
        let new = Staged::new(path, bytes, tempfile::Builder::new().prefix(TEMPORARY)).map_err(at(path))?;
        let linked = path.canonicalize().ok().filter(|_| path.is_symlink());
        let path = linked.map_or(path.to_owned(), |linked| super::plain(&linked));
        self.changes.push(Change { path, new: Some(new), old });
        Ok(())
    }

    pub fn remove(&mut self, path: PathBuf) {
        self.changes.push(Change { path, new: None, old: Old::Discard });
    }

    /// Makes the changes, in order. If one fails, the old files are put back.
    pub fn commit(self) -> Result<Vec<Backup>, WriteError> {
        let (mut withdrawn, mut placed) = (Vec::new(), Vec::new());
        if let Err(error) = self.swap(&mut withdrawn, &mut placed) {
            let removed = placed.iter().try_for_each(|path| patiently(|| fs::remove_file(path)));
            let restore = |(change, aside): &(&Change, PathBuf)| rename(aside, &change.path);
            removed.and_then(|()| withdrawn.iter().rev().try_for_each(restore)).ok();
            return Err(error);
        }
        self.temporary_files().into_iter().for_each(|file| drop(fs::remove_file(file)));
        let kept = withdrawn.into_iter().filter(|(change, _)| change.old == Old::Keep);
        Ok(kept.map(|(change, copy)| Backup { original: change.path.clone(), copy }).collect())
    }

    fn swap<'b>(
        &'b self,
        withdrawn: &mut Vec<(&'b Change, PathBuf)>,
        placed: &mut Vec<&'b Path>,
    ) -> Result<(), WriteError> {
        let is_one_rename = matches!(self.changes[..], [Change { new: Some(_), old: Old::Discard, .. }]);
        for change in self.changes.iter().rev().filter(|_| !is_one_rename) {
            withdrawn.extend(change.withdraw().map_err(at(&change.path))?.map(|aside| (change, aside)));
        }
        for Change { path, new, .. } in &self.changes {
            if let Some(new) = new {
                new.commit().map_err(at(path))?;
                placed.push(path);
            }
        }
        Ok(())
    }
}

/// Writes a file. If another is there that holds something else, it is kept as `NAME.1.bak`, or the next number.
pub fn write_keeping_copy(path: &Path, bytes: &[u8]) -> io::Result<Option<Backup>> {
    let write = || {
        let mut batch = Batch::begin([path])?;
        let loses_nothing = fs::read(path).is_ok_and(|old| old.is_empty() || old == bytes);
        batch.write(path, bytes, if loses_nothing { Old::Discard } else { Old::Keep })?;
        batch.commit()
    };
    write().map(|mut backups| backups.pop()).map_err(|error| error.cause)
}
