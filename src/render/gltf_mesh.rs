//! A user's glTF file as one mesh for the water's shader.

use std::error::Error;
use std::path::Path;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec3Swizzles};
use gltf::Semantic;
use gltf::accessor::{DataType, Dimensions};
use gltf::buffer::{Data, Source};
use gltf::mesh::Mode;

use super::view::Bounds;
use super::water_mesh::MeshVertex;
use crate::files;
use crate::graph::FileError;
use crate::timing::median;

const MAX_FILE_MIB: u64 = 1024;
/// So that the vertices fit the smallest buffer limit of any adapter, 256 MiB.
const MAX_VERTICES: usize = 3_000_000;
const MAX_TRIANGLES: usize = 6_000_000;

type Mesh = (Vec<MeshVertex>, Vec<u32>);
type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Every triangle of the file's scene, where its nodes put it.
pub fn load(path: &Path) -> Result<Mesh, FileError> {
    read(path).map_err(|error| FileError::new(path, format!("cannot read the mesh: {error}")))
}

fn read(path: &Path) -> Outcome<Mesh> {
    let bytes = files::read(path, MAX_FILE_MIB)?;
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
    let gltf::Gltf { document, blob } = gltf::Gltf::from_slice_without_validation(bytes)?;
    let document = validated(document.into_json())?;
    let buffers = read_buffers(&document, path.parent().unwrap_or(path), blob)
        .map_err(|error| format!("its buffers: {error}"))?;
    let mut mesh = Mesh::default();
    let scene = document.default_scene().or_else(|| document.scenes().next());
    let mut open: Vec<_> =
        scene.iter().flat_map(|scene| scene.nodes()).map(|node| (node, Mat4::IDENTITY)).collect();
    let mut seen = vec![false; document.nodes().len()];
    while let Some((node, parent)) = open.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            return Err(format!("node {} has two parents, or is its own ancestor", node.index()).into());
        }
        let place = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
            append(&mut mesh, &primitive, &buffers, place)?;
        }
        open.extend(node.children().map(|child| (child, place)));
    }
    if mesh.1.is_empty() {
        return Err("its scene has no triangles".into());
    }
    complete(&mut mesh);
    Ok(mesh)
}

/// The crate's own reader takes in a file of any size, and panics on a name that is wrongly escaped.
fn read_buffers(document: &gltf::Document, folder: &Path, mut blob: Option<Vec<u8>>) -> Outcome<Vec<Data>> {
    let mut total_bytes = 0;
    let read = |buffer: gltf::Buffer| -> Outcome<Data> {
        let data = match buffer.source() {
            Source::Uri(uri) if !uri.starts_with("data:") => {
                let name = urlencoding::decode(uri.trim_start_matches("file://")).unwrap_or(uri.into());
                let path = folder.join(name.replace('\\', "/"));
                Data(files::read(&path, MAX_FILE_MIB).map_err(|error| FileError::new(&path, error))?)
            }
            source => Data::from_source_and_blob(source, None, &mut blob)?,
        };
        total_bytes += data.len() as u64;
        if total_bytes > MAX_FILE_MIB << 20 {
            return Err(format!("they pass the limit of {MAX_FILE_MIB} MiB in all").into());
        }
        if data.len() < buffer.length() {
            let (index, length) = (buffer.index(), buffer.length());
            return Err(format!("buffer {index} should have {length} bytes, but has {}", data.len()).into());
        }
        Ok(data)
    };
    document.buffers().map(read).collect()
}

fn validated(mut root: gltf::json::Root) -> Outcome<gltf::Document> {
    // Only geometry is read, so extensions for looks may be required without harm.
    root.extensions_required.retain(|name| {
        !name.contains("_materials_") && !name.contains("_texture_") && !name.contains("_lights_")
    });
    if let Some(name) = root.extensions_required.first() {
        return Err(format!("it needs the extension {name}; export it without compression").into());
    }
    // The crate's validator follows these before it checks them.
    let mut used = root
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.primitives)
        .flat_map(|primitive| primitive.attributes.values());
    if let Some(accessor) = used.find(|accessor| accessor.value() >= root.accessors.len()) {
        return Err(format!("accessor {} is out of bounds", accessor.value()).into());
    }
    Ok(gltf::Document::from_json(root)?)
}

/// The `gltf` crate trusts accessors, and panics on those that the specification forbids.
fn check_accessors(primitive: &gltf::Primitive) -> Outcome {
    let attributes = primitive.attributes().map(|(semantic, accessor)| (Some(semantic), accessor));
    for (semantic, accessor) in attributes.chain(primitive.indices().map(|accessor| (None, accessor))) {
        let shape = (accessor.dimensions(), accessor.data_type());
        let is_unit = matches!(shape.1, DataType::F32 | DataType::U8 | DataType::U16);
        let fits = match semantic {
            None => matches!(shape, (Dimensions::Scalar, DataType::U8 | DataType::U16 | DataType::U32)),
            Some(Semantic::Positions | Semantic::Normals) => shape == (Dimensions::Vec3, DataType::F32),
            Some(Semantic::TexCoords(0)) => shape.0 == Dimensions::Vec2 && is_unit,
            Some(Semantic::Colors(0)) => matches!(shape.0, Dimensions::Vec3 | Dimensions::Vec4) && is_unit,
            Some(_) => continue,
        };
        let overlaps =
            accessor.view().and_then(|view| view.stride()).is_some_and(|stride| stride < accessor.size());
        if !fits
            || overlaps
            || accessor.count() == 0
            || accessor.sparse().is_some_and(|sparse| sparse.count() == 0)
        {
            return Err(format!(
                "accessor {} has the wrong type, stride or count for its use",
                accessor.index()
            )
            .into());
        }
        if accessor.count() > if semantic.is_some() { MAX_VERTICES } else { 3 * MAX_TRIANGLES } {
            return Err(too_large());
        }
        let holds_it = |view: gltf::buffer::View| {
            let stride = view.stride().unwrap_or(accessor.size());
            let end = accessor.offset().saturating_add(stride * (accessor.count() - 1) + accessor.size());
            end <= view.length() && view.offset().saturating_add(view.length()) <= view.buffer().length()
        };
        if !accessor.view().is_none_or(holds_it) {
            return Err(format!("accessor {} runs past the end of its buffer", accessor.index()).into());
        }
    }
    Ok(())
}

fn too_large() -> Box<dyn Error> {
    format!("it has more than the limit of {MAX_VERTICES} vertices or {MAX_TRIANGLES} triangles").into()
}

fn append(mesh: &mut Mesh, primitive: &gltf::Primitive, buffers: &[Data], place: Mat4) -> Outcome {
    let stride = match primitive.mode() {
        Mode::Triangles => 3,
        Mode::TriangleStrip | Mode::TriangleFan => 1,
        _ => return Ok(()),
    };
    check_accessors(primitive)?;
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(|data| &data[..]));
    let cut_short = "an accessor runs past the end of its buffer";
    let placed = |position: [f32; 3]| {
        let position = place.transform_point3(position.into());
        MeshVertex { position, uv: Vec2::NAN, color: [1.0; 4], ..Default::default() }
    };
    let mut vertices: Vec<_> = reader.read_positions().ok_or(cut_short)?.map(placed).collect();
    if !vertices.iter().all(|vertex| vertex.position.abs().cmplt(Vec3::splat(1e9)).all()) {
        return Err("a vertex position is not a number, or is absurdly far away".into());
    }
    let turn_normal = Mat3::from_mat4(place).inverse().transpose();
    for (vertex, normal) in vertices.iter_mut().zip(reader.read_normals().into_iter().flatten()) {
        vertex.normal = (turn_normal * Vec3::from(normal)).normalize_or_zero();
    }
    for (vertex, uv) in
        vertices.iter_mut().zip(reader.read_tex_coords(0).into_iter().flat_map(|uvs| uvs.into_f32()))
    {
        vertex.uv = uv.into();
    }
    for (vertex, color) in
        vertices.iter_mut().zip(reader.read_colors(0).into_iter().flat_map(|all| all.into_rgba_f32()))
    {
        vertex.color = color;
    }
    let indices: Vec<u32> = match primitive.indices() {
        Some(_) => reader.read_indices().ok_or(cut_short)?.into_u32().collect(),
        None => (0..vertices.len() as u32).collect(),
    };
    if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices.len()) {
        return Err(format!("a triangle uses vertex {index}, but there are only {}", vertices.len()).into());
    }
    let first = mesh.0.len() as u32;
    for (number, corners) in indices.windows(3).step_by(stride).enumerate() {
        let a = if primitive.mode() == Mode::TriangleFan { indices[0] } else { corners[0] };
        let flipped =
            (place.determinant() < 0.0) != (primitive.mode() == Mode::TriangleStrip && number % 2 == 1);
        let triangle = if flipped { [a, corners[2], corners[1]] } else { [a, corners[1], corners[2]] };
        mesh.1.extend(triangle.map(|index| first + index));
    }
    mesh.0.append(&mut vertices);
    if mesh.0.len() > MAX_VERTICES || mesh.1.len() > 3 * MAX_TRIANGLES { Err(too_large()) } else { Ok(()) }
}

/// Fills in missing normals and UVs, and works out the tangents and the cell size.
fn complete((vertices, indices): &mut Mesh) {
    let bounds = Bounds::of(vertices.iter().map(|vertex| vertex.position));
    let extent_m = (bounds.max - bounds.min).max_element().max(1e-6);
    for vertex in vertices.iter_mut().filter(|vertex| !vertex.uv.is_finite()) {
        vertex.uv = (vertex.position - bounds.centre()).xz() / extent_m + 0.5;
    }
    // For each vertex: the sum of its faces' normals, and the area of those with usable UVs.
    let mut sums = vec![(Vec3::ZERO, 0.0); vertices.len()];
    let mut cells_m = Vec::with_capacity(indices.len() / 3);
    for corners in indices.chunks_exact(3) {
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
