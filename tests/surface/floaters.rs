use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde_json::json;
use tideforge::Surface;
use tideforge::graph::FloaterShape::{self, Ball, Boat, Buoy, Crate};
use tideforge::graph::{Floater, FloaterMode};
use tideforge::surface::{Floaters, Ground, Obstacle, Pose};

use super::seas::{Sea, scattered, surface_of};

fn still() -> Surface {
    surface_of(json!({ "offset": { "type": "vec3" } }))
}

fn floater(shape: FloaterShape, density: Option<f32>) -> Floater {
    Floater { shape, density, ..Floater::default() }
}

fn launched(ground: &Ground, list: &[Floater], surface: &Surface) -> Floaters {
    let mut floaters = Floaters::new(ground);
    floaters.set(list);
    floaters.advance_to(surface, 0.0);
    floaters
}

/// The first floater's pose at each hundredth of a second after `from`.
fn watch(floaters: &mut Floaters, surface: &Surface, from: f64, duration_s: u32) -> Vec<Pose> {
    let pose = |frame: u32| {
        floaters.advance_to(surface, from + f64::from(frame) / 100.0);
        floaters.poses().next().unwrap()
    };
    (1..=100 * duration_s).map(pose).collect()
}

fn dropped(floater: Floater, from: Vec3, ground: &Ground, duration_s: u32) -> Vec<Pose> {
    let water = still();
    let mut floaters = launched(ground, &[floater], &water);
    floaters.hold(0, from);
    assert_eq!(floaters.release(0), from.xz());
    watch(&mut floaters, &water, 0.0, duration_s)
}

fn uprightness(pose: &Pose) -> f32 {
    (pose.rotation * Vec3::Y).y
}

#[test]
fn a_box_settles_as_deep_as_archimedes_says() {
    for density in [0.2, 0.5, 0.8] {
        let end = dropped(floater(Crate, Some(density)), Vec3::Y * 2.0, &Ground::default(), 20)[1999];
        assert!(
            (end.position.y - (0.5 - density)).abs() < 2e-3 && uprightness(&end) > 0.9999,
            "{density}: {end:?}"
        );
    }
}

#[test]
fn a_ball_settles_with_the_right_cap_under_water() {
    // A cap of height h holds h^2 (3r - h) / (4 r^3) of a ball: 5/32 at half the radius.
    let end = dropped(floater(Ball, Some(5.0 / 32.0)), Vec3::Y, &Ground::default(), 20)[1999];
    assert!((end.position.y - 0.175).abs() < 0.015, "{end:?}");
}

#[test]
fn a_box_bobs_with_the_period_of_the_formula() {
    for density in [0.3_f32, 0.5] {
        let rest_m = 0.5 - density;
        let poses = dropped(floater(Crate, Some(density)), Vec3::Y * (rest_m + 0.05), &Ground::default(), 6);
        let rises = |&i: &usize| poses[i - 1].position.y < rest_m && poses[i].position.y >= rest_m;
        let crossings: Vec<usize> = (1..poses.len()).filter(rises).collect();
        let period_s = (crossings[3] - crossings[0]) as f32 / 300.0;
        // 2 pi sqrt(m / (rho g A)), which for a box is that of a pendulum as long as its draught.
        let expected_s = TAU * (density / 9.81).sqrt();
        assert!((period_s / expected_s - 1.0).abs() < 0.03, "{period_s} s against {expected_s} s");
    }
}

#[test]
fn what_is_denser_than_water_sinks_to_the_bed() {
    let ground = Ground { bed: Some(Arc::new(|xz| -4.0 + 0.05 * xz.x)), obstacles: Vec::new() };
    let end = dropped(floater(Crate, Some(1.3)), Vec3::new(20.0, 0.0, -7.0), &ground, 15)[1499];
    assert!((end.position.y + 2.5).abs() < 0.03, "{end:?}");
}

#[test]
fn water_that_an_offset_carries_far_up_or_down_carries_its_floaters() {
    for height_m in [1800.0, -400.0] {
        let water = surface_of(json!({ "offset": { "type": "vec3", "inputs": { "y": height_m } } }));
        let mut floaters =
            launched(&Ground { bed: None, obstacles: Vec::new() }, &[floater(Crate, None)], &water);
        let end = watch(&mut floaters, &water, 0.0, 3)[299];
        assert!((end.position.y - height_m).abs() < 0.05, "{end:?}");
    }
}

#[test]
fn a_floater_slides_down_a_slope_until_a_post_stops_it() {
    let slope = surface_of(json!({
        "uv": { "type": "uv" },
        "parts": { "type": "split", "inputs": { "x": "uv" } },
        "offset": { "type": "multiply", "inputs": { "a": "parts.x", "b": [0, 2, 0] } },
    }));
    let slide = |obstacles: Vec<Obstacle>| {
        let mut floaters = Floaters::new(&Ground { bed: None, obstacles });
        floaters.slack_m = f32::INFINITY;
        floaters.set(&[floater(Crate, None)]);
        watch(&mut floaters, &slope, 0.0, 6)[599].position
    };
    let free = slide(Vec::new());
    assert!(free.x < -3.0 && free.z.abs() < 0.05, "{free}");
    let post = |z: f32| Obstacle::Post { base: Vec3::new(-2.0, -5.0, z), radius_m: 0.2, height_m: 10.0 };
    let stopped = slide(vec![post(-0.3), post(0.3)]);
    assert!((stopped.x + 1.3).abs() < 0.1, "{stopped}");
}

#[test]
fn floaters_push_each_other_apart() {
    let second = Floater { at: Vec2::X * 0.4, ..floater(Ball, None) };
    let poses: Vec<Pose> =
        launched(&Ground::default(), &[floater(Ball, None), second], &still()).poses().collect();
    assert!(poses[0].position.distance(poses[1].position) > 0.69);
}

#[test]
fn a_rider_follows_its_particle_and_tilts_with_the_normal() {
    let sea = Sea::random(3, 1, 0.6, 2.0);
    let rider = Floater { at: Vec2::new(3.0, -2.0), mode: FloaterMode::Ride, ..floater(Crate, Some(0.5)) };
    let poses = watch(
        &mut launched(&Ground::default(), std::slice::from_ref(&rider), &sea.surface()),
        &sea.surface(),
        0.0,
        2,
    );
    for (pose, frame) in poses.iter().zip(1..) {
        let particle = sea.particle(rider.at.as_dvec2(), f64::from(frame) / 100.0);
        assert!(pose.position.distance(particle.position.as_vec3()) < 1e-3);
        assert!((pose.rotation * Vec3::Y).distance(particle.normal.as_vec3()) < 1e-3);
    }
}

#[test]
fn a_boat_rolls_with_the_swell_and_moves_smoothly() {
    let swell = Sea::single(25.0, 0.2).surface();
    let poses = watch(&mut launched(&Ground::default(), &[floater(Boat, None)], &swell), &swell, 0.0, 12);
    let steepest = poses.iter().map(|pose| (pose.rotation * Vec3::Y).x.abs()).fold(0.0, f32::max);
    assert!((0.15..0.35).contains(&steepest), "{steepest}");
    let jolt = |three: &[Pose]| (three[0].position - 2.0 * three[1].position + three[2].position).length();
    assert!(poses.windows(3).map(jolt).fold(0.0, f32::max) < 1e-3);
}

#[test]
fn a_small_floater_on_a_long_wave_moves_as_the_water_that_it_displaces_would() {
    let swell = Sea::single(60.0, 0.4);
    let surface = swell.surface();
    let poses =
        watch(&mut launched(&Ground::default(), &[floater(Crate, Some(0.5))], &surface), &surface, 0.0, 8);
    for (pose, seconds) in poses.iter().zip(1..).map(|(pose, frame)| (pose, f64::from(frame) / 100.0)) {
        let water = swell.at(pose.position.xz(), seconds);
        assert!((f64::from(pose.position.y) - water.position.y).abs() < 0.04, "{seconds} s: {pose:?}");
        assert!(pose.position.distance(swell.particle(glam::DVec2::ZERO, seconds).position.as_vec3()) < 0.5);
    }
}

#[test]
fn motion_is_the_same_at_any_frame_rate_and_after_any_history() {
    let sea = Sea::random(4, 1, 0.7, 2.0).surface();
    let list = [floater(Boat, None), Floater { at: Vec2::X * 1.5, ..floater(Crate, None) }];
    let through = |times: &[f64]| {
        let mut floaters = launched(&Ground::default(), &list, &sea);
        for &seconds in times {
            floaters.set(&list);
            floaters.advance_to(&sea, seconds);
        }
        floaters.poses().collect::<Vec<_>>()
    };
    assert_eq!(through(&(0..=144).map(|frame| f64::from(frame) / 48.0).collect::<Vec<_>>()), through(&[3.0]));
    assert_eq!(through(&[1.0, 2.0, 9e5, 100.0]), through(&[100.0]));
}

#[test]
fn editing_the_list_leaves_the_others_alone() {
    let sea = Sea::single(12.0, 0.4).surface();
    let list = [Floater { at: Vec2::X * 9.0, ..floater(Ball, None) }, floater(Boat, None)];
    let mut floaters = launched(&Ground::default(), &list, &sea);
    let boat = floaters.poses().nth(1).unwrap();
    assert_eq!(floaters.pick(boat.position + Vec3::Y * 9.0, Vec3::NEG_Y), Some(1));
    assert_eq!(floaters.pick(Vec3::new(4.0, 9.0, 0.0), Vec3::NEG_Y), None);
    floaters.set(&list[1..]);
    floaters.advance_to(&sea, 0.0);
    assert_eq!(floaters.poses().collect::<Vec<_>>(), [boat]);
}

#[test]
fn floaters_follow_water_that_changes_while_time_stands_still() {
    let mut lake = still();
    let mut floaters = launched(&Ground::default(), &[floater(Crate, None)], &lake);
    lake.set_level(40.0);
    floaters.advance_to(&lake, 0.0);
    assert!(floaters.poses().all(|pose| (pose.position.y - 40.0).abs() < 0.01));
}

#[test]
fn a_nan_from_the_graph_loses_no_floater() {
    let mut water = surface_of(json!({
        "gain": { "type": "parameter", "inputs": { "value": 0 } },
        "waves": { "type": "gerstner4" },
        "huge": { "type": "multiply", "inputs": { "a": "waves", "b": "gain" } },
        "infinite": { "type": "multiply", "inputs": { "a": "huge", "b": "huge" } },
        "size": { "type": "abs", "inputs": { "x": "infinite" } },
        "offset": { "type": "subtract", "inputs": { "a": "size", "b": "infinite" } },
    }));
    let rider = Floater { at: Vec2::X * 4.0, mode: FloaterMode::Ride, ..floater(Crate, None) };
    let mut floaters = launched(&Ground::default(), &[floater(Crate, None), rider], &water);
    water.set("gain", &[1e30]).unwrap();
    assert!(water.height(Vec2::ZERO, 1.0).is_nan());
    floaters.advance_to(&water, 3.0);
    assert!(floaters.poses().all(|pose| pose.position.is_finite() && pose.rotation.is_finite()));
    water.set("gain", &[0.0]).unwrap();
    floaters.advance_to(&water, 6.0);
    assert!(floaters.poses().all(|pose| pose.position.y.abs() < 0.01));
}

#[test]
fn the_lightest_and_heaviest_floaters_stay_stable() {
    let sea = Sea::single(10.0, 0.6).surface();
    for shape in [Crate, Buoy, Ball, Boat] {
        let light = watch(
            &mut launched(&Ground::default(), &[floater(shape.clone(), Some(0.01))], &sea),
            &sea,
            0.0,
            8,
        );
        assert!(light.iter().all(|pose| pose.position.length() < 6.0), "{shape:?}");
        let heavy = watch(
            &mut launched(&Ground::default(), &[floater(shape.clone(), Some(25.0))], &sea),
            &sea,
            0.0,
            8,
        );
        assert!((-205.0..-20.0).contains(&heavy[799].position.y), "{shape:?}");
    }
}

#[test]
fn an_hour_in_the_steepest_preset_leaves_every_floater_afloat() {
    let tilt = |sea: &Surface| {
        scattered(1, 200).iter().map(|&xz| sea.particle(xz, 1.0).normal.xz().length()).sum::<f32>()
    };
    let presets = tideforge::presets::names().map(|name| Surface::open(name).unwrap());
    let sea = presets.max_by(|a, b| tilt(a).total_cmp(&tilt(b))).unwrap();
    let list = [Crate, Buoy, Ball, Boat]
        .map(|shape| Floater { at: Vec2::X * 3.0 * shape.index().unwrap() as f32, ..floater(shape, None) });
    let mut floaters = launched(&Ground::default(), &list, &sea);
    for seconds in (1..=3600).map(f64::from) {
        floaters.advance_to(&sea, seconds);
        for (pose, floater) in floaters.poses().zip(&list) {
            let above_m = pose.position.y - sea.height(pose.position.xz(), seconds);
            let is_afloat = above_m.abs() < 1.5 && pose.position.xz().distance(floater.at) < 10.0;
            let is_upright = floater.shape == Ball || floater.shape == Crate || uprightness(&pose) > 0.0;
            assert!(
                is_afloat && is_upright && pose.rotation.is_normalized(),
                "{seconds} s: {floater:?} {pose:?}"
            );
        }
    }
}
