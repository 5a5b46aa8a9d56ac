//! Draws exported water with plain wgpu, and floats a box on it. Nothing here uses Tideforge.
//!
//! ```sh
//! tideforge export tropical_shallows --target rust -o examples/plain_wgpu/water.rs
//! cargo run --example plain_wgpu -- water.png [SECONDS [WIDTH HEIGHT]]
//! ```

mod device;
mod renderer;
#[rustfmt::skip]
mod water;

use glam::camera::rh::{proj::directx, view::look_at_mat4};
use glam::{Mat4, Quat, Vec2, Vec3};

use renderer::{Block, Renderer};
use water::gpu::{self, Geometry, Host};
use water::{Parameters, Surface};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The water need not lie at y = 0: the shader and the queries both follow it.
const LEVEL_M: f32 = 40.0;

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let argument = |index: usize, default| arguments.get(index).map_or(default, String::as_str);
    let (path, seconds) = (argument(0, "water.png"), argument(1, "3").parse()?);
    let size: [u32; 2] = [argument(2, "1280").parse()?, argument(3, "720").parse()?];

    let parameters = Parameters::default();
    let surface = Surface::new(&parameters, LEVEL_M, seconds);
    let mut host = camera(size);
    host.world_from_model = Mat4::from_translation(Vec3::Y * LEVEL_M).to_cols_array_2d();
    host.set_time(seconds);

    let picture =
        Renderer::new(size)?.draw(host, &gpu::Frame::new(&parameters, seconds), &blocks(&surface))?;
    Ok(picture.save(path)?)
}

/// Looks at the foot of the post or, for a flat picture, straight down on UV 0..1.
fn camera([width, height]: [u32; 2]) -> Host {
    let (target, half) = (Vec3::Y * LEVEL_M, gpu::SIZE_M / 2.0);
    let (near_m, far_m) = (0.1, 30_000.0);
    let is_flat = gpu::GEOMETRY == Geometry::Flat;
    let (eye, up, clip_from_view) = if is_flat {
        (target + Vec3::Y * 10.0, Vec3::NEG_Z, directx::orthographic(-half, half, -half, half, near_m, far_m))
    } else {
        let eye = target + Quat::from_rotation_x(-6_f32.to_radians()) * Vec3::Z * 9.0;
        (eye, Vec3::Y, directx::perspective(45_f32.to_radians(), width as f32 / height as f32, near_m, far_m))
    };
    let view_from_world = look_at_mat4(eye, target, up);
    let clip_from_world = clip_from_view * view_from_world;
    Host {
        clip_from_world: clip_from_world.to_cols_array_2d(),
        world_from_clip: clip_from_world.as_dmat4().inverse().as_mat4().to_cols_array_2d(),
        view_from_world: view_from_world.to_cols_array_2d(),
        camera_position: eye.into(),
        orthographic: is_flat.into(),
        viewport_px: [width as f32, height as f32],
        near_m,
        far_m,
        fog_per_m: 0.002,
        ..Host::default()
    }
}

/// A sloping bed, a post with a red top, and the floating box.
fn blocks(surface: &Surface) -> Vec<Block> {
    let block = |size: [f32; 3], turn, centre: Vec3, color: [f32; 3]| Block {
        world_from_model: Mat4::from_scale_rotation_translation(size.into(), turn, centre).to_cols_array(),
        color,
    };
    let at = |x, y, z| Vec3::new(x, LEVEL_M + y, z);
    let afloat = surface.at(Vec2::new(2.4, 1.0));
    let tilt = Quat::from_rotation_arc(Vec3::Y, afloat.normal) * Quat::from_rotation_y(0.6);
    vec![
        block([22.0, 1.0, 400.0], Quat::from_rotation_z(-0.4), at(0.0, -3.4, 0.0), [0.72, 0.58, 0.35]),
        block([1e3, 1.0, 1e3], Quat::IDENTITY, at(0.0, -5.0, 0.0), [0.72, 0.58, 0.35]),
        block([0.46, 8.0, 0.46], Quat::IDENTITY, at(0.0, -1.0, 0.0), [0.05; 3]),
        block([0.5, 2.6, 0.5], Quat::IDENTITY, at(0.0, 2.1, 0.0), [0.75, 0.03, 0.015]),
        block([1.0; 3], tilt, afloat.position, [0.5, 0.28, 0.09]),
    ]
}
