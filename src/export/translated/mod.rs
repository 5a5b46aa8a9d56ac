//! The `spirv`, `glsl`, `hlsl` and `msl` targets: the `wgsl` one, translated by naga.

mod per_component;

use naga::back::{glsl, hlsl, msl, spv};
use naga::{ResourceBinding, ShaderStage};

use super::manifest::Manifest;
use super::output::{Output, Place};
use super::wgsl::{Validated, validated};
use super::{Export, Target, header};
use crate::codegen::FrameWork;
use crate::graph::FileError;
use crate::plan::{Binding, EntryPoints, Resource};

type Translation<T> = Result<T, Box<dyn std::error::Error>>;

/// Direct3D 11 and Metal have this many sampler slots, and every OpenGL this many texture units.
const MAX_SAMPLERS: usize = 16;
const MAX_TEXTURES: usize = 128;

const GLSL_NOTES: &[&str] = &[
    "Clip space and pictures of the scene are WebGPU's: call glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE).",
    "Buffers are std140 blocks. A texture and the sampler listed for it share the texture's unit.",
];
const HLSL_NOTES: &[&str] = &[
    "Shader model 5.1. Buffers, textures and samplers are the b, t and s registers.",
    "Location N is the semantic LOCN. Matrices lie in memory column by column, as in WGSL.",
];
const MSL_NOTES: &[&str] =
    &["Metal 2.1. Location N is attribute(N); put vertex buffers at buffer 2 or later."];

pub fn outputs(export: &Export, place: &Place) -> Result<Vec<Output>, FileError> {
    let source = validated(export, FrameWork::Shader)?;
    let mut manifest = Manifest::new(export, &source.shader.plan, place);
    let mains = translate(&source, &mut manifest, place)
        .map_err(|cause| export.failure(format!("cannot write it as {}: {cause}", export.target.name())))?;
    let mut outputs = manifest.side_files(export, place)?;
    outputs.extend(mains);
    Ok(outputs)
}

fn translate(source: &Validated, manifest: &mut Manifest, place: &Place) -> Translation<Vec<Output>> {
    if manifest.target == Target::Spirv {
        return Ok(vec![place.main(to_spirv(source)?)]);
    }
    if manifest.target == Target::Glsl {
        manifest.plan.bindings = with_a_sampler_each(&manifest.plan.bindings);
    }
    assign_slots(&mut manifest.plan.bindings)?;
    let (notes, text) = match manifest.target {
        Target::Hlsl => (HLSL_NOTES, to_hlsl(source, manifest)?),
        Target::Msl => (MSL_NOTES, to_msl(source, manifest)?),
        _ => return glsl_files(source, manifest, place),
    };
    Ok(vec![place.main(header::comment(manifest, notes) + &text)])
}

/// A file has one entry point, `main`. The surface's are `water.*`, and the rest are named as their entry points.
fn glsl_files(source: &Validated, manifest: &mut Manifest, place: &Place) -> Translation<Vec<Output>> {
    let main = EntryPoints { vertex: "main".into(), fragment: "main".into() };
    let surface = std::mem::replace(&mut manifest.plan.entry_points, main.clone());
    let passes = manifest.plan.passes.iter_mut();
    passes.filter(|pass| pass.entry_points == surface).for_each(|pass| pass.entry_points = main.clone());
    let file = |entry: &naga::EntryPoint| {
        let stem =
            if [&surface.vertex, &surface.fragment].contains(&&entry.name) { "water" } else { &entry.name };
        let extension = if entry.stage == ShaderStage::Vertex { "vert" } else { "frag" };
        let text = to_glsl(source, manifest, entry.stage, entry.name.clone())?;
        Ok(place.source(&format!("{stem}.{extension}"), text))
    };
    source.module.entry_points.iter().map(file).collect()
}

/// OpenGL sets a sampler on each texture's unit, so there each of the graph's textures is followed by its own.
fn with_a_sampler_each(bindings: &[Binding]) -> Vec<Binding> {
    let mut listed = Vec::new();
    for binding in bindings {
        match &binding.resource {
            Resource::Sampler(_) if binding.group == 1 => {}
            Resource::Texture(texture) => {
                let sampler = bindings.iter().find(|other| Some(&other.name) == texture.sampler.as_ref());
                let own = sampler.map(|sampler| Binding { binding: binding.binding + 1, ..sampler.clone() });
                listed.extend([binding.clone()].into_iter().chain(own));
            }
            _ => listed.push(binding.clone()),
        }
    }
    listed
}

/// Numbers buffers, textures and samplers from 0, each kind apart.
fn assign_slots(bindings: &mut [Binding]) -> Translation<()> {
    let mut counts = [0; 3];
    for binding in bindings {
        let (kind, what, limit) = match binding.resource {
            Resource::Uniform { .. } => (0, "buffers", 2),
            Resource::Texture(_) | Resource::SceneTexture { .. } | Resource::Grid { .. } => {
                (1, "textures", MAX_TEXTURES)
            }
            Resource::Sampler(_) => (2, "samplers", MAX_SAMPLERS),
        };
        if counts[kind] == limit {
            return Err(format!(
                "the shader needs more than {limit} {what}; `{}` is one too many",
                binding.name
            )
            .into());
        }
        binding.slot = Some(counts[kind] as u8);
        counts[kind] += 1;
    }
    Ok(())
}

fn binding_map<T, Map: FromIterator<(ResourceBinding, T)>>(
    manifest: &Manifest,
    target: impl Fn(&Resource, u8) -> T,
) -> Map {
    let entry = |bound: &Binding| {
        let key = ResourceBinding { group: bound.group, binding: bound.binding };
        (key, target(&bound.resource, bound.slot.unwrap_or_default()))
    };
    manifest.plan.bindings.iter().map(entry).collect()
}

// Every loop of the core has a fixed count, so none of these needs naga's guard against endless ones.

fn to_spirv(source: &Validated) -> Translation<Vec<u8>> {
    let flags = spv::WriterFlags::ADJUST_COORDINATE_SPACE
        | spv::WriterFlags::LABEL_VARYINGS
        | spv::WriterFlags::DEBUG;
    let options = spv::Options { flags, force_loop_bounding: false, ..Default::default() };
    let words = spv::write_vec(&source.module, &source.info, &options, None)?;
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

fn to_glsl(
    source: &Validated,
    manifest: &Manifest,
    shader_stage: ShaderStage,
    entry_point: String,
) -> Translation<String> {
    let options = glsl::Options {
        version: glsl::Version::Desktop(450),
        writer_flags: glsl::WriterFlags::empty(),
        binding_map: binding_map(manifest, |_, slot| slot),
        ..Default::default()
    };
    let pipeline = glsl::PipelineOptions { shader_stage, entry_point, multiview: None };
    let mut text = String::new();
    glsl::Writer::new(&mut text, &source.module, &source.info, &options, &pipeline, Default::default())?
        .write()?;
    let (version, rest) = text.split_once('\n').unwrap_or_default();
    Ok(format!("{version}\n{}{rest}", header::comment(manifest, GLSL_NOTES)))
}

fn to_hlsl(source: &Validated, manifest: &Manifest) -> Translation<String> {
    let target = |_: &Resource, slot: u8| hlsl::BindTarget { register: slot.into(), ..Default::default() };
    let options = hlsl::Options {
        binding_map: binding_map(manifest, target),
        force_loop_bounding: false,
        ..Default::default()
    };
    let (mut text, (module, info)) = (String::new(), per_component::rewritten(source)?);
    hlsl::Writer::new(&mut text, &options, &Default::default()).write(&module, &info, None)?;
    Ok(text.lines().filter_map(with_plain_sampler).map(with_plain_table).collect())
}

/// naga reaches samplers through a heap and a buffer of indices, as only wgpu does. Engines expect registers.
fn with_plain_sampler(line: &str) -> Option<String> {
    let from_heap = line.strip_prefix("static const Sampler").and_then(|rest| {
        let (declaration, lookup) = rest.split_once(" = ")?;
        let register = lookup.strip_suffix("]];")?.rsplit_once('[')?.1;
        Some(format!("Sampler{declaration} : register(s{register});\n"))
    });
    let is_heap = ["SamplerState naga", "SamplerComparisonState naga", "StructuredBuffer<uint> naga"];
    from_heap.or_else(|| (!is_heap.iter().any(|start| line.starts_with(start))).then(|| format!("{line}\n")))
}

/// naga fills a table by calling a function, which some compilers refuse outside another function.
fn with_plain_table(line: String) -> String {
    let table = line.split_once(" = Constructarray").filter(|_| line.starts_with("static "));
    let rows = table
        .and_then(|(declaration, call)| Some((declaration, call.split_once('(')?.1.strip_suffix(");\n")?)));
    rows.map(|(declaration, rows)| format!("{declaration} = {{ {rows} }};\n")).unwrap_or(line)
}

fn to_msl(source: &Validated, manifest: &Manifest) -> Translation<String> {
    let target = |resource: &Resource, slot: u8| match resource {
        Resource::Uniform { .. } => msl::BindTarget { buffer: Some(slot), ..Default::default() },
        Resource::Sampler(_) => {
            msl::BindTarget { sampler: Some(msl::BindSamplerTarget::Resource(slot)), ..Default::default() }
        }
        _ => msl::BindTarget { texture: Some(slot), ..Default::default() },
    };
    let resources =
        msl::EntryPointResources { resources: binding_map(manifest, target), ..Default::default() };
    let entries = source.module.entry_points.iter();
    let options = msl::Options {
        lang_version: (2, 1),
        per_entry_point_map: entries.map(|entry| (entry.name.clone(), resources.clone())).collect(),
        fake_missing_bindings: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let (text, info) = msl::write_string(&source.module, &source.info, &options, &Default::default())?;
    info.entry_point_names.into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(text)
}
