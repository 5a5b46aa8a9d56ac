// What lies behind everything: the baked sky with its sun, moon and stars, and the deep below the horizon.

@group(0) @binding(2) var dome: texture_2d<f32>;
@group(0) @binding(3) var dome_sampler: sampler;
@group(0) @binding(4) var sky_cube: texture_cube<f32>;

const SUN_RADIUS: f32 = 0.011;
const MOON_RADIUS: f32 = 0.024;

// The sky's average round `direction`: `blur` is the share of the cube's mips to go down.
fn blurred_sky(direction: vec3f, blur: f32) -> vec3f {
    return textureSampleLevel(sky_cube, dome_sampler, direction, blur * f32(textureNumLevels(sky_cube) - 1u)).rgb;
}

// A colour, and how much air lies in front of it.
struct Seen {
    color: vec3f,
    distance_m: f32,
}

fn hazed(seen: Seen, direction: vec3f) -> vec3f {
    let depth = view.fog_per_m * seen.distance_m;
    if depth < 0.002 {
        return seen.color;
    }
    // Clear air scatters blue the most; mist is grey.
    let by_channel = mix(vec3f(0.8, 1.0, 1.3), vec3f(1.0), ramp(2e-4, 1e-3, view.fog_per_m));
    let horizon = blurred_sky(vec3f(direction.x, 0.02, direction.z + 1e-6), 0.3);
    return mix(horizon, seen.color, exp(-depth * by_channel));
}

// Water too deep to show a bed, for graphs that are translucent there.
fn abyss() -> vec3f {
    return vec3f(0.006, 0.03, 0.055) * (view.ambient_color + view.light_color * view.towards_light.y);
}

fn star_field(direction: vec3f) -> vec3f {
    let point = direction * 110.0;
    let cell = floor(point);
    let id = vec3u(vec3i(cell) + 512);
    let centre = normalize(cell + 0.3 + 0.4 * cell_random(id));
    let traits = cell_random(id + 977u);
    // A star covers about a pixel at any resolution, so it neither flickers nor swells.
    let radius = clamp(0.7 * view.pixel_growth, 0.0004, 0.0014);
    let offset = distance(direction, centre) / radius;
    let brightness = (0.07 * pow(traits.x, 7.0) + 1.5 * pow(traits.x, 90.0)) * min(0.0007 / radius, 1.0);
    return mix(vec3f(0.7, 0.82, 1.0), vec3f(1.0, 0.86, 0.7), traits.y) * brightness * exp(-offset * offset);
}

// The moon's brightness at a point of its unit disc: dark seas on a pale face.
fn moon_face(point: vec2f) -> f32 {
    var face = 1.0;
    for (var index = 0u; index < 16u; index++) {
        let sea = cell_random(vec3u(index, 11u, 5u));
        let radius = mix(0.14, 0.42, sea.z * sea.z);
        face *= 1.0 - 0.42 * ramp(radius, 0.45 * radius, distance(point, sea.xy * 1.45 - vec2f(0.8, 0.62)));
    }
    return mix(0.25, 1.0, face) * (1.0 - 0.22 * dot(point, point));
}

fn light_disc(direction: vec3f) -> vec3f {
    let offset = direction - view.towards_light;
    let radius = mix(SUN_RADIUS, MOON_RADIUS, view.moon);
    let from_centre = length(offset) / radius;
    if from_centre > 14.0 || direction.y < 0.0 {
        return vec3f(0.0);
    }
    let edge = max(view.pixel_growth / radius, 0.03);
    var disc = ramp(1.0 + edge, 1.0 - edge, from_centre);
    if view.moon > 0.5 && disc > 0.0 {
        let right = normalize(cross(view.towards_light, vec3f(0.0, 1.0, 0.0)));
        disc *= moon_face(vec2f(dot(offset, right), dot(offset, cross(right, view.towards_light))) / radius);
    }
    let glow = mix(0.035, 0.16, view.moon) * ramp(14.0, 4.0, from_centre) / (1.0 + from_centre * from_centre);
    // Graphs add the sun's glitter themselves, so the mirror shows only the moon's face.
    let shown = select(1.0, view.moon, bool(view.is_mirrored));
    return view.disc_color * (disc * shown + glow * (1.0 - disc));
}

fn sky(direction: vec3f) -> vec3f {
    let uv = select(dome_uv(direction), panorama_uv(direction, view.panorama_turn), bool(view.has_panorama));
    let baked = textureSampleLevel(dome, dome_sampler, uv, 0.0);
    var beyond = light_disc(direction);
    if view.stars > 0.0 {
        beyond += view.stars * ramp(0.02, 0.22, direction.y) * star_field(direction);
    }
    // Alpha is how much shows through the clouds.
    return baked.rgb + baked.a * baked.a * beyond;
}

fn backdrop(direction: vec3f) -> Seen {
    let above = sky(direction);
    if direction.y >= 0.0 || bool(view.is_mirrored) || (bool(view.has_panorama) && !bool(view.has_sea_level)) {
        return Seen(above, 0.0);
    }
    if !bool(view.has_sea_level) {
        // High above a hazy sea.
        return Seen(mix(3.0 * abyss(), above, exp(3.5 * direction.y)), 0.0);
    }
    return Seen(abyss(), max(view.eye.y, 0.5) / -direction.y);
}
