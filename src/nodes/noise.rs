//! Noise. It hashes integers, so the CPU and every GPU agree.

use std::f64::consts::{SQRT_2, TAU};

use super::build::Build;
use super::site::Site;
use super::uv::turned;
use super::uv_slopes::screen_slopes;
use super::{NodeType, SettingKind, node};
use crate::ir::{Expr, jump};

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

/// A random vector within -1..1 for a cell.
fn random_slope(cell: Expr) -> Expr {
    cell.builder
        .helper("random_slope", [("cell", cell)], |[cell]| random_pair(hash(cell).named("bits")) * 2.0 - 1.0)
}

/// The most that a [`lattice`] changes for each unit along an axis: a corner's own slope, and the steepest easing
/// times the most that two sides of a cell can differ.
pub(super) const LATTICE_SLOPE: f64 = SQRT_2 + 1.875 * 2.0 * SQRT_2;

/// Blends what the four corners of a point's cell say. `corner` gets one's cell, and the point as seen from it.
fn lattice<'a>(point: Expr<'a>, corner: impl Fn(Expr<'a>, Expr<'a>) -> Expr<'a>) -> Expr<'a> {
    let first = point.repeating(f64::from(PERIOD_CELLS)).floor().named("corner");
    let (cell, inside) = (first.to_uint().named("cell"), (point - first).named("inside"));
    let at = |step: [f64; 2], name: &str| {
        corner(cell + point.builder.of(step).to_uint(), inside - step).named(name)
    };
    let ease = (inside * inside * inside * (inside * (inside * 6.0 - 15.0) + 10.0)).named("ease");
    let top = at([0.0, 0.0], "top_left").mix(at([1.0, 0.0], "top_right"), ease.x());
    let bottom = at([0.0, 1.0], "bottom_left").mix(at([1.0, 1.0], "bottom_right"), ease.x());
    top.mix(bottom, ease.y())
}

/// A point, ready to be passed to a function of the lattice.
fn on_lattice(point: Expr) -> (&'static str, Expr) {
    ("point", point.wrap_time(PERIOD_CELLS.into()))
}

/// The cell that a point is in, for a pattern that jumps from one to the next.
fn cell_of(point: Expr) -> Expr {
    let period = f64::from(PERIOD_CELLS);
    (jump::fract(point / period) * period).floor().to_uint()
}

/// Smooth noise around 0, within -1..1, with one cell to a unit of `point`.
pub(super) fn gradient_noise(point: Expr) -> Expr {
    point.builder.helper("gradient_noise", [on_lattice(point)], |[point]| {
        lattice(point, |cell, away| random_slope(cell).named("slope").dot(away))
    })
}

/// [`gradient_noise`] that changes in place, as each corner's slope turns through `angle`.
fn churning_noise<'a>(point: Expr<'a>, angle: Expr<'a>) -> Expr<'a> {
    if angle.number() == Some(0.0) {
        return gradient_noise(point);
    }
    let turn = ("turn", angle.cos().join(angle.sin()));
    point.builder.helper("churning_noise", [on_lattice(point), turn], |[point, turn]| {
        lattice(point, |cell, away| {
            let slope = random_slope(cell).named("slope");
            (slope * turn.x() + slope.pick("yx") * (turn.y() * [-1.0, 1.0])).dot(away)
        })
    })
}

/// Gradient noise seldom strays far from 0. This brings it to fill -1..1.
fn filled(noise: Expr) -> Expr {
    (noise * 1.5).clamp(-1.0, 1.0)
}

/// How many cells of the lattice lie within the smallest detail that can show.
fn cells_per_detail<'a>(site: &Site<'a>, point: Expr<'a>) -> Expr<'a> {
    let [first, second] = match !site.has_screen() {
        true => site.slopes(point).map(|slope| slope * site.footprint_m()),
        false => screen_slopes(site, on_lattice(point).1),
    };
    first.dot(first).max(second.dot(second)).sqrt().named("cells_per_detail")
}

/// 1 where cells can be seen, and 0 where they would only shimmer.
fn clarity(cells_per_detail: Expr) -> Expr {
    1.0 - cells_per_detail.smoothstep(0.4, 1.2)
}

/// The distances to the nearest two of a set of scattered points, and a random number for the nearest.
fn voronoi<'a>(point: Expr<'a>, jitter: Expr<'a>, angle: Expr<'a>) -> [Expr<'a>; 3] {
    let b = point.builder;
    let arguments = [on_lattice(point), ("jitter", jitter.saturate()), ("angle", angle.wrap_time(TAU))];
    b.helper_with_results("voronoi", arguments, |[point, jitter, angle]| {
        let (corner, angle) =
            (point.repeating(f64::from(PERIOD_CELLS)).floor().named("corner"), angle.repeating(TAU));
        let (cell, inside) = (corner.to_uint().named("cell"), (point - corner - 0.5).named("inside"));
        let mut found = b.floats(&[8.0, 8.0, 0.0]);
        for step in (0..9).map(|index: i32| [index % 3 - 1, index / 3 - 1].map(f64::from)) {
            let neighbour = cell + b.of(step).to_uint();
            let arguments = [
                ("found", found),
                ("cell", neighbour),
                ("inside", inside - step),
                ("jitter", jitter),
                ("angle", angle),
            ];
            found = b
                .helper("voronoi_visit", arguments, |[found, cell, inside, jitter, angle]| {
                    let random = random_pair(hash(cell).named("bits")).named("random");
                    let away = (inside - (random * TAU + angle).sin() * (jitter * 0.5)).named("away");
                    let square = away.dot(away).named("square");
                    let as_nearest = b.compose(&[square, found.x(), (random.x() * 251.0).fract()]);
                    square
                        .lt(found.x())
                        .select(as_nearest, b.compose(&[found.x(), found.y().min(square), found.z()]))
                })
                .named("found");
        }
        [("nearest", found.x().sqrt()), ("second", found.y().sqrt()), ("random", found.z())]
    })
}

/// Starts a node whose pattern can be scaled and scrolled.
fn pattern(name: &'static str, title: &'static str, doc: &'static str) -> NodeType {
    node(name, title, doc).uv().input("scale", [8.0, 8.0], "Cells of noise to a unit of UV.").input(
        "speed",
        [0.0, 0.0],
        "In UV a second.",
    )
}

fn with_churn(node: NodeType) -> NodeType {
    node.input("churn", 0.0, "How fast it changes in place, in cycles a second.").range(0.0, 1.0)
}

fn with_level(node: NodeType) -> NodeType {
    node.time().output("value", "From 0 to 1.").output("signed", "The same, from -1 to 1.")
}

fn point_of<'a>(n: &Build<'a>) -> Expr<'a> {
    ((n.get("uv") + n.get("time") * n.get("speed")) * n.get("scale")).named("point")
}

fn churn_angle<'a>(n: &Build<'a>) -> Expr<'a> {
    n.get("time") * (n.get("churn") * TAU)
}

fn give_level<'a>(n: &mut Build<'a>, signed: Expr<'a>) {
    outputs!(n, value = signed * 0.5 + 0.5, signed);
}

fn fractal<'a>(n: &Build<'a>) -> Expr<'a> {
    // Octaves are turned against each other by the golden angle, so that their lattices never line up.
    const TURN: f64 = 2.399_963_229_728_653;
    // What `abs` of filled noise comes to on average.
    const MEAN_SIZE: f64 = 0.25;
    let (octaves, point, shape) = (n.integer("octaves"), point_of(n), n.text("shape"));
    let (gain, lacunarity) = (n.get("roughness").saturate(), n.get("lacunarity").clamp(1.0, 4.0));
    let arguments =
        [("point", point), ("angle", churn_angle(n)), ("cells_per_detail", cells_per_detail(n.site, point))];
    let still = churn_angle(n).number() == Some(0.0);
    let [total] = n.b.sum("noise_octave", octaves, arguments, |octave, [point, angle, cells_per_detail]| {
        let frequency = lacunarity.pow(octave).named("frequency");
        let point = turned(point, octave * TURN) * frequency + (octave * [17.3, 41.7]).named("shift");
        let noise =
            if still { gradient_noise(point) } else { churning_noise(point, angle * frequency.sqrt()) };
        let noise = filled(noise.named("raw")).named("noise");
        let (shaped, mean) = match shape {
            "ridged" => (1.0 - noise.abs() * 2.0, 1.0 - 2.0 * MEAN_SIZE),
            "billow" => (noise.abs() * 2.0 - 1.0, 2.0 * MEAN_SIZE - 1.0),
            _ => (noise, 0.0),
        };
        let seen = (shaped - mean) * clarity(cells_per_detail * frequency) + mean;
        [("value", seen * gain.pow(octave).named("weight"))]
    });
    total / (1..octaves).fold(n.b.float(1.0), |weights, _| weights * gain + 1.0)
}

pub fn nodes() -> Vec<NodeType> {
    let gradient = pattern(
        "gradient_noise",
        "Gradient Noise",
        "Smooth hills and hollows. It fades to grey where it is finer than a pixel.",
    )
    .aliases(&["perlin", "simplex", "noise"]);
    let value = pattern(
        "value_noise",
        "Value Noise",
        "Random levels on a grid, smoothly blended: cheaper and blockier than gradient noise.",
    )
    .aliases(&["simple noise"]);
    let octaves = pattern(
        "fractal_noise",
        "Fractal Noise",
        "Layers of ever finer noise, as in clouds and foam. Layers finer than a pixel fade out.",
    )
    .aliases(&["fbm", "turbulence", "clouds", "musgrave"])
    .input("roughness", 0.5, "How strong each layer is beside the one before.")
    .range(0.0, 1.0)
    .input("lacunarity", 2.0, "How much finer each layer is than the one before.")
    .range(1.0, 4.0)
    .setting("octaves", SettingKind::Integer { default: 4, min: 1, max: 10 }, "The number of layers.")
    .choice(
        "shape",
        &["smooth", "ridged", "billow"],
        "`ridged` has sharp crests, and `billow` sharp creases.",
    );
    let cells = pattern("voronoi", "Voronoi", "Cells around scattered points, as in bubbles and caustics.")
        .aliases(&["worley", "cellular", "cells"])
        .input("jitter", 0.85, "0 leaves the points on a grid.")
        .range(0.0, 1.0);
    vec![
        with_level(with_churn(gradient)).build(|n| {
            let point = point_of(n);
            give_level(
                n,
                filled(churning_noise(point, churn_angle(n))) * clarity(cells_per_detail(n.site, point)),
            );
        }),
        with_level(value).build(|n| {
            let point = point_of(n);
            let noise = n.b.helper("value_noise", [on_lattice(point)], |[point]| {
                lattice(point, |cell, _| random_slope(cell).x())
            });
            give_level(n, noise * clarity(cells_per_detail(n.site, point)));
        }),
        with_level(with_churn(octaves)).build(|n| give_level(n, fractal(n))),
        with_churn(cells)
            .time()
            .output("distance", "To the nearest point, in cells.")
            .output("edge", "0 on the borders between cells, rising inwards.")
            .output("cell", "A random number from 0 to 1 for each cell.")
            .build(|n| {
                let [nearest, second, random] = voronoi(point_of(n), n.get("jitter"), churn_angle(n));
                outputs!(n, distance = nearest, edge = second - nearest, cell = random);
            }),
        pattern("white_noise", "White Noise", "A random number for each square of a grid.")
            .aliases(&["random", "hash", "static"])
            .time()
            .output("value", "From 0 to 1.")
            .output("pair", "That and a second one.")
            .build(|n| {
                let pair = random_pair(hash(cell_of(point_of(n))));
                outputs!(n, value = pair.x(), pair);
            }),
        node(
            "sine_hash",
            "Sine Hash",
            "Shader Forge's speckle, from 0 to 1. White Noise is cheaper, and more even.",
        )
        .uv()
        .value(|n| {
            n.b.helper("sine_hash", [("point", n.get("uv"))], |[point]| {
                let skewed = (point + 0.2127 + point.x() * point.y() * 0.3713).named("skewed");
                let waves = ((skewed * 489.123).sin() * 4.789).named("waves");
                jump::fract(waves.x() * waves.y() * (skewed.x() + 1.0))
            })
        }),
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
            let (uv, strength, point) = (n.get("uv"), n.get("strength"), point_of(n));
            let noise = gradient_noise(point).join(gradient_noise(point + [37.5, 91.5]));
            let offset = noise * strength;
            outputs!(n, uv = uv + offset, offset, noise = noise.x() * 0.5 + 0.5);
        }),
    ]
}
