//! Edits of the selection.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::{NodePlace, Selection, Session};
use crate::graph::paths::{real_path, written_path};
use crate::graph::{CommentFrame, Document, Graph, MAX_NODES, Node};
use crate::layout::columns;
use crate::layout::{self, Mode};
use crate::nodes::{self, SettingKind};

impl Session {
    /// The selection and what its frames hold, as a document.
    fn excerpt(&self) -> Document {
        let selected = self.selected_with_contents();
        let frames =
            selected.frames.iter().filter_map(|&index| self.graph().frames.get(index).cloned()).collect();
        self.document().excerpt(Graph { frames, ..self.graph().part(&selected.nodes) })
    }

    /// Whether a node of this type may be added to the graph in view.
    pub fn has_room_for(&self, kind: &str) -> bool {
        !crate::graph::kind::is_output(kind)
            || (self.scope().is_none() && self.graph().nodes.values().all(|node| node.kind != kind))
    }

    /// Adds an excerpt with its corner at `at`, and selects it.
    fn insert(&mut self, mut excerpt: Document, at: [f64; 2]) -> Result<(), String> {
        if self.graph().nodes.len() + excerpt.graph.nodes.len() > MAX_NODES {
            return Err(format!("That would take the graph past the limit of {MAX_NODES} nodes."));
        }
        let count = excerpt.graph.nodes.len();
        excerpt.graph.nodes.retain(|_, node| self.has_room_for(&node.kind));
        if count > 0 && excerpt.graph.nodes.is_empty() && excerpt.graph.frames.is_empty() {
            return Err("A graph has one Output node, and a subgraph has none.".to_owned());
        }
        excerpt.graph.move_to(at);
        let first_frame = self.graph().frames.len();
        let frames = (first_frame..first_frame + excerpt.graph.frames.len()).collect();
        self.selection =
            Selection { nodes: self.edit(|document, scope| document.insert(scope, excerpt)), frames };
        Ok(())
    }

    /// The clipboard holds a graph file, with absolute paths so that it can be pasted anywhere.
    pub fn copy(&self) -> String {
        let mut excerpt = self.excerpt();
        drop_outside_wires(&mut excerpt.graph);
        excerpt.rewrite_paths(|_, file| real_path(file).to_string_lossy().into_owned());
        excerpt.to_json()
    }

    pub fn paste(&mut self, text: &str, at: [f64; 2]) -> Result<(), String> {
        const NO_NODES: &str = "The clipboard holds no nodes";
        let mut excerpt = Document::parse(text, NO_NODES).map_err(|error| error.to_string())?;
        if excerpt.graph == Graph::default() {
            return Err(format!("{NO_NODES}: it is a graph with nothing under `nodes`."));
        }
        drop_outside_wires(&mut excerpt.graph);
        layout::arrange(&mut excerpt, Mode::Unplaced);
        excerpt.folder.clone_from(&self.document().folder);
        excerpt.rewrite_paths(|_, file| written_path(file, &self.document().folder));
        self.insert(excerpt, at)
    }

    /// The copies read the same nodes as the originals.
    pub fn duplicate(&mut self) -> Result<(), String> {
        let excerpt = self.excerpt();
        let corner = excerpt.graph.top_left();
        self.insert(excerpt, corner.map(|axis| axis + 30.0))
    }

    pub fn delete(&mut self, selection: &Selection) {
        self.edit(|document, scope| {
            document.remove_nodes(scope, &selection.nodes);
            let frames = &mut document.graph_in_mut(scope).frames;
            *frames = frames
                .drain(..)
                .zip(0..)
                .filter(|(_, i)| !selection.frames.contains(i))
                .map(|(frame, _)| frame)
                .collect();
        });
        self.selection = Selection::default();
    }

    /// Deletes the selection, and wires its readers to what its nodes' first wired inputs read.
    pub fn dissolve(&mut self) {
        let (selection, mut types) = (self.selection.clone(), layout::Types::new(self.document()));
        let first_wire = |id: &String| {
            let node = self.graph().nodes.get(id)?;
            Some((id.clone(), types.of(node).inputs.iter().find_map(|port| node.wire(&port.name))?.clone()))
        };
        let sources = selection.nodes.iter().filter_map(first_wire).collect();
        self.edit_graph(|graph| graph.bypass(sources));
        self.delete(&selection);
    }

    pub fn add_frame(&mut self, min: [f64; 2], max: [f64; 2]) {
        let mut frame = CommentFrame { title: "Comment".to_owned(), ..CommentFrame::default() };
        frame.wrap(min, max);
        let frames = &mut self.annotate_graph().frames;
        frames.push(frame);
        self.selection = Selection { frames: [frames.len() - 1].into(), ..Selection::default() };
    }

    /// Lays out the selection where it is or, with fewer than two nodes selected, the whole graph.
    /// True if it was the whole.
    pub fn lay_out(&mut self) -> bool {
        let mut selected = self.selected_with_contents();
        let is_whole = selected.nodes.len() < 2;
        if is_whole {
            selected = Selection::all(self.graph());
        }
        let nodes = selected.nodes.iter().filter_map(|id| self.graph().nodes.get(id));
        let footprints = layout::footprints(&mut layout::Types::new(self.document()), nodes);
        let graph = self.annotate_graph();
        let mut part = Graph {
            nodes: graph.nodes.extract_if(.., |id, _| is_whole || selected.nodes.contains(id)).collect(),
            frames: selected.frames.iter().map(|&index| graph.frames[index].clone()).collect(),
        };
        let corner = part.top_left();
        columns::arrange(&mut part, layout::Mode::All, &footprints);
        part.move_to(corner);
        graph.nodes.append(&mut part.nodes);
        selected.frames.iter().zip(part.frames).for_each(|(&index, frame)| graph.frames[index] = frame);
        is_whole
    }

    pub fn set_setting(&mut self, place: &NodePlace, name: &str, value: serde_json::Value) {
        self.edit(|document, _| {
            let node = document.graph_in_mut(place.scope.as_deref()).nodes.get_mut(&place.id)?;
            if value.is_null() {
                node.settings.remove(name)
            } else {
                node.settings.insert(name.to_owned(), value)
            }
        });
    }

    pub fn rename(&mut self, place: &NodePlace, name: &str) -> Result<(), String> {
        let used =
            self.document().graph_in(place.scope.as_deref()).nodes.get(&place.id).and_then(Node::subgraph);
        // A subgraph that has its node's name is renamed with it.
        let renames_subgraph = used == Some(&place.id) && self.document().subgraphs.contains_key(&place.id);
        self.edit(|document, _| {
            document.rename_node(place.scope.as_deref(), &place.id, name)?;
            renames_subgraph.then(|| document.rename_subgraph(&place.id, name));
            Ok::<(), String>(())
        })?;
        if self.selection.nodes.remove(&place.id) {
            self.selection.nodes.insert(name.to_owned());
        }
        Ok(())
    }

    /// Adds a node that names a file in one of its settings.
    pub fn add_file_node(&mut self, kind: &str, setting: &str, path: &Path, at: [f64; 2]) {
        let mut node = Node { at: Some(at), ..Node::new(kind) };
        node.settings.insert(setting.to_owned(), written_path(path, &self.document().folder).into());
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        self.selection = Selection::of([self.edit_graph(|graph| graph.add(&stem, node))]);
    }
}

fn drop_outside_wires(graph: &mut Graph) {
    let ids: FxHashSet<String> = graph.nodes.keys().cloned().collect();
    graph.retain_wires(|wire| ids.contains(&wire.node));
}

/// The name of a node's setting that is an image.
pub fn image_setting(node: &Node) -> Option<&'static nodes::Setting> {
    nodes::find(&node.kind)?.settings.iter().find(|setting| matches!(setting.kind, SettingKind::Image(_)))
}
