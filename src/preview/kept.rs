//! What a preview keeps from frame to frame, and how each piece is brought up to date.

use std::sync::Arc;

use glam::{Mat4, UVec2, Vec3};
use wgpu::TextureUsages;

use super::floating::{Floating, ride_over_waves};
use super::opaque::{Object, Opaque, ShadowMap, WetMark};
use super::passes::{Passes, ScenePasses, WaterPass};
use super::post::Post;
use super::resources::{DRAWN, IndexedMesh, Texture};
use super::sky::{BakedSky, dome_width};
use super::stage::Stage;
use super::targets::{Copies, Targets};
use super::water::Water;
use super::water_pipelines::FLAT_FORMAT;
use super::{Frame, Gpu, RenderError, View, water_mesh};
use crate::compile::Parameters;
use crate::graph::{Camera, SceneName, Sky};
use crate::ir::SceneRead;
use crate::plan::host::Host;
use crate::scene::files::{SceneFiles, Version};
use crate::scene::scenery::Scenery;
use crate::scene::sky::atmosphere::fog_per_m;
use crate::scene::water::plane::{WaterPlane, Waves};
use crate::support::cache::{Slot, cached, kept};

/// Which triangles the water is drawn on.
#[derive(Clone, PartialEq)]
enum Triangles {
    /// With `eye`, they are sorted to be blended from there.
    Plane {
        plane: Box<WaterPlane>,
        eye: Option<Vec3>,
    },
    Flat {
        side_m: f32,
    },
    Sphere {
        eye: Option<Vec3>,
    },
    File(Version),
}

impl Triangles {
    fn upload(&self, gpu: &Gpu, files: &mut SceneFiles, edges: bool) -> Result<IndexedMesh, RenderError> {
        Ok(match self {
            Self::Plane { plane, eye } => water_mesh::upload(
                gpu,
                &water_mesh::far_first(plane.triangles(), *eye, |vertex| vertex.position),
                edges,
            ),
            Self::Flat { side_m } => water_mesh::upload(gpu, &water_mesh::cover(*side_m), edges),
            Self::Sphere { eye } => water_mesh::upload(
                gpu,
                &water_mesh::far_first(water_mesh::sphere(), *eye, |vertex| vertex.position),
                edges,
            ),
            Self::File(file) => water_mesh::upload(gpu, &files.mesh(file)?.triangles, edges),
        })
    }
}

type Place = (SceneName, Arc<Scenery>);

#[derive(Default)]
pub struct Kept {
    pub files: SceneFiles,
    pub floating: Slot<Place, Floating>,
    sky: Slot<(Sky, Option<Version>, u32), BakedSky>,
    pub scene: KeptScene,
    triangles: Slot<Triangles, IndexedMesh>,
    edges: Slot<Triangles, IndexedMesh>,
    pub flat: Slot<UVec2, Texture>,
    pub post: Slot<UVec2, Post>,
}

#[derive(Default)]
pub struct KeptScene {
    stage: Slot<Place, Stage>,
    shadows: Slot<(Place, u32), ShadowMap>,
    pub targets: Slot<(Place, UVec2, Copies), Targets>,
    mirror: Slot<(Place, UVec2), Targets>,
}

/// What follows from a frame's description.
struct Shot<'a> {
    frame: &'a Frame<'a>,
    size: UVec2,
    camera: Camera,
    view: View,
    water: Option<&'a Water>,
}

impl Kept {
    pub fn prepare<'a>(
        &'a mut self,
        gpu: &'a Gpu,
        frame: &'a Frame<'a>,
        shown: Option<&'a (Arc<Water>, Parameters)>,
    ) -> Result<Passes<'a>, RenderError> {
        frame.check(gpu)?;
        let (name, sky, size) = (frame.scene.name, &frame.scene.sky, frame.scaled_size());
        let shown = shown.filter(|(water, _)| water.compiled.geometry == name.geometry());
        let (water, is_flat) = (shown.map(|(water, _)| &**water), name == SceneName::Flat);
        let side_m = water.map_or(frame.document.size_m, |water| water.compiled.size_m) as f32;
        let mut camera = frame.camera(&mut self.files)?;
        let surface = shown.and_then(|(water, parameters)| water.surface(parameters));
        if let Some(surface) = &surface {
            ride_over_waves(&mut camera, surface, frame.seconds);
        }
        let view = View::new(&camera, frame.aspect());

        let stretch = if is_flat { Vec3::new(side_m, 1.0, side_m) } else { Vec3::ONE };
        let mut objects = vec![Object {
            shape: None,
            world_from_model: Mat4::from_scale(stretch),
            wet_mark: WetMark::level(),
        }];
        let scenery = frame.shown_scenery();
        let floating = kept(&mut self.floating, (name, Arc::clone(scenery)), |_| Floating::new(scenery));
        // Water that writes no depth shows all its layers.
        let eye = water.filter(|water| !water.compiled.state.depth_write).map(|_| view.eye());
        let (triangles, view) = match name {
            SceneName::Flat => (Triangles::Flat { side_m }, View::flat(side_m)),
            SceneName::Sphere => (Triangles::Sphere { eye }, view),
            SceneName::Mesh => {
                let file = frame.mesh_file()?;
                let bounds = self.files.mesh(&file)?.bounds;
                (Triangles::File(file), view.enclosing(bounds))
            }
            _ => {
                let advance = |(water, surface)| floating.advance(frame, water, surface, &mut objects);
                let foci = water.zip(surface.as_ref()).map(advance).unwrap_or_default();
                let waves =
                    Waves { surface: surface.as_ref().map(|surface| surface as _), seconds: frame.seconds };
                let plane = WaterPlane::new(&camera, view, size.y, waves, &foci, scenery.basin_m);
                let view = plane.view;
                (Triangles::Plane { plane: Box::new(plane), eye }, view)
            }
        };
        let shot = Shot { frame, size, camera, view, water };
        let files = &mut self.files;
        let edges = match frame.wireframe && !is_flat {
            true => Some(&*cached(&mut self.edges, triangles.clone(), |key| key.upload(gpu, files, true))?),
            false => None,
        };
        let triangles = cached(&mut self.triangles, triangles, |key| key.upload(gpu, files, false))?;

        let sky_key =
            (Sky { exposure_stops: 0.0, ..sky.clone() }, frame.panorama_file(), dome_width(frame.size[1]));
        let baked = cached(&mut self.sky, sky_key, |(sky, file, width)| -> Result<_, RenderError> {
            let panorama = file.as_ref().map(|file| files.panorama(file)).transpose()?;
            Ok(BakedSky::new(gpu, sky, panorama.as_deref(), *width))
        })?;
        let light = baked.lighting;
        let scene = match !is_flat || water.is_some_and(Water::reads_scene) {
            true => Some(self.scene.prepare(gpu, &shot, baked, &objects)),
            false => None,
        };

        let mut host = Host {
            view_from_world: view.view_from_world(),
            world_from_model: Mat4::IDENTITY,
            shadow_from_world: scene
                .as_ref()
                .map_or(Mat4::IDENTITY, |scene| scene.opaque.shadow_view.clip_from_world()),
            camera_position: view.eye(),
            sun_direction: light.towards_light,
            sun_color: light.light_color,
            orthographic: view.orthographic.into(),
            ambient_color: light.ambient_color,
            fog_per_m: if is_flat { 0.0 } else { fog_per_m(sky) },
            viewport_px: size.as_vec2(),
            near_m: view.near_m,
            far_m: view.far_m,
            ..Default::default()
        };
        host.set_time(frame.seconds);
        let water = shown.map(|(water, parameters)| WaterPass {
            water,
            graph_group: water.bind_graph(gpu, parameters, frame.seconds),
            host,
            triangles,
            edges,
        });
        let make_flat =
            |&size: &UVec2| gpu.texture("flat", size, FLAT_FORMAT, DRAWN | TextureUsages::COPY_SRC);
        let flat = is_flat.then_some(&mut self.flat).map(|slot| &*kept(slot, size, make_flat));
        let post = kept(&mut self.post, size, |&size| Post::new(gpu, size));
        Ok(Passes { gpu, frame, view, scene, water, flat, post })
    }
}

impl KeptScene {
    fn prepare<'a>(
        &'a mut self,
        gpu: &'a Gpu,
        shot: &Shot,
        sky: &'a mut BakedSky,
        objects: &[Object],
    ) -> ScenePasses<'a> {
        let Shot { frame, size, camera, .. } = *shot;
        let (name, reads) = (frame.scene.name, |read| shot.water.is_some_and(|water| water.reads(read)));
        let place = || (name, Arc::clone(frame.shown_scenery()));
        gpu.submit(|encoder| sky.reveal(gpu, encoder, &shot.view));

        let shadow_texels = if size.y > 400 { 2048 } else { 1024 };
        // In steps of half an octave, so that zooming seldom redraws the scenery's shadows.
        let reach_m = (0.5 * (2.0 * (2.2 * camera.distance_m).clamp(8.0, 256.0).log2()).round()).exp2();
        let shadow_view = View::shadow(sky.lighting.towards_light, camera.target, reach_m, shadow_texels);
        let shadows =
            kept(&mut self.shadows, (place(), shadow_texels), |&(_, side)| ShadowMap::new(gpu, side));
        let stage =
            kept(&mut self.stage, place(), |(_, scenery)| Stage::new(gpu, scenery, name.has_sea_level()));

        let copies = Copies {
            color: reads(SceneRead::Color),
            depth: reads(SceneRead::Position),
            normal: reads(SceneRead::Normal),
        };
        let mirror_size = if frame.samples < 2 { size / 2 } else { size };
        let make_mirror = |&(_, size): &_| Targets::new(gpu, size, Copies::default());
        ScenePasses {
            opaque: Opaque::new(gpu, stage, sky, shadows, shadow_view, fog_per_m(&frame.scene.sky), objects),
            targets: kept(&mut self.targets, (place(), size, copies), |&(_, size, copies)| {
                Targets::new(gpu, size, copies)
            }),
            mirror: reads(SceneRead::Reflection)
                .then_some(&mut self.mirror)
                .map(|slot| &*kept(slot, (place(), mirror_size), make_mirror)),
        }
    }
}
