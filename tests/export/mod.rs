//! Exports: their files, their validity, and what they draw in other programs.

#[cfg(feature = "render")]
mod bevy;
#[cfg(feature = "render")]
mod browser;
mod files;
mod images;
#[cfg(feature = "render")]
mod pictures;
#[cfg(feature = "render")]
mod plain_wgpu;
mod reading;
pub mod shaders;
#[cfg(feature = "render")]
mod wgsl;

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use tideforge::export::{Export, Request, Target};
use tideforge::graph::Document;

/// Keywords of every language written, names that collide once cleaned up, and text that would escape.
const HOSTILE: &[&str] = &[
    "fn",
    "type",
    "Type",
    "in",
    "self",
    "a b",
    "a_b",
    "a-b",
    "3d",
    "水深",
    "_",
    "__proto__",
    "two\nlines",
    "return\r\u{2028}\u{85}",
    "*/ /*",
    "</script><script>taken=1</script>",
    "<!--",
    "ends\\",
    "\"#",
    "{{data}}",
    "#import a",
    "#{X}",
    "\u{202e}",
    "host",
    "frame",
    "main",
    "ride",
    "bevy_pbr",
    "instance",
    "gl_Position",
    "float4",
    "vertex",
    "half",
    "texture",
    "cbuffer",
    "surface_height",
    "narrow",
];
const TITLE: &str = "</title><b>水 & */ \"#\n{{script}} \\";

fn export(document: &Document, target: Target, path: &Path) -> Vec<PathBuf> {
    let written = Export::new(document, &Request::from(target)).and_then(|export| export.write(path));
    written.unwrap_or_else(|error| panic!("{target:?}: {error}"))
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{:?}: {error}", path.as_ref()))
}

/// Saves images, and gives nodes that end in `covered`. It shows the last bits of 16, floats past the range of
/// halves, and a small mip of a cut-out.
fn deep_images(folder: &Path) -> serde_json::Map<String, Json> {
    let (fine, bright, cut_out) = ("fine.png", "bright.hdr", "cut_out.png");
    let word = |x: u32, y: u32| image::Luma([(50_000 + 2 * x + y) as u16]);
    image::ImageBuffer::from_fn(21, 13, word).save(folder.join(fine)).unwrap();
    let light = |x: u32, y: u32| image::Rgb([1e5 * x as f32, 1e5 * y as f32, 3e5]);
    image::Rgb32FImage::from_fn(9, 7, light).save(folder.join(bright)).unwrap();
    let dots = |x: u32, y: u32| [[255, 40, 0, 255], [0, 0, 255, 30], [0; 4]][(x + y) as usize % 3].into();
    image::RgbaImage::from_fn(16, 16, dots).save(folder.join(cut_out)).unwrap();
    let band = [50_000.0, 50_052.0].map(|word| word / 65535.0);
    let nodes = json!({
        "fine": { "type": "texture", "inputs": { "mip": 0.5 }, "settings": { "image": fine, "content": "data" } },
        "bits": { "type": "inverse_lerp", "inputs": { "x": "fine.g", "from": band[0], "to": band[1] } },
        "rings": { "type": "polar" },
        "bright": { "type": "texture", "inputs": { "uv": "rings" }, "settings": { "image": bright, "wrap": "mirror" } },
        "dimmed": { "type": "multiply", "inputs": { "a": "bright", "b": 1e-6 } },
        "deep": { "type": "lerp", "inputs": { "a": "bits", "b": "dimmed", "t": 0.4 } },
        "cut_out": { "type": "texture", "inputs": { "mip": 2 }, "settings": { "image": cut_out, "wrap": "clamp" } },
        "covered": { "type": "lerp", "inputs": { "a": "deep", "b": "cut_out", "t": "cut_out.a" } },
    });
    nodes.as_object().unwrap().clone()
}

/// Saves `hostile.json` and its image: a flat picture in which every hostile name is a parameter that shows.
/// It also has frame work on floats and integers, a colour image of odd size read at two mips, and
/// [`deep_images`].
fn hostile_graph(folder: &Path) -> Document {
    let paint =
        |x: u32, y: u32| image::Rgba([x * 6, y * 11, 255 * (x / 3 % 2), 120 + x * 3].map(|byte| byte as u8));
    image::RgbaImage::from_fn(37, 23, paint).save(folder.join("水 it's.png")).unwrap();
    let image = |mip: u32| json!({ "type": "texture", "inputs": { "mip": mip }, "settings": { "image": "水 it's.png", "wrap": if mip == 0 { "clamp" } else { "mirror" } } });
    let mut nodes = json!({
        "uv": { "type": "uv" },
        "place": { "type": "split", "inputs": { "x": "uv" } },
        "time": { "type": "time" },
        "speed": { "type": "parameter", "inputs": { "value": 1.7 }, "settings": { "min": 0, "max": 4 } },
        "phase": { "type": "multiply", "inputs": { "a": "time", "b": "speed" } },
        "moved": { "type": "add", "inputs": { "a": "phase", "b": "place.y" } },
        "wave": { "type": "sin", "inputs": { "x": "moved" } },
        "pulse": { "type": "abs", "inputs": { "x": "wave" } },
        "cell": { "type": "vec2", "inputs": { "x": "speed", "y": -3.3 } },
        "chance": { "type": "value_noise", "inputs": { "uv": "cell" } },
        "Foam/": image(0),
        "foam": image(2),
        "images": { "type": "lerp", "inputs": { "a": "Foam/", "b": "foam", "t": "pulse" } },
        "tint": { "type": "parameter", "inputs": { "value": [0.9, 0.5, 0.2] }, "settings": { "kind": "color" } },
        "share": { "type": "multiply", "inputs": { "a": "chance", "b": 0.6 } },
        "all_images": { "type": "lerp", "inputs": { "a": "images", "b": "covered", "t": 0.5 } },
        "start": { "type": "lerp", "inputs": { "a": "all_images", "b": "tint", "t": "share" } },
        "little": { "type": "multiply", "inputs": { "a": "place.x", "b": 0.03 } },
    });
    nodes.as_object_mut().unwrap().extend(deep_images(folder));
    let mut last = "start".to_owned();
    for (index, name) in HOSTILE.iter().enumerate() {
        let value = index as f64 / HOSTILE.len() as f64;
        let value = if index % 3 == 0 { json!([value, 1.0 - value, 0.5]) } else { Json::from(value) };
        nodes[name] = json!({ "type": "parameter", "inputs": { "value": value } });
        let mixed = json!({ "type": "lerp", "inputs": { "a": last, "b": name, "t": "little" } });
        last = format!("{name} ");
        nodes[&last] = mixed;
    }
    nodes["out"] = json!({ "type": "output", "inputs": { "color": last } });
    let file = json!({ "format": 1, "title": TITLE, "description": TITLE, "scene": { "name": "flat" }, "nodes": nodes });
    std::fs::write(folder.join("hostile.json"), file.to_string()).unwrap();
    Document::load(folder.join("hostile.json")).unwrap()
}
