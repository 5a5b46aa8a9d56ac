fn scene_position(screen_uv: vec2f) -> vec3f {
    // Depth is never filtered: a blend of near and far lies on neither.
    let size = vec2f(textureDimensions(scene_depth_texture));
    let texel = vec2i(clamp(screen_uv * size, vec2f(0.0), size - 1.0));
    let depth = textureLoad(scene_depth_texture, texel, 0).x;
    let ndc = (vec2f(texel) + 0.5) / size * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    let world = host.world_from_clip * vec4f(ndc, depth, 1.0);
    return world.xyz / max(world.w, 1e-7);
}
