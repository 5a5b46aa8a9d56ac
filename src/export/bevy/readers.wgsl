fn scene_position(screen_uv: vec2f) -> vec3f {
    let texel = clamp(floor(screen_uv * host.viewport_px), vec2f(0.0), host.viewport_px - 1.0);
    var depth = 0.0;
#ifdef DEPTH_PREPASS
    depth = bevy_pbr::prepass_utils::prepass_depth((texel + bevy_pbr::mesh_view_bindings::view.viewport.xy).xyxy, 0u);
#endif
    let ndc = (texel + 0.5) / host.viewport_px * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    let world = host.world_from_clip * vec4f(ndc, depth, 1.0);
    // The far plane is infinitely far away.
    return world.xyz / max(world.w, 1e-5);
}

fn scene_color(screen_uv: vec2f) -> vec3f {
    let pixel = clamp(screen_uv * host.viewport_px, vec2f(0.5), host.viewport_px - 0.5);
    let size = vec2f(textureDimensions(bevy_pbr::mesh_view_bindings::view_transmission_texture));
    let uv = (pixel + bevy_pbr::mesh_view_bindings::view.viewport.xy) / size;
    return textureSampleLevel(bevy_pbr::mesh_view_bindings::view_transmission_texture, bevy_pbr::mesh_view_bindings::view_transmission_sampler, uv, 0.0).rgb;
}

fn scene_normal(screen_uv: vec2f) -> vec3f {
#ifdef NORMAL_PREPASS
    let texel = clamp(floor(screen_uv * host.viewport_px), vec2f(0.0), host.viewport_px - 1.0);
    return bevy_pbr::prepass_utils::prepass_normal((texel + bevy_pbr::mesh_view_bindings::view.viewport.xy).xyxy, 0u);
#else
    return vec3f(0.0, 1.0, 0.0);
#endif
}

fn scene_reflection(screen_uv: vec2f) -> vec4f {
    // The mirror camera stands upright, so its picture is upside down. It serves one view only.
    let is_for_this_view = distance(host.camera_position, water_view.mirrored_eye) < 1e-3;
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
    let level = blur * f32(textureNumLevels(sky_texture) - 1u);
    let brightness = water_view.sky_brightness * bevy_pbr::mesh_view_bindings::view.exposure;
    return textureSampleLevel(sky_texture, scene_sampler, turned, level).rgb * brightness;
}

fn sun_visibility(position: vec3f) -> f32 {
    let lights = &bevy_pbr::mesh_view_bindings::lights;
    let flags = (*lights).directional_lights[0].flags;
    if (*lights).n_directional_lights == 0u || (flags & bevy_pbr::mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) == 0u {
        return 1.0;
    }
    let point = vec4f(position, 1.0);
    let clip = host.clip_from_world * point;
    let pixel = (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * host.viewport_px;
    return bevy_pbr::shadows::fetch_directional_shadow(0u, point, vec3f(0.0, 1.0, 0.0), (host.view_from_world * point).z, pixel);
}
