//! What makes a surface read as water: waves, ripples, foam, and the light above and below it.

mod bed;
mod charts;
mod current;
mod foam;
mod gerstner;
mod reflection;
mod refraction;
mod ripples;
mod sea;

pub use current::along_surface;
pub(super) use refraction::SCENE_COLOR;

use std::f64::consts::LOG2_E;

use super::scene::{sun_visibility, water_depth};
use super::site::Site;
use super::texture::sample;
use super::{Fallback, NodeType, PortKind};
use crate::ir::{Expr, Fetch, TextureId};
use crate::texture::{Source, builtin};

pub(super) const GRAVITY_M_S2: f64 = 9.81;
pub(super) const ROUGHNESS_OUTPUT: &str = "Stands in for the waves that are too small to draw here.";
const WATER_IOR: f64 = 1.333;

/// Roughness is as in GGX: its square is the root mean square slope of what is too small to see.
pub(super) fn roughness_from_variance(slope_variance: Expr) -> Expr {
    slope_variance.sqrt().named("rms_slope").sqrt()
}

fn variance_from_roughness(roughness: Expr) -> Expr {
    roughness.squared().squared()
}

/// The size of a pixel on the water. A slanted one is long and thin, and filtering over its whole length
/// would wipe out the detail across it.
fn pixel_m<'a>(site: &Site<'a>) -> Expr<'a> {
    if !site.has_screen() {
        return site.footprint_m();
    }
    site.b.in_common(|| {
        let facing = site.view_direction().dot(site.rest_normal()).abs().named("facing");
        (site.footprint_m() * (0.22 + 0.5 * facing)).named("pixel_m")
    })
}

fn pixel_octave<'a>(site: &Site<'a>) -> Expr<'a> {
    site.b.in_common(|| pixel_m(site).ln() * LOG2_E).named("pixel_octave")
}

/// Reads a repeating image whose tile is `tile_m` wide on the water, as sharply as [`pixel_m`] allows.
fn sample_tile<'a>(site: &Site<'a>, image: TextureId, uv: Expr<'a>, tile_m: Expr<'a>) -> Expr<'a> {
    // Asking a texture for its size costs a GPU about as much as a sample.
    let texels = match site.resources.texture_of(image).source {
        Source::Builtin(name) if let Some(known) = builtin::find(name) => site.b.float(known.size[0].into()),
        _ => site.b.fetch(Fetch::Size(image), &[]).x(),
    };
    let mip = pixel_octave(site) + (texels.ln().named("log_texels") - tile_m.ln()) * LOG2_E;
    sample(site, image, uv, Some(mip))
}

/// The unit vector at an angle from +x towards +z.
fn heading(angle: Expr) -> Expr {
    angle.cos().join(angle.sin())
}

/// A point's coordinates along and across a unit vector.
fn along_and_across<'a>(point: Expr<'a>, axis: Expr<'a>) -> Expr<'a> {
    point.dot(axis).join(point.dot((-axis.y()).join(axis.x())))
}

impl NodeType {
    /// An input `position` for a pattern. It is the rest xz on level water, and follows the UVs of a mesh,
    /// unless the node reads it through [`charts`].
    fn pattern_position(self) -> Self {
        let metres = Fallback::Implied("rest xz", |site| match site.rest_normal().numbers() {
            Some(_) => site.rest_position().pick("xz"),
            None => (site.uv() - 0.5) * site.size_m(),
        });
        self.port("position", PortKind::Width(2), metres, "Along the surface, in metres.")
    }

    fn roughness(self) -> Self {
        self.input(
            "roughness",
            0.1,
            "Of the detail too small to draw. Wire it from the waves or the ripples.",
        )
        .range(0.0, 1.0)
    }

    fn sunlit(self) -> Self {
        let shadow = Fallback::Implied("sun shadow", |site| sun_visibility(site.position()));
        self.port(
            "shadow",
            PortKind::Width(1),
            shadow,
            "1 in the sun and 0 in shade. Type 1 to skip shadows.",
        )
    }

    fn vertical_depth(self, doc: &'static str) -> Self {
        let depth = Fallback::Implied("water depth", |site| water_depth(site, site.screen_uv()).vertical_m);
        self.port("depth_m", PortKind::Width(1), depth, doc)
    }
}

pub fn nodes() -> Vec<NodeType> {
    [
        gerstner::nodes,
        sea::nodes,
        ripples::nodes,
        current::nodes,
        refraction::nodes,
        reflection::nodes,
        foam::nodes,
        bed::nodes,
    ]
    .iter()
    .flat_map(|family| family())
    .collect()
}
