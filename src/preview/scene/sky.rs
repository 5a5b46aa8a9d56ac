//! The sky as textures: a sharp dome for the backdrop, and a cube with blurred mips for graphs.

use std::f32::consts::TAU;

use encase::ShaderType;
use glam::{UVec2, UVec3, Vec3};
use wgpu::{BindingResource, TextureFormat, TextureViewDimension};

use crate::graph::Sky;
use crate::preview::device::Gpu;
use crate::preview::device::pipelines::{Kernel, Sampler};
use crate::preview::device::resources::{COMPUTED, HDR_FORMAT, Shape, Texture, UPLOADED};
use crate::scene::sky::atmosphere::{Lighting, fog_per_m};
use crate::scene::sky::clouds::{BILLOW_SIDE, BILLOWS, WEATHER, WEATHER_SIDE};
use crate::scene::sky::panorama::Panorama;
use crate::scene::sky::{SkyMap, half_floats};
use crate::scene::view::View;

/// The dome is baked one slice of the horizon at a time, as each comes into view.
const SECTORS: u32 = u32::BITS;

#[derive(Clone, Copy, ShaderType)]
struct BakeUniform {
    towards_light: Vec3,
    cloud_cover: f32,
    light_color: Vec3,
    panorama_turn: f32,
    ambient_color: Vec3,
    first_column: u32,
    fog_per_m: f32,
}

struct Clouds {
    weather: Texture,
    billows: Texture,
    dome: Texture,
    baked_sectors: u32,
}

pub struct BakedSky {
    pub lighting: Lighting,
    pub cube: Texture,
    /// The cloudless dome, or the panorama.
    source: Texture,
    /// `None` for a panorama.
    clouds: Option<Clouds>,
    uniform: BakeUniform,
    cube_is_baked: bool,
}

impl Clouds {
    fn new(gpu: &Gpu, dome_width: u32) -> Self {
        let weather = gpu.texture("weather", UVec2::splat(WEATHER_SIDE), TextureFormat::Rg16Float, UPLOADED);
        gpu.upload(&weather, 0, 0, bytemuck::cast_slice(&WEATHER));
        let volume = Shape { size: UVec3::splat(BILLOW_SIDE), mips: 1, view: TextureViewDimension::D3 };
        let billows = gpu.texture("billows", volume, TextureFormat::R8Unorm, UPLOADED);
        gpu.upload(&billows, 0, 0, &BILLOWS);
        let dome = gpu.texture("dome", UVec2::new(dome_width, dome_width / 8), HDR_FORMAT, COMPUTED);
        Self { weather, billows, dome, baked_sectors: 0 }
    }
}

/// How wide a dome a picture of this height deserves.
pub fn dome_width(picture_height: u32) -> u32 {
    (4 * picture_height).next_power_of_two().clamp(512, 4096)
}

impl BakedSky {
    pub fn new(gpu: &Gpu, sky: &Sky, panorama: Option<&Panorama>, dome_width: u32) -> Self {
        let SkyMap { lighting, size, texels, is_panorama } = SkyMap::new(sky, panorama);
        let source = gpu.texture("sky", size, HDR_FORMAT, UPLOADED);
        gpu.upload(&source, 0, 0, bytemuck::cast_slice(&half_floats(texels.iter().copied())));
        let clouds = (!is_panorama).then(|| Clouds::new(gpu, dome_width));
        let uniform = BakeUniform {
            towards_light: lighting.towards_light,
            cloud_cover: sky.clouds,
            light_color: lighting.cloud_light_color,
            panorama_turn: sky.turn_deg / 360.0,
            ambient_color: lighting.ambient_color,
            first_column: 0,
            fog_per_m: fog_per_m(sky),
        };
        // The cube is the same at every picture size, so that a mip always means the same blur.
        let shape = Shape { size: UVec3::new(256, 256, 6), mips: 7, view: TextureViewDimension::Cube };
        let cube = gpu.texture("sky cube", shape, HDR_FORMAT, COMPUTED);
        Self { lighting, cube, source, clouds, uniform, cube_is_baked: false }
    }

    /// What the backdrop samples: the dome, or the panorama.
    pub fn backdrop(&self) -> &Texture {
        self.clouds.as_ref().map_or(&self.source, |clouds| &clouds.dome)
    }

    pub fn panorama_turn(&self) -> Option<f32> {
        self.clouds.is_none().then_some(self.uniform.panorama_turn)
    }

    fn inputs<'a>(&'a self, gpu: &'a Gpu, uniform: &'a wgpu::Buffer) -> Vec<(u32, BindingResource<'a>)> {
        let mut inputs = vec![
            (0, uniform.as_entire_binding()),
            (1, self.source.binding()),
            (2, gpu.sampler(Sampler::Dome)),
        ];
        if let Some(Clouds { weather, billows, .. }) = &self.clouds {
            inputs.extend([
                (3, weather.binding()),
                (4, billows.binding()),
                (5, gpu.sampler(Sampler::Repeat)),
            ]);
        }
        inputs
    }

    fn bake_cube(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        let level = |base_mip_level, dimension| {
            self.cube.raw.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        let uniform = gpu.uniform(self.uniform);
        for mip in 0..self.cube.raw.mip_level_count() {
            let faces = level(mip, TextureViewDimension::D2Array);
            let sharper = level(mip.saturating_sub(1), TextureViewDimension::Cube);
            let (kernel, mut resources) = match (mip, &self.clouds) {
                (0, Some(_)) => (Kernel::SkyCube, self.inputs(gpu, &uniform)),
                (0, None) => (Kernel::PanoramaCube, self.inputs(gpu, &uniform)),
                _ => (
                    Kernel::BlurCube,
                    vec![(2, gpu.sampler(Sampler::Dome)), (8, BindingResource::TextureView(&sharper))],
                ),
            };
            resources.push((7, BindingResource::TextureView(&faces)));
            gpu.dispatch(encoder, gpu.kernel(kernel), (self.cube.size() >> mip).extend(6), &resources);
        }
    }

    /// Bakes the cube if need be, and whatever part of the dome `view` shows for the first time.
    pub fn reveal(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, view: &View) {
        if !std::mem::replace(&mut self.cube_is_baked, true) {
            self.bake_cube(gpu, encoder);
        }
        let Some(clouds) = &mut self.clouds else { return };
        let missing = visible_sectors(view) & !clouds.baked_sectors;
        clouds.baked_sectors |= missing;
        let sector_size = clouds.dome.size() / UVec2::new(SECTORS, 1);
        for sector in (0..SECTORS).filter(|sector| missing >> sector & 1 == 1) {
            let uniform = gpu.uniform(BakeUniform { first_column: sector * sector_size.x, ..self.uniform });
            let mut resources = self.inputs(gpu, &uniform);
            resources.push((6, self.backdrop().binding()));
            gpu.dispatch(encoder, gpu.kernel(Kernel::SkyDome), sector_size.extend(1), &resources);
        }
    }
}

/// One bit for each sector of the dome that the view's rays reach, or nearly.
fn visible_sectors(view: &View) -> u32 {
    const STEPS: u32 = 16;
    let sectors_of = |index: u32| {
        let uv = UVec2::new(index % (STEPS + 1), index / (STEPS + 1)).as_vec2() / STEPS as f32;
        let ray = view.ray(uv).direction;
        let sector = ((ray.x.atan2(-ray.z) / TAU + 0.5) * SECTORS as f32) as u32;
        match ray.y {
            // Near the poles, neighbouring rays lie many sectors apart.
            y if y.abs() > 0.9 => u32::MAX,
            _ => 0b111_u32.rotate_left(sector).rotate_right(1),
        }
    };
    (0..(STEPS + 1).pow(2)).map(sectors_of).fold(0, |all, some| all | some)
}
