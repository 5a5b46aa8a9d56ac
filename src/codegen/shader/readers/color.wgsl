fn scene_color(screen_uv: vec2f) -> vec3f {
    return textureSampleLevel(scene_color_texture, scene_sampler, screen_uv, 0.0).rgb;
}
