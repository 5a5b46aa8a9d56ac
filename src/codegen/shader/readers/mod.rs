//! How a shader reads each picture of the scene, and the bindings of group 0 that it takes.

use crate::ir::SceneRead;
use crate::plan::{Binding, Compare, Filter, Picture, Resource, SampleType, Sampler, ViewDimension, Wrap};

pub struct Reader {
    pub picture: Picture,
    /// Another kind of host defines the same function its own way.
    pub function: &'static str,
    pub wgsl: &'static str,
    binding: u32,
    texture: &'static str,
    doc: &'static str,
}

/// Whether some reader has this name for its function or a binding.
pub fn declares(name: &str) -> bool {
    use SceneRead::{Color, Drawn, Normal, Position, Reflection, Shadow, Sky};
    matches!(name, "scene_sampler" | "shadow_sampler")
        || [Position, Color, Normal, Reflection, Sky, Shadow, Drawn]
            .into_iter()
            .map(reader)
            .any(|r| name == r.function || name == r.texture)
}

pub fn reader(read: SceneRead) -> Reader {
    match read {
        SceneRead::Position => Reader {
            picture: Picture::Depth,
            function: "scene_position",
            wgsl: include_str!("position.wgsl"),
            binding: 1,
            texture: "scene_depth_texture",
            doc: "The opaque scene's depth, bound as unfilterable float.",
        },
        SceneRead::Color => Reader {
            picture: Picture::Color,
            function: "scene_color",
            wgsl: include_str!("color.wgsl"),
            binding: 2,
            texture: "scene_color_texture",
            doc: "The opaque scene and sky, in linear light.",
        },
        SceneRead::Normal => Reader {
            picture: Picture::Normals,
            function: "scene_normal",
            wgsl: include_str!("normal.wgsl"),
            binding: 3,
            texture: "scene_normal_texture",
            doc: "The opaque scene's world normals, from -1 to 1.",
        },
        SceneRead::Reflection => Reader {
            picture: Picture::Reflection,
            function: "scene_reflection",
            wgsl: include_str!("reflection.wgsl"),
            binding: 4,
            texture: "reflection_texture",
            doc: "What a flat mirror at the water's level shows. Alpha is 1 on objects and 0 on sky.",
        },
        SceneRead::Sky => Reader {
            picture: Picture::Sky,
            function: "sky_color",
            wgsl: include_str!("sky.wgsl"),
            binding: 5,
            texture: "sky_texture",
            doc: "The sky without the sun's disc; each mip is blurrier.",
        },
        SceneRead::Shadow => Reader {
            picture: Picture::Shadow,
            function: "sun_visibility",
            wgsl: include_str!("shadow.wgsl"),
            binding: 6,
            texture: "shadow_texture",
            doc: "Depth from the sun, with 0 nearest.",
        },
        SceneRead::Drawn => Reader {
            picture: Picture::Drawn,
            function: "drawn_color",
            wgsl: include_str!("drawn.wgsl"),
            binding: 9,
            texture: "drawn_texture",
            doc: "All that was drawn before this pass, the water included, in linear light.",
        },
    }
}

impl Reader {
    /// Its texture, and then its sampler if it has one.
    pub fn bindings(&self) -> impl Iterator<Item = Binding> + use<> {
        let sampler = |binding, name, compare| {
            let sampler = Sampler { address_mode: Wrap::Clamp, mag_filter: Filter::Linear, compare };
            Some(Binding::new(0, binding, name, Resource::Sampler(sampler)))
        };
        let (sample_type, sampler) = match self.picture {
            Picture::Depth => (SampleType::UnfilterableFloat, None),
            Picture::Shadow => (SampleType::Depth, sampler(8, "shadow_sampler", Some(Compare::LessEqual))),
            _ => (SampleType::Float, sampler(7, "scene_sampler", None)),
        };
        let view_dimension =
            if self.picture == Picture::Sky { ViewDimension::Cube } else { ViewDimension::D2 };
        let (picture, doc) = (self.picture, self.doc.to_owned());
        let texture = Resource::SceneTexture { picture, sample_type, view_dimension, doc };
        [Binding::new(0, self.binding, self.texture, texture)].into_iter().chain(sampler)
    }
}
