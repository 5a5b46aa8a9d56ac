//! Main's inputs and the pass settings.

use std::f64::consts::PI;

use glam::{DVec3, Vec2, dvec3};
use tideforge::Surface;
use tideforge::compile::{Blend, Cull, RenderState};
use tideforge::import::Imported;

use super::scene::{from_tangent_space, view};
use super::{Inputs, constants, import, mirrored, notes, shader};
use crate::pixel::{AMBIENT, Pixel, SHADOW, SUN, SUN_COLOR};
use crate::support::{assert_close, compiled, wgsl};

const DIFFUSE: DVec3 = dvec3(0.8, 0.4, 0.2);
const SPECULAR: DVec3 = dvec3(0.3, 0.6, 0.5);
const BUMP: DVec3 = dvec3(0.1, 0.2, 1.0);

fn material(version: &str, pass: &str, inputs: Inputs) -> Imported {
    let (mut nodes, links) = constants(inputs);
    nodes.push(format!("Final,id:0|{}", links.join(",")));
    import(&shader(version, pass, &nodes))
}

#[track_caller]
fn shows(version: &str, pass: &str, inputs: Inputs, rgb: DVec3, alpha: f64) {
    let document = material(version, pass, inputs).document;
    wgsl(&document);
    let compiled = compiled(&document);
    assert_close(&Pixel::default().value(&compiled, compiled.color), &rgb.extend(alpha).to_array(), 1e-9);
}

/// Lit, with a diffuse colour and a bumped normal.
#[track_caller]
fn lit(pass: &str, more: Inputs, rgb: DVec3) {
    let inputs: Inputs = &[("diff", &DIFFUSE.to_array()), ("normal", &BUMP.to_array())];
    shows("1.38", pass, &[inputs, more].concat(), rgb, 1.0);
}

/// The normal, the cosine of the sun's angle, and the light that arrives.
fn sunlight() -> (DVec3, f64, DVec3) {
    let normal = from_tangent_space(BUMP).normalize();
    (normal, normal.dot(mirrored(SUN)), SUN_COLOR * SHADOW)
}

#[test]
fn unlit_adds_emission_to_custom_lighting_and_ignores_the_rest() {
    let inputs: Inputs = &[("emission", &[0.1, 0.2]), ("custl", &[0.5]), ("diff", &[9.0])];
    shows("1.38", "limd:0", inputs, dvec3(0.6, 0.7, 0.5), 1.0);
    assert!(notes(&material("1.38", "limd:0", inputs)).contains("`diff` had no effect"));
}

#[test]
fn diffuse_light() {
    let (_, cosine, light) = sunlight();
    let plain = (light * cosine + AMBIENT) * DIFFUSE;
    lit("", &[("custl", &[9.0])], plain);
    lit("limd:3", &[("emission", &[0.25])], plain + 0.25);
    lit("uamb:False", &[], light * cosine * DIFFUSE);
    lit("dbil:True", &[], (light * 2.0 * cosine + AMBIENT) * DIFFUSE);
    lit("", &[("amdfl", &[0.5]), ("difocc", &[0.25])], (light * cosine + (AMBIENT + 0.5) * 0.25) * DIFFUSE);
    lit("", &[("diffpow", &[2.5])], (light * cosine.powf(2.5) + AMBIENT) * DIFFUSE);
    let w = dvec3(1.8, 1.0, 0.2) / 2.0;
    let direct = |cosine: f64| (cosine * (1.0 - w) + w).max(DVec3::ZERO);
    let wrapped: Inputs = &[("lwrap", &[1.8, 1.0, 0.2]), ("transm", &[0.5])];
    lit("", wrapped, (light * (direct(cosine) + direct(-cosine) * 0.5) + AMBIENT) * DIFFUSE);
}

#[test]
fn specular_light() {
    let (normal, cosine, light) = sunlight();
    let diffuse = (light * cosine + AMBIENT) * DIFFUSE;
    let blinn = normal.dot((view() + mirrored(SUN)).normalize());
    let phong = (-mirrored(SUN)).reflect(normal).dot(view());
    let with_gloss: Inputs = &[("spec", &SPECULAR.to_array()), ("gloss", &[0.2])];
    let highlight = |cosine: f64, exponent: f64| light * SPECULAR * cosine.powf(exponent);
    lit("limd:1", &with_gloss[..1], diffuse + highlight(blinn, 64.0));
    lit("limd:1", with_gloss, diffuse + highlight(blinn, 8.0));
    lit("limd:1,grmd:1", with_gloss, diffuse + highlight(blinn, 512.0));
    lit("limd:1,rmgx:False", with_gloss, diffuse + highlight(blinn, 0.2));
    lit("limd:2", with_gloss, diffuse + highlight(phong, 8.0));
    lit("limd:1,enco:True", with_gloss, diffuse * 0.4 + highlight(blinn, 8.0) * 16.0 / (8.0 * PI));
    lit("limd:2,enco:True", with_gloss, diffuse * 0.4 + highlight(phong, 8.0) * 10.0 / (2.0 * PI));
    let ambient: Inputs = &[("amspl", &[0.5]), ("spcocc", &[0.25])];
    lit("limd:1", &[with_gloss, ambient].concat(), diffuse + highlight(blinn, 8.0) + SPECULAR * 0.125);

    // Up to 0.16 there was a Lambert mode, and the others were one higher.
    let inputs: Inputs =
        &[("diff", &DIFFUSE.to_array()), ("normal", &BUMP.to_array()), with_gloss[0], with_gloss[1]];
    shows("0.16", "limd:1", inputs, diffuse, 1.0);
    shows("0.16", "limd:2", inputs, diffuse + highlight(blinn, 8.0), 1.0);
}

#[test]
fn physically_based_light() {
    let (normal, to_sun, light) = sunlight();
    let halfway = (view() + mirrored(SUN)).normalize();
    let (to_view, a2) = (normal.dot(view()), (1.0_f64 - 0.4).powi(4));
    let facets = a2 / (PI * (normal.dot(halfway).powi(2) * (a2 - 1.0) + 1.0).powi(2));
    let spread = |cosine: f64| (cosine * cosine * (1.0 - a2) + a2).sqrt();
    let lobe = PI * facets * 0.5 / (to_sun * spread(to_view) + to_view * spread(to_sun)) * to_sun;
    let highlight =
        |head_on: DVec3| light * lobe * (head_on + (1.0 - head_on) * (1.0 - view().dot(halfway)).powi(5));
    let diffuse = (light * to_sun + AMBIENT) * DIFFUSE;
    let metal = highlight(DVec3::splat(0.04).lerp(DIFFUSE, 0.25));
    lit("limd:3", &[("spec", &[0.25]), ("gloss", &[0.4])], diffuse * 0.96 * 0.75 + metal);
    lit(
        "limd:3,spmd:0",
        &[("spec", &SPECULAR.to_array()), ("gloss", &[0.4])],
        diffuse * 0.4 + highlight(SPECULAR),
    );
}

#[test]
fn normals_in_each_space() {
    for space in [1, 2] {
        let expected = (SUN_COLOR * SHADOW * BUMP.normalize().dot(mirrored(SUN)) + AMBIENT) * DIFFUSE;
        lit(&format!("nrsp:{space}"), &[], expected);
    }
}

#[test]
fn opacity_refraction_and_blending() {
    let (color, inputs): (_, Inputs) = (DVec3::splat(0.5), &[("emission", &[0.5]), ("alpha", &[0.25])]);
    for (pass, blend, rgb, alpha) in [
        ("", Blend::Opaque, color, 1.0),
        ("blpr:0,bsrc:3,bdst:7", Blend::Opaque, color, 1.0),
        ("bsrc:3,bdst:7", Blend::Alpha, color, 0.25),
        ("bsrc:3,bdst:7,rpth:1", Blend::Alpha, color, 1.0),
        ("bsrc:0,bdst:7", Blend::Premultiplied, color, 0.25),
        ("bsrc:0,bdst:0", Blend::Add, color, 1.0),
        ("bsrc:3,bdst:0", Blend::Add, color, 0.25),
        ("bsrc:3,bdst:1", Blend::Opaque, color * 0.25, 1.0),
        ("bsrc:0,bdst:6", Blend::Screen, color, 1.0),
        ("blpr:3,bsrc:4,bdst:1", Blend::Multiply, color, 1.0),
    ] {
        shows("1.06", pass, inputs, rgb, alpha);
        assert_eq!(compiled(&material("1.06", pass, inputs).document).state.blend, blend, "{pass}");
    }
    let refracting = [inputs, &[("refract", &[0.1, 0.2])]].concat();
    shows("1.38", "bsrc:3,bdst:7", &refracting, dvec3(0.8, 0.2, 0.75).lerp(color, 0.25), 1.0);
    let reflective = (SUN_COLOR * SHADOW * SUN.y + AMBIENT) * 0.25 + 0.5;
    shows("1.38", "trmd:1,bsrc:0,bdst:7", &[inputs, &[("diff", &[1.0])]].concat(), reflective, 0.25);

    let state = |pass| compiled(&material("1.38", pass, inputs).document).state;
    assert_eq!(state(""), RenderState { blend: Blend::Opaque, cull: Cull::Back, depth_write: true });
    assert_eq!(
        state("culm:2,wrdp:False"),
        RenderState { blend: Blend::Opaque, cull: Cull::None, depth_write: false }
    );
    assert_eq!(state("culm:1").cull, Cull::Front);
    for (clip, is_dropped) in [(0.49, 1.0), (0.5, 0.0)] {
        let compiled = compiled(&material("1.38", "", &[("clip", &[clip])]).document);
        assert_eq!(Pixel::default().value(&compiled, compiled.discard), [is_dropped]);
    }
}

#[test]
fn the_offset_is_left_handed_and_may_be_a_position() {
    let offset = |pass: &str, inputs: Inputs| {
        let compiled = compiled(&material("1.38", pass, inputs).document);
        Pixel::default().value(&compiled, compiled.offset)
    };
    assert_eq!(offset("", &[("voffset", &[1.0, 2.0, 3.0])]), [1.0, 2.0, -3.0]);
    assert_eq!(offset("", &[("voffset", &[0.5])]), [0.5, 0.5, -0.5]);
    assert_eq!(offset("vomd:1", &[("voffset", &[1.0, 2.0, 3.0])]), [-1.0, 2.0, 0.0]);
    assert_eq!(offset("", &[("disp", &[0.0, 2.0]), ("tess", &[4.0])]), [0.0, 2.0, 0.0]);
}

#[test]
fn imported_waves_carry_floaters_even_when_they_read_the_scene() {
    // normal * sin(z + time) * DepthBlend, with the same product as its colour.
    let imported = import(&shader(
        "1.38",
        "limd:0,ufog:False",
        &[
            "Final,id:0|voffset-1-OUT,emission-1-OUT",
            "Multiply,id:1|A-2-OUT,B-3-OUT,C-7-OUT",
            "NormalVector,id:2",
            "Sin,id:3|IN-4-OUT",
            "Add,id:4|A-5-Z,B-6-T",
            "FragmentPosition,id:5",
            "Time,id:6",
            "DepthBlend,id:7",
        ],
    ));
    assert!(notes(&imported).contains("floaters cannot see DepthBlend"));
    assert!(wgsl(&imported.document).contains("scene_depth_texture"));
    let height = Surface::new(&compiled(&imported.document)).unwrap().height(Vec2::new(1.0, 0.5), 2.0);
    assert_close(&[height.into()], &[1.5_f64.sin()], 1e-4);
}

#[test]
fn what_has_no_equivalent_is_noted_and_framed_with_its_text() {
    let pass = "dpts:6,stcl:True,stva:128,bsrc:5,bdst:9,rprd:True,ofsf:-1,coma:8,vtps:2";
    let imported = material("1.38", pass, &[("olwid", &[0.1]), ("tess", &[4.0]), ("spec", &[1.0])]);
    for (word, original) in [
        ("outline", "olwid-100-OUT"),
        ("tessellation", "tess-101-OUT"),
        ("depth test", "dpts:6"),
        ("stencil", "stva:128"),
        ("blend factors", "bsrc:5,bdst:9"),
        ("probes", "rprd:True"),
        ("depth bias", "ofsf:-1"),
        ("colour mask", "coma:8"),
        ("face the camera", "vtps:2"),
    ] {
        let graph = &imported.document.graph;
        assert!(notes(&imported).contains(word) && graph.nodes["out"].comment.contains(word), "{word}");
        assert!(
            graph.frames.iter().any(|frame| frame.text.contains(word) && frame.text.contains(original)),
            "{word}"
        );
    }
}
