//! Draws `stage::json()` with the renderer of `examples/plain_wgpu`, whose crate builds this file.

#[path = "../../examples/plain_wgpu/src/device.rs"]
mod device;
#[path = "../../examples/plain_wgpu/src/renderer.rs"]
mod renderer;
#[path = "../../examples/plain_wgpu/src/scenery.rs"]
mod scenery;
mod water {
    include!(concat!(env!("OUT_DIR"), "/water.rs.runtime.rs"));
}

use glam::Vec3;

#[derive(serde::Deserialize)]
struct Stage {
    size: [u32; 2],
    seconds: f64,
    host_bytes: Vec<u8>,
    sky_faces: Vec<[f32; 3]>,
    triangles: Vec<Triangle>,
}

#[derive(serde::Deserialize)]
struct Triangle {
    corners: [[f32; 3]; 3],
    color: [f32; 3],
}

fn main() -> device::Outcome {
    let [_, picture, stage] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give two paths".into());
    };
    let stage: Stage = serde_json::from_slice(&std::fs::read(stage)?)?;
    let vertices = |triangle: &Triangle| {
        let corners @ [a, b, c] = triangle.corners.map(Vec3::from);
        let (normal, color) = ((b - a).cross(c - a).normalize(), triangle.color.into());
        corners.map(|position| scenery::Vertex { position, normal, color })
    };
    let land: Vec<_> = stage.triangles.iter().flat_map(vertices).collect();
    let mut renderer = renderer::Renderer::new(stage.size, bytemuck::cast_slice(&stage.sky_faces))?;
    let host = bytemuck::pod_read_unaligned(&stage.host_bytes);
    Ok(renderer.draw(&land, &host, &Default::default(), stage.seconds)?.save(picture)?)
}
