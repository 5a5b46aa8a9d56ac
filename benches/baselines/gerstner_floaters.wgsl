// Water4's four waves, one to a component.
const FREQUENCY = vec4f(0.5, 0.38, 0.59, 0.6);
const DIRECTION_X = vec4f(0.469144, -0.2, 0.703389, 0.717574);
const DIRECTION_Z = vec4f(0.354051, 0.1, -0.68, -0.2);
const SPEED = vec4f(-3.0, 2.0, 1.0, 3.0);
const WAVENUMBER = vec4f(0.2938742, 0.084970586, 0.5772227, 0.44695467);
// Three layers of ripples, and the weather that stirs them.
const LAYER_SIZE_M = vec3f(9.6, 3.6768, 1.3344);
const LAYER_OCTAVE = vec3f(3.2630343, 1.8784508, 0.4161912);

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
    let field = textureSampleLevel(ripples_texture, ripples_sampler, turned(xz, along / size_m) + vec2f(drift, 0.0), mip) - 0.5;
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

@fragment
fn fragment_main(pixel: Pixel) -> @location(0) vec4f {
    let per_x = dpdx(pixel.rest);
    let per_y = dpdy(pixel.rest);
    let footprint_m = sqrt(max(dot(per_x, per_x), dot(per_y, per_y)));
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

    let drift = turns(vec4f(-0.035968944, -0.058120366, -0.09647623, -0.0028846154));
    let beat = turns(vec4f(0.40694216, 0.65755683, 1.091504, 1.1));
    let weather_uv = turned(pixel.rest, vec2f(-0.65079135, 0.7592566)) / vec2f(312.0, 456.0) + vec2f(drift.w, 0.0);
    let weather = textureSample(ripples_texture_2, ripples_sampler_2, weather_uv);
    let octaves = log2(max(footprint_m * (0.22 + 0.5 * abs(view.y)), 1e-30)) - LAYER_OCTAVE;
    let mips = octaves + log2(f32(textureDimensions(ripples_texture).x));
    let phases = 30.0 * weather.yzy + TAU * beat.xyz;
    let strength = parameters.ripple_strength * (0.14433756 * clamp(3.0 * weather.x - 0.5, 0.5, 1.35));
    let slope = strength / 0.16 * (
        ripple_slope(pixel.rest, vec2f(-0.87168306, 0.49007), LAYER_SIZE_M.x, drift.x, mips.x, phases.x)
        + ripple_slope(pixel.rest, vec2f(-0.18750972, 0.98226273), LAYER_SIZE_M.y, drift.y, mips.y, phases.y)
        + ripple_slope(pixel.rest, vec2f(-0.7437255, 0.6684851), LAYER_SIZE_M.z, drift.z, mips.z, phases.z)
    );
    let normal = unit(swell - vec3f(slope.x, 0.0, slope.y));
    let lost_waves = dot(amplitude * amplitude * (0.5 * WAVENUMBER * WAVENUMBER), 1.0 - kept * kept);
    let lost_ripples = dot(saturate((octaves + 7.321928) / 3.0), vec3f(strength * strength));
    let spread = min(lost_waves + lost_ripples, 1.0);
    let roughness = sqrt(sqrt(spread));

    let body = parameters.deep_color * (host.sun_color * max(dot(swell, host.sun_direction), 0.0) + host.ambient_color);
    let backlit = 0.5 - 0.5 * dot(view, host.sun_direction);
    let thin = saturate(0.45 + (0.7 / 1.1) * (pixel.position.y - host.world_from_model[3].y));
    let grazing = 1.0 - abs(view.y);
    let through = thin * thin * saturate(0.25 + 3.0 * (dot(normal, view) - view.y)) * (0.3 + 0.7 * grazing * grazing);
    let glow_light = host.sun_color * (0.15 + 0.5 * backlit * backlit) + 0.5 * host.ambient_color;
    let water = body + vec3f(0.010022826, 0.31854677, 0.26327342) * glow_light * through;

    let facing = dot(normal, view);
    let seen = unit(normal + view * (sqrt(facing * facing + 0.8 * spread) - facing));
    let cosine = dot(seen, view);
    let bounce = 2.0 * cosine * seen - view;
    let mirror = sky_color(vec3f(bounce.x, abs(bounce.y), bounce.z), saturate(1.7 * roughness - 0.15));
    let cosines = saturate(cosine) * vec2f(1.0, 1.333 * 1.333);
    let refracted = sqrt(1.333 * 1.333 - 1.0 + cosines.x * cosines.x);
    let polarised = (cosines - refracted) / (cosines + refracted);

    let cell = bitcast<vec2u>(vec2i(floor(pixel.clip_position.xy * vec2f(0.4, 0.8) + 30.0 * normal.xz)));
    let bits = hash(cell.xxxx, cell.yyyy).x;
    let flash = 2.0 * fract(f32(bits & 0xffffu) / 65535.0 + beat.w) - 1.0;
    let spark = (flash * flash) * (flash * flash) * f32(bits >> 16u) * (10.0 / 65535.0);
    let sparkle = 0.8 * saturate(5.0 * roughness - 0.4) / (1.0 + footprint_m / 40.0);
    let glint = sun_glint(normal, view, spread + 1e-4);
    let glitter = glint / (1.0 + 1.5 * sqrt(glint)) * mix(1.0, spark, sparkle);

    let lit = mix(water, mirror, 0.5 * dot(polarised, polarised)) + host.sun_color * (glitter / (1.0 + glitter / 6.0));
    let clear = exp(-host.fog_per_m * distance(pixel.position, host.camera_position));
    return vec4f(mix(sky_color(-view, 0.0), lit, clear), 1.0);
}
