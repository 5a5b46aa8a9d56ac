//! Tiling images for water: noise, ripples, foam and caustics.

use glam::{FloatExt, Vec2, Vec3, Vec4};

use super::field::{Field, Waves, scattering};
use super::{CAUSTICS_MEAN, Level, RIPPLE_CYCLES, RIPPLE_DEVIATION, paint};
use crate::support::ease::smoothstep;
use crate::support::parallel;
use crate::support::portable::single::pow;
use crate::texture::paint::Nearest;

const SMOOTH_SIDE: u32 = 256;

fn smooth_fields<const N: usize>(cycles: [f32; 2], power: f32, seed: u32) -> [Field; N] {
    std::array::from_fn(|i| Waves::falling(cycles, power, seed + i as u32).heights(SMOOTH_SIDE))
}

fn color_noise(size: [u32; 2], fields: [Field; 3], deviation: f32) -> Level {
    paint(size, |uv| (0.5 + deviation * Vec3::from(fields.each_ref().map(|f| f.at(uv)))).extend(1.0))
}

pub fn noise(size: [u32; 2]) -> Level {
    color_noise(size, smooth_fields([2.0, 9.0], 1.0, 10), 0.125)
}

pub fn distortion(size: [u32; 2]) -> Level {
    color_noise(size, smooth_fields([1.0, 7.0], 1.3, 20), 0.057)
}

pub fn toon_noise(size: [u32; 2]) -> Level {
    /// From deviations to values. The high tail is a little long, so that a cut at 0.777 keeps 2.45%.
    const CURVE: [(f32, f32); 6] =
        [(-4.0, 0.05), (-2.0, 0.24), (0.0, 0.494), (1.53, 0.7), (1.89, 0.777), (3.6, 0.96)];
    let field = Waves::falling([5.0, 22.0], 0.9, 31).heights(size[0]);
    paint(size, |uv| {
        let z = field.at(uv).clamp(CURVE[0].0, CURVE[5].0);
        let next = CURVE.partition_point(|knot| knot.0 < z).max(1);
        let ((z0, low), (z1, high)) = (CURVE[next - 1], CURVE[next]);
        Vec3::splat(z.remap(z0, z1, low, high)).extend(1.0)
    })
}

/// Ripples that run mostly along +U, with about as much slope in each octave.
fn wind_ripples(cycles: [f32; 2], seed: u32) -> Waves {
    Waves::new(cycles, seed, |k| {
        let downwind = 0.5 + 0.5 * k.normalize().x;
        (0.15 + downwind * downwind) / k.length_squared()
            * smoothstep(1.1 * cycles[1], 0.6 * cycles[1], k.length())
    })
}

pub fn ripple_field(size: [u32; 2]) -> Level {
    let waves = wind_ripples(RIPPLE_CYCLES, 40);
    let ([u, v], [next_u, next_v]) = (waves.slopes(size[0]), waves.quadrature().slopes(size[0]));
    paint(size, |uv| 0.5 + RIPPLE_DEVIATION * Vec4::from([&u, &v, &next_u, &next_v].map(|f| f.at(uv))))
}

pub fn ripple_normal(size: [u32; 2]) -> Level {
    let [u, v] = Waves::falling([3.0, 64.0], 1.9, 50).slopes(size[0]);
    // Green points up the picture, against V.
    paint(size, |uv| (Vec3::new(-u.at(uv), v.at(uv), 5.5).normalize() * 0.5 + 0.5).extend(1.0))
}

pub fn foam(size: [u32; 2]) -> Level {
    let [warp_u, warp_v, patches] = smooth_fields([2.0, 24.0], 1.6, 60);
    let holes = [11, 29, 73].map(|cells| scattering(cells, cells as u32));
    let lace = Field::from_fn(size[0], |uv| {
        let bent = uv + 0.011 * Vec2::new(warp_u.at(uv), warp_v.at(uv));
        // Round holes, with thin walls where they press together.
        let walls = |scale: usize| {
            let Nearest { first, second } = holes[scale].nearest(bent);
            pow(first / second, 2.0) * 0.6 + first * 0.5
        };
        walls(0) + 0.55 * walls(1) + 0.3 * walls(2) + 0.08 * patches.at(uv)
    })
    .ranked();
    let [clouds] = smooth_fields([1.0, 8.0], 1.4, 70);
    paint(size, |uv| Vec3::splat(lace.at(uv)).extend(0.5 + 0.17 * clouds.at(uv)))
}

/// Follows rays of light through a rippled surface, and counts where they land.
fn focused_light(side: u32, [u, v]: &[Field; 2], bend: f32) -> Field {
    let mut light = Field { side, values: vec![0.0; (side * side) as usize] };
    let places: Vec<f32> = (0..u.side).map(|ray| (ray as f32 + 0.5) / u.side as f32).collect();
    let (rays, brightness) = (places.len(), pow(side as f32 / u.side as f32, 2.0));
    for ((us, vs), y) in u.values.chunks(rays).zip(v.values.chunks(rays)).zip(&places) {
        for ((u, v), x) in us.iter().zip(vs).zip(&places) {
            for (texel, share) in light.corners(Vec2::new(x + bend * u, y + bend * v)) {
                light.values[texel] += share * brightness;
            }
        }
    }
    light
}

pub fn caustics(size: [u32; 2]) -> Level {
    /// Blue bends most.
    const BENDS: [f32; 3] = [0.0195, 0.0205, 0.0215];
    let slopes = Waves::falling([5.0, 15.0], 3.2, 80).slopes(3 * size[0]);
    let light = parallel::flat_map(3, 1, |color| [focused_light(size[0], &slopes, BENDS[color as usize])]);
    paint(size, |uv| (CAUSTICS_MEAN * Vec3::from([0, 1, 2].map(|color| light[color].at(uv)))).extend(1.0))
}

pub fn water(size: [u32; 2]) -> Level {
    let [swell, warp_u, warp_v] = smooth_fields([2.0, 20.0], 1.7, 100);
    let dapples = scattering(9, 7);
    paint(size, |uv| {
        let Nearest { first, second } = dapples.nearest(uv + 0.014 * Vec2::new(warp_u.at(uv), warp_v.at(uv)));
        let light = 0.3 + 0.08 * swell.at(uv) + 0.25 * first + 0.3 * pow(first / second, 6.0);
        Vec3::new(0.4, 0.62, 0.76).lerp(Vec3::new(0.9, 0.98, 1.0), light).extend(1.0)
    })
}

pub fn flow(size: [u32; 2]) -> Level {
    // The slope of a stream function, turned a quarter turn, neither piles water up nor drains it.
    let [u, v] = Waves::falling([1.0, 6.0], 2.2, 110).slopes(size[0]);
    paint(size, |uv| Vec4::new(0.5 + 0.2 * v.at(uv), 0.5 - 0.2 * u.at(uv), 0.5, 1.0))
}
