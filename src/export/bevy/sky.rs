//! The graph's sky, as a cube map.

use glam::{UVec2, Vec2, Vec3};

use crate::scene::sky::atmosphere::CLEAR_SKY_SIZE;

/// Texels in the `rgb9e5ufloat` format: three 9-bit mantissas, and the exponent that they share.
pub fn rgb9e5(colors: impl IntoIterator<Item = Vec3>) -> Vec<u8> {
    let texel = |color: Vec3| {
        let exponent = (color.max_element().log2().floor() + 16.0).clamp(0.0, 31.0);
        let mantissas = (color / (exponent - 24.0).exp2()).round().min(Vec3::splat(511.0)).as_uvec3();
        mantissas.x | mantissas.y << 9 | mantissas.z << 18 | (exponent as u32) << 27
    };
    colors.into_iter().map(texel).flat_map(u32::to_le_bytes).collect()
}

/// A dome from `clear_sky` as a left-handed cube map, face by face, each with its mips down to 4 texels.
pub fn cube(dome: &[Vec3], side: u32) -> Vec<Vec3> {
    let level = |face: u32, side: u32| {
        (0..side * side).map(move |index| {
            let Vec2 { x: u, y: v } =
                (UVec2::new(index % side, index / side).as_vec2() + 0.5) / side as f32 * 2.0 - 1.0;
            let sign = 1.0 - 2.0 * (face % 2) as f32;
            let [x, y, z] =
                [[sign, -v, -sign * u], [u, sign, sign * v], [sign * u, -v, sign]][face as usize / 2];
            blurred(dome, Vec3::new(x, y, -z).normalize(), side)
        })
    };
    (0..6).flat_map(|face| (0..side.ilog2() - 1).flat_map(move |mip| level(face, side >> mip))).collect()
}

/// The preview blurs each mip from the last, which adds up to a Gaussian of a little over half a texel.
fn blurred(dome: &[Vec3], centre: Vec3, side: u32) -> Vec3 {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let ((right, up), taps) = (centre.any_orthonormal_pair(), (512 / side).max(4));
    let tap = |tap: u32| {
        let radius = 1.15 / side as f32 * (-2.0 * ((tap as f32 + 0.5) / taps as f32).ln()).sqrt();
        let aside = radius * Vec2::from_angle(GOLDEN_ANGLE * tap as f32);
        look_up(dome, (centre + aside.x * right + aside.y * up).normalize())
    };
    (0..taps).map(tap).sum::<Vec3>() / taps as f32
}

fn look_up(dome: &[Vec3], direction: Vec3) -> Vec3 {
    let size = CLEAR_SKY_SIZE;
    let uv =
        Vec2::new(direction.x.atan2(-direction.z) / std::f32::consts::TAU + 1.5, direction.y.max(0.0).sqrt());
    let point = (uv * size.as_vec2() - 0.5).max(Vec2::ZERO);
    let (corner, share) = (point.as_uvec2(), point.fract());
    let texel = |x: u32, y: u32| dome[(y.min(size.y - 1) * size.x + x % size.x) as usize];
    let row = |y: u32| texel(corner.x, y).lerp(texel(corner.x + 1, y), share.x);
    row(corner.y).lerp(row(corner.y + 1), share.y)
}
