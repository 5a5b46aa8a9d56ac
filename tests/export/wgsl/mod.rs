//! The `wgsl` export in a program of the user's, with the manual's waterline shader appended.

mod host;

use std::path::Path;

use glam::camera::rh::{proj::directx, view::look_at_mat4};
use glam::{Mat4, Quat, Vec3, Vec3Swizzles};
use serde_json::json;
use tideforge::export::Target;
use tideforge::gpu::parameter_bytes;
use tideforge::graph::{Document, Input};

use super::pictures::{SECONDS, assert_one_layer, keep, layer_counter};
use super::{export, read};
use crate::preview::srgb_byte;
use crate::support::{assert_close, graph, tint};
use crate::surface::seas::Sea;
use host::{Program, Shot};

const LEVEL_M: f32 = 40.0;
/// Half the wall's width and height.
const WALL_M: [f32; 2] = [8.0, 2.0];

/// A wave 6 m long, so steep that it carries water 0.8 m sideways.
fn sea() -> Sea {
    Sea::single(6.0, 0.8)
}

/// A preset with parameters, textures and a soft edge, moved by [`sea`] in place of its own waves.
fn shaded_sea() -> Document {
    let mut document = tideforge::presets::load("gerstner_floaters").unwrap();
    let mut waves = sea().document().graph.nodes.remove("waves0").unwrap();
    waves.inputs.insert("scale".into(), Input::Wire("wave_scale".into()));
    let nodes = &mut document.graph.nodes;
    nodes.insert("waves".into(), waves);
    nodes.get_mut("wave_scale").unwrap().inputs.insert("value".into(), Input::Numbers(1.0.into()));
    document
}

fn program(document: &Document, folder: &Path) -> Program {
    let manual = read(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/hosts/wgsl.md"));
    let mut blocks = manual.split("```wgsl").filter_map(|block| block.split("```").next());
    let waterline = blocks.find(|block| block.contains("@fragment")).unwrap();
    let path = folder.join("water.wgsl");
    export(document, Target::Wgsl, &path);
    tint([("waterline".to_owned(), read(&path) + waterline)]);
    Program::new(&path, waterline)
}

/// A wall that crosses the waves at a slant, filling the picture, with no water in front of it.
fn facing_the_wall() -> Shot {
    let ([x, y], turn, centre) = (WALL_M, Quat::from_rotation_y(0.5), Vec3::new(3.0, LEVEL_M, -2.0));
    Shot {
        size: [320, 400],
        seconds: SECONDS,
        level_m: LEVEL_M,
        view_from_world: look_at_mat4(centre + turn * Vec3::Z * 10.0, centre, Vec3::Y),
        clip_from_view: directx::orthographic(-x, x, -y, y, 1.0, 20.0),
        is_depth_reversed: false,
        world_from_wall: Mat4::from_scale_rotation_translation(Vec3::new(x, y, 1.0), turn, centre),
        draws_water: false,
        samples: 1,
    }
}

#[test]
fn the_manual_s_shader_draws_a_waterline_where_the_wave_formula_puts_it() {
    let still = graph(json!({ "out": { "type": "output" } }));
    for (name, document, sea) in [("waves", shaded_sea(), sea()), ("still", still, Sea::single(6.0, 0.0))] {
        let (folder, shot) = (tempfile::tempdir().unwrap(), facing_the_wall());
        let picture = program(&document, folder.path()).draw(&shot);
        keep(&picture, &format!("wgsl_waterline_{name}"));
        let [width, height] = shot.size.map(|side| side as f32);
        let pixel_m = 2.0 * WALL_M[1] / height;
        for column in 0..shot.size[0] {
            let foot =
                shot.world_from_wall.transform_point3(Vec3::X * (2.0 * (column as f32 + 0.5) / width - 1.0));
            // The wall goes from 0.8 to 0.3 over the first 5 cm under water. Halfway is 196 in sRGB.
            let dry_rows = (0..shot.size[1]).filter(|&row| picture[(column, row)][0] >= 196).count();
            let drawn_m = WALL_M[1] - dry_rows as f32 * pixel_m + 0.025;
            let expected_m = sea.at(foot.xz(), SECONDS).position.y as f32;
            assert!(
                (drawn_m - expected_m).abs() < pixel_m,
                "{name}, column {column}: {drawn_m}, not {expected_m}"
            );
        }
    }
}

#[test]
fn the_water_is_the_same_at_any_level_and_with_depth_running_either_way() {
    let folder = tempfile::tempdir().unwrap();
    let program = program(&shaded_sea(), folder.path());
    let (fov, aspect, target) = (0.8, 1.5, Vec3::new(3.0, LEVEL_M, -2.0));
    let usual = Shot {
        size: [360, 240],
        view_from_world: look_at_mat4(target + Vec3::new(2.0, 5.0, 11.0), target, Vec3::Y),
        clip_from_view: directx::perspective(fov, aspect, 0.5, 200.0),
        draws_water: true,
        ..facing_the_wall()
    };
    let expected = program.draw(&usual);
    keep(&expected, "wgsl_water");
    let changed_share = |shot: &Shot| {
        let differs = |(a, b): &(&image::Rgba<u8>, &image::Rgba<u8>)| (0..3).any(|i| a[i].abs_diff(b[i]) > 2);
        program.draw(shot).pixels().zip(expected.pixels()).filter(differs).count() as f32 / (360.0 * 240.0)
    };
    assert!(
        changed_share(&Shot { draws_water: false, ..usual }) > 0.4,
        "there is little water in the picture"
    );

    let down = Mat4::from_translation(Vec3::NEG_Y * LEVEL_M);
    let lowered = Shot {
        level_m: 0.0,
        view_from_world: usual.view_from_world * down.inverse(),
        world_from_wall: down * usual.world_from_wall,
        ..usual
    };
    let reversed = |clip_from_view| Shot { clip_from_view, is_depth_reversed: true, ..usual };
    for (name, shot) in [
        ("at level 0", lowered),
        ("reversed", reversed(directx::perspective(fov, aspect, 200.0, 0.5))),
        ("reversed, with no far plane", reversed(directx::perspective_infinite_reverse(fov, aspect, 0.5))),
    ] {
        // Rounding may tip single pixels on an edge or in a glint. The water's soft edge covers far more.
        let share = changed_share(&shot);
        assert!(share < 0.001, "{name}: {share} of the picture changed");
    }
}

/// Many values of several widths, each shown in its own stripe.
#[test]
fn frame_work_in_the_shader_is_exact_after_a_week() {
    const STRIPES: u32 = 40;
    let rates = |stripe: u32| {
        let rate = |channel: u32| 0.25 + f64::from(stripe + channel * (stripe % 2)) / 8.0;
        [0, 1, 2].map(rate)
    };
    let mut nodes = json!({
        "uv": { "type": "uv" },
        "place": { "type": "split", "inputs": { "x": "uv" } },
        "time": { "type": "time" },
        "shown0": { "type": "add", "inputs": { "a": [0, 0, 0] } },
    });
    for stripe in 0..STRIPES {
        let [phase, wave, square, edge, before] =
            ["phase", "wave", "square", "edge", "shown"].map(|name| format!("{name}{stripe}"));
        let rate = if stripe % 2 == 0 { json!(rates(stripe)[0]) } else { json!(rates(stripe)) };
        nodes[&phase] = json!({ "type": "multiply", "inputs": { "a": "time", "b": rate } });
        nodes[&wave] = json!({ "type": "sin", "inputs": { "x": phase } });
        nodes[&square] = json!({ "type": "multiply", "inputs": { "a": wave, "b": wave } });
        let start = f64::from(stripe) / f64::from(STRIPES);
        nodes[&edge] = json!({ "type": "step", "inputs": { "x": "place.x", "edge": start } });
        nodes[format!("shown{}", stripe + 1)] =
            json!({ "type": "lerp", "inputs": { "a": before, "b": square, "t": edge } });
    }
    nodes["out"] = json!({ "type": "output", "inputs": { "color": format!("shown{STRIPES}") } });
    let folder = tempfile::tempdir().unwrap();
    let program = program(&graph(nodes), folder.path());
    let picture = program.draw(&Shot {
        size: [3 * STRIPES, 4],
        view_from_world: look_at_mat4(Vec3::Y * (LEVEL_M + 5.0), Vec3::Y * LEVEL_M, Vec3::NEG_Z),
        clip_from_view: directx::orthographic(-10.0, 10.0, -1.0, 1.0, 1.0, 20.0),
        world_from_wall: Mat4::IDENTITY,
        draws_water: true,
        ..facing_the_wall()
    });
    for stripe in 0..STRIPES {
        let expected = rates(stripe).map(|rate| srgb_byte((rate * SECONDS).sin().powi(2)));
        assert_close(&picture[(3 * stripe + 1, 2)].0.map(f64::from)[..3], &expected, 1.0);
    }
}

#[test]
fn with_msaa_edges_are_smooth_and_only_the_nearest_wave_is_blended() {
    let folder = tempfile::tempdir().unwrap();
    let (program, target) = (program(&layer_counter(), folder.path()), Vec3::Y * LEVEL_M);
    let shot = Shot {
        size: [160, 120],
        view_from_world: look_at_mat4(target + Vec3::new(0.0, 1.5, 9.0), target, Vec3::new(0.1, 1.0, 0.0)),
        clip_from_view: directx::perspective(0.8, 4.0 / 3.0, 0.5, 200.0),
        world_from_wall: Mat4::IDENTITY,
        draws_water: true,
        ..facing_the_wall()
    };
    let blues = |samples| {
        let picture = program.draw(&Shot { samples, ..shot });
        assert_one_layer(&picture);
        picture.pixels().map(|pixel| pixel[2]).collect::<std::collections::BTreeSet<_>>().len()
    };
    // The sky and the water, and then three shares of each along the tilted skyline.
    assert_eq!([blues(1), blues(4)], [2, 5]);
}

#[test]
fn the_runtime_names_what_is_wrong_with_an_export() {
    let folder = tempfile::tempdir().unwrap();
    let program = program(&shaded_sea(), folder.path());
    let water = program.load(&facing_the_wall()).unwrap();
    let refusal = water.bind_pictures(&crate::preview::GPU.device, |_| None).err().unwrap();
    assert_eq!(refusal.0, "the shader reads `scene_depth_texture`, and none was given");

    let [usual, changed] =
        [1.0, 0.5].map(|scale| parameter_bytes(water.plan(), &[("wave_scale", &[scale])]).unwrap());
    assert_eq!(usual, parameter_bytes(water.plan(), &[]).unwrap());
    let words = |bytes: &[u8]| bytemuck::pod_collect_to_vec::<u8, f32>(bytes);
    let differences: Vec<_> =
        words(&usual).into_iter().zip(words(&changed)).filter(|(a, b)| a != b).collect();
    assert_eq!(differences, [(1.0, 0.5)]);
    let refusal = parameter_bytes(water.plan(), &[("wave_scale", &[1.0, 2.0])]).unwrap_err();
    assert_eq!(refusal.0, "the shader reads no parameter \"wave_scale\" of width 2");

    let name = water.plan().textures().next().unwrap().1.file.clone().unwrap();
    image::RgbaImage::new(3, 3).save(folder.path().join(&name)).unwrap();
    let refusal = program.load(&facing_the_wall()).err().unwrap();
    assert_eq!(refusal.0, format!("{name}: it is not the image that the manifest describes"));
}

#[test]
fn a_host_s_own_bed_replaces_the_exported_one() {
    let lifted_by = |lift: serde_json::Value| {
        let nodes = json!({
            "lift": lift,
            "offset": { "type": "multiply", "inputs": { "a": "lift", "b": [0, 0.5, 0] } },
            "out": { "type": "output", "inputs": { "offset": "offset" } },
        });
        crate::support::file(json!({ "scene": { "name": "sea" }, "nodes": nodes }))
    };
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let expected =
        program(&lifted_by(json!({ "type": "parameter", "inputs": { "value": 2 } })), folders[0].path());
    let mut over_bed = program(&lifted_by(json!({ "type": "bed_depth" })), folders[1].path());
    let expected = expected.draw(&facing_the_wall());
    assert!(over_bed.draw(&facing_the_wall()) != expected);
    let ground =
        tideforge::scene::bed::HeightMap::new([-50.0; 2].into(), [100.0; 2].into(), 2, &[LEVEL_M - 2.0; 4]);
    over_bed.bed = Some(ground.unwrap());
    assert!(over_bed.draw(&facing_the_wall()) == expected);
}
