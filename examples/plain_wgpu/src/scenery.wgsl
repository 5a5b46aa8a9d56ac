// A sky, and triangles that are lit already: the scene that the water lies in.

struct View {
    clip_from_world: mat4x4f,
    world_from_clip: mat4x4f,
    lowest_m: f32,
    sky_alpha: f32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var sky: texture_cube<f32>;
@group(0) @binding(2) var sky_sampler: sampler;

struct Shaded {
    @location(0) color: vec4f,
    @location(1) normal: vec4f,
}

struct SkyPixel {
    @builtin(position) clip_position: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> SkyPixel {
    let corner = 4.0 * vec2f(vec2u(index & 1u, index >> 1u)) - 1.0;
    let near = view.world_from_clip * vec4f(corner, 1.0, 1.0);
    let further = view.world_from_clip * vec4f(corner, 0.01, 1.0);
    return SkyPixel(vec4f(corner, 0.0, 1.0), further.xyz / further.w - near.xyz / near.w);
}

@fragment
fn sky_fragment(pixel: SkyPixel) -> Shaded {
    return Shaded(vec4f(textureSample(sky, sky_sampler, pixel.direction).rgb, view.sky_alpha), vec4f());
}

struct Pixel {
    @builtin(position) clip_position: vec4f,
    @location(0) height_m: f32,
    @location(1) normal: vec3f,
    @location(2) color: vec3f,
}

@vertex
fn land_vertex(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) color: vec3f) -> Pixel {
    return Pixel(view.clip_from_world * vec4f(position, 1.0), position.y, normal, color);
}

@fragment
fn land_fragment(pixel: Pixel) -> Shaded {
    if pixel.height_m < view.lowest_m {
        discard;
    }
    return Shaded(vec4f(pixel.color, 1.0), vec4f(pixel.normal, 0.0));
}
