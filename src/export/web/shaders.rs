//! The page's WGSL, with what its script must know to bind and fill each by name.

use naga::TypeInner;
use serde_json::{Map, Value as Json, json};

use crate::codegen::shader::{Queries, Request};
use crate::codegen::{FrameWork, Shader, validate};
use crate::compile::{Compiled, Geometry};
use crate::scene::shaders;

const AFLOAT: [&str; 2] = [shaders::OBJECT, include_str!("afloat.wgsl")];
/// What those declare.
const AFLOAT_NAMES: &[&str] =
    &["Object", "Rider", "objects", "wet_heights", "present_heights", "riders", "dried", "ride", "wet"];

/// The graph's shader. On level water it also has the entry points of `afloat.wgsl`.
pub fn water(compiled: &Compiled) -> Shader {
    if compiled.geometry != Geometry::Plane {
        return compiled.shader(FrameWork::Host);
    }
    let request = Request { queries: Queries::Particles, reserved: AFLOAT_NAMES, guest: None };
    let mut shader = Shader::new(compiled, FrameWork::Host, request);
    shader.wgsl.extend(AFLOAT);
    shader
}

pub fn all(water_wgsl: &str) -> Result<Json, String> {
    Ok(json!({
        "water": reflected(water_wgsl)?,
        "sky": reflected(shaders::SKY)?,
        "gbuffer": reflected(shaders::GBUFFER)?,
        "shade": reflected(shaders::SHADE)?,
        "post": reflected(shaders::POST)?,
    }))
}

fn reflected(wgsl: &str) -> Result<Json, String> {
    let (module, info) = validate(wgsl)?;
    let bindings = |index: usize| {
        let used =
            module.global_variables.iter().filter(|&(id, _)| !info.get_entry_point(index)[id].is_empty());
        let in_first_group =
            |variable: &naga::GlobalVariable| variable.binding.filter(|place| place.group == 0);
        used.filter_map(|(_, variable)| {
            Some((variable.name.clone()?, in_first_group(variable)?.binding.into()))
        })
        .collect()
    };
    let entry_points = module.entry_points.iter().enumerate();
    let entry_points: Map<_, _> =
        entry_points.map(|(index, entry)| (entry.name.clone(), Json::Object(bindings(index)))).collect();

    let field = |member: &naga::StructMember| {
        let is_u32 = module.types[member.ty].inner.scalar() == Some(naga::Scalar::U32);
        json!({ "name": member.name, "type": if is_u32 { "u32" } else { "f32" }, "offset_bytes": member.offset })
    };
    let layout = |(_, declared): (_, &naga::Type)| {
        let TypeInner::Struct { members, span } = &declared.inner else { return None };
        let fields: Json = members.iter().map(field).collect();
        Some((declared.name.clone()?, json!({ "size_bytes": span, "fields": fields })))
    };
    let structs: Map<_, _> = module.types.iter().filter_map(layout).collect();
    Ok(json!({ "wgsl": wgsl, "entry_points": entry_points, "structs": structs }))
}
