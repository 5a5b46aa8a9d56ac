//! The screen pass. It runs for each camera that sees a water, before tone mapping.

use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::camera::ExtractedCamera;
use bevy::render::renderer::ViewQuery;
use bevy::render::view::ViewTarget;

use super::bindings::{DRAWN, texture_entry};
use super::graph::PLAN;
use super::passes::{Passes, Waters};
use super::plan::Draws;

pub(super) fn plugin(app: &mut App) {
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app.add_systems(
            Core3d,
            run.after(Core3dSystems::EarlyPostProcess)
                .before(Core3dSystems::PostProcess),
        );
    }
}

/// The target is borrowed mutably so that the passes of several exports take turns with it.
fn run(
    view: ViewQuery<(&mut ViewTarget, &ExtractedCamera)>,
    waters: Res<Waters>,
    mut passes: Passes,
) {
    let entity = view.entity();
    let (target, camera) = view.into_inner();
    let seen = waters
        .0
        .values()
        .filter(|water| water.seen_by.contains(&entity));
    for inputs in seen.map(|water| &water.inputs) {
        for index in
            (0..PLAN.passes.len()).filter(|&index| PLAN.passes[index].draws == Draws::Screen)
        {
            if let Some(mut pass) = passes.prepare(index, entity, inputs, inputs.seconds) {
                let pictures = target.post_process_write();
                pass.entries.push(texture_entry(DRAWN, pictures.source));
                passes.cover(pictures.destination, camera.viewport.as_ref(), Some(&pass));
            }
        }
    }
}
