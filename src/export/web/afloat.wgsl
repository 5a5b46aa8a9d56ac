
// Not part of the water itself: places the page's floaters on its surface, and notes how high it reaches round each object.

struct Rider {
    // Where it is moored.
    at: vec2f,
    // The way from its bow to its stern, as x and z.
    back: vec2f,
    // It lies on the water this far to each side, and to each end.
    half_span_m: vec2f,
    rest_height_m: f32,
    // Where it lies on the bed.
    lowest_m: f32,
}

@group(2) @binding(0) var<storage, read_write> objects: array<Object>;
@group(2) @binding(1) var<storage, read_write> wet_heights: array<f32>;
@group(2) @binding(2) var<storage, read_write> present_heights: array<f32>;
// One for each object. The scenery's is not read.
@group(2) @binding(3) var<storage, read_write> riders: array<Rider>;
// How far what the water left at the host's time has dried since. It is 0 only for the present, which comes first.
@group(2) @binding(4) var<uniform> dried: f32;

@compute @workgroup_size(64)
fn ride(@builtin(global_invocation_id) id: vec3u) {
    if id.x == 0u || id.x >= arrayLength(&objects) {
        return;
    }
    let rider = riders[id.x];
    let heading = mat2x2f(vec2f(rider.back.y, -rider.back.x), rider.back);
    var ends: array<vec3f, 4>;
    for (var end = 0u; end < 4u; end++) {
        let toward = vec2f(f32(end < 2u), f32(end >= 2u)) * (1.0 - 2.0 * f32(end & 1u));
        let rest = rider.at + heading * (toward * rider.half_span_m);
        ends[end] = surface_particle(vec3f(rest.x, 0.0, rest.y)).position;
    }
    let up = normalize(cross(ends[2] - ends[3], ends[0] - ends[1]));
    var centre = 0.25 * (ends[0] + ends[1] + ends[2] + ends[3]) + up * rider.rest_height_m;
    centre.y = max(centre.y, rider.lowest_m);
    // The shortest turn from upright.
    let level = vec3f(rider.back.x, 0.0, rider.back.y);
    let back = level - (up + vec3f(0.0, 1.0, 0.0)) * dot(level, up) / (1.0 + up.y);
    let turn = mat3x3f(cross(up, back), up, back);
    let undo = transpose(turn);
    let area = objects[id.x].wet_area;
    objects[id.x].world_from_model = mat4x4f(vec4f(turn[0], 0.0), vec4f(turn[1], 0.0), vec4f(turn[2], 0.0), vec4f(centre, 1.0));
    objects[id.x].model_from_world = mat4x4f(vec4f(undo[0], 0.0), vec4f(undo[1], 0.0), vec4f(undo[2], 0.0), vec4f(undo * -centre, 1.0));
    objects[id.x].wet_area = vec4f(centre.xz - 0.5 * area.w / area.z, area.zw);
}

@compute @workgroup_size(64)
fn wet(@builtin(global_invocation_id) id: vec3u) {
    let area = objects[id.y].wet_area;
    let row = u32(area.w) + 1u;
    if id.x >= row * row {
        return;
    }
    let index = objects[id.y].wet_start + id.x;
    let height_m = surface_height(area.xy + vec2f(f32(id.x % row), f32(id.x / row)) / area.z);
    if dried == 0.0 {
        present_heights[index] = height_m;
        wet_heights[index] = height_m;
    }
    wet_heights[index] = max(wet_heights[index], mix(height_m, present_heights[index], dried));
}
