use glam::Vec2;
use serde_json::{Value as Json, json};
use tideforge::compile::{Options, compile};
use tideforge::ir::{Builder, Expr, Input, Value};
use tideforge::surface::{Evaluator, StandInHost};

use crate::support::{compiled, evaluate, graph};

/// The first output of each named node at the centres of a 4x2 picture's pixels.
fn pictures(mut nodes: Json, names: &[&str]) -> Vec<Vec<[f32; 4]>> {
    nodes["out"]["type"] = "output".into();
    let compiled = compile(&graph(nodes), &Options { live: true, ..Options::default() }).unwrap();
    let value =
        |name: &&str| compiled.nodes.iter().find(|node| node.id == *name).unwrap().outputs[0].values()[0];
    let values: Vec<Value> = names.iter().map(value).collect();
    let evaluator = Evaluator::new(&compiled, &values, &compiled.load_textures().unwrap());
    evaluator.grid(4, 2, &compiled.parameters, 1.5, &StandInHost::new(compiled.size_m))
}

#[test]
fn nodes_are_evaluated_as_at_a_pixel_of_the_displaced_surface() {
    let nodes = json!({
        "uv": { "type": "uv" }, "time": { "type": "time" }, "position": { "type": "position" },
        "fade": { "type": "depth_fade", "inputs": { "distance_m": 10 } },
        "out": { "inputs": { "offset": [0, 0.25, 1] } },
    });
    let [uv, time, position, fade] = &pictures(nodes, &["uv", "time", "position", "fade"])[..] else {
        panic!()
    };
    assert_eq!((uv[1], uv[7], time[5]), ([0.375, 0.25, 0.0, 0.0], [0.875, 0.75, 0.0, 0.0], [1.5; 4]));
    assert_eq!(position[0], [-7.5, 0.25, -4.0, 0.0]);
    assert!(
        fade[..4].is_sorted_by(|left, right| left[0] < right[0]),
        "the bed deepens to the right: {fade:?}"
    );
}

#[test]
fn textures_are_filtered_and_wrapped_as_hardware_does() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("two.png");
    image::GrayImage::from_raw(2, 1, vec![0, 255]).unwrap().save(&path).unwrap();
    for (wrap, filter, expected) in [
        ("repeat", "smooth", [0.25, 0.25, 0.75, 0.75]),
        ("clamp", "smooth", [1.0; 4]),
        ("mirror", "smooth", [1.0, 0.75, 0.25, 0.0]),
        ("repeat", "nearest", [0.0, 0.0, 1.0, 1.0]),
    ] {
        let nodes = json!({
            "uv": { "type": "uv" }, "beyond": { "type": "add", "inputs": { "a": "uv", "b": 1 } },
            "image": { "type": "texture", "inputs": { "uv": "beyond" },
                       "settings": { "image": path, "content": "data", "wrap": wrap, "filter": filter } },
        });
        let reds: Vec<f32> = pictures(nodes, &["image"])[0][..4].iter().map(|texel| texel[0]).collect();
        assert_eq!(reds, expected, "{wrap} {filter}");
    }
}

#[test]
fn the_vector_kernels_match_their_definitions_over_their_whole_range() {
    type Kernel = fn(Expr) -> Expr;
    let kernels: [(&str, Kernel, f32); 9] = [
        ("sin", |x| x.sin(), 4.0),
        ("cos", |x| x.cos(), 4.0),
        ("exp", |x| x.exp(), 6.0),
        ("ln", |x| x.ln(), 1e6),
        ("floor", |x| x.floor(), 1e9),
        ("round", |x| (x.floor() * 0.5).round(), 20.0),
        ("high bits", |x| (x.floor().to_uint() >> 12_u32).to_float(), 4e9),
        ("low bits", |x| (x.floor().to_uint() & 0xfffff_u32).to_float(), 3e6),
        ("tests", |x| (x.lt(1.0) & x.ge(-2.0)).select(x, 7.0), 4.0),
    ];
    for (name, kernel, reach) in kernels {
        let mut compiled = compiled(&graph(json!({ "out": { "type": "output" } })));
        let builder = Builder::from(compiled.program);
        let value = kernel(builder.input(Input::RestPosition).x()).value;
        compiled.program = builder.finish();
        let uvs: Vec<Vec2> = (0..=512).map(|step| Vec2::splat(step as f32 / 512.0)).collect();
        let stand_in = StandInHost::new((2.0 * reach).into());
        let results = Evaluator::new(&compiled, &[value], &[]).at(&uvs, &compiled.parameters, 0.0, &stand_in);
        for (uv, result) in uvs.iter().zip(&results[0]) {
            let x = (uv.x - 0.5) * 2.0 * reach;
            let expected = evaluate(&compiled, value, [x.into(), 0.0], 0.0)[0] as f32;
            let tolerance = if name.len() == 3 { 1e-6 * expected.abs().max(1.0) } else { 0.0 };
            assert!(
                (result[0] - expected).abs() <= tolerance,
                "{name}({x}) is {}, not {expected}",
                result[0]
            );
        }
    }
}
