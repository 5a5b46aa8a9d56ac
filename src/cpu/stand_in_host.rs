//! A plain stand-in for the camera, the light and the scene, for looking at nodes on the CPU.

use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::environment::HostInputs;
use crate::ir::{Input, SceneRead};
use crate::plan::host::Host;

/// A square of water seen from straight above, so that screen UV is the water's UV. Its sandy bed
/// breaks the surface near the left edge and deepens to the right.
#[derive(Clone, Copy, Debug)]
pub struct StandInHost {
    pub size_m: f32,
    /// 0 keeps all detail.
    pub footprint_m: f32,
    /// The camera and the light. Its time is not read.
    pub host: Host,
}

const SHORE_U: f32 = 0.08;
const DEEPEST_M: f32 = 4.0;
const SAND: Vec3 = Vec3::new(0.55, 0.45, 0.28);
const HORIZON: Vec3 = Vec3::new(0.62, 0.74, 0.86);
const ZENITH: Vec3 = Vec3::new(0.16, 0.34, 0.7);

impl StandInHost {
    /// `size_m` is the graph's.
    pub fn new(size_m: f64) -> Self {
        let size_m = size_m as f32;
        let (height_m, near_m, far_m) = (0.5 * size_m, 0.1, 1000.0);
        let camera_position = Vec3::Y * height_m;
        let view_from_world =
            Mat4::from_rotation_x(std::f32::consts::FRAC_PI_2) * Mat4::from_translation(-camera_position);
        let depth = far_m / (near_m - far_m);
        let clip_from_view =
            Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::new(0.0, 0.0, depth, -1.0), Vec4::Z * depth * near_m);
        let host = Host {
            clip_from_world: clip_from_view * view_from_world,
            view_from_world,
            world_from_model: Mat4::IDENTITY,
            camera_position,
            sun_direction: Vec3::new(0.35, 0.8, -0.45).normalize(),
            sun_color: Vec3::new(0.9, 0.85, 0.75),
            ambient_color: Vec3::new(0.2, 0.26, 0.34),
            viewport_px: Vec2::splat(512.0),
            near_m,
            far_m,
            ..Host::default()
        };
        Self { size_m, footprint_m: 0.0, host }
    }

    fn at_rest(&self, uv: Vec2) -> Vec3 {
        Vec3::new(uv.x - 0.5, 0.0, uv.y - 0.5) * self.size_m
    }
}

impl HostInputs for StandInHost {
    fn input(&self, input: Input, uv: Vec2) -> Vec4 {
        let host = &self.host;
        let vector = match input {
            Input::WorldFromModel(column) => return host.world_from_model.col(column.into()),
            Input::ViewFromWorld(column) => return host.view_from_world.col(column.into()),
            Input::ClipFromWorld(column) => return host.clip_from_world.col(column.into()),
            Input::RestPosition | Input::Position => self.at_rest(uv),
            Input::MeshUv => uv.extend(0.0),
            Input::ScreenPosition => (uv * host.viewport_px).extend(0.0),
            Input::RestNormal => Vec3::Y,
            Input::PositionPerU => Vec3::X * self.size_m,
            Input::PositionPerV => Vec3::Z * self.size_m,
            Input::VertexColor | Input::FrontFacing => Vec3::ONE,
            Input::Footprint => Vec3::splat(self.footprint_m),
            Input::CameraPosition => host.camera_position,
            Input::Orthographic => Vec3::splat(host.orthographic),
            Input::Near => Vec3::splat(host.near_m),
            Input::Far => Vec3::splat(host.far_m),
            Input::ViewportSize => host.viewport_px.extend(0.0),
            Input::SunDirection => host.sun_direction,
            Input::SunColor => host.sun_color,
            Input::AmbientColor => host.ambient_color,
            Input::FogDensity => Vec3::splat(host.fog_per_m),
            Input::Time
            | Input::TimeParts
            | Input::LastStep
            | Input::Rate { .. }
            | Input::Depth
            | Input::Current
            | Input::Cell => {
                unreachable!("{input:?} is not the host's to give")
            }
        };
        vector.extend(1.0)
    }

    fn read(&self, read: SceneRead, operands: Vec4) -> Vec4 {
        let uv = operands.xy();
        let sky = |rise: f32| HORIZON.lerp(ZENITH, rise.clamp(0.0, 1.0).sqrt());
        match read {
            SceneRead::Position => {
                (self.at_rest(uv) - Vec3::Y * DEEPEST_M * (uv.x - SHORE_U) / (1.0 - SHORE_U)).extend(1.0)
            }
            SceneRead::Color | SceneRead::Drawn => {
                // Checks, so that refraction shows.
                let is_dark = (uv * 8.0).floor().element_sum().rem_euclid(2.0) < 1.0;
                (SAND * if is_dark { 0.75 } else { 1.0 }).extend(1.0)
            }
            SceneRead::Normal => {
                Vec3::new(DEEPEST_M, self.size_m * (1.0 - SHORE_U), 0.0).normalize().extend(0.0)
            }
            SceneRead::Reflection => sky(uv.y).extend(0.0),
            SceneRead::Sky => sky(operands.y).extend(1.0),
            SceneRead::Shadow => Vec4::ONE,
        }
    }
}
