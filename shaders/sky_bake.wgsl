// Marches clouds in front of the clear sky, once for each time of day.

// Mirrors `BakeUniform` in src/preview/sky.rs.
struct Bake {
    towards_light: vec3f,
    cloud_cover: f32,
    light_color: vec3f,
    panorama_turn: f32,
    ambient_color: vec3f,
    first_column: u32,
    fog_per_m: f32,
}

@group(0) @binding(0) var<uniform> bake: Bake;
// The cloudless sky as a dome, or the user's panorama.
@group(0) @binding(1) var clear_sky: texture_2d<f32>;
@group(0) @binding(2) var dome_sampler: sampler;
// Red: where clouds gather. Green: high wisps.
@group(0) @binding(3) var weather: texture_2d<f32>;
@group(0) @binding(4) var billows: texture_3d<f32>;
@group(0) @binding(5) var repeat_sampler: sampler;
@group(0) @binding(6) var dome: texture_storage_2d<rgba16float, write>;
@group(0) @binding(7) var faces: texture_storage_2d_array<rgba16float, write>;
@group(0) @binding(8) var sharper_cube: texture_cube<f32>;

const PLANET_RADIUS_KM: f32 = 3000.0;
const CLOUD_BASE_KM: f32 = 1.3;
const CLOUD_DEPTH_KM: f32 = 1.25;
const WEATHER_TILE_KM: f32 = 34.0;
const EXTINCTION_PER_KM: f32 = 13.0;
const CLEAR_FOG_PER_M: f32 = 3e-4;
const MIST_DEPTH_M: f32 = 90.0;
// Brighter than this, a panorama's texel is its sun, which the cube leaves out.
const SKY_LIMIT: f32 = 6.0;

fn distance_to_altitude_km(up: f32, altitude_km: f32) -> f32 {
    let rise = altitude_km * (2.0 * PLANET_RADIUS_KM + altitude_km);
    let along = PLANET_RADIUS_KM * up;
    return rise / (sqrt(along * along + rise) + along);
}

// How far inside a cloud's smooth outline a point is. `height` is 0..1 through the layer.
fn cloud_outline(point_km: vec3f, height: f32) -> f32 {
    let gathering = textureSampleLevel(weather, repeat_sampler, point_km.xz / WEATHER_TILE_KM + vec2f(0.31, 0.62), 0.0).r;
    return gathering - mix(0.74, 0.14, bake.cloud_cover) - 0.33 * height * height - 0.12 * ramp(0.09, 0.0, height);
}

fn billow(point_km: vec3f) -> f32 {
    return textureSampleLevel(billows, repeat_sampler, point_km / 2.3, 0.0).r;
}

// Billows eat into the outline, at two sizes.
fn cloud_density(point_km: vec3f, outline: f32) -> f32 {
    return saturate((outline - 0.17 + 0.17 * billow(point_km) + 0.05 * billow(3.4 * point_km.zxy)) * 16.0);
}

// The light that clouds send along a ray, and in alpha what they let through. The ray strides
// through clear air, and takes steps of `fine_km` in and near a cloud.
fn cumulus(direction: vec3f, fine_km: f32) -> vec4f {
    let start_km = distance_to_altitude_km(direction.y, CLOUD_BASE_KM);
    let length_km = distance_to_altitude_km(direction.y, CLOUD_BASE_KM + CLOUD_DEPTH_KM) - start_km;
    let step_km = fine_km * (0.6 + 0.06 * start_km);
    let sunward = dot(direction, bake.towards_light);
    let phase = 0.7 + 0.1 * sunward + 0.035 / pow(1.08 - sunward, 1.25);
    let reach = bake.towards_light * 0.22;
    let overcast = ramp(0.55, 1.0, bake.cloud_cover);
    // While the water glitters with the sun or moon, no cloud may hide it.
    let parting = 0.4 * (1.0 - overcast) * exp((sunward - 1.0) * 230.0);
    var scattered = vec3f(0.0);
    var through = 1.0;
    var along_km = 0.0;
    while along_km < length_km && through > 0.03 {
        let height = along_km / length_km;
        let point_km = direction * (start_km + along_km);
        let outline = cloud_outline(point_km, height) - parting;
        // The outline rises fastest at the base of the layer.
        let slope_per_km = 0.33 + 1.6 * direction.y * f32(height < 0.1);
        along_km += max(step_km, -outline / slope_per_km);
        if outline > 0.0 {
            let density = cloud_density(point_km, outline);
            if density > 0.0 {
                let beyond = cloud_outline(point_km + 2.5 * reach, height + 2.5 * reach.y / CLOUD_DEPTH_KM) - parting;
                let shade = 1.3 * cloud_density(point_km + 0.6 * reach, mix(outline, beyond, 0.3)) + 11.0 * max(beyond, 0.0);
                // The second, slower term stands for light that has bounced many times.
                let sun = bake.light_color * (0.66 * phase * exp(-shade) + 0.19 * exp(-0.22 * shade));
                let gloom = exp(-(0.9 + 2.6 * overcast) * outline) * (1.0 + overcast * (0.1 + 1.1 * billow(point_km * 0.8)));
                let caught = through * (1.0 - exp(-density * EXTINCTION_PER_KM * step_km));
                scattered += caught * (sun + bake.ambient_color * mix(0.95, 1.3, height) * gloom);
                through -= caught;
            }
        }
    }
    // The ray stops a little short of opaque; spreading that evenly leaves no contour.
    let opacity = saturate((1.0 - through) / 0.97);
    let visible = exp(-start_km / 36.0) * ramp(0.004, 0.05, direction.y);
    return vec4f(scattered / max(1.0 - through, 1e-4) * opacity * visible, 1.0 - opacity * visible);
}

fn cloudy_sky(direction: vec3f, fine_km: f32) -> vec4f {
    let clear = textureSampleLevel(clear_sky, dome_sampler, dome_uv(direction), 0.0).rgb;
    if direction.y < 0.004 || bake.cloud_cover <= 0.0 {
        return vec4f(clear, 1.0);
    }
    let high_km = direction.xz * distance_to_altitude_km(direction.y, 8.0);
    let wisp_uv = vec2f(dot(high_km, vec2f(0.8, 0.6)) / 190.0, dot(high_km, vec2f(-0.6, 0.8)) / 75.0);
    let wisps = ramp(0.5, 0.95, textureSampleLevel(weather, repeat_sampler, wisp_uv, 0.0).g);
    let veil = wisps * min(1.3 * bake.cloud_cover, 0.45) * ramp(0.03, 0.25, direction.y);
    let color = mix(clear, 0.6 * bake.light_color + bake.ambient_color, veil);
    let clouds = cumulus(direction, fine_km);
    let cloudy = vec4f(clouds.rgb + color * clouds.a, clouds.a * (1.0 - veil));
    // Mist lies low, so it hides the clouds near the horizon as it does the hills in front of them.
    let through_mist = exp(-max(bake.fog_per_m - CLEAR_FOG_PER_M, 0.0) * MIST_DEPTH_M / direction.y);
    return mix(vec4f(clear, 0.75), cloudy, through_mist);
}

@compute @workgroup_size(8, 8)
fn bake_dome(@builtin(global_invocation_id) id: vec3u) {
    let texel = id.xy + vec2u(bake.first_column, 0u);
    let uv = (vec2f(texel) + 0.5) / vec2f(textureDimensions(dome));
    let heading = (uv.x - 0.5) * TAU;
    let up = uv.y * uv.y;
    let across = sqrt(1.0 - up * up);
    let direction = vec3f(sin(heading) * across, up, -cos(heading) * across);
    textureStore(dome, texel, cloudy_sky(direction, 0.035 * sqrt(4096.0 / f32(textureDimensions(dome).x))));
}

fn cube_direction(id: vec3u) -> vec3f {
    let p = 2.0 * (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(faces)) - 1.0;
    let side = 1.0 - 2.0 * f32(id.z & 1u);
    switch id.z / 2u {
        case 0u: { return normalize(vec3f(side, -p.y, -side * p.x)); }
        case 1u: { return normalize(vec3f(p.x, side, side * p.y)); }
        default: { return normalize(vec3f(side * p.x, -p.y, side)); }
    }
}

fn store_face(id: vec3u, color: vec3f) {
    if all(id.xy < textureDimensions(faces)) {
        textureStore(faces, id.xy, id.z, vec4f(color, 1.0));
    }
}

// Below the horizon the cube keeps the horizon's colour, for rays that waves turn downwards.
@compute @workgroup_size(8, 8)
fn bake_cube(@builtin(global_invocation_id) id: vec3u) {
    store_face(id, cloudy_sky(cube_direction(id), 0.11).rgb);
}

// The direction `radius` away from `centre`, at `turn` (0..1) round it.
fn around(centre: vec3f, radius: f32, turn: f32) -> vec3f {
    let right = normalize(cross(centre, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(centre.y) > 0.99)));
    return normalize(centre + radius * (right * cos(turn * TAU) + cross(centre, right) * sin(turn * TAU)));
}

@compute @workgroup_size(8, 8)
fn cube_from_panorama(@builtin(global_invocation_id) id: vec3u) {
    var sum = vec3f(0.0);
    for (var tap = 0.0; tap < 6.0; tap += 1.0) {
        let direction = around(cube_direction(id), 0.6 / f32(textureDimensions(faces).x), tap / 6.0);
        let color = textureSampleLevel(clear_sky, dome_sampler, panorama_uv(direction, bake.panorama_turn), 0.0).rgb;
        sum += color * min(1.0, SKY_LIMIT / max(luminance(color), 1e-6));
    }
    store_face(id, sum / 6.0);
}

@compute @workgroup_size(8, 8)
fn blur_cube(@builtin(global_invocation_id) id: vec3u) {
    let centre = cube_direction(id);
    var sum = 2.0 * textureSampleLevel(sharper_cube, dome_sampler, centre, 0.0).rgb;
    for (var tap = 0.0; tap < 6.0; tap += 1.0) {
        let direction = around(centre, 1.5 / f32(textureDimensions(faces).x), tap / 6.0);
        sum += textureSampleLevel(sharper_cube, dome_sampler, direction, 0.0).rgb;
    }
    store_face(id, sum / 8.0);
}
