// Filled from Bevy's own uniforms at the start of each stage.
var<private> host: Host;

// Mirrors `WaterView` in material.rs.
struct WaterView {
    sky_from_world: mat3x3f,
    mirrored_eye: vec3f,
    has_mirror: f32,
    mesh_shift: vec3f,
    time_fraction: f32,
    whole_seconds: u32,
    fog_per_m: f32,
    sky_brightness: f32,
    sky_ambient: f32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(200) var<uniform> water_view: WaterView;
@group(#{MATERIAL_BIND_GROUP}) @binding(201) var reflection_texture: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(202) var sky_texture: texture_cube<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(203) var scene_sampler: sampler;

fn bevy_host(instance: u32) -> Host {
    let view = &bevy_pbr::mesh_view_bindings::view;
    var filled: Host;
    filled.clip_from_world = (*view).clip_from_world;
    filled.world_from_clip = (*view).world_from_clip;
    filled.view_from_world = (*view).view_from_world;
    filled.world_from_model = bevy_pbr::mesh_functions::get_world_from_local(instance);
    filled.world_from_model[3] += vec4f(water_view.mesh_shift, 0.0);
    filled.camera_position = (*view).world_position;
    filled.viewport_px = (*view).viewport.zw;
    filled.orthographic = (*view).clip_from_view[3].w;
    let near = (*view).view_from_clip * vec4f(0.0, 0.0, 1.0, 1.0);
    let far = (*view).view_from_clip * vec4f(0.0, 0.0, 0.0, 1.0);
    filled.near_m = -near.z / near.w;
    filled.far_m = -far.z / max(far.w, 1e-5);
    filled.whole_seconds = water_view.whole_seconds;
    filled.time_fraction = water_view.time_fraction;
    filled.fog_per_m = water_view.fog_per_m;
    return filled;
}

// Only the fragment stage may read Bevy's lights.
fn bevy_lit_host(instance: u32) -> Host {
    let lights = &bevy_pbr::mesh_view_bindings::lights;
    let exposure = bevy_pbr::mesh_view_bindings::view.exposure;
    var filled = bevy_host(instance);
    filled.ambient_color = (*lights).ambient_color.rgb * exposure;
    if water_view.sky_ambient > 0.0 {
        let above = textureSampleLevel(sky_texture, scene_sampler, vec3f(0.0, 1.0, 0.0), 16.0).rgb;
        filled.ambient_color += above * water_view.sky_ambient * exposure;
    }
    filled.sun_direction = vec3f(0.0, 1.0, 0.0);
    if (*lights).n_directional_lights > 0u {
        filled.sun_direction = (*lights).directional_lights[0].direction_to_light;
        filled.sun_color = (*lights).directional_lights[0].color.rgb * exposure / 3.14159265;
    }
    return filled;
}

fn bevy_color(color: vec4f) -> vec4f {
#ifdef TONEMAP_IN_SHADER
    return bevy_core_pipeline::tonemapping::tone_mapping(color, bevy_pbr::mesh_view_bindings::view.color_grading);
#else
    return color;
#endif
}
