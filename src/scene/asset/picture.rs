//! A base colour texture, decoded when it is first needed. A server that only bakes a bed seldom needs any.

use std::sync::{LazyLock, OnceLock};

use glam::Vec2;

use crate::plan::Wrap;
use crate::texture::{self, Image, Level};

/// An asset's pictures are scaled down alike until they would fit in this many texels.
const MOST_TEXELS: usize = 1 << 27;
const LONGEST_SIDE: u32 = 4096;

pub struct Picture {
    /// Its file's name, or its number in the glTF file.
    name: String,
    file: Result<Vec<u8>, String>,
    /// If not, its alpha is ignored.
    cuts_holes: bool,
    longest_side: u32,
    image: OnceLock<Result<Image, String>>,
}

impl Picture {
    pub(crate) fn new(name: String, file: Result<Vec<u8>, String>, cuts_holes: bool) -> Self {
        Self { name, file, cuts_holes, longest_side: LONGEST_SIDE, image: OnceLock::new() }
    }

    pub(super) fn share_memory(pictures: &mut [Self]) {
        let side = 1 << (MOST_TEXELS / pictures.len().max(1)).isqrt().max(1).ilog2();
        pictures.iter_mut().for_each(|picture| picture.longest_side = LONGEST_SIDE.min(side));
    }

    /// In sRGB, with its mips made.
    pub fn image(&self) -> Result<&Image, &str> {
        let decode = || {
            let bytes = self.file.clone()?;
            let image = texture::base_color(bytes, self.name.as_ref(), self.longest_side, self.cuts_holes);
            image.inspect(|image| _ = image.levels().count()).map_err(|error| error.to_string())
        };
        let described = |cause| format!("the texture {} is left out: {cause}", self.name);
        self.image.get_or_init(|| decode().map_err(described)).as_ref().map_err(String::as_str)
    }

    pub fn white() -> &'static Image {
        static WHITE: LazyLock<Image> =
            LazyLock::new(|| Image::new(Level::from_pixel(1, 1, [255; 4].into()), true));
        &WHITE
    }

    pub fn image_or_white(&self) -> &Image {
        self.image().unwrap_or(Self::white())
    }

    pub(super) fn alpha(&self, uv: Vec2, wrap: [Wrap; 2]) -> f32 {
        let image = self.image_or_white();
        let [x, y] = [0, 1].map(|axis| {
            let within = match wrap[axis] {
                Wrap::Repeat => uv[axis].rem_euclid(1.0),
                Wrap::Clamp => uv[axis],
                Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
            };
            (within * image.size()[axis] as f32) as u32
        });
        image.texel(x, y)[3] as f32
    }
}
