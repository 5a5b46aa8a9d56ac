//! A user's glTF file, as a mesh for the water's shader or as a model to draw. Either is every triangle of the file's
//! scene, as it stands before any animation plays.

mod complete;
mod file;
mod materials;
mod nodes;
mod primitive;
mod schema;

use std::error::Error;
use std::path::Path;

use self::file::File;
pub use self::file::companions;
use self::materials::{Material, Pictures};
use self::primitive::UvSet;
use super::asset::{Asset, Builder};
use super::sources::Sources;
use super::water::mesh::MeshVertex;
use crate::graph::FileError;

/// So that the water's vertices fit the smallest buffer limit of any adapter, 256 MiB.
const WATER_LIMITS: Limits = Limits { vertices: 3_000_000, triangles: 6_000_000 };
const ASSET_LIMITS: Limits = Limits { vertices: Builder::MAX_VERTICES, triangles: 12_000_000 };

type Mesh = (Vec<MeshVertex>, Vec<u32>);
type Outcome<T = ()> = Result<T, Box<dyn Error>>;

#[derive(Clone, Copy)]
struct Limits {
    vertices: usize,
    triangles: usize,
}

impl Limits {
    fn check(self, vertices: usize, triangles: usize) -> Outcome {
        if vertices <= self.vertices && triangles <= self.triangles {
            return Ok(());
        }
        Err(format!(
            "it has more than the limit of {} vertices or {} triangles",
            self.vertices, self.triangles
        )
        .into())
    }
}

pub fn water(path: &Path, sources: &Sources) -> Result<Mesh, FileError> {
    let read = || -> Outcome<Mesh> {
        let (file, mut mesh) = (File::open(path, sources, WATER_LIMITS)?, Mesh::default());
        nodes::each_shape(
            &file,
            |primitive| UvSet::first(&file, primitive),
            |vertices, triangles, _| {
                mesh.1.extend(triangles.as_flattened().iter().map(|corner| mesh.0.len() as u32 + corner));
                mesh.0.extend(vertices);
                Ok(())
            },
        )?;
        complete::complete(&mut mesh);
        Ok(mesh)
    };
    read().map_err(|error| FileError::new(path, error))
}

pub fn asset(path: &Path, sources: &Sources) -> Result<Asset, FileError> {
    let read = || -> Outcome<Asset> {
        let file = File::open(path, sources, ASSET_LIMITS)?;
        let (mut builder, mut pictures) = (Builder::default(), Pictures::default());
        let uv_set = |primitive: &schema::Primitive| Material::new(&file, primitive.material).uv_set();
        nodes::each_shape(&file, uv_set, |vertices, triangles, material| {
            ASSET_LIMITS.check(builder.vertex_count() + vertices.len(), 0)?;
            let material = Material::new(&file, material);
            builder.add(
                vertices,
                triangles,
                pictures.coat(&file, &material),
                material.factor,
                material.cutoff,
            );
            Ok(())
        })?;
        Ok(builder.finish(pictures.read(&file)).ok_or("all of its triangles are transparent")?)
    };
    read().map_err(|error| FileError::new(path, error))
}

fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Outcome<&'a T> {
    list.get(index).ok_or_else(|| format!("{what} {index} is out of bounds").into())
}
