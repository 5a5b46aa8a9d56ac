//! Asking where the water is.

mod answers;
mod bed;
mod far;
mod hunt;
mod on_mesh;
mod on_plane;
mod rays;
mod routines;

use std::cell::RefCell;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};

pub use answers::SurfacePoint;
pub use rays::offset_bounds;

use super::environment::{CpuEnvironment, HostInputs, Images};
use super::grids::Grids;
use super::vector::{FrameValues, MOST_LANES, Registers};
use crate::compile::queries::Motion;
use crate::compile::{
    Compiled, Diagnostic, Diagnostics, Geometry, Options, ParameterError, Parameters, compile,
};
use crate::graph::{Document, FileError};
use crate::ir::{Input, Op, SceneRead, TextureId};
use crate::scene::files::SceneFiles;
use crate::scene::water::queried::{Place, WaterMesh};
use crate::texture::Image;
use answers::{Answers, Particles, Query};
use bed::Underlay;
use hunt::Hunt;
use on_mesh::OnMesh;
use on_plane::OnPlane;
use rays::Bounding;
use routines::Routines;

/// Why a graph could not be opened. It names the file, the node and the cause.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Graph(#[from] Diagnostics),
}

/// The water that a graph draws, as something to ask questions of.
///
/// ```
/// use glam::Vec2;
/// use tideforge::Surface;
///
/// let mut lake = Surface::open("gerstner_floaters")?;
/// lake.set_level(40.0);
///
/// let point = lake.at(Vec2::new(3.0, -8.0), 12.5);
/// assert!((point.position.x - 3.0).abs() < 1e-3 && (point.position.y - 40.0).abs() < 2.0);
///
/// let hull = [Vec2::new(3.0, -8.0), Vec2::new(4.0, -8.0), Vec2::new(3.5, -6.0)];
/// let mut heights = [0.0; 3];
/// lake.heights(&hull, 12.5, &mut heights);
/// assert_eq!(heights[0], point.position.y);
/// # Ok::<(), tideforge::surface::OpenError>(())
/// ```
///
/// On a mesh, each answer is for the highest water there. Where there is none, a height is minus infinity, and a
/// point [is dry](SurfacePoint::is_dry).
///
/// Any number of threads may ask at once. After a thread's first query, none allocates, unless
/// a grid feeds `offset`. A batch is
/// many times quicker than its points one by one, and gives the very same numbers.
#[derive(Clone, Debug)]
pub struct Surface {
    motion: Arc<Motion>,
    routines: Arc<Routines>,
    /// Those for below the surface, which most games never ask for.
    routines_below: Arc<OnceLock<Routines>>,
    /// `None` for level water.
    mesh: Option<Arc<WaterMesh>>,
    bounding: Bounding,
    images: Images,
    underlay: Underlay,
    parameters: Parameters,
    level: Level,
    /// Frame work for these parameters, which only needs bringing to the right time.
    frame: FrameValues,
    /// Filled for these parameters. Those that move are each thread's to bring to the right time.
    grids: Option<Arc<Grids>>,
    /// Differs between any two surfaces that might answer differently.
    stamp: u64,
}

/// A thread's working memory, with the frame work of its latest query.
#[derive(Default)]
struct Scratch {
    registers: Registers,
    frame: FrameValues,
    grids: Option<Arc<Grids>>,
    stamp: u64,
    seconds: f64,
    origin: DVec2,
    /// For the routines below the surface, with its stamp and its time.
    frame_below: (FrameValues, u64, f64),
    hunts: Vec<Hunt>,
}

impl Scratch {
    /// Says whether the origin is a new one. The frame work below the surface is then done again when it is asked for.
    fn move_to(&mut self, origin: DVec2) -> bool {
        let has_moved = std::mem::replace(&mut self.origin, origin) != origin;
        if has_moved {
            self.frame_below.1 = 0;
        }
        has_moved
    }
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Surface {
    /// Loads a graph file or, if there is none at this path, the preset of this name. The water lies on the mesh
    /// of the graph's scene, if that has one.
    pub fn open(path_or_preset: impl AsRef<Path>) -> Result<Self, OpenError> {
        let document = crate::graph::presets::open(path_or_preset)?;
        let options = Options { geometry: document.scene.name.queried_geometry(), ..Options::default() };
        Self::in_scene(&compile(&document, &options)?, &document)
    }

    /// For a graph compiled for a plane, or for the mesh of this document's scene.
    pub fn in_scene(compiled: &Compiled, document: &Document) -> Result<Self, OpenError> {
        let is_on_mesh = compiled.geometry == Geometry::Mesh;
        let mesh =
            is_on_mesh.then(|| SceneFiles::default().water_mesh(document, &document.scene)).transpose()?;
        Ok(Self::checked(compiled, mesh.flatten().map(|mesh| mesh.queried()))?)
    }

    /// For a graph compiled for a plane. Of its images, only those that feed `offset` or `current` are read.
    pub fn new(compiled: &Compiled) -> Result<Self, Diagnostics> {
        Self::checked(compiled, None)
    }

    /// For a graph compiled for a mesh.
    pub fn on_mesh(compiled: &Compiled, mesh: Arc<WaterMesh>) -> Result<Self, Diagnostics> {
        Self::checked(compiled, Some(mesh))
    }

    fn checked(compiled: &Compiled, mesh: Option<Arc<WaterMesh>>) -> Result<Self, Diagnostics> {
        let cause = match (compiled.geometry == Geometry::Mesh, &mesh) {
            (true, None) => "with no mesh, queries need a graph that is compiled for a plane",
            (false, Some(_)) => "queries on a mesh need a graph that is compiled for one",
            _ => return Ok(Self::reading(compiled, mesh, |id| compiled.load_texture(id))?),
        };
        Err(Diagnostic::new(&compiled.name, cause).into())
    }

    /// With images that are already loaded, as [`Compiled::load_textures`] gives them, and a mesh if the graph is
    /// compiled for one.
    pub(crate) fn with_images(
        compiled: &Compiled,
        images: &[Arc<Image>],
        mesh: Option<Arc<WaterMesh>>,
    ) -> Self {
        let load = |id: TextureId| Ok::<_, std::convert::Infallible>(images[id.0 as usize].clone());
        let Ok(surface) = Self::reading(compiled, mesh, load);
        surface
    }

    fn reading<E>(
        compiled: &Compiled,
        mesh: Option<Arc<WaterMesh>>,
        load: impl Fn(TextureId) -> Result<Arc<Image>, E>,
    ) -> Result<Self, E> {
        let motion = Motion::new(&compiled.movable_in_place());
        let (program, mut roots) = (&motion.program, routines::roots(&motion));
        let behind = program.grids_behind(&roots);
        let grids = (!behind.is_empty()).then(|| Arc::new(Grids::new(program, &roots)));
        roots.extend(behind.into_iter().map(|grid| program.grid(grid).texel));
        let mut images = vec![None; compiled.textures.len()];
        for value in program.within_reach(&roots) {
            if let Op::Fetch(fetch) = program.op(value)
                && let Some(id @ TextureId(index)) = fetch.texture()
                && images[index as usize].is_none()
            {
                // A built-in image is generated now, so that no query waits for it.
                images[index as usize].insert(load(id)?).texel(0, 0);
            }
        }
        let mut surface = Self {
            routines: Arc::new(Routines::new(&motion)),
            routines_below: Arc::default(),
            motion: Arc::new(motion),
            mesh,
            bounding: Bounding::new(compiled),
            images: Images::new(compiled, images.into_iter()),
            underlay: Underlay::new(compiled),
            parameters: compiled.parameters.clone(),
            level: Level(0.0),
            frame: FrameValues::default(),
            grids,
            stamp: 0,
        };
        surface.refresh();
        Ok(surface)
    }

    /// The graph's parameters, with their present values.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// Sets a parameter by its node's id. A single number fills every component.
    pub fn set(&mut self, name: &str, value: &[f64]) -> Result<(), ParameterError> {
        self.parameters.set(name, value)?;
        self.refresh();
        Ok(())
    }

    /// Sets every parameter. They must be those of the same compiled graph.
    pub fn set_parameters(&mut self, parameters: &Parameters) {
        self.parameters.clone_from(parameters);
        self.refresh();
    }

    /// The mesh that the water lies on, before [`Self::set_level`] lifts it. `None` for level water.
    pub fn mesh(&self) -> Option<&WaterMesh> {
        self.mesh.as_deref()
    }

    /// The world y of the water at rest.
    pub fn level(&self) -> f32 {
        self.level.0
    }

    /// Places the water at this world y, or lifts a mesh by it. It starts at 0.
    pub fn set_level(&mut self, level_m: f32) {
        self.level = Level(level_m);
        self.follow_level();
        self.refresh();
    }

    /// The world x and z from which every position is given and answered. It is one of the [`Self::parameters`].
    pub fn origin(&self) -> DVec2 {
        self.parameters.origin()
    }

    /// Moves that origin, which starts at zero. The water stays where it is in the world.
    pub fn set_origin(&mut self, world_xz: DVec2) {
        self.parameters.set_origin(world_xz);
        let mut frame = std::mem::take(&mut self.frame);
        self.routines.machine.set_origin(&self.environment(0.0, &self.grids), &mut frame);
        (self.frame, self.stamp) = (frame, new_stamp());
    }

    /// The world y of the surface above or below a world x and z.
    pub fn height(&self, xz: Vec2, seconds: f64) -> f32 {
        let mut height = [0.0];
        self.heights(&[xz], seconds, &mut height);
        height[0]
    }

    /// The point of the surface above or below a world x and z. Where the surface folds over, it is
    /// one of the points there.
    pub fn at(&self, xz: Vec2, seconds: f64) -> SurfacePoint {
        let mut point = [SurfacePoint::default()];
        self.points(&[xz], seconds, &mut point);
        point[0]
    }

    /// [`Self::at`] a place's x and z, but with the velocity of the water at its y. Each wave's motion dies away
    /// with depth by its wavelength, and the current stays. Above the surface it is the surface's.
    pub fn at_depth(&self, place: Vec3, seconds: f64) -> SurfacePoint {
        let mut point = [SurfacePoint::default()];
        self.points_at_depth(&[place], seconds, &mut point);
        point[0]
    }

    /// The part of the velocity at a world x and z that is the current's, up or down the slope there.
    pub fn current(&self, xz: Vec2, seconds: f64) -> Vec3 {
        let mut current = [Vec3::ZERO];
        self.ask(
            Query { xz: &[xz], particles: Particles::There, answers: Answers::Currents(&mut current) },
            seconds,
        );
        current[0]
    }

    /// The particle of water that rests at a world x and z, wherever the waves have carried it.
    pub fn particle(&self, rest_xz: Vec2, seconds: f64) -> SurfacePoint {
        let mut point = [SurfacePoint::default()];
        self.particles(&[rest_xz], seconds, &mut point);
        point[0]
    }

    /// Where the particle rests that is now above or below a world x and z. Give that to
    /// [`Self::particle`] to follow the water from here on.
    pub fn rest_xz(&self, xz: Vec2, seconds: f64) -> Vec2 {
        let mut rest = [xz];
        self.ask(
            Query { xz: &[xz], particles: Particles::There, answers: Answers::Rests(&mut rest) },
            seconds,
        );
        rest[0]
    }

    /// [`Self::height`] for many points. It panics if the slices differ in length.
    pub fn heights(&self, xz: &[Vec2], seconds: f64, heights: &mut [f32]) {
        self.ask(Query { xz, particles: Particles::There, answers: Answers::Heights(heights) }, seconds);
    }

    /// [`Self::at`] for many points. It panics if the slices differ in length.
    pub fn points(&self, xz: &[Vec2], seconds: f64, points: &mut [SurfacePoint]) {
        self.ask(Query { xz, particles: Particles::There, answers: Answers::Points(points) }, seconds);
    }

    /// [`Self::particle`] for many points. It panics if the slices differ in length.
    pub fn particles(&self, rest_xz: &[Vec2], seconds: f64, points: &mut [SurfacePoint]) {
        self.ask(
            Query { xz: rest_xz, particles: Particles::Resting, answers: Answers::Points(points) },
            seconds,
        );
    }

    /// [`Self::at_depth`] for many points. It panics if the slices differ in length.
    pub fn points_at_depth(&self, places: &[Vec3], seconds: f64, points: &mut [SurfacePoint]) {
        assert_eq!(places.len(), points.len(), "there must be room for one answer to each point");
        let mut xz = [Vec2::ZERO; MOST_LANES];
        for (places, points) in places.chunks(MOST_LANES).zip(points.chunks_mut(MOST_LANES)) {
            xz.iter_mut().zip(places).for_each(|(xz, place)| *xz = place.xz());
            let answers = Answers::PointsAtDepth(places, points);
            self.ask(Query { xz: &xz[..places.len()], particles: Particles::There, answers }, seconds);
        }
    }

    /// The particles that rest at places of [`Self::mesh`], on whichever sheet. It panics if the slices differ in length.
    #[doc(hidden)]
    pub fn particles_of_mesh(&self, places: &[Place], seconds: f64, points: &mut [SurfacePoint]) {
        assert_eq!(places.len(), points.len(), "there must be room for one answer to each point");
        for (places, points) in places.chunks(MOST_LANES).zip(points.chunks_mut(MOST_LANES)) {
            let xz = &[Vec2::ZERO; MOST_LANES][..places.len()];
            self.ask(
                Query { xz, particles: Particles::Placed(places), answers: Answers::Points(points) },
                seconds,
            );
        }
    }

    fn environment<'a>(&'a self, seconds: f64, grids: &'a Option<Arc<Grids>>) -> CpuEnvironment<'a> {
        let grids = grids.as_ref().map_or(&[][..], |grids| &grids.texels);
        CpuEnvironment {
            parameters: &self.parameters,
            seconds,
            images: &self.images,
            grids,
            host_inputs: &self.level,
            origin: self.origin(),
        }
    }

    fn refresh(&mut self) {
        let (mut frame, mut grids) = (std::mem::take(&mut self.frame), self.grids.take());
        if let Some(grids) = grids.as_mut().map(Arc::make_mut) {
            grids.invalidate();
            grids.advance(self.environment(0.0, &None));
        }
        self.routines.machine.prepare(&self.environment(0.0, &grids), &mut frame);
        (self.frame, self.grids) = (frame, grids);
        self.bounding.limits = Arc::default();
        self.stamp = new_stamp();
    }

    /// The routines for below the surface, and a thread's frame work for them, brought up to date.
    fn below<'a>(
        &'a self,
        environment: &CpuEnvironment,
        (frame, stamp, seconds): &'a mut (FrameValues, u64, f64),
    ) -> (&'a Routines, &'a FrameValues) {
        let routines = self.routines_below.get_or_init(|| {
            let (motion, velocity) = self.motion.with_velocity_below();
            Routines::new(&Motion { velocity, ..motion })
        });
        if *stamp != self.stamp {
            routines.machine.prepare(environment, frame);
        } else if *seconds != environment.seconds {
            routines.machine.set_time(environment, frame);
        }
        (*stamp, *seconds) = (self.stamp, environment.seconds);
        (routines, frame)
    }

    fn ask(&self, query: Query, seconds: f64) {
        assert_eq!(query.xz.len(), query.answers.len(), "there must be room for one answer to each point");
        match far::reaches_far(query.xz) && !self.routines.is_exact {
            true => self.ask_far(query, seconds),
            false => self.ask_from(DVec2::ZERO, query, seconds),
        }
    }

    /// For a query whose positions are given from `local_origin`, itself given from the surface's own.
    fn ask_from(&self, local_origin: DVec2, query: Query, seconds: f64) {
        let (count, origin) = (query.xz.len(), self.origin() + local_origin);
        SCRATCH.with_borrow_mut(|scratch| {
            if scratch.stamp != self.stamp {
                scratch.frame.copy_from(&self.frame);
                (scratch.grids, scratch.stamp, scratch.seconds) = (self.grids.clone(), self.stamp, 0.0);
                scratch.move_to(self.origin());
            }
            if scratch.seconds != seconds {
                if let Some(grids) = &mut scratch.grids {
                    Arc::make_mut(grids).advance(self.environment(seconds, &None));
                }
                self.routines
                    .machine
                    .set_time(&self.environment(seconds, &scratch.grids), &mut scratch.frame);
                scratch.seconds = seconds;
            }
            let has_moved = scratch.move_to(origin);
            let environment = CpuEnvironment { origin, ..self.environment(seconds, &scratch.grids) };
            if has_moved {
                self.routines.machine.set_origin(&environment, &mut scratch.frame);
            }
            let (routines, frame) = match query.answers {
                Answers::PointsAtDepth(..) => self.below(&environment, &mut scratch.frame_below),
                _ => (&*self.routines, &scratch.frame),
            };
            let (Routines { machine, reads, .. }, sways) = (routines, self.motion.sways);
            match &self.mesh {
                None => {
                    machine.run(OnPlane { query, sways }, count, &environment, frame, &mut scratch.registers)
                }
                Some(mesh) => {
                    let (shift, hunts) =
                        (DVec3::new(-origin.x, self.level.0.into(), -origin.y), &mut scratch.hunts);
                    let job = OnMesh { query, mesh, shift, sways, reads, hunts };
                    machine.run(job, count, &environment, frame, &mut scratch.registers);
                }
            }
        });
    }
}

fn new_stamp() -> u64 {
    static LATEST: AtomicU64 = AtomicU64::new(0);
    LATEST.fetch_add(1, Ordering::Relaxed) + 1
}

/// A plane at a world y.
#[derive(Clone, Copy, Debug)]
struct Level(f32);

impl HostInputs for Level {
    fn input(&self, input: Input, _: Vec2) -> Vec4 {
        match input {
            Input::RestPosition => Vec4::Y * self.0,
            Input::WorldFromModel(column) => Mat4::from_translation(Vec3::Y * self.0).col(column.into()),
            other => unreachable!("a query cannot read {other:?}"),
        }
    }

    fn read(&self, read: SceneRead, _: Vec4) -> Vec4 {
        unreachable!("`offset` cannot read the scene's {read:?}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cpu_without_vector_instructions_gives_the_same_water() {
        let xz: Vec<Vec2> = (0..21).map(|step| Vec2::from_angle(step as f32) * 2.0 * step as f32).collect();
        for name in crate::graph::presets::names() {
            let (vector, mut scalar) = (Surface::open(name).unwrap(), Surface::open(name).unwrap());
            Arc::get_mut(&mut scalar.routines).unwrap().machine.use_scalars();
            scalar.at_depth(Vec3::ZERO, 0.0);
            Arc::get_mut(&mut scalar.routines_below).unwrap().get_mut().unwrap().machine.use_scalars();
            let mut points = vec![SurfacePoint::default(); xz.len()];
            scalar.points(&xz, 4.5, &mut points);
            for (a, b) in points.iter().zip(xz.iter().map(|&xz| vector.at(xz, 4.5))) {
                assert_eq!(format!("{a:?}"), format!("{b:?}"), "{name}");
            }
            let rest = |surface: &Surface| {
                let hit = surface.cast_ray(Vec3::new(0.2, 9.0, 1.0), Vec3::new(0.1, -1.0, -2.0), 1e3, 4.5);
                format!("{hit:?} {:?}", surface.at_depth(Vec3::new(0.2, -1.0, 1.0), 4.5))
            };
            assert_eq!(rest(&scalar), rest(&vector), "{name}");
        }
    }
}
