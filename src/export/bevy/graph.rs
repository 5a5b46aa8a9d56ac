//! `graph.rs`: the plan and the sky as constants of the types in `runtime/plan.rs`.

use glam::Vec3;

use super::images::{SKY_FILE, SKY_SIDE};
use crate::export::output::{Place, file_name};
use crate::export::{Export, textures};
use crate::plan::{
    BED, BED_PLACEMENT, Binding, Cull, DDS_HEADER_BYTES, Draws, Pass, Plan, RenderState, Resource, Wrap,
};
use crate::scene::sky::atmosphere::{clear_sky, fog_per_m};

pub fn source(export: &Export, plan: &Plan, place: &Place) -> String {
    let imports = "//! What this graph asks of Bevy.\n\n\
        use bevy::math::Vec3;\nuse bevy::render::render_resource::*;\n\nuse super::plan::*;\n";
    [imports, &plan_constant(export, plan, place), &sky_constant(export)].join("\n")
}

fn plan_constant(export: &Export, plan: &Plan, place: &Place) -> String {
    let Plan { geometry, size_m, step_s, warm_up_s, .. } = plan;
    let RenderState { src_factor, dst_factor, depth_write, depth_prepass, .. } = plan.render_state;
    let cull_mode = match plan.render_state.cull_mode {
        Cull::None => "None".to_owned(),
        face => format!("Some(Face::{face:?})"),
    };
    let locations: Vec<u32> = plan.vertex_attributes.iter().map(|attribute| attribute.location).collect();
    let pictures: Vec<_> = plan.scene_inputs.iter().map(|picture| format!("Picture::{picture:?}")).collect();
    let pictures = pictures.join(", ");
    let mut files = textures::paths(plan, place).into_iter().map(|path| file_name(&path));
    let own_bindings = plan.bindings.iter().filter(|binding| binding.group == 1);
    let bindings: String = own_bindings.filter_map(|own| binding_row(export, own, &mut files)).collect();
    let number = |source| Some(plan.textures().find(|(_, texture)| texture.source == source)?.0.binding);
    let bed_bindings = number(BED).zip(number(BED_PLACEMENT)).map(<[u32; 2]>::from);
    let passes: String = plan.passes.iter().map(|pass| pass_row(plan, pass)).collect();
    format!(
        "#[rustfmt::skip]
pub static PLAN: Plan = Plan {{
    geometry: Geometry::{geometry:?},
    size_m: {:?},
    vertex_locations: &{locations:?},
    pictures: &[{pictures}],
    bindings: &[\n{bindings}    ],
    bed_bindings: {bed_bindings:?},
    render_state: RenderState {{
        cull_mode: {cull_mode},
        src_factor: BlendFactor::{src_factor:?},
        dst_factor: BlendFactor::{dst_factor:?},
        depth_write: {depth_write},
        depth_prepass: {depth_prepass},
    }},
    passes: &[\n{passes}    ],
    step_s: {step_s:?},
    warm_up_s: {warm_up_s:?},
}};\n",
        *size_m as f32
    )
}

/// `files` are those of the textures that are still to come.
fn binding_row(
    export: &Export,
    binding: &Binding,
    files: &mut impl Iterator<Item = String>,
) -> Option<String> {
    let resource = match &binding.resource {
        Resource::Uniform { .. } => "Uniform".to_owned(),
        Resource::SceneTexture { .. } => return None,
        Resource::Texture(texture) => {
            let (image, format) = (&export.images[texture.image], texture.format);
            let (size, mip_count) = (image.size(), image.texture_data(texture.mipmaps).len());
            let bytes = format!("include_bytes!({:?})", files.next()?);
            let texels = match format.is_float() {
                true => format!("Floats({bytes}.split_at({DDS_HEADER_BYTES}).1)"),
                false => format!("Png({bytes})"),
            };
            format!(
                "Texture {{\n            size: {size:?}, format: TextureFormat::{format:?}, mip_count: {mip_count},\n            \
                 texels: Texels::{texels},\n        }}"
            )
        }
        Resource::Grid { size, keeps_last_step } => {
            format!("Grid {{ size: {size:?}, keeps_last_step: {keeps_last_step} }}")
        }
        Resource::Sampler(sampler) => {
            let wrap = match sampler.address_mode {
                Wrap::Repeat => "Repeat",
                Wrap::Clamp => "ClampToEdge",
                Wrap::Mirror => "MirrorRepeat",
            };
            let filter = sampler.mag_filter;
            format!("Sampler {{ address_mode: AddressMode::{wrap}, mag_filter: FilterMode::{filter:?} }}")
        }
    };
    Some(format!("        ({}, Resource::{resource}),\n", binding.binding))
}

fn pass_row(plan: &Plan, pass: &Pass) -> String {
    let draws = match &pass.draws {
        Draws::Grid { grid } => {
            let filled = plan.bindings.iter().find(|binding| binding.name == *grid);
            format!("Grid {{ binding: {} }}", filled.expect("each grid has a binding").binding)
        }
        other => format!("{other:?}"),
    };
    let reads: Vec<u32> = plan.reads(pass).filter(|read| read.group == 1).map(|read| read.binding).collect();
    let (runs, vertex, fragment) = (pass.runs, &pass.entry_points.vertex, &pass.entry_points.fragment);
    format!(
        "        Pass {{\n            draws: Draws::{draws}, runs: Runs::{runs:?}, reads: &{reads:?},\n            \
         vertex: {vertex:?}, fragment: {fragment:?},\n        }},\n"
    )
}

fn sky_constant(export: &Export) -> String {
    let light = clear_sky(&export.scene.sky).0;
    let [direction, sun, ambient] = [light.towards_light, light.light_color, light.ambient_color]
        .map(|Vec3 { x, y, z }| format!("Vec3::new({x:?}, {y:?}, {z:?})"));
    let fog_per_m = fog_per_m(&export.scene.sky);
    format!(
        "#[allow(clippy::approx_constant)]
pub static SKY: Sky = Sky {{
    sun_direction: {direction},
    sun_color: {sun},
    ambient_color: {ambient},
    fog_per_m: {fog_per_m:?},
    texels: include_bytes!({SKY_FILE:?}),
    side: {SKY_SIDE},
}};\n"
    )
}
