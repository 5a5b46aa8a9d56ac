//! Compiling the document off the UI thread, whenever its structure changes.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::Context;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compile::{Compiled, Diagnostic, NodeReport, Options, Parameters, compile_leniently};
use crate::editor::session::wiring::Carries;
use crate::editor::session::{Revision, Session};
use crate::editor::worker::Worker;
use crate::files::Stamp;
use crate::graph::{Document, Input, Node, Scene, SceneName, Wire, kind};
use crate::ir::Value;
use crate::scene::bed::{Bed, StillWater};
use crate::texture::{Image, Source, Texture};

/// A compiled graph and its images.
pub struct Loaded {
    pub compiled: Arc<Compiled>,
    pub images: Vec<Arc<Image>>,
}

pub struct Analysis {
    pub identity: Revision,
    pub structure: Revision,
    pub scope: Option<String>,
    /// The graph on the canvas.
    pub shown: Arc<Loaded>,
    /// Its values that the CPU cannot work out.
    pub gpu_only: FxHashSet<Value>,
    /// What the preview should draw, unless an error reaches it.
    pub water: Option<Arc<Loaded>>,
    pub errors: Vec<Diagnostic>,
    /// The images and subgraph files that were read, or tried.
    pub files: Vec<PathBuf>,
}

impl Analysis {
    pub fn report(&self, id: &str) -> Option<&NodeReport> {
        report(&self.shown.compiled, id)
    }

    pub fn carries(&self, wire: &Wire) -> Carries {
        carries(&self.shown.compiled, wire).unwrap_or_default()
    }

    fn has_stale_bed(&self, scene: &Scene) -> bool {
        self.water.iter().chain([&self.shown]).map(|loaded| &loaded.compiled).any(|compiled| {
            let is_baked = |(texture, _): &(Texture, String)| matches!(texture.source, Source::Baked(_));
            compiled.textures.iter().any(is_baked) && ground_of(&compiled.scene.scene) != ground_of(scene)
        })
    }

    pub fn errors_of<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Diagnostic> {
        self.errors
            .iter()
            .filter(move |error| error.subgraph == self.scope && error.node.as_deref() == Some(id))
    }
}

/// An error as it reads beside its node.
pub fn at_its_node(error: &Diagnostic) -> String {
    error.port.as_ref().map_or(error.cause.clone(), |port| format!("{port}: {}", error.cause))
}

fn report<'c>(compiled: &'c Compiled, id: &str) -> Option<&'c NodeReport> {
    compiled.nodes.binary_search_by(|node| node.id.as_str().cmp(id)).ok().map(|index| &compiled.nodes[index])
}

fn carries(compiled: &Compiled, wire: &Wire) -> Option<Carries> {
    let node = report(compiled, &wire.node)?;
    let mut outputs = node.node_type.as_ref()?.outputs.iter();
    let index = outputs.position(|output| wire.port.as_ref().is_none_or(|port| *port == output.name))?;
    Some(Carries::of(node.outputs[index], &compiled.program))
}

struct Job {
    identity: Revision,
    structure: Revision,
    document: Arc<Document>,
    scope: Option<String>,
    solo: Option<Wire>,
}

pub struct Compiler {
    worker: Worker<Job, Analysis>,
    submitted: Revision,
    latest: Option<Arc<Analysis>>,
    /// Those of the graph on the canvas, with everything typed since it was compiled.
    pub parameters: Parameters,
    applied: Revision,
}

impl Compiler {
    pub fn new(ctx: &Context) -> Self {
        let mut images = ImageCache::default();
        Self {
            worker: Worker::new(ctx, move |job| analyse(&job, &mut images)),
            submitted: Revision::default(),
            latest: None,
            parameters: Parameters::default(),
            applied: Revision::default(),
        }
    }

    /// It may be a few edits behind the document.
    pub fn latest(&self) -> Option<&Arc<Analysis>> {
        self.latest.as_ref()
    }

    pub fn errors(&self) -> &[Diagnostic] {
        self.latest.as_ref().map_or(&[], |analysis| &analysis.errors)
    }

    /// Changes whenever a typed number changes [`Self::parameters`].
    pub fn applied(&self) -> Revision {
        self.applied
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_busy()
    }

    pub fn update(&mut self, session: &mut Session) -> Result<(), String> {
        let outcome = self.worker.poll().transpose();
        let failure = outcome.as_ref().err().cloned();
        if let Ok(Some(analysis)) = outcome {
            (self.parameters, self.applied) =
                (analysis.shown.compiled.parameters.clone(), Revision::default());
            self.latest = Some(Arc::new(analysis));
        }
        let revisions = session.revisions();
        self.latest.take_if(|analysis| analysis.identity != revisions.identity);
        let is_current =
            self.latest.as_ref().is_some_and(|analysis| analysis.structure == revisions.structure);
        if std::mem::replace(&mut self.applied, revisions.values) != revisions.values
            && !session.apply_typed(&mut self.parameters)
            && is_current
        {
            session.recompile();
        }
        if is_current
            && self.latest.as_ref().is_some_and(|latest| latest.has_stale_bed(&session.document().scene))
        {
            session.recompile();
        }
        let structure = session.revisions().structure;
        if std::mem::replace(&mut self.submitted, structure) != structure {
            self.worker.submit(Job {
                identity: revisions.identity,
                structure,
                document: session.document().clone(),
                scope: session.scope().map(str::to_owned),
                solo: session.solo().cloned(),
            });
        }
        failure.map_or(Ok(()), Err)
    }
}

fn analyse(job: &Job, images: &mut ImageCache) -> Analysis {
    let (mut errors, mut files) = (Vec::new(), Vec::new());
    let mut load = |document: &Document, subgraph: &Option<String>| {
        let geometry = document.scene.name.geometry();
        let options = Options { geometry, live: true, subgraph: subgraph.clone() };
        let (compiled, diagnostics) = compile_leniently(document, &options);
        errors.extend(diagnostics.0);
        files.extend_from_slice(&compiled.linked_files);
        let image = |(texture, user): &(Texture, String)| {
            if let Source::Baked(map) = texture.source {
                // The preview says what is wrong with a level. Until that is mended, the water is open sea.
                let open_sea = |_| Arc::new(Bed::from_triangles([], StillWater::Level(0.0)));
                return compiled.bed().unwrap_or_else(open_sea).image(map);
            }
            files.extend(file_of(texture).cloned());
            images.get(texture).unwrap_or_else(|cause| {
                errors.extend(image_errors(document, texture, user, &cause));
                Arc::new(Image::placeholder())
            })
        };
        Arc::new(Loaded {
            images: compiled.textures.iter().map(image).collect(),
            compiled: Arc::new(compiled),
        })
    };
    let main = load(&job.document, &None);
    let shown = if job.scope.is_some() { load(&job.document, &job.scope) } else { main.clone() };
    let solo = job.solo.as_ref().and_then(|wire| soloed(job, wire, carries(&shown.compiled, wire)?));
    let water = solo.map_or(main, |document| load(&document, &job.scope));
    images.keep_only(&files);
    errors.extend(job.document.scene.check().err().map(|cause| Diagnostic::new(&job.document.name, cause)));
    errors.sort();
    errors.dedup();
    let water = Some(water).filter(|water| !water.compiled.is_broken);
    Analysis {
        identity: job.identity,
        structure: job.structure,
        scope: job.scope.clone(),
        gpu_only: super::gpu_only::values(&job.document, &shown.compiled),
        shown,
        water,
        errors,
        files,
    }
}

/// The document with one output as the water's colour. The waves stay.
fn soloed(job: &Job, wire: &Wire, carries: Carries) -> Option<Document> {
    let Carries::Numbers(width) = carries else { return None };
    let mut document = Document::clone(&job.document);
    let graph = document.graph_in_mut(job.scope.as_deref());
    let wired = |kind: &str, inputs: &[(&str, Wire)]| Node {
        inputs: inputs.iter().map(|(port, wire)| ((*port).to_owned(), Input::Wire(wire.clone()))).collect(),
        ..Node::new(kind)
    };
    let mut color = wire.clone();
    if width.is_multiple_of(2) {
        let parts = graph.add("solo_parts", wired("split", &[("x", color)]));
        let part = |name: &'static str| (name, Wire { node: parts.clone(), port: Some(name.to_owned()) });
        let rgb = wired("vec3", &["x", "y", "z"].map(part)[..usize::from(width.min(3))]);
        color = graph.add("solo", rgb).as_str().into();
    }
    graph.nodes.retain(|_, node| node.kind != kind::SCREEN_OUTPUT);
    let old = graph.nodes.extract_if(.., |_, node| node.kind == kind::OUTPUT).last();
    let mut output = wired(kind::OUTPUT, &[("color", color)]);
    let (id, mut old) = old.unwrap_or(("solo_output".to_owned(), Node::default()));
    output.inputs.extend(old.inputs.remove_entry("offset"));
    graph.add(&id, output);
    Some(document)
}

/// All of a scene that its bed is baked from.
fn ground_of(scene: &Scene) -> (SceneName, [Option<&String>; 2]) {
    (scene.name, [scene.scenery.as_ref(), scene.mesh.as_ref()])
}

fn file_of(texture: &Texture) -> Option<&PathBuf> {
    if let Source::File(path) = &texture.source { Some(path) } else { None }
}

/// One for each node that names the image or, if it is in another file, one for the document.
fn image_errors(document: &Document, texture: &Texture, user: &str, cause: &str) -> Vec<Diagnostic> {
    let error = Diagnostic::new(&document.name, format!("cannot read the image {cause}"));
    let subgraphs = document.subgraphs.iter().map(|(name, graph)| (Some(name), graph));
    let mut errors = Vec::new();
    for (subgraph, graph) in subgraphs.chain([(None, &document.graph)]) {
        let names_it =
            |node: &Node| node.text("image").map(|path| document.resolve(path)).as_ref() == file_of(texture);
        let at =
            |id: &String| Diagnostic { subgraph: subgraph.cloned(), node: Some(id.clone()), ..error.clone() };
        errors.extend(graph.nodes.iter().filter(|(_, node)| names_it(node)).map(|(id, _)| at(id)));
    }
    if errors.is_empty() { vec![Diagnostic { node: Some(user.to_owned()), ..error }] } else { errors }
}

/// Decoded files, kept until they change on disk.
#[derive(Default)]
struct ImageCache(FxHashMap<Texture, (Stamp, Decoded)>);

type Decoded = Result<Arc<Image>, String>;

impl ImageCache {
    fn get(&mut self, texture: &Texture) -> Decoded {
        let load = || texture.load().map_err(|error| error.to_string());
        let Some(path) = file_of(texture) else { return load() };
        let (key, stamp) = (texture.image_key(), Stamp::of(path));
        if self.0.get(&key).is_none_or(|(old, _)| *old != stamp) {
            self.0.insert(key.clone(), (stamp, load()));
        }
        self.0[&key].1.clone()
    }

    fn keep_only(&mut self, files: &[PathBuf]) {
        self.0.retain(|key, _| file_of(key).is_some_and(|path| files.contains(path)));
    }
}
