//! What the water's shader needs of a mesh, and a file need not hold.

use glam::{Vec3, Vec3Swizzles};

use super::Mesh;
use crate::scene::view::Bounds;
use crate::scene::water::mesh::MeshVertex;
use crate::support::timing::median;

/// Fills in missing normals and UVs, and works out the tangents and the cell size.
pub fn complete((vertices, indices): &mut Mesh) {
    let bounds = Bounds::of(vertices.iter().map(|vertex| vertex.position));
    let extent_m = (bounds.max - bounds.min).max_element().max(1e-6);
    for vertex in vertices.iter_mut().filter(|vertex| !vertex.uv.is_finite()) {
        vertex.uv = (vertex.position - bounds.centre()).xz() / extent_m + 0.5;
    }
    // For each vertex: the sum of its faces' normals, and the area of those with usable UVs.
    let mut sums = vec![(Vec3::ZERO, 0.0); vertices.len()];
    let mut cells_m = Vec::with_capacity(indices.len() / 3);
    for corners in indices.as_chunks::<3>().0 {
        let [a, b, c] = [0, 1, 2].map(|corner| vertices[corners[corner] as usize]);
        let (ab, ac, uv_ab, uv_ac) =
            (b.position - a.position, c.position - a.position, b.uv - a.uv, c.uv - a.uv);
        let (facing, uv_area) = (ab.cross(ac), uv_ab.perp_dot(uv_ac));
        let (per_u, per_v) =
            ((ab * uv_ac.y - ac * uv_ab.y) / uv_area, (ac * uv_ab.x - ab * uv_ac.x) / uv_area);
        cells_m.push(facing.length().sqrt());
        for &corner in corners {
            let (sum, vertex) = (&mut sums[corner as usize], &mut vertices[corner as usize]);
            sum.0 += facing;
            if per_u.is_finite() && per_v.is_finite() {
                sum.1 += facing.length();
                vertex.position_per_u += per_u * facing.length();
                vertex.position_per_v += per_v * facing.length();
            }
        }
    }
    // One size for all, or vertices split at a seam would move apart.
    let cell_m = median(cells_m.into_iter().map(f64::from)) as f32;
    for (vertex, (facing, area)) in vertices.iter_mut().zip(sums) {
        let normal = vertex.normal.normalize_or(facing.normalize_or(Vec3::Y));
        let [mut per_u, mut per_v] = [vertex.position_per_u, vertex.position_per_v]
            .map(|sum| (sum / area).reject_from_normalized(normal));
        if per_u.normalize_or_zero().cross(per_v.normalize_or_zero()).length() < 0.01 {
            per_u = normal.any_orthonormal_vector() * extent_m;
            per_v = per_u.cross(normal);
        }
        *vertex = MeshVertex { normal, cell_m, position_per_u: per_u, position_per_v: per_v, ..*vertex };
    }
}
