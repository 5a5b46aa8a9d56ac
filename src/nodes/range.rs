//! Limiting, blending, choosing and reshaping numbers.

use std::f64::consts::TAU;

use super::{NodeType, SettingKind, node};
use crate::ir::{Expr, jump};

/// Where `x` lies between two ends, which are 0 and 1.
fn inverse_lerp<'a>(x: Expr<'a>, from: Expr<'a>, to: Expr<'a>) -> Expr<'a> {
    (x - from) / (to - from)
}

/// The same, kept within 0..1. Equal ends make a step.
pub(super) fn linear_step<'a>(x: Expr<'a>, from: Expr<'a>, to: Expr<'a>) -> Expr<'a> {
    from.equals(to).select(to.step(x), inverse_lerp(x, from, to).saturate())
}

/// Rises from 0 to 1 and falls back, once for each unit of `cycles`.
pub(super) fn triangle(cycles: Expr) -> Expr {
    1.0 - (cycles.fract() * 2.0 - 1.0).abs()
}

pub fn nodes() -> Vec<NodeType> {
    vec![
        node("saturate", "Saturate", "Keeps `x` between 0 and 1.")
            .aliases(&["clamp01"])
            .matched("x", 0.0, "")
            .value(|n| n.get("x").saturate()),
        node("clamp", "Clamp", "Keeps `x` between `min` and `max`. If those cross, `max` wins.")
            .matched("x", 0.0, "")
            .matched("min", 0.0, "")
            .matched("max", 1.0, "")
            .value(|n| n.get("x").clamp(n.get("min"), n.get("max"))),
        node("lerp", "Lerp", "Blends from `a` to `b`. A `t` outside 0..1 goes on past them.")
            .aliases(&["mix", "blend", "interpolate"])
            .matched("a", 0.0, "The result at `t` = 0.")
            .matched("b", 1.0, "The result at `t` = 1.")
            .matched("t", 0.5, "")
            .range(0.0, 1.0)
            .value(|n| {
                inputs!(n, a, b, t);
                a.mix(b, t)
            }),
        node(
            "smoothstep",
            "Smoothstep",
            "Eases from 0 at `from` to 1 at `to`. Equal edges make a hard step.",
        )
        .matched("x", 0.5, "")
        .matched("from", 0.0, "")
        .matched("to", 1.0, "")
        .value(|n| n.get("x").smoothstep(n.get("from"), n.get("to"))),
        node(
            "switch",
            "Switch",
            "Picks one of two values. With a fixed `on`, the other is left out of the export.",
        )
        .aliases(&["branch", "toggle", "select", "static switch"])
        .input("on", 1.0, "On from 0.5 up.")
        .range(0.0, 1.0)
        .matched("if_on", 1.0, "")
        .matched("if_off", 0.0, "")
        .value(|n| jump::at_most(n.b.float(0.5), n.get("on")).select(n.get("if_on"), n.get("if_off"))),
        node("compare", "Compare", "Picks one of three values by comparing two numbers.")
            .aliases(&["if", "greater than", "less than", "equal", "condition"])
            .input("a", 0.0, "")
            .input("b", 0.5, "")
            .matched("greater", 1.0, "The result where `a` is above `b`.")
            .matched("equal", 0.0, "The result where they are exactly equal.")
            .matched("less", 0.0, "The result where `a` is below `b`.")
            .value(|n| {
                inputs!(n, a, b, greater, equal, less);
                jump::less(b, a).select(greater, jump::less(a, b).select(less, equal))
            }),
        node("step", "Step", "0 below the edge, and 1 from there on.")
            .aliases(&["threshold", "cutoff"])
            .matched("x", 0.0, "")
            .matched("edge", 0.5, "")
            .range(0.0, 1.0)
            .value(|n| jump::step(n.get("edge"), n.get("x"))),
        node(
            "inverse_lerp",
            "Inverse Lerp",
            "Where `x` lies between `from`, which gives 0, and `to`, which gives 1. Equal ends give 0.",
        )
        .aliases(&["unlerp", "linear step", "normalize range"])
        .matched("x", 0.5, "")
        .matched("from", 0.0, "")
        .matched("to", 1.0, "")
        .value(|n| inverse_lerp(n.get("x"), n.get("from"), n.get("to"))),
        node("remap", "Remap", "Takes `x` from one range to another, along a straight line.")
            .aliases(&["map range", "fit", "levels"])
            .matched("x", 0.5, "")
            .matched("from_min", 0.0, "This becomes `to_min`.")
            .matched("from_max", 1.0, "This becomes `to_max`.")
            .matched("to_min", -1.0, "")
            .matched("to_max", 1.0, "")
            .setting("clamp", SettingKind::Flag(false), "Whether the result stops at the ends of its range.")
            .value(|n| {
                inputs!(n, x, from_min, from_max, to_min, to_max);
                let place = if n.flag("clamp") { linear_step } else { inverse_lerp };
                to_min.mix(to_max, place(x, from_min, from_max))
            }),
        node(
            "band",
            "Band",
            "1 where `x` is near `center`, and 0 elsewhere: a contour line, or a ring of foam at one depth.",
        )
        .aliases(&["pulse", "range mask", "contour"])
        .matched("x", 0.5, "")
        .matched("center", 0.5, "")
        .matched("width", 0.2, "From half height on one side to half height on the other.")
        .range(0.0, 1.0)
        .matched("softness", 0.05, "How wide each edge is.")
        .range(0.0, 0.5)
        .value(|n| {
            inputs!(n, x, center, width, softness);
            (width - (x - center).abs() * 2.0).smoothstep(-softness.abs(), softness.abs())
        }),
        node(
            "posterize",
            "Posterize",
            "Cuts the range 0..1 into flat steps, the lowest 0 and the highest 1.",
        )
        .aliases(&["quantize", "cel", "bands"])
        .matched("x", 0.5, "")
        .matched("steps", 4.0, "")
        .range(2.0, 16.0)
        .setting(
            "clamp",
            SettingKind::Flag(true),
            "Off, the steps go on past 0..1, and an `x` of 1 is already on the next.",
        )
        .value(|n| {
            inputs!(n, x, steps);
            let stepped = jump::floor(x * steps) / (steps - 1.0);
            if n.flag("clamp") { stepped.saturate() } else { stepped }
        }),
        node(
            "snap",
            "Snap",
            "Rounds to the nearest multiple of `interval`. An interval of 0 changes nothing.",
        )
        .aliases(&["round to", "increment"])
        .matched("x", 0.0, "")
        .matched("interval", 0.25, "")
        .value(|n| {
            inputs!(n, x, interval);
            interval.equals(0.0).select(x, jump::round(x / interval) * interval)
        }),
        node("bias", "Bias", "Bends the range 0..1 up or down, and leaves its ends in place.")
            .aliases(&["curve", "midpoint", "ease"])
            .matched("x", 0.5, "")
            .matched("middle", 0.25, "What 0.5 becomes.")
            .range(0.0, 1.0)
            .value(|n| {
                let (x, middle) = (n.get("x").saturate(), n.get("middle").clamp(1e-4, 1.0 - 1e-4));
                x / ((1.0 / middle - 2.0) * (1.0 - x) + 1.0)
            }),
        node(
            "smooth_min",
            "Smooth Minimum",
            "The smaller and the larger of two values, with the crease between them rounded off.",
        )
        .aliases(&["smin", "smooth max", "smooth union"])
        .matched("a", 0.0, "")
        .matched("b", 0.0, "")
        .matched("smoothing", 0.1, "Values closer than this melt together.")
        .range(0.0, 1.0)
        .output("min", "")
        .output("max", "")
        .build(|n| {
            inputs!(n, a, b, smoothing);
            let fillet = (smoothing - (a - b).abs()).max(0.0).squared() / smoothing * 0.25;
            outputs!(n, min = a.min(b) - fillet, max = a.max(b) + fillet);
        }),
        node("oscillator", "Oscillator", "Swings between two values, again and again.")
            .aliases(&["sine time", "ping pong", "triangle wave", "square wave", "sawtooth wave", "lfo"])
            .input("frequency", 0.5, "Cycles a second.")
            .range(0.0, 4.0)
            .matched("phase", 0.0, "A head start, in cycles. Wire a distance here for a travelling wave.")
            .matched("low", 0.0, "Where each cycle starts.")
            .matched("high", 1.0, "")
            .time()
            .choice("shape", &["sine", "triangle", "square", "sawtooth"], "")
            .value(|n| {
                inputs!(n, frequency, phase, low, high, time);
                let cycles = time * frequency + phase;
                let level = match n.text("shape") {
                    "triangle" => triangle(cycles),
                    "square" => jump::fract(cycles).lt(0.5).select(0.0, 1.0),
                    "sawtooth" => jump::fract(cycles),
                    _ => 0.5 - (cycles * TAU).cos() * 0.5,
                };
                low.mix(high, level)
            }),
    ]
}
