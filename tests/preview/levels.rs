//! The user's own scenery: how it looks, what is solid in it, and what is said of bad files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage};
use serde_json::{Value as Json, json};
use tideforge::graph::{Document, Scene};
use tideforge::render::Frame;
use tideforge::scene::asset::Solids;
use tideforge::scene::files::SceneFiles;
use tideforge::scene::view::Bounds;

use super::gltf::Gltf;
use super::{SIZE, color_at, document, drawn, plain, points};
use crate::hosts::compare::{Difference, assert_alike};
use crate::support::tideforge;

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/levels").join(name)
}

/// A level square of this half side, which faces up.
fn floor(half_m: f32, y: f32) -> [[f32; 3]; 4] {
    [[-half_m, y, -half_m], [-half_m, y, half_m], [half_m, y, half_m], [half_m, y, -half_m]]
}

/// Red, green, blue and a hole, in reading order.
fn quarters() -> RgbaImage {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 255, 0]];
    RgbaImage::from_fn(32, 32, |x, y| Rgba(colors[(y / 16 * 2 + x / 16) as usize]))
}

impl Gltf {
    /// Lays `quarters.png` once over its first quad, with u along x and v along z.
    fn textured(mut self, folder: &Path, alpha_mode: &str) -> Self {
        quarters().save(folder.join("quarters.png")).unwrap();
        let mut uvs = vec![[0.0_f32, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]];
        // Any other quads are red all over.
        uvs.resize(self.json["accessors"][0]["count"].as_u64().unwrap() as usize, [0.25; 2]);
        self.primitive()["attributes"]["TEXCOORD_0"] = self.floats("VEC2", &uvs).into();
        self.json["textures"] = json!([{ "source": 0 }]);
        self.json["images"] = json!([{ "uri": "quarters.png" }]);
        self.made_of(json!({ "alphaMode": alpha_mode, "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }))
    }

    fn made_of(mut self, material: Json) -> Self {
        self.primitive()["material"] = 0.into();
        self.json["materials"] = json!([material]);
        self
    }
}

/// Seen from above, at noon, in water that does not show.
fn overhead(level: &Path) -> Document {
    let camera = json!({ "target": [0, 0, 0], "pitch_deg": 90, "distance_m": 14 });
    let scene =
        json!({ "name": "sea", "scenery": level, "camera": camera, "sky": { "clouds": 0, "hour": 12 } });
    document(scene, plain([0.0; 3], 0.0))
}

/// A cut-out banner that stands over a red bed.
pub fn yard(folder: &Path, at: [f32; 3]) -> Scene {
    let banner = [[-3.0, 5.0, 0.0], [-3.0, 0.5, 0.0], [3.0, 0.5, 0.0], [3.0, 5.0, 0.0]];
    let mut gltf = Gltf::quads(&[banner, floor(9.0, -0.6)]).textured(folder, "MASK");
    gltf.json["nodes"][0]["translation"] = json!(at);
    let scene =
        json!({ "name": "sea", "scenery": gltf.saved(folder), "sky": { "clouds": 0, "turn_deg": 140 } });
    serde_json::from_value(scene).unwrap()
}

/// The channel that stands out, as `r`, `g` or `b`, or `-` for none.
fn hue(color: Vec3) -> char {
    let others = (color.element_sum() - color.max_element()) / 2.0;
    if color.max_element() > 1.5 * others + 40.0 { ['r', 'g', 'b'][color.max_position()] } else { '-' }
}

/// The hues of a level's four quarters, in reading order from above.
fn hues(level: &Path) -> String {
    let preview = drawn(&overhead(level), SIZE);
    [[-2.0, -2.0], [2.0, -2.0], [-2.0, 2.0], [2.0, 2.0]]
        .map(|[x, z]| hue(color_at(&preview, Vec3::new(x, 1.0, z))))
        .iter()
        .collect()
}

#[test]
fn colours_come_from_factors_vertices_and_textures_however_they_are_written() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let bare = || Gltf::quads(&[floor(4.0, 1.0)]);
    let textured = || bare().textured(folder, "OPAQUE");
    let check = |name: &str, expected: &str, mut gltf: Gltf, change: &dyn Fn(&mut Gltf)| {
        change(&mut gltf);
        assert_eq!(hues(&gltf.saved(folder)), expected, "{name}");
    };
    let tinted =
        |factor: [f32; 4]| bare().made_of(json!({ "pbrMetallicRoughness": { "baseColorFactor": factor } }));
    check("a factor", "gggg", tinted([0.0, 0.5, 0.0, 1.0]), &|_| ());
    check("an opaque material's alpha", "bbbb", tinted([0.0, 0.0, 0.5, 0.0]), &|_| ());
    check("bytes times a factor", "rrrr", tinted([1.0, 0.0, 1.0, 1.0]), &|gltf| {
        let colors = gltf.accessor("VEC4", 5121, &[[128_u8, 255, 0, 255]; 4]);
        gltf.json["accessors"][colors]["normalized"] = true.into();
        gltf.primitive()["attributes"]["COLOR_0"] = colors.into();
    });
    check("shorts not marked as normalized", "gggg", bare(), &|gltf| {
        gltf.primitive()["attributes"]["COLOR_0"] =
            gltf.accessor("VEC4", 5123, &[[900_u16, 30_000, 900, 65_535]; 4]).into();
    });
    check("a texture", "rgb-", textured(), &|_| ());
    check("a mirrored node", "gr-b", textured(), &|gltf| gltf.json["nodes"][0]["scale"] = json!([-1, 1, 1]));
    check("upside down", "b-rg", textured(), &|gltf| {
        gltf.json["nodes"][0] = json!({ "mesh": 0, "rotation": [1, 0, 0, 0], "translation": [0, 2, 0] });
    });
    check("an embedded image", "rgb-", textured(), &|gltf| {
        let view = gltf.view(&std::fs::read(folder.join("quarters.png")).unwrap());
        gltf.json["images"][0] = json!({ "bufferView": view, "mimeType": "image/png" });
    });
    for (name, uri) in
        [("my é.png", "my%20%C3%A9.png"), ("50%25.png", "50%25.png"), ("a b.png", ".\\a b.png")]
    {
        quarters().save(folder.join(name)).unwrap();
        check(uri, "rgb-", textured(), &|gltf| gltf.json["images"][0]["uri"] = uri.into());
    }
    let shifted = |gltf: &mut Gltf| {
        gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
            json!({ "KHR_texture_transform": { "offset": [0.5, 0] } });
    };
    check("a shift", "gr-b", textured(), &shifted);
    check("a shift, clamped", "gg--", textured(), &|gltf| {
        shifted(gltf);
        gltf.json["samplers"] = json!([{ "wrapS": 33071 }]);
        gltf.json["textures"][0]["sampler"] = 0.into();
    });
    check("the second UVs", "bbbb", textured(), &|gltf| {
        gltf.primitive()["attributes"]["TEXCOORD_1"] = gltf.floats("VEC2", &[[0.25_f32, 0.75]; 4]).into();
        gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = 1.into();
    });
    check("specular and glossiness", "rgb-", textured(), &|gltf| {
        let older = json!({ "KHR_materials_pbrSpecularGlossiness": { "diffuseTexture": { "index": 0 } } });
        gltf.json["materials"][0] = json!({ "extensions": older });
    });
    check("a missing texture", "----", textured(), &|gltf| gltf.json["images"][0]["uri"] = "gone.png".into());
}

#[test]
fn holes_are_seen_through_and_are_not_solid() {
    let folder = tempfile::tempdir().unwrap();
    for (mode, expected, ground_m) in [("OPAQUE", "rgb-", 1.0), ("MASK", "rgbr", 0.9), ("BLEND", "rgbr", 0.9)]
    {
        let path = Gltf::quads(&[floor(4.0, 1.0), floor(5.0, 0.9)])
            .textured(folder.path(), mode)
            .saved(folder.path());
        assert_eq!(hues(&path), expected, "{mode}");
        let level = overhead(&path);
        let scenery = SceneFiles::default().scenery(&level, &level.scene).unwrap();
        assert_eq!((scenery.ground_m)(Vec2::new(2.0, 1.0)), ground_m, "{mode}");
    }
}

#[test]
fn a_level_shades_itself_from_far_above_the_camera() {
    let folder = tempfile::tempdir().unwrap();
    let brightness = |quads: &[_]| {
        let grey = json!({ "pbrMetallicRoughness": { "baseColorFactor": [0.3, 0.3, 0.3, 1] } });
        let level = overhead(&Gltf::quads(quads).made_of(grey).saved(folder.path()));
        color_at(&drawn(&level, SIZE), Vec3::Y).x
    };
    let (open, shaded) =
        (brightness(&[floor(4.0, 1.0)]), brightness(&[floor(4.0, 1.0), floor(900.0, 300.0)]));
    assert!(shaded < 0.7 * open, "{shaded} under a roof, and {open} without");
}

#[test]
fn water_mirrors_and_refracts_a_level_at_its_own_height() {
    let folder = tempfile::tempdir().unwrap();
    for (name, height_m) in [("sea", 0.0), ("mesh", 40.0)] {
        let mut scene = yard(folder.path(), [0.0, height_m, 0.0]);
        scene.name = serde_json::from_value(name.into()).unwrap();
        scene.mesh = Gltf::quads(&[floor(9.0, height_m)]).saved(folder.path()).to_str().map(Into::into);
        scene.camera =
            serde_json::from_value(json!({ "target": [0, height_m, 0], "pitch_deg": 20, "distance_m": 18 }))
                .ok();
        let seen = |kind: &str, x: f32, y: f32| {
            let nodes =
                json!({ "it": { "type": kind }, "out": { "type": "output", "inputs": { "color": "it" } } });
            hue(color_at(&drawn(&document(json!(scene), nodes), SIZE), Vec3::new(x, height_m + y, 0.0)))
        };
        // The banner's green quarter is 4 m above the water, so its image is 4 m below.
        assert_eq!(seen("planar_reflection", 1.5, -3.2), 'g', "{name}");
        assert_eq!(seen("refraction", 1.5, -2.0), 'r', "{name}");
    }
}

#[test]
fn a_level_far_from_the_origin_is_framed_and_drawn_as_one_at_it() {
    let folder = tempfile::tempdir().unwrap();
    let [near, far] = [[0.0; 3], [8000.0, 0.0, -12_000.0]].map(|at| {
        let level = document(json!(yard(folder.path(), at)), plain([0.0, 0.1, 0.2], 0.5));
        let preview = drawn(&level, SIZE);
        for corner in [[-3.0, 5.0, 0.0], [3.0, 5.0, 0.0], [3.0, 0.5, 0.0]] {
            let uv = preview.view().unwrap().project(Vec3::from(at) + Vec3::from(corner)).unwrap();
            assert!(uv.min_element() > 0.0 && uv.max_element() < 1.0, "{corner:?} is at {uv}");
        }
        let banner = points(&preview, SIZE).into_iter().flatten().filter(|point| point.y > 0.5).count();
        assert!(banner > 1500, "the banner is only {banner} pixels");
        preview.read_image().unwrap()
    });
    assert_alike("far_level", &far, &near, Difference { whole: 0.5, worst_region: 6.0 });
}

#[test]
fn the_camera_may_stand_under_a_roof_but_not_under_the_ground() {
    let folder = tempfile::tempdir().unwrap();
    let mut level = overhead(&Gltf::quads(&[floor(50.0, 2.0), floor(50.0, 9.0)]).saved(folder.path()));
    let mut preview = drawn(&level, SIZE);
    for (pitch_deg, eye_m) in [(30.0, 7.0), (1.0, 2.25)] {
        level.scene.camera.as_mut().unwrap().pitch_deg = pitch_deg;
        let camera = preview.camera(&Frame::new(&level, SIZE)).unwrap();
        let found_m = camera.backward().y * camera.distance_m;
        assert!((found_m - eye_m).abs() < 0.03, "the eye is {found_m} m up");
    }
}

#[test]
fn the_tree_of_solids_finds_what_trying_every_triangle_does() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = |reach_m: f32| Vec3::from([(); 3].map(|()| reach_m * (random.f32() - 0.5)));
    for count in [0, 1, 16, 17, 33, 1000] {
        let triangles: Vec<[Vec3; 3]> =
            (0..count).map(|_| [point(20.0); 3].map(|at| at + point(6.0))).collect();
        let solids = Solids::new(triangles.clone());
        for _ in 0..50 {
            let place = Bounds::of([point(20.0), point(20.0)]);
            let apart = |corners: &[Vec3; 3], axis: usize| {
                corners.iter().all(|at| at[axis] < place.min[axis])
                    || corners.iter().all(|at| at[axis] > place.max[axis])
            };
            let expected =
                triangles.iter().filter(|corners| !(0..3).any(|axis| apart(corners, axis))).count();
            assert_eq!(solids.near(place).count(), expected);
        }
    }
    let ramp = Solids::new(vec![[Vec3::ZERO, Vec3::new(0.0, 2.0, 4.0), Vec3::new(4.0, 1.0, 0.0)]]);
    assert_eq!(Vec::from_iter(ramp.heights_m(Vec2::new(1.0, 2.0))), [1.25]);
    assert_eq!(ramp.heights_m(Vec2::splat(3.0)).count(), 0);
}

#[test]
fn a_level_is_read_once_and_again_when_its_texture_changes() {
    let folder = tempfile::tempdir().unwrap();
    let level = overhead(&Gltf::square().textured(folder.path(), "OPAQUE").saved(folder.path()));
    let read = || SceneFiles::default().scenery(&level, &level.scene).unwrap();
    let first = read();
    assert!(Arc::ptr_eq(&first, &read()));
    RgbaImage::new(3, 5).save(folder.path().join("quarters.png")).unwrap();
    assert_eq!(read().level.as_ref().unwrap().pictures[0].image().unwrap().size(), [3, 5]);
}

#[test]
fn commands_name_a_bad_level_and_never_overwrite_its_textures() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::rename(Gltf::square().textured(folder, "OPAQUE").saved(folder), folder.join("yard.gltf"))
        .unwrap();
    std::fs::write(folder.join("cut.glb"), &std::fs::read(sample("island.glb")).unwrap()[..9000]).unwrap();
    let run = |level: &str, words: &str| {
        document(json!({ "name": "sea", "scenery": level }), plain([0.0; 3], 1.0))
            .save(folder.join("g.json"))
            .unwrap();
        tideforge(folder, &Vec::from_iter(words.split(' ')), "")
    };
    for words in
        ["check g.json", "render g.json --size 32x32 -o out.png", "export g.json --target web -o out.html"]
    {
        for level in ["cut.glb", "gone.glb", "quarters.png"] {
            let ran = run(level, words);
            assert!(
                ran.status == Some(1) && ran.stderr.contains(&format!("scenery {level}: ")),
                "{words}: {}",
                ran.stderr
            );
        }
    }
    assert_eq!(run("yard.gltf", "check g.json").status, Some(0));
    assert_eq!(run("yard.gltf", "render g.json --size 32x32 -o quarters.png").status, Some(1));
    assert_eq!(image::open(folder.join("quarters.png")).unwrap().into_rgba8(), quarters());

    std::fs::remove_file(folder.join("quarters.png")).unwrap();
    for (words, code) in
        [("check g.json", 1), ("render storm --scenery yard.gltf --size 32x32 -o out.png", 0)]
    {
        let ran = run("yard.gltf", words);
        assert!(
            ran.status == Some(code) && ran.stderr.contains("quarters.png is left out"),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn the_street_lies_just_under_its_water_and_has_hollows() {
    let street = tideforge::scene::scenery::Scenery::of(tideforge::graph::SceneName::Street);
    let places =
        (0..1400).map(|index| Vec2::new((index % 14) as f32 * 0.5 - 3.25, (index / 14) as f32 * 0.3 - 15.0));
    let depths_m: Vec<f32> = places.map(|at| -(street.ground_m)(at)).collect();
    assert!(depths_m.iter().all(|depth_m| (0.002..0.07).contains(depth_m)));
    let puddles = depths_m.iter().filter(|&&depth_m| depth_m > 0.01).count();
    assert!((200..800).contains(&puddles), "{puddles} of 1400 places are puddles");
}
