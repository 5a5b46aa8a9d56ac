//! Moving and bending texture coordinates.

use super::definition::{NodeType, node};

pub fn nodes() -> Vec<NodeType> {
    vec![
        node("uv_flip", "UV Flip", "Mirrors UVs about the middle, as for a reflection.")
            .aliases(&["mirror"])
            .uv()
            .choice("axis", &["v", "u", "both"], "What is flipped.")
            .output("uv", "")
            .build(|n| {
                let flipped = [n.text("axis") != "v", n.text("axis") != "u"].map(f64::from);
                n.give([n.get("uv") * flipped.map(|flip| 1.0 - 2.0 * flip) + flipped]);
            }),
        node("panner", "Panner", "Tiles UVs and scrolls them with time.")
            .aliases(&["scroll", "pan", "tiling and offset"])
            .uv()
            .input("tiling", [1.0, 1.0], "How many times the picture repeats.")
            .input("speed", [0.1, 0.0], "In tiles a second.")
            .time()
            .output("uv", "")
            .build(|n| {
                let [uv, tiling, speed, time] = n.inputs();
                n.give([uv * tiling + time * speed]);
            }),
    ]
}
