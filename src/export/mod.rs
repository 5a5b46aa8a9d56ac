//! A graph as files for other programs: one core of functions, with a thin adapter for each host.
//!
//! ```no_run
//! use tideforge::export::{Export, Request, Target};
//!
//! let document = tideforge::presets::load("gerstner_floaters")?;
//! Export::new(&document, &Request::from(Target::Wgsl))?.write("water.wgsl".as_ref())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bevy;
mod header;
mod manifest;
mod output;
#[doc(hidden)]
pub mod rust;
mod rust_file;
mod seal;
mod target;
mod textures;
#[cfg(feature = "translate")]
mod translated;
mod web;
mod wgsl;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

#[cfg(feature = "editor")]
pub(crate) use output::is_exported_folder;
pub use target::Target;
pub use write::Written;

pub use crate::files::Backup;

use crate::codegen::FrameWork;
use crate::compile::{Compiled, Diagnostics, Geometry, Options, compile, compile_leniently};
use crate::graph::{Document, FileError, Scene, SceneName};
use crate::scene::files::SceneFiles;
use crate::scene::water::queried::WaterMesh;
use crate::texture::{Image, Source};
use output::{Output, Place};

/// What to export.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub target: Target,
    /// `None` follows the graph's scene.
    pub geometry: Option<Geometry>,
    /// Gives a shader that does its own frame work an origin that its host can move. The other targets always have one.
    pub movable_origin: bool,
    /// New defaults for parameters, by name. A colour is sRGB.
    pub settings: Vec<(String, Vec<f64>)>,
    /// The file that the document came from, if its name does not spell that path.
    pub graph_file: Option<PathBuf>,
}

impl From<Target> for Request {
    fn from(target: Target) -> Self {
        Self { target, ..Self::default() }
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Graph(#[from] Diagnostics),
    #[error(transparent)]
    File(#[from] FileError),
}

/// A compiled graph with its images, ready to be written.
pub struct Export {
    target: Target,
    compiled: Compiled,
    /// For the queries, where the shader is for a mesh that they do not cover.
    on_plane: Option<Compiled>,
    /// The scene's mesh, where the queries are of that.
    water_mesh: Option<Arc<WaterMesh>>,
    /// By `TextureId`.
    images: Vec<Arc<Image>>,
    /// The graph's title or, with none, its file's name.
    title: String,
    description: String,
    scene: Scene,
    /// The scene's files.
    /// Says where the scene's files are.
    document: Document,
    inputs: Vec<PathBuf>,
}

impl Export {
    /// Compiles the graph and loads its images, or lists everything that is wrong with them.
    pub fn new(document: &Document, request: &Request) -> Result<Self, Error> {
        let (scene, has_queries) = (&document.scene, matches!(request.target, Target::Rust | Target::Bevy));
        let drawn = request.geometry.unwrap_or(scene.name.geometry());
        // A `mesh` scene that names no file leaves the mesh to the game.
        let has_mesh = scene.name.queried_geometry() == Geometry::Mesh
            && (scene.name != SceneName::Mesh || scene.mesh.is_some());
        let queried = if has_mesh && drawn == Geometry::Mesh { drawn } else { Geometry::Plane };
        let geometry = if request.target == Target::Queries { queried } else { drawn };
        let compile_for = |geometry| {
            let mut compiled = compile(document, &Options { geometry, ..Options::default() })?;
            for (name, value) in &request.settings {
                compiled
                    .parameters
                    .set(name, value)
                    .map_err(|error| FileError::new(&document.name, error))?;
            }
            Ok::<_, Error>(compiled)
        };
        let mut compiled = compile_for(geometry)?;
        if request.movable_origin && request.target.does_own_frame_work() {
            compiled = compiled.movable().into_owned();
        }
        if matches!(request.target, Target::Web | Target::Bevy) {
            document.scene.check().map_err(|cause| FileError::new(&document.name, cause))?;
        }
        let on_plane = (has_queries && geometry != queried).then(|| compile_for(queried)).transpose()?;
        let water_mesh = ((has_queries || request.target == Target::Queries) && queried == Geometry::Mesh)
            .then(|| SceneFiles::default().water_mesh(document, scene))
            .transpose()?;
        let title = match document.title.trim() {
            "" => Path::new(&document.name).file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            title => title.to_owned(),
        };
        let mut inputs = inputs_of(document, &compiled);
        inputs.extend(request.graph_file.clone());
        let (description, scene) = (document.description.clone(), document.scene.clone());
        let images = compiled.load_textures()?;
        Ok(Self {
            target: request.target,
            compiled,
            on_plane,
            water_mesh: water_mesh.flatten().map(|mesh| mesh.queried()),
            images,
            title,
            description,
            scene,
            document: document.clone(),
            inputs,
        })
    }

    /// The export as one text, without the files that go beside it. An error unless [`Target::is_text`].
    pub fn text(&self) -> Result<String, Error> {
        let mut outputs = if self.target.is_text() { self.outputs(&Place::NOWHERE)? } else { Vec::new() };
        let text = outputs.pop().and_then(|main| String::from_utf8(main.bytes).ok());
        Ok(text
            .ok_or_else(|| self.failure(format!("a {} export is not one text file", self.target.name())))?)
    }

    /// Whether [`Self::text`] leaves out images that the shader needs.
    pub fn has_texture_files(&self) -> bool {
        let is_read = || self.compiled.shader(FrameWork::Host).plan.textures().next().is_some();
        !matches!(self.target, Target::Web | Target::Queries) && !self.images.is_empty() && is_read()
    }

    /// Writes the export to a file or, for a [`Target`] with no extension, a folder, and lists the files.
    ///
    /// A failure leaves earlier files whole, and no file that the graph reads is ever replaced. Any other that
    /// is not an untouched export is first renamed to `NAME.1.bak`, or the next free number.
    pub fn write(&self, path: &Path) -> Result<Vec<PathBuf>, Error> {
        Ok(self.write_and_report(path)?.files)
    }

    /// As [`Self::write`], and also says which earlier files were kept.
    pub fn write_and_report(&self, path: &Path) -> Result<Written, Error> {
        let place = Place::new(path, self.target)?;
        Ok(write::all(self.outputs(&place)?, &place, &self.inputs)?)
    }

    /// The main file comes last, so that whoever reloads it finds the rest in place.
    fn outputs(&self, place: &Place) -> Result<Vec<Output>, FileError> {
        let outputs = match self.target {
            Target::Wgsl => wgsl::outputs(self, place),
            Target::Rust => rust_file::outputs(self, place),
            Target::Queries => rust_file::queries_alone(self, place),
            Target::Bevy => bevy::outputs(self, place),
            Target::Web => web::outputs(self, place),
            #[cfg(feature = "translate")]
            Target::Spirv | Target::Glsl | Target::Hlsl | Target::Msl => translated::outputs(self, place),
            #[cfg(not(feature = "translate"))]
            Target::Spirv | Target::Glsl | Target::Hlsl | Target::Msl => Err(self
                .failure(format!("a {} export needs Tideforge's `translate` feature", self.target.name()))),
        };
        Ok(seal::sealed(outputs?, place))
    }

    /// The queries as Rust, with their vectors from the path `glam`.
    fn rust_queries(&self, glam: &str) -> Result<rust::Queries, FileError> {
        let is_drawn = self.target == Target::Bevy;
        let carried = self.water_mesh.as_deref().map(|mesh| rust::Carried { mesh, is_drawn });
        rust::queries(self.on_plane.as_ref().unwrap_or(&self.compiled), glam, carried)
            .map_err(|error| self.failure(error))
    }

    fn failure(&self, cause: impl std::fmt::Display) -> FileError {
        FileError::new(&self.compiled.name, cause)
    }
}

/// The files that exporting a graph reads, even if it has errors: its own, its subgraphs' and its images.
pub fn inputs(document: &Document) -> Vec<PathBuf> {
    inputs_of(document, &compile_leniently(document, &Options::default()).0)
}

fn inputs_of(document: &Document, compiled: &Compiled) -> Vec<PathBuf> {
    let read = compiled.textures.iter().filter_map(|(texture, _)| match &texture.source {
        Source::File(path) => Some(path.clone()),
        Source::Builtin(_) | Source::Baked(_) => None,
    });
    // An image on a node that is not wired up is the artist's work all the same.
    let own = PathBuf::from(&document.name);
    read.chain(document.named_files())
        .chain(crate::scene::files::companions(document))
        .chain(compiled.linked_files.iter().cloned())
        .chain([own])
        .collect()
}
