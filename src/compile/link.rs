//! Finding the graphs that `subgraph` nodes use, in the document and in other files.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::diagnostic::Report;
use super::located::Located;
use super::resolve::{Checked, Resolved};
use crate::graph::{Document, FileError, Graph, MAX_NODES, Node};
use crate::nodes::{self, NodeType};

/// How deep subgraphs may lie inside each other.
pub const MAX_SUBGRAPH_DEPTH: usize = 32;
const MAX_LINKED_FILES: usize = 1000;

/// A document, and every file that it leads to.
pub(super) struct Files<'d> {
    root: &'d Document,
    /// By canonical path.
    linked: FxHashMap<PathBuf, Result<Document, FileError>>,
}

/// The file that a `subgraph` node names, unless it names a subgraph of its own document.
fn linked_path(document: &Document, node: &Node) -> Option<PathBuf> {
    let name = (node.kind == "subgraph").then(|| node.text("graph"))??;
    let path = document.is_path("graph", name).then(|| document.resolve(name))?;
    Some(crate::files::plain(&path.canonicalize().unwrap_or(path)))
}

impl<'d> Files<'d> {
    pub fn load(root: &'d Document) -> Self {
        let paths_in = |document: &Document| -> Vec<PathBuf> {
            let nodes = document.subgraphs.values().chain([&document.graph]).flat_map(|g| g.nodes.values());
            nodes.filter_map(|node| linked_path(document, node)).collect()
        };
        let mut linked = FxHashMap::default();
        let mut pending = paths_in(root);
        let mut node_count = 0;
        while let Some(path) = pending.pop() {
            if !linked.contains_key(&path) {
                let document = match linked.len() < MAX_LINKED_FILES && node_count <= MAX_NODES {
                    true => Document::load(&path),
                    false => Err(FileError::new(
                        &path,
                        format!(
                            "linked files are limited to {MAX_LINKED_FILES}, with {MAX_NODES} nodes in all"
                        ),
                    )),
                };
                node_count += document.as_ref().map_or(0, |document| document.graph.nodes.len());
                pending.extend(document.iter().flat_map(paths_in));
                linked.insert(path, document);
            }
        }
        Self { root, linked }
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> = self.linked.keys().cloned().collect();
        paths.sort();
        paths
    }

    /// The graph that a `subgraph` node of `document` uses.
    fn target<'a>(&'a self, document: &'a Document, node: &Node) -> Result<Located<'a>, String> {
        let name = node.text("graph").unwrap_or_default();
        if let Some((name, graph)) = document.subgraphs.get_key_value(name) {
            return Ok(Located { document, subgraph: Some(name), graph });
        }
        match linked_path(document, node).and_then(|path| self.linked.get(&path)) {
            Some(Ok(document)) => Ok(Located::main(document)),
            Some(Err(error)) => Err(format!("cannot read the subgraph {error}")),
            None => Err(crate::support::suggest::unknown(
                "subgraph",
                name,
                document.subgraphs.keys().map(String::as_str),
            )),
        }
    }
}

/// A node's ports and settings, which for a subgraph or code depend on the node itself.
pub fn node_type(document: &Document, node: &Node) -> Result<Arc<NodeType>, String> {
    let generic = library_type(node, &Report::default())?;
    match node.kind.as_str() {
        "subgraph" => {
            // Its ports lie in its own file, so no other is read.
            let own = linked_path(document, node).map(|path| (path.clone(), Document::load(path)));
            let files = Files { root: document, linked: own.into_iter().collect() };
            Ok(Arc::new(files.target(document, node)?.node_type(generic)))
        }
        _ => own_type(generic, node).map(Cow::into_owned),
    }
}

fn library_type(node: &Node, report: &Report) -> Result<&'static Arc<NodeType>, String> {
    nodes::find(&node.kind).ok_or_else(|| {
        let alias_of = nodes::library().iter().find(|known| known.aliases.contains(&node.kind.as_str()));
        match alias_of {
            _ if node.kind.is_empty() => "it has no `type`".to_owned(),
            Some(known) => format!("unknown node type `{}`; did you mean `{}`?", node.kind, known.name),
            None => {
                report.unknown("node type", &node.kind, nodes::library().iter().map(|known| &*known.name))
            }
        }
    })
}

fn own_type<'t>(generic: &'t Arc<NodeType>, node: &Node) -> Result<Cow<'t, Arc<NodeType>>, String> {
    if node.kind == "code" {
        nodes::code::node_type(generic, node).map(|own| Cow::Owned(Arc::new(own)))
    } else {
        Ok(Cow::Borrowed(generic))
    }
}

struct Linker<'d> {
    files: &'d Files<'d>,
    graphs: Vec<Checked<'d>>,
    /// By the graph's address: its graph and its type as a node, or `None` while it is being checked.
    known: FxHashMap<*const Graph, Option<(usize, Arc<NodeType>)>>,
    depth: usize,
}

/// Checks every graph of the document and those they use. Also gives the index of the one to compile.
pub(super) fn check<'d>(
    files: &'d Files,
    subgraph: Option<&str>,
    report: &mut Report,
) -> (Vec<Checked<'d>>, usize) {
    let document = files.root;
    let main = Located::main(document);
    for key in document.unknown.keys() {
        report.add(main.error(None, report.unknown("key", key, Document::KEYS)));
    }
    if !(1e-6..=1e9).contains(&document.size_m) {
        report.add(main.error(None, format!("`size_m` must be from 1e-6 to 1e9, not {}", document.size_m)));
    }
    let mut linker = Linker { files, graphs: Vec::new(), known: FxHashMap::default(), depth: 0 };
    let mut root = linker.add(main, report);
    for (name, graph) in &document.subgraphs {
        let checked = linker.subgraph(Located { document, subgraph: Some(name), graph }, report);
        if let (Ok((index, _)), true) = (checked, subgraph == Some(name)) {
            root = index;
        }
    }
    (linker.graphs, root)
}

impl<'d> Linker<'d> {
    /// Recurses once for each level of subgraphs.
    fn add(&mut self, target: Located<'d>, report: &mut Report) -> usize {
        let mut expanded_nodes = target.graph.nodes.len();
        let mut depth = 0;
        let mut resolve_any = |node: &'d Node, report: &mut Report| {
            let generic = library_type(node, report)?;
            if node.kind != "subgraph" {
                return Ok(Resolved { node_type: own_type(generic, node)?, subgraph: None });
            }
            let (index, node_type) = self.subgraph(self.files.target(target.document, node)?, report)?;
            let inner = &self.graphs[index];
            if inner.depth >= MAX_SUBGRAPH_DEPTH {
                return Err(too_deep());
            }
            if expanded_nodes + inner.expanded_nodes > MAX_NODES {
                return Err(format!("its subgraph takes the graph past the limit of {MAX_NODES} nodes"));
            }
            expanded_nodes += inner.expanded_nodes;
            depth = depth.max(inner.depth + 1);
            Ok(Resolved { node_type: Cow::Owned(node_type), subgraph: Some(index) })
        };
        let mut graph = Checked::new(target, report, |id, node, report| match nodes::find(&node.kind) {
            Some(plain) if node.kind != "subgraph" && node.kind != "code" => {
                Some(Resolved { node_type: Cow::Borrowed(plain), subgraph: None })
            }
            _ => resolve_any(node, report).map_err(|cause| report.add(target.error(Some(id), cause))).ok(),
        });
        (graph.expanded_nodes, graph.depth) = (expanded_nodes, depth);
        graph.has_grids =
            graph.nodes.iter().flat_map(|node| &node.resolved).any(|resolved| match resolved.subgraph {
                Some(inner) => self.graphs[inner].has_grids,
                None => resolved.node_type.inputs.iter().any(|port| port.fills_grid),
            });
        self.graphs.push(graph);
        self.graphs.len() - 1
    }

    fn subgraph(
        &mut self,
        target: Located<'d>,
        report: &mut Report,
    ) -> Result<(usize, Arc<NodeType>), String> {
        let key = std::ptr::from_ref(target.graph);
        if let Some(known) = self.known.get(&key) {
            return known.clone().ok_or_else(|| format!("the subgraph `{}` includes itself", target.name()));
        }
        if self.depth >= MAX_SUBGRAPH_DEPTH {
            return Err(too_deep());
        }
        self.known.insert(key, None);
        self.depth += 1;
        let generic = library_type(&Node::new("subgraph"), report)?;
        let checked = (self.add(target, report), Arc::new(target.node_type(generic)));
        self.depth -= 1;
        self.known.insert(key, Some(checked.clone()));
        Ok(checked)
    }
}

fn too_deep() -> String {
    format!("subgraphs are nested deeper than the limit of {MAX_SUBGRAPH_DEPTH}")
}
