//! The built-in images.

use tideforge::texture::builtin;

use super::{assert_near, mean, root_mean_square};

fn channel(name: &str, index: usize) -> Vec<f32> {
    builtin::find(name)
        .unwrap()
        .image()
        .pixels()
        .pixels()
        .map(|texel| f32::from(texel[index]) / 255.0)
        .collect()
}

fn assert_spread(values: &[f32], middle: f32, deviation: f32) {
    assert_near(mean(values.iter().copied()), middle, 0.004);
    assert_near(root_mean_square(values.iter().map(|value| value - middle)), deviation, 0.003);
}

#[test]
fn the_toon_images_have_the_spreads_that_the_usual_cutoffs_expect() {
    let noise = channel("toon_noise", 0);
    assert_spread(&noise, 0.496, 0.132);
    for (cutoff, share) in [(0.777, 0.0245), (0.7, 0.063)] {
        assert_near(mean(noise.iter().map(|&value| f32::from(value > cutoff))) / share, 1.0, 0.12);
    }
    [0, 1].into_iter().for_each(|index| assert_spread(&channel("distortion", index), 0.5, 0.057));
}

#[test]
fn patterns_tile_without_a_seam() {
    for name in [
        "noise",
        "toon_noise",
        "distortion",
        "ripple_normal",
        "ripple_field",
        "foam",
        "caustics",
        "flow",
        "water",
    ] {
        let values = channel(name, 0);
        let side = values.len().isqrt();
        for (along, across) in [(1, side), (side, 1)] {
            let step_after = |line: usize| {
                mean((0..side).map(|i| {
                    (values[line * across + i * along] - values[(line + 1) % side * across + i * along]).abs()
                }))
            };
            assert!(
                step_after(side - 1) <= 1.2 * (0..side - 1).map(step_after).fold(0.0, f32::max),
                "{name}"
            );
        }
    }
}
