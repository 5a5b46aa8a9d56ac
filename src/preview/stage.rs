//! One scene's models and their textures, on the GPU.

use std::collections::BTreeSet;
use std::ops::Range;

use glam::UVec3;

use super::Gpu;
use super::resources::{IndexedMesh, Shape, Texture, UPLOADED};
use crate::graph::{FloaterShape, SceneName};
use crate::scene::models::materials::{self, Layer};
use crate::scene::models::{Model, cards, floaters};
use crate::scene::scenery::Scenery;
use crate::scene::view::Bounds;
use crate::texture::Image;

/// A neighbourhood of the scenery, as ranges of the stage's indices.
pub struct Chunk {
    pub solid: Range<u32>,
    pub cards: Range<u32>,
    pub bounds: Bounds,
}

/// One scene's models on the GPU.
pub struct Stage {
    pub name: SceneName,
    pub mesh: IndexedMesh,
    pub chunks: Vec<Chunk>,
    pub floaters: FloaterMeshes,
    pub details: Texture,
    pub cards: Option<Texture>,
}

impl Stage {
    pub fn new(gpu: &Gpu, name: SceneName) -> Self {
        let (mut all, mut chunks) = (Model::default(), Vec::new());
        let models = Scenery::of(name).chunks.values();
        let solid_count: u32 = models.clone().map(|model| model.indices.len() as u32).sum();
        for chunk in models {
            let (first, first_card) = (all.indices.len() as u32, all.card_indices.len() as u32);
            all.append(chunk);
            chunks.push(Chunk {
                solid: first..all.indices.len() as u32,
                cards: solid_count + first_card..solid_count + all.card_indices.len() as u32,
                bounds: Bounds::of(chunk.vertices.iter().map(|vertex| vertex.position)),
            });
        }
        let cards = (!all.card_indices.is_empty()).then(|| {
            array_texture(gpu, cards::SIDE, cards::PAINTED.len(), cards::PAINTED.iter().enumerate())
        });
        all.indices.append(&mut all.card_indices);
        let floaters = FloaterMeshes::new(gpu);
        let afloat = floaters.layers.iter().copied().filter(|_| name.has_sea_level());
        let layers = BTreeSet::from_iter(all.layers().chain(afloat));
        let images = layers.into_iter().map(|layer| (layer as usize, layer.image()));
        let details = array_texture(gpu, materials::SIDE as u32, Layer::COUNT, images);
        Self {
            name,
            mesh: IndexedMesh::new(gpu, &all.vertices, &all.indices),
            chunks,
            floaters,
            details,
            cards,
        }
    }
}

pub struct FloaterMeshes {
    mesh: IndexedMesh,
    /// By [`FloaterShape`], and then the boat's lid.
    parts: [Range<u32>; 5],
    layers: Vec<Layer>,
}

impl FloaterMeshes {
    fn new(gpu: &Gpu) -> Self {
        let mut all = Model::default();
        let parts = floaters::all().map(|model| {
            let first = all.indices.len() as u32;
            all.append(&model);
            first..all.indices.len() as u32
        });
        Self {
            mesh: IndexedMesh::new(gpu, &all.vertices, &all.indices),
            parts,
            layers: all.layers().collect(),
        }
    }

    /// Draws each shape as the object of that index.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, floaters: &[(FloaterShape, u32)]) {
        self.mesh
            .draw(pass, floaters.iter().map(|&(shape, object)| (self.parts[shape as usize].clone(), object)));
    }

    pub fn draw_lids(&self, pass: &mut wgpu::RenderPass<'_>, floaters: &[(FloaterShape, u32)]) {
        let boats = floaters.iter().filter(|&&(shape, _)| shape == FloaterShape::Boat);
        self.mesh.draw(pass, boats.map(|&(_, object)| (self.parts[4].clone(), object)));
    }
}

/// Square layers with all their mips. Each image comes with the index of its layer.
fn array_texture<'a>(
    gpu: &Gpu,
    side: u32,
    layers: usize,
    images: impl Iterator<Item = (usize, &'a Image)>,
) -> Texture {
    let size = UVec3::new(side, side, layers as u32);
    let shape = Shape { size, mips: side.ilog2() + 1, view: wgpu::TextureViewDimension::D2Array };
    let texture = gpu.texture("materials", shape, wgpu::TextureFormat::Rgba8Unorm, UPLOADED);
    for (layer, image) in images {
        image.levels().zip(0..).for_each(|(texels, mip)| gpu.upload(&texture, layer as u32, mip, texels));
    }
    texture
}
