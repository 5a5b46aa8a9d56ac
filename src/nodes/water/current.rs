//! The current: how it follows a slope, and how it carries patterns.

use crate::ir::Expr;
use crate::nodes::site::Site;
use crate::nodes::{Fallback, NodeType, PortKind, node};

/// Down a fall, water drops at most this many times as fast as the current.
const MOST_FALL: f64 = 8.0;
/// A pattern speeds up by no more than this down a slope. One that kept up with a fall would be torn at the lip.
const MOST_PATTERN_GAIN: f64 = 1.5;
/// What a flow map follows in a graph with no current.
const PLAIN_DRIFT: [f64; 2] = [0.0, 1.0];

/// The velocity along a surface that has the current's x and z. On what is nearly a wall, those give way.
pub fn along_surface<'a>(current: Expr<'a>, normal: Expr<'a>) -> Expr<'a> {
    let b = current.builder;
    let level = b.compose(&[current.x(), b.float(0.0), current.y()]);
    if normal.pick("xz").number() == Some(0.0) {
        return level;
    }
    b.helper("along_surface", [("level", level), ("normal", normal)], |[level, normal]| {
        // A mesh may have been saved face down.
        let up = normal.y().lt(-1.0 / MOST_FALL).select(-normal, normal).named("up");
        let leaving = level.dot(up).named("leaving");
        let falling = (leaving / up.y().max(1.0 / MOST_FALL)).named("falling");
        level - up * (leaving - falling * up.y()) - falling * [0.0, 1.0, 0.0]
    })
}

/// How fast patterns move across the surface, in world space. `None` in a graph with no current.
pub(super) fn pattern_velocity<'a>(site: &Site<'a>) -> Option<Expr<'a>> {
    let current = site.current()?;
    let velocity = along_surface(current, site.rest_normal());
    let share = || (MOST_PATTERN_GAIN * current.length() / velocity.length().max(1e-6)).min(1.0);
    Some(if site.is_mesh() { velocity * share() } else { velocity }.named("drift"))
}

/// For two copies of a pattern that each jump back while hidden: their ages in periods, and the second's share.
pub(super) fn two_phases(clock: Expr) -> ([Expr; 2], Expr) {
    let ages =
        [(clock, "age_a"), (clock + 0.5, "age_b")].map(|(clock, name)| (clock.fract() - 0.5).named(name));
    (ages, (ages[0].abs() * 2.0).smoothstep(0.0, 1.0))
}

/// How fast `position` changes for something that moves across the surface at `velocity`.
fn rate_of<'a>(site: &Site<'a>, position: Expr<'a>, velocity: Expr<'a>) -> Expr<'a> {
    let ([along_u, along_v], [per_u, per_v]) = (site.rest_tangents(), site.slopes(position));
    // A mesh's tangents need not be square to each other.
    let (u, v, skew) = (velocity.dot(along_u), velocity.dot(along_v), along_u.dot(along_v));
    (per_u * (u - skew * v) + per_v * (v - skew * u)) / (1.0 - skew.squared()).max(1e-4)
}

fn current() -> NodeType {
    node(
        "current",
        "Current",
        "What is wired to the output's `current`, for use anywhere that does not feed it.",
    )
    .aliases(&["flow", "stream", "water velocity"])
    .output("xz", "In metres a second.")
    .output("velocity", "The same in world space, up or down the slope of a mesh.")
    .output("speed_m_s", "The length of that, which is greatest down a fall.")
    .build(|n| {
        let xz = n.site.current().unwrap_or_else(|| n.b.floats(&[0.0; 2]));
        let velocity = along_surface(xz, n.site.rest_normal());
        outputs!(n, xz, velocity, speed_m_s = velocity.length());
    })
}

fn flow_map() -> NodeType {
    let current = Fallback::Implied("current", |site| site.current().unwrap_or(site.b.floats(&PLAIN_DRIFT)));
    node(
        "flow_map",
        "Flow Map",
        "Carries a pattern along a current without stretching it for ever. Read the pattern at `a` and at `b`, \
         and lerp the two by `blend`: each jumps back while it is hidden.",
    )
    .aliases(&["two phase", "river", "advect"])
    .port(
        "velocity",
        PortKind::Width(2),
        current,
        "In units of `position` a second. Left alone it is the output's `current`, whatever those units \
         are, or 0, 1 in a graph with none.",
    )
    .input("period_s", 2.0, "How long each copy drifts. Longer stretches more, and shorter pulses more.")
    .range(0.2, 8.0)
    .input("stagger", 0.0, "Wire a noise here, so that the whole surface does not pulse at once.")
    .pattern_position()
    .time()
    .output("a", "The first copy's position.")
    .output("b", "The second copy's, half a period later.")
    .output("blend", "0 shows `a`, and 1 shows `b`.")
    .build(|n| {
        inputs!(n, velocity, period_s, stagger, position, time);
        let followed = (!n.node.inputs.contains_key("velocity")).then(|| pattern_velocity(n.site)).flatten();
        let velocity = followed.map_or(velocity, |followed| rate_of(n.site, position, followed));
        let ([first, second], blend) = two_phases(time / period_s + stagger);
        let carried = |age| position - velocity * period_s * age;
        outputs!(n, a = carried(first), b = carried(second) + [0.37, 0.61], blend);
    })
}

pub fn nodes() -> Vec<NodeType> {
    vec![current(), flow_map()]
}
