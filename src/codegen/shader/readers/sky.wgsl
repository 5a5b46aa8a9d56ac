fn sky_color(direction: vec3f, blur: f32) -> vec3f {
    let level = blur * f32(textureNumLevels(sky_texture) - 1u);
    return textureSampleLevel(sky_texture, scene_sampler, direction, level).rgb;
}
