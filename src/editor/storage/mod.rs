//! The editor's own files, and its watch on the user's.

pub mod paths;
pub mod preferences;
pub mod recovery;
pub mod watch;
