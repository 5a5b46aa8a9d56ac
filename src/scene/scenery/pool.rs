//! A tiled pool in a garden, deeper towards -z, with coping, a ladder and loungers.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3};

use super::Scenery;
use super::plants::{broadleaf, bush, flowering_bush, palm};
use crate::scene::models::{Material, Model, Paint, color, level};
use crate::scene::noise::{Random, lerp, ridges, smoothstep};

const HALF_SIZE_M: Vec2 = Vec2::new(4.0, 6.0);
const DECK_M: f32 = 0.2;
/// How far the paving reaches beyond the water.
const TERRACE_M: f32 = 3.5;

fn floor_m(z: f32) -> f32 {
    lerp(-2.0, -1.1, 0.5 + 0.5 * z / HALF_SIZE_M.y)
}

fn outside_m(at: Vec2) -> f32 {
    (at.abs() - HALF_SIZE_M).max_element()
}

/// The garden. It dives out of sight under the terrace, to leave room for the pool.
fn lawn_m(at: Vec2) -> f32 {
    let hills = smoothstep(120.0, 900.0, at.length()) * 110.0 * ridges(at / 600.0, 4, 41);
    lerp(-3.0, DECK_M - 0.06, smoothstep(1.1, 2.3, outside_m(at))) + hills
}

fn ground_m(at: Vec2) -> f32 {
    lerp(floor_m(at.y), DECK_M, smoothstep(-0.15, 0.0, outside_m(at)))
}

fn paint(point: Vec3, _normal: Vec3) -> Paint {
    let lawn =
        Material::Sand.colored(0x5c793a).mixed(color(0x44602f), smoothstep(20.0, 80.0, point.length()));
    Paint { cover: 1.0, ..lawn }
}

fn basin() -> Model {
    let mut model = Model::default();
    let (pale, dark) = (Material::Tiles.colored(0xa9d3de), Material::Tiles.colored(0x2a5f96));
    let Vec2 { x: half_x, y: half_z } = HALF_SIZE_M;
    let on_floor = |x: f32, z: f32| Vec3::new(x, floor_m(z), z);
    let xs = [-half_x, -2.25, -2.0, -0.25, 0.0, 1.75, 2.0, half_x];
    for (index, pair) in xs.windows(2).enumerate() {
        for (from, to) in [(-half_z, -4.5), (-4.5, 4.5), (4.5, half_z)] {
            let corners = [
                on_floor(pair[0], from),
                on_floor(pair[1], from),
                on_floor(pair[1], to),
                on_floor(pair[0], to),
            ];
            model.polygon(
                &corners,
                Vec3::Y,
                if index % 2 == 1 && from == -4.5 { dark } else { pale }.shaded(0.9),
            );
        }
    }
    let corners =
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|signs| HALF_SIZE_M * Vec2::from(signs));
    for side in 0..4 {
        let [a, b] = [side, (side + 1) % 4].map(|end| Vec3::new(corners[end].x, 0.0, corners[end].y));
        for (bottom_m, top_m, paint) in [(-2.1, -0.25, pale), (-0.25, DECK_M - 0.02, dark)] {
            let wall = [a.with_y(bottom_m), b.with_y(bottom_m), b.with_y(top_m), a.with_y(top_m)];
            model.polygon(&wall, -(a + b), paint);
        }
    }
    model
}

fn terrace(random: &mut Random) -> Model {
    const SLAB_M: f32 = 1.0;
    let mut model = Model::default();
    // Slabs are laid from the outer edge of the coping, which is half a slab wide.
    let slabs = (2.0 * (HALF_SIZE_M + TERRACE_M) / SLAB_M).as_uvec2();
    for index in 0..slabs.x * slabs.y {
        let at = (Vec2::new((index % slabs.x) as f32, (index / slabs.x) as f32) + 0.5) * SLAB_M
            - HALF_SIZE_M
            - TERRACE_M;
        if outside_m(at) > 0.5 {
            let paint = Material::Paving.colored(0xbcae96).brightened(random.range(0.93, 1.03));
            let size = Vec3::new(SLAB_M - 0.006, 0.2, SLAB_M - 0.006);
            model.block(Vec3::new(at.x, DECK_M - 0.11, at.y), size, Quat::IDENTITY, paint);
        }
    }
    let stones = (4.0 * HALF_SIZE_M + 2.0).as_uvec2();
    for index in 0..stones.x * stones.y {
        let at = (Vec2::new((index % stones.x) as f32, (index / stones.x) as f32) - 0.5) * 0.5 - HALF_SIZE_M;
        if outside_m(at) > 0.0 {
            let beyond = Vec2::select(at.abs().cmpgt(HALF_SIZE_M), Vec2::ONE, Vec2::ZERO);
            // Each stone overhangs the water a little.
            let (at, size) = (at - at.signum() * beyond * 0.02, 0.496 + beyond * 0.04);
            let paint = Material::Paving.colored(0xcfc9bd).brightened(random.range(0.97, 1.02));
            model.block(
                Vec3::new(at.x, DECK_M - 0.02, at.y),
                Vec3::new(size.x, 0.09, size.y),
                Quat::IDENTITY,
                paint,
            );
        }
    }
    model
}

fn ladder(z: f32) -> Model {
    let (mut model, steel) = (Model::default(), Material::Steel.colored(0xc8ccd0));
    let inner_x = 0.2 - HALF_SIZE_M.x;
    for z in [z - 0.28, z + 0.28] {
        let top = Vec3::new(inner_x - 0.3, DECK_M + 0.5, z);
        model.tube(8, 12, steel, |along| {
            (top + 0.3 * Vec3::new((PI * along).cos(), (PI * along).sin(), 0.0), 0.026)
        });
        model.rod(Vec3::new(inner_x, -1.2, z), top + Vec3::X * 0.3, 0.026, steel);
        model.rod(Vec3::new(inner_x - 0.6, 0.1, z), top - Vec3::X * 0.3, 0.026, steel);
    }
    for step in 0..4 {
        model.block(
            Vec3::new(inner_x, -0.1 - 0.3 * step as f32, z),
            Vec3::new(0.11, 0.03, 0.56),
            Quat::IDENTITY,
            steel,
        );
    }
    model
}

/// It faces +z.
fn lounger(at: Vec3) -> Model {
    let mut model = Model::default();
    let (teak, canvas) = (Material::WoodZ.colored(0x9a7048), Material::Paving.colored(0xe9e6de));
    let recline = Quat::from_rotation_x(0.62);
    for (paint, lift_m, width_m, thickness_m) in [(teak, 0.3, 0.72, 0.06), (canvas, 0.37, 0.64, 0.09)] {
        model.block(
            at + Vec3::new(0.0, lift_m, 0.3),
            Vec3::new(width_m, thickness_m, 1.35),
            Quat::IDENTITY,
            paint,
        );
        model.block(
            at + Vec3::new(0.0, lift_m + 0.22, -0.67),
            Vec3::new(width_m, thickness_m, 0.78),
            recline,
            paint,
        );
    }
    for [x, z] in [[-0.3, -0.45], [0.3, -0.45], [-0.3, 0.85], [0.3, 0.85]] {
        model.block(at + Vec3::new(x, 0.15, z), Vec3::new(0.06, 0.3, 0.06), Quat::IDENTITY, teak.shaded(0.6));
    }
    model
}

fn parasol(at: Vec3) -> Model {
    let mut model = Model::default();
    let peak = at + Vec3::Y * 2.5;
    model.rod(at, peak + Vec3::Y * 0.08, 0.025, Material::WoodY.colored(0x9a7048));
    model.lathe(at, 12, &[[0.26, 0.0], [0.24, 0.07], [0.0, 0.09]], Material::Paving.colored(0x77736c));
    for panel in 0..12 {
        let [a, b] =
            [panel, panel + 1].map(|rib| peak + level(TAU * rib as f32 / 12.0) * 1.45 - Vec3::Y * 0.48);
        let cloth = Material::Leaf.colored(if panel % 2 == 0 { 0xe4dfd4 } else { 0xd0603c });
        model.polygon(&[peak, a, b], (b - peak).cross(a - peak), cloth);
        model.polygon(
            &[a, b, b - Vec3::Y * 0.12, a - Vec3::Y * 0.12],
            (a + b - 2.0 * peak).with_y(0.0),
            cloth,
        );
    }
    model
}

/// A whitewashed wall behind the terrace's far and left sides, with a flower bed along it.
fn garden_wall(scenery: &mut Scenery, random: &mut Random) {
    let (plaster, cap) = (Material::Paving.colored(0xe2dbcd), Material::Paving.colored(0xb0674a));
    let corner = -(HALF_SIZE_M + TERRACE_M + 2.2);
    for (along, inward, length_m) in [(Vec3::X, Vec3::Z, 26.0), (Vec3::Z, Vec3::X, 26.0)] {
        let start = Vec3::new(corner.x, DECK_M, corner.y);
        let mut model = Model::default();
        let mut piece = |at: Vec3, size: Vec3| {
            model.block(at + Vec3::Y * (0.5 * size.y - 0.1), size, Quat::IDENTITY, plaster);
            model.block(at + Vec3::Y * (size.y - 0.06), (size + 0.1).with_y(0.08), Quat::IDENTITY, cap);
        };
        piece(start + along * 0.5 * length_m, along * length_m + inward * 0.25 + Vec3::Y * 1.7);
        for pier in 0..=8 {
            piece(start + along * length_m * pier as f32 / 8.0, Vec3::new(0.45, 1.95, 0.45));
        }
        scenery.add(&model);
        for step in 0..30 {
            let foot = start
                + along * length_m * (step as f32 + random.unit()) / 30.0
                + inward * random.range(0.8, 1.5);
            let (radius_m, petals) = (random.range(0.55, 1.15), [0xd2448c, 0xf0e8e0, 0xe8703a][step / 3 % 3]);
            scenery.add(&if step % 3 == 0 {
                flowering_bush(foot, radius_m, petals, random)
            } else {
                bush(foot, radius_m, random)
            });
        }
    }
}

pub fn build() -> Scenery {
    let basin_m = Some(HALF_SIZE_M + 0.4);
    let mut scenery = Scenery { basin_m, ..Scenery::on(lawn_m, Vec3::new(0.3, 0.31, 0.26)) };
    let random = &mut Random(2);
    scenery.add_terrain(0.6, &[], paint);
    for model in [basin(), terrace(random), ladder(-1.5), parasol(Vec3::new(-0.9, DECK_M, -8.8))] {
        scenery.add(&model);
    }
    for x in [-3.1, -1.8, 0.1, 1.4] {
        scenery.add(&lounger(Vec3::new(x, DECK_M, -8.0)));
    }
    for (at, height_m) in [([-8.4, -7.5], 4.6), ([-6.0, -10.6], 5.6), ([4.5, -10.4], 4.9), ([-8.5, 2.0], 5.4)]
    {
        let lean = level(random.angle()) * 0.12;
        scenery.add(&palm(scenery.on_ground(at.into()), height_m, lean, random));
    }
    garden_wall(&mut scenery, random);
    scenery.scatter(230, [0.0, 0.0], 60.0, |foot, random| {
        let is_behind_wall = foot.x < -13.5 || foot.z < -15.5;
        (is_behind_wall || foot.length() > 30.0).then(|| broadleaf(foot, random.range(4.5, 8.5), random))
    });
    Scenery { ground_m: std::sync::Arc::new(ground_m), ..scenery }
}
