//! `tideforge render`

use std::path::Path;

use image::AnimationDecoder;
use serde_json::json;

use super::srgb_byte;
use crate::support::{Ran, tideforge};

/// A folder with `g.json`, whose colour is the time multiplied by a parameter.
fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let nodes = json!({
        "time": { "type": "time" },
        "rate": { "type": "parameter", "inputs": { "value": 1 } },
        "grey": { "type": "multiply", "inputs": { "a": "time", "b": "rate" } },
        "out": { "type": "output", "inputs": { "color": "grey" } },
    });
    std::fs::write(folder.path().join("g.json"), json!({ "format": 1, "nodes": nodes }).to_string()).unwrap();
    folder
}

fn render(folder: &Path, arguments: &str) -> Ran {
    tideforge(folder, &["render"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>(), "")
}

#[test]
fn a_sequence_and_a_gif_follow_time_and_parameters() {
    let folder = folder();
    let shared = "g.json --scene flat --size 6x4 --time 0.5 --fps 4 --frames 3 --set rate=0.5";
    for output in ["x.png", "x.gif"] {
        let ran = render(folder.path(), &format!("{shared} -o {output}"));
        assert_eq!((ran.status, ran.stdout.as_str()), (Some(0), ""), "{}", ran.stderr);
    }
    let gif = std::io::Cursor::new(std::fs::read(folder.path().join("x.gif")).unwrap());
    let frames = image::codecs::gif::GifDecoder::new(gif).unwrap().into_frames().collect_frames().unwrap();
    assert_eq!(frames.len(), 3);
    for (index, grey) in [0.25, 0.375, 0.5].into_iter().enumerate() {
        let png = image::open(folder.path().join(format!("x_000{index}.png"))).unwrap().into_rgba8();
        assert_eq!((png.dimensions(), png[(2, 2)].0[0]), ((6, 4), srgb_byte(grey).round() as u8));
        assert_eq!((frames[index].buffer(), frames[index].delay().numer_denom_ms()), (&png, (250, 1)));
    }
}

#[test]
fn a_week_in_gives_the_same_picture_every_time_and_views_differ() {
    let folder = folder();
    let picture = |view: &str| {
        let arguments =
            format!("gerstner_floaters --scene sea --time 604800 --size 64x36 --view {view} -o x.png");
        assert_eq!(render(folder.path(), &arguments).status, Some(0));
        std::fs::read(folder.path().join("x.png")).unwrap()
    };
    let first = picture("grazing");
    assert!(first == picture("grazing") && first != picture("overhead"));
}

#[test]
fn mistakes_are_explained_and_write_nothing() {
    let folder = folder();
    image::RgbImage::new(4, 2).save(folder.path().join("sky.png")).unwrap();
    let mistakes = [
        ("-o x.png --size 0x5", 2, "WIDTHxHEIGHT"),
        ("-o x.png --scene moon", 2, "shore"),
        ("-o x.png --time nan", 2, "not a number"),
        ("-o x.bmp", 2, ".png"),
        ("-o x.png --size 90000x9", 1, "each side must be"),
        ("-o x.png --set speed=1", 1, "speed"),
        ("-o x.png --scene mesh", 1, "glTF"),
        ("-o x.png --mesh gone.glb", 1, "gone.glb"),
        ("-o gone/x.png", 1, "gone/x.png"),
        ("-o sky.png --panorama sky.png", 1, "reads this image"),
        ("-o x.png --size 6001x6000", 1, "at most 36000000 pixels"),
    ];
    for (arguments, status, cause) in mistakes {
        let ran = render(folder.path(), &format!("g.json {arguments}"));
        assert!(ran.status == Some(status) && ran.stderr.contains(cause), "{arguments}: {}", ran.stderr);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn no_image_that_the_graph_names_is_drawn_over() {
    let folder = folder();
    let graph = json!({
        "format": 1,
        "scene": { "sky": { "panorama": "sky.png" } },
        "nodes": { "spare": { "type": "texture", "settings": { "image": "spare.png" } }, "out": { "type": "output" } },
    });
    std::fs::write(folder.path().join("g.json"), graph.to_string()).unwrap();
    let names = ["sky.png", "spare.png"];
    names.iter().for_each(|name| image::RgbImage::new(4, 2).save(folder.path().join(name)).unwrap());
    for name in names {
        let ran = render(folder.path(), &format!("g.json --hour 12 --size 8x8 -o {name}"));
        assert!(ran.status == Some(1) && ran.stderr.contains("reads this image"), "{}", ran.stderr);
        assert_eq!(image::image_dimensions(folder.path().join(name)).unwrap(), (4, 2));
    }
}

#[test]
fn without_an_adapter_it_says_what_to_install() {
    let folder = folder();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tideforge"));
    command.current_dir(&folder).args(["render", "g.json", "-o", "x.png"]).env("WGPU_BACKEND", "vulkan");
    let output = command
        .envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, "none.json")))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("mesa-vulkan-drivers"));
}
