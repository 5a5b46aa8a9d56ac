// Sunlit cubes: the scene that the water lies in.

struct View {
    clip_from_world: mat4x4f,
    sun_direction: vec3f,
    sun_color: vec3f,
    ambient_color: vec3f,
    lowest_m: f32,
}

@group(0) @binding(0) var<uniform> view: View;

struct Block {
    @location(0) x_axis: vec4f,
    @location(1) y_axis: vec4f,
    @location(2) z_axis: vec4f,
    @location(3) centre: vec4f,
    @location(4) color: vec3f,
}

struct Pixel {
    @builtin(position) clip_position: vec4f,
    @location(0) height_m: f32,
    @location(1) normal: vec3f,
    @location(2) color: vec3f,
}

struct Shaded {
    @location(0) color: vec4f,
    @location(1) normal: vec4f,
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32, block: Block) -> Pixel {
    // Two triangles a face, whose corners are the bits of 0 1 2 and 1 2 3.
    let face = index / 6u;
    let corner = index % 3u + index % 6u / 3u;
    let side = f32(face & 1u) - 0.5;
    var axes = array(block.x_axis, block.y_axis, block.z_axis);
    let outward = axes[face / 2u] * side;
    let across = axes[(face / 2u + 1u) % 3u] * (f32(corner & 1u) - 0.5);
    let along = axes[(face / 2u + 2u) % 3u] * (f32(corner >> 1u) - 0.5);
    let position = block.centre + outward + across + along;
    return Pixel(view.clip_from_world * position, position.y, normalize(outward.xyz), block.color);
}

@fragment
fn fragment_main(pixel: Pixel) -> Shaded {
    if pixel.height_m < view.lowest_m {
        discard;
    }
    let light = view.ambient_color + view.sun_color * max(dot(pixel.normal, view.sun_direction), 0.0);
    return Shaded(vec4f(pixel.color * light, 1.0), vec4f(pixel.normal, 0.0));
}
