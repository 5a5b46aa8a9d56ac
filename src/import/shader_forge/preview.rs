//! Choosing the scene and the camera that an imported graph opens on.

use std::path::Path;

use glam::Vec2;

use super::parse::Source;
use super::rules::material::has_effect;
use crate::Surface;
use crate::compile::{Options, compile};
use crate::graph::{Camera, Document, SceneName};

/// These count anywhere in a name or a label.
const WATER_STEMS: [&str; 12] =
    ["water", "ocean", "river", "lake", "pond", "foam", "caustic", "wasser", "вод", "水", "海", "물"];
/// These count only as whole words of the shader's name.
const WATER_WORDS: [&str; 5] = ["sea", "pool", "waves", "agua", "eau"];
/// Higher crests would hide the view from a scene's own camera.
const CALM_CREST_M: f32 = 2.0;

pub fn is_water(source: &Source, path: &Path) -> bool {
    let file = path.file_stem().unwrap_or_default().to_string_lossy();
    let title = source.name.unwrap_or(&file);
    let labels = source.nodes.iter().filter_map(|node| node.fields.text("ptlb"));
    let meets_shores = source.nodes.iter().any(|node| node.kind == "DepthBlend");
    labels
        .chain([title, &file])
        .map(str::to_lowercase)
        .any(|name| WATER_STEMS.iter().any(|stem| name.contains(stem)))
        || title.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| WATER_WORDS.contains(&word))
        || (meets_shores && (has_effect(source, "voffset") || has_effect(source, "refract")))
}

pub fn set_scene(document: &mut Document, source: &Source, is_water: bool) {
    document.scene.name = match (source.pass.code("vtps", 0), source.pass.code("culm", 0)) {
        (1, _) => SceneName::Flat,
        // Level water whose top is culled would not be seen at all.
        (_, 0 | 2) if is_water => SceneName::Shore,
        _ => SceneName::Sphere,
    };
    // Unity's units and meshes are not ours, so a ripple there may be a hill here.
    if document.scene.name.has_sea_level()
        && has_effect(source, "voffset")
        && let Some(crest_m) = highest_crest_m(document).filter(|&crest_m| crest_m > CALM_CREST_M)
    {
        let distance_m = (12.0 * crest_m).min(*Camera::DISTANCE_M.end());
        document.scene.camera = Some(Camera { pitch_deg: 25.0, distance_m, ..Camera::default() });
    }
}

fn highest_crest_m(document: &Document) -> Option<f32> {
    let surface = Surface::new(&compile(document, &Options::default()).ok()?).ok()?;
    let place = |step: f32| Vec2::from_angle(2.4 * step) * step * 0.25;
    (0..64).map(|step| surface.particle(place(step as f32), f64::from(step)).position.y).reduce(f32::max)
}
