//! The wind may change at any age and from place to place, and the sea only rises and falls with it.

use glam::Vec2;
use serde_json::{Value as Json, json};
use tideforge::codegen::FrameWork;
use tideforge::render::Probe;
use tideforge::{Surface, presets};

use super::YEAR_S;
use crate::preview::GPU;
use crate::support::{compiled, graph};
use crate::surface::seas::scattered;

fn sea(inputs: Json, waves: u32, mut nodes: Json) -> Surface {
    nodes["sea"] = json!({ "type": "wind_sea", "inputs": inputs, "settings": { "waves": waves } });
    nodes["out"] = json!({ "type": "output", "inputs": { "offset": "sea" } });
    Surface::new(&compiled(&graph(nodes))).unwrap()
}

fn rms(values: impl Iterator<Item = f32>) -> f32 {
    let squares: Vec<f32> = values.map(|value| value * value).collect();
    (squares.iter().sum::<f32>() / squares.len() as f32).sqrt()
}

#[test]
fn a_sea_whose_slider_moves_an_hour_in_is_no_quicker_than_a_steady_one() {
    let places: Vec<Vec2> =
        scattered(1, 24).into_iter().zip([1.0, 400.0].iter().cycle()).map(|(xz, far)| xz * far).collect();
    for (name, [from, to]) in [("wind_m_s", [5.0, 15.0]), ("fetch_km", [5.0, 100.0])] {
        let mut surface = Surface::open("open_ocean").unwrap();
        // The rise of each particle in each frame of a minute, in metres a second.
        let mut rises = |from: f64, to: f64| {
            let heights = (0..=3600).map(|frame| {
                surface.set(name, &[from + (to - from) * f64::from(frame) / 3600.0]).unwrap();
                let mut points = vec![Default::default(); places.len()];
                surface.particles(&places, 3600.0 + f64::from(frame) / 60.0, &mut points);
                points
            });
            let frames: Vec<Vec<tideforge::SurfacePoint>> = heights.collect();
            let pairs = frames.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]));
            let rise = |(a, b): (&tideforge::SurfacePoint, &tideforge::SurfacePoint)| {
                [(b.position.y - a.position.y) * 60.0, (a.velocity.y + b.velocity.y) / 2.0]
            };
            pairs.map(rise).collect::<Vec<_>>()
        };
        let [calm, changing, rough] = [rises(from, from), rises(from, to), rises(to, to)];
        let speed = |rises: &[[f32; 2]]| rms(rises.iter().map(|rise| rise[0]));
        assert!((speed(&calm)..speed(&rough)).contains(&speed(&changing)), "{name}: {}", speed(&changing));
        let told = rms(changing.iter().map(|rise| rise[1]));
        assert!((told / speed(&changing) - 1.0).abs() < 0.05, "{name}: `velocity` says {told} m/s");
    }
}

#[test]
fn a_sea_of_any_number_of_waves_is_continuous_in_the_wind() {
    let places = scattered(2, 12);
    for waves in [1, 2, 3, 6, 24, 64] {
        let wind = json!({ "wind": { "type": "parameter" } });
        let mut surface = sea(json!({ "wind_m_s": "wind", "fetch_km": 300 }), waves, wind);
        let mut last: Option<Vec<f32>> = None;
        for step in 0..3000 {
            let wind_m_s = 0.5 * 1.0013_f64.powi(step);
            surface.set("wind", &[wind_m_s]).unwrap();
            // A developed sea's height is a quarter of U² / g.
            let height = |xz: &Vec2| {
                surface.particle(*xz * 100.0, YEAR_S).position.y / (0.243 * wind_m_s.powi(2) / 9.81) as f32
            };
            let heights: Vec<f32> = places.iter().map(height).collect();
            let jump = last.iter().flatten().zip(&heights).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
            assert!(jump < 0.05, "{waves} waves jump by {jump} of their height at {wind_m_s} m/s");
            last = Some(heights);
        }
    }
}

#[test]
fn under_gusts_the_velocity_is_the_motion_seen() {
    let gusts =
        json!({ "gusts": { "type": "oscillator", "inputs": { "frequency": 0.05, "low": 4, "high": 12 } } });
    let surface = sea(json!({ "wind_m_s": "gusts" }), 24, gusts);
    for (place, seconds) in
        scattered(3, 400).into_iter().zip((0..).map(|step| 1800.0 + f64::from(step) * 0.05))
    {
        let [before, now, after] = [-2e-3, 0.0, 2e-3].map(|step_s| surface.particle(place, seconds + step_s));
        let seen = (after.position.y - before.position.y) / 4e-3;
        assert!(
            (seen - now.velocity.y).abs() < 5e-3 && seen.abs() < 2.5,
            "{seen} and {now:?} at {seconds} s"
        );
    }
}

#[test]
fn a_sheltered_sea_has_no_cliffs() {
    let surface = sea(
        json!({ "wind_m_s": "wind" }),
        24,
        json!({
            "rest": { "type": "position" },
            "place": { "type": "split", "inputs": { "x": "rest.rest" } },
            "wind": { "type": "multiply_add", "inputs": { "x": "place.x", "scale": 0.1, "offset": 7.5 } },
        }),
    );
    let places: Vec<Vec2> = (-25_000..25_000).map(|step| Vec2::new(step as f32 * 2e-3, 3.0)).collect();
    let mut points = vec![Default::default(); places.len()];
    for seconds in [1800.0, YEAR_S] {
        surface.particles(&places, seconds, &mut points);
        let steepest = points
            .windows(2)
            .map(|pair| (pair[1].position.y - pair[0].position.y).abs() / 2e-3)
            .fold(0.0, f32::max);
        assert!(steepest < 0.8, "a slope of {steepest} at {seconds} s");
    }
}

#[test]
fn where_the_wind_dies_the_sea_is_flat() {
    for wind_m_s in [0.0, 0.02, 0.08] {
        let surface = sea(json!({ "wind_m_s": wind_m_s }), 24, json!({}));
        assert!(scattered(5, 20).into_iter().all(|xz| surface.at(xz, 25.0).normal == glam::Vec3::Y));
    }
}

#[test]
fn a_plain_shader_agrees_at_any_wind_age_and_distance() {
    let graph = compiled(&presets::load("open_ocean").unwrap());
    let (mut surface, mut probe) =
        (Surface::new(&graph).unwrap(), Probe::new(&GPU, &graph, FrameWork::Shader).unwrap());
    let places: Vec<Vec2> =
        scattered(4, 30).into_iter().zip([1.0, 40.0].iter().cycle()).map(|(xz, far)| xz * far).collect();
    for (step, seconds) in (0..60).zip([1800.0, YEAR_S].into_iter().cycle()) {
        let wind_m_s = 9.8 + f64::from(step - 30) / 7.0;
        surface.set("wind_m_s", &[wind_m_s]).unwrap();
        probe.parameters.set("wind_m_s", &[wind_m_s]).unwrap();
        for (&xz, on_gpu) in places.iter().zip(probe.points(&places, seconds).unwrap()) {
            let gap = (surface.height(xz, seconds) - on_gpu.position.y).abs();
            assert!(gap < 1e-3, "{gap} m at {xz}, {seconds} s and {wind_m_s} m/s");
        }
    }
}
