//! Taking nodes out of a graph and putting them into another: the clipboard, and new subgraphs.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Document, Graph, Input, MAX_COORDINATE, Node, Wire};
use super::edit::{Ids, free_name, without_number};
use super::kind;

impl Graph {
    /// A copy of some nodes. Their wires to other nodes are still there.
    pub fn part(&self, ids: &Ids) -> Self {
        let copy = |id: &String| Some((id.clone(), self.nodes.get(id)?.clone()));
        Self { nodes: ids.iter().filter_map(copy).collect(), frames: Vec::new() }
    }

    /// The least x and y of any node or frame.
    pub fn top_left(&self) -> [f64; 2] {
        let corners = self.nodes.values().filter_map(|node| node.at).chain(self.frames.iter().map(|f| f.at));
        corners.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])]).unwrap_or_default()
    }

    /// Moves every node and frame together, so that [`Self::top_left`] is `corner`.
    pub fn move_to(&mut self, corner: [f64; 2]) {
        let old = self.top_left();
        let nodes = self.nodes.values_mut().filter_map(|node| node.at.as_mut());
        for at in nodes.chain(self.frames.iter_mut().map(|frame| &mut frame.at)) {
            let moved = [0, 1].map(|axis| (at[axis] - old[axis] + corner[axis]).round());
            *at = moved.map(|axis| axis.clamp(-MAX_COORDINATE, MAX_COORDINATE));
        }
    }

    /// A node outside `ids` that lies on a path from one of them to another.
    fn node_between<'g>(&'g self, ids: &Ids) -> Option<&'g str> {
        let sources = |id: &str| self.nodes.get(id).into_iter().flat_map(Node::wires).map(|wire| &wire.node);
        let mut pending: Vec<_> =
            ids.iter().flat_map(|id| sources(id)).filter(|id| !ids.contains(*id)).collect();
        let mut seen = std::collections::BTreeSet::new();
        while let Some(id) = pending.pop() {
            if sources(id).any(|source| ids.contains(source)) {
                return Some(id);
            }
            pending.extend(sources(id).filter(|source| seen.insert(*source)));
        }
        None
    }
}

impl Document {
    /// A document of its own for `graph`, with the subgraphs of this one that it uses.
    pub fn excerpt(&self, graph: Graph) -> Self {
        let mut subgraphs = BTreeMap::new();
        let mut pending = vec![&graph];
        while let Some(user) = pending.pop() {
            for (name, used) in
                user.nodes.values().filter_map(|n| self.subgraphs.get_key_value(n.subgraph()?))
            {
                if !subgraphs.contains_key(name) {
                    subgraphs.insert(name.clone(), used.clone());
                    pending.push(used);
                }
            }
        }
        Self { graph, subgraphs, size_m: self.size_m, folder: self.folder.clone(), ..Self::default() }
    }

    /// Adds an excerpt's nodes, frames and subgraphs, renaming those that clash. Gives the nodes' new ids.
    pub fn insert(&mut self, scope: Option<&str>, mut excerpt: Self) -> Ids {
        // Renaming one changes those that use it, which may then clash in turn.
        let clash = |excerpt: &Self| {
            let differs =
                |(name, graph): &(&String, &Graph)| self.subgraphs.get(*name).is_some_and(|g| g != *graph);
            excerpt.subgraphs.iter().find(differs).map(|(name, _)| name.clone())
        };
        while let Some(name) = clash(&excerpt) {
            let is_taken =
                |name: &str| self.subgraphs.contains_key(name) || excerpt.subgraphs.contains_key(name);
            let free = free_name(&name, &mut 0, is_taken);
            excerpt.rename_subgraph(&name, &free).ok();
        }
        self.subgraphs.append(&mut excerpt.subgraphs);

        let graph = self.graph_in_mut(scope);
        let mut numbers: FxHashMap<&str, usize> = FxHashMap::default();
        let mut taken: FxHashSet<Cow<str>> = graph.nodes.keys().map(Cow::from).collect();
        let (old_ids, nodes): (Vec<String>, Vec<Node>) = excerpt.graph.nodes.into_iter().unzip();
        let mut new_ids: FxHashMap<&str, String> = FxHashMap::default();
        for id in &old_ids {
            let new_id =
                free_name(id, numbers.entry(without_number(id)).or_default(), |id| taken.contains(id));
            taken.insert(new_id.clone().into());
            new_ids.insert(id, new_id);
        }
        let rename = |(id, mut node): (&String, Node)| {
            node.retain_wires(|wire| {
                new_ids.get(&*wire.node).into_iter().for_each(|id| wire.node.clone_from(id));
                true
            });
            (new_ids[&**id].clone(), node)
        };
        let mut added: BTreeMap<String, Node> = old_ids.iter().zip(nodes).map(rename).collect();
        let ids = added.keys().cloned().collect();
        graph.nodes.append(&mut added);
        graph.frames.append(&mut excerpt.graph.frames);
        ids
    }

    /// Moves nodes into a new subgraph, and gives the id of the node that takes their place.
    /// `input_for` makes the `graph_input` node for a wire that comes in. Parameters stay outside.
    pub fn collapse(
        &mut self,
        scope: Option<&str>,
        ids: &Ids,
        input_for: impl Fn(&Wire) -> Node,
    ) -> Result<String, String> {
        let name = free_name("group", &mut 0, |name| self.subgraphs.contains_key(name));
        let outer = self.graph_in_mut(scope);
        let mut inner = outer.part(ids);
        inner.nodes.retain(|_, node| !kind::is_output(&node.kind) && !kind::is_named(&node.kind));
        let ids: Ids = inner.nodes.keys().cloned().collect();
        if ids.is_empty() {
            return Err("Select some nodes first. Parameters and outputs stay outside a subgraph.".to_owned());
        }
        if let Some(between) = outer.node_between(&ids) {
            return Err(format!("`{between}` lies between the selected nodes, so select it too."));
        }
        let [left, top] = inner.top_left();
        let right = inner.nodes.values().filter_map(|node| Some(node.at?[0])).fold(left, f64::max);
        // It takes the place of one of its nodes, since the space between them may be another's.
        let off_middle = |at: &[f64; 2]| (at[0] - (left + right) / 2.0).hypot(at[1] - top);
        let places = inner.nodes.values().filter_map(|node| node.at);
        let at = places.min_by(|a, b| off_middle(a).total_cmp(&off_middle(b))).or(Some([left, top]));
        let mut user = Node { at, ..Node::new(kind::SUBGRAPH) };
        user.settings.insert("graph".to_owned(), name.as_str().into());
        outer.nodes.retain(|id, _| !ids.contains(id));

        // Ports go in a column on either side, one for each wire that crosses.
        let column = |x: f64| {
            let (mut ports, mut numbers) = (FxHashMap::<Wire, String>::default(), FxHashMap::default());
            move |inner: &mut Graph, wire: &Wire, wanted: &str, node: Node| {
                let at = Some([x, top + 110.0 * ports.len() as f64]);
                let add = || {
                    let number = numbers.entry(without_number(wanted).to_owned()).or_default();
                    let id = free_name(&wanted.replace('.', "_"), number, |id| inner.nodes.contains_key(id));
                    inner.add(&id, Node { at, ..node })
                };
                ports.entry(wire.clone()).or_insert_with(add).clone()
            }
        };
        let (mut add_input, mut add_result) = (column(left - 220.0), column(right + 320.0));
        let incoming: Vec<Wire> =
            inner.nodes.values().flat_map(Node::wires).filter(|w| !ids.contains(&w.node)).cloned().collect();
        let mut inputs = BTreeMap::new();
        for wire in incoming {
            let port = add_input(&mut inner, &wire, &wire.to_string(), input_for(&wire));
            inputs.insert(wire.to_string(), port.clone());
            user.inputs.insert(port, Input::Wire(wire));
        }
        inner.retain_wires(|wire| {
            inputs.get(&wire.to_string()).into_iter().for_each(|port| *wire = port.as_str().into());
            true
        });

        let read: Ids = inner.nodes.values().flat_map(Node::wires).map(|wire| wire.node.clone()).collect();
        let mut add_output = |wire: &Wire| {
            let mut node = Node::new(kind::GRAPH_OUTPUT);
            node.inputs.insert("value".to_owned(), Input::Wire(wire.clone()));
            add_result(&mut inner, wire, "result", node)
        };
        let user_id = outer.add(&name, user);
        let mut has_output = false;
        for (_, node) in outer.nodes.iter_mut().filter(|(id, _)| **id != user_id) {
            node.retain_wires(|wire| {
                if ids.contains(&wire.node) {
                    *wire = Wire { node: user_id.clone(), port: Some(add_output(wire)) };
                    has_output = true;
                }
                true
            });
        }
        if !has_output {
            ids.difference(&read).for_each(|end| drop(add_output(&end.as_str().into())));
        }
        self.subgraphs.insert(name, inner);
        Ok(user_id)
    }
}
