//! What grid and screen passes share. Each covers its target, with one camera's view bindings.

use std::any::TypeId;
use std::collections::BTreeMap;

use bevy::camera::Viewport;
use bevy::camera::visibility::VisibleEntities;
use bevy::ecs::system::SystemParam;
use bevy::pbr::{
    MATERIAL_BIND_GROUP_INDEX, MeshPipeline, MeshPipelineKey, MeshViewBindGroup, ViewKeyCache,
};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderContext;
use bevy::render::sync_world::RenderEntity;
use bevy::render::view::ExtractedView;
use bevy::render::{Extract, RenderApp, RenderStartup};
use bevy::shader::ShaderDefVal;

use super::bindings::{Binder, Entry, Inputs, layout};
use super::component::Water;
use super::graph::PLAN;
use super::images::GRID_FORMAT;
use super::material::WaterMaterial;
use super::plan::{Draws, Pass};
use super::schedule::Schedule;
use super::shaders;

pub(super) fn plugin(app: &mut App) {
    let start = |mut commands: Commands| {
        commands.insert_resource(Pipelines::default());
        commands.insert_resource(Waters::default());
    };
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app
            .init_resource::<Waters>()
            .add_systems(RenderStartup, start)
            .add_systems(ExtractSchedule, extract);
    }
}

/// By material, since grids are made with it.
#[derive(Resource, Default)]
pub(super) struct Waters(pub BTreeMap<AssetId<WaterMaterial>, RenderWater>);

/// A water in the render world.
#[derive(Default)]
pub(super) struct RenderWater {
    pub inputs: Inputs,
    pub schedule: Schedule,
    pub main_camera: Option<Entity>,
    pub seen_by: Vec<Entity>,
}

fn extract(
    mut extracted: ResMut<Waters>,
    waters: Extract<Query<(Entity, &MeshMaterial3d<WaterMaterial>), With<Water>>>,
    materials: Extract<Res<Assets<WaterMaterial>>>,
    cameras: Extract<Query<(RenderEntity, &VisibleEntities)>>,
) {
    let mut earlier = std::mem::take(&mut extracted.0);
    let settings = |inputs: &Inputs| (inputs.parameters, inputs.view.world_from_model.w_axis.y);
    for (entity, handle) in &waters {
        let Some(WaterMaterial { inputs, .. }) = materials.get(handle) else {
            continue;
        };
        let mut water = earlier.remove(&handle.id()).unwrap_or_default();
        if settings(&water.inputs) != settings(inputs) {
            water.schedule.invalidate();
        }
        water.inputs = inputs.clone();
        water.main_camera = inputs
            .camera
            .and_then(|main| Some(cameras.get(main).ok()?.0));
        let sees_it = |(_, visible): &(_, &VisibleEntities)| {
            visible.get(TypeId::of::<Mesh3d>()).contains(&entity)
        };
        water.seen_by = cameras
            .iter()
            .filter(sees_it)
            .map(|(camera, _)| camera)
            .collect();
        extracted.0.insert(handle.id(), water);
    }
}

/// By the kind of view, and the pass's place in the plan.
#[derive(Resource, Default)]
struct Pipelines(HashMap<(MeshPipelineKey, usize), CachedRenderPipelineId>);

/// A pass that has all that it needs.
pub(super) struct Prepared {
    pub pass: &'static Pass,
    pub entries: Vec<Entry>,
    pipeline: RenderPipeline,
    camera: Entity,
}

#[derive(SystemParam)]
pub(super) struct Passes<'w, 's> {
    pub context: RenderContext<'w, 's>,
    binder: Binder<'w>,
    pipelines: ResMut<'w, Pipelines>,
    cache: Res<'w, PipelineCache>,
    for_meshes: Res<'w, MeshPipeline>,
    assets: Res<'w, AssetServer>,
    view_keys: Res<'w, ViewKeyCache>,
    views: Query<'w, 's, (&'static ExtractedView, &'static MeshViewBindGroup)>,
}

impl Passes<'_, '_> {
    /// `None` while its pipeline or an image is still on its way.
    pub fn prepare(
        &mut self,
        index: usize,
        camera: Entity,
        inputs: &Inputs,
        seconds: f64,
    ) -> Option<Prepared> {
        let (pass, view) = (&PLAN.passes[index], self.views.get(camera).ok()?.0);
        let key = (*self.view_keys.get(&view.retained_view_entity)?, index);
        if !self.pipelines.0.contains_key(&key) {
            let queued = self
                .cache
                .queue_render_pipeline(self.descriptor(pass, key.0)?);
            self.pipelines.0.insert(key, queued);
        }
        Some(Prepared {
            pipeline: self
                .cache
                .get_render_pipeline(self.pipelines.0[&key])?
                .clone(),
            entries: self.binder.entries(pass, inputs, seconds)?,
            pass,
            camera,
        })
    }

    fn descriptor(&self, pass: &Pass, key: MeshPipelineKey) -> Option<RenderPipelineDescriptor> {
        // A mesh's pipeline has the layout and the shader flags that go with Bevy's view bindings.
        let no_vertices =
            Mesh::new(default(), default()).get_mesh_vertex_buffer_layout(&mut default());
        let for_mesh = self.for_meshes.specialize(key, &no_vertices).ok()?;
        let mut fragment = for_mesh.fragment?;
        fragment.shader = self.assets.load(shaders::path("water.wesl"));
        fragment.entry_point = Some(pass.fragment.into());
        fragment.shader_defs.push(ShaderDefVal::UInt(
            "MATERIAL_BIND_GROUP".into(),
            MATERIAL_BIND_GROUP_INDEX as u32,
        ));
        if pass.draws != Draws::Screen {
            fragment.targets = vec![Some(GRID_FORMAT.into())];
        }
        Some(RenderPipelineDescriptor {
            label: Some(pass.fragment.into()),
            layout: vec![
                for_mesh.layout[0].clone(),
                default(),
                default(),
                layout(pass),
            ],
            vertex: VertexState {
                shader: fragment.shader.clone(),
                shader_defs: fragment.shader_defs.clone(),
                entry_point: Some(pass.vertex.into()),
                ..default()
            },
            fragment: Some(fragment),
            ..default()
        })
    }

    /// Clears a target to zeros, and then draws a pass to it if there is one.
    pub fn cover(
        &mut self,
        target: &TextureView,
        viewport: Option<&Viewport>,
        with: Option<&Prepared>,
    ) {
        let own_group = with.map(|with| self.binder.bind_group(with.pass, &with.entries));
        let attachment = RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: default(),
        };
        let mut draw = self
            .context
            .begin_tracked_render_pass(RenderPassDescriptor {
                label: Some("water"),
                color_attachments: &[Some(attachment)],
                ..default()
            });
        if let (Some(with), Some(own_group)) = (with, &own_group)
            && let Ok((_, view)) = self.views.get(with.camera)
        {
            viewport.inspect(|viewport| draw.set_camera_viewport(viewport));
            draw.set_render_pipeline(&with.pipeline);
            draw.set_bind_group(0, &view.main, &view.main_offsets);
            draw.set_bind_group(1, &view.empty, &[]);
            draw.set_bind_group(2, &view.empty, &[]);
            draw.set_bind_group(MATERIAL_BIND_GROUP_INDEX, own_group, &[]);
            draw.draw(0..3, 0..1);
        }
    }
}
