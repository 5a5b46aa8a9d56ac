//! Where the nodes of a file's scene put its meshes.

use draco_gltf::{MeshIndex, PrimitiveIndex};
use glam::{DMat3, DMat4, Mat4, Quat, Vec3};
use rustc_hash::FxHashMap;

use super::file::{File, Table};
use super::primitive::{Shape, UvSet};
use super::schema::{Attributes, Node, Primitive, Root, Skin, placement};
use super::{Mesh, Outcome, item};
use crate::graph::Camera;
use crate::scene::water::mesh::MeshVertex;

/// Gives `take` each copy of each primitive in the world: its vertices, its triangles and its material.
pub fn each_shape(
    file: &File,
    uv_set: impl Fn(&Primitive) -> UvSet,
    mut take: impl FnMut(&[MeshVertex], &[[u32; 3]], Option<usize>) -> Outcome,
) -> Outcome {
    let (root, mut vertex_count, mut triangle_count) = (&file.root, 0, 0);
    let places = places(&root.nodes)?;
    let mut shown: Vec<_> =
        shown_nodes(root)?.into_iter().map(|index| (&root.nodes[index], places[index])).collect();
    // A file with no nodes is a library of meshes.
    let library: Vec<_> =
        (0..root.meshes.len()).filter(|_| root.nodes.is_empty()).map(Node::showing).collect();
    shown.extend(library.iter().map(|node| (node, DMat4::IDENTITY)));
    // A forest is one mesh on many nodes, and is read once.
    let last_users: FxHashMap<_, _> = shown.iter().map(|(node, _)| node.mesh).zip(0..).collect();
    let mut kept = FxHashMap::default();
    for ((node, place), user) in shown.into_iter().zip(0_usize..) {
        let Some(index) = node.mesh else { continue };
        let joints =
            node.skin.map(|skin| joints(file, item(&root.skins, skin, "skin")?, &places)).transpose()?;
        let copies = match &node.extensions.instancing {
            Some(instancing) => instances(file, &instancing.attributes)?,
            None => vec![DMat4::IDENTITY],
        };
        let mesh = item(&root.meshes, index, "mesh")?;
        let weights = node.weights.as_ref().unwrap_or(&mesh.weights);
        let shapes = match kept.remove(&index).filter(|(kept_weights, _)| *kept_weights == weights) {
            Some((_, shapes)) => shapes,
            None => {
                let read = |(number, primitive)| {
                    let address = PrimitiveIndex::new(MeshIndex(index), number);
                    Shape::read(file, address, primitive, weights, uv_set(primitive))
                };
                let shapes: Outcome<Vec<_>> = mesh.primitives.iter().enumerate().map(read).collect();
                shapes.map_err(|error| format!("mesh {index}: {error}"))?
            }
        };
        for (shape, primitive) in shapes.iter().zip(&mesh.primitives) {
            let Some(shape) = shape else { continue };
            vertex_count += copies.len() * shape.vertices.len();
            triangle_count += copies.len() * shape.triangles.len();
            file.limits.check(vertex_count, triangle_count)?;
            // The joints alone place a skin, wherever its own node is.
            let skin = joints.as_ref().filter(|_| !shape.influences.is_empty());
            let skin = skin.map(|joints| skinned(shape, joints)).transpose()?;
            for &copy in &copies {
                let rigid = Stance::new(place * copy);
                let stance =
                    |vertex: usize| skin.as_ref().map_or(rigid, |skin| Stance::new(copy * skin[vertex]));
                let (vertices, indices) = placed(shape, stance)?;
                take(&vertices, indices.as_chunks().0, primitive.material)?;
            }
        }
        if user < last_users[&node.mesh] {
            kept.insert(index, (weights, shapes));
        }
    }
    if triangle_count == 0 { Err("its scene has no triangles".into()) } else { Ok(()) }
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

/// From a mesh's space to the world.
#[derive(Clone, Copy)]
struct Stance {
    points: DMat4,
    normals: DMat3,
    is_mirrored: bool,
}

impl Stance {
    fn new(points: DMat4) -> Self {
        let axes = DMat3::from_mat4(points);
        Self { points, normals: axes.inverse().transpose(), is_mirrored: axes.determinant() < 0.0 }
    }
}

fn placed(shape: &Shape, stance_at: impl Fn(usize) -> Stance) -> Outcome<Mesh> {
    let (mut vertices, mut is_mirrored) = (shape.vertices.clone(), Vec::with_capacity(shape.vertices.len()));
    for (index, vertex) in vertices.iter_mut().enumerate() {
        let stance = stance_at(index);
        vertex.position = stance.points.transform_point3(vertex.position.as_dvec3()).as_vec3();
        if !vertex.position.abs().cmplt(Vec3::splat(Camera::MESH_REACH_M)).all() {
            return Err("a vertex position is not a number, or is absurdly far away".into());
        }
        vertex.normal = (stance.normals * vertex.normal.as_dvec3()).normalize_or_zero().as_vec3();
        is_mirrored.push(stance.is_mirrored);
    }
    let wound = |&[a, b, c]: &[u32; 3]| if is_mirrored[a as usize] { [a, c, b] } else { [a, b, c] };
    Ok((vertices, shape.triangles.iter().flat_map(wound).collect()))
}
