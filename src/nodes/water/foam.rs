//! Where foam gathers, and what it looks like.

use std::f64::consts::TAU;

use super::charts::{blended, carried};
use super::{along_and_across, pixel_m, sample_tile};
use crate::ir::{Expr, Fetch, Input, SceneRead};
use crate::nodes::matrix::row;
use crate::nodes::scene::{daylight, water_depth};
use crate::nodes::site::Site;
use crate::nodes::texture::{builtin_texture, sample};
use crate::nodes::{NodeType, node};

const AMOUNT: &str = "From 0 to 1, for a Foam node.";

fn crest_foam() -> NodeType {
    node(
        "crest_foam",
        "Crest Foam",
        "Foam where the waves squeeze the surface together, whatever is wired to `offset`.",
    )
    .aliases(&["whitecaps", "jacobian", "folding"])
    .input("start", 0.8, "Foam begins where the surface is squeezed to this share of its area.")
    .range(0.0, 1.2)
    .input("softness", 0.5, "How much more squeezing makes it solid.")
    .range(0.01, 1.0)
    .output("amount", AMOUNT)
    .output("jacobian", "The area of the surface from above, over its area at rest. Below 0 it has folded.")
    .build(|n| {
        inputs!(n, start, softness);
        let ([along_u, along_v], [rest_u, rest_v]) = (n.site.tangents(), n.site.rest_tangents());
        let up = n.site.rest_normal();
        let jacobian = (along_v.cross(along_u).dot(up) / rest_v.cross(rest_u).dot(up)).named("jacobian");
        outputs!(n, amount = ((start - jacobian) / softness.max(1e-4)).saturate(), jacobian);
    })
}

fn shore_foam() -> NodeType {
    node("shore_foam", "Shore Foam", "Lines of foam that roll in over the shallows and gather at the edge.")
        .aliases(&["surf", "beach", "swash"])
        .input("reach_m", 0.5, "The depth at which the foam begins.")
        .range(0.0, 3.0)
        .input("lines", 2.0, "How many are rolling in at once.")
        .range(0.0, 6.0)
        .input("period_s", 5.0, "The time from one to the next.")
        .range(0.5, 15.0)
        .vertical_depth("Straight down, so that the foam stays put as the camera moves.")
        .pattern_position()
        .time()
        .output("amount", AMOUNT)
        .build(|n| {
            inputs!(n, reach_m, lines, period_s, depth_m, time);
            let image = builtin_texture(n, "noise");
            let noise =
                blended(n, |position| sample(n.site, image, position / 37.0, None)).named("surf_noise");
            let out = (depth_m / reach_m.max(1e-4)).saturate().named("out");
            let phase = (out * lines + time / period_s + noise.x() * 2.0).fract().named("surf_phase");
            // A sharp front, and a long tail behind it.
            let line = (phase.smoothstep(0.0, 0.08) * (1.0 - phase).squared() * (0.3 + 1.3 * noise.y()))
                .named("surf_line");
            let edge =
                (1.0 - out * 4.0).saturate() * (0.6 + 0.15 * (time / period_s * TAU + noise.z() * 9.0).sin());
            n.give("amount", (line * (1.0 - out.squared())).max(edge).saturate());
        })
}

/// 1 against something that breaks the surface, and 0 from `reach_m` away. Depth alone sees only what is
/// behind a pixel, so this looks to the left and right of it too.
fn closeness<'a>(site: &Site<'a>, reach_m: Expr<'a>) -> Expr<'a> {
    let (position, reach_m) = (site.position(), reach_m.max(1e-4));
    let right = site.camera_axis(0).named("camera_right");
    // A step to the camera's right changes only clip x, so one row of the matrix and one division serve.
    let clip_from_world = site.matrix(Input::ClipFromWorld);
    let row = |axis: u8| row(clip_from_world, axis);
    let [clip_x, clip_w] = [row(0).pick("xyz").named("clip_x"), row(3).named("clip_w")];
    let across =
        (0.5 * reach_m * clip_x.dot(right) / clip_w.dot(position.join(1.0)).max(1e-4)).named("reach_uv");
    let square_distance = |(step, name): (f64, &str)| {
        let gap = water_depth(site, site.screen_uv() + across * [step, 0.0]).behind - position;
        // Height counts for more, so that a shallow bed or a deck overhead is not taken for a wall.
        let arguments = [("gap", gap), ("up", site.rest_normal())];
        site.b
            .helper("square_gap", arguments, |[gap, up]| gap.dot(gap + up * (2.0 * gap.dot(up))))
            .named(name)
    };
    let sides = [(-0.6, "far_left"), (-0.3, "left"), (0.3, "right"), (0.6, "far_right")].map(square_distance);
    let nearest = sides.into_iter().fold(square_distance((0.0, "ahead")), Expr::min).named("nearest_m2");
    (1.0 - nearest.sqrt() / reach_m).saturate()
}

fn proximity() -> NodeType {
    node(
        "proximity",
        "Proximity",
        "A ring round whatever breaks the surface: 1 against it, and 0 further off.",
    )
    .aliases(&["outline", "collar", "distance to objects"])
    .input("reach_m", 0.4, "The width of the ring.")
    .range(0.0, 2.0)
    .value(|n| closeness(n.site, n.get("reach_m")))
}

fn intersection_foam() -> NodeType {
    node(
        "intersection_foam",
        "Intersection Foam",
        "Foam wherever something breaks the surface. It reaches further from steep things, so that it \
         rings posts and floaters without flooding a flat beach.",
    )
    .aliases(&["contact foam", "edge foam"])
    .input("flat_m", 0.05, "The depth that it reaches over level ground.")
    .range(0.0, 1.0)
    .input("steep_m", 0.4, "How far it reaches from a wall.")
    .range(0.0, 2.0)
    .input("strength", 0.7, "The amount right at the edge.")
    .range(0.0, 1.0)
    .output("amount", AMOUNT)
    .build(|n| {
        inputs!(n, flat_m, steep_m, strength);
        let here = n.site.screen_uv();
        let level =
            n.b.fetch(Fetch::Scene(SceneRead::Normal), &[here])
                .dot(n.site.rest_normal())
                .saturate()
                .named("level");
        let shallow = (1.0
            - water_depth(n.site, here).vertical_m / (steep_m * 0.3).mix(flat_m, level).max(1e-4))
        .named("shallow");
        n.give("amount", (shallow.max(closeness(n.site, steep_m)) * strength).saturate());
    })
}

fn foam() -> NodeType {
    node("foam", "Foam", "Lays lit foam over the water. A little is a thin lace, and more closes its holes. With no `position`, \
         it rides the current.")
        .aliases(&["froth", "bubbles", "whitewater"])
        .color("water", [0.02, 0.2, 0.3], "What the foam lies on.")
        .input("amount", 0.4, "From none, through lace, to solid.")
        .range(0.0, 1.0)
        .color("color", [0.92, 0.94, 0.95], "")
        .input("size_m", 0.3, "The width of the larger holes.")
        .range(0.03, 2.0)
        .normal()
        .sunlit()
        .pattern_position()
        .time()
        .output("color", "The water with its foam.")
        .output("coverage", "The foam's opacity.")
        .build(|n| {
            inputs!(n, water, amount, color, size_m, normal, shadow, time);
            let site = n.site;
            let (image, size_m, amount) =
                (builtin_texture(n, "foam"), size_m.max(1e-3), amount.saturate().named("cover"));
            let tile_m = size_m * 12.0;
            let pattern = carried(n, |position| {
                let point = (position / tile_m).named("foam_uv");
                let turned = along_and_across(point, n.b.floats(&[0.31, 0.23])).named("turned_uv");
                let coarse = sample_tile(site, image, turned + time * [0.003, -0.002], tile_m * 2.6)
                    .named("coarse_foam");
                let fine = sample_tile(site, image, point + coarse.w() * 0.15, tile_m).named("fine_foam");
                (0.55 * fine.x() + 0.3 * coarse.x() + 0.15 * coarse.w()).join(fine.x())
            });
            let (lace, fine) = (pattern.x().named("lace"), pattern.y());
            let thick = ((lace - 0.95 + amount) * 3.0).saturate().named("thick");
            // Bubbles under the surface show as a faint veil, well beyond the white.
            let veil = (0.3 * (amount * 2.5).saturate() * lace.squared() * fine).named("veil");
            let near = (veil.mix(1.0, thick) * (amount * 8.0).saturate()).named("lace_cover");
            // Far away the lace blurs to grey, and cutting that would lose the foam.
            let blurred = (pixel_m(site) / size_m - 0.1).saturate().named("blurred");
            let coverage = near.mix(amount.smoothstep(0.08, 1.0), blurred * 0.7) * (0.7 + 0.3 * amount);
            let lit = (color * daylight(site, normal, shadow) * (0.75 + 0.25 * fine)).named("lit_foam");
            outputs!(n, color = (water * (1.0 + 0.8 * amount)).mix(lit, coverage), coverage);
        })
}

pub fn nodes() -> Vec<NodeType> {
    vec![crest_foam(), shore_foam(), intersection_foam(), proximity(), foam()]
}
