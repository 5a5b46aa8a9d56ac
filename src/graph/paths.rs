//! The paths in a document, which are relative to its folder.

use std::path::{Component, Path, PathBuf};

use super::document::{Document, Graph};
use super::scene::Scene;
use crate::files;
use crate::texture::BUILTIN_PREFIX;

/// An absolute path with no links or `..`, as far as the file exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let resolved = |known: &Path| Some(known.canonicalize().ok()?.join(absolute.strip_prefix(known).ok()?));
    files::plain(&absolute.ancestors().find_map(resolved).unwrap_or(absolute))
}

/// How a document in `folder` writes the path of `file`.
pub(crate) fn written_path(file: &Path, folder: &Path) -> String {
    let (file, folder) = (real_path(file), real_path(folder));
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        // On another drive.
        return file.to_string_lossy().replace('\\', "/");
    }
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let steps = up.chain(file.components().skip(shared)).map(|step| step.as_os_str().to_string_lossy());
    steps.collect::<Vec<_>>().join("/")
}

impl Scene {
    /// Every path that it holds, as written.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let hulls = self.floaters.iter().flatten().filter_map(|floater| floater.shape.file());
        [&self.scenery, &self.mesh, &self.sky.panorama].into_iter().flatten().map(String::as_str).chain(hulls)
    }

    fn paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let hulls = self.floaters.iter_mut().flatten().filter_map(|floater| floater.shape.file_mut());
        [&mut self.scenery, &mut self.mesh, &mut self.sky.panorama].into_iter().flatten().chain(hulls)
    }
}

impl Document {
    /// Changes [`Self::folder`], and rewrites relative paths so that they still lead to the same files.
    pub fn move_to_folder(&mut self, folder: &Path) {
        if real_path(&self.folder) != real_path(folder) {
            self.rewrite_paths(|written, file| match Path::new(written).is_relative() {
                true => written_path(file, folder),
                false => written.to_owned(),
            });
        }
        self.folder = folder.to_owned();
    }

    /// Every file that this document names: its images, linked subgraphs and those of its scene.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let settings = self.graphs().flat_map(|graph| graph.nodes.values()).flat_map(|node| &node.settings);
        let on_nodes =
            settings.filter_map(|(name, value)| value.as_str().filter(|text| self.is_path(name, text)));
        on_nodes.chain(self.scene.paths()).map(|written| self.resolve(written)).collect()
    }

    /// Whether the text of a node's setting is the path of a file.
    pub(crate) fn is_path(&self, setting: &str, text: &str) -> bool {
        match setting {
            "image" => !text.starts_with(BUILTIN_PREFIX),
            "graph" => text.to_lowercase().ends_with(".json") && !self.subgraphs.contains_key(text),
            _ => false,
        }
    }

    /// Replaces every path, given how it is written and where it leads.
    pub(crate) fn rewrite_paths(&mut self, new_path: impl Fn(&str, &Path) -> String) {
        let subgraphs = self.subgraphs.keys().map(|name| (name.clone(), Graph::default())).collect();
        let before = Self { folder: self.folder.clone(), subgraphs, ..Self::default() };
        let rewrite = |written: &mut String| {
            if !written.is_empty() {
                *written = new_path(written, &before.resolve(written));
            }
        };
        self.scene.paths_mut().for_each(rewrite);
        let nodes = self.graphs_mut().flat_map(|graph| graph.nodes.values_mut());
        for (setting, value) in nodes.flat_map(|node| &mut node.settings) {
            if let serde_json::Value::String(text) = value
                && before.is_path(setting, text)
            {
                rewrite(text);
            }
        }
    }
}
