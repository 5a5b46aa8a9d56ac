//! One primitive's triangles, morphed, in the space of its mesh.

use draco_gltf::{KHR_DRACO_MESH_COMPRESSION, PackedGeometry, PrimitiveIndex};
use glam::{Affine2, Vec2, Vec3};
use serde::Deserialize;

use super::file::{File, Table, cause};
use super::schema::{Primitive, Root, TextureTransform};
use super::{Outcome, item};
use crate::scene::water::mesh::MeshVertex;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;
const BYTE: u64 = 5121;
const FLOAT: u64 = 5126;

/// Which of a primitive's UVs are read, and what is then done to them.
#[derive(Clone, Copy)]
pub struct UvSet {
    pub number: u64,
    pub transform: Affine2,
}

impl UvSet {
    /// The first, as the artist laid it out.
    pub fn first(file: &File, primitive: &Primitive) -> Self {
        Self { number: 0, transform: uv_unpacking(&file.root, primitive).unwrap_or_default() }
    }
}

/// Quantized UVs are brought back to their range by the transform of the material's textures.
fn uv_unpacking(root: &Root, primitive: &Primitive) -> Option<Affine2> {
    let uvs = root.accessors.get(*primitive.attributes.get("TEXCOORD_0")?)?;
    if uvs.component_type == FLOAT
        || !root.extensions_required.iter().any(|name| name == "KHR_mesh_quantization")
    {
        return None;
    }
    let material = root.materials.get(primitive.material?)?;
    let textures = [&material["pbrMetallicRoughness"], material]
        .into_iter()
        .filter_map(|part| part.as_object())
        .flatten();
    let transform =
        textures.into_iter().find_map(|(_, texture)| texture.pointer("/extensions/KHR_texture_transform"))?;
    Some(TextureTransform::deserialize(transform).ok()?.affine())
}

pub struct Shape {
    /// A missing normal is zero, and a missing UV is NaN.
    pub vertices: Vec<MeshVertex>,
    pub triangles: Vec<[u32; 3]>,
    /// Joints and their weights, four to a vertex in each pair of tables.
    pub influences: Vec<[Table; 2]>,
}

impl Shape {
    /// `None` for what draws no triangles: points, lines, or a primitive with no positions.
    pub fn read(
        file: &File,
        index: PrimitiveIndex,
        primitive: &Primitive,
        weights: &[f32],
        uv_set: UvSet,
    ) -> Outcome<Option<Self>> {
        let mode = primitive.mode.unwrap_or(TRIANGLES);
        let (TRIANGLES | STRIP | FAN, Some(&positions)) = (mode, primitive.attributes.get("POSITION")) else {
            return Ok(None);
        };
        let positions = item(&file.root.accessors, positions, "accessor")?;
        let is_draco = primitive.extensions.contains_key(KHR_DRACO_MESH_COMPRESSION);
        let needed = primitive.extensions.keys().find(|name| file.root.extensions_required.contains(name));
        if let Some(name) = needed.filter(|_| !is_draco && !positions.has_data()) {
            return Err(format!(
                "its vertices are held by {name}; export it with Draco, meshopt or no compression"
            )
            .into());
        }
        let unpacked = is_draco.then(|| file.import.read_primitive(index)).transpose().map_err(cause)?;
        let count = unpacked.as_ref().map_or(positions.count, PackedGeometry::vertex_count);
        let reader = Reader { file, primitive, unpacked, weights, count };
        Ok(Some(Self {
            vertices: reader.vertices(uv_set)?,
            triangles: reader.triangles(mode)?,
            influences: reader.influences()?,
        }))
    }
}

struct Reader<'a> {
    file: &'a File<'a>,
    primitive: &'a Primitive,
    /// What Draco compressed.
    unpacked: Option<PackedGeometry>,
    /// Of the morph targets.
    weights: &'a [f32],
    /// Of the vertices.
    count: usize,
}

impl Reader<'_> {
    fn attribute(&self, name: &str, widths: &[usize]) -> Outcome<Option<Table>> {
        let Some(&accessor) = self.primitive.attributes.get(name) else { return Ok(None) };
        let mut unpacked = self.unpacked.iter().flat_map(PackedGeometry::attributes);
        let mut table = match unpacked.find(|data| data.semantic() == name) {
            Some(data) => Table::decode(
                data.bytes(),
                data.components().into(),
                data.component_type(),
                data.normalized(),
            )?,
            None => self.file.read(accessor, widths)?,
        };
        // Some exporters forget to mark whole-numbered colours as normalized.
        let described = item(&self.file.root.accessors, accessor, "accessor")?;
        if name.starts_with("COLOR") && !described.normalized && described.component_type != FLOAT {
            let white = if described.component_type == BYTE { 255.0 } else { 65_535.0 };
            table.numbers.iter_mut().for_each(|number| *number /= white);
        }
        let targets = self.primitive.targets.iter().zip(self.weights).filter(|(_, weight)| **weight != 0.0);
        for (&target, weight) in targets.filter_map(|(target, weight)| Some((target.get(name)?, weight))) {
            let changes = self.file.read(target, widths)?;
            for (row, change) in table.numbers.chunks_exact_mut(table.width).zip(changes.rows()) {
                row.iter_mut().zip(change).for_each(|(number, change)| *number += weight * change);
            }
        }
        if table.rows().len() < self.count {
            return Err(format!("accessor {accessor} has too few values for {} vertices", self.count).into());
        }
        Ok(Some(table))
    }

    fn vertices(&self, uv_set: UvSet) -> Outcome<Vec<MeshVertex>> {
        let positions = self.attribute("POSITION", &[3])?;
        let vertex = |row| MeshVertex {
            position: Vec3::from_slice(row),
            uv: Vec2::NAN,
            color: [1.0; 4],
            ..Default::default()
        };
        let mut vertices: Vec<_> = positions.iter().flat_map(Table::rows).map(vertex).collect();
        let mut fill = |name: &str, widths, set: &dyn Fn(&mut MeshVertex, &[f32])| -> Outcome {
            let table = self.attribute(name, widths)?;
            vertices
                .iter_mut()
                .zip(table.iter().flat_map(Table::rows))
                .for_each(|(vertex, row)| set(vertex, row));
            Ok(())
        };
        fill("NORMAL", &[3], &|vertex, row| vertex.normal = Vec3::from_slice(row))?;
        fill(&format!("TEXCOORD_{}", uv_set.number), &[2], &|vertex, row| {
            vertex.uv = uv_set.transform.transform_point2(Vec2::from_slice(row))
        })?;
        fill("COLOR_0", &[3, 4], &|vertex, row| vertex.color[..row.len()].copy_from_slice(row))?;
        Ok(vertices)
    }

    fn influences(&self) -> Outcome<Vec<[Table; 2]>> {
        let set = |set: u32| -> Outcome<_> {
            let [joints, weights] =
                ["JOINTS", "WEIGHTS"].map(|name| self.attribute(&format!("{name}_{set}"), &[4]));
            Ok(joints?.zip(weights?).map(<[Table; 2]>::from))
        };
        (0..).map_while(|index| set(index).transpose()).collect()
    }

    fn triangles(&self, mode: u32) -> Outcome<Vec<[u32; 3]>> {
        let (table, mode) =
            match (self.unpacked.as_ref().and_then(PackedGeometry::indices), self.primitive.indices) {
                // Draco gives a list, even of what was a strip.
                (Some(list), _) => {
                    (Some(Table::decode(list.bytes(), 1, list.component_type(), false)?), TRIANGLES)
                }
                (None, Some(accessor))
                    if item(&self.file.root.accessors, accessor, "accessor")?.component_type == FLOAT =>
                {
                    return Err(format!("accessor {accessor} has the wrong type for indices").into());
                }
                (None, accessor) => {
                    (accessor.map(|accessor| self.file.read(accessor, &[1])).transpose()?, mode)
                }
            };
        let indices: Vec<u32> = match table {
            Some(table) => table.numbers.into_iter().map(|index| index as u32).collect(),
            None => (0..self.count as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= self.count) {
            return Err(format!("a triangle uses vertex {index}, but there are only {}", self.count).into());
        }
        let triangle = |(number, corners): (usize, &[u32])| match mode {
            FAN => [indices[0], corners[1], corners[2]],
            STRIP if number % 2 == 1 => [corners[0], corners[2], corners[1]],
            _ => [corners[0], corners[1], corners[2]],
        };
        Ok(indices
            .windows(3)
            .step_by(if mode == TRIANGLES { 3 } else { 1 })
            .enumerate()
            .map(triangle)
            .collect())
    }
}
