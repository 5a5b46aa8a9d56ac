//! What exports make of deep images, and of many.

use std::process::Command;

use serde_json::{Value as Json, json};
use tideforge::export::{Export, Target};
use tideforge::graph::Document;
use tideforge::texture::Texture;

use super::{export, read};
use crate::support::{assert_close, graph, rustc};

#[test]
fn a_deep_image_is_exported_with_every_bit() {
    let folder = tempfile::tempdir().unwrap();
    let heights = image::Rgb32FImage::from_fn(5, 3, |x, _| [0.0, 1e5 + x as f32 / 8.0, 0.0].into());
    heights.save(folder.path().join("heights.tiff")).unwrap();
    let nodes = json!({
        "map": { "type": "texture", "settings": { "image": "heights.tiff", "filter": "nearest" } },
        "up": { "type": "vec3", "inputs": { "y": "map.g" } },
        "out": { "type": "output", "inputs": { "offset": "up", "color": "map" } },
    });
    let document = Document { folder: folder.path().into(), ..graph(nodes) };
    export(&document, Target::Wgsl, &folder.path().join("water.wgsl"));
    let manifest: Json = serde_json::from_str(&read(folder.path().join("water.wgsl.manifest.json"))).unwrap();
    let bound = manifest["bindings"].as_array().unwrap().last().unwrap();
    assert_eq!([&bound["format"], &bound["sample_type"]], ["rgba32float", "unfilterable-float"]);

    // As the manual describes it: 148 bytes, and then the levels of 5x3, 2x1 and 1x1.
    let path = folder.path().join(bound["file"].as_str().unwrap());
    let bytes = std::fs::read(&path).unwrap();
    let greens: Vec<f64> = bytes[148..]
        .as_chunks()
        .0
        .iter()
        .skip(1)
        .step_by(4)
        .map(|&bytes| f32::from_le_bytes(bytes).into())
        .collect();
    assert_eq!((greens.len(), greens[14]), (18, 100_000.5));
    assert_close(&greens[17..], &[100_000.25], 0.02);
    assert_eq!(Texture::file(path, false).load().unwrap().texel(3, 2), [0.0, 100_000.375, 0.0, 1.0]);

    export(&document, Target::Rust, &folder.path().join("water.rs"));
    let main = "mod water;
        fn main() { print!(\"{}\", water::Surface::new(&Default::default(), 0.0, 0.0).height(glam::vec2(4.0, 0.0)) - 1e5); }";
    std::fs::write(folder.path().join("main.rs"), main).unwrap();
    let output = Command::new(rustc(&folder.path().join("main.rs"), &["glam"])).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "0.375");
}

/// Reads so many images, in two ways of wrapping, and two pictures of the scene.
fn many_images(count: usize) -> Document {
    let mut nodes = json!({
        "sky": { "type": "sky" },
        "shadow": { "type": "shadow" },
        "sum0": { "type": "multiply", "inputs": { "a": "sky", "b": "shadow" } },
        "out": { "type": "output", "inputs": { "color": format!("sum{count}") } },
    });
    for (index, builtin) in (0..count).zip(tideforge::texture::builtin::ALL[..8].iter().cycle()) {
        let settings = json!({ "image": format!("builtin:{}", builtin.name), "wrap": if index < 8 { "repeat" } else { "mirror" } });
        nodes[format!("image{index}")] = json!({ "type": "texture", "settings": settings });
        nodes[format!("sum{}", index + 1)] =
            json!({ "type": "add", "inputs": { "a": format!("sum{index}"), "b": format!("image{index}") } });
    }
    graph(nodes)
}

#[test]
fn samplers_are_shared_and_a_limit_on_textures_is_named() {
    let exported = |count, target: Target| Export::new(&many_images(count), &target.into()).unwrap();
    let within = exported(14, Target::Wgsl);
    // One for each way of wrapping, and the scene's.
    assert_eq!(within.text().unwrap().matches(": sampler;").count(), 3);
    assert_eq!(within.limit_warning(), None);

    let cause = "test.json: the shader reads 17 textures (15 images and 2 pictures of the scene), and WebGPU's \
                 default limits allow 16 a stage";
    assert!(exported(15, Target::Wgsl).limit_warning().unwrap().starts_with(cause));
    assert_eq!(exported(15, Target::Web).text().unwrap_err().to_string(), cause);
    assert!(exported(15, Target::Msl).limit_warning().unwrap().contains("Metal"));
    assert!(exported(15, Target::Hlsl).text().unwrap().contains("register(s3)"));
}
