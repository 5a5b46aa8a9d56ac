//! Arithmetic, component by component.

use std::f64::consts::{PI, TAU};

use super::{NodeType, node};
use crate::ir::{Expr, jump};

fn unary(name: &'static str, title: &'static str, doc: &'static str, op: fn(Expr) -> Expr) -> NodeType {
    node(name, title, doc).matched("x", 0.0, "").value(move |n| op(n.get("x")))
}

/// `b` defaults to `neutral`.
fn binary(
    (name, title, doc): (&'static str, &'static str, &'static str),
    neutral: f64,
    op: for<'a> fn(Expr<'a>, Expr<'a>) -> Expr<'a>,
) -> NodeType {
    node(name, title, doc)
        .matched("a", neutral, "")
        .matched("b", neutral, "")
        .value(move |n| op(n.get("a"), n.get("b")))
}

const BASES: &[&str] = &["e", "2", "10"];

pub fn nodes() -> Vec<NodeType> {
    vec![
        binary(("add", "Add", "`a + b`."), 0.0, |a, b| a + b).aliases(&["plus", "sum", "+"]),
        binary(("subtract", "Subtract", "`a - b`."), 0.0, |a, b| a - b).aliases(&["minus", "-"]),
        binary(("multiply", "Multiply", "`a * b`."), 1.0, |a, b| a * b).aliases(&["times", "scale", "*"]),
        binary(("divide", "Divide", "`a / b`, or 0 where `b` is 0."), 1.0, jump::divide).aliases(&["/"]),
        binary(("min", "Minimum", "The smaller of `a` and `b`."), 1.0, |a, b| a.min(b)),
        binary(("max", "Maximum", "The larger of `a` and `b`."), 0.0, |a, b| a.max(b)),
        node(
            "power",
            "Power",
            "`base` to the `exponent`. A negative base gives 0 unless the exponent is whole.",
        )
        .aliases(&["pow"])
        .matched("base", 1.0, "")
        .matched("exponent", 2.0, "")
        .choice(
            "negative_base",
            &["exact", "zero"],
            "`zero` counts a negative base as 0, as highlights need.",
        )
        .value(|n| {
            inputs!(n, base, exponent);
            if n.text("negative_base") == "zero" { base.max(0.0) } else { base }.signed_pow(exponent)
        }),
        unary("sin", "Sine", "The sine of an angle in radians.", |x| x.sin()),
        unary("cos", "Cosine", "The cosine of an angle in radians.", |x| x.cos()),
        unary("abs", "Absolute", "`x` without its sign.", |x| x.abs()),
        unary("fract", "Fraction", "`x - floor(x)`: rises from 0 to 1, again and again.", jump::fract)
            .aliases(&["frac", "sawtooth"]),
        unary("floor", "Floor", "Rounds down.", jump::floor),
        unary("sqrt", "Square Root", "The square root, or 0 for a negative number.", |x| x.sqrt()),
        unary("one_minus", "One Minus", "`1 - x`.", |x| 1.0 - x).aliases(&["invert", "complement"]),
        unary("negate", "Negate", "`-x`.", |x| -x).aliases(&["opposite", "flip sign"]),
        node("reciprocal", "Reciprocal", "`1 / x`, or 0 where `x` is 0.")
            .aliases(&["rcp", "inverse"])
            .matched("x", 1.0, "")
            .value(|n| jump::divide(n.b.float(1.0), n.get("x"))),
        unary("sign", "Sign", "-1 below zero, 1 above it, and 0 at zero.", jump::sign),
        unary("ceil", "Ceiling", "Rounds up.", jump::ceil),
        unary("round", "Round", "The nearest whole number. A tie goes to the even one.", jump::round),
        unary("trunc", "Truncate", "Rounds towards zero.", jump::trunc).aliases(&["integer part"]),
        node("multiply_add", "Multiply Add", "`x * scale + offset`.")
            .aliases(&["mad", "fma", "scale and bias"])
            .matched("x", 0.0, "")
            .matched("scale", 1.0, "")
            .matched("offset", 0.0, "")
            .value(|n| n.get("x") * n.get("scale") + n.get("offset")),
        node("modulo", "Modulo", "What is left of `a` when whole `b`s are taken away, or 0 where `b` is 0.")
            .aliases(&["fmod", "mod", "remainder", "wrap", "%"])
            .matched("a", 0.0, "")
            .matched("b", 1.0, "")
            .choice(
                "sign",
                &["b", "a"],
                "Whose sign the result has. `b` repeats evenly through zero; `a` is C's `fmod`.",
            )
            .value(|n| {
                inputs!(n, a, b);
                if n.text("sign") == "a" { jump::remainder(a, b) } else { jump::modulo(a, b) }
            }),
        node("exp", "Exponential", "The base to the power `x`. Of a negative `x`, it is a natural fade.")
            .aliases(&["exp2"])
            .matched("x", 0.0, "")
            .choice("base", BASES, "")
            .value(|n| match n.text("base") {
                "2" => n.get("x").as_exponent_of(2.0),
                "10" => n.get("x").as_exponent_of(10.0),
                _ => n.get("x").exp(),
            }),
        node("log", "Logarithm", "The power that takes the base to `x`. Below 1e-30 it levels off.")
            .aliases(&["ln", "log2", "log10"])
            .matched("x", 1.0, "")
            .choice("base", BASES, "")
            .value(|n| match n.text("base") {
                "2" => n.get("x").log2(),
                "10" => n.get("x").log10(),
                _ => n.get("x").ln(),
            }),
        unary("tan", "Tangent of Angle", "The tangent of an angle in radians.", |x| x.tan()),
        unary("asin", "Arcsine", "The angle whose sine is `x`, which is first kept within -1..1.", |x| {
            x.asin()
        })
        .aliases(&["arcsin"]),
        unary("acos", "Arccosine", "The angle whose cosine is `x`, which is first kept within -1..1.", |x| {
            x.acos()
        })
        .aliases(&["arccos"]),
        unary("atan", "Arctangent", "The angle whose tangent is `x`.", |x| x.atan2(1.0)).aliases(&["arctan"]),
        node(
            "atan2",
            "Arctangent 2",
            "The angle of the point (`x`, `y`), from the x axis towards the y axis.",
        )
        .aliases(&["arctan2", "angle", "heading"])
        .matched("y", 0.0, "")
        .matched("x", 1.0, "")
        .output("radians", "From -pi to pi.")
        .output("signed", "The same, from -1 to 1.")
        .output("turns", "The same, from 0 to 1.")
        .output("folded", "1 along +x and 0 along -x, with no seam.")
        .build(|n| {
            let angle = n.get("y").atan2(n.get("x"));
            outputs!(
                n,
                radians = angle,
                signed = angle / PI,
                turns = angle / TAU + 0.5,
                folded = 1.0 - angle.abs() / PI
            );
        }),
        unary(
            "tanh",
            "Soft Limit",
            "The hyperbolic tangent: close to `x` near 0, and never past -1 or 1.",
            |x| x.tanh(),
        ),
        unary("radians", "Degrees to Radians", "Turns 180 into pi.", |x| x * (PI / 180.0)),
        unary("degrees", "Radians to Degrees", "Turns pi into 180.", |x| x * (180.0 / PI)),
        node("derivative", "Screen Derivative", "How much a value changes from one pixel to the next.")
            .aliases(&["ddx", "ddy", "ddxy", "fwidth", "dpdx", "dpdy"])
            .matched("x", 0.0, "")
            .output(
                "width",
                "Both changes together, without their signs: the width of a pixel in units of `x`.",
            )
            .output("right", "Towards the right of the screen.")
            .output("down", "Towards the bottom of the screen.")
            .build(|n| {
                let x = n.get("x");
                outputs!(n, width = pixel_width(x), right = x.screen_slope(0), down = x.screen_slope(1));
            }),
    ]
}

/// How much `x` changes across a pixel.
pub(super) fn pixel_width(x: Expr) -> Expr {
    x.screen_slope(0).abs() + x.screen_slope(1).abs()
}
