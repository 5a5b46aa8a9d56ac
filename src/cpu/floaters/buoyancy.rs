//! What gravity and the water do to a rigid body in one step.

use rapier3d::glamx::Vec3;
use rapier3d::prelude::RigidBody;

use super::hull::{Hull, WATER_KG_M3};
use super::vectors::to_rapier;
use crate::cpu::SurfacePoint;

const GRAVITY_M_S2: f32 = 9.81;
/// Drag on each kilogram of displaced water. The part in proportion to speed stands for the waves
/// that a hull makes; the part in proportion to its square, for its wake.
const DRAG_PER_S: f32 = 1.6;
const DRAG_PER_M: f32 = 0.6;
/// Stops a ball that rolls on a beach.
const AIR_SPIN_DRAG_PER_S: f32 = 0.2;
/// At this depth, half of the surface's motion is left.
const CALM_DEPTH_M: f32 = 3.0;
/// Real waves break before they accelerate or lean more than this.
const MOST_HEAVE_G: f32 = 0.5;
const LEAST_NORMAL_Y: f32 = 0.8;

/// Changes a body's velocities. `water` is the surface above or below each of the hull's probes.
/// `rise_m_s` is how fast it rose at the step before, if that is known, and is brought up to date.
///
/// Forces become impulses at the start of the step, which adds no energy to a bobbing body, and drag is
/// implicit, which keeps the lightest one stable.
pub fn push(
    body: &mut RigidBody,
    hull: &Hull,
    water: &[SurfacePoint],
    rise_m_s: &mut Option<f32>,
    step_s: f32,
) {
    // Water that falls away, as on a crest, bears up less. A mean over the hull leaves out the ripples.
    let rise = water.iter().map(|water| water.velocity.y).sum::<f32>() / water.len() as f32;
    let heave_g = (rise - rise_m_s.replace(rise).unwrap_or(rise)) / (step_s * GRAVITY_M_S2);
    let heave_g = heave_g.clamp(-MOST_HEAVE_G, MOST_HEAVE_G);

    let (pose, center_of_mass) = (*body.position(), body.center_of_mass());
    let (mut force, mut torque) = (Vec3::ZERO, Vec3::ZERO);
    let (mut wet_kg, mut drag_kg_s, mut spin_drag_kg_m2_s) = (0.0, 0.0, 0.0);
    for (probe, water) in hull.probes.iter().zip(water) {
        let position = pose * probe.center;
        let (normal, velocity) = (to_rapier(water.normal), to_rapier(water.velocity));
        let depth_m = (water.position.y - position.y) * normal.y;
        let wet_share = probe.wet_share(depth_m, pose.rotation.inverse() * normal);
        let displaced_kg = wet_share * probe.volume_m3 * WATER_KG_M3;
        let liveliness = 1.0 / (1.0 + (depth_m.max(0.0) / CALM_DEPTH_M).powi(2));
        let arm = position - center_of_mass;

        // Pressure falls towards the surface, not straight up. That is what slides things down a wave.
        let downhill = normal / normal.y.max(LEAST_NORMAL_Y);
        let up = (downhill * liveliness).with_y(1.0) * (1.0 + heave_g * liveliness);
        let flow = velocity * liveliness - body.velocity_at_point(position);
        let rate_kg_s = displaced_kg * (DRAG_PER_S + DRAG_PER_M * flow.length());
        let lift_and_drag = up * displaced_kg * GRAVITY_M_S2 + flow * rate_kg_s;
        force += lift_and_drag;
        torque += arm.cross(lift_and_drag);
        wet_kg += displaced_kg;
        drag_kg_s += rate_kg_s;
        spin_drag_kg_m2_s += rate_kg_s * arm.length_squared();
    }
    let wet_share = wet_kg / (hull.volume_m3 * WATER_KG_M3);
    body.set_angular_damping(AIR_SPIN_DRAG_PER_S + hull.keel_drag_per_s * wet_share);
    let mass = body.mass_properties().local_mprops;
    let linear_share = 1.0 / (1.0 + step_s * drag_kg_s * mass.inv_mass);
    let spin_share = 1.0 / (1.0 + step_s * spin_drag_kg_m2_s * mass.inv_principal_inertia.max_element());
    let weight = Vec3::NEG_Y * mass.mass() * GRAVITY_M_S2;
    body.apply_impulse((weight + force) * linear_share * step_s, true);
    body.apply_torque_impulse(torque * spin_share * step_s, true);
}
