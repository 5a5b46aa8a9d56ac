//! A mountain lake: a wooded point and a jetty on the left, forest all round, peaks beyond.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Scenery;
use super::plants::{bush, conifer, reeds, tuft};
use super::props::rock;
use super::terrain::{landmark, smooth_min};
use crate::scene::models::{Material, Paint, color};
use crate::scene::noise::{Random, fractal, lerp, ridges, smoothstep};

/// Metres from the waterline: positive on land.
fn inland_m(at: Vec2) -> f32 {
    let lake = at.distance(Vec2::new(10.0, -190.0)) - 165.0;
    let cove = at.distance(Vec2::new(22.0, -12.0)) - 34.0;
    let point = 17.0 - ((at - Vec2::new(-46.0, -52.0)) * Vec2::new(0.7, 1.0)).length();
    let islet = 9.0 - ((at - Vec2::new(62.0, -115.0)) * Vec2::new(0.6, 1.0)).length();
    let ragged = 0.8 * fractal(at / 7.0, 2, 11)
        + 22.0 * smoothstep(110.0, 260.0, at.length()) * fractal(at / 90.0, 2, 12);
    smooth_min(lake, cove, 22.0).max(point).max(islet) + ragged
}

fn ground_m(at: Vec2) -> f32 {
    let inland = inland_m(at);
    if inland < 0.0 {
        return (0.2 * inland - 0.012 * inland * inland).max(0.05 * inland - 4.5)
            + 0.1 * fractal(at / 3.0, 2, 13);
    }
    let bank = 0.75 * smoothstep(-1.0, 3.0, inland) - 0.117
        + 0.06 * inland.min(60.0)
        + 0.1 * fractal(at / 3.0, 2, 13);
    let hills = smoothstep(15.0, 420.0, inland) * (30.0 + 36.0 * fractal(at / 420.0, 3, 14));
    let warped = at + 130.0 * Vec2::new(fractal(at / 800.0, 2, 16), fractal(at / 800.0, 2, 17));
    let peaks = smoothstep(650.0, 2500.0, inland) * smoothstep(4100.0, 3100.0, at.length());
    bank + hills + peaks * (20.0 + 590.0 * ridges(warped / 1500.0, 5, 21).powf(1.8))
}

fn paint(point: Vec3, _normal: Vec3) -> Paint {
    let forest = Material::Pebbles.colored(0x66783a).mixed(color(0x36502e), smoothstep(0.8, 3.0, point.y));
    let meadow = smoothstep(0.15, 0.4, fractal(point.xz() / 190.0, 3, 18) + (point.y - 70.0) / 220.0);
    Paint { cover: smoothstep(0.1, 0.6, point.y), ..forest.mixed(color(0x64763f), meadow) }
}

pub fn build() -> Scenery {
    let mut scenery = Scenery::on(ground_m, Vec3::new(0.06, 0.09, 0.07));
    let random = &mut Random(8);
    scenery.add_terrain(
        0.6,
        &[
            landmark(Vec2::new(-900.0, -2400.0), 900.0, 33.0),
            landmark(Vec2::new(900.0, -2400.0), 900.0, 33.0),
        ],
        paint,
    );
    scenery.add_jetty([-14.5, -5.0], -3.0, 0.6, false, random);
    scenery.add_post([5.6, -4.5], 1.0, 0.12, random);

    let granite = Material::Rock.colored(0x85837c);
    for (at, radius_m) in
        [([-7.2, 1.6], 0.95), ([-6.0, 3.2], 0.6), ([-9.0, -14.0], 1.4), ([-10.5, -11.5], 0.8)]
    {
        scenery.add_boulder(at, radius_m, granite, random);
    }
    scenery.scatter(5000, [0.0, -40.0], 110.0, |foot, random| {
        (-0.35..0.35)
            .contains(&foot.y)
            .then(|| rock(foot, lerp(0.25, 1.5, random.unit().powi(3)), granite, random))
    });
    scenery.scatter(2400, [-8.0, 0.0], 26.0, |foot, random| {
        if (-0.55..0.0).contains(&foot.y) && fractal(foot.xz() / 4.0, 1, 19) > 0.0 {
            return Some(reeds(foot, 1.5, random));
        }
        (0.25..1.1).contains(&foot.y).then(|| tuft(foot, 0.55, 0x667c3a, random))
    });
    scenery.scatter(1500, [0.0, -30.0], 100.0, |foot, random| {
        (0.55..1.0).contains(&foot.y).then(|| bush(foot, random.range(0.9, 1.9), random))
    });
    scenery.scatter(13_000, [10.0, -170.0], 330.0, |foot, random| {
        // The trees behind the first rows are mostly hidden, so they are thinned.
        let wanted = foot.y > 0.8 && random.unit() < lerp(0.9, 0.3, smoothstep(1.5, 5.0, foot.y));
        (wanted && foot.length() > 24.0).then(|| {
            conifer(
                foot,
                lerp(7.0, 19.0, random.unit() * 0.6 + 0.2 + 0.3 * fractal(foot.xz() / 35.0, 1, 20)),
                random,
            )
        })
    });
    scenery
}
