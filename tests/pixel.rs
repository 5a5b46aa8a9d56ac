//! One pixel of level water under an oblique camera, for evaluating any node in `f64`.

use glam::{DMat4, DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};
use tideforge::compile::{Compiled, Options, compile};
use tideforge::graph::Document;
use tideforge::ir::{Environment, Fetch, Input, SceneRead, Value};

use crate::support::unrounded_tape;

pub const CAMERA: DVec3 = dvec3(3.0, 6.0, 8.0);
pub const NEAR_M: f64 = 0.25;
pub const FAR_M: f64 = 500.0;
pub const VIEWPORT: DVec2 = dvec2(640.0, 400.0);
pub const SUN: DVec3 = dvec3(-2.0 / 7.0, 3.0 / 7.0, -6.0 / 7.0);
pub const SUN_COLOR: DVec3 = dvec3(1.5, 1.25, 1.0);
pub const AMBIENT: DVec3 = dvec3(0.1, 0.2, 0.3);
pub const SHADOW: f64 = 0.8;
/// What the scene shows at every screen UV.
pub const BED: DVec3 = dvec3(1.5, -1.0, -4.5);

#[derive(Clone, Copy)]
pub struct Pixel {
    pub position: DVec3,
    pub screen_uv: DVec2,
    pub seconds: f64,
    pub footprint_m: f64,
    pub is_front: bool,
    pub world_from_model: DMat4,
}

impl Default for Pixel {
    fn default() -> Self {
        Self {
            position: dvec3(2.0, 0.0, -3.0),
            screen_uv: dvec2(0.7, 0.4),
            seconds: 1.75,
            footprint_m: 0.0,
            is_front: true,
            world_from_model: DMat4::IDENTITY,
        }
    }
}

/// The camera's right, up and backward axes. It looks at the origin.
pub fn camera_axes() -> [DVec3; 3] {
    let backward = CAMERA.normalize();
    let right = DVec3::Y.cross(backward).normalize();
    [right, backward.cross(right), backward]
}

pub fn live(document: &Document) -> Compiled {
    compile(document, &Options { live: true, ..Options::default() })
        .unwrap_or_else(|errors| panic!("{errors}"))
}

impl Pixel {
    pub fn uv(&self) -> DVec2 {
        self.position.xz() / Document::DEFAULT_SIZE_M + 0.5
    }

    pub fn value(&self, compiled: &Compiled, value: Value) -> Vec<f64> {
        unrounded_tape(compiled, value).evaluate(&Scene(self, compiled))
    }

    /// An output of a node of a live graph; the first if `port` is empty. A matrix comes column by column.
    pub fn output(&self, compiled: &Compiled, node: &str, port: &str) -> Vec<f64> {
        let report = compiled.nodes.iter().find(|report| report.id == node).unwrap();
        let outputs = &report.node_type.as_ref().unwrap().outputs;
        let index = outputs.iter().position(|output| port.is_empty() || output.name == port).unwrap();
        report.outputs[index].values().iter().flat_map(|&value| self.value(compiled, value)).collect()
    }
}

struct Scene<'a>(&'a Pixel, &'a Compiled);

impl Environment for Scene<'_> {
    fn input(&self, input: Input) -> [f64; 4] {
        let Self(pixel, _) = self;
        let [x, y, z] = camera_axes().map(|axis| axis.extend(0.0));
        let view_from_world = DMat4::from_cols(x, y, z, CAMERA.extend(1.0)).inverse();
        let vector = match input {
            Input::WorldFromModel(column) => return pixel.world_from_model.col(column.into()).into(),
            Input::ViewFromWorld(column) | Input::ClipFromWorld(column) => {
                return view_from_world.col(column.into()).into();
            }
            Input::Time => DVec3::splat(pixel.seconds),
            Input::RestPosition | Input::Position => pixel.position,
            Input::Footprint => DVec3::splat(pixel.footprint_m),
            Input::ScreenPosition => (pixel.screen_uv * VIEWPORT).extend(0.0),
            Input::FrontFacing => DVec3::splat(pixel.is_front.into()),
            Input::CameraPosition => CAMERA,
            Input::Near => DVec3::splat(NEAR_M),
            Input::Far => DVec3::splat(FAR_M),
            Input::ViewportSize => VIEWPORT.extend(0.0),
            Input::SunDirection => SUN,
            Input::SunColor => SUN_COLOR,
            Input::AmbientColor => AMBIENT,
            _ => DVec3::ZERO,
        };
        vector.extend(0.0).into()
    }

    fn uniform(&self, index: u32) -> [f64; 4] {
        self.1.parameters.uniform(index)
    }

    /// Pictures show where they were read: the UV, then 0.75, then the mip level. The sky shows the direction.
    fn fetch(&self, fetch: Fetch, at: &[f64]) -> [f64; 4] {
        match fetch {
            Fetch::Size(_) => [64.0, 32.0, 0.0, 0.0],
            Fetch::Scene(SceneRead::Position) => BED.extend(0.0).into(),
            Fetch::Scene(SceneRead::Shadow) => [SHADOW; 4],
            Fetch::Scene(SceneRead::Sky) => [at[0], at[1], at[2], 1.0],
            _ => [at[0], at[1], 0.75, at.get(2).copied().unwrap_or(1.0)],
        }
    }
}
