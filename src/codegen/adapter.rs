//! A whole shader for wgpu or a browser: bindings and entry points around a [`Core`].

use std::collections::BTreeSet;
use std::ops::Range;

use super::entry_points::{Attribute, PLAIN, push_entry_points};
use super::layout::Layout;
use super::module::{Core, Entry};
use super::textures::{TextureBinding, push_declarations};
use super::{FrameWork, push};
use super::{planning, readers};
use crate::compile::{Compiled, Geometry, RenderState};
use crate::ir::{Origin, Program, SceneRead};
use crate::plan::host::Host;
use crate::plan::{Plan, Resource};

/// Its entry points are `vertex_main` and `fragment_main`. Group 0 is the host's. Group 1 has the
/// graph's uniform at binding 0, then texture `i` at `1 + 2i`, and each sampler after its first texture.
#[derive(Clone, Debug)]
pub struct Shader {
    pub wgsl: String,
    pub plan: Plan,
    pub layout: Layout,
    pub textures: Vec<TextureBinding>,
    pub scene_reads: BTreeSet<SceneRead>,
    /// The vertex attributes that it reads, beside the position at location 0.
    pub attributes: Vec<&'static Attribute>,
    pub state: RenderState,
    pub geometry: Geometry,
    statements: Vec<(u32, Origin)>,
}

impl Compiled {
    /// The two functions that every host calls: `surface_offset`, then `surface_color`.
    pub fn entries(&self) -> Vec<Entry<'static>> {
        vec![
            Entry {
                name: "surface_offset",
                doc: "How far the surface moves from rest, in world metres.",
                results: vec![("offset", self.offset)],
                is_per_pixel: false,
                discard: None,
            },
            Entry {
                name: "surface_color",
                doc: "Linear light, with straight alpha.",
                results: vec![("color", self.color)],
                is_per_pixel: true,
                discard: (self.program.number(self.discard) != Some(0.0)).then_some(self.discard),
            },
        ]
    }

    pub fn shader(&self, frame_work: FrameWork) -> Shader {
        let core = Core::new(self, &self.program, &self.entries(), frame_work, &[]);
        Shader::new(self, core, frame_work, "")
    }
}

impl Core {
    /// The declarations that the core refers to, bound as [`Shader`] describes.
    pub fn push_bindings(&self, out: &mut String, frame_work: FrameWork) {
        let mut number = itoa::Buffer::new();
        push!(out, Host::WGSL, "\n@group(0) @binding(0) var<uniform> host: Host;\n");
        for binding in planning::scene_bindings(&self.scene_reads) {
            if let Resource::SceneTexture { doc, .. } = &binding.resource {
                push!(out, "// ", doc, "\n");
            }
            push!(out, "@group(0) @binding(", number.format(binding.binding), ") var ");
            push!(out, &binding.name, ": ", planning::wgsl_type(&binding.resource), ";\n");
        }
        out.push('\n');
        self.push_graph_bindings(out, frame_work, "@group(1)");
        self.scene_reads.iter().for_each(|&read| push!(out, readers::reader(read).wgsl, "\n"));
    }

    /// The graph's own uniform, textures and samplers. `group` is the attribute that places them.
    pub fn push_graph_bindings(&self, out: &mut String, frame_work: FrameWork, group: &str) {
        if !self.layout.fields.is_empty() {
            let (name, ty) = frame_work.uniform_names();
            self.layout.push_struct(out, ty);
            push!(out, group, " @binding(0) var<uniform> ", name, ": ", ty, ";\n");
        }
        push_declarations(out, &self.textures, group);
        if !out.ends_with("\n\n") {
            out.push('\n');
        }
    }
}

impl Shader {
    /// The core's first two entries are [`Compiled::entries`]. The text starts with `header`.
    pub fn new(compiled: &Compiled, mut core: Core, frame_work: FrameWork, header: &str) -> Self {
        let mut wgsl = String::with_capacity(header.len() + core.wgsl.len() + 4096);
        wgsl.push_str(header);
        core.push_bindings(&mut wgsl, frame_work);
        core.statements.iter_mut().for_each(|(start, _)| *start += wgsl.len() as u32);
        wgsl.push_str(&core.wgsl);
        let attributes = push_entry_points(&mut wgsl, compiled.geometry, &core, &PLAIN);
        let plan = planning::plan(compiled, &core, frame_work, &attributes);
        let Core { layout, textures, scene_reads, statements, .. } = core;
        let (state, geometry) = (compiled.state, compiled.geometry);
        Self { wgsl, plan, layout, textures, scene_reads, attributes, state, geometry, statements }
    }

    /// The bytes of each line that a node is behind, with the node's id. A subgraph's lines belong to its first use.
    pub fn lines<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        self.statements.iter().map(|&(start, origin)| {
            let start = start as usize;
            (
                start..start + self.wgsl[start..].find('\n').unwrap_or(0),
                program.node_id(program.outermost(origin)),
            )
        })
    }
}
