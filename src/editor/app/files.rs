//! Opening and saving, without ever losing work.

use std::borrow::Cow;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use eframe::egui::{Context, ViewportCommand};

use super::Editor;
use super::chooser::MESHES;
use super::dialogs::Dialog;
use crate::editor::session::{OnDisk, Session};
use crate::editor::storage::paths;
use crate::editor::workspace::cameras::OtherCameras;
use crate::editor::workspace::command::{FileUse, Next};
use crate::files::Backup;
use crate::graph::{Document, FileError, MAX_FILE_MIB, MAX_NODES, Node, presets};
use crate::import::{self, Imported};
use crate::layout;
use crate::{files, texture};

fn read(path: &Path) -> Result<(Document, OnDisk), FileError> {
    let text = files::read_text(path, MAX_FILE_MIB).map_err(|error| FileError::new(path, error))?;
    let document = Document::parse(&text, &path.display().to_string())?;
    let path = paths::absolute(path);
    Ok((
        Document { folder: paths::folder_of(&path).to_owned(), ..document },
        OnDisk { path, text: text.into() },
    ))
}

/// Writes a document, unless the file would be past a limit of those that can be opened. Gives its text.
/// Whatever it replaces is kept, unless that is `own` as the editor last saw it.
fn write_openable(
    document: &Document,
    path: &Path,
    own: Option<&OnDisk>,
) -> Result<(String, Option<Backup>), FileError> {
    let past = |limit: String| {
        Err(FileError::new(path, format!("it would be over {limit}, and could not be opened")))
    };
    let text = document.to_json();
    if text.len() as u64 > MAX_FILE_MIB << 20 {
        return past(format!("{MAX_FILE_MIB} MiB"));
    }
    if document.graphs().any(|graph| graph.nodes.len() > MAX_NODES) {
        return past(format!("{MAX_NODES} nodes"));
    }
    let written = match own {
        Some(own) if files::among(&[&own.path])(path) && matches!(own.is_unchanged(), Ok(true)) => {
            files::write(path, text.as_bytes()).map(|()| None)
        }
        _ => files::write_keeping_copy(path, text.as_bytes()),
    };
    Ok((text, written.map_err(|error| FileError::new(path, error))?))
}

impl OnDisk {
    fn is_unchanged(&self) -> std::io::Result<bool> {
        Ok(files::read_text(&self.path, MAX_FILE_MIB)? == *self.text)
    }
}

/// Opens a graph or a Shader Forge file, with what its user should be told.
fn open_file(path: &Path) -> Result<(Session, Option<Dialog>), FileError> {
    if import::is_importable(path) {
        let Imported { document, notes } = import::shader_forge(path)?;
        let text: String = notes.iter().map(|note| format!("\n\n•  {note}")).collect();
        let text =
            format!("These could not be carried over as they were. Each is marked on the canvas.{text}");
        let report = Dialog::Message { title: "Imported from Shader Forge".to_owned(), text };
        return Ok((Session::unsaved(document, None), (!notes.is_empty()).then_some(report)));
    }
    let (document, file) = read(path)?;
    Ok((Session::new(document, Some(file)), None))
}

/// Opens a file or a preset, as named on the command line.
pub fn open_first(graph: Option<&Path>) -> Result<(Session, Option<Dialog>), FileError> {
    let document = match graph {
        Some(path) if path.is_file() => return open_file(path),
        Some(name) => presets::open(name)?,
        None => presets::load(presets::names().next().unwrap_or_default())?,
    };
    Ok((Session::new(document, None), None))
}

/// Whether a dropped file is meant for the sky. One of light, but of another shape than 2:1, is a map of something.
fn is_panorama(path: &Path) -> bool {
    paths::has_extension(path, &["hdr", "exr"])
        && !image::image_dimensions(path).is_ok_and(|(width, height)| width / 2 != height)
}

fn blank() -> Document {
    let mut document = Document::default();
    document.graph.add("output", Node { at: Some([0.0; 2]), ..Node::new("output") });
    document
}

impl Editor {
    pub(super) fn fail(&mut self, title: &str, cause: impl std::fmt::Display) {
        self.dialog = Some(Dialog::Message { title: title.to_owned(), text: cause.to_string() });
    }

    pub(super) fn ask_then(&mut self, ctx: &Context, next: Next) {
        self.workspace.session.commit();
        match self.workspace.session.is_dirty() {
            true => self.dialog = Some(Dialog::Unsaved(next)),
            false => self.go_on(ctx, next),
        }
    }

    /// Drops the open document, unless the next one cannot be read.
    pub(super) fn go_on(&mut self, ctx: &Context, next: Next) {
        if self.is_exporting() {
            return self.dialog = Some(Dialog::Exporting(next));
        }
        let opened = match &next {
            Next::New => Ok((Session::new(blank(), None), None)),
            Next::Open(path) => open_file(path),
            Next::Preset(name) => presets::load(name).map(|document| (Session::new(document, None), None)),
            Next::Recover(orphan) => orphan.session().map(|session| (session, None)),
            Next::Quit => {
                self.is_quitting = true;
                return ctx.send_viewport_cmd(ViewportCommand::Close);
            }
        };
        match opened {
            Ok((session, dialog)) => {
                (self.workspace.session, self.dialog) = (session, dialog);
                self.begin_document();
            }
            Err(error) => return self.fail("The file could not be opened", error),
        }
        if let Next::Recover(orphan) = next
            && self.recovery.write_now(Some(&self.workspace.session)).is_ok()
        {
            orphan.discard();
        }
    }

    pub(super) fn begin_document(&mut self) {
        let workspace = &mut self.workspace;
        let file = workspace.session.file.as_ref();
        workspace.last_export =
            file.and_then(|file| workspace.preferences.remember(&file.path).export.clone());
        (workspace.camera, workspace.notice, workspace.clock.seconds) = (None, None, 0.0);
        workspace.is_moving_in = false;
        workspace.other_cameras = OtherCameras::new(&workspace.session.document().scene);
    }

    pub(super) fn remember_file(&mut self) {
        if let Some(file) = &self.workspace.session.file {
            self.workspace.preferences.remember(&file.path).export.clone_from(&self.workspace.last_export);
        }
    }

    /// Saves to the document's own file, asking where if it has none, and first if someone else changed it.
    pub(super) fn save(&mut self, ctx: &Context, then: Option<Next>) {
        let Some(file) = self.workspace.session.file.clone() else { return self.browse(FileUse::Save(then)) };
        self.workspace.session.commit();
        let has_news = self.workspace.session.is_dirty() || self.workspace.camera.is_some();
        match file.is_unchanged() {
            Ok(true) if !has_news => self.after_saving(ctx, None, then),
            Ok(true) => self.write(ctx, file.path, then),
            Err(error) if error.kind() == ErrorKind::NotFound => self.write(ctx, file.path, then),
            _ => self.dialog = Some(Dialog::Conflict(then)),
        }
    }

    pub(super) fn write(&mut self, ctx: &Context, path: PathBuf, then: Option<Next>) {
        let (mut document, folder) =
            (Cow::Borrowed(&**self.workspace.session.document()), paths::folder_of(&path));
        if self.workspace.camera.is_some() {
            document.to_mut().scene.camera = self.workspace.camera;
        }
        if document.folder != folder {
            document.to_mut().move_to_folder(folder);
        }
        match write_openable(&document, &path, self.workspace.session.file.as_ref()) {
            Ok((text, backup)) => {
                self.workspace.session.mark_saved(OnDisk { path, text: text.into() });
                self.remember_file();
                self.after_saving(ctx, backup, then);
            }
            Err(error) => self.fail(
                "The graph was not saved",
                format!("{error}\n\nAny older file is untouched, and your work is still here."),
            ),
        }
    }

    fn after_saving(&mut self, ctx: &Context, backup: Option<Backup>, then: Option<Next>) {
        self.workspace.inform_of_write(format!("Saved {}", self.workspace.session.name()), backup.as_slice());
        if let Some(last) = self.workspace.last_export.clone().filter(|last| last.on_save) {
            self.export(last.target, &last.path);
        }
        then.into_iter().for_each(|next| self.go_on(ctx, next));
    }

    /// Takes in what someone else wrote to the document's file. It can be undone.
    pub(super) fn reload(&mut self) -> Result<(), FileError> {
        let session = &mut self.workspace.session;
        let Some(old) = &session.file else { return Ok(()) };
        let (mut document, file) = read(&old.path)?;
        layout::arrange(&mut document, layout::Mode::Unplaced);
        session.commit();
        session.edit(|open, _| *open = document);
        session.mark_saved(file);
        session.forget_missing();
        self.workspace.inform("The file changed on disk, and was read again.");
        Ok(())
    }

    pub(super) fn follow_files(&mut self) {
        let session = &mut self.workspace.session;
        let own = session.file.as_ref().map(|file| file.path.clone());
        let used =
            self.workspace.compiler.latest().into_iter().flat_map(|analysis| analysis.files.iter().cloned());
        let loader = &mut self.workspace.scene_loader;
        self.watch.follow(used.chain(loader.latest.sources.iter().cloned()).chain(own.clone()).collect());
        let changed = self.watch.changed();
        if loader.refresh(!changed.is_empty()) || changed.iter().any(|path| Some(path) != own.as_ref()) {
            session.recompile();
        }
        let differs =
            |file: &OnDisk| changed.contains(&file.path) && matches!(file.is_unchanged(), Ok(false));
        if session.file.as_ref().is_some_and(differs) {
            match session.is_dirty() {
                true => {
                    self.workspace.complain("The file changed on disk. Saving will ask before replacing it.")
                }
                false => self.reload().unwrap_or_else(|error| self.workspace.complain(error.to_string())),
            }
        }
    }

    /// Does what a file was picked for.
    pub(super) fn use_file(&mut self, ctx: &Context, file_use: FileUse, path: PathBuf) {
        let session = &mut self.workspace.session;
        let written = crate::graph::paths::written_path(&path, &session.document().folder);
        match file_use {
            FileUse::Open => self.ask_then(ctx, Next::Open(path)),
            FileUse::Save(then) => self.write(ctx, path, then),
            FileUse::Export(target) => self.export(target, &path),
            FileUse::Image(place, setting) => session.set_setting(&place, setting, written.into()),
            FileUse::Subgraph(at) => session.add_file_node("subgraph", "graph", &path, at),
            FileUse::Panorama => session.annotate().scene.sky.panorama = Some(written),
            FileUse::Model(model_use) => self.workspace.use_model(model_use, &path),
            FileUse::SaveSubgraph(name) => {
                let mut excerpt =
                    session.document().excerpt(session.document().graph_in(Some(&name)).clone());
                excerpt.move_to_folder(paths::folder_of(&path));
                match write_openable(&excerpt, &path, None) {
                    Ok((_, backup)) => {
                        let text = format!("Saved {}. Drop it on any graph to use it", path.display());
                        self.workspace.inform_of_write(text, backup.as_slice());
                    }
                    Err(error) => self.fail("The subgraph was not saved", error),
                }
            }
        }
    }

    /// A file dropped on the window: an image or a subgraph becomes a node, a graph is opened, and a model is asked about.
    pub(super) fn take_dropped(&mut self, ctx: &Context, path: &Path) -> Result<(), String> {
        let has =
            |document: &Document, kind: &str| document.graph.nodes.values().any(|node| node.kind == kind);
        let is_subgraph = || {
            read(path).is_ok_and(|(document, _)| has(&document, "graph_output") && !has(&document, "output"))
        };
        let mut at = self.canvas.cursor();
        while self.workspace.session.graph().nodes.values().any(|node| node.at == Some(at)) {
            at[0] += 200.0;
        }
        let file_use = match path {
            _ if is_panorama(path) => FileUse::Panorama,
            _ if paths::has_extension(path, texture::EXTENSIONS) => {
                self.workspace.session.add_file_node("texture", "image", path, at);
                return Ok(());
            }
            _ if paths::has_extension(path, MESHES) => {
                match &mut self.dialog {
                    Some(Dialog::Models(waiting)) => waiting.push(path.to_owned()),
                    dialog => *dialog = Some(Dialog::Models(vec![path.to_owned()])),
                }
                return Ok(());
            }
            _ if paths::has_extension(path, &["json"]) && is_subgraph() => FileUse::Subgraph(at),
            _ if paths::has_extension(path, &["json", "shader"]) => FileUse::Open,
            _ => {
                return Err(format!(
                    "{} is not a graph, a Shader Forge file, an image or a glTF file.",
                    path.display()
                ));
            }
        };
        self.use_file(ctx, file_use, path.to_owned());
        Ok(())
    }
}
