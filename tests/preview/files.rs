//! The user's own mesh and sky.

use std::path::Path;

use base64::Engine;
use glam::Vec3;
use serde_json::{Value as Json, json};
use tideforge::graph::Document;
use tideforge::render::{Frame, Preview};

use super::{GPU, SIZE, color_at, document, drawn, plain, points, rgb, show, srgb_byte};
use crate::support::assert_close;

/// A unit square with UVs and no normals, doubled in size and raised by 3 m.
fn square() -> Json {
    let positions = [[0.0_f32, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [1.0, 0.0, 1.0]];
    let uvs = positions.map(|[x, _, z]| [x, z]);
    let bytes: Vec<u8> =
        [bytemuck::cast_slice(&positions), bytemuck::cast_slice(&uvs), &[0_u8, 1, 2, 2, 1, 3]].concat();
    let uri =
        format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&bytes));
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "translation": [0, 3, 0], "children": [1] }, { "mesh": 0, "scale": [2, 2, 2] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "indices": 2 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 0, 1] },
            { "bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": "VEC2" },
            { "bufferView": 0, "byteOffset": 80, "componentType": 5121, "count": 6, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "byteLength": bytes.len(), "uri": uri }],
    })
}

fn on_mesh(folder: &Path, gltf: &str, nodes: Json) -> Document {
    std::fs::write(folder.join("water.gltf"), gltf).unwrap();
    Document { folder: folder.into(), ..document(json!({ "name": "mesh", "mesh": "water.gltf" }), nodes) }
}

#[test]
fn a_gltf_mesh_is_placed_framed_displaced_and_mapped() {
    let folder = tempfile::tempdir().unwrap();
    let nodes = json!({
        "uv": { "type": "uv" },
        "parts": { "type": "split", "inputs": { "x": "uv" } },
        "color": { "type": "vec3", "inputs": { "x": "parts.x", "y": "parts.y" } },
        "normal": { "type": "normal" },
        "lift": { "type": "multiply", "inputs": { "a": "normal", "b": 0.1 } },
        "out": { "type": "output", "inputs": { "color": "color", "offset": "lift" }, "settings": { "cull": "back" } },
    });
    let preview = drawn(&on_mesh(folder.path(), &format!("\u{feff}{}", square()), nodes), SIZE);
    let seen: Vec<Vec3> = points(&preview, SIZE).into_iter().flatten().collect();
    assert!(seen.len() > 2000 && seen.iter().all(|point| (point.y - 3.1).abs() < 1e-3));
    let color = color_at(&preview, Vec3::new(0.5, 3.1, 1.2));
    assert_close(&[color.x.into(), color.y.into()], &[srgb_byte(0.25), srgb_byte(0.6)], 3.0);
}

#[test]
fn a_buffer_file_is_found_however_its_name_is_written() {
    let (folder, mut gltf) = (tempfile::tempdir().unwrap(), square());
    let embedded = gltf["buffers"][0]["uri"].as_str().unwrap().split_once(',').unwrap().1;
    std::fs::create_dir(folder.path().join("水")).unwrap();
    let bytes = base64::prelude::BASE64_STANDARD.decode(embedded).unwrap();
    std::fs::write(folder.path().join("水/a b.bin"), bytes).unwrap();
    for uri in ["水/a b.bin", "%E6%B0%B4/a%20b.bin", "水\\a b.bin"] {
        gltf["buffers"][0]["uri"] = uri.into();
        let document = on_mesh(folder.path(), &gltf.to_string(), plain([0.0; 3], 1.0));
        let camera = Preview::new(&GPU).camera(&Frame::new(&document, SIZE)).unwrap();
        assert_eq!(camera.target, Vec3::new(1.0, 3.0, 1.0), "{uri}");
    }
}

#[test]
fn a_damaged_gltf_is_named_with_its_fault() {
    let faults = [
        ("/accessors/0/count", json!(400), "accessor 0: accessor range is out of bounds"),
        ("/accessors/0/count", json!(3), "uses vertex 3"),
        ("/accessors/0/count", json!(4_000_000_000_u64), "more than the limit"),
        ("/accessors/1/count", json!(400), "accessor 1: accessor range is out of bounds"),
        ("/accessors/1/type", json!("SCALAR"), "wrong type"),
        ("/accessors/2/componentType", json!(5126), "wrong type"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "out of bounds"),
        ("/nodes/0/children", json!([0]), "its own ancestor"),
        ("/scenes/0/nodes", json!([]), "no triangles"),
        ("/buffers/0/uri", json!("gone.bin"), "gone.bin"),
        ("/buffers/0/uri", json!("100%ff.bin"), "100%ff.bin"),
        ("/buffers/0/byteLength", json!(99), "byteLength 99"),
        ("/buffers/0/uri", json!("."), "plain file"),
        ("/asset", json!(7), "asset.version is missing"),
    ];
    let mut preview = Preview::new(&GPU);
    for (pointer, value, cause) in faults {
        let (folder, mut gltf) = (tempfile::tempdir().unwrap(), square());
        *gltf.pointer_mut(pointer).unwrap() = value;
        let document = on_mesh(folder.path(), &gltf.to_string(), plain([0.0; 3], 1.0));
        let error = preview.draw(&Frame::new(&document, SIZE)).unwrap_err().to_string();
        assert!(error.contains("water.gltf: ") && error.contains(cause), "{pointer}: {error}");
    }
}

#[test]
fn a_panorama_is_the_backdrop_the_reflection_and_the_light() {
    let folder = tempfile::tempdir().unwrap();
    // Red left of -z and green right of it, with a small sun 45 degrees up towards +x.
    let texel = |x: u32, y: u32| match (x, y) {
        (95..=96, 15..=16) => [900.0, 900.0, 900.0],
        (..64, _) => [2.0, 0.1, 0.1],
        _ => [0.1, 2.0, 0.1],
    };
    image::Rgb32FImage::from_fn(128, 64, |x, y| texel(x, y).into())
        .save(folder.path().join("sky.hdr"))
        .unwrap();
    let floaters = json!([{ "shape": "crate", "at": [0, 3], "mode": "ride", "density": 0.01 }]);
    let with = |node: &str, turn_deg: f32| {
        let scene = json!({ "name": "sea", "floaters": floaters, "sky": { "panorama": "sky.hdr", "turn_deg": turn_deg } });
        let nodes =
            json!({ "read": { "type": node }, "out": { "type": "output", "inputs": { "color": "read" } } });
        Document { folder: folder.path().into(), ..document(scene, nodes) }
    };
    for (turn_deg, redder_left) in [(0.0, true), (180.0, false)] {
        let image = drawn(&with("sky", turn_deg), SIZE).read_image().unwrap();
        for (x, y) in [(30, 5), (30, 100), (160, 5), (160, 100)] {
            assert_eq!(rgb(&image, x, y).x > rgb(&image, x, y).y, (x < 96) == redder_left, "at {x}, {y}");
        }
    }
    let preview = drawn(&with("shadow", 0.0), [384, 216]);
    assert!(
        color_at(&preview, Vec3::new(-1.0, 0.0, 3.0)).x < 60.0
            && color_at(&preview, Vec3::new(1.2, 0.0, 3.0)).x > 200.0
    );

    let mut preview = Preview::new(&GPU);
    show(&mut preview, &with("sky", 0.0));
    std::fs::write(folder.path().join("sky.hdr"), "not an image").unwrap();
    assert!(
        preview.draw(&Frame::new(&with("sky", 0.0), SIZE)).unwrap_err().to_string().contains("sky.hdr: ")
    );
}
