//! What a preview keeps on the GPU from frame to frame, and how it is made ready for the next.

use glam::{Mat4, UVec2, Vec3};

use super::device::Gpu;
use super::device::resources::{DRAWN, HDR_FORMAT, Texture};
use super::error::RenderError;
use super::frame::Frame;
use super::passes::Passes;
use super::post::Post;
use super::scene::{SceneCache, SkyCache};
use super::snapshot::Snapshot;
use super::water::{FLAT_FORMAT, LoadedWater, MeshCache};
use crate::graph::SceneName;
use crate::plan::host::Host;
use crate::plan::{Geometry, Picture};
use crate::scene::files::SceneFiles;
use crate::scene::sky::atmosphere::{Lighting, fog_per_m};
use crate::scene::view::View;
use crate::support::cache::{Slot, cached};

#[derive(Default)]
pub struct Renderer {
    sky: SkyCache,
    pub scene: SceneCache,
    meshes: MeshCache,
    pub flat: Slot<UVec2, Texture>,
    /// Only while there is a screen pass, which cannot draw to the picture that it reads.
    pub spare: Slot<UVec2, Texture>,
    pub post: Slot<UVec2, Post>,
}

impl Renderer {
    pub fn prepare<'a>(
        &'a mut self,
        gpu: &'a Gpu,
        frame: &'a Frame<'a>,
        snapshot: &Snapshot,
        files: &mut SceneFiles,
        water: Option<&'a mut LoadedWater>,
    ) -> Result<Passes<'a>, RenderError> {
        let Snapshot { stage, view, triangles } = snapshot;
        let (size, is_flat) = (frame.scaled_size(), frame.scene.name == SceneName::Flat);
        let meshes = self.meshes.get(gpu, triangles, frame.wireframe && !is_flat);

        let sky = self.sky.get(gpu, frame, files)?;
        let read = water.as_ref().map_or(&[][..], |water| &water.plan().scene_inputs);
        let has_scene = !is_flat || read.iter().any(|&picture| picture != Picture::Drawn);
        if has_scene {
            gpu.submit(|encoder| sky.reveal(gpu, encoder, view));
        }
        let sky = &*sky;
        let scene =
            has_scene.then_some(&mut self.scene).map(|scene| scene.prepare(gpu, frame, stage, sky, read));
        let shadow_view = scene.as_ref().map(|scene| &scene.opaque.shadow_view);
        let host = host(frame, view, &sky.lighting, shadow_view);

        let target = |slot, format| {
            &*cached(slot, size, |_| {
                gpu.texture("water", size, format, DRAWN | wgpu::TextureUsages::COPY_SRC)
            })
        };
        let has_screen_pass = water.as_ref().is_some_and(|water| water.has_screen_pass());
        self.spare.take_if(|_| !has_screen_pass);
        let spare = has_screen_pass.then_some(&mut self.spare).map(|slot| target(slot, HDR_FORMAT));
        let (drawn, covered) = match &scene {
            Some(scene) if !is_flat => (&scene.targets.lit, spare),
            _ => {
                let flat = target(&mut self.flat, FLAT_FORMAT);
                spare.map_or((flat, None), |spare| (spare, Some(flat)))
            }
        };
        let post = cached(&mut self.post, size, |_| Post::new(gpu, size));
        Passes { gpu, frame, view: *view, host, scene, water, meshes, drawn, covered, post }.bound()
    }
}

fn host(frame: &Frame, view: &View, light: &Lighting, shadow_view: Option<&View>) -> Host {
    let is_mesh = frame.scene.name.geometry() == Geometry::Mesh;
    let mut host = Host {
        clip_from_world: view.clip_from_world(),
        world_from_clip: view.world_from_clip().as_mat4(),
        view_from_world: view.view_from_world(),
        world_from_model: Mat4::from_translation(if is_mesh { -view.origin } else { Vec3::ZERO }),
        shadow_from_world: shadow_view.map_or(Mat4::IDENTITY, View::clip_from_world),
        camera_position: view.eye(),
        sun_direction: light.towards_light,
        sun_color: light.light_color,
        orthographic: view.orthographic.into(),
        ambient_color: light.ambient_color,
        fog_per_m: if frame.scene.name == SceneName::Flat { 0.0 } else { fog_per_m(&frame.scene.sky) },
        viewport_px: frame.scaled_size().as_vec2(),
        near_m: view.near_m,
        far_m: view.far_m,
        ..Host::default()
    };
    host.set_time(frame.seconds);
    host
}
