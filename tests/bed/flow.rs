use glam::{Vec2, Vec4, Vec4Swizzles};
use serde_json::{Value as Json, json};
use tideforge::scene::bed::{Bed, StillWater};

use super::{heights, output, sheet, under_level_water};

fn flow(inputs: Json, has_wakes: bool) -> Json {
    json!({ "it": { "type": "river_flow", "inputs": inputs, "settings": { "wakes": has_wakes } } })
}

fn velocities(nodes: &Json, bed: &Bed, places: &[Vec2]) -> Vec<Vec2> {
    output(nodes.clone(), "velocity", bed, places).into_iter().map(Vec4::xy).collect()
}

/// Through the line at `z`, between x = -8 and 8, in cubic metres a second.
fn discharge(nodes: &Json, bed: &Bed, z: f32) -> f32 {
    let places = Vec::from_iter((-400..400).map(|step| Vec2::new(0.02 * (step as f32 + 0.5), z)));
    let through = |(at, velocity): (&Vec2, Vec2)| -0.02 * bed.heights().height(*at) * velocity.y;
    places.iter().zip(velocities(nodes, bed, &places)).map(through).sum()
}

/// A cylinder of radius 1.5 m at the origin, in water 2 m deep.
fn cylinder(side_m: f32, count: usize) -> Bed {
    let cell_m = side_m / count as f32;
    under_level_water(heights(side_m, count, |at| ((1.5 - at.length()) / cell_m * 4.0).clamp(-2.0, 2.0)))
}

#[test]
fn as_much_water_passes_through_the_narrows_as_above_them() {
    // 12 m wide and then 4 m, with a parabolic section. Further on it is wide again, but half as deep.
    let ramp = |from: f32, z: f32| ((z - from) / 6.0).clamp(0.0, 1.0);
    let bed = under_level_water(heights(48.0, 160, |at| {
        let half_width_m = 6.0 - 4.0 * (ramp(-10.0, at.y) - ramp(4.0, at.y));
        ((at.x / half_width_m).powi(2) - 1.0).min(1.0) * (2.0 - ramp(4.0, at.y))
    }));
    for has_wakes in [false, true] {
        let nodes = flow(json!({}), has_wakes);
        let [wide, narrowing, narrow, shallow] = [-18.0, -7.0, 0.0, 18.0].map(|z| discharge(&nodes, &bed, z));
        for other in [narrowing, narrow, shallow] {
            assert!((other / wide - 1.0).abs() < 0.03, "{wide} {narrowing} {narrow} {shallow}");
        }
        let found =
            velocities(&nodes, &bed, &[[0.0, -18.0], [0.0, 0.0], [5.5, -18.0], [3.0, 0.0]].map(Vec2::from));
        assert!((found[1].y / found[0].y - 3.0).abs() < 0.15, "a third of the width: {found:?}");
        assert!(found[2].y < 0.7 * found[0].y && found[3] == Vec2::ZERO, "the bank and the land: {found:?}");
    }
}

#[test]
fn without_wakes_it_is_potential_flow_past_a_cylinder() {
    let (bed, direction) = (cylinder(28.0, 256), Vec2::new(0.6, 0.8));
    let ring = |radius_m: f32| (0..12).map(move |step| Vec2::from_angle(step as f32 * 0.52) * radius_m);
    let places: Vec<Vec2> = [2.25, 3.0, 6.0].into_iter().flat_map(ring).collect();
    let found = velocities(&flow(json!({ "speed_m_s": 2, "direction": [3, 4] }), false), &bed, &places);
    for (at, found) in places.iter().zip(found) {
        // A uniform stream and a doublet.
        let out = at.normalize();
        let expected =
            2.0 * (direction + (direction - 2.0 * direction.dot(out) * out) * 2.25 / at.length_squared());
        // The grid knows the radius to half a cell, which is 7% of the doublet, and the map's edge costs 2% of the stream.
        let tolerance = 2.0 * (0.073 * 2.25 / at.length_squared() + 0.02);
        assert!(found.distance(expected) < tolerance, "at {at}: {found}, not {expected}");
    }
}

#[test]
fn a_rock_leaves_slack_white_water_behind_it_whichever_way_a_parameter_points() {
    let bed = cylinder(40.0, 100);
    for direction in [Vec2::Y, Vec2::NEG_X, Vec2::new(0.6, -0.8)] {
        let mut nodes = flow(json!({ "direction": "heading" }), true);
        nodes["heading"] = json!({ "type": "parameter", "inputs": { "value": direction } });
        let places = [-2.8 * direction, 2.8 * direction, 2.6 * direction.perp(), 14.0 * direction.perp()];
        let [ahead, behind, beside, far] = velocities(&nodes, &bed, &places)[..] else { panic!() };
        assert!(behind.length() < 0.5 * ahead.length() && beside.length() > 1.2, "{ahead} {behind} {beside}");
        assert!(far.distance(direction) < 0.05, "{far}");
        let turbulence = output(nodes, "turbulence", &bed, &places);
        assert!(turbulence[1].x > 0.1 && turbulence[0].x.max(turbulence[3].x) < 0.02, "{turbulence:?}");
    }
}

#[test]
fn unwired_it_follows_a_channel_along_x_and_crosses_open_sea_at_its_speed() {
    let nodes = flow(json!({}), true);
    let channel = under_level_water(heights(32.0, 64, |at| at.y.abs() - 3.0));
    let found = velocities(&nodes, &channel, &[Vec2::ZERO])[0];
    assert!(found.x > 1.0 && found.y.abs() < 1e-3, "{found}");
    let sea = Bed::from_triangles([], StillWater::Level(0.0));
    let found = velocities(&nodes, &sea, &[Vec2::ZERO, Vec2::splat(4000.0)]);
    assert!(found.iter().all(|found| found.distance(Vec2::Y) < 1e-3), "{found:?}");
    let desert = under_level_water(heights(32.0, 1, |_| 1.0));
    assert_eq!(velocities(&nodes, &desert, &[Vec2::ZERO]), [Vec2::ZERO]);
}

#[test]
fn on_a_mesh_it_runs_downhill_round_a_corner_and_on_through_a_level_pool() {
    // Down -x, and then along -z with no fall. There are no banks: the mesh's sides hold the water.
    let mesh =
        [sheet([2.0, 0.0], [12.0, 2.0], |x, _| 0.2 * (x - 2.0)), sheet([0.0, -10.0], [2.0, 2.0], |_, _| 0.0)];
    let bed = Bed::from_triangles([], StillWater::Mesh(mesh.concat()));
    let places = [[7.0, 1.0], [7.0, 1.8], [1.0, -3.0], [0.3, -8.0]].map(Vec2::from);
    let expected = [Vec2::NEG_X, Vec2::NEG_X, Vec2::NEG_Y, Vec2::NEG_Y];
    let found = velocities(&flow(json!({}), false), &bed, &places);
    assert!(found.iter().zip(expected).all(|(found, expected)| found.distance(expected) < 0.03), "{found:?}");
}

#[test]
fn a_fall_that_hugs_its_cliff_churns_the_pool_below() {
    let steps = |drop_m: f32| {
        [sheet([0.0, -5.0], [2.0, 0.0], |_, _| 6.0 - drop_m), sheet([0.0, 0.0], [2.0, 12.0], |_, _| -drop_m)]
            .concat()
    };
    let bed = Bed::from_triangles(steps(0.3), StillWater::Mesh(steps(0.0)));
    let places = [-2.0, 1.0, 10.0].map(|z| Vec2::new(1.0, z));
    let found = output(flow(json!({}), true), "turbulence", &bed, &places);
    assert!(found[0].x < 0.1 && found[1].x > 0.9 && found[2].x < 0.2, "{found:?}");
}
