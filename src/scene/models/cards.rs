//! Cut-out textures of foliage, so that one card stands for a hundred leaves.
//!
//! Red scales the card's colour (0.5 leaves it alone), green and blue tilt its normal, and alpha is coverage.

use std::sync::LazyLock;

use glam::{Vec2, Vec3};

use crate::scene::noise::{Random, lerp};
use crate::texture::paint::unorm;
use crate::texture::{Image, Level};

pub const SIDE: u32 = 256;

/// Each grows up from its bottom edge (v = 1), except `Leaves`, which grows from its centre.
#[derive(Clone, Copy)]
pub enum Card {
    Leaves,
    Bough,
    /// A whole conifer, for the distance.
    Fir,
    Grass,
    /// One side of a palm frond, whose rib runs up the left edge.
    Frond,
}

struct Canvas {
    pixels: Level,
    random: Random,
}

impl Canvas {
    /// Paints a leaf, a needle or a twig: widest a third of the way along, and pointed at its tip.
    fn stroke(&mut self, from: Vec2, to: Vec2, half_width: f32, tone: f32) {
        let tilt = 0.5 + 0.4 * self.random.in_disc();
        let texel = |at: Vec2| (at * SIDE as f32).clamp(Vec2::ONE, Vec2::splat(SIDE as f32 - 2.0)).as_uvec2();
        let (min, max) = (texel(from.min(to) - half_width), texel(from.max(to) + half_width));
        let (heading, length) = (to - from).normalize_and_length();
        for (x, y) in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| (x, y))) {
            let offset = (Vec2::new(x as f32, y as f32) + 0.5) / SIDE as f32 - from;
            let along = offset.dot(heading) / length;
            let inside = half_width * 2.6 * along.sqrt() * (1.0 - along) - offset.perp_dot(heading).abs();
            let coverage = unorm(0.5 + inside * SIDE as f32);
            if (0.0..1.0).contains(&along) && coverage > 0 {
                let pixel = &mut self.pixels[(x, y)].0;
                if coverage > 127 || pixel[3] == 0 {
                    pixel[..3].copy_from_slice(
                        &Vec3::new(tone * lerp(0.9, 1.08, along), tilt.x, tilt.y).to_array().map(unorm),
                    );
                }
                pixel[3] = pixel[3].max(coverage);
            }
        }
    }

    /// A twig with needles down both sides.
    fn spray(&mut self, from: Vec2, to: Vec2, needle: f32, tone: f32) {
        let (heading, length) = (to - from).normalize_and_length();
        self.stroke(from, to, 0.3 * needle, 0.85 * tone);
        let needles = (length / 0.007) as u32;
        for index in 0..needles {
            let along = index as f32 / needles as f32;
            let turn = self.random.range(0.5, 1.0) * if index % 2 == 0 { 1.0 } else { -1.0 };
            let (root, reach) = (from.lerp(to, along), needle * (1.1 - 0.6 * along));
            self.stroke(
                root,
                root + Vec2::from_angle(turn).rotate(heading) * reach,
                0.005,
                tone * lerp(0.85, 1.15, along),
            );
        }
    }

    fn leaves(&mut self) {
        for twig in 0..34 {
            let outward = Vec2::from_angle(2.4 * twig as f32);
            let centre =
                0.5 + outward * 0.37 * (1.0 - twig as f32 / 34.0).sqrt() * self.random.range(0.75, 1.0);
            let tone = self.random.range(0.42, 0.56);
            for _ in 0..7 {
                let root = centre + 0.04 * self.random.in_disc();
                let tip = root
                    + Vec2::from_angle(self.random.range(-1.9, 1.9)).rotate(outward)
                        * self.random.range(0.06, 0.09);
                let tone = tone * self.random.range(0.88, 1.12);
                self.stroke(root, tip, 0.02, tone);
            }
        }
    }

    fn bough(&mut self) {
        for twig in 0..20 {
            let (along, side) = (twig as f32 / 21.0, if twig % 2 == 0 { 1.0 } else { -1.0 });
            let root = Vec2::new(0.5, 0.95 - 0.85 * along);
            let reach = 1.25 * (along + 0.05).sqrt() * (1.0 - along) * self.random.range(0.75, 1.05);
            let tone = lerp(0.4, 0.56, along) * self.random.range(0.92, 1.08);
            self.spray(root, root + Vec2::new(0.8 * side, -0.6) * reach, 0.04, tone);
        }
        self.spray(Vec2::new(0.5, 1.0), Vec2::new(0.5, 0.03), 0.055, 0.52);
    }

    fn fir(&mut self) {
        self.stroke(Vec2::new(0.5, 1.1), Vec2::new(0.5, 0.0), 0.025, 0.3);
        for bough in 0..150 {
            let down = 1.0 - bough as f32 / 150.0;
            let root = Vec2::new(0.5, 0.03 + 0.77 * down);
            let reach = (0.03 + 0.45 * down) * (2.4 * bough as f32).sin() * self.random.range(0.7, 1.0);
            let tone = self.random.range(0.36, 0.6);
            self.stroke(root, root + Vec2::new(reach, 0.02 + 0.12 * down), 0.008 + 0.02 * down, tone);
        }
    }

    fn frond(&mut self) {
        self.stroke(Vec2::new(0.01, 1.3), Vec2::new(0.01, 0.0), 0.03, 0.55);
        for leaflet in 0..25 {
            let along = leaflet as f32 / 25.0;
            let root = Vec2::new(0.0, 0.88 - 0.78 * along);
            let reach = (0.3 + 0.7 * (3.0 * along.powf(0.7)).sin()) * self.random.range(0.85, 1.0);
            let (sweep, tone) = (self.random.range(0.085, 0.12), self.random.range(0.45, 0.56));
            self.stroke(root, root + Vec2::new(reach, -sweep), 0.0085, tone);
        }
    }

    fn grass(&mut self) {
        for _ in 0..46 {
            let across = self.random.range(-1.0, 1.0);
            let root = Vec2::new(0.5 + 0.24 * across, 1.15);
            let lean = 0.1 * across + self.random.range(-0.16, 0.16);
            let height = self.random.range(0.4, 1.13) * (1.0 - 0.3 * across * across);
            let tone = self.random.range(0.42, 0.6);
            self.stroke(root, root + Vec2::new(lean, -height), 0.0055, tone);
        }
    }
}

/// By [`Card`].
pub static PAINTED: LazyLock<[Image; 5]> = LazyLock::new(|| {
    [Canvas::leaves, Canvas::bough, Canvas::fir, Canvas::grass, Canvas::frond].map(|paint| {
        let pixels = Level::from_pixel(SIDE, SIDE, [124, 128, 128, 0].into());
        let mut canvas = Canvas { pixels, random: Random(1) };
        paint(&mut canvas);
        Image::new(canvas.pixels, false)
    })
});
