//! `bevyhost SCENE PICTURE.png SECONDS WIDTH HEIGHT` draws one exported graph off screen.

#![deny(warnings)]

mod ball;
mod flat;
mod layers;
mod toon;
mod water;

use bevy::camera::{RenderTarget, ScalingMode};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::RenderDevice;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::window::ExitCondition;

const LEVEL_M: f32 = 40.0;
/// Enough for the mirror camera to appear and every pipeline to be built.
const WARM_UP_FRAMES: u32 = 4;

fn main() -> Result {
    let [_, scene, path, seconds, width, height]: [String; 6] =
        std::env::args().collect::<Vec<_>>().try_into().map_err(|_| "five arguments are needed")?;
    let seconds: f64 = seconds.parse()?;
    let mut app = App::new();
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<bevy::winit::WinitPlugin>()
        .disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>();
    app.add_plugins(plugins);
    match scene.as_str() {
        "flat" => app.add_plugins(flat::WaterPlugin),
        "ball" => app.add_plugins(ball::WaterPlugin),
        "layers" => app.add_plugins(layers::WaterPlugin),
        // Two exports in one game must not get in each other's way.
        _ => app.add_plugins((water::WaterPlugin, toon::WaterPlugin)),
    };
    app.finish();
    app.cleanup();

    let world = app.world_mut();
    let picture =
        Image::new_target_texture(width.parse()?, height.parse()?, TextureFormat::Rgba8UnormSrgb, None);
    let picture = world.add_asset(picture);
    let target = RenderTarget::Image(picture.clone().into());
    let camera = world.spawn((Camera3d::default(), target, Tonemapping::None, DebandDither::Disabled)).id();
    let level = Transform::from_xyz(0.0, LEVEL_M, 0.0);
    let eye = |distance_m: f32| {
        let back = Quat::from_rotation_x(-6_f32.to_radians()) * Vec3::Z;
        Transform::from_translation(level.translation + back * distance_m).looking_to(-back, Vec3::Y)
    };
    match scene.as_str() {
        "flat" => {
            let side_m = flat::surface::gpu::SIZE_M;
            let scaling_mode = ScalingMode::Fixed { width: side_m, height: side_m };
            let projection = Projection::from(OrthographicProjection {
                scaling_mode,
                ..OrthographicProjection::default_3d()
            });
            let above = Transform::from_xyz(0.0, 10.0, 0.0).looking_to(Vec3::NEG_Y, Vec3::NEG_Z);
            world.entity_mut(camera).insert((projection, above, Msaa::Off));
            world.spawn(flat::Water { seconds, speed: 0.0, ..default() });
        }
        "ball" => {
            world.entity_mut(camera).insert((eye(13.0), ball::WaterSky));
            world.spawn(ball::sun());
            world.spawn((ball::Water { seconds, speed: 0.0, ..default() }, level));
        }
        "layers" => {
            world.entity_mut(camera).insert((eye(9.0), Msaa::Off));
            world.spawn((layers::Water { seconds, speed: 0.0, ..default() }, level));
        }
        name => {
            world.entity_mut(camera).insert((eye(9.0), water::WaterSky));
            world
                .spawn(water::sun())
                .insert(Transform::default().looking_to(Vec3::new(0.48, -0.8, -0.36), Vec3::Y));
            let boat = spawn_scenery(world);
            if name == "toon" {
                world.spawn((toon::Water { seconds, speed: 0.0, ..default() }, level));
                world.entity_mut(boat).insert(toon::Floater::at(2.6, 1.0));
            } else {
                world.spawn((water::Water { seconds, speed: 0.0, ..default() }, level));
                world
                    .entity_mut(boat)
                    .insert(water::Floater { heading: 0.6, ..water::Floater::at(2.6, 1.0) });
            }
        }
    }

    (0..WARM_UP_FRAMES).for_each(|_| app.update());
    let save = move |shot: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| -> Result {
        shot.image.clone().try_into_dynamic()?.to_rgba8().save(&path)?;
        exit.write(AppExit::Success);
        Ok(())
    };
    app.world_mut().spawn(Screenshot::image(picture)).observe(save);
    app.update();
    // A frame takes seconds on a software GPU, and the picture only has to be fetched now.
    app.world_mut().despawn(camera);
    app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
    let is_done = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        app.update();
        app.should_exit().is_some()
    };
    (0..200).any(is_done).then_some(()).ok_or("no picture came")?;
    for transform in app.world_mut().query_filtered::<&Transform, With<water::Floater>>().iter(app.world()) {
        println!("{}", transform.translation);
    }
    Ok(())
}

/// A sloping bed and a post with a red top. Returns a box that is to float.
fn spawn_scenery(world: &mut World) -> Entity {
    let mut solid = |mesh: Mesh, height_m: f32, slope: f32, color: [f32; 3]| {
        let base_color = LinearRgba::from_f32_array_no_alpha(color).into();
        let material: Handle<StandardMaterial> = world.add_asset(StandardMaterial {
            base_color,
            perceptual_roughness: 1.0,
            reflectance: 0.0,
            ..default()
        });
        let placed =
            Transform::from_xyz(0.0, LEVEL_M + height_m, 0.0).with_rotation(Quat::from_rotation_z(slope));
        let mesh = world.add_asset(mesh);
        world.spawn((Mesh3d(mesh), MeshMaterial3d(material), placed)).id()
    };
    solid(Cuboid::new(22.0, 1.0, 400.0).into(), -3.4, -0.4, [0.72, 0.58, 0.35]);
    solid(Cuboid::new(1e3, 1.0, 1e3).into(), -5.0, 0.0, [0.72, 0.58, 0.35]);
    solid(Cylinder::new(0.24, 8.0).into(), -1.0, 0.0, [0.05; 3]);
    solid(Cylinder::new(0.25, 2.6).into(), 2.1, 0.0, [0.75, 0.03, 0.015]);
    solid(Cuboid::new(1.0, 0.8, 1.0).into(), 0.0, 0.0, [0.5, 0.28, 0.09])
}
