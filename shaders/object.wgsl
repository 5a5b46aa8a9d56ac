// Object 0 is the scenery; the floaters follow.
struct Object {
    world_from_model: mat4x4f,
    model_from_world: mat4x4f,
    // The square over which the water's height is known: its corner's x and z, cells a metre, and cells a side.
    wet_area: vec4f,
    wet_start: u32,
}
