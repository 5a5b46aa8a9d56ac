//! The open document: its history, its file, and where in it the user is.

pub mod editing;
pub mod wiring;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::compile::Parameters;
use crate::graph::{CommentFrame, Document, Graph, History, Ids, Input, Node, Numbers, State, Wire};
use crate::layout;

/// Changes whenever what it stands for does, and is never the same for two documents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision(u64);

impl Revision {
    pub fn next() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Copy)]
pub struct Revisions {
    /// Which document this is.
    pub identity: Revision,
    /// Changes with every edit that needs compiling.
    pub structure: Revision,
    /// Changes with those, and with every typed number.
    pub values: Revision,
    pub anything: Revision,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    pub nodes: Ids,
    pub frames: BTreeSet<usize>,
}

impl Selection {
    pub fn of(nodes: impl IntoIterator<Item = String>) -> Self {
        Self { nodes: nodes.into_iter().collect(), frames: BTreeSet::new() }
    }

    pub fn all(graph: &Graph) -> Self {
        Self { nodes: graph.nodes.keys().cloned().collect(), frames: (0..graph.frames.len()).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty() && self.frames.is_empty()
    }

    pub fn only_node(&self) -> Option<&String> {
        self.nodes.first().filter(|_| self.nodes.len() == 1 && self.frames.is_empty())
    }
}

/// A document's file, as it was last read or written.
#[derive(Clone)]
pub struct OnDisk {
    pub path: PathBuf,
    pub text: Arc<str>,
}

/// A subgraph, node and input.
type InputPlace = (Option<String>, String, String);

pub struct Session {
    history: History,
    /// `None` while there is work that was never saved, such as a recovered or imported graph.
    saved: Option<State>,
    /// `None` for a preset or a new graph, so that saving asks where.
    pub file: Option<OnDisk>,
    /// The subgraphs entered, outermost first.
    trail: Vec<String>,
    pub selection: Selection,
    /// The output that is shown on the water in place of its colour.
    solo: Option<Wire>,
    /// Numbers typed since the structure last changed.
    typed: Vec<(InputPlace, Numbers)>,
    revisions: Revisions,
}

impl Session {
    pub fn new(mut document: Document, file: Option<OnDisk>) -> Self {
        layout::arrange(&mut document, layout::Mode::Unplaced);
        let (history, now) = (History::new(document), Revision::next());
        Self {
            saved: history.state(),
            history,
            file,
            trail: Vec::new(),
            selection: Selection::default(),
            solo: None,
            typed: Vec::new(),
            revisions: Revisions { identity: now, structure: now, values: now, anything: now },
        }
    }

    pub fn unsaved(document: Document, file: Option<OnDisk>) -> Self {
        Self { saved: None, ..Self::new(document, file) }
    }

    pub fn document(&self) -> &Arc<Document> {
        self.history.document()
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn revisions(&self) -> Revisions {
        self.revisions
    }

    pub fn is_dirty(&self) -> bool {
        self.saved.is_none() || self.saved != self.history.state()
    }

    /// The file's name without its folder, or the preset's.
    pub fn name(&self) -> String {
        let path = self.file.as_ref().map_or(self.document().name.as_ref(), |file| file.path.as_path());
        path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn trail(&self) -> &[String] {
        &self.trail
    }

    pub fn scope(&self) -> Option<&str> {
        self.trail.last().map(String::as_str)
    }

    /// The graph on the canvas.
    pub fn graph(&self) -> &Graph {
        self.document().graph_in(self.scope())
    }

    pub fn only_selected(&self) -> Option<(&String, &Node)> {
        self.graph().nodes.get_key_value(self.selection.only_node()?)
    }

    /// The selection, and whatever has its corner in a selected frame.
    pub fn selected_with_contents(&self) -> Selection {
        let (graph, mut all) = (self.graph(), self.selection.clone());
        for frame in self.selection.frames.iter().filter_map(|&index| graph.frames.get(index)) {
            let nodes = graph.nodes.iter().filter(|(_, node)| node.at.is_some_and(|at| frame.contains(at)));
            all.nodes.extend(nodes.map(|(id, _)| id.clone()));
            let is_inside = |inner: &CommentFrame| frame.contains(inner.at) && inner.size[0] < frame.size[0];
            all.frames.extend((0..graph.frames.len()).filter(|&index| is_inside(&graph.frames[index])));
        }
        all
    }

    /// The document's own subgraph that is selected or, failing that, entered.
    pub fn subgraph_in_hand(&self) -> Option<&str> {
        let selected = self.only_selected().and_then(|(_, node)| node.subgraph());
        selected.filter(|name| self.document().subgraphs.contains_key(*name)).or(self.scope())
    }

    pub fn solo(&self) -> Option<&Wire> {
        self.solo.as_ref().filter(|wire| self.graph().nodes.contains_key(&wire.node))
    }

    pub fn set_solo(&mut self, solo: Option<Wire>) {
        self.solo = solo;
        self.recompile();
    }

    pub fn go_to(&mut self, trail: Vec<String>) {
        if trail != self.trail {
            (self.trail, self.selection) = (trail, Selection::default());
            self.set_solo(None);
        }
    }

    pub fn recompile(&mut self) {
        let now = Revision::next();
        self.revisions = Revisions { structure: now, values: now, anything: now, ..self.revisions };
        self.typed.clear();
    }

    /// For edits that may change the shader. `edit` is also given the scope.
    pub fn edit<T>(&mut self, edit: impl FnOnce(&mut Document, Option<&str>) -> T) -> T {
        self.recompile();
        edit(self.history.edit(), self.trail.last().map(String::as_str))
    }

    pub fn edit_graph<T>(&mut self, edit: impl FnOnce(&mut Graph) -> T) -> T {
        self.edit(|document, scope| edit(document.graph_in_mut(scope)))
    }

    /// For edits that cannot change the shader: positions, comments and the scene.
    pub fn annotate(&mut self) -> &mut Document {
        self.revisions.anything = Revision::next();
        self.history.edit()
    }

    pub fn annotate_graph(&mut self) -> &mut Graph {
        let scope = self.trail.last().cloned();
        self.annotate().graph_in_mut(scope.as_deref())
    }

    /// Types into an input, which only changes a uniform. `None` gives the input its default back.
    pub fn set_numbers(&mut self, scope: Option<&str>, node: &str, port: &str, numbers: Option<Numbers>) {
        self.annotate().graph_in_mut(scope).set_input(node, port, numbers.map(Input::Numbers));
        let Some(numbers) = numbers else { return self.recompile() };
        let place = (scope.map(str::to_owned), node.to_owned(), port.to_owned());
        self.typed.retain(|(other, _)| *other != place);
        self.typed.push((place, numbers));
        self.revisions.values = self.revisions.anything;
    }

    /// Brings compiled parameters up to date with what was typed since. False if that takes compiling.
    pub fn apply_typed(&self, parameters: &mut Parameters) -> bool {
        self.typed.iter().fold(true, |all_set, ((scope, node, port), numbers)| {
            parameters.set_input(scope.as_deref(), node, port, *numbers) && all_set
        })
    }

    /// Ends an undo step.
    pub fn commit(&mut self) {
        self.history.commit();
    }

    /// Makes the edits that follow part of the latest undo step.
    pub fn reopen(&mut self) {
        self.history.reopen();
    }

    /// Undoes, redoes or cancels, and leaves whatever no longer exists.
    pub fn travel(&mut self, step: fn(&mut History)) {
        step(&mut self.history);
        self.recompile();
        self.forget_missing();
    }

    pub fn forget_missing(&mut self) {
        let document = self.history.document().clone();
        self.go_to(
            self.trail.iter().take_while(|name| document.subgraphs.contains_key(*name)).cloned().collect(),
        );
        let graph = document.graph_in(self.scope());
        self.selection.nodes.retain(|id| graph.nodes.contains_key(id));
        self.selection.frames.retain(|&frame| frame < graph.frames.len());
    }

    pub fn mark_saved(&mut self, file: OnDisk) {
        self.commit();
        (self.saved, self.file) = (self.history.state(), Some(file));
        self.revisions.anything = Revision::next();
    }
}

/// A node of any of the document's graphs.
#[derive(Clone, Debug)]
pub struct NodePlace {
    pub scope: Option<String>,
    pub id: String,
}

impl NodePlace {
    /// A node of the graph on the canvas.
    pub fn of(session: &Session, id: &str) -> Self {
        Self { scope: session.scope().map(str::to_owned), id: id.to_owned() }
    }
}
