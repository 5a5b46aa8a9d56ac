//! A shader's bindings. They are numbered here, and nowhere else.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::layout::{Field, Layout};
use super::readers::reader;
use super::{Entries, Guest, grid_noun};
use crate::codegen::liveness::{FrameWork, Liveness};
use crate::codegen::names::Namer;
use crate::compile::{Compiled, Parameter};
use crate::ir::{Fetch, GridId, Op, Program, SceneRead, TextureId, Value, WORLD_ORIGIN};
use crate::plan::host::Host;
use crate::plan::{
    self, Binding, Filter, Plan, Resource, SampleType, Sampler, UniformField, ViewDimension, Wrap,
};
use crate::texture::{BUILTIN_PREFIX, Baked, Source};

pub struct Bindings {
    pub list: Vec<Binding>,
    pub layout: Layout,
    /// The names of the graph's uniform and of its type.
    pub uniform: [&'static str; 2],
    pub scene_reads: BTreeSet<SceneRead>,
    /// Places in the list. Textures that turned out equal share one.
    textures: BTreeMap<TextureId, usize>,
    grids: BTreeMap<GridId, usize>,
}

impl Bindings {
    pub fn new(
        compiled: &Compiled,
        live: &Liveness,
        frame_work: FrameWork,
        entries: &Entries,
        globals: &mut Namer,
    ) -> Self {
        let program = live.program;
        // Each texture, and whether it is filtered.
        let (mut textures, mut scene_reads) = (BTreeMap::<TextureId, bool>::new(), BTreeSet::new());
        for &value in live.values() {
            match program.op(value) {
                Op::Fetch(Fetch::Scene(read)) => drop(scene_reads.insert(read)),
                Op::Fetch(fetch) if let Some(id) = fetch.texture() => {
                    *textures.entry(id).or_default() |= fetch.is_filtered()
                }
                Op::Foreign { id, .. } => {
                    textures.extend(compiled.foreign[id.0 as usize].textures.iter().map(|&id| (id, true)))
                }
                _ => {}
            }
        }
        scene_reads.extend(entries.screen.map(|_| SceneRead::Drawn));
        let mut list: Vec<Binding> =
            scene_reads.iter().flat_map(|&read| reader(read).bindings()).chain([host_uniform()]).collect();
        list.sort_by_key(|binding| binding.binding);
        list.dedup();

        let uniform =
            if frame_work == FrameWork::Host { ["frame", "Frame"] } else { ["parameters", "Parameters"] };
        let layout = Layout::new(live, frame_work);
        list.extend(graph_uniform(compiled, program, &layout, uniform[0]));
        let mut bindings =
            Self { list, layout, uniform, scene_reads, textures: BTreeMap::new(), grids: BTreeMap::new() };
        let mut next = 1..;
        bindings.add_textures(compiled, &textures, &mut next, globals);
        for &(id, ..) in &entries.grids {
            bindings.grids.entry(id).or_insert_with(|| {
                let (grid, name) =
                    (program.grid(id), globals.name(&format!("{}_grid", grid_noun(program, id))));
                let resource = Resource::Grid { size: grid.size, keeps_last_step: grid.keeps_last_step };
                bindings.list.extend(next.next().map(|binding| Binding::new(1, binding, &name, resource)));
                bindings.list.len() - 1
            });
        }
        bindings
    }

    /// Each takes two numbers. Those that wrap and filter alike share a sampler, which has the first one's second.
    fn add_textures(
        &mut self,
        compiled: &Compiled,
        read: &BTreeMap<TextureId, bool>,
        next: &mut std::ops::RangeFrom<u32>,
        globals: &mut Namer,
    ) {
        let mut samplers: Vec<(Sampler, String)> = Vec::new();
        for &id in read.keys() {
            let (texture, node) = &compiled.textures[id.0 as usize];
            let equals = || read.iter().filter(|(other, _)| compiled.texture(**other) == texture);
            if let Some(&place) = equals().find_map(|(other, _)| self.textures.get(other)) {
                self.textures.insert(id, place);
                continue;
            }
            let (binding, format, mipmaps) =
                (next.start, texture.format(), equals().any(|(_, &is_filtered)| is_filtered));
            next.start += 2;
            let mag_filter = if texture.smooth { Filter::Linear } else { Filter::Nearest };
            let wanted = Sampler { address_mode: texture.wrap, mag_filter, compare: None };
            let mut new_sampler = None;
            // A shader filters floats itself.
            let sampler = (mipmaps && !format.is_float()).then(|| {
                samplers.iter().find(|known| known.0 == wanted).map(|known| known.1.clone()).unwrap_or_else(
                    || {
                        let wrap = match texture.wrap {
                            Wrap::Repeat => "repeat",
                            Wrap::Clamp => "clamp",
                            Wrap::Mirror => "mirror",
                        };
                        let name = globals
                            .name(&format!("{wrap}{}_sampler", if texture.smooth { "" } else { "_nearest" }));
                        new_sampler = Some(Binding::new(1, binding + 1, &name, Resource::Sampler(wanted)));
                        samplers.push((wanted, name.to_string()));
                        name.to_string()
                    },
                )
            });
            let described = plan::Texture {
                file: None,
                source: match &texture.source {
                    Source::Builtin(name) => format!("{BUILTIN_PREFIX}{name}"),
                    Source::Baked(map) => map.name().to_owned(),
                    Source::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                },
                format,
                sample_type: if format.is_float() {
                    SampleType::UnfilterableFloat
                } else {
                    SampleType::Float
                },
                size: [0; 2],
                mipmaps,
                alpha_is_coverage: texture.alpha_is_coverage,
                sampler,
                placement: None,
                image: id.0 as usize,
            };
            self.textures.insert(id, self.list.len());
            let name = match texture.source {
                Source::Baked(Baked::Bed) => "bed_heights".to_owned(),
                Source::Baked(Baked::BedPlacement) => "bed_placement".to_owned(),
                _ => format!("{node}_texture"),
            };
            self.list.push(Binding::new(1, binding, &globals.name(&name), Resource::Texture(described)));
            self.list.extend(new_sampler);
        }
    }

    /// A texture's name, and its sampler's. `None` for one that the shader does not read.
    pub fn texture(&self, id: TextureId) -> Option<(&str, Option<&str>)> {
        let binding = &self.list[*self.textures.get(&id)?];
        let Resource::Texture(texture) = &binding.resource else { return None };
        Some((&binding.name, texture.sampler.as_deref()))
    }

    pub fn grid(&self, id: GridId) -> &str {
        &self.list[self.grids[&id]].name
    }

    /// The names of the bindings that computing some values may read, in order.
    pub fn read_by(
        &self,
        compiled: &Compiled,
        program: &Program,
        roots: &[Value],
        pictures: &[SceneRead],
    ) -> Vec<String> {
        let (mut pictures, mut textures, mut names) = (pictures.to_vec(), Vec::new(), Vec::<&str>::new());
        let is_uniform = |binding: &Binding| matches!(binding.resource, Resource::Uniform { .. });
        if !self.list.iter().all(is_uniform) {
            for value in program.within_reach(roots) {
                match program.op(value) {
                    Op::Fetch(Fetch::Scene(read)) => pictures.push(read),
                    Op::Fetch(Fetch::Grid(id)) => names.push(self.grid(id)),
                    Op::Fetch(fetch) => textures.extend(fetch.texture()),
                    Op::Foreign { id, .. } => textures.extend(&compiled.foreign[id.0 as usize].textures),
                    _ => {}
                }
            }
        }
        names.extend(
            textures
                .into_iter()
                .filter_map(|id| self.texture(id))
                .flat_map(|(name, sampler)| sampler.into_iter().chain([name])),
        );
        let of_scene: Vec<Binding> =
            BTreeSet::from_iter(pictures).into_iter().flat_map(|read| reader(read).bindings()).collect();
        let is_read = |binding: &&Binding| {
            is_uniform(binding) || names.contains(&&*binding.name) || of_scene.contains(binding)
        };
        self.list.iter().filter(is_read).map(|binding| binding.name.clone()).collect()
    }

    /// The start of the shader. A guest has its own way to all of group 0.
    pub fn declarations(&self, plan: &Plan, guest: Option<&Guest>) -> String {
        let mut out = guest.map_or(format!("{}\n", Host::WGSL), |guest| guest.start.to_owned());
        let declare = |out: &mut String, group: u32, attribute: &str| {
            for binding in plan.bindings.iter().filter(|binding| binding.group == group) {
                let (space, ty) = match &binding.resource {
                    Resource::Uniform { .. } => {
                        ("<uniform>", if group == 0 { "Host" } else { self.uniform[1] })
                    }
                    Resource::SceneTexture { view_dimension: ViewDimension::Cube, .. } => {
                        ("", "texture_cube<f32>")
                    }
                    Resource::SceneTexture { sample_type: SampleType::Depth, .. } => ("", "texture_depth_2d"),
                    Resource::SceneTexture { .. } | Resource::Texture(_) | Resource::Grid { .. } => {
                        ("", "texture_2d<f32>")
                    }
                    Resource::Sampler(Sampler { compare: Some(_), .. }) => ("", "sampler_comparison"),
                    Resource::Sampler(_) => ("", "sampler"),
                };
                if let Resource::SceneTexture { doc, .. } = &binding.resource {
                    out.extend(["// ", doc, "\n"]);
                }
                *out += &format!(
                    "{attribute} @binding({}) var{space} {}: {ty};\n",
                    binding.binding, binding.name
                );
            }
            out.push_str(if out.ends_with("\n\n") { "" } else { "\n" });
        };
        if guest.is_none() {
            declare(&mut out, 0, "@group(0)");
        }
        if !self.layout.fields.is_empty() {
            let members = self
                .layout
                .fields
                .iter()
                .map(|field| format!("    {}: {},\n", field.name, field.wgsl_type()));
            out += &format!("struct {} {{\n{}}}\n\n", self.uniform[1], members.collect::<String>());
        }
        declare(&mut out, 1, guest.map_or("@group(1)", |guest| guest.graph_group));
        out.extend(
            self.scene_reads.iter().filter(|_| guest.is_none()).flat_map(|&read| [reader(read).wgsl, "\n"]),
        );
        if plan.textures().any(|(_, texture)| texture.mipmaps && texture.sampler.is_none()) {
            out.extend([include_str!("helpers/floats.wgsl"), "\n"]);
        }
        out
    }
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

/// It is listed as a parameter, so that a host sets it as it does those.
fn origin_field(field: &Field) -> UniformField {
    UniformField {
        name: field.name.clone(),
        wgsl_type: field.wgsl_type(),
        offset_bytes: field.offset_bytes,
        doc: "The world x and z, in whole metres, from which Host and the mesh are given.".into(),
        parameter: Some(plan::Parameter {
            parameter: "host.origin_m".into(),
            default: vec![0.0; 2],
            control: plan::Control::Number,
            min: None,
            max: None,
        }),
    }
}

fn graph_uniform(compiled: &Compiled, program: &Program, layout: &Layout, name: &str) -> Option<Binding> {
    let by_uniform: FxHashMap<u32, &Parameter> =
        compiled.parameters.iter().map(|parameter| (parameter.uniform, parameter)).collect();
    let field = |field: &Field| {
        if program.op(field.values[0]) == Op::Uniform(WORLD_ORIGIN) && field.rows.is_none() {
            return origin_field(field);
        }
        let parameter =
            if let Op::Uniform(index) = program.op(field.values[0]) { by_uniform.get(&index) } else { None };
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
    let fields: Vec<_> = layout.fields.iter().map(field).collect();
    (!fields.is_empty())
        .then(|| Binding::new(1, 0, name, Resource::Uniform { size_bytes: layout.size_bytes, fields }))
}
