use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::at_point::{self, Frame, SurfaceParticle};
use super::mesh_bytes::{COLUMNS, TRIANGLES, VERTICES};
use super::mesh_search::{Attributes, DVec2, Hunt, Mat3, WaterMesh};
use super::rays::DVec3;
use super::{Affine3A, Vec2, Vec3};

/// How many turned or stretched copies of the mesh are kept.
const MOST_COPIES: usize = 16;

static MESH: LazyLock<Arc<WaterMesh>> = LazyLock::new(|| {
    let vertex = |bytes: &[u8]| {
        let mut vertex = Attributes::default();
        for (&column, &bytes) in COLUMNS.iter().zip(bytes.as_chunks().0) {
            vertex[column] = f32::from_le_bytes(bytes);
        }
        vertex
    };
    let indices: Vec<u32> = TRIANGLES.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
    Arc::new(WaterMesh::from_attributes(VERTICES.chunks(4 * COLUMNS.len()).map(vertex).collect(), &indices))
});

/// The vertices, and the corners of each triangle.
pub fn mesh() -> Option<(&'static [Attributes], &'static [[u32; 3]])> {
    Some(MESH.indexed())
}

/// The mesh with its vertices turned and stretched, as the shader would have them.
fn copy(axes: Mat3) -> Arc<WaterMesh> {
    static COPIES: Mutex<Vec<(Mat3, Arc<WaterMesh>)>> = Mutex::new(Vec::new());
    let mut copies = COPIES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, known)) = copies.iter().find(|known| known.0 == axes) {
        return Arc::clone(known);
    }
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = axes;
    let for_normals = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let vertex = |&(mut vertex): &Attributes| {
        for (column, matrix) in [(0, axes), (3, for_normals), (8, axes), (11, axes)] {
            (matrix * Vec3::from_slice(&vertex[column..])).write_to_slice(&mut vertex[column..]);
        }
        Vec3::from_slice(&vertex[3..]).normalize_or_zero().write_to_slice(&mut vertex[3..]);
        vertex
    };
    let (vertices, triangles) = MESH.indexed();
    let mesh = Arc::new(WaterMesh::from_attributes(vertices.iter().map(vertex).collect(), triangles.as_flattened()));
    copies.insert(0, (axes, Arc::clone(&mesh)));
    copies.truncate(MOST_COPIES);
    mesh
}

/// Finds particles.
#[derive(Clone, Debug)]
pub struct Placement {
    pub mesh: Arc<WaterMesh>,
    /// Where the mesh's origin is.
    pub shift: Vec3,
}

/// One that is being tried, or was found. The generated functions read it.
#[derive(Clone, Copy)]
pub struct Particle<'a> {
    placement: &'a Placement,
    hunt: Hunt,
    target: Vec2,
    depth_m: f32,
}

impl Placement {
    pub fn new(world_from_model: Affine3A) -> Self {
        let axes = Mat3::from(world_from_model.matrix3);
        let mesh = if axes == Mat3::IDENTITY { Arc::clone(&MESH) } else { copy(axes) };
        Self { mesh, shift: world_from_model.translation.into() }
    }

    pub fn there(&self, frame: &Frame, xz: Vec2) -> Option<Particle<'_>> {
        let mut particle = self.particle(Hunt::new(&self.mesh, self.on_mesh(xz), at_point::SWAYS), xz);
        while particle.hunt.goes_on() {
            let found = at_point::surface_search(frame, &particle);
            let offset = Vec3::new(found.offset_x, found.offset_y, found.offset_z);
            particle.hunt.step(&self.mesh, Vec2::new(found.step_x, found.step_z), found.goes_on, offset);
        }
        particle.hunt.has_found().then_some(particle)
    }

    pub fn resting(&self, xz: Vec2) -> Option<Particle<'_>> {
        let place = self.mesh.over(self.on_mesh(xz), f64::INFINITY)?;
        Some(self.particle(Hunt::ended(Some(place)), xz))
    }

    pub fn particle(&self, hunt: Hunt, target: Vec2) -> Particle<'_> {
        Particle { placement: self, hunt, target, depth_m: 0.0 }
    }

    /// The particle that rests at these weights of a triangle's second and third corners.
    pub fn placed(&self, corners: [u32; 3], weights: DVec2) -> Particle<'_> {
        self.particle(Hunt::ended(Some(self.mesh.place(corners, weights))), Vec2::ZERO)
    }

    pub fn mesh_shift(&self) -> DVec3 {
        self.shift.into()
    }

    pub fn heights_m(&self) -> [f32; 2] {
        self.mesh.bounds().map(|corner| corner.y)
    }

    pub fn vertices(&self) -> Option<&[Attributes]> {
        Some(self.mesh.indexed().0)
    }

    pub fn triangles(&self, is_wanted: &dyn Fn([Vec3; 2]) -> bool, list: &mut dyn FnMut([u32; 3])) {
        self.mesh.list_within(is_wanted, list);
    }

    fn on_mesh(&self, xz: Vec2) -> DVec2 {
        xz.as_dvec2() - Vec2::new(self.shift.x, self.shift.z).as_dvec2()
    }
}

impl Particle<'_> {
    pub fn rest_xz(&self) -> Vec2 {
        Vec2::new(self.rest(0), self.rest(2))
    }

    pub fn height(&self, frame: &Frame) -> f32 {
        at_point::surface_height(frame, self)
    }

    pub fn motion(&self, frame: &Frame) -> SurfaceParticle {
        at_point::surface_particle(frame, self)
    }

    pub fn offset(&self, frame: &Frame) -> Vec3 {
        let offset = at_point::surface_offset(frame, self);
        Vec3::new(offset.x, offset.y, offset.z)
    }

    pub fn current(&self, frame: &Frame) -> Vec3 {
        let current = at_point::surface_current(frame, self);
        Vec3::new(current.x, current.y, current.z)
    }

    pub fn velocity_below(&self, frame: &Frame, depth_m: f32) -> Vec3 {
        let velocity = at_point::surface_velocity_below(frame, &Self { depth_m, ..*self });
        Vec3::new(velocity.x, velocity.y, velocity.z)
    }

    pub fn rest(&self, axis: usize) -> f32 {
        (self.hunt.place.position[axis] + f64::from(self.placement.shift[axis])) as f32
    }

    pub fn attribute(&self, column: usize) -> f32 {
        self.placement.mesh.attribute(&self.hunt.place, column)
    }

    pub fn rate(&self, way: usize, column: usize) -> f32 {
        self.placement.mesh.rate(&self.hunt.place, way, column)
    }

    pub fn target(&self, axis: usize) -> f32 {
        self.target[axis]
    }

    pub fn last_step(&self, way: usize) -> f32 {
        self.hunt.last_step(way)
    }

    pub fn depth_m(&self) -> f32 {
        self.depth_m
    }
}
