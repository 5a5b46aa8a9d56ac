//! A closed hull round any model.
//!
//! Models are open, doubled, overlapping and wound at random, so their topology is no guide. Instead a point is
//! inside if the model surrounds it ([`skin`]). The boundary of those points is contoured, and then simplified.

mod contour;
mod lattice;
mod quadric;
mod simplify;
mod skin;

use std::ops::RangeInclusive;

use glam::{USizeVec3, Vec3};

use super::forces::{Hull, HullError};
use crate::scene::view::Bounds;
use lattice::Lattice;
use skin::Skin;

const TRIANGLES: usize = 256;
const LENGTH_M: RangeInclusive<f32> = 0.01..=2000.0;
/// Enough layers to find a shallow hull under a tall mast.
const SURVEY_CELLS: USizeVec3 = USizeVec3::new(32, 256, 32);
/// Along the hull's shortest and longest sides.
const FEWEST_CELLS: f32 = 28.0;
const MOST_CELLS: f32 = 56.0;
/// A layer with less than this share of the widest layer's area is rigging.
const RIGGING_SHARE: f32 = 0.04;

pub struct Wrapped {
    pub hull: Hull,
    /// Where the hull is closed and the model is not.
    pub lid: Vec<[Vec3; 3]>,
}

pub fn wrap(mut triangles: Vec<[Vec3; 3]>) -> Result<Wrapped, HullError> {
    if !triangles.as_flattened().iter().all(|vertex| vertex.is_finite()) {
        return Err(HullError("a vertex is not finite".into()));
    }
    let whole = Bounds::of(triangles.as_flattened().iter().copied());
    let (center, length_m) = (whole.centre(), (whole.max - whole.min).max_element().max(0.0));
    if !LENGTH_M.contains(&length_m) {
        let (least, most) = LENGTH_M.into_inner();
        return Err(HullError(format!("it is {length_m} m long, and must be from {least} to {most} m")));
    }
    triangles.as_flattened_mut().iter_mut().for_each(|vertex| *vertex -= center);
    let skin = Skin::new(triangles);
    let is_flat = (whole.max - whole.min).min_element() < 1e-5 * length_m;
    let bounds = (!is_flat).then(|| below_rigging(&skin)).flatten().ok_or_else(|| {
        HullError("its triangles enclose no volume: a hull needs a bottom and sides, and y must be up".into())
    })?;

    let size_m = bounds.max - bounds.min;
    let cells = (size_m / size_m.max_element() * MOST_CELLS).max(Vec3::splat(FEWEST_CELLS));
    let (mut mesh, lid) = contour::contour(&skin, &Lattice::filled(&skin, bounds, cells.as_usizevec3()));
    mesh.simplify(TRIANGLES);
    let vertices: Vec<Vec3> = mesh.vertices.iter().map(|vertex| vertex.position.as_vec3() + center).collect();
    let indices: Vec<u32> = mesh.triangles.as_flattened().iter().map(|&index| index as u32).collect();
    let lid = lid.into_iter().map(|corners| corners.map(|corner| corner + center)).collect();
    Ok(Wrapped { hull: Hull::new(&vertices, &indices)?, lid })
}

/// The box round the part that floats: the lowest run of wide layers that holds much volume.
fn below_rigging(skin: &Skin) -> Option<Bounds> {
    let lattice = Lattice::filled(skin, skin.bounds, SURVEY_CELLS);
    let mut areas = vec![0; lattice.size.y];
    lattice.inside_nodes().for_each(|node| areas[node.y] += 1);
    let least = (RIGGING_SHARE * *areas.iter().max()? as f32) as usize;
    let layers: Vec<usize> = (0..areas.len()).filter(|&y| areas[y] > least).collect();
    let runs: Vec<&[usize]> = layers.chunk_by(|below, above| below + 1 == *above).collect();
    let volume = |run: &[usize]| run.iter().map(|&y| areas[y]).sum::<usize>();
    let largest = runs.iter().map(|run| volume(run)).max()?;
    let top = *runs.iter().find(|run| 5 * volume(run) >= largest)?.last()?;

    let found =
        Bounds::of(lattice.inside_nodes().filter(|node| node.y <= top).map(|node| lattice.place(node)));
    // A fine bow may reach a few cells further than any node.
    let margin_m = lattice.cell_m * Vec3::new(3.0, 1.0, 3.0);
    Some(Bounds {
        min: (found.min - margin_m).max(skin.bounds.min),
        max: (found.max + margin_m).min(skin.bounds.max),
    })
}
