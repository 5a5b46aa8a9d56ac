//! A user's model, ready to be drawn: a level, or a floater's hull.

mod builder;
mod picture;
mod solids;

use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

pub(crate) use builder::Builder;
pub use picture::Picture;
pub use solids::Solids;

use super::view::Bounds;
use crate::plan::Wrap;
use crate::support::parallel;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct AssetVertex {
    pub position: Vec3,
    /// Where alpha is below the cutoff, the surface has a hole.
    normal_and_cutoff: [i8; 4],
    /// Linear, with the material's factor in it.
    color: [u16; 4],
    uv: Vec2,
}

impl AssetVertex {
    pub fn color(&self) -> Vec4 {
        Vec4::from(self.color.map(f32::from)) / f32::from(u16::MAX)
    }

    fn cutoff(&self) -> f32 {
        f32::from(self.normal_and_cutoff[3]) / 127.0
    }
}

/// How a base colour texture lies on triangles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Coat {
    /// One of [`Asset::pictures`].
    pub picture: Option<usize>,
    /// Along u and v.
    pub wrap: [Wrap; 2],
    /// Whether texels are blended, rather than shown as squares.
    pub smooth: bool,
}

impl Coat {
    pub const BARE: Self = Self { picture: None, wrap: [Wrap::Repeat; 2], smooth: true };
}

/// Triangles that lie near each other and share a coat, which are culled as one.
#[derive(Clone)]
pub struct Chunk {
    pub indices: Range<u32>,
    /// One of [`Asset::coats`].
    pub coat: usize,
    pub bounds: Bounds,
}

/// All of a glTF file's scene, at its own scale and origin.
pub struct Asset {
    pub vertices: Vec<AssetVertex>,
    pub indices: Vec<u32>,
    /// In the order of their coats.
    pub chunks: Vec<Chunk>,
    pub coats: Vec<Coat>,
    pub pictures: Vec<Picture>,
    pub bounds: Bounds,
    solids: OnceLock<Solids>,
}

impl Asset {
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.indices.as_chunks().0.iter().map(|corners| self.corners(corners).map(|vertex| vertex.position))
    }

    fn corners(&self, indices: &[u32; 3]) -> [&AssetVertex; 3] {
        indices.map(|index| &self.vertices[index as usize])
    }

    /// The triangles that have no holes, as foliage and fences do.
    pub fn solids(&self) -> &Solids {
        self.solids.get_or_init(|| {
            let of_chunk = |Chunk { indices, coat, .. }: &Chunk| {
                let (coat, indices) = (self.coats[*coat], indices.start as usize..indices.end as usize);
                let triangles =
                    self.indices[indices].as_chunks().0.iter().map(|indices| self.corners(indices));
                triangles.filter(move |corners| !self.has_holes(corners, coat))
            };
            let triangles = self.chunks.iter().flat_map(of_chunk);
            Solids::new(triangles.map(|corners| corners.map(|vertex| vertex.position)).collect())
        })
    }

    /// Tried at a few points of each triangle, since ground and leaves often share a texture.
    fn has_holes(&self, corners: &[&AssetVertex; 3], coat: Coat) -> bool {
        const WEIGHTS: [[f32; 3]; 4] =
            [[0.9, 0.05, 0.05], [0.47, 0.47, 0.06], [0.6, 0.2, 0.2], [0.4, 0.3, 0.3]];
        let cutoff = corners[0].cutoff();
        let alpha = |weights: [f32; 3], turn: usize| {
            let shares = || (0..3).map(|corner| (corners[(corner + turn) % 3], weights[corner]));
            let uv = shares().map(|(vertex, share)| vertex.uv * share).sum();
            shares().map(|(vertex, share)| vertex.color().w * share).sum::<f32>()
                * coat.picture.map_or(1.0, |picture| self.pictures[picture].alpha(uv, coat.wrap))
        };
        cutoff > 0.0 && WEIGHTS.iter().any(|&weights| (0..3).any(|turn| alpha(weights, turn) + 1e-4 < cutoff))
    }

    /// Decodes the pictures, and says why any cannot be. What those cover is drawn in its plain colour.
    pub fn warnings(&self) -> Vec<String> {
        let fault = |index: u32| self.pictures[index as usize].image().err().map(str::to_owned);
        parallel::flat_map(self.pictures.len() as u32, 1, fault)
    }
}
