//! How long the bed takes to bake, and a flow to solve: `cargo bench --bench bed`.

use std::time::Instant;

use glam::Vec3;
use tideforge::scene::bed::{Bed, StillWater};
use tideforge::scene::files::SceneFiles;
use tideforge::texture::{Baked, Flow, Heading};

/// A million triangles of hills and lakes, 2 km across and 5 km from the origin.
fn large_level() -> Vec<[Vec3; 3]> {
    const CELLS: u32 = 708;
    let point = |column: u32, row: u32| {
        let [x, z] = [column, row].map(|index| 2000.0 * index as f32 / CELLS as f32);
        Vec3::new(x + 5000.0, 20.0 * (x / 90.0).sin() * (z / 70.0).sin() - 5.0, z)
    };
    let pair = |index: u32| {
        let [a, b, c, d] =
            [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(x, z)| point(index % CELLS + x, index / CELLS + z));
        [[a, b, c], [a, c, d]]
    };
    (0..CELLS * CELLS).flat_map(pair).collect()
}

fn report(name: &str, bake: impl FnOnce() -> std::sync::Arc<Bed>) {
    let start = Instant::now();
    let bed = bake();
    print!("{name}: {} cells in {:.2} s", bed.heights().placement().size, start.elapsed().as_secs_f64());
    for heading in [Heading::Natural, Heading::Any] {
        let start = Instant::now();
        bed.image(Baked::Flow(Flow { heading, has_wakes: true }));
        print!(", {heading:?} flow in {:.2} s", start.elapsed().as_secs_f64());
    }
    println!();
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for name in ["river", "mountain_stream"] {
        let (document, start) = (tideforge::presets::load(name)?, Instant::now());
        SceneFiles::default().scenery(&document, &document.scene)?;
        println!("{name}: scenery in {:.2} s", start.elapsed().as_secs_f64());
        report(name, || Bed::of(&document).expect("our scenes have no files"));
    }
    let triangles = large_level();
    report("a million triangles", || Bed::from_triangles(triangles, StillWater::Level(0.0)).into());
    Ok(())
}
