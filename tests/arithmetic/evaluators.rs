//! One question, put to everything that can answer it.

use std::fmt::Write;
use std::process::Command;

use glam::Vec2;
use rayon::prelude::*;
use tideforge::Surface;
use tideforge::codegen::tree::Expression;
use tideforge::codegen::{FrameWork, dialect, scalar};
use tideforge::compile::{Compiled, Parameters};
use tideforge::graph::Document;
use tideforge::ir::WORLD_ORIGIN;
use tideforge::render::Probe;

use crate::preview::GPU;
use crate::support::{compiled, evaluate, rustc, tint};

/// The heights of the particles that rest at some places.
#[derive(Clone, Default)]
pub struct Question {
    pub places: Vec<Vec2>,
    pub seconds: f64,
    pub set: Vec<(&'static str, f64)>,
}

pub struct Case {
    pub document: Document,
    pub questions: Vec<Question>,
}

/// An evaluator's name, and its heights for all of a case's questions, end to end.
pub type Answers = (&'static str, Vec<f32>);

/// For each case, the answers of each evaluator. Its shaders must pass Tint too.
pub fn ask_all(cases: &[Case]) -> Vec<Vec<Answers>> {
    let graphs: Vec<Compiled> = cases.par_iter().map(|case| compiled(&case.document)).collect();
    tint(
        graphs
            .iter()
            .enumerate()
            .map(|(index, graph)| (index.to_string(), graph.shader(FrameWork::Shader).wgsl)),
    );
    let mut answers: Vec<Vec<Answers>> =
        cases.iter().zip(&graphs).map(|(case, graph)| in_process(case, graph)).collect();
    for dialect in dialect::ALL {
        let heights = match dialect.name {
            // The probes in this process have run it.
            "wgsl" => continue,
            "rust" => in_rust(cases, &graphs),
            "javascript" => in_javascript(cases, &graphs),
            other => panic!("say here how a program in {other} is run"),
        };
        assert_eq!(heights.len(), cases.len(), "{}", dialect.name);
        answers.iter_mut().zip(heights).for_each(|(answers, heights)| answers.push((dialect.name, heights)));
    }
    answers
}

fn parameters(graph: &Compiled, question: &Question) -> Parameters {
    let mut parameters = graph.parameters.clone();
    question.set.iter().for_each(|(name, value)| parameters.set(name, &[*value]).unwrap());
    parameters
}

fn in_process(case: &Case, graph: &Compiled) -> Vec<Answers> {
    let all =
        |ask: &mut dyn FnMut(&Question) -> Vec<f32>| case.questions.iter().flat_map(ask).collect::<Vec<_>>();
    let (mut surface, mut changed) = (Surface::new(graph).unwrap(), graph.clone());
    let mut answers = vec![
        (
            "the tape",
            all(&mut |question| {
                changed.parameters = parameters(graph, question);
                if !graph.textures.is_empty() || !graph.program.grids().is_empty() {
                    return Vec::new();
                }
                let height = |xz: &Vec2| {
                    evaluate(&changed, changed.offset, xz.as_dvec2().into(), question.seconds)[1] as f32
                };
                question.places.iter().map(height).collect()
            }),
        ),
        (
            "the batch evaluator",
            all(&mut |question| {
                surface.set_parameters(&parameters(graph, question));
                let mut points = vec![Default::default(); question.places.len()];
                surface.particles(&question.places, question.seconds, &mut points);
                points.iter().map(|point| point.position.y).collect()
            }),
        ),
    ];
    // The tape is given no images or grids here.
    answers.retain(|(_, heights)| !heights.is_empty());
    for (name, frame_work) in [("a plain shader", FrameWork::Shader), ("a hosted shader", FrameWork::Host)] {
        let mut probe = Probe::new(&GPU, graph, frame_work).unwrap_or_else(|error| panic!("{error}"));
        answers.push((
            name,
            all(&mut |question| {
                probe.parameters = parameters(graph, question);
                let points = probe.particles(&question.places, question.seconds).unwrap();
                points.iter().map(|point| point.position.y).collect()
            }),
        ));
    }
    answers
}

/// A line of heights for each case.
fn printed_by(command: &mut Command) -> Vec<Vec<f32>> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let heights = |line: &str| line.split_whitespace().map(|height| height.parse().unwrap()).collect();
    String::from_utf8_lossy(&output.stdout).lines().map(heights).collect()
}

fn in_rust(cases: &[Case], graphs: &[Compiled]) -> Vec<Vec<f32>> {
    let (mut source, mut main) = (String::new(), String::new());
    for (index, (case, graph)) in cases.iter().zip(graphs).enumerate() {
        let queries = tideforge::export::rust::queries(graph, "glam", None).unwrap();
        let row = |question: &Question| {
            let values: Vec<f64> = parameters(graph, question).iter().map(|known| known.value[0]).collect();
            let places: Vec<[f32; 2]> = question.places.iter().map(Vec2::to_array).collect();
            format!("(&{values:?}, {:?}, &{places:?})", question.seconds)
        };
        let rows: Vec<String> = case.questions.iter().map(row).collect();
        let fields: String = graph
            .parameters
            .iter()
            .enumerate()
            .map(|(i, known)| format!("{}: _values[{i}],", known.name))
            .chain(["origin_m: [0.0; 2]".to_owned()])
            .collect();
        writeln!(source, "mod case{index} {{\n{}{}\n}}", queries.items, queries.texels).unwrap();
        writeln!(
            main,
            "let rows: &[(&[f64], f64, &[[f32; 2]])] = &[{}];
            for (_values, seconds, places) in rows {{
                let surface = case{index}::Surface::new(&case{index}::Parameters {{ {fields} }}, 0.0, *seconds);
                places.iter().for_each(|&xz| print!(\"{{:?}} \", surface.particle(xz.into()).position.y));
            }}
            println!();",
            rows.join(", ")
        )
        .unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.rs"), format!("{source}fn main() {{\n{main}}}")).unwrap();
    printed_by(&mut Command::new(rustc(&folder.path().join("main.rs"), &["glam"])))
}

fn in_javascript(cases: &[Case], graphs: &[Compiled]) -> Vec<Vec<f32>> {
    let mut script = "const filled = (width, height, texel) => {
        const texels = Array.from({ length: width * height }, (_, i) => texel(i % width, Math.floor(i / width)));
        return { at: (x, y, channel) => Math.fround(texels[y * width + x]['xyzw'[channel]]) };
    };"
    .to_owned();
    for (case, graph) in cases.iter().zip(graphs) {
        let (images, read) =
            (graph.load_textures().unwrap(), |i, axis| Expression::name(&format!("parameters[{i}][{axis}]")));
        let host =
            scalar::Host { dialect: &dialect::JAVASCRIPT, parameters: ("number[][]", &read), reserved: &[] };
        let queries = scalar::queries(graph, &host, &|id| images[id.0 as usize].size());
        let mut setup = String::new();
        for (name, id, channel) in &queries.channels {
            let (image, [width, height]) = (&images[id.0 as usize], images[id.0 as usize].size());
            let texels: Vec<_> =
                (0..width * height).map(|i| image.texel(i % width, i / width)[*channel as usize]).collect();
            writeln!(
                setup,
                "const {name} = {{ all: {texels:?}, at(x, y) {{ return this.all[y * {width} + x]; }} }};"
            )
            .unwrap();
        }
        let fields: String = queries.fields.iter().map(|(name, _)| format!("{name}: [], ")).collect();
        let fill = |grid: &scalar::GridField| {
            format!(
                "frame.{} = filled(...{:?}, (x, y) => {}(frame, x, y));",
                grid.name, grid.size, grid.function
            )
        };
        let row = |question: &Question| {
            let parameters = parameters(graph, question);
            let uniforms: Vec<[f64; 4]> =
                (0..parameters.iter().len() as u32).map(|i| parameters.uniform(i)).collect();
            let places: Vec<[f64; 2]> = question.places.iter().map(|xz| xz.as_dvec2().into()).collect();
            format!("[{{ ...{uniforms:?}, {WORLD_ORIGIN}: [0, 0] }}, {:?}, {places:?}]", question.seconds)
        };
        writeln!(
            script,
            "{{ {setup} {}
            console.log([{}].flatMap(([parameters, seconds, places]) => {{
                const frame = {{ {fields} }};
                (() => {{ {} fill_frame(parameters, 0, seconds, frame); }})();
                {}
                return places.map((xz) => surface_particle(frame, ...xz).position_y);
            }}).join(' ').replaceAll('Infinity', 'inf')); }}",
            queries.at_point,
            case.questions.iter().map(row).collect::<Vec<_>>().join(", "),
            queries.frame_work,
            queries.grids.iter().map(fill).collect::<String>(),
        )
        .unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("frames.js"), script).unwrap();
    printed_by(Command::new("node").arg(folder.path().join("frames.js")))
}

/// A complaint for each evaluator that is ever further from `expected` than `tolerance` allows for that value.
pub fn misses(
    name: &str,
    answers: &[Answers],
    expected: &[f64],
    tolerance: impl Fn(f64) -> f64,
) -> Vec<String> {
    let miss = |(who, heights): &Answers| {
        assert_eq!(heights.len(), expected.len(), "{name}, in {who}");
        let is_close = |index: &usize| {
            (f64::from(heights[*index]) - expected[*index]).abs() <= tolerance(expected[*index])
        };
        let index = (0..heights.len()).find(|index| !is_close(index))?;
        Some(format!("{name}: answer {index} of {who} is {:?}, not {:?}", heights[index], expected[index]))
    };
    answers.iter().filter_map(miss).collect()
}

#[track_caller]
pub fn assert_none(complaints: Vec<String>) {
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

/// The first evaluator's answers, for the others to be compared with.
pub fn first(answers: &[Answers]) -> Vec<f64> {
    answers[0].1.iter().copied().map(f64::from).collect()
}
