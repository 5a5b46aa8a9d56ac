//! Making vectors, taking them apart and measuring them.

use super::build::Signal;
use super::definition::{NodeType, PortKind, node};

const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

fn vector<const N: usize>(name: &'static str, title: &'static str) -> NodeType {
    let start = node(name, title, "Makes a vector from single numbers.").aliases(&["combine", "make"]);
    let with_ports = COMPONENTS[..N].iter().fold(start, |node, component| node.input(component, 0.0, ""));
    with_ports.value(|n| n.b.compose(&n.inputs::<N>()))
}

pub fn nodes() -> Vec<NodeType> {
    let split = node("split", "Split", "Takes a vector apart. A single number comes out of all four.")
        .aliases(&["separate", "break", "channels"])
        .port("x", PortKind::Free, 0.0, "");
    vec![
        vector::<2>("vec2", "Vector 2"),
        vector::<3>("vec3", "Vector 3"),
        vector::<4>("vec4", "Vector 4"),
        COMPONENTS.iter().fold(split, |node, component| node.output(*component, "")).build(|n| {
            let [vector] = n.inputs();
            for index in 0..4 {
                let exists = vector.width() == 1 || index < vector.width();
                n.give_signal(if exists { Signal::Numbers(vector.at(index).value) } else { Signal::Absent });
            }
        }),
        node("dot", "Dot Product", "The sum of the products of the components.")
            .matched("a", 0.0, "")
            .matched("b", 0.0, "")
            .value(|n| n.get("a").dot(n.get("b"))),
        node("cross", "Cross Product", "The vector at right angles to `a` and `b`, by the right-hand rule.")
            .input("a", [1.0, 0.0, 0.0], "")
            .input("b", [0.0, 1.0, 0.0], "")
            .value(|n| n.get("a").cross(n.get("b"))),
        node("length", "Length", "How long a vector is.")
            .aliases(&["magnitude"])
            .matched("x", 0.0, "")
            .value(|n| n.get("x").length()),
        node("normalize", "Normalize", "The same direction, with length 1. Zero stays zero.")
            .matched("x", [0.0, 1.0, 0.0], "")
            .value(|n| n.get("x").normalize()),
    ]
}
