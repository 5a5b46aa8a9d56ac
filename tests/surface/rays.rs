//! Ray casts, against a dense march over heights and against rays that are aimed at known points.

use std::path::Path;

use fastrand::Rng;
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde_json::{Value as Json, json};
use tideforge::compile::{Geometry, Options, compile};
use tideforge::graph::SceneName;
use tideforge::{RayHit, Surface, SurfacePoint};

use super::bounds::{coded, scaled, surface};
use crate::support::tideforge;

const SECONDS: f64 = 86_403.7;
const STEP_M: f32 = 0.01;

fn around(random: &mut Rng, reach_m: f32) -> Vec2 {
    (Vec2::new(random.f32(), random.f32()) * 2.0 - 1.0) * reach_m
}

fn heading(random: &mut Rng, rise: f32) -> Vec3 {
    let (sin, cos) = (random.f32() * std::f32::consts::TAU).sin_cos();
    Vec3::new(cos, rise, sin).normalize()
}

/// How far a ray is above the water at each step.
fn clearances(surface: &Surface, origin: Vec3, direction: Vec3, length_m: f32) -> Vec<f32> {
    let points = || (0..=(length_m / STEP_M) as u32).map(|step| origin + direction * (step as f32 * STEP_M));
    let xz: Vec<Vec2> = points().map(|point| point.xz()).collect();
    let mut heights = vec![0.0; xz.len()];
    surface.heights(&xz, SECONDS, &mut heights);
    points().zip(heights).map(|(point, height)| point.y - height).collect()
}

/// The hit is where the ray crosses the water, and a march finds no crossing before it.
#[track_caller]
fn checked(name: &str, surface: &Surface, origin: Vec3, direction: Vec3, length_m: f32) -> Option<RayHit> {
    let hit = surface.cast_ray(origin, direction * 3.0, length_m, SECONDS);
    let clear = clearances(surface, origin, direction, hit.map_or(length_m, |hit| hit.distance_m - 1e-3));
    let crossing = clear.iter().position(|clearance| clearance * clear[0].signum() < -2e-4);
    assert_eq!(crossing, None, "{name}: from {origin} along {direction}, {hit:?}");
    if let Some(hit) = hit {
        assert!(hit.position.distance(origin + direction * hit.distance_m) < 1e-4, "{name}: {hit:?}");
        let near = [-1e-3, 0.0, 1e-3].map(|by| hit.position + direction * by);
        let [before, gap_m, after] = near.map(|point| point.y - surface.height(point.xz(), SECONDS));
        assert!(
            gap_m.abs() < 3e-4 || before * after < 0.0,
            "{name}: from {origin} along {direction}, {hit:?} is {gap_m} m off"
        );
    }
    hit
}

/// Water of every kind that has one height at each place.
fn waters() -> Vec<(&'static str, Surface)> {
    let noise = |kind: &str| json!({ "type": kind, "inputs": { "speed": [0.01, 0.02] } });
    let mut waters = vec![
        ("noise", scaled(noise("gradient_noise"), "signed", [0.0, 0.5, 0.0])),
        ("swaying noise", scaled(noise("fractal_noise"), "signed", [0.1, 0.6, -0.1])),
        ("steps", scaled(noise("white_noise"), "value", [0.0, 0.5, 0.0])),
        ("cells", scaled(noise("voronoi"), "distance", [0.0, 0.5, 0.0])),
        ("swaying image", scaled(json!({ "type": "texture" }), "r", [0.2, 0.8, 0.1])),
        ("rings", coded("vec3f(0.0, sin(2.0 * length(p) - t) / (1.0 + 0.1 * length(p)), 0.0)")),
        ("creases", coded("vec3f(0.1 * cos(p.x), abs(sin(p.x + t)) - 0.3 * abs(cos(p.y)), 0.0)")),
        ("terraces", coded("vec3f(0.0, 0.2 * floor(3.0 * sin(0.3 * p.x + 0.2 * p.y)), 0.0)")),
        ("endless", coded("vec3f(0.1 * p.y + 1e-4 * t, 0.001 * p.x * p.y, 0.0)")),
        (
            "grid",
            surface(json!({
                "wave": { "type": "gradient_noise", "inputs": { "churn": 0.1 } },
                "kept": { "type": "bake", "inputs": { "value": "wave" } },
                "offset": { "type": "multiply", "inputs": { "a": "kept", "b": [0, 0.7, 0] } },
            })),
        ),
    ];
    let presets = ["storm", "open_ocean", "water4_advanced", "shallow_to_deep", "toon_water", "rainy_pond"];
    waters.extend(presets.map(|name| (name, Surface::open(name).unwrap())));
    waters
}

#[test]
fn a_ray_meets_the_first_crossing_from_above_and_below() {
    for (name, surface) in waters() {
        let (mut random, mut hits) = (Rng::with_seed(1), 0);
        for index in 0..20 {
            let (xz, side) = (around(&mut random, 30.0), if index % 4 == 0 { -1.0 } else { 1.0 });
            let height_m = surface.height(xz, SECONDS) + side * (0.01 + random.f32().powi(2));
            let direction = heading(&mut random, -side * [0.0, 0.02, 0.06, 0.3, 4.0][index % 5]);
            hits += usize::from(
                checked(name, &surface, Vec3::new(xz.x, height_m, xz.y), direction, 40.0).is_some(),
            );
        }
        assert!(hits >= 12, "{name}: {hits}");
    }
}

#[test]
fn a_ray_that_nicks_a_crest_hits_it_and_one_just_over_it_does_not() {
    for (name, surface) in waters().into_iter().filter(|(name, _)| !["cells", "creases"].contains(name)) {
        let mut random = Rng::with_seed(2);
        for side in [1.0, 1.0, 1.0, 1.0, 1.0, -1.0] {
            let (xz, direction) = (around(&mut random, 30.0), heading(&mut random, 0.0));
            let origin = Vec3::new(xz.x, 0.0, xz.y);
            let clear = clearances(&surface, origin, direction, 30.0);
            let crest_m = clear.iter().map(|clearance| -side * clearance).fold(f32::MIN, f32::max);
            let cast = |over_m: f32| {
                checked(name, &surface, origin.with_y(side * (crest_m + over_m)), direction, 30.0)
            };
            let starts_clear = crest_m + side * clear[0] > 1e-3;
            assert!(!starts_clear || cast(-3e-4).is_some(), "{name}: from {origin} along {direction}");
            assert_eq!(cast(2e-3), None, "{name}");
        }
    }
}

#[test]
fn rays_are_as_true_far_from_the_origin() {
    for (name, mut surface) in waters().into_iter().filter(|(name, _)| *name != "endless") {
        surface.set_origin(glam::DVec2::new(200_000.0, -150_000.25));
        let mut random = Rng::with_seed(3);
        for rise in [-0.05, -0.5] {
            let origin = Vec3::Y * (surface.height(Vec2::ZERO, SECONDS) + 0.5);
            checked(name, &surface, origin, heading(&mut random, rise), 20.0);
        }
    }
}

#[test]
fn a_needle_and_a_thin_wall_are_found_from_far_away() {
    let needle =
        coded("vec3f(0.0, 2.0 * exp(-dot(p - vec2f(600.0, 800.0), p - vec2f(600.0, 800.0)) * 1e4), 0.0)");
    let hit = needle.cast_ray(Vec3::Y, Vec3::new(3.0, 0.0, 4.0), f32::INFINITY, 0.0).unwrap();
    assert!((hit.distance_m - (1000.0 - (2_f32.ln() / 1e4).sqrt())).abs() < 1e-3, "{hit:?}");
    let wall = coded("vec3f(0.0, 2.0 * step(abs(p.x - 300.0), 0.005), 0.0)");
    let hit = wall.cast_ray(Vec3::Y, Vec3::X, f32::INFINITY, 0.0).unwrap();
    assert!((hit.distance_m - 299.995).abs() < 1e-3, "{hit:?}");
}

/// A ray that is aimed at a particle hits it, or something before it. Returns whether it was that particle.
#[track_caller]
fn aimed(name: &str, surface: &Surface, at: SurfacePoint, from: Vec3) -> bool {
    let hit = surface.cast_ray(at.position + from, -from, f32::INFINITY, SECONDS);
    let hit = hit.unwrap_or_else(|| panic!("{name}: {at:?} is missed from {from}"));
    let early_m = (from.length() - hit.distance_m) * at.normal.dot(from.normalize()).abs();
    assert!(early_m > -1e-3, "{name}: {at:?} is passed from {from}, for {hit:?}");
    hit.position.distance(at.position) < 1e-3
        && hit.normal.distance(at.normal) < 1e-2
        && hit.velocity.distance(at.velocity) < 1e-2
}

#[test]
fn no_sheet_of_folded_water_is_missed() {
    let wave =
        json!({ "type": "gerstner", "inputs": { "amplitude_m": 1, "sharpness": 3, "direction": [1, 2] } });
    let curled = coded("vec3f(2.0 * abs(sin(p.x)), cos(p.x + 0.3 * p.y), 1.5 * sin(p.y))");
    for (name, surface) in [("loops", surface(json!({ "offset": wave }))), ("curls", curled)] {
        let mut random = Rng::with_seed(4);
        let is_first = |_: &u32| {
            let (at, rise) = (surface.particle(around(&mut random, 50.0), SECONDS), random.f32() * 4.0 - 2.0);
            let from = heading(&mut random, rise);
            aimed(name, &surface, at, from * 5.0);
            // From so near, there is seldom another sheet in the way.
            aimed(name, &surface, at, from * 0.02)
        };
        let count = (0..100).filter(is_first).count();
        assert!(count > 85, "{name}: {count}");
    }
}

#[cfg(feature = "render")]
#[test]
fn no_particle_of_a_random_graph_is_missed() {
    for seed in crate::support::seeds(30) {
        let document = super::bounds::random_water(seed);
        let (surface, mut random) =
            (Surface::new(&crate::support::compiled(&document)).unwrap(), Rng::with_seed(seed));
        for _ in 0..3 {
            let (rest, rise) = (around(&mut random, 10.0), random.f32() * 2.0 - 1.0);
            let at = surface.particle(rest, SECONDS);
            // A hash of the position is dust, and no surface. Nor has `f32` a millimetre to spare far out.
            let is_near =
                |by: Vec2| surface.particle(rest + by, SECONDS).position.distance(at.position) < 0.02;
            if Vec2::AXES.iter().all(|&axis| is_near(axis * 1e-3)) && at.position.length() < 100.0 {
                aimed(
                    &format!("seed {seed}: {}", document.to_json()),
                    &surface,
                    at,
                    heading(&mut random, rise) * 2.0,
                );
            }
        }
    }
}

#[test]
fn a_sloping_river_is_hit_from_every_side() {
    let mut river =
        Surface::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/levels/river.json")).unwrap();
    river.set_level(3.0);
    let (triangles, mut random) = (Vec::from_iter(river.mesh().unwrap().triangles()), Rng::with_seed(5));
    let is_first = |_: &u32| {
        let centre = triangles[random.usize(..triangles.len())].iter().sum::<Vec3>() / 3.0;
        let (at, rise) = (river.particle(centre.xz(), SECONDS), random.f32() * 2.0 - 1.0);
        aimed("river", &river, at, heading(&mut random, rise) * 20.0)
    };
    assert!((0..100).filter(is_first).count() > 70);
    let [low, high] = river.height_bounds();
    assert!(low < triangles[0][0].y + 3.0 && high < 30.0);
    assert_eq!(river.cast_ray(Vec3::new(1e3, 50.0, 0.0), Vec3::NEG_Y, f32::INFINITY, 0.0), None);
}

#[test]
fn a_waterfall_is_hit_from_the_side() {
    let mut document = crate::support::graph(json!({
        "wave": { "type": "gerstner", "inputs": { "amplitude_m": 0.03, "wavelength_m": 2 } },
        "out": { "type": "output", "inputs": { "offset": "wave" } },
    }));
    document.scene.name = SceneName::Stream;
    let options = Options { geometry: Geometry::Mesh, ..Options::default() };
    let stream = Surface::in_scene(&compile(&document, &options).unwrap(), &document).unwrap();
    let facing = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a).normalize();
    let fall = stream
        .mesh()
        .unwrap()
        .triangles()
        .min_by(|a, b| facing(a).y.abs().total_cmp(&facing(b).y.abs()))
        .unwrap();
    assert!(facing(&fall).y.abs() < 0.4);
    let (centre, outwards) = (fall.iter().sum::<Vec3>() / 3.0, facing(&fall).with_y(0.0).normalize());
    for side in [-0.5, 0.5] {
        let hit = stream.cast_ray(centre + outwards * side, outwards * -side, 1.0, SECONDS).unwrap();
        assert!(hit.position.distance(centre) < 0.06 && hit.normal.dot(outwards).abs() > 0.8, "{hit:?}");
    }
}

#[test]
fn odd_rays_have_plain_answers() {
    let (flat, storm) = (coded("vec3f(0.0)"), Surface::open("storm").unwrap());
    let distance = |origin: [f32; 3], direction: [f32; 3], most_m: f32| {
        flat.cast_ray(origin.into(), direction.into(), most_m, 0.0).map(|hit| hit.distance_m)
    };
    let endless = f32::INFINITY;
    assert_eq!(distance([0.0, 3.0, 0.0], [4e-30, -3e-30, 0.0], endless), Some(5.0));
    assert_eq!(distance([0.0, -3.0, 0.0], [4e30, 3e30, 0.0], 5.0), Some(5.0));
    assert_eq!(distance([0.0, 3.0, 0.0], [4.0, -3.0, 0.0], 4.99), None);
    assert_eq!(distance([0.0, 1e6, 0.0], [0.0, -1.0, 0.0], endless), Some(1e6));
    assert_eq!(distance([0.0, 0.0, 0.0], [0.0, 1.0, 0.0], 0.0), Some(0.0));
    assert_eq!(distance([5.0, 0.0, 5.0], [1.0, 0.0, 1.0], endless), Some(0.0));
    for direction in [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0; 3], [f32::NAN, -1.0, 0.0], [endless, -1.0, 0.0]]
    {
        assert_eq!(distance([0.0, 1e-3, 0.0], direction, endless), None, "{direction:?}");
    }
    assert_eq!([f32::NAN, -1.0].map(|most_m| distance([0.0; 3], [0.0, -1.0, 0.0], most_m)), [None; 2]);
    assert_eq!(storm.cast_ray(Vec3::NAN, Vec3::NEG_Y, endless, 0.0), None);
    assert_eq!(storm.cast_ray(Vec3::Y * 9.0, Vec3::NEG_Y, endless, f64::NAN), None);
    // Under the bound but over every crest, and so followed to the end of its reach.
    assert_eq!(storm.cast_ray(Vec3::Y * (storm.height_bounds()[1] - 0.1), Vec3::X, endless, 0.0), None);
    for far in [1e7, 1e20, f32::MAX] {
        storm.cast_ray(Vec3::new(far, 9.0, far), Vec3::new(1.0, -0.1, 0.0), endless, 0.0);
    }
    // Nothing can be proved of this anywhere.
    let dust = coded("vec3f(0.0, fract(p.x * 1e9) - fract(p.x * 1.0000001e9), 0.0) * 0.1 * fract(p.x * 3e9)");
    dust.cast_ray(Vec3::Y * 0.0999, Vec3::X, endless, 0.0);
}

#[test]
fn steady_casts_allocate_nothing() {
    for (name, surface) in waters().into_iter().filter(|(name, _)| ["storm", "noise"].contains(name)) {
        let cast =
            |seconds| surface.cast_ray(Vec3::Y * 3.0, Vec3::new(1.0, -0.05, 0.3), 500.0, seconds).unwrap();
        let _ = [1.0, 2.0].map(cast);
        assert_eq!(allocation_counter::measure(|| _ = [1.0, 2.0].map(cast)).count_total, 0, "{name}");
    }
}

#[test]
fn sample_reads_rays() {
    let sample = |flags: &[&str], stdin: &str| {
        tideforge(Path::new("."), &[&["sample", "storm", "--rays"], flags].concat(), stdin)
    };
    let ran = sample(
        &["--time", "2", "--level", "1"],
        "0 5 0 30 -2 10\n0,5,0,0,1,0\n1 -9 2 0 4 0 7.5\n0 5 0 0 0 0\n",
    );
    let lines: Vec<Json> = ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (ran.status, lines.len(), &lines[1], &lines[3]),
        (Some(0), 4, &Json::Null, &Json::Null),
        "{}",
        ran.stderr
    );
    let mut storm = Surface::open("storm").unwrap();
    storm.set_level(1.0);
    for (line, origin, seconds) in
        [(&lines[0], Vec3::Y * 5.0, 2.0), (&lines[2], Vec3::new(1.0, -9.0, 2.0), 7.5)]
    {
        let vector = |key: &str| serde_json::from_value::<Vec3>(line[key].clone()).unwrap();
        let there = storm.at(vector("position").xz(), seconds);
        assert!(there.position.distance(vector("position")) < 1e-4, "{line}");
        assert!(
            there.normal.distance(vector("normal")) < 2e-3
                && there.velocity.distance(vector("velocity")) < 5e-3,
            "{line}"
        );
        assert!((there.position.distance(origin) - line["distance_m"].as_f64().unwrap() as f32).abs() < 1e-3);
    }
    assert_eq!(sample(&["--max-distance", "1"], "0 9 0 0 -1 0\n").stdout, "null\n");
    let short = sample(&[], "0 9 0 0 -1 0\n1 2\n");
    assert!(
        short.status == Some(1) && short.stderr.contains("line 2") && short.stdout.lines().count() == 1,
        "{}",
        short.stderr
    );
}
