const PI: f32 = 3.14159265;
const TAU: f32 = 6.28318531;

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// As smoothstep, but the edges may come in either order.
fn ramp(start: f32, end: f32, x: f32) -> f32 {
    let t = saturate((x - start) / (end - start));
    return t * t * (3.0 - 2.0 * t);
}

// Three numbers in 0..1 that belong to a lattice cell.
fn cell_random(cell: vec3u) -> vec3f {
    var bits = (cell.x * 0x9e3779b1u) ^ (cell.y * 0x85ebca77u) ^ (cell.z * 0xc2b2ae3du);
    bits = (bits ^ (bits >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    bits ^= bits >> 16u;
    return vec3f((vec3u(bits) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) / 1024.0;
}

// Sky maps run round the horizon along u, with -z in the middle.
fn heading_u(direction: vec3f) -> f32 {
    return atan2(direction.x, 1e-9 - direction.z) / TAU + 0.5;
}

// The dome holds the upper half of the sky, and spends most of its rows near the horizon.
fn dome_uv(direction: vec3f) -> vec2f {
    return vec2f(heading_u(direction), sqrt(saturate(direction.y)));
}

fn panorama_uv(direction: vec3f, turn: f32) -> vec2f {
    return vec2f(heading_u(direction) - turn, acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

// A graph may write NaN or infinity, which must not spread to the pixels round it.
fn finite(color: vec3f) -> vec3f {
    let is_nan = (bitcast<vec3u>(color) & vec3u(0x7fffffffu)) > vec3u(0x7f800000u);
    return clamp(select(color, vec3f(0.0), is_nan), vec3f(0.0), vec3f(1000.0));
}

fn srgb_from_linear(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, 12.92 * color, color <= vec3f(0.0031308));
}

fn linear_from_srgb(srgb: vec3f) -> vec3f {
    return select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045));
}

// Colours whose channels all lie below this reach the screen unchanged.
const SHOULDER: f32 = 0.78;

// Rolls the brightest channel off towards 1 and scales the others with it, which keeps the hue.
// Far above white, colour drains away as it does on film.
fn tone_mapped(color: vec3f) -> vec3f {
    let peak = max(max(color.r, color.g), color.b);
    if peak <= SHOULDER {
        return color;
    }
    let room = 1.0 - SHOULDER;
    let excess = peak - SHOULDER;
    let shown = SHOULDER + room * excess / (excess + room);
    let lost = peak - shown;
    return mix(color * shown / peak, vec3f(shown), lost * lost / (lost * lost + 1.6 * lost + 3.5));
}
