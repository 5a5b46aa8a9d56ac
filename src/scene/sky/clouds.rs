//! The noise that `shaders/sky_bake.wgsl` shapes clouds from.

use std::sync::LazyLock;

use glam::{UVec3, Vec2};
use half::f16;

use crate::scene::noise::{billows, scattering, tiling};
use crate::texture::paint::{at_texels, rows, unorm};

pub const WEATHER_SIDE: u32 = 256;
pub const BILLOW_SIDE: u32 = 48;

pub static WEATHER: LazyLock<Vec<[f16; 2]>> = LazyLock::new(|| {
    let centres = scattering(11, 75);
    at_texels([WEATHER_SIDE; 2], |uv| {
        let warped = uv + 0.02 * Vec2::new(tiling(uv, [7, 7], 2, 71), tiling(uv, [7, 7], 2, 73));
        let heaps = 0.5 - centres.nearest(warped).first;
        let gathering =
            0.44 + 0.3 * heaps + 0.2 * tiling(uv, [4, 4], 2, 76) + 0.17 * tiling(uv, [17, 17], 3, 78);
        [gathering, 0.5 + 0.5 * tiling(warped, [5, 8], 5, 81)].map(f16::from_f32)
    })
});

pub static BILLOWS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let lumps = |x: u32, row: u32| {
        let point = UVec3::new(x, row % BILLOW_SIDE, row / BILLOW_SIDE).as_vec3() / BILLOW_SIDE as f32;
        unorm(0.72 * billows(point, 6, 1) + 0.42 * billows(point, 15, 2))
    };
    rows([BILLOW_SIDE, BILLOW_SIDE.pow(2)], |row| (0..BILLOW_SIDE).map(move |x| lumps(x, row)))
});
