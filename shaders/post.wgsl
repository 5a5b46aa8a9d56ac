// From linear HDR to the picture: bloom, the tone curve, anti-aliasing and dither.

// Mirrors `PostUniform` in src/preview/post.rs.
struct Post {
    exposure: f32,
    // This sample's share of the running average: 1 for the first.
    sample_weight: f32,
    smooth_edges: u32,
    checkerboard: u32,
    // For a web page, which lies behind the picture.
    premultiply: u32,
}

@group(0) @binding(0) var<uniform> post: Post;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var linear_sampler: sampler;
@group(0) @binding(3) var bloom: texture_2d<f32>;
@group(0) @binding(4) var earlier_samples: texture_2d<f32>;
@group(0) @binding(5) var result: texture_storage_2d<rgba16float, write>;
@group(0) @binding(6) var picture: texture_storage_2d<rgba8unorm, write>;

const BLOOM_STRENGTH: f32 = 0.11;

fn at(image: texture_2d<f32>, uv: vec2f) -> vec4f {
    return textureSampleLevel(image, linear_sampler, uv, 0.0);
}

fn result_uv(id: vec3u) -> vec2f {
    return (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(result));
}

fn store_result(id: vec3u, value: vec4f) {
    if all(id.xy < textureDimensions(result)) {
        textureStore(result, id.xy, value);
    }
}

// The mean of four taps, `reach` texels of the result away along the diagonals.
fn spread(image: texture_2d<f32>, uv: vec2f, reach: f32) -> vec3f {
    let step = reach / vec2f(textureDimensions(result));
    let turned = vec2f(step.x, -step.y);
    let sum = at(image, uv + step) + at(image, uv - step) + at(image, uv + turned) + at(image, uv - turned);
    return 0.25 * sum.rgb;
}

@compute @workgroup_size(8, 8)
fn bloom_extract(@builtin(global_invocation_id) id: vec3u) {
    let color = finite(spread(source, result_uv(id), 0.25)) * post.exposure;
    let peak = max(max(color.r, color.g), max(color.b, 1e-4));
    // Only what is brighter than white glows, and one fierce glint no more than a bright one.
    let excess = max(peak - 1.0, 0.0);
    store_result(id, vec4f(color / peak * excess / (1.0 + excess / 12.0), 1.0));
}

@compute @workgroup_size(8, 8)
fn bloom_down(@builtin(global_invocation_id) id: vec3u) {
    store_result(id, vec4f(spread(source, result_uv(id), 0.5), 1.0));
}

@compute @workgroup_size(8, 8)
fn bloom_up(@builtin(global_invocation_id) id: vec3u) {
    let uv = result_uv(id);
    store_result(id, vec4f(0.6 * spread(source, uv, 0.6) + 0.85 * spread(bloom, uv, 1.2), 1.0));
}

@compute @workgroup_size(8, 8)
fn grade(@builtin(global_invocation_id) id: vec3u) {
    let texel = min(id.xy, textureDimensions(result) - 1u);
    let glow = at(bloom, result_uv(id)).rgb * BLOOM_STRENGTH;
    var srgb = srgb_from_linear(tone_mapped(finite(textureLoad(source, texel, 0).rgb) * post.exposure + glow));
    if post.sample_weight < 1.0 {
        srgb = mix(textureLoad(earlier_samples, texel, 0).rgb, srgb, post.sample_weight);
    }
    store_result(id, vec4f(srgb, luminance(srgb)));
}

// Blurs along an edge, never across it, so nothing gains a halo. Alpha holds the brightness.
fn edge_smoothed(uv: vec2f, centre: vec4f) -> vec3f {
    let pixel = 1.0 / vec2f(textureDimensions(source));
    let corners = vec4f(
        at(source, uv + vec2f(-0.5, -0.5) * pixel).a,
        at(source, uv + vec2f(0.5, -0.5) * pixel).a,
        at(source, uv + vec2f(-0.5, 0.5) * pixel).a,
        at(source, uv + vec2f(0.5, 0.5) * pixel).a,
    );
    let low = min(min(min(corners.x, corners.y), min(corners.z, corners.w)), centre.a);
    let high = max(max(max(corners.x, corners.y), max(corners.z, corners.w)), centre.a);
    if high - low < max(0.04, 0.11 * high) {
        return centre.rgb;
    }
    let edge = vec2f(dot(corners, vec4f(-1.0, -1.0, 1.0, 1.0)), dot(corners, vec4f(1.0, -1.0, 1.0, -1.0)));
    let along = normalize(edge + 1e-6);
    let near = 0.5 * (at(source, uv + 0.5 * along * pixel) + at(source, uv - 0.5 * along * pixel));
    // The closer an edge is to a row or a column, the longer its steps and the farther the reach.
    let reach = along * min(0.3 / max(min(abs(along.x), abs(along.y)), 1e-3), 3.0) * pixel;
    let far = 0.5 * near + 0.25 * (at(source, uv + reach) + at(source, uv - reach));
    return select(far.rgb, near.rgb, far.a < low || far.a > high);
}

@compute @workgroup_size(8, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(picture);
    if any(id.xy >= size) {
        return;
    }
    let centre = textureLoad(source, id.xy, 0);
    var srgb = centre.rgb;
    if post.smooth_edges != 0u {
        srgb = edge_smoothed((vec2f(id.xy) + 0.5) / vec2f(size), centre);
    }
    let dither = (cell_random(id).x - 0.5) / 255.0;
    textureStore(picture, id.xy, vec4f(srgb + dither, 1.0));
}

// The `flat` scene: the graph's colour as it is, with straight alpha.
@compute @workgroup_size(8, 8)
fn encode_flat(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(picture)) {
        return;
    }
    let color = textureLoad(source, id.xy, 0);
    var encoded = vec4f(srgb_from_linear(saturate(finite(color.rgb))), saturate(finite(color.aaa).x));
    if post.checkerboard != 0u {
        let square = 0.2 + 0.08 * f32(((id.x >> 3u) ^ (id.y >> 3u)) & 1u);
        encoded = vec4f(mix(vec3f(square), encoded.rgb, encoded.a), 1.0);
    }
    if post.premultiply != 0u {
        encoded = vec4f(encoded.rgb * encoded.a, encoded.a);
    }
    textureStore(picture, id.xy, round(encoded * 255.0) / 255.0);
}
