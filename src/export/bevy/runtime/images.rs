//! The graph's textures, grids and sky, as assets.

use bevy::asset::RenderAssetUsages;
use bevy::image::{CompressedImageFormats, ImageSampler, ImageType, TextureError};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::*;

use super::graph::{PLAN, SKY};
use super::plan::{Resource, Texels};
use super::surface::HeightMap;

pub(super) const GRID_FORMAT: TextureFormat = TextureFormat::Rgba32Float;

/// What all waters share.
#[derive(Resource)]
pub(super) struct Images {
    pub sky: Handle<Image>,
    textures: HashMap<u32, Handle<Image>>,
}

impl Images {
    /// By binding: the shared textures, and one water's own bed and new grids.
    pub fn for_water(
        &self,
        bed: Option<&HeightMap>,
        assets: &mut Assets<Image>,
    ) -> HashMap<u32, Handle<Image>> {
        let mut images = self.textures.clone();
        if let Some((bed, bindings)) = bed.zip(PLAN.bed_bindings) {
            let (size, placement) = (bed.placement().size.into(), bed.placement().texels());
            let maps = [
                (size, TextureFormat::R32Float, bed.heights_m()),
                ([2, 1], TextureFormat::Rgba32Float, placement.as_flattened()),
            ];
            for (binding, (size, format, floats)) in bindings.into_iter().zip(maps) {
                let mut image = blank(size, format, 1);
                image.data = Some(floats.iter().flat_map(|x| x.to_le_bytes()).collect());
                images.insert(binding, assets.add(image));
            }
        }
        for (binding, resource) in PLAN.bindings {
            if let Resource::Grid { size, .. } = *resource {
                let mut grid = blank(size, GRID_FORMAT, 1);
                grid.texture_descriptor.usage |= TextureUsages::RENDER_ATTACHMENT;
                images.insert(*binding, assets.add(grid));
            }
        }
        images
    }
}

pub(super) fn load(mut commands: Commands, mut assets: ResMut<Assets<Image>>) -> Result {
    let mut textures = HashMap::new();
    for (binding, resource) in PLAN.bindings {
        if let Resource::Texture {
            size,
            format,
            mip_count,
            texels,
        } = resource
        {
            let mut image = blank(*size, *format, *mip_count);
            image.data = match texels {
                Texels::Floats(bytes) => Some(bytes.to_vec()),
                Texels::Png(file) => decode(file)?.data,
            };
            image.asset_usage = RenderAssetUsages::RENDER_WORLD;
            textures.insert(*binding, assets.add(image));
        }
    }
    commands.insert_resource(Images {
        sky: assets.add(sky()),
        textures,
    });
    Ok(())
}

fn blank([width, height]: [u32; 2], format: TextureFormat, mip_count: u32) -> Image {
    let size = Extent3d {
        width,
        height,
        ..default()
    };
    let mut image = Image::new_uninit(size, TextureDimension::D2, format, default());
    image.texture_descriptor.mip_level_count = mip_count;
    image
}

fn decode(png: &[u8]) -> Result<Image, TextureError> {
    let (kind, compressed) = (ImageType::Extension("png"), CompressedImageFormats::NONE);
    Image::from_buffer(png, kind, compressed, false, default(), default())
}

fn sky() -> Image {
    let mut image = blank(
        [SKY.side; 2],
        TextureFormat::Rgb9e5Ufloat,
        SKY.side.ilog2() - 1,
    );
    image.data = Some(SKY.texels.to_vec());
    image.sampler = ImageSampler::linear();
    image.texture_descriptor.size.depth_or_array_layers = 6;
    image.texture_view_descriptor = Some(TextureViewDescriptor {
        dimension: Some(TextureViewDimension::Cube),
        ..default()
    });
    image
}
