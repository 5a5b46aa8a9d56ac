//! Turning the translated nodes into a document: where they sit, and their frames.

use std::path::Path;

use super::draft::Entry;
use super::lighting::Mode;
use super::parse::{Record, Source};
use super::unity::Project;
use crate::graph::{Document, Frame, Graph};
use crate::nodes::card::{self, Card};

/// What differs from Unity in every import, and so belongs to no one node.
const CONVENTIONS: &str = "Values are the shader's defaults, \
    not a material's. Where HLSL gives infinity or NaN, the result is finite. Blinn-Phong highlights stop at the \
    edge of the lit side.";

/// Our nodes are larger than Shader Forge's.
const SCALE: [f64; 2] = [1.35, 1.4];
const CANVAS_CENTER: f64 = 32768.0;
const GAP: f64 = 60.0;
const LOSS_FRAME_WIDTH: f64 = 480.0;
const LOSS_COLOR: [f64; 3] = [0.75, 0.3, 0.2];

/// Something with no equivalent, which gets a frame that keeps its original text.
pub struct Loss {
    pub id: String,
    pub text: String,
    pub original: String,
}

pub fn position(source: &Source, record: &Record) -> [f64; 2] {
    let [x, y] =
        ["x", "y"].map(|key| (record.fields.number(key, CANVAS_CENTER) - CANVAS_CENTER).clamp(-1e6, 1e6));
    // Early graphs flow from right to left.
    [if source.version <= (0, 36) { -x } else { x } * SCALE[0], y * SCALE[1]]
}

/// The top-left and bottom-right corners of a box round the nodes.
fn bounds(document: &Document) -> [[f64; 2]; 2] {
    let mut types = card::Types::new(document);
    let corners = document.graph.nodes.values().map(|node| {
        let (at, size) = (node.at.unwrap_or_default(), Card::of(&types.of(node)).size);
        [at, [0, 1].map(|axis| at[axis] + f64::from(size[axis]))]
    });
    let union = |[min, max]: [[f64; 2]; 2], [low, high]: [[f64; 2]; 2]| {
        [[0, 1].map(|axis| min[axis].min(low[axis])), [0, 1].map(|axis| max[axis].max(high[axis]))]
    };
    corners.reduce(union).unwrap_or_default()
}

fn holding(entries: Vec<Entry>) -> Document {
    let nodes = entries.into_iter().map(|entry| (entry.id, entry.node)).collect();
    Document { graph: Graph { nodes, frames: Vec::new() }, ..Document::default() }
}

/// What Main became, laid out afresh in a frame.
fn material_block(source: &Source, entries: Vec<Entry>) -> Graph {
    let mut block = holding(entries);
    block.graph.nodes.values_mut().for_each(|node| node.at = Some([0.0; 2]));
    block.graph.frames.push(Frame {
        title: format!("Main: {}", Mode::of(source).title()),
        text: "What Shader Forge's Main node did, spelled out.".to_owned(),
        size: [1.0; 2],
        ..Frame::default()
    });
    card::arrange(&mut block, card::Mode::All);
    block.graph
}

pub fn document(
    source: &Source,
    project: &Project,
    path: &Path,
    entries: Vec<Entry>,
    losses: &[Loss],
) -> Document {
    let (material, rest): (Vec<Entry>, Vec<Entry>) = entries.into_iter().partition(|entry| entry.is_material);
    let mut document = holding(rest);
    card::arrange(&mut document, card::Mode::Spread);
    let [min, max] = bounds(&document);

    let mut block = material_block(source, material);
    let Frame { at: origin, size, .. } = block.frames[0];
    let middle = position(source, &source.nodes[source.main])[1] + 200.0;
    let corner = [max[0] + GAP, middle.max(min[1]).min(max[1]) - size[1] / 2.0].map(f64::round);
    for at in block.nodes.values_mut().filter_map(|node| node.at.as_mut()).chain([&mut block.frames[0].at]) {
        *at = [0, 1].map(|axis| at[axis] - origin[axis] + corner[axis]);
    }
    document.graph.nodes.append(&mut block.nodes);
    document.graph.frames = block.frames;

    let mut top = corner[1] + size[1] + GAP;
    for Loss { id, text, original } in losses {
        let text = format!("{text}. The file had:\n{original}");
        let mut frame = Frame {
            title: format!("No equivalent: {id}"),
            text,
            color: Some(LOSS_COLOR),
            ..Frame::default()
        };
        frame.wrap([0.0; 2], [LOSS_FRAME_WIDTH, 0.0]);
        frame.at = [corner[0], top];
        top += frame.size[1] + GAP / 3.0;
        document.graph.frames.push(frame);
    }

    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    document.title = source.name.and_then(|name| name.rsplit('/').next()).unwrap_or(&stem).to_owned();
    let ((major, minor), space) = (source.version, if project.is_gamma { "gamma" } else { "linear" });
    document.description =
        format!("Imported from Shader Forge {major}.{minor:02}, in {space} colour space. {CONVENTIONS}");
    document.name = path.display().to_string();
    document.folder = path.parent().unwrap_or(path).to_owned();
    document
}
