// Records which surface each pixel sees. Texturing and light come later, once a pixel, in shade.wgsl.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) normal_and_openness: vec4f,
    @location(1) srgb_and_tag: vec4f,
    @location(2) @interpolate(flat) material: u32,
    @location(3) height_m: f32,
}

@vertex
fn place(
    @builtin(instance_index) object: u32,
    @location(0) position: vec3f,
    @location(1) normal_and_openness: vec4f,
    @location(2) srgb_and_cover: vec4f,
    @location(3) kind: vec4u,
) -> Varyings {
    let material = kind.x;
    let world = objects[object].world_from_model * vec4f(position, 1.0);
    let normal = (vec4f(normal_and_openness.xyz, 0.0) * objects[object].model_from_world).xyz;
    let tag = select(f32(object) / TAG_STEPS, srgb_and_cover.a, material <= PEBBLES);
    return Varyings(
        view.clip_from_world * world,
        vec4f(normal, normal_and_openness.w),
        vec4f(srgb_and_cover.rgb, tag),
        material,
        world.y,
    );
}

@vertex
fn place_for_depth(@builtin(instance_index) object: u32, @location(0) position: vec3f) -> @builtin(position) vec4f {
    return view.clip_from_world * (objects[object].world_from_model * vec4f(position, 1.0));
}

fn packed(in: Varyings) -> vec2u {
    let surface = in.normal_and_openness;
    return pack_record(Record(in.srgb_and_tag.rgb, in.srgb_and_tag.a, surface.xyz, surface.w, in.material));
}

@fragment
fn record(in: Varyings) -> @location(0) vec2u {
    return packed(in);
}

@fragment
fn record_above_water(in: Varyings) -> @location(0) vec2u {
    if in.height_m < view.mirror_m {
        discard;
    }
    return packed(in);
}

// Foliage: cards cut out by a texture. They belong to the scenery, which is never turned.

@group(0) @binding(2) var cards: texture_2d_array<f32>;
@group(0) @binding(3) var card_sampler: sampler;

struct CardVaryings {
    @builtin(position) clip: vec4f,
    @location(0) normal_and_openness: vec4f,
    @location(1) uv: vec2f,
    @location(2) @interpolate(flat) srgb_and_layer: vec4f,
}

@vertex
fn place_card(
    @location(0) position: vec3f,
    @location(1) normal_and_openness: vec4f,
    @location(2) srgb_and_cover: vec4f,
    @location(3) kind: vec4u,
) -> CardVaryings {
    let clip = view.clip_from_world * vec4f(position + objects[0].world_from_model[3].xyz, 1.0);
    return CardVaryings(clip, normal_and_openness, vec2f(kind.zw) / 255.0, vec4f(srgb_and_cover.rgb, f32(kind.y)));
}

fn card_texel(in: CardVaryings) -> vec4f {
    // Sharper than usual, since cards are often seen edge on; and under a half, or leaves would thin out with distance.
    let texel = textureSampleBias(cards, card_sampler, in.uv, i32(in.srgb_and_layer.a), -0.5);
    if texel.a < 0.4 {
        discard;
    }
    return texel;
}

@fragment
fn record_card(in: CardVaryings) -> @location(0) vec2u {
    let texel = card_texel(in);
    let normal = in.normal_and_openness.xyz + 1.3 * (texel.grb - 0.5);
    return pack_record(Record(in.srgb_and_layer.rgb * 2.0 * texel.r, 0.0, normal, in.normal_and_openness.w, LEAF));
}

@fragment
fn cut_card(in: CardVaryings) {
    card_texel(in);
}

// The user's level and hulls, which bring their own colours. Both faces of each triangle are drawn.

@group(1) @binding(0) var coat: texture_2d<f32>;
@group(1) @binding(1) var coat_sampler: sampler;

struct AssetVaryings {
    @builtin(position) clip: vec4f,
    @location(0) normal_and_cutoff: vec4f,
    @location(1) color: vec4f,
    @location(2) uv: vec2f,
    // Small numbers near the eye, however far that is from the origin.
    @location(3) from_eye: vec3f,
    @location(4) @interpolate(flat) object: u32,
}

@vertex
fn place_asset(
    @builtin(instance_index) object: u32,
    @location(0) position: vec3f,
    @location(1) normal_and_cutoff: vec4f,
    @location(2) color: vec4f,
    @location(3) uv: vec2f,
) -> AssetVaryings {
    let world = objects[object].world_from_model * vec4f(position, 1.0);
    let normal = (vec4f(normal_and_cutoff.xyz, 0.0) * objects[object].model_from_world).xyz;
    return AssetVaryings(view.clip_from_world * world, vec4f(normal, normal_and_cutoff.w), color, uv, world.xyz - view.eye, object);
}

fn base_color(in: AssetVaryings) -> vec3f {
    let color = in.color * textureSample(coat, coat_sampler, in.uv);
    let is_under_mirror = bool(view.is_mirrored) && in.from_eye.y < view.mirror_m - view.eye.y;
    // A cutoff of 1 must keep what is opaque, whatever interpolation rounds it to.
    if color.a + 1e-4 < in.normal_and_cutoff.w || is_under_mirror {
        discard;
    }
    return color.rgb;
}

@fragment
fn record_asset(in: AssetVaryings) -> @location(0) vec2u {
    // Not from the winding, which files often get wrong.
    let seen_side = cross(dpdy(in.from_eye), dpdx(in.from_eye)) * select(1.0, -1.0, bool(view.is_mirrored));
    let is_back = dot(seen_side, in.normal_and_cutoff.xyz) < 0.0;
    let normal = select(in.normal_and_cutoff.xyz, -in.normal_and_cutoff.xyz, is_back);
    let color = base_color(in);
    // Upstream, the bed of a sloping river lies above the mirror, which would show only its underside.
    if bool(view.is_mirrored) && is_back && in.object == 0u && !bool(view.has_sea_level) {
        discard;
    }
    return pack_record(Record(srgb_from_linear(color), f32(in.object) / TAG_STEPS, normal, 1.0, PLAIN));
}

@fragment
fn cut_asset(in: AssetVaryings) {
    base_color(in);
}
