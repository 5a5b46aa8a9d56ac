//! Finding textures in a Unity project, where each asset's `.meta` file holds its GUID.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::paths::{real_path, written_path};
use crate::texture::{Source, Texture, Wrap};

/// The search gives up after this many files and folders.
const MAX_ENTRIES: usize = 1_000_000;
const MAX_META_MIB: u64 = 8;
const READABLE: [&str; 4] = ["png", "jpg", "jpeg", "tga"];
/// These are looked for too, so that a note can say what to convert.
const UNREADABLE: [&str; 9] = ["psd", "tif", "tiff", "exr", "hdr", "bmp", "gif", "dds", "rendertexture"];

/// An image file, and how Unity was told to read it.
pub struct Image {
    /// Relative to the folder of the shader.
    pub path: String,
    pub is_color: bool,
    pub is_made_from_height: bool,
    pub wrap: &'static str,
    pub filter: &'static str,
}

/// By GUID: the image, or why it cannot be used.
pub type Images = FxHashMap<String, Result<Image, String>>;

fn meta_of(asset: &Path) -> PathBuf {
    asset.with_added_extension("meta")
}

/// The folders to search, and whether to go into theirs.
fn search_roots(folder: &Path) -> (Vec<PathBuf>, bool) {
    // A project's own `Assets` is the one that is not itself an asset.
    let is_top =
        |path: &&Path| (path.ends_with("Assets") || path.ends_with("Packages")) && !meta_of(path).exists();
    if let Some(top) = folder.ancestors().find(is_top) {
        return (["Packages", "Assets"].map(|name| top.with_file_name(name)).into(), true);
    }
    // A package or a part of a project reaches as far up as its folders have `.meta` files.
    let top = folder.ancestors().find(|path| !meta_of(path).exists()).unwrap_or(folder);
    (vec![top.to_owned()], top != folder)
}

pub fn find_images(shader: &Path, guids: &FxHashSet<&str>) -> Images {
    let mut images = Images::default();
    let folder = real_path(shader.parent().unwrap_or(shader));
    let (mut pending, is_project) = search_roots(&folder);
    let goes_deeper = is_project || meta_of(shader).exists();
    let mut entries_left = MAX_ENTRIES;
    while let Some(next) = pending.pop().filter(|_| images.len() < guids.len()) {
        let mut entries: Vec<_> =
            fs::read_dir(next).into_iter().flatten().flatten().take(entries_left).collect();
        entries_left -= entries.len();
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let path = entry.path();
            let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            // Links to folders are not followed, since they can form loops.
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.extend(goes_deeper.then_some(path));
            } else if READABLE.iter().chain(&UNREADABLE).any(|known| *known == extension)
                && path.is_file()
                && meta_of(&path).is_file()
                && let Ok(meta) = crate::files::read_text(&meta_of(&path), MAX_META_MIB)
                && let Some(guid) = value(&meta, "guid").filter(|guid| guids.contains(guid))
            {
                images.entry(guid.to_owned()).or_insert_with(|| describe(&path, &extension, &meta, &folder));
            }
        }
    }
    images
}

/// The first `key: value` of a `.meta` file.
fn value<'t>(meta: &'t str, key: &str) -> Option<&'t str> {
    meta.lines().find_map(|line| Some(line.trim().strip_prefix(key)?.strip_prefix(':')?.trim()))
}

fn describe(file: &Path, extension: &str, meta: &str, folder: &Path) -> Result<Image, String> {
    let path = written_path(file, folder);
    if !READABLE.contains(&extension) {
        return Err(format!("`{path}` is not a PNG, JPEG or TGA file"));
    }
    let texture =
        Texture { source: Source::File(file.to_owned()), srgb: false, wrap: Wrap::Repeat, smooth: true };
    texture.load().map_err(|error| format!("`{path}` cannot be read: {}", error.cause))?;
    let says = |key: &str, wanted: &str| value(meta, key) == Some(wanted);
    Ok(Image {
        path,
        is_color: !(says("sRGBTexture", "0") || says("linearTexture", "1") || says("textureType", "1")),
        is_made_from_height: says("convertToNormalMap", "1"),
        wrap: match value(meta, "wrapU").or(value(meta, "wrapMode")) {
            Some("1") => "clamp",
            Some("2" | "3") => "mirror",
            _ => "repeat",
        },
        filter: if says("filterMode", "0") { "nearest" } else { "smooth" },
    })
}
