//! The boundary of a lattice's inside, by dual contouring, which keeps chines and corners sharp.

use glam::{DVec3, USizeVec3, Vec3};
use rustc_hash::FxHashMap;

use super::lattice::Lattice;
use super::quadric::Quadric;
use super::simplify::{Mesh, Vertex};
use super::skin::Skin;

/// Returns the closed mesh, and those of its triangles that span openings in the model.
pub fn contour(skin: &Skin, lattice: &Lattice) -> (Mesh, Vec<[Vec3; 3]>) {
    let (mut triangles, mut open) = (Vec::new(), Vec::new());
    // For each cell on the boundary: its planes, and the sum and the count of their points.
    let mut cells = Vec::<(Quadric, DVec3, f64)>::new();
    let mut numbers = FxHashMap::default();
    for inner in lattice.inside_nodes() {
        for (axis, is_ahead) in [0, 1, 2].into_iter().flat_map(|axis| [(axis, false), (axis, true)]) {
            let [step, u, v] = [0, 1, 2].map(|turn| USizeVec3::AXES[(axis + turn) % 3]);
            let outer = if is_ahead { inner + step } else { inner - step };
            if lattice.is_inside(outer) {
                continue;
            }
            let (point, normal) = boundary(skin, lattice.place(outer), lattice.place(inner), axis);
            // A lid is taken as level, and its steps count for little.
            let share = normal.map_or(if axis == 1 { 1.0 } else { 0.02 }, |normal| normal[axis].abs());
            let area_m2 = share * lattice.cell_m.element_product() / lattice.cell_m[axis];
            let plane =
                Quadric::plane(point.into(), normal.unwrap_or(Vec3::AXES[axis]).into(), area_m2.into());
            let first = inner.min(outer);
            let [a, b, c, d] = [first - u - v, first - v, first, first - u].map(|cell| {
                let number = *numbers.entry(cell).or_insert(cells.len());
                cells.resize(numbers.len(), (Quadric::ZERO, DVec3::ZERO, 0.0));
                let (planes, sum, count) = cells[number];
                cells[number] = (planes.plus(&plane), sum + point.as_dvec3(), count + 1.0);
                number
            });
            let quad = if is_ahead { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] };
            triangles.extend(quad);
            open.extend(quad.into_iter().filter(|_| normal.is_none()));
        }
    }
    let reach_m = lattice.cell_m.as_dvec3();
    let vertex = |(planes, sum, count): (Quadric, DVec3, f64)| {
        let mean = sum / count;
        Vertex { position: planes.best_near(mean).clamp(mean - reach_m, mean + reach_m), planes }
    };
    let vertices: Vec<Vertex> = cells.into_iter().map(vertex).collect();
    let lid = open.iter().map(|corners| corners.map(|index| vertices[index].position.as_vec3())).collect();
    (Mesh { vertices, triangles }, lid)
}

/// Where the inside begins between two nodes, and the normal of the model's triangle there if there is one.
fn boundary(skin: &Skin, mut outer: Vec3, mut inner: Vec3, axis: usize) -> (Vec3, Option<Vec3>) {
    let nudge = 0.002 * (inner - outer);
    for crossing in skin.crossings(outer, axis) {
        let share = (crossing.at_m - outer[axis]) / (inner[axis] - outer[axis]);
        let point = outer.lerp(inner, share);
        if (0.0..=1.0).contains(&share) && !skin.surrounds(point - nudge) && skin.surrounds(point + nudge) {
            return (point, Some(crossing.normal));
        }
    }
    for _ in 0..12 {
        let middle = outer.midpoint(inner);
        *if skin.surrounds(middle) { &mut inner } else { &mut outer } = middle;
    }
    (inner, None)
}
