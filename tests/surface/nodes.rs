//! Every node that may feed `offset`: the CPU against `f64` and the GPU, and its derivatives against
//! finite differences. A new node joins by being in the library.

use glam::{DVec2, DVec3, Vec2};
use rayon::prelude::*;
use serde_json::{Value as Json, json};
use tideforge::codegen::FrameWork;
use tideforge::compile::{Compiled, Options, compile};
use tideforge::nodes::{Category, Fallback, NodeType, PortKind, Signal, library};
use tideforge::render::{Gpu, Probe};
use tideforge::{Surface, SurfacePoint};

use super::reference::Reference;
use super::seas::{WEEK_S, scattered};
use crate::support::{graph, variations};

const POINTS: usize = 24;
/// What `f32` can make of a position 50 m out. It only counts on a wall, as beside a reciprocal's pole.
const ROUNDING_M: f64 = 1e-5;

/// `wobble2` to `wobble4`, that wide, and `each` of four numbers. All vary smoothly with place and time.
fn wobbles() -> Json {
    json!({
        "uv": { "type": "uv" }, "time": { "type": "time" },
        "place": { "type": "split", "inputs": { "x": "uv" } },
        "along_u": { "type": "multiply", "inputs": { "a": "place.x", "b": [2.1, -1.3, 0.7, 1.7] } },
        "along_v": { "type": "multiply", "inputs": { "a": "place.y", "b": [0.9, 1.9, -2.3, 1.1] } },
        "drift": { "type": "multiply", "inputs": { "a": "time", "b": [0.3, 0.5, 0.2, -0.4] } },
        "across": { "type": "add", "inputs": { "a": "along_u", "b": "along_v" } },
        "phase": { "type": "add", "inputs": { "a": "across", "b": "drift" } },
        "wobble4": { "type": "sin", "inputs": { "x": "phase" } },
        "each": { "type": "split", "inputs": { "x": "wobble4" } },
        "wobble3": { "type": "vec3", "inputs": { "x": "each.w", "y": "each.x", "z": "each.y" } },
        "wobble2": { "type": "vec2", "inputs": { "x": "each.z", "y": "each.w" } },
    })
}

/// Wires each of the node's numeric inputs to something that wanders around its default.
fn stir(node_type: &NodeType, nodes: &mut Json) {
    nodes.as_object_mut().unwrap().append(wobbles().as_object_mut().unwrap());
    for (index, port) in node_type.inputs.iter().enumerate().filter(|(_, port)| port.wirable) {
        let default = match port.fallback {
            Fallback::Numbers(numbers) => numbers.to_vec(),
            Fallback::Absent => vec![0.5],
            Fallback::Implied(..) => continue,
        };
        let (width, reach) = match port.kind {
            PortKind::Width(width) | PortKind::Color(width) => (width.into(), 0.02 + 0.1 * default[0].abs()),
            PortKind::Matched => (if node_type.inputs.iter().any(is_wide) { default.len() } else { 3 }, 1.3),
            PortKind::Free => (default.len(), 1.3),
            _ => continue,
        };
        let wobble = if width == 1 {
            format!("each.{}", ["x", "y", "z", "w"][index % 4])
        } else {
            format!("wobble{width}")
        };
        let default = if let [single] = default[..] { json!(single) } else { json!(default) };
        let (swing, wired) = (format!("swing{index}"), format!("input{index}"));
        nodes[&swing] = json!({ "type": "multiply", "inputs": { "a": wobble, "b": reach * (1.0 - 0.17 * index as f64 % 1.5) } });
        nodes[&wired] = json!({ "type": "add", "inputs": { "a": default, "b": swing } });
        nodes["node"]["inputs"][&*port.name] = wired.into();
    }
}

fn is_wide(port: &tideforge::nodes::Port) -> bool {
    port.kind == PortKind::Matched
        && !matches!(port.fallback, Fallback::Numbers(numbers) if numbers.len() == 1)
}

/// The graph whose height is a blend of every number that `node` can give to `offset`, if there is any.
fn as_height(mut nodes: Json) -> Option<Compiled> {
    nodes["out"] = json!({ "type": "output" });
    let live = compile(&graph(nodes.clone()), &Options { live: true, ..Options::default() });
    let live = live.unwrap_or_else(|errors| panic!("{}: {errors}", nodes["node"]));
    let report = live.nodes.iter().find(|report| report.id == "node")?;
    let (mut total, mut compiled) = (json!(0), None);
    for (index, (signal, output)) in
        report.outputs.iter().zip(&report.node_type.as_ref()?.outputs).enumerate()
    {
        let Signal::Numbers(value) = signal else { continue };
        let weights = [0.31, -0.23, 0.17, 0.13].map(|weight| weight / (1.0 + index as f64));
        let weights = &weights[..live.program.ty(*value).width.into()];
        let weights = if let [single] = weights { json!(single) } else { json!(weights) };
        let (mut more, part, sum) = (nodes.clone(), format!("part{index}"), format!("total{index}"));
        more[&part] =
            json!({ "type": "dot", "inputs": { "a": format!("node.{}", output.name), "b": weights } });
        more[&sum] = json!({ "type": "add", "inputs": { "a": total, "b": part } });
        more["offset"] = json!({ "type": "vec3", "inputs": { "y": sum } });
        more["out"]["inputs"] = json!({ "offset": "offset" });
        match compile(&graph(more.clone()), &Options::default()) {
            Ok(accepted) => (nodes, total, compiled) = (more, json!(sum), Some(accepted)),
            Err(errors) => assert!(errors.to_string().contains("fragment-only"), "{errors}"),
        }
    }
    compiled.filter(|compiled| !compiled.program.is_literal(compiled.offset))
}

/// The height, its slopes along x and z, and its rate.
fn measures(point: &SurfacePoint) -> (f64, DVec3) {
    let normal = point.normal.as_dvec3();
    (point.position.y.into(), DVec3::new(-normal.x / normal.y, -normal.z / normal.y, point.velocity.y.into()))
}

/// The same by differences, and how much the slopes change over a step.
/// `None` beside a jump or a crease, where rounding may pick either side.
fn expected(reference: &Reference, xz: Vec2, seconds: f64) -> Option<(f64, DVec3, f64)> {
    const STEP: f64 = 1.0 / 16384.0;
    let at =
        |shift: DVec3| reference.offset(xz.as_dvec2() + DVec2::new(shift.x, shift.y), seconds + shift.z).y;
    let height = at(DVec3::ZERO);
    let [ahead, behind] =
        [STEP, -STEP].map(|step| DVec3::from(DVec3::AXES.map(|axis| (at(axis * step) - height) / step)));
    let (slopes, bend) = (0.5 * (ahead + behind), ahead.distance(behind));
    (bend < 0.02 * (1.0 + slopes.length())).then_some((height, slopes, bend))
}

fn check(gpu: &Gpu, compiled: &Compiled, times: &[f64]) -> Result<(), String> {
    let (reference, surface) = (Reference::new(compiled), Surface::new(compiled).unwrap());
    let probe = Probe::new(gpu, compiled, FrameWork::Shader).map_err(|error| error.to_string())?;
    // Half of the points lie within UV 0..1, where shapes are.
    let mut xz = scattered(11, POINTS);
    xz[..POINTS / 2].iter_mut().for_each(|xz| *xz *= 0.2);
    for &seconds in times {
        let mut smooth_points = 0;
        for (&xz, on_gpu) in xz.iter().zip(probe.particles(&xz, seconds).unwrap()) {
            let Some((height, slopes, bend)) = expected(&reference, xz, seconds) else { continue };
            smooth_points += 1;
            for (processor, point) in [("CPU", surface.particle(xz, seconds)), ("GPU", on_gpu)] {
                let found = measures(&point);
                let is_close = (found.0 - height).abs()
                    < 5e-4 + 1e-6 * height.abs() + ROUNDING_M * slopes.length()
                    && found.1.distance(slopes) < 5e-3 * (1.0 + slopes.length()) + bend;
                if !is_close {
                    return Err(format!(
                        "at {xz}, {seconds} s, the {processor} has {found:?}, not {:?}",
                        (height, slopes)
                    ));
                }
            }
        }
        if smooth_points < POINTS * 2 / 3 {
            return Err(format!("it is smooth at only {smooth_points} points at {seconds} s"));
        }
    }
    Ok(())
}

#[test]
fn every_node_that_may_feed_offset_agrees_everywhere() {
    let gpu = Gpu::new().unwrap();
    let mut cases = Vec::new();
    let is_arithmetic =
        |node_type: &NodeType| node_type.category != Category::Graph || node_type.name == "code";
    // The reference has no grids. `passes` checks those against formulas.
    let has_grid = |node_type: &NodeType| node_type.inputs.iter().any(|port| port.fills_grid);
    for node_type in library().iter().filter(|node_type| is_arithmetic(node_type) && !has_grid(node_type)) {
        cases.extend(variations(node_type).into_iter().map(|settings| (node_type, settings)));
    }
    let run = |(node_type, settings): &(&std::sync::Arc<NodeType>, Json)| {
        let mut nodes = json!({ "node": { "type": node_type.name, "settings": settings } });
        // As it comes, a node keeps time exact. With its speeds varying it need not.
        let bare = as_height(nodes.clone())
            .map(|compiled| ("bare", check(&gpu, &compiled, &[2.3, WEEK_S + 0.7, 9.0 * WEEK_S + 0.31])));
        stir(node_type, &mut nodes);
        let is_stirred = nodes["node"].get("inputs").is_some();
        let stirred = is_stirred
            .then(|| as_height(nodes))
            .flatten()
            .map(|compiled| ("stirred", check(&gpu, &compiled, &[2.3])));
        let named = |(how, result): (&str, Result<(), String>)| {
            result.map_err(|cause| format!("{} {settings}, {how}: {cause}", node_type.name))
        };
        bare.into_iter().chain(stirred).map(named).collect::<Vec<_>>()
    };
    let results: Vec<Result<(), String>> = cases.par_iter().flat_map(run).collect();
    let failures: Vec<&str> =
        results.iter().filter_map(|result| result.as_ref().err()).map(String::as_str).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(results.len() > 150, "only {} cases can feed `offset`", results.len());
}
