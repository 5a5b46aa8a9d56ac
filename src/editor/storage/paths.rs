//! Small questions about paths.

use std::path::{Path, PathBuf};

/// Links are left alone, since a graph's paths start from the folder that it was opened in.
pub fn absolute(path: &Path) -> PathBuf {
    crate::files::plain(&std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned()))
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}
