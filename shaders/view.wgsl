// Mirrors `ViewUniform` in src/preview/scene/opaque.rs.
struct View {
    clip_from_world: mat4x4f,
    world_from_clip: mat4x4f,
    shadow_from_world: mat4x4f,
    eye: vec3f,
    // A pixel is this wide at the eye, and grows by `pixel_growth` a metre.
    pixel_m: f32,
    forward: vec3f,
    pixel_growth: f32,
    towards_light: vec3f,
    fog_per_m: f32,
    light_color: vec3f,
    shadow_texel_m: f32,
    ambient_color: vec3f,
    stars: f32,
    disc_color: vec3f,
    moon: f32,
    ground_color: vec3f,
    panorama_turn: f32,
    mirror_m: f32,
    // Each of these is 0 or 1.
    is_mirrored: u32,
    has_panorama: u32,
    keeps_color: u32,
    keeps_depth: u32,
    keeps_normal: u32,
    // Water lies at y = 0, so low things are wet and deep things are out of sight.
    has_sea_level: u32,
}

const SAND: u32 = 0u;
const PEBBLES: u32 = 1u;
const ROCK: u32 = 2u;
const WOOD_X: u32 = 3u;
const WOOD_Y: u32 = 4u;
const WOOD_Z: u32 = 5u;
const GLOSS: u32 = 6u;
const LEAF: u32 = 7u;
const TILES: u32 = 8u;
const PAVING: u32 = 9u;
const STEEL: u32 = 10u;
const PAINTED_WOOD: u32 = 11u;
const WORN_PAINT: u32 = 12u;
const DRY_WOOD: u32 = 13u;
const LAMP: u32 = 14u;
const UNLIT: u32 = 15u;
const ASPHALT: u32 = 16u;
// A user's model.
const PLAIN: u32 = 17u;

const TAG_STEPS: f32 = 127.0;

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> objects: array<Object>;

// What the G-buffer holds of a pixel, in 64 bits.
struct Record {
    srgb: vec3f,
    // The object's index; on ground, which is all object 0, the plant cover.
    tag: f32,
    normal: vec3f,
    openness: f32,
    material: u32,
}

// Folds the lower half of an octahedron over the upper, or back.
fn fold_octahedron(point: vec2f) -> vec2f {
    return (1.0 - abs(point.yx)) * select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0));
}

fn pack_record(record: Record) -> vec2u {
    let n = record.normal / (abs(record.normal.x) + abs(record.normal.y) + abs(record.normal.z) + 1e-9);
    let square = vec2u(select(n.xz, fold_octahedron(n.xz), n.y < 0.0) * 1023.0 + 1023.5);
    let rest = (u32(saturate(record.openness) * 63.0 + 0.5) << 22u) | (record.material << 28u);
    // A material's fifth bit lies above the tag's seven.
    let tag = u32(saturate(record.tag) * TAG_STEPS + 0.5) | ((record.material >> 4u) << 7u);
    return vec2u(pack4x8unorm(vec4f(record.srgb, 0.0)) | (tag << 24u), square.x | (square.y << 11u) | rest);
}

fn unpack_record(bits: vec2u) -> Record {
    let tag = f32((bits.x >> 24u) & 127u) / TAG_STEPS;
    let material = (bits.y >> 28u) | ((bits.x >> 31u) << 4u);
    let square = vec2f(vec2u(bits.y, bits.y >> 11u) & vec2u(2047u)) / 1023.0 - 1.0;
    let y = 1.0 - abs(square.x) - abs(square.y);
    let xz = select(square, fold_octahedron(square), y < 0.0);
    let openness = f32((bits.y >> 22u) & 63u) / 63.0;
    return Record(unpack4x8unorm(bits.x).rgb, tag, normalize(vec3f(xz.x, y, xz.y)), openness, material);
}
