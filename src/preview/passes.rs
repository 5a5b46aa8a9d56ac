//! The order of a frame's passes.

use glam::{UVec2, Vec2, Vec3Swizzles};
use wgpu::{CommandEncoder, LoadOp};

use super::device::Gpu;
use super::device::resources::{Texture, render_pass};
use super::error::RenderError;
use super::frame::{Frame, MAX_SAMPLES};
use super::post::Post;
use super::scene::ScenePasses;
use super::water::{LoadedWater, Meshes};
use crate::graph::SceneName;
use crate::plan::Picture;
use crate::plan::host::Host;
use crate::scene::view::View;

/// One frame, ready to be recorded.
pub struct Passes<'a> {
    pub gpu: &'a Gpu,
    pub frame: &'a Frame<'a>,
    pub view: View,
    pub host: Host,
    /// `None` in the `flat` scene, unless the graph reads it.
    pub scene: Option<ScenePasses<'a>>,
    pub water: Option<&'a mut LoadedWater>,
    pub meshes: Meshes<'a>,
    /// What the surface is drawn to.
    pub drawn: &'a Texture,
    /// What the screen pass draws to, if there is one.
    pub covered: Option<&'a Texture>,
    pub post: &'a Post,
}

impl Passes<'_> {
    /// Gives the water the pictures that it reads.
    pub fn bound(mut self) -> Result<Self, RenderError> {
        if let Some(water) = &mut self.water {
            water.bind_pictures(self.gpu, |picture| match picture {
                Picture::Drawn => Some(self.drawn),
                _ => self.scene.as_ref()?.picture(picture),
            })?;
        }
        Ok(self)
    }

    pub fn record(mut self, encoder: &mut CommandEncoder) {
        let Self { gpu, frame, view, drawn, post, .. } = self;
        let result = self.covered.unwrap_or(drawn);
        if let Some(water) = &mut self.water {
            water.update(gpu, encoder, &self.host, view.origin.xz().as_dvec2(), frame.seconds);
        }
        if let Some(scene) = &self.scene {
            scene.opaque.draw_shadows(encoder);
        }
        if frame.scene.name == SceneName::Flat {
            drop(render_pass(
                encoder,
                Some(drawn.color_attachment(LoadOp::Clear(wgpu::Color::TRANSPARENT))),
                None,
            ));
            self.draw_sample(encoder, &view, None);
            return post.finish_flat(gpu, encoder, result, frame.checkerboard);
        }
        let samples = frame.samples.clamp(1, MAX_SAMPLES);
        let depth = self.scene.as_ref().map(|scene| &scene.targets.depth);
        for sample in 0..samples {
            self.draw_sample(encoder, &view.jittered(jitter_px(sample, samples), drawn.size()), depth);
            post.add_sample(gpu, encoder, result, frame.scene.sky.exposure_stops.exp2(), sample);
        }
        post.finish(gpu, encoder, samples);
    }

    fn draw_sample(&mut self, encoder: &mut CommandEncoder, view: &View, depth: Option<&Texture>) {
        if let Some(scene) = &self.scene {
            scene.record(encoder, view);
        }
        let Some(water) = &mut self.water else { return };
        let (clip_from_world, world_from_clip) = (view.clip_from_world(), view.world_from_clip().as_mat4());
        let host = Host { clip_from_world, world_from_clip, ..self.host };
        water.draw(self.gpu, encoder, &host, &self.meshes, self.drawn, depth);
        if let Some(covered) = self.covered {
            water.cover_screen(encoder, covered);
        }
    }
}

/// Sample positions within a pixel: no two share a row or a column, and they centre on the pixel.
fn jitter_px(sample: u32, samples: u32) -> Vec2 {
    let rank = |of: u32| (0..samples).filter(|other| other.reverse_bits() < of.reverse_bits()).count() as u32;
    // For four, this is the rotated grid.
    let row = if samples == 4 { [1, 3, 0, 2][sample as usize] } else { rank(sample) };
    (UVec2::new(sample, row).as_vec2() + 0.5) / samples as f32 - 0.5
}
