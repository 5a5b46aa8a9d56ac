//! Files as they are found in the wild, the canvas that they become, and the command.

use std::fs;
use std::path::Path;

use base64::Engine;
use tideforge::graph::{Document, SceneName};
use tideforge::import::{MAX_NODES, shader_forge, shader_forge_text};
use tideforge::layout::Types;
use tideforge::layout::card::Card;

use super::{import, notes, shader};
use crate::support::{compiled, tideforge, tint, wgsl};

pub const POND: &str = include_str!("fixtures/pond.shader");
const RIPPLES_GUID: &str = "0123456789abcdef0123456789abcdef";

fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn refusal(text: &str) -> String {
    shader_forge_text(text, "bad.shader").unwrap_err().to_string()
}

#[test]
fn the_same_graph_comes_of_every_way_to_save_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pond.shader");
    let converted = |bytes: &[u8]| {
        write(&path, bytes);
        shader_forge(&path).unwrap().document.to_json()
    };
    let with_commas = POND.replace(":0.", ":0,").replace(":-0.", ":-0,").replace(":6.5", ":6,5");
    let utf16: Vec<u8> = format!("\u{feff}{POND}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = converted(POND.as_bytes());
    for variant in [
        with_commas.into_bytes(),
        POND.replace('\n', "\r\n").into_bytes(),
        POND.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{POND}").into_bytes(),
        format!("// Upgrade NOTE: replaced '_Object2World'; see \"Shader\" notes\n\n{POND}").into_bytes(),
        POND.replace("/*SF_DATA", "// /*SF_DATA").into_bytes(),
        POND.replace("v1:0.025", "v1:2,5E-02,new_key:7").into_bytes(),
        [POND.as_bytes(), b"// \xb2\xe2\xca\xd4 in GBK\n"].concat(),
        utf16,
    ] {
        assert_eq!(converted(&variant), expected);
    }
}

#[test]
fn refusals_name_the_file_and_the_cause() {
    let with = |nodes: &[&str]| refusal(&shader("1.38", "", nodes));
    assert!(refusal("Shader \"Plain\" {}").starts_with("bad.shader: it holds no Shader Forge graph"));
    assert!(refusal(&POND[..700]).contains("cut short"));
    assert!(
        refusal(&shader("0.09", "", &["Final,id:0|8-1-0", "Pi,id:1"]))
            .contains("early alpha of Shader Forge (0.09)")
    );
    assert!(with(&["Pi,id:1"]).contains("one Main node, and has 0"));
    assert!(with(&["Final,id:0", "Pi,id:0"]).contains("two nodes have the id 0"));
    assert!(
        with(&["Final,id:0", "Sin,id:1|IN-2-OUT", "Cos,id:2|IN-1-OUT"])
            .contains("node 1 (Sin): it feeds itself")
    );
    assert!(
        with(&["Final,id:0", "Vector1,id:1,v1:NaN"])
            .contains("node 1 (Vector1): `v1` must be a finite number")
    );
    assert!(with(&["Final,id:0|diff"]).contains("`diff` is not a link"));
    assert!(with(&[&format!("Color,id:1,ptlb:{}", "a".repeat(2001))]).contains("limit of 2000 bytes"));
    assert!(with(&vec!["Pi,id:1"; MAX_NODES + 1]).contains("limit of 10000 nodes"));
}

#[test]
fn a_chain_as_long_as_the_limit_imports() {
    let mut nodes = vec!["Final,id:0|emission-1-OUT".to_owned()];
    nodes.extend((1..MAX_NODES).map(|id| format!("Sin,id:{id},varname:same|IN-{}-OUT", id + 1)));
    let imported = import(&shader("1.38", "limd:0,ufog:False", &nodes));
    assert_eq!(imported.document.graph.nodes.len(), MAX_NODES);
    assert!(notes(&imported).contains("linked to node 10000, which is missing"));
}

#[test]
fn the_canvas_flows_rightwards_with_nothing_overlapping_or_lost() {
    let mirrored = POND.replace("ver:1.38", "ver:0.36").replace(",x:", ",x:-");
    for text in [POND, &mirrored] {
        let document = import(text).document;
        let (nodes, mut types) = (&document.graph.nodes, Types::new(&document));
        let boxes: std::collections::BTreeMap<&str, _> = nodes
            .iter()
            .map(|(id, node)| {
                let (at, size) = (node.at.unwrap(), Card::of(&types.of(node)).size);
                (id.as_str(), [0, 1].map(|axis| at[axis]..at[axis] + f64::from(size[axis])))
            })
            .collect();
        for (id, own) in &boxes {
            for (other_id, other) in boxes.iter().filter(|(other_id, _)| *other_id != id) {
                assert!(
                    (0..2).any(|i| own[i].end <= other[i].start || other[i].end <= own[i].start),
                    "{id} is on {other_id}"
                );
            }
            assert!(
                nodes[*id].wires().all(|wire| boxes[&*wire.node][0].end < own[0].start),
                "a wire into {id} runs back"
            );
        }
        assert!(
            boxes["Shallow"][1].start < boxes["Deep"][1].start
                && boxes["Deep"][1].start < boxes["Wave Height"][1].start
        );
        assert!(boxes["time_21"][0].start < boxes["Shallow"][0].start);
        assert_eq!(nodes["lerp_2"].comment, "Türkis near the shore 水");
        assert_eq!(nodes["cos_22"].comment, "Not wired yet");
        assert_eq!(Document::parse(&document.to_json(), "saved").unwrap().to_json(), document.to_json());
    }
}

#[test]
fn water_opens_on_water_and_the_rest_on_a_sphere() {
    assert_eq!(import(POND).document.scene.name, SceneName::Shore);
    assert_eq!(import(&shader("1.38", "", &["Final,id:0"])).document.scene.name, SceneName::Sphere);
}

#[test]
fn the_camera_stands_back_from_waves_that_would_drown_it() {
    assert_eq!(import(POND).document.scene.camera, None);
    let scene = import(&POND.replace("cur:0.15", "cur:9")).document.scene;
    let camera = scene.camera.unwrap();
    assert!(scene.check().is_ok() && camera.backward().y * camera.distance_m > 9.0);
}

#[test]
fn stand_ins_suit_what_the_texture_is_for() {
    let nodes = |texture: &str| {
        let texture = format!("Tex2d,id:1,{texture}");
        let text = shader(
            "1.38",
            "",
            &["Final,id:0|emission-1-RGB", &texture, "Panner,id:2", "ScreenPos,id:3", "Fresnel,id:4"],
        );
        let document = import(&text).document;
        wgsl(&document);
        document.graph.nodes
    };
    for (texture, image) in [
        ("ptlb:T,ntxv:2", "black"),
        ("ptlb:T,ntxv:3,isnm:True", "flat_normal"),
        ("ptlb:T,isnm:True|UVIN-2-UVOUT", "ripple_normal"),
        ("ptlb:T,tex:abc", "toon_noise"),
        ("ptlb:Shore Foam", "foam"),
        ("ptlb:Light Ramp", "ramp"),
        ("ptlb:Foam Mask", "spots"),
        ("ptlb:T,tex:abc|UVIN-4-OUT", "ramp"),
    ] {
        let image = format!("builtin:{image}");
        assert!(nodes(texture).values().any(|node| node.text("image") == Some(&image)), "{texture}");
    }
    assert_eq!(nodes("ptlb:ReflectionTex|UVIN-3-UVOUT")["ReflectionTex"].kind, "planar_reflection");
}

#[test]
fn hlsl_is_kept_as_text_and_stays_text() {
    let hlsl = "float3 c = tint; */ }\rfn oops() {\u{2028}@fragment\nreturn c * 2;";
    let utf16: Vec<u8> = hlsl.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let code = base64::engine::general_purpose::STANDARD.encode(utf16);
    let imported = import(&shader(
        "1.38",
        "limd:0",
        &[
            "Final,id:0|emission-1-OUT,alpha-4-ODD",
            &format!(
                "Code,id:1,code:{code},output:2,fname:fn (,input:12,input:6,input_1_label:map,input_2_label:let|A-2-TEX,B-3-RGB"
            ),
            "Tex2dAsset,id:2,ptlb:Map",
            "Color,id:3,ptlb:Tint",
            "Homemade,id:4,secret:7",
        ],
    ));
    assert!(notes(&imported).contains("node `code_1`: HLSL is not translated"));
    assert!(notes(&imported).contains("`Homemade` is not part of Shader Forge"));
    let graph = &imported.document.graph;
    for kept in [hlsl, "secret:7"] {
        assert!(graph.frames.iter().any(|frame| frame.text.contains(kept)));
    }
    assert_eq!(graph.nodes["code_1"].wires().count(), 1);
    tint([("code".to_owned(), wgsl(&imported.document)), ("pond".to_owned(), wgsl(&import(POND).document))]);
}

#[test]
fn textures_are_found_by_guid_and_stay_found_from_the_new_file() {
    let root = tempfile::tempdir().unwrap();
    let at = |path: &str| root.path().join(path);
    write(&at("Game/Assets/Shaders/Water/pond.shader"), POND);
    fs::create_dir(at("graphs")).unwrap();
    for name in ["wavy.png", "wavy.JPG", "wavy.tga"] {
        let image = at("Game/Assets/Art 美术").join(name);
        let meta = format!(
            "fileFormatVersion: 2\r\nguid: {RIPPLES_GUID}\r\nTextureImporter:\r\n  wrapU: 1\r\n  filterMode: 0\r\n"
        );
        write(&image.with_added_extension("meta"), meta);
        image::RgbImage::new(2, 2).save(&image).unwrap();

        let ran = tideforge(
            &at("Game/Assets/Shaders"),
            &["import", "Water/pond.shader", "-o", "../../../graphs/pond.json"],
            "",
        );
        assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (Some(0), "", ""));
        let document = Document::load(at("graphs/pond.json")).unwrap();
        let settings = ["image", "content", "wrap", "filter"]
            .map(|key| document.graph.nodes["Ripples"].text(key).unwrap());
        assert_eq!(settings, [&format!("../Game/Assets/Art 美术/{name}"), "data", "clamp", "nearest"]);
        compiled(&document).load_textures().unwrap();
        [image, at("graphs/pond.json")].into_iter().for_each(|file| fs::remove_file(file).unwrap());
    }
    for (name, cause) in [("wavy.psd", "is not a PNG, JPEG, TGA, "), ("pointer.png", "cannot be read")] {
        write(&at("Game/Assets").join(name), "version 1 of a large-file pointer");
        write(&at("Game/Assets").join(format!("{name}.meta")), format!("guid: {RIPPLES_GUID}"));
        let notes = notes(&shader_forge(at("Game/Assets/Shaders/Water/pond.shader")).unwrap());
        assert!(
            notes.contains(&format!("{name}` {cause}"))
                && notes.contains("`builtin:ripple_normal` stands in"),
            "{notes}"
        );
    }
}

#[test]
fn the_command_lists_stand_ins_and_never_overwrites_a_shader() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &[&str]| tideforge(folder.path(), arguments, "");
    ["pond.txt", "other.shader"].iter().for_each(|name| write(&folder.path().join(name), POND));
    let ran = run(&["import", "pond.txt", "-o", "pond.json"]);
    assert_eq!(ran.status, Some(0));
    assert!(
        ran.stderr.starts_with(&format!(
            "note: pond.txt: node `Ripples`: the texture {RIPPLES_GUID} was not found"
        ))
    );
    assert_eq!(run(&["check", "pond.json"]).status, Some(0));
    assert_eq!(
        run(&["import", "pond.txt"]).stdout,
        fs::read_to_string(folder.path().join("pond.json")).unwrap()
    );

    #[cfg(unix)]
    std::os::unix::fs::symlink("pond.txt", folder.path().join("link.json")).unwrap();
    for output in ["./pond.txt", "other.shader", "link.json"].into_iter().take(if cfg!(unix) { 3 } else { 2 })
    {
        assert_eq!(run(&["import", "pond.txt", "-o", output]).status, Some(1));
        assert_eq!(fs::read_to_string(folder.path().join(output)).unwrap(), POND);
    }
    let ran = run(&["import", "pond.json", "-o", "never.json"]);
    assert!(ran.status == Some(1) && !folder.path().join("never.json").exists());
}

#[test]
fn importing_again_keeps_a_graph_that_was_worked_on() {
    let folder = tempfile::tempdir().unwrap();
    let import = || tideforge(folder.path(), &["import", "pond.shader", "-o", "pond.json"], "");
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).ok();
    write(&folder.path().join("pond.shader"), POND);
    for work in ["first", "second"] {
        write(&folder.path().join("pond.json"), work);
        assert!(import().stderr.contains("is kept as pond.json."));
        assert!(!import().stderr.contains("is kept"));
    }
    let kept = [1, 2, 3].map(|number| read(&format!("pond.json.{number}.bak")));
    assert_eq!(kept, [Some("first".to_owned()), Some("second".to_owned()), None]);
    assert!(read("pond.json").unwrap().contains("\"format\""));
}
