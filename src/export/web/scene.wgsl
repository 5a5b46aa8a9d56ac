
// The page's sky and scenery.

struct Look {
    cloud_color: vec3f,
    clouds: f32,
    disc_color: vec3f,
    disc_radius: f32,
    stars: f32,
    // 1 where water lies at y = 0, so that low things are wet.
    at_sea: f32,
}

struct Rider {
    world_from_model: mat4x4f,
    rest: vec4f,
}

// Whether this pass draws what a mirror at y = 0 shows.
override MIRRORED: bool = false;

@group(0) @binding(0) var<uniform> host: Host;
@group(0) @binding(1) var<uniform> look: Look;
@group(0) @binding(2) var<storage> riders: array<Rider>;
@group(0) @binding(3) var dome: texture_2d<f32>;
@group(0) @binding(4) var dome_sampler: sampler;
@group(1) @binding(0) var shadow_texture: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;

// The materials of scenery.js.
const GROUND = 0u;
const WOOD = 1u;
const ROCK = 2u;
const TILES = 4u;
const LEAF = 5u;

// From -1 to 1.
fn noise(point: vec2f) -> f32 {
    let cell = vec3u(vec3i(vec3f(floor(point), 0.0)));
    let t = smoothstep(vec2f(0.0), vec2f(1.0), fract(point));
    let near = mix(cell_random(cell).x, cell_random(cell + vec3u(1u, 0u, 0u)).x, t.x);
    let far = mix(cell_random(cell + vec3u(0u, 1u, 0u)).x, cell_random(cell + vec3u(1u, 1u, 0u)).x, t.x);
    return 2.0 * mix(near, far, t.y) - 1.0;
}

// Octaves finer than `blur` are left out.
fn fractal(start: vec2f, octaves: u32, blur: f32) -> f32 {
    var point = start;
    var scale = 1.0;
    var sum = 0.0;
    for (var octave = 0u; octave < octaves && blur < scale; octave++) {
        sum += 0.5 * sqrt(scale * sqrt(scale)) * ramp(scale, 0.4 * scale, blur) * noise(point);
        point = mat2x2f(1.7, 1.2, -1.2, 1.7) * point + 7.3;
        scale *= 0.48;
    }
    return sum;
}

fn clear_sky(direction: vec3f) -> vec3f {
    return textureSampleLevel(dome, dome_sampler, dome_uv(direction), 0.0).rgb;
}

// Alpha is how much shows through the clouds.
fn cloudy_sky(direction: vec3f) -> vec4f {
    let clear = clear_sky(direction);
    if direction.y < 0.01 || look.clouds <= 0.0 {
        return vec4f(clear, 1.0);
    }
    let point = 1.5 * direction.xz / (direction.y + 0.16) + vec2f(3.1, 8.4);
    let edge = mix(0.5, -0.6, look.clouds);
    let depth = 0.8 * fractal(point, 6u, 0.0) + 0.25 * noise(0.3 * point) - edge;
    // Cloud is lit where it thins towards the sun and towards its top, which is nearer the zenith.
    let lit_side = 0.12 * host.sun_direction.xz - 0.16 * direction.xz;
    let beyond = 0.8 * fractal(point + lit_side, 3u, 0.0) + 0.25 * noise(0.3 * point) - edge;
    let sunward = 0.6 + 0.04 / pow(1.1 - dot(direction, host.sun_direction), 1.2);
    let light = look.cloud_color * sunward * (0.15 + 0.85 * exp(-5.0 * max(beyond, 0.0)));
    let cover = ramp(0.0, 0.2, depth) * ramp(0.01, 0.14, direction.y);
    return vec4f(mix(clear, light + host.ambient_color * (1.05 - 0.5 * saturate(depth)), cover), 1.0 - cover);
}

fn sun_and_stars(direction: vec3f) -> vec3f {
    let from_sun = distance(direction, host.sun_direction) / look.disc_radius;
    let glow = min(look.disc_color, vec3f(3.0)) * 0.25 / (1.0 + 0.6 * from_sun * from_sun);
    let cell = floor(direction * 110.0);
    let traits = cell_random(vec3u(vec3i(cell) + 512));
    let from_star = distance(direction, normalize(cell + 0.3 + 0.4 * traits.yzy)) / 0.0007;
    let star = look.stars * pow(traits.x, 24.0) * exp(-from_star * from_star) * ramp(0.02, 0.22, direction.y);
    return look.disc_color * ramp(1.06, 0.94, from_sun) + glow + 0.6 * star;
}

// Water too deep to show a bed.
fn abyss() -> vec3f {
    return vec3f(0.006, 0.03, 0.055) * (host.ambient_color + host.sun_color * host.sun_direction.y);
}

fn hazed(color: vec3f, direction: vec3f, distance_m: f32) -> vec3f {
    return mix(clear_sky(vec3f(direction.x, 0.02, direction.z)), color, exp(-host.fog_per_m * distance_m * vec3f(0.8, 1.0, 1.3)));
}

struct Corner {
    @builtin(position) clip_position: vec4f,
    @location(0) ndc: vec2f,
    @location(1) @interpolate(flat) face: u32,
}

struct Shaded {
    @location(0) color: vec4f,
    @location(1) normal: vec4f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32, @builtin(instance_index) face: u32) -> Corner {
    let ndc = 4.0 * vec2f(f32(index & 1u), f32(index >> 1u)) - 1.0;
    return Corner(vec4f(ndc, 0.0, 1.0), ndc, face);
}

@fragment
fn sky_face(corner: Corner) -> @location(0) vec4f {
    let p = corner.ndc;
    let side = 1.0 - 2.0 * f32(corner.face & 1u);
    let directions = array(vec3f(side, p.y, -side * p.x), vec3f(p.x, side, -side * p.y), vec3f(side * p.x, p.y, side));
    return vec4f(cloudy_sky(normalize(directions[corner.face / 2u])).rgb, 1.0);
}

@fragment
fn backdrop(corner: Corner) -> Shaded {
    let near = host.world_from_clip * vec4f(corner.ndc, 1.0, 1.0);
    let far = host.world_from_clip * vec4f(corner.ndc, 0.01, 1.0);
    let direction = normalize(far.xyz / far.w - near.xyz / near.w);
    let sky = cloudy_sky(direction);
    var color = sky.rgb + sky.a * sky.a * sun_and_stars(direction);
    if direction.y < 0.0 && !MIRRORED {
        let deep = hazed(abyss(), direction, max(host.camera_position.y, 0.5) / -direction.y);
        color = mix(mix(sky.rgb, 3.0 * abyss(), 1.0 - exp(3.5 * direction.y)), deep, look.at_sea);
    }
    return Shaded(vec4f(color, 0.0), vec4f(0.0, 1.0, 0.0, 0.0));
}

struct Point {
    @builtin(position) clip_position: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec3f,
    @location(3) model: vec3f,
    @location(4) @interpolate(flat) material: u32,
}

@vertex
fn place(
    @location(0) model: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec3f,
    @location(3) material: f32,
    @location(4) rider: f32,
) -> Point {
    let world_from_model = riders[u32(rider)].world_from_model;
    let position = world_from_model * vec4f(model, 1.0);
    let turned = world_from_model * vec4f(normal, 0.0);
    return Point(host.clip_from_world * position, position.xyz, turned.xyz, color, model, u32(material));
}

fn sun_visibility(position: vec3f) -> f32 {
    let ndc = (host.shadow_from_world * vec4f(position, 1.0)).xyz;
    var lit = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let uv = ndc.xy * vec2f(0.5, -0.5) + 0.5 + (vec2f(f32(tap & 1u), f32(tap >> 1u)) - 0.5) / 2048.0;
        lit += 0.25 * textureSampleCompareLevel(shadow_texture, shadow_sampler, uv, ndc.z);
    }
    return mix(lit, 1.0, ramp(0.9, 1.0, max(abs(ndc.x), abs(ndc.y))));
}

fn albedo(point: Point, normal: vec3f, pixel_m: f32) -> vec3f {
    let p = point.model;
    let sheared = p.xz + p.y * vec2f(0.8, -0.6);
    switch point.material {
        case GROUND: {
            let patches = fractal(p.xz / 3.0, 6u, pixel_m / 3.0);
            let ripples = sin(9.0 * p.x + 2.0 * p.z + 9.0 * patches) * ramp(0.2, 0.03, pixel_m) * ramp(0.1, -0.3, p.y);
            let sand = point.color * (1.0 + 0.12 * patches + 0.06 * ripples);
            let woods = fractal(p.xz / 40.0, 4u, pixel_m / 160.0);
            let plants = mix(vec3f(0.15, 0.22, 0.05), vec3f(0.035, 0.085, 0.025), ramp(1.8, 6.0, p.y)) * (1.0 + 0.6 * patches + woods);
            let bare = max(ramp(0.8, 0.66, normal.y), ramp(120.0, 200.0, p.y + 60.0 * woods));
            let green = ramp(0.0, 0.7, p.y + 0.6 * patches - 2.0 * point.color.r);
            return mix(sand, mix(plants, vec3f(0.2, 0.19, 0.17) * (1.0 + woods), bare), green);
        }
        case WOOD: {
            let grain = vec2f(22.0 * (p.x + p.z * (1.0 - abs(normal.y))), 1.5 * (p.y + p.z));
            return point.color * (1.0 + 0.4 * fractal(grain, 3u, 14.0 * pixel_m));
        }
        case ROCK: {
            return point.color * (1.0 + 0.35 * fractal(2.5 * sheared, 5u, 2.5 * pixel_m));
        }
        case TILES: {
            let to_joint = 0.5 - abs(fract(4.0 * p) - 0.5) + abs(normal);
            let joint = ramp(0.04 + 4.0 * pixel_m, 0.02, min(min(to_joint.x, to_joint.y), to_joint.z));
            let glaze = 0.92 + 0.16 * cell_random(vec3u(vec3i(floor(4.0 * p + 0.5 * abs(normal))))).x;
            return point.color * glaze * (1.0 - 0.4 * joint * ramp(0.12, 0.02, pixel_m));
        }
        case LEAF: {
            return point.color * max(1.0 + 0.9 * fractal(2.0 * sheared, 3u, pixel_m), 0.3);
        }
        default: {
            return point.color;
        }
    }
}

@fragment
fn shade(point: Point) -> Shaded {
    let along = array(dpdx(point.position), dpdy(point.position));
    if MIRRORED && point.position.y < -0.03 {
        discard;
    }
    let ray = point.position - host.camera_position;
    // Sheets have two sides, and each is lit on the one that shows.
    let face = cross(along[0], along[1]);
    let normal = normalize(point.normal) * select(-1.0, 1.0, dot(face, ray) * dot(face, point.normal) <= 0.0);
    let pixel_m = sqrt(length(along[0]) * length(along[1]));
    let y = point.position.y;
    let wet = look.at_sea * ramp(0.22, 0.08, y) * mix(0.4, 1.0, ramp(-0.5, -0.05, y));
    let sun = host.sun_color * sun_visibility(point.position + 0.04 * normal);
    let facing = dot(normal, host.sun_direction);
    let diffuse = max(facing, select(0.0, 0.25 - 0.25 * facing, point.material == LEAF));
    let bounced = 0.12 * host.sun_color * max(host.sun_direction.y, 0.0) + 0.3 * host.ambient_color;
    let light = sun * diffuse + mix(bounced, host.ambient_color, 0.6 + 0.4 * normal.y);
    let lit = albedo(point, normal, pixel_m) * (1.0 - 0.28 * wet) * light;
    let color = hazed(mix(lit, abyss(), look.at_sea * ramp(-5.0, -22.0, y)), ray, length(ray));
    return Shaded(vec4f(color, 1.0), vec4f(normal, 1.0));
}
