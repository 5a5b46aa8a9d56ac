//! One scene's models and their textures, on the GPU.

use glam::{UVec3, Vec3};

use crate::graph::FloaterShape;
use crate::preview::device::Gpu;
use crate::preview::device::resources::{IndexedMesh, Shape, Texture, UPLOADED};
use crate::scene::models::materials::{self, Layer};
use crate::scene::models::{Batch, Part, cards, floaters};
use crate::scene::scenery::Scenery;
use crate::texture::Image;

pub struct GpuScenery {
    pub mesh: IndexedMesh,
    /// The neighbourhoods of the scenery.
    pub chunks: Vec<Part>,
    floaters: IndexedMesh,
    pub details: Texture,
    pub cards: Option<Texture>,
    pub ground_color: Vec3,
    pub has_sea_level: bool,
}

impl GpuScenery {
    pub fn new(gpu: &Gpu, scenery: &Scenery, has_sea_level: bool) -> Self {
        let batch = Batch::new(scenery.chunks.values());
        let layers =
            if has_sea_level { &batch.layers | &floaters::BATCH.layers } else { batch.layers.clone() };
        let details = layers.into_iter().map(|layer| (layer as usize, layer.image()));
        let cards =
            || array_texture(gpu, cards::SIDE, cards::PAINTED.len(), cards::PAINTED.iter().enumerate());
        Self {
            mesh: IndexedMesh::new(gpu, &batch.vertices, &batch.indices),
            floaters: IndexedMesh::new(gpu, &floaters::BATCH.vertices, &floaters::BATCH.indices),
            details: array_texture(gpu, materials::SIDE as u32, Layer::COUNT, details),
            cards: batch.has_cards().then(cards),
            chunks: batch.parts,
            ground_color: scenery.ground_color,
            has_sea_level,
        }
    }

    /// Draws each shape as the object of that index.
    pub fn draw_floaters(&self, pass: &mut wgpu::RenderPass<'_>, placed: &[(FloaterShape, u32)]) {
        let parts = &floaters::BATCH.parts;
        self.floaters.draw(
            pass,
            placed.iter().filter_map(|(shape, object)| Some((parts[shape.index()?].solid.clone(), *object))),
        );
    }

    pub fn draw_lids(&self, pass: &mut wgpu::RenderPass<'_>, placed: &[(FloaterShape, u32)]) {
        let lid = &floaters::BATCH.parts[floaters::BOAT_LID].solid;
        let boats = placed.iter().filter(|(shape, _)| *shape == FloaterShape::Boat);
        self.floaters.draw(pass, boats.map(|&(_, object)| (lid.clone(), object)));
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
