//! Lighting, sky and fog nodes against their formulas.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use serde_json::json;

use super::{CENTRE, Probe, assert_near, lit_from};

fn white(node_type: &str, sun_deg: f32) -> f32 {
    Probe::new(node_type, json!({ "color": [1, 1, 1] }), "value").at(CENTRE, 0.0, &lit_from(0.0, sun_deg)).x
}

#[test]
fn matte_lights_follow_the_cosine() {
    for (sun_deg, lambert, half_lambert, toon) in [
        (0.0, 1.0, 1.0, 1.0),
        (30.0, 0.866, 0.933, 1.0),
        (60.0, 0.5, 0.75, 0.5),
        (70.0, 0.342, 0.671, 0.5),
        (120.0, 0.0, 0.25, 0.0),
    ] {
        assert_near(white("lambert", sun_deg), lambert, 1e-3);
        assert_near(white("half_lambert", sun_deg), half_lambert, 1e-3);
        assert_near(white("toon", sun_deg), toon, 1e-3);
    }
    let shaded = Probe::new("lambert", json!({ "color": [1, 1, 1], "shadow": 0, "ambient": 0.2 }), "value");
    assert_near(shaded.at(CENTRE, 0.0, &lit_from(0.0, 0.0)).x, 0.2, 1e-6);
}

#[test]
fn blinn_phong_is_a_power_of_the_half_angles_cosine_on_the_lit_side() {
    assert_near(white("blinn_phong", 0.0), 1.0, 1e-4);
    assert_near(white("blinn_phong", 20.0), 10.0_f32.to_radians().cos().powi(100), 1e-4);
    let broad = Probe::new("blinn_phong", json!({ "exponent": 1 }), "value");
    assert_eq!(broad.at(CENTRE, 0.0, &lit_from(0.0, 100.0)).x, 0.0);
}

#[test]
fn a_white_ggx_metal_returns_nearly_all_light_and_never_more() {
    const STEPS: u32 = 900;
    let probe = Probe::new("ggx", json!({ "color": [1, 1, 1], "metallic": 1, "roughness": 0.3 }), "sun");
    let ring = |step: u32| {
        let degrees = 90.0 * (step as f32 + 0.5) / STEPS as f32;
        let solid_angle = TAU * degrees.to_radians().sin() * (0.5 * PI / STEPS as f32);
        probe.at(CENTRE, 0.0, &lit_from(0.0, degrees)).x / PI * solid_angle
    };
    let albedo: f32 = (0..STEPS).map(ring).sum();
    assert!((0.98..=1.0).contains(&albedo), "{albedo}");
}

#[test]
fn sky_blend_goes_from_one_panorama_to_the_other() {
    let ahead = |t: f64| {
        Probe::new("sky_blend", json!({ "t": t, "direction": [0, 0.05, -1] }), "value").at(
            CENTRE,
            0.0,
            &lit_from(0.0, 0.0),
        )
    };
    let (day, dusk) = (ahead(0.0), ahead(1.0));
    assert!(day.z > day.x && dusk.x > 2.0 * dusk.z, "{day} {dusk}");
    assert!(ahead(0.25).abs_diff_eq(day.lerp(dusk, 0.25), 1e-5));
}

#[test]
fn fog_takes_its_share_in_each_metre() {
    let mut stand_in = lit_from(80.0, 0.0);
    stand_in.host.fog_per_m = 0.05;
    let [color, haze] = ["color", "haze"].map(|port| {
        Probe::new("fog", json!({ "color": [0, 0, 0], "density": 2 }), port).at(CENTRE, 0.0, &stand_in)
    });
    assert!(haze != Vec3::ZERO && color.abs_diff_eq(haze * (1.0 - (-1.0_f32).exp()), 1e-5));
}
