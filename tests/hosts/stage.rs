//! One small 3D scene that any host can draw as the preview does.
//!
//! A host draws [`triangles`] unlit, from both sides, with one sample a pixel and no tone mapping, and then the
//! water at y = 0. Land fills the view, so the sky shows only in the water. The preview's reflection is half the
//! picture's size, and holds the sky with an alpha of 0 where there is no land.

use std::f32::consts::{PI, TAU};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use glam::{Mat4, UVec2, Vec2, Vec3};
use image::RgbaImage;
use serde::Serialize;
use serde_json::{Value as Json, json};
use tideforge::graph::{Document, Input};
use tideforge::plan::host::Host;
use tideforge::render::{Frame, Preview, View};
use tideforge::scene::models::{Material, Model, color};
use tideforge::scene::scenery::Scenery;
use tideforge::scene::sky::atmosphere::direction;
use tideforge::scene::sky::panorama::Panorama;
use tideforge::support::color::linear_from_srgb;

use super::compare::{Difference, encoded};
use crate::preview::{GPU, show};

pub const SIZE: [u32; 2] = [256, 160];
/// A week in, so that a host that loses time's digits fails.
pub const SECONDS: f64 = 604_803.25;
/// For a host with a water mesh, a mirror and a rasteriser of its own.
pub const TOLERANCE: Difference = Difference { whole: 0.5, worst_region: 5.0 };

/// The graph, with the stage's camera.
pub fn document() -> Document {
    Document::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hosts/stage.json")).unwrap()
}

#[derive(Clone, Copy, Serialize)]
pub struct Triangle {
    pub corners: [Vec3; 3],
    /// In linear light.
    pub color: Vec3,
    #[serde(skip)]
    srgb: u32,
}

/// A chequered bed that rises to a beach, and three posts. None of it crosses y = 0 within a triangle, so a mirror
/// need only leave out those below.
pub fn triangles() -> Vec<Triangle> {
    let mut triangles = Vec::new();
    let mut quad = |[a, b, c, d]: [Vec3; 4], srgb: u32| {
        let color = color(srgb).map(|channel| linear_from_srgb(channel.into()) as f32);
        triangles.extend([[a, b, c], [a, c, d]].map(|corners| Triangle { corners, color, srgb }));
    };
    let bed = |x: i32, z: i32| Vec3::new(x as f32, -0.3 * (z + 4) as f32, z as f32);
    for (x, z) in (-24..24).step_by(2).flat_map(|x| (-14..12).step_by(2).map(move |z| (x, z))) {
        let srgb = if (x + z) % 4 == 0 { 0xd8c090 } else { 0xa89060 };
        quad([bed(x, z), bed(x, z + 2), bed(x + 2, z + 2), bed(x + 2, z)], srgb);
    }
    for (x, z, top_m, srgb) in
        [(-2.1, -0.7, 1.6, 0xd04030), (1.3, -1.9, 2.1, 0x40a050), (2.6, 1.2, 0.9, 0x7050c0)]
    {
        let rim = |corner: u32, y: f32| {
            let out = 0.35 * Vec2::from_angle(0.4 + 0.25 * TAU * corner as f32);
            Vec3::new(x + out.x, y, z + out.y)
        };
        quad([3, 2, 1, 0].map(|corner| rim(corner, top_m)), 0xe0e0d8);
        for (side, [low, high]) in (0..4).flat_map(|side| [(side, [-3.0, 0.0]), (side, [0.0, top_m])]) {
            let corners = [rim(side, low), rim(side, high), rim(side + 1, high), rim(side + 1, low)];
            quad(corners, srgb - 0x181818 * (side % 2));
        }
    }
    triangles
}

/// Each channel follows its own axis, so a cube that is turned or mirrored shows, and a blur changes little.
fn gradient(direction: Vec3) -> Vec3 {
    0.4 + Vec3::new(0.3, 0.25, -0.3) * direction
}

/// The gradient with a sun behind the camera, as a file, and as the preview levels it.
static PANORAMA: LazyLock<(PathBuf, Panorama)> = LazyLock::new(|| {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stage_sky.exr");
    let texel = |x: usize, y: usize| {
        let towards =
            direction(((x as f32 + 0.5) / 256.0 - 0.5) * TAU, (PI * (y as f32 + 0.5) / 128.0).cos());
        (gradient(towards) + Vec3::new(4000.0, 3600.0, 3000.0) * f32::from((x, y) == (30, 36))).into()
    };
    exr::prelude::write_rgb_file::<f32, f32, f32>(&path, 256, 128, texel).unwrap();
    let panorama = Panorama::load(&path).unwrap();
    (path, panorama)
});

/// The sky's light from a unit direction.
pub fn sky(towards: Vec3) -> Vec3 {
    gradient(towards) * PANORAMA.1.texels[0].y / gradient(Vec3::Y).y
}

/// The sky as the faces +x, -x, +y, -y, +z and -z of a cube that is sampled by world direction, row by row.
pub fn sky_faces(side: u32) -> Vec<Vec3> {
    let texel = |index: u32| {
        let (face, at) = (index / (side * side), UVec2::new(index % side, index / side % side));
        let (Vec2 { x: u, y: v }, sign) =
            (2.0 * (at.as_vec2() + 0.5) / side as f32 - 1.0, 1.0 - 2.0 * (face % 2) as f32);
        let towards = [[sign, -v, -sign * u], [u, sign, sign * v], [sign * u, -v, sign]][face as usize / 2];
        sky(Vec3::from(towards).normalize())
    };
    (0..6 * side * side).map(texel).collect()
}

/// Its depth is reversed: 1 at the near plane.
pub fn view() -> View {
    View::new(&document().scene.camera.unwrap(), SIZE[0] as f32 / SIZE[1] as f32)
}

/// The camera, the light and the time.
pub fn host() -> Host {
    let (view, light) = (view(), PANORAMA.1.lighting(0.0));
    let mut host = Host {
        clip_from_world: view.clip_from_world(),
        world_from_clip: view.world_from_clip().as_mat4(),
        view_from_world: view.view_from_world(),
        world_from_model: Mat4::IDENTITY,
        shadow_from_world: Mat4::IDENTITY,
        camera_position: view.eye(),
        sun_direction: light.towards_light,
        sun_color: light.light_color,
        ambient_color: light.ambient_color,
        viewport_px: UVec2::from(SIZE).as_vec2(),
        near_m: view.near_m,
        far_m: view.far_m,
        ..Host::default()
    };
    host.set_time(SECONDS);
    host
}

/// All of the above, for a host in another process. Matrices are column by column.
pub fn json() -> Json {
    let (host, camera) = (host(), document().scene.camera.unwrap());
    json!({
        "size": SIZE,
        "seconds": SECONDS,
        "eye": host.camera_position,
        "target": camera.target,
        "fov_deg": camera.fov_deg,
        "clip_from_world": host.clip_from_world,
        "host_bytes": bytemuck::bytes_of(&host),
        "sun_direction": host.sun_direction,
        "sun_color": host.sun_color,
        "ambient_color": host.ambient_color,
        "sky_side": 32,
        "sky_faces": sky_faces(32),
        "triangles": triangles(),
    })
}

/// What the preview shows of any graph on the stage, before bloom, tone mapping, the edge filter and dither.
pub fn picture(graph: &Document) -> RgbaImage {
    let (mut model, mut scenery) = (Model::default(), Scenery::default());
    for Triangle { corners, srgb, .. } in triangles() {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        model.polygon(&corners, normal, Material::Unlit.colored(srgb));
    }
    scenery.add(&model);
    let mut graph = graph.clone();
    graph.scene = document().scene;
    graph.scene.sky.panorama = PANORAMA.0.to_str().map(Into::into);
    let (mut preview, scenery) = (Preview::new(&GPU), Arc::new(scenery));
    show(&mut preview, &graph);
    preview.draw(&Frame { scenery: Some(&scenery), seconds: SECONDS, ..Frame::new(&graph, SIZE) }).unwrap();
    encoded(&preview.read_linear().unwrap())
}

#[test]
fn the_preview_shows_the_land_and_the_sky_that_the_stage_describes() {
    let mirror = json!({
        "sky": { "type": "sky" },
        "out": { "type": "output", "inputs": { "color": "sky" } },
    });
    let (shown, view) = (picture(&crate::support::graph(mirror)), view());
    let at = |point: Vec3| {
        let pixel = (view.project(point).unwrap() * UVec2::from(SIZE).as_vec2()).as_uvec2();
        crate::preview::rgb(&shown, pixel.x, pixel.y)
    };
    assert_eq!(at(Vec3::new(2.6, 0.9, 1.2)), 255.0 * color(0xe0e0d8));
    assert_eq!(at(Vec3::new(-1.0, 0.3, -5.0)), 255.0 * color(0xd8c090));
    for point in [Vec3::new(-2.5, 0.0, 2.0), Vec3::new(0.5, 0.0, 2.5), Vec3::new(3.5, 0.0, -3.0)] {
        let reflected = (point - view.eye()).normalize().reflect(Vec3::Y);
        let expected = sky(reflected).map(|light| crate::preview::srgb_byte(light.into()) as f32);
        assert!(at(point).abs_diff_eq(expected, 1.0), "{} at {point}, not {expected}", at(point));
    }
}

#[test]
fn the_tolerance_lets_no_input_go_missing() {
    let expected = picture(&document());
    expected.save(Path::new(env!("CARGO_TARGET_TMPDIR")).join("stage.png")).unwrap();
    for (node, port, value) in [
        ("bent", "strength", 0.0),
        ("body", "t", 0.3),
        ("mirror", "sky", 0.6),
        ("mirror", "reach_m", 0.0),
        ("lit", "shadow", 0.0),
        ("chop", "amplitude_m", 0.04),
    ] {
        let mut broken = document();
        broken.graph.nodes.get_mut(node).unwrap().inputs.insert(port.into(), Input::Numbers(value.into()));
        let difference = Difference::between(&picture(&broken), &expected);
        println!("{node}.{port}: {difference:?}");
        assert!(!difference.is_within(TOLERANCE), "{node}.{port} makes only {difference:?}");
    }
}
