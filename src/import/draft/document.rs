//! From a draft to a document: where its nodes sit, and its notes as comments and frames.

use rustc_hash::FxHashSet;

use super::{Draft, Entry};
use crate::graph::{CommentFrame, Document, Graph};
use crate::import::{Imported, Note};
use crate::layout::card::Card;
use crate::layout::{self, Mode, Types};

const GAP: f64 = 60.0;
const LOSS_FRAME_WIDTH: f64 = 480.0;
const LOSS_COLOR: [f64; 3] = [0.75, 0.3, 0.2];

/// Something to tell the user about a node.
pub struct Remark {
    pub text: String,
    /// What the file said, where it has no equivalent.
    pub original: Option<String>,
}

/// The top-left and bottom-right corners of a box round the nodes.
fn bounds(document: &Document) -> [[f64; 2]; 2] {
    let mut types = Types::new(document);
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

/// The material's nodes, laid out afresh in a frame.
fn material_block(entries: Vec<Entry>, frame: CommentFrame) -> Graph {
    let mut block = holding(entries);
    block.graph.nodes.values_mut().for_each(|node| node.at = Some([0.0; 2]));
    block.graph.frames.push(CommentFrame { size: [1.0; 2], ..frame });
    layout::arrange(&mut block, Mode::All);
    block.graph
}

impl Draft {
    /// Each remark comes with the id of its node. The material goes to the right of the rest in `material_frame`,
    /// about `middle_y`.
    pub fn into_imported(
        self,
        remarks: Vec<(String, Remark)>,
        material_frame: CommentFrame,
        middle_y: f64,
    ) -> Imported {
        let (mut notes, mut losses, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        for (node, Remark { text, original }) in remarks {
            let note = Note { node, text };
            if !seen.insert(note.clone()) {
                continue;
            }
            self.edit(&note.node, |entry| {
                let comment = &mut entry.node.comment;
                *comment += &format!("{}Import: {}.", if comment.is_empty() { "" } else { "\n" }, note.text);
            });
            losses.extend(original.map(|original| loss_frame(&note, &original)));
            notes.push(note);
        }
        Imported { document: arranged(self.finish(), material_frame, middle_y, losses), notes }
    }
}

/// Keeps the original text of something with no equivalent.
fn loss_frame(Note { node, text }: &Note, original: &str) -> CommentFrame {
    let mut frame = CommentFrame {
        title: format!("No equivalent: {node}"),
        text: format!("{text}. The file had:\n{original}"),
        color: Some(LOSS_COLOR),
        ..CommentFrame::default()
    };
    frame.wrap([0.0; 2], [LOSS_FRAME_WIDTH, 0.0]);
    frame
}

fn arranged(
    entries: Vec<Entry>,
    material_frame: CommentFrame,
    middle_y: f64,
    losses: Vec<CommentFrame>,
) -> Document {
    let (material, rest): (Vec<Entry>, Vec<Entry>) = entries.into_iter().partition(|entry| entry.is_material);
    let mut document = holding(rest);
    layout::arrange(&mut document, Mode::Spread);
    let [min, max] = bounds(&document);

    let mut block = material_block(material, material_frame);
    let CommentFrame { at: origin, size, .. } = block.frames[0];
    let corner = [max[0] + GAP, middle_y.max(min[1]).min(max[1]) - size[1] / 2.0].map(f64::round);
    for at in block.nodes.values_mut().filter_map(|node| node.at.as_mut()).chain([&mut block.frames[0].at]) {
        *at = [0, 1].map(|axis| at[axis] - origin[axis] + corner[axis]);
    }
    document.graph.nodes.append(&mut block.nodes);
    document.graph.frames = block.frames;

    let mut top = corner[1] + size[1] + GAP;
    for frame in losses {
        let at = [corner[0], top];
        top += frame.size[1] + GAP / 3.0;
        document.graph.frames.push(CommentFrame { at, ..frame });
    }
    document
}
