//! The preview's scene as a page's data: `Scene` in `runtime/types.d.ts`.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use serde_json::{Value as Json, json};

use super::{asset, packed, textures};
use crate::cpu::Vessel;
use crate::export::Export;
use crate::graph::{Camera, FileError, Floater, FloaterMode, FloaterShape, Scene, SceneName};
use crate::plan::{Geometry, Picture, Plan};
use crate::scene::asset::Asset;
use crate::scene::files::{SceneFiles, UserMesh};
use crate::scene::models::{Batch, Look, Model, floaters};
use crate::scene::scenery::Scenery;
use crate::scene::sky::SkyMap;
use crate::scene::sky::atmosphere::fog_per_m;
use crate::scene::view::View;
use crate::scene::water::mesh::{cover, far_first};
use crate::scene::water::plane::{WaterPlane, Waves};
use crate::scene::wet;

/// The water's mesh is made for a picture this high. The preview's is no finer in any larger one.
const PICTURE_HEIGHT: u32 = 540;
/// The camera is kept above the ground this far from the middle of the shore.
const GROUND_HALF_SIDE_M: f32 = 512.0;
const GROUND_CELLS: u32 = 128;

/// The saved scene, or another if the water was compiled for other geometry.
fn shown(saved: &Scene, geometry: Geometry) -> Scene {
    let mut scene = saved.clone();
    match geometry {
        _ if saved.name.geometry() == geometry && (saved.name != SceneName::Mesh || saved.mesh.is_some()) => {
        }
        Geometry::Flat => scene.move_to(SceneName::Flat),
        Geometry::Mesh => scene.move_to(SceneName::Sphere),
        Geometry::Plane if saved.scenery.is_some() => scene.move_to(SceneName::Sea),
        Geometry::Plane => scene.move_to(SceneName::default()),
    }
    scene
}

pub fn data(export: &Export, plan: &Plan) -> Result<Json, FileError> {
    let (document, saved, mut files) =
        (&export.document, &shown(&export.scene, plan.geometry), SceneFiles::default());
    let (name, is_flat, is_level) = (saved.name, saved.name == SceneName::Flat, saved.name.has_sea_level());
    let (mesh, scenery) = (files.water_mesh(document, saved)?, &*files.scenery(document, saved)?);
    let framing = mesh.as_ref().map(|mesh| mesh.camera).or(scenery.camera);
    let camera = saved.camera.or(framing).unwrap_or(name.default_camera());
    let tracks: Vec<Json> = cfg_select! {
        feature = "floaters" => super::tracks::data(&export.compiled, &crate::graph::Document { scene: saved.clone(), ..document.header() })
            .map_err(|error| FileError::new(&document.name, error))?,
        _ => Vec::new(),
    };
    let placed = if is_level || !tracks.is_empty() { saved.placed_floaters() } else { Vec::new() };
    let vessels = placed.iter().map(|floater| Vessel::of(&floater.shape, document, &mut files));
    let afloat: Vec<_> = placed.iter().zip(vessels.collect::<Result<Vec<_>, _>>()?).collect();
    let looks: Vec<Look> = afloat.iter().map(|(floater, vessel)| vessel.look(&floater.shape)).collect();

    let is_drawn = !is_flat || plan.scene_inputs.iter().any(|&picture| picture != Picture::Drawn);
    let batch = rounded(scenery);
    let panorama = files.panorama(document, saved)?;
    let map = SkyMap::new(&saved.sky, panorama.as_deref());

    let side_m = plan.size_m as f32;
    let stretch = if is_flat { Vec3::new(side_m, 1.0, side_m) } else { Vec3::ONE };
    let has_shore = is_level && !scenery.is_empty();
    let centre = scenery.shore_centre(&camera);
    // The page knows only positions from here.
    let origin = scenery.drawing_origin(name, &camera);
    let (camera, local_centre) = (camera.with_origin(origin), centre - origin.xz());
    let world_from_scenery = Mat4::from_translation(-origin) * Mat4::from_scale(stretch);
    let objects = Objects::new(scenery, world_from_scenery, has_shore.then_some(local_centre), &looks);
    let textures = is_drawn.then(|| textures::of_scene(&map, &batch, &objects.floater_models));
    let unread = (&Floater::default(), Vessel::of(&FloaterShape::Crate, document, &mut files)?);
    let riders = [&unread]
        .into_iter()
        .chain(&afloat)
        .map(|(floater, vessel)| rider(floater, vessel, scenery, origin.xz()));
    let (water, reach_m) = water(plan, &camera, scenery, mesh.as_deref(), name);
    Ok(json!({
        "is_drawn": is_drawn,
        "origin": origin.xz(),
        "camera": camera,
        "fixed_view": is_flat.then(|| View::flat(side_m)),
        "reach_m": reach_m.max(scenery.level.as_ref().map_or(0.0, |level| level.bounds.reach_m())),
        "level_span_m": scenery.level_span_m(),
        "exposure": saved.sky.exposure_stops.exp2(),
        "constants": constants(export, &map, scenery, name),
        "textures": textures.unwrap_or_else(|| json!({})),
        "water": water,
        "water_span_m": mesh.as_ref().map_or([0.0; 2], |mesh| [mesh.bounds.min.y, mesh.bounds.max.y]),
        "water_follows_camera": is_level && scenery.basin_m.is_none(),
        "scenery": packed_batch(&batch),
        "ground": {
            "centre": local_centre,
            "half_side_m": GROUND_HALF_SIDE_M,
            "heights_m": packed::records(&ground_heights_m(scenery, centre)),
        },
        "objects": objects.list,
        "assets": objects.assets.iter().map(|model| asset::data(model)).collect::<Json>(),
        "floater_models": packed_batch(&objects.floater_models),
        "riders": riders.collect::<Json>(),
        "tracks": tracks,
        "wet_marks": {
            "heights": objects.wet_heights,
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

fn ground_heights_m(scenery: &Scenery, centre: Vec2) -> Vec<f32> {
    let lines = (0..=GROUND_CELLS).map(|line| 2.0 * line as f32 / GROUND_CELLS as f32 - 1.0);
    let lines = lines.map(|u| GROUND_HALF_SIDE_M * u * u.abs());
    let points = lines.clone().flat_map(|z| lines.clone().map(move |x| Vec2::new(x, z)));
    points.map(|at| rough(scenery.floor_m(centre + at).max(-1.0))).collect()
}

/// The water's mesh, and how far from the origin it reaches.
fn water(
    plan: &Plan,
    camera: &Camera,
    scenery: &Scenery,
    mesh: Option<&UserMesh>,
    name: SceneName,
) -> (Json, f32) {
    let view = View::new(camera, 16.0 / 9.0);
    // Water that writes no depth shows all its layers.
    let eye = (!plan.render_state.depth_write).then(|| view.eye());
    match mesh {
        None if name != SceneName::Flat => {
            let still = Waves { surface: None, seconds: 0.0 };
            let plane = WaterPlane::new(camera, view, PICTURE_HEIGHT, still, &[], scenery.basin_m);
            let (mut vertices, indices) = far_first(plane.all_round(), eye, |vertex| vertex.position);
            vertices.iter_mut().for_each(|vertex| vertex.cell_m = rough(vertex.cell_m));
            let reach_m = vertices.iter().map(|vertex| vertex.position.abs().max_element());
            (packed::mesh(&vertices, &indices), reach_m.fold(0.0, f32::max))
        }
        None => {
            let (vertices, indices) = cover(plan.size_m as f32);
            (packed::mesh(&vertices, &indices), plan.size_m as f32)
        }
        Some(UserMesh { triangles, bounds, .. }) => {
            let eye = eye.filter(|_| name == SceneName::Sphere);
            let (vertices, indices) = far_first(triangles.clone(), eye, |vertex| vertex.position);
            (packed::mesh(&vertices, &indices), bounds.reach_m())
        }
    }
}

/// What a page draws besides our own scenery.
#[derive(Default)]
struct Objects {
    /// The scenery, and then the floaters.
    list: Vec<Json>,
    /// How many heights their wet marks hold in all.
    wet_heights: u32,
    assets: Vec<Arc<Asset>>,
    floater_models: Batch,
}

impl Objects {
    fn new(scenery: &Scenery, world_from_scenery: Mat4, shore: Option<Vec2>, looks: &[Look]) -> Self {
        let floater_models = if looks.is_empty() { Batch::default() } else { floaters::BATCH.clone() };
        let mut all = Self { floater_models, ..Self::default() };
        let shore_cells = if shore.is_some() { wet::SHORE_SIDE_M as u32 } else { 1 };
        let fields =
            all.fields(world_from_scenery, shore.unwrap_or_default(), wet::SHORE_SIDE_M, shore_cells);
        let level = scenery.level.as_ref().map(|level| all.asset(level));
        all.list.push(json!({ "fields": fields, "asset": level }));
        for look in looks {
            let (size_m, asset, part, lid) = match look {
                Look::Ours(shape) => (
                    shape.size_m(),
                    None,
                    shape.index(),
                    (*shape == FloaterShape::Boat).then_some(floaters::BOAT_LID),
                ),
                Look::Asset { model, lid } => {
                    let size_m = 2.0 * model.bounds.min.abs().max(model.bounds.max.abs());
                    (size_m, Some(all.asset(model)), None, Some(all.floater_models.add(&Model::lid(lid))))
                }
            };
            let fields = all.fields(Mat4::IDENTITY, Vec2::ZERO, size_m.xz().length(), wet::FLOATER_CELLS);
            all.list.push(json!({ "fields": fields, "asset": asset, "part": part, "lid": lid }));
        }
        all
    }

    /// An `Object` of the shaders, whose wet mark is a square of `side_m` round `centre`.
    fn fields(&mut self, world_from_model: Mat4, centre: Vec2, side_m: f32, cells: u32) -> Json {
        let (wet_start, corner) = (self.wet_heights, centre - 0.5 * side_m);
        self.wet_heights += (cells + 1).pow(2);
        json!({
            "world_from_model": world_from_model,
            "model_from_world": world_from_model.inverse(),
            "wet_area": [corner.x, corner.y, cells as f32 / side_m, cells],
            "wet_start": wet_start,
        })
    }

    fn asset(&mut self, asset: &Arc<Asset>) -> usize {
        self.assets.iter().position(|other| Arc::ptr_eq(other, asset)).unwrap_or_else(|| {
            self.assets.push(Arc::clone(asset));
            self.assets.len() - 1
        })
    }
}

/// `Rider` in `afloat.wgsl`. A buoyant floater lies on the water under all of it, so small waves hardly tilt it.
fn rider(floater: &Floater, vessel: &Vessel, scenery: &Scenery, origin: Vec2) -> Json {
    json!({
        "at": floater.at - origin,
        "back": Vec2::from_angle(floater.yaw_deg.to_radians()).yx(),
        "half_span_m": if floater.mode == FloaterMode::Ride { Vec2::splat(0.02) } else { 0.4 * vessel.size_m().xz() },
        "rest_height_m": vessel.at_rest(floater).position.y,
        "lowest_m": (scenery.ground_m)(floater.at) - vessel.bounds.min.y,
    })
}
