//! The preview scene that a graph remembers.

use std::ops::RangeInclusive;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::floater::{Floater, FloaterShape, is_default};
use crate::plan::Geometry;

/// Only what differs from the default is saved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    #[serde(skip_serializing_if = "is_default")]
    pub name: SceneName,
    /// `None` leaves the choice to the scene.
    #[serde(skip_serializing_if = "is_default")]
    pub camera: Option<Camera>,
    #[serde(skip_serializing_if = "is_default")]
    pub sky: Sky,
    /// The glTF file that the `mesh` scene shows, relative to the graph.
    #[serde(skip_serializing_if = "is_default")]
    pub mesh: Option<String>,
    /// A glTF file that stands in place of the scene's own land and bed, relative to the graph.
    #[serde(skip_serializing_if = "is_default")]
    pub scenery: Option<String>,
    /// `None` leaves the choice to the scene; an empty list means none.
    #[serde(skip_serializing_if = "is_default")]
    pub floaters: Option<Vec<Floater>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum SceneName {
    /// Open water to the horizon
    Sea,
    /// A sandy cove with posts and a jetty
    #[default]
    Shore,
    /// A mountain lake ringed with forest
    Lake,
    /// A tiled swimming pool
    Pool,
    /// A stony river that runs along z
    River,
    /// A mountain stream that runs downhill, over a fall and into a pool
    Stream,
    /// A street after rain, for puddles and wet ground
    Street,
    /// A ball of water round a rock
    Sphere,
    /// UV 0..1 filling the picture, with no lighting or tone mapping
    Flat,
    /// Your own glTF mesh as the surface
    Mesh,
}

impl SceneName {
    pub const ALL: [Self; 10] = [
        Self::Sea,
        Self::Shore,
        Self::Lake,
        Self::Pool,
        Self::River,
        Self::Stream,
        Self::Street,
        Self::Sphere,
        Self::Flat,
        Self::Mesh,
    ];

    /// As files and the command line spell it.
    pub fn as_str(self) -> &'static str {
        ["sea", "shore", "lake", "pool", "river", "stream", "street", "sphere", "flat", "mesh"][self as usize]
    }

    /// Whether the water is a plane at y = 0 that things can float on.
    pub fn has_sea_level(self) -> bool {
        !matches!(self, Self::Stream | Self::Sphere | Self::Flat | Self::Mesh)
    }

    pub fn has_floaters(self) -> bool {
        !matches!(self, Self::Sphere | Self::Flat)
    }

    pub fn default_camera(self) -> Camera {
        let orbit = |target: [f32; 3], yaw_deg, pitch_deg, distance_m| Camera {
            target: target.into(),
            yaw_deg,
            pitch_deg,
            distance_m,
            ..Default::default()
        };
        match self {
            Self::Shore | Self::Flat => Camera::default(),
            Self::Sea => orbit([0.0, 1.0, -2.0], 0.0, 12.0, 19.0),
            Self::Lake => orbit([0.0, 1.0, -1.0], 0.0, 5.5, 14.0),
            Self::Pool => orbit([0.0, 0.0, -0.5], 28.0, 19.0, 12.0),
            Self::River => orbit([0.0, 0.5, -1.0], 8.0, 14.0, 13.0),
            Self::Stream => orbit([0.0, 0.0, -4.5], 10.0, 11.5, 12.5),
            Self::Street => orbit([0.0, 0.4, -1.0], 9.0, 9.0, 8.0),
            Self::Sphere | Self::Mesh => orbit([0.0; 3], 0.0, 10.0, 13.2),
        }
    }

    pub fn default_floaters(self) -> Vec<Floater> {
        use FloaterShape::{Ball, Boat, Buoy, Crate, Leaf};

        let placed: &[_] = match self {
            Self::Sea => &[(Boat, -2.8, 0.5, 55.0), (Buoy, 4.5, -3.0, 0.0), (Crate, 2.0, 4.0, 25.0)],
            Self::Shore => &[
                (Boat, 0.6, -2.2, 62.0),
                (Buoy, 6.5, -3.0, 0.0),
                (Crate, 3.0, 3.4, 25.0),
                (Ball, -0.6, 4.6, 0.0),
            ],
            Self::Lake => &[(Boat, 2.6, -1.5, -58.0)],
            Self::Pool => &[(Ball, 0.8, 1.2, 0.0)],
            Self::River => &[(Crate, 1.0, 0.0, 25.0)],
            Self::Stream => &[
                (Leaf, 0.4, -19.0, 10.0),
                (Leaf, 0.9, -15.5, 70.0),
                (Leaf, -0.8, -12.0, 140.0),
                (Leaf, 0.3, -9.8, 200.0),
                (Leaf, 0.6, -7.2, 260.0),
                (Leaf, -1.0, -2.2, 320.0),
                (Leaf, 1.6, -1.8, 40.0),
                (Leaf, 0.3, -0.6, 110.0),
                (Leaf, -3.0, -1.4, 230.0),
            ],
            Self::Street | Self::Sphere | Self::Flat | Self::Mesh => &[],
        };
        let floater = |(shape, x, z, yaw_deg)| Floater {
            moored: shape != Leaf,
            shape,
            at: Vec2::new(x, z),
            yaw_deg,
            ..Default::default()
        };
        placed.iter().cloned().map(floater).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sky {
    /// The sun rises at 6 and sets at 18, towards -z; then the moon takes over.
    pub hour: f32,
    /// Turns the sun, moon or panorama clockwise, seen from above.
    pub turn_deg: f32,
    /// From 0, clear, to 1, overcast.
    pub clouds: f32,
    /// 1 is a clear day, 10 a misty one.
    pub haze: f32,
    pub exposure_stops: f32,
    /// An equirectangular image to use in place of the built-in sky, relative to the graph.
    #[serde(skip_serializing_if = "is_default")]
    pub panorama: Option<String>,
}

impl Default for Sky {
    fn default() -> Self {
        Self { hour: 14.5, turn_deg: 0.0, clouds: 0.35, haze: 1.0, exposure_stops: 0.0, panorama: None }
    }
}

impl Sky {
    pub const HOUR: RangeInclusive<f32> = 0.0..=24.0;
    pub const CLOUDS: RangeInclusive<f32> = 0.0..=1.0;
    pub const HAZE: RangeInclusive<f32> = 0.0..=100.0;
    pub const EXPOSURE_STOPS: RangeInclusive<f32> = -10.0..=10.0;
}

/// A camera that orbits `target`. With no yaw it looks along -z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Camera {
    pub target: Vec3,
    /// Anticlockwise, seen from above.
    pub yaw_deg: f32,
    /// 90 looks straight down.
    pub pitch_deg: f32,
    pub distance_m: f32,
    /// From the top of the picture to the bottom.
    pub fov_deg: f32,
    /// Frames the target as the perspective camera would, with parallel rays.
    #[serde(skip_serializing_if = "is_default")]
    pub orthographic: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            target: Vec3::new(0.0, 0.5, -1.0),
            yaw_deg: 0.0,
            pitch_deg: 13.0,
            distance_m: 14.0,
            fov_deg: 45.0,
            orthographic: false,
        }
    }
}

impl Camera {
    pub const PITCH_DEG: RangeInclusive<f32> = -90.0..=90.0;
    pub const DISTANCE_M: RangeInclusive<f32> = 0.2..=5000.0;
    /// With a mesh or a level, which may be of any size.
    pub const MESH_DISTANCE_M: RangeInclusive<f32> = 0.01..=1e10;
    /// How far from the origin the target, and so any vertex, may be there.
    pub const MESH_REACH_M: f32 = 1e9;
    pub const FOV_DEG: RangeInclusive<f32> = 1.0..=150.0;

    /// The unit vector from the target to the eye.
    pub fn backward(&self) -> Vec3 {
        let (rise, run) = self.pitch_deg.to_radians().sin_cos();
        self.right().cross(Vec3::Y) * run + Vec3::Y * rise
    }

    pub fn right(&self) -> Vec3 {
        let (sin, cos) = self.yaw_deg.to_radians().sin_cos();
        Vec3::new(cos, 0.0, -sin)
    }

    /// The same camera, given from another origin.
    pub fn with_origin(self, origin: Vec3) -> Self {
        Self { target: self.target - origin, ..self }
    }

    /// Turns the scene with a drag, measured in picture heights, right and down.
    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw_deg = (self.yaw_deg - 180.0 * drag.x + 180.0).rem_euclid(360.0) - 180.0;
        self.pitch_deg = (self.pitch_deg + 120.0 * drag.y).clamp(-89.0, 90.0);
    }

    /// Slides the target over the water with a drag, measured as for [`Self::orbit`].
    pub fn pan(&mut self, drag: Vec2) {
        let height_m = 2.0 * self.distance_m * (0.5 * self.fov_deg.to_radians()).tan();
        let foreshortening = self.backward().y.abs().max(0.35);
        let slide = self.right() * drag.x + self.right().cross(Vec3::Y) * drag.y / foreshortening;
        self.target -= slide * height_m;
    }

    /// Moves in for a `factor` above 1.
    pub fn zoom(&mut self, factor: f32) {
        self.distance_m /= factor;
    }

    /// Brings a camera that has been moved back within what a scene allows.
    pub fn keep_within(&mut self, scene: &Scene) {
        let (distance_m, reach_m) = scene.camera_limits_m();
        self.distance_m = self.distance_m.clamp(*distance_m.start(), *distance_m.end());
        self.target = self.target.clamp(Vec3::splat(-reach_m), Vec3::splat(reach_m));
    }
}

/// How far from the origin the camera's target and floaters may be placed.
const REACH_M: f32 = 1e6;

impl Scene {
    pub const MAX_FLOATERS: usize = 64;

    /// The user's scenery, if it is shown. The `flat` scene is no place for any.
    pub fn level(&self) -> Option<&str> {
        self.scenery.as_deref().filter(|_| self.name != SceneName::Flat)
    }

    /// Changes to another scene. A level is given up if it would hide that scene's own land.
    pub fn rename(&mut self, name: SceneName) {
        self.scenery.take_if(|_| !matches!(name, SceneName::Sea | SceneName::Mesh));
        self.name = name;
    }

    /// As [`Self::rename`], and forgets the camera and floaters, which were placed for this one.
    pub fn move_to(&mut self, name: SceneName) {
        self.rename(name);
        (self.camera, self.floaters) = (None, None);
    }

    /// Lays the water on a glTF file.
    pub fn show_mesh(&mut self, path: String) {
        self.move_to(SceneName::Mesh);
        self.mesh = Some(path);
    }

    /// Stands a glTF file as land and bed: round the water's mesh if there is one, or else in the sea.
    pub fn show_scenery(&mut self, path: String) {
        if self.name != SceneName::Mesh {
            (self.name, self.camera) = (SceneName::Sea, None);
        }
        self.scenery = Some(path);
    }

    /// The saved floaters, or else the scene's own. Those were placed for its own land, so a level has none.
    pub fn placed_floaters(&self) -> Vec<Floater> {
        let own = || if self.level().is_some() { Vec::new() } else { self.name.default_floaters() };
        self.floaters.clone().unwrap_or_else(own)
    }

    /// How far from the origin a floater may be placed, along each axis.
    pub fn reach_m(&self) -> f32 {
        self.camera_limits_m().1
    }

    /// How far the camera may be from its target, and that or a floater from the origin along each axis.
    fn camera_limits_m(&self) -> (RangeInclusive<f32>, f32) {
        match self.name == SceneName::Mesh || self.scenery.is_some() {
            true => (Camera::MESH_DISTANCE_M, Camera::MESH_REACH_M),
            false => (Camera::DISTANCE_M, REACH_M),
        }
    }

    /// Names the first number that is out of range.
    pub fn check(&self) -> Result<(), String> {
        let (sky, camera) = (&self.sky, self.camera.unwrap_or_default());
        let floaters = self.floaters.as_deref().unwrap_or_default();
        let (distance_m, reach_m) = self.camera_limits_m();
        let (turns, reach) = (-3600.0..=3600.0, -reach_m..=reach_m);
        let mut numbers = vec![
            ("sky.hour", sky.hour, Sky::HOUR),
            ("sky.turn_deg", sky.turn_deg, turns.clone()),
            ("sky.clouds", sky.clouds, Sky::CLOUDS),
            ("sky.haze", sky.haze, Sky::HAZE),
            ("sky.exposure_stops", sky.exposure_stops, Sky::EXPOSURE_STOPS),
            ("camera.yaw_deg", camera.yaw_deg, turns.clone()),
            ("camera.pitch_deg", camera.pitch_deg, Camera::PITCH_DEG),
            ("camera.distance_m", camera.distance_m, distance_m),
            ("camera.fov_deg", camera.fov_deg, Camera::FOV_DEG),
            ("number of floaters", floaters.len() as f32, 0.0..=Self::MAX_FLOATERS as f32),
        ];
        numbers.extend(camera.target.to_array().map(|value| ("camera.target", value, reach.clone())));
        for floater in floaters {
            numbers.extend(floater.at.to_array().map(|value| ("floaters.at", value, reach.clone())));
            numbers.push(("floaters.yaw_deg", floater.yaw_deg, turns.clone()));
            numbers.push((
                "floaters.speed_m_s",
                floater.speed_m_s,
                -Floater::MOST_SPEED_M_S..=Floater::MOST_SPEED_M_S,
            ));
            numbers.extend(floater.density.map(|density| ("floaters.density", density, 0.01..=25.0)));
        }
        match numbers.into_iter().find(|(_, value, range)| !range.contains(value)) {
            Some((name, value, range)) => Err(format!(
                "the scene's {name} is {value}, and must be from {} to {}",
                range.start(),
                range.end()
            )),
            None => Ok(()),
        }
    }
}

impl SceneName {
    /// What a graph must be compiled for, to be queried. The sphere and the flat square only show a material off,
    /// so there the queries are of level water.
    pub fn queried_geometry(self) -> Geometry {
        if matches!(self, Self::Sphere | Self::Flat) { Geometry::Plane } else { self.geometry() }
    }

    /// What a graph must be compiled for, to be shown in this scene.
    pub fn geometry(self) -> Geometry {
        match self {
            Self::Flat => Geometry::Flat,
            Self::Stream | Self::Sphere | Self::Mesh => Geometry::Mesh,
            _ => Geometry::Plane,
        }
    }
}
