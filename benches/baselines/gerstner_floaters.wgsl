// Water4's four waves, one to a component.
const FREQUENCY = vec4f(0.5, 0.38, 0.59, 0.6);
const DIRECTION_X = vec4f(0.469144, -0.2, 0.703389, 0.717574);
const DIRECTION_Z = vec4f(0.354051, 0.1, -0.68, -0.2);
const SPEED = vec4f(-3.0, 2.0, 1.0, 3.0);
const WAVENUMBER = vec4f(0.2938742, 0.084970586, 0.5772227, 0.44695467);
// Three layers of ripples, and the weather that stirs them.
const LAYER_SIZE_M = vec3f(6.4, 2.4512, 0.8896);
const LAYER_OCTAVE = vec3f(2.678072, 1.2934881, -0.16877131);

fn wave_phases(xz: vec2f) -> vec4f {
    return FREQUENCY * DIRECTION_X * xz.x + FREQUENCY * DIRECTION_Z * xz.y + TAU * turns(SPEED / TAU);
}

// A wave fades out as it nears two cells or pixels long.
fn resolved(footprint_m: f32) -> vec4f {
    return saturate(2.0 - footprint_m * (WAVENUMBER * (4.0 / TAU)));
}

@vertex
fn vertex_main(@location(0) model: vec3f, @location(1) cell_m: f32) -> Pixel {
    let rest = place(model);
    let phase = wave_phases(rest.xz);
    let height = parameters.amplitude * parameters.wave_scale * resolved(cell_m);
    let sway = parameters.steepness * height * cos(phase);
    return displaced(rest, vec3f(dot(sway, DIRECTION_X), dot(height, sin(phase)), dot(sway, DIRECTION_Z)));
}

fn turned(xz: vec2f, along: vec2f) -> vec2f {
    return vec2f(dot(xz, along), along.x * xz.y - along.y * xz.x);
}

fn ripple_slope(xz: vec2f, along: vec2f, size_m: f32, drift: f32, mip: f32, phase: f32) -> vec2f {
    let field = textureSampleLevel(ripples_texture, repeat_sampler, turned(xz, along / size_m) + vec2f(drift, 0.0), mip) - 0.5;
    return turned(field.xy * cos(phase) + field.zw * sin(phase), along * vec2f(1.0, -1.0));
}

// `spread` is the variance of the slopes that are too small to see.
fn sun_glint(normal: vec3f, view: vec3f, spread: f32) -> f32 {
    let halfway = unit(view + host.sun_direction);
    let cosine = max(dot(normal, halfway), 0.001);
    let secant2 = 1.0 / (cosine * cosine);
    let wide = exp((1.0 - secant2) * 0.25 / spread);
    let narrow = (wide * wide) * (wide * wide);
    let glance = saturate(1.0 - dot(view, halfway));
    let fresnel = 0.02 + 0.98 * (glance * glance) * (glance * glance) * glance;
    let facing = dot(normal, view);
    return (0.22 * narrow + 0.0075 * wide) * secant2 * secant2 / spread * fresnel * inverseSqrt(facing * facing + spread);
}

// Off the facets that face the eye, and never downwards; then the cosine of the angle at which it meets them.
fn bounce(normal: vec3f, view: vec3f, spread: f32) -> vec4f {
    let facing = dot(normal, view);
    let seen = unit(normal + view * (sqrt(facing * facing + 0.8 * spread) - facing));
    let cosine = dot(seen, view);
    let ray = 2.0 * cosine * seen - view;
    return vec4f(ray.x, abs(ray.y), ray.z, cosine);
}

fn screen_uv_of(clip: vec4f) -> vec2f {
    return clip.xy / max(clip.w, 1e-4) * vec2f(0.5, -0.5) + 0.5;
}

fn mirrored(uv: vec2f) -> vec4f {
    let texel = scene_reflection(uv);
    return vec4f(texel.rgb * texel.a, texel.a);
}

@fragment
fn fragment_main(pixel: Pixel) -> @location(0) vec4f {
    let footprint_m = pixel_size_m(pixel.rest);
    let view = towards_eye(pixel.position);

    let phase = wave_phases(pixel.rest);
    let kept = resolved(footprint_m);
    let amplitude = parameters.amplitude * parameters.wave_scale;
    let rise = amplitude * kept * cos(phase);
    let pinch = amplitude * kept * parameters.steepness * sin(phase);
    let shear = -dot(pinch, FREQUENCY * DIRECTION_X * DIRECTION_Z);
    let along_x = vec3f(1.0 - dot(pinch, FREQUENCY * DIRECTION_X * DIRECTION_X), dot(rise, FREQUENCY * DIRECTION_X), shear);
    let along_z = vec3f(shear, dot(rise, FREQUENCY * DIRECTION_Z), 1.0 - dot(pinch, FREQUENCY * DIRECTION_Z * DIRECTION_Z));
    let swell = unit(cross(along_z, along_x));

    let drift = turns(vec4f(-0.044052783, -0.071182616, -0.118158765, -0.0043269233));
    let beat = turns(vec4f(0.49840033, 0.8053394, 1.3368138, 1.1));
    let weather_uv = turned(pixel.rest, vec2f(-0.8479983, 0.52999896)) / vec2f(208.0, 304.0) + vec2f(drift.w, 0.0);
    let weather = textureSample(ripples_texture_2, repeat_sampler, weather_uv);
    let octaves = log2(max(footprint_m * (0.22 + 0.5 * abs(view.y)), 1e-30)) - LAYER_OCTAVE;
    let mips = octaves + log2(f32(textureDimensions(ripples_texture).x));
    let phases = 30.0 * weather.yzy + TAU * beat.xyz;
    let strength = parameters.ripple_strength * (0.14433756 * clamp(1.2 * weather.x + 0.4, 0.8, 1.14));
    let slope = strength / 0.16 * (
        ripple_slope(pixel.rest, vec2f(-0.97832197, 0.20708978), LAYER_SIZE_M.x, drift.x, mips.x, phases.x)
        + ripple_slope(pixel.rest, vec2f(-0.47256324, 0.88129675), LAYER_SIZE_M.y, drift.y, mips.y, phases.y)
        + ripple_slope(pixel.rest, vec2f(-0.90954876, 0.41559723), LAYER_SIZE_M.z, drift.z, mips.z, phases.z)
    );
    let normal = unit(unit(swell * vec3f(1.671429, 1.0, 1.671429)) - vec3f(slope.x, 0.0, slope.y));
    let lost_waves = dot(amplitude * amplitude * (0.5 * WAVENUMBER * WAVENUMBER), 1.0 - kept * kept);
    let lost_ripples = dot(saturate((octaves + 7.321928) / 3.0), vec3f(strength * strength));
    let spread = min(lost_waves + lost_ripples, 1.0);
    let roughness = sqrt(sqrt(spread));

    let body = parameters.deep_color * (host.sun_color * max(dot(normal, host.sun_direction), 0.0) + host.ambient_color);
    let backlit = 0.5 - 0.5 * dot(view, host.sun_direction);
    let thin = saturate(0.45 + (0.7 / 0.8) * (pixel.position.y - host.world_from_model[3].y));
    let grazing = 1.0 - abs(view.y);
    let through = thin * thin * saturate(0.25 + 3.0 * (dot(normal, view) - view.y)) * (0.45 + 1.05 * grazing * grazing);
    let glow_light = host.sun_color * (0.15 + 0.5 * backlit * backlit) + 0.5 * host.ambient_color;
    let water = body + vec3f(0.010022826, 0.31854677, 0.26327342) * glow_light * through;

    let distance_m = distance(pixel.position, host.camera_position);
    let reach_m = 1.0 + distance_m * min(distance_m / 120.0, 1.0);
    let sent_m = bounce(normal, view, 0.4096 * spread).xyz * reach_m;
    let level_m = view.y * reach_m;
    let bends_m = sent_m.y - level_m + vec2f(0.0, 0.35 * sqrt(spread) * reach_m);
    let limited_m = bends_m / (1.0 + abs(bends_m) / max(0.25 * abs(view.y) * (distance_m + reach_m), 0.001));
    let met = pixel.position + vec3f(sent_m.x, level_m + limited_m.x, sent_m.z);
    let clip = host.clip_from_world * vec4f(met.x, 2.0 * host.world_from_model[3].y - met.y, met.z, 1.0);
    let mirror_uv = screen_uv_of(clip);
    let smeared_uv = screen_uv_of(clip - host.clip_from_world[1] * (limited_m.y - limited_m.x));
    let objects = (mirrored(mirror_uv) + mirrored(smeared_uv) + mirrored(2.0 * mirror_uv - smeared_uv))
        / (3.0 + 18.0 * spread * reach_m);
    let ray = bounce(normal, view, spread);
    let mirror = sky_color(ray.xyz, 0.6 * smoothstep(0.05, 0.3, roughness)) * (1.0 - objects.a) + objects.rgb;
    let cosines = saturate(ray.w) * vec2f(1.0, 1.333 * 1.333);
    let refracted = sqrt(1.333 * 1.333 - 1.0 + cosines.x * cosines.x);
    let polarised = (cosines - refracted) / (cosines + refracted);

    let cell = bitcast<vec2u>(vec2i(floor(pixel.clip_position.xy * vec2f(0.4, 0.8) + 30.0 * normal.xz)));
    let bits = hash(cell.xxxx, cell.yyyy).x;
    let flash = 2.0 * fract(f32(bits & 0xffffu) / 65535.0 + beat.w) - 1.0;
    let spark = (flash * flash) * (flash * flash) * f32(bits >> 16u) * (10.0 / 65535.0);
    let sparkle = 0.8 * saturate(5.0 * roughness - 0.4) / (1.0 + footprint_m / 40.0);
    let glint = sun_glint(normal, view, spread + 1e-4);
    let glitter = glint / (1.0 + 1.5 * sqrt(glint)) * mix(1.0, spark, sparkle);

    let lit = mix(water, mirror, 0.5 * dot(polarised, polarised)) + host.sun_color * (glitter / (1.0 + glitter / 3.0));
    let below = pixel.position - scene_position(pixel.clip_position.xy / host.viewport_px);
    let color = mix(sky_color(-view, 0.0), lit, exp(-host.fog_per_m * distance_m));
    return vec4f(color, saturate(water_depth_m(below, view) / 0.45));
}
