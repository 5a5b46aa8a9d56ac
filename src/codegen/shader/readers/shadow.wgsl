fn sun_visibility(position: vec3f) -> f32 {
    let clip = host.shadow_from_world * vec4f(position, 1.0);
    let ndc = clip.xyz / clip.w;
    let uv = ndc.xy * vec2f(0.5, -0.5) + 0.5;
    let texel = 1.0 / vec2f(textureDimensions(shadow_texture));
    var lit = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let corner = vec2f(f32(tap & 1u), f32(tap >> 1u)) - 0.5;
        lit += 0.25 * textureSampleCompareLevel(shadow_texture, shadow_sampler, uv + corner * texel, min(ndc.z, 1.0));
    }
    return select(lit, 1.0, max(abs(ndc.x), abs(ndc.y)) > 1.0);
}
