//! Forces on a hull against the closed forms of naval architecture, and hulls made from untidy models.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Quat, Vec3};
use serde_json::json;
use tideforge::Surface;
use tideforge::surface::{Body, Drag, Forces, Hull};

use super::seas::surface_of;

const G: f32 = 9.81;
/// Beam, depth and length.
pub const BARGE_M: Vec3 = Vec3::new(4.0, 2.0, 10.0);

pub type Triangles = Vec<[Vec3; 3]>;

/// Wound anticlockwise from outside. The last two triangles are its top.
pub fn block(center: Vec3, size_m: Vec3) -> Triangles {
    let face = |(axis, side): (usize, f32)| {
        let [out, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3] * 0.5 * size_m);
        let [a, b, c, d] = [-u - v, u - v, u + v, v - u].map(|corner| center + out * side + corner);
        if side > 0.0 { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] }
    };
    [0, 2, 1].into_iter().flat_map(|axis| [(axis, -1.0), (axis, 1.0)]).flat_map(face).collect()
}

pub fn tub(center: Vec3, size_m: Vec3) -> Triangles {
    block(center, size_m)[..10].to_vec()
}

fn hull_of(triangles: &Triangles) -> Hull {
    Hull::new(triangles.as_flattened(), &Vec::from_iter(0..3 * triangles.len() as u32)).unwrap()
}

fn barge() -> Hull {
    hull_of(&block(Vec3::ZERO, BARGE_M))
}

fn still() -> Surface {
    surface_of(json!({ "offset": { "type": "vec3" } }))
}

fn forces_now(hull: &mut Hull, body: &Body) -> Forces {
    still().hull_forces(hull, body, 0.0, 0.0)
}

/// As the manual says to: velocities first, and then the pose.
fn step(surface: &Surface, hull: &mut Hull, body: &mut Body, seconds: f64, step_s: f32) {
    let Forces { force, torque, .. } = surface.hull_forces(hull, body, seconds, step_s);
    let turn = Mat3::from_quat(body.rotation);
    body.velocity += (force / body.mass_kg - Vec3::Y * G) * step_s;
    body.angular_velocity += turn * body.inertia_kg_m2.inverse() * turn.transpose() * torque * step_s;
    let center = body.position + body.rotation * body.center_of_mass + body.velocity * step_s;
    body.rotation = (Quat::from_scaled_axis(body.angular_velocity * step_s) * body.rotation).normalize();
    body.position = center - body.rotation * body.center_of_mass;
}

#[track_caller]
fn assert_near(found: f32, expected: f32, share: f32) {
    assert!((found / expected - 1.0).abs() < share, "{found} against {expected}");
}

#[test]
fn a_barge_has_the_mass_and_inertia_of_a_box() {
    let body = hull_of(&block(Vec3::new(3.0, -7.0, 1.0), BARGE_M)).body(0.5);
    assert_near(body.mass_kg, 40_000.0, 1e-5);
    assert!(body.center_of_mass.abs_diff_eq(Vec3::new(3.0, -7.0, 1.0), 1e-5));
    let expected = Mat3::from_diagonal(Vec3::new(4.0 + 100.0, 16.0 + 100.0, 16.0 + 4.0) * 40_000.0 / 12.0);
    assert!(body.inertia_kg_m2.abs_diff_eq(expected, 1.0), "{}", body.inertia_kg_m2);
}

#[test]
fn a_barge_is_borne_up_by_the_weight_of_its_draught_however_it_is_wound_and_with_no_deck() {
    let inside_out = block(Vec3::ZERO, BARGE_M).into_iter().map(|[a, b, c]| [a, c, b]).collect();
    for mut hull in [barge(), hull_of(&inside_out), hull_of(&tub(Vec3::ZERO, BARGE_M))] {
        assert_near(hull.volume_m3(), 80.0, 1e-5);
        for draught_m in [0.01, 0.6, 1.9] {
            let body = Body { position: Vec3::new(900.0, 1.0 - draught_m, -40.0), ..hull.body(0.3) };
            let Forces { force, torque, displaced_m3 } = forces_now(&mut hull, &body);
            assert_near(displaced_m3, 40.0 * draught_m, 1e-4);
            assert!(force.distance(Vec3::Y * 40_000.0 * G * draught_m) < 1.0 && torque.length() < 1.0);
        }
    }
}

/// The righting arm of the barge at half its depth, where the waterline passes through its middle at any heel.
fn righting_arm_m(heel_deg: f32) -> f32 {
    let body = Body { rotation: Quat::from_rotation_z(heel_deg.to_radians()), ..barge().body(0.5) };
    let Forces { force, torque, .. } = forces_now(&mut barge(), &body);
    assert_near(force.y, body.mass_kg * G, 1e-4);
    -torque.z / force.y
}

#[test]
fn a_barge_rights_itself_as_the_wall_sided_formula_says() {
    // BM = B^2 / 12 d, and GM = KB + BM - KG. The deck's edge goes under at 26.6 degrees.
    let (bm, gm) = (16.0 / 12.0, 0.5 + 16.0 / 12.0 - 1.0);
    for heel_deg in [1.0_f32, 10.0, 25.0] {
        let heel = heel_deg.to_radians();
        assert_near(righting_arm_m(heel_deg), heel.sin() * (gm + 0.5 * bm * heel.tan().powi(2)), 1e-3);
    }
}

#[test]
fn with_its_deck_awash_a_barge_has_the_righting_arm_of_its_wet_trapezium() {
    // Measured from lying on its side it is wall-sided again, 2 m in beam and 2 m in draught, and unstable.
    let (bm, gm) = (4.0 / 24.0, 1.0 + 4.0 / 24.0 - 2.0);
    for heel_deg in [35.0_f32, 60.0, 85.0] {
        let back = (90.0 - heel_deg).to_radians();
        assert_near(righting_arm_m(heel_deg), -back.sin() * (gm + 0.5 * bm * back.tan().powi(2)), 1e-3);
    }
}

/// The barge's heel at each step after it is let go.
fn rolling(drag: Drag, step_s: f32) -> Vec<f32> {
    let (water, mut hull) = (still(), barge());
    hull.drag = drag;
    let mut body = Body { rotation: Quat::from_rotation_z(0.05), ..hull.body(0.5) };
    let heel = |_| {
        step(&water, &mut hull, &mut body, 0.0, step_s);
        2.0 * body.rotation.z
    };
    (0..(12.0 / step_s) as usize).map(heel).collect()
}

#[test]
fn a_barge_rolls_with_the_period_of_the_formula_at_any_step() {
    // 2 pi k / sqrt(g GM), with k^2 = (B^2 + D^2) / 12.
    let expected_s = TAU * (20.0 / 12.0 / (G * 5.0 / 6.0)).sqrt();
    for (drag, share) in [(Drag::NONE, 0.003), (Drag::default(), 0.04)] {
        for step_s in [1.0 / 30.0, 1.0 / 240.0] {
            let heels = rolling(drag, step_s);
            let crossing = |i: usize| i as f32 + heels[i] / (heels[i] - heels[i + 1]);
            let rises = (0..heels.len() - 1).filter(|&i| heels[i] < 0.0 && heels[i + 1] >= 0.0);
            let crossings: Vec<f32> = rises.map(crossing).collect();
            assert_near((crossings[2] - crossings[0]) * step_s / 2.0, expected_s, share);
            let last_swing = heels[heels.len() * 3 / 4..].iter().copied().fold(0.0, f32::max);
            let expected = if drag == Drag::NONE { 0.049..0.051 } else { 0.0..0.005 };
            assert!(expected.contains(&last_swing), "{last_swing}");
        }
    }
}

#[test]
fn each_kind_of_drag_follows_its_law_against_the_water_s_own_velocity() {
    let river =
        crate::support::graph(json!({ "out": { "type": "output", "inputs": { "current": [0, 2] } } }));
    let river = Surface::new(&tideforge::compile::compile(&river, &Default::default()).unwrap()).unwrap();
    let force = |drag: Drag, velocity: Vec3| {
        let mut hull = barge();
        hull.drag = drag;
        let body = Body { velocity, ..hull.body(0.5) };
        river.hull_forces(&mut hull, &body, 0.0, 0.0).force - Vec3::Y * body.mass_kg * G
    };
    assert!(force(Drag::default(), Vec3::Z * 2.0).length() < 1.0);
    // Half of rho v^2, on the 4 m^2 of an end or the 60 m^2 of the sides and bottom.
    let dynamic_pa = 0.5 * 1000.0 * 4.0;
    assert_near(force(Drag { pressure: 1.0, ..Drag::NONE }, Vec3::ZERO).z, 4.0 * dynamic_pa, 1e-4);
    assert_near(force(Drag { suction: 0.5, ..Drag::NONE }, Vec3::ZERO).z, 2.0 * dynamic_pa, 1e-4);
    assert_near(force(Drag { skin_friction: 0.01, ..Drag::NONE }, Vec3::ZERO).z, 0.6 * dynamic_pa, 1e-4);
}

#[test]
fn slamming_takes_the_momentum_of_von_karman_s_added_mass() {
    let (water, mut hull) = (still(), hull_of(&block(Vec3::ZERO, BARGE_M.with_y(40.0))));
    hull.drag = Drag { slamming: Drag::default().slamming, ..Drag::NONE };
    // Driven down at 1 m/s, a centimetre at a time.
    let impulse = |centimetres: u32| {
        let position = Vec3::Y * (20.0 - 0.01 * (centimetres as f32 + 0.5));
        let body = Body { position, velocity: Vec3::NEG_Y, ..hull.body(0.5) };
        let forces = water.hull_forces(&mut hull, &body, 0.0, 0.0);
        0.01 * (forces.force.y - forces.displaced_m3 * 1000.0 * G)
    };
    // rho pi B^2 / 8 for each metre of a flat plate's length.
    assert_near((0..3000).map(impulse).sum(), 1000.0 * PI * 16.0 / 8.0 * 10.0, 0.02);
}

#[test]
fn the_lightest_hull_dropped_into_a_storm_stays_calm_at_long_steps() {
    let (storm, mut hull) =
        (Surface::open("storm").unwrap(), hull_of(&block(Vec3::ZERO, Vec3::new(0.5, 0.1, 0.8))));
    let mut body = Body { position: Vec3::Y * 8.0, rotation: Quat::from_rotation_x(0.7), ..hull.body(0.01) };
    for count in 0..1200 {
        step(&storm, &mut hull, &mut body, f64::from(count) / 20.0, 0.05);
        assert!(body.velocity.length() < 16.0 && body.angular_velocity.length() < 60.0, "{count}: {body:?}");
    }
}

#[test]
fn triangles_that_make_no_hull_are_refused_with_the_cause() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::NAN];
    let cause =
        |count: usize, indices: &[u32]| Hull::new(&corners[..count], indices).unwrap_err().to_string();
    assert_eq!(cause(3, &[0, 1]), "its 2 indices are not whole triangles");
    assert_eq!(cause(3, &[0, 1, 3]), "index 3 is beyond its 3 vertices");
    assert_eq!(cause(4, &[0, 1, 3]), "vertex 3 is not finite");
    assert_eq!(cause(3, &[0, 1, 2]), "its triangles enclose no volume");
    assert_eq!(cause(0, &[]), "its triangles enclose no volume");
    let cause = |triangles: Triangles| Hull::around(triangles).unwrap_err().to_string();
    assert!(cause(vec![[Vec3::ZERO, Vec3::X, Vec3::Z]]).contains("no volume"));
    assert!(cause(vec![[Vec3::Y, Vec3::X, Vec3::Z]]).contains("no volume"));
    assert!(cause(block(Vec3::ZERO, BARGE_M * 1000.0)).contains("10000 m long"));
    assert!(cause(Vec::new()).contains("0 m long"));
}

/// A sheet through `point(u, v)`, for u and v from 0 to 1.
fn sheet(cells: u32, point: impl Fn(f32, f32) -> Vec3) -> Triangles {
    let quad = |index: u32| {
        let corner = |[u, v]: [u32; 2]| {
            point((index % cells + u) as f32 / cells as f32, (index / cells + v) as f32 / cells as f32)
        };
        let [a, b, c, d] = [[0, 0], [1, 0], [1, 1], [0, 1]].map(corner);
        [[a, b, c], [a, c, d]]
    };
    (0..cells * cells).flat_map(quad).collect()
}

/// Checks the volume of a model's hull, and that it displaces what the barge would at a heel.
#[track_caller]
fn assert_floats_as_the_barge(name: &str, triangles: Triangles, share: f32) {
    let mut hull = Hull::around(triangles).unwrap();
    let body = Body { rotation: Quat::from_rotation_z(0.3), ..barge().body(0.5) };
    let (found, expected) = (forces_now(&mut hull, &body), forces_now(&mut barge(), &body));
    let ratios =
        [hull.volume_m3() / 80.0, found.force.y / expected.force.y, found.torque.z / expected.torque.z];
    println!("{name}: {ratios:?}");
    assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < share), "{name}: {ratios:?}");
    assert!(hull.indices().len() <= 3 * 256, "{name}");
}

#[test]
fn a_barge_floats_alike_however_it_was_modelled() {
    let (closed, open) = (block(Vec3::ZERO, BARGE_M), tub(Vec3::ZERO, BARGE_M));
    let flip = |(index, [a, b, c]): (usize, [Vec3; 3])| if index % 3 == 0 { [a, c, b] } else { [a, b, c] };
    let slab = |center: [f32; 3], size_m: [f32; 3]| block(center.into(), size_m.into());
    let sides = |side: f32| {
        [slab([1.9 * side, 0.0, 0.0], [0.2, 2.0, 10.0]), slab([0.0, 0.0, 4.9 * side], [4.0, 2.0, 0.2])]
    };
    let models = [
        ("closed", closed.clone()),
        ("open", open.clone()),
        ("wound at random", open.iter().copied().enumerate().map(flip).collect()),
        ("twice over", [closed.clone(), closed].concat()),
        ("two skins", [open.clone(), tub(Vec3::Y * 0.05, BARGE_M - Vec3::new(0.2, 0.1, 0.2))].concat()),
        (
            "five slabs",
            [sides(-1.0).concat(), sides(1.0).concat(), slab([0.0, -0.9, 0.0], [4.0, 0.2, 10.0])].concat(),
        ),
        ("overlapping", [-2.0, 2.0].map(|z| slab([0.0, 0.0, z], [4.0, 2.0, 6.0])).concat()),
        ("with a thwart", [open, slab([0.0, 0.9, 1.0], [4.0, 0.05, 0.5])].concat()),
    ];
    for (name, triangles) in models {
        assert_floats_as_the_barge(name, triangles, 1e-3);
    }
}

#[test]
fn masts_sails_railings_and_open_seams_make_no_difference() {
    let open = tub(Vec3::ZERO, BARGE_M);
    let mast = block(Vec3::Y * 9.0, Vec3::new(0.25, 20.0, 0.25));
    let full_sail = sheet(8, |u, v| {
        Vec3::new(8.0 * u - 4.0, 3.0 + 12.0 * v, -0.3 - 2.5 * (PI * u).sin() * (PI * v).sin())
    });
    let jib = vec![[Vec3::new(0.0, 1.0, -7.0), Vec3::new(0.0, 1.2, -0.5), Vec3::new(0.0, 17.0, 0.0)]];
    assert_floats_as_the_barge("rigged", [open, mast, full_sail, jib].concat(), 0.01);

    let rail = block(Vec3::Y * 1.9, BARGE_M.with_y(0.12))[..8].to_vec();
    assert_floats_as_the_barge("railed", [block(Vec3::ZERO, BARGE_M), rail].concat(), 0.01);

    let strake = |index: u32| block(Vec3::Y * (0.2 * index as f32 - 0.9), BARGE_M.with_y(0.19))[..8].to_vec();
    let plank =
        |index: u32| block(Vec3::new(0.2 * index as f32 - 1.9, -0.98, 0.0), Vec3::new(0.19, 0.04, 10.0));
    assert_floats_as_the_barge(
        "planked",
        (0..10).flat_map(strake).chain((0..20).flat_map(plank)).collect(),
        0.02,
    );
}

#[test]
fn a_catamaran_has_water_between_its_hulls() {
    let hulls = [-2.5, 2.5].map(|x| block(Vec3::X * x, Vec3::new(1.0, 1.0, 10.0))).concat();
    let mut hull = Hull::around([hulls, block(Vec3::Y * 0.6, Vec3::new(6.0, 0.2, 5.0))].concat()).unwrap();
    assert_near(hull.volume_m3(), 20.0 + 6.0, 0.01);
    let body = hull.body(0.4);
    assert_near(forces_now(&mut hull, &body).displaced_m3, 10.0, 0.01);
}

#[test]
fn a_dense_round_hull_keeps_its_volume_in_few_triangles() {
    let bowl = sheet(150, |u, v| {
        let (out, down) = (0.5 * PI * v).sin_cos();
        Vec3::new(2.0 * out * (TAU * u).cos(), -1.5 * down, 6.0 * out * (TAU * u).sin()) + 100.0
    });
    let hull = Hull::around(bowl).unwrap();
    // Half of an ellipsoid, whose centroid is 3/8 of the way down.
    assert_near(hull.volume_m3(), 2.0 / 3.0 * PI * 2.0 * 1.5 * 6.0, 0.01);
    assert!(hull.body(1.0).center_of_mass.distance(Vec3::new(100.0, 100.0 - 1.5 * 0.375, 100.0)) < 0.02);
    assert!(hull.indices().len() <= 3 * 256);
}
