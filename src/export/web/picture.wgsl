
// Passes that turn one picture into another.

override EXPOSURE: f32 = 1.0;
override ALPHA_IS_COVERAGE: f32 = 0.0;

@group(0) @binding(0) var source: texture_2d<f32>;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(4.0 * vec2f(f32(index & 1u), f32(index >> 1u)) - 1.0, 0.0, 1.0);
}

// A colour counts for as much as it covers, if alpha says that.
fn weights(texel: vec4f) -> vec4f {
    return vec4f(vec3f(mix(1.0, texel.a + 1.0 / 4096.0, ALPHA_IS_COVERAGE)), 1.0);
}

// The next mip. Along an odd side, neighbours share the texels between them.
@fragment
fn halve(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let size = textureDimensions(source);
    let span = vec2f(size) / vec2f(max(size / 2u, vec2u(1u)));
    let start = floor(pixel.xy) * span;
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < 9u; tap++) {
        let texel = floor(start) + vec2f(f32(tap % 3u), f32(tap / 3u));
        let share = saturate(min(texel + 1.0, start + span) - max(texel, start)) / span;
        let color = textureLoad(source, min(vec2u(texel), size - 1u), 0);
        sum += share.x * share.y * color * weights(color);
    }
    return sum / weights(sum);
}

@fragment
fn show(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let color = finite(textureLoad(source, vec2u(pixel.xy), 0).rgb) * EXPOSURE;
    let dither = (cell_random(vec3u(pixel.xyx)).x - 0.5) / 255.0;
    return vec4f(srgb_from_linear(tone_mapped(color)) + dither, 1.0);
}

// The graph's colour as it is, premultiplied for the page behind it.
@fragment
fn show_flat(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let color = textureLoad(source, vec2u(pixel.xy), 0);
    return vec4f(srgb_from_linear(saturate(finite(color.rgb))), 1.0) * saturate(finite(color.aaa).x);
}
