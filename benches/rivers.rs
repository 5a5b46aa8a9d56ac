//! Queries on a water mesh, and below the surface: `cargo bench --bench rivers`. Each is the quickest of many rounds.

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use glam::{Vec2, Vec3};
use serde_json::json;
use tideforge::compile::{Geometry, Options, compile};
use tideforge::graph::Document;
use tideforge::surface::{MeshVertex, WaterMesh};
use tideforge::{Surface, SurfacePoint};

const POINTS: usize = 4096;
const SIZE_M: Vec2 = Vec2::new(20.0, 200.0);

/// A river with a fall of 3 m in every 50.
fn river(columns: u32, rows: u32) -> (Vec<MeshVertex>, Vec<u32>) {
    let vertex = |index: u32| {
        let uv = Vec2::new(
            (index % (columns + 1)) as f32 / columns as f32,
            (index / (columns + 1)) as f32 / rows as f32,
        );
        let Vec2 { x, y: z } = uv * SIZE_M;
        let position = Vec3::new(x, -0.02 * z - 3.0 * (z / 50.0).round(), z);
        MeshVertex { position, normal: Vec3::Y, uv, ..MeshVertex::default() }
    };
    let cell =
        |cell: u32| [0, columns + 1, columns + 2, 0, columns + 2, 1].map(|step| cell + cell / columns + step);
    ((0..(columns + 1) * (rows + 1)).map(vertex).collect(), (0..columns * rows).flat_map(cell).collect())
}

fn report(name: &str, mut work: impl FnMut(f64)) {
    let round = |round: u32| {
        let start = Instant::now();
        work(black_box(f64::from(round) / 60.0));
        start.elapsed()
    };
    let quickest = (0..200).map(round).min().unwrap_or_default();
    println!("{name:<44}{:>9.1} ns a point", quickest.as_secs_f64() * 1e9 / POINTS as f64);
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut random = fastrand::Rng::with_seed(1);
    let xz: Vec<Vec2> = (0..POINTS).map(|_| Vec2::new(random.f32(), random.f32()) * SIZE_M).collect();
    let below: Vec<Vec3> = xz.iter().map(|xz| Vec3::new(xz.x, -2.0, xz.y)).collect();
    let mut points = vec![SurfacePoint::default(); POINTS];
    let compiled = |sharpness: f64, geometry| -> Result<_, Box<dyn Error>> {
        let nodes = json!({
            "sea": { "type": "wind_sea", "inputs": { "wind_m_s": 5, "fetch_km": 1, "sharpness": sharpness } },
            "out": { "type": "output", "inputs": { "offset": "sea", "current": [0, 1] } },
        });
        let document = Document::parse(&json!({ "format": 1, "nodes": nodes }).to_string(), "bench")?;
        Ok(compile(&document, &Options { geometry, ..Options::default() })?)
    };

    let level = Surface::new(&compiled(1.2, Geometry::Plane)?)?;
    report("level water", |seconds| level.points(&xz, seconds, &mut points));
    report("level water, 2 m down", |seconds| level.points_at_depth(&below, seconds, &mut points));
    for (columns, rows) in [(25, 200), (250, 2000)] {
        let ((vertices, indices), start) = (river(columns, rows), Instant::now());
        let mesh = Arc::new(WaterMesh::new(&vertices, &indices));
        println!("\n{} triangles, indexed in {:.0?}", indices.len() / 3, start.elapsed());
        for (name, sharpness) in [("waves that only rise", 0.0), ("waves that sway", 1.2)] {
            let surface = Surface::on_mesh(&compiled(sharpness, Geometry::Mesh)?, Arc::clone(&mesh))?;
            report(name, |seconds| surface.points(&xz, seconds, &mut points));
        }
    }
    Ok(())
}
