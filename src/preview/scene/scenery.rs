//! One scene's models and their textures, on the GPU.

use std::sync::Arc;

use glam::{UVec3, Vec3};

use super::asset::GpuAsset;
use crate::graph::{FloaterShape, SceneName};
use crate::preview::device::Gpu;
use crate::preview::device::resources::{IndexedMesh, Shape, Texture, UPLOADED};
use crate::scene::asset::Asset;
use crate::scene::models::materials::{self, Layer};
use crate::scene::models::{Batch, Look, Model, Part, cards, floaters};
use crate::scene::scenery::Scenery;
use crate::texture::Image;

pub struct GpuScenery {
    pub mesh: IndexedMesh,
    /// The neighbourhoods of the scenery.
    pub chunks: Vec<Part>,
    pub level: Option<GpuAsset>,
    floaters: IndexedMesh,
    hulls: Vec<GpuHull>,
    pub details: Texture,
    pub cards: Option<Texture>,
    pub ground_color: Vec3,
    pub has_sea_level: bool,
}

struct GpuHull {
    made_for: Arc<Asset>,
    model: GpuAsset,
    lid: IndexedMesh,
}

impl GpuScenery {
    pub fn new(gpu: &Gpu, scenery: &Scenery, name: SceneName) -> Self {
        let batch = Batch::new(scenery.chunks.values());
        let layers = match name {
            SceneName::Flat => batch.layers.clone(),
            _ => &batch.layers | &floaters::BATCH.layers,
        };
        let details = layers.into_iter().map(|layer| (layer as usize, layer.image()));
        let cards =
            || array_texture(gpu, cards::SIDE, cards::PAINTED.len(), cards::PAINTED.iter().enumerate());
        Self {
            mesh: IndexedMesh::new(gpu, &batch.vertices, &batch.indices),
            level: scenery.level.as_ref().map(|level| GpuAsset::new(gpu, level)),
            floaters: IndexedMesh::new(gpu, &floaters::BATCH.vertices, &floaters::BATCH.indices),
            hulls: Vec::new(),
            details: array_texture(gpu, materials::SIDE as u32, Layer::COUNT, details),
            cards: batch.has_cards().then(cards),
            chunks: batch.parts,
            ground_color: scenery.ground_color,
            has_sea_level: name.has_sea_level(),
        }
    }

    /// Uploads the hulls that are new among `looks`, and lets go of those that are gone.
    pub fn keep_hulls<'a>(&mut self, gpu: &Gpu, looks: impl Iterator<Item = &'a Look>) {
        let mut before = std::mem::take(&mut self.hulls);
        for look in looks {
            let Look::Asset { model, lid } = look else { continue };
            self.hulls.extend(before.extract_if(.., |hull| Arc::ptr_eq(&hull.made_for, model)));
            if self.hull(look).is_none() {
                let lid = Model::lid(lid);
                let lid = IndexedMesh::new(gpu, &lid.vertices, &lid.indices);
                self.hulls.push(GpuHull {
                    made_for: Arc::clone(model),
                    model: GpuAsset::new(gpu, model),
                    lid,
                });
            }
        }
    }

    fn hull(&self, look: &Look) -> Option<&GpuHull> {
        let Look::Asset { model, .. } = look else { return None };
        self.hulls.iter().find(|hull| Arc::ptr_eq(&hull.made_for, model))
    }

    /// The user's own among `placed`, each with its object's index.
    pub fn hulls(&self, placed: &[(Look, u32)]) -> impl Iterator<Item = (&GpuAsset, u32)> {
        placed.iter().filter_map(|(look, object)| Some((&self.hull(look)?.model, *object)))
    }

    /// Draws each of our shapes as the object of that index.
    pub fn draw_floaters(&self, pass: &mut wgpu::RenderPass<'_>, placed: &[(Look, u32)]) {
        let part = |(look, object): &(Look, u32)| match look {
            Look::Ours(shape) => Some((floaters::BATCH.parts[shape.index()?].solid.clone(), *object)),
            Look::Asset { .. } => None,
        };
        self.floaters.draw(pass, placed.iter().filter_map(part));
    }

    pub fn draw_lids(&self, pass: &mut wgpu::RenderPass<'_>, placed: &[(Look, u32)]) {
        for (look, object) in placed {
            if let Some(GpuHull { lid, .. }) = self.hull(look) {
                lid.draw(pass, [(lid.indices(), *object)]);
            } else if matches!(look, Look::Ours(FloaterShape::Boat)) {
                self.floaters
                    .draw(pass, [(floaters::BATCH.parts[floaters::BOAT_LID].solid.clone(), *object)]);
            }
        }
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
