//! The graph's shader in WESL, where Bevy's own view takes the place of group 0.

use crate::codegen::shader::{Guest, Request};
use crate::codegen::{FrameWork, Shader};
use crate::compile::Compiled;
use crate::plan::host::Host;

const IMPORTS: &str = "\
import super::host::host;
import super::readers::{
    drawn_color, drawn_texture, scene_color, scene_normal, scene_position, scene_reflection, sky_color,
    sun_visibility,
};
import super::view as bevy_view;

";
/// What the imports and hooks name, and WESL's one keyword that WGSL does not reserve.
const NAMES: &[&str] = &["bevy_view", "constants", "drawn_texture", "instance", "private"];
const GUEST: Guest = Guest {
    start: IMPORTS,
    graph_group: "@group(constants::MATERIAL_BIND_GROUP)",
    vertex_members: "    @builtin(instance_index) instance: u32,\n",
    vertex_start: "    bevy_view::start_vertex(vertex.instance);\n",
    passed: Some(["instance", "u32", "vertex.instance"]),
    fragment_start: "    bevy_view::start_fragment(pixel.instance);\n",
    screen_px: "bevy_view::in_viewport(pixel.clip_position.xy)",
    around_color: ["bevy_view::finish_color(", ")"],
    cover_start: "    bevy_view::start_cover();\n",
    cover_px: "bevy_view::in_viewport(pixel.xy)",
};

pub fn host() -> String {
    format!("{}\n// `view.wesl` fills it.\nvar<private> host: Host;\n", Host::WGSL)
}

pub fn water(compiled: &Compiled) -> String {
    let request = Request { reserved: NAMES, guest: Some(&GUEST), ..Request::default() };
    Shader::new(compiled, FrameWork::Host, request).wgsl
}
