//! Layers of water are blended once, back faces are lit as such, and patterns have no seam.

use glam::Vec3;
use image::RgbaImage;
use serde_json::{Value as Json, json};
use tideforge::graph::Document;

use super::gltf::Gltf;
use super::{SIZE, color_at, document, drawn, picture, rgb};

/// Red water at half opacity, in waves that hide one another from a low camera.
pub fn translucent_waves(yaw_deg: f32) -> Document {
    let camera = json!({ "target": [0, 1, 0], "pitch_deg": 6, "distance_m": 20, "yaw_deg": yaw_deg });
    let nodes = json!({
        "waves": { "type": "gerstner", "inputs": { "wavelength_m": 8, "amplitude_m": 0.8, "direction": [0, 1] } },
        "out": { "type": "output", "inputs": { "offset": "waves", "color": [0.6, 0, 0], "alpha": 0.5 } },
    });
    document(
        json!({ "name": "sea", "floaters": [], "sky": { "haze": 0, "clouds": 0 }, "camera": camera }),
        nodes,
    )
}

/// The share of the near water that is blended more than once. One layer over the dark of deep water is sRGB 149 in
/// red, and two are 179.
pub fn share_blended_twice(image: &RgbaImage) -> f32 {
    let reds = image
        .rows()
        .skip(image.height() as usize * 43 / 100)
        .flatten()
        .filter(|pixel| pixel[2] < 100)
        .map(|pixel| pixel[0]);
    let (once, other): (Vec<u8>, Vec<u8>) = reds.filter(|&red| red > 120).partition(|&red| red < 160);
    assert!(once.len() + other.len() > image.pixels().len() / 2, "the water is missing");
    other.len() as f32 / (once.len() + other.len()) as f32
}

#[test]
fn only_the_nearest_wave_is_blended() {
    for yaw_deg in [0.0, 50.0, 180.0] {
        assert_eq!(share_blended_twice(&picture(&translucent_waves(yaw_deg))), 0.0, "{yaw_deg}");
    }
}

/// Two level squares, the lower one first in the file, seen from above. Their colour is their height.
fn two_layers(out: Json) -> Vec3 {
    let mut gltf = Gltf::square();
    gltf.json["nodes"] = json!([{ "mesh": 0 }, { "mesh": 0, "translation": [0, 0.5, 0] }]);
    gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
    let nodes = json!({
        "at": { "type": "position" },
        "parts": { "type": "split", "inputs": { "x": "at" } },
        "lowness": { "type": "subtract", "inputs": { "a": 0.6, "b": "parts.y" } },
        "out": out,
    });
    color_at(&gltf.drawn(json!({ "target": [0, 0, 0], "pitch_deg": 90, "distance_m": 4 }), nodes), Vec3::ZERO)
}

#[test]
fn a_mesh_shows_its_nearest_layer_that_is_not_clipped() {
    let with = |clip: Json| {
        let inputs = json!({ "color": "lowness", "clip": clip });
        two_layers(json!({ "type": "output", "inputs": inputs, "settings": { "blend": "add" } })).x
    };
    // Over a backdrop with next to no red, 0.1 is sRGB 89, 0.6 is 203, and both would be 218.
    let [upper, lower] = [json!(1), json!("lowness")].map(with);
    assert!((89.0..110.0).contains(&upper) && (203.0..213.0).contains(&lower), "{upper} {lower}");
}

#[test]
fn water_that_writes_no_depth_is_blended_from_back_to_front() {
    let nodes = json!({
        "face": { "type": "face" },
        "out": { "type": "output", "inputs": { "color": "face.front" }, "settings": { "depth_write": false } },
    });
    for yaw_deg in [0, 180] {
        let preview = drawn(
            &document(json!({ "name": "sphere", "camera": { "yaw_deg": yaw_deg } }), nodes.clone()),
            SIZE,
        );
        let image = preview.read_image().unwrap();
        assert!(image.pixels().all(|pixel| pixel[2] > 40), "the black inside of the ball shows");
    }
}

#[test]
fn a_back_face_is_lit_like_a_front_face_in_its_place() {
    let lit = "lambert half_lambert toon blinn_phong ggx fresnel_power water_fresnel sky_reflection sun_glitter foam";
    // From above, one square faces up and the other down.
    let [front, mut back] = [Gltf::square(), Gltf::square()];
    back.json["nodes"][0]["rotation"] = json!([1, 0, 0, 0]);
    let camera = json!({ "target": [0, 0, 0], "pitch_deg": 50, "yaw_deg": -40, "distance_m": 3 });
    // The normal is left out, wired as it is, or turned over by the graph itself.
    let cases =
        lit.split(' ').map(|node| (node, None)).chain([("ggx", Some("normal")), ("ggx", Some("turned"))]);
    for (node, normal) in cases {
        let mut nodes = json!({
            "normal": { "type": "normal" },
            "face": { "type": "face" },
            "turned": { "type": "multiply", "inputs": { "a": "normal", "b": "face.sign" } },
            "lit": { "type": node, "inputs": {} },
            "out": { "type": "output", "inputs": { "color": "lit" } },
        });
        normal.inspect(|&normal| nodes["lit"]["inputs"]["normal"] = normal.into());
        match node {
            "foam" => nodes["lit"]["inputs"] = json!({ "amount": 1, "position": [0, 0] }),
            "blinn_phong" => nodes["lit"]["inputs"] = json!({ "exponent": 2, "intensity": 0.3 }),
            "sun_glitter" => nodes["lit"]["inputs"] = json!({ "roughness": 0.8, "sparkle": 0 }),
            _ => {}
        }
        let [front, back] =
            [&front, &back].map(|gltf| color_at(&gltf.drawn(camera.clone(), nodes.clone()), Vec3::ZERO));
        assert!(front.abs_diff_eq(back, 1.0) && front.max_element() > 1.0, "{node}: {front} and {back}");
    }
}

#[test]
fn level_water_is_in_its_own_shade_from_below() {
    let nodes = json!({
        "lit": { "type": "lambert" },
        "out": { "type": "output", "inputs": { "color": "lit.share", "offset": [0, 20000, 0] } },
    });
    let camera = json!({ "target": [0, 100, 0], "pitch_deg": -60 });
    let image = picture(&document(json!({ "name": "sea", "floaters": [], "camera": camera }), nodes));
    assert!(image.pixels().all(|pixel| pixel[2] <= 1));
}

#[test]
fn patterns_have_no_seam_on_a_sphere_and_are_not_pinched_at_its_poles() {
    let patterns = [
        ("ripples", json!({ "strength": 1.2, "size_m": 2 }), "pattern"),
        ("rain_ripples", json!({ "amount": 1, "radius_m": 1, "strength": 1 }), "pattern"),
        ("foam", json!({ "size_m": 0.5 }), "pattern.coverage"),
    ];
    for (node, inputs, wire) in patterns {
        let nodes = json!({
            "pattern": { "type": node, "inputs": inputs },
            "shown": { "type": "multiply_add", "inputs": { "x": wire, "scale": 0.35, "offset": 0.35 } },
            // Clear of the rock.
            "normal": { "type": "normal" },
            "out": { "type": "output", "inputs": { "color": "shown", "offset": "normal" } },
        });
        // The mean change across each column, in a square round the middle of the picture.
        let steps = |yaw_deg: f32, pitch_deg: f32, half: u32| {
            let camera =
                json!({ "target": [0, 0, 0], "yaw_deg": yaw_deg, "pitch_deg": pitch_deg, "distance_m": 11 });
            let image =
                drawn(&document(json!({ "name": "sphere", "camera": camera }), nodes.clone()), [200; 2])
                    .read_image()
                    .unwrap();
            let step = |x, y| (rgb(&image, x, y) - rgb(&image, x - 1, y)).abs().element_sum();
            (100 - half..100 + half)
                .map(|x| (100 - half..100 + half).map(|y| step(x, y)).sum::<f32>() / half as f32)
                .collect::<Vec<_>>()
        };
        let mean = |steps: &[f32]| steps.iter().sum::<f32>() / steps.len() as f32;
        // The UVs jump at the back, down the middle of the picture.
        let back = steps(180.0, 0.0, 60);
        let (usual, at_seam, at_pole) = (mean(&back), back[60], mean(&steps(0.0, 90.0, 20)));
        assert!(at_seam < 1.5 * usual && at_pole < 1.8 * usual, "{node}: {usual}, {at_seam} and {at_pole}");
    }
}
