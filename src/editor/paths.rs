//! The paths inside a document, which are relative to its folder.

use std::path::{Component, Path, PathBuf};

use crate::graph::Document;
use crate::nodes::{self, SettingKind};
use crate::texture::BUILTIN_PREFIX;

/// An absolute path with no `..` in it, and links followed where it exists.
pub fn absolute(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain = plain.canonicalize().unwrap_or(plain);
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

/// How a graph in `folder` writes `path`.
pub fn written(path: &Path, folder: &Path) -> String {
    let (path, folder) = (absolute(path), absolute(folder));
    let folder = folder.canonicalize().ok().filter(|_| !path.starts_with(&folder)).unwrap_or(folder);
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let relative: PathBuf =
        if shared == 0 { path } else { up.chain(path.components().skip(shared)).collect() };
    relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Replaces each path to an image, subgraph file, mesh or panorama with what `rewrite` makes of its file.
pub fn rewrite(document: &mut Document, rewrite: impl Fn(&Path) -> String) {
    let base = Document { folder: document.folder.clone(), ..Document::default() };
    let rewrite = |path: &mut String| {
        if !path.is_empty() && !path.starts_with(BUILTIN_PREFIX) {
            *path = rewrite(&base.resolve(path));
        }
    };
    let own_subgraphs: Vec<String> = document.subgraphs.keys().cloned().collect();
    document.scene.mesh.iter_mut().chain(&mut document.scene.sky.panorama).for_each(rewrite);
    for node in document.graphs_mut().flat_map(|graph| graph.nodes.values_mut()) {
        let settings = nodes::find(&node.kind).into_iter().flat_map(|node_type| &node_type.settings);
        let images = settings.filter(|setting| matches!(setting.kind, SettingKind::Image(_)));
        let links_file = node.subgraph().is_some_and(|name| !own_subgraphs.iter().any(|own| own == name));
        for name in images.map(|setting| setting.name).chain(links_file.then_some("graph")) {
            if let Some(serde_json::Value::String(path)) = node.settings.get_mut(name) {
                rewrite(path);
            }
        }
    }
}

/// Keeps a document's paths leading to the same files from another folder. Absolute ones become relative.
pub fn rebase(document: &mut Document, folder: &Path) {
    if absolute(&document.folder) != absolute(folder) {
        rewrite(document, |path| written(path, folder));
    }
    document.folder = folder.to_owned();
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}
