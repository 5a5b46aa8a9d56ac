//! Two pictures, pixel by pixel.

use std::path::Path;

use image::{Rgba32FImage, RgbaImage};

use crate::preview::srgb_byte;

const REGION_PX: u32 = 8;

/// Mean differences of red, green and blue, out of 255.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub whole: f32,
    /// That of the worst square of [`REGION_PX`].
    pub worst_region: f32,
}

impl Difference {
    pub fn between(a: &RgbaImage, b: &RgbaImage) -> Self {
        assert_eq!(a.dimensions(), b.dimensions());
        let mean = |left: u32, top: u32, width: u32, height: u32| {
            let pixels = (top..top + height).flat_map(|y| (left..left + width).map(move |x| (x, y)));
            let channels = pixels.flat_map(|at| (0..3).map(move |i| u32::from(a[at][i].abs_diff(b[at][i]))));
            channels.sum::<u32>() as f32 / (3 * width * height) as f32
        };
        let starts =
            |side: u32| (0..side - REGION_PX).step_by(REGION_PX as usize / 2).chain([side - REGION_PX]);
        let corners = starts(a.height()).flat_map(|y| starts(a.width()).map(move |x| (x, y)));
        Self {
            whole: mean(0, 0, a.width(), a.height()),
            worst_region: corners.map(|(x, y)| mean(x, y, REGION_PX, REGION_PX)).fold(0.0, f32::max),
        }
    }

    pub fn is_within(self, most: Self) -> bool {
        self.whole <= most.whole && self.worst_region <= most.worst_region
    }
}

/// Keeps both pictures under `target/tmp`, as `NAME.png` and `NAME_expected.png`.
#[track_caller]
pub fn assert_alike(name: &str, found: &RgbaImage, expected: &RgbaImage, most: Difference) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    found.save(folder.join(format!("{name}.png"))).unwrap();
    expected.save(folder.join(format!("{name}_expected.png"))).unwrap();
    let difference = Difference::between(found, expected);
    println!("{name}: {difference:?}");
    assert!(difference.is_within(most), "{name}: {difference:?} is past {most:?}; see {folder:?}");
}

/// Linear light as opaque sRGB, clipped at white.
pub fn encoded(linear: &Rgba32FImage) -> RgbaImage {
    RgbaImage::from_fn(linear.width(), linear.height(), |x, y| {
        let [r, g, b, _] = linear[(x, y)].0.map(|value| srgb_byte(value.into()).round() as u8);
        [r, g, b, 255].into()
    })
}
