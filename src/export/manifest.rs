//! Everything that a host must supply to draw a shader. Formats and states are named as in WebGPU.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use super::output::{MARK, Output, Place, file_name};
use super::{Export, Target, textures};
use crate::compile::host::{self, Host};
use crate::compile::wgsl::{Field, TextureBinding};
use crate::compile::{BlendFactor, Cull, FrameWork, Geometry, Parameter, Shader};
use crate::graph::FileError;
use crate::ir::{Op, SceneRead};
use crate::texture::{BUILTIN_PREFIX, Source, Wrap};

/// Samplers are shared, so there are at most eight, and every host has enough of those.
const PORTABLE_TEXTURES: usize = 16;

#[derive(Serialize)]
pub struct Manifest {
    format: u32,
    generator: String,
    pub target: Target,
    pub title: String,
    pub geometry: &'static str,
    pub size_m: f64,
    pub entry_points: EntryPoints,
    pub vertex_attributes: Vec<VertexAttribute>,
    pub scene_inputs: Vec<&'static str>,
    pub bindings: Vec<Binding>,
    pub render_state: State,
}

#[derive(Serialize)]
pub struct EntryPoints {
    pub vertex: String,
    pub fragment: String,
}

#[derive(Serialize)]
pub struct VertexAttribute {
    pub location: u32,
    pub name: &'static str,
    pub format: &'static str,
    pub doc: &'static str,
}

#[derive(Serialize)]
pub struct Binding {
    pub group: u32,
    pub binding: u32,
    /// In a language without groups: its number among the buffers, the textures or the samplers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slot: Option<u8>,
    pub name: String,
    #[serde(flatten)]
    pub resource: Resource,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Resource {
    Uniform {
        size_bytes: u32,
        fields: Vec<UniformField>,
    },
    /// A picture that the host draws.
    SceneTexture {
        sample_type: &'static str,
        view_dimension: &'static str,
        doc: &'static str,
    },
    Texture(TextureFile),
    /// It is always linear when it shrinks an image, and between mips.
    Sampler {
        address_mode: &'static str,
        mag_filter: &'static str,
        compare: Option<&'static str>,
    },
}

#[derive(Serialize)]
pub struct TextureFile {
    /// `None` if the export did not go to files.
    pub file: Option<String>,
    pub source: String,
    pub format: &'static str,
    pub sample_type: &'static str,
    pub size: [u32; 2],
    /// Whether the shader reads more than the largest level.
    pub mipmaps: bool,
    /// Whether mips should weight each colour by its alpha.
    pub alpha_is_coverage: bool,
    /// The name of the sampler that reads it, which others may share.
    pub sampler: Option<String>,
}

#[derive(Serialize)]
pub struct UniformField {
    pub name: String,
    #[serde(rename = "type")]
    pub wgsl_type: String,
    pub offset_bytes: u32,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub doc: &'static str,
    #[serde(flatten)]
    pub parameter: Option<ParameterInfo>,
}

#[derive(Serialize)]
pub struct ParameterInfo {
    /// Its name in the graph.
    pub parameter: String,
    /// What to write into the buffer, so a colour is linear.
    pub default: Vec<f64>,
    pub control: &'static str,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

#[derive(Serialize)]
pub struct State {
    pub topology: &'static str,
    pub front_face: &'static str,
    pub cull_mode: Cull,
    pub src_factor: BlendFactor,
    pub dst_factor: BlendFactor,
    pub depth_write: bool,
    pub depth_prepass: bool,
}

impl Manifest {
    pub fn new(export: &Export, shader: &Shader, frame_work: FrameWork, place: &Place) -> Self {
        let position = VertexAttribute {
            location: 0,
            name: "position",
            format: "float32x3",
            doc: "At rest, in model space.",
        };
        let attributes = shader.attributes.iter().map(|attribute| VertexAttribute {
            location: attribute.location,
            name: attribute.name,
            format: ["float32", "float32x2", "float32x3", "float32x4"]
                [usize::from(attribute.input.width()) - 1],
            doc: attribute.doc,
        });
        let [src_factor, dst_factor] = shader.state.blend.factors();
        let paths = textures::paths(&shader.textures, place);
        let mut bindings = host_bindings(&shader.scene_reads);
        bindings.extend(graph_uniform(export, shader, frame_work));
        for (index, texture) in shader.textures.iter().enumerate() {
            bindings.extend(texture_bindings(export, texture, paths.get(index)));
        }
        Self {
            format: 1,
            generator: format!("{MARK} {}", env!("CARGO_PKG_VERSION")),
            target: export.target,
            title: export.title.clone(),
            geometry: match shader.geometry {
                Geometry::Plane => "plane",
                Geometry::Flat => "flat",
                Geometry::Mesh => "mesh",
            },
            size_m: export.compiled.size_m,
            entry_points: EntryPoints { vertex: "vertex_main".into(), fragment: "fragment_main".into() },
            vertex_attributes: [position].into_iter().chain(attributes).collect(),
            scene_inputs: shader.scene_reads.iter().map(|&read| scene_input(read)).collect(),
            bindings,
            render_state: State {
                topology: "triangle-list",
                front_face: "ccw",
                cull_mode: shader.state.cull,
                src_factor,
                dst_factor,
                depth_write: shader.state.depth_write,
                depth_prepass: shader.state.needs_depth_prepass(),
            },
        }
    }

    /// If the shader reads more textures than some hosts of its target allow, what to say of that.
    pub fn past_limit(&self) -> Option<String> {
        let count =
            |is_kind: fn(&Resource) -> bool| self.bindings.iter().filter(|b| is_kind(&b.resource)).count();
        let own = count(|resource| matches!(resource, Resource::Texture(_)));
        let scene = count(|resource| matches!(resource, Resource::SceneTexture { .. }));
        let host = match self.target {
            Target::Hlsl => return None,
            Target::Glsl => "OpenGL is only sure to allow",
            Target::Spirv => "Vulkan is only sure to allow",
            Target::Msl => "Metal is only sure to allow",
            Target::Wgsl | Target::Rust | Target::Bevy | Target::Web => "WebGPU's default limits allow",
        };
        (own + scene > PORTABLE_TEXTURES).then(|| {
            format!(
                "the shader reads {} textures ({own} images and {scene} pictures of the scene), and {host} \
                 {PORTABLE_TEXTURES} a stage",
                own + scene
            )
        })
    }

    /// The manifest's own file and the images that it names.
    pub fn side_files(
        &self,
        export: &Export,
        shader: &Shader,
        place: &Place,
    ) -> Result<Vec<Output>, FileError> {
        let mut outputs = textures::outputs(export, &shader.textures, place)?;
        let json = serde_json::to_string_pretty(self).map_err(|error| export.failure(error))?;
        outputs.extend(place.manifest().map(|path| Output::new(path, json + "\n")));
        Ok(outputs)
    }
}

fn scene_input(read: SceneRead) -> &'static str {
    match read {
        SceneRead::Position => "depth",
        SceneRead::Color => "color",
        SceneRead::Normal => "normals",
        SceneRead::Reflection => "reflection",
        SceneRead::Sky => "sky",
        SceneRead::Shadow => "shadow",
    }
}

impl Export {
    /// What to tell the user if the shader needs more than some hosts allow. A web page is refused.
    pub fn limit_warning(&self) -> Option<String> {
        let count_at_most = self.compiled.textures.len() + SceneRead::Shadow as usize + 1;
        let may_pass = count_at_most > PORTABLE_TEXTURES && self.target != Target::Web;
        let shader = may_pass.then(|| self.compiled.shader(FrameWork::Host))?;
        let cause = Manifest::new(self, &shader, FrameWork::Host, &Place::NOWHERE).past_limit()?;
        Some(format!("{}: {cause}; the host must ask its device for more", self.compiled.name))
    }
}

impl Binding {
    fn new(group: u32, binding: u32, name: &str, resource: Resource) -> Self {
        Self { group, binding, slot: None, name: name.to_owned(), resource }
    }
}

fn host_bindings(reads: &BTreeSet<SceneRead>) -> Vec<Binding> {
    let field = |&(name, wgsl_type, offset, doc): &(&str, &str, usize, &'static str)| UniformField {
        name: name.to_owned(),
        wgsl_type: wgsl_type.to_owned(),
        offset_bytes: offset as u32,
        doc: doc.trim(),
        parameter: None,
    };
    let fields = Host::FIELDS.iter().map(field).collect();
    let uniform =
        Binding::new(0, 0, "host", Resource::Uniform { size_bytes: size_of::<Host>() as u32, fields });
    let used: BTreeSet<_> = reads.iter().flat_map(|&read| host::reader(read).bindings).collect();
    let pictures = used.into_iter().map(|&picture| {
        let texture = |sample_type, view_dimension| Resource::SceneTexture {
            sample_type,
            view_dimension,
            doc: picture.doc,
        };
        let sampler =
            |compare| Resource::Sampler { address_mode: "clamp-to-edge", mag_filter: "linear", compare };
        let resource = match picture {
            host::DEPTH => texture("unfilterable-float", "2d"),
            host::SKY => texture("float", "cube"),
            host::SHADOW => texture("depth", "2d"),
            host::SAMPLER => sampler(None),
            host::SHADOW_SAMPLER => sampler(Some("less-equal")),
            _ => texture("float", "2d"),
        };
        Binding::new(0, picture.binding, picture.name, resource)
    });
    [uniform].into_iter().chain(pictures).collect()
}

fn graph_uniform(export: &Export, shader: &Shader, frame_work: FrameWork) -> Option<Binding> {
    let compiled = &export.compiled;
    let by_uniform: rustc_hash::FxHashMap<u32, &Parameter> =
        compiled.parameters.iter().map(|parameter| (parameter.uniform, parameter)).collect();
    let field = |field: &Field| {
        let parameter = match compiled.program.op(field.values[0]) {
            Op::Uniform(index) => by_uniform.get(&index),
            _ => None,
        };
        UniformField {
            name: field.name.clone(),
            wgsl_type: field.wgsl_type(),
            offset_bytes: field.offset_bytes,
            doc: "",
            parameter: parameter.map(|parameter| ParameterInfo {
                parameter: parameter.name.clone(),
                default: compiled.parameters.uniform(parameter.uniform)[..parameter.value.len()].to_vec(),
                control: control(parameter),
                min: parameter.min,
                max: parameter.max,
            }),
        }
    };
    let fields: Vec<_> = shader.layout.fields.iter().map(field).collect();
    let (name, size_bytes) = (frame_work.uniform_names().0, shader.layout.size_bytes);
    (!fields.is_empty()).then(|| Binding::new(1, 0, name, Resource::Uniform { size_bytes, fields }))
}

/// The kind of widget that suits a parameter.
pub fn control(parameter: &Parameter) -> &'static str {
    match (parameter.is_color, parameter.is_toggle) {
        (true, _) => "color",
        (_, true) => "toggle",
        _ => "number",
    }
}

fn texture_bindings(export: &Export, bound: &TextureBinding, path: Option<&PathBuf>) -> Vec<Binding> {
    let texture = &bound.texture;
    let file = TextureFile {
        file: path.map(|path| file_name(path)),
        source: match &texture.source {
            Source::Builtin(name) => format!("{BUILTIN_PREFIX}{name}"),
            Source::File(path) => file_name(path),
        },
        format: texture.format().name(),
        sample_type: if texture.format().is_float() { "unfilterable-float" } else { "float" },
        size: export.images[bound.id.0 as usize].size(),
        mipmaps: bound.mipmaps,
        alpha_is_coverage: texture.alpha_is_coverage,
        sampler: bound.sampler.as_ref().map(|sampler| sampler.name.clone()),
    };
    let sampler = Resource::Sampler {
        address_mode: match texture.wrap {
            Wrap::Repeat => "repeat",
            Wrap::Clamp => "clamp-to-edge",
            Wrap::Mirror => "mirror-repeat",
        },
        mag_filter: if texture.smooth { "linear" } else { "nearest" },
        compare: None,
    };
    // OpenGL sets a sampler on each texture's unit, so there each texture is followed by its own.
    let listed = if export.target == Target::Glsl { bound.sampler.as_ref() } else { bound.own_sampler() };
    let sampler = listed.map(|listed| Binding::new(1, bound.binding + 1, &listed.name, sampler));
    [Binding::new(1, bound.binding, &bound.name, Resource::Texture(file))]
        .into_iter()
        .chain(sampler)
        .collect()
}
