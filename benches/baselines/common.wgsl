// What the baselines share. Each is written directly in WGSL, for speed, under the export's own declarations.

const TAU: f32 = 6.28318531;
const SIZE_M: f32 = 20.0;

// Turns at each rate, plus some whole number. The seconds meet a fixed-point rate in a wrapping product.
fn turns(hertz: vec4f) -> vec4f {
    let whole = vec4i((hertz - round(hertz)) * 4294967296.0) * i32(host.whole_seconds);
    return vec4f(whole) * (1.0 / 4294967296.0) + hertz * host.time_fraction;
}

fn unit(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-30));
}

fn place(model: vec3f) -> vec3f {
    return (host.world_from_model * vec4f(model, 1.0)).xyz;
}

fn towards_eye(position: vec3f) -> vec3f {
    let back = vec3f(host.view_from_world[0].z, host.view_from_world[1].z, host.view_from_world[2].z);
    return unit(select(host.camera_position - position, back, host.orthographic > 0.5));
}

fn pixel_size_m(rest: vec2f) -> f32 {
    let across = dpdx(rest);
    let down = dpdy(rest);
    return sqrt(max(dot(across, across), dot(down, down)));
}

// Straight down, except at a grazing view of a wall.
fn water_depth_m(to_surface: vec3f, view: vec3f) -> f32 {
    return min(max(abs(to_surface.y), 0.03 * abs(dot(to_surface, view))), 1000.0);
}

// Four cells at once.
fn hash(x: vec4u, y: vec4u) -> vec4u {
    var bits = ((x & vec4u(1023u)) + (y & vec4u(1023u)) * 1024u + 1u) * 0x9e3779b1u;
    bits = (bits ^ (bits >> vec4u(15u))) * 0x85ebca77u;
    bits = (bits ^ (bits >> vec4u(13u))) * 0xc2b2ae3du;
    return bits ^ (bits >> vec4u(16u));
}

fn gradient_noise(point: vec2f) -> f32 {
    let corner = floor(point);
    let cell = bitcast<vec2u>(vec2i(corner));
    let p = point - corner;
    let bits = hash(cell.x + vec4u(0u, 1u, 0u, 1u), cell.y + vec4u(0u, 0u, 1u, 1u));
    let slope_x = vec4f(bits & vec4u(0xffffu)) * (2.0 / 65535.0) - 1.0;
    let slope_y = vec4f(bits >> vec4u(16u)) * (2.0 / 65535.0) - 1.0;
    let heights = slope_x * (p.x - vec4f(0.0, 1.0, 0.0, 1.0)) + slope_y * (p.y - vec4f(0.0, 0.0, 1.0, 1.0));
    let ease = p * p * p * (p * (p * 6.0 - 15.0) + 10.0);
    let rows = mix(heights.xz, heights.yw, ease.x);
    return mix(rows.x, rows.y, ease.y);
}

// The noise repeats every 1024 cells.
fn flowing_noise(point: vec2f, cells_per_s: vec2f) -> vec2f {
    let moved = point + 1024.0 * turns(cells_per_s.xyxy / 1024.0).xy;
    return vec2f(gradient_noise(moved), gradient_noise(moved + vec2f(37.5, 91.5)));
}

struct Pixel {
    @builtin(position) clip_position: vec4f,
    @location(0) rest: vec2f,
    @location(1) position: vec3f,
}

fn displaced(rest: vec3f, offset: vec3f) -> Pixel {
    return Pixel(host.clip_from_world * vec4f(rest + offset, 1.0), rest.xz, rest + offset);
}
