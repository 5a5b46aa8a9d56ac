//! `bevyhost SCENE PICTURE.png SECONDS WIDTH HEIGHT` draws one exported graph off screen.
//! It runs in a folder that holds `stage.json`.

#![deny(warnings)]

mod ball;
mod flat;
mod layers;
mod passes;
mod river;
mod scenery;
mod skies;
mod stage;
mod toon;
mod water;

use bevy::camera::{RenderTarget, ScalingMode, Viewport};
use bevy::prelude::*;
use bevy::render::render_resource::{PipelineCache, PollType, TextureFormat};
use bevy::render::renderer::RenderDevice;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::render::view::{DebandDither, Tonemapping};
use bevy::render::{RenderApp, RenderPlugin};
use bevy::window::ExitCondition;

const LEVEL_M: f32 = 40.0;
/// Enough for the mirror camera to appear and every pipeline to be asked for.
const WARM_UP_FRAMES: u32 = 4;

/// On a water whose grids must not show in another's.
#[derive(Component)]
struct Decoy;

/// The view of the `flat` scene.
fn from_above() -> impl Bundle {
    let scaling_mode = ScalingMode::Fixed { width: 20.0, height: 20.0 };
    let projection =
        Projection::from(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() });
    (projection, Transform::from_xyz(0.0, 10.0, 0.0).looking_to(Vec3::NEG_Y, Vec3::NEG_Z), Msaa::Off)
}

fn main() -> Result {
    let [_, scene, path, seconds, width, height]: [String; 6] =
        std::env::args().collect::<Vec<_>>().try_into().map_err(|_| "five arguments are needed")?;
    let seconds: f64 = seconds.parse()?;
    let mut app = App::new();
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>();
    app.add_plugins(plugins);
    match scene.as_str() {
        "flat" => app.add_plugins(flat::WaterPlugin),
        "skies" => app.add_plugins(skies::WaterPlugin),
        "ball" => app.add_plugins(ball::WaterPlugin),
        "river" => app.add_plugins(river::WaterPlugin),
        "stage" => app.add_plugins(stage::WaterPlugin),
        "passes" | "multisampled" | "stepped" => app.add_plugins(passes::WaterPlugin),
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
            world.entity_mut(camera).insert(from_above());
            world.spawn(flat::Water { seconds, speed: 0.0, ..default() });
        }
        "river" => {
            world.entity_mut(camera).insert(from_above());
            let turned = Transform::from_rotation(Quat::from_rotation_y(90_f32.to_radians()));
            world.spawn((river::Water { seconds, speed: 0.0, ..default() }, turned));
        }
        "skies" => {
            world.entity_mut(camera).insert(from_above());
            world.spawn(skies::Water::default());
        }
        "ball" => {
            world.entity_mut(camera).insert((eye(13.0), ball::WaterSky));
            world.spawn(ball::sun());
            world.spawn((ball::Water { seconds, speed: 0.0, ..default() }, level));
        }
        "stage" => {
            scenery::spawn_stage(world, camera)?;
            world.spawn(stage::Water { seconds, speed: 0.0, ..default() });
        }
        "passes" => {
            scenery::spawn_stage(world, camera)?;
            world.spawn(passes::Water { seconds, speed: 0.0, ..default() });
        }
        "multisampled" => {
            scenery::spawn_stage(world, camera)?;
            world.entity_mut(camera).insert(Msaa::Sample4);
            world.spawn(passes::Water { seconds, speed: 0.0, ..default() });
        }
        "stepped" => {
            scenery::spawn_stage(world, camera)?;
            let (corner, size) = (UVec2::new(64, 0), UVec2::new(width.parse()?, height.parse()?));
            let viewport = Viewport { physical_position: corner, physical_size: size - corner, ..default() };
            world.entity_mut(camera).insert(Camera { viewport: Some(viewport), ..default() });
            let parameters = passes::Parameters { hump_m: 0.0, ..default() };
            world.spawn(passes::Water { seconds: seconds - 0.9, speed: 0.0, parameters, ..default() });
            world.spawn((passes::Water { speed: 0.0, parameters, ..default() }, Visibility::Hidden, Decoy));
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
            let boat = scenery::spawn_shore(world, LEVEL_M);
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
    let has_all_pipelines = |_| {
        let cache = app.sub_app(RenderApp).world().resource::<PipelineCache>();
        let is_ready = cache.waiting_pipelines().next().is_none();
        app.update();
        is_ready
    };
    (0..50).any(has_all_pipelines).then_some(()).ok_or("a shader did not load")?;
    app.add_systems(Last, |mut events: MessageReader<AssetEvent<Mesh>>| {
        let is_modified = |event: &AssetEvent<Mesh>| matches!(event, AssetEvent::Modified { .. });
        assert!(!events.read().any(is_modified), "a mesh is uploaded again");
    });
    for seconds_left in [0.6, 0.3, 0.0].into_iter().filter(|_| scene == "stepped") {
        let mut waters = app.world_mut().query_filtered::<&mut passes::Water, Without<Decoy>>();
        *waters.single_mut(app.world_mut())? =
            passes::Water { seconds: seconds - seconds_left, speed: 0.0, ..default() };
        app.update();
    }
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
