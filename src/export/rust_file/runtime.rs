//! The file beside a `rust` export that adds [`crate::plan`] and the runtime in `src/gpu` to it.

use super::source::{AS_SHIPPED, inlined, module};
use crate::export::output::{Place, file_name};
use crate::plan::Plan;

pub const NAME: &str = "runtime.rs";

/// A folder of `src` as one text.
macro_rules! folder {
    ($folder:literal: $($name:literal),+ $(; $other:expr)?) => {
        inlined(
            include_str!(concat!("../../", $folder, "/mod.rs")),
            &[$(($name, include_str!(concat!("../../", $folder, "/", $name, ".rs")))),+ $(, $other)?],
        )
    };
}

/// `None` if the export is not going to files.
pub fn source(plan: &Plan, place: &Place) -> Option<String> {
    let (main, manifest) = (file_name(place.path?), file_name(&place.manifest()?));
    let files = plan.textures().filter_map(|(_, texture)| texture.file.as_ref());
    let files: String = files.map(|name| format!("    ({name:?}, include_bytes!({name:?})),\n")).collect();
    let runtime = [
        folder!("gpu": "error", "files", "grid", "layout", "pipelines", "resources", "uniforms", "water";
            ("version", include_str!("../../gpu/version/wgpu_31.rs"))),
        format!(
            "const MANIFEST: &str = include_str!({manifest:?});\nconst FILES: &[(&str, &[u8])] = &[\n{files}];\n"
        ),
        module("mod load", include_str!("shipped/load.rs")) + "pub use load::load;",
    ];
    let modules = [
        module("pub mod runtime", &runtime.join("\n")),
        module("pub mod plan", &folder!("plan": "host", "passes", "resources", "schedule")),
        module("mod texture", "pub(super) use super::gpu::mips;"),
    ];
    Some(
        format!("#[rustfmt::skip]\ninclude!({main:?});\n")
            + &modules.map(|text| format!("\n{AS_SHIPPED}{text}")).concat(),
    )
}
