//! The proved bounds on `offset`, against what the water is seen to do.

use glam::{Vec2, Vec3};
use serde_json::{Value as Json, json};
use tideforge::{Surface, SurfacePoint, presets};

use crate::support::{compiled, graph};

/// Level water whose offset is this WGSL, of the rest point `p` and the time `t`.
pub fn coded(offset: &str) -> Surface {
    let code = format!("fn moved(p: vec2f, t: f32) -> vec3f {{ return {offset}; }}");
    surface(json!({
        "at": { "type": "position" },
        "time": { "type": "time" },
        "offset": { "type": "code", "inputs": { "p": "at.rest_xz", "t": "time" }, "settings": { "code": code } },
    }))
}

/// Level water that the node `offset` moves.
pub fn surface(mut nodes: Json) -> Surface {
    nodes["out"] = json!({ "type": "output", "inputs": { "offset": "offset" } });
    Surface::new(&compiled(&graph(nodes))).unwrap()
}

/// Level water that an output of a node moves by so much along each axis.
pub fn scaled(node: Json, output: &str, by: [f64; 3]) -> Surface {
    let offset = json!({ "type": "multiply", "inputs": { "a": format!("node.{output}"), "b": by } });
    surface(json!({ "node": node, "offset": offset }))
}

/// Checks level water at many places and times, and returns the least and the greatest offset that was seen.
#[track_caller]
fn seen_within_bounds(name: &str, surface: &Surface, rounds: u32) -> [Vec3; 2] {
    let (bounds, mut random) = (surface.offset_bounds(), fastrand::Rng::with_seed(3));
    let (mut seen, mut points) = ([Vec3::INFINITY, Vec3::NEG_INFINITY], [SurfacePoint::default(); 500]);
    for round in 0..rounds {
        let (side_m, seconds) =
            ([2.0, 40.0, 1000.0][round as usize % 3], random.f64() * 10_f64.powi(round as i32 % 7));
        let rests: [Vec2; 500] =
            std::array::from_fn(|_| (Vec2::new(random.f32(), random.f32()) - 0.5) * side_m);
        surface.particles(&rests, seconds, &mut points);
        for (rest, point) in rests.iter().zip(&points).filter(|(_, point)| point.position.is_finite()) {
            // As the query adds them, so that both round alike.
            let rest = Vec3::new(rest.x, 0.0, rest.y);
            let is_inside = point.position.clamp(rest + bounds.min, rest + bounds.max) == point.position;
            assert!(
                is_inside,
                "{name}: {rest} is at {} after {seconds} s, outside {bounds:?}",
                point.position
            );
            seen = [seen[0].min(point.position - rest), seen[1].max(point.position - rest)];
        }
    }
    seen
}

/// With `--nocapture` it prints how tight each is.
#[test]
fn each_preset_stays_inside_bounds_that_are_near_what_it_reaches() {
    for name in presets::names() {
        let surface = Surface::open(name).unwrap();
        assert!(surface.offset_bounds().is_finite(), "{name}");
        if surface.mesh().is_none() {
            let ([low, high], bounds) = (seen_within_bounds(name, &surface, 200), surface.offset_bounds());
            let (proved, seen) = (bounds.max - bounds.min, high - low);
            println!(
                "{name}: up to {} m, seen {} m; spans {:.2} times what was seen",
                bounds.max.y,
                high.y,
                proved / seen
            );
            assert!(proved.cmple(seen * 2.0).all(), "{name}: {proved} for {seen}");
        }
    }
}

#[test]
fn a_wave_is_bounded_by_its_amplitude_and_follows_parameters_and_level() {
    let mut surface = surface(json!({
        "size": { "type": "parameter", "inputs": { "value": 0.5 } },
        "offset": { "type": "gerstner", "inputs": { "amplitude_m": "size", "sharpness": 0.5, "direction": [3, 4] } },
    }));
    for size in [0.5, 2.0, 0.0] {
        surface.set("size", &[size.into()]).unwrap();
        surface.set_level(40.0);
        let (bounds, reach) = (surface.offset_bounds(), Vec3::new(0.3, 1.0, 0.4) * size);
        assert!(
            bounds.min == -bounds.max && bounds.max.clamp(reach, reach * 1.002) == bounds.max,
            "{bounds:?}"
        );
        assert_eq!(surface.height_bounds(), [40.0 + bounds.min.y, 40.0 + bounds.max.y]);
    }
}

#[test]
fn shapes_that_defeat_plain_intervals_are_bounded_tightly() {
    let heights = [
        ("fract(p.x + t)", [0.0, 1.0]),
        ("p.x % 3.0", [-3.0, 3.0]),
        ("smoothstep(2.0, 9.0, length(p))", [0.0, 1.0]),
        ("fract(p.x) * (1.0 - fract(p.x))", [0.0, 0.3]),
        ("mix(sin(p.x), cos(p.y), 0.5 + 0.5 * sin(t))", [-1.0, 1.0]),
        ("normalize(p).x", [-1.0, 1.0]),
        ("p.y / length(p)", [-1.0, 1.0]),
        ("exp(-dot(p, p))", [0.0, 1.0]),
        ("1.0 / (1.0 + dot(p, p))", [0.0, 1.0]),
        ("tanh(p.x)", [-1.0, 1.0]),
        ("fract(sin(floor(t) + floor(p.x)) * 43758.5)", [0.0, 1.0]),
        ("f32((u32(p.x) * 2654435761u) >> 24u) / 255.0", [0.0, 1.0]),
        ("atan2(p.y, p.x)", [-3.15, 3.15]),
    ];
    let coded = heights.map(|(height, range)| (height, coded(&format!("vec3f(0.0, {height}, 0.0)")), range));
    let outputs = [
        ("value_noise", "value"),
        ("gradient_noise", "value"),
        ("fractal_noise", "value"),
        ("white_noise", "value"),
        ("texture", "r"),
    ];
    let nodes = outputs
        .map(|(kind, output)| (kind, scaled(json!({ "type": kind }), output, [0.0, 1.0, 0.0]), [0.0, 1.0]));
    for (name, surface, [low, high]) in coded.into_iter().chain(nodes) {
        seen_within_bounds(name, &surface, 12);
        let found = surface.height_bounds();
        assert!(found[0] > low - 0.01 && found[1] < high + 0.01, "{name}: {found:?}");
    }
}

#[test]
fn what_has_no_bound_is_infinite_on_that_side_alone() {
    let bounds = coded("vec3f(0.1 * t, dot(p, p), sin(p.x))").offset_bounds();
    assert_eq!(
        [bounds.min.x, bounds.max.x, bounds.min.y, bounds.max.y],
        [-f32::INFINITY, f32::INFINITY, 0.0, f32::INFINITY]
    );
    assert!(bounds.max.z < 1.01);
}

/// Without the flow round the bed, which is slow to solve and is then one more image.
#[cfg(feature = "render")]
pub fn random_water(seed: u64) -> tideforge::graph::Document {
    crate::every_node::random_graph(seed, true, |document| !document.to_json().contains("river_flow"))
}

#[cfg(feature = "render")]
#[test]
fn random_graphs_stay_inside_their_bounds() {
    let mut finite = 0;
    for seed in crate::support::seeds(24) {
        let mut nodes = serde_json::from_str::<Json>(&random_water(seed).to_json()).unwrap()["nodes"].take();
        // The whole offset mostly has UV or time itself in it, so each node is tried alone too.
        let ids = nodes.as_object().unwrap().keys().filter(|id| id.starts_with('n')).map(|id| json!(id));
        for offset in Vec::from_iter(ids.chain([nodes["out"]["inputs"]["offset"].clone()])) {
            nodes["out"] = json!({ "type": "output", "inputs": { "offset": offset } });
            let Ok(graph) = tideforge::compile::compile(&graph(nodes.clone()), &Default::default()) else {
                continue;
            };
            let surface = Surface::new(&graph).unwrap();
            let [low, high] = seen_within_bounds(&format!("seed {seed}, {offset}"), &surface, 7);
            finite += usize::from(surface.offset_bounds().is_finite() && (high - low).max_element() > 1e-2);
        }
    }
    println!("{finite} move and have bounds");
    assert!(finite > 24, "{finite}");
}
