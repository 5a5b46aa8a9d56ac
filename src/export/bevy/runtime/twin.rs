//! Blended water is drawn twice: a child draws its depth alone, so that only the nearest wave is then blended.

use bevy::camera::visibility::{NoFrustumCulling, RenderLayers};
use bevy::prelude::*;

use super::component::Water;
use super::graph::PLAN;
use super::material::WaterMaterial;

/// On the child that draws the depth of a [`Water`].
#[derive(Component)]
pub(super) struct DepthTwin;

/// Gives each water a twin with its mesh and its layers, and replaces one that no longer has them.
pub(super) fn place(
    mut commands: Commands,
    waters: Query<
        (Entity, &Mesh3d, Option<&RenderLayers>),
        (With<Water>, With<MeshMaterial3d<WaterMaterial>>),
    >,
    twins: Query<(Entity, &ChildOf, &Mesh3d, Option<&RenderLayers>), With<DepthTwin>>,
    materials: Res<Assets<WaterMaterial>>,
) {
    let mut lacking: Vec<_> = waters
        .iter()
        .filter(|_| PLAN.render_state.depth_prepass)
        .collect();
    for (twin, child_of, mesh, layers) in &twins {
        if let Some(index) = lacking
            .iter()
            .position(|water| *water == (child_of.parent(), mesh, layers))
        {
            lacking.swap_remove(index);
        } else {
            commands.entity(twin).despawn();
        }
    }
    for (water, mesh, layers) in lacking {
        let material = MeshMaterial3d(materials.reserve_handle());
        let mut twin = commands.spawn((
            DepthTwin,
            ChildOf(water),
            mesh.clone(),
            material,
            NoFrustumCulling,
        ));
        if let Some(layers) = layers {
            twin.insert(layers.clone());
        }
    }
}

/// Hands each twin this frame's waves.
pub(super) fn update(
    waters: Query<&MeshMaterial3d<WaterMaterial>, With<Water>>,
    twins: Query<(&ChildOf, &MeshMaterial3d<WaterMaterial>), With<DepthTwin>>,
    mut materials: ResMut<Assets<WaterMaterial>>,
) -> Result {
    for (child_of, own) in &twins {
        let Ok(drawn) = waters.get(child_of.parent()) else {
            continue;
        };
        let Some(mut copy) = materials.get(drawn.0.id()).cloned() else {
            continue;
        };
        copy.is_depth_only = true;
        materials.insert(own.0.id(), copy)?;
    }
    Ok(())
}
