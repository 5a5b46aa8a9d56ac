//! What the water lies in.

use bevy::image::ImageSampler;
use bevy::light::Skybox;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use bevy::render::render_resource::{
    Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
};
use serde_json::Value;

fn number(json: &Value) -> f32 {
    json.as_f64().unwrap() as f32
}

fn vector(json: &Value) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| number(&json[axis])))
}

/// A sloping bed and a post with a red top. Returns a box that is to float.
pub fn spawn_shore(world: &mut World, level_m: f32) -> Entity {
    let mut solid = |mesh: Mesh, height_m: f32, slope: f32, color: [f32; 3]| {
        let base_color = LinearRgba::from_f32_array_no_alpha(color).into();
        let material: Handle<StandardMaterial> = world.add_asset(StandardMaterial {
            base_color,
            perceptual_roughness: 1.0,
            reflectance: 0.0,
            ..default()
        });
        let placed =
            Transform::from_xyz(0.0, level_m + height_m, 0.0).with_rotation(Quat::from_rotation_z(slope));
        let mesh = world.add_asset(mesh);
        world.spawn((Mesh3d(mesh), MeshMaterial3d(material), placed)).id()
    };
    solid(Cuboid::new(22.0, 1.0, 400.0).into(), -3.4, -0.4, [0.72, 0.58, 0.35]);
    solid(Cuboid::new(1e3, 1.0, 1e3).into(), -5.0, 0.0, [0.72, 0.58, 0.35]);
    solid(Cylinder::new(0.24, 8.0).into(), -1.0, 0.0, [0.05; 3]);
    solid(Cylinder::new(0.25, 2.6).into(), 2.1, 0.0, [0.75, 0.03, 0.015]);
    solid(Cuboid::new(1.0, 0.8, 1.0).into(), 0.0, 0.0, [0.5, 0.28, 0.09])
}

/// The scene of `tests/hosts/stage.rs`.
pub fn spawn_stage(world: &mut World, camera: Entity) -> Result {
    let stage: &Value = &serde_json::from_slice(&std::fs::read("stage.json")?)?;
    // The light that shows as white.
    let white = 1.0 / bevy::camera::Exposure::default().exposure();
    let color = |key: &str| LinearRgba::from_vec3(vector(&stage[key])).into();
    let sky = world.add_asset(sky(stage));
    world.entity_mut(camera).insert((
        Transform::from_translation(vector(&stage["eye"])).looking_at(vector(&stage["target"]), Vec3::Y),
        Projection::from(PerspectiveProjection { fov: number(&stage["fov_deg"]).to_radians(), ..default() }),
        Skybox { image: Some(sky), brightness: white, ..default() },
        AmbientLight { color: color("ambient_color"), brightness: white, ..default() },
        Msaa::Off,
    ));
    world.spawn((
        DirectionalLight {
            color: color("sun_color"),
            illuminance: white * std::f32::consts::PI,
            ..default()
        },
        Transform::default().looking_to(-vector(&stage["sun_direction"]), Vec3::Y),
    ));

    let triangles = stage["triangles"].as_array().unwrap().iter();
    let corners = triangles.flat_map(|triangle| {
        [0, 1, 2].map(|corner| (vector(&triangle["corners"][corner]), vector(&triangle["color"]).extend(1.0)))
    });
    let (positions, colors): (Vec<Vec3>, Vec<Vec4>) = corners.unzip();
    let land = Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        .with_computed_flat_normals();
    let paint = world.add_asset(StandardMaterial { unlit: true, cull_mode: None, ..default() });
    let land = world.add_asset(land);
    world.spawn((Mesh3d(land), MeshMaterial3d::<StandardMaterial>(paint)));
    Ok(())
}

/// Bevy's cubes are left-handed, so the stage's is mirrored along z.
fn sky(stage: &Value) -> Image {
    let side = number(&stage["sky_side"]) as usize;
    let texel = |index: usize| {
        let (face, row, column) = (index / side / side, index / side % side, index % side);
        let (face, row, column) = match face {
            0 | 1 => (face, row, side - 1 - column),
            2 | 3 => (face, side - 1 - row, column),
            _ => (9 - face, row, side - 1 - column),
        };
        vector(&stage["sky_faces"][(face * side + row) * side + column]).extend(1.0).to_array()
    };
    let bytes = (0..6 * side * side).flat_map(texel).flat_map(f32::to_le_bytes).collect();
    let size = Extent3d { width: side as u32, height: side as u32, depth_or_array_layers: 6 };
    Image {
        sampler: ImageSampler::linear(),
        texture_view_descriptor: Some(TextureViewDescriptor {
            dimension: Some(TextureViewDimension::Cube),
            ..default()
        }),
        ..Image::new(size, TextureDimension::D2, bytes, TextureFormat::Rgba32Float, default())
    }
}
