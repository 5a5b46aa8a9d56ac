//! Every node, preset and seeded random graph must pass three compilers and draw what the CPU computes.

use serde_json::{Map, Value as Json, json};
use tideforge::codegen::FrameWork;
use tideforge::compile::{Compiled, Geometry, Options, compile, compile_leniently};
use tideforge::graph::{Document, SceneName};
use tideforge::ir::{Builder, Flattener, Input, Needs, Scalar, StepOp, Tape};
use tideforge::nodes::{NodeType, PortKind, Signal, library};
use tideforge::render::{Frame, Gpu, Preview};
use tideforge::surface::{Evaluator, StandInHost};

use crate::export::shaders::assert_exports_validate;
use crate::support::{RestPoint, both_nagas, graph, seeds, tint, variations};

const LIVE: Options = Options { geometry: Geometry::Plane, live: true, subgraph: None };

pub fn placeable() -> Vec<&'static NodeType> {
    library()
        .iter()
        .map(|node| &**node)
        .filter(|node| !["output", "screen_output", "subgraph", "graph_output"].contains(&&*node.name))
        .collect()
}

/// Each output of a node that carries numbers: the wire to it, its width and what it needs.
fn number_outputs(nodes: &Map<String, Json>, id: &str) -> Option<Vec<(String, u8, Needs)>> {
    let mut nodes = nodes.clone();
    nodes.insert("out".into(), json!({ "type": "output" }));
    let (compiled, errors) = compile_leniently(&graph(nodes.into()), &LIVE);
    let report = compiled.nodes.iter().find(|node| node.id == id).filter(|_| errors.0.is_empty())?;
    let outputs = report.node_type.as_ref()?.outputs.iter().zip(&report.outputs);
    let describe = |(output, signal): (&tideforge::nodes::Output, &Signal)| {
        let Signal::Numbers(value) = *signal else { return None };
        Some((
            format!("{id}.{}", output.name),
            compiled.program.ty(value).width,
            compiled.program.needs(value),
        ))
    };
    Some(outputs.filter_map(describe).collect())
}

/// Adds nodes that sum all the components on these wires, and gives the last one's id.
fn total<'a>(nodes: &mut Map<String, Json>, name: &str, wires: impl Iterator<Item = &'a str>) -> Json {
    wires.enumerate().fold(json!(0.1), |sum, (index, wire)| {
        let (part, next) = (format!("{name}_part{index}"), format!("{name}{index}"));
        nodes.insert(part.clone(), json!({ "type": "dot", "inputs": { "a": wire, "b": 0.25 } }));
        nodes.insert(next.clone(), json!({ "type": "add", "inputs": { "a": sum, "b": part } }));
        next.into()
    })
}

/// A graph that shows every output of one node, with nothing wired into it.
pub fn showing(node: &NodeType, settings: Json) -> Document {
    let mut nodes = Map::from_iter([("it".to_owned(), json!({ "type": node.name, "settings": settings }))]);
    let outputs = number_outputs(&nodes, "it").unwrap_or_else(|| panic!("`{}` needs wires", node.name));
    let color = total(&mut nodes, "color", outputs.iter().map(|output| output.0.as_str()));
    nodes.insert("out".into(), json!({ "type": "output", "inputs": { "color": color } }));
    graph(nodes.into())
}

fn checked_wgsl(name: &str, compiled: &Compiled, frame_work: FrameWork) -> (String, String) {
    let wgsl = compiled.shader(frame_work).wgsl;
    both_nagas(name, &wgsl);
    (format!("{name}_{frame_work:?}_{:?}", compiled.geometry), wgsl)
}

/// Builds a pipeline, which takes the shader through wgpu's own naga and the driver.
fn build(preview: &mut Preview, name: &str, compiled: &Compiled) {
    let images = compiled.load_textures().unwrap();
    preview.set_water(images, compiled.clone()).unwrap_or_else(|error| panic!("{name}: {error}"));
}

#[test]
fn every_node_passes_naga_and_tint_and_builds_a_pipeline() {
    let mut preview = Preview::new(&Gpu::new().unwrap());
    let mut shaders = Vec::new();
    for node in placeable() {
        for (index, settings) in variations(node).into_iter().enumerate() {
            let (name, document) = (format!("{}{index}", node.name), showing(node, settings));
            let live = compile(&document, &LIVE).unwrap();
            shaders.push(checked_wgsl(&name, &live, FrameWork::Shader));
            if index == 0 {
                build(&mut preview, &name, &live);
                let on_mesh =
                    compile(&document, &Options { geometry: Geometry::Mesh, ..Options::default() }).unwrap();
                shaders.push(checked_wgsl(&name, &on_mesh, FrameWork::Shader));
            }
        }
    }
    tint(shaders);
}

#[test]
fn every_preset_passes_naga_and_tint_and_builds_a_pipeline() {
    let mut preview = Preview::new(&Gpu::new().unwrap());
    let mut shaders = Vec::new();
    for name in tideforge::presets::names() {
        let document = tideforge::presets::load(name).unwrap();
        let live = compile(&document, &LIVE).unwrap();
        build(&mut preview, name, &live);
        shaders.push(checked_wgsl(name, &live, FrameWork::Host));
        for geometry in [Geometry::Plane, Geometry::Mesh] {
            let compiled = compile(&document, &Options { geometry, ..Options::default() }).unwrap();
            shaders.push(checked_wgsl(name, &compiled, FrameWork::Shader));
        }
    }
    tint(shaders);
}

#[test]
fn the_node_reference_is_current() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/nodes");
    for (name, page) in tideforge::nodes::reference::pages() {
        expect_test::expect_file![folder.join(name)].assert_eq(&page);
    }
}

/// Nodes drawn from the whole library and wired at random. `accept` may turn a new node's graph down.
pub fn random_graph(seed: u64, displaces: bool, accept: impl Fn(&Document) -> bool) -> Document {
    const AWKWARD: [f64; 5] = [0.0, 1.0, -1.0, 0.5, 2.0];
    let mut random = fastrand::Rng::with_seed(seed);
    // A grid would only make these slow. Each has tests of its own.
    let types: Vec<_> =
        placeable().into_iter().filter(|node| !node.inputs.iter().any(|port| port.fills_grid)).collect();
    let mut nodes = json!({
        "uv": { "type": "uv" },
        "parts": { "type": "split", "inputs": { "x": "uv" } },
        "time": { "type": "time" },
        "knob": { "type": "parameter", "inputs": { "value": 0.7 } },
    });
    let mut wires: Vec<(String, u8, Needs)> =
        [("time", 1), ("knob", 1), ("parts.x", 1), ("parts.y", 1), ("uv", 2)]
            .map(|(id, width)| (id.to_owned(), width, Needs::empty()))
            .into();
    let first_wire = wires.len();
    let finish = |nodes: &Json, wires: &[(String, u8, Needs)]| {
        let mut nodes = nodes.as_object().unwrap().clone();
        let mains = || wires[first_wire..].iter();
        let channels = [0, 1, 2].map(|i| {
            total(&mut nodes, &format!("channel{i}_"), mains().skip(i).step_by(3).map(|w| w.0.as_str()))
        });
        let movers = mains().filter(|wire| displaces && !wire.2.intersects(Needs::BEYOND_QUERIES)).take(6);
        let offset = total(&mut nodes, "offset", movers.map(|wire| wire.0.as_str()));
        nodes.insert(
            "rgb".into(),
            json!({ "type": "vec3", "inputs": { "x": channels[0], "y": channels[1], "z": channels[2] } }),
        );
        nodes.insert("lit".into(), json!({ "type": "lambert", "inputs": { "color": "rgb" } }));
        let color = if displaces { "lit" } else { "rgb" };
        nodes.insert(
            "out".into(),
            json!({ "type": "output", "inputs": { "color": color, "offset": offset } }),
        );
        graph(nodes.into())
    };
    while nodes.as_object().unwrap().len() < 16 {
        let node = types[random.usize(..types.len())];
        let mut inputs = Map::new();
        for port in
            node.inputs.iter().filter(|port| !matches!(port.kind, PortKind::Texture | PortKind::Matrix))
        {
            let fits =
                |width: u8| !matches!(port.kind, PortKind::Width(wanted) if wanted != width && width != 1);
            let fitting: Vec<&str> =
                wires.iter().filter(|wire| fits(wire.1)).map(|wire| wire.0.as_str()).collect();
            let input = match random.u8(..8) {
                0 => json!(AWKWARD[random.usize(..AWKWARD.len())]),
                1 => json!(random.f64() * 4.0 - 2.0),
                2..6 if port.wirable => json!(fitting[random.usize(..fitting.len())]),
                _ => continue,
            };
            inputs.insert(port.name.to_string(), input);
        }
        let (id, mut settings) = (format!("n{}", wires.len()), variations(node));
        let mut tried = nodes.clone();
        tried[&id] = json!({ "type": node.name, "inputs": inputs, "settings": settings.swap_remove(random.usize(..settings.len())) });
        let Some(mut outputs) =
            number_outputs(tried.as_object().unwrap(), &id).filter(|outputs| !outputs.is_empty())
        else {
            continue;
        };
        wires.push(outputs.swap_remove(random.usize(..outputs.len())));
        let document = finish(&tried, &wires);
        if compile(&document, &Options::default()).is_ok() && accept(&document) {
            nodes = tried;
        } else {
            wires.pop();
        }
    }
    finish(&nodes, &wires)
}

#[test]
pub fn random_graphs_pass_naga_and_tint_and_build_pipelines() {
    let mut preview = Preview::new(&Gpu::new().unwrap());
    let mut shaders = Vec::new();
    for seed in seeds(60) {
        let (name, document) = (format!("seed{seed}"), random_graph(seed, true, |_| true));
        let geometry = if seed % 3 == 0 { Geometry::Mesh } else { Geometry::Plane };
        let compiled = compile(&document, &Options { geometry, ..Options::default() }).unwrap();
        shaders.push(checked_wgsl(&name, &compiled, FrameWork::Shader));
        shaders.push(checked_wgsl(&name, &compile(&document, &LIVE).unwrap(), FrameWork::Host));
        build(&mut preview, &name, &compiled);
    }
    tint(shaders);
}

#[test]
fn the_exports_of_every_node_and_of_random_graphs_validate() {
    let nodes = placeable().into_iter().map(|node| (node.name.to_string(), showing(node, json!({}))));
    let random = seeds(30).map(|seed| (format!("seed{seed}"), random_graph(seed, true, |_| true)));
    assert_exports_validate(&nodes.chain(random).collect::<Vec<_>>());
}

/// Jumps and hashes included. Only where a smooth value sits on an edge may rounding pick a side.
#[test]
pub fn random_graphs_raise_the_same_water_on_both_processors() {
    let places = crate::surface::seas::scattered(5, 50);
    for seed in seeds(40) {
        let document = random_graph(seed, true, |_| true);
        let graph = compile(&document, &Options::default()).unwrap();
        let surface = tideforge::Surface::new(&graph).unwrap();
        let probe = tideforge::render::Probe::new(&crate::preview::GPU, &graph, FrameWork::Shader).unwrap();
        let on_gpu = probe.particles(&places, SECONDS).unwrap();
        let differs = |(xz, point): &(&glam::Vec2, &tideforge::SurfacePoint)| {
            !agree(&[surface.particle(**xz, SECONDS).position.y.into()], &[point.position.y.into()], 1e-3)
        };
        let apart: Vec<_> = places.iter().zip(&on_gpu).filter(differs).collect();
        assert!(apart.len() <= 1, "seed {seed}: the GPU has {apart:?}\n{}", document.to_json());
    }
}

fn color_tape(compiled: &Compiled) -> Tape {
    let builder = Builder::default();
    let scalars = Flattener::new(&compiled.program, &builder).scalars(compiled.color);
    Tape::new(&builder, &scalars[..3])
}

/// The tape's result with an error of `noise`, at most, put into every inexact step.
fn run_noisily(tape: &Tape, point: &RestPoint, noise: f64, random: &mut fastrand::Rng) -> Vec<f64> {
    let mut registers = Vec::with_capacity(tape.steps.len());
    for step in &tape.steps {
        let value = step.evaluate(point, &tape.tables, &registers);
        let is_exact = step.scalar != Scalar::Float || (value.fract() == 0.0 && value.abs() < 1e6);
        registers.push(if is_exact {
            value
        } else {
            value + value.abs().max(0.1) * noise * (random.f64() * 2.0 - 1.0)
        });
    }
    tape.outputs.iter().map(|&slot| registers[slot as usize]).collect()
}

const SECONDS: f64 = 1.37;

fn agree(expected: &[f64], actual: &[f64], tolerance: f64) -> bool {
    expected.iter().zip(actual).all(|(a, b)| (a - b).abs() <= tolerance * a.abs().max(1.0))
}

/// A graph compiled flat: as an export, with constants, and as the editor does, with uniforms.
struct BothWays([(Compiled, Tape); 2]);

impl BothWays {
    fn new(document: &Document) -> Self {
        Self([false, true].map(|live| {
            let compiled =
                compile(document, &Options { geometry: Geometry::Flat, live, subgraph: None }).unwrap();
            let tape = color_tape(&compiled);
            (compiled, tape)
        }))
    }

    fn needs_no_scene(&self) -> bool {
        self.0[1].1.steps.iter().all(|step| match step.op {
            StepOp::Input(input, _) => matches!(input, Input::Time | Input::RestPosition),
            op => !matches!(op, StepOp::Fetch(..) | StepOp::GpuOnly),
        })
    }

    /// The `f64` colour. `None` on a jump, or where rounding is magnified: `f32` has no one right answer there.
    fn expected(&self, xz: [f64; 2]) -> Option<Vec<f64>> {
        let mut random = fastrand::Rng::with_seed(0);
        let mut run = |way: usize, noise: f64| {
            let (compiled, tape) = &self.0[way];
            run_noisily(
                tape,
                &RestPoint { parameters: &compiled.parameters, xz, seconds: SECONDS },
                noise,
                &mut random,
            )
        };
        let exact = [run(0, 0.0), run(1, 0.0)];
        let is_steady = (0..12).all(|turn| agree(&exact[turn % 2], &run(turn % 2, 2e-6), 5e-4));
        let [constants, _] = exact;
        (is_steady && constants.iter().all(|value| value.abs() < 6e4)).then_some(constants)
    }
}

#[test]
pub fn random_graphs_draw_what_the_cpu_computes() {
    const SIDE: u32 = 16;
    let is_comparable = |document: &Document| {
        let ways = BothWays::new(document);
        ways.needs_no_scene() && [[-6.1, 2.3], [3.7, -8.2]].into_iter().all(|xz| ways.expected(xz).is_some())
    };
    let mut preview = Preview::new(&Gpu::new().unwrap());
    let (mut compared, mut drawn) = (0, 0);
    for seed in seeds(40) {
        let mut document = random_graph(seed, false, is_comparable);
        document.scene.name = SceneName::Flat;
        let ways = BothWays::new(&document);
        let compiled = &ways.0[seed as usize % 2].0;
        build(&mut preview, &format!("seed {seed}"), compiled);
        preview.draw(&Frame { seconds: SECONDS, ..Frame::new(&document, [SIDE; 2]) }).unwrap();
        let batch = Evaluator::new(compiled, &[compiled.color], &[]).grid(
            SIDE,
            SIDE,
            &compiled.parameters,
            SECONDS,
            &StandInHost::new(document.size_m),
        );
        for ((x, y, pixel), computed) in preview.read_flat().unwrap().enumerate_pixels().zip(&batch[0]) {
            drawn += 1;
            let xz = [x, y].map(|index| ((f64::from(index) + 0.5) / f64::from(SIDE) - 0.5) * document.size_m);
            let Some(expected) = ways.expected(xz) else { continue };
            compared += 1;
            for (who, color) in [("GPU", pixel.0), ("batch evaluator", *computed)] {
                assert!(
                    agree(&expected, &color.map(f64::from), 2e-3),
                    "seed {seed} at {x}, {y}: the {who} has {color:?} for {expected:?}\n{}",
                    document.to_json()
                );
            }
        }
    }
    assert!(compared * 10 >= drawn * 7, "only {compared} of {drawn} pixels could be compared");
}

#[test]
fn an_endless_loop_in_code_is_cut_off_in_the_editor() {
    let code = "fn count(uv: vec2f) -> f32 { var n = 0.0; while uv.x > 0.0 { n += 1.0; } return n; }";
    let mut document = graph(json!({
        "mine": { "type": "code", "settings": { "code": code } },
        "out": { "type": "output", "inputs": { "color": "mine" } },
    }));
    document.scene.name = SceneName::Flat;
    let mut preview = Preview::new(&Gpu::new().unwrap());
    build(
        &mut preview,
        "endless",
        &compile(&document, &Options { geometry: Geometry::Flat, ..LIVE }).unwrap(),
    );
    preview.draw(&Frame::new(&document, [4, 4])).unwrap();
    assert_eq!(preview.read_flat().unwrap()[(1, 1)].0[0], 4096.0);
}
