//! Each preset against a small reference picture. `tests/presets/redraw` draws those again.

use std::path::Path;

use image::RgbImage;
use tideforge::graph::SceneName;
use tideforge::presets;
use tideforge::render::{Frame, Preview};

use super::mean;
use crate::preview::{GPU, show};

const SIZE: [u32; 2] = [160, 90];
const SECONDS: f64 = 7.0;
/// In steps of 255. Drivers filter and round differently, which moves single glints but little else.
const MOST_MEAN_ERROR: f32 = 2.0;
/// The same for any square of [`REGION_PX`]. It lets three of its pixels go from black to white.
const MOST_REGION_ERROR: f32 = 12.0;
const REGION_PX: u32 = 8;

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

#[test]
fn a_small_wrong_patch_is_a_change_though_a_glint_is_not() {
    let reference = reference("open_ocean");
    let with_wrong_square = |side: u32| {
        let mut picture = reference.clone();
        for (x, y) in square([SIZE[0] - side, 45], side) {
            picture[(x, y)].0 = picture[(x, y)].0.map(|level| level ^ 128);
        }
        change(&picture, &reference)
    };
    assert_eq!(with_wrong_square(1), None);
    let [whole, region] = with_wrong_square(3).unwrap();
    assert!(whole < MOST_MEAN_ERROR / 10.0 && region == 128.0 * 9.0 / 64.0, "{whole}, {region}");
}

fn reference(name: &str) -> RgbImage {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/presets/reference/{name}.png"));
    image::open(path).unwrap().into_rgb8()
}

fn square([left, top]: [u32; 2], side: u32) -> impl Iterator<Item = (u32, u32)> {
    (top..top + side).flat_map(move |y| (left..left + side).map(move |x| (x, y)))
}

/// The mean error of the whole picture and of its worst region, if either is too great.
fn change(picture: &RgbImage, reference: &RgbImage) -> Option<[f32; 2]> {
    let error =
        |at| mean((0..3).map(|channel| f32::from(picture[at][channel].abs_diff(reference[at][channel]))));
    let errors = image::ImageBuffer::from_fn(SIZE[0], SIZE[1], |x, y| image::Luma([error((x, y))]));
    let corners = (0..=SIZE[1] - REGION_PX).flat_map(|y| (0..=SIZE[0] - REGION_PX).map(move |x| [x, y]));
    let worst =
        corners.map(|corner| mean(square(corner, REGION_PX).map(|at| errors[at][0]))).fold(0.0, f32::max);
    let whole = mean(errors.iter().copied());
    (whole > MOST_MEAN_ERROR || worst > MOST_REGION_ERROR).then_some([whole, worst])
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
        changed.extend(change(&picture, &reference(name)).map(|errors| (name, errors)));
    }
    assert!(
        changed.is_empty(),
        "{changed:?} changed, on the whole and at worst. If that is meant, run tests/presets/redraw and look at the pictures"
    );
}
