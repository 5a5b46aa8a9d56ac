//! The manifest in words, as the comment at the top of a shader.
//!
//! A user's text is only ever written with `{:?}`. That escapes every kind of line break, and its closing
//! quote keeps a backslash from joining the next line to the comment in the C-like languages.

use super::manifest::Manifest;
use super::output::MARK;
use crate::plan::{
    Binding, Control, Draws, Geometry, Pass, Plan, Resource, Runs, SampleType, Sampler, UniformField,
};

/// The first line of every source file, without its comment marker.
pub fn credit(title: &str) -> String {
    format!("{title:?}. {MARK}: change the graph and export again, rather than editing this.")
}

/// `notes` are lines about this language or host.
pub fn comment(manifest: &Manifest, notes: &[&str]) -> String {
    let Plan { entry_points, render_state: state, size_m, .. } = &manifest.plan;
    let mut lines = vec![credit(&manifest.title), String::new()];
    lines.push(format!(
        "Entry points: {} (vertex) and {} (fragment).",
        entry_points.vertex, entry_points.fragment
    ));
    lines.push("The colour is linear light: draw to an sRGB or floating-point target.".into());
    lines.push("Space is right-handed, with Y up, in metres. host.world_from_model places the mesh.".into());
    lines.push(match manifest.plan.geometry {
        Geometry::Mesh => "The mesh may have any shape.".into(),
        Geometry::Flat => {
            format!("The mesh is a level square that stays flat. UV is world xz / {size_m} + 0.5.")
        }
        Geometry::Plane => {
            format!("The mesh is a level grid, fine enough for the waves. UV is world xz / {size_m} + 0.5.")
        }
    });
    lines.extend(manifest.past_limit().map(|cause| format!("Mind the host's limits: {cause}.")));
    lines.extend(notes.iter().map(|&note| note.to_owned()));

    lines.extend([String::new(), "Vertex layout:".into()]);
    for attribute in &manifest.plan.vertex_attributes {
        let (location, format) = (attribute.location, &attribute.format);
        lines.push(format!("  location {location}  {format:9}  {}. {}", attribute.name, attribute.doc));
    }

    lines.extend([String::new(), "Bindings, for both stages:".into()]);
    for binding in &manifest.plan.bindings {
        let (start, description) =
            (format!("  {}  {}:", address(binding), binding.name), describe(&binding.resource));
        match start.len() + description.len() < 115 {
            true => lines.push(format!("{start} {description}")),
            false => lines.extend([start, format!("      {description}")]),
        }
        if let Resource::Uniform { fields, .. } = &binding.resource {
            // WGSL shows the host's fields itself, with their descriptions.
            let is_shown = |field: &&UniformField| field.parameter.is_some() || binding.slot.is_some();
            lines.extend(fields.iter().filter(is_shown).map(field_line));
        }
    }

    if manifest.plan.passes.len() > 1 {
        lines.extend([String::new(), "Passes, in order. The manifest lists what each reads:".into()]);
        lines.extend(manifest.plan.passes.iter().map(|pass| pass_line(&manifest.plan, pass)));
    }

    let (source, scene, cull) = (word(state.src_factor), word(state.dst_factor), word(state.cull_mode));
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

/// As the manifest spells it.
fn word(value: impl serde::Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}

fn pass_line(plan: &Plan, pass: &Pass) -> String {
    let target = match &pass.draws {
        Draws::Grid { grid } => format!("fills {grid}"),
        Draws::Surface => "draws the mesh".into(),
        Draws::Screen => "covers the screen".into(),
    };
    let when = match pass.runs {
        Runs::OnChange => "when a parameter changes".into(),
        Runs::EachStep => format!("{:.0} times a second", 1.0 / plan.step_s),
        Runs::EachFrame => "each frame".into(),
    };
    format!("  {} with {} {target}, {when}", pass.entry_points.vertex, pass.entry_points.fragment)
}

fn address(binding: &Binding) -> String {
    match (binding.slot, &binding.resource) {
        (None, _) => format!("group {} binding {}", binding.group, binding.binding),
        (Some(slot), Resource::Uniform { .. }) => format!("buffer {slot}"),
        (Some(slot), Resource::Sampler(_)) => format!("sampler {slot}"),
        (Some(slot), _) => format!("texture {slot}"),
    }
}

fn describe(resource: &Resource) -> String {
    match resource {
        Resource::Uniform { size_bytes, .. } => format!("a uniform buffer of {size_bytes} bytes."),
        Resource::SceneTexture { doc, .. } => doc.clone(),
        Resource::Texture(texture) => {
            let (name, [width, height]) = (texture.file.as_ref().unwrap_or(&texture.source), texture.size);
            let mipmaps = match (texture.mipmaps, texture.alpha_is_coverage) {
                (true, true) => ", with mipmaps weighted by alpha",
                (true, false) => ", with mipmaps",
                (false, _) => "",
            };
            let unfilterable = if texture.sample_type == SampleType::Float { "" } else { "unfilterable " };
            let sampler =
                texture.sampler.as_ref().map(|name| format!(", through {name}")).unwrap_or_default();
            format!(
                "{name:?}, {width}x{height}, as {unfilterable}{}{mipmaps}{sampler}.",
                word(texture.format)
            )
        }
        Resource::Grid { size: [width, height], keeps_last_step } => {
            let copies = if *keeps_last_step { ", in two copies that swap after each step" } else { "" };
            format!("a {width}x{height} grid of unfilterable rgba32float{copies}.")
        }
        Resource::Sampler(Sampler { address_mode, mag_filter, compare }) => {
            let compare =
                compare.map(|function| format!(", comparing {}", word(function))).unwrap_or_default();
            format!("{}, {}{compare}.", word(mag_filter), word(address_mode))
        }
    }
}

fn field_line(field: &UniformField) -> String {
    let start = format!("      byte {:3}  {}: {}", field.offset_bytes, field.name, field.wgsl_type);
    let Some(info) = field.parameter.as_ref().filter(|_| field.doc.is_empty()) else {
        return format!("{start}  {}", field.doc);
    };
    let default: Vec<String> = info.default.iter().map(|&number| format!("{:?}", number as f32)).collect();
    let renamed =
        if info.parameter == field.name { String::new() } else { format!(" ({:?})", info.parameter) };
    let linear = if info.control == Control::Color { " (a linear colour)" } else { "" };
    format!("{start} = {}{linear}{renamed}", default.join(", "))
}
