//! The grid passes. They run for each water before any camera draws.

use bevy::core_pipeline::schedule::camera_driver;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::render_asset::RenderAssets;
use bevy::render::renderer::{RenderGraph, RenderGraphSystems};
use bevy::render::texture::{GpuImage, TextureCache};

use super::graph::PLAN;
use super::passes::{Passes, RenderWater, Waters};
use super::plan::{Draws, Resource};
use super::schedule::Job;

pub(super) fn plugin(app: &mut App) {
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app.add_systems(
            RenderGraph,
            run.in_set(RenderGraphSystems::Render).before(camera_driver),
        );
    }
}

fn run(
    mut waters: ResMut<Waters>,
    mut passes: Passes,
    images: Res<RenderAssets<GpuImage>>,
    mut spares: ResMut<TextureCache>,
) {
    for water in waters.0.values_mut() {
        advance(water, &mut passes, &images, &mut spares);
    }
}

/// Does all the jobs that are due or, while something is still on its way, none.
fn advance(
    water: &mut RenderWater,
    passes: &mut Passes,
    images: &RenderAssets<GpuImage>,
    spares: &mut TextureCache,
) -> Option<()> {
    let (inputs, camera) = (&water.inputs, water.main_camera?);
    let mut grids = HashMap::new();
    for (binding, resource) in PLAN.bindings {
        if let Resource::Grid {
            keeps_last_step, ..
        } = resource
        {
            let grid = images.get(inputs.images.get(binding)?)?;
            // A pass cannot draw to what it reads, and the material is bound to the grid already.
            let spare = || {
                spares.get(
                    passes.context.render_device(),
                    grid.texture_descriptor.clone(),
                )
            };
            grids.insert(*binding, (grid, keeps_last_step.then(spare)));
        }
    }

    let mut schedule = water.schedule.clone();
    let prepare = |job| match job {
        Job::Forget => Some(None),
        Job::Fill { pass, seconds } => passes.prepare(pass, camera, inputs, seconds).map(Some),
    };
    // Every job is tried, so that all pipelines are asked for at once.
    let jobs: Vec<_> = schedule
        .advance(&PLAN, inputs.seconds)
        .into_iter()
        .map(prepare)
        .collect();
    for job in jobs.into_iter().collect::<Option<Vec<_>>>()? {
        match job.as_ref().map(|fill| fill.pass.draws) {
            Some(Draws::Grid { binding }) => match &grids[&binding] {
                (grid, None) => passes.cover(&grid.texture_view, None, job.as_ref()),
                (GpuImage { texture, .. }, Some(spare)) => {
                    passes.cover(&spare.default_view, None, job.as_ref());
                    let (from, to) = (spare.texture.as_image_copy(), texture.as_image_copy());
                    passes.context.command_encoder().copy_texture_to_texture(
                        from,
                        to,
                        texture.size(),
                    );
                }
            },
            _ => {
                for (memory, _) in grids.values().filter(|(_, spare)| spare.is_some()) {
                    passes.cover(&memory.texture_view, None, None);
                }
            }
        }
    }
    water.schedule = schedule;
    Some(())
}
