//! The preview's scene as a page's data: `Scene` in `runtime/types.d.ts`.

use glam::{Mat4, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use serde_json::{Value as Json, json};

use super::{packed, textures};
use crate::export::Export;
use crate::graph::{Camera, FileError, Floater, FloaterMode, FloaterShape, SceneName};
use crate::plan::{Geometry, Picture, Plan};
use crate::scene::files::{SceneFiles, UserMesh};
use crate::scene::models::{Batch, Model, floaters};
use crate::scene::scenery::{SPHERE_RADIUS_M, Scenery};
use crate::scene::sky::SkyMap;
use crate::scene::sky::atmosphere::fog_per_m;
use crate::scene::view::View;
use crate::scene::water::mesh::{cover, far_first, sphere};
use crate::scene::water::plane::{WaterPlane, Waves};
use crate::scene::wet;

/// The water's mesh is made for a picture this high. The preview's is no finer in any larger one.
const PICTURE_HEIGHT: u32 = 540;
/// The camera is kept above the ground this far from the origin.
const GROUND_HALF_SIDE_M: f32 = 512.0;
const GROUND_CELLS: u32 = 128;

pub fn data(export: &Export, plan: &Plan) -> Result<Json, FileError> {
    let (saved, mut files) = (&export.scene, SceneFiles::default());
    let name = match plan.geometry {
        Geometry::Flat => SceneName::Flat,
        Geometry::Mesh if saved.name == SceneName::Mesh && saved.mesh.is_some() => SceneName::Mesh,
        Geometry::Mesh => SceneName::Sphere,
        Geometry::Plane if saved.name.has_sea_level() => saved.name,
        Geometry::Plane => SceneName::default(),
    };
    let (is_flat, is_level) = (name == SceneName::Flat, name.has_sea_level());
    let mesh =
        (name == SceneName::Mesh).then(|| files.water_mesh(&export.document, saved)).transpose()?.flatten();
    let own_camera = mesh.as_ref().map_or(name.default_camera(), |mesh| mesh.camera);
    let camera = saved.camera.filter(|_| name == saved.name).unwrap_or(own_camera);
    let placed = saved.floaters.clone().filter(|_| is_level).unwrap_or_else(|| name.default_floaters());

    let is_drawn = !is_flat || plan.scene_inputs.iter().any(|&picture| picture != Picture::Drawn);
    let scenery = Scenery::of(name);
    let batch = rounded(scenery);
    let floater_models = if placed.is_empty() { &Batch::default() } else { &floaters::BATCH };
    let panorama = files.panorama(&export.document, saved)?;
    let map = SkyMap::new(&saved.sky, panorama.as_deref());
    let textures = is_drawn.then(|| textures::of_scene(&map, &batch, floater_models));

    let side_m = plan.size_m as f32;
    let stretch = if is_flat { Vec3::new(side_m, 1.0, side_m) } else { Vec3::ONE };
    let has_shore = is_level && !scenery.chunks.is_empty();
    let (objects, heights) = objects(Mat4::from_scale(stretch), has_shore, &placed);
    let riders = [Floater::default()].into_iter().chain(placed).map(|floater| rider(floater, scenery));
    let (water, reach_m) = water(plan, &camera, scenery, mesh.as_deref());
    Ok(json!({
        "is_drawn": is_drawn,
        "camera": camera,
        "fixed_view": is_flat.then(|| View::flat(side_m)),
        "reach_m": reach_m,
        "exposure": saved.sky.exposure_stops.exp2(),
        "constants": constants(export, &map, scenery, name),
        "textures": textures.unwrap_or_else(|| json!({})),
        "water": water,
        "water_follows_camera": is_level && scenery.basin_m.is_none(),
        "scenery": packed_batch(&batch),
        "ground": { "half_side_m": GROUND_HALF_SIDE_M, "heights_m": packed::records(&ground_heights_m(scenery)) },
        "objects": objects,
        "floater_models": packed_batch(floater_models),
        "riders": riders.collect::<Json>(),
        "wet_marks": {
            "heights": heights,
            "snapshot_s": wet::SNAPSHOT_S,
            "snapshots": if has_shore { wet::DRYING_SNAPSHOTS } else { 0 },
        },
    }))
}

fn constants(export: &Export, map: &SkyMap, scenery: &Scenery, name: SceneName) -> Json {
    let (sky, light) = (&export.scene.sky, &map.lighting);
    let (fog_per_m, panorama_turn) = (fog_per_m(sky), sky.turn_deg / 360.0);
    json!({
        "host": {
            "sun_direction": light.towards_light,
            "sun_color": light.light_color,
            "ambient_color": light.ambient_color,
            "fog_per_m": if name == SceneName::Flat { 0.0 } else { fog_per_m },
        },
        "view": {
            "towards_light": light.towards_light,
            "light_color": light.light_color,
            "ambient_color": light.ambient_color,
            "disc_color": light.disc_color,
            "ground_color": scenery.ground_color,
            "stars": light.stars,
            "moon": light.is_moon,
            "fog_per_m": fog_per_m,
            "panorama_turn": panorama_turn,
            "has_panorama": map.is_panorama,
            "has_sea_level": name.has_sea_level(),
        },
        "bake": {
            "towards_light": light.towards_light,
            "light_color": light.cloud_light_color,
            "ambient_color": light.ambient_color,
            "cloud_cover": sky.clouds,
            "fog_per_m": fog_per_m,
            "panorama_turn": panorama_turn,
        },
    })
}

/// The scenery as one part, without the digits that cannot be seen from near the origin.
fn rounded(scenery: &Scenery) -> Batch {
    let mut all = Model::default();
    scenery.chunks.values().for_each(|chunk| all.append(chunk));
    all.vertices.iter_mut().for_each(|vertex| vertex.round());
    Batch::new([&all])
}

fn packed_batch(batch: &Batch) -> Json {
    json!({ "mesh": packed::mesh(&batch.vertices, &batch.indices), "parts": batch.parts })
}

/// Keeps six binary digits after the first.
fn rough(value: f32) -> f32 {
    f32::from_bits((value.to_bits() + (1 << 16)) & (u32::MAX << 17))
}

fn ground_heights_m(scenery: &Scenery) -> Vec<f32> {
    let lines = (0..=GROUND_CELLS).map(|line| 2.0 * line as f32 / GROUND_CELLS as f32 - 1.0);
    let lines = lines.map(|u| GROUND_HALF_SIDE_M * u * u.abs());
    let points = lines.clone().flat_map(|z| lines.clone().map(move |x| Vec2::new(x, z)));
    points.map(|at| rough((scenery.ground_m)(at).max(-1.0))).collect()
}

/// The water's mesh, and how far from the origin it reaches.
fn water(plan: &Plan, camera: &Camera, scenery: &Scenery, mesh: Option<&UserMesh>) -> (Json, f32) {
    let view = View::new(camera, 16.0 / 9.0);
    // Water that writes no depth shows all its layers.
    let eye = (!plan.render_state.depth_write).then(|| view.eye());
    match (plan.geometry, mesh) {
        (Geometry::Plane, _) => {
            let still = Waves { surface: None, seconds: 0.0 };
            let plane = WaterPlane::new(camera, view, PICTURE_HEIGHT, still, &[], scenery.basin_m);
            let (mut vertices, indices) = far_first(plane.all_round(), eye, |vertex| vertex.position);
            vertices.iter_mut().for_each(|vertex| vertex.cell_m = rough(vertex.cell_m));
            let reach_m = vertices.iter().map(|vertex| vertex.position.abs().max_element());
            (packed::mesh(&vertices, &indices), reach_m.fold(0.0, f32::max))
        }
        (Geometry::Flat, _) => {
            let (vertices, indices) = cover(plan.size_m as f32);
            (packed::mesh(&vertices, &indices), plan.size_m as f32)
        }
        (Geometry::Mesh, Some(UserMesh { triangles: (vertices, indices), bounds, .. })) => {
            (packed::mesh(vertices, indices), bounds.min.abs().max(bounds.max.abs()).length())
        }
        (Geometry::Mesh, None) => {
            let (vertices, indices) = far_first(sphere(), eye, |vertex| vertex.position);
            (packed::mesh(&vertices, &indices), SPHERE_RADIUS_M)
        }
    }
}

/// The scenery and then the floaters, and how many heights their wet marks hold in all.
fn objects(world_from_scenery: Mat4, has_shore: bool, placed: &[Floater]) -> (Vec<Json>, u32) {
    let mut heights = 0;
    let mut fields = |world_from_model: Mat4, side_m: f32, cells: u32| {
        let wet_start = heights;
        heights += (cells + 1).pow(2);
        json!({
            "world_from_model": world_from_model,
            "model_from_world": world_from_model.inverse(),
            "wet_area": [-0.5 * side_m, -0.5 * side_m, cells as f32 / side_m, cells],
            "wet_start": wet_start,
        })
    };
    let shore_cells = if has_shore { wet::SHORE_SIDE_M as u32 } else { 1 };
    let mut objects = vec![json!({ "fields": fields(world_from_scenery, wet::SHORE_SIDE_M, shore_cells) })];
    objects.extend(placed.iter().map(|Floater { shape, .. }| {
        json!({
            "fields": fields(Mat4::IDENTITY, shape.size_m().xz().length(), wet::FLOATER_CELLS),
            "part": shape.index().unwrap_or_default(),
            "lid": (*shape == FloaterShape::Boat).then_some(floaters::BOAT_LID),
        })
    }));
    (objects, heights)
}

/// `Rider` in `afloat.wgsl`. A buoyant floater lies on the water under all of it, so small waves hardly tilt it.
fn rider(floater: Floater, scenery: &Scenery) -> Json {
    let size_m = floater.shape.size_m();
    // Only the floaters' physics knows the shapes of hulls. Without it each floats as a box would.
    let rest_height_m = cfg_select! {
        feature = "floaters" => floater.rest_height_m(),
        _ => size_m.y * (0.5 - floater.density.unwrap_or(floater.shape.density()).min(1.0)),
    };
    json!({
        "at": floater.at,
        "back": Vec2::from_angle(floater.yaw_deg.to_radians()).yx(),
        "half_span_m": if floater.mode == FloaterMode::Ride { Vec2::splat(0.02) } else { 0.4 * size_m.xz() },
        "rest_height_m": rest_height_m,
        "lowest_m": (scenery.ground_m)(floater.at) + 0.5 * size_m.y,
    })
}
