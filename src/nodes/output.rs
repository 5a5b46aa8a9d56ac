//! The nodes that give a graph its shape: its output, subgraphs and reroutes.

use super::build::Signal;
use super::{NodeType, PortKind, SettingKind, node};

pub fn nodes() -> Vec<NodeType> {
    vec![
        node("output", "Output", "What the graph does to the surface. Every graph has exactly one.")
            .aliases(&["main", "master", "material", "result"])
            .input("offset", [0.0; 3], "Moves the surface, in world metres. Floaters and queries follow it.")
            .port("color", PortKind::Free, [0.02, 0.16, 0.28], "Linear light: grey, RGB or RGBA.")
            .input("alpha", 1.0, "Opacity. It multiplies the alpha of an RGBA colour.")
            .range(0.0, 1.0)
            .input("clip", 1.0, "The pixel is dropped where this is below 0.5.")
            .range(0.0, 1.0)
            .input(
                "current",
                [0.0; 2],
                "The flow in world x and z, in metres a second. Flow maps, ripples, foam, floaters and queries \
                 follow it, up and down slopes too.",
            )
            .choice(
                "blend",
                &["alpha", "opaque", "premultiplied", "add", "multiply", "screen"],
                "How the colour is laid over the scene.",
            )
            .choice("cull", &["none", "back", "front"], "Which faces are left out.")
            .setting("depth_write", SettingKind::Flag(true), "Whether near waves hide the ones behind them."),
        node(
            "screen_output",
            "Screen Output",
            "Covers the whole picture, after the water is drawn. Upstream of it, Scene Colour has the water in it, \
             and positions are those of the opaque scene.",
        )
        .aliases(&["post process", "fullscreen", "image effect"])
        .port("color", PortKind::Color(3), super::water::SCENE_COLOR, "What to lay over the picture.")
        .input("alpha", 1.0, "How much of the picture the colour replaces.")
        .range(0.0, 1.0),
        node("reroute", "Reroute", "Passes its input on, to lead a wire around things.")
            .aliases(&["relay", "knot", "dot", "set", "get"])
            .port("x", PortKind::Anything, 0.0, "")
            .output("value", "")
            .build(|n| n.give_signal("value", n.signal("x"))),
        node(
            "subgraph",
            "Subgraph",
            "Uses another graph as a node. Its ports are that graph's `graph_input` and `graph_output` \
             nodes, and it is exported as a WGSL function.",
        )
        .aliases(&["group", "function", "macro"])
        .setting(
            "graph",
            SettingKind::Text(""),
            "One of this file's `subgraphs`, or the path of a `.json` file.",
        ),
        node(
            "graph_input",
            "Subgraph Input",
            "An input of the subgraph that it is in, named by this node's id.",
        )
        .port("value", PortKind::Free, 0.0, "The default. If it is a vector, the input is that wide.")
        .typed_only()
        .choice(
            "kind",
            &["number", "color", "uv", "time", "texture", "matrix"],
            "What it takes. `uv` and `time` default to those.",
        )
        .output("value", "")
        // Inside a `subgraph` node the caller's value is used instead.
        .build(|n| match n.text("kind") {
            "uv" => n.give("value", n.site.uv()),
            "time" => n.give("value", n.site.time()),
            "texture" | "matrix" => n.give_signal("value", Signal::Absent),
            _ => n.give_signal("value", n.signal("value")),
        }),
        node(
            "graph_output",
            "Subgraph Output",
            "An output of the subgraph that it is in, named by this node's id.",
        )
        .port("value", PortKind::Anything, 0.0, ""),
    ]
}
