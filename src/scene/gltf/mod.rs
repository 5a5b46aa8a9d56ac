//! A user's glTF file as one mesh for the water's shader.

mod complete;
mod file;
mod primitive;
mod schema;

use std::error::Error;
use std::path::Path;

use draco_gltf::{MeshIndex, PrimitiveIndex};
use glam::{DMat3, DMat4, Mat4, Quat, Vec3};

use self::file::{File, Table};
use self::primitive::Shape;
use self::schema::{Attributes, Node, Root, Skin, placement};
use super::water::mesh::MeshVertex;
use crate::graph::{Camera, FileError};

/// So that the vertices fit the smallest buffer limit of any adapter, 256 MiB.
const MAX_VERTICES: usize = 3_000_000;
const MAX_TRIANGLES: usize = 6_000_000;

type Mesh = (Vec<MeshVertex>, Vec<u32>);
type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Every triangle of the file's scene, as it stands before any animation plays.
pub fn load(path: &Path) -> Result<Mesh, FileError> {
    read(path).map_err(|error| FileError::new(path, format!("cannot read the mesh: {error}")))
}

fn read(path: &Path) -> Outcome<Mesh> {
    let file = File::open(path)?;
    let (root, mut mesh) = (&file.root, Mesh::default());
    let places = places(&root.nodes)?;
    for index in shown_nodes(root)? {
        let node = &root.nodes[index];
        let Some(mesh_index) = node.mesh else { continue };
        let joints =
            node.skin.map(|skin| joints(&file, item(&root.skins, skin, "skin")?, &places)).transpose()?;
        let copies = match &node.extensions.instancing {
            Some(instancing) => instances(&file, &instancing.attributes)?,
            None => vec![DMat4::IDENTITY],
        };
        for shape in shapes(&file, mesh_index, node.weights.as_deref())? {
            let Some(shape) = shape? else { continue };
            // The joints alone place a skin, wherever its own node is.
            let skin = joints.as_ref().filter(|_| !shape.influences.is_empty());
            let skin = skin.map(|joints| skinned(&shape, joints)).transpose()?;
            for &copy in &copies {
                let rigid = places[index] * copy;
                append(&mut mesh, &shape, |vertex| skin.as_ref().map_or(rigid, |skin| copy * skin[vertex]))?;
            }
        }
    }
    // A file with no nodes is a library of meshes.
    for mesh_index in (0..root.meshes.len()).filter(|_| root.nodes.is_empty()) {
        for shape in shapes(&file, mesh_index, None)? {
            shape?.map(|shape| append(&mut mesh, &shape, |_| DMat4::IDENTITY)).transpose()?;
        }
    }
    if mesh.1.is_empty() {
        return Err("its scene has no triangles".into());
    }
    complete::complete(&mut mesh);
    Ok(mesh)
}

fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Outcome<&'a T> {
    list.get(index).ok_or_else(|| format!("{what} {index} is out of bounds").into())
}

fn too_large() -> Box<dyn Error> {
    format!("it has more than the limit of {MAX_VERTICES} vertices or {MAX_TRIANGLES} triangles").into()
}

/// A mesh's primitives, one at a time. `weights` replace the mesh's own.
fn shapes<'a>(
    file: &'a File,
    index: usize,
    weights: Option<&'a [f32]>,
) -> Outcome<impl Iterator<Item = Outcome<Option<Shape>>> + 'a> {
    let mesh = item(&file.root.meshes, index, "mesh")?;
    Ok(mesh.primitives.iter().enumerate().map(move |(number, primitive)| {
        let place = PrimitiveIndex::new(MeshIndex(index), number);
        Shape::read(file, place, primitive, weights.unwrap_or(&mesh.weights))
            .map_err(|error| format!("mesh {index}: {error}").into())
    }))
}

/// The nodes that have no parent.
fn roots(nodes: &[Node]) -> Outcome<Vec<usize>> {
    let mut is_child = vec![false; nodes.len()];
    for &child in nodes.iter().flat_map(|node| &node.children) {
        item(nodes, child, "node")?;
        if std::mem::replace(&mut is_child[child], true) {
            return Err(format!("node {child} has two parents").into());
        }
    }
    Ok((0..nodes.len()).filter(|&index| !is_child[index]).collect())
}

/// Where each node is in the world. A skin's joints need not be in the scene.
fn places(nodes: &[Node]) -> Outcome<Vec<DMat4>> {
    let mut places = vec![None; nodes.len()];
    let mut open: Vec<_> = roots(nodes)?.into_iter().map(|index| (index, DMat4::IDENTITY)).collect();
    while let Some((index, parent)) = open.pop() {
        let place = *places[index].insert(parent * nodes[index].parent_from_node());
        open.extend(nodes[index].children.iter().map(|&child| (child, place)));
    }
    let reached = |(index, place): (usize, Option<DMat4>)| {
        place.ok_or_else(|| format!("node {index}, or one above it, is its own ancestor").into())
    };
    places.into_iter().enumerate().map(reached).collect()
}

/// Those of the default scene, or else of the first, or else all.
fn shown_nodes(root: &Root) -> Outcome<Vec<usize>> {
    let mut open = match root.scene {
        None if root.scenes.is_empty() => roots(&root.nodes)?,
        scene => item(&root.scenes, scene.unwrap_or(0), "scene")?.nodes.clone(),
    };
    let (mut shown, mut is_shown) = (Vec::new(), vec![false; root.nodes.len()]);
    while let Some(index) = open.pop() {
        let node = item(&root.nodes, index, "node")?;
        if node.extensions.visibility.visible != Some(false) && !std::mem::replace(&mut is_shown[index], true)
        {
            shown.push(index);
            open.extend(&node.children);
        }
    }
    shown.sort_unstable();
    Ok(shown)
}

/// Where each copy of a mesh stands in its node.
fn instances(file: &File, attributes: &Attributes) -> Outcome<Vec<DMat4>> {
    let read =
        |name: &str, width| attributes.get(name).map(|&accessor| file.read(accessor, &[width])).transpose();
    let tables = [read("TRANSLATION", 3)?, read("ROTATION", 4)?, read("SCALE", 3)?];
    let count = tables.iter().flatten().map(|table| table.rows().len()).min().unwrap_or(1);
    let instance = |index| {
        let [translation, rotation, scale] = tables.each_ref().map(|table| table.as_ref()?.rows().nth(index));
        placement(
            translation.map_or(Vec3::ZERO, Vec3::from_slice).as_dvec3(),
            rotation.map_or(Quat::IDENTITY, Quat::from_slice).as_dquat(),
            scale.map_or(Vec3::ONE, Vec3::from_slice).as_dvec3(),
        )
    };
    Ok((0..count).map(instance).collect())
}

/// What each joint of a skin does to the vertices that are bound to it.
fn joints(file: &File, skin: &Skin, places: &[DMat4]) -> Outcome<Vec<DMat4>> {
    let unbinds = skin.inverse_bind_matrices.map(|accessor| file.read(accessor, &[16])).transpose()?;
    let mut unbinds = unbinds.iter().flat_map(Table::rows).map(|row| Mat4::from_cols_slice(row).as_dmat4());
    let joint = |&node: &usize| Ok(*item(places, node, "node")? * unbinds.next().unwrap_or(DMat4::IDENTITY));
    skin.joints.iter().map(joint).collect()
}

/// The blend of its joints for each vertex.
fn skinned(shape: &Shape, joints: &[DMat4]) -> Outcome<Vec<DMat4>> {
    let mut sums = vec![DMat4::ZERO; shape.vertices.len()];
    for [indices, weights] in &shape.influences {
        for ((sum, indices), weights) in sums.iter_mut().zip(indices.rows()).zip(weights.rows()) {
            for (&index, &weight) in indices.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
                *sum += *item(joints, index as usize, "joint")? * f64::from(weight);
            }
        }
    }
    // The last element is the sum of the weights, which rounding leaves short of 1.
    Ok(sums
        .into_iter()
        .map(|sum| if sum.w_axis.w > 0.0 { sum / sum.w_axis.w } else { DMat4::IDENTITY })
        .collect())
}

/// `place` gives the world from the mesh's space, at each vertex.
fn append((vertices, indices): &mut Mesh, shape: &Shape, place: impl Fn(usize) -> DMat4) -> Outcome {
    let first = vertices.len();
    if first + shape.vertices.len() > MAX_VERTICES
        || indices.len() / 3 + shape.triangles.len() > MAX_TRIANGLES
    {
        return Err(too_large());
    }
    let mut is_mirrored = Vec::with_capacity(shape.vertices.len());
    for (index, vertex) in shape.vertices.iter().enumerate() {
        let place = place(index);
        let position = place.transform_point3(vertex.position.as_dvec3()).as_vec3();
        if !position.abs().cmplt(Vec3::splat(Camera::MESH_REACH_M)).all() {
            return Err("a vertex position is not a number, or is absurdly far away".into());
        }
        let axes = DMat3::from_mat4(place);
        let normal = (axes.inverse().transpose() * vertex.normal.as_dvec3()).normalize_or_zero().as_vec3();
        vertices.push(MeshVertex { position, normal, ..*vertex });
        is_mirrored.push(axes.determinant() < 0.0);
    }
    for &[a, b, c] in &shape.triangles {
        indices.extend(
            if is_mirrored[a as usize] { [a, c, b] } else { [a, b, c] }.map(|index| first as u32 + index),
        );
    }
    Ok(())
}
