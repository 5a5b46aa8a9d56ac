//! The floaters' shapes: what collides, what displaces water, and where the weight lies.

use std::sync::LazyLock;

use super::vectors::to_rapier;
use rapier3d::glamx::{UVec3, Vec3};
use rapier3d::prelude::{MassProperties, SharedShape};

use crate::graph::FloaterShape;

pub const WATER_KG_M3: f32 = 1000.0;

/// A piece of a hull, at which the water is asked for its height.
pub struct Probe {
    pub center: Vec3,
    /// Of a box that gets wet at the same rate as the piece.
    pub size_m: Vec3,
    pub volume_m3: f32,
}

pub struct Hull {
    pub shape: SharedShape,
    pub probes: Vec<Probe>,
    pub volume_m3: f32,
    /// Drag on turning, beyond that of the probes, when it is all under water.
    pub keel_drag_per_s: f32,
    /// How far below the middle the centre of mass lies. Without ballast, a cube floats on an edge.
    ballast_m: f32,
}

impl Hull {
    pub fn of(shape: &FloaterShape) -> &'static Self {
        static HULLS: LazyLock<[Hull; 5]> = LazyLock::new(|| FloaterShape::ALL.map(Hull::new));
        &HULLS[shape.index().unwrap_or_default()]
    }

    fn new(kind: FloaterShape) -> Self {
        let half = 0.5 * to_rapier(kind.size_m());
        let block = || SharedShape::cuboid(half.x, half.y, half.z);
        let (shape, cells, ballast_m, keel_drag_per_s) = match kind {
            FloaterShape::Crate | FloaterShape::Leaf | FloaterShape::File(_) => {
                (block(), UVec3::new(3, 2, 3), 0.25, 2.0)
            }
            FloaterShape::Buoy => (SharedShape::cylinder(half.y, half.x), UVec3::new(3, 2, 3), 0.35, 10.0),
            FloaterShape::Ball => (SharedShape::ball(half.x), UVec3::splat(3), 0.0, 0.0),
            FloaterShape::Boat => (boat(half).unwrap_or_else(block), UVec3::new(3, 2, 5), 0.2, 6.0),
        };
        let cell_m = to_rapier(kind.size_m()) / cells.as_vec3();
        let mut probes: Vec<Probe> =
            grid(cells).filter_map(|cell| Probe::of(&shape, cell * cell_m - half, cell_m)).collect();
        let volume_m3 = shape.mass_properties(1.0).mass();
        let counted_m3: f32 = probes.iter().map(|probe| probe.volume_m3).sum();
        probes.iter_mut().for_each(|probe| probe.volume_m3 *= volume_m3 / counted_m3);
        Self { shape, probes, volume_m3, keel_drag_per_s, ballast_m }
    }

    pub fn mass_properties(&self, density: f32) -> MassProperties {
        let mut properties = self.shape.mass_properties(density * WATER_KG_M3);
        let moment: Vec3 = self.probes.iter().map(|probe| probe.center * probe.volume_m3).sum();
        properties.local_com = moment / self.volume_m3;
        if self.ballast_m > 0.0 {
            properties.local_com.y = -self.ballast_m;
        }
        properties
    }

    /// How far above still water the middle is when it floats upright. What would sink is just under.
    pub fn rest_height_m(&self, density: f32) -> f32 {
        let wet_m3 = |height_m: f32| -> f32 {
            let wet = |probe: &Probe| probe.wet_share(-height_m - probe.center.y, Vec3::Y) * probe.volume_m3;
            self.probes.iter().map(wet).sum()
        };
        let half_m = self.shape.compute_local_aabb().half_extents().y;
        let (mut low, mut high) = (-half_m, half_m);
        for _ in 0..16 {
            let middle = 0.5 * (low + high);
            *if wet_m3(middle) > density * self.volume_m3 { &mut low } else { &mut high } = middle;
        }
        0.5 * (low + high)
    }
}

impl Probe {
    /// The part of a shape that is inside a box, if any is.
    fn of(shape: &SharedShape, corner: Vec3, size_m: Vec3) -> Option<Self> {
        const SAMPLES: u32 = 8;
        let grain_m = size_m / SAMPLES as f32;
        let samples = grid(UVec3::splat(SAMPLES)).map(|index| corner + (index + 0.5) * grain_m);
        let inside: Vec<Vec3> = samples.filter(|&point| shape.contains_local_point(point)).collect();
        let count = inside.len() as f32;
        let center = inside.iter().sum::<Vec3>() / count;
        let variance = inside.iter().map(|&point| (point - center).powf(2.0)).sum::<Vec3>() / count;
        let size_m = (12.0 * variance + grain_m * grain_m).map(f32::sqrt);
        (count > 0.0).then_some(Self { center, size_m, volume_m3: count * grain_m.element_product() })
    }

    /// From 0 to 1, with its centre this far under a surface whose normal is given in the hull's space.
    pub fn wet_share(&self, depth_m: f32, normal: Vec3) -> f32 {
        (0.5 + depth_m / (self.size_m * normal).length()).clamp(0.0, 1.0)
    }
}

/// The whole coordinates in a box of this many cells.
fn grid(cells: UVec3) -> impl Iterator<Item = Vec3> {
    let cell =
        move |i: u32| UVec3::new(i % cells.x, i / cells.x % cells.y, i / (cells.x * cells.y)).as_vec3();
    (0..cells.element_product()).map(cell)
}

/// A round-bilged dinghy, decked over so that it cannot be swamped.
fn boat(half_m: Vec3) -> Option<SharedShape> {
    // From the transom to the stem: z, the beam and the keel's y, as shares of the half size.
    const STATIONS: [[f32; 3]; 5] =
        [[1.0, 0.76, -0.78], [0.2, 1.0, -1.0], [-0.35, 0.85, -1.0], [-0.7, 0.5, -0.85], [-1.0, 0.03, 0.2]];
    // From the gunwale down: the share of the beam, and of the way to the keel.
    const SECTION: [[f32; 2]; 4] = [[1.0, 0.0], [0.9, 0.55], [0.58, 0.88], [0.1, 1.0]];
    let station = |[z, beam, keel]: [f32; 3]| {
        let point = move |[out, down]: [f32; 2], side: f32| {
            Vec3::new(side * out * beam, 1.0 + (keel - 1.0) * down, z)
        };
        SECTION.into_iter().flat_map(move |place| [-1.0, 1.0].map(|side| point(place, side) * half_m))
    };
    SharedShape::convex_hull(&STATIONS.into_iter().flat_map(station).collect::<Vec<Vec3>>())
}
