//! The `web` target: one page that shows the water in a small scene of its own.

mod frame;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value as Json, json};

use super::manifest::Manifest;
use super::output::{MARK, Output, Place};
use super::template::fill;
use super::{Export, sky, textures};
use crate::codegen::Core;
use crate::codegen::{FrameProgram, FrameWork, Shader, validate};
use crate::compile::{Geometry, Parameter};
use crate::graph::{FileError, SceneName};
use crate::ir::Input;
use crate::plan::host::Host;
use crate::scene::sky::atmosphere::{CLEAR_SKY_SIZE, clear_sky, fog_per_m};

const SCRIPTS: [&str; 6] = [
    include_str!("math.js"),
    include_str!("scenery.js"),
    include_str!("resources.js"),
    include_str!("renderer.js"),
    include_str!("controls.js"),
    include_str!("main.js"),
];
const SCENE_WGSL: &str = concat!(include_str!("../../../shaders/common.wgsl"), include_str!("scene.wgsl"));
const PICTURE_WGSL: &str =
    concat!(include_str!("../../../shaders/common.wgsl"), include_str!("picture.wgsl"));
/// What `ride.wgsl` declares.
const RIDE_NAMES: &[&str] = &["Rider", "riders", "ride", "ride_point"];

pub fn outputs(export: &Export, place: &Place) -> Result<Vec<Output>, FileError> {
    let compiled = &export.compiled;
    let core = Core::new(compiled, &compiled.program, &compiled.entries(), FrameWork::Host, RIDE_NAMES);
    let ride = (compiled.geometry == Geometry::Plane).then(|| ride_wgsl(&core.inputs[0]));
    let shader = Shader::new(compiled, core, FrameWork::Host, "");
    let wgsl = shader.wgsl.clone() + &ride.unwrap_or_default();
    validate(&wgsl).map_err(|cause| export.failure(cause))?;

    let manifest = Manifest::new(export, &shader.plan, &Place::NOWHERE);
    // The page cannot know what its visitors' browsers allow beyond that.
    manifest.past_limit().map_or(Ok(()), |cause| Err(export.failure(cause)))?;

    let mut images = serde_json::Map::new();
    for (binding, texture) in shader.plan.textures() {
        images.insert(binding.name.clone(), BASE64.encode(textures::embedded(export, texture)?).into());
    }
    let lines = |text: &str| text.lines().map(Json::from).collect::<Json>();
    let data = json!({
        "description": export.description,
        "images": images,
        "manifest": manifest,
        "parameters": compiled.parameters.iter().map(parameter).collect::<Json>(),
        "scene": scene(export),
        "shaders": {
            "picture": lines(PICTURE_WGSL),
            "scene": lines(&[Host::WGSL, SCENE_WGSL].concat()),
            "water": lines(&wgsl),
        },
    });
    // With no `<`, nothing in the data can end its element or open a comment.
    let data = format!("{data:#}").replace('<', "\\u003c");
    let script = frame::function(&FrameProgram::new(compiled, &shader.layout)) + "\n" + &SCRIPTS.join("\n");
    let title = export.title.replace('&', "&amp;").replace('<', "&lt;");
    let holes = [("mark", MARK), ("title", &title), ("data", &data), ("script", &script)];
    Ok(vec![place.main(fill(include_str!("page.html"), &holes))])
}

fn ride_wgsl(inputs: &[Input]) -> String {
    let argument = |&input: &Input| if input == Input::Footprint { "0.0" } else { "rest" };
    let arguments = inputs.iter().map(argument).collect::<Vec<_>>().join(", ");
    fill(include_str!("ride.wgsl"), &[("arguments", &arguments)])
}

fn parameter(parameter: &Parameter) -> Json {
    let Parameter { name, min, max, uniform, .. } = parameter;
    let value: &[f64] = &parameter.value;
    json!({ "name": name, "value": value, "control": parameter.control(), "min": min, "max": max, "uniform": uniform })
}

fn scene(export: &Export) -> Json {
    let scene = &export.scene;
    let name = match export.compiled.geometry {
        Geometry::Flat => SceneName::Flat,
        Geometry::Mesh => SceneName::Sphere,
        Geometry::Plane if scene.name.has_sea_level() => scene.name,
        Geometry::Plane => SceneName::default(),
    };
    let camera = scene.camera.filter(|_| name == scene.name).unwrap_or(name.default_camera());
    let floaters =
        scene.floaters.clone().filter(|_| name.has_sea_level()).unwrap_or_else(|| name.default_floaters());
    let (light, dome) = clear_sky(&scene.sky);
    json!({
        "name": name,
        "camera": camera,
        "floaters": floaters,
        "exposure": scene.sky.exposure_stops.exp2(),
        "clouds": scene.sky.clouds,
        "fog_per_m": fog_per_m(&scene.sky),
        "sun_direction": light.towards_light,
        "sun_color": light.light_color,
        "ambient_color": light.ambient_color,
        "cloud_color": light.cloud_light_color,
        "disc_color": light.disc_color,
        "disc_radius": if light.is_moon { 0.024 } else { 0.011 },
        "stars": light.stars,
        "dome": { "size": CLEAR_SKY_SIZE, "rgb9e5": BASE64.encode(sky::rgb9e5(dome)) },
    })
}
