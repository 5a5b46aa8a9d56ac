//! Lays a flat pattern over a surface of any shape.
//!
//! A mesh's UVs jump at seams and crowd at poles, so the pattern is projected along the mesh's three axes instead,
//! and the projections are blended by how squarely each meets the surface.

use super::current::{pattern_velocity, two_phases};
use crate::ir::{Expr, Input, Needs};
use crate::nodes::build::Build;

/// How long each copy of a pattern rides the current. Longer stretches more, and shorter pulses more.
const PERIOD_S: f64 = 1.4;
/// Two long waves, in radians a metre, keep a river from pulsing all at once. Anything finer would shear the pattern.
const STAGGER_X: [f64; 2] = [0.31, -0.23];
const STAGGER_Z: [f64; 2] = [0.13, 0.29];

/// One flat map of the surface.
#[derive(Clone, Copy)]
pub(super) struct Chart<'a> {
    /// In metres.
    pub position: Expr<'a>,
    /// The directions along the surface in which its two coordinates rise.
    pub tangents: [Expr<'a>; 2],
    /// Its share of this point. The shares add up to 1.
    pub share: Expr<'a>,
}

/// For a node with a `position` input. Level water has one chart, and so does a position that the graph gives.
fn charts<'a>(n: &Build<'a>) -> Vec<Chart<'a>> {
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

/// Those charts, moved by the current unless the graph gives a position, for a node that also has a `time` input.
/// A current that bends takes two copies of each. Blending those lowers a pattern's contrast by the number returned.
pub(super) fn carried_charts<'a>(n: &Build<'a>) -> (Vec<Chart<'a>>, Option<Expr<'a>>) {
    let (site, time, charts) = (n.site, n.get("time"), charts(n));
    let velocity = (!n.node.inputs.contains_key("position")).then(|| pattern_velocity(site)).flatten();
    let Some(velocity) = velocity else { return (charts, None) };
    let moved = |chart: &Chart<'a>, seconds: Expr<'a>| {
        chart.position - velocity.dot(chart.tangents[0]).join(velocity.dot(chart.tangents[1])) * seconds
    };
    if velocity.is_uniform() && !velocity.needs().contains(Needs::TIME) {
        return (charts.iter().map(|chart| Chart { position: moved(chart, time), ..*chart }).collect(), None);
    }
    let rest = site.rest_position();
    let stagger = (rest.x() * STAGGER_X + rest.z() * STAGGER_Z).sin().dot(0.2).named("stagger");
    let ([first, second], blend) = two_phases(time / PERIOD_S + stagger);
    let blend = blend.named("copy_b");
    let copies = charts.iter().flat_map(|chart| {
        [(first, [0.0, 0.0], 1.0 - blend), (second, [3.7, 6.1], blend)].map(|(age, shift_m, share)| Chart {
            position: moved(chart, age * PERIOD_S) + shift_m,
            share: chart.share * share,
            ..*chart
        })
    });
    (copies.collect(), Some((1.0 - blend).join(blend).length().named("contrast")))
}

fn blend<'a>(n: &Build<'a>, charts: Vec<Chart<'a>>, pattern: impl Fn(Expr<'a>) -> Expr<'a>) -> Expr<'a> {
    let parts = charts.into_iter().map(|chart| pattern(chart.position) * chart.share);
    parts.reduce(|sum, part| sum + part).unwrap_or_else(|| n.b.float(0.0))
}

/// The blend of what `pattern` gives at the position in each chart.
pub(super) fn blended<'a>(n: &Build<'a>, pattern: impl Fn(Expr<'a>) -> Expr<'a>) -> Expr<'a> {
    blend(n, charts(n), pattern)
}

/// The same in [`carried_charts`], for a pattern whose mean is one half.
pub(super) fn carried<'a>(n: &Build<'a>, pattern: impl Fn(Expr<'a>) -> Expr<'a>) -> Expr<'a> {
    let (charts, contrast) = carried_charts(n);
    let pattern = blend(n, charts, pattern);
    contrast.map_or(pattern, |contrast| ((pattern - 0.5) / contrast + 0.5).saturate())
}
