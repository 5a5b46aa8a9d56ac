//! Things that float on a [`Surface`].

mod course;
mod ground;
mod member;
mod vectors;
mod water;

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::prelude::{self as rapier, PhysicsWorld};

pub use course::Helm;
use course::{Leg, Way};
use ground::Terrain;
pub use ground::{Ground, Obstacle};
use member::Member;
pub use vectors::Pose;
use water::Water;

use super::hull::Vessel;
use super::query::Surface;
use crate::graph::{Document, FileError, Floater};
use crate::plan::STEP_S;
use crate::scene::files::SceneFiles;
use crate::scene::scenery::Scenery;
use crate::scene::view::Bounds;

/// After a jump in time, moored floaters get this many steps to take up the motion of the waves.
const SETTLING_STEPS: i64 = 240;
/// Those that travel get up to this many, and the rest of their way since time 0 is reckoned.
const TRAVELLING_STEPS: i64 = 1800;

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
    /// How far a moored, buoyant floater may stray from the water that rests at its `at`, before it is
    /// drawn back. It starts at 1.
    pub slack_m: f32,
    world: PhysicsWorld,
    terrain: Terrain,
    files: SceneFiles,
    members: Vec<Member>,
    /// The latest step, counted from time 0.
    step: Option<i64>,
    /// The latest time asked for.
    seconds: f64,
}

impl Floaters {
    pub fn new(ground: &Ground) -> Self {
        Self::on(Terrain::new(ground))
    }

    /// The floaters of a graph's scene, among its land or its level.
    pub fn in_scene(document: &Document) -> Result<Self, FileError> {
        document.scene.check().map_err(|cause| FileError::new(&document.name, cause))?;
        let mut floaters = Self::among(&*SceneFiles::default().scenery(document, &document.scene)?);
        floaters.set_in(document, &document.scene.placed_floaters())?;
        Ok(floaters)
    }

    pub(crate) fn among(scenery: &Scenery) -> Self {
        Self::on(Terrain::of(scenery))
    }

    fn on(terrain: Terrain) -> Self {
        Self {
            slack_m: 1.0,
            world: PhysicsWorld::new(),
            terrain,
            files: SceneFiles::default(),
            members: Vec::new(),
            step: None,
            seconds: 0.0,
        }
    }

    /// Says what floats. Those that were already there go on as they were, and the next
    /// [`Self::advance_to`] puts the others on the water at their `at`.
    ///
    /// Paths start from the working folder. If a hull cannot be floated, nothing changes and the cause is returned.
    pub fn set(&mut self, floaters: &[Floater]) -> Option<FileError> {
        self.set_in(&Document::default(), floaters).err()
    }

    /// [`Self::set`], with paths that start from a graph's folder.
    pub fn set_in(&mut self, document: &Document, floaters: &[Floater]) -> Result<(), FileError> {
        let vessels = floaters.iter().map(|floater| Vessel::of(&floater.shape, document, &mut self.files));
        let vessels = vessels.collect::<Result<Vec<_>, _>>()?;
        let mut old = std::mem::take(&mut self.members);
        for (floater, vessel) in floaters.iter().zip(vessels) {
            let kept =
                old.iter().position(|member| member.is(floater, &vessel)).map(|index| old.remove(index));
            let mut member = kept.unwrap_or_else(|| {
                // One that is changed while it is being sailed stays where it has got to.
                let is_sailed =
                    |old: &&Member| old.floater.at == floater.at && matches!(old.course.way, Way::Steered(_));
                let mut member = Member::new(floater.clone(), vessel);
                member.course = old.iter().find(is_sailed).map_or(member.course, |old| old.course);
                member
            });
            member.floater.at = floater.at;
            self.members.push(member);
        }
        for body in old.into_iter().filter_map(|member| member.body) {
            self.world.remove_body(body);
        }
        Ok(())
    }

    /// Moves on to a time, in fixed steps of 1/60 s, so the motion is the same at any frame rate.
    ///
    /// After a jump back, or ahead by more than 4 s, floaters start again: a moored one 4 s before, and one that
    /// drifts or sails from time 0. So any time can be shown at once, and the same jump always gives the same poses.
    /// They also start again if the water changes while time stands still, as in a paused editor.
    pub fn advance_to(&mut self, surface: &Surface, seconds: f64) {
        let steps = (seconds / STEP_S).clamp(-1e15, 1e15);
        let (last, now) = (steps.ceil() as i64, Water { surface, seconds });
        let mut shown_water = self.members.iter().filter_map(|member| member.shown_water);
        let is_stale =
            seconds == self.seconds && shown_water.any(|(rest, shown)| shown != now.particle(rest));
        let latest = self.step.filter(|step| !is_stale && (0..=SETTLING_STEPS).contains(&(last - step)));
        if latest.is_none() {
            self.restart();
        }
        let first_step = |member: &Member| {
            let travels = matches!(member.course.way, Way::Adrift | Way::Sailing) && last >= 0;
            latest.unwrap_or(if travels { (last - TRAVELLING_STEPS).max(0) } else { last - SETTLING_STEPS })
        };
        for step in self.members.iter().map(first_step).min().unwrap_or(last)..=last {
            let water = Water { surface, seconds: step as f64 * STEP_S };
            for member in
                self.members.iter_mut().filter(|member| member.body.is_none() && first_step(member) == step)
            {
                if latest.is_none() && matches!(member.course.way, Way::Adrift | Way::Sailing) {
                    member.course.reckon(water, &self.terrain);
                }
                member.launch(&mut self.world, water, &self.terrain);
            }
            if step < last {
                self.take_step(water);
            }
        }
        (self.step, self.seconds) = (Some(last), seconds);
        let share = 1.0 - (last as f64 - steps) as f32;
        self.members.iter_mut().for_each(|member| member.show(&self.world, share, now, &self.terrain));
    }

    /// At the time of the latest [`Self::advance_to`], in the order given to [`Self::set`].
    pub fn poses(&self) -> impl ExactSizeIterator<Item = Pose> + '_ {
        self.members.iter().map(|member| member.shown)
    }

    /// In the order of [`Self::poses`].
    pub fn vessels(&self) -> impl ExactSizeIterator<Item = &Arc<Vessel>> {
        self.members.iter().map(|member| &member.vessel)
    }

    /// The nearest floater along a ray. Each counts as a generous ellipsoid, to be easy to catch as it bobs.
    pub fn pick(&self, origin: Vec3, direction: Vec3) -> Option<usize> {
        pick(self.members.iter().map(|member| (member.vessel.bounds, member.shown)), origin, direction)
    }

    /// Holds a floater upright at a point, as a hand would, until it is released.
    pub fn hold(&mut self, index: usize, position: Vec3) {
        let Some(member) = self.members.get_mut(index).filter(|_| position.is_finite()) else { return };
        member.held_at = Some(position);
        member.shown = member.upright_at(position, member.course.yaw, &self.terrain);
    }

    /// Lets a held floater fall, and makes that place its `at`. Returns its `at`, to be saved.
    pub fn release(&mut self, index: usize) -> Vec2 {
        let Some(member) = self.members.get_mut(index) else { return Vec2::ZERO };
        if let Some(position) = member.held_at.take() {
            member.floater.at = position.xz();
            member.reset_course();
            member.put(&mut self.world, member.shown, Vec3::ZERO);
        }
        member.floater.at
    }

    /// Puts a floater under a player's helm, until this is called again. With `None` it goes back to its `at`.
    pub fn steer(&mut self, index: usize, helm: Option<Helm>) {
        let Some(member) = self.members.get_mut(index) else { return };
        let was_steered = matches!(member.course.way, Way::Steered(_));
        match helm.filter(|helm| (helm.throttle + helm.rudder).is_finite()) {
            Some(helm) => {
                if !was_steered && member.is_free() && member.body.is_some() {
                    (member.course.station, member.course.yaw) =
                        (member.shown.position.xz().into(), member.shown.yaw());
                }
                member.course.way = Way::Steered(helm);
            }
            None if was_steered => {
                member.reset_course();
                member.body.take().map(|body| self.world.remove_body(body));
            }
            None => {}
        }
    }

    /// For each floater, its pose as a rider over its station at time 0 and after each leg, and whether it got there
    /// without starting again.
    pub(crate) fn plot(mut self, surface: &Surface, leg_s: f64, legs: u32) -> Vec<Vec<(Pose, bool)>> {
        let mut plots = vec![Vec::new(); self.members.len()];
        for leg in 0..=legs {
            let water = Water { surface, seconds: f64::from(leg) * leg_s };
            for (member, plot) in self.members.iter_mut().zip(&mut plots) {
                let is_joined = leg > 0 && member.course.follow(water, &self.terrain, leg_s) != Leg::Lost;
                plot.push((member.over_station(water, &self.terrain), is_joined));
            }
        }
        plots
    }

    fn restart(&mut self) {
        self.world = PhysicsWorld::new();
        // Weight is applied with buoyancy, so that the two cancel exactly.
        self.world.gravity = rapier::Vector::ZERO;
        self.world.integration_parameters.dt = STEP_S as f32;
        self.terrain.furnish(&mut self.world);
        for member in &mut self.members {
            member.body = None;
            if !matches!(member.course.way, Way::Steered(_)) {
                member.reset_course();
            }
        }
    }

    fn take_step(&mut self, water: Water) {
        let Self { world, terrain, members, slack_m, .. } = self;
        // Riders ask about the step's end, and a change of time costs a query more than a point does.
        for is_free in [true, false] {
            let group = members.iter_mut().filter(|member| member.is_free() == is_free);
            group.for_each(|member| member.begin_step(world, water, terrain, *slack_m));
        }
        let free = members.iter().filter(|member| member.is_free() && member.body.is_some());
        terrain.lay_around(free.map(Member::reach), world);
        world.step();
        members.iter_mut().for_each(|member| member.end_step(world, water.later(STEP_S), terrain));
    }
}

/// [`Floaters::pick`], among floaters that are known only by the bounds of their hulls and their poses.
pub fn pick(floaters: impl Iterator<Item = (Bounds, Pose)>, origin: Vec3, direction: Vec3) -> Option<usize> {
    let hit = |(index, (bounds, pose)): (usize, (Bounds, Pose))| {
        let into_hull =
            |vector: Vec3| pose.rotation.inverse() * vector / (0.6 * (bounds.max - bounds.min) + 0.15);
        let center = pose.position + pose.rotation * bounds.centre();
        let (origin, direction) = (into_hull(origin - center), into_hull(direction));
        let nearest = -origin.dot(direction) / direction.length_squared();
        (nearest > 0.0 && (origin + nearest * direction).length() <= 1.0).then_some((index, nearest))
    };
    floaters.enumerate().filter_map(hit).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}
