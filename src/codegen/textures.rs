//! The graph's textures and samplers: their names and bindings, and how each read of one is spelt.

use std::collections::BTreeMap;

use super::names::Namer;
use super::push;
use crate::compile::Compiled;
use crate::ir::{Fetch, TextureId};
use crate::texture::{Format, Texture, Wrap};

/// What `floats.wgsl` declares.
const FLOAT_NAMES: [&str; 5] =
    ["float_texel", "float_level", "sample_floats_level", "sample_floats_grad", "sample_floats"];

/// One of the graph's textures, and the names by which the core reads it.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureBinding {
    pub id: TextureId,
    pub name: String,
    pub binding: u32,
    pub texture: Texture,
    /// Whether more than the largest level is read.
    pub mipmaps: bool,
    /// `None` if only its texels are read, as those of floats always are.
    pub sampler: Option<SamplerBinding>,
}

/// Textures that wrap and filter alike share one, at the binding after the first of them.
#[derive(Clone, Debug, PartialEq)]
pub struct SamplerBinding {
    pub name: String,
    pub binding: u32,
}

impl TextureBinding {
    /// Its sampler, unless an earlier texture has declared that.
    pub fn own_sampler(&self) -> Option<&SamplerBinding> {
        self.sampler.as_ref().filter(|sampler| sampler.binding == self.binding + 1)
    }

    fn is_filtered_in_shader(&self) -> bool {
        self.mipmaps && self.sampler.is_none()
    }
}

pub(super) struct Textures {
    pub bindings: Vec<TextureBinding>,
    /// Places in `bindings`. Textures that turned out equal share one.
    places: BTreeMap<TextureId, usize>,
}

impl Textures {
    /// `read` are the textures that a shader reads, and whether each is filtered.
    pub fn bind(compiled: &Compiled, read: &BTreeMap<TextureId, bool>, namer: &mut Namer) -> Self {
        let (mut bindings, mut places) = (Vec::<TextureBinding>::new(), BTreeMap::new());
        for (&id, &is_filtered) in read {
            let (texture, node) = &compiled.textures[id.0 as usize];
            let place = bindings.iter().position(|bound| bound.texture == *texture).unwrap_or_else(|| {
                let (name, binding) = (namer.name(&format!("{node}_texture")), 1 + 2 * bindings.len() as u32);
                let texture = texture.clone();
                bindings.push(TextureBinding { id, name, binding, texture, mipmaps: false, sampler: None });
                bindings.len() - 1
            });
            bindings[place].mipmaps |= is_filtered;
            places.insert(id, place);
        }
        let mut samplers = BTreeMap::new();
        for bound in bindings.iter_mut().filter(|bound| bound.mipmaps) {
            if bound.texture.format().is_float() {
                FLOAT_NAMES.iter().for_each(|name| namer.reserve(name));
                continue;
            }
            let wrap = match bound.texture.wrap {
                Wrap::Repeat => "repeat",
                Wrap::Clamp => "clamp",
                Wrap::Mirror => "mirror",
            };
            let filter = if bound.texture.smooth { "" } else { "_nearest" };
            let declare = || SamplerBinding {
                name: namer.name(&format!("{wrap}{filter}_sampler")),
                binding: bound.binding + 1,
            };
            bound.sampler = Some(samplers.entry((wrap, filter)).or_insert_with(declare).clone());
        }
        Self { bindings, places }
    }

    /// A texture and its sampler, as arguments.
    pub fn arguments(&self, id: TextureId) -> String {
        let TextureBinding { name, sampler, .. } = &self.bindings[self.places[&id]];
        format!("{name}, {}", sampler.as_ref().map_or("", |sampler| &sampler.name))
    }

    /// What goes before and after the operands of a read from a texture.
    pub fn around_operands(&self, fetch: Fetch, id: TextureId) -> [String; 2] {
        let TextureBinding { name, texture, sampler, .. } = &self.bindings[self.places[&id]];
        let (by_hardware, by_shader) = match fetch {
            Fetch::SampleLevel(_) => ("textureSampleLevel", "sample_floats_level"),
            Fetch::SampleGrad(_) => ("textureSampleGrad", "sample_floats_grad"),
            _ => ("textureSample", "sample_floats"),
        };
        let (before, after) = match (fetch, sampler) {
            (Fetch::Size(_), _) => return [format!("vec2f(textureDimensions({name}"), "))".to_owned()],
            (Fetch::Texel(_), _) => (format!("textureLoad({name}, vec2i("), "), 0)"),
            (_, Some(sampler)) => (format!("{by_hardware}({name}, {}, ", sampler.name), ")"),
            (_, None) => (format!("{by_shader}({name}, {}u, {}, ", texture.wrap as u32, texture.smooth), ")"),
        };
        match texture.format() {
            Format::R32Float => [format!("vec4f({before}"), format!("{after}.xxx, 1.0)")],
            _ => [before, after.to_owned()],
        }
    }
}

/// Declares textures, samplers and whatever filters in their place. `group` is the attribute that places them.
pub(super) fn push_declarations(out: &mut String, bindings: &[TextureBinding], group: &str) {
    let mut number = itoa::Buffer::new();
    for bound in bindings {
        let sampler = bound.own_sampler().map(|sampler| (sampler.binding, &sampler.name, "sampler"));
        for (binding, name, ty) in
            [(bound.binding, &bound.name, "texture_2d<f32>")].into_iter().chain(sampler)
        {
            push!(out, group, " @binding(", number.format(binding), ") var ", name, ": ", ty, ";\n");
        }
    }
    if bindings.iter().any(TextureBinding::is_filtered_in_shader) {
        push!(out, "\n", include_str!("floats.wgsl"));
    }
}
