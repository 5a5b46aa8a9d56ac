//! The water's triangles on the GPU.

use bytemuck::Pod;
use glam::Vec3;

use crate::preview::device::Gpu;
use crate::preview::device::resources::IndexedMesh;
use crate::scene::files::UserMesh;
use crate::scene::water::mesh::{cover, far_first};
use crate::scene::water::plane::WaterPlane;
use crate::support::cache::{Same, Slot, cached};

/// Which triangles the water is drawn on. With `eye`, they are sorted to be blended from there.
#[derive(Clone, PartialEq)]
pub enum Triangles {
    Plane { plane: Box<WaterPlane>, eye: Option<Vec3> },
    Flat { side_m: f32 },
    Mesh { mesh: Same<UserMesh>, eye: Option<Vec3> },
}

pub struct Meshes<'a> {
    pub triangles: &'a IndexedMesh,
    /// For a wireframe.
    pub edges: Option<&'a IndexedMesh>,
}

#[derive(Default)]
pub struct MeshCache {
    triangles: Slot<Triangles, IndexedMesh>,
    edges: Slot<Triangles, IndexedMesh>,
}

impl MeshCache {
    pub fn get(&mut self, gpu: &Gpu, triangles: &Triangles, with_edges: bool) -> Meshes<'_> {
        let get = |slot, edges| {
            &*cached(slot, triangles.clone(), |_| match triangles {
                Triangles::Plane { plane, eye } => {
                    upload(gpu, &far_first(plane.triangles(), *eye, |vertex| vertex.position), edges)
                }
                Triangles::Flat { side_m } => upload(gpu, &cover(*side_m), edges),
                Triangles::Mesh { mesh, eye } => {
                    upload(gpu, &far_first(mesh.0.triangles.clone(), *eye, |vertex| vertex.position), edges)
                }
            })
        };
        Meshes {
            triangles: get(&mut self.triangles, false),
            edges: with_edges.then_some(&mut self.edges).map(|slot| get(slot, true)),
        }
    }
}

fn upload<V: Pod>(gpu: &Gpu, (vertices, indices): &(Vec<V>, Vec<u32>), edges: bool) -> IndexedMesh {
    if !edges {
        return IndexedMesh::new(gpu, vertices, indices);
    }
    let sides = indices
        .as_chunks::<3>()
        .0
        .iter()
        .flat_map(|corners| [0, 1, 2].map(|side| [corners[side], corners[(side + 1) % 3]]));
    let mut lines: Vec<_> = sides.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    lines.sort_unstable();
    lines.dedup();
    IndexedMesh::new(gpu, vertices, lines.as_flattened())
}
