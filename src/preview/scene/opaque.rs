//! Everything but the water: scenery and floaters, their shadows, and their reflection.
//!
//! Triangles only record what each pixel sees. A compute pass then textures and lights each pixel
//! once, however many leaves overlap there.

use encase::ShaderType;
use glam::{Mat4, UVec2, Vec3, Vec4};
use wgpu::{BufferUsages, LoadOp};

use super::scenery::GpuScenery;
use super::sky::BakedSky;
use super::targets::Targets;
use crate::preview::device::Gpu;
use crate::preview::device::pipelines::{DEPTH_FORMAT, Kernel, Raster, Sampler};
use crate::preview::device::resources::{COPIED, DRAWN, Texture, render_pass};
use crate::scene::models::Look;
use crate::scene::view::{Bounds, View};

/// `View` in `shaders/view.wgsl`.
#[derive(Clone, Copy, Default, ShaderType)]
struct ViewUniform {
    clip_from_world: Mat4,
    world_from_clip: Mat4,
    shadow_from_world: Mat4,
    eye: Vec3,
    pixel_m: f32,
    forward: Vec3,
    pixel_growth: f32,
    towards_light: Vec3,
    fog_per_m: f32,
    light_color: Vec3,
    shadow_texel_m: f32,
    ambient_color: Vec3,
    stars: f32,
    disc_color: Vec3,
    moon: f32,
    ground_color: Vec3,
    panorama_turn: f32,
    mirror_m: f32,
    is_mirrored: u32,
    has_panorama: u32,
    keeps_color: u32,
    keeps_depth: u32,
    keeps_normal: u32,
    has_sea_level: u32,
}

/// `Object` in `shaders/object.wgsl`.
#[derive(Clone, Copy, ShaderType)]
struct ObjectUniform {
    world_from_model: Mat4,
    model_from_world: Mat4,
    wet_area: Vec4,
    wet_start: u32,
}

/// How high the water has lately reached over a square, as a lattice of heights row by row.
pub struct WetMark {
    pub corner: glam::Vec2,
    pub side_m: f32,
    pub heights_m: Vec<f32>,
}

impl WetMark {
    pub fn level() -> Self {
        Self { corner: glam::Vec2::ZERO, side_m: 1.0, heights_m: vec![0.0; 4] }
    }
}

/// The scenery (with no shape) or a floater, as it stands in one frame.
pub struct Object {
    pub shape: Option<Look>,
    pub world_from_model: Mat4,
    pub wet_mark: WetMark,
}

/// The light's depth map. The scenery's share is drawn only when the light or its reach changes.
pub struct ShadowMap {
    scenery: Texture,
    with_floaters: Texture,
    drawn_for: Option<View>,
}

impl ShadowMap {
    pub fn new(gpu: &Gpu, side: u32) -> Self {
        let map = || gpu.texture("shadows", UVec2::splat(side), DEPTH_FORMAT, DRAWN | COPIED);
        Self { scenery: map(), with_floaters: map(), drawn_for: None }
    }
}

/// How one pass draws each kind of triangle.
#[derive(Clone, Copy)]
struct Rasters {
    solid: Raster,
    cards: Raster,
    asset: Raster,
}

const SEEN: Rasters = Rasters { solid: Raster::GBuffer, cards: Raster::Cards, asset: Raster::Asset };
const MIRRORED: Rasters = Rasters { solid: Raster::AboveWater, ..SEEN };
const SHADOWS: Rasters =
    Rasters { solid: Raster::Shadow, cards: Raster::CardShadows, asset: Raster::AssetShadows };

/// The opaque part of one frame.
pub struct Opaque<'a> {
    gpu: &'a Gpu,
    scenery: &'a GpuScenery,
    pub sky: &'a BakedSky,
    shadow_map: &'a ShadowMap,
    pub shadow_view: View,
    shadows_moved: bool,
    fog_per_m: f32,
    /// Each floater's look and object index.
    floaters: Vec<(Look, u32)>,
    objects: wgpu::Buffer,
    wet_heights: wgpu::Buffer,
}

impl<'a> Opaque<'a> {
    /// The first of `objects` is the scenery.
    pub fn new(
        gpu: &'a Gpu,
        scenery: &'a GpuScenery,
        sky: &'a BakedSky,
        shadow_map: &'a mut ShadowMap,
        shadow_view: View,
        fog_per_m: f32,
        objects: &[Object],
    ) -> Self {
        let mut wet_heights = Vec::<f32>::new();
        let mut describe = |Object { world_from_model, wet_mark, .. }: &Object| {
            let (wet_start, cells) =
                (wet_heights.len() as u32, (wet_mark.heights_m.len().isqrt() - 1) as f32);
            wet_heights.extend(&wet_mark.heights_m);
            ObjectUniform {
                world_from_model: *world_from_model,
                model_from_world: world_from_model.inverse(),
                wet_area: wet_mark.corner.extend(cells / wet_mark.side_m).extend(cells),
                wet_start,
            }
        };
        let uniforms: Vec<_> = objects.iter().map(&mut describe).collect();
        Self {
            gpu,
            scenery,
            sky,
            shadows_moved: shadow_map.drawn_for.replace(shadow_view) != Some(shadow_view),
            shadow_map,
            shadow_view,
            fog_per_m,
            floaters: objects
                .iter()
                .zip(0..)
                .filter_map(|(object, index)| Some((object.shape.clone()?, index)))
                .collect(),
            objects: gpu.laid_out("objects", &uniforms, BufferUsages::STORAGE),
            wet_heights: gpu.buffer_of("wet marks", &wet_heights, BufferUsages::STORAGE),
        }
    }

    fn prepare(&self, pass: &mut wgpu::RenderPass<'_>, raster: Raster, view: &View) {
        let pipeline = self.gpu.raster(raster);
        let uniform = self.gpu.uniform(ViewUniform {
            clip_from_world: view.clip_from_world(),
            eye: view.eye(),
            mirror_m: view.mirror_m.unwrap_or_default(),
            is_mirrored: view.mirror_m.is_some().into(),
            has_sea_level: self.scenery.has_sea_level.into(),
            ..Default::default()
        });
        let mut resources = vec![(0, uniform.as_entire_binding()), (1, self.objects.as_entire_binding())];
        if let (Raster::Cards | Raster::CardShadows, Some(cards)) = (raster, &self.scenery.cards) {
            resources.extend([(2, cards.binding()), (3, self.gpu.sampler(Sampler::Card))]);
        }
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.gpu.bind(&pipeline.get_bind_group_layout(0), &resources), &[]);
    }

    fn draw_scenery(&self, pass: &mut wgpu::RenderPass<'_>, view: &View, rasters: Rasters) {
        let in_world = view.with_origin(Vec3::ZERO);
        let (sees, eye) = (in_world.sees(), in_world.eye());
        let lowest_m = view.mirror_m.unwrap_or(f32::MIN);
        let is_seen = |bounds: Bounds| bounds.max.y > lowest_m && sees(bounds);
        let nearness = |bounds: Bounds| bounds.centre().distance_squared(eye).to_bits();
        let mut visible: Vec<_> = self.scenery.chunks.iter().filter(|chunk| is_seen(chunk.bounds)).collect();
        visible.sort_by_cached_key(|chunk| nearness(chunk.bounds));
        self.prepare(pass, rasters.solid, view);
        self.scenery.mesh.draw(pass, visible.iter().map(|chunk| (chunk.solid.clone(), 0)));
        if self.scenery.cards.is_some() {
            self.prepare(pass, rasters.cards, view);
            self.scenery.mesh.draw(pass, visible.iter().map(|chunk| (chunk.cards.clone(), 0)));
        }
        if let Some(level) = &self.scenery.level {
            let mut visible: Vec<_> = level.chunks.iter().filter(|chunk| is_seen(chunk.bounds)).collect();
            visible.sort_by_cached_key(|chunk| (chunk.coat, nearness(chunk.bounds)));
            self.prepare(pass, rasters.asset, view);
            level.draw(pass, rasters.asset, &visible, 0);
        }
    }

    fn draw_floaters(&self, pass: &mut wgpu::RenderPass<'_>, view: &View, rasters: Rasters) {
        self.prepare(pass, rasters.solid, view);
        self.scenery.draw_floaters(pass, &self.floaters);
        for (number, (hull, object)) in self.scenery.hulls(&self.floaters).enumerate() {
            if number == 0 {
                self.prepare(pass, rasters.asset, view);
            }
            hull.draw(pass, rasters.asset, &Vec::from_iter(&hull.chunks), object);
        }
    }

    pub fn shadows(&self) -> &Texture {
        if self.floaters.is_empty() { &self.shadow_map.scenery } else { &self.shadow_map.with_floaters }
    }

    pub fn draw_shadows(&self, encoder: &mut wgpu::CommandEncoder) {
        let (view, map) = (&self.shadow_view, self.shadow_map);
        if self.shadows_moved {
            let mut pass = render_pass(encoder, None, Some(map.scenery.depth_attachment(LoadOp::Clear(1.0))));
            self.draw_scenery(&mut pass, view, SHADOWS);
        }
        if self.floaters.is_empty() {
            return;
        }
        map.scenery.copy_to(encoder, &map.with_floaters);
        let mut pass = render_pass(encoder, None, Some(map.with_floaters.depth_attachment(LoadOp::Load)));
        self.draw_floaters(&mut pass, view, SHADOWS);
    }

    fn draw_gbuffer(&self, encoder: &mut wgpu::CommandEncoder, view: &View, targets: &Targets) {
        let rasters = if view.mirror_m.is_some() { MIRRORED } else { SEEN };
        let Targets { gbuffer, depth, backup, .. } = targets;
        let draw = |encoder: &mut wgpu::CommandEncoder, floaters: bool, scenery: bool| {
            // Depth tells which pixels hold a record, so the G-buffer needs no clearing.
            let depth = depth.depth_attachment(if scenery { LoadOp::Clear(0.0) } else { LoadOp::Load });
            let mut pass = render_pass(encoder, Some(gbuffer.color_attachment(LoadOp::Load)), Some(depth));
            if floaters {
                self.draw_floaters(&mut pass, view, rasters);
            }
            if scenery {
                self.draw_scenery(&mut pass, view, rasters);
            }
        };
        let Some(backup) = backup else { return draw(encoder, true, true) };
        let pairs = [(gbuffer, &backup.gbuffer), (depth, &backup.depth)];
        if backup.view.replace(Some(*view)) == Some(*view) {
            pairs.iter().for_each(|(target, saved)| saved.copy_to(encoder, target));
        } else {
            draw(encoder, false, true);
            pairs.iter().for_each(|(target, saved)| target.copy_to(encoder, saved));
        }
        draw(encoder, true, false);
    }

    /// Draws and lights the scene or, for a mirrored view, its reflection in the water plane.
    pub fn draw(&self, encoder: &mut wgpu::CommandEncoder, view: &View, targets: &Targets) {
        self.draw_gbuffer(encoder, view, targets);
        let gpu = self.gpu;
        let uniform = gpu.uniform(self.shading(view, targets));
        let resources = [
            uniform.as_entire_binding(),
            self.objects.as_entire_binding(),
            self.sky.backdrop().binding(),
            gpu.sampler(Sampler::Dome),
            self.sky.cube.binding(),
            self.scenery.details.binding(),
            gpu.sampler(Sampler::Repeat),
            targets.gbuffer.binding(),
            targets.depth.binding(),
            self.shadows().binding(),
            gpu.sampler(Sampler::Shadow),
            self.wet_heights.as_entire_binding(),
            targets.lit.binding(),
            targets.scene_color.binding(),
            targets.scene_depth.binding(),
            targets.scene_normal.binding(),
        ];
        let numbered: Vec<_> = (0..).zip(resources).collect();
        gpu.dispatch(encoder, gpu.kernel(Kernel::Shade), targets.lit.size().extend(1), &numbered);
    }

    fn shading(&self, view: &View, targets: &Targets) -> ViewUniform {
        let (light, copies, panorama_turn) = (&self.sky.lighting, targets.copies, self.sky.panorama_turn());
        let pixel = view.height_m() / targets.lit.size().y as f32;
        let (pixel_m, pixel_growth) = if view.orthographic { (pixel, 0.0) } else { (0.0, pixel) };
        ViewUniform {
            clip_from_world: view.clip_from_world(),
            world_from_clip: view.world_from_clip().as_mat4(),
            shadow_from_world: self.shadow_view.clip_from_world(),
            eye: view.eye(),
            pixel_m,
            forward: view.forward(),
            pixel_growth,
            towards_light: light.towards_light,
            fog_per_m: self.fog_per_m,
            light_color: light.light_color,
            shadow_texel_m: self.shadow_view.height_m() / self.shadows().size().y as f32,
            ambient_color: light.ambient_color,
            stars: light.stars,
            disc_color: light.disc_color,
            moon: light.is_moon.into(),
            ground_color: self.scenery.ground_color,
            panorama_turn: panorama_turn.unwrap_or_default(),
            mirror_m: view.mirror_m.unwrap_or_default(),
            is_mirrored: view.mirror_m.is_some().into(),
            has_panorama: panorama_turn.is_some().into(),
            keeps_color: copies.color.into(),
            keeps_depth: copies.depth.into(),
            keeps_normal: copies.normal.into(),
            has_sea_level: self.scenery.has_sea_level.into(),
        }
    }

    /// Puts an invisible lid on each open hull, so that the water drawn next stays outside it.
    pub fn mask_hulls(&self, encoder: &mut wgpu::CommandEncoder, view: &View, depth: &Texture) {
        if !self.floaters.is_empty() {
            let mut pass = render_pass(encoder, None, Some(depth.depth_attachment(LoadOp::Load)));
            self.prepare(&mut pass, Raster::Mask, view);
            self.scenery.draw_lids(&mut pass, &self.floaters);
        }
    }
}
