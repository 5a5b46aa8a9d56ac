//! The `bevy` target: a Rust module with a plugin, a material, its shader and the surface queries.

use super::header::credit;
use super::manifest::Manifest;
use super::output::{MARK, Output, Place};
use super::template::fill;
use super::wgsl::validated;
use super::{Export, rust_file, sky, textures, uniforms};
use crate::codegen::FrameWork;
use crate::codegen::readers::reader;
use crate::codegen::{Core, Hooks, TextureBinding, push_entry_points};
use crate::compile::Compiled;
use crate::graph::FileError;
use crate::ir::SceneRead;
use crate::plan::host::Host;
use crate::scene::sky::atmosphere::{clear_sky, fog_per_m};

const SKY_TEXELS: u32 = 64;
/// What the adapter declares, and the crates whose paths Bevy's preprocessor looks for.
const NAMES: &[&str] = &[
    "WaterView",
    "water_view",
    "bevy_host",
    "bevy_lit_host",
    "bevy_color",
    "bevy_pbr",
    "bevy_core_pipeline",
    "instance",
];
const HOOKS: Hooks = Hooks {
    vertex_members: "    @builtin(instance_index) instance: u32,\n",
    vertex_start: "    host = bevy_host(vertex.instance);\n",
    passed: Some(["instance", "u32", "vertex.instance"]),
    fragment_start: "    host = bevy_lit_host(pixel.instance);\n",
    screen_px: "pixel.clip_position.xy - bevy_pbr::mesh_view_bindings::view.viewport.xy",
    around_color: ["bevy_color(", ")"],
};
const MATERIAL_GROUP: &str = "@group(#{MATERIAL_BIND_GROUP})";

pub fn outputs(export: &Export, place: &Place) -> Result<Vec<Output>, FileError> {
    // Bevy's dialect is not WGSL, so the core is checked under the plain adapter.
    let shader = validated(export, FrameWork::Host)?.shader;
    let compiled = &export.compiled;
    let core = Core::new(compiled, &compiled.program, &compiled.entries(), FrameWork::Host, NAMES);
    let manifest = Manifest::new(export, &shader.plan, place);
    let source =
        |name: &str, text: &str| place.source(name, format!("// {}\n\n{text}", credit(&export.title)));
    let gpu = uniforms::graph_items(export, &shader, &manifest);

    let (light, dome) = clear_sky(&export.scene.sky);
    let vector = |vector: glam::Vec3| format!("Vec3::new({:?}, {:?}, {:?})", vector.x, vector.y, vector.z);
    let sky_holes = [
        ("sun_direction", vector(light.towards_light)),
        ("sun_color", vector(light.light_color)),
        ("ambient_color", vector(light.ambient_color)),
        ("fog_per_m", format!("{:?}", fog_per_m(&export.scene.sky))),
        ("side", SKY_TEXELS.to_string()),
    ];

    let mut outputs = textures::outputs(export, &shader.plan, place)?;
    outputs.extend(
        place.beside("sky.rgb9e5").map(|path| Output::new(path, sky::rgb9e5(sky::cube(&dome, SKY_TEXELS)))),
    );
    let material = material(&shader.textures, &shader.plan, place);
    outputs.extend([
        // No user's text: Bevy's preprocessor reads comments and quotes by rules of its own.
        place.source("water.wgsl", format!("// {MARK}, for Bevy 0.19.\n\n{}", wgsl(compiled, &core))),
        source("surface.rs", &rust_file::source(export, "bevy::math", &gpu)?),
        source("material.rs", &material),
        source("mesh.rs", include_str!("mesh.rs.in")),
        source("cameras.rs", include_str!("cameras.rs.in")),
        source("twin.rs", include_str!("twin.rs.in")),
        source("sky.rs", &fill(include_str!("sky.rs.in"), &sky_holes)),
        source("mod.rs", include_str!("mod.rs.in")),
    ]);
    Ok(outputs)
}

fn material(bound: &[TextureBinding], plan: &crate::plan::Plan, place: &Place) -> String {
    let (mut fields, mut values, mut files) = (String::new(), String::new(), String::new());
    for (index, (texture, path)) in bound.iter().zip(textures::paths(plan, place)).enumerate() {
        let visibility = "visibility(vertex, fragment)";
        let filterable = if texture.texture.format().is_float() { "filterable = false, " } else { "" };
        fields += &format!("    #[texture({}, {filterable}{visibility})]\n", texture.binding);
        fields.extend(
            texture.own_sampler().map(|own| format!("    #[sampler({}, {visibility})]\n", own.binding)),
        );
        fields += &format!("    image_{index}: Handle<Image>,\n");
        values += &format!("            image_{index}: images.graph[{index}].clone(),\n");
        files += &format!("    include_bytes!({:?}),\n", super::output::file_name(&path));
    }
    fill(include_str!("material.rs.in"), &[("fields", fields), ("values", values), ("files", files)])
}

fn wgsl(compiled: &Compiled, core: &Core) -> String {
    let mut text = [Host::WGSL, "\n", include_str!("host.wgsl"), "\n"].concat();
    core.push_graph_bindings(&mut text, FrameWork::Host, MATERIAL_GROUP);
    let mut reads = core.scene_reads.clone();
    reads.extend(reads.contains(&SceneRead::Reflection).then_some(SceneRead::Sky));
    text.extend(reads.into_iter().map(|read| function(include_str!("readers.wgsl"), reader(read).function)));
    text.push_str(&core.wgsl);
    push_entry_points(&mut text, compiled.geometry, core, &HOOKS);
    text
}

/// One function of some WGSL, with the comment above it and a blank line after, whatever the line ends are.
fn function(wgsl: &str, name: &str) -> String {
    let (lines, start) = (wgsl.lines().collect::<Vec<_>>(), format!("fn {name}("));
    let declares_it = |lines: &&[&str]| lines.iter().any(|line| line.starts_with(&start));
    let own = lines.split_inclusive(|line| *line == "}").find(declares_it).unwrap_or_default();
    own.join("\n").trim_start().to_owned() + "\n\n"
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_reader_is_found_in_a_checkout_with_windows_line_ends() {
        let wgsl = "fn a() {\r\n}\r\n\r\n// B.\r\nfn b() {\r\n\r\n    a();\r\n}\r\n";
        assert_eq!(super::function(wgsl, "b"), "// B.\nfn b() {\n\n    a();\n}\n\n");
    }
}
