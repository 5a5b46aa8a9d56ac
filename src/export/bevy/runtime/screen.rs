//! The screen passes. They run for each camera that sees a water, before tone mapping.

use std::any::TypeId;

use bevy::camera::visibility::VisibleEntities;
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::ecs::entity::EntityHashMap;
use bevy::mesh::PrimitiveTopology;
use bevy::pbr::{
    MATERIAL_BIND_GROUP_INDEX, MeshPipeline, MeshPipelineKey, MeshViewBindGroup, ViewKeyCache,
};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_resource::binding_types::texture_2d;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::sync_world::RenderEntity;
use bevy::render::view::{ExtractedView, ViewTarget};
use bevy::render::{Extract, Render, RenderApp, RenderStartup, RenderSystems};
use bevy::shader::ShaderDefVal;

use super::bindings::{Binder, DRAWN, Inputs, attachment, clearing, view_entry, view_layout};
use super::component::Water;
use super::graph::PLAN;
use super::material::WaterMaterial;
use super::plan::Pass;
use super::shaders;

pub(super) fn plugin(app: &mut App) {
    let has_passes = PLAN.screen_passes().next().is_some();
    let Some(render_app) = app.get_sub_app_mut(RenderApp).filter(|_| has_passes) else {
        return;
    };
    render_app
        .init_resource::<SeenWaters>()
        .add_systems(RenderStartup, |mut commands: Commands| {
            commands.insert_resource(Pipelines::default())
        })
        .add_systems(ExtractSchedule, extract)
        .add_systems(Render, queue_pipelines.in_set(RenderSystems::Prepare))
        .add_systems(
            Core3d,
            run.after(Core3dSystems::EarlyPostProcess)
                .before(Core3dSystems::PostProcess),
        );
}

/// By camera.
#[derive(Resource, Default)]
struct SeenWaters(EntityHashMap<Vec<Inputs>>);

/// One for each pass, for each kind of view.
#[derive(Resource, Default)]
struct Pipelines(HashMap<MeshPipelineKey, Vec<CachedRenderPipelineId>>);

fn extract(
    mut seen: ResMut<SeenWaters>,
    cameras: Extract<Query<(RenderEntity, &VisibleEntities), With<Camera3d>>>,
    waters: Extract<Query<(Entity, &MeshMaterial3d<WaterMaterial>), With<Water>>>,
    materials: Extract<Res<Assets<WaterMaterial>>>,
) {
    let inputs = |visible: &VisibleEntities| {
        let seen = waters
            .iter()
            .filter(|(water, _)| visible.get(TypeId::of::<Mesh3d>()).contains(water));
        seen.filter_map(|(_, handle)| Some(materials.get(handle)?.inputs.clone()))
            .collect()
    };
    seen.0 = cameras
        .iter()
        .map(|(camera, visible)| (camera, inputs(visible)))
        .collect();
}

fn layout(pass: &Pass) -> BindGroupLayoutDescriptor {
    let mut entries = view_layout(pass);
    entries.push(
        texture_2d(TextureSampleType::Float { filterable: true })
            .build(DRAWN, ShaderStages::FRAGMENT),
    );
    BindGroupLayoutDescriptor::new("water screen", &entries)
}

fn queue_pipelines(
    mut pipelines: ResMut<Pipelines>,
    seen: Res<SeenWaters>,
    (views, keys): (Query<&ExtractedView>, Res<ViewKeyCache>),
    (for_meshes, cache, assets): (Res<MeshPipeline>, Res<PipelineCache>, Res<AssetServer>),
) -> Result {
    let cameras = seen.0.iter().filter(|(_, waters)| !waters.is_empty());
    for view in cameras.filter_map(|(camera, _)| views.get(*camera).ok()) {
        let Some(&key) = keys
            .get(&view.retained_view_entity)
            .filter(|key| !pipelines.0.contains_key(*key))
        else {
            continue;
        };
        // A mesh's pipeline has the layouts and shader flags that go with Bevy's view bindings.
        let no_vertices = Mesh::new(PrimitiveTopology::TriangleList, default())
            .get_mesh_vertex_buffer_layout(&mut default());
        let for_mesh = for_meshes.specialize(key, &no_vertices)?;
        let shader = assets.load(shaders::path("water.wesl"));
        let queue = |pass| cache.queue_render_pipeline(pipeline(pass, &shader, for_mesh.clone()));
        pipelines
            .0
            .insert(key, PLAN.screen_passes().map(queue).collect());
    }
    Ok(())
}

fn pipeline(
    pass: &Pass,
    shader: &Handle<Shader>,
    for_mesh: RenderPipelineDescriptor,
) -> RenderPipelineDescriptor {
    let mut fragment = for_mesh.fragment.unwrap_or_default();
    fragment.shader = shader.clone();
    fragment.entry_point = Some(pass.fragment.into());
    fragment.shader_defs.push(ShaderDefVal::UInt(
        "MATERIAL_BIND_GROUP".into(),
        MATERIAL_BIND_GROUP_INDEX as u32,
    ));
    let mut groups = for_mesh.layout;
    groups.splice(1.., [default(), default(), layout(pass)]);
    RenderPipelineDescriptor {
        label: Some(pass.fragment.into()),
        layout: groups,
        vertex: VertexState {
            shader: shader.clone(),
            shader_defs: fragment.shader_defs.clone(),
            entry_point: Some(pass.vertex.into()),
            ..default()
        },
        fragment: Some(fragment),
        ..default()
    }
}

fn run(
    // The target is borrowed so that the passes of several exports take turns with it.
    view: ViewQuery<(
        &mut ViewTarget,
        &ExtractedView,
        &ExtractedCamera,
        &MeshViewBindGroup,
    )>,
    (seen, binder): (Res<SeenWaters>, Binder),
    (pipelines, keys, cache): (Res<Pipelines>, Res<ViewKeyCache>, Res<PipelineCache>),
    mut context: RenderContext,
) {
    let waters = seen.0.get(&view.entity()).into_iter().flatten();
    let (target, view, camera, view_group) = view.into_inner();
    let Some(pipelines) = keys
        .get(&view.retained_view_entity)
        .and_then(|key| pipelines.0.get(key))
    else {
        return;
    };
    for inputs in waters {
        for (pass, &pipeline) in PLAN.screen_passes().zip(pipelines) {
            let (Some(pipeline), Some(mut entries)) = (
                cache.get_render_pipeline(pipeline),
                binder.view_entries(pass, inputs),
            ) else {
                continue;
            };
            let pictures = target.post_process_write();
            entries.push(view_entry(DRAWN, pictures.source));
            let own_group = binder.bind_group(&layout(pass), &entries);
            let mut draw =
                context.begin_tracked_render_pass(clearing(&[attachment(pictures.destination)]));
            if let Some(viewport) = &camera.viewport {
                draw.set_camera_viewport(viewport);
            }
            draw.set_render_pipeline(pipeline);
            draw.set_bind_group(0, &view_group.main, &view_group.main_offsets);
            draw.set_bind_group(1, &view_group.empty, &[]);
            draw.set_bind_group(2, &view_group.empty, &[]);
            draw.set_bind_group(MATERIAL_BIND_GROUP_INDEX, &own_group, &[]);
            draw.draw(0..3, 0..1);
        }
    }
}
