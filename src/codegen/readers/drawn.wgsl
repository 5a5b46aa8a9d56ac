fn drawn_color(screen_uv: vec2f) -> vec4f {
    return textureSampleLevel(drawn_texture, scene_sampler, screen_uv, 0.0);
}
