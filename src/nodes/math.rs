//! Arithmetic, component by component.

use super::definition::{NodeType, node};
use crate::ir::Expr;

fn unary(name: &'static str, title: &'static str, doc: &'static str, op: fn(Expr) -> Expr) -> NodeType {
    node(name, title, doc).matched("x", 0.0, "").value(move |n| op(n.inputs::<1>()[0]))
}

/// `b` defaults to `neutral`.
fn binary(
    (name, title, doc): (&'static str, &'static str, &'static str),
    neutral: f64,
    op: for<'a> fn(Expr<'a>, Expr<'a>) -> Expr<'a>,
) -> NodeType {
    node(name, title, doc).matched("a", neutral, "").matched("b", neutral, "").value(move |n| {
        let [a, b] = n.inputs();
        op(a, b)
    })
}

pub fn nodes() -> Vec<NodeType> {
    vec![
        binary(("add", "Add", "`a + b`."), 0.0, |a, b| a + b).aliases(&["plus", "sum", "+"]),
        binary(("subtract", "Subtract", "`a - b`."), 0.0, |a, b| a - b).aliases(&["minus", "-"]),
        binary(("multiply", "Multiply", "`a * b`."), 1.0, |a, b| a * b).aliases(&["times", "scale", "*"]),
        binary(("divide", "Divide", "`a / b`, or 0 where `b` is 0."), 1.0, |a, b| a / b).aliases(&["/"]),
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
        .value(|n| n.get("base").signed_pow(n.get("exponent"))),
        unary("sin", "Sine", "The sine of an angle in radians.", |x| x.sin()),
        unary("cos", "Cosine", "The cosine of an angle in radians.", |x| x.cos()),
        unary("abs", "Absolute", "`x` without its sign.", |x| x.abs()),
        unary("fract", "Fraction", "`x - floor(x)`: rises from 0 to 1, again and again.", |x| x.fract())
            .aliases(&["frac", "sawtooth"]),
        unary("floor", "Floor", "Rounds down.", |x| x.floor()),
        unary("sqrt", "Square Root", "The square root, or 0 for a negative number.", |x| x.sqrt()),
        unary("one_minus", "One Minus", "`1 - x`.", |x| 1.0 - x).aliases(&["invert", "complement"]),
        unary("saturate", "Saturate", "Keeps `x` between 0 and 1.", |x| x.saturate()).aliases(&["clamp01"]),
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
                let [a, b, t] = n.inputs();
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
        .value(|n| n.get("on").ge(0.5).select(n.get("if_on"), n.get("if_off"))),
    ]
}
