//! Procedural triangle models: the primitives that scenery and floaters are built from.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Quat, Vec2, Vec3};

use super::cards::Card;
use super::materials::Layer;
use crate::scene::grid::lattice_indices;
use crate::support::portable::single::{cos, log2, pow, sin};
use crate::texture::paint::unorm;

/// How a surface is textured and lit. `shaders/materials.wgsl` has the same numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Material {
    /// Ground that is sand where it has no cover.
    Sand,
    /// Ground that is pebbles where it has no cover.
    Pebbles,
    Rock,
    /// Wood, by the model axis that its grain follows.
    WoodX,
    WoodY,
    WoodZ,
    Gloss,
    Leaf,
    Tiles,
    Paving,
    Steel,
    /// Painted planks, along z.
    PaintedWood,
    /// Paint that has been at sea.
    WornPaint,
    /// Wood along z that the water cannot reach, as inside a hull.
    DryWood,
    /// Glass that shines at night.
    Lamp,
    /// Its own colour, whatever the light.
    Unlit,
    Asphalt,
}

impl Material {
    pub const COUNT: usize = Self::Asphalt as usize + 1;

    pub fn layers(self) -> &'static [Layer] {
        match self {
            Self::Sand => &[Layer::Sand, Layer::Grass, Layer::Rock],
            Self::Pebbles => &[Layer::Pebbles, Layer::Grass, Layer::Rock],
            Self::Rock | Self::Paving | Self::WornPaint => &[Layer::Rock],
            Self::WoodX | Self::WoodY | Self::WoodZ | Self::PaintedWood | Self::DryWood => &[Layer::Wood],
            Self::Asphalt => &[Layer::Pebbles],
            Self::Tiles => &[Layer::Tiles],
            Self::Gloss | Self::Leaf | Self::Steel | Self::Lamp | Self::Unlit => &[],
        }
    }

    /// This material in a colour written as sRGB hex.
    pub fn colored(self, hex: u32) -> Paint {
        Paint { material: self, color: color(hex), openness: 1.0, cover: 0.0 }
    }
}

/// An sRGB hex colour as 0..1. Models mix colours in this encoding; the shader decodes it.
pub fn color(hex: u32) -> Vec3 {
    Vec3::from_array([16, 8, 0].map(|shift| (hex >> shift & 255) as f32 / 255.0))
}

#[derive(Clone, Copy)]
pub struct Paint {
    pub material: Material,
    pub color: Vec3,
    /// How much of the sky reaches the surface.
    pub openness: f32,
    /// On ground, how far plants of `color` hide the bed.
    pub cover: f32,
}

impl Paint {
    pub fn brightened(self, factor: f32) -> Self {
        Self { color: self.color * factor, ..self }
    }

    pub fn shaded(self, openness: f32) -> Self {
        Self { openness, ..self }
    }

    pub fn mixed(self, color: Vec3, share: f32) -> Self {
        Self { color: self.color.lerp(color, share), ..self }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    normal_and_openness: [i8; 4],
    color_and_cover: [u8; 4],
    material: u8,
    /// On a card: which one, and the corner's u and v.
    card: [u8; 3],
}

impl Vertex {
    /// Drops the digits that cannot be seen from near the origin, so that it packs smaller.
    /// Vertices of one material that were at the same place still are.
    pub fn round(&mut self) {
        // A road lies millimetres under its water.
        if self.material == Material::Asphalt as u8 {
            return;
        }
        let is_leaf = self.material == Material::Leaf as u8;
        let step_m =
            pow(2.0, log2((self.position.length() + 4.0) / if is_leaf { 1024.0 } else { 4096.0 }).floor());
        // Adding zero makes -0 into 0.
        self.position = (self.position / step_m).round() * step_m + 0.0;
        // Textures tilt these normals far more.
        let step = if is_leaf {
            16
        } else if self.material == Material::Rock as u8 {
            8
        } else {
            1
        };
        self.normal_and_openness =
            self.normal_and_openness.map(|value| value.saturating_add(step / 2) & -step);
    }
}

#[derive(Clone, Default)]
pub struct Model {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// Triangles that are cut out by a texture.
    pub card_indices: Vec<u32>,
    materials: [Option<Material>; Material::COUNT],
}

impl Model {
    /// The detail textures that the model shows.
    pub fn layers(&self) -> impl Iterator<Item = Layer> {
        self.materials.iter().flatten().flat_map(|material| material.layers()).copied()
    }

    /// Adds a vertex and returns its index.
    pub fn vertex(&mut self, position: Vec3, normal: Vec3, paint: Paint) -> u32 {
        let normal = normal.normalize_or(Vec3::Y).extend(paint.openness.clamp(0.0, 1.0));
        self.materials[paint.material as usize] = Some(paint.material);
        self.vertices.push(Vertex {
            position,
            normal_and_openness: (normal * 127.0).round().to_array().map(|value| value as i8),
            color_and_cover: paint.color.extend(paint.cover).to_array().map(unorm),
            material: paint.material as u8,
            card: [0; 3],
        });
        self.vertices.len() as u32 - 1
    }

    /// A convex polygon, lit as if it faced `normal`.
    pub fn polygon(&mut self, corners: &[Vec3], normal: Vec3, paint: Paint) {
        let first = self.vertices.len() as u32;
        for &corner in corners {
            self.vertex(corner, normal, paint);
        }
        self.indices
            .extend((2..corners.len() as u32).flat_map(|last| [first, first + last - 1, first + last]));
    }

    /// A card bent in `rows` steps along v. `corner` gives the position, normal and paint at a UV.
    pub fn bent_card(&mut self, card: Card, rows: u32, corner: impl Fn(Vec2) -> (Vec3, Vec3, Paint)) {
        let first = self.vertices.len() as u32;
        for index in 0..2 * (rows + 1) {
            let uv = Vec2::new((index % 2) as f32, (index / 2) as f32 / rows as f32);
            let (position, normal, paint) = corner(uv);
            let index = self.vertex(position, normal, paint);
            self.vertices[index as usize].card = [card as u8, unorm(uv.x), unorm(uv.y)];
        }
        self.card_indices.extend(lattice_indices(first, 1, rows));
    }

    /// A flat card that stands on `base`, reaching `up` and `across` to either side.
    /// `shade` gives each corner its normal and paint.
    pub fn card(
        &mut self,
        card: Card,
        base: Vec3,
        up: Vec3,
        across: Vec3,
        shade: impl Fn(Vec3) -> (Vec3, Paint),
    ) {
        self.bent_card(card, 1, |uv| {
            let corner = base + across * (2.0 * uv.x - 1.0) + up * (1.0 - uv.y);
            let (normal, paint) = shade(corner);
            (corner, normal, paint)
        });
    }

    /// A smooth sheet through `point(u, v)` for u and v in 0..1. It faces dP/dv x dP/du.
    pub fn sheet(&mut self, columns: u32, rows: u32, point: impl Fn(Vec2) -> (Vec3, Paint)) {
        let first = self.vertices.len() as u32;
        let cells = Vec2::new(columns as f32, rows as f32);
        let step = 0.2 / cells;
        for index in 0..(columns + 1) * (rows + 1) {
            let uv = Vec2::new((index % (columns + 1)) as f32, (index / (columns + 1)) as f32) / cells;
            let (position, paint) = point(uv);
            // Slopes are taken just inside the ends, where a sheet may close to a point.
            let inner = uv.with_y(uv.y.clamp(step.y, 1.0 - step.y));
            let slope = |axis: Vec2| point(inner + step * axis).0 - point(inner - step * axis).0;
            self.vertex(
                position,
                slope(Vec2::Y).normalize_or_zero().cross(slope(Vec2::X).normalize_or_zero()),
                paint,
            );
        }
        self.indices.extend(lattice_indices(first, columns, rows));
    }

    /// A solid of revolution round y, from a profile of (radius, height) that runs upwards on the
    /// outside. It is smooth round the axis and creased at each point of the profile.
    pub fn lathe(&mut self, base: Vec3, sides: u32, profile: &[[f32; 2]], paint: Paint) {
        for pair in profile.windows(2) {
            self.sheet(sides, 1, |uv| {
                let ring = Vec2::from(pair[0]).lerp(pair[1].into(), uv.y);
                (base + level(uv.x * TAU) * ring.x + Vec3::Y * ring.y, paint)
            });
        }
    }

    /// A tube along `path`, which gives the centre and radius at 0..1.
    pub fn tube(&mut self, sides: u32, segments: u32, paint: Paint, path: impl Fn(f32) -> (Vec3, f32)) {
        let heading =
            |along: f32| (path((along + 0.01).min(1.0)).0 - path((along - 0.01).max(0.0)).0).normalize();
        let across =
            heading(0.0).cross(heading(0.4)).try_normalize().unwrap_or(heading(0.0).any_orthonormal_vector());
        self.sheet(sides, segments, |uv| {
            let ((centre, radius), forward) = (path(uv.y), heading(uv.y));
            let side = across.reject_from_normalized(forward).normalize_or(Vec3::X);
            (centre + Quat::from_axis_angle(forward, -uv.x * TAU) * side * radius, paint)
        });
    }

    pub fn rod(&mut self, from: Vec3, to: Vec3, radius: f32, paint: Paint) {
        self.tube(7, 1, paint, |along| (from.lerp(to, along), radius));
    }

    /// A box with chamfered edges, which catch the light as worn ones do.
    pub fn block(&mut self, centre: Vec3, size: Vec3, turn: Quat, paint: Paint) {
        let place = Affine3A::from_rotation_translation(turn, centre);
        let chamfer = (0.14 * size.min_element()).min(0.012);
        // The vertex of corner `signs` that lies on the face across `axis`.
        let corner = |signs: Vec3, axis: usize| {
            place.transform_point3(signs * (0.5 * size - chamfer * (Vec3::ONE - Vec3::AXES[axis])))
        };
        for axis in 0..3 {
            let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
            let [a, b, c] = [axis, next, last].map(|index| Vec3::AXES[index]);
            for face in [a, -a] {
                self.polygon(
                    &[b + c, b - c, -b - c, c - b].map(|rim| corner(face + rim, axis)),
                    turn * face,
                    paint,
                );
                for edge in [face + b, face - b] {
                    let ends = [(c, axis), (c, next), (-c, next), (-c, axis)];
                    self.polygon(&ends.map(|(end, on)| corner(edge + end, on)), turn * edge, paint);
                }
            }
        }
        for index in 0..8 {
            let signs = Vec3::from_array([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
            self.polygon(&[0, 1, 2].map(|axis| corner(signs, axis)), turn * signs, paint);
        }
    }

    pub fn append(&mut self, other: &Self) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(&other.vertices);
        self.indices.extend(other.indices.iter().map(|index| first + index));
        self.card_indices.extend(other.card_indices.iter().map(|index| first + index));
        for (mine, theirs) in self.materials.iter_mut().zip(other.materials) {
            *mine = mine.or(theirs);
        }
    }
}

/// The horizontal unit vector at `angle` from +x towards +z.
pub fn level(angle: f32) -> Vec3 {
    Vec3::new(cos(angle), 0.0, sin(angle))
}

/// The point of the unit sphere at `uv`: u goes round, and v from the bottom to the top.
pub fn on_sphere(uv: Vec2) -> Vec3 {
    let (radius, depth) = (sin(0.5 * TAU * uv.y), cos(0.5 * TAU * uv.y));
    level(uv.x * TAU) * radius - Vec3::Y * depth
}
