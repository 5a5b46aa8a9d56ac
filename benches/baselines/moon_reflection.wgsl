struct FlatPixel {
    @builtin(position) clip_position: vec4f,
    @location(0) centred: vec2f,
}

@vertex
fn vertex_main(@location(0) model: vec3f) -> FlatPixel {
    let position = place(model);
    let fit = vec2f(0.5 * host.viewport_px.x / max(host.viewport_px.y, 1.0), 1.0);
    return FlatPixel(host.clip_from_world * vec4f(position, 1.0), position.xz / SIZE_M * fit);
}

@fragment
fn fragment_main(pixel: FlatPixel) -> @location(0) vec4f {
    let nearness = abs(pixel.centred.y) + 0.07;
    let ground = vec2f(pixel.centred.x, 0.5) / nearness;
    let flow = flowing_noise(ground * vec2f(5.0, 24.0), vec2f(0.25, 1.68));
    let push = flow * vec2f(0.8, 2.0) * (abs(pixel.centred.y) * parameters.disturbance);
    let mirror_uv = pixel.centred * vec2f(1.0, -1.0) + 0.5 + push;
    let mirrored = textureSampleLevel(reflection_texture_2, mirror_sampler, mirror_uv, 0.5).rgb;
    let ripples = textureSample(ripples_texture, repeat_sampler, ground * vec2f(0.6, 1.5) + push).rgb;
    let water = mix(mirrored, ripples * parameters.water_color, parameters.water_share);
    let moon = textureSample(reflection_texture_2, mirror_sampler, pixel.centred + 0.5);
    return vec4f(mix(water, moon.rgb, moon.a), 1.0);
}
