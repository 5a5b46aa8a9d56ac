use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use serde_json::json;
use tideforge::{Surface, SurfacePoint};

use super::reference::Reference;
use super::seas::{Sea, WEEK_S, scattered, steep_seas, surface_of};
use crate::support::{compiled, graph};

fn points(surface: &Surface, xz: &[Vec2], seconds: f64) -> Vec<SurfacePoint> {
    let mut points = vec![SurfacePoint::default(); xz.len()];
    surface.points(xz, seconds, &mut points);
    points
}

#[test]
fn steep_seas_are_within_a_millimetre_of_the_formula_at_any_age() {
    for (index, sea) in steep_seas().iter().enumerate() {
        let (surface, xz) = (sea.surface(), scattered(index as u64, 1500));
        for seconds in [3.7, WEEK_S + 0.3, 520.0 * WEEK_S] {
            let mut worst = [0.0_f64; 3];
            for (point, &xz) in points(&surface, &xz, seconds).iter().zip(&xz) {
                let expected = sea.at(xz, seconds);
                let pairs = [
                    (point.position, expected.position),
                    (point.normal, expected.normal),
                    (point.velocity, expected.velocity),
                ];
                worst = std::array::from_fn(|i| worst[i].max(pairs[i].0.as_dvec3().distance(pairs[i].1)));
            }
            println!("CPU, sea {index} at {seconds} s: {:.4} mm", 1e3 * worst[0]);
            assert!(
                worst[0] < 1e-3 && worst[1] < 2e-3 && worst[2] < 1e-3,
                "sea {index} at {seconds} s: {worst:?}"
            );
        }
    }
}

#[test]
fn a_particle_has_the_offset_that_water4_gives_it() {
    let surface = surface_of(json!({ "offset": { "type": "gerstner4", "inputs": { "scale": 1 } } }));
    let moved = surface.particle(Vec2::new(1.0, 2.0), 3.0).position - Vec3::new(1.0, 0.0, 2.0);
    assert!(moved.distance(Vec3::new(-1.48679, -0.19063, 0.66636)) < 2e-5, "{moved}");
}

#[test]
fn a_folded_surface_gives_points_that_lie_on_it() {
    for (seed, fold) in [(1, 1.3), (2, 2.0), (3, 3.0), (4, 8.0)] {
        let (sea, xz) = (Sea::random(seed, 1, fold, 1.5), scattered(seed, 2000));
        let found = points(&sea.surface(), &xz, 5.0);
        assert!(found.iter().all(|point| point.position.is_finite() && point.normal.is_normalized()));
        let strays =
            found.iter().zip(&xz).filter(|(point, xz)| point.position.xz().distance(**xz) > 1e-3).count();
        assert!(fold > 2.0 || strays == 0, "{strays} strays at {fold}");
    }
    // One wave's height gives its phase away, up to a mirror image, and so where the particle must be.
    let (wavenumber, amplitude) = (std::f32::consts::TAU / 6.0, 1.8 * 6.0 / std::f32::consts::TAU);
    for point in points(&Sea::single(6.0, 1.8).surface(), &scattered(5, 500), 0.0) {
        let phase = (point.position.y / amplitude).clamp(-1.0, 1.0).asin();
        let misses = [phase, std::f32::consts::PI - phase].map(|phase| {
            ((phase / wavenumber + amplitude * phase.cos() - point.position.x + 3.0).rem_euclid(6.0) - 3.0)
                .abs()
        });
        assert!(misses[0].min(misses[1]) < 2e-3, "{point:?}");
    }
}

#[test]
fn an_answer_does_not_depend_on_its_batch_or_its_thread() {
    let (surface, other, xz) =
        (Sea::random(7, 2, 0.9, 1.0).surface(), Sea::single(5.0, 0.5).surface(), scattered(7, 150));
    let all = points(&surface, &xz, 2.5);
    for count in [0, 1, 7, 8, 9, 17, 64, 65, 81] {
        other.height(Vec2::ZERO, 2.5);
        let mut heights = vec![0.0; count];
        surface.heights(&xz[..count], 2.5, &mut heights);
        assert!(heights.iter().zip(&all).all(|(height, point)| *height == point.position.y));
        surface.height(Vec2::ZERO, 9.0);
        assert_eq!(points(&surface, &xz[150 - count..], 2.5), all[150 - count..]);
    }
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| surface.at(xz[3], 2.5)).join().unwrap()), all[3]);
}

#[test]
fn parameters_and_level_take_effect_at_once() {
    let mut lake = surface_of(json!({
        "tide": { "type": "parameter", "inputs": { "value": 0.5 } },
        "offset": { "type": "vec3", "inputs": { "y": "tide" } },
    }));
    let before = lake.clone();
    assert_eq!(lake.height(Vec2::ONE, 1.0), 0.5);
    lake.set("tide", &[2.0]).unwrap();
    assert_eq!(lake.height(Vec2::ONE, 1.0), 2.0);
    lake.set_level(40.0);
    let expected =
        SurfacePoint { position: Vec3::new(1.0, 42.0, 1.0), normal: Vec3::Y, velocity: Vec3::ZERO };
    assert_eq!(lake.at(Vec2::ONE, 1.0), expected);
    assert_eq!(before.height(Vec2::ONE, 1.0), 0.5);
    assert!(lake.set("tied", &[1.0]).unwrap_err().to_string().contains("`tide`"));
}

#[test]
fn steady_queries_allocate_nothing() {
    let surfaces: Vec<Surface> =
        tideforge::presets::names().map(|name| Surface::open(name).unwrap()).collect();
    let xz = scattered(1, 200);
    let (mut heights, mut points) = (vec![0.0; 200], vec![SurfacePoint::default(); 200]);
    let mut ask = |seconds: f64| {
        for surface in &surfaces {
            surface.heights(&xz, seconds, &mut heights);
            surface.points(&xz, seconds, &mut points);
            surface.particle(xz[0], seconds + 1.0);
        }
    };
    ask(0.0);
    assert_eq!(allocation_counter::measure(|| ask(1.0)).count_total, 0);
}

#[test]
fn points_and_times_beyond_reason_do_not_panic() {
    let surface = Sea::single(6.0, 0.9).surface();
    for number in [f32::NAN, f32::INFINITY, f32::MAX, -1e20, 1e8] {
        surface.at(Vec2::splat(number), 1.0);
        surface.at(Vec2::ONE, number.into());
    }
    assert!(surface.height(Vec2::splat(1e8), 1.0).abs() < 0.87);
    assert!(surface.height(Vec2::ONE, 1.0).is_finite());
}

#[test]
fn water_that_noise_shears_and_swirls_is_searched_as_well_as_waves() {
    let mut compiled = compiled(&graph(json!({
        "flow": { "type": "noise_flow", "inputs": { "strength": 1 } },
        "parts": { "type": "split", "inputs": { "x": "flow.offset" } },
        "push": { "type": "vec3", "inputs": { "x": "parts.x", "y": "flow.noise", "z": "parts.y" } },
        "gain": { "type": "parameter", "inputs": { "value": 1 } },
        "offset": { "type": "multiply", "inputs": { "a": "push", "b": "gain" } },
        "out": { "type": "output", "inputs": { "offset": "offset" } },
    })));
    let xz = scattered(8, 1500);
    // No slope of the sideways offset, in any direction, is to be above 0.9.
    let reference = Reference::new(&compiled);
    let steepest = |xz: &Vec2| {
        let at = |step: DVec2| reference.offset(xz.as_dvec2() + 1e-4 * step, 2.0).xz() * 1e4;
        let [along_x, along_z] = DVec2::AXES.map(|axis| at(axis) - at(DVec2::ZERO));
        0.5 * ((along_x - along_z.perp()).length() + (along_x + along_z.perp()).length())
    };
    let gain = 0.9 / xz.iter().map(steepest).fold(0.0, f64::max);
    compiled.parameters.set("gain", &[gain]).unwrap();
    let (reference, surface) = (Reference::new(&compiled), Surface::new(&compiled).unwrap());
    for (point, &xz) in points(&surface, &xz, 2.0).iter().zip(&xz) {
        let moved = reference.offset(surface.rest_xz(xz, 2.0).as_dvec2(), 2.0).as_vec3();
        assert!((surface.rest_xz(xz, 2.0) + moved.xz()).distance(xz) < 1e-4, "{xz}");
        assert!((point.position.y - moved.y).abs() < 1e-4, "{xz}");
    }
}

#[test]
fn a_long_chain_of_nodes_can_be_queried_and_exported() {
    let mut nodes = json!({ "link0": { "type": "gerstner" }, "half": { "type": "parameter", "inputs": { "value": 0.5 } } });
    for link in 1..=3000 {
        let inputs = json!({ "a": format!("link{}", link - 1), "b": "link0", "t": "half" });
        nodes[format!("link{link}")] = json!({ "type": "lerp", "inputs": inputs });
    }
    nodes["out"] = json!({ "type": "output", "inputs": { "offset": "link3000" } });
    let chain = compiled(&graph(nodes));
    let wave = surface_of(json!({ "offset": { "type": "gerstner" } }));
    assert!(
        (Surface::new(&chain).unwrap().height(Vec2::ONE, 1.0) - wave.height(Vec2::ONE, 1.0)).abs() < 1e-5
    );
    let source = tideforge::export::rust::queries(&chain, "glam", None).unwrap().items;
    assert!(source.lines().all(|line| line.len() < 200));
}
