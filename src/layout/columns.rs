//! Placing nodes on the canvas in columns, from left to right.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::graph::{CommentFrame, Graph, Input, MAX_COORDINATE, Node};

/// Between columns, and between the nodes of one column.
const GAP: [f64; 2] = [60.0, 20.0];
const FRAME_MARGIN: f64 = 20.0;
pub const FRAME_TITLE_HEIGHT: f64 = 34.0;
pub const TEXT_LINE_HEIGHT: f64 = 15.0;

/// Which nodes to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Every node. Those whose corner is in a frame stay together, and the frame wraps them.
    All,
    /// Only the nodes without a position.
    Unplaced,
    /// Keeps the arrangement, but pushes nodes right and down until none overlap and wires run forwards.
    Spread,
}

/// What the layout needs to know of a node.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    pub size: [f64; 2],
    /// How far below the top each input is, by name.
    pub inputs: Vec<(String, f64)>,
    pub first_output_y: f64,
}

/// The room that a comment or a frame's text takes when it is wrapped to `width`.
pub fn text_height(text: &str, width: f64) -> f64 {
    let line_width = |line: &str| line.chars().map(|c| if c.is_ascii() { 6.2 } else { 12.0 }).sum::<f64>();
    text.lines().map(|line| (line_width(line) / width.max(1.0)).ceil().max(1.0) * TEXT_LINE_HEIGHT).sum()
}

impl CommentFrame {
    pub fn contains(&self, point: [f64; 2]) -> bool {
        (0..2).all(|axis| (self.at[axis]..=self.at[axis] + self.size[axis]).contains(&point[axis]))
    }

    fn area(&self) -> f64 {
        self.size[0] * self.size[1]
    }

    /// Moves and sizes the frame to hold a box, with its title and text above that.
    pub fn wrap(&mut self, min: [f64; 2], max: [f64; 2]) {
        let width = (max[0] - min[0]).max(self.title.chars().count() as f64 * 9.0);
        let width = width.max((self.text.len() as f64 * 2.0).min(260.0));
        let heading = FRAME_TITLE_HEIGHT + text_height(&self.text, width) + 8.0;
        self.at = [min[0] - FRAME_MARGIN, min[1] - heading].map(f64::round);
        self.size = [width + 2.0 * FRAME_MARGIN, max[1] - min[1] + heading + FRAME_MARGIN].map(f64::round);
    }
}

/// A node with its comment, or a frame with all that is in it.
#[derive(Clone, Copy, Default)]
struct Block {
    at: [f64; 2],
    size: [f64; 2],
}

/// A wire between blocks, with how far below each one's top it ends.
#[derive(Clone, Copy)]
struct Link {
    from: usize,
    to: usize,
    from_y: f64,
    to_y: f64,
}

/// Lays a graph out, given the footprints of its nodes in their order.
pub fn arrange(graph: &mut Graph, mode: Mode, footprints: &[Rc<Footprint>]) {
    let placed: Vec<bool> = graph.nodes.values().map(|node| node.at.is_some()).collect();
    let comment_height = |(node, own): (&Node, &Rc<Footprint>)| text_height(&node.comment, own.size[0]);
    let above: Vec<f64> = graph.nodes.values().zip(footprints).map(comment_height).collect();
    let mut blocks = Vec::with_capacity(placed.len());
    let mut links = Vec::new();
    let index: FxHashMap<&str, usize> = graph.nodes.keys().map(String::as_str).zip(0..).collect();
    for (to, node) in graph.nodes.values().enumerate() {
        let [x, y] = node.at.unwrap_or_default().map(|at| at.clamp(-MAX_COORDINATE, MAX_COORDINATE));
        let [width, height] = footprints[to].size;
        blocks.push(Block { at: [x, y - above[to]], size: [width, height + above[to]] });
        for (port, input) in &node.inputs {
            let Input::Wire(wire) = input else { continue };
            let Some(&from) = index.get(wire.node.as_str()) else { continue };
            let to_y = footprints[to].inputs.iter().find(|(name, _)| name == port).map_or(0.0, |(_, y)| *y);
            let from_y = footprints[from].first_output_y + above[from];
            links.push(Link { from, to, from_y, to_y: to_y + above[to] });
        }
    }
    let mut homes: Vec<Option<usize>> =
        graph.nodes.values().map(|node| smallest_frame(&graph.frames, node.at?, 0.0)).collect();
    let frames = &graph.frames;
    homes.extend(frames.iter().map(|frame| smallest_frame(frames, frame.at, frame.area())));
    blocks.extend(frames.iter().map(|frame| Block { at: frame.at, size: frame.size }));

    let mut canvas = Canvas { blocks, links, homes, frames: &mut graph.frames };
    match mode {
        Mode::All => canvas.arrange_all(),
        Mode::Unplaced => canvas.place_below(&placed),
        Mode::Spread => {
            canvas.place_below(&placed);
            canvas.spread();
        }
    }
    for (i, node) in graph.nodes.values_mut().enumerate() {
        if mode != Mode::Unplaced || !placed[i] {
            let [x, y] = canvas.blocks[i].at;
            node.at = Some([x.round(), (y + above[i]).round()]);
        }
    }
}

fn smallest_frame(frames: &[CommentFrame], point: [f64; 2], larger_than: f64) -> Option<usize> {
    let holds = |&i: &usize| frames[i].contains(point) && frames[i].area() > larger_than;
    (0..frames.len()).filter(holds).min_by(|&a, &b| frames[a].area().total_cmp(&frames[b].area()))
}

struct Canvas<'g> {
    /// The nodes, then the frames.
    blocks: Vec<Block>,
    links: Vec<Link>,
    /// The frame that each block is directly in.
    homes: Vec<Option<usize>>,
    frames: &'g mut [CommentFrame],
}

impl Canvas<'_> {
    fn node_count(&self) -> usize {
        self.blocks.len() - self.frames.len()
    }

    /// Each frame with the blocks directly in it, inner frames first, and last the blocks in none.
    fn groups(&self) -> Vec<(Option<usize>, Vec<usize>)> {
        let mut groups: Vec<_> =
            (0..self.frames.len()).map(Some).chain([None]).map(|i| (i, vec![])).collect();
        for (block, home) in self.homes.iter().enumerate() {
            groups[home.unwrap_or(self.frames.len())].1.push(block);
        }
        let area = |frame: Option<usize>| frame.map_or(f64::INFINITY, |i| self.frames[i].area());
        groups.sort_by(|a, b| area(a.0).total_cmp(&area(b.0)));
        groups
    }

    fn bounds(&self, members: impl IntoIterator<Item = usize>) -> Option<([f64; 2], [f64; 2])> {
        let corners = |Block { at, size }: Block| (at, [at[0] + size[0], at[1] + size[1]]);
        members.into_iter().map(|i| corners(self.blocks[i])).reduce(|(min, max), (low, high)| {
            ([min[0].min(low[0]), min[1].min(low[1])], [max[0].max(high[0]), max[1].max(high[1])])
        })
    }

    fn wrap(&mut self, frame: usize, members: &[usize]) {
        if let Some((min, max)) = self.bounds(members.iter().copied()) {
            self.frames[frame].wrap(min, max);
            let block = self.node_count() + frame;
            self.blocks[block] = Block { at: self.frames[frame].at, size: self.frames[frame].size };
        }
    }

    /// Lays out the inside of each frame, and then the frame as one block among its neighbours.
    fn arrange_all(&mut self) {
        let (groups, first_frame) = (self.groups(), self.node_count());
        for (frame, members) in &groups {
            self.arrange_in_columns(members);
            let Some(frame) = *frame else { continue };
            self.wrap(frame, members);
            // From here on, members are placed relative to their frame, and their wires are its wires.
            let origin = self.blocks[first_frame + frame].at;
            members.iter().for_each(|&member| self.shift(member, origin.map(|at| -at)));
            for link in &mut self.links {
                for (end, y) in [(&mut link.from, &mut link.from_y), (&mut link.to, &mut link.to_y)] {
                    if self.homes[*end] == Some(frame) {
                        (*y, *end) = (*y + self.blocks[*end].at[1], first_frame + frame);
                    }
                }
            }
        }
        for (frame, members) in groups.iter().rev() {
            let Some(frame) = *frame else { continue };
            let origin = self.blocks[first_frame + frame].at.map(f64::round);
            self.frames[frame].at = origin;
            members.iter().for_each(|&member| self.shift(member, origin));
        }
    }

    fn shift(&mut self, block: usize, by: [f64; 2]) {
        (0..2).for_each(|axis| self.blocks[block].at[axis] += by[axis]);
    }

    fn place_below(&mut self, placed: &[bool]) {
        let is_placed = |&i: &usize| placed.get(i).is_none_or(|&placed| placed);
        let (old, new): (Vec<usize>, Vec<usize>) = (0..self.blocks.len()).partition(is_placed);
        self.arrange_in_columns(&new);
        if let Some((min, max)) = self.bounds(old) {
            new.iter().for_each(|&block| self.shift(block, [min[0], max[1] + 2.0 * GAP[1]]));
        }
    }

    /// The links among `members`, renumbered by place in that list.
    fn links_among(&self, members: &[usize]) -> Vec<Link> {
        let local: FxHashMap<usize, usize> = members.iter().copied().zip(0..).collect();
        let renumber =
            |link: &Link| Some(Link { from: *local.get(&link.from)?, to: *local.get(&link.to)?, ..*link });
        self.links.iter().filter(|link| link.from != link.to).filter_map(renumber).collect()
    }

    /// Puts each block one column left of its first reader, level with the ports it is wired to.
    fn arrange_in_columns(&mut self, members: &[usize]) {
        let flow = Flow::new(members.len(), self.links_among(members));
        let mut blocks: Vec<Block> =
            members.iter().map(|&i| Block { at: [0.0; 2], ..self.blocks[i] }).collect();
        let mut column_of = vec![0; members.len()];
        let mut columns: Vec<Vec<usize>> = Vec::new();
        for &block in flow.order.iter().rev() {
            let column = flow.outgoing[block].iter().map(|link| column_of[link.to] + 1).max().unwrap_or(0);
            column_of[block] = column;
            columns.resize_with(columns.len().max(column + 1), Vec::new);
            columns[column].push(block);
        }
        let mut right = 0.0;
        for column in &mut columns {
            column.reverse();
            column.iter().for_each(|&block| blocks[block].at[0] = right - blocks[block].size[0]);
            right -= column.iter().map(|&block| blocks[block].size[0]).fold(0.0, f64::max) + GAP[0];
        }
        for pass in 0..3 {
            for column in &columns {
                let wanted = |&block: &usize| {
                    let readers = flow.outgoing[block].iter().map(|l| blocks[l.to].at[1] + l.to_y - l.from_y);
                    let sources =
                        flow.incoming[block].iter().map(|l| blocks[l.from].at[1] + l.from_y - l.to_y);
                    let tops: Vec<f64> = readers.chain(sources.filter(|_| pass == 1)).collect();
                    let mean = tops.iter().sum::<f64>() / tops.len() as f64;
                    (block, if tops.is_empty() { blocks[block].at[1] } else { mean })
                };
                let mut column: Vec<(usize, f64)> = column.iter().map(wanted).collect();
                let middle = |&(block, top): &(usize, f64)| match flow.outgoing[block].first() {
                    Some(link) => top + link.from_y,
                    None => top,
                };
                column.sort_by(|a, b| middle(a).total_cmp(&middle(b)));
                stack(&column, &mut blocks);
            }
        }
        members.iter().zip(blocks).for_each(|(&member, block)| self.blocks[member] = block);
        if let Some((min, _)) = self.bounds(members.iter().copied()) {
            members.iter().for_each(|&member| self.shift(member, min.map(|at| -at)));
        }
    }

    fn spread(&mut self) {
        const STRIP: f64 = 20.0;
        let mut nodes: Vec<usize> = (0..self.node_count()).collect();
        let flow = Flow::new(nodes.len(), self.links_among(&nodes));
        for &node in &flow.order {
            for link in &flow.incoming[node] {
                let Block { at, size } = self.blocks[link.from];
                self.blocks[node].at[0] = self.blocks[node].at[0].max(at[0] + size[0] + GAP[0] / 2.0);
            }
        }
        // From the top down, each node comes to rest below whatever is already in its vertical strips.
        nodes.sort_by(|&a, &b| self.blocks[a].at[1].total_cmp(&self.blocks[b].at[1]));
        let mut floors: FxHashMap<i64, f64> = FxHashMap::default();
        for node in nodes {
            let Block { at, size } = &mut self.blocks[node];
            let strips = (at[0] / STRIP).floor() as i64..=((at[0] + size[0] + 1.0) / STRIP).floor() as i64;
            at[1] = strips.clone().filter_map(|strip| floors.get(&strip)).fold(at[1], |top, y| top.max(*y));
            floors.extend(strips.map(|strip| (strip, at[1] + size[1] + GAP[1])));
        }
        for (frame, members) in self.groups() {
            frame.into_iter().for_each(|frame| self.wrap(frame, &members));
        }
    }
}

/// Stacks blocks in order, as near their wanted tops as they can be, by pooling those that collide.
fn stack(wanted: &[(usize, f64)], blocks: &mut [Block]) {
    // Measured from where a tight stack would put it, no top may be less than the one before.
    let mut tight_tops = Vec::with_capacity(wanted.len());
    let mut pools: Vec<(f64, usize)> = Vec::new();
    let mut tight_top = 0.0;
    for &(block, top) in wanted {
        let (mut sum, mut count) = (top - tight_top, 1);
        while let Some((other, size)) = pools.pop_if(|last| last.0 / last.1 as f64 > sum / count as f64) {
            (sum, count) = (sum + other, count + size);
        }
        pools.push((sum, count));
        tight_tops.push(tight_top);
        tight_top += blocks[block].size[1] + GAP[1];
    }
    let shifts = pools.iter().flat_map(|&(sum, count)| std::iter::repeat_n(sum / count as f64, count));
    for ((&(block, _), tight_top), shift) in wanted.iter().zip(tight_tops).zip(shifts) {
        blocks[block].at[1] = tight_top + shift;
    }
}

/// Links without those that close a cycle.
struct Flow {
    /// Sources before their readers.
    order: Vec<usize>,
    incoming: Vec<Vec<Link>>,
    outgoing: Vec<Vec<Link>>,
}

impl Flow {
    fn new(count: usize, mut links: Vec<Link>) -> Self {
        links.sort_by(|a, b| b.to_y.total_cmp(&a.to_y));
        let mut unvisited = vec![Vec::new(); count];
        let mut is_read = vec![false; count];
        for link in &links {
            unvisited[link.to].push(link.from);
            is_read[link.from] = true;
        }
        let mut roots: Vec<usize> = (0..count).collect();
        roots.sort_by_key(|&root| (is_read[root], unvisited[root].is_empty()));
        let (mut order, mut rank, mut seen) = (Vec::new(), vec![0; count], vec![false; count]);
        for root in roots {
            let mut path = Vec::from_iter((!std::mem::replace(&mut seen[root], true)).then_some(root));
            while let Some(&block) = path.last() {
                match unvisited[block].pop() {
                    Some(from) => path.extend((!std::mem::replace(&mut seen[from], true)).then_some(from)),
                    None => {
                        rank[block] = order.len();
                        order.extend(path.pop());
                    }
                }
            }
        }
        let (mut incoming, mut outgoing) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for link in links.into_iter().filter(|link| rank[link.from] < rank[link.to]) {
            incoming[link.to].push(link);
            outgoing[link.from].push(link);
        }
        Self { order, incoming, outgoing }
    }
}
