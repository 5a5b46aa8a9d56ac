//! Gathers placed meshes into an [`Asset`].

use std::sync::OnceLock;

use glam::{Vec3, Vec4};

use super::solids::{Placed, cluster};
use super::{Asset, AssetVertex, Chunk, Coat, Picture};
use crate::scene::vertex::MeshVertex;
use crate::scene::view::Bounds;

const CHUNK_TRIANGLES: usize = 4096;
/// Without normals, a corner is smooth unless its face leans further than this from those round it: 30 degrees.
const SMOOTH_COSINE: f32 = 0.866;

#[derive(Default)]
pub struct Builder {
    vertices: Vec<AssetVertex>,
    coated: Vec<(Coat, Vec<Placed<[u32; 3]>>)>,
}

impl Builder {
    /// So that they fit the smallest buffer limit of any adapter, 256 MiB.
    pub const MAX_VERTICES: usize = 8_000_000;

    /// `factor` multiplies the vertices' colours. Where alpha is then below `cutoff`, there is a hole.
    pub fn add(
        &mut self,
        vertices: &[MeshVertex],
        triangles: &[[u32; 3]],
        coat: Coat,
        factor: Vec4,
        cutoff: f32,
    ) {
        let packed = |vertex: &MeshVertex, normal: Vec3| AssetVertex {
            position: vertex.position,
            normal_and_cutoff: (normal.extend(cutoff) * 127.0).round().to_array().map(|value| value as i8),
            color: (Vec4::from(vertex.color) * factor * f32::from(u16::MAX) + 0.5)
                .to_array()
                .map(|value| value as u16),
            uv: if vertex.uv.is_finite() { vertex.uv } else { glam::Vec2::ZERO },
        };
        let positions = |corners: &[u32; 3]| corners.map(|corner| vertices[corner as usize].position);
        let facing = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a);
        let mut normals: Vec<Vec3> = vertices.iter().map(|vertex| vertex.normal).collect();
        let lacks_normal = |corner: &u32| vertices[*corner as usize].normal == Vec3::ZERO;
        for corners in triangles {
            for corner in corners.iter().filter(|corner| lacks_normal(corner)) {
                normals[*corner as usize] += facing(positions(corners));
            }
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());

        let first = self.vertices.len() as u32;
        self.vertices.extend(vertices.iter().zip(&normals).map(|(vertex, &normal)| packed(vertex, normal)));
        let index = self.coated.iter().rposition(|(other, _)| *other == coat).unwrap_or_else(|| {
            self.coated.push((coat, Vec::new()));
            self.coated.len() - 1
        });
        let is_seen =
            |corner: &u32| cutoff == 0.0 || vertices[*corner as usize].color[3] * factor.w >= cutoff;
        for corners in triangles.iter().filter(|corners| corners.iter().any(is_seen)) {
            let [a, b, c] = positions(corners);
            let own = |corner: u32| {
                let face = lacks_normal(&corner).then(|| facing([a, b, c]).try_normalize()).flatten();
                match face.filter(|face| face.dot(normals[corner as usize]) < SMOOTH_COSINE) {
                    Some(face) if self.vertices.len() < Self::MAX_VERTICES => {
                        self.vertices.push(packed(&vertices[corner as usize], face));
                        self.vertices.len() as u32 - 1
                    }
                    _ => first + corner,
                }
            };
            let corners = corners.map(own);
            self.coated[index].1.push((a + b + c, corners));
        }
    }

    pub fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    /// `None` if nothing of it can be seen.
    pub fn finish(self, mut pictures: Vec<Picture>) -> Option<Asset> {
        let Self { vertices, coated } = self;
        let (mut indices, mut chunks, mut coats) = (Vec::new(), Vec::new(), Vec::new());
        for (coat, mut triangles) in coated.into_iter().filter(|(_, triangles)| !triangles.is_empty()) {
            cluster(&mut triangles, CHUNK_TRIANGLES, &mut |run| {
                // Back in the order of their vertices, which a GPU then shades about once each.
                let mut run: Vec<[u32; 3]> = run.iter().map(|(_, corners)| *corners).collect();
                run.sort_unstable();
                let (start, run) = (indices.len() as u32, run.into_flattened());
                let bounds = Bounds::of(run.iter().map(|&index| vertices[index as usize].position));
                indices.extend(run);
                chunks.push(Chunk { indices: start..indices.len() as u32, coat: coats.len(), bounds });
            });
            coats.push(coat);
        }
        Picture::share_memory(&mut pictures);
        let bounds = chunks.iter().map(|chunk| chunk.bounds).reduce(Bounds::with)?;
        Some(Asset { vertices, indices, chunks, coats, pictures, bounds, solids: OnceLock::new() })
    }
}
