//! Every preset, and a graph of hostile names, through every compiler that we can run.

use std::path::{Path, PathBuf};
use std::process::Command;

use expect_test::expect_file;
use serde_json::{Value as Json, json};
use tideforge::codegen::validate;
use tideforge::compile::Geometry;
use tideforge::export::{Export, Request, Target};
use tideforge::graph::Document;
use tideforge::presets;

use super::{export, hostile_graph, read};
use crate::support::{both_nagas, graph, rustc, tint};

fn text(document: &Document, request: &Request) -> String {
    Export::new(document, request).and_then(|export| export.text()).unwrap_or_else(|error| panic!("{error}"))
}

fn graphs(folder: &Path) -> Vec<(&'static str, Document)> {
    let presets = presets::names().map(|name| (name, presets::load(name).unwrap()));
    let passes = Document::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hosts/passes.json")).unwrap();
    presets.chain([("hostile", hostile_graph(folder)), ("passes", passes)]).collect()
}

fn passes(program: &str, arguments: &[&str], files: &[&Path]) {
    let output = Command::new(program).args(arguments).args(files).output();
    let output = output.unwrap_or_else(|error| panic!("{program}: {error}; tests/run installs it"));
    let report = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{program} {files:?}:\n{report}");
}

fn glsl_stages(document: &Document, folder: &Path) -> Vec<PathBuf> {
    let is_stage = |path: &PathBuf| path.extension().is_some_and(|end| end == "vert" || end == "frag");
    export(document, Target::Glsl, folder).into_iter().filter(is_stage).collect()
}

/// Has DXC compile both stages, if `tests/dxc/run` has provided it.
fn check_hlsl(name: &str, document: &Document, folder: &Path) -> String {
    let (path, hlsl) = (folder.join(format!("{name}.hlsl")), text(document, &Target::Hlsl.into()));
    if let Ok(dxc) = std::env::var("TIDEFORGE_DXC") {
        std::fs::write(&path, &hlsl).unwrap();
        passes(&dxc, &["-T", "vs_6_0", "-E", "vertex_main"], &[&path]);
        passes(&dxc, &["-T", "ps_6_0", "-E", "fragment_main"], &[&path]);
    }
    hlsl
}

#[test]
fn hlsl_chooses_one_component_at_a_time() {
    let folder = tempfile::tempdir().unwrap();
    let shapes = graph(json!({
        "position": { "type": "position" },
        "p": { "type": "swizzle", "inputs": { "x": "position" }, "settings": { "pick": "xyzx" } },
        "shapes": { "type": "code", "inputs": { "p": "p" }, "settings": { "code": include_str!("shapes.wgsl") } },
        "out": { "type": "output", "inputs": { "color": "shapes" } },
    }));
    let hlsl = check_hlsl("shapes", &shapes, folder.path());
    // WGSL's `select(a, b, c)` gives `b` where `c` is true.
    let unnumbered = hlsl.replace(|letter: char| letter == '_' || letter.is_ascii_digit(), "");
    assert!(unnumbered.contains("return int((c.x ? b.x : a.x), (c.y ? b.y : a.y));"));
    // naga's own spellings of these hold `?:` on vectors.
    for spelling in
        ["naga_div(int4", "naga_div(uint4", "naga_mod(int4", "naga_mod(uint4", "naga_abs(int4", "xxxx ? "]
    {
        assert!(!hlsl.contains(spelling), "{spelling}");
    }
    for (name, document) in graphs(folder.path()) {
        assert!(!check_hlsl(name, &document, folder.path()).contains("select("), "{name}");
    }
}

#[test]
fn committed_exports_are_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let shaders = root.join("shaders/exported");
    for name in presets::names() {
        let wgsl = text(&presets::load(name).unwrap(), &Request::default());
        expect_file![shaders.join(format!("{name}.wgsl"))].assert_eq(&wgsl);
    }
    assert_eq!(shaders.read_dir().unwrap().count(), presets::names().count(), "a shader has no preset");
}

#[test]
fn wgsl_passes_tint_and_both_nagas_on_every_geometry() {
    let folder = tempfile::tempdir().unwrap();
    let mut shaders = Vec::new();
    for (name, document) in graphs(folder.path()) {
        for geometry in [Geometry::Plane, Geometry::Flat, Geometry::Mesh] {
            let wgsl = text(&document, &Request { geometry: Some(geometry), ..Request::default() });
            both_nagas(name, &wgsl);
            shaders.push((format!("{name}_{geometry:?}"), wgsl));
        }
    }
    tint(shaders);
}

/// Exports each graph to every shading language, and gives the files to the validators that run here.
#[cfg(feature = "render")]
pub fn assert_exports_validate(graphs: &[(String, Document)]) {
    let folder = tempfile::tempdir().unwrap();
    let (mut shaders, mut stages) = (Vec::new(), Vec::new());
    for (name, document) in graphs {
        let [wgsl, _] = [Target::Wgsl, Target::Msl].map(|target| text(document, &target.into()));
        check_hlsl(name, document, folder.path());
        both_nagas(name, &wgsl);
        shaders.push((name.clone(), wgsl));
        let [spirv, glsl] = ["spv", "gl"].map(|extension| folder.path().join(format!("{name}.{extension}")));
        export(document, Target::Spirv, &spirv);
        passes("spirv-val", &["--target-env", "vulkan1.0"], &[&spirv]);
        stages.extend(glsl_stages(document, &glsl));
    }
    passes("glslangValidator", &[], &stages.iter().map(|stage| stage.as_path()).collect::<Vec<_>>());
    tint(shaders);
}

#[test]
fn translations_pass_spirv_val_and_glslang() {
    let folder = tempfile::tempdir().unwrap();
    for (name, document) in graphs(folder.path()) {
        let written = |target: Target| {
            let path = folder.path().join(format!("{name}.{}", target.extension().unwrap_or("gl")));
            export(&document, target, &path);
            path
        };
        passes("spirv-val", &["--target-env", "vulkan1.0"], &[&written(Target::Spirv)]);
        let glsl = folder.path().join(format!("{name}.gl"));
        glsl_stages(&document, &glsl).iter().for_each(|stage| passes("glslangValidator", &[], &[stage]));
        passes("glslangValidator", &["-l"], &[&glsl.join("water.vert"), &glsl.join("water.frag")]);

        let hlsl = written(Target::Hlsl);
        let scratch = folder.path().join("scratch.spv");
        for (stage, entry) in [("vert", "vertex_main"), ("frag", "fragment_main")] {
            passes("glslangValidator", &["-D", "-V", "-S", stage, "-e", entry, "-o"], &[&scratch, &hlsl]);
        }
        assert!(!read(hlsl).contains("SamplerHeap"));

        // No Metal compiler runs here, so only see that a user's text stays inside its line of comment.
        let msl = read(written(Target::Msl));
        let (comments, code): (Vec<&str>, Vec<&str>) =
            msl.split(['\n', '\r']).partition(|line| line.starts_with("//"));
        assert!(comments.iter().all(|line| !line.ends_with('\\')));
        assert!(
            code.iter().all(|line| line.is_ascii() && !line.contains("*/") && !line.contains("</")),
            "{name}"
        );
        assert!(msl.contains(" vertex_main(") && msl.contains(" fragment_main("));
    }
}

#[test]
fn the_manifest_agrees_with_naga_s_own_layout() {
    let folder = tempfile::tempdir().unwrap();
    for (name, document) in graphs(folder.path()) {
        let path = folder.path().join(format!("{name}.wgsl"));
        export(&document, Target::Wgsl, &path);
        let manifest: Json = serde_json::from_str(&read(path.with_added_extension("manifest.json"))).unwrap();
        let (module, info) = validate(&read(&path)).unwrap();
        let bound: Vec<_> =
            module.global_variables.iter().filter(|(_, global)| global.binding.is_some()).collect();
        assert_eq!(bound.len(), manifest["bindings"].as_array().unwrap().len());
        for ((handle, global), listed) in bound.into_iter().zip(manifest["bindings"].as_array().unwrap()) {
            let place = global.binding.unwrap();
            assert_eq!(
                json!([place.group, place.binding, global.name]),
                json!([listed["group"], listed["binding"], listed["name"]])
            );
            assert!(
                (0..module.entry_points.len()).any(|entry| !info.get_entry_point(entry)[handle].is_empty()),
                "{name} declares {listed} for nothing"
            );
            if let naga::TypeInner::Struct { members, span } = &module.types[global.ty].inner {
                assert_eq!(listed["size_bytes"], span.next_multiple_of(16));
                let fields = listed["fields"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|field| json!([field["name"], field["offset_bytes"]]));
                assert!(
                    fields.eq(members.iter().map(|member| json!([member.name, member.offset]))),
                    "{name}"
                );
            }
        }
    }
}

/// The exported frame code and padding must give the bytes that the preview uploads.
#[test]
fn rust_uniforms_compile_cleanly_and_hold_the_preview_s_bytes() {
    use tideforge::codegen::{FrameProgram, FrameWork};
    use tideforge::compile::{Options, compile};
    const SECONDS: f64 = 604_800.25;
    let folder = tempfile::tempdir().unwrap();
    let mut documents = graphs(folder.path());
    documents.push(("still", graph(json!({ "out": { "type": "output" } }))));
    let (mut main, mut body, mut expected) = (String::new(), String::new(), Vec::new());
    for (name, document) in documents {
        let source = text(&document, &Request::from(Target::Rust));
        std::fs::write(folder.path().join(format!("{name}.rs")), source).unwrap();
        main += &format!("mod {name};\n");
        body += &format!(
            "println!(\"{{:?}}\", {name}::gpu::Frame::new(&Default::default(), {SECONDS:?}).to_bytes());\n"
        );
        let compiled =
            compile(&document, &Options { geometry: document.scene.name.geometry(), ..Options::default() })
                .unwrap();
        let layout = compiled.shader(FrameWork::Host).layout;
        expected.push((name, FrameProgram::new(&compiled, &layout).bytes(&compiled.parameters, SECONDS)));
    }
    body += "let mut host = still::gpu::Host::default(); host.set_time(604800.25); println!(\"{:?}\", &host.to_bytes()[332..352]);";
    expected.push((
        "host",
        [0.25_f32.to_bits(), 0xbef5_c28f, 0x3f4c_cccd, 0x3eb8_51ec, 604_800].map(u32::to_le_bytes).concat(),
    ));
    std::fs::write(folder.path().join("main.rs"), format!("{main}fn main() {{\n{body}}}\n")).unwrap();
    let output = Command::new(rustc(&folder.path().join("main.rs"), &["glam"])).output().unwrap();
    let found = String::from_utf8(output.stdout).unwrap();
    assert_eq!(found.lines().count(), expected.len());
    for (line, (name, bytes)) in found.lines().zip(expected) {
        assert_eq!(serde_json::from_str::<Vec<u8>>(line).unwrap(), bytes, "{name}");
    }
}
