// Turns a G-buffer record into a textured surface.

@group(0) @binding(5) var details: texture_2d_array<f32>;
@group(0) @binding(6) var repeat_sampler: sampler;

const SAND_LAYER: i32 = 0;
const PEBBLE_LAYER: i32 = 1;
const ROCK_LAYER: i32 = 2;
const WOOD_LAYER: i32 = 3;
const GRASS_LAYER: i32 = 4;
const TILE_LAYER: i32 = 5;

const MOUNTAIN_FOOT_M: f32 = 60.0;

struct Surface {
    albedo: vec3f,
    normal: vec3f,
    roughness: f32,
    // Reflectance head on.
    specular: f32,
    // How much water darkens it.
    porosity: f32,
}

struct Detail {
    tone: f32,
    // Uphill, in the space of the point that was sampled.
    slope: vec3f,
    hue: f32,
}

// Within 0.002 of `linear_from_srgb`, with no power.
fn albedo_from_srgb(srgb: vec3f) -> vec3f {
    return srgb * (srgb * (srgb * 0.305 + 0.682) + 0.013);
}

// One layer, tiled every `tile_m` along two directions.
fn detail(layer: i32, point: vec3f, u: vec3f, v: vec3f, tile_m: f32, pixel_m: f32) -> Detail {
    let uv = vec2f(dot(point, u), dot(point, v)) / tile_m;
    let texel = textureSampleLevel(details, repeat_sampler, uv, layer, log2(512.0 * pixel_m / tile_m));
    return Detail(2.0 * texel.r, 4.0 * ((texel.g - 0.5) * u + (texel.b - 0.5) * v), texel.a);
}

fn mix_details(a: Detail, b: Detail, share: f32) -> Detail {
    return Detail(mix(a.tone, b.tone, share), mix(a.slope, b.slope, share), mix(a.hue, b.hue, share));
}

const X: vec3f = vec3f(1.0, 0.0, 0.0);
const Y: vec3f = vec3f(0.0, 1.0, 0.0);
const Z: vec3f = vec3f(0.0, 0.0, 1.0);

fn rock_detail(point: vec3f, normal: vec3f, tile_m: f32, pixel_m: f32) -> Detail {
    let squared = normal * normal;
    let weight = squared * squared + 1e-6;
    let sides = mix_details(
        detail(ROCK_LAYER, point, Z, Y, tile_m, pixel_m),
        detail(ROCK_LAYER, point, X, Y, tile_m, pixel_m),
        weight.z / (weight.x + weight.z),
    );
    let top = detail(ROCK_LAYER, point, X, Z, tile_m, pixel_m);
    return mix_details(sides, top, weight.y / (weight.x + weight.y + weight.z));
}

fn bumped(normal: vec3f, slope: vec3f) -> vec3f {
    return normalize(normal - slope + normal * dot(normal, slope));
}

// Leans a colour warm above 0.5 and cool below.
fn hue_shift(hue: f32, strength: f32) -> vec3f {
    return 1.0 + (hue - 0.5) * strength * vec3f(1.0, 0.15, -1.0);
}

fn ground(record: Record, point: vec3f, pixel_m: f32, crag: Detail) -> Surface {
    // A second, much larger and turned copy of the grass varies everything, which hides the tiling.
    let broad = detail(GRASS_LAYER, point, vec3f(0.8, 0.0, 0.6), vec3f(-0.6, 0.0, 0.8), 47.0, max(pixel_m, 0.45));
    var albedo = vec3f(0.0);
    var slope = vec3f(0.0);
    let cover = ramp(0.3, 0.7, record.tag + 4.8 * (broad.tone - 1.0) * record.tag * (1.0 - record.tag));
    if cover < 1.0 {
        let sandy = record.material == SAND;
        let bent = point + vec3f(1.1 * broad.hue, 0.0, 0.0);
        let layer = select(PEBBLE_LAYER, SAND_LAYER, sandy);
        let bed = detail(layer, select(point, bent, sandy), vec3f(0.96, 0.0, 0.28), vec3f(-0.28, 0.0, 0.96), select(2.6, 5.0, sandy), pixel_m);
        // Waves ripple the sand below them and smooth it where they run up.
        let rippled = mix(0.15, 1.0, ramp(0.0, -0.7, point.y)) + 0.6 * ramp(0.3, 0.8, point.y);
        let relief = select(1.0, rippled * mix(0.5, 1.3, broad.hue), sandy);
        let base = select(vec3f(0.24, 0.22, 0.18), vec3f(0.55, 0.46, 0.32), sandy);
        albedo = base * mix(1.0, bed.tone, 0.5 + 0.5 * relief) * hue_shift(bed.hue, select(0.32, 0.12, sandy));
        albedo *= mix(1.0, broad.tone, 0.3);
        slope = bed.slope * relief;
        // Silt settles over deep pebbles.
        let silt = f32(!sandy) * ramp(-1.2, -3.2, point.y + 1.5 * (broad.hue - 0.5));
        albedo = mix(albedo, vec3f(0.085, 0.08, 0.055) * broad.tone, silt);
        slope *= 1.0 - 0.9 * silt;
    }
    if cover > 0.0 {
        // Far away the same texture stands for bushes and crags, not for blades.
        let near = pixel_m < 0.12;
        let turf = detail(GRASS_LAYER, point, X, Z, select(290.0, 3.1, near), pixel_m);
        let strength = ramp(0.0, 0.5, abs(log2(pixel_m / 0.12)));
        let tint = mix(vec3f(1.0), turf.tone * hue_shift(turf.hue, 0.4), strength) * hue_shift(broad.hue, 0.5);
        albedo = mix(albedo, albedo_from_srgb(record.srgb) * tint * broad.tone, cover);
        slope = mix(slope, 0.8 * strength * turf.slope + 0.4 * broad.slope, cover);
    }
    if point.y > MOUNTAIN_FOOT_M {
        // Mountains get finer crags than their mesh has, bare where steep and snowy where high.
        let alpine = ramp(MOUNTAIN_FOOT_M, 170.0, point.y);
        slope = mix(slope, 2.0 * crag.slope, alpine);
        let level = bumped(record.normal, 0.7 * slope).y;
        let bare = alpine * ramp(0.0, 70.0, point.y - 160.0 + 330.0 * (0.8 - level));
        albedo = mix(albedo, vec3f(0.12, 0.115, 0.115) * crag.tone * crag.tone * hue_shift(crag.hue, 0.3), bare);
        let snow = ramp(0.0, 30.0, point.y - 300.0 + 420.0 * (level - 0.8) + 130.0 * (crag.hue - 0.5));
        albedo = mix(albedo, vec3f(0.62, 0.65, 0.7), snow);
        slope *= 1.0 - 0.4 * snow;
    }
    return Surface(albedo, bumped(record.normal, slope), 0.9, 0.02 * (1.0 - cover), 0.8);
}

// Everything but ground. `point` and `normal` are in model space, and so is the result's normal.
fn solid(record: Record, point: vec3f, normal: vec3f, pixel_m: f32, rock: Detail) -> Surface {
    let color = albedo_from_srgb(record.srgb);
    let material = record.material;
    if material == LEAF {
        return Surface(color, normal, 0.7, 0.008, 0.3);
    }
    if material == PLAIN {
        return Surface(color, normal, 0.85, 0.02, 0.8);
    }
    if material == GLOSS || material == STEEL || material == LAMP {
        return Surface(color, normal, 0.2, select(0.04, 0.75, material == STEEL), 0.15);
    }
    if material == ROCK {
        return Surface(color * rock.tone * hue_shift(rock.hue, 0.22), bumped(normal, 1.3 * rock.slope), 0.8, 0.03, 1.0);
    }

    // The rest are projected along the axis that they face most.
    let facing = abs(normal);
    let top = facing.y > max(facing.x, facing.z);
    var u = select(X, Z, !top && facing.x > facing.z);
    var v = select(Y, Z, top);
    var layer = WOOD_LAYER;
    var tile_m = 1.3;
    if material == TILES {
        layer = TILE_LAYER;
        tile_m = 2.0;
    } else if material == ASPHALT {
        layer = PEBBLE_LAYER;
        tile_m = 0.55;
    } else if material == PAVING || material == WORN_PAINT {
        layer = ROCK_LAYER;
    } else if u.x * f32(material == WOOD_X) + u.z * f32(material >= WOOD_Z) > 0.0 {
        let grain = u;
        u = v;
        v = grain;
    }
    // Each board has its own colour, which picks its own piece of the texture.
    let board = select(0.0, record.srgb.r * 271.0, material <= WOOD_Z && material != WOOD_Y);
    let sample = detail(layer, point + board * v, u, v, tile_m, pixel_m);
    switch material {
        case TILES: {
            let albedo = mix(color * sample.tone, vec3f(0.66, 0.7, 0.7), 0.8 * sample.hue);
            return Surface(albedo, bumped(normal, sample.slope), mix(0.18, 0.8, sample.hue), 0.04, 0.2);
        }
        case ASPHALT: {
            return Surface(color * mix(1.1, sample.tone, 0.5), bumped(normal, 0.3 * sample.slope), 0.85, 0.02, 0.5);
        }
        case PAVING: {
            let albedo = color * mix(1.0, sample.tone, 0.3) * hue_shift(sample.hue, 0.06);
            return Surface(albedo, bumped(normal, 0.14 * sample.slope), 0.7, 0.03, 0.8);
        }
        case PAINTED_WOOD: {
            return Surface(color * mix(1.0, sample.tone, 0.22), bumped(normal, 0.3 * sample.slope), 0.4, 0.04, 0.55);
        }
        case WORN_PAINT: {
            let rust = ramp(0.82, 0.68, sample.tone);
            let albedo = mix(color * mix(1.0, sample.tone, 0.25), vec3f(0.12, 0.045, 0.02), 0.8 * rust);
            return Surface(albedo, bumped(normal, 0.08 * sample.slope), mix(0.35, 0.8, rust), 0.04, 0.6);
        }
        default: {
            let albedo = color * sample.tone * hue_shift(sample.hue, 0.3);
            return Surface(albedo, bumped(normal, sample.slope), 0.75, 0.03, f32(material != DRY_WOOD));
        }
    }
}

fn textured(record: Record, object: u32, world: vec3f, pixel_m: f32) -> Surface {
    let is_ground = record.material <= PEBBLES;
    let model_from_world = objects[object].model_from_world;
    let point = select((model_from_world * vec4f(world, 1.0)).xyz, world + model_from_world[3].xyz, is_ground);
    let normal = select(normalize((model_from_world * vec4f(record.normal, 0.0)).xyz), record.normal, is_ground);
    var rock: Detail;
    if record.material == ROCK || point.y > MOUNTAIN_FOOT_M {
        rock = rock_detail(point, normal, select(2.9, 620.0, is_ground), select(1.0, 0.5, is_ground) * pixel_m);
    }
    if is_ground {
        return ground(record, point, pixel_m, rock);
    }
    var surface = solid(record, point, normal, pixel_m, rock);
    surface.normal = normalize((vec4f(surface.normal, 0.0) * model_from_world).xyz);
    return surface;
}
