//! The grid passes. They run for each water before any camera draws.

use bevy::core_pipeline::schedule::camera_driver;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::binding_types::uniform_buffer;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderContext, RenderGraph, RenderGraphSystems};
use bevy::render::texture::{GpuImage, TextureCache};
use bevy::render::{Extract, RenderApp, RenderStartup};

use super::bindings::{Binder, Inputs, attachment, clearing, graph_layout, split_time};
use super::component::Water;
use super::graph::{Host, PLAN};
use super::images::GRID_FORMAT;
use super::material::WaterMaterial;
use super::plan::{Draws, Pass, Resource};
use super::schedule::{Job, Schedule};
use super::shaders;

pub(super) fn plugin(app: &mut App) {
    if PLAN.grid_shader.is_empty() {
        return;
    }
    let shader = Shader::from_wgsl(PLAN.grid_shader, shaders::path("grids.wgsl").to_string());
    let shader = app.world_mut().add_asset(shader);
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else {
        return;
    };
    let start = move |mut commands: Commands, cache: Res<PipelineCache>| {
        let queue = |pass| cache.queue_render_pipeline(pipeline(pass, &shader));
        let grid_passes = PLAN
            .passes
            .iter()
            .enumerate()
            .filter(|(_, pass)| matches!(pass.draws, Draws::Grid { .. }));
        commands.insert_resource(Pipelines(
            grid_passes
                .map(|(index, pass)| (index, queue(pass)))
                .collect(),
        ));
        commands.insert_resource(Waters::default());
    };
    render_app
        .init_resource::<Waters>()
        .add_systems(RenderStartup, start)
        .add_systems(ExtractSchedule, extract)
        .add_systems(
            RenderGraph,
            run.in_set(RenderGraphSystems::Render).before(camera_driver),
        );
}

/// By the place of their passes in the plan.
#[derive(Resource)]
struct Pipelines(HashMap<usize, CachedRenderPipelineId>);

/// By material, since grids are made with it.
#[derive(Resource, Default)]
struct Waters(HashMap<AssetId<WaterMaterial>, (Inputs, Schedule)>);

fn layouts(pass: &Pass) -> [BindGroupLayoutDescriptor; 2] {
    let host = BindGroupLayoutEntries::single(
        ShaderStages::VERTEX_FRAGMENT,
        uniform_buffer::<Host>(false),
    );
    [&host[..], &graph_layout(pass)]
        .map(|entries| BindGroupLayoutDescriptor::new("water grid", entries))
}

fn pipeline(pass: &Pass, shader: &Handle<Shader>) -> RenderPipelineDescriptor {
    RenderPipelineDescriptor {
        label: Some(pass.fragment.into()),
        layout: layouts(pass).into(),
        vertex: VertexState {
            shader: shader.clone(),
            entry_point: Some(pass.vertex.into()),
            ..default()
        },
        fragment: Some(FragmentState {
            shader: shader.clone(),
            entry_point: Some(pass.fragment.into()),
            targets: vec![Some(GRID_FORMAT.into())],
            ..default()
        }),
        ..default()
    }
}

fn extract(
    mut waters: ResMut<Waters>,
    handles: Extract<Query<&MeshMaterial3d<WaterMaterial>, With<Water>>>,
    materials: Extract<Res<Assets<WaterMaterial>>>,
) {
    let mut earlier = std::mem::take(&mut waters.0);
    let settings = |inputs: &Inputs| (inputs.parameters, inputs.view.world_from_model.w_axis.y);
    for handle in &handles {
        let Some(WaterMaterial { inputs, .. }) = materials.get(handle) else {
            continue;
        };
        let (before, mut schedule) = earlier.remove(&handle.id()).unwrap_or_default();
        if settings(&before) != settings(inputs) {
            schedule.invalidate();
        }
        waters.0.insert(handle.id(), (inputs.clone(), schedule));
    }
}

fn run(
    mut waters: ResMut<Waters>,
    (pipelines, cache): (Res<Pipelines>, Res<PipelineCache>),
    (images, binder): (Res<RenderAssets<GpuImage>>, Binder),
    mut spare_textures: ResMut<TextureCache>,
    mut context: RenderContext,
) {
    for (inputs, schedule) in waters.0.values_mut() {
        let grid = |binding: u32| images.get(inputs.images.get(&binding)?);
        // A pass cannot draw to what it reads, and the material's bind group is already made.
        let mut next_steps = HashMap::new();
        for &(binding, ref resource) in PLAN.bindings {
            if let (
                Resource::Grid {
                    keeps_last_step: true,
                    ..
                },
                Some(grid),
            ) = (resource, grid(binding))
            {
                next_steps.insert(
                    binding,
                    (
                        grid,
                        spare_textures
                            .get(context.render_device(), grid.texture_descriptor.clone()),
                    ),
                );
            }
        }
        let mut run_job = |job: Job| {
            let Job::Fill {
                pass: index,
                seconds,
            } = job
            else {
                for (grid, _) in next_steps.values() {
                    context
                        .command_encoder()
                        .begin_render_pass(&clearing(&[attachment(&grid.texture_view)]));
                }
                return Some(());
            };
            let pass = &PLAN.passes[index];
            let Draws::Grid { binding } = pass.draws else {
                return None;
            };
            let (grid, next) = (
                grid(binding)?,
                next_steps.get(&binding).map(|(_, next)| next),
            );
            let pipeline = cache.get_render_pipeline(pipelines.0[&index])?;
            let [host_layout, graph_layout] = layouts(pass);
            let groups = [
                binder.bind_group(&host_layout, &[binder.uniform(0, &host(inputs, seconds))?]),
                binder.bind_group(&graph_layout, &binder.graph_entries(pass, inputs, seconds)?),
            ];
            let encoder = context.command_encoder();
            let target = [attachment(
                next.map_or(&grid.texture_view, |next| &next.default_view),
            )];
            let mut draw = encoder.begin_render_pass(&clearing(&target));
            draw.set_pipeline(pipeline);
            (0..)
                .zip(&groups)
                .for_each(|(index, group)| draw.set_bind_group(index, group, &[]));
            draw.draw(0..3, 0..1);
            drop(draw);
            if let Some(next) = next {
                encoder.copy_texture_to_texture(
                    next.texture.as_image_copy(),
                    grid.texture.as_image_copy(),
                    grid.texture.size(),
                );
            }
            Some(())
        };
        // While a pipeline or an image is still on its way, it all starts again in the next frame.
        if schedule
            .advance(&PLAN, inputs.seconds)
            .into_iter()
            .try_for_each(&mut run_job)
            .is_none()
        {
            *schedule = Schedule::default();
        }
    }
}

fn host(inputs: &Inputs, seconds: f64) -> Host {
    let (whole_seconds, time_fraction) = split_time(seconds);
    Host {
        world_from_model: inputs.view.world_from_model,
        camera_position: inputs.view.eye,
        whole_seconds,
        time_fraction,
        ..default()
    }
}
