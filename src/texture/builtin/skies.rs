//! Painted skies. Colours here are sRGB.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4, vec2, vec3};

use super::field::{Field, Waves, heading, random, scattering};
use super::{Level, paint};
use crate::support::ease::smoothstep;
use crate::support::portable::single::{exp, pow};
use crate::texture::paint::Scattering;

/// An equirectangular sky with a glow ahead, towards -z.
fn panorama(size: [u32; 2], [zenith, horizon, glow, cloud]: [Vec3; 4]) -> Level {
    let clouds = Waves::falling([1.0, 24.0], 1.7, 200).heights(128);
    paint(size, |uv| {
        let Vec2 { x: run, y: rise } = heading(((0.5 - uv.y) * PI).abs());
        let around = heading((uv.x - 0.5) * TAU) * run;
        let clear = horizon.lerp(zenith, 1.0 - pow(1.0 - rise, 3.0));
        let clear = clear.lerp(glow, pow(0.5 + 0.5 * around.x, 6.0) * pow(1.0 - rise, 4.0));
        let cover =
            smoothstep(0.3, 1.8, clouds.at(around * 0.16 / (rise + 0.2))) * smoothstep(0.02, 0.2, rise);
        clear.lerp(cloud, 0.8 * cover).extend(1.0)
    })
}

pub fn day_sky(size: [u32; 2]) -> Level {
    panorama(size, [vec3(0.24, 0.45, 0.8), vec3(0.76, 0.86, 0.95), vec3(0.95, 0.96, 0.95), Vec3::splat(0.98)])
}

pub fn dusk_sky(size: [u32; 2]) -> Level {
    panorama(
        size,
        [vec3(0.12, 0.15, 0.34), vec3(0.72, 0.46, 0.48), vec3(1.0, 0.7, 0.34), vec3(0.78, 0.44, 0.42)],
    )
}

/// The moon's face at a point of the unit disc: dark plains, bright highlands and craters.
fn moon_face(point: Vec2, rough: &Field, [large, small]: &[Scattering; 2]) -> Vec3 {
    /// The centre and radius of each, roughly where the real ones lie.
    const PLAINS: [(f32, f32, f32); 8] = [
        (-0.28, -0.5, 0.25),
        (0.2, -0.42, 0.18),
        (0.42, -0.1, 0.2),
        (0.78, -0.28, 0.11),
        (0.68, 0.2, 0.15),
        (-0.68, -0.15, 0.27),
        (-0.28, 0.3, 0.2),
        (-0.58, 0.38, 0.12),
    ];
    let bulge = (1.0 - point.length_squared()).max(0.0).sqrt();
    let ground = point / (1.0 + 0.6 * bulge);
    let inside = |&(x, y, radius): &(f32, f32, f32)| {
        exp(-point.distance_squared(vec2(x, y)) / (1.4 * radius * radius))
    };
    let plains =
        smoothstep(0.1, 0.85, PLAINS.iter().map(inside).sum::<f32>() + 0.16 * rough.at(ground * 0.6));
    let craters = |centres: &Scattering| {
        let distance = centres.nearest(ground * 0.5).first;
        smoothstep(0.3, 0.2, distance) - 1.5 * smoothstep(0.21, 0.1, distance)
    };
    let detail = 0.014 * rough.at(ground * 1.3) + 0.03 * craters(large) + 0.025 * craters(small);
    (vec3(1.0, 0.975, 0.89).lerp(vec3(0.82, 0.815, 0.79), plains) + detail - 0.02) * (0.93 + 0.07 * bulge)
}

/// A night sky over hills in the top half, and nothing in the bottom half. It is twice as wide as high.
pub fn moon(size: [u32; 2]) -> Level {
    const CENTRE: Vec2 = vec2(1.0, 0.2);
    const RADIUS: f32 = 0.095;
    let texel = 1.0 / size[1] as f32;
    let craters = [7, 17].map(|cells| scattering(cells, 5));
    let rough = Waves::falling([1.0, 48.0], 1.65, 210).heights(256);
    paint(size, |uv| {
        let (point, height) = (uv * vec2(2.0, 1.0), 0.5 - uv.y);
        if height < 0.0 {
            return Vec4::new(0.04, 0.08, 0.16, 0.0);
        }
        let from_moon = point.distance(CENTRE);
        let beyond = (from_moon - RADIUS).max(0.0);
        let glow = 0.3 * exp(-beyond * 32.0) + 0.36 * exp(-beyond * 5.0);
        let mut color = vec3(0.02, 0.04, 0.12).lerp(vec3(0.13, 0.22, 0.38), pow(1.0 - 2.0 * height, 2.0));
        color = color.lerp(vec3(0.66, 0.77, 0.92), glow);

        let cell = (point * 64.0).floor();
        let [x, y, brightness] = [1, 2, 3].map(|seed| random(cell.as_ivec2(), seed));
        let from_star = point.distance((cell + 0.2 + 0.6 * vec2(x, y)) / 64.0) / texel;
        color += pow(brightness, 14.0)
            * exp(-from_star * from_star * 1.3)
            * smoothstep(0.3, 0.05, glow)
            * smoothstep(0.03, 0.25, height);
        if from_moon < RADIUS + texel {
            let face = moon_face((point - CENTRE) / RADIUS, &rough, &craters);
            color = color.lerp(face, smoothstep(RADIUS + texel, RADIUS - texel, from_moon));
        }

        let cloud = rough.at(point * vec2(0.5, 2.6) + 0.4) - 1.3 * smoothstep(0.16, 0.42, height);
        let cover = smoothstep(0.1, 1.7, cloud) * smoothstep(0.0, 0.07, beyond + 0.01);
        color = color
            .lerp(vec3(0.12, 0.17, 0.28).lerp(vec3(0.85, 0.88, 0.95), (1.7 * glow).min(1.0)), 0.75 * cover);

        // Three ranges of hills, which part to leave the moon its path.
        for (range, tall, shade) in [
            (0.0, 0.085, vec3(0.11, 0.18, 0.31)),
            (1.0, 0.06, vec3(0.06, 0.11, 0.21)),
            (2.0, 0.04, vec3(0.025, 0.05, 0.11)),
        ] {
            // No ridge reaches this high.
            if height > 2.5 * tall {
                break;
            }
            let aside = smoothstep(0.02 + 0.2 * range, 0.6 + 0.15 * range, (point.x - 1.0).abs());
            let ridge = tall * aside * (1.0 + 0.3 * rough.at(vec2(point.x * 0.5, 0.13 + 0.29 * range)));
            let misty = shade.lerp(vec3(0.15, 0.24, 0.39), 0.3 * smoothstep(0.03, 0.0, height));
            color = color.lerp(misty, smoothstep(ridge + 0.5 * texel, ridge - texel, height));
        }
        color.extend(1.0)
    })
}
