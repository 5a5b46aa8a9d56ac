//! Things that float on a [`Surface`].

mod buoyancy;
mod ground;
mod hull;
mod vectors;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use rapier3d::prelude::{self as rapier, PhysicsWorld, RigidBodyHandle, RigidBodyType};

use ground::Terrain;
pub use ground::{Ground, Obstacle};
use hull::Hull;
use vectors::{from_rapier, to_rapier};

use super::{Surface, SurfacePoint};
use crate::graph::{Floater, FloaterMode, FloaterShape};
use crate::plan::STEP_S;

/// After a jump in time, floaters get this many steps to take up the motion of the waves.
const SETTLING_STEPS: i64 = 240;
/// Water that has moved further than this has run away.
const MOST_OFFSET_M: f32 = 20_000.0;
/// Nothing sinks further than this below the surface, or goes faster than this.
const MOST_DEPTH_M: f32 = 200.0;
const MOST_SPEED_M_S: f32 = 30.0;
/// The pull of a mooring, for each kilogram and each metre beyond its slack.
const MOORING_PER_S2: f32 = 1.5;
/// A floater whose `at` moves by less, as when it is rounded for saving, stays as it is.
const SAME_PLACE_M: f32 = 0.1;

/// Where a floater is, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Pose {
    fn of(body: &rapier::RigidBody) -> Self {
        Self {
            position: from_rapier(body.translation()),
            rotation: Quat::from_array(body.rotation().to_array()),
        }
    }

    fn to_rapier(self) -> rapier::Pose {
        rapier::Pose::from_parts(
            to_rapier(self.position),
            rapier::Rotation::from_array(self.rotation.to_array()),
        )
    }
}

/// A simulation of floaters, which collide with the ground and with each other.
///
/// ```
/// use glam::Vec2;
/// use tideforge::Surface;
/// use tideforge::graph::{Floater, FloaterShape};
/// use tideforge::surface::{Floaters, Ground};
///
/// let sea = Surface::open("gerstner_floaters")?;
/// let mut floaters = Floaters::new(&Ground::default());
/// floaters.set(&[Floater { shape: FloaterShape::Boat, at: Vec2::new(2.0, 5.0), ..Floater::default() }]);
/// for frame in 0..100 {
///     let seconds = f64::from(frame) / 144.0;
///     floaters.advance_to(&sea, seconds);
///     for boat in floaters.poses() {
///         let water_m = sea.height(Vec2::new(boat.position.x, boat.position.z), seconds);
///         assert!((boat.position.y - water_m).abs() < 0.5);
///     }
/// }
/// # Ok::<(), tideforge::surface::OpenError>(())
/// ```
pub struct Floaters {
    /// How far a buoyant floater may stray from the water that rests at its `at`, before a mooring
    /// draws it back. It starts at 1. With infinity, waves slowly carry floaters away.
    pub slack_m: f32,
    world: PhysicsWorld,
    terrain: Terrain,
    members: Vec<Member>,
    /// The latest step, counted from time 0.
    step: Option<i64>,
    /// The latest time asked for.
    seconds: f64,
    probes: Vec<Vec2>,
    water: Vec<SurfacePoint>,
}

struct Member {
    floater: Floater,
    hull: &'static Hull,
    /// Of its middle above still water.
    rest_height_m: f32,
    /// `None` until it has been put on the water.
    body: Option<RigidBodyHandle>,
    held_at: Option<Vec3>,
    /// Of the water around it, at the step before the latest.
    rise_m_s: Option<f32>,
    /// At the step before the latest.
    before: Pose,
    shown: Pose,
    /// A rest position, and where its particle was when the pose was shown.
    shown_water: Option<(Vec2, Vec3)>,
}

impl Floaters {
    pub fn new(ground: &Ground) -> Self {
        Self {
            slack_m: 1.0,
            world: PhysicsWorld::new(),
            terrain: Terrain::new(ground.clone()),
            members: Vec::new(),
            step: None,
            seconds: 0.0,
            probes: Vec::new(),
            water: Vec::new(),
        }
    }

    /// Says what floats. Those that were already there go on as they were, and the next
    /// [`Self::advance_to`] puts the others on the water.
    pub fn set(&mut self, floaters: &[Floater]) {
        let mut old = std::mem::take(&mut self.members);
        for floater in floaters {
            let kept = old.iter().position(|member| member.is(floater)).map(|index| old.remove(index));
            self.members.push(kept.map_or_else(
                || Member::new(floater.clone()),
                |kept| Member { floater: floater.clone(), ..kept },
            ));
        }
        for body in old.into_iter().filter_map(|member| member.body) {
            self.world.remove_body(body);
        }
    }

    /// Moves on to a time, in fixed steps of 1/60 s, so the motion is the same at any frame rate.
    ///
    /// After a jump back, or ahead by more than 4 s, each floater starts again from its `at`, 4 s
    /// before. So any time can be shown at once, and the same jump always gives the same poses.
    /// They also start again if the water changes while time stands still, as in a paused editor.
    pub fn advance_to(&mut self, surface: &Surface, seconds: f64) {
        let steps = (seconds / STEP_S).clamp(-1e15, 1e15);
        let last = steps.ceil() as i64;
        let water_at =
            |rest: Vec2| (rest, tamed(surface.particle(rest, seconds), rest, surface.level()).position);
        let mut shown_water = self.members.iter().filter_map(|member| member.shown_water);
        let is_stale = seconds == self.seconds && shown_water.any(|shown| shown != water_at(shown.0));
        let latest = self.step.filter(|step| !is_stale && (0..=SETTLING_STEPS).contains(&(last - step)));
        let latest = latest.unwrap_or_else(|| {
            self.restart();
            last - SETTLING_STEPS
        });
        for member in self.members.iter_mut().filter(|member| member.body.is_none()) {
            member.launch(&mut self.world, surface, &self.terrain, latest as f64 * STEP_S);
        }
        (latest..last).for_each(|step| self.take_step(surface, step as f64 * STEP_S));
        (self.step, self.seconds) = (Some(last), seconds);

        let share = 1.0 - (last as f64 - steps) as f32;
        for member in &mut self.members {
            let Some(after) = member.body.map(|body| Pose::of(&self.world.bodies[body])) else { continue };
            member.shown_water = Some(water_at(member.floater.at));
            member.shown = member.driven_pose(surface, &self.terrain, seconds).unwrap_or(Pose {
                position: member.before.position.lerp(after.position, share),
                rotation: member.before.rotation.lerp(after.rotation, share),
            });
        }
    }

    /// At the time of the latest [`Self::advance_to`], in the order given to [`Self::set`].
    pub fn poses(&self) -> impl ExactSizeIterator<Item = Pose> + '_ {
        self.members.iter().map(|member| member.shown)
    }

    /// The nearest floater along a ray. Each counts as a generous ellipsoid, to be easy to catch as it bobs.
    pub fn pick(&self, origin: Vec3, direction: Vec3) -> Option<usize> {
        pick(
            self.members.iter().map(|member| (member.floater.shape.clone(), member.shown)),
            origin,
            direction,
        )
    }

    /// Holds a floater upright at a point, as a hand would, until it is released.
    pub fn hold(&mut self, index: usize, position: Vec3) {
        let Some(member) = self.members.get_mut(index).filter(|_| position.is_finite()) else { return };
        member.held_at = Some(position);
        member.shown = member.upright_at(position, &self.terrain);
    }

    /// Lets a held floater fall, and moors it there. Returns its `at`, to be saved.
    pub fn release(&mut self, index: usize) -> Vec2 {
        let Some(member) = self.members.get_mut(index) else { return Vec2::ZERO };
        if let Some(position) = member.held_at.take() {
            member.floater.at = position.xz();
            member.put(&mut self.world, member.shown, Vec3::ZERO);
        }
        member.floater.at
    }

    fn restart(&mut self) {
        self.world = PhysicsWorld::new();
        // Weight is applied with buoyancy, so that the two cancel exactly.
        self.world.gravity = rapier::Vector::ZERO;
        self.world.integration_parameters.dt = STEP_S as f32;
        self.terrain.furnish(&mut self.world);
        self.members.iter_mut().for_each(|member| member.body = None);
    }

    fn take_step(&mut self, surface: &Surface, seconds: f64) {
        self.probes.clear();
        for member in &mut self.members {
            let Some(body) = member.body.map(|body| &mut self.world.bodies[body]) else { continue };
            member.before = Pose::of(body);
            if let Some(next) = member.driven_pose(surface, &self.terrain, seconds + STEP_S) {
                body.set_body_type(RigidBodyType::KinematicPositionBased, true);
                body.set_next_kinematic_position(next.to_rapier());
                continue;
            }
            body.set_body_type(RigidBodyType::Dynamic, true);
            self.probes.extend(
                member.hull.probes.iter().map(|probe| from_rapier(*body.position() * probe.center).xz()),
            );
            self.terrain.lay_around(member.before.position.xz(), &mut self.world);
        }
        self.water.resize(self.probes.len(), SurfacePoint::default());
        surface.points(&self.probes, seconds, &mut self.water);
        for (point, &xz) in self.water.iter_mut().zip(&self.probes) {
            *point = tamed(*point, xz, surface.level());
        }

        let mut water = self.water.as_slice();
        for member in self.members.iter_mut().filter(|member| member.is_free()) {
            let Some(body) = member.body.map(|body| &mut self.world.bodies[body]) else { continue };
            let under_hull = water.split_off(..member.hull.probes.len()).unwrap_or_default();
            buoyancy::push(body, member.hull, under_hull, &mut member.rise_m_s, STEP_S as f32);

            let line = member.anchor(surface, seconds).position.xz() - from_rapier(body.translation()).xz();
            let stretch_m = (line.length() - self.slack_m).clamp(0.0, 5.0);
            let pull = line.normalize_or_zero() * stretch_m * MOORING_PER_S2 * STEP_S as f32;
            let mut velocity = (from_rapier(body.linvel()) + Vec3::new(pull.x, 0.0, pull.y))
                .clamp_length_max(MOST_SPEED_M_S);
            if under_hull.iter().all(|water| body.translation().y < water.position.y - MOST_DEPTH_M) {
                velocity.y = velocity.y.max(0.0);
            }
            body.set_linvel(to_rapier(velocity), true);
        }
        self.world.step();

        // The bed is only a skin, so whatever has been forced through it is put back.
        for member in self.members.iter_mut().filter(|member| member.is_free()) {
            let Some(pose) = member.body.map(|body| Pose::of(&self.world.bodies[body])) else { continue };
            let is_finite = pose.position.is_finite() && pose.rotation.is_finite();
            if !is_finite || pose.position.y < self.terrain.bed_m(pose.position.xz()) - 0.5 {
                member.launch(&mut self.world, surface, &self.terrain, seconds + STEP_S);
            }
        }
    }
}

/// [`Floaters::pick`], among floaters that are known only by their poses.
pub fn pick(
    floaters: impl Iterator<Item = (FloaterShape, Pose)>,
    origin: Vec3,
    direction: Vec3,
) -> Option<usize> {
    let hit = |(index, (shape, pose)): (usize, (FloaterShape, Pose))| {
        let into_hull = |vector: Vec3| pose.rotation.inverse() * vector / (0.6 * shape.size_m() + 0.15);
        let (origin, direction) = (into_hull(origin - pose.position), into_hull(direction));
        let nearest = -origin.dot(direction) / direction.length_squared();
        (nearest > 0.0 && (origin + nearest * direction).length() <= 1.0).then_some((index, nearest))
    };
    floaters.enumerate().filter_map(hit).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

/// A point that a floater can survive. Where a graph gives NaN or runs away, the water is taken as still.
fn tamed(point: SurfacePoint, xz: Vec2, level_m: f32) -> SurfacePoint {
    let still = Vec3::new(xz.x, level_m, xz.y);
    let is_sound = point.position.distance(still) < MOST_OFFSET_M;
    // A fold or a cliff in the surface has no slope worth following.
    let is_upright = is_sound && point.normal.is_normalized() && point.normal.y > 0.2;
    let has_speed = is_sound && point.velocity.is_finite();
    SurfacePoint {
        position: if is_sound { point.position } else { still },
        normal: if is_upright { point.normal } else { Vec3::Y },
        velocity: if has_speed { point.velocity.clamp_length_max(MOST_SPEED_M_S) } else { Vec3::ZERO },
    }
}

impl Member {
    fn new(floater: Floater) -> Self {
        let hull = Hull::of(&floater.shape);
        let shown = Pose { position: Vec3::new(floater.at.x, 0.0, floater.at.y), rotation: Quat::IDENTITY };
        let rest_height_m = floater.rest_height_m();
        Self {
            floater,
            hull,
            rest_height_m,
            body: None,
            held_at: None,
            rise_m_s: None,
            before: shown,
            shown,
            shown_water: None,
        }
    }

    fn is(&self, floater: &Floater) -> bool {
        let is_in_place = self.held_at.is_some() || self.floater.at.distance(floater.at) < SAME_PLACE_M;
        is_in_place && Floater { at: floater.at, ..self.floater.clone() } == *floater
    }

    fn is_free(&self) -> bool {
        self.held_at.is_none() && self.floater.mode == FloaterMode::Buoyant
    }

    /// The particle that it rides, or is moored to.
    fn anchor(&self, surface: &Surface, seconds: f64) -> SurfacePoint {
        tamed(surface.particle(self.floater.at, seconds), self.floater.at, surface.level())
    }

    /// At a point, or on the bed if that is higher.
    fn upright_at(&self, position: Vec3, terrain: &Terrain) -> Pose {
        let lowest_m = terrain.bed_m(position.xz()) + 0.5 * self.floater.shape.size_m().y;
        let rotation = Quat::from_rotation_y(self.floater.yaw_deg.to_radians());
        Pose { position: position.with_y(position.y.max(lowest_m)), rotation }
    }

    fn riding(&self, water: SurfacePoint, terrain: &Terrain) -> Pose {
        let Pose { position, rotation } =
            self.upright_at(water.position + water.normal * self.rest_height_m, terrain);
        Pose { position, rotation: Quat::from_rotation_arc(Vec3::Y, water.normal) * rotation }
    }

    /// Where it is, unless forces decide that.
    fn driven_pose(&self, surface: &Surface, terrain: &Terrain, seconds: f64) -> Option<Pose> {
        match self.held_at {
            Some(position) => Some(self.upright_at(position, terrain)),
            None if self.is_free() => None,
            None => Some(self.riding(self.anchor(surface, seconds), terrain)),
        }
    }

    /// Puts it on the water, moving with it.
    fn launch(&mut self, world: &mut PhysicsWorld, surface: &Surface, terrain: &Terrain, seconds: f64) {
        let water = self.anchor(surface, seconds);
        let pose = self.driven_pose(surface, terrain, seconds).unwrap_or_else(|| self.riding(water, terrain));
        self.put(world, pose, water.velocity);
    }

    /// Gives it a new body.
    fn put(&mut self, world: &mut PhysicsWorld, pose: Pose, velocity: Vec3) {
        if let Some(body) = self.body {
            world.remove_body(body);
        }
        let body = rapier::RigidBodyBuilder::dynamic()
            .pose(pose.to_rapier())
            .linvel(to_rapier(velocity))
            .can_sleep(false);
        let mass = self.hull.mass_properties(density(&self.floater));
        let collider = rapier::ColliderBuilder::new(self.hull.shape.clone()).mass_properties(mass);
        let (handle, _) = world.insert(body, collider.friction(0.3).restitution(0.2));
        // Otherwise it would weigh nothing until the first step had been taken.
        world.bodies[handle].recompute_mass_properties_from_colliders(&world.colliders);
        (self.body, self.before, self.rise_m_s) = (Some(handle), pose, None);
    }
}

impl Floater {
    /// How far above still water its middle floats.
    pub fn rest_height_m(&self) -> f32 {
        Hull::of(&self.shape).rest_height_m(density(self))
    }
}

fn density(floater: &Floater) -> f32 {
    floater.density.unwrap_or(floater.shape.density()).max(0.01)
}
