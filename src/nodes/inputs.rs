//! Constants, parameters, time and the surface itself.

use super::definition::{NodeType, PortKind, SettingKind, node};

pub fn nodes() -> Vec<NodeType> {
    vec![
        node("parameter", "Parameter", "A value that a game can change while it runs. The node's id is its name.")
            .aliases(&["property", "uniform", "slider", "toggle"])
            .port("value", PortKind::Free, 0.0, "The default.")
            .typed_only()
            .choice("kind", &["number", "color", "toggle"], "A colour is picked and stored as sRGB. A toggle is 0 or 1.")
            .setting("min", SettingKind::Number, "The low end of its slider.")
            .setting("max", SettingKind::Number, "The high end of its slider.")
            .value(|n| n.get("value")),
        node("constant", "Constant", "One to four fixed numbers.")
            .aliases(&["float", "value", "number", "scalar"])
            .port("value", PortKind::Free, 1.0, "")
            .typed_only()
            .value(|n| n.get("value")),
        node("color", "Colour", "A fixed colour, picked as sRGB and passed on as linear light.")
            .aliases(&["color", "rgb", "tint"])
            .color("value", [1.0; 4], "")
            .typed_only()
            .output("rgb", "")
            .output("alpha", "")
            .output("rgba", "")
            .build(|n| {
                let [rgba] = n.inputs();
                n.give([rgba.pick("xyz"), rgba.w(), rgba]);
            }),
        node("time", "Time", "Seconds since the start. Scaled, shifted and fed to anything that repeats, it stays smooth for ever.")
            .aliases(&["clock"])
            .output("seconds", "")
            .build(|n| n.give([n.site.time()])),
        node("uv", "UV", "Texture coordinates, with (0, 0) at the top left. On water they run from 0 to 1 over `size_m`.")
            .aliases(&["texcoord"])
            .output("uv", "")
            .build(|n| n.give([n.site.uv()])),
        node("position", "Position", "Where this point is in the world. Upstream of `offset` it has not moved yet.")
            .aliases(&["world position", "fragment position"])
            .output("position", "In metres.")
            .output("rest", "Where it would be with no offset.")
            .output("rest_xz", "The same, seen from above.")
            .output("offset", "How far the waves have moved it.")
            .build(|n| {
                let rest = n.site.rest_position();
                n.give([n.site.position(), rest, rest.pick("xz"), n.site.offset()]);
            }),
        node("normal", "Normal", "The way the surface faces. It is derived from `offset`, and upstream of that it is the rest normal.")
            .aliases(&["normal vector", "world normal"])
            .output("normal", "A unit vector in world space.")
            .output("rest", "The same with no offset.")
            .build(|n| n.give([n.site.normal(), n.site.rest_normal()])),
    ]
}
