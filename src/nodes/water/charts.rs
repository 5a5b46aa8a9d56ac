//! Lays a flat pattern over a surface of any shape.
//!
//! A mesh's UVs jump at seams and crowd at poles, so the pattern is projected along the mesh's three axes instead,
//! and the projections are blended by how squarely each meets the surface.

use crate::ir::{Expr, Input};
use crate::nodes::build::Build;

/// One flat map of the surface.
pub(super) struct Chart<'a> {
    /// In metres.
    pub position: Expr<'a>,
    /// The directions along the surface in which its two coordinates rise.
    pub tangents: [Expr<'a>; 2],
    /// Its share of this point. The shares add up to 1.
    pub share: Expr<'a>,
}

/// For a node with a `position` input. Level water has one chart, and so does a position that the graph gives.
pub(super) fn charts<'a>(n: &Build<'a>) -> Vec<Chart<'a>> {
    let site = n.site;
    if !site.is_mesh() || n.node.inputs.contains_key("position") {
        return vec![Chart {
            position: n.get("position"),
            tangents: site.rest_tangents(),
            share: n.b.float(1.0),
        }];
    }
    // In the mesh's own frame, so that the pattern moves with it.
    let [x, y, z, origin] = site.matrix(Input::WorldFromModel).map(|column| column.pick("xyz"));
    let axes = [x, y, z].map(Expr::normalize);
    let (point, normal) = (site.rest_position() - origin, site.rest_normal());
    let [point, facing] = [point, normal].map(|vector| n.b.compose(&axes.map(|axis| axis.dot(vector))));
    // Some component of a unit vector is always above 0.57.
    let weights = (facing.abs() - 0.45).max(0.0).squared();
    let shares = (weights / weights.dot([1.0; 3])).named("chart_shares");
    // Shifted apart, or neighbouring charts would mirror each other where they meet.
    [(1, [0, 2], [0.0, 0.0]), (0, [1, 2], [17.3, 41.9]), (2, [0, 1], [-29.1, 11.7])]
        .map(|(along, [u, v], shift_m)| Chart {
            position: point.at(u).join(point.at(v)) + shift_m,
            tangents: [u, v].map(|axis| axes[usize::from(axis)] - normal * facing.at(axis)),
            share: shares.at(along),
        })
        .into()
}

/// The blend of what `pattern` gives at the position in each chart.
pub(super) fn blended<'a>(n: &Build<'a>, pattern: impl Fn(Expr<'a>) -> Expr<'a>) -> Expr<'a> {
    let parts = charts(n).into_iter().map(|chart| pattern(chart.position) * chart.share);
    parts.reduce(|sum, part| sum + part).unwrap_or_else(|| n.b.float(0.0))
}
