//! Images as the preview draws them.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::path::Path;

use glam::{Vec2, Vec3};
use image::{DynamicImage, ImageBuffer, Luma, Rgb, Rgb32FImage, RgbImage, Rgba32FImage, RgbaImage};
use serde_json::{Value as Json, json};
use tideforge::graph::Document;
use tideforge::render::{Frame, Preview};

use crate::preview::{GPU, document, drawn};
use crate::support::assert_close;

const SIDE: u32 = 64;

/// The floats of `last`, in the flat scene. The nodes may read the image as `name`.
fn flat(name: &str, image: impl Into<DynamicImage>, mut nodes: Json) -> Rgba32FImage {
    let folder = tempfile::tempdir().unwrap();
    image.into().save(folder.path().join(name)).unwrap();
    nodes["out"] = json!({ "type": "output", "inputs": { "color": "last" } });
    let document = Document { folder: folder.path().into(), ..document(json!({ "name": "flat" }), nodes) };
    drawn(&document, [SIDE; 2]).read_flat().unwrap()
}

fn texture(name: &str, inputs: Json) -> Json {
    json!({ "type": "texture", "inputs": inputs, "settings": { "image": name } })
}

fn rgb(picture: &Rgba32FImage, x: u32, y: u32) -> Vec3 {
    Vec3::from_slice(&picture[(x, y)].0)
}

#[test]
fn sixteen_bits_and_floats_reach_the_pixel_whole() {
    let word = |x: u32, y: u32| 60_000 + x + 64 * y;
    let mut read = texture("fine.png", json!({}));
    read["settings"]["content"] = "data".into();
    let fine = ImageBuffer::from_fn(SIDE, SIDE, |x, y| Luma([word(x, y) as u16]));
    for (x, y, pixel) in flat("fine.png", fine, json!({ "last": read })).enumerate_pixels() {
        assert_close(&[f64::from(pixel[2]) * 65535.0], &[word(x, y).into()], 0.05);
    }
    let light = Rgb32FImage::from_pixel(3, 5, Rgb([-7.25, 1e6, 1.0001]));
    let picture = flat("light.tiff", light, json!({ "last": texture("light.tiff", json!({})) }));
    assert!((rgb(&picture, 9, 40) / Vec3::new(-7.25, 1e6, 1.0001)).abs_diff_eq(Vec3::ONE, 1e-6));
}

#[test]
fn the_shader_filters_floats_as_the_gpu_filters_bytes() {
    let mut random = fastrand::Rng::with_seed(3);
    let bytes = DynamicImage::from(RgbImage::from_fn(12, 10, |_, _| Rgb([(); 3].map(|()| random.u8(..)))));
    let reads = [
        ("repeat", "smooth", json!({})),
        ("mirror", "nearest", json!({})),
        ("clamp", "smooth", json!({ "mip": 1.5 })),
    ];
    for (wrap, filter, mut inputs) in reads {
        inputs["uv"] = "wide".into();
        let nodes = json!({
            "wide": { "type": "uv_transform", "inputs": { "tiling": [3.1, 2.9], "offset": [-1.013, -1.017] } },
            "last": { "type": "texture", "inputs": inputs,
                      "settings": { "image": "a.png", "content": "data", "wrap": wrap, "filter": filter } },
        });
        let [shallow, deep] =
            [bytes.clone(), bytes.to_rgb16().into()].map(|image| flat("a.png", image, nodes.clone()));
        let worst = shallow.iter().zip(deep.iter()).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(worst < 3.0 / 255.0, "{wrap}: {worst}");
    }
    // Far away, a checker is grey.
    let checker = ImageBuffer::from_fn(32, 32, |x, y| Luma([if (x + y) % 2 == 0 { u16::MAX } else { 0 }]));
    let far = json!({ "type": "uv_transform", "inputs": { "tiling": [9.3, 31.7] } });
    let picture =
        flat("a.png", checker, json!({ "far": far, "last": texture("a.png", json!({ "uv": "far" })) }));
    assert!(picture.pixels().all(|pixel| (pixel[0] - 0.5).abs() < 1e-3));
}

#[test]
fn uvs_that_jump_leave_no_seam() {
    // White at its edges and dark on the whole, so that a seam is a dark line.
    let is_edge = |at: u32| !(8..24).contains(&at);
    let picture = RgbImage::from_fn(32, 32, |x, y| Rgb([if is_edge(x) || is_edge(y) { 255 } else { 0 }; 3]));
    let code = |body: &str| json!({ "type": "code", "settings": { "code": format!("fn f(uv: vec2f) -> vec2f {{ return {body}; }}") } });
    let jumps = [
        json!({ "type": "polar", "inputs": { "center": [1.3, 0.52], "tiling": [0.3, 1] } }),
        json!({ "type": "fract", "inputs": { "x": "shifted" } }),
        json!({ "type": "modulo", "inputs": { "a": "shifted", "b": 1 } }),
        json!({ "type": "pixelate", "inputs": { "cells": [3, 3] } }),
        json!({ "type": "add", "inputs": { "a": "shifted", "b": "by_tile.r" } }),
        code("select(uv, uv + 5.0, uv.x + uv.y > 0.93)"),
        code("uv + fract(sin(floor(uv * 2.7)) * 9.0)"),
    ];
    for jump in jumps {
        let [automatic, sharp] = [json!({ "uv": "jump" }), json!({ "uv": "jump", "mip": 0 })].map(|inputs| {
            let shifted = json!({ "type": "uv_transform", "inputs": { "offset": [0.487, 0.33] } });
            let nodes = json!({
                "shifted": shifted,
                "tile": { "type": "floor", "inputs": { "x": "shifted" } },
                "tile_uv": { "type": "multiply", "inputs": { "a": "tile", "b": 0.37 } },
                "by_tile": texture("builtin:ramp", json!({ "uv": "tile_uv" })),
                "jump": jump,
                "last": texture("a.png", inputs),
            });
            flat("a.png", picture.clone(), nodes)
        });
        assert!(automatic.iter().zip(sharp.iter()).all(|(a, b)| (a - b).abs() < 0.01), "{jump}");
    }
}

#[test]
fn a_scrolling_flipbook_is_as_sharp_after_a_year() {
    let nodes = json!({
        "moving": { "type": "panner", "inputs": { "speed": [0.25, 0.5] } },
        "book": { "type": "flipbook", "inputs": { "uv": "moving", "columns": 2, "rows": 2 } },
        "last": texture("builtin:noise", json!({ "uv": "book" })),
        "out": { "type": "output", "inputs": { "color": "last" } },
    });
    let document = document(json!({ "name": "flat" }), nodes);
    let mut preview = drawn(&document, [SIDE; 2]);
    let [first, later] = [1.3, 31_536_001.3].map(|seconds| {
        preview.draw(&Frame { seconds, ..Frame::new(&document, [SIDE; 2]) }).unwrap();
        preview.read_flat().unwrap()
    });
    assert!(first.iter().zip(later.iter()).all(|(a, b)| (a - b).abs() < 0.005));
}

#[test]
fn patterns_have_no_seam_where_uvs_jump() {
    for kind in ["stripes", "fractal_noise"] {
        // The same UVs but for a jump of 64, between two pixels of a quad.
        let [jumped, shifted] = ["select(0.0, 64.0, uv.x > 33.0 / 64.0)", "64.0"].map(|shift| {
            let code = format!("fn f(uv: vec2f) -> vec2f {{ return uv * 0.3 + {shift}; }}");
            let nodes = json!({
                "uvs": { "type": "code", "settings": { "code": code } },
                "last": { "type": kind, "inputs": { "uv": "uvs" } },
            });
            flat("unused.png", RgbImage::new(1, 1), nodes)
        });
        assert!((0..SIDE).all(|y| (jumped[(33, y)][0] - shifted[(33, y)][0]).abs() < 0.02), "{kind}");
    }
}

#[test]
fn a_cut_out_has_no_dark_fringe_near_or_far() {
    let dots = RgbaImage::from_fn(16, 16, |x, y| [if x % 8 < 3 && y % 8 < 3 { 255 } else { 0 }; 4].into());
    for (tiling, image) in [
        (0.7, DynamicImage::from(dots.clone())),
        (9.0, dots.clone().into()),
        (9.0, DynamicImage::from(dots).to_rgba16().into()),
    ] {
        let nodes = json!({
            "tiled": { "type": "uv_transform", "inputs": { "tiling": tiling } },
            "dots": texture("a.png", json!({ "uv": "tiled" })),
            "last": { "type": "lerp", "inputs": { "a": 1, "b": "dots", "t": "dots.a" } },
        });
        assert!(flat("a.png", image, nodes).iter().all(|&value| value > 0.99));
    }
}

#[test]
fn a_flipbook_shows_one_frame_at_any_uv_and_size() {
    let sheet = RgbImage::from_fn(32, 16, |x, y| {
        Rgb(if x / 8 == 2 && y / 8 == 1 { [255, 0, 0] } else { [0, 255, 255] })
    });
    for tiling in [0.9, 3.3, 17.0, 300.0] {
        let nodes = json!({
            "tiled": { "type": "uv_transform", "inputs": { "tiling": tiling, "offset": -0.4 } },
            "book": { "type": "flipbook", "inputs": { "uv": "tiled", "columns": 4, "rows": 2, "frame": 6 } },
            "last": texture("a.png", json!({ "uv": "book" })),
        });
        let picture = flat("a.png", sheet.clone(), nodes);
        assert!(picture.pixels().all(|pixel| pixel[0] > 0.97 && pixel[1] < 0.03), "{tiling}");
    }
}

/// A normal map that leans 0.48 to its right and 0.36 up.
fn leaning() -> Rgb32FImage {
    Rgb32FImage::from_pixel(2, 2, Rgb([0.74, 0.68, 0.9]))
}

#[test]
fn a_normal_map_turns_with_its_uvs() {
    // With the x and z of the picture's right and of its top.
    let cases = [
        (json!({ "type": "uv_transform", "inputs": { "tiling": [5, 0.5] } }), Vec2::X, Vec2::NEG_Y),
        (json!({ "type": "world_uv", "inputs": { "angle": PI } }), Vec2::NEG_X, Vec2::Y),
        (json!({ "type": "uv_rotate", "inputs": { "angle": FRAC_PI_2 } }), Vec2::NEG_Y, Vec2::NEG_X),
        (json!({ "type": "uv_flip", "settings": { "axis": "u" } }), Vec2::NEG_X, Vec2::NEG_Y),
        (json!({ "type": "uv_flip" }), Vec2::X, Vec2::Y),
        (json!({ "type": "pixelate", "inputs": { "cells": [7, 7] } }), Vec2::X, Vec2::NEG_Y),
        (json!({ "type": "noise_flow", "inputs": { "strength": [3, 3] } }), Vec2::X, Vec2::NEG_Y),
        // From far to the north, outwards is south and clockwise is west.
        (json!({ "type": "polar", "inputs": { "center": [0.5, -400] } }), Vec2::Y, Vec2::X),
    ];
    for (uvs, right, top) in cases {
        let nodes = json!({
            "uvs": uvs,
            "map": texture("a.tiff", json!({ "uv": "uvs" })),
            "last": { "type": "normal_map", "inputs": { "rgb": "map" } },
        });
        let (normal, lean) = (rgb(&flat("a.tiff", leaning(), nodes), 20, 41), 0.48 * right + 0.36 * top);
        assert!(normal.abs_diff_eq(Vec3::new(lean.x, 0.8, lean.y), 0.002), "{uvs}: {normal}");
    }
}

#[test]
fn blended_normal_maps_each_turn_with_their_own_uvs() {
    let nodes = json!({
        "turned": { "type": "world_uv", "inputs": { "angle": PI } },
        "mask": { "type": "texture", "inputs": { "uv": "turned" }, "settings": { "image": "builtin:white" } },
        "share": { "type": "multiply", "inputs": { "a": "mask.r", "b": 0.25 } },
        "a": texture("a.tiff", json!({})),
        "b": texture("a.tiff", json!({ "uv": "turned" })),
        "both": { "type": "lerp", "inputs": { "a": "a", "b": "b", "t": "share" } },
        "last": { "type": "normal_map", "inputs": { "rgb": "both" }, "settings": { "green": "down" } },
    });
    let normal = rgb(&flat("a.tiff", leaning(), nodes), 20, 41);
    assert!(normal.abs_diff_eq(Vec3::new(0.24, 0.8, 0.18).normalize(), 0.002), "{normal}");
}

#[test]
fn waves_do_not_turn_a_normal_map_that_is_fixed_in_the_world() {
    let folder = tempfile::tempdir().unwrap();
    leaning().save(folder.path().join("a.tiff")).unwrap();
    let nodes = json!({
        "place": { "type": "position" },
        "parts": { "type": "split", "inputs": { "x": "place.rest" } },
        "shear": { "type": "vec3", "inputs": { "z": "parts.x" } },
        "xz": { "type": "swizzle", "inputs": { "x": "place" }, "settings": { "pick": "xz" } },
        "map": texture("a.tiff", json!({ "uv": "xz" })),
        "last": { "type": "normal_map", "inputs": { "rgb": "map" } },
        "out": { "type": "output", "inputs": { "offset": "shear", "color": "last" } },
    });
    let document = Document { folder: folder.path().into(), ..document(json!({ "name": "flat" }), nodes) };
    let normal = rgb(&drawn(&document, [4, 4]).read_flat().unwrap(), 1, 2);
    assert!(normal.abs_diff_eq(Vec3::new(0.48, 0.8, -0.36), 0.002), "{normal}");
}

#[test]
fn a_normal_map_of_two_channels_is_given_its_third() {
    let folder = super::formats::files();
    let nodes = json!({
        "map": texture("bc5.dds", json!({})),
        "last": { "type": "normal_map", "inputs": { "rgb": "map" } },
        "out": { "type": "output", "inputs": { "color": "last" } },
    });
    let document = Document { folder: folder.clone(), ..document(json!({ "name": "flat" }), nodes) };
    let normal = rgb(&drawn(&document, [8, 4]).read_flat().unwrap(), 5, 2);
    let [x, y, _] = image::open(folder.join("bc5.png")).unwrap().into_rgb8()[(5, 2)]
        .0
        .map(|byte| f32::from(byte) / 127.5 - 1.0);
    assert!(normal.abs_diff_eq(Vec3::new(x, (1.0 - x * x - y * y).sqrt(), -y), 0.02), "{normal}");
}

#[test]
fn bumps_are_right_on_a_mesh_whose_uvs_are_sheared_and_mirrored() {
    use tideforge::compile::{Geometry, Options, compile};
    use tideforge::ir::{Input, SceneRead};
    use tideforge::surface::{Evaluator, HostInputs, StandInHost};

    struct Sheared(StandInHost);
    impl HostInputs for Sheared {
        fn input(&self, input: Input, uv: Vec2) -> glam::Vec4 {
            match input {
                Input::PositionPerU => glam::Vec4::new(0.0, 0.0, 2.0, 0.0),
                Input::PositionPerV => glam::Vec4::new(3.0, 0.0, 4.0, 0.0),
                _ => self.0.input(input, uv),
            }
        }
        fn read(&self, read: SceneRead, operands: glam::Vec4) -> glam::Vec4 {
            self.0.read(read, operands)
        }
    }
    let folder = tempfile::tempdir().unwrap();
    leaning().save(folder.path().join("a.tiff")).unwrap();
    for last in ["bumps", "mapped"] {
        let nodes = json!({
            "place": { "type": "position" },
            "ramp": { "type": "dot", "inputs": { "a": "place.rest_xz", "b": [-0.6, 0.45] } },
            "bumps": { "type": "normal_from_height", "inputs": { "height_m": "ramp" } },
            "uvs": { "type": "world_uv" },
            "map": texture("a.tiff", json!({ "uv": "uvs" })),
            "mapped": { "type": "normal_map", "inputs": { "rgb": "map" } },
            "out": { "type": "output", "inputs": { "color": last } },
        });
        let document = Document { folder: folder.path().into(), ..crate::support::graph(nodes) };
        let compiled =
            compile(&document, &Options { geometry: Geometry::Mesh, ..Options::default() }).unwrap();
        let evaluator = Evaluator::new(&compiled, &[compiled.color], &compiled.load_textures().unwrap());
        let values =
            evaluator.at(&[Vec2::splat(0.3)], &compiled.parameters, 0.0, &Sheared(StandInHost::new(20.0)));
        let normal = Vec3::from_slice(&values[0][0]);
        assert!(normal.abs_diff_eq(Vec3::new(0.48, 0.8, -0.36), 1e-4), "{last}: {normal}");
    }
}

#[test]
fn a_panorama_is_turned_before_its_shape_is_checked_and_may_be_deep() {
    let folder = tempfile::tempdir().unwrap();
    let sky = |path: &Path| {
        let scene = json!({ "name": "sea", "floaters": [], "sky": { "panorama": path } });
        let document = document(scene, json!({ "out": { "type": "output" } }));
        let mut preview = Preview::new(&GPU);
        preview.draw(&Frame::new(&document, [32, 16])).unwrap();
        preview.read_image().unwrap()[(16, 0)].0.map(f64::from)
    };
    sky(&super::formats::files().join("panorama_exif6.jpg"));
    // The sRGB curve at 0.2, 0.4 and 0.8.
    let light = Rgb32FImage::from_pixel(8, 4, Rgb([0.033105, 0.132868, 0.603827]));
    let bytes = DynamicImage::from(RgbImage::from_pixel(8, 4, Rgb([51, 102, 204])));
    let files = [("a.webp", bytes.clone()), ("a.png", bytes.to_rgb16().into()), ("a.tiff", light.into())];
    let [bytes, words, floats] = files.map(|(name, image)| {
        image.save(folder.path().join(name)).unwrap();
        sky(&folder.path().join(name))
    });
    assert!(bytes[2] > bytes[0] + 50.0);
    assert_close(&[words, floats].concat(), &[bytes, bytes].concat(), 1.0);
}

#[test]
fn a_deep_height_map_gives_the_same_smooth_surface_on_both_processors() {
    let folder = tempfile::tempdir().unwrap();
    let wave = |x: u32, _| Luma([(32767.5 * (1.0 + (TAU * (x as f32 + 0.5) / 1024.0).sin())).round() as u16]);
    ImageBuffer::from_fn(1024, 2, wave).save(folder.path().join("a.png")).unwrap();
    let nodes = json!({
        "map": texture("a.png", json!({})),
        "up": { "type": "vec3", "inputs": { "y": "map.r" } },
        "out": { "type": "output", "inputs": { "offset": "up" } },
    });
    let compiled =
        crate::support::compiled(&Document { folder: folder.path().into(), ..crate::support::graph(nodes) });
    let places: Vec<Vec2> = (0..200).map(|step| Vec2::new(0.0937 * step as f32 - 9.0, 1.0)).collect();
    let probe =
        tideforge::render::Probe::new(&GPU, &compiled, tideforge::codegen::FrameWork::Shader).unwrap();
    let surface = tideforge::Surface::new(&compiled).unwrap();
    for (&xz, on_gpu) in places.iter().zip(probe.points(&places, 0.0).unwrap()) {
        let (sine, cosine) = (TAU * (xz.x / 20.0 + 0.5)).sin_cos();
        for point in [on_gpu, surface.at(xz, 0.0)] {
            assert!((point.position.y - 0.5 - 0.5 * sine).abs() < 2e-5, "{xz}");
            assert!((point.normal.x / point.normal.y + cosine * PI / 20.0).abs() < 1e-3, "{xz}");
        }
    }
}
