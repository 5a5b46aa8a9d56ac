//! Noise. It hashes integers, so the CPU and every GPU agree.

use super::definition::{NodeType, node};
use crate::ir::Expr;

/// The lattice repeats after this many cells, which lets scrolling time wrap without a jump.
const PERIOD_CELLS: u32 = 1024;

/// 32 well-mixed bits for a cell of the lattice, given as two integers.
pub(super) fn hash(cell: Expr) -> Expr {
    cell.builder.helper("hash_cell", [("cell", cell)], |[cell]| {
        let wrapped = (cell & (PERIOD_CELLS - 1)).named("wrapped");
        let seed = ((wrapped.x() + wrapped.y() * PERIOD_CELLS + 1_u32) * 0x9e37_79b1_u32).named("seed");
        let once = ((seed ^ (seed >> 15_u32)) * 0x85eb_ca77_u32).named("once");
        let twice = ((once ^ (once >> 13_u32)) * 0xc2b2_ae3d_u32).named("twice");
        twice ^ (twice >> 16_u32)
    })
}

/// Two numbers from 0 to 1, from the halves of a hash.
pub(super) fn random_pair(bits: Expr) -> Expr {
    (bits & 0xffff_u32).join(bits >> 16_u32).to_float() * (1.0 / 65535.0)
}

/// Smooth noise around 0, within -1..1, with one cell to a unit of `point`.
pub(super) fn gradient_noise(point: Expr) -> Expr {
    let b = point.builder;
    b.helper("gradient_noise", [("point", point.wrap_time(PERIOD_CELLS.into()))], |[point]| {
        let corner = point.floor().named("corner");
        let (cell, inside) = (corner.to_uint().named("cell"), (point - corner).named("inside"));
        let slope_at = |step: [f64; 2], name: &str| {
            let bits = hash(cell + b.of(step).to_uint()).named(&format!("{name}_bits"));
            (random_pair(bits) * 2.0 - 1.0).dot(inside - step).named(name)
        };
        let ease = (inside * inside * inside * (inside * (inside * 6.0 - 15.0) + 10.0)).named("ease");
        let top = slope_at([0.0, 0.0], "top_left").mix(slope_at([1.0, 0.0], "top_right"), ease.x());
        let bottom = slope_at([0.0, 1.0], "bottom_left").mix(slope_at([1.0, 1.0], "bottom_right"), ease.x());
        top.mix(bottom, ease.y())
    })
}

pub fn nodes() -> Vec<NodeType> {
    vec![
        node(
            "noise_flow",
            "Noise Flow",
            "Disturbs UVs with noise that drifts past, as ripples disturb a reflection.",
        )
        .aliases(&["distort", "wobble", "warp"])
        .uv()
        .input("scale", [8.0, 8.0], "Cells of noise to a unit of UV.")
        .input("speed", [0.1, 0.0], "In UV a second.")
        .input("strength", [0.03, 0.03], "The largest push along U and V.")
        .time()
        .output("uv", "The disturbed UVs.")
        .output("offset", "The push alone, centred on zero.")
        .output("noise", "The noise behind the push along U, from 0 to 1.")
        .build(|n| {
            let [uv, scale, speed, strength, time] = n.inputs();
            let point = (uv + time * speed) * scale;
            let noise = gradient_noise(point).join(gradient_noise(point + [37.5, 91.5]));
            let offset = noise * strength;
            n.give([uv + offset, offset, noise.x() * 0.5 + 0.5]);
        }),
    ]
}
