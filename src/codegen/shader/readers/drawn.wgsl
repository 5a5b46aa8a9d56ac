fn drawn_color(screen_uv: vec2f) -> vec3f {
    return textureSampleLevel(drawn_texture, scene_sampler, screen_uv, 0.0).rgb;
}
