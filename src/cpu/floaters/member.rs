//! One floater: where it is put, and what pushes it in each step.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DVec2, Mat3, Quat, Vec2, Vec3, Vec3Swizzles};
use rapier3d::prelude::{
    self as rapier, MassProperties, PhysicsWorld, RigidBody, RigidBodyHandle, RigidBodyType, SharedShape,
};

use super::course::{Course, Leg, Way};
use super::ground::Terrain;
use super::vectors::{Pose, from_rapier, to_rapier};
use super::water::Water;
use crate::cpu::hull::{Body, GRAVITY_M_S2, Hull, Vessel, WATER_KG_M3};
use crate::cpu::query::SurfacePoint;
use crate::graph::{Floater, FloaterMode, FloaterShape};
use crate::plan::STEP_S;

const STEP: f32 = STEP_S as f32;
/// A floater whose `at` moves by less, as when it is rounded for saving, stays as it is.
const SAME_PLACE_M: f32 = 0.1;
/// Nothing sinks further than this below the surface, or goes faster than this.
const MOST_DEPTH_M: f32 = 200.0;
const MOST_SPEED_M_S: f32 = 1.2 * Floater::MOST_SPEED_M_S;
/// Stops a ball that rolls on a beach.
const AIR_SPIN_DRAG_PER_S: f32 = 0.2;
/// After this many steps over no water, a floater that travels starts again.
const LOST_STEPS: u32 = 120;
/// The pull of a mooring, for each kilogram and each metre beyond its slack.
const MOORING_PER_S2: f32 = 1.5;
/// At this stretch, a mooring bears the whole drag of the current.
const TAUT_M: f32 = 0.5;
/// An engine's push, which holds a speed against any wave.
const THRUST_M_S2: f32 = 8.0;
/// For some steps after the hull has touched anything, it is too weak to climb a beach.
const WARY_THRUST_M_S2: f32 = 2.0;
const WARY_STEPS: u32 = 180;
/// Astern under the helm, it can get off one.
const KEDGE_M_S2: f32 = 6.0;
/// A ship that is held up makes good no more than this.
const MOST_LAG_M: f64 = 8.0;
/// Beyond this, `f32` positions lose a noticeable part of each step.
const FAR_M: f32 = 128.0;

pub struct Member {
    pub floater: Floater,
    pub vessel: Arc<Vessel>,
    pub course: Course,
    /// `None` until it has been put on the water.
    pub body: Option<RigidBodyHandle>,
    pub held_at: Option<Vec3>,
    pub shown: Pose,
    /// A rest position, and its particle when the pose was shown.
    pub shown_water: Option<(Vec2, SurfacePoint)>,
    hull: Hull,
    collider: SharedShape,
    at_rest: Body,
    /// At the step before the latest.
    before: (Pose, Course),
    dry_steps: u32,
    wary_steps: u32,
    /// Travel that its position was too coarse to take.
    unspent_m: Vec2,
}

impl Member {
    pub fn new(floater: Floater, vessel: Arc<Vessel>) -> Self {
        let at_rest = vessel.at_rest(&floater);
        let shown = Pose { position: level(floater.at), rotation: Quat::IDENTITY };
        let course = course(&floater, &vessel, &at_rest);
        Self {
            course,
            body: None,
            held_at: None,
            shown,
            shown_water: None,
            hull: vessel.hull.clone(),
            collider: collider(&floater.shape, &vessel),
            at_rest,
            before: (shown, course),
            dry_steps: 0,
            wary_steps: 0,
            unspent_m: Vec2::ZERO,
            floater,
            vessel,
        }
    }

    pub fn is(&self, floater: &Floater, vessel: &Arc<Vessel>) -> bool {
        let is_in_place = self.held_at.is_some() || self.floater.at.distance(floater.at) < SAME_PLACE_M;
        is_in_place
            && Arc::ptr_eq(&self.vessel, vessel)
            && Floater { at: floater.at, ..self.floater.clone() } == *floater
    }

    /// Puts its station back at its `at`.
    pub fn reset_course(&mut self) {
        self.course = course(&self.floater, &self.vessel, &self.at_rest);
    }

    pub fn is_free(&self) -> bool {
        self.held_at.is_none() && self.floater.mode == FloaterMode::Buoyant
    }

    /// The circle that it may touch.
    pub fn reach(&self) -> (Vec2, f32) {
        let Pose { position, rotation } = self.before.0;
        ((position + rotation * self.vessel.bounds.centre()).xz(), 0.5 * self.vessel.size_m().length())
    }

    /// At a point, or on the ground if that is higher.
    pub fn upright_at(&self, position: Vec3, yaw: f32, terrain: &Terrain) -> Pose {
        let (rotation, bounds) = (Quat::from_rotation_y(yaw), self.vessel.bounds);
        let middle = position + rotation * bounds.centre().with_y(-self.at_rest.position.y);
        Pose { position: position.with_y(position.y.max(terrain.floor_m(middle) - bounds.min.y)), rotation }
    }

    fn riding(&self, mut point: SurfacePoint, yaw: f32, water: Water, terrain: &Terrain) -> Pose {
        if point.is_dry() {
            let floor_m = terrain.floor_m(point.position.with_y(f32::MAX));
            point.position.y = if floor_m.is_finite() { floor_m } else { water.surface.level() };
        }
        let Pose { position, rotation } =
            self.upright_at(point.position + point.normal * self.at_rest.position.y, yaw, terrain);
        Pose { position, rotation: Quat::from_rotation_arc(Vec3::Y, point.normal) * rotation }
    }

    /// At the water's height and slope, but not swayed by it.
    pub fn over_station(&self, water: Water, terrain: &Terrain) -> Pose {
        self.riding(water.at(self.course.station.as_vec2()), self.course.yaw, water, terrain)
    }

    /// Where it is `share` of the way through the latest step, unless forces decide that.
    fn driven_pose(&self, share: f32, water: Water, terrain: &Terrain) -> Option<Pose> {
        let (from, to) = (self.before.1, self.course);
        let (station, yaw) =
            (from.station.lerp(to.station, share.into()), from.yaw + (to.yaw - from.yaw) * share);
        match self.held_at {
            Some(position) => Some(self.upright_at(position, yaw, terrain)),
            None if self.is_free() => None,
            None => Some(self.riding(water.particle(station.as_vec2()), yaw, water, terrain)),
        }
    }

    pub fn show(&mut self, world: &PhysicsWorld, share: f32, water: Water, terrain: &Terrain) {
        let Some(after) = self.body.map(|body| Pose::of(&world.bodies[body])) else { return };
        let before = self.before.0;
        self.shown_water = Some((self.floater.at, water.particle(self.floater.at)));
        self.shown = self.driven_pose(share, water, terrain).unwrap_or(Pose {
            position: before.position.lerp(after.position, share),
            rotation: before.rotation.lerp(after.rotation, share),
        });
    }

    /// Puts it on the water at its station, moving with it.
    pub fn launch(&mut self, world: &mut PhysicsWorld, water: Water, terrain: &Terrain) {
        let Course { way, station, yaw, .. } = self.course;
        let station = station.as_vec2();
        let mut point = if way == Way::Moored { water.particle(station) } else { water.at(station) };
        // A long hull lies on the water under all of it.
        let (turn, size_m) = (Quat::from_rotation_y(yaw), self.vessel.size_m());
        let ends = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]
            .map(|end| water.at((point.position + turn * (0.3 * end * size_m)).xz()));
        let [right, left, stern, bow] = ends.map(|end| end.position);
        if let Some(normal) =
            (stern - bow).cross(right - left).try_normalize().filter(|normal| normal.y > 0.7)
        {
            point.position.y = 0.25 * (right.y + left.y + stern.y + bow.y);
            point.normal = normal;
            point.velocity = 0.25 * ends.iter().map(|end| end.velocity).sum::<Vec3>();
        }
        let velocity = match way {
            Way::Moored => point.velocity - level(water.current(station)),
            Way::Adrift => point.velocity,
            Way::Sailing | Way::Steered(_) => level(self.course.velocity()).with_y(point.velocity.y),
        };
        self.before.1 = self.course;
        let pose =
            self.driven_pose(1.0, water, terrain).unwrap_or_else(|| self.riding(point, yaw, water, terrain));
        self.put(world, pose, velocity);
    }

    /// Gives it a new body.
    pub fn put(&mut self, world: &mut PhysicsWorld, pose: Pose, velocity: Vec3) {
        if let Some(body) = self.body {
            world.remove_body(body);
        }
        let body = rapier::RigidBodyBuilder::dynamic()
            .pose(pose.to_rapier())
            .linvel(to_rapier(velocity))
            .angular_damping(AIR_SPIN_DRAG_PER_S)
            .can_sleep(false);
        let Body { mass_kg, center_of_mass, inertia_kg_m2, .. } = self.at_rest;
        let inertia = rapier::Matrix::from_cols_array(&inertia_kg_m2.to_cols_array());
        let mass = MassProperties::with_inertia_matrix(to_rapier(center_of_mass), mass_kg, inertia);
        let collider = rapier::ColliderBuilder::new(self.collider.clone()).mass_properties(mass);
        let (handle, _) = world.insert(body, collider.friction(0.3).restitution(0.2));
        // Otherwise it would weigh nothing until the first step had been taken.
        world.bodies[handle].recompute_mass_properties_from_colliders(&world.colliders);
        (self.body, self.before, self.hull) = (Some(handle), (pose, self.course), self.vessel.hull.clone());
        (self.dry_steps, self.wary_steps, self.unspent_m) = (0, 0, Vec2::ZERO);
    }

    /// Sets its velocities, or its next pose, for the step that starts now.
    pub fn begin_step(&mut self, world: &mut PhysicsWorld, water: Water, terrain: &Terrain, slack_m: f32) {
        let Some(handle) = self.body else { return };
        self.before = (Pose::of(&world.bodies[handle]), self.course);
        self.course.answer_helm(STEP);
        if self.is_free() {
            world.bodies[handle].set_body_type(RigidBodyType::Dynamic, true);
            return self.push(&mut world.bodies[handle], water, slack_m);
        }
        if self.held_at.is_none() && self.course.follow(water.later(STEP_S), terrain, STEP_S) == Leg::Lost {
            self.launch(world, water.later(STEP_S), terrain);
        }
        if let Some((body, next)) = self.body.zip(self.driven_pose(1.0, water.later(STEP_S), terrain)) {
            world.bodies[body].set_body_type(RigidBodyType::KinematicPositionBased, true);
            world.bodies[body].set_next_kinematic_position(next.to_rapier());
        }
    }

    fn push(&mut self, rigid: &mut RigidBody, water: Water, slack_m: f32) {
        let Pose { position, rotation } = self.before.0;
        let (velocity, angular_velocity) = (from_rapier(rigid.linvel()), from_rapier(rigid.angvel()));
        let (felt, pull_m_s2) = match self.course.way {
            Way::Adrift => (velocity.xz(), Vec2::ZERO),
            Way::Moored => self.moor(velocity.xz(), water, slack_m),
            Way::Sailing | Way::Steered(_) => self.sail(velocity.xz(), water),
        };
        let body = Body {
            position,
            rotation,
            velocity: level(felt).with_y(velocity.y),
            angular_velocity,
            ..self.at_rest
        };
        let forces = water.push(&mut self.hull, &body);

        let afloat = (forces.displaced_m3 * WATER_KG_M3 / body.mass_kg).clamp(0.0, 1.0);
        let is_kedging = matches!(self.course.way, Way::Steered(helm) if helm.throttle < 0.0);
        let pull_m_s2 = match self.course.way {
            Way::Adrift | Way::Moored => pull_m_s2,
            _ if is_kedging && afloat < 0.8 => (pull_m_s2 * 4.0).clamp_length_max(KEDGE_M_S2),
            _ if self.wary_steps > 0 => pull_m_s2.clamp_length_max(WARY_THRUST_M_S2) * afloat,
            _ => pull_m_s2.clamp_length_max(THRUST_M_S2),
        };
        let acceleration = forces.force / body.mass_kg + level(pull_m_s2).with_y(-GRAVITY_M_S2);
        let mut velocity = (velocity + acceleration * STEP).clamp_length_max(MOST_SPEED_M_S);
        let surface_m = water.at(position.xz()).position.y;
        self.dry_steps = if surface_m.is_finite() { 0 } else { self.dry_steps.saturating_add(1) };
        if position.y < if surface_m.is_finite() { surface_m } else { water.surface.level() } - MOST_DEPTH_M {
            velocity.y = velocity.y.max(0.0);
        }
        let turn = Mat3::from_quat(rotation);
        let inverse_inertia = (body.inertia_kg_m2 * body.mass_kg.recip()).inverse();
        let spin_per_s2 = turn * (inverse_inertia * (turn.transpose() * forces.torque / body.mass_kg));
        let steering_per_s2 = self.steer(angular_velocity.y) * if is_kedging { 1.0 } else { afloat };
        rigid.set_linvel(to_rapier(velocity), true);
        rigid
            .set_angvel(to_rapier(angular_velocity + (spin_per_s2 + Vec3::Y * steering_per_s2) * STEP), true);
    }

    /// The velocity at which its hull is to meet the water, and the line's pull.
    fn moor(&self, velocity: Vec2, water: Water, slack_m: f32) -> (Vec2, Vec2) {
        let here = self.before.0.position.xz();
        let line = water.particle(self.floater.at).position.xz() - here;
        let stretch_m = (line.length() - slack_m).clamp(0.0, 5.0);
        let borne =
            if stretch_m > 0.0 { water.current(here) * (stretch_m / TAUT_M).min(1.0) } else { Vec2::ZERO };
        (velocity + borne, line.normalize_or_zero() * stretch_m * MOORING_PER_S2)
    }

    /// As [`Self::moor`], for an engine. That makes up for the drag of its speed and of the current, so the hull
    /// feels only the waves, and how far it is off its speed.
    fn sail(&mut self, velocity: Vec2, water: Water) -> (Vec2, Vec2) {
        let (here, course) = (self.before.0.position.xz(), &mut self.course);
        let most_lag_m = if course.way == Way::Sailing { MOST_LAG_M } else { 0.0 };
        let lag_m: DVec2 = (course.station - here.as_dvec2()).clamp_length_max(most_lag_m);
        course.station = here.as_dvec2() + lag_m + course.velocity().as_dvec2() * STEP_S;
        let most_m_s = if self.wary_steps > 0 { 0.5 } else { 2.0 };
        let shortfall = course.velocity() + (0.5 * lag_m.as_vec2()).clamp_length_max(most_m_s) - velocity;
        (water.current(here) - shortfall.clamp_length_max(1.0), 2.0 * shortfall)
    }

    /// The angular acceleration that keeps it on its heading.
    fn steer(&mut self, turn_per_s: f32) -> f32 {
        let course = &mut self.course;
        let error = (course.yaw - self.before.0.yaw() + PI).rem_euclid(TAU) - PI;
        match course.way {
            Way::Moored | Way::Adrift => return 0.0,
            Way::Sailing => {}
            // The helm does not wind up while the hull cannot turn.
            Way::Steered(_) => course.yaw -= error - error.clamp(-0.3, 0.3),
        }
        (8.0 * (course.turn_per_s + 2.0 * error - turn_per_s)).clamp(-6.0, 6.0)
    }

    /// Puts right what the step has done wrong. `water` is that at its end.
    pub fn end_step(&mut self, world: &mut PhysicsWorld, water: Water, terrain: &Terrain) {
        let colliders = self.body.iter().flat_map(|&body| world.bodies[body].colliders());
        let touches = colliders
            .flat_map(|&own| world.contact_pairs_with(own))
            .any(|pair| pair.has_any_active_contact());
        self.wary_steps = if touches { WARY_STEPS } else { self.wary_steps.saturating_sub(1) };
        let Some(body) = self.body.filter(|_| self.is_free()).map(|body| &mut world.bodies[body]) else {
            return;
        };
        let pose = Pose::of(body);
        self.spend_travel(body);
        let middle = pose.position + pose.rotation * self.vessel.bounds.centre();
        // The bed is only a skin, and things can be forced through it.
        let is_buried = middle.y < terrain.bed_m(middle.xz()) - 0.5;
        let is_lost = self.dry_steps > LOST_STEPS && !water.at(self.floater.at).is_dry();
        if is_lost || is_buried || !(middle.is_finite() && pose.rotation.is_finite()) {
            self.course.station = self.floater.at.into();
            self.launch(world, water, terrain);
        }
    }

    /// Carries what rounding took from one step into the next, or a slow drift far out would never move.
    fn spend_travel(&mut self, body: &mut RigidBody) {
        let (before, after) = (self.before.0, Pose::of(body));
        let far_m = after.position.xz().abs().max_element();
        if far_m > FAR_M {
            let center = self.at_rest.center_of_mass;
            let moved =
                after.position - before.position + (after.rotation * center - before.rotation * center);
            let most_m = Vec2::splat(4.0 * f32::EPSILON * far_m);
            self.unspent_m += (from_rapier(body.linvel()) * STEP - moved).xz().clamp(-most_m, most_m);
            let position = after.position + level(self.unspent_m);
            self.unspent_m -= (position - after.position).xz();
            body.set_translation(to_rapier(position), true);
        }
    }
}

fn level(xz: Vec2) -> Vec3 {
    Vec3::new(xz.x, 0.0, xz.y)
}

fn course(floater: &Floater, vessel: &Vessel, at_rest: &Body) -> Course {
    Course::new(floater, vessel.size_m().z, -(at_rest.position.y + vessel.bounds.min.y))
}

fn collider(shape: &FloaterShape, vessel: &Vessel) -> SharedShape {
    let half = 0.5 * vessel.size_m();
    let block = || SharedShape::cuboid(half.x, half.y, half.z);
    let points: Vec<_> = vessel.hull.vertices().iter().copied().map(to_rapier).collect();
    match shape {
        FloaterShape::Crate => block(),
        FloaterShape::Buoy => SharedShape::cylinder(half.y, half.x),
        FloaterShape::Ball => SharedShape::ball(half.x),
        FloaterShape::Boat | FloaterShape::Leaf | FloaterShape::File(_) => {
            let convex = SharedShape::convex_hull(&points).unwrap_or_else(block);
            // Such as a catamaran, which a post may pass through.
            let is_hollow = convex.mass_properties(1.0).mass() > 1.3 * vessel.hull.volume_m3();
            let triangles = vessel.hull.indices().as_chunks().0;
            if is_hollow { SharedShape::convex_decomposition(&points, triangles) } else { convex }
        }
    }
}
