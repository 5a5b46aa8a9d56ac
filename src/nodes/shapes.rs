//! Patterns drawn from UVs. Their edges are smoothed over a pixel.

use std::f64::consts::{PI, TAU};

use super::build::Build;
use super::range::triangle;
use super::uv_slopes::screen_slopes;
use super::{NodeType, node};
use crate::ir::{Expr, jump};

/// `softness`, or the change in `x` across a pixel if that is more.
fn blur<'a>(n: &Build<'a>, x: Expr<'a>) -> Expr<'a> {
    let least = n.get("softness").max(1e-6);
    if !n.site.has_screen() {
        return least;
    }
    let [right, down] = screen_slopes(n.site, x);
    least.max(right.abs() + down.abs())
}

/// The share of each pixel that lines cover, when they are centred on the whole numbers of `cycles`.
fn lines<'a>(n: &Build<'a>, cycles: Expr<'a>, width: Expr<'a>) -> Expr<'a> {
    let (cycles, width) = (cycles.wrap_time(1.0), width.saturate());
    let blur = blur(n, cycles);
    let near = ((width - triangle(cycles)) / (blur * 2.0) + 0.5).saturate();
    // Far away, they melt into their average.
    near.mix(width, blur.smoothstep(0.25, 1.0))
}

fn with_softness(node: NodeType) -> NodeType {
    node.input("softness", 0.0, "How wide the edges are. They are never sharper than a pixel.")
        .range(0.0, 0.5)
}

/// Ends a shape, given the signed distance from its edge of a point measured from its centre.
fn shape(node: NodeType, distance: for<'a> fn(&Build<'a>, Expr<'a>) -> Expr<'a>) -> NodeType {
    with_softness(node)
        .output("mask", "1 inside and 0 outside.")
        .output("distance", "From the edge, in UV; negative inside.")
        .build(move |n| {
            let distance = distance(n, n.get("uv") - n.get("center"));
            outputs!(n, mask = (0.5 - distance / blur(n, distance)).saturate(), distance);
        })
}

fn centered(name: &'static str, title: &'static str, doc: &'static str) -> NodeType {
    node(name, title, doc).uv().input("center", [0.5, 0.5], "")
}

pub fn nodes() -> Vec<NodeType> {
    let circle = centered("circle", "Circle", "A disc. With soft edges, a round glow.")
        .aliases(&["ellipse", "disc", "sphere mask", "radial gradient"])
        .input("radius", 0.25, "In UV.")
        .range(0.0, 1.0);
    let rectangle = centered("rectangle", "Rectangle", "A box, with corners as round as you like.")
        .aliases(&["box", "rounded rectangle", "square"])
        .input("size", [0.5, 0.5], "In UV.")
        .input("rounding", 0.0, "The radius of the corners.")
        .range(0.0, 0.5);
    let polygon = centered("polygon", "Polygon", "A regular polygon, standing on one of its sides.")
        .aliases(&["hexagon", "triangle", "ngon"])
        .input("radius", 0.25, "To the middle of a side, in UV.")
        .range(0.0, 1.0)
        .input("sides", 6.0, "")
        .range(3.0, 12.0);
    let checker = node("checker", "Checker", "Squares of 0 and 1.").aliases(&["checkerboard"]).uv().input(
        "cells",
        [8.0, 8.0],
        "How many squares to a unit of UV.",
    );
    let stripes = node("stripes", "Stripes", "Parallel lines.")
        .aliases(&["lines", "bars"])
        .uv()
        .input("count", [8.0, 0.0], "How many are crossed in a unit of U, and of V.")
        .input("width", 0.5, "The share that they cover.")
        .range(0.0, 1.0);
    let grid = node("grid", "Grid", "Crossing lines, as between tiles.")
        .aliases(&["tiles", "grout"])
        .uv()
        .input("cells", [8.0, 8.0], "How many to a unit of UV.")
        .input("width", 0.1, "Of a line, as a share of a cell.")
        .range(0.0, 1.0);
    vec![
        shape(circle, |n, point| point.length() - n.get("radius")),
        shape(rectangle, |n, point| {
            let half = n.get("size").abs() * 0.5;
            let rounding = n.get("rounding").clamp(0.0, half.x().min(half.y()));
            let beyond = point.abs() - half + rounding;
            beyond.max(0.0).length() + beyond.x().max(beyond.y()).min(0.0) - rounding
        }),
        shape(polygon, |n, point| {
            let sides = jump::round(n.get("sides")).max(3.0);
            let from_side = triangle(point.x().atan2(point.y()) * (sides / TAU)) * (PI / sides);
            point.length() * from_side.cos() - n.get("radius")
        }),
        with_softness(checker).value(|n| {
            let odd = lines(n, n.get("uv") * n.get("cells") * 0.5 + 0.25, n.b.float(0.5));
            odd.x().mix(1.0 - odd.x(), odd.y())
        }),
        with_softness(stripes).value(|n| lines(n, n.get("uv").dot(n.get("count")), n.get("width"))),
        with_softness(grid).value(|n| {
            let both = lines(n, n.get("uv") * n.get("cells"), n.get("width"));
            both.x().mix(1.0, both.y())
        }),
        node("linear_gradient", "Linear Gradient", "Rises from 0 at one point to 1 at another.")
            .aliases(&["ramp uv"])
            .uv()
            .input("from", [0.0, 0.0], "")
            .input("to", [1.0, 0.0], "")
            .value(|n| {
                inputs!(n, uv, from, to);
                ((uv - from).dot(to - from) / (to - from).dot(to - from)).saturate()
            }),
    ]
}
