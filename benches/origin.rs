//! What a movable origin costs: `cargo bench --bench origin`.

use std::hint::black_box;
use std::time::Duration;

use glam::Vec2;
use tideforge::codegen::FrameWork;
use tideforge::compile::{Compiled, Options, compile};
use tideforge::support::timing::median_s;
use tideforge::{Surface, presets};

const POINTS: usize = 4096;

fn time_s<T>(run: impl FnMut() -> T) -> f64 {
    median_s(Duration::from_millis(300), run)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut random = fastrand::Rng::with_seed(1);
    let near: Vec<Vec2> = (0..POINTS).map(|_| Vec2::new(random.f32(), random.f32()) * 100.0 - 50.0).collect();
    let far: Vec<Vec2> = near.iter().map(|xz| xz + 200_000.0).collect();
    let strewn: Vec<Vec2> = near.iter().map(|xz| xz * 4000.0).collect();
    let mut heights = vec![0.0; POINTS];
    for name in ["gerstner_floaters", "open_ocean", "storm", "tropical_shallows"] {
        let document = presets::load(name)?;
        println!("{name}");
        for (label, is_movable) in [("fixed", true), ("movable", false)] {
            // A graph that claims to be movable already is left as it is.
            let graph =
                || compile(&document, &Options::default()).map(|graph| Compiled { is_movable, ..graph });
            let shader_ms = 1e3 * time_s(|| graph().map(|graph| graph.shader(FrameWork::Host)));
            let (surface, mut seconds) = (Surface::new(&graph()?)?, 0.0);
            let new_time_ns = 1e9
                * time_s(|| {
                    seconds += 0.01;
                    surface.height(black_box(near[0]), seconds)
                });
            let [near_ns, far_ns, strewn_ns] = [&near, &far, &strewn]
                .map(|xz| 1e9 / POINTS as f64 * time_s(|| surface.heights(black_box(xz), 1.0, &mut heights)));
            println!(
                "  {label:8} shader {shader_ms:5.2} ms, a height at a new time {new_time_ns:5.0} ns, in a batch \
                 {near_ns:5.1} ns, 200 km out {far_ns:5.1} ns, strewn over 400 km {strewn_ns:6.1} ns"
            );
        }
    }
    Ok(())
}
