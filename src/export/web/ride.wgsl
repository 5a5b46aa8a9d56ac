
// Not part of the water itself: places the page's floaters with the same function that moves the mesh.
struct Rider {
    world_from_model: mat4x4f,
    // Where it rests, and half its length along the way that it points.
    at: vec2f,
    back: vec2f,
}

@group(2) @binding(0) var<storage, read_write> riders: array<Rider>;

fn ride_point(at: vec2f) -> vec3f {
    let rest = vec3f(at.x, 0.0, at.y);
    return rest + surface_offset({{arguments}});
}

@compute @workgroup_size(1)
fn ride(@builtin(global_invocation_id) id: vec3u) {
    // The first is the scenery.
    let rider = riders[id.x + 1u];
    let side = normalize(vec2f(rider.back.y, -rider.back.x)) * 0.5;
    let stern = ride_point(rider.at + rider.back);
    let bow = ride_point(rider.at - rider.back);
    let right = ride_point(rider.at + side);
    let left = ride_point(rider.at - side);
    let z = normalize(stern - bow);
    let y = normalize(cross(z, right - left));
    let centre = 0.25 * (stern + bow + right + left);
    riders[id.x + 1u].world_from_model = mat4x4f(vec4f(cross(y, z), 0.0), vec4f(y, 0.0), vec4f(z, 0.0), vec4f(centre, 1.0));
}
