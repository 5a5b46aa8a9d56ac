//! The order of a frame's passes.

use glam::{Mat4, UVec2, Vec2, Vec3};
use wgpu::{CommandEncoder, LoadOp};

use super::opaque::Opaque;
use super::post::Post;
use super::resources::{IndexedMesh, Texture, render_pass};
use super::targets::Targets;
use super::water::Water;
use super::{Frame, Gpu, MAX_SAMPLES, View};
use crate::ir::SceneRead;
use crate::plan::host::Host;

/// The opaque scene, and what it is drawn into.
pub struct ScenePasses<'a> {
    pub opaque: Opaque<'a>,
    pub targets: &'a Targets,
    /// Only if the graph reads the reflection.
    pub mirror: Option<&'a Targets>,
}

pub struct WaterPass<'a> {
    pub water: &'a Water,
    pub graph_group: wgpu::BindGroup,
    /// Complete but for the camera, which moves a little for each sample.
    pub host: Host,
    pub triangles: &'a IndexedMesh,
    pub edges: Option<&'a IndexedMesh>,
}

/// One frame, ready to be recorded.
pub struct Passes<'a> {
    pub gpu: &'a Gpu,
    pub frame: &'a Frame<'a>,
    pub view: View,
    /// `None` in the `flat` scene, unless the graph reads it.
    pub scene: Option<ScenePasses<'a>>,
    pub water: Option<WaterPass<'a>>,
    /// The target of the `flat` scene.
    pub flat: Option<&'a Texture>,
    pub post: &'a Post,
}

impl ScenePasses<'_> {
    fn record(&self, encoder: &mut CommandEncoder, view: &View) {
        if let Some(mirror) = self.mirror {
            self.opaque.draw(encoder, view, true, mirror);
        }
        self.opaque.draw(encoder, view, false, self.targets);
        self.opaque.mask_hulls(encoder, view, &self.targets.depth);
    }

    fn picture(&self, read: SceneRead) -> Option<&Texture> {
        Some(match read {
            SceneRead::Position => &self.targets.scene_depth,
            SceneRead::Color | SceneRead::Drawn => &self.targets.scene_color,
            SceneRead::Normal => &self.targets.scene_normal,
            SceneRead::Reflection => &self.mirror?.lit,
            SceneRead::Sky => &self.opaque.sky.cube,
            SceneRead::Shadow => self.opaque.shadows(),
        })
    }
}

impl Passes<'_> {
    pub fn record(&self, encoder: &mut CommandEncoder) {
        let Self { gpu, frame, post, .. } = *self;
        if let Some(scene) = &self.scene {
            scene.opaque.draw_shadows(encoder);
        }
        if let Some(flat) = self.flat {
            self.scene.iter().for_each(|scene| scene.record(encoder, &self.view));
            let color = flat.color_attachment(LoadOp::Clear(wgpu::Color::TRANSPARENT));
            self.draw_water(encoder, color, None, &self.view);
            post.finish_flat(gpu, encoder, flat, frame.checkerboard);
        } else if let Some(scene) = &self.scene {
            let (samples, Targets { lit, depth, .. }) = (frame.samples.clamp(1, MAX_SAMPLES), scene.targets);
            for sample in 0..samples {
                let view = self.view.jittered(jitter_px(sample, samples), lit.size());
                scene.record(encoder, &view);
                self.draw_water(encoder, lit.color_attachment(LoadOp::Load), Some(depth), &view);
                post.add_sample(gpu, encoder, lit, frame.scene.sky.exposure_stops.exp2(), sample);
            }
            post.finish(gpu, encoder, samples);
        }
    }

    fn draw_water(
        &self,
        encoder: &mut CommandEncoder,
        color: wgpu::RenderPassColorAttachment<'_>,
        depth: Option<&Texture>,
        view: &View,
    ) {
        let depth = || depth.map(|depth| depth.depth_attachment(LoadOp::Load));
        let Some(WaterPass { water, graph_group, host, triangles, edges }) = &self.water else {
            // The pass may still have a target to clear.
            return drop(render_pass(encoder, Some(color), None));
        };
        let draw = |pass: &mut wgpu::RenderPass<'_>, pipeline, mesh: &IndexedMesh, clip_from_world| {
            let host = Host { clip_from_world, world_from_clip: view.world_from_clip().as_mat4(), ..*host };
            pass.set_pipeline(pipeline);
            pass.set_bind_group(
                0,
                &water.bind_host(self.gpu, host, |read| self.scene.as_ref()?.picture(read)),
                &[],
            );
            pass.set_bind_group(1, graph_group, &[]);
            mesh.draw(pass, [(0..mesh.index_count, 0)]);
        };
        let pipelines = water.pipelines();
        if let Some(prepass) = &pipelines.depth {
            draw(&mut render_pass(encoder, None, depth()), prepass, triangles, view.clip_from_world());
        }
        let pass = &mut render_pass(encoder, Some(color), depth());
        draw(pass, &pipelines.filled, triangles, view.clip_from_world());
        if let Some(edges) = edges {
            // Lifted towards the eye, or the triangles would hide half of each line.
            let lift = if view.orthographic { 1.0002 } else { 1.01 };
            draw(
                pass,
                pipelines.wireframe(self.gpu),
                edges,
                Mat4::from_scale(Vec3::new(1.0, 1.0, lift)) * view.clip_from_world(),
            );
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
