//! Reading files within a limit, and writing them whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

pub(crate) const BACKSLASH_HINT: &str = r"in JSON, write each backslash of a path as `/` or `\\`";

/// Reads a plain file, and refuses one that is longer than `limit_mib`.
pub fn read(path: &Path, limit_mib: u64) -> io::Result<Vec<u8>> {
    // JSON reads `art\textures` as having a tab in it.
    let has_escape = path.to_string_lossy().contains(char::is_control);
    let with_hint =
        |error| if has_escape { io::Error::other(format!("{error}; {BACKSLASH_HINT}")) } else { error };
    let metadata = fs::metadata(path).map_err(with_hint)?;
    // A graph may name a pipe or a terminal, and opening that could wait for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    check_length(metadata.len(), limit_mib)?;
    read_stream(path, limit_mib)
}

/// As [`read`], for a path that the user typed, which may be a pipe.
pub fn read_stream(path: &Path, limit_mib: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take((limit_mib << 20) + 1).read_to_end(&mut bytes)?;
    check_length(bytes.len() as u64, limit_mib).map(|()| bytes)
}

fn check_length(length_bytes: u64, limit_mib: u64) -> io::Result<()> {
    if length_bytes > limit_mib << 20 {
        return Err(io::Error::other(format!("the file is larger than the limit of {limit_mib} MiB")));
    }
    Ok(())
}

pub fn read_text(path: &Path, limit_mib: u64) -> io::Result<String> {
    read(path, limit_mib).and_then(decode)
}

/// UTF-8, or whatever a byte-order mark announces.
pub fn decode(bytes: Vec<u8>) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(io::Error::other("the file is not UTF-8 text; save it as UTF-8")),
    }
}

/// A file's new contents, written beside it and not yet in its place.
pub struct Staged {
    file: tempfile::NamedTempFile,
    path: std::path::PathBuf,
}

/// Does all of [`write`] that can run out of space, so that several files can be replaced together.
pub fn stage(path: &Path, bytes: &[u8]) -> io::Result<Staged> {
    // Through a link, it is the linked file that changes.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let existing = fs::metadata(&path).ok();
    if existing.as_ref().is_some_and(|old| !old.is_file() || old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only, or not a plain file"));
    }
    let create = |name: &Path| File::create_new(name);
    let folder = path.parent().unwrap_or(&path);
    // The error would otherwise name the temporary file.
    let mut file = tempfile::Builder::new().make_in(folder, create).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::new(error.kind(), "its folder does not exist"),
        kind => kind.into(),
    })?;
    if let Some(old) = existing {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(Staged { file, path })
}

impl Staged {
    pub fn commit(self) -> io::Result<()> {
        self.file.persist(&self.path).map(drop).map_err(|failure| failure.error)
    }
}

/// Replaces a file atomically: after a failure or a crash, the old one is whole.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stage(path, bytes)?.commit()
}

/// A test for whether a path leads to one of these existing files, however either is spelled.
pub fn among<P: AsRef<Path>>(files: &[P]) -> impl Fn(&Path) -> bool + use<P> {
    let files: Vec<_> = files.iter().filter_map(|file| file.as_ref().canonicalize().ok()).collect();
    move |path| path.canonicalize().is_ok_and(|path| files.contains(&path))
}
