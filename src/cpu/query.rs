//! Asking where the water is.

use std::cell::RefCell;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Mat4, Vec2, Vec3, Vec4};
use pulp::Simd;

use super::environment::{CpuEnvironment, HostInputs, Images};
use super::grids::Grids;
use super::vector::{Block, FrameValues, Job, Machine, Register, Registers};
use crate::compile::queries::Motion;
use crate::compile::queries::{MOST_STEPS, Real, Search};
use crate::compile::{
    Compiled, Diagnostic, Diagnostics, Geometry, Options, ParameterError, Parameters, compile,
};
use crate::graph::FileError;
use crate::ir::{Input, Op, SceneRead, TextureId};
use crate::texture::Image;

/// A point of the water's surface, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SurfacePoint {
    /// In metres.
    pub position: Vec3,
    /// A unit vector out of the water.
    pub normal: Vec3,
    /// Of the water there, in metres a second.
    pub velocity: Vec3,
}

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
/// Any number of threads may ask at once. After a thread's first query, none allocates, unless
/// a grid feeds `offset`. A batch is
/// many times quicker than its points one by one, and gives the very same numbers.
#[derive(Clone, Debug)]
pub struct Surface {
    machine: Arc<Machine>,
    /// Whether the water moves sideways.
    sways: bool,
    images: Images,
    parameters: Parameters,
    level: Level,
    /// Frame work for these parameters, which only needs bringing to the right time.
    frame: FrameValues,
    /// Filled for these parameters. Those that move are each thread's to bring to the right time.
    grids: Option<Arc<Grids>>,
    /// Differs between any two surfaces that might answer differently.
    stamp: u64,
}

const PER_POINT: [(Input, u8); 2] = [(Input::RestPosition, 0), (Input::RestPosition, 2)];
const REST_X: Register = 0;
const REST_Z: Register = 1;

/// The machine's routines, and how many numbers each gives.
const SWAY: usize = 0;
const HEIGHT: usize = 1;
const POINT: usize = 2;
const OUTPUT_COUNTS: [usize; 3] = [6, 1, 9];

/// A thread's working memory, with the frame work of its latest query.
#[derive(Default)]
struct Scratch {
    registers: Registers,
    frame: FrameValues,
    grids: Option<Arc<Grids>>,
    stamp: u64,
    seconds: f64,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Surface {
    /// Loads a graph file or, if there is none at this path, the preset of this name.
    pub fn open(path_or_preset: impl AsRef<Path>) -> Result<Self, OpenError> {
        Ok(Self::new(&compile(&crate::graph::presets::open(path_or_preset)?, &Options::default())?)?)
    }

    /// For a graph compiled for a plane. Of its images, only those that feed `offset` are read.
    pub fn new(compiled: &Compiled) -> Result<Self, Diagnostics> {
        if compiled.geometry == Geometry::Mesh {
            return Err(
                Diagnostic::new(&compiled.name, "queries need a graph that is compiled for a plane").into()
            );
        }
        Ok(Self::reading(compiled, |id| compiled.load_texture(id))?)
    }

    /// [`Self::new`] with images that are already loaded, as [`Compiled::load_textures`] gives them.
    #[cfg(feature = "render")]
    pub(crate) fn with_images(compiled: &Compiled, images: &[Arc<Image>]) -> Self {
        let Ok(surface) =
            Self::reading(compiled, |id| Ok::<_, std::convert::Infallible>(images[id.0 as usize].clone()));
        surface
    }

    fn reading<E>(compiled: &Compiled, load: impl Fn(TextureId) -> Result<Arc<Image>, E>) -> Result<Self, E> {
        let motion = Motion::new(compiled);
        let Motion { sway: [offset, offset_dx, offset_dz], height, position, normal, velocity, .. } = motion;
        let mut roots = vec![offset, offset_dx, offset_dz, height, position, normal, velocity];
        let (program, tape, sways) = (&motion.program, motion.tape(&roots), motion.search.is_some());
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
            machine: Arc::new(Machine::new(&tape, &PER_POINT, &OUTPUT_COUNTS)),
            sways,
            images: Images::new(compiled, images.into_iter()),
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

    /// The world y of the water at rest.
    pub fn level(&self) -> f32 {
        self.level.0
    }

    /// Places the water at this world y. It starts at 0.
    pub fn set_level(&mut self, level_m: f32) {
        self.level = Level(level_m);
        self.refresh();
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
        self.ask(Query { xz: &[xz], searches: self.sways, answers: Answers::Rests(&mut rest) }, seconds);
        rest[0]
    }

    /// [`Self::height`] for many points. It panics if the slices differ in length.
    pub fn heights(&self, xz: &[Vec2], seconds: f64, heights: &mut [f32]) {
        self.ask(Query { xz, searches: self.sways, answers: Answers::Heights(heights) }, seconds);
    }

    /// [`Self::at`] for many points. It panics if the slices differ in length.
    pub fn points(&self, xz: &[Vec2], seconds: f64, points: &mut [SurfacePoint]) {
        self.ask(Query { xz, searches: self.sways, answers: Answers::Points(points) }, seconds);
    }

    /// [`Self::particle`] for many points. It panics if the slices differ in length.
    pub fn particles(&self, rest_xz: &[Vec2], seconds: f64, points: &mut [SurfacePoint]) {
        self.ask(Query { xz: rest_xz, searches: false, answers: Answers::Points(points) }, seconds);
    }

    fn environment<'a>(&'a self, seconds: f64, grids: &'a Option<Arc<Grids>>) -> CpuEnvironment<'a> {
        let grids = grids.as_ref().map_or(&[][..], |grids| &grids.texels);
        CpuEnvironment {
            parameters: &self.parameters,
            seconds,
            images: &self.images,
            grids,
            host_inputs: &self.level,
        }
    }

    fn refresh(&mut self) {
        static LATEST_STAMP: AtomicU64 = AtomicU64::new(0);
        let (mut frame, mut grids) = (std::mem::take(&mut self.frame), self.grids.take());
        if let Some(grids) = grids.as_mut().map(Arc::make_mut) {
            grids.invalidate();
            grids.advance(self.environment(0.0, &None));
        }
        self.machine.prepare(&self.environment(0.0, &grids), &mut frame);
        (self.frame, self.grids) = (frame, grids);
        self.stamp = LATEST_STAMP.fetch_add(1, Ordering::Relaxed) + 1;
    }

    fn ask(&self, query: Query, seconds: f64) {
        let count = query.xz.len();
        assert_eq!(count, query.answers.len(), "there must be room for one answer to each point");
        SCRATCH.with_borrow_mut(|scratch| {
            if scratch.stamp != self.stamp {
                scratch.frame.copy_from(&self.frame);
                (scratch.grids, scratch.stamp, scratch.seconds) = (self.grids.clone(), self.stamp, 0.0);
            }
            if scratch.seconds != seconds {
                if let Some(grids) = &mut scratch.grids {
                    Arc::make_mut(grids).advance(self.environment(seconds, &None));
                }
                self.machine.set_time(&self.environment(seconds, &scratch.grids), &mut scratch.frame);
                scratch.seconds = seconds;
            }
            let environment = self.environment(seconds, &scratch.grids);
            self.machine.run(query, count, &environment, &scratch.frame, &mut scratch.registers);
        });
    }
}

/// A plane at a world y.
#[derive(Clone, Copy, Debug)]
struct Level(f32);

impl HostInputs for Level {
    fn input(&self, input: Input, _: Vec2) -> Vec4 {
        match input {
            Input::RestPosition => Vec4::Y * self.0,
            Input::WorldFromModel(column) => Mat4::from_translation(Vec3::Y * self.0).col(column.into()),
            other => unreachable!("`offset` on a plane cannot read {other:?}"),
        }
    }

    fn read(&self, read: SceneRead, _: Vec4) -> Vec4 {
        unreachable!("`offset` cannot read the scene's {read:?}")
    }
}

struct Query<'a> {
    xz: &'a [Vec2],
    /// Whether `xz` is where particles are, rather than where they rest.
    searches: bool,
    answers: Answers<'a>,
}

enum Answers<'a> {
    Heights(&'a mut [f32]),
    Points(&'a mut [SurfacePoint]),
    Rests(&'a mut [Vec2]),
}

impl Answers<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Heights(heights) => heights.len(),
            Self::Points(points) => points.len(),
            Self::Rests(rests) => rests.len(),
        }
    }
}

impl Job for Query<'_> {
    #[inline(always)]
    fn block<S: Simd, const N: usize>(&mut self, block: &mut Block<S, N>, points: Range<usize>) {
        block.load(REST_X, &self.xz[points.clone()], |xz| xz.x);
        block.load(REST_Z, &self.xz[points.clone()], |xz| xz.y);
        if self.searches {
            search(block);
        }
        match &mut self.answers {
            Answers::Heights(heights) => {
                let height = block.run(HEIGHT)[0];
                heights[points].copy_from_slice(block.numbers(height));
            }
            Answers::Rests(rests) => {
                let found = block.numbers(REST_X).iter().zip(block.numbers(REST_Z));
                rests[points].iter_mut().zip(found).for_each(|(rest, (&x, &z))| *rest = Vec2::new(x, z));
            }
            Answers::Points(answers) => {
                let outputs = block.run(POINT);
                let numbers: [&[f32]; 9] = std::array::from_fn(|i| block.numbers(outputs[i]));
                for (lane, answer) in answers[points].iter_mut().enumerate() {
                    let vector =
                        |i: usize| Vec3::new(numbers[i][lane], numbers[i + 1][lane], numbers[i + 2][lane]);
                    *answer = SurfacePoint { position: vector(0), normal: vector(3), velocity: vector(6) };
                }
            }
        }
    }
}

/// Replaces each x and z with the rest position of the particle that is there. A lane stops when it
/// has its answer, so that answer does not depend on its neighbours.
#[inline(always)]
fn search<S: Simd, const N: usize>(block: &mut Block<S, N>) {
    let (zero, one) = (block.get(REST_X, 0).constant(0.0), block.get(REST_X, 0).constant(1.0));
    let mut targets = [[zero; 2]; N];
    for (i, target) in targets.iter_mut().enumerate() {
        *target = [block.get(REST_X, i), block.get(REST_Z, i)];
    }
    let mut last_steps = [[zero; 2]; N];
    let mut searching = [one; N];
    for _ in 0..MOST_STEPS {
        let &[x, z, x_dx, z_dx, x_dz, z_dz] = block.run(SWAY) else { return };
        let mut any = zero;
        for i in 0..N {
            let rest = [block.get(REST_X, i), block.get(REST_Z, i)];
            let search = Search {
                target: targets[i],
                rest,
                last_step: last_steps[i],
                offset: [block.get(x, i), block.get(z, i)],
                offset_dx: [block.get(x_dx, i), block.get(z_dx, i)],
                offset_dz: [block.get(x_dz, i), block.get(z_dz, i)],
            };
            let (step, goes_on) = search.step();
            block.set(REST_X, i, step[0].mul_add(searching[i], rest[0]));
            block.set(REST_Z, i, step[1].mul_add(searching[i], rest[1]));
            last_steps[i] = step;
            searching[i] = searching[i].when(goes_on, zero);
            any = any.max(searching[i]);
        }
        if any.largest() == 0.0 {
            return;
        }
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
            Arc::get_mut(&mut scalar.machine).unwrap().use_scalars();
            let mut points = vec![SurfacePoint::default(); xz.len()];
            scalar.points(&xz, 4.5, &mut points);
            for (a, b) in points.iter().zip(xz.iter().map(|&xz| vector.at(xz, 4.5))) {
                assert_eq!(format!("{a:?}"), format!("{b:?}"), "{name}");
            }
        }
    }
}
