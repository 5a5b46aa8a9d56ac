//! Constants, parameters, time and the surface itself.

use std::f64::consts;

use super::normals::surface_frame;
use super::{NodeType, PortKind, SettingKind, node};
use crate::ir::Input;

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
            .rgba(|n| n.get("value")),
        node("time", "Time", "Seconds since the start. Scaled, shifted, stepped or wrapped, it stays smooth for ever.")
            .aliases(&["clock"])
            .output("seconds", "")
            .build(|n| n.give("seconds", n.site.time())),
        node("uv", "UV", "Texture coordinates, with (0, 0) at the top left. On water they run from 0 to 1 over `size_m`.")
            .aliases(&["texcoord"])
            .output("uv", "")
            .build(|n| n.give("uv", n.site.uv())),
        node("position", "Position", "Where this point is in the world. Upstream of `offset` it has not moved yet.")
            .aliases(&["world position", "fragment position"])
            .output("position", "In metres.")
            .output("rest", "Where it would be with no offset.")
            .output("rest_xz", "The same, seen from above.")
            .output("offset", "How far the waves have moved it.")
            .build(|n| {
                let rest = n.site.rest_position();
                outputs!(n, position = n.site.position(), rest, rest_xz = rest.pick("xz"), offset = n.site.offset());
            }),
        node("normal", "Normal", "The way the surface faces. It is derived from `offset`, and upstream of that it is the rest normal.")
            .aliases(&["normal vector", "world normal"])
            .output("normal", "A unit vector in world space.")
            .output("rest", "The same with no offset.")
            .build(|n| outputs!(n, normal = n.site.normal(), rest = n.site.rest_normal())),
        node("tangent", "Tangent", "The directions across and up a texture that lies on the surface, in world space.")
            .aliases(&["bitangent", "binormal", "tbn"])
            .normal()
            .output("tangent", "Towards the right of the picture: rising U.")
            .output("bitangent", "Towards the top of the picture: falling V.")
            .build(|n| {
                let [tangent, bitangent, _] = surface_frame(n.site, n.get("normal"));
                outputs!(n, tangent, bitangent);
            }),
        node("vertex_color", "Vertex Colour", "The colour painted on a mesh's vertices. Level water is white.")
            .aliases(&["vertex color"])
            .rgba(|n| n.site.vertex_color()),
        node("object", "Object", "Where the host has placed the mesh.")
            .aliases(&["object position", "object scale", "origin", "pivot"])
            .output("position", "Its origin in the world. For water, y is the level.")
            .output("scale", "How much it is stretched along each of its own axes.")
            .build(|n| {
                let [x, y, z, origin] = n.site.matrix(Input::WorldFromModel).map(|column| column.pick("xyz"));
                outputs!(n, position = origin, scale = n.b.compose(&[x.length(), y.length(), z.length()]));
            }),
        node("footprint", "Footprint", "The size of the smallest detail that can show here. Fade out whatever is finer.")
            .aliases(&["pixel size", "lod"])
            .output("size_m", "A pixel when shading, a mesh cell when displacing, and 0 in a query.")
            .build(|n| n.give("size_m", n.site.footprint_m())),
        node("math_constant", "Maths Constant", "A well-known number.")
            .aliases(&["pi", "tau", "e", "phi", "root2"])
            .choice("name", &["pi", "tau", "e", "phi", "sqrt2"], "`tau` is a whole turn, and `phi` the golden ratio.")
            .value(|n| {
                n.b.float(match n.text("name") {
                    "tau" => consts::TAU,
                    "e" => consts::E,
                    "phi" => consts::GOLDEN_RATIO,
                    "sqrt2" => consts::SQRT_2,
                    _ => consts::PI,
                })
            }),
    ]
}
