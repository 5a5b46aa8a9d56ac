//! Every evaluator and printed language computes what was written, at any age.

pub mod evaluators;
mod jumps;
mod noise;
mod primitives;
mod random_code;
mod time;
mod wind;

use serde_json::{Value as Json, json};
use tideforge::graph::Document;

use crate::support::graph;

const WEEK_S: f64 = 7.0 * 86_400.0;
const YEAR_S: f64 = 365.25 * 86_400.0;

/// Water whose height is the node `it`. Its nodes may read `place.x` and `place.z`, `rest.rest_xz` and `time`.
fn raised_by(mut nodes: Json) -> Document {
    nodes["rest"] = json!({ "type": "position" });
    nodes["place"] = json!({ "type": "split", "inputs": { "x": "rest.rest" } });
    nodes["time"] = json!({ "type": "time" });
    nodes["up"] = json!({ "type": "vec3", "inputs": { "y": "it" } });
    nodes["out"] = json!({ "type": "output", "inputs": { "offset": "up" } });
    graph(nodes)
}

fn code(source: &str, inputs: Json) -> Json {
    json!({ "type": "code", "settings": { "code": source }, "inputs": inputs })
}

/// Water whose height is a function of `p: vec2f`, and perhaps of `time`.
fn raised_by_code(source: &str) -> Document {
    raised_by(json!({ "it": code(source, json!({ "p": "rest.rest_xz" })) }))
}
