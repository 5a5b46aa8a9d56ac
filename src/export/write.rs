//! Putting an export's files on disk: all or none, and at the cost of nobody's work.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::output::{Output, Place, file_name, marked_text};
use super::seal::{Seal, checksum};
use crate::files::{self, Backup, Batch, Old, WriteError};
use crate::graph::FileError;

/// No export writes a larger file, so one that is in the way need not be read.
const MAX_OUTPUT_MIB: u64 = 4096;

/// What an export did on disk.
#[derive(Clone, Debug)]
pub struct Written {
    /// The main one first.
    pub files: Vec<PathBuf>,
    /// The files that it replaced, where they were not an untouched export.
    pub backups: Vec<Backup>,
}

impl From<WriteError> for FileError {
    fn from(WriteError { path, cause }: WriteError) -> Self {
        Self::new(path, format!("cannot write it: {cause}"))
    }
}

pub fn all(outputs: Vec<Output>, place: &Place, inputs: &[PathBuf]) -> Result<Written, FileError> {
    let folders = outputs.iter().flat_map(|output| output.path.ancestors().skip(1));
    let new_folders: Vec<&Path> = folders.filter(|folder| !folder.exists()).collect();
    let backups = prepare(&outputs, place, inputs).and_then(|()| replace(&outputs, place, inputs));
    let backups = backups.inspect_err(|_| {
        // Only an empty folder can be removed this way.
        new_folders.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    })?;
    Ok(Written { files: outputs.into_iter().rev().map(|output| output.path).collect(), backups })
}

/// Makes the folders, and refuses what no export may write to.
fn prepare(outputs: &[Output], place: &Place, inputs: &[PathBuf]) -> Result<(), FileError> {
    let is_input = files::among(inputs);
    for Output { path, .. } in outputs {
        // First, because a path that goes through a missing folder and `..` leads nowhere until then.
        let made = path.parent().map_or(Ok(()), fs::create_dir_all);
        made.map_err(|cause| WriteError { path: path.clone(), cause })?;
        let refusal = |cause: &str| Err(FileError::new(path, cause));
        if is_input(path) {
            return refusal("the export reads this file, so it will not overwrite it");
        }
        // A folder that came with someone else's graph could hold a link to anything.
        if Some(&**path) != place.path && path.is_symlink() {
            return refusal("it is a link, and an export writes only where it was told to; remove the link");
        }
    }
    Ok(())
}

fn read(path: &Path) -> Option<Vec<u8>> {
    files::read(path, MAX_OUTPUT_MIB).ok()
}

fn replace(outputs: &[Output], place: &Place, inputs: &[PathBuf]) -> Result<Vec<Backup>, FileError> {
    let mut batch = Batch::begin(outputs.iter().map(|output| &*output.path))?;
    let present: Vec<Option<Vec<u8>>> = outputs.iter().map(|output| read(&output.path)).collect();
    // An export that was killed may have left the only list of its images under a temporary name.
    let left_over: Vec<Vec<u8>> = batch.temporary_files().iter().filter_map(|path| read(path)).collect();
    let earlier = Earlier::new(present.iter().flatten().chain(&left_over), place);

    let is_input = files::among(inputs);
    for path in earlier.binary_paths().filter(|path| outputs.iter().all(|output| output.path != *path)) {
        if !is_input(&path) && read(&path).is_some_and(|old| earlier.wrote(&path, &old)) {
            batch.remove(path);
        }
    }
    for (number, (output @ Output { path, bytes }, old)) in (1..).zip(outputs.iter().zip(&present)) {
        let is_unchanged = old.as_ref() == Some(bytes);
        let loses_nothing = match old {
            Some(old) => is_unchanged || old.is_empty() || earlier.wrote(path, old),
            None => !path.exists(),
        };
        // The user did not choose the names inside a folder, so they may be those of other work.
        if path.parent() == place.path && !loses_nothing && !earlier.began(output, old.as_deref()) {
            return Err(FileError::new(
                path,
                "this is not an earlier export; move it, or choose another folder",
            ));
        }
        // An engine that watches the folder then reloads only what changed.
        if !is_unchanged || number == outputs.len() {
            batch.write(path, bytes, if loses_nothing { Old::Discard } else { Old::Keep })?;
        }
    }
    Ok(batch.commit()?)
}

/// What the files of earlier exports to a place say.
struct Earlier<'a> {
    place: &'a Place<'a>,
    texts: Vec<&'a str>,
    binaries: BTreeSet<(&'a str, &'a str)>,
}

impl<'a> Earlier<'a> {
    fn new(files: impl Iterator<Item = &'a Vec<u8>>, place: &'a Place) -> Self {
        let texts: Vec<&str> = files.filter_map(|bytes| marked_text(bytes)).collect();
        let seals = texts.iter().filter_map(|text| Seal::of(text.as_bytes()));
        Self { place, binaries: seals.flat_map(|seal| seal.binaries).collect(), texts }
    }

    fn binary_paths(&self) -> impl Iterator<Item = PathBuf> {
        let names: BTreeSet<&str> = self.binaries.iter().map(|&(name, _)| name).collect();
        names.into_iter().filter_map(|name| self.place.beside(name))
    }

    /// Whether a file is just as an export left it.
    fn wrote(&self, path: &Path, bytes: &[u8]) -> bool {
        match Seal::of(bytes) {
            Some(seal) => seal.is_intact,
            None => self.binaries.contains(&(&self.place.name_of(path), &checksum(bytes))),
        }
    }

    /// Whether the file in an output's place began as an export's, whatever was done to it since.
    fn began(&self, Output { path, bytes }: &Output, old: Option<&[u8]>) -> bool {
        match marked_text(bytes) {
            Some(_) => old.and_then(marked_text).is_some(),
            // An image holds no mark, but the seal or the source that went with it names it.
            None => {
                self.binary_paths().any(|listed| listed == *path)
                    || self.texts.iter().any(|text| text.contains(&format!("{:?}", file_name(path))))
            }
        }
    }
}
