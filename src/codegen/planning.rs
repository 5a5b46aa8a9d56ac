//! The plan that goes with a shader. Bindings are numbered here, and nowhere else.

use std::collections::BTreeSet;

use super::readers::reader;
use super::{Attribute, Core, Field, FrameWork};
use crate::compile::{Compiled, Parameter};
use crate::ir::{Op, SceneRead};
use crate::plan::host::Host;
use crate::plan::{
    self, Binding, Draws, EntryPoints, Filter, Pass, Plan, RenderState, Resource, Runs, SampleType, Sampler,
    UniformField, VertexAttribute, ViewDimension,
};
use crate::texture::{BUILTIN_PREFIX, Source};

pub fn plan(compiled: &Compiled, core: &Core, frame_work: FrameWork, attributes: &[&Attribute]) -> Plan {
    let attribute = |location, name: &str, width: u8, doc: &str| VertexAttribute {
        location,
        name: name.to_owned(),
        format: ["float32", "float32x2", "float32x3", "float32x4"][usize::from(width) - 1].to_owned(),
        doc: doc.to_owned(),
    };
    let mut vertex_attributes = vec![attribute(0, "position", 3, "At rest, in model space.")];
    vertex_attributes
        .extend(attributes.iter().map(|a| attribute(a.location, a.name, a.input.width(), a.doc)));
    let mut bindings = vec![host_uniform()];
    bindings.extend(scene_bindings(&core.scene_reads));
    bindings.extend(graph_uniform(compiled, core, frame_work));
    for bound in &core.textures {
        let texture = &bound.texture;
        let described = plan::Texture {
            file: None,
            source: match &texture.source {
                Source::Builtin(name) => format!("{BUILTIN_PREFIX}{name}"),
                Source::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            },
            format: texture.format(),
            sample_type: if texture.format().is_float() {
                SampleType::UnfilterableFloat
            } else {
                SampleType::Float
            },
            size: [0; 2],
            mipmaps: bound.mipmaps,
            alpha_is_coverage: texture.alpha_is_coverage,
            sampler: bound.sampler.as_ref().map(|sampler| sampler.name.clone()),
            image: bound.id.0 as usize,
        };
        bindings.push(Binding::new(1, bound.binding, &bound.name, Resource::Texture(described)));
        let mag_filter = if texture.smooth { Filter::Linear } else { Filter::Nearest };
        let sampler = Resource::Sampler(Sampler { address_mode: texture.wrap, mag_filter, compare: None });
        bindings.extend(bound.own_sampler().map(|own| Binding::new(1, own.binding, &own.name, sampler)));
    }
    let entry_points = EntryPoints { vertex: "vertex_main".into(), fragment: "fragment_main".into() };
    let surface = Pass {
        name: "surface".into(),
        draws: Draws::Surface,
        runs: Runs::EachFrame,
        entry_points: entry_points.clone(),
        reads: bindings.iter().map(|binding| binding.name.clone()).collect(),
    };
    let [src_factor, dst_factor] = compiled.state.blend.factors();
    Plan {
        geometry: compiled.geometry,
        size_m: compiled.size_m,
        entry_points,
        vertex_attributes,
        scene_inputs: core.scene_reads.iter().map(|&read| reader(read).picture).collect(),
        bindings,
        render_state: RenderState {
            topology: "triangle-list".into(),
            front_face: "ccw".into(),
            cull_mode: compiled.state.cull,
            src_factor,
            dst_factor,
            depth_write: compiled.state.depth_write,
            depth_prepass: compiled.state.needs_depth_prepass(),
            discards: compiled.program.number(compiled.discard) != Some(0.0)
                || compiled.foreign.iter().any(|foreign| foreign.wgsl.contains("discard")),
        },
        passes: vec![surface],
        step_s: 1.0 / 60.0,
        warm_up_s: 5.0,
    }
}

/// Of anything but a uniform.
pub fn wgsl_type(resource: &Resource) -> &'static str {
    match resource {
        Resource::SceneTexture { view_dimension: ViewDimension::Cube, .. } => "texture_cube<f32>",
        Resource::SceneTexture { sample_type: SampleType::Depth, .. } => "texture_depth_2d",
        Resource::Sampler(Sampler { compare: Some(_), .. }) => "sampler_comparison",
        Resource::Sampler(_) => "sampler",
        _ => "texture_2d<f32>",
    }
}

pub fn scene_bindings(reads: &BTreeSet<SceneRead>) -> Vec<Binding> {
    let mut bindings: Vec<Binding> = reads.iter().flat_map(|&read| reader(read).bindings()).collect();
    bindings.sort_by_key(|binding| binding.binding);
    bindings.dedup();
    bindings
}

fn host_uniform() -> Binding {
    let field = |&(name, wgsl_type, offset, doc): &(&str, &str, usize, &str)| UniformField {
        name: name.to_owned(),
        wgsl_type: wgsl_type.to_owned(),
        offset_bytes: offset as u32,
        doc: doc.trim().to_owned(),
        parameter: None,
    };
    let fields = Host::FIELDS.iter().map(field).collect();
    Binding::new(0, 0, "host", Resource::Uniform { size_bytes: size_of::<Host>() as u32, fields })
}

fn graph_uniform(compiled: &Compiled, core: &Core, frame_work: FrameWork) -> Option<Binding> {
    let by_uniform: rustc_hash::FxHashMap<u32, &Parameter> =
        compiled.parameters.iter().map(|parameter| (parameter.uniform, parameter)).collect();
    let field = |field: &Field| {
        let is_own = field.values[0].index() < compiled.program.value_count();
        let parameter = match is_own.then(|| compiled.program.op(field.values[0])) {
            Some(Op::Uniform(index)) => by_uniform.get(&index),
            _ => None,
        };
        UniformField {
            name: field.name.clone(),
            wgsl_type: field.wgsl_type(),
            offset_bytes: field.offset_bytes,
            doc: String::new(),
            parameter: parameter.map(|parameter| plan::Parameter {
                parameter: parameter.name.clone(),
                default: compiled.parameters.uniform(parameter.uniform)[..parameter.value.len()].to_vec(),
                control: parameter.control(),
                min: parameter.min,
                max: parameter.max,
            }),
        }
    };
    let fields: Vec<_> = core.layout.fields.iter().map(field).collect();
    let (name, size_bytes) = (frame_work.uniform_names().0, core.layout.size_bytes);
    (!fields.is_empty()).then(|| Binding::new(1, 0, name, Resource::Uniform { size_bytes, fields }))
}
