fn scene_normal(screen_uv: vec2f) -> vec3f {
    return textureSampleLevel(scene_normal_texture, scene_sampler, screen_uv, 0.0).xyz;
}
