//! The passes after the water: bloom, tone mapping, anti-aliasing and dither.

use encase::ShaderType;
use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use super::device::Gpu;
use super::device::pipelines::{Kernel, Sampler};
use super::device::resources::{COMPUTED, HDR_FORMAT, Texture, UPLOADED};

const BLOOM_LEVELS: usize = 4;

#[derive(Clone, Copy, Default, ShaderType)]
struct PostUniform {
    exposure: f32,
    sample_weight: f32,
    smooth_edges: u32,
    checkerboard: u32,
    premultiply: u32,
}

pub struct Post {
    /// What is brighter than white, from a quarter of the picture's size down.
    bright: [Texture; BLOOM_LEVELS],
    /// Each level of `bright` but the last, with all smaller ones blurred into it.
    glow: [Texture; BLOOM_LEVELS - 1],
    /// The running average of the samples; the two take turns.
    graded: [Texture; 2],
    /// sRGB formats cannot be written by a compute pass, so the bytes are made here and copied.
    encoded: Texture,
    pub picture: Texture,
}

impl Post {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        let level = |index: usize| gpu.texture("bloom", size >> (index as u32 + 2), HDR_FORMAT, COMPUTED);
        Self {
            bright: std::array::from_fn(level),
            glow: std::array::from_fn(level),
            graded: std::array::from_fn(|_| gpu.texture("graded", size, HDR_FORMAT, COMPUTED)),
            encoded: gpu.texture(
                "encoded",
                size,
                TextureFormat::Rgba8Unorm,
                COMPUTED | TextureUsages::COPY_SRC,
            ),
            picture: gpu.texture(
                "picture",
                size,
                TextureFormat::Rgba8UnormSrgb,
                UPLOADED | TextureUsages::COPY_SRC,
            ),
        }
    }

    /// Tone maps `hdr` and averages it with the `sample` pictures before it.
    pub fn add_sample(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        hdr: &Texture,
        exposure: f32,
        sample: u32,
    ) {
        let uniform = gpu.uniform(PostUniform {
            exposure,
            sample_weight: 1.0 / (sample + 1) as f32,
            ..Default::default()
        });
        let settings = (0, uniform.as_entire_binding());
        let mut run = |kernel, source: &Texture, result: &Texture, more: &[_]| {
            let common = [(1, source.binding()), (2, gpu.sampler(Sampler::Clamp)), (5, result.binding())];
            gpu.dispatch(encoder, gpu.kernel(kernel), result.size().extend(1), &[&common, more].concat());
        };
        run(Kernel::BloomExtract, hdr, &self.bright[0], std::slice::from_ref(&settings));
        for pair in self.bright.windows(2) {
            run(Kernel::BloomDown, &pair[0], &pair[1], &[]);
        }
        let mut smaller = &self.bright[BLOOM_LEVELS - 1];
        for (bright, glow) in self.bright.iter().zip(&self.glow).rev() {
            run(Kernel::BloomUp, bright, glow, &[(3, smaller.binding())]);
            smaller = glow;
        }
        let [result, earlier] = [sample, sample + 1].map(|turn| &self.graded[turn as usize % 2]);
        run(Kernel::Grade, hdr, result, &[settings, (3, smaller.binding()), (4, earlier.binding())]);
    }

    /// Makes the picture from the `samples` added. Too few to smooth edges by themselves are helped by a filter.
    pub fn finish(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, samples: u32) {
        let uniform = PostUniform { smooth_edges: (samples < 4).into(), ..Default::default() };
        let source = &self.graded[(samples as usize + 1) % 2];
        self.encode(gpu, encoder, Kernel::Finish, uniform, source);
    }

    /// Makes the picture from a graph's colour as it is.
    pub fn finish_flat(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        color: &Texture,
        checkerboard: bool,
    ) {
        let uniform = PostUniform { checkerboard: checkerboard.into(), ..Default::default() };
        self.encode(gpu, encoder, Kernel::EncodeFlat, uniform, color);
    }

    fn encode(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        kernel: Kernel,
        uniform: PostUniform,
        source: &Texture,
    ) {
        let uniform = gpu.uniform(uniform);
        let mut resources =
            vec![(0, uniform.as_entire_binding()), (1, source.binding()), (6, self.encoded.binding())];
        resources.extend(matches!(kernel, Kernel::Finish).then(|| (2, gpu.sampler(Sampler::Clamp))));
        gpu.dispatch(encoder, gpu.kernel(kernel), source.size().extend(1), &resources);
        self.encoded.copy_to(encoder, &self.picture);
    }
}
