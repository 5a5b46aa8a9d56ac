//! A sandy cove: a beach on the left, a jetty, posts, a rocky point and islands.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Scenery;
use super::plants::{broadleaf, bush, palm, tuft};
use super::props::rock;
use super::terrain::{landmark, smooth_min};
use crate::scene::models::{Material, Paint, color};
use crate::scene::noise::{Random, fractal, lerp, ridges, smoothstep};

/// Centre, radius and height.
const ISLANDS: [(Vec2, f32, f32); 3] = [
    (Vec2::new(880.0, -1300.0), 430.0, 125.0),
    (Vec2::new(130.0, -2700.0), 620.0, 150.0),
    (Vec2::new(1900.0, -500.0), 520.0, 140.0),
];

/// Metres from the waterline: positive on land.
fn inland_m(at: Vec2) -> f32 {
    let outside_bay = at.distance(Vec2::new(70.0, -25.0)) - 80.6;
    let behind_point = (at - Vec2::new(0.0, -72.0)).dot(Vec2::new(-0.6, 0.8));
    let ragged = 0.7 * fractal(at / 9.0, 2, 1)
        + 30.0 * smoothstep(90.0, 400.0, at.length()) * fractal(at / 150.0, 3, 2);
    smooth_min(outside_bay, behind_point, 8.0) + ragged
}

fn ground_m(at: Vec2) -> f32 {
    let inland = inland_m(at);
    if inland > 0.0 {
        let dunes = smoothstep(2.0, 9.0, inland) * (0.75 + 0.35 * fractal(at / 5.0, 2, 3));
        let hills = smoothstep(10.0, 150.0, inland) * (14.0 + 46.0 * ridges(at / 260.0, 4, 4));
        return 0.11 * inland.min(30.0) + dunes + hills;
    }
    let out = -inland;
    let bars = 0.22 * smoothstep(2.0, 9.0, out) * fractal(at / 4.5, 2, 5);
    let bed = bars - 0.11 * out.min(8.0) - 0.075 * out - 0.95 * smoothstep(2.0, 9.0, out);
    let island = |&(centre, radius_m, height_m): &(Vec2, f32, f32)| {
        let inside = 1.0 - at.distance(centre) / radius_m;
        if inside <= 0.0 {
            return 0.0;
        }
        smoothstep(0.0, 0.9, inside) * (30.0 + height_m * (0.2 + 1.1 * ridges(at / 330.0, 5, 6)))
    };
    bed.max(-26.0) + ISLANDS.iter().map(island).sum::<f32>()
}

fn paint(point: Vec3, normal: Vec3) -> Paint {
    let green = Material::Sand.colored(0x6f7c42).mixed(color(0x38502b), smoothstep(1.6, 3.6, point.y));
    let crag = smoothstep(0.82, 0.68, normal.y);
    let cover = smoothstep(1.15, 2.1, point.y + 0.35 * fractal(point.xz() / 3.0, 2, 7));
    Paint { cover, ..green.mixed(color(0x7a7466), 0.8 * crag) }
}

pub fn build() -> Scenery {
    let mut scenery = Scenery::on(ground_m, Vec3::new(0.2, 0.22, 0.17));
    let random = &mut Random(3);
    scenery.add_terrain(
        0.55,
        &ISLANDS.map(|(centre, radius_m, _)| landmark(centre, 0.6 * radius_m, radius_m / 24.0)),
        paint,
    );
    scenery.add_jetty([-14.0, -8.0], -0.5, 1.15, false, random);
    for (at, top_m) in [([-2.6, 2.4], 1.25), ([-2.05, 1.9], 0.85), ([4.2, -6.5], 1.6), ([9.5, -1.5], 1.2)] {
        scenery.add_post(at, top_m, 0.16, random);
    }

    let granite = Material::Rock.colored(0x91887c);
    let boulders = [
        ([-5.6, 3.2], 0.8),
        ([-4.6, 4.1], 0.42),
        ([-6.6, 2.2], 0.5),
        ([-8.0, -17.0], 1.3),
        ([-6.2, -19.0], 0.9),
    ];
    for (at, radius_m) in boulders {
        scenery.add_boulder(at, radius_m, granite, random);
    }
    scenery.scatter(46, [-1.0, -62.0], 12.0, |foot, random| {
        Some(rock(foot, lerp(1.0, 4.2, random.unit().powi(2)), granite, random))
    });
    scenery.scatter(130, [0.0, -4.0], 20.0, |foot, random| {
        let pale = Material::Rock.colored(0xbdb09a);
        (foot.y < 0.9).then(|| rock(foot, lerp(0.05, 0.26, random.unit().powi(4)), pale, random))
    });

    for (at, height_m, lean) in [
        ([-13.2, -12.5], 6.2, 0.34),
        ([-15.0, -15.0], 7.6, 0.14),
        ([-14.0, -25.0], 6.8, 0.4),
        ([-12.5, -1.5], 6.5, 0.25),
    ] {
        scenery.add(&palm(scenery.on_ground(at.into()), height_m, Vec3::new(lean, 0.0, 0.06), random));
    }
    scenery.scatter(420, [-10.0, -10.0], 75.0, |foot, random| {
        let lean = Vec3::new(random.range(-0.05, 0.3), 0.0, random.range(-0.15, 0.15));
        (1.3..3.6).contains(&foot.y).then(|| palm(foot, random.range(5.5, 9.5), lean, random))
    });
    scenery.scatter(900, [-10.0, -10.0], 72.0, |foot, random| {
        (1.7..4.2).contains(&foot.y).then(|| bush(foot, random.range(0.9, 2.1), random))
    });
    scenery.scatter(1100, [-50.0, -10.0], 150.0, |foot, random| {
        (foot.y > 3.4).then(|| broadleaf(foot, random.range(6.0, 10.0), random))
    });
    scenery.scatter(1500, [-12.0, -8.0], 24.0, |foot, random| {
        (random.range(0.8, 1.6)..2.3).contains(&foot.y).then(|| tuft(foot, 0.6, 0x828f4a, random))
    });
    scenery
}
