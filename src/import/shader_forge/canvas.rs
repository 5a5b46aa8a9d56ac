//! What the imported document takes from the file: its nodes' places, and its own name and description.

use std::path::Path;

use super::parse::{Record, Source};
use super::rules::lighting::Mode;
use crate::graph::{CommentFrame, Document};
use crate::import::unity::Project;

/// What differs from Unity in every import, and so belongs to no one node.
const CONVENTIONS: &str = "Values are the shader's defaults, \
    not a material's. Where HLSL gives infinity or NaN, the result is finite. Blinn-Phong highlights stop at the \
    edge of the lit side.";

/// Our nodes are larger than Shader Forge's.
const SCALE: [f64; 2] = [1.35, 1.4];
const CANVAS_CENTER: f64 = 32768.0;

pub fn position(source: &Source, record: &Record) -> [f64; 2] {
    let [x, y] =
        ["x", "y"].map(|key| (record.fields.number(key, CANVAS_CENTER) - CANVAS_CENTER).clamp(-1e6, 1e6));
    // Early graphs flow from right to left.
    [if source.version <= (0, 36) { -x } else { x } * SCALE[0], y * SCALE[1]]
}

pub fn material_frame(source: &Source) -> CommentFrame {
    CommentFrame {
        title: format!("Main: {}", Mode::of(source).title()),
        text: "What Shader Forge's Main node did, spelled out.".to_owned(),
        ..CommentFrame::default()
    }
}

pub fn describe(document: &mut Document, source: &Source, project: &Project, path: &Path) {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    document.title = source.name.and_then(|name| name.rsplit('/').next()).unwrap_or(&stem).to_owned();
    let ((major, minor), space) = (source.version, if project.is_gamma { "gamma" } else { "linear" });
    document.description =
        format!("Imported from Shader Forge {major}.{minor:02}, in {space} colour space. {CONVENTIONS}");
    document.name = path.display().to_string();
    document.folder = path.parent().unwrap_or(path).to_owned();
}
