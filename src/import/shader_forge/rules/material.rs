//! The Main node and the pass settings, which become lighting nodes and the `output`.

use super::lighting::{self, Mode, main_input, scaled, sum};
use crate::import::draft::{Form, Value, sketch};
use crate::import::shader_forge::parse::{Record, Source, excerpt};
use crate::import::shader_forge::rule::Rule;

/// Whether Shader Forge would use one of Main's inputs, if it is wired.
pub fn has_effect(source: &Source, input: &str) -> bool {
    let (mode, main) = (Mode::of(source), &source.nodes[source.main]);
    let is_wired = |input: &str| main.link(input).is_some();
    let diffuse = mode != Mode::Unlit && is_wired("diff");
    let specular = !matches!(mode, Mode::Unlit | Mode::Lambert) && is_wired("spec");
    is_wired(input)
        && match input {
            "diff" | "diffpow" | "transm" | "lwrap" | "amdfl" | "difocc" => diffuse,
            "spec" | "gloss" | "amspl" | "spcocc" => specular,
            "custl" => mode == Mode::Unlit,
            "alpha" | "refract" => source.pass.code("rpth", 0) == 0,
            "voffset" => source.pass.code("vtps", 0) != 1,
            "disp" | "tessPhong" => is_wired("tess"),
            "olcol" => is_wired("olwid"),
            "normal" | "emission" | "clip" | "olwid" | "tess" => true,
            _ => false,
        }
}

/// Main's normal input as a unit vector in our world space.
pub fn normal(r: &Rule) -> Option<Value> {
    let to_world =
        |x: Value, space: &str| sketch("transform").with("x", x).set("from", space).set("to", "world");
    let world = match r.context.source.pass.code("nrsp", 0) {
        1 => r.helper(to_world(r.input_as("normal", Form::World)?, "object")).first(3),
        2 => r.input_as("normal", Form::World)?,
        _ => r.helper(to_world(r.input("normal")?, "tangent").maybe("normal", r.mesh_normal())).first(3),
    };
    Some(r.of("normalize", world).held_as(Form::World))
}

/// Our screen UV, moved by Main's refraction input.
pub fn refracted_uv(r: &Rule) -> Option<Value> {
    let moved = sketch("multiply_add").with("x", main_input(r, "refract", 2)?).with("scale", [1.0, -1.0]);
    Some(r.helper(moved.with("offset", r.read("screen", "uv", 2))).value())
}

/// Main's vertex offset and displacement, in world metres.
pub fn offset(r: &Rule) -> Option<Value> {
    let moved = sum(r, ["voffset", "disp"].map(|input| r.input_as(input, Form::World)))?;
    let in_world = sketch("transform").with("x", moved).set("from", "object").set("to", "world");
    if r.has("voffset") && r.context.source.pass.code("vomd", 0) == 1 {
        let position = r.helper(in_world.set("kind", "position")).first(3);
        return Some(r.apply("subtract", position, r.read("position", "rest", 3)));
    }
    Some(r.helper(in_world).first(3))
}

/// Our blend mode, with the colour and alpha that make it equal the pass's pair of factors.
fn blend(r: &Rule, color: Value, alpha: Option<Value>) -> (&'static str, Value, Option<Value>) {
    let pass = &r.context.source.pass;
    let is_opaque_preset = pass.text("blpr") == Some("0");
    let factors = if is_opaque_preset { (0, 1) } else { (pass.code("bsrc", 0), pass.code("bdst", 1)) };
    match factors {
        (0, 1) => ("opaque", color, None),
        (3, 1) => ("opaque", scaled(r, color, alpha), None),
        (3, 7) => ("alpha", color, alpha),
        (0, 7) => ("premultiplied", color, alpha),
        (0, 0) => ("add", color, None),
        (3, 0) => ("add", color, alpha),
        (2, 0) => ("add", r.apply("multiply", &color, &color), None),
        (0, 6) | (8, 0) => ("screen", color, None),
        (4, 1) | (1, 2) => ("multiply", color, None),
        (4, 2) => ("multiply", r.apply("multiply", color, 2.0), None),
        (4, 0) => ("multiply", r.apply("add", color, 1.0), None),
        (1, 6) => ("multiply", r.of("one_minus", color), None),
        _ => {
            r.lose(
                "this pair of blend factors has no equivalent; alpha blending stands in",
                pass.quote(&["bsrc", "bdst"]),
            );
            ("alpha", color, alpha)
        }
    }
}

fn fogged(r: &Rule, color: Value) -> Value {
    let pass = &r.context.source.pass;
    if !pass.flag("ufog", true) {
        return color;
    }
    let haze: Value = match pass.flag("fgoc", false) {
        true => ["fgcr", "fgcg", "fgcb"].map(|key| pass.number(key, 0.5)).into(),
        false if r.is_gamma() => r.as_numbers(r.read("fog", "haze", 3)),
        false => return r.helper(sketch("fog").with("color", color)).first(3),
    };
    r.helper(sketch("lerp").with("a", color).with("b", haze).with("t", r.read("fog", "amount", 1))).value()
}

/// Reports what the pass and Main ask for that has no equivalent.
fn report_losses(r: &Rule) {
    let (source, main) = (r.context.source, r.record);
    let pass = &source.pass;
    let is_on = |keys: &[&str]| keys.iter().any(|key| pass.flag(key, false));
    let is_lit = Mode::of(source) != Mode::Unlit;
    let lose = |text: &str, inputs: &[&str], keys: &[&str]| {
        let links = inputs.iter().filter_map(|input| main.link(input));
        let mut original: Vec<String> =
            links.map(|l| format!("{}-{}-{}", l.input, l.from_id, l.output)).collect();
        original.push(pass.quote(keys));
        r.lose(text, original.join("\n").trim());
    };
    if r.has("olwid") {
        lose("the outline pass is left out; the nodes that fed it are kept", &["olwid", "olcol"], &["olmd"]);
    }
    if r.has("tess") {
        lose(
            "tessellation is left out; any displacement is added to the offset",
            &["tess", "tessPhong", "disp"],
            &["tesm"],
        );
    }
    match pass.code("vtps", 0) {
        0 => {}
        1 => lose(
            "vertices cannot be placed in clip space; the `flat` scene fills the screen instead",
            &["voffset"],
            &["vtps"],
        ),
        _ => lose("the mesh is not turned to face the camera", &[], &["vtps"]),
    }
    let biased = pass.number("ofsf", 0.0) != 0.0 || pass.number("ofsu", 0.0) != 0.0;
    let settings: [(bool, &str, &[&str]); 9] = [
        (is_lit && r.has("spec") && is_on(&["rprd"]), "the sky stands in for reflection probes", &["rprd"]),
        (
            is_lit && is_on(&["bkdf", "lmpd", "lprd"]),
            "ambient light stands in for lightmaps and light probes",
            &["bkdf", "lmpd", "lprd"],
        ),
        (pass.code("dpts", 2) != 2, "the depth test is always less-or-equal", &["dpts"]),
        (biased, "the depth bias is left out", &["ofsf", "ofsu"]),
        (pass.code("coma", 15) & 0b1110 != 0b1110, "the colour mask is left out", &["coma"]),
        (
            is_on(&["stcl"]),
            "the stencil test is left out",
            &["stcl", "stva", "stmr", "stmw", "stcp", "stps", "stfa", "stfz"],
        ),
        (is_on(&["atcv"]), "alpha to coverage is left out", &["atcv"]),
        (
            pass.flag("ufog", true) && is_on(&["fgom", "fgod", "fgor"]),
            "fog follows the scene's haze, whatever the shader's own mode, density and range",
            &["fgom", "fgod", "fgor", "fgmd", "fgde", "fgrn", "fgrf"],
        ),
        (
            r.has("clip") && pass.code("dith", 0) > 0,
            "the dither pattern is our own, of the same size",
            &["dith"],
        ),
    ];
    settings.into_iter().filter(|setting| setting.0).for_each(|(_, text, keys)| lose(text, &[], keys));
    if let Some(includes) = pass.text("cgin") {
        r.lose(
            "its include files are left out",
            includes.split('|').map(super::code::decode).collect::<Vec<_>>().join("\n"),
        );
    }
    let opacity = r.source_of("alpha").filter(|_| r.has("alpha"));
    let stored = |node: &Record| node.fields.number(if node.kind == "Slider" { "cur" } else { "v1" }, 0.0);
    if opacity
        .filter(|node| matches!(node.kind, "Slider" | "ValueProperty"))
        .is_some_and(|node| stored(node) == 0.0)
    {
        r.remark("its opacity is a parameter whose default is 0; the value in use was in a Unity material");
    }
    let is_idle = |input: &&str| !has_effect(source, input) && *input != "voffset";
    for input in main.links.iter().filter(|link| link.from.is_some()).map(|link| link.input).filter(is_idle) {
        r.remark(format!("Main's input `{}` had no effect in this mode, so it is not wired", excerpt(input)));
    }
}

pub fn output(r: &Rule, offset: Option<Value>) {
    let source = r.context.source;
    let (pass, mode, mut alpha) = (&source.pass, Mode::of(source), main_input(r, "alpha", 1));
    let light = match mode {
        Mode::Unlit => main_input(r, "custl", 3),
        _ => lighting::lit(r, mode, alpha.clone().filter(|_| pass.code("trmd", 0) == 1)),
    };
    let mut color = sum(r, [light, main_input(r, "emission", 3)]).unwrap_or_else(|| {
        r.remark("nothing gives it a colour, so it is black, as in Unity");
        0.0.into()
    });
    if let Some(uv) = &r.context.refracted_uv {
        let behind = r.as_numbers(r.helper(sketch("scene_color").with("screen_uv", uv)).first(3));
        let mixed =
            sketch("lerp").with("a", behind).with("b", color).with("t", alpha.take().unwrap_or(1.0.into()));
        color = r.helper(mixed).value();
    }
    let (blend, color, alpha) = blend(r, fogged(r, color), alpha);
    let clip = main_input(r, "clip", 1).map(|clip| match pass.code("dith", 0) {
        size @ 1..=3 => {
            r.helper(sketch("dither").with("x", clip).set("pattern", format!("{0}x{0}", size + 1))).first(1)
        }
        _ => clip,
    });
    let cull = ["back", "front", "none"][pass.code("culm", 0).clamp(0, 2) as usize];
    let node = sketch("output")
        .maybe("offset", offset)
        .with("color", r.as_light(color))
        .maybe("alpha", alpha)
        .maybe("clip", clip);
    r.main(node.set("blend", blend).set("cull", cull).set("depth_write", pass.flag("wrdp", true)));
    r.context.project.settings_fault.iter().for_each(|fault| r.remark(fault));
    if r.is_gamma() && !["opaque", "multiply"].contains(&blend) {
        r.remark("it is blended over the scene in linear light, where Unity blended sRGB numbers");
    }
    report_losses(r);
}
