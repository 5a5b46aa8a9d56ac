//! The Unity project round a shader: its colour space, and its textures, each with a GUID in its `.meta` file.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::paths::{real_path, written_path};
use crate::texture::{EXTENSIONS, FORMAT_NAMES, Texture};

/// The search gives up after this many files and folders.
const MAX_ENTRIES: usize = 1_000_000;
const MAX_META_MIB: u64 = 8;
/// These are looked for too, so that a note can say what to convert.
const UNREADABLE: [&str; 2] = ["psd", "rendertexture"];
/// Values of `textureType`.
const NORMAL_MAP: &str = "1";
const SINGLE_CHANNEL: &str = "10";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
    MirrorOnce,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Alpha {
    #[default]
    Own,
    Opaque,
    FromGrey,
}

/// Where each channel comes from, by Unity's codes: 0 to 3 for RGBA, 4 to 7 for one minus those, 8 for 0, 9 for 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Swizzle(pub [u8; 4]);

impl Default for Swizzle {
    fn default() -> Self {
        Self([0, 1, 2, 3])
    }
}

/// How Unity reads a texture. The default takes no extra nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TextureSettings {
    pub is_normal_map: bool,
    /// Along U and V.
    pub wrap: [Wrap; 2],
    pub lacks_mips: bool,
    pub alpha: Alpha,
    pub swizzle: Swizzle,
    /// If Unity makes a normal map of its greys: how high white stands, in UV.
    pub bumpiness: Option<f64>,
    /// The node that takes the RGB of the texture node to the numbers that Unity would have.
    pub transfer: Option<&'static str>,
}

/// An image file, and how Unity was told to read it.
pub struct Image {
    /// Relative to the folder of the shader.
    pub path: String,
    /// Whether a project in linear colour space decodes it.
    pub is_srgb: bool,
    pub filter: &'static str,
    pub settings: TextureSettings,
}

/// By GUID: the image, or why it cannot be used.
type Images = FxHashMap<String, Result<Image, String>>;

/// A shader that is in no project is read as in one of linear light.
#[derive(Default)]
pub struct Project {
    pub is_gamma: bool,
    /// Why its colour space is not known, though it has settings.
    pub settings_fault: Option<String>,
    pub images: Images,
}

impl Project {
    pub fn around(shader: &Path, guids: &FxHashSet<&str>) -> Self {
        let folder = real_path(shader.parent().unwrap_or(shader));
        let mut settings = folder.ancestors().map(|top| top.join("ProjectSettings/ProjectSettings.asset"));
        let is_gamma = settings.find(|path| path.is_file()).map_or(Ok(false), |path| is_gamma(&path));
        let images = find_images(shader, &folder, guids);
        Self { is_gamma: is_gamma == Ok(true), settings_fault: is_gamma.err(), images }
    }
}

fn is_gamma(settings: &Path) -> Result<bool, String> {
    let text = crate::files::read_text(settings, MAX_META_MIB).unwrap_or_default();
    match value(&text, "m_ActiveColorSpace") {
        Some(code @ ("0" | "1")) => Ok(code == "0"),
        _ => Err("ProjectSettings.asset is binary or gives no colour space, so it is taken as linear; \
                  in Unity, set Asset Serialization to Force Text"
            .to_owned()),
    }
}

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

fn find_images(shader: &Path, folder: &Path, guids: &FxHashSet<&str>) -> Images {
    let mut images = Images::default();
    let (mut pending, is_project) = search_roots(folder);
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
            } else if EXTENSIONS.iter().chain(&UNREADABLE).any(|known| *known == extension)
                && path.is_file()
                && meta_of(&path).is_file()
                && let Ok(meta) = crate::files::read_text(&meta_of(&path), MAX_META_MIB)
                && let Some(guid) = value(&meta, "guid").filter(|guid| guids.contains(guid))
            {
                images.entry(guid.to_owned()).or_insert_with(|| describe(&path, &extension, &meta, folder));
            }
        }
    }
    images
}

/// The first `key: value` of one of Unity's YAML files.
fn value<'t>(meta: &'t str, key: &str) -> Option<&'t str> {
    meta.split(['\n', '\r']).find_map(|line| Some(line.trim().strip_prefix(key)?.strip_prefix(':')?.trim()))
}

fn describe(file: &Path, extension: &str, meta: &str, folder: &Path) -> Result<Image, String> {
    let path = written_path(file, folder);
    if !EXTENSIONS.contains(&extension) {
        return Err(format!("`{path}` is not a {FORMAT_NAMES} file"));
    }
    let loaded = Texture::file(file.to_owned(), false).load();
    loaded.map_err(|error| format!("`{path}` cannot be read: {}", error.cause))?;
    let says = |key: &str, wanted: &str| value(meta, key) == Some(wanted);
    let is_data = [NORMAL_MAP, SINGLE_CHANNEL].iter().any(|kind| says("textureType", kind));
    let holds_light = ["exr", "hdr"].contains(&extension);
    Ok(Image {
        path,
        is_srgb: !(says("sRGBTexture", "0") || says("linearTexture", "1") || is_data || holds_light),
        filter: if says("filterMode", "0") { "nearest" } else { "smooth" },
        settings: settings(meta),
    })
}

/// `wrapMode` and `grayScaleToAlpha` are how Unity 5 said it.
fn settings(meta: &str) -> TextureSettings {
    let wrap = ["wrapU", "wrapV"].map(|key| {
        match value(meta, key).or(value(meta, "wrapMode")).or(value(meta, "wrapU")) {
            Some("1") => Wrap::Clamp,
            Some("2") => Wrap::Mirror,
            Some("3") => Wrap::MirrorOnce,
            _ => Wrap::Repeat,
        }
    });
    let alpha = match (value(meta, "alphaUsage"), value(meta, "grayScaleToAlpha")) {
        (Some("0"), _) => Alpha::Opaque,
        (Some("2"), _) | (None, Some("1")) => Alpha::FromGrey,
        _ => Alpha::Own,
    };
    let codes = value(meta, "swizzle").and_then(|packed| packed.parse().ok()).map(u32::to_le_bytes);
    let [red, green, blue, opacity] = codes.unwrap_or(Swizzle::default().0);
    let swizzle = Swizzle(match value(meta, "textureType") {
        Some(SINGLE_CHANNEL) if value(meta, "singleChannelComponent") == Some("1") => [red, 8, 8, 9],
        Some(SINGLE_CHANNEL) => [8, 8, 8, opacity],
        Some(NORMAL_MAP) if value(meta, "flipGreenChannel") == Some("1") && green < 8 => {
            [red, green ^ 4, blue, opacity]
        }
        _ => [red, green, blue, opacity],
    });
    let is_from_height =
        value(meta, "convertToNormalMap") == Some("1") && value(meta, "textureType") != Some("0");
    let height_scale = value(meta, "heightScale")
        .and_then(|text| text.parse().ok())
        .filter(|scale| (0.0..=100.0).contains(scale));
    TextureSettings {
        wrap,
        alpha,
        swizzle,
        lacks_mips: value(meta, "enableMipMap") == Some("0"),
        bumpiness: is_from_height.then(|| height_scale.unwrap_or(0.25)),
        ..TextureSettings::default()
    }
}
