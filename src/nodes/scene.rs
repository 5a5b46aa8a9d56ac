//! What lies behind and around the water.

use super::definition::{Fallback, NodeType, PortKind, node};
use crate::ir::{Fetch, SceneRead};

pub fn nodes() -> Vec<NodeType> {
    let read = |name, title, doc, read: SceneRead| {
        node(name, title, doc)
            .port("screen_uv", PortKind::Width(2), Fallback::SCREEN_UV, "Where on the screen to look.")
            .value(move |n| n.b.fetch(Fetch::Scene(read), &[n.get("screen_uv")]))
    };
    vec![
        node("depth_fade", "Depth Fade", "0 where the water meets something, rising to 1 as it gets deeper.")
            .aliases(&["depth blend", "soft particle", "shore", "proximity fade"])
            .input("distance_m", 1.0, "The depth at which it reaches 1.")
            .range(0.0, 10.0)
            .choice(
                "measure",
                &["vertical", "ray"],
                "Straight down, so that shores stay put, or along the line of sight.",
            )
            .output("fade", "From 0 to 1.")
            .output("depth_m", "The depth itself.")
            .build(|n| {
                let behind =
                    n.b.fetch(Fetch::Scene(SceneRead::Position), &[n.site.screen_uv()]).named("behind");
                let up =
                    if n.text("measure") == "ray" { n.site.view_direction() } else { n.site.rest_normal() };
                let depth_m = (n.site.position() - behind).dot(up).abs();
                n.give([(depth_m / n.get("distance_m").max(1e-6)).saturate(), depth_m]);
            }),
        read("scene_color", "Scene Colour", "The scene as drawn before the water.", SceneRead::Color),
        read(
            "scene_normal",
            "Scene Normal",
            "The world normal of what is behind the water.",
            SceneRead::Normal,
        ),
    ]
}
