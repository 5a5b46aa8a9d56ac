//! Rules for the nodes that only compute: maths, colour, vectors and UVs.

use crate::import::draft::{Form, Shape, Sketch, Value, sketch};
use crate::import::shader_forge::rule::{Outputs, Rule, out};

/// How a node's result follows from its inputs.
#[derive(Clone, Copy)]
enum Gives {
    /// As wide as its widest input.
    Widest,
    Width(u8),
    /// The same, and it is mirrored when all its inputs are.
    Vector,
    /// One number, which mirroring all its inputs leaves as it is.
    Measure,
}

use Gives::{Measure, Vector, Widest, Width};

/// The nodes that are one library node with other names: theirs, ours, the wires and the result.
const DIRECT: &[(&str, &str, &str, Gives)] = &[
    ("Abs", "abs", "IN>x", Widest),
    ("ArcCos", "acos", "IN>x", Widest),
    ("ArcSin", "asin", "IN>x", Widest),
    ("ArcTan", "atan", "IN>x", Widest),
    ("Ceil", "ceil", "IN>x", Widest),
    ("Clamp", "clamp", "IN>x MIN>min MAX>max", Widest),
    ("Clamp01", "saturate", "IN>x", Widest),
    ("Cos", "cos", "IN>x", Widest),
    ("Cross", "cross", "A>a B>b", Width(3)),
    ("DDXY", "derivative", "IN>x", Widest),
    ("Distance", "distance", "A>a B>b", Measure),
    ("Divide", "divide", "A>a B>b", Widest),
    ("Floor", "floor", "IN>x", Widest),
    ("Frac", "fract", "IN>x", Widest),
    ("HsvToRgb", "hsv_to_rgb", "H>hue S>saturation V>value", Width(3)),
    ("Hue", "hsv_to_rgb", "IN>hue", Width(3)),
    ("If", "compare", "A>a B>b GT>greater EQ>equal LT>less", Widest),
    ("InverseLerp", "inverse_lerp", "A>from B>to V>x", Widest),
    ("Length", "length", "IN>x", Measure),
    ("Lerp", "lerp", "A>a B>b T>t", Widest),
    ("Negate", "negate", "IN>x", Vector),
    ("Normalize", "normalize", "IN>x", Vector),
    ("OneMinus", "one_minus", "IN>x", Widest),
    ("Reciprocal", "reciprocal", "IN>x", Widest),
    ("Reflect", "reflect", "A>ray B>normal", Vector),
    ("RemapRangeAdvanced", "remap", "IN>x IMIN>from_min IMAX>from_max OMIN>to_min OMAX>to_max", Widest),
    ("Round", "round", "IN>x", Widest),
    ("Sign", "sign", "IN>x", Widest),
    ("Sin", "sin", "IN>x", Widest),
    ("Smoothstep", "smoothstep", "A>from B>to V>x", Widest),
    ("Sqrt", "sqrt", "IN>x", Widest),
    ("Step", "step", "A>edge B>x", Widest),
    ("Subtract", "subtract", "A>a B>b", Vector),
    ("Tan", "tan", "IN>x", Widest),
    ("Trunc", "trunc", "IN>x", Widest),
    ("VectorProjection", "project", "A>x B>onto", Vector),
];

/// By `blmd`.
const BLEND_MODES: [&str; 21] = [
    "darken",
    "multiply",
    "color_burn",
    "linear_burn",
    "",
    "lighten",
    "screen",
    "color_dodge",
    "add",
    "",
    "overlay",
    "",
    "hard_light",
    "vivid_light",
    "linear_light",
    "pin_light",
    "hard_mix",
    "difference",
    "exclusion",
    "subtract",
    "divide",
];

/// The form in which a node that mirroring passes through can work with no conversions.
fn shared_form(r: &Rule) -> Form {
    let all_world = !r.inputs.is_empty() && r.inputs.iter().all(|(_, value)| value.form == Form::World);
    if all_world { Form::World } else { Form::Unity }
}

fn direct(r: &Rule) -> Option<Outputs> {
    let &(_, kind, wires, gives) = DIRECT.iter().find(|row| row.0 == r.record.kind)?;
    let form = if matches!(gives, Vector | Measure) { shared_form(r) } else { Form::Unity };
    let node = r.main(r.wired_as(kind, wires, form));
    Some(out(match gives {
        Widest => node.value(),
        Width(width) => node.first(width),
        Vector => in_form(node.value(), form),
        Measure => node.first(1),
    }))
}

/// A result is only a world vector if a world vector went into it.
fn in_form(value: Value, form: Form) -> Value {
    if value.width() == 3 { value.held_as(form) } else { value }
}

/// Add, Multiply, Min and Max, which take up to five inputs.
fn chain(r: &Rule, kind: &str) -> Outputs {
    let is_world = |value: &Value| value.form == Form::World;
    let values = || r.inputs.iter().map(|(_, value)| value);
    let form = match kind {
        "add" => shared_form(r),
        "multiply" if values().filter(|v| is_world(v)).count() == 1 && values().all(|v| v.width() < 4) => {
            Form::World
        }
        _ => Form::Unity,
    };
    let form_of = |input: &str| if r.raw(input).as_ref().is_some_and(is_world) { form } else { Form::Unity };
    let needed = ["A", "B"].map(|input| r.need_as(input, form_of(input)));
    let optional = ["C", "D", "E"].map(|input| r.input_as(input, form_of(input)));
    let mut terms: Vec<Value> = needed.into_iter().chain(optional).flatten().collect();
    let held = if terms.iter().any(is_world) { form } else { Form::Unity };
    // Padding comes first: a scalar fills the whole result, and not just the inputs before it.
    let width = terms.iter().map(Value::width).fold(1, u8::max);
    terms = terms.into_iter().map(|term| r.cast(term, width)).collect();
    let last = terms.pop();
    let rest = terms.into_iter().reduce(|a, b| r.apply(kind, a, b));
    out(in_form(r.main(sketch(kind).maybe("a", rest).maybe("b", last)).value(), held))
}

fn maths(r: &Rule) -> Option<Outputs> {
    let field = |key: &str, default: f64| r.fields.number(key, default);
    let ends = |kind: &str, wire: &str, [low, high]: [&str; 2], [first, second]: [&str; 2]| {
        r.wired(kind, wire).with(low, field(first, 0.0)).with(high, field(second, 1.0))
    };
    let node: Sketch = match r.record.kind {
        "Add" => return Some(chain(r, "add")),
        "Multiply" => return Some(chain(r, "multiply")),
        "Min" => return Some(chain(r, "min")),
        "Max" => return Some(chain(r, "max")),
        "Power" => {
            // HLSL multiplies out a literal exponent. With any other, a negative base gives NaN, which shows black.
            let is_literal = r.source_of("EXP").is_some_and(|from| from.kind == "Vector1");
            r.wired("power", "VAL>base EXP>exponent")
                .set("negative_base", if is_literal { "exact" } else { "zero" })
        }
        "Fmod" => r.wired("modulo", "A>a B>b").set("sign", "a"),
        "Exp" => r.wired("exp", "IN>x").set("base", r.choice("et", 0, &["e", "2"])),
        "Log" => r.wired("log", "IN>x").set("base", r.choice("lt", 0, &["e", "2", "10"])),
        "ConstantClamp" => ends("clamp", "IN>x", ["min", "max"], ["min", "max"]),
        "ConstantLerp" => ends("lerp", "IN>t", ["a", "b"], ["a", "b"]),
        "ConstantInverseLerp" => ends("inverse_lerp", "IN>x", ["from", "to"], ["a", "b"]),
        "RemapRange" => ends("remap", "IN>x", ["from_min", "from_max"], ["frmn", "frmx"])
            .with("to_min", field("tomn", -1.0))
            .with("to_max", field("tomx", 1.0)),
        "Posterize" => {
            let steps = r.need("STPS").map(|steps| r.cast(steps, 1));
            r.wired("posterize", "IN>x").maybe("steps", steps).set("clamp", false)
        }
        "Blend" => (r.wired("blend", "SRC>top DST>base"))
            .set("mode", r.choice("blmd", 10, &BLEND_MODES))
            .set("clamp", r.fields.flag("clmp", true)),
        "ArcTan2" => {
            let range = r.choice("attp", 0, &["radians", "signed", "turns", "folded"]);
            return Some(out(r.main(r.wired("atan2", "A>y B>x")).matched(range)));
        }
        "DDX" => return Some(out(r.main(r.wired("derivative", "IN>x")).matched("right"))),
        "DDY" => return Some(out(r.of("negate", r.main(r.wired("derivative", "IN>x")).matched("down")))),
        "Noise" => return Some(noise(r)),
        _ => return None,
    };
    Some(out(r.main(node).value()))
}

fn noise(r: &Rule) -> Outputs {
    let point = r.input("XY").unwrap_or_else(|| r.unity_uv());
    if !r.at_rest {
        return out(r.main(sketch("sine_hash").with("uv", point)).first(1));
    }
    r.remark("white noise was blended between vertices; for the offset it is smooth value noise, which floaters can ride");
    // Unity's plane has ten cells to a unit of UV.
    out(r.main(sketch("value_noise").with("uv", point).with("scale", [10.0, 10.0])).first(1))
}

fn color(r: &Rule) -> Option<Outputs> {
    Some(match r.record.kind {
        "RgbToHsv" => {
            let node = r.main(r.wired("rgb_to_hsv", "IN>rgb"));
            let parts = [("HOUT", "hue"), ("SOUT", "saturation"), ("VOUT", "value")];
            parts.map(|(id, port)| (id, node.output(port, 1))).into()
        }
        "Desaturate" => {
            let node = r.main(r.wired("desaturate", "COL>rgb DES?>amount").set("weights", "video"));
            out(if r.has("DES") { node.first(3) } else { node.output("luminance", 1) })
        }
        "ChannelBlend" => {
            let (mask, mode) = (r.need_or_zero("M"), r.choice("chbt", 0, &["sum", "layers"]));
            let layers =
                [("R", "r"), ("G", "g"), ("B", "b"), ("A", "a")].into_iter().take(mask.width().into());
            let base = if mode == "layers" { r.input("BTM") } else { None };
            let node = sketch("channel_blend").with("mask", mask).maybe("base", base).set("mode", mode);
            out(r
                .main(layers.fold(node, |node, (input, port)| node.with(port, r.need_or_zero(input))))
                .value())
        }
        "BlendOver" => blend_over(r),
        _ => return None,
    })
}

fn blend_over(r: &Rule) -> Outputs {
    const GAMMA: f64 = 2.2;
    let [top, base] = ["SRC", "DST"].map(|input| r.cast(r.need_or_zero(input), 4));
    let node = r.main(sketch("blend_over").with("top", &top).with("base", &base));
    let (mut rgb, alpha, mut rgba) = (node.first(3), node.output("alpha", 1), node.output("rgba", 4));
    if r.fields.flag("gmcr", false) {
        let power =
            |x: Value, to: f64| r.helper(sketch("power").with("base", x).with("exponent", to)).value();
        let [over, under] = [&top, &base].map(|layer| power(r.pick(layer, "xyz"), GAMMA));
        let mixed = r.helper(sketch("lerp").with("a", under).with("b", over).with("t", r.component(&top, 3)));
        rgb = power(mixed.value(), 1.0 / GAMMA);
        rgba = r.helper(sketch("append").with("a", &rgb).with("b", &alpha)).first(4);
    }
    vec![("OUT", rgba), ("OUT_RGB", rgb), ("OUT_A", alpha)]
}

fn vector(r: &Rule) -> Option<Outputs> {
    let matrix = |input: &str| r.raw(input).filter(|value| value.shape == Shape::Matrix);
    Some(match r.record.kind {
        "Append" => append(r),
        "ComponentMask" => component_mask(r),
        "Dot" => {
            let range = r.choice("dt", 0, &["value", "positive", "negative", "absolute", "half"]);
            out(r.main(r.wired_as("dot", "A>a B>b", shared_form(r))).output(range, 1))
        }
        "VectorRejection" => {
            let form = shared_form(r);
            out(in_form(r.main(r.wired_as("project", "A>x B>onto", form)).matched("across"), form))
        }
        "NormalBlend" => {
            let node = r.wired("normal_blend", "BSE>base DTL>detail").with("flat", [0.0, 0.0, 1.0]);
            out(r.main(node.set("normalize", false)).first(3))
        }
        "Transpose" => {
            out(r.main(sketch("transpose").maybe("matrix", matrix("IN"))).value().shaped(Shape::Matrix))
        }
        "MultiplyMatrix" => out(match (matrix("A"), matrix("B")) {
            (Some(a), Some(b)) => {
                r.main(sketch("matrix_multiply").with("a", a).with("b", b)).value().shaped(Shape::Matrix)
            }
            (Some(a), None) => r.main(r.wired("matrix_apply", "B>x").with("matrix", a)).first(4),
            (None, Some(b)) => {
                let transposed = r.helper(sketch("transpose").with("matrix", b)).value();
                r.main(r.wired("matrix_apply", "A>x").with("matrix", transposed)).first(4)
            }
            (None, None) => r.main(r.wired("dot", "A>a B>b")).first(1),
        }),
        "Relay" | "Set" | "Get" => {
            let value = r.raw("IN").unwrap_or_else(|| r.need_or_zero("IN"));
            out(Value { input: r.main(sketch("reroute").with("x", &value)).value().input, ..value })
        }
        "StaticBranch" => {
            let on = f64::from(r.fields.flag("on", false));
            out(r.main(r.wired("switch", "A>if_off B>if_on").with("on", on)).value())
        }
        _ => return None,
    })
}

fn append(r: &Rule) -> Outputs {
    let parts = [Some(r.need_or_zero("A")), Some(r.need_or_zero("B")), r.input("C"), r.input("D")];
    let (mut node, mut width) = (sketch("append"), 0);
    for (part, port) in parts.into_iter().flatten().zip(["a", "b", "c", "d"]) {
        let kept = part.width().min(4 - width);
        if kept < part.width() {
            r.remark("it joins more than four numbers, so only the first four are kept");
        }
        if kept == 4 {
            node = sketch("swizzle").with("x", part).set("pick", "xyzw");
        } else if kept > 0 {
            node = node.with(port, r.cast(part, kept));
        }
        width += kept;
    }
    out(r.main(node).first(width))
}

fn component_mask(r: &Rule) -> Outputs {
    let codes =
        [("cc1", 0), ("cc2", -1), ("cc3", -1), ("cc4", -1)].map(|(key, default)| r.fields.code(key, default));
    let mut picks: Vec<usize> =
        codes.into_iter().filter_map(|code| code.try_into().ok()).filter(|&code| code < 4).collect();
    picks.resize(picks.len().max(1), 0);
    let flipped = |form: Form| {
        matches!(form, Form::Uv if picks.contains(&1)) || matches!(form, Form::World if picks.contains(&2))
    };
    let form = r.raw("IN").map(|value| value.form).filter(|&form| !flipped(form)).unwrap_or(Form::Unity);
    let whole = r.need_as("IN", form).unwrap_or(0.0.into());
    let letter = |&pick: &usize| {
        if whole.width() == 1 || pick < whole.width().into() {
            return ['x', 'y', 'z', 'w'][pick];
        }
        r.remark("it picks a component that its input lacks, which is 0 here");
        '0'
    };
    let letters: String = picks.iter().map(letter).collect();
    let picked = r.main(sketch("swizzle").with("x", &whole).set("pick", letters)).first(picks.len() as u8);
    match picks.len() {
        1 => vec![("OUT", picked.clone()), ("R", picked)],
        count => r.with_components(picked, &["OUT", "R", "G", "B", "A"][..=count]),
    }
}

fn uv(r: &Rule) -> Option<Outputs> {
    let ours = |kind: &str, wires: &str| r.wired(kind, wires).maybe("uv", r.input_as("UVIN", Form::Uv));
    let (node, form) = match r.record.kind {
        "Panner" => {
            let form =
                if r.raw("UVIN").is_none_or(|uv| uv.form == Form::Uv) { Form::Uv } else { Form::Unity };
            let up = if form == Form::Uv { -1.0 } else { 1.0 };
            let speed = [r.fields.number("spu", 1.0), r.fields.number("spv", 1.0) * up + 0.0];
            (r.wired("panner", "DIST?>time").maybe("uv", r.input_as("UVIN", form)).with("speed", speed), form)
        }
        "Rotator" => {
            let turning = ours("uv_rotate", "ANG?>time").with("speed", r.input("SPD").unwrap_or(1.0.into()));
            (turning.maybe("center", r.input_as("PIV", Form::Uv)), Form::Uv)
        }
        "Parallax" if r.at_rest => {
            r.remark("the offset cannot depend on the camera, so this copy has no parallax");
            (ours("uv_transform", ""), Form::Uv)
        }
        "Parallax" => {
            (ours("parallax", "HEI>height DEP?>depth REF?>level").maybe("normal", r.mesh_normal()), Form::Uv)
        }
        "UVTile" => {
            let uv = r.input("UVIN").unwrap_or_else(|| r.unity_uv());
            let tiles = r.wired("flipbook", "WDT>columns HGT>rows").with("frame", r.need_or_zero("TILE"));
            (tiles.with("uv", uv).set("whole_frames", false), Form::Unity)
        }
        _ => return None,
    };
    Some(vec![("UVOUT", r.main(node).first(2).held_as(form))])
}

pub fn translate(r: &Rule) -> Option<Outputs> {
    [direct, maths, color, vector, uv].into_iter().find_map(|rules| rules(r))
}
