//! The manifest in words, as the comment at the top of a shader.
//!
//! A user's text is only ever written with `{:?}`. That escapes every kind of line break, and its closing
//! quote keeps a backslash from joining the next line to the comment in the C-like languages.

use super::manifest::{Binding, Manifest, Resource, UniformField};
use super::output::MARK;

/// The first line of every source file, without its comment marker.
pub fn credit(title: &str) -> String {
    format!("{title:?}. {MARK}: change the graph and export again, rather than editing this.")
}

/// `notes` are lines about this language or host.
pub fn comment(manifest: &Manifest, notes: &[&str]) -> String {
    let Manifest { entry_points, render_state: state, size_m, .. } = manifest;
    let mut lines = vec![credit(&manifest.title), String::new()];
    lines.push(format!(
        "Entry points: {} (vertex) and {} (fragment).",
        entry_points.vertex, entry_points.fragment
    ));
    lines.push("The colour is linear light: draw to an sRGB or floating-point target.".into());
    lines.push("Space is right-handed, with Y up, in metres. host.world_from_model places the mesh.".into());
    lines.push(match manifest.geometry {
        "mesh" => "The mesh may have any shape.".into(),
        "flat" => format!("The mesh is a level square that stays flat. UV is world xz / {size_m} + 0.5."),
        _ => format!("The mesh is a level grid, fine enough for the waves. UV is world xz / {size_m} + 0.5."),
    });
    lines.extend(manifest.past_limit().map(|cause| format!("Mind the host's limits: {cause}.")));
    lines.extend(notes.iter().map(|&note| note.to_owned()));

    lines.extend([String::new(), "Vertex layout:".into()]);
    for attribute in &manifest.vertex_attributes {
        let (location, format) = (attribute.location, attribute.format);
        lines.push(format!("  location {location}  {format:9}  {}. {}", attribute.name, attribute.doc));
    }

    lines.extend([String::new(), "Bindings, for both stages:".into()]);
    for binding in &manifest.bindings {
        lines.push(format!("  {}  {}: {}", address(binding), binding.name, describe(&binding.resource)));
        if let Resource::Uniform { fields, .. } = &binding.resource {
            // WGSL shows the host's fields itself, with their descriptions.
            let is_shown = |field: &&UniformField| field.parameter.is_some() || binding.slot.is_some();
            lines.extend(fields.iter().filter(is_shown).map(field_line));
        }
    }

    let word =
        |value: Result<serde_json::Value, _>| value.ok().and_then(|value| value.as_str().map(str::to_owned));
    let [source, scene] =
        [state.src_factor, state.dst_factor].map(|f| word(serde_json::to_value(f)).unwrap_or_default());
    let cull = word(serde_json::to_value(state.cull_mode)).unwrap_or_default();
    let write = if state.depth_write { "on" } else { "off" };
    lines.extend([
        String::new(),
        "Render state, after the opaque scene:".into(),
        format!("  triangles  counter-clockwise in front; cull {cull}"),
        format!("  blend      shader * {source} + scene * {scene}"),
        format!("  depth      write {write}; test less, or greater if your depth is reversed"),
    ]);
    let prepass =
        "  prepass    draw depth alone first, then pass equal depths, or hidden waves are blended too";
    lines.extend(state.depth_prepass.then(|| prepass.into()));
    lines.iter().map(|line| format!("// {line}").trim_end().to_owned() + "\n").chain(["\n".into()]).collect()
}

fn address(binding: &Binding) -> String {
    match (binding.slot, &binding.resource) {
        (None, _) => format!("group {} binding {}", binding.group, binding.binding),
        (Some(slot), Resource::Uniform { .. }) => format!("buffer {slot}"),
        (Some(slot), Resource::Sampler { .. }) => format!("sampler {slot}"),
        (Some(slot), _) => format!("texture {slot}"),
    }
}

fn describe(resource: &Resource) -> String {
    match resource {
        Resource::Uniform { size_bytes, .. } => format!("a uniform buffer of {size_bytes} bytes."),
        Resource::SceneTexture { doc, .. } => (*doc).to_owned(),
        Resource::Texture(texture) => {
            let (name, [width, height]) = (texture.file.as_ref().unwrap_or(&texture.source), texture.size);
            let mipmaps = match (texture.mipmaps, texture.alpha_is_coverage) {
                (true, true) => ", with mipmaps weighted by alpha",
                (true, false) => ", with mipmaps",
                (false, _) => "",
            };
            let unfilterable = if texture.sample_type == "float" { "" } else { "unfilterable " };
            let sampler =
                texture.sampler.as_ref().map(|name| format!(", through {name}")).unwrap_or_default();
            format!("{name:?}, {width}x{height}, as {unfilterable}{}{mipmaps}{sampler}.", texture.format)
        }
        Resource::Sampler { address_mode, mag_filter, compare } => {
            let compare = compare.map(|function| format!(", comparing {function}")).unwrap_or_default();
            format!("{mag_filter}, {address_mode}{compare}.")
        }
    }
}

fn field_line(field: &UniformField) -> String {
    let start = format!("      byte {:3}  {}: {}", field.offset_bytes, field.name, field.wgsl_type);
    let Some(info) = &field.parameter else { return format!("{start}  {}", field.doc) };
    let default: Vec<String> = info.default.iter().map(|&number| format!("{:?}", number as f32)).collect();
    let renamed =
        if info.parameter == field.name { String::new() } else { format!(" ({:?})", info.parameter) };
    let linear = if info.control == "color" { " (a linear colour)" } else { "" };
    format!("{start} = {}{linear}{renamed}", default.join(", "))
}
