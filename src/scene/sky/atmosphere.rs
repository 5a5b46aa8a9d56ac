//! The cloudless sky and the light it gives, from scattering by air and haze.
//!
//! Sunlight is scattered once exactly; further bounces are one even term. Exposure follows the sun
//! down, as an eye would, so that every hour is bright enough to judge water by.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{UVec2, Vec2, Vec3};

use crate::graph::Sky;
use crate::support::ease::{lerp, smoothstep};

pub const CLEAR_SKY_SIZE: UVec2 = UVec2::new(128, 40);

const PLANET_RADIUS_KM: f32 = 6360.0;
const AIR_PER_KM: Vec3 = Vec3::new(5.8e-3, 13.5e-3, 33.1e-3);
const AIR_HEIGHT_KM: f32 = 8.0;
const DUST_HEIGHT_KM: f32 = 1.2;
/// Optical depth of the ozone layer, straight up.
const OZONE_DEPTH: Vec3 = Vec3::new(0.014, 0.028, 0.0013);
const MOONLIGHT: Vec3 = Vec3::new(0.085, 0.135, 0.26);

pub fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// The unit vector at a heading clockwise from -z, and an elevation given by its sine.
pub fn direction(heading: f32, up: f32) -> Vec3 {
    let across = (1.0 - up * up).sqrt();
    Vec3::new(heading.sin() * across, up, -heading.cos() * across)
}

/// What lights the scene. Colours are what a white Lambert surface shows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lighting {
    /// Towards the sun or, at night, the moon.
    pub towards_light: Vec3,
    pub light_color: Vec3,
    pub ambient_color: Vec3,
    /// The direct light at the height of the clouds.
    pub cloud_light_color: Vec3,
    pub disc_color: Vec3,
    pub is_moon: bool,
    pub stars: f32,
}

/// Kilometres of sea-level gas on the way out to space, by the Chapman function's rational approximation.
fn column_km(scale_height_km: f32, altitude_km: f32, up: f32) -> f32 {
    let (radius, height) = (PLANET_RADIUS_KM / scale_height_km, altitude_km / scale_height_km);
    let level = (FRAC_PI_2 * (radius + height)).sqrt();
    let outward = level / ((level - 1.0) * up.abs() + 1.0) * (-height).exp();
    if up >= 0.0 {
        return scale_height_km * outward;
    }
    let lowest = (1.0 - up * up).sqrt() * (radius + height);
    scale_height_km * (2.0 * level * (radius - lowest).min(30.0).exp() - outward)
}

struct Air {
    dust_per_km: f32,
}

impl Air {
    fn transmittance(&self, altitude_km: f32, up: f32) -> Vec3 {
        let depth = AIR_PER_KM * column_km(AIR_HEIGHT_KM, altitude_km, up)
            + self.dust_per_km * column_km(DUST_HEIGHT_KM, altitude_km, up)
            + OZONE_DEPTH / (up.max(0.0).powi(2) + 0.006).sqrt();
        (-depth).exp()
    }

    /// The sky's colour along `view`, under a light that would show as 1 on white in space.
    fn radiance(&self, view: Vec3, light: Vec3) -> Vec3 {
        const STEPS: u32 = 14;
        let cosine = view.dot(light);
        let air_phase = 3.0 / 16.0 * (1.0 + cosine * cosine);
        let lobe = |g: f32| 0.25 * (1.0 - g * g) / (1.0 + g * g - 2.0 * g * cosine).powf(1.5);
        let dust_phase = 0.5 * lobe(0.5) + 0.2 * lobe(0.85);
        let bounced = self.transmittance(7.0, light.y + 0.085)
            * Vec3::new(0.105, 0.2, 0.32)
            * lerp(0.16, 1.0, smoothstep(-0.1, 0.5, light.y));
        let along = PLANET_RADIUS_KM * view.y;
        let length_km = (along * along + 2.0 * PLANET_RADIUS_KM * 40.0).sqrt() - along;
        // A shorter horizon than Earth's keeps it blue by day and lets the low sun's colour through.
        let length_km = length_km.min(1.0 / (view.y / 60.0 + 1.0 / 120.0));
        let (mut sum, mut through) = (Vec3::ZERO, Vec3::ONE);
        for step in 0..STEPS {
            let [from, to] = [step, step + 1].map(|end| length_km * (end as f32 / STEPS as f32).powi(2));
            let point = view * 0.5 * (from + to) + Vec3::Y * (PLANET_RADIUS_KM + 0.3);
            let altitude_km = point.length() - PLANET_RADIUS_KM;
            let air = AIR_PER_KM * (-altitude_km / AIR_HEIGHT_KM).exp();
            let dust = self.dust_per_km * (-altitude_km / DUST_HEIGHT_KM).exp();
            let direct = self.transmittance(altitude_km + 1.0, point.normalize().dot(light));
            let scattered = direct * (air * air_phase + dust * dust_phase) + bounced * (air + dust);
            let kept = (-(air + dust) * (to - from)).exp();
            sum += through * scattered * (1.0 - kept) / (air + dust);
            through *= kept;
        }
        sum
    }
}

/// The sun sets, and the moon hangs, a little to the right of -z, where the default cameras look.
fn sun_and_moon(sky: &Sky) -> [Vec3; 2] {
    let day = PI * (sky.hour - 6.0) / 12.0;
    let turn = sky.turn_deg.to_radians();
    let after_dusk = (sky.hour - 18.0).rem_euclid(24.0) / 12.0;
    let moon_deg = 6.0 + 14.0 * (PI * after_dusk).sin().max(0.0).powi(2);
    [
        direction(turn + 0.24 + 1.15 * (PI - day), 0.88 * day.sin()),
        direction(turn + 0.3 - 0.3 * after_dusk, moon_deg.to_radians().sin()),
    ]
}

pub fn fog_per_m(sky: &Sky) -> f32 {
    sky.haze / 6500.0
}

/// The lighting, and the sky as a dome of [`CLEAR_SKY_SIZE`], row by row from the horizon.
pub fn clear_sky(sky: &Sky) -> (Lighting, Vec<Vec3>) {
    let air = Air { dust_per_km: 0.005 * (0.4 + 0.6 * sky.haze.min(12.0)) };
    let [sun, moon] = sun_and_moon(sky);
    let night = smoothstep(-0.01, -0.1, sun.y);
    let sun_exposure = lerp(2.9, 1.42, smoothstep(-0.15, 0.75, sun.y))
        * lerp(1.0, 1.6, smoothstep(0.06, -0.02, sun.y))
        * smoothstep(-0.2, -0.01, sun.y).powi(2);
    // Scattering once leaves almost no twilight, so the sky is lit by a sun that sets more slowly.
    let lingering_sun = sun.with_y(sun.y.max(0.2 * sun.y)).normalize();
    let overcast = smoothstep(0.55, 1.0, sky.clouds);
    // The moon's sky is the sun's at a greater height, tinted as night looks to the eye.
    let high_moon = moon.with_y(moon.y + 0.25).normalize();
    let moonlight = MOONLIGHT * night;
    let blue_hour =
        Vec3::new(0.004, 0.02, 0.07) * smoothstep(0.03, -0.03, sun.y) * smoothstep(-0.18, -0.04, sun.y);

    let size = CLEAR_SKY_SIZE;
    let uv =
        |index: u32| (Vec2::new((index % size.x) as f32, (index / size.x) as f32) + 0.5) / size.as_vec2();
    let radiance = |index: u32| {
        let view = direction((uv(index).x - 0.5) * TAU, uv(index).y.powi(2));
        let day =
            if sun_exposure > 0.0 { air.radiance(view, lingering_sun) * sun_exposure } else { Vec3::ZERO };
        let halo = 0.2 + 0.55 * view.dot(moon).max(0.0).powi(24);
        let dark = if night > 0.0 { air.radiance(view, high_moon) * moonlight * halo } else { Vec3::ZERO };
        1.25 * (day + dark) + blue_hour
    };
    let mut dome: Vec<Vec3> = (0..size.x * size.y).map(radiance).collect();
    // With y = v * v, the cosine-weighted measure of the hemisphere is 4 v^3 dv du.
    let weighted = dome.iter().zip(0..).map(|(&color, index)| color * 4.0 * uv(index).y.powi(3));
    let skylight = weighted.sum::<Vec3>() / dome.len() as f32;

    let is_moon = sun.y < -0.05;
    let (towards_light, light_color, cloud_light_color) = if is_moon {
        let color = moonlight.lerp(Vec3::splat(luminance(moonlight)), 0.25) * smoothstep(-0.05, -0.08, sun.y);
        (moon, 1.5 * color, 0.5 * color)
    } else {
        let at = |altitude_km| air.transmittance(altitude_km, sun.y.max(0.0) + 0.02) * sun_exposure;
        (sun, at(0.6) * smoothstep(-0.025, 0.02, sun.y), 0.75 * at(1.6) * smoothstep(-0.05, 0.0, sun.y))
    };
    let daylight = luminance(skylight + light_color * towards_light.y.max(0.0));
    let gloom = Vec3::new(0.86, 0.98, 1.16) * 0.36 * daylight.powf(0.75);
    let gloom = gloom.lerp(skylight * luminance(gloom) / luminance(skylight).max(1e-6), 0.5 * night);
    for color in &mut dome {
        *color = color.lerp(gloom * 1.25, 0.95 * overcast);
    }
    // Clouds and the ground whiten the blue of the open sky.
    let ambient = 1.25 * skylight.lerp(Vec3::splat(luminance(skylight)), 0.35) + 0.085 * cloud_light_color;
    let sunshine = 1.0 - 0.93 * overcast;
    let lighting = Lighting {
        towards_light,
        light_color: light_color * sunshine,
        ambient_color: ambient.lerp(gloom * 1.15, overcast) + Vec3::new(0.012, 0.02, 0.04) * night,
        cloud_light_color: cloud_light_color * (1.0 - 0.62 * overcast),
        disc_color: (1.0 - overcast)
            * if is_moon { Vec3::new(0.92, 0.92, 0.86) * night } else { 22.0 * light_color },
        is_moon,
        stars: night * (1.0 - overcast),
    };
    (lighting, dome)
}
