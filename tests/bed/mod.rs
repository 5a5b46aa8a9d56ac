//! The bed, and the flow over it.

mod baking;
mod flow;
mod hosts;

use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value as Json, json};
use tideforge::compile::{Options, compile};
use tideforge::scene::bed::{Bed, HeightMap, StillWater};
use tideforge::surface::{Evaluator, StandInHost};

/// A square of `side_m` round the origin, with this many heights each way.
fn heights(side_m: f32, count: usize, height_m: impl Fn(Vec2) -> f32) -> HeightMap {
    let spacing_m = side_m / count as f32;
    let first = Vec2::splat(0.5 * (spacing_m - side_m));
    let at = |index: usize| first + spacing_m * Vec2::new((index % count) as f32, (index / count) as f32);
    let heights_m: Vec<f32> = (0..count * count).map(at).map(height_m).collect();
    HeightMap::new(first, Vec2::splat(spacing_m), count, &heights_m).unwrap()
}

fn under_level_water(heights: HeightMap) -> Bed {
    Bed::new(heights, StillWater::Level(0.0))
}

/// An output of the node called `it`, over a bed, on water at y = 0.
fn output(mut nodes: Json, port: &str, bed: &Bed, places: &[Vec2]) -> Vec<Vec4> {
    nodes["out"] = json!({ "type": "output" });
    let compiled =
        compile(&crate::support::graph(nodes), &Options { live: true, ..Options::default() }).unwrap();
    let node = compiled.nodes.iter().find(|node| node.id == "it").unwrap();
    let index =
        node.node_type.as_ref().unwrap().outputs.iter().position(|output| output.name == port).unwrap();
    let images = compiled.load_textures_over(bed).unwrap();
    let uvs: Vec<Vec2> = places.iter().map(|xz| xz / compiled.size_m as f32 + 0.5).collect();
    let evaluator = Evaluator::new(&compiled, node.outputs[index].values(), &images);
    let values = evaluator.at(&uvs, &compiled.parameters, 0.0, &StandInHost::new(compiled.size_m)).remove(0);
    values.into_iter().map(Vec4::from).collect()
}

fn quad([a, b, c, d]: [Vec3; 4]) -> Vec<[Vec3; 3]> {
    vec![[a, b, c], [a, c, d]]
}

/// A sheet over a rectangle of x and z.
fn sheet(min: [f32; 2], max: [f32; 2], y: impl Fn(f32, f32) -> f32) -> Vec<[Vec3; 3]> {
    let corners = [[min[0], min[1]], [min[0], max[1]], [max[0], max[1]], [max[0], min[1]]];
    quad(corners.map(|[x, z]| Vec3::new(x, y(x, z), z)))
}
