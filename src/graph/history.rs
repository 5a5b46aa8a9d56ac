//! Undo and redo. A step is the difference between two commits, so no edit can forget to record itself.

use std::collections::{BTreeMap, VecDeque};
use std::mem::{replace, swap, take};
use std::sync::Arc;

use super::document::{CommentFrame, Document, Graph, Node};

/// A document, and the way back through its edits.
#[derive(Debug)]
pub struct History {
    /// Shared, so that another thread can read it without a copy.
    current: Arc<Document>,
    committed: Document,
    is_touched: bool,
    state: State,
    newest_state: State,
    undo: VecDeque<Step>,
    redo: Vec<Step>,
}

/// Identifies the document as one commit left it. Undo and redo restore it with the document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State(u64);

#[derive(Debug)]
struct Step {
    changes: Vec<Change>,
    leads_to: State,
}

/// A part of a document, with the value that undo or redo would give it. The first field is the subgraph that it is in.
#[derive(Clone, Debug)]
enum Change {
    Node(Option<String>, String, Option<Node>),
    Frames(Option<String>, Vec<CommentFrame>),
    Subgraph(String, Option<Graph>),
    /// Everything but the graphs.
    Header(Box<Document>),
}

impl History {
    pub const MAX_STEPS: usize = 10_000;

    pub fn new(document: Document) -> Self {
        Self {
            current: Arc::new(document.clone()),
            committed: document,
            is_touched: false,
            state: State::default(),
            newest_state: State::default(),
            undo: VecDeque::new(),
            redo: Vec::new(),
        }
    }

    /// `None` in the middle of a step.
    pub fn state(&self) -> Option<State> {
        (!self.is_touched).then_some(self.state)
    }

    pub fn document(&self) -> &Arc<Document> {
        &self.current
    }

    /// Everything done through this until the next [`Self::commit`] is one step.
    pub fn edit(&mut self) -> &mut Document {
        self.is_touched = true;
        Arc::make_mut(&mut self.current)
    }

    /// Ends a step, unless it changed nothing.
    pub fn commit(&mut self) {
        if !take(&mut self.is_touched) {
            return;
        }
        let mut changes = difference(&self.committed, &self.current);
        if !changes.is_empty() {
            exchange(&mut changes, &mut self.committed);
            changes.shrink_to_fit();
            if self.undo.len() == Self::MAX_STEPS {
                self.undo.pop_front();
            }
            self.newest_state.0 += 1;
            self.undo.push_back(Step { changes, leads_to: replace(&mut self.state, self.newest_state) });
            self.redo.clear();
        }
    }

    /// Makes the edits that follow part of the latest step.
    pub fn reopen(&mut self) {
        if let Some(mut step) = self.undo.pop_back_if(|_| !self.is_touched) {
            exchange(&mut step.changes, &mut self.committed);
            (self.state, self.is_touched) = (step.leads_to, true);
        }
    }

    /// Drops the edits made since the last commit.
    pub fn cancel(&mut self) {
        if take(&mut self.is_touched) {
            exchange(&mut difference(&self.current, &self.committed), Arc::make_mut(&mut self.current));
        }
    }

    pub fn can_undo(&self) -> bool {
        self.is_touched || !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn undo(&mut self) {
        self.commit();
        let step = self.undo.pop_back().map(|step| self.apply(step));
        self.redo.extend(step);
    }

    pub fn redo(&mut self) {
        self.commit();
        let step = self.redo.pop().map(|step| self.apply(step));
        self.undo.extend(step);
    }

    /// Gives back the step that reverses this one.
    fn apply(&mut self, mut step: Step) -> Step {
        exchange(&mut step.changes.clone(), Arc::make_mut(&mut self.current));
        exchange(&mut step.changes, &mut self.committed);
        swap(&mut step.leads_to, &mut self.state);
        step
    }
}

fn exchange(changes: &mut [Change], document: &mut Document) {
    fn exchange_entry<T>(map: &mut BTreeMap<String, T>, key: &str, other: &mut Option<T>) {
        *other = match other.take() {
            Some(value) => map.insert(key.to_owned(), value),
            None => map.remove(key),
        };
    }
    for change in changes {
        match change {
            Change::Node(scope, id, node) => {
                exchange_entry(&mut document.graph_in_mut(scope.as_deref()).nodes, id, node);
            }
            Change::Frames(scope, frames) => {
                swap(&mut document.graph_in_mut(scope.as_deref()).frames, frames)
            }
            Change::Subgraph(name, graph) => exchange_entry(&mut document.subgraphs, name, graph),
            Change::Header(header) => {
                swap(&mut header.graph, &mut document.graph);
                swap(&mut header.subgraphs, &mut document.subgraphs);
                swap(&mut **header, document);
            }
        }
    }
}

/// What turns `old` into `new`.
fn difference(old: &Document, new: &Document) -> Vec<Change> {
    let mut step = Vec::new();
    let mut graphs = vec![(None, &old.graph, &new.graph)];
    for (name, before, after) in pairs(&old.subgraphs, &new.subgraphs) {
        match (before, after) {
            (Some(before), Some(after)) => graphs.push((Some(name.clone()), before, after)),
            _ => step.push(Change::Subgraph(name.clone(), after.cloned())),
        }
    }
    for (scope, before, after) in graphs {
        let changed = pairs(&before.nodes, &after.nodes).filter(|(_, before, after)| before != after);
        step.extend(changed.map(|(id, _, node)| Change::Node(scope.clone(), id.clone(), node.cloned())));
        if before.frames != after.frames {
            step.push(Change::Frames(scope, after.frames.clone()));
        }
    }
    if old.header() != new.header() {
        step.push(Change::Header(Box::new(new.header())));
    }
    step
}

/// Each key of either map, with its value in both.
fn pairs<'m, T>(
    old: &'m BTreeMap<String, T>,
    new: &'m BTreeMap<String, T>,
) -> impl Iterator<Item = (&'m String, Option<&'m T>, Option<&'m T>)> {
    let (mut old, mut new) = (old.iter().peekable(), new.iter().peekable());
    std::iter::from_fn(move || {
        let key = old.peek().into_iter().chain(new.peek()).map(|(key, _)| *key).min()?;
        let [before, after] =
            [&mut old, &mut new].map(|side| side.next_if(|entry| entry.0 == key).map(|entry| entry.1));
        Some((key, before, after))
    })
}

impl Document {
    /// A copy without the graphs.
    pub(crate) fn header(&self) -> Self {
        Self {
            title: self.title.clone(),
            description: self.description.clone(),
            size_m: self.size_m,
            scene: self.scene.clone(),
            graph: Graph::default(),
            subgraphs: BTreeMap::new(),
            unknown: self.unknown.clone(),
            name: self.name.clone(),
            folder: self.folder.clone(),
        }
    }
}
