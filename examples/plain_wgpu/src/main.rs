//! Draws exported water with plain wgpu, and floats a box on it. Only the build script uses Tideforge.
//!
//! ```sh
//! cargo run --manifest-path examples/plain_wgpu/Cargo.toml -- water.png [SECONDS [WIDTH HEIGHT]]
//! ```

mod device;
mod renderer;
mod scenery;
mod water {
    include!(concat!(env!("OUT_DIR"), "/water.rs.runtime.rs"));
}

use glam::camera::rh::{proj::directx, view::look_at_mat4};
use glam::{Mat4, Quat, Vec2, Vec3};

use device::Outcome;
use renderer::Renderer;
use scenery::Vertex;
use water::gpu::{GEOMETRY, Geometry, SIZE_M};
use water::runtime::Host;
use water::{Parameters, Surface};

/// The water need not lie at y = 0: the shader and the queries both follow it.
const LEVEL_M: f32 = 40.0;
/// In linear light.
const HORIZON: Vec3 = Vec3::new(0.42, 0.6, 0.85);
const ZENITH: Vec3 = Vec3::new(0.1, 0.24, 0.6);

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let argument = |index: usize, default| arguments.get(index).map_or(default, String::as_str);
    let (path, seconds) = (argument(0, "water.png"), argument(1, "3").parse()?);
    let size: [u32; 2] = [argument(2, "1280").parse()?, argument(3, "720").parse()?];

    // One texel a face. Filtering between the faces makes the gradient.
    let mut renderer = Renderer::new(size, &[HORIZON, HORIZON, ZENITH, HORIZON, HORIZON, HORIZON])?;
    let (parameters, host) = (Parameters::default(), camera(size));
    let scenery = match GEOMETRY {
        Geometry::Plane => blocks(&Surface::new(&parameters, LEVEL_M, seconds), &host),
        Geometry::Flat => Vec::new(),
        Geometry::Mesh => return Err("this example has only a level mesh".into()),
    };
    Ok(renderer.draw(&scenery, &host, &parameters, seconds)?.save(path)?)
}

/// Looks at the foot of the post or, for a flat picture, straight down on UV 0..1. Depth is reversed.
fn camera([width, height]: [u32; 2]) -> Host {
    let (target, half) = (Vec3::Y * LEVEL_M, SIZE_M / 2.0);
    let (near_m, far_m) = (0.1, 30_000.0);
    let is_flat = GEOMETRY == Geometry::Flat;
    let (eye, up, clip_from_view) = if is_flat {
        (target + Vec3::Y * 10.0, Vec3::NEG_Z, directx::orthographic(-half, half, -half, half, far_m, near_m))
    } else {
        let eye = target + Quat::from_rotation_x(-6_f32.to_radians()) * Vec3::Z * 9.0;
        (eye, Vec3::Y, directx::perspective(45_f32.to_radians(), width as f32 / height as f32, far_m, near_m))
    };
    let view_from_world = look_at_mat4(eye, target, up);
    let clip_from_world = clip_from_view * view_from_world;
    Host {
        clip_from_world,
        world_from_clip: clip_from_world.as_dmat4().inverse().as_mat4(),
        view_from_world,
        world_from_model: Mat4::from_translation(target),
        camera_position: eye,
        orthographic: is_flat.into(),
        viewport_px: Vec2::new(width as f32, height as f32),
        near_m,
        far_m,
        fog_per_m: 0.002,
        ..Host::default()
    }
}

/// A sloping bed, a post with a red top, and the floating box.
fn blocks(surface: &Surface, host: &Host) -> Vec<Vertex> {
    let at = |x, y, z| Vec3::new(x, LEVEL_M + y, z);
    let afloat = surface.at(Vec2::new(2.4, 1.0));
    let tilt = Quat::from_rotation_arc(Vec3::Y, afloat.normal) * Quat::from_rotation_y(0.6);
    let blocks = [
        ([22.0, 1.0, 400.0], Quat::from_rotation_z(-0.4), at(0.0, -3.4, 0.0), [0.72, 0.58, 0.35]),
        ([1e3, 1.0, 1e3], Quat::IDENTITY, at(0.0, -5.0, 0.0), [0.72, 0.58, 0.35]),
        ([0.46, 8.0, 0.46], Quat::IDENTITY, at(0.0, -1.0, 0.0), [0.05; 3]),
        ([0.5, 2.6, 0.5], Quat::IDENTITY, at(0.0, 2.1, 0.0), [0.75, 0.03, 0.015]),
        ([1.0; 3], tilt, afloat.position, [0.5, 0.28, 0.09]),
    ];
    let sunlit = |(size, turn, centre, color): ([f32; 3], Quat, Vec3, [f32; 3])| {
        (0..36).map(move |index: usize| {
            // Two triangles a face, whose corners are the bits of 0 1 2 and 1 2 3.
            let (face, corner) = (index / 6, index % 3 + index % 6 / 3);
            let mut sides = [face & 1, corner & 1, corner >> 1].map(|bit| bit as f32 - 0.5);
            let normal = turn * Vec3::AXES[face / 2] * 2.0 * sides[0];
            sides.rotate_right(face / 2);
            let light = host.ambient_color + host.sun_color * normal.dot(host.sun_direction).max(0.0);
            let position = centre + turn * (Vec3::from(sides) * Vec3::from(size));
            Vertex { position, normal, color: Vec3::from(color) * light }
        })
    };
    blocks.into_iter().flat_map(sunlit).collect()
}
