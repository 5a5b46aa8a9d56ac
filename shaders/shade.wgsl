// Lights the G-buffer, and writes the scene inputs that the water's graph reads.
//
// Software adapters run both sides of every branch, so each function that samples is called from one place only.

@group(0) @binding(7) var gbuffer: texture_2d<u32>;
@group(0) @binding(8) var gbuffer_depth: texture_depth_2d;
@group(0) @binding(9) var shadow_map: texture_depth_2d;
@group(0) @binding(10) var shadow_sampler: sampler_comparison;
// How high the water has lately reached, on a lattice round each object.
@group(0) @binding(11) var<storage> wet_heights: array<f32>;
@group(0) @binding(12) var lit: texture_storage_2d<rgba16float, write>;
@group(0) @binding(13) var scene_color: texture_storage_2d<rgba16float, write>;
@group(0) @binding(14) var scene_depth: texture_storage_2d<r32float, write>;
@group(0) @binding(15) var scene_normal: texture_storage_2d<rgba16float, write>;

// Wet reaches this far above the water.
const WICKING_M: f32 = 0.07;

fn sunlight(point: vec3f, normal: vec3f) -> f32 {
    let clip = view.shadow_from_world * vec4f(point + normal * 1.8 * view.shadow_texel_m, 1.0);
    let inside = ramp(1.0, 0.85, max(max(abs(clip.x), abs(clip.y)), abs(2.0 * clip.z - 1.0)));
    if inside <= 0.0 {
        return 1.0;
    }
    let uv = vec2f(0.5, -0.5) * clip.xy + 0.5;
    let step = vec2f(0.95, 0.4) / f32(textureDimensions(shadow_map).x);
    let turned = vec2f(-step.y, step.x);
    let sum = textureSampleCompareLevel(shadow_map, shadow_sampler, uv + step, clip.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv - step, clip.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + turned, clip.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv - turned, clip.z);
    return mix(1.0, 0.25 * sum, inside);
}

fn wet_height_m(object: u32, point: vec3f) -> f32 {
    let area = objects[object].wet_area;
    let lattice = clamp((point.xz - area.xy) * area.z, vec2f(0.0), vec2f(area.w - 0.001));
    let row = u32(area.w) + 1u;
    let first = objects[object].wet_start + u32(lattice.y) * row + u32(lattice.x);
    let near = vec2f(wet_heights[first], wet_heights[first + 1u]);
    let far = vec2f(wet_heights[first + row], wet_heights[first + row + 1u]);
    let pair = mix(near, far, fract(lattice.y));
    return mix(pair.x, pair.y, fract(lattice.x));
}

fn light(surface: Surface, record: Record, point: vec3f, towards_eye: vec3f) -> vec3f {
    let normal = surface.normal;
    var facing = dot(normal, view.towards_light);
    var through = vec3f(0.0);
    if record.material == LEAF {
        // Leaves pass light on, yellowed, most of all when seen against it.
        let against = saturate(dot(-towards_eye, view.towards_light));
        through = vec3f(1.1, 1.0, 0.4) * (0.12 + 0.5 * against * against) * record.openness;
        facing = (0.75 * facing + 0.25) * mix(0.35, 1.0, record.openness);
    }
    var sun = vec3f(0.0);
    if facing > 0.0 || record.material == LEAF {
        sun = view.light_color * sunlight(point, record.normal);
    }
    facing = saturate(facing);

    let bounce = view.ground_color * (view.ambient_color + view.light_color * view.towards_light.y);
    // The half of the sky round the sun is the brighter, which keeps form in the shade.
    let sunward = 1.0 + 0.25 * dot(normal.xz, view.towards_light.xz);
    var ambient = mix(bounce, view.ambient_color * sunward, 0.5 + 0.5 * normal.y) * record.openness;
    if record.material == LEAF {
        ambient += 0.45 * view.ambient_color * vec3f(1.1, 1.0, 0.6) * sqrt(record.openness);
    }
    // Things seen against a low sun or the moon would be bare silhouettes without a little more.
    ambient += view.ambient_color * record.openness * (0.45 + 0.5 * view.moon) * ramp(0.35, 0.1, view.towards_light.y);
    ambient += f32(record.material == LAMP) * 14.0 * view.moon;
    let metal = f32(record.material == STEEL);
    var color = surface.albedo * (1.0 - 0.85 * metal) * (sun * (facing + through) + ambient);

    // GGX, with Kelemen's approximation of the visibility term.
    let halfway = normalize(view.towards_light + towards_eye);
    let alpha_squared = pow(surface.roughness, 4.0);
    let peak = saturate(dot(normal, halfway));
    let spread = peak * peak * (alpha_squared - 1.0) + 1.0;
    let opening = max(dot(halfway, towards_eye), 0.35);
    color += sun * min(facing * surface.specular * alpha_squared / (4.0 * spread * spread * opening * opening), 6.0);
    if surface.roughness < 0.6 {
        let grazing = pow(1.0 - saturate(dot(normal, towards_eye)), 5.0);
        let fresnel = mix(surface.specular, 1.0 - surface.roughness, 0.6 * grazing) * ramp(0.6, 0.35, surface.roughness);
        let mirrored = reflect(-towards_eye, normal);
        let surroundings = mix(bounce, blurred_sky(mirrored, surface.roughness + 0.2), ramp(-0.15, 0.05, mirrored.y));
        color += surroundings * fresnel * record.openness;
    }
    return color;
}

fn wetted(dry: Surface, is_ground: bool, point: vec3f, water_m: f32) -> Surface {
    let above_m = point.y - water_m;
    let ragged_m = 0.012 * (sin(point.x * 9.0 + sin(point.z * 7.0)) + sin(point.z * 13.0 + point.x * 3.0));
    let soft_m = select(0.025, 0.09, is_ground);
    let wet = ramp(WICKING_M + soft_m, WICKING_M - soft_m, above_m + select(ragged_m, 0.0, is_ground));
    // Well under water there is no film to shine, and the bed keeps most of its colour for the graph to tint.
    let exposed = ramp(-0.9, -0.15, min(above_m, point.y + 0.15));
    let soaked = wet * dry.porosity * mix(select(0.7, 0.25, is_ground), 1.0, exposed);
    var surface = dry;
    surface.albedo *= mix(vec3f(1.0), 0.36 + 0.3 * dry.albedo, soaked);
    surface.roughness = mix(dry.roughness, min(dry.roughness, 0.3), wet * exposed);
    surface.specular *= mix(1.0, exposed, wet);
    return surface;
}

// The inside of a user's hull faces up, or towards its middle. Its winding is no guide.
fn is_inside_hull(record: Record, object: u32, point: vec3f) -> bool {
    let area = objects[object].wet_area;
    let outward = point.xz - (area.xy + 0.5 * area.w / area.z);
    return record.material == PLAIN && object > 0u && (record.normal.y > 0.7 || dot(record.normal.xz, outward) < 0.0);
}

fn lit_surface(record: Record, point: vec3f, direction: vec3f, distance_m: f32) -> vec3f {
    // Between the short and the long axis of a slanted pixel: neither blurred nor sparkling.
    let slant = sqrt(max(abs(dot(direction, record.normal)), 0.02));
    let is_ground = record.material <= PEBBLES;
    let object = select(u32(record.tag * TAG_STEPS + 0.5), 0u, is_ground);
    var surface = textured(record, object, point, (view.pixel_m + view.pixel_growth * distance_m) / slant);
    var out_of_sight = 0.0;
    if bool(view.has_sea_level) && surface.porosity > 0.0 && !is_inside_hull(record, object, point) {
        surface = wetted(surface, is_ground || (record.material == PLAIN && object == 0u), point, wet_height_m(object, point));
        out_of_sight = ramp(-5.0, -22.0, point.y);
    }
    let shaded = mix(light(surface, record, point, -direction), abyss(), out_of_sight);
    return select(shaded, linear_from_srgb(record.srgb), record.material == UNLIT);
}

@compute @workgroup_size(8, 8)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(gbuffer);
    if any(id.xy >= size) {
        return;
    }
    let depth = textureLoad(gbuffer_depth, id.xy, 0);
    let clip = vec2f(2.0, -2.0) * ((vec2f(id.xy) + 0.5) / vec2f(size) - 0.5);
    let unprojected = view.world_from_clip * vec4f(clip, depth, 1.0);
    let point = unprojected.xyz / unprojected.w;
    let direction = select(normalize(point - view.eye), view.forward, view.pixel_m > 0.0);

    var seen: Seen;
    var normal = vec3f(0.0, 1.0, 0.0);
    if depth > 0.0 {
        let record = unpack_record(textureLoad(gbuffer, id.xy, 0).xy);
        let distance_m = dot(point - view.eye, direction);
        normal = record.normal;
        seen = Seen(lit_surface(record, point, direction, distance_m), distance_m * f32(view.has_sea_level));
    } else {
        seen = backdrop(direction);
    }
    let color = vec4f(hazed(seen, direction), f32(depth > 0.0 || !bool(view.is_mirrored)));
    textureStore(lit, id.xy, color);
    if bool(view.keeps_color) {
        textureStore(scene_color, id.xy, color);
    }
    if bool(view.keeps_depth) {
        textureStore(scene_depth, id.xy, vec4f(depth));
    }
    if bool(view.keeps_normal) {
        textureStore(scene_normal, id.xy, vec4f(normal, 0.0));
    }
}
