//! What the opaque scene keeps from frame to frame.

use std::sync::Arc;

use glam::{UVec2, Vec3};

use super::opaque::{Object, Opaque, ShadowMap};
use super::scenery::GpuScenery;
use super::sky::{BakedSky, dome_width};
use super::targets::{Copies, Targets};
use crate::graph::{Camera, FileError, SceneName, Sky};
use crate::plan::Picture;
use crate::preview::device::Gpu;
use crate::preview::device::resources::Texture;
use crate::preview::frame::Frame;
use crate::scene::files::SceneFiles;
use crate::scene::scenery::Scenery;
use crate::scene::sky::atmosphere::fog_per_m;
use crate::scene::sky::panorama::Panorama;
use crate::scene::view::View;
use crate::support::cache::{Same, Slot, cached};

#[derive(Default)]
pub struct SkyCache(Slot<(Sky, Option<Same<Panorama>>, u32), BakedSky>);

impl SkyCache {
    /// The frame's sky.
    pub fn get(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        files: &mut SceneFiles,
    ) -> Result<&mut BakedSky, FileError> {
        let unexposed = Sky { exposure_stops: 0.0, ..frame.scene.sky.clone() };
        let panorama = files.panorama(frame.document, frame.scene)?;
        let key = (unexposed, panorama.clone().map(Same), dome_width(frame.size[1]));
        Ok(cached(&mut self.0, key, |(sky, _, width)| BakedSky::new(gpu, sky, panorama.as_deref(), *width)))
    }
}

type Place = (SceneName, Arc<Scenery>);

/// What stands round the water in one frame.
pub struct Stage {
    pub scenery: Arc<Scenery>,
    pub camera: Camera,
    /// Where in the world the objects, and the views of them, are given from.
    pub origin: Vec3,
    /// The height of the plane that reflections are drawn in.
    pub mirror_m: f32,
    /// The scenery, and then the floaters.
    pub objects: Vec<Object>,
}

#[derive(Default)]
pub struct SceneCache {
    scenery: Slot<Place, GpuScenery>,
    shadows: Slot<(Place, u32), ShadowMap>,
    targets: Slot<(Place, UVec2, Copies), Targets>,
    mirror: Slot<(Place, UVec2), Targets>,
}

impl SceneCache {
    /// Those of the last frame.
    pub fn targets(&self) -> Option<&Targets> {
        self.targets.as_ref().map(|(_, targets)| targets)
    }

    /// `read` are the pictures that the water needs.
    pub fn prepare<'a>(
        &'a mut self,
        gpu: &'a Gpu,
        frame: &Frame,
        Stage { scenery, camera, origin, mirror_m, objects }: &Stage,
        sky: &'a BakedSky,
        read: &[Picture],
    ) -> ScenePasses<'a> {
        let (name, size) = (frame.scene.name, frame.scaled_size());
        let place = || (name, Arc::clone(scenery));

        let shadow_texels = if size.y > 400 { 2048 } else { 1024 };
        let shadow_view =
            View::shadow(sky.lighting.towards_light, camera, scenery.level_span_m(), shadow_texels)
                .with_origin(*origin);
        let shadows =
            cached(&mut self.shadows, (place(), shadow_texels), |_| ShadowMap::new(gpu, shadow_texels));
        let upload = |(_, scenery): &Place| GpuScenery::new(gpu, scenery, name);
        let scenery = cached(&mut self.scenery, place(), upload);
        scenery.keep_hulls(gpu, objects.iter().filter_map(|object| object.shape.as_ref()));

        let [color, depth, normal] =
            [Picture::Color, Picture::Depth, Picture::Normals].map(|p| read.contains(&p));
        let copies = Copies { color, depth, normal };
        let mirror_size = if frame.samples < 2 { size / 2 } else { size };
        let mirror = read.contains(&Picture::Reflection).then_some(&mut self.mirror).map(|slot| {
            &*cached(slot, (place(), mirror_size), |_| Targets::new(gpu, mirror_size, Copies::default()))
        });
        ScenePasses {
            opaque: Opaque::new(
                gpu,
                scenery,
                sky,
                shadows,
                shadow_view,
                fog_per_m(&frame.scene.sky),
                objects,
            ),
            targets: cached(&mut self.targets, (place(), size, copies), |_| Targets::new(gpu, size, copies)),
            mirror,
            mirror_m: *mirror_m,
        }
    }
}

/// One frame's opaque scene, and what it is drawn into.
pub struct ScenePasses<'a> {
    pub opaque: Opaque<'a>,
    pub targets: &'a Targets,
    mirror: Option<&'a Targets>,
    mirror_m: f32,
}

impl ScenePasses<'_> {
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, view: &View) {
        if let Some(mirror) = self.mirror {
            self.opaque.draw(encoder, &view.mirrored(self.mirror_m), mirror);
        }
        self.opaque.draw(encoder, view, self.targets);
        self.opaque.mask_hulls(encoder, view, &self.targets.depth);
    }

    pub fn picture(&self, picture: Picture) -> Option<&Texture> {
        Some(match picture {
            Picture::Depth => &self.targets.scene_depth,
            Picture::Color => &self.targets.scene_color,
            Picture::Normals => &self.targets.scene_normal,
            Picture::Reflection => &self.mirror?.lit,
            Picture::Sky => &self.opaque.sky.cube,
            Picture::Shadow => self.opaque.shadows(),
            Picture::Drawn => return None,
        })
    }
}
