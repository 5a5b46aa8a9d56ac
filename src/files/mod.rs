//! Reading files within a limit, and writing them whole or not at all.

mod batch;
mod busy;
mod lock;
mod staged;

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use batch::{Backup, write_keeping_copy};
pub(crate) use batch::{Batch, Old, WriteError};
pub use staged::{Staged, stage, write};

pub(crate) const BACKSLASH_HINT: &str = r"in JSON, write each backslash of a path as `/` or `\\`";

/// A file that could not be read or written.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct FileError {
    pub file: String,
    pub cause: String,
}

impl FileError {
    pub fn new(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self { file: path.as_ref().display().to_string(), cause: cause.to_string() }
    }
}

/// Differs once a file has been written, made or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(Option<(SystemTime, u64)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        Self(path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len()))))
    }
}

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
    busy::patiently(|| File::open(path))?.take((limit_mib << 20) + 1).read_to_end(&mut bytes)?;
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

/// A test for whether a path leads to one of these existing files, however either is spelled.
pub fn among<P: AsRef<Path>>(files: &[P]) -> impl Fn(&Path) -> bool + use<P> {
    let files: Vec<_> = files.iter().filter_map(|file| file.as_ref().canonicalize().ok()).collect();
    move |path| path.canonicalize().is_ok_and(|path| files.contains(&path))
}

/// A path as people write it. Windows starts a canonical one with `\\?\`, which other programs refuse.
pub fn plain(path: &Path) -> PathBuf {
    let verbatim = path.to_str().and_then(|text| text.strip_prefix(r"\\?\"));
    match verbatim.and_then(|rest| Some((rest, rest.split_once('\\')?))) {
        Some((_, ("UNC", share))) => format!(r"\\{share}").into(),
        Some((rest, (drive, _))) if drive.ends_with(':') => rest.into(),
        _ => path.to_owned(),
    }
}
