//! Cameras as matrices. Depth is reversed: 1 at the near plane, 0 at the far one.

use glam::dcamera::rh::{proj::directx, view::look_to_mat4};
use glam::{DMat4, DVec2, DVec3, Mat4, UVec2, Vec2, Vec3, Vec4};

use crate::graph::Camera;

const NEAR_M: f32 = 0.1;
const FAR_M: f32 = 100_000.0;
/// No corner of the near plane is further from the eye, which is kept a little further from the water and the ground.
const NEAR_CORNER_M: f32 = 0.15;

/// A half-line in world space.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vec3,
    /// Of unit length.
    pub direction: Vec3,
}

impl Ray {
    /// Where the ray crosses the horizontal plane at `height_m`.
    pub fn at_height(self, height_m: f32) -> Option<Vec3> {
        let distance = (height_m - self.origin.y) / self.direction.y;
        (distance.is_finite() && distance >= 0.0).then(|| self.origin + self.direction * distance)
    }

    /// Where the ray crosses a triangle, from either side.
    pub fn on_triangle(self, [a, b, c]: [Vec3; 3]) -> Option<Vec3> {
        let (ab, ac, from_a) = (b - a, c - a, self.origin - a);
        let (across, along) = (self.direction.cross(ac), from_a.cross(ab));
        let solved = Vec3::new(from_a.dot(across), self.direction.dot(along), ac.dot(along)) / ab.dot(across);
        let is_inside = solved.is_finite() && solved.min_element() >= 0.0 && solved.x + solved.y <= 1.0;
        is_inside.then(|| a + ab * solved.x + ac * solved.y)
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, serde::Serialize)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let empty = Self { min: Vec3::MAX, max: Vec3::MIN };
        points
            .into_iter()
            .fold(empty, |bounds, point| Self { min: bounds.min.min(point), max: bounds.max.max(point) })
    }

    pub fn with(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// How far its farthest corner is from the origin.
    pub fn reach_m(self) -> f32 {
        self.min.abs().max(self.max.abs()).length()
    }

    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    /// Whether they overlap or touch.
    pub fn meets(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    pub fn centre(self) -> Vec3 {
        0.5 * (self.min + self.max)
    }
}

/// How one picture looks at the world.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct View {
    view_from_world: DMat4,
    clip_from_view: DMat4,
    pub near_m: f32,
    pub far_m: f32,
    pub orthographic: bool,
    /// The height of the mirror that it looks into.
    pub mirror_m: Option<f32>,
    /// Where in the world its matrices and points are given from.
    #[serde(skip)]
    pub origin: Vec3,
}

/// `half_size` is that of the picture: anywhere if it is orthographic, or else one metre from the eye.
fn projection(half_size: DVec2, near_m: f32, far_m: f32, orthographic: bool) -> DMat4 {
    let (DVec2 { x, y }, near, far) = (half_size, near_m.into(), far_m.into());
    match orthographic {
        true => directx::orthographic(-x, x, -y, y, far, near),
        false => directx::perspective(2.0 * y.atan(), x / y, far, near),
    }
}

impl View {
    /// The view of an orbit camera for a picture of `aspect` (width over height).
    pub fn new(camera: &Camera, aspect: f32) -> Self {
        let backward = camera.backward().as_dvec3();
        let up = backward.cross(camera.right().as_dvec3());
        let half_size = DVec2::new(aspect.into(), 1.0) * (0.5 * f64::from(camera.fov_deg).to_radians()).tan();
        let (distance_m, half_size, near_m, far_m) = if camera.orthographic {
            // Stand well back, or things would be cut open at the lower edge of a low view.
            let distance_m = 4.0 * camera.distance_m + 40.0;
            (distance_m, half_size * f64::from(camera.distance_m), NEAR_M, 8.0 * distance_m)
        } else {
            let near_m = (NEAR_CORNER_M / half_size.extend(1.0).length() as f32).min(0.1 * camera.distance_m);
            (camera.distance_m, half_size, near_m.min(NEAR_M), FAR_M)
        };
        let eye = camera.target.as_dvec3() + backward * f64::from(distance_m);
        Self {
            view_from_world: look_to_mat4(eye, -backward, up),
            clip_from_view: projection(half_size, near_m, far_m, camera.orthographic),
            near_m,
            far_m,
            orthographic: camera.orthographic,
            mirror_m: None,
            origin: Vec3::ZERO,
        }
    }

    /// Widens the range of depths to take in these. Only parallel rays can start behind the eye.
    pub fn spanning(self, near_m: f32, far_m: f32) -> Self {
        let near_m = if self.orthographic { near_m.min(self.near_m) } else { self.near_m };
        let far_m = far_m.max(self.far_m);
        let half_size = 1.0 / DVec2::new(self.clip_from_view.x_axis.x, self.clip_from_view.y_axis.y);
        Self {
            clip_from_view: projection(half_size, near_m, far_m, self.orthographic),
            near_m,
            far_m,
            ..self
        }
    }

    /// Widens the range of depths to take in a box, with as much room again round it.
    pub fn enclosing(self, bounds: Bounds) -> Self {
        let depth_m = (bounds.centre() - self.eye()).dot(self.forward());
        let room_m = bounds.min.distance(bounds.max);
        // The sky's directions are differences between the eye and the far plane, in `f32`.
        let sky_m = if self.orthographic { 0.0 } else { 10.0 * self.eye().length() };
        self.spanning(depth_m - room_m, (depth_m + room_m).max(sky_m))
    }

    /// Looks straight down on a square of `side_m` round the origin, with +x right and +z down.
    pub fn flat(side_m: f32) -> Self {
        let (half, height_m, far_m) = (0.5 * f64::from(side_m), 10.0, 40.0);
        Self {
            view_from_world: look_to_mat4(DVec3::Y * height_m, DVec3::NEG_Y, DVec3::NEG_Z),
            clip_from_view: projection(DVec2::splat(half), NEAR_M, far_m, true),
            near_m: NEAR_M,
            far_m,
            orthographic: true,
            mirror_m: None,
            origin: Vec3::ZERO,
        }
    }

    /// The light's view round a camera's target, with ordinary depth. It moves in whole texels, so shadows do not
    /// crawl. It grows to take in a level that is `span_m` across, any part of which may shade any other.
    pub fn shadow(towards_light: Vec3, camera: &Camera, span_m: f32, texels: u32) -> Self {
        let wanted_m = (2.2 * camera.distance_m).clamp(8.0, (0.7 * span_m).max(256.0));
        // In steps of half an octave, so that zooming seldom redraws the scenery's shadows.
        let radius_m = (0.5 * (2.0 * wanted_m.log2()).round()).exp2();
        let (centre, radius, reach_m) =
            (camera.target, f64::from(radius_m), (4.0 * radius_m).max(1.2 * span_m));
        let view_from_world = look_to_mat4(DVec3::ZERO, -towards_light.as_dvec3(), DVec3::Y);
        let step = 64.0 * radius / f64::from(texels);
        let centre = (view_from_world.transform_point3(centre.as_dvec3()) / step).round() * step;
        let reach = f64::from(reach_m);
        Self {
            view_from_world: DMat4::from_translation(-centre) * view_from_world,
            clip_from_view: directx::orthographic(-radius, radius, -radius, radius, -reach, reach),
            near_m: -reach_m,
            far_m: reach_m,
            orthographic: true,
            mirror_m: None,
            origin: Vec3::ZERO,
        }
    }

    /// Shows, at each pixel, what a mirror lying at `height_m` shows there in this view.
    pub fn mirrored(self, height_m: f32) -> Self {
        let flip = DMat4::from_translation(DVec3::Y * f64::from(2.0 * height_m))
            * DMat4::from_scale(DVec3::new(1.0, -1.0, 1.0));
        Self { view_from_world: self.view_from_world * flip, mirror_m: Some(height_m), ..self }
    }

    /// The same view, of positions that are given from another origin.
    pub fn with_origin(self, origin: Vec3) -> Self {
        let moved = DMat4::from_translation(origin.as_dvec3() - self.origin.as_dvec3());
        Self { view_from_world: self.view_from_world * moved, origin, ..self }
    }

    /// Moves the picture by part of a pixel.
    pub fn jittered(self, offset_px: Vec2, size: UVec2) -> Self {
        let shift = (2.0 * offset_px / size.as_vec2()).extend(0.0).as_dvec3();
        Self { clip_from_view: DMat4::from_translation(shift) * self.clip_from_view, ..self }
    }

    pub fn clip_from_world(&self) -> Mat4 {
        (self.clip_from_view * self.view_from_world).as_mat4()
    }

    pub fn view_from_world(&self) -> Mat4 {
        self.view_from_world.as_mat4()
    }

    pub fn world_from_clip(&self) -> DMat4 {
        self.view_from_world.inverse() * self.clip_from_view.inverse()
    }

    pub fn eye(&self) -> Vec3 {
        self.view_from_world.inverse().w_axis.truncate().as_vec3()
    }

    pub fn forward(&self) -> Vec3 {
        -self.view_from_world.row(2).truncate().as_vec3()
    }

    /// The picture's height in the world: at one metre from a perspective camera, or anywhere.
    pub fn height_m(&self) -> f32 {
        2.0 / self.clip_from_view.y_axis.y as f32
    }

    pub fn width_m(&self) -> f32 {
        2.0 / self.clip_from_view.x_axis.x as f32
    }

    /// The point drawn at `uv` (0..1 from the top left) with a raw depth of `depth`.
    pub fn unproject(&self, uv: Vec2, depth: f32) -> Vec3 {
        let clip = Vec3::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, depth);
        self.world_from_clip().project_point3(clip.as_dvec3()).as_vec3()
    }

    /// Where a point is drawn, as 0..1 from the top left; `None` behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let clip = (self.clip_from_view * self.view_from_world * point.as_dvec3().extend(1.0)).as_vec4();
        (clip.w > 0.0).then(|| 0.5 + Vec2::new(0.5, -0.5) * Vec2::new(clip.x, clip.y) / clip.w)
    }

    /// The ray through `uv` (0..1 from the top left), for picking.
    pub fn ray(&self, uv: Vec2) -> Ray {
        let origin = self.unproject(uv, 1.0);
        Ray { origin, direction: (self.unproject(uv, 0.0) - origin).normalize() }
    }

    /// A test of whether any of a box may be in the picture.
    pub fn sees(&self) -> impl Fn(Bounds) -> bool + use<> {
        let matrix = self.clip_from_world();
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| matrix.row(row));
        let planes = [w + x, w - x, w + y, w - y, z, w - z];
        move |bounds| {
            planes.iter().all(|plane: &Vec4| {
                let farthest = Vec3::select(plane.truncate().cmpgt(Vec3::ZERO), bounds.max, bounds.min);
                plane.dot(farthest.extend(1.0)) >= 0.0
            })
        }
    }
}
