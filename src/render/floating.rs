//! What the water's surface does to the objects in the scene: where they float, and how wet they are.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use glam::{Mat4, Vec2, Vec3, Vec3Swizzles};

use super::Frame;
use super::grid::Focus;
use super::kept::{Slot, kept};
use super::noise::lerp;
use super::opaque::{Object, WetMark};
use super::scenery::Scenery;
use super::water::Water;
use crate::compile::{Compiled, Parameters};
use crate::surface::{Floaters, Ground, Surface};

/// Fine enough to draw the surface within 5 mm of where the floaters feel it.
const FINE_CELL_M: f32 = 1.0 / 16.0;
/// The fine mesh follows a floater in steps of this size, so that it is seldom rebuilt.
const FOCUS_STEP_M: f32 = 0.5;
const FINE_MARGIN_M: f32 = 0.4;

/// The scenery's wet mark covers a square of this side round the origin, with one height a metre.
const SHORE_SIDE_M: f32 = 48.0;
const SNAPSHOT_S: f64 = 0.4;
/// What the water leaves behind dries over this many snapshots.
const DRYING_SNAPSHOTS: i64 = 9;

/// Tells one surface from another: the graph, and its uniform at time 0.
struct Identity(Weak<Compiled>, Vec<u8>);

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0) && self.1 == other.1
    }
}

pub struct Floating {
    pub floaters: Floaters,
    /// The water's heights over the scenery at whole multiples of [`SNAPSHOT_S`].
    snapshots: Slot<Identity, BTreeMap<i64, Vec<f32>>>,
    has_shore: bool,
}

impl Floating {
    pub fn new(scenery: &Scenery) -> Self {
        let has_shore = !scenery.chunks.is_empty();
        let bed = has_shore.then(|| Arc::new(scenery.ground_m) as _);
        let floaters = Floaters::new(&Ground { bed, obstacles: scenery.obstacles.clone() });
        Self { floaters, snapshots: None, has_shore }
    }

    /// Moves on to the frame's time. Wets the scenery, which is the first of `objects`, adds the
    /// floaters after it, and returns where the water's mesh must be fine.
    pub fn advance(
        &mut self,
        frame: &Frame,
        water: &Water,
        parameters: &Parameters,
        objects: &mut Vec<Object>,
    ) -> Vec<Focus> {
        let (Some(mut surface), seconds) = (water.surface.clone(), frame.seconds) else { return Vec::new() };
        surface.set_parameters(parameters);
        if self.has_shore {
            let identity = Identity(Arc::downgrade(&water.compiled), water.uniform_bytes(parameters, 0.0));
            objects[0].wet_mark =
                shore_mark(kept(&mut self.snapshots, identity, |_| BTreeMap::new()), &surface, seconds);
        }
        let placed = frame.scene.floaters.clone().unwrap_or_else(|| frame.scene.name.default_floaters());
        self.floaters.set(&placed);
        self.floaters.advance_to(&surface, seconds);

        let mut foci = Vec::new();
        for (floater, pose) in placed.iter().zip(self.floaters.poses()) {
            let radius_m = 0.5 * floater.shape.size_m().xz().length();
            objects.push(Object {
                shape: Some(floater.shape),
                world_from_model: Mat4::from_rotation_translation(pose.rotation, pose.position),
                wet_mark: mark(&surface, pose.position.xz(), 2.0 * radius_m, 8, seconds),
            });
            let at =
                (rest_position(&surface, pose.position.xz(), seconds) / FOCUS_STEP_M).round() * FOCUS_STEP_M;
            let radius_m = radius_m + FINE_MARGIN_M + FOCUS_STEP_M;
            foci.push(Focus { at: Vec3::new(at.x, 0.0, at.y), radius_m, cell_m: FINE_CELL_M, growth: 0.22 });
        }
        foci
    }
}

/// Roughly where the water that is now at `xz` lies in the undisplaced mesh.
fn rest_position(surface: &Surface, xz: Vec2, seconds: f64) -> Vec2 {
    let closer = |rest: Vec2, _| rest + 0.8 * (xz - surface.particle(rest, seconds).position.xz());
    Some((0..6).fold(xz, closer)).filter(|rest| rest.distance(xz) < 100.0).unwrap_or(xz)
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
fn shore_mark(snapshots: &mut BTreeMap<i64, Vec<f32>>, surface: &Surface, seconds: f64) -> WetMark {
    let (latest, since) = ((seconds / SNAPSHOT_S) as i64, (seconds / SNAPSHOT_S).fract() as f32);
    let wanted = latest + 1 - DRYING_SNAPSHOTS..=latest + 1;
    snapshots.retain(|index, _| wanted.contains(index));
    for index in wanted {
        let take = || {
            mark(surface, Vec2::ZERO, SHORE_SIDE_M, SHORE_SIDE_M as u32, index as f64 * SNAPSHOT_S).heights_m
        };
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
    WetMark { corner: Vec2::splat(-0.5 * SHORE_SIDE_M), side_m: SHORE_SIDE_M, heights_m }
}
