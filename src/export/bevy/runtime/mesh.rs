//! The water's mesh, and the attributes that the shader reads beside Bevy's own.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{
    Indices, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues, VertexFormat,
};
use bevy::prelude::*;

use super::graph::PLAN;
use super::plan::Geometry;
use super::surface::Surface;

const CELL_M: MeshVertexAttribute =
    MeshVertexAttribute::new("Water_CellSize", 0x7de_f001, VertexFormat::Float32);
const PER_U: MeshVertexAttribute =
    MeshVertexAttribute::new("Water_PositionPerU", 0x7de_f004, VertexFormat::Float32x3);
const PER_V: MeshVertexAttribute =
    MeshVertexAttribute::new("Water_PositionPerV", 0x7de_f005, VertexFormat::Float32x3);
/// By shader location.
pub(super) const ATTRIBUTES: [MeshVertexAttribute; 7] = [
    Mesh::ATTRIBUTE_POSITION,
    CELL_M,
    Mesh::ATTRIBUTE_NORMAL,
    Mesh::ATTRIBUTE_UV_0,
    PER_U,
    PER_V,
    Mesh::ATTRIBUTE_COLOR,
];

pub(super) const FINEST_CELL_M: f32 = 0.125;

pub(super) fn default_mesh() -> Mesh {
    match PLAN.geometry {
        Geometry::Plane => horizon_grid(),
        Geometry::Flat => Plane3d::new(Vec3::Y, Vec2::splat(PLAN.size_m / 2.0)).into(),
        Geometry::Mesh => scene_mesh().unwrap_or_else(|| Sphere::new(4.0).mesh().uv(192, 96)),
    }
}

/// The mesh that the queries carry, so that they are of what is drawn.
fn scene_mesh() -> Option<Mesh> {
    let (vertices, triangles) = Surface::triangles()?;
    let column = |start: usize| vertices.iter().map(move |vertex| &vertex[start..]);
    let vectors = |start: usize| column(start).map(Vec3::from_slice).collect::<Vec<_>>();
    let uvs: Vec<Vec2> = column(6).map(Vec2::from_slice).collect();
    let colors: Vec<Vec4> = column(14).map(Vec4::from_slice).collect();
    let mesh = Mesh::new(
        PrimitiveTopology::TriangleList,
        RenderAssetUsages::default(),
    )
    .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vectors(0))
    .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vectors(3))
    .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
    .with_inserted_attribute(PER_U, vectors(8))
    .with_inserted_attribute(PER_V, vectors(11))
    .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
    .with_inserted_indices(Indices::U32(triangles.as_flattened().to_vec()));
    Some(mesh)
}

/// Square rings of cells: even ones in the middle, then ever larger out to several kilometres, then a skirt that
/// meets the horizon from any height.
fn horizon_grid() -> Mesh {
    const RINGS: i32 = 228;
    const SKIRT_RINGS: i32 = 8;
    const EVEN_RINGS: f32 = 96.0;
    const GROWTH: f32 = 0.062;
    let vertex = |column: i32, row: i32| {
        let ring = column.abs().max(row.abs()).max(1) as f32;
        let skirt = 4_f32.powf((ring - (RINGS - SKIRT_RINGS) as f32).max(0.0));
        let swell = (GROWTH * (ring - EVEN_RINGS).max(0.0)).exp() * skirt;
        let stretch = FINEST_CELL_M * (ring.min(EVEN_RINGS) + (swell - 1.0) / GROWTH) / ring;
        (
            [column as f32 * stretch, 0.0, row as f32 * stretch],
            FINEST_CELL_M * swell,
        )
    };
    let (positions, cells): (Vec<[f32; 3]>, Vec<f32>) = (-RINGS..=RINGS)
        .flat_map(|row| (-RINGS..=RINGS).map(move |column| vertex(column, row)))
        .unzip();
    let side = 2 * RINGS as u32;
    let triangles = (0..side * side).flat_map(|cell| {
        let (corner, below) = (cell + cell / side, cell + cell / side + side + 1);
        [corner, below, below + 1, corner, below + 1, corner + 1]
    });
    Mesh::new(
        PrimitiveTopology::TriangleList,
        RenderAssetUsages::default(),
    )
    .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
    .with_inserted_attribute(CELL_M, cells)
    .with_inserted_indices(Indices::U32(triangles.collect()))
}

/// Works out, from the triangles, each attribute that the shader reads and the mesh lacks.
pub(super) fn missing_attributes(
    mesh: &Mesh,
) -> Option<Vec<(MeshVertexAttribute, VertexAttributeValues)>> {
    let positions = mesh
        .try_attribute(Mesh::ATTRIBUTE_POSITION)
        .ok()?
        .as_float3()?;
    let locations = PLAN
        .vertex_locations
        .iter()
        .map(|&location| location as usize);
    let missing: Vec<usize> = locations
        .filter(|&location| !mesh.contains_attribute(ATTRIBUTES[location]))
        .collect();
    if missing.is_empty() {
        return Some(Vec::new());
    }
    let positions: Vec<Vec3> = positions.iter().copied().map(Vec3::from).collect();
    let uvs: Vec<Vec2> = match mesh.attribute(Mesh::ATTRIBUTE_UV_0) {
        Some(VertexAttributeValues::Float32x2(uvs)) => {
            uvs.iter().copied().map(Vec2::from).collect()
        }
        _ => positions
            .iter()
            .map(|position| position.xz() / PLAN.size_m + 0.5)
            .collect(),
    };
    let corners: Vec<usize> = mesh.indices().map_or_else(
        || (0..positions.len()).collect(),
        |indices| indices.iter().collect(),
    );

    // For each vertex, sums over its triangles of: the normal, position per U and per V, and the cell's size with a count.
    let mut sums = vec![[Vec3::ZERO; 4]; positions.len()];
    for triangle in corners.as_chunks::<3>().0 {
        let [(edge, uv), (other_edge, other_uv)] = [1, 2].map(|end| {
            (
                positions[triangle[end]] - positions[triangle[0]],
                uvs[triangle[end]] - uvs[triangle[0]],
            )
        });
        let (normal, area_uv) = (edge.cross(other_edge), uv.perp_dot(other_uv));
        let per_u = (edge * other_uv.y - other_edge * uv.y) / area_uv;
        let per_v = (other_edge * uv.x - edge * other_uv.x) / area_uv;
        let terms = [
            normal,
            per_u,
            per_v,
            Vec3::new(normal.length().sqrt(), 1.0, 0.0),
        ];
        for &corner in triangle
            .iter()
            .filter(|_| per_u.is_finite() && per_v.is_finite())
        {
            sums[corner]
                .iter_mut()
                .zip(terms)
                .for_each(|(sum, term)| *sum += term);
        }
    }
    let means = |which: usize| sums.iter().map(move |sum| sum[which] / sum[3].y.max(1.0));
    let attribute = |location: usize| {
        let values: VertexAttributeValues = match location {
            1 => means(3).map(|mean| mean.x).collect::<Vec<_>>().into(),
            2 => means(0)
                .map(|mean| mean.normalize_or(Vec3::Y))
                .collect::<Vec<_>>()
                .into(),
            3 => uvs.clone().into(),
            4 | 5 => means(location - 3).collect::<Vec<_>>().into(),
            _ => vec![[1.0_f32; 4]; positions.len()].into(),
        };
        (ATTRIBUTES[location], values)
    };
    Some(missing.into_iter().map(attribute).collect())
}
