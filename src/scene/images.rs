//! Loading a compiled graph's images. It is done here because some are baked from the scene.

use std::sync::Arc;

use super::bed::Bed;
use crate::compile::{Compiled, Diagnostic, Diagnostics};
use crate::ir::TextureId;
use crate::texture::{Image, Source, Texture};

impl Compiled {
    /// The bed of the scene that the graph was compiled with.
    pub fn bed(&self) -> Result<Arc<Bed>, Diagnostic> {
        Bed::of(&self.scene).map_err(|error| Diagnostic::new(&self.name, error.cause))
    }

    /// Loads one image. An error names the node that reads it.
    pub fn load_texture(&self, id: TextureId) -> Result<Arc<Image>, Diagnostic> {
        let (texture, node) = &self.textures[id.0 as usize];
        let loaded = match texture.source {
            Source::Baked(baked) => self.bed().map(|bed| bed.image(baked)),
            Source::Builtin(_) | Source::File(_) => texture
                .load()
                .map_err(|error| Diagnostic::new(&self.name, format!("cannot read the image {error}"))),
        };
        loaded.map_err(|error| Diagnostic { node: Some(node.clone()), ..error })
    }

    /// Loads every image, by [`TextureId`], or lists all those that fail.
    pub fn load_textures(&self) -> Result<Vec<Arc<Image>>, Diagnostics> {
        self.load_each(|id| self.load_texture(id))
    }

    /// [`Self::load_textures`] over a bed of your own, in place of the scene's.
    pub fn load_textures_over(&self, bed: &Bed) -> Result<Vec<Arc<Image>>, Diagnostics> {
        self.load_each(|id| match self.texture(id).source {
            Source::Baked(baked) => Ok(bed.image(baked)),
            Source::Builtin(_) | Source::File(_) => self.load_texture(id),
        })
    }

    fn load_each(
        &self,
        load: impl Fn(TextureId) -> Result<Arc<Image>, Diagnostic>,
    ) -> Result<Vec<Arc<Image>>, Diagnostics> {
        const MAX_TOTAL_MIB: usize = 1024;
        let (mut images, mut errors, mut total_bytes) = (Vec::new(), Vec::new(), 0);
        let mut loaded = rustc_hash::FxHashMap::<Texture, Option<Arc<Image>>>::default();
        for id in 0..self.textures.len() as u32 {
            let key = self.texture(TextureId(id)).image_key();
            if let Some(known) = loaded.get(&key) {
                images.extend(known.clone());
                continue;
            }
            let slot = loaded.entry(key).or_default();
            match load(TextureId(id)) {
                Ok(image) => {
                    total_bytes += 4 * image.size().map(|side| side as usize).iter().product::<usize>();
                    images.push(Arc::clone(slot.insert(image)));
                }
                Err(error) => errors.push(error),
            }
            if total_bytes > MAX_TOTAL_MIB << 20 {
                let cause = format!("decoded, its images pass the limit of {MAX_TOTAL_MIB} MiB in all");
                return Err(Diagnostic::new(&self.name, cause).into());
            }
        }
        errors.dedup();
        if errors.is_empty() { Ok(images) } else { Err(Diagnostics(errors)) }
    }
}
