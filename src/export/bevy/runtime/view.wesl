// Fills `host` from Bevy's own uniforms, at the start of each stage.

import bevy_pbr::render::{mesh_functions, mesh_view_bindings::{lights, view}};
@if(TONEMAP_IN_SHADER) import bevy_core_pipeline::tonemapping::tone_mapping;
import super::host::host;

// Mirrors `WaterView` in bindings.rs.
struct WaterView {
    world_from_model: mat4x4f,
    sky_from_world: mat3x3f,
    eye: vec3f,
    has_mirror: f32,
    mesh_shift: vec3f,
    time_fraction: f32,
    whole_seconds: u32,
    fog_per_m: f32,
    sky_brightness: f32,
    sky_ambient: f32,
    sky_mips: vec2f,
}

@group(constants::MATERIAL_BIND_GROUP) @binding(200) var<uniform> water_view: WaterView;
@group(constants::MATERIAL_BIND_GROUP) @binding(202) var sky_texture: texture_cube<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(203) var scene_sampler: sampler;

fn start_vertex(instance: u32) {
    read_view();
    host.world_from_model = mesh_functions::get_world_from_local(instance);
    host.world_from_model[3] += vec4f(water_view.mesh_shift, 0.0);
}

// Only the fragment stage may read Bevy's lights.
fn start_fragment(instance: u32) {
    start_vertex(instance);
    read_lights();
}

// For a grid or screen pass.
fn start_cover() {
    read_view();
    read_lights();
    host.world_from_model = water_view.world_from_model;
}

fn read_view() {
    host.clip_from_world = view.clip_from_world;
    host.world_from_clip = view.world_from_clip;
    host.view_from_world = view.view_from_world;
    host.camera_position = view.world_position;
    host.viewport_px = view.viewport.zw;
    host.orthographic = view.clip_from_view[3].w;
    let near = view.view_from_clip * vec4f(0.0, 0.0, 1.0, 1.0);
    let far = view.view_from_clip * vec4f(0.0, 0.0, 0.0, 1.0);
    host.near_m = -near.z / near.w;
    host.far_m = -far.z / max(far.w, 1e-5);
    host.whole_seconds = water_view.whole_seconds;
    host.time_fraction = water_view.time_fraction;
    host.fog_per_m = water_view.fog_per_m;
}

fn read_lights() {
    host.ambient_color = lights.ambient_color.rgb * view.exposure;
    if water_view.sky_ambient > 0.0 {
        let above = textureSampleLevel(sky_texture, scene_sampler, vec3f(0.0, 1.0, 0.0), 16.0).rgb;
        host.ambient_color += above * water_view.sky_ambient * view.exposure;
    }
    host.sun_direction = vec3f(0.0, 1.0, 0.0);
    if lights.n_directional_lights > 0u {
        host.sun_direction = lights.directional_lights[0].direction_to_light;
        host.sun_color = lights.directional_lights[0].color.rgb * view.exposure / 3.14159265;
    }
}

// A pixel of the target, counted from the corner of the camera's part of it.
fn in_viewport(target_px: vec2f) -> vec2f {
    return target_px - view.viewport.xy;
}

fn finish_color(color: vec4f) -> vec4f {
    @if(TONEMAP_IN_SHADER)
    return tone_mapping(color, view.color_grading);
    @else
    return color;
}
