fn scene_reflection(screen_uv: vec2f) -> vec4f {
    return textureSampleLevel(reflection_texture, scene_sampler, screen_uv, 0.0);
}
