// The pictures of the scene, as Bevy has them. WESL leaves out those that a graph does not read.

import bevy_pbr::render::{mesh_view_bindings, mesh_view_bindings::{lights, view}, mesh_view_types, shadows};
import bevy_pbr::prepass::utils as prepass;
import super::host::host;
import super::view::{scene_sampler, sky_texture, water_view};

@group(constants::MATERIAL_BIND_GROUP) @binding(201) var reflection_texture: texture_2d<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(204) var drawn_texture: texture_2d<f32>;

fn viewport_texel(screen_uv: vec2f) -> vec2f {
    return clamp(floor(screen_uv * host.viewport_px), vec2f(0.0), host.viewport_px - 1.0);
}

// Other cameras may have drawn to the rest of the picture.
fn sample_viewport(picture: texture_2d<f32>, screen_uv: vec2f) -> vec4f {
    let pixel = clamp(screen_uv * host.viewport_px, vec2f(0.5), host.viewport_px - 0.5);
    let uv = (pixel + view.viewport.xy) / vec2f(textureDimensions(picture));
    return textureSampleLevel(picture, scene_sampler, uv, 0.0);
}

fn scene_position(screen_uv: vec2f) -> vec3f {
    let texel = viewport_texel(screen_uv);
    var depth = 0.0;
    @if(DEPTH_PREPASS)
    depth = prepass::prepass_depth((texel + view.viewport.xy).xyxy, 0u);
    let ndc = (texel + 0.5) / host.viewport_px * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    let world = host.world_from_clip * vec4f(ndc, depth, 1.0);
    // The far plane is infinitely far away.
    return world.xyz / max(world.w, 1e-5);
}

fn scene_color(screen_uv: vec2f) -> vec3f {
    @if(VIEW_TRANSMISSION_TEXTURE)
    return sample_viewport(mesh_view_bindings::view_transmission_texture, screen_uv).rgb;
    @else
    return vec3f(0.0);
}

fn drawn_color(screen_uv: vec2f) -> vec3f {
    return sample_viewport(drawn_texture, screen_uv).rgb;
}

fn scene_normal(screen_uv: vec2f) -> vec3f {
    @if(NORMAL_PREPASS)
    return prepass::prepass_normal((viewport_texel(screen_uv) + view.viewport.xy).xyxy, 0u);
    @else
    return vec3f(0.0, 1.0, 0.0);
}

fn scene_reflection(screen_uv: vec2f) -> vec4f {
    // The mirror camera stands upright, so its picture is upside down. It serves one view only.
    let is_for_this_view = distance(host.camera_position, water_view.eye) < 1e-3;
    let mirrored = textureSampleLevel(reflection_texture, scene_sampler, vec2f(screen_uv.x, 1.0 - screen_uv.y), 0.0);
    let objects = mirrored * water_view.has_mirror * f32(is_for_this_view);
    let ndc = screen_uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    let near = host.world_from_clip * vec4f(ndc, 1.0, 1.0);
    let far = host.world_from_clip * vec4f(ndc, 0.01, 1.0);
    let sky = sky_color((far.xyz / far.w - near.xyz / near.w) * vec3f(1.0, -1.0, 1.0), 0.0);
    return vec4f(objects.rgb + sky * (1.0 - objects.a), objects.a);
}

fn sky_color(direction: vec3f, blur: f32) -> vec3f {
    // Bevy's cube maps are left-handed.
    let turned = water_view.sky_from_world * direction * vec3f(1.0, 1.0, -1.0);
    let mip = mix(water_view.sky_mips.x, water_view.sky_mips.y, blur);
    let color = textureSampleLevel(sky_texture, scene_sampler, turned, mip).rgb;
    return color * water_view.sky_brightness * view.exposure;
}

fn sun_visibility(position: vec3f) -> f32 {
    let casts_shadows = lights.directional_lights[0].flags & mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT;
    if lights.n_directional_lights == 0u || casts_shadows == 0u {
        return 1.0;
    }
    let point = vec4f(position, 1.0);
    let clip = host.clip_from_world * point;
    let pixel = (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * host.viewport_px;
    return shadows::fetch_directional_shadow(0u, point, vec3f(0.0, 1.0, 0.0), (host.view_from_world * point).z, pixel);
}
