//! The bed under the water and the flow over it, as the images that `bed_depth` and `river_flow` read.
//!
//! ```
//! use glam::Vec2;
//! use tideforge::scene::bed::{Bed, HeightMap, StillWater};
//!
//! let heights = HeightMap::new(Vec2::ZERO, Vec2::splat(10.0), 2, &[-3.0, -1.0, -3.0, -1.0])?;
//! let bed = Bed::new(heights, StillWater::Level(0.0));
//! assert_eq!(bed.heights().height(Vec2::splat(5.0)), -2.0);
//! # Ok::<(), String>(())
//! ```

mod bake;
mod flow;
mod framing;
mod height_map;
mod lattice;
mod still_water;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{DVec2, UVec2, Vec2, Vec3};
pub use height_map::{HeightMap, OPEN_SEA_M, Placement};
pub use still_water::StillWater;

use super::files::{SceneFiles, UserMesh};
use super::scenery::Scenery;
use super::view::Bounds;
use crate::graph::{Document, FileError, SceneName};
use crate::support::cache::{Recent, Same};
use crate::texture::{Baked, Floats, Image};

/// Our own scenes are detailed within this distance of the origin, and reach as far as the second.
const OWN_DETAIL_M: f32 = 24.0;
const OWN_REACH_M: f32 = 4096.0;
const OWN_SIDE: u32 = 512;
/// A map reaches this far beyond a mesh of water, for waves that sway past its edge.
const BANK_M: f32 = 2.0;

/// A height map, with the water that lies over it. It solves each flow when that is first asked for.
pub struct Bed {
    heights: HeightMap,
    water: StillWater,
    images: Mutex<Recent<Baked, Arc<OnceLock<Arc<Image>>>>>,
}

impl Bed {
    pub fn new(heights: HeightMap, water: StillWater) -> Self {
        Self { heights, water, images: Mutex::new(Recent::new(16)) }
    }

    /// Bakes any triangles, in world space. What passes over the water, such as a bridge, is left out.
    pub fn from_triangles(triangles: impl IntoIterator<Item = [Vec3; 3]>, water: StillWater) -> Self {
        Self::baked(triangles, water, framing::of_level)
    }

    fn baked(
        triangles: impl IntoIterator<Item = [Vec3; 3]>,
        water: StillWater,
        frame_level: fn(&[[Vec3; 3]]) -> Placement,
    ) -> Self {
        let is_finite = |triangle: &[Vec3; 3]| triangle.iter().all(|corner| corner.is_finite());
        let triangles: Vec<_> = triangles.into_iter().filter(is_finite).collect();
        let placement = match &water {
            _ if triangles.is_empty() => Placement {
                centre: Vec2::ZERO,
                cell_m: Vec2::splat(1e9),
                growth: Vec2::ZERO,
                size: UVec2::ONE,
            },
            StillWater::Mesh(mesh) if !mesh.is_empty() => {
                let Bounds { min, max } = Bounds::of(mesh.as_flattened().iter().copied());
                framing::even(Bounds { min: min - BANK_M, max: max + BANK_M }, 0.0)
            }
            _ => frame_level(&triangles),
        };
        Self::new(bake::bake(&triangles, &water, placement), water)
    }

    /// That of a graph's scene. It is baked once, and again when a file of the scene has changed.
    pub fn of(document: &Document) -> Result<Arc<Self>, FileError> {
        // A key keeps its level in memory, so few of the user's are kept.
        static OURS: Mutex<Recent<World, Arc<OnceLock<Arc<Bed>>>>> = Mutex::new(Recent::new(16));
        static USERS: Mutex<Recent<World, Arc<OnceLock<Arc<Bed>>>>> = Mutex::new(Recent::new(2));
        let (mut files, scene) = (SceneFiles::default(), &document.scene);
        let world = World {
            scenery: Same(files.scenery(document, scene)?),
            mesh: files.water_mesh(document, scene)?.map(Same),
        };
        let baked = if scene.level().is_some() || scene.name == SceneName::Mesh { &USERS } else { &OURS };
        let slot = baked.lock().unwrap_or_else(PoisonError::into_inner).get(world.clone());
        Ok(Arc::clone(slot.get_or_init(|| Arc::new(world.bed()))))
    }

    pub fn heights(&self) -> &HeightMap {
        &self.heights
    }

    /// What a graph reads as one of its images.
    pub fn image(&self, baked: Baked) -> Arc<Image> {
        let slot = self.images.lock().unwrap_or_else(PoisonError::into_inner).get(baked);
        let HeightMap { placement, heights_m } = &self.heights;
        let floats = || match baked {
            Baked::Bed => Floats { size: placement.size.into(), channels: 1, values: heights_m.to_vec() },
            Baked::BedPlacement => Floats { size: [2, 1], channels: 4, values: placement.texels().concat() },
            Baked::Flow(flow) => flow::image(&self.heights, &self.water, flow),
        };
        Arc::clone(slot.get_or_init(|| Arc::new(Image::of_floats(floats()))))
    }
}

impl std::fmt::Debug for Bed {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("Bed").field(&self.heights.placement).finish()
    }
}

/// All that a scene's bed is made from.
#[derive(Clone, PartialEq)]
struct World {
    scenery: Same<Scenery>,
    mesh: Option<Same<UserMesh>>,
}

impl World {
    fn bed(&self) -> Bed {
        let water = self.mesh.as_ref().map_or(StillWater::Level(0.0), |mesh| {
            let (vertices, indices) = &mesh.0.triangles;
            let corners = |corners: &[u32; 3]| corners.map(|corner| vertices[corner as usize].position);
            StillWater::Mesh(indices.as_chunks().0.iter().map(corners).collect())
        });
        let own = |_: &[[Vec3; 3]]| framing::focused(Vec2::ZERO, OWN_DETAIL_M, OWN_REACH_M, OWN_SIDE);
        let framing = if self.scenery.0.level.is_some() { framing::of_level } else { own };
        Bed::baked(self.scenery.0.solid_triangles(), water, framing)
    }
}
