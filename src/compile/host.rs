//! What a host gives a shader in bind group 0: the camera, the light, time, and pictures of the scene.

use glam::{Mat4, Vec2, Vec3};

use super::Geometry;
use crate::graph::SceneName;
use crate::ir::SceneRead;

macro_rules! host {
    ($($(#[doc = $doc:literal])* $name:ident: $rust:ty as $wgsl:literal,)*) => {
        /// The uniform at group 0, binding 0.
        #[repr(C)]
        #[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
        pub struct Host {
            $($(#[doc = $doc])* pub $name: $rust,)*
        }

        impl Host {
            pub const WGSL: &str = concat!(
                "struct Host {\n", $($("    //", $doc, "\n",)* "    ", stringify!($name), ": ", $wgsl, ",\n",)* "}\n"
            );

            /// Each field's name, WGSL type, byte offset and description.
            pub const FIELDS: &[(&str, &str, usize, &str)] =
                &[$((stringify!($name), $wgsl, std::mem::offset_of!(Host, $name), concat!($($doc),*)),)*];
        }
    };
}

host! {
    clip_from_world: Mat4 as "mat4x4f",
    /// Its inverse. Scene depth goes through this, so depth may run either way.
    world_from_clip: Mat4 as "mat4x4f",
    /// The camera looks down -z.
    view_from_world: Mat4 as "mat4x4f",
    /// Places the mesh. Its translation in y is the water's level.
    world_from_model: Mat4 as "mat4x4f",
    /// To the shadow map's clip space.
    shadow_from_world: Mat4 as "mat4x4f",
    camera_position: Vec3 as "vec3f",
    /// Time is whole_seconds + time_fraction, which stays exact however long a game runs.
    time_fraction: f32 as "f32",
    /// A unit vector towards the sun.
    sun_direction: Vec3 as "vec3f",
    /// Rounded down. Before zero it wraps, as a signed integer would.
    whole_seconds: u32 as "u32",
    /// What a matte white surface facing the sun shows, in linear light.
    sun_color: Vec3 as "vec3f",
    /// 1 for an orthographic camera, else 0.
    orthographic: f32 as "f32",
    /// What a level, matte white surface shows from the sky alone.
    ambient_color: Vec3 as "vec3f",
    /// The share of light that haze takes in a metre.
    fog_per_m: f32 as "f32",
    viewport_px: Vec2 as "vec2f",
    near_m: f32 as "f32",
    far_m: f32 as "f32",
}

impl Host {
    /// Outside [`SHADER_SECONDS`], time wraps.
    pub fn set_time(&mut self, seconds: f64) {
        self.whole_seconds = seconds.floor() as i64 as u32;
        self.time_fraction = (seconds - seconds.floor()) as f32;
    }
}

/// The times that [`Host`] can hold: from 34 years before zero to 102 years after.
pub const SHADER_SECONDS: std::ops::Range<f64> = -1_073_741_824.0..3_221_225_472.0;

impl SceneName {
    /// What a graph must be compiled for, to be shown in this scene.
    pub fn geometry(self) -> Geometry {
        match self {
            Self::Flat => Geometry::Flat,
            Self::Sphere | Self::Mesh => Geometry::Mesh,
            _ => Geometry::Plane,
        }
    }
}

/// A texture or sampler in group 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Binding {
    pub binding: u32,
    pub name: &'static str,
    pub wgsl_type: &'static str,
    pub doc: &'static str,
}

const fn binding(binding: u32, name: &'static str, wgsl_type: &'static str, doc: &'static str) -> Binding {
    Binding { binding, name, wgsl_type, doc }
}

const IMAGE: &str = "texture_2d<f32>";
pub const DEPTH: Binding =
    binding(1, "scene_depth_texture", IMAGE, "The opaque scene's depth, bound as unfilterable float.");
pub const COLOR: Binding =
    binding(2, "scene_color_texture", IMAGE, "The opaque scene and sky, in linear light.");
pub const NORMAL: Binding =
    binding(3, "scene_normal_texture", IMAGE, "The opaque scene's world normals, from -1 to 1.");
pub const REFLECTION: Binding = binding(
    4,
    "reflection_texture",
    IMAGE,
    "What a flat mirror at the water's level shows at each pixel. Alpha is 1 on objects and 0 on sky.",
);
pub const SKY: Binding =
    binding(5, "sky_texture", "texture_cube<f32>", "The sky without the sun's disc; each mip is blurrier.");
pub const SHADOW: Binding =
    binding(6, "shadow_texture", "texture_depth_2d", "Depth from the sun, with 0 nearest.");
pub const SAMPLER: Binding = binding(7, "scene_sampler", "sampler", "Linear, clamped to the edge.");
pub const SHADOW_SAMPLER: Binding = binding(8, "shadow_sampler", "sampler_comparison", "Linear, less-equal.");

/// How a shader reads one picture of the scene. Another kind of host defines the same function its own way.
pub struct Reader {
    pub function: &'static str,
    pub bindings: &'static [Binding],
    pub wgsl: &'static str,
}

pub fn reader(read: SceneRead) -> Reader {
    let (function, bindings, wgsl): (_, &[Binding], _) = match read {
        SceneRead::Position => ("scene_position", &[DEPTH], POSITION_WGSL),
        SceneRead::Color => ("scene_color", &[COLOR, SAMPLER], COLOR_WGSL),
        SceneRead::Normal => ("scene_normal", &[NORMAL, SAMPLER], NORMAL_WGSL),
        SceneRead::Reflection => ("scene_reflection", &[REFLECTION, SAMPLER], REFLECTION_WGSL),
        SceneRead::Sky => ("sky_color", &[SKY, SAMPLER], SKY_WGSL),
        SceneRead::Shadow => ("sun_visibility", &[SHADOW, SHADOW_SAMPLER], SHADOW_WGSL),
    };
    Reader { function, bindings, wgsl }
}

const POSITION_WGSL: &str = "\
fn scene_position(screen_uv: vec2f) -> vec3f {
    // Depth is never filtered: a blend of near and far lies on neither.
    let size = vec2f(textureDimensions(scene_depth_texture));
    let texel = vec2i(clamp(screen_uv * size, vec2f(0.0), size - 1.0));
    let depth = textureLoad(scene_depth_texture, texel, 0).x;
    let ndc = (vec2f(texel) + 0.5) / size * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    let world = host.world_from_clip * vec4f(ndc, depth, 1.0);
    return world.xyz / max(world.w, 1e-7);
}
";

const COLOR_WGSL: &str = "\
fn scene_color(screen_uv: vec2f) -> vec3f {
    return textureSampleLevel(scene_color_texture, scene_sampler, screen_uv, 0.0).rgb;
}
";

const NORMAL_WGSL: &str = "\
fn scene_normal(screen_uv: vec2f) -> vec3f {
    return textureSampleLevel(scene_normal_texture, scene_sampler, screen_uv, 0.0).xyz;
}
";

const REFLECTION_WGSL: &str = "\
fn scene_reflection(screen_uv: vec2f) -> vec4f {
    return textureSampleLevel(reflection_texture, scene_sampler, screen_uv, 0.0);
}
";

const SKY_WGSL: &str = "\
fn sky_color(direction: vec3f, blur: f32) -> vec3f {
    let level = blur * f32(textureNumLevels(sky_texture) - 1u);
    return textureSampleLevel(sky_texture, scene_sampler, direction, level).rgb;
}
";

const SHADOW_WGSL: &str = "\
fn sun_visibility(position: vec3f) -> f32 {
    let clip = host.shadow_from_world * vec4f(position, 1.0);
    let ndc = clip.xyz / clip.w;
    let uv = ndc.xy * vec2f(0.5, -0.5) + 0.5;
    let texel = 1.0 / vec2f(textureDimensions(shadow_texture));
    var lit = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let corner = vec2f(f32(tap & 1u), f32(tap >> 1u)) - 0.5;
        lit += 0.25 * textureSampleCompareLevel(shadow_texture, shadow_sampler, uv + corner * texel, min(ndc.z, 1.0));
    }
    return select(lit, 1.0, max(abs(ndc.x), abs(ndc.y)) > 1.0);
}
";
