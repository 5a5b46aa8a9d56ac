//! Waves against theory.

use std::f32::consts::TAU;

use glam::Vec2;
use serde_json::{Value as Json, json};
use tideforge::Surface;
use tideforge::surface::{StandInHost, SurfacePoint};

use super::{CENTRE, Probe, SIZE_M, assert_near, mean, root_mean_square, scattered};
use crate::support::{assert_close, compiled, evaluate, graph};

fn moved_by(waves: Json) -> tideforge::compile::Compiled {
    compiled(&graph(json!({ "waves": waves, "out": { "type": "output", "inputs": { "offset": "waves" } } })))
}

/// Particles scattered over two kilometres of a wind sea.
fn sea(inputs: Json, waves: u32) -> Vec<SurfacePoint> {
    let compiled = moved_by(json!({ "type": "wind_sea", "inputs": inputs, "settings": { "waves": waves } }));
    let surface = Surface::new(&compiled).unwrap();
    scattered(12_000, Vec2::splat(-1000.0), 2000.0)
        .into_iter()
        .map(|rest| surface.particle(rest, 31.0))
        .collect()
}

#[test]
fn gerstner4_gives_the_offsets_of_water4s_shader_and_its_two_materials() {
    let shader = json!({
        "amplitude": [0.3, 0.35, 0.25, 0.25], "frequency": [1.3, 1.35, 1.25, 1.25], "steepness": [1, 1, 1, 1],
        "speed": [1.2, 1.375, 1.1, 1.5], "direction_ab": [0.3, 0.85, 0.85, 0.25], "direction_cd": [0.1, 0.9, 0.5, 0.5],
    });
    let simple = json!({
        "amplitude": [0.3, 0.2, 0.25, 0.25], "frequency": [0.5, 0.25, 0.6, 0.245], "steepness": [3.03013, 1, 1, 1],
        "speed": [4, 2, 1, 1], "direction_ab": [0.85, 0.3, 0.25, 0.25], "direction_cd": [-0.3, -0.9, 0.5, 0.5],
    });
    let advanced = [-1.48679, -0.19063, 0.66636];
    for (inputs, offset) in
        [(shader, [0.51557, -0.26015, 0.64586]), (simple, [0.70356, 0.21871, 0.23512]), (json!({}), advanced)]
    {
        let compiled = moved_by(json!({ "type": "gerstner4", "inputs": inputs }));
        assert_close(&evaluate(&compiled, compiled.offset, [1.0, 2.0], 3.0), &offset, 1e-5);
    }
    for name in ["gerstner_floaters", "water4_advanced"] {
        let preset = compiled(&tideforge::presets::load(name).unwrap());
        assert_close(&evaluate(&preset, preset.offset, [1.0, 2.0], 3.0), &advanced.map(|o| o / 2.0), 1e-5);
    }
}

#[test]
fn a_gerstner_crest_travels_at_the_speed_of_a_deep_water_wave() {
    // A swell of 10 seconds is 156.13 m long.
    let inputs = json!({ "wavelength_m": 156.13, "amplitude_m": 2, "direction": [0, -3] });
    let wave = moved_by(json!({ "type": "gerstner", "inputs": inputs }));
    for seconds in [0.0, 3.0, 10.0] {
        let crest_z = -156.13 / 4.0 - 15.613 * seconds;
        assert_close(&evaluate(&wave, wave.offset, [5.0, crest_z], seconds), &[0.0, 2.0, 0.0], 1e-3);
    }
}

#[test]
fn the_significant_wave_height_follows_the_jonswap_growth_law() {
    // g Hs / U² = 0.0016 √(g F / U²), up to 0.243 in a fully developed sea.
    for (wind_m_s, fetch_km, height_m) in
        [(5, 2, 0.1142), (10, 50, 1.142), (20, 100, 3.231), (10, 5000, 2.477)]
    {
        let inputs = json!({ "wind_m_s": wind_m_s, "fetch_km": fetch_km });
        for waves in [1, 8, 64] {
            let deviation_m =
                root_mean_square(sea(inputs.clone(), waves).iter().map(|point| point.position.y));
            assert_near(4.0 * deviation_m / height_m, 1.0, 0.03);
        }
        let told =
            Probe::new("wind_sea", inputs, "significant_height_m").at(CENTRE, 0.0, &StandInHost::new(SIZE_M));
        assert_near(told.x / height_m, 1.0, 0.005);
    }
}

#[test]
fn the_sea_has_the_mean_period_of_a_jonswap_spectrum_and_runs_with_the_wind() {
    let points = sea(json!({ "wind_m_s": 10, "fetch_km": 50, "direction": [-3, 4], "shortest_m": 0.2 }), 64);
    let [height, rise] = [|point: &SurfacePoint| point.position.y, |point: &SurfacePoint| point.velocity.y]
        .map(|part: fn(&SurfacePoint) -> f32| root_mean_square(points.iter().map(part)));
    // The peak period is 0.2857 (g F / U²)^⅓ U / g = 4.95 s, and zero crossings come 1.286 times as often.
    assert_near(TAU * height / rise, 4.95 / 1.286, 0.12);
    // Under a crest, water moves the way the wave does.
    let drift: Vec2 = points.iter().map(|p| Vec2::new(p.velocity.x, p.velocity.z) * p.position.y).sum();
    assert!(drift.normalize().dot(Vec2::new(-0.6, 0.8)) > 0.98, "{drift}");
}

#[test]
fn the_sharpest_sea_hardly_ever_folds() {
    let waves = json!({ "type": "wind_sea", "inputs": { "wind_m_s": 30, "sharpness": 50, "scale": 3 } });
    let probe = Probe::among(json!({ "waves": waves, "it": { "type": "crest_foam" } }), "jacobian");
    let areas = probe.over(&scattered(8000, Vec2::ZERO, 40.0), 9.0, &StandInHost::new(SIZE_M));
    assert!(mean(areas.iter().map(|area| f32::from(area.x < 0.0))) < 0.002);
    assert!(areas.iter().any(|area| area.x < 0.3));
}

#[test]
fn waves_too_short_for_a_pixel_become_roughness_with_the_same_slopes() {
    let uvs = scattered(6000, Vec2::ZERO, 30.0);
    for (node_type, inputs) in [
        ("wind_sea", json!({ "sharpness": 0 })),
        ("gerstner", json!({ "sharpness": 0 })),
        ("gerstner4", json!({ "steepness": 0 })),
    ] {
        let waves = json!({ "type": node_type, "inputs": inputs });
        let normal = Probe::among(json!({ "waves": waves, "it": { "type": "normal" } }), "normal");
        let roughness = Probe::among(json!({ "it": waves }), "roughness");
        let slopes = |footprint_m: f32| {
            let stand_in = StandInHost { footprint_m, ..StandInHost::new(SIZE_M) };
            let drawn = normal.over(&uvs, 2.0, &stand_in).into_iter().map(|n| n.x.hypot(n.z) / n.y);
            (root_mean_square(drawn), roughness.at(CENTRE, 2.0, &stand_in).x.powi(2))
        };
        let (all, none) = slopes(0.0);
        assert!(all > 0.05 && none == 0.0, "{node_type}");
        for footprint_m in [0.5, 1.0, 3.0, 6.0] {
            let (drawn, faded) = slopes(footprint_m);
            assert_near(drawn.hypot(faded) / all, 1.0, 0.15);
        }
        let (drawn, faded) = slopes(100.0);
        assert_eq!(drawn, 0.0, "{node_type}");
        assert_near(faded / all, 1.0, 0.03);
    }
}

#[test]
fn crest_foam_sits_where_the_wave_squeezes_the_surface() {
    // The area is 1 - k a at a crest and 1 + k a in a trough. Here k a is 0.6, and a crest rests at x = 2 m.
    let waves =
        json!({ "type": "gerstner", "inputs": { "wavelength_m": 8, "amplitude_m": 0.6 * 8.0 / TAU } });
    let [area, amount] = ["jacobian", "amount"].map(|output| {
        let probe = Probe::among(json!({ "waves": waves, "it": { "type": "crest_foam" } }), output);
        probe.over(&[Vec2::new(0.6, 0.5), Vec2::new(0.4, 0.5)], 0.0, &StandInHost::new(SIZE_M))
    });
    assert_near(area[0].x, 0.4, 1e-4);
    assert_near(area[1].x, 1.6, 1e-4);
    assert!(amount[0].x > 0.5 && amount[1].x == 0.0);
}
