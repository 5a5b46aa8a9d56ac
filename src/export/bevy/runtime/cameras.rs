//! What the water needs of cameras: prepasses, linear colour, and a second camera under the surface.

use std::any::TypeId;

use bevy::camera::visibility::{RenderLayers, VisibleEntities};
use bevy::camera::{CameraOutputMode, Exposure, Hdr, RenderTarget};
use bevy::core_pipeline::prepass::{DepthPrepass, NormalPrepass};
use bevy::image::ImageSampler;
use bevy::pbr::ScreenSpaceTransmission;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureFormat};
use bevy::render::view::{DebandDither, Tonemapping};

use super::component::Water;
use super::graph::PLAN;
use super::plan::Picture;
use super::twin::DepthTwin;

/// The mirrored picture's size, as a share of the camera's. The preview's is the same.
const MIRROR_SCALE: f32 = 0.5;

/// Marks the camera that reflections and the finest part of the mesh are for.
/// Without it, that is the first active 3D camera that draws to a window, or failing that to anything.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct WaterCamera;

/// On a camera that shows what a mirror at one water's level would.
#[derive(Component)]
#[relationship(relationship_target = Mirrors)]
pub(super) struct MirrorOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = MirrorOf, linked_spawn)]
pub(super) struct Mirrors(Vec<Entity>);

/// The `Name` of a mirror camera. It is how the modules of several exports know one another's mirrors.
const MIRROR_LABEL: &str = "water mirror";

pub(super) type Viewers<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        &'static Camera,
        &'static RenderTarget,
        Has<WaterCamera>,
        Option<&'static Name>,
    ),
    (With<Camera3d>, Without<MirrorOf>),
>;

fn is_mirror(name: Option<&Name>) -> bool {
    name.is_some_and(|name| name.as_str() == MIRROR_LABEL)
}

pub(super) fn main_camera(viewers: &Viewers) -> Option<Entity> {
    let active = viewers
        .iter()
        .filter(|(_, camera, _, _, name)| camera.is_active && !is_mirror(*name));
    let best = active.min_by_key(|(_, camera, target, is_marked, _)| {
        (
            !is_marked,
            !matches!(target, RenderTarget::Window(_)),
            camera.order,
        )
    });
    best.map(|(entity, ..)| entity)
}

pub(super) fn equip(
    mut commands: Commands,
    cameras: Query<(Entity, Option<&Name>), Added<Camera3d>>,
) {
    for (camera, _) in cameras.iter().filter(|(_, name)| !is_mirror(*name)) {
        // Without HDR, the scene's colour would be tone mapped before the water read it, and again after.
        commands
            .entity(camera)
            .insert_if(DepthPrepass, || PLAN.reads(Picture::Depth))
            .insert_if(NormalPrepass, || PLAN.reads(Picture::Normals))
            .insert_if_new_and(ScreenSpaceTransmission::default(), || {
                PLAN.reads(Picture::Color)
            })
            .insert_if(Hdr, || {
                PLAN.reads(Picture::Color) || PLAN.reads(Picture::Drawn)
            });
    }
}

pub(super) fn place_mirrors(
    mut commands: Commands,
    mut images: ResMut<Assets<Image>>,
    waters: Query<(Entity, Option<&Mirrors>), With<Water>>,
    viewers: Viewers,
    settings: Query<
        (
            &Projection,
            Option<&Exposure>,
            Option<&AmbientLight>,
            Option<&EnvironmentMapLight>,
            Option<&RenderLayers>,
        ),
        Without<MirrorOf>,
    >,
    mut mirrors: Query<(&mut Camera, &mut Projection, &RenderTarget), With<MirrorOf>>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
) {
    for (water, own) in waters.iter().filter(|_| PLAN.reads(Picture::Reflection)) {
        let Some(mirror) = own.and_then(|own| own.0.first().copied()) else {
            commands.spawn((new_mirror(&mut images), MirrorOf(water)));
            continue;
        };
        let Ok((mut camera, mut projection, target)) = mirrors.get_mut(mirror) else {
            continue;
        };
        camera.is_active = false;
        let Some((viewer, seen, ..)) =
            main_camera(&viewers).and_then(|main| viewers.get(main).ok())
        else {
            continue;
        };
        let Ok((Projection::Perspective(lens), exposure, ambient, environment, layers)) =
            settings.get(viewer)
        else {
            continue;
        };
        let [Ok(eye), Ok(surface)] =
            [viewer, water].map(|entity| transforms.p0().compute_global_transform(entity))
        else {
            continue;
        };
        let height = eye.translation().y - surface.translation().y;
        let Some(size) = seen.physical_viewport_size().filter(|_| height > 0.0) else {
            continue;
        };

        // A rotation, unlike a reflection, leaves the winding of triangles as it is.
        let flip = Vec3::new(1.0, -1.0, 1.0);
        let placed = Transform::from_translation(eye.translation() - 2.0 * height * Vec3::Y)
            .looking_to(*eye.forward() * flip, *eye.down() * flip);
        if let Ok(mut transform) = transforms.p1().get_mut(mirror) {
            *transform = placed;
        }
        // Whatever is under the water is nearer than the near plane.
        let near_clip_plane = (placed.rotation.inverse() * Vec3::Y).extend(-height);
        *projection = Projection::Perspective(PerspectiveProjection {
            near_clip_plane,
            ..lens.clone()
        });
        camera.is_active = true;
        camera.order = seen.order.saturating_sub(1);

        let size = (size.as_vec2() * MIRROR_SCALE)
            .ceil()
            .as_uvec2()
            .max(UVec2::ONE);
        let stale = target
            .as_image()
            .filter(|image| images.get(*image).is_some_and(|image| image.size() != size));
        if let Some(mut image) = stale.and_then(|image| images.get_mut(image)) {
            image.resize(Extent3d {
                width: size.x,
                height: size.y,
                ..default()
            });
        }
        let mut mirror = commands.entity(mirror);
        copy(&mut mirror, exposure);
        copy(&mut mirror, ambient);
        copy(&mut mirror, environment);
        copy(&mut mirror, layers);
    }
}

fn copy<T: Component + Clone>(to: &mut EntityCommands, component: Option<&T>) {
    match component {
        Some(component) => to.insert(component.clone()),
        None => to.remove::<T>(),
    };
}

/// It clears to transparent and draws no sky, so that alpha tells objects from sky.
fn new_mirror(images: &mut Assets<Image>) -> impl Bundle {
    let image = Image {
        sampler: ImageSampler::linear(),
        ..Image::new_target_texture(1, 1, TextureFormat::Rgba16Float, None)
    };
    let clear_color = ClearColorConfig::Custom(Color::NONE);
    let output_mode = CameraOutputMode::Write {
        blend_state: None,
        clear_color,
    };
    let camera = Camera {
        is_active: false,
        clear_color,
        output_mode,
        ..default()
    };
    let target = RenderTarget::Image(images.add(image).into());
    (
        Name::new(MIRROR_LABEL),
        Camera3d::default(),
        camera,
        target,
        Hdr,
        Msaa::Off,
        Tonemapping::None,
        DebandDither::Disabled,
    )
}

pub(super) fn hide_water_from_mirrors(
    mut cameras: Query<(&mut VisibleEntities, &Name)>,
    waters: Query<(), Or<(With<Water>, With<DepthTwin>)>>,
) {
    for (mut visible, _) in cameras.iter_mut().filter(|(_, name)| is_mirror(Some(name))) {
        visible
            .get_mut(TypeId::of::<Mesh3d>())
            .retain(|&entity| !waters.contains(entity));
    }
}
