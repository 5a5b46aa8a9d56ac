//! The presets, and the water and lighting nodes that they are made of.

#[cfg(feature = "render")]
mod articles;
#[cfg(feature = "render")]
mod gallery;
mod images;
mod lessons;
mod lighting;
#[cfg(feature = "render")]
mod pitfalls;
mod water;
mod waves;

use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value as Json, json};
use tideforge::compile::{Compiled, Options, compile};
use tideforge::surface::{Evaluator, HostInputs, StandInHost};

const SIZE_M: f64 = 20.0;
const CENTRE: Vec2 = Vec2::splat(0.5);

/// One output of a node, worked out on the CPU.
struct Probe {
    compiled: Compiled,
    evaluator: Evaluator,
}

impl Probe {
    /// `nodes` has one called `it`. One called `waves` moves the surface.
    fn among(mut nodes: Json, output: &str) -> Self {
        let inputs = if nodes.get("waves").is_some() { json!({ "offset": "waves" }) } else { json!({}) };
        nodes["out"] = json!({ "type": "output", "inputs": inputs });
        let options = Options { live: true, ..Options::default() };
        let compiled =
            compile(&crate::support::graph(nodes), &options).unwrap_or_else(|errors| panic!("{errors}"));
        let node = compiled.nodes.iter().find(|node| node.id == "it").unwrap();
        let port =
            node.node_type.as_ref().unwrap().outputs.iter().position(|port| port.name == output).unwrap();
        let evaluator =
            Evaluator::new(&compiled, node.outputs[port].values(), &compiled.load_textures().unwrap());
        Self { compiled, evaluator }
    }

    fn new(node_type: &str, inputs: Json, output: &str) -> Self {
        Self::among(json!({ "it": { "type": node_type, "inputs": inputs } }), output)
    }

    fn over(&self, uvs: &[Vec2], seconds: f64, host_inputs: &dyn HostInputs) -> Vec<Vec3> {
        let values = self.evaluator.at(uvs, &self.compiled.parameters, seconds, host_inputs).remove(0);
        values.into_iter().map(|value| Vec4::from(value).truncate()).collect()
    }

    fn at(&self, uv: Vec2, seconds: f64, host_inputs: &dyn HostInputs) -> Vec3 {
        self.over(&[uv], seconds, host_inputs)[0]
    }
}

/// The centre of the water, with the eye and a white sun at these angles from the vertical, towards +x.
fn lit_from(eye_deg: f32, sun_deg: f32) -> StandInHost {
    let direction = |degrees: f32| Vec3::new(degrees.to_radians().sin(), degrees.to_radians().cos(), 0.0);
    let mut stand_in = StandInHost::new(SIZE_M);
    stand_in.host.camera_position = direction(eye_deg) * 10.0;
    stand_in.host.sun_direction = direction(sun_deg);
    (stand_in.host.sun_color, stand_in.host.ambient_color) = (Vec3::ONE, Vec3::ZERO);
    stand_in
}

/// Seeded UVs in a square of this side, from `corner`.
fn scattered(count: usize, corner: Vec2, side: f32) -> Vec<Vec2> {
    let mut random = fastrand::Rng::with_seed(5);
    (0..count).map(|_| corner + side * Vec2::new(random.f32(), random.f32())).collect()
}

fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + f64::from(value), count + 1.0));
    assert!(count > 0.0);
    (sum / count) as f32
}

fn root_mean_square(values: impl IntoIterator<Item = f32>) -> f32 {
    mean(values.into_iter().map(|value| value * value)).sqrt()
}

#[track_caller]
fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    crate::support::assert_close(&[actual.into()], &[expected.into()], tolerance.into());
}
