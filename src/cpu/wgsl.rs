//! The same queries as WGSL functions.

use super::motion::Motion;
use super::search::MOST_STEPS;
use crate::codegen::FrameWork;
use crate::codegen::{Core, Entry};
use crate::compile::Compiled;
use crate::ir::{Input, Program, Value};

/// Adds queries to a shader's core. They read `host.world_from_model` for the water's level.
pub struct WgslQueries {
    /// The compiled graph's program, built on.
    pub program: Program,
    entries: Vec<Query>,
}

struct Query {
    name: &'static str,
    doc: &'static str,
    results: Vec<(&'static str, Value)>,
}

const OFFSET: &str = "surface_offset";
const SEARCH: &str = "surface_search";
const MOTION: &str = "surface_motion";
const WRAPPERS: [&str; 3] = ["surface_rest_position", "surface_height", "surface_particle"];

impl WgslQueries {
    /// `surface_height(xz: vec2f) -> f32`, and `surface_rest_position(xz: vec2f) -> vec3f` for the
    /// particle that is there.
    pub fn height(compiled: &Compiled) -> Self {
        Self::new(compiled, false)
    }

    /// Also `surface_particle(rest_position: vec3f)`, with a `position`, a `normal` and a `velocity`.
    pub fn all(compiled: &Compiled) -> Self {
        Self::new(compiled, true)
    }

    fn new(compiled: &Compiled, with_motion: bool) -> Self {
        let Motion { program, search, position, normal, velocity, .. } = Motion::new(compiled);
        let search = search.map(|[step, goes_on]| Query {
            name: SEARCH,
            doc: "One damped Newton step towards the particle that is now above or below `position`.",
            results: vec![("step_m", step), ("goes_on", goes_on)],
        });
        let motion = with_motion.then(|| Query {
            name: MOTION,
            doc: "Where a particle is, which way the surface faces there, and how fast it moves.",
            results: vec![("position", position), ("normal", normal), ("velocity", velocity)],
        });
        Self { program, entries: search.into_iter().chain(motion).collect() }
    }

    /// As [`Core::new`], with the queries after `entries`. Those must include the graph's `surface_offset`.
    pub fn core<'a>(
        &self,
        compiled: &Compiled,
        mut entries: Vec<Entry<'a>>,
        frame_work: FrameWork,
        reserved: &[&str],
    ) -> Core {
        let entry = |query: &Query| Entry {
            name: query.name,
            doc: query.doc,
            results: query.results.clone(),
            is_per_pixel: false,
            discard: None,
        };
        entries.extend(self.entries.iter().map(entry));
        let mut core =
            Core::new(compiled, &self.program, &entries, frame_work, &[reserved, &WRAPPERS].concat());
        let call = |name: &str| {
            let inputs = &core.inputs[entries.iter().position(|entry| entry.name == name)?];
            Some(format!(
                "{name}({})",
                inputs.iter().map(|&input| argument(input)).collect::<Vec<_>>().join(", ")
            ))
        };
        let wrappers = wrappers(call(SEARCH), &call(OFFSET).unwrap_or_default(), call(MOTION));
        core.wgsl.push_str(&wrappers);
        core
    }
}

/// An entry's argument, in a query.
fn argument(input: Input) -> &'static str {
    if input == Input::Footprint { "0.0" } else { input.name() }
}

fn wrappers(search: Option<String>, offset: &str, motion: Option<String>) -> String {
    const AT_LEVEL: &str = "vec3f(xz.x, host.world_from_model[3].y, xz.y)";
    let body = match search {
        None => format!("    return {AT_LEVEL};"),
        Some(search) => format!(
            "    let position = {AT_LEVEL};
    var rest_position = position;
    var last_step_m = vec2f();
    for (var i = 0u; i < {MOST_STEPS}u; i++) {{
        let search = {search};
        last_step_m = search.step_m;
        rest_position += vec3f(last_step_m.x, 0.0, last_step_m.y);
        if (!search.goes_on) {{
            break;
        }}
    }}
    return rest_position;"
        ),
    };
    let particle = motion.map_or_else(String::new, |motion| {
        format!("fn surface_particle(rest_position: vec3f) -> SurfaceMotion {{\n    return {motion};\n}}\n\n")
    });
    format!(
        "// Where the particle rests that is now above or below a world x and z.
fn surface_rest_position(xz: vec2f) -> vec3f {{
{body}
}}

// The world y of the surface above or below a world x and z.
fn surface_height(xz: vec2f) -> f32 {{
    let rest_position = surface_rest_position(xz);
    return rest_position.y + {offset}.y;
}}

{particle}"
    )
}
