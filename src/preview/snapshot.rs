//! Where everything stands at a frame's time. The physics steps here, and nothing here touches the GPU.

use std::sync::Arc;

use glam::{Mat4, Vec3, Vec3Swizzles};

use super::error::RenderError;
use super::floating::{Floating, ride_over_waves};
use super::frame::Frame;
use super::scene::{Object, Stage, WetMark};
use super::water::{LoadedWater, Triangles};
use crate::graph::SceneName;
use crate::scene::files::SceneFiles;
use crate::scene::scenery::Scenery;
use crate::scene::view::View;
use crate::scene::water::plane::{WaterPlane, Waves};
use crate::support::cache::{Same, Slot, cached};

pub struct Snapshot {
    pub stage: Stage,
    pub view: View,
    pub triangles: Triangles,
}

/// The floaters, which start again in another scene.
pub type Physics = Slot<(SceneName, Arc<Scenery>), Floating>;

impl Snapshot {
    pub fn take(
        frame: &Frame,
        water: Option<&LoadedWater>,
        files: &mut SceneFiles,
        physics: &mut Physics,
    ) -> Result<Self, RenderError> {
        let (name, scenery, seconds) = (frame.scene.name, frame.shown_scenery(files)?, frame.seconds);
        let mesh = files.water_mesh(frame.document, frame.scene)?;
        // Indexing a mesh for queries is slow, and only floaters need it.
        let has_floaters = frame.scene.name.has_floaters() && !frame.scene.placed_floaters().is_empty();
        let mut surface = water.and_then(|water| water.surface(mesh.as_ref().filter(|_| has_floaters)));
        let floating = cached(physics, (name, Arc::clone(&scenery)), |_| Floating::new(&scenery));
        let mut objects =
            vec![Object { shape: None, world_from_model: Mat4::IDENTITY, wet_mark: WetMark::level() }];
        match &surface {
            _ if !has_floaters => floating.floaters.set_in(frame.document, &[])?,
            Some(surface) => objects.extend(floating.advance(frame, surface)?),
            None => {}
        }

        let mut camera = frame.camera_over(frame.follows.and_then(|index| floating.middle(index)), files)?;
        if let Some(surface) = surface.as_ref().filter(|_| mesh.is_none()) {
            ride_over_waves(&mut camera, surface, seconds);
        }
        let view = View::new(&camera, frame.aspect());
        let view = scenery.level.as_ref().map_or(view, |level| view.enclosing(level.bounds));

        // Water that writes no depth shows all its layers.
        let eye = water.filter(|water| !water.plan().render_state.depth_write).map(|_| view.eye());
        let mirror_m = mesh.as_ref().map_or(0.0, |mesh| mesh.mirror_m(&camera));
        let origin = scenery.drawing_origin(name, &camera);
        let (view, triangles) = match mesh {
            None if name == SceneName::Flat => {
                let side_m = water.map_or(frame.document.size_m, |water| water.compiled.size_m) as f32;
                objects[0].world_from_model = Mat4::from_scale(Vec3::new(side_m, 1.0, side_m));
                (View::flat(side_m), Triangles::Flat { side_m })
            }
            Some(mesh) => {
                // The user's may have too many triangles to sort whenever the camera moves.
                let eye = eye.filter(|_| name == SceneName::Sphere);
                (view.enclosing(mesh.bounds).with_origin(origin), Triangles::Mesh { mesh: Same(mesh), eye })
            }
            None => {
                let survey = |(water, surface)| {
                    floating.survey(frame, water, surface, scenery.shore_centre(&camera), &mut objects[0])
                };
                let mut foci = water.zip(surface.as_ref()).map(survey).unwrap_or_default();
                foci.iter_mut().for_each(|focus| focus.at -= origin);
                surface.iter_mut().for_each(|surface| surface.set_origin(origin.xz().as_dvec2()));
                let (camera, view) = (camera.with_origin(origin), view.with_origin(origin));
                let eye = eye.map(|_| view.eye());
                let waves = Waves { surface: surface.as_ref().map(|surface| surface as _), seconds };
                let plane =
                    WaterPlane::new(&camera, view, frame.scaled_size().y, waves, &foci, scenery.basin_m);
                (plane.view, Triangles::Plane { plane: Box::new(plane), eye })
            }
        };
        for object in &mut objects {
            object.world_from_model.w_axis -= origin.extend(0.0);
            object.wet_mark.corner -= origin.xz();
        }
        Ok(Self { stage: Stage { scenery, camera, origin, mirror_m, objects }, view, triangles })
    }
}
