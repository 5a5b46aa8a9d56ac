//! A user's level or hull, on the GPU.

use glam::UVec2;
use wgpu::{AddressMode, FilterMode};

use crate::plan::Wrap;
use crate::preview::device::Gpu;
use crate::preview::device::pipelines::Raster;
use crate::preview::device::resources::{IndexedMesh, Shape, Texture, UPLOADED};
use crate::scene::asset::{Asset, Chunk, Coat, Picture};
use crate::texture::Image;

pub struct GpuAsset {
    mesh: IndexedMesh,
    pub chunks: Vec<Chunk>,
    /// Each coat's texture and sampler: for the G-buffer, and for shadows.
    coats: Vec<[wgpu::BindGroup; 2]>,
}

impl GpuAsset {
    pub fn new(gpu: &Gpu, asset: &Asset) -> Self {
        let textures: Vec<_> =
            asset.pictures.iter().map(|picture| texture(gpu, picture.image_or_white())).collect();
        let white = texture(gpu, Picture::white());
        let bind = |coat: &Coat| {
            let (texture, sampler) =
                (coat.picture.map_or(&white, |index| &textures[index]), sampler(gpu, coat));
            let resources = [(0, texture.binding()), (1, wgpu::BindingResource::Sampler(&sampler))];
            [Raster::Asset, Raster::AssetShadows]
                .map(|raster| gpu.bind(&gpu.raster(raster).get_bind_group_layout(1), &resources))
        };
        Self {
            mesh: IndexedMesh::new(gpu, &asset.vertices, &asset.indices),
            chunks: asset.chunks.clone(),
            coats: asset.coats.iter().map(bind).collect(),
        }
    }

    /// Draws some of its chunks as the object of that index. The pass has the pipeline of `raster`.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, raster: Raster, chunks: &[&Chunk], object: u32) {
        for run in chunks.chunk_by(|a, b| a.coat == b.coat) {
            pass.set_bind_group(1, &self.coats[run[0].coat][usize::from(raster.is_shadow())], &[]);
            self.mesh.draw(pass, run.iter().map(|chunk| (chunk.indices.clone(), object)));
        }
    }
}

fn texture(gpu: &Gpu, image: &Image) -> Texture {
    let shape = Shape { mips: image.levels().count() as u32, ..UVec2::from(image.size()).into() };
    let texture = gpu.texture("base colour", shape, wgpu::TextureFormat::Rgba8UnormSrgb, UPLOADED);
    image.levels().zip(0..).for_each(|(texels, mip)| gpu.upload(&texture, 0, mip, texels));
    texture
}

fn sampler(gpu: &Gpu, coat: &Coat) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = coat.wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
        Wrap::Mirror => AddressMode::MirrorRepeat,
    });
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if coat.smooth { FilterMode::Linear } else { FilterMode::Nearest },
        min_filter: FilterMode::Linear,
        mipmap_filter: FilterMode::Linear,
        anisotropy_clamp: if coat.smooth && !gpu.is_software() { 8 } else { 1 },
        ..Default::default()
    })
}
