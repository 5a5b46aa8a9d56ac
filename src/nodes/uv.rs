//! Moving and bending texture coordinates.

use std::f64::consts::{PI, TAU};

use super::normals::surface_frame;
use super::uv_slopes::{function_behind, picture_axes};
use super::{Fallback, NodeType, PortKind, SettingKind, node};
use crate::ir::jump::{self, modulo};
use crate::ir::{Expr, Op};

/// Turns a point from the first axis towards the second: clockwise, in a picture.
pub(super) fn turned<'a>(point: Expr<'a>, angle: Expr<'a>) -> Expr<'a> {
    point * angle.cos().named("cosine") + point.pick("yx") * (angle.sin() * [-1.0, 1.0]).named("sines")
}

/// The U and V of a direction in an equirectangular picture.
pub(super) fn panorama_uv(direction: Expr) -> [Expr; 2] {
    [direction.x().atan2(-direction.z()) / TAU + 0.5, direction.pick("xz").length().atan2(direction.y()) / PI]
}

/// The function that places a point of one picture on a flipbook's sheet.
const ON_SHEET: &str = "on_sheet";

/// If these UVs come straight from a flipbook, the top left and bottom right corners of its frame.
pub(super) fn flipbook_frame(uv: Expr) -> Option<[Expr; 2]> {
    let [cell, cells] = {
        let (program, mut value) = (uv.builder.program(), uv.value);
        while let Op::Argument { .. } = program.op(value) {
            value = program.operands(value)[0];
        }
        let arguments = function_behind(&program, value)
            .filter(|(function, _)| function.name == ON_SHEET)
            .map(|_| program.operands(program.operands(value)[0]))?;
        let &[_, cell, cells] = arguments else { return None };
        [cell, cells].map(|value| uv.builder.expr(value))
    };
    Some([cell / cells, (cell + 1.0) / cells])
}

pub fn nodes() -> Vec<NodeType> {
    vec![
        node("uv_flip", "UV Flip", "Mirrors UVs about the middle, as for a reflection.")
            .aliases(&["mirror"])
            .uv()
            .choice("axis", &["v", "u", "both"], "What is flipped.")
            .output("uv", "")
            .build(|n| {
                let flipped = [n.text("axis") != "v", n.text("axis") != "u"].map(f64::from);
                n.give("uv", n.get("uv") * flipped.map(|flip| 1.0 - 2.0 * flip) + flipped);
            }),
        node("panner", "Panner", "Tiles UVs and scrolls them with time.")
            .aliases(&["scroll", "pan"])
            .uv()
            .input("tiling", [1.0, 1.0], "How many times the picture repeats.")
            .input("speed", [0.1, 0.0], "In tiles a second.")
            .time()
            .output("uv", "")
            .build(|n| {
                inputs!(n, uv, tiling, speed, time);
                n.give("uv", uv * tiling + time * speed);
            }),
        node("uv_transform", "Tiling and Offset", "`uv * tiling + offset`.")
            .aliases(&["mapping", "scale uv", "uv scale"])
            .uv()
            .input("tiling", [1.0, 1.0], "How many times the picture repeats.")
            .input("offset", [0.0, 0.0], "In tiles.")
            .output("uv", "")
            .build(|n| n.give("uv", n.get("uv") * n.get("tiling") + n.get("offset"))),
        node(
            "world_uv",
            "World UV",
            "UVs laid out in metres, seen from above, so that a pattern keeps its size on any mesh.",
        )
        .aliases(&["planar mapping", "world space uv"])
        .port(
            "xz",
            PortKind::Width(2),
            Fallback::REST_XZ,
            "A place in the world. At rest, the pattern rides the waves.",
        )
        .input("tile_m", [4.0, 4.0], "The size of one tile.")
        .input("angle", 0.0, "Turns the tiles, in radians.")
        .range(-PI, PI)
        .input("velocity", [0.0, 0.0], "How fast the pattern drifts along x and z, in metres a second.")
        .time()
        .output("uv", "")
        .build(|n| {
            inputs!(n, xz, tile_m, angle, velocity, time);
            n.give("uv", turned(xz - time * velocity, angle) / tile_m);
        }),
        node("uv_rotate", "Rotate UV", "Turns a picture anticlockwise about a point.")
            .aliases(&["rotator", "spin uv"])
            .uv()
            .input("center", [0.5, 0.5], "The point that stays put.")
            .input("angle", 0.0, "In radians.")
            .range(-PI, PI)
            .input("speed", 0.0, "In radians a second, on top of `angle`.")
            .range(-PI, PI)
            .time()
            .output("uv", "")
            .build(|n| {
                inputs!(n, uv, center, angle, speed, time);
                n.give("uv", turned(uv - center, angle + time * speed) + center);
            }),
        node("polar", "Polar UV", "Wraps a picture round a point, for rings and whirlpools.")
            .aliases(&["polar coordinates", "radial"])
            .uv()
            .input("center", [0.5, 0.5], "")
            .input("tiling", [1.0, 1.0], "Repeats in half a unit of UV outwards, and in one turn.")
            .output("uv", "The radius, then the angle.")
            .output("radius", "With no tiling, 1 at the edge of the picture.")
            .output("angle", "With no tiling, from 0 to 1 clockwise, starting on the left.")
            .build(|n| {
                inputs!(n, uv, center, tiling);
                let away = uv - center;
                let polar = (away.length() * 2.0).join(away.y().atan2(away.x()) / TAU + 0.5) * tiling;
                outputs!(n, uv = polar, radius = polar.x(), angle = polar.y());
            }),
        node("twirl", "Twirl", "Twists UVs into a whirlpool that dies away from its centre.")
            .aliases(&["swirl", "vortex", "whirlpool"])
            .uv()
            .input("center", [0.5, 0.5], "")
            .input("angle", 4.0, "The twist at the centre, in radians.")
            .range(-20.0, 20.0)
            .input("radius", 0.5, "Beyond this nothing moves.")
            .range(0.0, 1.0)
            .output("uv", "")
            .build(|n| {
                inputs!(n, uv, center, angle, radius);
                let away = uv - center;
                n.give("uv", turned(away, angle * nearness(away, radius).squared()) + center);
            }),
        node("bulge", "Bulge", "Magnifies the middle of a picture, as a drop of water does.")
            .aliases(&["spherize", "fisheye", "lens", "pinch"])
            .uv()
            .input("center", [0.5, 0.5], "")
            .input("strength", 0.5, "0.5 doubles the size of the centre. Below 0 it pinches.")
            .range(-1.0, 1.0)
            .input("radius", 0.5, "Beyond this nothing moves.")
            .range(0.0, 1.0)
            .output("uv", "")
            .build(|n| {
                inputs!(n, uv, center, strength, radius);
                let away = uv - center;
                n.give("uv", uv - away * (strength * nearness(away, radius).smoothstep(0.0, 1.0)));
            }),
        node("pixelate", "Pixelate", "Snaps UVs to the middles of square cells.")
            .aliases(&["mosaic", "pixel art"])
            .uv()
            .input("cells", [32.0, 32.0], "How many to a unit of UV.")
            .output("uv", "")
            .build(|n| {
                inputs!(n, uv, cells);
                n.give("uv", uv + (0.5 - jump::fract(uv * cells)) / cells);
            }),
        node(
            "flipbook",
            "Flipbook",
            "Picks one picture from a sheet of them, counting along rows from the top left.",
        )
        .aliases(&["uv tile", "sprite sheet", "atlas"])
        .uv()
        .input("columns", 4.0, "")
        .range(1.0, 16.0)
        .input("rows", 4.0, "")
        .range(1.0, 16.0)
        .port("frame", PortKind::Width(1), Fallback::TIME, "Which picture, from 0.")
        .setting(
            "whole_frames",
            SettingKind::Flag(true),
            "Rounds `frame` down, loops it, and repeats the picture beyond UV 0..1. Off, the sheet slides.",
        )
        .output("uv", "")
        .build(|n| {
            inputs!(n, uv, columns, rows, frame);
            let frame =
                if n.flag("whole_frames") { jump::floor(modulo(frame, columns * rows)) } else { frame };
            let column = modulo(frame, columns);
            let row = jump::round((frame - column) / columns);
            let (cell, cells) = (column.join(row), columns.join(rows));
            if !n.flag("whole_frames") {
                return n.give("uv", (uv + cell) / cells);
            }
            let arguments = [("point", jump::fract(uv)), ("cell", cell), ("cells", cells)];
            n.give("uv", n.b.helper(ON_SHEET, arguments, |[point, cell, cells]| (point + cell) / cells));
        }),
        node(
            "parallax",
            "Parallax",
            "Shifts UVs with the view, so that a picture seems to lie above or below the surface.",
        )
        .aliases(&["bump offset", "parallax mapping"])
        .uv()
        .input("height", 0.0, "Often a height map.")
        .range(0.0, 1.0)
        .input("depth", 0.05, "The shift, in UV, for a unit of height seen edge-on.")
        .range(0.0, 0.2)
        .input("level", 0.5, "The height that lies on the surface.")
        .range(0.0, 1.0)
        .normal()
        .output("uv", "")
        .build(|n| {
            inputs!(n, uv, height, depth, level, normal);
            let ([right, up, _], view) = (surface_frame(n.site, normal), n.site.view_direction());
            let towards_eye = view.dot(right).join(-view.dot(up));
            let in_picture = picture_axes(n.site, uv).map(|axis| towards_eye.dot(axis));
            n.give("uv", uv + n.b.compose(&in_picture) * (depth * (height - level)));
        }),
        node(
            "matcap_uv",
            "Matcap UV",
            "Where to look in a picture of a lit ball for the spot that faces the way this surface does.",
        )
        .aliases(&["sphere map", "lit sphere"])
        .normal()
        .output("uv", "")
        .build(|n| {
            let seen = [0, 1].map(|axis| n.get("normal").dot(n.site.camera_axis(axis)));
            n.give("uv", n.b.compose(&seen) * [0.5, -0.5] + 0.5);
        }),
        node(
            "panorama_uv",
            "Panorama UV",
            "Where a direction lies in an equirectangular picture, whose middle is -z.",
        )
        .aliases(&["equirectangular", "latlong", "environment"])
        .port("direction", PortKind::Width(3), Fallback::NORMAL, "Of any length.")
        .output("uv", "")
        .build(|n| {
            n.give("uv", n.b.compose(&panorama_uv(n.get("direction"))));
        }),
    ]
}

/// 1 at the centre of a disc, falling evenly to 0 at its edge.
fn nearness<'a>(away: Expr<'a>, radius: Expr<'a>) -> Expr<'a> {
    (radius - away.length()).max(0.0) / radius
}
