//! The preview, judged by its pixels and depths.

mod code;
mod command;
mod coverage;
pub mod faces;
mod files;
mod flat;
mod floaters;
mod gltf;
pub mod levels;
mod live;
mod passes;
mod scenes;
mod timing;

use std::sync::LazyLock;

use glam::{Vec2, Vec3};
use image::RgbaImage;
use serde_json::{Value as Json, json};
use tideforge::compile::{Compiled, Options, compile};
use tideforge::graph::Document;
use tideforge::render::{Frame, Gpu, Preview};

use crate::support::file;

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap_or_else(|error| panic!("{error}")));

const SIZE: [u32; 2] = [192, 108];

pub fn document(scene: Json, nodes: Json) -> Document {
    file(json!({ "scene": scene, "nodes": nodes }))
}

/// Nodes for still, unlit water.
fn plain(color: [f64; 3], alpha: f64) -> Json {
    json!({ "out": { "type": "output", "inputs": { "color": color, "alpha": alpha } } })
}

fn for_scene(document: &Document) -> Compiled {
    let options = Options { geometry: document.scene.name.geometry(), ..Options::default() };
    compile(document, &options).unwrap_or_else(|errors| panic!("{errors}"))
}

pub fn show(preview: &mut Preview, document: &Document) {
    let compiled = for_scene(document);
    preview.set_water(compiled.load_textures().unwrap(), compiled).unwrap();
}

/// A preview that has drawn the document.
pub fn drawn(document: &Document, size: [u32; 2]) -> Preview {
    let mut preview = Preview::new(&GPU);
    show(&mut preview, document);
    preview.draw(&Frame::new(document, size)).unwrap();
    preview
}

fn picture(document: &Document) -> RgbaImage {
    drawn(document, SIZE).read_image().unwrap()
}

/// The colour where a world point is drawn.
pub fn color_at(preview: &Preview, point: Vec3) -> Vec3 {
    let image = preview.read_image().unwrap();
    let pixel = preview.view().unwrap().project(point).unwrap()
        * Vec2::new(image.width() as f32, image.height() as f32);
    rgb(&image, pixel.x as u32, pixel.y as u32)
}

pub fn rgb(image: &RgbaImage, x: u32, y: u32) -> Vec3 {
    Vec3::from_slice(&image[(x, y)].0.map(f32::from))
}

fn mean(image: &RgbaImage, rows: std::ops::Range<u32>) -> Vec3 {
    let count = (rows.len() as u32 * image.width()) as f32;
    rows.flat_map(|y| (0..image.width()).map(move |x| rgb(image, x, y))).sum::<Vec3>() / count
}

/// The point that each pixel shows, or `None` for the sky.
pub fn points(preview: &Preview, [width, height]: [u32; 2]) -> Vec<Option<Vec3>> {
    let point = |(depth, index): (f32, u32)| {
        let uv = (Vec2::new((index % width) as f32, (index / width) as f32) + 0.5)
            / Vec2::new(width as f32, height as f32);
        (depth > 0.0).then(|| preview.view().unwrap().unproject(uv, depth))
    };
    preview.read_depth().unwrap().into_iter().zip(0..).map(point).collect()
}

/// By IEC 61966-2-1.
pub fn srgb_byte(linear: f64) -> f64 {
    255.0 * if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
