const NOISE_TILING = vec2f(1.9, 3.1);
// Of the noise along u and v, of the swell, and of the picture.
const RATES = vec4f(0.07, -0.06, 0.14323945, 0.03);

fn noise_row(columns: vec3i, row: i32) -> vec3f {
    return vec3f(
        textureLoad(noise_texture, vec2i(columns.x, row), 0).x,
        textureLoad(noise_texture, vec2i(columns.y, row), 0).x,
        textureLoad(noise_texture, vec2i(columns.z, row), 0).x,
    );
}

// The height, then its slopes along x and z. The noise is a quadratic B-spline, as the CPU reads it.
fn waves(uv: vec2f, clock: vec4f, footprint_m: f32) -> vec3f {
    let size = vec2i(textureDimensions(noise_texture));
    let point = fract(uv * NOISE_TILING + clock.xy) * vec2f(size);
    let middle = min(vec2i(point), size - 1);
    let before = select(middle, size, middle == vec2i(0)) - 1;
    let after = select(middle + 1, vec2i(0), middle + 1 == size);
    let columns = vec3i(before.x, middle.x, after.x);
    let texels = mat3x3f(noise_row(columns, before.y), noise_row(columns, middle.y), noise_row(columns, after.y));

    let t = point - vec2f(middle);
    let first = 0.5 * (1.0 - t) * (1.0 - t);
    let last = 0.5 * t * t;
    let weights_x = vec3f(first.x, 1.0 - first.x - last.x, last.x);
    let blended = texels * vec3f(first.y, 1.0 - first.y - last.y, last.y);
    let rising = texels * vec3f(t.y - 1.0, 1.0 - 2.0 * t.y, t.y);
    let slopes = vec2f(dot(blended, vec3f(t.x - 1.0, 1.0 - 2.0 * t.x, t.x)), dot(rising, weights_x));
    let small = vec3f(dot(blended, weights_x) - 0.5, slopes * vec2f(size) * (NOISE_TILING / SIZE_M));

    let phase = uv.x + uv.y + TAU * clock.z;
    let small_m = parameters.small_wave_m * saturate((1.2 - footprint_m) / 0.9);
    return small * small_m + vec3f(sin(phase), vec2f(cos(phase) / SIZE_M)) * parameters.big_wave_m;
}

@vertex
fn vertex_main(@location(0) model: vec3f, @location(1) cell_m: f32) -> Pixel {
    let rest = place(model);
    return displaced(rest, vec3f(0.0, waves(rest.xz / SIZE_M + 0.5, turns(RATES), cell_m).x, 0.0));
}

@fragment
fn fragment_main(pixel: Pixel) -> @location(0) vec4f {
    let uv = pixel.rest / SIZE_M + 0.5;
    let clock = turns(RATES);
    let footprint_m = pixel_size_m(pixel.rest);
    let wobble = 0.2 * textureSample(noise_texture, repeat_sampler, uv * NOISE_TILING + clock.xy).y;
    let picture_uv = 3.1 * uv + wobble + vec2f(clock.w, 0.0);
    var color = textureSample(picture_texture, repeat_sampler, picture_uv).rgb * parameters.tint;

    let view = towards_eye(pixel.position);
    if parameters.lighting >= 0.5 {
        var normal = vec3f(0.0, 1.0, 0.0);
        if parameters.rebuild_normals >= 0.5 {
            let slopes = waves(uv, clock, footprint_m).yz;
            normal = normalize(vec3f(-slopes.x, 1.0, -slopes.y));
        }
        let facing = dot(normal, host.sun_direction);
        let aligned = clamp(dot(normal, unit(view + host.sun_direction)), 1e-30, 1.0);
        let highlight = 0.5 * pow(aligned, max(parameters.gloss, 0.001)) * smoothstep(0.0, 0.05, facing);
        color = color * (host.sun_color * (0.5 * facing + 0.5) + host.ambient_color) + host.sun_color * highlight;
    }
    var fade = 1.0;
    if parameters.depth_effect >= 0.5 {
        let below = pixel.position - scene_position(pixel.clip_position.xy / host.viewport_px);
        let depth = saturate(water_depth_m(below, view) / max(parameters.fade_depth_m, 1e-6));
        fade = depth * (1.5 - 0.5 * depth * depth);
    }
    color += parameters.shallow_color * (1.0 - fade);
    let clear = exp(-host.fog_per_m * distance(pixel.position, host.camera_position));
    return vec4f(mix(sky_color(-view, 0.0), color, clear), sqrt(fade));
}
