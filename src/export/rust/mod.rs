//! The surface queries as Rust source that needs only glam.

mod code;
mod parameters;
mod texels;

pub use code::{Code, Names};

use super::template::fill;
use crate::codegen::{FrameProgram, Layout};
use crate::compile::{Compiled, Diagnostics};
use crate::cpu::motion::Motion;
use crate::cpu::search::MOST_STEPS;
use crate::ir::{Fetch, Input, Scalar, Step, StepOp, Tape};
use code::Writer;
use parameters::Fields;
use texels::Texels;

/// Items for a graph compiled for a plane: `Parameters`, `Surface` and `SurfacePoint`, with `Vec2` and
/// `Vec3` imported from the path `glam`.
pub struct Queries {
    pub items: String,
    /// The images that those read. They are long, so they belong at the end of a file.
    pub texels: String,
}

/// The source of `fn frame_uniform(parameters: &Parameters, seconds: f64) -> [f32; N]`, which does the frame work
/// in `f64`. It stands beside [`Queries::items`].
pub fn frame_function(compiled: &Compiled, layout: &Layout) -> String {
    let (FrameProgram { tape, places, size_bytes }, fields) =
        (FrameProgram::new(compiled, layout), Fields::new(compiled));
    let given = |step: u32| frame_input(&tape.steps[step as usize], &fields);
    let Code { lines, outputs } =
        Writer { tape: &tape, program: None, float: "f64" }
            .body(&tape.outputs, given, |_, _| "0.0".to_owned());
    let mut values = vec!["0.0".to_owned(); size_bytes as usize / 4];
    for (&place, output) in places.iter().zip(outputs) {
        values[place as usize] = output;
    }
    let narrowed = ".map(|value: f64| (value as f32).clamp(f32::MIN, f32::MAX))";
    let body = format!("{lines}[\n{}]\n{narrowed}", indented(&values.join(",\n"), 1));
    format!(
        "#[allow(unused_variables, clippy::all, clippy::pedantic)]\n#[rustfmt::skip]\n\
         pub fn frame_uniform(parameters: &Parameters, seconds: f64) -> [f32; {}] {{\n{}}}\n",
        values.len(),
        indented(&body, 1)
    )
}

pub fn queries(compiled: &Compiled, glam: &str) -> Result<Queries, Diagnostics> {
    let motion = Motion::new(compiled);
    let mut values = vec![motion.height, motion.position, motion.normal, motion.velocity];
    values.extend(motion.search.iter().flatten());
    let (tape, builder) = motion.tape(&values);
    let (program, steps) = (builder.finish(), &tape.steps);
    let (fields, texels) = (Fields::new(compiled), Texels::new(compiled, &tape)?);
    let [at_frame, at_point] =
        ["f64", "f32"].map(|float| Writer { tape: &tape, program: Some(&program), float });

    let size = |step: &Step| match step.op {
        StepOp::Fetch(Fetch::Size(id), axis) => Some(texels.size(id, axis)),
        _ => None,
    };
    let mut names = Names::for_fields();
    let mut members = vec![None; steps.len()];
    let stored = stored_steps(&tape);
    let given =
        |step: u32| frame_input(&steps[step as usize], &fields).or_else(|| size(&steps[step as usize]));
    let frame = at_frame.body(&stored, given, |_, _| "0.0".to_owned());
    let (mut frame_fields, mut frame_values) = (String::new(), String::new());
    for (&step, value) in stored.iter().zip(&frame.outputs) {
        let (scalar, is_local) = (steps[step as usize].scalar, given(step).is_none());
        let name = members[step as usize].insert(names.name(if is_local {
            value
        } else {
            at_frame.noun(&steps[step as usize])
        }));
        frame_fields += &format!("{name}: {},\n", at_point.type_name(scalar));
        frame_values +=
            &format!("{name}: {value}{},\n", if scalar == Scalar::Float { " as f32" } else { "" });
    }

    let body = |roots: &[u32], result: &dyn Fn(&[String]) -> String| {
        let given = |step: u32| match &members[step as usize] {
            Some(name) => Some(format!("self.{name}")),
            None => point_input(&steps[step as usize]).map(str::to_owned),
        };
        let code = at_point.body(roots, given, |step, operands| match step.op {
            StepOp::Fetch(Fetch::Texel(id), channel) => texels.read(id, channel, operands),
            _ => "0.0".to_owned(),
        });
        indented(&(code.lines + &result(&code.outputs)), 2)
    };
    let height = body(&tape.outputs[..1], &|outputs| outputs[0].clone());
    let particle = body(&tape.outputs[1..10], &|outputs| {
        let field = |(name, xyz): (&str, &[String])| format!("    {name}: Vec3::new({}),\n", xyz.join(", "));
        let fields = ["position", "normal", "velocity"].into_iter().zip(outputs.chunks(3)).map(field);
        format!("SurfacePoint {{\n{}}}", fields.collect::<String>())
    });
    let (rest_xz, search) = match motion.search {
        None => ("xz".to_owned(), String::new()),
        Some(_) => {
            let step = body(&tape.outputs[10..], &|step| {
                format!("(Vec2::new({}, {}), {})", step[0], step[1], step[2])
            });
            (
                SEARCH_LOOP.replace("MOST_STEPS", &MOST_STEPS.to_string()),
                format!("{SEARCH_START}{step}    }}\n"),
            )
        }
    };
    let holes = [
        ("glam", glam),
        ("parameter_fields", &indented(&fields.declarations(), 1)),
        ("parameter_defaults", &indented(&fields.defaults(), 3)),
        ("frame_fields", &indented(&frame_fields, 1)),
        ("frame_lines", &indented(&frame.lines, 2)),
        ("frame_values", &indented(&frame_values, 3)),
        ("height", &height),
        ("particle", &particle),
        ("rest_xz", &indented(&rest_xz, 2)),
        ("search", &search),
    ];
    Ok(Queries { items: fill(include_str!("queries.rs.in"), &holes), texels: texels.items() })
}

const SEARCH_LOOP: &str = "\
let (mut rest, mut last_step) = (xz, Vec2::ZERO);
for _ in 0..MOST_STEPS {
    let (step, goes_on) = self.search(xz, rest, last_step);
    (rest, last_step) = (rest + step, step);
    if !goes_on {
        break;
    }
}
rest";

const SEARCH_START: &str = "
    /// One damped Newton step towards the particle that is at `position`, and whether to take another.
    fn search(&self, position: Vec2, rest: Vec2, last_step: Vec2) -> (Vec2, bool) {
";

/// Each line of the text, so many levels in.
pub fn indented(text: &str, levels: usize) -> String {
    text.lines().map(|line| format!("{}{line}\n", "    ".repeat(levels))).collect()
}

fn point_input(step: &Step) -> Option<&'static str> {
    Some(match step.op {
        StepOp::Input(Input::RestPosition, 0) => "rest.x",
        StepOp::Input(Input::RestPosition, 2) => "rest.y",
        StepOp::Input(Input::Position, 0) => "position.x",
        StepOp::Input(Input::Position, _) => "position.y",
        StepOp::Input(Input::LastStep, 0) => "last_step.x",
        StepOp::Input(Input::LastStep, _) => "last_step.y",
        _ => return None,
    })
}

fn frame_input(step: &Step, fields: &Fields) -> Option<String> {
    Some(match step.op {
        StepOp::Uniform(index, component) => return fields.read(index, component),
        StepOp::Input(Input::Time, _) => "seconds".to_owned(),
        StepOp::Input(Input::RestPosition | Input::WorldFromModel(3), 1) => "f64::from(level_m)".to_owned(),
        StepOp::Input(Input::WorldFromModel(column), row) if column == row => "1.0".to_owned(),
        _ => return None,
    })
}

/// The steps that are the same at every point and that the work at a point reads, literals aside.
fn stored_steps(tape: &Tape) -> Vec<u32> {
    let mut varies: Vec<bool> = Vec::with_capacity(tape.steps.len());
    let mut is_read = vec![false; tape.steps.len()];
    for step in &tape.steps {
        let is_source = point_input(step).is_some() || matches!(step.op, StepOp::Fetch(Fetch::Texel(_), _));
        let step_varies = is_source || step.operands.iter().any(|&operand| varies[operand as usize]);
        step.operands.iter().for_each(|&operand| is_read[operand as usize] |= step_varies);
        varies.push(step_varies);
    }
    tape.outputs.iter().for_each(|&output| is_read[output as usize] = true);
    let is_stored =
        |&step: &usize| is_read[step] && !varies[step] && !matches!(tape.steps[step].op, StepOp::Number(_));
    (0..tape.steps.len()).filter(is_stored).map(|step| step as u32).collect()
}
