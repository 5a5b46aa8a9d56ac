#[cfg(feature = "render")]
mod drawn;
mod formats;
mod uses;

use std::path::Path;

use image::{DynamicImage, ImageBuffer, Luma, LumaA, Rgb, Rgba};
use serde_json::json;
use tideforge::graph::Document;
use tideforge::texture::{Image, Level};

use crate::support::{assert_close, compiled, errors, graph};

fn reading(folder: &Path, image: &str, content: &str) -> Document {
    let nodes = json!({
        "pic": { "type": "texture", "settings": { "image": image, "content": content } },
        "out": { "type": "output", "inputs": { "color": "pic" } },
    });
    Document { folder: folder.to_owned(), ..graph(nodes) }
}

fn first_texel(folder: &Path, image: &str, content: &str) -> [f64; 4] {
    compiled(&reading(folder, image, content)).load_textures().unwrap()[0].texel(0, 0)
}

#[test]
fn every_kind_of_image_loads_to_the_same_values() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("图")).unwrap();
    let images: [(&str, DynamicImage); 6] = [
        ("grey.png", ImageBuffer::from_pixel(1, 1, Luma([51_u8])).into()),
        ("grey_alpha.png", ImageBuffer::from_pixel(3, 5, LumaA([51_u8, 255])).into()),
        ("deep.png", ImageBuffer::from_pixel(7, 1, Rgb([13107_u16; 3])).into()),
        ("deep_grey.png", ImageBuffer::from_pixel(2, 2, Luma([13107_u16])).into()),
        ("photo.JPG", ImageBuffer::from_pixel(9, 9, Rgb([51_u8; 3])).into()),
        ("old.tga", ImageBuffer::from_pixel(4, 4, Rgba([51_u8, 51, 51, 255])).into()),
    ];
    for (name, image) in images {
        image.save(folder.path().join("图").join(name)).unwrap();
        assert_close(
            &first_texel(folder.path(), &format!("图\\{name}"), "data"),
            &[0.2, 0.2, 0.2, 1.0],
            // An image of 16 bits is held as `f32`.
            1e-8,
        );
        // The sRGB curve at 0.2.
        assert_close(
            &first_texel(folder.path(), &format!("图/{name}"), "color"),
            &[0.033105, 0.033105, 0.033105, 1.0],
            1e-6,
        );
    }
    std::fs::rename(folder.path().join("图/photo.JPG"), folder.path().join("misnamed.png")).unwrap();
    assert_close(&first_texel(folder.path(), "misnamed.png", "data"), &[0.2, 0.2, 0.2, 1.0], 1e-9);
}

#[test]
fn a_radiance_file_keeps_its_light() {
    let folder = tempfile::tempdir().unwrap();
    image::Rgb32FImage::from_pixel(2, 2, Rgb([0.25; 3])).save(folder.path().join("light.hdr")).unwrap();
    for content in ["color", "data"] {
        assert_close(&first_texel(folder.path(), "light.hdr", content), &[0.25, 0.25, 0.25, 1.0], 0.003);
    }
}

#[test]
fn built_in_images_have_the_size_that_they_announce() {
    for builtin in &tideforge::texture::builtin::ALL {
        let image = builtin.image();
        assert_eq!(image.size(), <[u32; 2]>::from(image.pixels().dimensions()), "{}", builtin.name);
    }
}

#[test]
fn a_palette_and_its_transparency_are_applied() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compiler");
    assert_close(&first_texel(&fixtures, "palette.png", "data"), &[1.0, 0.2, 0.0, 0.4], 1e-9);
}

#[test]
fn mips_average_light_and_lose_no_edge_of_an_odd_image() {
    let smallest = |srgb: bool| {
        let image = Image::new(Level::from_fn(5, 3, |x, _| Rgba([if x == 4 { 255 } else { 0 }; 4])), srgb);
        assert_eq!(image.levels().map(Level::dimensions).collect::<Vec<_>>(), [(5, 3), (2, 1), (1, 1)]);
        image.levels().last().unwrap()[(0, 0)].0
    };
    // A fifth of full light is 51 as data, and 124 in sRGB.
    assert_eq!((smallest(false), smallest(true)), ([51; 4], [124, 124, 124, 51]));
}

#[test]
fn mips_keep_every_plain_colour_and_the_mean_of_noise() {
    for (byte, srgb) in (0..=255).flat_map(|byte| [(byte, false), (byte, true)]) {
        let image = Image::new(Level::from_pixel(7, 2, Rgba([byte; 4])), srgb);
        assert!(image.levels().all(|level| level.iter().all(|&value| value == byte)), "{byte} {srgb}");
    }
    let mut random = fastrand::Rng::with_seed(1);
    let noise = Image::new(Level::from_fn(512, 384, |_, _| Rgba([(); 4].map(|_| random.u8(..)))), false);
    let mean = |level: &Level| level.iter().map(|&value| f64::from(value)).sum::<f64>() / level.len() as f64;
    assert_close(&[mean(noise.levels().nth(3).unwrap())], &[mean(noise.pixels())], 0.03);
}

#[test]
fn an_image_past_the_limit_or_cut_short_names_its_node() {
    let folder = tempfile::tempdir().unwrap();
    image::GrayImage::new(8193, 1).save(folder.path().join("wide.png")).unwrap();
    std::fs::write(
        folder.path().join("cut.png"),
        &std::fs::read(folder.path().join("wide.png")).unwrap()[..20],
    )
    .unwrap();
    let error = |name: &str| {
        compiled(&reading(folder.path(), name, "color")).load_textures().unwrap_err().to_string()
    };
    assert!(
        error("wide.png").ends_with("wide.png: the image is 8193x1, and each side must be from 1 to 8192")
    );
    assert!(error("cut.png").starts_with("test.json: node `pic`: cannot read the image"));
}

#[test]
fn too_many_images_are_refused() {
    let texture = |index| {
        (
            format!("t{index:03}"),
            json!({ "type": "texture", "settings": { "image": format!("{index}.png") } }),
        )
    };
    let mut nodes: serde_json::Map<_, _> = (0..300).map(texture).collect();
    nodes.insert("out".into(), json!({ "type": "output" }));
    assert_eq!(
        errors(&graph(nodes.into())),
        ["test.json: node `t256`: it takes the graph past the limit of 256 images"]
    );
}
