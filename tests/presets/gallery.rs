//! Each preset against a small reference picture. `tests/presets/redraw` draws those again.

use std::path::Path;

use tideforge::presets;
use tideforge::render::{Frame, Preview};

use super::mean;
use crate::preview::{GPU, show};

const SIZE: [u32; 2] = [160, 90];
const SECONDS: f64 = 7.0;
/// In steps of 255. Drivers filter and round differently, which moves single glints but little else.
const MOST_MEAN_ERROR: f32 = 2.0;

#[test]
fn every_preset_looks_as_it_did_and_has_no_blown_highlights() {
    let mut changed = Vec::new();
    for name in presets::names() {
        let (document, mut preview) = (presets::load(name).unwrap(), Preview::new(&GPU));
        show(&mut preview, &document);
        preview.draw(&Frame { seconds: SECONDS, samples: 4, ..Frame::new(&document, SIZE) }).unwrap();
        let picture = image::DynamicImage::from(preview.read_image().unwrap()).into_rgb8();
        let blown = mean(picture.pixels().map(|pixel| f32::from(pixel.0.iter().all(|&level| level >= 254))));
        assert!(blown < 0.002, "{blown} of {name} is pure white");

        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/presets/reference/{name}.png"));
        let reference = image::open(path).unwrap().into_rgb8();
        let error = mean(picture.iter().zip(reference.iter()).map(|(&a, &b)| f32::from(a.abs_diff(b))));
        if error > MOST_MEAN_ERROR {
            changed.push((name, error));
        }
    }
    assert!(
        changed.is_empty(),
        "{changed:?} changed. If that is meant, run tests/presets/redraw and look at the pictures"
    );
}
