//! The plan as a file, with the names and sizes of the exported images.

use glam::Vec3;
use serde::Serialize;

use super::output::{MARK, Output, Place, file_name};
use super::{Export, Target, textures};
use crate::codegen::FrameWork;
use crate::cpu::{OffsetBounds, offset_bounds};
use crate::graph::FileError;
use crate::plan::{BED, Placement, Plan, Resource};
use crate::scene::bed::Bed;

/// Samplers are shared, so there are at most eight, and every host has enough of those.
const PORTABLE_TEXTURES: usize = 16;

#[derive(Clone, Serialize)]
pub struct Manifest {
    format: u32,
    generator: String,
    pub target: Target,
    pub title: String,
    /// Only in the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    offset_bounds_m: Option<[Vec3; 2]>,
    #[serde(flatten)]
    pub plan: Plan,
}

impl Manifest {
    pub fn new(export: &Export, plan: &Plan, place: &Place) -> Self {
        let (mut paths, mut plan) = (textures::paths(plan, place).into_iter(), plan.clone());
        for binding in &mut plan.bindings {
            if let Resource::Texture(texture) = &mut binding.resource {
                texture.file = paths.next().map(|path| file_name(&path));
                texture.size = export.images[texture.image].size();
                let is_bed = texture.source == BED;
                texture.placement =
                    is_bed.then(|| export.compiled.bed().ok()).flatten().map(|bed| placement(&bed));
            }
        }
        let generator = format!("{MARK} {}", env!("CARGO_PKG_VERSION"));
        Self {
            format: 1,
            generator,
            target: export.target,
            title: export.title.clone(),
            offset_bounds_m: None,
            plan,
        }
    }

    /// If a pass reads more textures than some hosts of its target allow, what to say of that.
    pub fn past_limit(&self) -> Option<String> {
        let host = match self.target {
            Target::Hlsl | Target::Queries => return None,
            Target::Glsl => "OpenGL is only sure to allow",
            Target::Spirv => "Vulkan is only sure to allow",
            Target::Msl => "Metal is only sure to allow",
            Target::Wgsl | Target::Rust | Target::Bevy | Target::Web => "WebGPU's default limits allow",
        };
        self.plan.passes.iter().find_map(|pass| {
            let count =
                |is_kind: fn(&Resource) -> bool| self.plan.reads(pass).filter(|b| is_kind(&b.resource)).count();
            let own = count(|resource| matches!(resource, Resource::Texture(_) | Resource::Grid { .. }));
            let scene = count(|resource| matches!(resource, Resource::SceneTexture { .. }));
            (own + scene > PORTABLE_TEXTURES).then(|| {
                format!(
                    "the shader reads {} textures ({own} images and {scene} pictures of the scene), and {host} \
                     {PORTABLE_TEXTURES} a stage",
                    own + scene
                )
            })
        })
    }

    /// The manifest's own file and the images that it names.
    pub fn side_files(&self, export: &Export, place: &Place) -> Result<Vec<Output>, FileError> {
        let mut outputs = textures::outputs(export, &self.plan, place)?;
        let OffsetBounds { min, max } = offset_bounds(&export.compiled, &export.images);
        let bounded = Self { offset_bounds_m: Some([min, max]), ..self.clone() };
        let json = serde_json::to_string_pretty(&bounded).map_err(|error| export.failure(error))?;
        outputs.extend(place.manifest().map(|path| Output::new(path, json + "\n")));
        Ok(outputs)
    }
}

fn placement(bed: &Bed) -> Placement {
    let map = bed.heights().placement();
    let half_m = map.away_m(map.size.as_vec2());
    let [min, max, centre, cell_m, growth] =
        [map.centre - half_m, map.centre + half_m, map.centre, map.cell_m, map.growth].map(Into::into);
    Placement { min, max, centre, cell_m, growth }
}

impl Export {
    /// What to tell the user if the shader needs more than some hosts allow. A web page is refused.
    pub fn limit_warning(&self) -> Option<String> {
        let may_pass = !self.compiled.textures.is_empty() && self.target != Target::Web;
        let plan = may_pass.then(|| self.compiled.shader(FrameWork::Host).plan)?;
        let cause = Manifest::new(self, &plan, &Place::NOWHERE).past_limit()?;
        Some(format!("{}: {cause}; the host must ask its device for more", self.compiled.name))
    }
}
