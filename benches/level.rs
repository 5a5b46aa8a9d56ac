//! Opens and draws a generated level: `cargo bench --bench level -- [TRIANGLES]`. It is a textured range of hills,
//! 2 km across and 5 km from the origin. With `KEEP=FILE.glb` it is left there.

use std::io::Cursor;
use std::time::Instant;

use glam::{Vec2, Vec3};
use serde_json::json;
use tideforge::compile::{Options, compile};
use tideforge::render::{Frame, Gpu, Preview};
use tideforge::scene::files::SceneFiles;
use tideforge::scene::grid::lattice_indices;
use tideforge::support::timing::median;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const SIDE_M: f32 = 2000.0;
const CENTRE: Vec3 = Vec3::new(4000.0, 0.0, -3000.0);
const TEXTURE_SIDE: u32 = 2048;

fn height_m(at: Vec2) -> f32 {
    let octave = |octave: u8| {
        let turned =
            Vec2::from_angle(2.4 * f32::from(octave)).rotate(at) * 1.9_f32.powi(octave.into()) / 170.0;
        70.0 * 0.45_f32.powi(octave.into()) * turned.x.sin() * turned.y.cos()
    };
    (0..7).map(octave).sum::<f32>() + 50.0 - at.length_squared() / 5000.0
}

fn glb(cells: u32) -> Outcome<Vec<u8>> {
    let uv =
        |index: u32| Vec2::new((index % (cells + 1)) as f32, (index / (cells + 1)) as f32) / cells as f32;
    let uvs: Vec<Vec2> = (0..(cells + 1).pow(2)).map(uv).collect();
    let point =
        |uv: &Vec2| Vec3::new((uv.x - 0.5) * SIDE_M, height_m((uv - 0.5) * SIDE_M), (uv.y - 0.5) * SIDE_M);
    let positions: Vec<Vec3> = uvs.iter().map(point).collect();
    let indices: Vec<u32> = lattice_indices(0, cells, cells).collect();
    let paint = |x: u32, y: u32| match point(&(Vec2::new(x as f32, y as f32) / TEXTURE_SIDE as f32)).y {
        ..4.0 => image::Rgb([190_u8, 170, 130]),
        ..70.0 => image::Rgb([70, 105, 50]),
        _ => image::Rgb([125, 120, 115]),
    };
    let mut png = Cursor::new(Vec::new());
    image::RgbImage::from_fn(TEXTURE_SIDE, TEXTURE_SIDE, paint)
        .write_to(&mut png, image::ImageFormat::Png)?;

    let mut binary = Vec::new();
    let parts = [
        bytemuck::cast_slice(&positions),
        bytemuck::cast_slice(&uvs),
        bytemuck::cast_slice(&indices),
        &png.get_ref()[..],
    ];
    let views = parts.map(|bytes| {
        binary.extend_from_slice(bytes);
        json!({ "buffer": 0, "byteOffset": binary.len() - bytes.len(), "byteLength": bytes.len() })
    });
    let accessors = [(0, "VEC3", 5126, uvs.len()), (1, "VEC2", 5126, uvs.len()), (2, "SCALAR", 5125, indices.len())].map(
        |(view, shape, component, count)| json!({ "bufferView": view, "type": shape, "componentType": component, "count": count }),
    );
    let json = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0, "translation": CENTRE }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "indices": 2, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0 }],
        "images": [{ "bufferView": 3, "mimeType": "image/png" }],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{ "byteLength": binary.len() }],
    });
    let format = draco_gltf::GltfContainerFormat::GlbV2;
    Ok(draco_gltf::container::build_glb_from_json(json.to_string().as_bytes(), &binary, format)?)
}

fn main() -> Outcome {
    let triangles: u32 = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1_000_000);
    let (cells, folder) = ((triangles / 2).isqrt() + 1, tempfile::tempdir()?);
    let path = std::env::var_os("KEEP").map_or(folder.path().join("level.glb"), Into::into);
    std::fs::write(&path, glb(cells)?)?;
    let gpu = Gpu::new()?;
    println!("{} triangles, {}", 2 * cells * cells, gpu.name());

    let mut document = tideforge::presets::load("mirror_lake")?;
    document.scene.floaters = None;
    document.scene.show_scenery(path.display().to_string());
    let (mut files, started) = (SceneFiles::default(), Instant::now());
    if let Some(error) = files.read_all(&document, &document.scene).errors.pop() {
        return Err(error.into());
    }
    println!("read, with its texture and its tree of solids: {:.2} s", started.elapsed().as_secs_f64());

    let (mut preview, compiled) = (Preview::new(&gpu), compile(&document, &Options::default())?);
    preview.use_files(files.frozen());
    preview.set_water(compiled.load_textures()?, compiled)?;
    let size = if gpu.is_software() { [640, 360] } else { [1920, 1080] };
    let whole = preview.camera(&Frame::new(&document, size))?;
    for (name, distance_m, turn_deg) in [
        ("whole, still", whole.distance_m, 0.0),
        ("whole, orbiting", whole.distance_m, 1.0),
        ("near, orbiting", 60.0, 1.0),
    ] {
        let mut times_ms = Vec::new();
        for step in 0..15_u8 {
            let target = if distance_m < whole.distance_m { CENTRE + Vec3::Z * 500.0 } else { whole.target };
            let yaw_deg = whole.yaw_deg + turn_deg * f32::from(step);
            document.scene.camera = Some(tideforge::graph::Camera { target, distance_m, yaw_deg, ..whole });
            let started = Instant::now();
            preview.draw(&Frame { seconds: f64::from(step) / 60.0, ..Frame::new(&document, size) })?;
            let recorded = started.elapsed();
            gpu.device.poll(wgpu::Maintain::Wait);
            times_ms.push([recorded, started.elapsed()].map(|time| 1e3 * time.as_secs_f64()));
        }
        let [recorded, drawn] = [0, 1].map(|which| median(times_ms.iter().map(|times| times[which])));
        println!("{name:16} {recorded:6.1} ms to record, {drawn:6.1} ms a frame at {}x{}", size[0], size[1]);
    }
    Ok(())
}
