//! Replacing one file atomically.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use super::busy;

/// A file's new contents, written beside it and not yet in its place.
pub struct Staged {
    file: TempPath,
    path: PathBuf,
}

/// The file that writing to a path changes, which through a link is the linked one.
pub(super) fn destination(path: &Path) -> io::Result<PathBuf> {
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    fs::canonicalize(path).or_else(|_| std::path::absolute(path))
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// Why nothing can be made in a folder, without the name of the file that was tried.
pub(super) fn folder_error(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::NotFound => io::Error::new(error.kind(), "its folder does not exist"),
        kind => kind.into(),
    }
}

/// Does all of [`write`] that can run out of space.
pub fn stage(path: &Path, bytes: &[u8]) -> io::Result<Staged> {
    Staged::new(path, bytes, &Builder::new())
}

impl Staged {
    pub(super) fn new(path: &Path, bytes: &[u8], names: &Builder) -> io::Result<Self> {
        let path = destination(path)?;
        let permissions = fs::metadata(&path).ok().map(|old| old.permissions());
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::other("it is read-only"));
        }
        let mut file =
            names.make_in(folder_of(&path), |name| File::create_new(name)).map_err(folder_error)?;
        permissions.map_or(Ok(()), |permissions| file.as_file().set_permissions(permissions))?;
        file.as_file_mut().write_all(bytes)?;
        file.as_file().sync_all()?;
        Ok(Self { file: file.into_temp_path(), path })
    }

    pub fn commit(&self) -> io::Result<()> {
        busy::rename(&self.file, &self.path)
    }
}

/// Replaces a file atomically: after a failure or a crash, the old one is whole.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stage(path, bytes)?.commit()
}
