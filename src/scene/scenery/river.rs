//! A stony river that runs along z, between wooded banks and under a footbridge.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Scenery;
use super::plants::{broadleaf, bush, conifer, tuft};
use super::props::rock;
use crate::scene::models::{Material, Paint, color};
use crate::scene::noise::{Random, fractal, lerp, ridges, smoothstep};
use crate::support::portable::single::{pow, sin};

/// Metres from the waterline: positive on land. The channel is straight near the origin, then bends.
fn inland_m(at: Vec2) -> f32 {
    let middle_x = 26.0 * smoothstep(18.0, 110.0, at.y.abs()) * sin(at.y / 47.0);
    let source = smoothstep(300.0, 420.0, at.y.abs()) * 60.0;
    (at.x - middle_x).abs() - 5.6 + 0.9 * fractal(at / 6.0, 2, 31) + source
}

fn ground_m(at: Vec2) -> f32 {
    let inland = inland_m(at);
    let channel = -1.25 * smoothstep(0.9, -4.2, inland) + 0.1;
    let bank = 0.95 * smoothstep(0.0, 3.2, inland) + 0.05 * inland.clamp(0.0, 50.0);
    let valley = smoothstep(14.0, 700.0, inland.max(at.length() - 300.0)) * 170.0 * ridges(at / 700.0, 5, 33);
    channel + bank + valley + 0.11 * fractal(at / 2.2, 2, 32)
}

fn paint(point: Vec3, _normal: Vec3) -> Paint {
    let meadow = Material::Pebbles.colored(0x62753a).mixed(color(0x35482a), smoothstep(1.1, 2.0, point.y));
    Paint { cover: smoothstep(0.2, 0.75, point.y + 0.15 * fractal(point.xz() / 1.5, 1, 34)), ..meadow }
}

pub fn build() -> Scenery {
    let mut scenery = Scenery::on(ground_m, Vec3::new(0.09, 0.12, 0.06));
    let random = &mut Random(5);
    scenery.add_terrain(0.45, &[], paint);
    scenery.add_jetty([-9.6, -15.0], 9.6, 1.5, true, random);

    let stone = Material::Rock.colored(0x8b867b);
    let boulders = [
        ([-2.4, 2.2], 1.25),
        ([3.2, -3.5], 1.3),
        ([-1.4, -7.0], 1.35),
        ([3.9, 3.6], 0.8),
        ([-4.2, -1.5], 0.85),
    ];
    for (at, radius_m) in boulders {
        scenery.add_boulder(at, radius_m, stone, random);
    }
    scenery.scatter(5200, [0.0, -12.0], 42.0, |foot, random| {
        let wanted = (-0.4..0.45).contains(&foot.y) || (foot.y < 0.0 && random.unit() < 0.2);
        wanted.then(|| rock(foot, lerp(0.12, 0.62, pow(random.unit(), 3.0)), stone, random))
    });
    scenery.scatter(7000, [0.0, -4.0], 22.0, |foot, random| {
        (0.35..1.35).contains(&foot.y).then(|| tuft(foot, random.range(0.3, 0.65), 0x5d7636, random))
    });
    scenery.scatter(1300, [0.0, -25.0], 70.0, |foot, random| {
        let clear_of_bridge = (foot.z + 15.0).abs() > 2.5;
        ((1.1..2.2).contains(&foot.y) && clear_of_bridge).then(|| bush(foot, random.range(0.8, 1.7), random))
    });
    scenery.scatter(1100, [0.0, -50.0], 150.0, |foot, random| {
        let wanted = foot.y > 1.25
            && foot.length() > 17.0
            && random.unit() < lerp(1.0, 0.3, smoothstep(2.0, 4.0, foot.y));
        wanted.then(|| match random.unit() {
            ..0.3 => conifer(foot, random.range(10.0, 17.0), random),
            _ => broadleaf(foot, random.range(7.0, 12.0), random),
        })
    });
    scenery
}
