//! The `web` target: one page that shows the water in the preview's own scene.
//!
//! The scene and the plan go in as data, beside the preview's shaders and the modules of `runtime/` that run them.

mod asset;
mod frame;
mod packed;
mod scene;
mod shaders;
mod textures;
#[cfg(feature = "floaters")]
mod tracks;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value as Json, json};

use super::Export;
use super::manifest::Manifest;
use super::output::{MARK, Output, Place};
use crate::compile::Parameter;
use crate::graph::FileError;

macro_rules! modules {
    ($($name:ident)*) => {
        [$((concat!("#", stringify!($name)), include_str!(concat!("runtime/", stringify!($name), ".js")))),*]
    };
}

/// Each with the name that the others import it by.
const MODULES: [(&str, &str); 14] =
    modules!(afloat asset controls gpu main math opaque post program renderer sky tracks view water);
const BODY: &str = include_str!("page.html");

pub fn outputs(export: &Export, place: &Place) -> Result<Vec<Output>, FileError> {
    let compiled = &export.compiled;
    let shader = shaders::water(compiled);
    let manifest = Manifest::new(export, &shader.plan, &Place::NOWHERE);
    // The page cannot know what its visitors' browsers allow beyond that.
    manifest.past_limit().map_or(Ok(()), |cause| Err(export.failure(cause)))?;

    let data = json!({
        "description": export.description,
        "manifest": manifest,
        "parameters": compiled.parameters.iter().map(parameter).collect::<Json>(),
        "images": textures::of_graph(export, &shader.plan),
        "shaders": shaders::all(&shader.wgsl).map_err(|cause| export.failure(cause))?,
        "scene": scene::data(export, &shader.plan)?,
    });
    // With no `<`, nothing in the data can end its element or open a comment.
    let data = data.to_string().replace('<', "\\u003c");
    let address = |source: &str| format!("data:text/javascript;base64,{}", BASE64.encode(source));
    let imports: Json = MODULES.into_iter().map(|(name, source)| (name, address(source))).collect();
    let frame_uniform = frame::function(compiled, &shader.layout);
    let title = export.title.replace('&', "&amp;").replace('<', "&lt;");
    Ok(vec![place.main(format!(
        r##"<!doctype html>
<!-- {MARK}: change the graph and export again, rather than editing this. -->
<html lang="en">
<meta charset="utf-8">
<title>{title}</title>
{BODY}<script id="data" type="application/json">{data}</script>
<script type="importmap">{{"imports": {imports:#}}}</script>
<script type="module">
import {{ start }} from "#main";

{frame_uniform}
start(frameUniform);
</script>
"##
    ))])
}

fn parameter(parameter: &Parameter) -> Json {
    let Parameter { name, min, max, uniform, .. } = parameter;
    let value: &[f64] = &parameter.value;
    json!({ "name": name, "value": value, "control": parameter.control(), "min": min, "max": max, "uniform": uniform })
}
