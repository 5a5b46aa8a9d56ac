// Core WebGPU cannot filter 32-bit floats, so these do. `wrap` is 0 to repeat, 1 to clamp and 2 to mirror.
fn float_texel(image: texture_2d<f32>, wrap: u32, level: u32, size: vec2f, centre: vec2f) -> vec4f {
    let repeated = centre - size * floor(centre / size);
    let mirrored = size - abs(centre - 2.0 * size * floor(centre / (2.0 * size)) - size);
    let inside = select(select(repeated, centre, wrap == 1u), mirrored, wrap == 2u);
    return textureLoad(image, vec2i(clamp(inside, vec2f(0.0), size - 1.0)), i32(level));
}

fn float_level(image: texture_2d<f32>, wrap: u32, blends: bool, uv: vec2f, level: u32) -> vec4f {
    let size = vec2f(max(textureDimensions(image) >> vec2u(level), vec2u(1u)));
    let corner = floor(uv * size - 0.5) + 0.5;
    let exact = uv * size - corner;
    let share = select(step(vec2f(0.5), exact), exact, blends);
    let upper_left = float_texel(image, wrap, level, size, corner);
    let upper_right = float_texel(image, wrap, level, size, corner + vec2f(1.0, 0.0));
    let lower_left = float_texel(image, wrap, level, size, corner + vec2f(0.0, 1.0));
    let lower_right = float_texel(image, wrap, level, size, corner + 1.0);
    let rest = 1.0 - share;
    let upper = upper_left * rest.x + upper_right * share.x;
    return upper * rest.y + (lower_left * rest.x + lower_right * share.x) * share.y;
}

fn sample_floats_level(image: texture_2d<f32>, wrap: u32, blends: bool, uv: vec2f, level: f32) -> vec4f {
    let size = vec2f(textureDimensions(image));
    let inside = clamp(level, 0.0, floor(log2(max(size.x, size.y) + 0.5)));
    let sharper = float_level(image, wrap, blends || level > 0.0, uv, u32(inside));
    if fract(inside) == 0.0 {
        return sharper;
    }
    return mix(sharper, float_level(image, wrap, true, uv, u32(inside) + 1u), fract(inside));
}

// A slanted pixel takes up to four taps along its length.
fn sample_floats_grad(image: texture_2d<f32>, wrap: u32, blends: bool, uv: vec2f, right: vec2f, down: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(image));
    let spans = vec2f(length(right * size), length(down * size));
    let longest = max(spans.x, spans.y);
    let taps = clamp(floor(longest / max(min(spans.x, spans.y), 1.0) + 0.5), 1.0, 4.0);
    let stride = select(down, right, spans.x > spans.y) / taps;
    let level = log2(max(longest / taps, 1.0));
    var total = vec4f(0.0);
    for (var tap = 0; tap < 4; tap++) {
        if f32(tap) < taps {
            total += sample_floats_level(image, wrap, blends, uv + stride * (f32(tap) + 0.5 - 0.5 * taps), level) / taps;
        }
    }
    return total;
}

fn sample_floats(image: texture_2d<f32>, wrap: u32, blends: bool, uv: vec2f) -> vec4f {
    return sample_floats_grad(image, wrap, blends, uv, dpdx(uv), dpdy(uv));
}
