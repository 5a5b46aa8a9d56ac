//! What a graph reads on the CPU: parameters, time, images, and whatever stands in for the host.

use std::sync::Arc;

use glam::{DVec2, DVec4, Vec2, Vec4};

use crate::compile::{Compiled, Parameters};
use crate::ir::{Environment, Fetch, Input, SceneRead, TextureId, WORLD_ORIGIN};
use crate::texture::{Image, Wrap};

/// What a host would give a shader.
pub trait HostInputs {
    /// An input at the point with this UV. One that is the same at every point is asked for once.
    fn input(&self, input: Input, uv: Vec2) -> Vec4;
    /// `operands` are those that [`SceneRead`] lists, end to end.
    fn read(&self, read: SceneRead, operands: Vec4) -> Vec4;
}

/// An image, and how a graph reads it.
#[derive(Clone, Debug)]
struct Sampled {
    image: Arc<Image>,
    wrap: Wrap,
    smooth: bool,
}

/// A graph's images, by [`TextureId`]. Those that nothing here reads may be absent.
#[derive(Clone, Debug)]
pub struct Images(Vec<Option<Sampled>>);

impl Images {
    pub fn new(compiled: &Compiled, images: impl Iterator<Item = Option<Arc<Image>>>) -> Self {
        let textures = compiled.textures.iter().map(|(texture, _)| texture);
        let sampled = images.zip(textures).map(|(image, texture)| {
            Some(Sampled { image: image?, wrap: texture.wrap, smooth: texture.smooth })
        });
        Self(sampled.collect())
    }

    /// Offers each image that is here, by its index, to be replaced.
    pub fn replace(&mut self, other: impl Fn(usize) -> Option<Arc<Image>>) {
        for (index, sampled) in self.0.iter_mut().enumerate() {
            if let Some(sampled) = sampled
                && let Some(image) = other(index)
            {
                sampled.image = image;
            }
        }
    }

    fn get(&self, id: TextureId) -> Option<&Sampled> {
        self.0.get(id.0 as usize)?.as_ref()
    }

    pub fn image(&self, id: TextureId) -> Option<&Image> {
        self.get(id).map(|sampled| &*sampled.image)
    }
}

impl Sampled {
    fn size(&self) -> DVec2 {
        glam::UVec2::from(self.image.size()).as_dvec2()
    }

    /// The texel at whole coordinates, which may lie outside the image.
    fn wrapped(&self, texel: DVec2) -> DVec4 {
        let size = self.size();
        let modulo = |period: DVec2| texel - (texel / period).floor() * period;
        let inside = match self.wrap {
            Wrap::Repeat => modulo(size),
            Wrap::Mirror => size - 0.5 - (modulo(2.0 * size) + 0.5 - size).abs(),
            Wrap::Clamp => texel,
        };
        self.image.texel(inside.x as u32, inside.y as u32).into()
    }

    /// The largest level, filtered as hardware does.
    fn sample(&self, uv: DVec2) -> DVec4 {
        let point = uv * self.size();
        if !self.smooth {
            return self.wrapped(point.floor());
        }
        let corner = (point - 0.5).floor();
        let share = point - 0.5 - corner;
        let row = |left: DVec2| self.wrapped(left).lerp(self.wrapped(left + DVec2::X), share.x);
        row(corner).lerp(row(corner + DVec2::Y), share.y)
    }
}

/// What a grid holds, row by row.
#[derive(Clone, Debug, Default)]
pub struct Texels {
    pub width: usize,
    pub texels: Vec<[f32; 4]>,
}

impl Texels {
    /// Zero until the grid is filled.
    pub fn at(&self, x: f32, y: f32) -> [f32; 4] {
        let index = (y as usize).saturating_mul(self.width).saturating_add(x as usize);
        self.texels.get(index).copied().unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
pub struct CpuEnvironment<'a> {
    pub parameters: &'a Parameters,
    pub seconds: f64,
    /// In place of the parameters' own.
    pub origin: DVec2,
    pub images: &'a Images,
    /// By [`GridId`](crate::ir::GridId).
    pub grids: &'a [Texels],
    pub host_inputs: &'a dyn HostInputs,
}

impl Environment for CpuEnvironment<'_> {
    fn input(&self, input: Input) -> [f64; 4] {
        match input {
            Input::Time => [self.seconds; 4],
            _ => self.host_inputs.input(input, Vec2::splat(0.5)).as_dvec4().to_array(),
        }
    }

    fn uniform(&self, index: u32) -> [f64; 4] {
        if index == WORLD_ORIGIN {
            [self.origin.x, self.origin.y, 0.0, 0.0]
        } else {
            self.parameters.uniform(index)
        }
    }

    fn fetch(&self, fetch: Fetch, operands: &[f64]) -> [f64; 4] {
        let given = DVec4::from(std::array::from_fn(|i| operands.get(i).copied().unwrap_or_default()));
        let result = match (fetch, fetch.texture().and_then(|id| self.images.get(id))) {
            (Fetch::Scene(read), _) => self.host_inputs.read(read, given.as_vec4()).as_dvec4(),
            (Fetch::Grid(id), _) => {
                Vec4::from(self.grids[id.index as usize].at(given.x as f32, given.y as f32)).as_dvec4()
            }
            (_, None) => unreachable!("every image that a tape reads is loaded"),
            (Fetch::Size(_), Some(sampled)) => sampled.size().extend(0.0).extend(0.0),
            (Fetch::Texel(_), Some(sampled)) => sampled.image.texel(given.x as u32, given.y as u32).into(),
            (Fetch::Sample(_) | Fetch::SampleLevel(_) | Fetch::SampleGrad(_), Some(sampled)) => {
                sampled.sample(DVec2::new(given.x, given.y))
            }
        };
        result.to_array()
    }
}
