//! The uniform that a host gives every pass: the camera, the light and time.

use glam::{Mat4, Vec2, Vec3};

macro_rules! host {
    ($($(#[doc = $doc:literal])* $name:ident: $rust:ty as $wgsl:literal,)*) => {
        /// The uniform at group 0, binding 0.
        #[repr(C)]
        #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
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

impl Default for Host {
    /// Daylight. The camera and the viewport are the host's to fill in.
    fn default() -> Self {
        Self {
            clip_from_world: Mat4::IDENTITY,
            world_from_clip: Mat4::IDENTITY,
            view_from_world: Mat4::IDENTITY,
            world_from_model: Mat4::IDENTITY,
            shadow_from_world: Mat4::IDENTITY,
            sun_direction: Vec3::new(-0.48, 0.8, 0.36),
            sun_color: Vec3::new(1.1, 1.0, 0.86),
            ambient_color: Vec3::new(0.2, 0.27, 0.4),
            viewport_px: Vec2::ONE,
            near_m: 0.1,
            far_m: 1000.0,
            ..bytemuck::Zeroable::zeroed()
        }
    }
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
