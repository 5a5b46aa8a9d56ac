const BOB_DIRECTION = vec2f(-0.95782629, 0.28734789);
const BOB_LENGTH_M: f32 = 9.0;

@vertex
fn vertex_main(@location(0) model: vec3f, @location(1) cell_m: f32) -> Pixel {
    let rest = place(model);
    let phase = TAU * (dot(rest.xz, BOB_DIRECTION / BOB_LENGTH_M) + turns(vec4f(-0.41650796)).x);
    let height_m = 0.035 * saturate(2.0 - cell_m * (4.0 / BOB_LENGTH_M));
    let sway = BOB_DIRECTION * cos(phase);
    return displaced(rest, height_m * vec3f(sway.x, sin(phase), sway.y));
}

// Height counts three times, so that a ring hugs the waterline.
fn ring_distance_m2(to_scene: vec3f) -> f32 {
    return dot(to_scene * vec3f(1.0, 3.0, 1.0), to_scene);
}

@fragment
fn fragment_main(pixel: Pixel) -> @location(0) vec4f {
    let screen_uv = pixel.clip_position.xy / host.viewport_px;
    let below = pixel.position - scene_position(screen_uv);
    let depth_m = water_depth_m(below, towards_eye(pixel.position));
    let water = mix(parameters.shallow_color, parameters.deep_color, saturate(depth_m / max(parameters.deep_at_m, 1e-6)));

    // A step to the camera's right leaves w alone, and the pixel already has 1 / w.
    let ring_m = max(parameters.ring_m, 1e-4);
    let right = vec4f(host.view_from_world[0].x, host.view_from_world[1].x, host.view_from_world[2].x, 0.0);
    let reach = vec2f(0.5 * ring_m * (host.clip_from_world * right).x * pixel.clip_position.w, 0.0);
    var nearest_m2 = ring_distance_m2(below);
    nearest_m2 = min(nearest_m2, ring_distance_m2(scene_position(screen_uv - 0.6 * reach) - pixel.position));
    nearest_m2 = min(nearest_m2, ring_distance_m2(scene_position(screen_uv - 0.3 * reach) - pixel.position));
    nearest_m2 = min(nearest_m2, ring_distance_m2(scene_position(screen_uv + 0.3 * reach) - pixel.position));
    nearest_m2 = min(nearest_m2, ring_distance_m2(scene_position(screen_uv + 0.6 * reach) - pixel.position));
    let shore_m = mix(parameters.foam_on_walls_m, parameters.foam_on_beach_m, saturate(scene_normal(screen_uv).y));
    let open_water = saturate(min(depth_m / max(shore_m, 1e-6), sqrt(nearest_m2) / ring_m));

    let uv = pixel.rest / SIZE_M + 0.5;
    let bend = textureSample(bend_texture, repeat_sampler, uv).xy * 0.54 - 0.27;
    let noise = textureSample(noise_texture, repeat_sampler, uv * vec2f(1.2, 3.0) + bend + turns(vec4f(0.03)).x).x;
    let color = mix(water, vec4f(1.0), smoothstep(-0.01, 0.01, noise - open_water * parameters.foam_cutoff));
    return vec4f(color.rgb, saturate(color.a));
}
