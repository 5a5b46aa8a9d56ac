//! The water's velocity below the surface, against the theory of waves in deep water.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec2, Vec3};
use serde_json::json;
use tideforge::{Surface, SurfacePoint};

use super::seas::{Sea, WEEK_S, scattered, surface_of};
use crate::support::{compiled, graph};

fn velocity(surface: &Surface, xz: Vec2, depth_m: f32, seconds: f64) -> Vec3 {
    surface.at_depth(Vec3::new(xz.x, surface.height(xz, seconds) - depth_m, xz.y), seconds).velocity
}

fn raised_by(height: &str) -> Surface {
    let code = format!("fn raised(p: vec3f, time: f32) -> vec3f {{ return vec3f(0.0, {height}, 0.0); }}");
    surface_of(json!({
        "here": { "type": "position" },
        "offset": { "type": "code", "inputs": { "p": "here" }, "settings": { "code": code } },
    }))
}

#[test]
fn each_wave_dies_away_by_its_own_wavelength() {
    let sea = Sea::random(4, 2, 0.7, 3.0);
    let surface = sea.surface();
    for (xz, depth_m) in scattered(3, 40).into_iter().zip([0.0, 0.1, 1.0, 5.0, 30.0].into_iter().cycle()) {
        let expected = sea.velocity_below(surface.rest_xz(xz, WEEK_S).as_dvec2(), depth_m.into(), WEEK_S);
        assert!(
            velocity(&surface, xz, depth_m, WEEK_S).distance(expected.as_vec3()) < 1e-3,
            "{xz} {depth_m}"
        );
    }
}

#[test]
fn the_current_stays_and_nothing_grows_above_the_surface() {
    let document = graph(json!({
        "gain": { "type": "parameter", "inputs": { "value": 1 } },
        "sea": { "type": "wind_sea", "inputs": { "scale": "gain" } },
        "out": { "type": "output", "inputs": { "offset": "sea", "current": [1, 2] } },
    }));
    let (mut surface, current) = (Surface::new(&compiled(&document)).unwrap(), Vec3::new(1.0, 0.0, 2.0));
    let xz = Vec2::new(3.0, -8.0);
    assert!(velocity(&surface, xz, -5.0, 2.0).distance(surface.at(xz, 2.0).velocity) < 1e-4);
    assert!(velocity(&surface, xz, f32::INFINITY, 2.0).distance(current) < 1e-6);
    let places: Vec<Vec3> = (0..300).map(|step| Vec3::new(step as f32, -2.0, 0.0)).collect();
    let mut points = vec![SurfacePoint::default(); places.len()];
    surface.points_at_depth(&places, 3.0, &mut points);
    assert!(places.iter().zip(&points).all(|(&place, point)| surface.at_depth(place, 3.0) == *point));
    assert!(points.iter().any(|point| point.velocity.distance(current) > 0.05));
    surface.set("gain", &[0.0]).unwrap();
    assert!(surface.at_depth(places[0], 3.0).velocity.distance(current) < 1e-6);
}

/// The velocity of a flow that has no curl and no source is the surface's, blurred by Poisson's kernel.
#[test]
fn a_wind_sea_moves_the_water_below_as_potential_flow_does() {
    const DEPTH_M: f64 = 1.0;
    let surface = surface_of(json!({ "offset": { "type": "wind_sea", "inputs": { "sharpness": 0 } } }));
    for centre in scattered(5, 3) {
        // A spiral, on which each point stands for the same share of the kernel.
        let point = |index: u32| {
            let radius = DEPTH_M * ((1.0 - (f64::from(index) + 0.5) / 20_000.0).powi(-2) - 1.0).sqrt();
            centre + (DVec2::from_angle(2.399_963_229_728_653 * f64::from(index)) * radius).as_vec2()
        };
        let xz: Vec<Vec2> = (0..20_000).map(point).collect();
        let mut points = vec![SurfacePoint::default(); xz.len()];
        surface.particles(&xz, 2.0, &mut points);
        let expected = points.iter().map(|point| point.velocity.as_dvec3()).sum::<DVec3>() / 20_000.0;
        let found = velocity(&surface, centre, DEPTH_M as f32, 2.0);
        assert!(found.distance(expected.as_vec3()) < 0.015, "{found} {expected}");
    }
}

#[test]
fn what_is_no_travelling_sine_dies_away_by_its_shape() {
    let left = |surface: &Surface, x: f32, depth_m: f32| {
        velocity(surface, Vec2::new(x, 0.0), depth_m, 0.3).y / surface.at(Vec2::new(x, 0.0), 0.3).velocity.y
    };
    assert_eq!(left(&raised_by("sin(time)"), 1.0, 50.0), 1.0);
    let standing = raised_by("cos(p.x * 6.2831853 / 8.0) * sin(time)");
    for (x, depth_m) in [(0.0, 0.0), (0.0, 0.5), (1.0, 1.0), (4.5, 3.0)] {
        let expected = (-TAU as f32 / 8.0 * depth_m).exp();
        assert!((left(&standing, x, depth_m) - expected).abs() < 0.01, "{x} {depth_m}");
    }
    // These crests are 2 m apart, and no sine makes them.
    let rolling = raised_by("smoothstep(0.0, 0.5, abs(fract(p.x / 2.0 - time) - 0.5))");
    let mean = |depth_m| {
        scattered(8, 200).iter().map(|&xz| velocity(&rolling, xz, depth_m, 0.3).y.abs()).sum::<f32>()
    };
    for depth_m in [0.1, 0.3, 0.6] {
        let (found, expected) = (mean(depth_m) / mean(0.0), (-TAU as f32 / 2.0 * depth_m).exp());
        assert!((found - expected).abs() < 0.08, "{depth_m}: {found} {expected}");
    }
}
