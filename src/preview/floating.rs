//! What the water's surface does to the objects in the scene: where they float, and how wet they are.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use glam::{Mat4, Vec2, Vec3, Vec3Swizzles};

use super::frame::Frame;
use super::scene::{Object, WetMark};
use super::water::LoadedWater;
use crate::compile::Compiled;
use crate::cpu::{Floaters, Pose, Surface, SurfacePoint, Vessel};
use crate::graph::{Camera, FileError, Floater};
use crate::scene::grid::Focus;
use crate::scene::noise::{Random, lerp};
use crate::scene::scenery::Scenery;
use crate::scene::view::Bounds;
use crate::scene::water::plane::Moving;
use crate::scene::wet::{DRYING_SNAPSHOTS, FLOATER_CELLS, SHORE_SIDE_M, SNAPSHOT_S};
use crate::support::cache::{Slot, cached};

/// The sizes of cell that the mesh may have round floaters.
const FINE_CELLS_M: [f32; 3] = [1.0 / 8.0, 1.0 / 16.0, 1.0 / 32.0];
/// The promise is 5 mm. The rest is left for waves that fade with the cell size, and for crests that sampling misses.
const MOST_SAG_M: f32 = 0.0015;
/// The fine mesh follows a floater in steps of this size, so that it is seldom rebuilt.
const FOCUS_STEP_M: f32 = 0.5;
/// Across the radius of the fine mesh. Only a ship of over 20 m needs more, and its mesh is coarser.
const MOST_FINE_CELLS: f32 = 384.0;
const FINE_MARGIN_M: f32 = 0.4;
/// Water that stands higher over the camera is taken to be broken.
const MOST_LIFT_M: f32 = 10_000.0;

/// Tells one surface from another: the graph, and its uniform at time 0.
struct Identity(Weak<Compiled>, Vec<u8>);

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0) && self.1 == other.1
    }
}

/// What has been learnt of one surface.
struct Survey {
    fine_cell_m: f32,
    /// The water's heights round a place of the scenery, at whole multiples of [`SNAPSHOT_S`].
    snapshots: Slot<Vec2, BTreeMap<i64, Vec<f32>>>,
}

impl Survey {
    /// Samples the surface for how far it sags from the diagonal of a cell.
    fn of(surface: &Surface) -> Self {
        let random = &mut Random(1);
        let rests: Vec<Vec2> = (0..128).map(|_| random.in_disc() * 30.0 * random.unit()).collect();
        let particles = |shift_m: f32| {
            let shifted: Vec<Vec2> = rests.iter().map(|&rest| rest + shift_m).collect();
            [0.0, 1.3, 7.9, 23.1].into_iter().flat_map(move |seconds| {
                let mut points = vec![SurfacePoint::default(); shifted.len()];
                surface.particles(&shifted, seconds, &mut points);
                points
            })
        };
        let middles: Vec<SurfacePoint> = particles(0.0).collect();
        let is_fine_enough = |cell_m: &f32| {
            let ends = particles(-0.5 * cell_m).zip(particles(0.5 * cell_m));
            !ends.zip(&middles).any(|((a, b), middle)| {
                (a.position.midpoint(b.position) - middle.position).dot(middle.normal).abs()
                    > MOST_SAG_M * middle.normal.y
            })
        };
        Self {
            fine_cell_m: FINE_CELLS_M.into_iter().find(is_fine_enough).unwrap_or(FINE_CELLS_M[2]),
            snapshots: None,
        }
    }
}

pub struct Floating {
    pub floaters: Floaters,
    survey: Slot<Identity, Survey>,
    has_shore: bool,
}

impl Floating {
    pub fn new(scenery: &Scenery) -> Self {
        Self { floaters: Floaters::among(scenery), survey: None, has_shore: !scenery.is_empty() }
    }

    /// Moves the floaters on to the frame's time, and gives each as it is drawn.
    pub fn advance(&mut self, frame: &Frame, surface: &Surface) -> Result<Vec<Object>, FileError> {
        let placed = frame.scene.placed_floaters();
        self.floaters.set_in(frame.document, &placed)?;
        self.floaters.advance_to(surface, frame.seconds);
        let object = |((floater, vessel), pose): ((&Floater, &Arc<Vessel>), Pose)| {
            let (middle, radius_m) = circle(vessel, pose);
            Object {
                shape: Some(vessel.look(&floater.shape)),
                world_from_model: Mat4::from_rotation_translation(pose.rotation, pose.position),
                wet_mark: mark(surface, middle, 2.0 * radius_m, FLOATER_CELLS, frame.seconds),
            }
        };
        Ok(placed.iter().zip(self.floaters.vessels()).zip(self.floaters.poses()).map(object).collect())
    }

    /// World x and z of the middle of a floater's hull.
    pub fn middle(&self, index: usize) -> Option<Vec2> {
        self.floaters
            .vessels()
            .zip(self.floaters.poses())
            .nth(index)
            .map(|(vessel, pose)| circle(vessel, pose).0)
    }

    /// For level water: wets the scenery, and returns where the water's mesh must be fine.
    pub fn survey(
        &mut self,
        frame: &Frame,
        water: &LoadedWater,
        surface: &Surface,
        shore_centre: Vec2,
        scenery: &mut Object,
    ) -> Vec<Focus> {
        let seconds = frame.seconds;
        let identity = Identity(Arc::downgrade(&water.compiled), water.uniform_bytes(0.0));
        let survey = cached(&mut self.survey, identity, |_| Survey::of(surface));
        if self.has_shore {
            scenery.wet_mark = shore_mark(
                cached(&mut survey.snapshots, shore_centre, |_| BTreeMap::new()),
                surface,
                shore_centre,
                seconds,
            );
        }
        let focus = |(vessel, pose): (&Arc<Vessel>, Pose)| {
            let (middle, radius_m) = circle(vessel, pose);
            let rest = Some(surface.rest_xz(middle, seconds)).filter(|rest| rest.is_finite());
            let at = (rest.unwrap_or(middle) / FOCUS_STEP_M).round() * FOCUS_STEP_M;
            let radius_m = radius_m + FINE_MARGIN_M + FOCUS_STEP_M;
            let cell_m = survey.fine_cell_m.max(radius_m / MOST_FINE_CELLS);
            Focus { at: Vec3::new(at.x, 0.0, at.y), radius_m, cell_m, growth: 0.22 }
        };
        self.floaters.vessels().zip(self.floaters.poses()).map(focus).collect()
    }
}

/// The middle of a hull, as world x and z, and its radius.
fn circle(vessel: &Vessel, pose: Pose) -> (Vec2, f32) {
    ((pose.position + pose.rotation * vessel.bounds.centre()).xz(), 0.5 * vessel.size_m().xz().length())
}

impl Moving for Surface {
    fn positions(&self, rests: &[Vec2], seconds: f64) -> Vec<Vec3> {
        let mut points = vec![SurfacePoint::default(); rests.len()];
        self.particles(rests, seconds, &mut points);
        points.iter().map(|point| point.position).collect()
    }

    fn rest(&self, at: Vec2, seconds: f64) -> Vec2 {
        self.rest_xz(at, seconds)
    }

    fn offset_bounds(&self, regions: &[[Vec2; 2]], seconds: f64) -> Vec<Bounds> {
        let bounds = match Surface::offset_bounds(self) {
            // These never change, so the mesh is not built again for them.
            everywhere if everywhere.is_finite() => vec![everywhere; regions.len()],
            _ => self.offset_bounds_within(regions, seconds),
        };
        bounds.iter().map(|bounds| Bounds { min: bounds.min, max: bounds.max }).collect()
    }
}

/// Lifts a camera that a wave would wash over.
pub fn ride_over_waves(camera: &mut Camera, surface: &Surface, seconds: f64) {
    let eye = camera.target + camera.backward() * camera.distance_m;
    let water_m = surface.height(eye.xz(), seconds);
    let lift_m = water_m + (0.6 * water_m).clamp(0.0, 1.0) + 0.2 - eye.y;
    if (0.0..MOST_LIFT_M).contains(&lift_m) && !camera.orthographic {
        camera.target.y += lift_m;
    }
}

/// The water's height over a square.
fn mark(surface: &Surface, centre: Vec2, side_m: f32, cells: u32, seconds: f64) -> WetMark {
    let corner = centre - 0.5 * side_m;
    let point = |index: u32| {
        corner + Vec2::new((index % (cells + 1)) as f32, (index / (cells + 1)) as f32) * side_m / cells as f32
    };
    let points: Vec<Vec2> = (0..(cells + 1).pow(2)).map(point).collect();
    let mut heights_m = vec![0.0; points.len()];
    surface.heights(&points, seconds, &mut heights_m);
    heights_m.iter_mut().filter(|height| !height.is_finite()).for_each(|height| *height = 0.0);
    WetMark { corner, side_m, heights_m }
}

/// The highest that the water has lately been, sinking to its present height as it dries.
/// It depends on the time alone, not on which frames were drawn before.
fn shore_mark(
    snapshots: &mut BTreeMap<i64, Vec<f32>>,
    surface: &Surface,
    centre: Vec2,
    seconds: f64,
) -> WetMark {
    let (latest, since) =
        ((seconds / SNAPSHOT_S).floor() as i64, (seconds / SNAPSHOT_S).rem_euclid(1.0) as f32);
    let wanted = latest + 1 - DRYING_SNAPSHOTS..=latest + 1;
    snapshots.retain(|index, _| wanted.contains(index));
    for index in wanted {
        let take =
            || mark(surface, centre, SHORE_SIDE_M, SHORE_SIDE_M as u32, index as f64 * SNAPSHOT_S).heights_m;
        snapshots.entry(index).or_insert_with(take);
    }
    let now: Vec<f32> =
        snapshots[&latest].iter().zip(&snapshots[&(latest + 1)]).map(|(&a, &b)| lerp(a, b, since)).collect();
    let mut heights_m = now.clone();
    for (index, earlier) in snapshots.range(..=latest) {
        let dried = (((latest - index) as f32 + since) / DRYING_SNAPSHOTS as f32).powi(2);
        for ((height, &earlier), &now) in heights_m.iter_mut().zip(earlier).zip(&now) {
            *height = height.max(lerp(earlier, now, dried));
        }
    }
    // The shader carries the border on outwards, so it is eased to the average.
    let (mean, row) = (heights_m.iter().sum::<f32>() / heights_m.len() as f32, heights_m.len().isqrt());
    for (index, height) in heights_m.iter_mut().enumerate() {
        let to_border = [index % row, index / row].map(|place| place.min(row - 1 - place));
        *height = lerp(mean, *height, (to_border[0].min(to_border[1]) as f32 / 4.0).min(1.0));
    }
    WetMark { corner: centre - 0.5 * SHORE_SIDE_M, side_m: SHORE_SIDE_M, heights_m }
}
