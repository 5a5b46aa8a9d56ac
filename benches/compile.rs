//! How the time from graph to WGSL text grows on awkward shapes: `cargo bench --bench compile`.

use std::hint::black_box;
use std::time::Duration;

use serde_json::{Map, Value as Json, json};
use tideforge::codegen::FrameWork;
use tideforge::compile::{Options, compile};
use tideforge::graph::Document;
use tideforge::support::timing::median_s;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn to_wgsl(document: &Document) -> Outcome<String> {
    Ok(compile(document, &Options::default())?.shader(FrameWork::Shader).wgsl)
}

/// `count` nodes, each made by `node` from its index. The last displaces the surface, which is lit,
/// so the whole graph is differentiated too.
fn graph(count: usize, node: fn(usize) -> Json) -> Outcome<Document> {
    let mut nodes: Map<String, Json> = (1..count).map(|index| (format!("n{index}"), node(index))).collect();
    nodes.insert("uv".into(), json!({ "type": "uv" }));
    nodes.insert("n0".into(), json!({ "type": "length", "inputs": { "x": "uv" } }));
    nodes.insert("lit".into(), json!({ "type": "lambert" }));
    nodes.insert(
        "out".into(),
        json!({ "type": "output", "inputs": { "offset": format!("n{}", count - 1), "color": "lit" } }),
    );
    let bend = json!({ "nodes": {
        "x": { "type": "graph_input" },
        "sine": { "type": "sin", "inputs": { "x": "x" } },
        "y": { "type": "graph_output", "inputs": { "value": "sine" } },
    } });
    let file = json!({ "format": 1, "nodes": nodes, "subgraphs": { "bend": bend } });
    Ok(Document::parse(&file.to_string(), "generated")?)
}

fn back(index: usize, steps: usize) -> String {
    format!("n{}", index.saturating_sub(steps))
}

fn main() -> Outcome<()> {
    type Shape = (&'static str, fn(usize) -> Json);
    let shapes: [Shape; 4] = [
        ("chain", |i| json!({ "type": "sin", "inputs": { "x": back(i, 1) } })),
        ("diamonds", |i| match i % 3 {
            1 => json!({ "type": "sin", "inputs": { "x": back(i, 1) } }),
            2 => json!({ "type": "cos", "inputs": { "x": back(i, 2) } }),
            _ => json!({ "type": "multiply", "inputs": { "a": back(i, 1), "b": back(i, 2) } }),
        }),
        ("wide", |i| match i % 3 {
            1 => json!({ "type": "multiply", "inputs": { "a": "n0", "b": i } }),
            2 => json!({ "type": "sin", "inputs": { "x": back(i, 1) } }),
            _ => json!({ "type": "add", "inputs": { "a": back(i, 1), "b": back(i, 3) } }),
        }),
        (
            "subgraphs",
            |i| json!({ "type": "subgraph", "settings": { "graph": "bend" }, "inputs": { "x": back(i, 1) } }),
        ),
    ];
    for (name, node) in shapes {
        // A subgraph's nodes count towards the limit too.
        for count in [499, 4_999, 49_000, 199_000].into_iter().take(if name == "subgraphs" { 3 } else { 4 }) {
            let document = graph(count, node)?;
            let bytes = to_wgsl(&document)?.len();
            let ms = 1e3 * median_s(Duration::from_secs(1), || to_wgsl(black_box(&document)));
            let per_node = |total: f64| total / count as f64;
            println!(
                "{name:9} {count:6} nodes: {ms:8.2} ms, {:5.0} ns and {:3.0} bytes a node",
                per_node(ms * 1e6),
                per_node(bytes as f64)
            );
        }
    }
    Ok(())
}
