//! The ways that floaters go, plotted for a page, which has no physics: `tracks.js`.

use glam::{Mat4, Vec4};
use serde_json::{Value as Json, json};

use super::packed;
use crate::compile::Compiled;
use crate::cpu::{Floaters, OpenError, Pose, Surface};
use crate::graph::{Document, Floater};

const LEG_S: f64 = 0.125;
/// After this many, a track starts again.
const LEGS: u32 = 960;

/// `document` has the scene that the page shows.
pub fn data(compiled: &Compiled, document: &Document) -> Result<Vec<Json>, OpenError> {
    let (scene, is_moored) =
        (&document.scene, |floater: &Floater| floater.moored && floater.speed_m_s == 0.0);
    let placed = scene.placed_floaters();
    let has_track = |floater: &Floater| !(is_moored(floater) && scene.name.has_sea_level());
    if !scene.name.has_floaters() || !placed.iter().any(has_track) {
        return Ok(Vec::new());
    }
    let plots = Floaters::in_scene(document)?.plot(&Surface::in_scene(compiled, document)?, LEG_S, LEGS);
    let tracks = placed.iter().zip(plots).zip(1..).filter(|((floater, _), _)| has_track(floater));
    let track = |((_, plot), object): ((_, Vec<(Pose, bool)>), u32)| {
        let points: Vec<Vec4> =
            plot.iter().map(|&(pose, is_joined)| pose.position.extend(is_joined.into())).collect();
        json!({
            "object": object,
            "turn": Mat4::from_quat(plot[0].0.rotation),
            "leg_s": LEG_S,
            "points": packed::records(&points),
        })
    };
    Ok(tracks.map(track).collect())
}
