//! The file chooser. It is drawn by egui, so it needs no desktop portal.

use std::path::Path;
use std::sync::Arc;

use eframe::egui::{Align2, Context, Vec2};
use egui_file_dialog::FileDialog;

use super::Editor;
use super::dialogs::Dialog;
use crate::codegen::identifier;
use crate::editor::storage::paths;
use crate::editor::workspace::command::{FileUse, ModelUse};
use crate::export::is_exported_folder;
use crate::texture;

pub const MESHES: &[&str] = &["gltf", "glb"];

impl FileUse {
    /// The extension of the file that is to be written, if one is.
    fn written_extension(&self) -> Option<&'static str> {
        match self {
            Self::Save(_) | Self::SaveSubgraph(_) => Some("json"),
            Self::Export(target) => target.extension(),
            _ => None,
        }
    }

    /// The chooser's title, and the extensions that it lists.
    fn wording(&self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Open => ("Open a graph or a Shader Forge file", &["json", "shader"]),
            Self::Save(_) => ("Save the graph", &[]),
            Self::SaveSubgraph(_) => ("Save the subgraph", &[]),
            Self::Export(target) if target.extension().is_none() => ("Choose where the folder goes", &[]),
            Self::Export(_) => ("Export", &[]),
            Self::Image(..) => ("Choose an image", texture::EXTENSIONS),
            Self::Subgraph(_) => ("Choose a subgraph", &["json"]),
            Self::Panorama => ("Choose a panorama", texture::EXTENSIONS),
            Self::Model(ModelUse::Scenery) => ("Choose a glTF file as land and bed", MESHES),
            Self::Model(ModelUse::Water) => ("Choose a glTF mesh for the water", MESHES),
            Self::Model(ModelUse::Floater) => ("Choose a glTF file to float", MESHES),
        }
    }
}

/// Whether a folder is neither empty nor an earlier export.
fn holds_other_work(folder: &Path) -> bool {
    folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) && !is_exported_folder(folder)
}

impl Editor {
    pub(super) fn browse(&mut self, file_use: FileUse) {
        let workspace = &self.workspace;
        let exported = workspace.last_export.as_ref().filter(|_| matches!(file_use, FileUse::Export(_)));
        let known = (exported.map(|last| &last.path))
            .or(workspace.session.file.as_ref().map(|file| &file.path))
            .or(workspace.preferences.recent.first().map(|recent| &recent.path));
        let folder = known.map(|path| paths::folder_of(path)).filter(|folder| folder.is_dir());
        let (title, listed) = file_use.wording();
        let mut chooser = FileDialog::new()
            .title(title)
            .id("file chooser")
            .initial_directory(paths::absolute(folder.unwrap_or(&workspace.session.document().folder)))
            .default_size([760.0, 440.0])
            .anchor(Align2::CENTER_CENTER, Vec2::ZERO);
        if !listed.is_empty() {
            let (name, filter) = (listed.join(", "), move |path: &Path| paths::has_extension(path, listed));
            chooser = chooser.add_file_filter(&name, Arc::new(filter)).default_file_filter(&name);
        }
        let mut stem_length = None;
        match (file_use.written_extension(), &file_use) {
            (Some(extension), _) => {
                let stem = if let FileUse::SaveSubgraph(name) = &file_use {
                    name.clone()
                } else {
                    workspace.session.name()
                };
                chooser = chooser.default_file_name(&format!("{stem}.{extension}"));
                chooser.save_file();
                stem_length = Some(stem.chars().count());
            }
            (None, FileUse::Export(_)) => chooser.select_directory(),
            (None, _) => chooser.select_file(),
        }
        self.dialog = Some(Dialog::Browse(Box::new(chooser), file_use, stem_length));
    }

    pub(super) fn take_choice(&mut self, ctx: &Context, file_use: FileUse, path: &Path) {
        let mut path = paths::absolute(path);
        if matches!(file_use, FileUse::Export(target) if target.extension().is_none())
            && holds_other_work(&path)
        {
            path.push(identifier(&self.workspace.session.name()));
        }
        // The chooser has asked about replacing the name as typed, but not about this one.
        let is_export = matches!(file_use, FileUse::Export(_));
        let is_missing = |own: &&str| {
            if is_export { path.extension().is_none() } else { !paths::has_extension(&path, &[own]) }
        };
        let is_extended =
            file_use.written_extension().filter(is_missing).is_some_and(|own| path.add_extension(own));
        match is_extended && path.exists() {
            true => self.dialog = Some(Dialog::Replace(path, file_use)),
            false => self.use_file(ctx, file_use, path),
        }
    }
}
