//! `tideforge [GRAPH]`

use std::path::Path;

use super::Outcome;

#[cfg(feature = "editor")]
pub fn run(graph: Option<&Path>) -> Outcome {
    tideforge::editor::run(graph)
}

#[cfg(not(feature = "editor"))]
pub fn run(_: Option<&Path>) -> Outcome {
    Err("this build has no editor; build it with the `editor` feature, or see `tideforge --help`".into())
}
