//! A street after rain, along z. The water lies just over the whole road, and deeper in its hollows and gutters.

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};

use super::Scenery;
use super::plants::broadleaf;
use crate::scene::models::{Material, Model, Paint};
use crate::scene::noise::{Random, fractal, lerp, smoothstep};

/// From the middle to the kerbs, and to the ends.
const ROAD_M: Vec2 = Vec2::new(4.0, 42.0);
/// From the middle to the fronts of the houses.
const FRONTS_M: Vec2 = Vec2::new(7.0, 45.0);
const PAVEMENT_M: f32 = 0.12;
/// The least water over the road.
const FILM_M: f32 = 0.003;
const HOUSE_SIDE_M: f32 = 6.0;
const STOREY_M: f32 = 2.9;
const ROOF_M: f32 = 2.0;

/// How far outside a rectangle round the origin a place is.
fn outside_m(at: Vec2, half_m: Vec2) -> f32 {
    (at.abs() - half_m).max_element()
}

fn road_m(at: Vec2) -> f32 {
    let gutter = smoothstep(-1.3, -0.1, outside_m(at, ROAD_M));
    let sag = fractal(at * Vec2::new(0.42, 0.3), 3, 71) + 0.3 * gutter;
    -FILM_M - 0.06 * smoothstep(-0.05, 0.75, sag)
}

/// Houses count as ground, which keeps the camera out of them.
fn ground_m(at: Vec2) -> f32 {
    match (outside_m(at, ROAD_M), outside_m(at, FRONTS_M)) {
        (..0.0, _) => road_m(at),
        (_, 0.0..HOUSE_SIDE_M) => 3.0 * STOREY_M + ROOF_M,
        _ => PAVEMENT_M,
    }
}

/// The gardens. They dive out of sight under the houses, to leave room for the road.
fn lawn_m(at: Vec2) -> f32 {
    lerp(-2.0, PAVEMENT_M, smoothstep(1.0, 3.0, outside_m(at, FRONTS_M)))
}

/// Two metres of road. Every other one has a dash of the centre line.
fn road(step: i32) -> Model {
    const LINE_M: f32 = 0.07;
    let mut model = Model::default();
    let strips = [(-ROAD_M.x - 0.1, -LINE_M, 20), (-LINE_M, LINE_M, 1), (LINE_M, ROAD_M.x + 0.1, 20)];
    for (from_x, to_x, columns) in strips {
        let paint =
            Material::Asphalt.colored(if columns == 1 && step % 2 == 0 { 0xe4e0d2 } else { 0x656568 });
        model.sheet(columns, 10, |uv| {
            let at = Vec2::new(lerp(from_x, to_x, uv.x), 2.0 * (step as f32 + uv.y));
            let wear = 1.0 + 0.1 * fractal(at * Vec2::new(0.9, 0.2), 3, 73);
            (Vec3::new(at.x, road_m(at), at.y), paint.brightened(wear))
        });
    }
    model
}

/// Slabs a metre square, or half that and paler along the kerb.
fn pavement(scenery: &mut Scenery, random: &mut Random) {
    let half = FRONTS_M.as_ivec2();
    for (x, z) in (-half.y..half.y).flat_map(|z| (-half.x..half.x).map(move |x| (x, z))) {
        let (at, mut model) = (Vec2::new(x as f32, z as f32) + 0.5, Model::default());
        let mut lay = |at: Vec2, size_m: Vec2, hex| {
            let paint = Material::Paving.colored(hex).brightened(random.range(0.94, 1.04));
            let size = Vec3::new(size_m.x - 0.008, 0.3, size_m.y - 0.008);
            model.block(Vec3::new(at.x, PAVEMENT_M - 0.15, at.y), size, Quat::IDENTITY, paint);
        };
        match outside_m(at, ROAD_M) {
            ..0.0 => continue,
            ..1.0 if at.y.abs() < ROAD_M.y => {
                lay(at - Vec2::X * 0.38 * at.x.signum(), Vec2::new(0.24, 1.0), 0xb4b1ab);
                lay(at + Vec2::X * 0.12 * at.x.signum(), Vec2::new(0.76, 1.0), 0x9d978d);
            }
            _ => lay(at, Vec2::ONE, 0x9d978d),
        }
        scenery.add(&model);
    }
}

/// `foot` is the middle of its front, which faces +z before it is turned.
fn house(foot: Vec3, turn: Quat, random: &mut Random) -> Model {
    const WALLS: [u32; 6] = [0xd9c7a5, 0xb9705a, 0xe4ded0, 0x8fa3a8, 0xcf9f62, 0xa5ab8c];
    const DOORS: [u32; 3] = [0x27483c, 0x7a2a26, 0x2b3d5c];
    let mut pick = |hexes: &[u32]| hexes[random.bits() as usize % hexes.len()];
    let (wall, door) = (Material::Paving.colored(pick(&WALLS)), Material::PaintedWood.colored(pick(&DOORS)));
    let (trim, glass) = (Material::Paving.colored(0xece8df), Material::Gloss.colored(0x232d36));
    let storeys = 2 + u8::from(random.unit() < 0.4);
    let (half_m, eaves_m) = (0.5 * HOUSE_SIDE_M, f32::from(storeys) * STOREY_M + random.range(0.1, 0.5));

    let mut model = Model::default();
    let mut block = |centre: [f32; 3], size: [f32; 3], paint: Paint| {
        model.block(foot + turn * Vec3::from(centre), size.into(), turn, paint);
    };
    block([0.0, 0.5 * eaves_m - 0.5, -half_m], [HOUSE_SIDE_M, eaves_m + 1.0, HOUSE_SIDE_M], wall);
    block([0.0, 0.2, 0.0], [HOUSE_SIDE_M, 0.6, 0.06], Material::Paving.colored(0x7d7972));
    block([0.0, eaves_m - 0.1, 0.0], [HOUSE_SIDE_M, 0.22, 0.4], trim);
    block([half_m - 0.6, eaves_m + ROOF_M, -half_m], [0.5, 1.6, 0.9], Material::Paving.colored(0x8f5846));
    for (storey, bay) in (0..storeys).flat_map(|storey| (-1_i8..=1).map(move |bay| (storey, bay))) {
        let (x, y) = (1.85 * f32::from(bay), f32::from(storey) * STOREY_M + 1.65);
        if (storey, bay) == (0, -1) {
            block([x, 1.2, 0.0], [1.24, 2.4, 0.1], trim);
            block([x, 1.15, 0.0], [1.0, 2.2, 0.14], door);
            block([x, 0.06, 0.15], [1.4, 0.14, 0.4], trim.brightened(0.75));
            continue;
        }
        block([x, y, 0.0], [1.1, 1.6, 0.06], trim);
        block([x, y - 0.82, 0.0], [1.25, 0.08, 0.24], trim);
        for [across, up] in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]] {
            block([x + 0.24 * across, y + 0.365 * up, 0.0], [0.43, 0.68, 0.08], glass);
        }
    }
    let slate = Material::Paving.colored(if random.unit() < 0.5 { 0x5b5f68 } else { 0x98583f });
    let section = |x: f32| {
        [(0.26, 0.03), (-half_m, ROOF_M), (-HOUSE_SIDE_M - 0.2, 0.0)]
            .map(|(z, y)| foot + turn * Vec3::new(x, eaves_m + y, z))
    };
    let (left, right) = (section(-half_m), section(half_m));
    for slope in 0..2 {
        let corners = [left[slope], right[slope], right[slope + 1], left[slope + 1]];
        model.polygon(&corners, (corners[1] - corners[0]).cross(corners[3] - corners[0]), slate);
    }
    model.polygon(&left, turn * Vec3::NEG_X, wall);
    model.polygon(&right, turn * Vec3::X, wall);
    model
}

fn lamp(foot: Vec3) -> Model {
    let (mut model, iron) = (Model::default(), Material::Gloss.colored(0x20282a));
    let post = [[0.12, 0.0], [0.1, 0.6], [0.055, 0.75], [0.04, 3.3], [0.11, 3.42]];
    model.lathe(foot, 10, &post, iron);
    model.lathe(foot, 6, &[[0.11, 3.42], [0.2, 3.86]], Material::Lamp.colored(0xffe2a8));
    model.lathe(foot, 6, &[[0.0, 3.86], [0.27, 3.86], [0.05, 4.05], [0.0, 4.2]], iron);
    model
}

pub fn build() -> Scenery {
    let mut scenery = Scenery { basin_m: Some(ROAD_M + 0.2), ..Scenery::on(lawn_m, Vec3::splat(0.2)) };
    let random = &mut Random(5);
    scenery.add_terrain(1.0, &[], |_, _| Paint { cover: 1.0, ..Material::Sand.colored(0x526e36) });
    let steps = (0.5 * ROAD_M.y) as i32;
    (-steps - 1..=steps).for_each(|step| scenery.add(&road(step)));
    pavement(&mut scenery, random);
    for (quarter, front_m, houses) in
        [(0_u8, FRONTS_M.y, 2_i8), (1, FRONTS_M.x, 7), (2, FRONTS_M.y, 2), (3, FRONTS_M.x, 7)]
    {
        let turn = Quat::from_rotation_y(f32::from(quarter) * std::f32::consts::FRAC_PI_2);
        for place in -houses..=houses {
            let foot = turn * Vec3::new(f32::from(place) * HOUSE_SIDE_M, PAVEMENT_M, -front_m);
            scenery.add(&house(foot, turn, random));
        }
    }
    for place in -4_i8..=4 {
        let side = if place % 2 == 0 { 1.0 } else { -1.0 };
        let foot = Vec3::new(side * (ROAD_M.x + 0.6), PAVEMENT_M, 9.0 * f32::from(place) - 5.0);
        scenery.add(&lamp(foot));
        scenery.add(&broadleaf(
            foot * Vec3::new(-1.05, 1.0, 1.0) - Vec3::Z * 3.0,
            random.range(4.6, 5.6),
            random,
        ));
    }
    scenery.scatter(200, [0.0, 0.0], 90.0, |foot, random| {
        let is_in_garden = outside_m(Vec2::new(foot.x, foot.z), FRONTS_M) > HOUSE_SIDE_M + 4.0;
        is_in_garden.then(|| broadleaf(foot, random.range(6.0, 11.0), random))
    });
    Scenery { ground_m: Arc::new(ground_m), ..scenery }
}
