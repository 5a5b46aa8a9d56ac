//! What the Unity project round a shader decides: its colour space, and how its textures are read.

use std::fs;

use tideforge::import::{Imported, shader_forge};

use super::{notes, shader};
use crate::pixel::{AMBIENT, Pixel, SHADOW, SUN, SUN_COLOR, live};
use crate::support::{assert_close, wgsl};

const GAMMA: &str = "PlayerSettings:\r\n  m_ActiveColorSpace: 0\r\n";
const LINEAR: &str = "PlayerSettings:\n  m_ActiveColorSpace: 1\n";
const UNLIT: &str = "limd:0,ufog:False";

fn encoded(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

fn decoded(srgb: f64) -> f64 {
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

/// Imports a shader from a project that has one image, of the GUID `ab`, with these import settings.
fn import_in(settings: &str, meta: &str, pass: &str, nodes: &[&str]) -> Imported {
    let root = tempfile::tempdir().unwrap();
    let at = |path: &str| root.path().join(path);
    ["Assets/Water", "ProjectSettings"].iter().for_each(|name| fs::create_dir_all(at(name)).unwrap());
    fs::write(at("ProjectSettings/ProjectSettings.asset"), settings).unwrap();
    image::RgbaImage::new(2, 2).save(at("Assets/a.png")).unwrap();
    fs::write(
        at("Assets/a.png.meta"),
        format!("guid: ab\nTextureImporter:\n  {}\n", meta.replace(", ", "\n  ")),
    )
    .unwrap();
    fs::write(at("Assets/Water/a.shader"), shader("1.38", pass, nodes)).unwrap();
    let imported = shader_forge(at("Assets/Water/a.shader")).unwrap();
    wgsl(&imported.document);
    imported
}

/// The light that it gives.
fn light(imported: &Imported) -> Vec<f64> {
    let compiled = live(&imported.document);
    let wire = imported.document.graph.nodes["out"].wires().next().unwrap();
    Pixel::default().output(&compiled, &wire.node, wire.port.as_deref().unwrap_or(""))
}

#[test]
fn a_gamma_project_computes_on_srgb_numbers() {
    let sum = |settings: &str, color: &str| {
        let nodes = [
            "Final,id:0|emission-1-OUT",
            "Add,id:1|A-2-OUT,B-3-RGB",
            "Vector3,id:2,v1:0,v2:0.3,v3:0.6",
            color,
        ];
        light(&import_in(settings, "", UNLIT, &nodes))
    };
    for color in
        ["", ",c4:0.5", ",taghdr:True"].map(|more| format!("Color,id:3,ptlb:C,c1:0.5,c2:0.25,c3:0{more}"))
    {
        assert_close(&sum(GAMMA, &color), &[0.5, 0.55, 0.6].map(decoded), 1e-9);
    }
    let bright = sum(GAMMA, "Color,id:3,ptlb:C,c1:0,c2:22,c3:2,taghdr:True");
    assert_close(&bright, &[0.0, 22.3, 2.6].map(decoded), 1e-4);
    let plain = "Color,id:3,ptlb:C,c1:0.5,c2:0.25,c3:0";
    assert_close(&sum(LINEAR, plain), &[decoded(0.5), decoded(0.25) + 0.3, 0.6], 1e-9);

    let unread = import_in("\0\0binary", "", UNLIT, &["Final,id:0"]);
    assert!(notes(&unread).contains("ProjectSettings.asset is binary"));
}

#[test]
fn a_gamma_project_lights_with_srgb_numbers_and_gives_the_scene_back_unchanged() {
    let matte = ["Final,id:0|diff-1-OUT", "Vector3,id:1,v1:0.2,v2:0.4,v3:0.6"];
    let lit = |i: usize| [0.2, 0.4, 0.6][i] * (encoded(SUN_COLOR[i]) * SUN.y * SHADOW + encoded(AMBIENT[i]));
    assert_close(
        &light(&import_in(GAMMA, "", "limd:1,ufog:False", &matte)),
        &[0, 1, 2].map(lit).map(decoded),
        1e-9,
    );
    for source in ["SceneColor", "LightColor", "AmbientLight", "FogColor", "Cubemap", "Tex2d,ptlb:Water"] {
        let nodes = ["Final,id:0|emission-1-RGB", &format!("{source},id:1")];
        let [gamma, linear] = [GAMMA, LINEAR].map(|settings| light(&import_in(settings, "", UNLIT, &nodes)));
        assert_close(&gamma, &linear, 1e-9);
    }
    for pass in ["limd:1", "limd:2", "limd:3,spmd:0", "limd:3,spmd:1"] {
        let shiny = ["Final,id:0|diff-1-OUT,spec-1-OUT,refract-1-OUT", matte[1]];
        assert!(light(&import_in(GAMMA, "", pass, &shiny)).iter().all(|channel| channel.is_finite()));
    }
}

/// The test's pictures show the UV that they were read at, with V running down, then 0.75, then the mip level or 1.
#[test]
fn import_settings_decide_a_texture_s_wrap_channels_and_mips() {
    let read = |meta: &str, [u, v]: [f64; 2], expected: [f64; 4]| {
        let uv = format!("Vector2,id:2,v1:{u},v2:{v}");
        for texture in ["Tex2d,id:1,tex:ab|UVIN-2-OUT", "Tex2d,id:1|UVIN-2-OUT,TEX-4-OUT"] {
            let nodes = [
                "Final,id:0|emission-5-OUT",
                "Append,id:5,varname:probe|A-1-RGB,B-1-A",
                texture,
                &uv,
                "Tex2dAsset,id:3,tex:ab",
                "Relay,id:4|IN-3-TEX",
            ];
            let imported = import_in(LINEAR, meta, UNLIT, &nodes);
            println!("{meta}, {texture}");
            assert_close(&Pixel::default().output(&live(&imported.document), "probe", ""), &expected, 1e-9);
        }
    };
    read("wrapU: 0, wrapV: 1", [2.25, 3.0], [0.25, -2.0, 0.75, 1.0]);
    read("wrapU: 1, wrapV: -1", [2.25, -0.25], [2.25, 0.25, 0.75, 1.0]);
    read("wrapU: 2, wrapV: 3", [-1.25, -0.125], [0.75, 0.875, 0.75, 1.0]);
    read("wrapMode: 3", [-0.25, -0.125], [0.25, 0.875, 0.75, 1.0]);

    let data = |meta: &str, expected| read(&format!("sRGBTexture: 0, {meta}"), [0.25, 0.5], expected);
    data("enableMipMap: 0", [0.25, 0.5, 0.75, 0.0]);
    data("enableMipMap: 0, alphaUsage: 0", [0.25, 0.5, 0.75, 1.0]);
    data("alphaUsage: 2", [0.25, 0.5, 0.75, 0.5]);
    data("grayScaleToAlpha: 1", [0.25, 0.5, 0.75, 0.5]);
    data("grayScaleToAlpha: 1, alphaUsage: 1, swizzle: 50462976", [0.25, 0.5, 0.75, 1.0]);
    data(&format!("swizzle: {}", u32::from_le_bytes([2, 9, 8, 4])), [0.75, 1.0, 0.0, 0.75]);
    data("textureType: 10, singleChannelComponent: 1", [0.25, 0.0, 0.0, 1.0]);
    read("textureType: 1, flipGreenChannel: 1", [0.25, 0.125], [0.25, 0.125, 0.75, 1.0]);
    // The grey rises by a third along U, and falls by a third along Unity's V.
    let [x, y, z] = (glam::dvec3(-0.1, 0.1, 1.0).normalize() * 0.5 + 0.5).to_array();
    read("textureType: 1, convertToNormalMap: 1, heightScale: 0.3", [0.25, 0.5], [x, y, z, 1.0]);
    read("alphaUsage: 2", [0.25, 0.5], [decoded(0.25), decoded(0.5), decoded(0.75), 0.5]);
}

#[test]
fn only_a_linear_project_decodes_a_picture() {
    for (settings, content) in [(GAMMA, "data"), (LINEAR, "color")] {
        let nodes = ["Final,id:0|emission-1-RGB", "Tex2d,id:1,ptlb:T,tex:ab"];
        let document = import_in(settings, "wrapU: 0, wrapV: 1", UNLIT, &nodes).document;
        assert_eq!(
            ["content", "wrap"].map(|key| document.graph.nodes["T"].text(key).unwrap()),
            [content, "clamp"]
        );
    }
}
