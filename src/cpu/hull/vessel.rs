//! A floater's shape, ready to float: its hull, how it is loaded, and what keeps the water out of it.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use glam::{Quat, Vec3};

use super::forces::{Body, Forces, Hull, HullError};
use super::shapes;
use super::wrap::{Wrapped, wrap};
use crate::cpu::query::SurfacePoint;
use crate::graph::{Document, FileError, Floater, FloaterShape};
use crate::scene::asset::Asset;
use crate::scene::files::SceneFiles;
use crate::scene::models::Look;
use crate::scene::view::Bounds;

/// A model whose y = 0 gives a density in this range was drawn about its waterline.
const LIKELY_DENSITY: RangeInclusive<f32> = 0.1..=0.7;
const USUAL_DENSITY: f32 = 0.3;
/// A model is ballasted until its metacentre is this share of its beam above its centre of mass.
const LEAST_METACENTRIC_HEIGHT: f32 = 0.15;

pub struct Vessel {
    pub hull: Hull,
    /// Of the part that floats.
    pub bounds: Bounds,
    /// The user's, if it is not one of our shapes.
    model: Weak<Asset>,
    /// Spans the model's openings. Drawn into the depth buffer, it hides the water inside.
    lid: Arc<[[Vec3; 3]]>,
    density: f32,
    /// `None` leaves it to [`LEAST_METACENTRIC_HEIGHT`].
    center_of_mass_y: Option<f32>,
}

impl Vessel {
    /// A file is relative to `document`'s folder. Its vessel is made once, for as long as any `files` holds the model.
    pub fn of(
        shape: &FloaterShape,
        document: &Document,
        files: &mut SceneFiles,
    ) -> Result<Arc<Self>, FileError> {
        type Built = (Weak<Asset>, Result<Arc<Vessel>, HullError>);
        static BUILT: Mutex<Vec<Built>> = Mutex::new(Vec::new());
        let built = || BUILT.lock().unwrap_or_else(PoisonError::into_inner);

        if let Some(ours) = Self::ours(shape) {
            return Ok(ours);
        }
        let model = files.hull(document, shape.name())?;
        built().retain(|(model, _)| model.strong_count() > 0);
        let known = || {
            built().iter().find(|built| built.0.as_ptr() == Arc::as_ptr(&model)).map(|built| built.1.clone())
        };
        let vessel = known().unwrap_or_else(|| {
            let vessel = Self::around(&model).map(Arc::new);
            built().push((Arc::downgrade(&model), vessel.clone()));
            // Another thread may have been quicker, and all must have the same one.
            known().unwrap_or(vessel)
        });
        vessel.map_err(|cause| {
            let file = FileError::new(document.resolve(shape.name()), cause);
            FileError::new(&document.name, format!("cannot float the scene's floater {file}"))
        })
    }

    /// Makes the vessel of each of a scene's floaters. Returns the shapes that have none, and adds the causes that
    /// are new to `errors`.
    pub fn make_all(
        document: &Document,
        files: &mut SceneFiles,
        errors: &mut Vec<FileError>,
    ) -> Vec<FloaterShape> {
        let mut wrecks = Vec::new();
        for Floater { shape, .. } in document.scene.floaters.iter().flatten() {
            if document.scene.name.has_floaters()
                && let Err(error) = Self::of(shape, document, files)
            {
                let is_new = errors.iter().all(|known| known.cause != error.cause);
                errors.extend(is_new.then_some(error));
                wrecks.push(shape.clone());
            }
        }
        wrecks
    }

    /// How a floater of this vessel is drawn.
    pub fn look(&self, shape: &FloaterShape) -> Look {
        match self.model.upgrade() {
            Some(model) => Look::Asset { model, lid: self.lid.clone() },
            None => Look::Ours(shape.clone()),
        }
    }

    fn ours(shape: &FloaterShape) -> Option<Arc<Self>> {
        static OURS: LazyLock<Vec<Arc<Vessel>>> =
            LazyLock::new(|| FloaterShape::ALL.iter().filter_map(Vessel::build).map(Arc::new).collect());
        Some(OURS[shape.index()?].clone())
    }

    fn build(shape: &FloaterShape) -> Option<Self> {
        let half_m = 0.5 * shape.size_m();
        // Without ballast, a cube floats on an edge.
        let (mut hull, density, ballast_m, keel) = match shape {
            FloaterShape::Crate => (shapes::block(half_m), 0.5, 0.25, 0.3),
            FloaterShape::Buoy => (shapes::drum(half_m), 0.45, 0.35, 1.4),
            FloaterShape::Ball => (shapes::ball(half_m), 0.15, 0.02, 0.2),
            FloaterShape::Boat => (shapes::boat(half_m), 0.25, 0.2, 0.6),
            FloaterShape::Leaf => (shapes::drum(half_m), 0.2, 0.01, 0.3),
            FloaterShape::File(_) => return None,
        };
        hull.drag.keel = keel;
        if *shape == FloaterShape::Leaf {
            // It is all skin, and goes where the water does.
            hull.drag.skin_friction = 0.3;
        }
        let bounds = Bounds { min: -half_m, max: half_m };
        Some(Self {
            hull,
            bounds,
            model: Weak::new(),
            lid: Arc::new([]),
            density,
            center_of_mass_y: Some(-ballast_m),
        })
    }

    fn around(model: &Arc<Asset>) -> Result<Self, HullError> {
        let Wrapped { hull, lid } = wrap(model.triangles().collect())?;
        let at_origin = in_still_water(&mut hull.clone(), &hull.body(1.0)).displaced_m3 / hull.volume_m3();
        Ok(Self {
            bounds: Bounds::of(hull.vertices().iter().copied()),
            hull,
            model: Arc::downgrade(model),
            lid: lid.into(),
            density: if LIKELY_DENSITY.contains(&at_origin) { at_origin } else { USUAL_DENSITY },
            center_of_mass_y: None,
        })
    }

    pub fn size_m(&self) -> Vec3 {
        self.bounds.max - self.bounds.min
    }

    /// As it lies on still water at y = 0, loaded to float level. What would sink is just under.
    pub fn at_rest(&self, floater: &Floater) -> Body {
        let (mut hull, density) = (self.hull.clone(), floater.density.unwrap_or(self.density).max(0.01));
        let mut body = hull.body(density);
        // Moves a body to its draught, and gives how far its centre of buoyancy is to the side of its weight.
        let mut float = |body: &mut Body| {
            let heights = hull.vertices().iter().map(|&vertex| -(body.rotation * vertex).y);
            let (mut low, mut high) = heights.fold((f32::MAX, f32::MIN), |(a, b), y| (a.min(y), b.max(y)));
            let mut forces = Forces::default();
            for _ in 0..20 {
                body.position.y = low.midpoint(high);
                forces = in_still_water(&mut hull, body);
                let is_deep = forces.displaced_m3 > density * hull.volume_m3();
                *if is_deep { &mut low } else { &mut high } = body.position.y;
            }
            Vec3::Y.cross(forces.torque) / forces.force.y.max(f32::MIN_POSITIVE)
        };
        let off_center = float(&mut body);
        body.center_of_mass += off_center;
        body.center_of_mass.y = self.center_of_mass_y.unwrap_or_else(|| {
            const HEEL: f32 = 0.05;
            let [roll_m, pitch_m] = [Vec3::X, Vec3::Z].map(|side| {
                let rotation = Quat::from_axis_angle(Vec3::Y.cross(side), HEEL);
                float(&mut Body { rotation, ..body }).dot(side) / HEEL.sin()
            });
            let least_m = LEAST_METACENTRIC_HEIGHT * self.size_m().x.min(self.size_m().z);
            body.center_of_mass.y - (least_m - roll_m.min(pitch_m)).max(0.0)
        });
        body
    }
}

fn in_still_water(hull: &mut Hull, body: &Body) -> Forces {
    hull.forces(body, 0.0, true, |_, water| water.fill(SurfacePoint::default()))
}
