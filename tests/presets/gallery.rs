//! Each preset against a small reference picture. `tests/presets/redraw` draws those again.

use std::path::Path;

use tideforge::graph::SceneName;
use tideforge::presets;
use tideforge::render::{Frame, Preview};

use super::mean;
use crate::preview::{GPU, show};

const SIZE: [u32; 2] = [160, 90];
const SECONDS: f64 = 7.0;
/// In steps of 255. Drivers filter and round differently, which moves single glints but little else.
const MOST_MEAN_ERROR: f32 = 2.0;

#[test]
fn the_seas_look_as_they_did() {
    compare(|scene| scene == SceneName::Sea);
}

#[test]
fn the_shores_look_as_they_did() {
    compare(|scene| scene == SceneName::Shore);
}

#[test]
fn the_other_presets_look_as_they_did() {
    compare(|scene| !matches!(scene, SceneName::Sea | SceneName::Shore));
}

/// Also looks for blown highlights.
fn compare(is_chosen: fn(SceneName) -> bool) {
    let mut changed = Vec::new();
    let all = presets::names().map(|name| (name, presets::load(name).unwrap()));
    for (name, document) in all.filter(|(_, document)| is_chosen(document.scene.name)) {
        let mut preview = Preview::new(&GPU);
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
