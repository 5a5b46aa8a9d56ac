//! Keeps each water's mesh and material in step with it, and with the camera.

use bevy::camera::RenderTarget;
use bevy::light::Skybox;
use bevy::prelude::*;
use bevy::render::render_resource::TextureViewDimension;

use super::bindings::{Inputs, WaterView};
use super::cameras::{MirrorOf, Mirrors, Viewers, main_camera};
use super::component::Water;
use super::graph::PLAN;
use super::images::Images;
use super::material::WaterMaterial;
use super::mesh::{FINEST_CELL_M, default_mesh, missing_attributes};
use super::plan::Geometry;
use super::sky::{BLUR_MIPS, WHITE};
use super::surface::HeightMap;

/// On water whose mesh is finest in its middle, and so is drawn in front of the camera.
#[derive(Component)]
pub(super) struct FollowsCamera;

/// The bed that a water's material was made with.
#[derive(Component)]
pub(super) struct DrawnBed(Option<HeightMap>);

/// Gives each water a mesh, if it has none, and its material as soon as that mesh has loaded.
/// Another bed takes another material.
pub(super) fn equip_waters(
    mut commands: Commands,
    waters: Query<(
        Entity,
        &Water,
        Option<&Mesh3d>,
        Has<MeshMaterial3d<WaterMaterial>>,
        Option<&DrawnBed>,
    )>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<WaterMaterial>>,
    (own, mut images): (Res<Images>, ResMut<Assets<Image>>),
) {
    for (water, Water { bed, .. }, mesh, has_material, drawn) in &waters {
        let mut water = commands.entity(water);
        let handle = mesh.map(|mesh| mesh.0.clone()).unwrap_or_else(|| {
            let handle = meshes.add(default_mesh());
            water
                .insert(Mesh3d(handle.clone()))
                .insert_if(FollowsCamera, || PLAN.geometry == Geometry::Plane);
            handle
        });
        let Some(mesh) = meshes.get(&handle) else {
            water.remove::<MeshMaterial3d<WaterMaterial>>();
            continue;
        };
        let Some(missing) = missing_attributes(mesh) else {
            warn_once!(
                "the water's mesh must be a triangle list with positions, kept in the main world"
            );
            continue;
        };
        // Bevy uploads a mesh again whenever it has been borrowed to be changed.
        for (attribute, values) in missing {
            if let Some(mut mesh) = meshes.get_mut(&handle) {
                mesh.insert_attribute(attribute, values);
            }
        }
        if !has_material || drawn.is_none_or(|drawn| drawn.0 != *bed) {
            water.insert(DrawnBed(bed.clone()));
            let inputs = Inputs {
                images: own.for_water(bed.as_ref(), &mut images),
                sky: own.sky.clone(),
                ..default()
            };
            water.insert(MeshMaterial3d(materials.add(WaterMaterial {
                inputs,
                is_depth_only: false,
            })));
        }
    }
}

pub(super) fn fill_materials(
    waters: Query<(
        &Water,
        &GlobalTransform,
        &MeshMaterial3d<WaterMaterial>,
        Option<&Mirrors>,
        Has<FollowsCamera>,
    )>,
    viewers: Viewers,
    cameras: Query<(
        &GlobalTransform,
        Option<&Skybox>,
        Option<&EnvironmentMapLight>,
        Option<&DistanceFog>,
    )>,
    mirrors: Query<(&Camera, &RenderTarget), With<MirrorOf>>,
    (own, images): (Res<Images>, Res<Assets<Image>>),
    mut materials: ResMut<Assets<WaterMaterial>>,
) {
    let camera = main_camera(&viewers);
    let Some(Ok((eye, skybox, environment, fog))) = camera.map(|main| cameras.get(main)) else {
        return;
    };
    // A sky that is still loading, or not yet a cube, is passed over.
    let is_cube = |handle: &Handle<Image>| {
        let view = images
            .get(handle)
            .and_then(|image| image.texture_view_descriptor.as_ref());
        view.is_some_and(|view| view.dimension == Some(TextureViewDimension::Cube))
    };
    let environment = environment.filter(|light| is_cube(&light.specular_map));
    let skybox = skybox.and_then(|sky| {
        Some((
            sky.image.as_ref().filter(|image| is_cube(image))?,
            sky.brightness,
            sky.rotation,
        ))
    });
    let (sky, sky_brightness, sky_rotation) = environment
        .map(|light| (&light.specular_map, light.intensity, light.rotation))
        .or(skybox)
        .unwrap_or((&own.sky, WHITE, Quat::IDENTITY));
    let last_mip = images
        .get(sky)
        .map_or(0, |image| image.texture_descriptor.mip_level_count - 1) as f32;
    let sharp_mip = if *sky == own.sky {
        last_mip - BLUR_MIPS
    } else {
        0.0
    };

    for (water, transform, material, own_mirrors, follows_camera) in &waters {
        let Some(mut material) = materials.get_mut(material) else {
            continue;
        };
        let mirror = own_mirrors
            .and_then(|own| mirrors.get(own.iter().next()?).ok())
            .filter(|(camera, _)| camera.is_active);
        // In whole cells, so that near vertices keep their places and waves do not crawl.
        let ahead = (eye.translation() + 8.0 * eye.forward() - transform.translation()).with_y(0.0);
        let mesh_shift = if follows_camera {
            (ahead / FINEST_CELL_M).round() * FINEST_CELL_M
        } else {
            Vec3::ZERO
        };
        let inputs = &mut material.inputs;
        inputs.parameters = water.parameters;
        inputs.seconds = water.seconds;
        inputs.reflection = mirror.and_then(|(_, target)| target.as_image().cloned());
        inputs.sky = sky.clone();
        inputs.camera = camera;
        inputs.view = WaterView {
            world_from_model: transform.to_matrix(),
            sky_from_world: Mat3::from_quat(sky_rotation.inverse()),
            eye: eye.translation(),
            has_mirror: f32::from(mirror.is_some()),
            mesh_shift,
            fog_per_m: match fog.map(|fog| &fog.falloff) {
                Some(FogFalloff::Exponential { density }) => *density,
                _ => water.fog_per_m,
            },
            sky_brightness,
            sky_ambient: environment.map_or(0.0, |light| light.intensity),
            sky_mips: Vec2::new(sharp_mip, last_mip),
            ..default()
        };
    }
}
