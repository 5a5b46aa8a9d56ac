//! Rocks and timber.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};

use super::{Obstacle, Scenery};
use crate::scene::models::{Material, Model, Paint, color, level, on_sphere};
use crate::scene::noise::{Random, lerp, smoothstep, solid};
use crate::support::portable::single::pow;

const TIMBER: u32 = 0x8d7c68;

/// A [`painted_rock`] with a band of weed where level water meets it.
pub fn rock(foot: Vec3, radius_m: f32, paint: Paint, random: &mut Random) -> Model {
    painted_rock(foot, radius_m, paint, random, |point, _, weathering, paint| {
        paint.mixed(color(0x4d5238), 0.4 * smoothstep(0.45, 0.05, (point.y + 0.1).abs() + 0.2 * weathering))
    })
}

/// A boulder sunk a little into the ground at `foot`: a ball with flats split off it, then weathered. `stain` is given
/// each point, how far it faces up, how far it has weathered, and its paint.
pub fn painted_rock(
    foot: Vec3,
    radius_m: f32,
    paint: Paint,
    random: &mut Random,
    stain: impl Fn(Vec3, f32, f32, Paint) -> Paint,
) -> Model {
    let splits: Vec<_> = (0..14).map(|_| (random.direction(), random.range(0.62, 0.95))).collect();
    let stretch =
        radius_m * Vec3::new(random.range(1.0, 1.4), random.range(0.7, 1.0), random.range(0.9, 1.15));
    let (turn, seed) = (random.heading(), random.bits());
    let paint = paint.brightened(random.range(0.82, 1.12));
    let rows = (3.4 + 160.0 * radius_m / (foot.length() + 8.0)).min(18.0) as u32;
    let mut model = Model::default();
    model.sheet(2 * rows, rows, |uv| {
        let outward = on_sphere(uv);
        // A high power of each split's reach, summed, is a minimum with rounded edges.
        let reach = |&(normal, distance): &(Vec3, f32)| pow(outward.dot(normal).max(0.0) / distance, 24.0);
        let radius = pow(0.1 + splits.iter().map(reach).sum::<f32>(), -1.0 / 24.0);
        let weathering = if rows > 6 { solid(outward * 1.7, 2, seed) } else { 0.0 };
        let Vec3 { x, y, z } = outward * (radius + 0.05 * weathering) * stretch;
        let point = foot + Vec3::new(turn.x * x + turn.y * z, y + 0.25 * stretch.y, turn.x * z - turn.y * x);
        let openness = lerp(0.3, 1.0, smoothstep(-0.45, 0.45, outward.y));
        (point, stain(point, outward.y, weathering, paint).shaded(openness))
    });
    model
}

/// A weathered pile: bleached on top, green where the water reaches.
fn pile(foot: Vec3, top_m: f32, radius_m: f32, lean: f32, random: &mut Random) -> Model {
    let (tilt, seed) = (level(random.angle()) * lean, random.bits());
    let timber = Material::WoodY.colored(TIMBER).brightened(random.range(0.85, 1.05));
    let centre = |height_m: f32| foot.with_y(height_m) + tilt * height_m;
    let mut model = Model::default();
    model.sheet(10, 9, |uv| {
        let (outward, height_m) = (level(uv.x * TAU), lerp(foot.y - 0.3, top_m - 0.025, uv.y));
        let gnarl = solid(outward * 1.3 + Vec3::Y * 0.5 * height_m, 2, seed);
        let weed = smoothstep(0.55, 0.05, height_m + 0.25 * gnarl);
        let paint = timber.brightened(lerp(0.8, 1.12, smoothstep(0.0, top_m, height_m)));
        (
            centre(height_m) + outward * radius_m * (1.0 + 0.07 * gnarl),
            paint.mixed(color(0x454d32), 0.75 * weed),
        )
    });
    let cap = [[1.02 * radius_m, -0.04], [0.84 * radius_m, 0.0], [0.0, 0.008]];
    model.lathe(centre(top_m), 10, &cap, timber.brightened(1.22));
    if random.unit() < 0.45 {
        let rope = Material::Paving.colored(0xb9a67e);
        let start_m = top_m - random.range(0.3, 0.4);
        model.tube(4, 36, rope, |along| {
            (centre(start_m + 0.14 * along) + level(4.0 * TAU * along) * (radius_m + 0.014), 0.018)
        });
    }
    model
}

impl Scenery {
    pub(super) fn add_boulder(&mut self, at: [f32; 2], radius_m: f32, paint: Paint, random: &mut Random) {
        let foot = self.on_ground(at.into());
        self.add(&rock(foot, radius_m, paint, random));
        self.obstacles
            .push(Obstacle::Ball { center: foot + Vec3::Y * 0.1 * radius_m, radius_m: 0.9 * radius_m });
    }

    pub(super) fn add_post(&mut self, at: [f32; 2], top_m: f32, radius_m: f32, random: &mut Random) {
        let base = self.on_ground(at.into());
        self.add(&pile(base, top_m, radius_m, random.range(0.01, 0.05), random));
        self.obstacles.push(Obstacle::Post { base, radius_m, height_m: top_m - base.y });
    }

    /// A plank walk along x, from `start` to `end_x`. With `railed`, its piles carry a handrail.
    pub(super) fn add_jetty(
        &mut self,
        start: [f32; 2],
        end_x: f32,
        deck_m: f32,
        railed: bool,
        random: &mut Random,
    ) {
        const HALF_WIDTH_M: f32 = 0.9;
        const PLANK_M: f32 = 0.21;
        let [start_x, z] = start;
        let (length_m, middle_x) = (end_x - start_x, 0.5 * (start_x + end_x));
        let beam = Material::WoodX.colored(TIMBER);
        let mut model = Model::default();
        for index in 0..(length_m / PLANK_M) as u32 {
            let centre =
                Vec3::new(start_x + (index as f32 + 0.5) * PLANK_M, deck_m, z + random.range(-0.04, 0.04));
            let turn = Quat::from_rotation_y(random.range(-0.008, 0.008))
                * Quat::from_rotation_x(random.range(-0.006, 0.006));
            let paint = Material::WoodZ.colored(0xa3947f).brightened(random.range(0.8, 1.1));
            model.block(centre, Vec3::new(PLANK_M - 0.02, 0.05, 2.0 * HALF_WIDTH_M), turn, paint);
        }
        for side in [-1.0, 1.0] {
            let stringer = Vec3::new(middle_x, deck_m - 0.13, z + side * (HALF_WIDTH_M - 0.1));
            model.block(
                stringer,
                Vec3::new(length_m, 0.2, 0.09),
                Quat::IDENTITY,
                beam.brightened(0.85).shaded(0.7),
            );
            for rail_m in [0.5, 0.95].into_iter().filter(|_| railed) {
                let rail = Vec3::new(middle_x, deck_m + rail_m, z + side * (HALF_WIDTH_M - 0.07));
                model.block(rail, Vec3::new(length_m, 0.1, 0.05), Quat::IDENTITY, beam.brightened(1.1));
            }
        }
        let (center, half_size) =
            (Vec3::new(middle_x, deck_m - 0.1, z), Vec3::new(0.5 * length_m, 0.125, HALF_WIDTH_M));
        self.obstacles.push(Obstacle::Block { center, half_size });
        let bays = (length_m / 2.4).round();
        for bay in 0..=bays as u32 {
            let x = lerp(start_x + 0.2, end_x - 0.25, bay as f32 / bays);
            let brace = Material::WoodZ.colored(TIMBER).brightened(0.75).shaded(0.55);
            let (centre, size) =
                (Vec3::new(x + 0.14, deck_m - 0.31, z), Vec3::new(0.07, 0.16, 2.0 * HALF_WIDTH_M + 0.4));
            model.block(centre, size, Quat::IDENTITY, brace);
            for side in [-1.0, 1.0] {
                let foot = self.on_ground(Vec2::new(x, z + side * (HALF_WIDTH_M + 0.06)));
                let top_m = deck_m + if railed { 1.1 } else { random.range(0.35, 0.6) };
                model.append(&pile(foot, top_m, 0.115, 0.008, random));
                self.obstacles.push(Obstacle::Post {
                    base: foot,
                    radius_m: 0.115,
                    height_m: (top_m - foot.y).max(0.1),
                });
            }
        }
        self.add(&model);
    }
}
