//! Whether an image is a colour or data, and its alpha cover or not, follows from how the graph uses it.

use glam::Vec2;
use serde_json::{Value as Json, json};
use tideforge::Surface;
use tideforge::codegen::FrameWork;
use tideforge::compile::Compiled;
use tideforge::graph::Document;
use tideforge::texture::Format;

use crate::support::{assert_close, compiled, file, wgsl};

/// The nodes and subgraphs, with `pic` for a node that reads this image.
fn with_image(
    image: impl Into<image::DynamicImage>,
    settings: Json,
    mut keys: Json,
) -> (Document, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    image.into().save(folder.path().join("pic.png")).unwrap();
    keys["nodes"]["pic"] = json!({ "type": "texture", "settings": settings });
    keys["nodes"]["pic"]["settings"]["image"] = "pic.png".into();
    (Document { folder: folder.path().into(), ..file(keys) }, folder)
}

fn bound_formats(compiled: &Compiled) -> Vec<Format> {
    let plan = compiled.shader(FrameWork::Shader).plan;
    plan.textures()
        .filter(|(bound, _)| bound.name.starts_with("pic"))
        .map(|(_, texture)| texture.format)
        .collect()
}

/// `last` feeds the output's colour.
fn shown(mut nodes: Json) -> Json {
    nodes["out"] = json!({ "type": "output", "inputs": { "color": "last" } });
    json!({ "nodes": nodes })
}

#[test]
fn an_image_is_data_where_it_gives_a_shape_or_a_flow() {
    const COLOR: Format = Format::Rgba8UnormSrgb;
    const DATA: Format = Format::Rgba8Unorm;
    let last = |kind: &str, inputs: Json| shown(json!({ "last": { "type": kind, "inputs": inputs } }));
    let through_subgraph = |inner: Json, wire: &str| {
        let mut keys = shown(json!({
            "group": { "type": "subgraph", "inputs": { "given": wire }, "settings": { "graph": "inner" } },
            "last": { "type": "normal_map", "inputs": { "rgb": "group" } },
        }));
        keys["subgraphs"] = json!({ "inner": { "nodes": inner } });
        keys
    };
    let cases: [(Json, &[Format]); 10] = [
        (last("multiply", json!({ "a": "pic", "b": 2 })), &[COLOR]),
        (last("lerp", json!({ "t": "pic.r" })), &[COLOR]),
        (last("lambert", json!({ "color": "pic" })), &[COLOR]),
        (last("normal_map", json!({ "rgb": "pic" })), &[DATA]),
        (last("normal_from_height", json!({ "height_m": "pic.g" })), &[DATA]),
        (last("lambert", json!({ "color": "pic", "normal": "pic" })), &[COLOR, DATA]),
        (
            shown(json!({
                "rg": { "type": "vec2", "inputs": { "x": "pic.r", "y": "pic.g" } },
                "flow": { "type": "flow_map", "inputs": { "velocity": "rg" } },
                "last": { "type": "gradient_noise", "inputs": { "uv": "flow.a" } },
            })),
            &[DATA],
        ),
        (
            shown(json!({
                "undone": { "type": "linear_to_srgb", "inputs": { "x": "pic" } },
                "last": { "type": "normal_map", "inputs": { "rgb": "undone" } },
            })),
            &[COLOR],
        ),
        (
            through_subgraph(
                json!({
                    "given": { "type": "graph_input", "settings": { "kind": "texture" } },
                    "read": { "type": "sample_texture", "inputs": { "texture": "given" } },
                    "result": { "type": "graph_output", "inputs": { "value": "read" } },
                }),
                "pic.texture",
            ),
            &[DATA],
        ),
        (
            through_subgraph(
                json!({
                    "given": { "type": "graph_input", "inputs": { "value": [0, 0, 0] } },
                    "bent": { "type": "normal_map", "inputs": { "rgb": "given" } },
                    "result": { "type": "graph_output", "inputs": { "value": "bent" } },
                }),
                "pic",
            ),
            &[DATA],
        ),
    ];
    for (keys, expected) in cases {
        let formats = |settings| {
            let (document, _folder) = with_image(image::RgbImage::new(2, 2), settings, keys.clone());
            wgsl(&document);
            bound_formats(&compiled(&document))
        };
        assert_eq!(formats(json!({})), expected, "{keys}");
        assert_eq!(formats(json!({ "content": "color" })), [COLOR], "{keys}");
        assert_eq!(formats(json!({ "content": "data" })), [DATA], "{keys}");
    }
}

#[test]
fn a_height_map_is_data_and_is_decoded_once() {
    let keys = json!({ "nodes": {
        "up": { "type": "vec3", "inputs": { "y": "pic.r" } },
        "bumps": { "type": "normal_from_height", "inputs": { "height_m": "pic.r" } },
        "out": { "type": "output", "inputs": { "offset": "up", "color": "bumps" } },
    } });
    // The sRGB curve at 32769/65535 is 0.214063.
    for (settings, height_m) in [(json!({}), 32769.0 / 65535.0), (json!({ "content": "color" }), 0.214063)] {
        let heights = image::ImageBuffer::from_pixel(4, 4, image::Luma([32769_u16]));
        let (document, _folder) = with_image(heights, settings, keys.clone());
        let compiled = compiled(&document);
        assert_close(&[Surface::new(&compiled).unwrap().height(Vec2::ONE, 0.0).into()], &[height_m], 1e-6);
        let images = compiled.load_textures().unwrap();
        assert!(images.iter().all(|image| std::sync::Arc::ptr_eq(image, &images[0])));
        assert_eq!(bound_formats(&compiled), [Format::R32Float]);
    }
}

#[test]
fn only_alpha_that_hides_its_colour_is_cover() {
    let output = |inputs: Json, blend: &str| json!({ "nodes": { "out": { "type": "output", "inputs": inputs, "settings": { "blend": blend } } } });
    let last = |kind: &str, inputs: Json| shown(json!({ "last": { "type": kind, "inputs": inputs } }));
    let cases = [
        (output(json!({ "color": "pic.rgba" }), "alpha"), true),
        (output(json!({ "color": "pic", "alpha": "pic.a" }), "add"), true),
        (output(json!({ "color": "pic", "clip": "pic.a" }), "opaque"), true),
        (last("lerp", json!({ "a": [0.0, 0.2, 0.3], "b": "pic", "t": "pic.a" })), true),
        (last("blend_over", json!({ "top": "pic.rgba" })), true),
        (last("multiply", json!({ "a": "pic", "b": "pic.a" })), true),
        (output(json!({ "color": "pic" }), "alpha"), false),
        (output(json!({ "color": "pic.rgba" }), "premultiplied"), false),
        (last("ggx", json!({ "color": "pic", "roughness": "pic.a" })), false),
        (last("lerp", json!({ "a": "pic", "b": 1, "t": "pic.a" })), false),
    ];
    // Opaque red, faint blue, and two clear texels that hold green.
    let texels = [[255, 0, 0, 255], [0, 0, 255, 5], [0, 255, 0, 0], [0, 255, 0, 0]];
    let picture = image::RgbaImage::from_fn(2, 2, |x, y| texels[(2 * y + x) as usize].into());
    for (keys, is_cover) in cases {
        let smallest = |content: &str| {
            let (document, _folder) =
                with_image(picture.clone(), json!({ "content": content }), keys.clone());
            compiled(&document).load_textures().unwrap()[0].levels().last().unwrap()[(0, 0)].0
        };
        // In sRGB, 255/260 is 253, 5/260 is 38, a quarter is 137 and a half is 188.
        assert_eq!(smallest("auto"), if is_cover { [253, 0, 38, 65] } else { [137, 188, 137, 65] }, "{keys}");
        assert_eq!(smallest("data"), [64, 128, 64, 65], "{keys}");
    }
}
