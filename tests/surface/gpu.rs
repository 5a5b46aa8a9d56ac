use std::path::Path;

use glam::Vec3Swizzles;
use serde_json::json;
use tideforge::codegen::FrameWork;
use tideforge::render::{Gpu, Probe};
use tideforge::{Surface, SurfacePoint, presets};

use super::reference::Reference;
use super::sample::parsed;
use super::seas::{Sea, WEEK_S, scattered, steep_seas};
use crate::support::{compiled, graph, tideforge};

const BOTH: [FrameWork; 2] = [FrameWork::Shader, FrameWork::Host];

#[test]
fn steep_seas_are_within_a_millimetre_of_the_formula_at_any_age() {
    let gpu = Gpu::new().unwrap();
    for ((index, sea), frame_work) in steep_seas().iter().enumerate().zip(BOTH.into_iter().cycle()) {
        let probe = Probe::new(&gpu, &compiled(&sea.document()), frame_work).unwrap();
        let xz = scattered(index as u64, 300);
        for seconds in [3.7, WEEK_S + 0.3, 52.0 * WEEK_S] {
            let miss = |(point, &xz): (SurfacePoint, _)| {
                point.position.as_dvec3().distance(sea.at(xz, seconds).position)
            };
            let worst =
                probe.points(&xz, seconds).unwrap().into_iter().zip(&xz).map(miss).fold(0.0, f64::max);
            println!("GPU, sea {index} at {seconds} s: {:.4} mm", 1e3 * worst);
            assert!(worst < 1e-3, "sea {index} at {seconds} s, {frame_work:?}: {worst}");
        }
    }
}

#[test]
fn a_folded_surface_gives_finite_points_above_their_places() {
    let probe = Probe::new(
        &Gpu::new().unwrap(),
        &compiled(&Sea::random(2, 1, 2.0, 1.5).document()),
        FrameWork::Shader,
    );
    let xz = scattered(2, 1000);
    for (point, xz) in probe.unwrap().points(&xz, 5.0).unwrap().iter().zip(xz) {
        assert!(point.position.y.is_finite() && point.position.xz().distance(xz) < 1e-3, "{point:?}");
    }
}

#[test]
fn every_preset_is_within_a_millimetre_of_f64_on_both_processors() {
    let (gpu, xz) = (Gpu::new().unwrap(), scattered(3, 40));
    for name in presets::names() {
        let compiled = compiled(&presets::load(name).unwrap());
        let (reference, surface) = (Reference::new(&compiled), Surface::new(&compiled).unwrap());
        let probes = BOTH.map(|frame_work| Probe::new(&gpu, &compiled, frame_work).unwrap());
        for seconds in [2.3, WEEK_S + 0.6] {
            let [in_shader, on_host] = probes.each_ref().map(|probe| probe.points(&xz, seconds).unwrap());
            for (index, &xz) in xz.iter().enumerate() {
                let expected = reference.height(xz.as_dvec2(), seconds).unwrap();
                let heights =
                    [surface.height(xz, seconds), in_shader[index].position.y, on_host[index].position.y];
                let is_close = |&height: &f32| (f64::from(height) - expected).abs() < 1e-3;
                assert!(
                    heights.iter().all(is_close),
                    "{name} at {xz}, {seconds} s: {heights:?}, not {expected}"
                );
            }
        }
    }
}

#[test]
fn time_feeding_anything_periodic_is_as_smooth_after_a_week_and_never_jumps() {
    let gpu = Gpu::new().unwrap();
    let ends = [
        json!({ "type": "sin", "inputs": { "x": "phase" } }),
        json!({ "type": "cos", "inputs": { "x": "phase" } }),
        json!({ "type": "abs", "inputs": { "x": "saw" } }),
        json!({ "type": "split", "inputs": { "x": "image" } }),
    ];
    for (end, frame_work) in ends.iter().flat_map(|end| BOTH.map(|frame_work| (end, frame_work))) {
        let compiled = compiled(&graph(json!({
            "time": { "type": "time" },
            "speed": { "type": "parameter", "inputs": { "value": 0.137 } },
            "scaled": { "type": "multiply", "inputs": { "a": "time", "b": "speed" } },
            "uv": { "type": "uv" },
            "parts": { "type": "split", "inputs": { "x": "uv" } },
            "phase": { "type": "add", "inputs": { "a": "parts.x", "b": "scaled" } },
            "wrapped": { "type": "fract", "inputs": { "x": "phase" } },
            "saw": { "type": "subtract", "inputs": { "a": "wrapped", "b": 0.5 } },
            "image": { "type": "texture", "inputs": { "uv": "phase" } },
            "end": end,
            "offset": { "type": "vec3", "inputs": { "y": "end" } },
            "out": { "type": "output", "inputs": { "offset": "offset" } },
        })));
        let (reference, surface) = (Reference::new(&compiled), Surface::new(&compiled).unwrap());
        let (probe, xz) = (Probe::new(&gpu, &compiled, frame_work).unwrap(), scattered(4, 4));
        // Milliseconds across a whole second, then longer steps through a wrap of every phase.
        let ticks = (-5..5).map(|tick| f64::from(tick) * 1e-3).chain((0..50).map(f64::from));
        for seconds in ticks.map(|tick| WEEK_S + tick) {
            for (point, &xz) in probe.points(&xz, seconds).unwrap().iter().zip(&xz) {
                let expected = reference.offset(xz.as_dvec2(), seconds).y as f32;
                let worst =
                    (point.position.y - expected).abs().max((surface.height(xz, seconds) - expected).abs());
                assert!(worst < 5e-5, "{end} at {seconds} s, {frame_work:?}: {worst}");
            }
        }
    }
}

#[test]
fn sample_gives_the_same_answers_from_the_gpu() {
    for flags in [&[][..], &["--rest"]] {
        let arguments = [
            "sample",
            "gerstner_floaters",
            "--time",
            "604800.25",
            "--level",
            "40",
            "--set",
            "wave_scale=0.9",
        ];
        let run = |more: &[&str]| {
            parsed(
                &tideforge(Path::new("."), &[&arguments, flags, more].concat(), "1 2\n-30 44.5\n\n").stdout,
            )
        };
        let (on_cpu, on_gpu) = (run(&[]), run(&["--gpu"]));
        assert_eq!((on_cpu.len(), on_gpu.len()), (2, 2));
        for (a, b) in on_cpu.iter().zip(on_gpu) {
            let gaps = [a.position - b.position, a.normal - b.normal, a.velocity - b.velocity];
            assert!(gaps.iter().all(|gap| gap.length() < 1e-3), "{a:?} {b:?}");
        }
    }
}
