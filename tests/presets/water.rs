//! The water nodes against physics, on the CPU.

use glam::{Vec2, Vec3, Vec4};
use serde_json::json;
use tideforge::ir::{Input, SceneRead};
use tideforge::surface::{HostInputs, StandInHost};

use super::{CENTRE, Probe, SIZE_M, assert_near, lit_from, mean, root_mean_square, scattered};

const WEEK_S: f64 = 604_800.0;

struct InShade(StandInHost);

impl HostInputs for InShade {
    fn input(&self, input: Input, uv: Vec2) -> Vec4 {
        self.0.input(input, uv)
    }

    fn read(&self, read: SceneRead, operands: Vec4) -> Vec4 {
        if read == SceneRead::Shadow { Vec4::ZERO } else { self.0.read(read, operands) }
    }
}

#[test]
fn fresnel_matches_the_tables_for_water_and_glass() {
    let water = Probe::new("water_fresnel", json!({ "roughness": 0 }), "value");
    for (degrees, share) in [(0.0, 0.0204), (40.0, 0.0245), (60.0, 0.0597), (80.0, 0.348), (90.0, 1.0)] {
        assert_near(water.at(CENTRE, 0.0, &lit_from(degrees, 0.0)).x, share, 5e-4);
    }
    let glass = Probe::new("water_fresnel", json!({ "ior": 1.5, "roughness": 0 }), "value");
    assert_near(glass.at(CENTRE, 0.0, &lit_from(0.0, 0.0)).x, 0.04, 1e-5);
    // A sea in a fresh breeze mirrors only about a third of the sky at the horizon.
    let rough = Probe::new("water_fresnel", json!({ "roughness": 0.45 }), "value");
    assert_near(rough.at(CENTRE, 0.0, &lit_from(90.0, 0.0)).x, 0.35, 0.1);
}

#[test]
fn absorption_is_exponential_and_ends_in_the_deep_colour() {
    // sRGB 0.7354 is half of white.
    let through = |distance_m: f64, depth_m: f64, deep: f64| {
        let inputs = json!({
            "behind": [1, 1, 1], "tint": [0.7354, 0.7354, 0.7354], "clarity_m": 2,
            "deep": [deep, deep, deep], "distance_m": distance_m, "depth_m": depth_m,
        });
        Probe::new("absorption", inputs, "color").at(CENTRE, 0.0, &lit_from(0.0, 0.0)).x
    };
    assert_near(through(0.0, 0.0, 0.0), 1.0, 1e-5);
    assert_near(through(1.5, 0.5, 0.0), 0.5, 1e-3);
    assert_near(through(4.0, 2.0, 0.0), 0.125, 1e-3);
    assert_near(through(1000.0, 1000.0, 0.7354), 0.5, 1e-3);
}

#[test]
fn the_refracted_ray_is_as_long_as_snells_law_makes_it() {
    let [distance, depth] = ["distance_m", "depth_m"]
        .map(|port| Probe::new("refraction", json!({}), port).at(CENTRE, 0.0, &lit_from(60.0, 0.0)).x);
    // 60° in the air is 40.5° in water.
    assert_near(depth / distance, 40.5_f32.to_radians().cos(), 1e-3);
}

#[test]
fn caustics_move_light_about_without_adding_any_and_need_the_sun() {
    let (probe, sunny) = (Probe::new("caustics", json!({}), "light"), lit_from(0.0, 20.0));
    let uvs = scattered(6000, Vec2::new(0.3, 0.2), 0.6);
    let light = probe.over(&uvs, 4.0, &sunny);
    assert_near(mean(light.iter().map(|light| light.y)), 1.0, 0.05);
    assert!(light.iter().any(|light| light.y > 2.5) && light.iter().any(|light| light.y < 0.7));
    assert_ne!(light, probe.over(&uvs, 4.5, &sunny));
    assert!(probe.over(&uvs, 4.0, &InShade(sunny)).iter().all(|&light| light == Vec3::ONE));
}

#[test]
fn glitter_is_where_the_sun_is_mirrored_and_spreads_with_roughness() {
    let glint = |roughness: f64, host_inputs: &dyn HostInputs| {
        let inputs = json!({ "roughness": roughness, "sparkle": 0, "limit": 3 });
        Probe::new("sun_glitter", inputs, "value").at(CENTRE, 0.0, host_inputs).x
    };
    let (mirrored, aside) = (lit_from(60.0, -60.0), lit_from(60.0, -40.0));
    assert!((2.0..3.0).contains(&glint(0.05, &mirrored)));
    assert!(glint(0.05, &aside) < 1e-4 && glint(0.45, &aside) > 0.05);
    assert_eq!(glint(0.05, &InShade(mirrored)), 0.0);
}

#[test]
fn crests_glow_more_than_troughs_and_most_against_the_sun() {
    let waves = json!({ "type": "gerstner", "inputs": { "wavelength_m": 8, "amplitude_m": 0.4 } });
    let probe = Probe::among(json!({ "waves": waves, "it": { "type": "crest_glow" } }), "value");
    let glow = |u: f32, sun_deg: f32| probe.at(Vec2::new(u, 0.5), 0.0, &lit_from(80.0, sun_deg)).y;
    assert!(glow(0.6, -75.0) > 10.0 * glow(0.4, -75.0));
    assert!(glow(0.6, -75.0) > 3.0 * glow(0.6, 75.0));
}

#[test]
fn foam_thickens_from_none_to_solid_and_is_as_white_from_afar() {
    let uvs = scattered(4000, Vec2::ZERO, 1.0);
    let covered = [0.0, 0.25, 0.5, 0.75, 1.0].map(|amount| {
        let probe = Probe::new("foam", json!({ "amount": amount }), "coverage");
        let [near, far] = [0.0, 50.0].map(|footprint_m| {
            let stand_in = StandInHost { footprint_m, ..StandInHost::new(SIZE_M) };
            mean(probe.over(&uvs, 1.0, &stand_in).iter().map(|share| share.x))
        });
        assert_near(far, near, 0.1);
        near
    });
    assert!(covered[0] == 0.0 && covered.is_sorted_by(|a, b| a < b) && covered[4] > 0.9, "{covered:?}");
}

#[test]
fn shore_foam_rolls_towards_the_shore_and_stays_in_the_shallows() {
    let amount = |depth_m: f64, seconds: f64| {
        let inputs = json!({ "depth_m": depth_m, "reach_m": 1, "lines": 1, "period_s": 4 });
        Probe::new("shore_foam", inputs, "amount").at(CENTRE, seconds, &StandInHost::new(SIZE_M)).x
    };
    let arrival_s = |depth_m: f64| {
        (0..40)
            .map(|step| f64::from(step) / 10.0)
            .max_by(|&a, &b| amount(depth_m, a).total_cmp(&amount(depth_m, b)))
            .unwrap()
    };
    assert_near((arrival_s(0.4) - arrival_s(0.65)).rem_euclid(4.0) as f32, 1.0, 0.11);
    assert!(amount(0.0, 1.0) > 0.4 && amount(1.0, 1.0) == 0.0);
}

#[test]
fn a_flow_map_carries_both_copies_with_the_current_and_hides_each_jump() {
    let (stand_in, inputs) = (StandInHost::new(SIZE_M), json!({ "velocity": [2, -1], "period_s": 2 }));
    let [a, b, blend] = ["a", "b", "blend"].map(|port| Probe::new("flow_map", inputs.clone(), port));
    let mut jumps = 0;
    for step in 0..400 {
        let seconds = WEEK_S + 0.005 + f64::from(step) * 0.01;
        let shown = blend.at(CENTRE, seconds, &stand_in).x;
        for (copy, weight) in [(&a, 1.0 - shown), (&b, shown)] {
            let moved = copy.at(CENTRE, seconds + 0.01, &stand_in) - copy.at(CENTRE, seconds, &stand_in);
            let is_steady = moved.abs_diff_eq(Vec3::new(-0.02, 0.01, 0.0), 1e-4);
            assert!(is_steady || weight < 1e-3, "{moved} at a weight of {weight}");
            jumps += usize::from(!is_steady);
        }
    }
    assert_eq!(jumps, 4);
}

#[test]
fn ripples_have_the_slope_that_their_strength_says() {
    let probe = Probe::new("ripples", json!({ "strength": 0.8, "gusts": 0 }), "normal");
    let normals = probe.over(&scattered(4000, Vec2::ZERO, 1.0), 3.0, &StandInHost::new(SIZE_M));
    assert_near(root_mean_square(normals.iter().map(|n| n.x.hypot(n.z) / n.y)), 0.2, 0.02);
    let rough = Probe::new("ripples", json!({ "strength": 0.8, "gusts": 0, "roughness": 0 }), "roughness");
    let slope_at = |footprint_m| {
        rough.at(CENTRE, 3.0, &StandInHost { footprint_m, ..StandInHost::new(SIZE_M) }).x.powi(2)
    };
    assert_eq!(slope_at(0.0), 0.0);
    assert_near(slope_at(100.0), 0.2, 1e-3);
}

#[test]
fn rain_and_ripples_move_as_smoothly_after_a_week() {
    let (uvs, stand_in) = (scattered(3000, Vec2::ZERO, 1.0), StandInHost::new(SIZE_M));
    for node_type in ["rain_ripples", "ripples"] {
        let probe = Probe::new(node_type, json!({}), "normal");
        let change = |seconds: f64| {
            let (before, after) =
                (probe.over(&uvs, seconds, &stand_in), probe.over(&uvs, seconds + 0.002, &stand_in));
            root_mean_square(before.iter().zip(after).map(|(before, after)| before.distance(after)))
        };
        assert!((1e-4..0.02).contains(&change(5.0)), "{node_type}: {}", change(5.0));
        assert_near(change(WEEK_S) / change(5.0), 1.0, 0.3);
    }
    let dry = Probe::new("rain_ripples", json!({ "amount": 0 }), "normal").over(&uvs, 5.0, &stand_in);
    assert!(dry.iter().all(|&normal| normal == Vec3::Y));
}
