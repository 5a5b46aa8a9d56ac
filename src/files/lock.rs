//! Taking turns to write in a folder.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::busy::patiently;

/// The system frees it however the process ends.
pub struct FolderLock {
    path: PathBuf,
    _file: Handle,
}

impl FolderLock {
    /// Waits for whoever has it.
    pub fn take(folder: &Path) -> io::Result<Self> {
        let path = folder.join(".tideforge.lock");
        if path.is_symlink() {
            fs::remove_file(&path)?;
        }
        loop {
            let file = patiently(|| File::options().write(true).create(true).truncate(false).open(&path))?;
            // Some network drives have no locks, and must still take files.
            let is_locked = file.lock().is_ok();
            let file = Handle::from_file(file)?;
            // The last holder removes the file, and the next may have made another since.
            if !is_locked || Handle::from_path(&path).is_ok_and(|current| current == file) {
                return Ok(Self { path, _file: file });
            }
        }
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}
