use tideforge::graph::{CommentFrame, Document, Input, Node};
use tideforge::layout::card::Card;
use tideforge::layout::{self, Mode, Types};

/// Each node reads up to two of the 30 before it.
pub fn tangle(count: usize, seed: u64) -> Document {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut document = Document::default();
    for i in 0..count {
        let mut node = Node::new(["add", "multiply", "lerp", "max"][random.usize(..4)]);
        for port in ["a", "b"].into_iter().filter(|_| i > 0) {
            let source = format!("n{}", random.usize(i.saturating_sub(30)..i));
            node.inputs.extend(random.bool().then(|| (port.to_owned(), Input::Wire(source.as_str().into()))));
        }
        document.graph.nodes.insert(format!("n{i}"), node);
    }
    document
}

/// Left, top, right and bottom.
fn bounds(document: &Document, id: &str) -> [f64; 4] {
    let node = &document.graph.nodes[id];
    let ([x, y], [width, height]) = (node.at.unwrap(), Card::of(&Types::new(document).of(node)).size);
    [x, y, x + f64::from(width), y + f64::from(height)]
}

fn assert_no_overlaps(document: &Document) {
    let mut all: Vec<[f64; 4]> = document.graph.nodes.keys().map(|id| bounds(document, id)).collect();
    all.sort_by(|a, b| a[0].total_cmp(&b[0]));
    for (i, a) in all.iter().enumerate() {
        let mut neighbours = all[i + 1..].iter().take_while(|b| b[0] < a[2]);
        assert!(neighbours.all(|b| b[1] >= a[3] || a[1] >= b[3]), "something overlaps {a:?}");
    }
}

fn assert_wires_run_forwards(document: &Document) {
    for (id, node) in &document.graph.nodes {
        assert!(
            node.wires().all(|wire| bounds(document, &wire.node)[2] < bounds(document, id)[0]),
            "into {id}"
        );
    }
}

#[test]
fn every_mode_leaves_no_overlaps_and_runs_left_to_right() {
    for (seed, mode) in [Mode::All, Mode::Unplaced, Mode::Spread].into_iter().cycle().take(12).enumerate() {
        let mut document = tangle(300, seed as u64);
        for (i, node) in document.graph.nodes.values_mut().enumerate().filter(|_| mode == Mode::Spread) {
            node.at = Some([(i % 7) as f64 * 40.0, (i % 11) as f64 * 30.0]);
        }
        layout::arrange(&mut document, mode);
        assert_no_overlaps(&document);
        assert_wires_run_forwards(&document);
    }
}

#[test]
fn a_cycle_of_fifty_thousand_nodes_is_laid_out() {
    let mut document = Document::default();
    for i in 0..50_000 {
        let mut node = Node::new("sin");
        node.inputs.insert("x".into(), Input::Wire(format!("n{}", (i + 1) % 50_000).as_str().into()));
        document.graph.nodes.insert(format!("n{i}"), node);
    }
    layout::arrange(&mut document, Mode::Unplaced);
    assert_no_overlaps(&document);
}

#[test]
fn placed_nodes_stay_put() {
    let mut document = tangle(60, 1);
    layout::arrange(&mut document, Mode::All);
    document.graph.nodes.values_mut().step_by(3).for_each(|node| node.at = None);
    let before = document.clone();
    layout::arrange(&mut document, Mode::Unplaced);
    assert_no_overlaps(&document);
    assert!(
        before.graph.nodes.iter().all(|(id, node)| node.at.is_none() || document.graph.nodes[id] == *node)
    );
}

#[test]
fn frames_wrap_their_own_nodes_and_no_others() {
    let mut document = tangle(40, 2);
    let home = |id: &str| id[1..].parse::<usize>().unwrap() / 10;
    for (id, node) in &mut document.graph.nodes {
        node.at = Some([100.0 * home(id) as f64, 0.0]);
    }
    let frame =
        |i| CommentFrame { at: [100.0 * f64::from(i), 0.0], size: [10.0; 2], ..CommentFrame::default() };
    document.graph.frames = (0..3).map(frame).collect();
    layout::arrange(&mut document, Mode::All);
    assert_no_overlaps(&document);
    for id in document.graph.nodes.keys() {
        let [left, top, right, bottom] = bounds(&document, id);
        for (i, frame) in document.graph.frames.iter().enumerate() {
            assert_eq!([frame.contains([left, top]), frame.contains([right, bottom])], [i == home(id); 2]);
        }
    }
}
