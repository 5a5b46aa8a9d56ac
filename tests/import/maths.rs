//! Constants, properties, maths, colour, vectors and UVs.

use std::f64::consts::{E, PI, SQRT_2, TAU};

use glam::{DMat4, DVec3, dvec2, dvec3, dvec4};

use super::{gives, import, probe, shader, unity_uv};
use crate::pixel::Pixel;
use crate::support::{assert_close, compiled, wgsl};

const A: [f64; 3] = [0.3, -1.6, 2.5];
const B: [f64; 3] = [0.7, 0.4, -1.5];

fn each(a: [f64; 3], b: [f64; 3], op: impl Fn(f64, f64) -> f64) -> [f64; 3] {
    [0, 1, 2].map(|i| op(a[i], b[i]))
}

fn frac(x: f64) -> f64 {
    x - x.floor()
}

#[test]
fn constants_and_properties() {
    gives("Vector1,v1:1E-05", &[], [1e-5]);
    gives("Vector2,v1:1,v2:-2", &[], [1.0, -2.0]);
    gives("Vector3,v3:3", &[], [0.0, 0.0, 3.0]);
    gives("Vector4,v1:1,v2:2,v3:3,v4:4", &[], [1.0, 2.0, 3.0, 4.0]);
    for (node, number) in
        [("Pi", PI), ("Tau", TAU), ("E", E), ("Phi", 0.5 + 1.25_f64.sqrt()), ("Root2", SQRT_2)]
    {
        gives(node, &[], [number]);
    }
    gives("ValueProperty,ptlb:V,v1:2.5", &[], [2.5]);
    gives("Slider,ptlb:S,min:-1,cur:0.25,max:3", &[], [0.25]);
    gives("ToggleProperty,ptlb:T,on:True", &[], [1.0]);
    gives("SwitchProperty,ptlb:S,on:False", &[("A", &A), ("B", &B)], A);
    gives("SwitchProperty,ptlb:S,on:True", &[("A", &A), ("B", &[2.0])], [2.0; 3]);
    gives("Vector4Property,ptlb:V,v1:1,v2:2,v3:3,v4:4.XYZ", &[], [1.0, 2.0, 3.0]);
    gives("Vector4Property,ptlb:V,v1:1,v2:2,v3:3,v4:4.W", &[], [4.0]);
    let half = (0.555_f64 / 1.055).powf(2.4);
    gives("Color,ptlb:C,c1:1,c2:0.5,c3:0,c4:0.5.RGB", &[], [1.0, half, 0.0]);
    gives("Color,ptlb:C,c1:1,c2:0.5,c3:0,c4:1.G", &[], [half]);
    gives("Color,ptlb:C,c1:1,c2:0.5,c3:0,c4:0.5.A", &[], [0.5]);
    gives("Color,ptlb:C,taghdr:True,c1:4,c2:0.5,c3:0,c4:1.RGB", &[], [4.0, 0.5, 0.0]);
}

#[test]
fn properties_become_named_parameters() {
    let imported = import(&shader(
        "1.38",
        "limd:0",
        &[
            "Final,id:0|emission-5-OUT",
            "Slider,id:1,ptlb:Wave Height,ptin:_Height,min:-1,cur:0.25,max:3",
            "Slider,id:2,ptlb:Again,ptin:_Height,cur:9",
            "Color,id:3,ptlb:out,ptin:_Tint,c1:0,c2:0.5,c3:1,c4:1",
            "ToggleProperty,id:4,ptlb:v1.5,ptin:_On,on:True",
            "Add,id:5|A-1-OUT,B-2-OUT,C-3-RGB,D-4-OUT",
        ],
    ));
    let compiled = compiled(&imported.document);
    let listed: Vec<_> = compiled
        .parameters
        .iter()
        .map(|p| (&*p.name, p.value.to_vec(), p.min.zip(p.max), p.is_color, p.is_toggle))
        .collect();
    assert_eq!(
        listed,
        [
            ("Wave Height", vec![0.25], Some((-1.0, 3.0)), false, false),
            ("out_2", vec![0.0, 0.5, 1.0], None, true, false),
            ("v1_5", vec![1.0], None, false, true),
        ]
    );
    assert_close(&Pixel::default().value(&compiled, compiled.color)[..1], &[1.5], 1e-9);
}

#[test]
fn one_input() {
    type Function = fn(f64) -> f64;
    let anywhere: [(&str, Function); 19] = [
        ("Abs", f64::abs),
        ("Ceil", f64::ceil),
        ("Floor", f64::floor),
        ("Frac", frac),
        ("Round", f64::round_ties_even),
        ("Sign", f64::signum),
        ("Trunc", f64::trunc),
        ("Negate", |x| -x),
        ("Sin", f64::sin),
        ("Cos", f64::cos),
        ("Tan", f64::tan),
        ("ArcTan", f64::atan),
        ("OneMinus", |x| 1.0 - x),
        ("Reciprocal", f64::recip),
        ("Clamp01", |x| x.clamp(0.0, 1.0)),
        ("Exp", f64::exp),
        ("Exp,et:1", f64::exp2),
        ("Relay", |x| x),
        ("Set", |x| x),
    ];
    anywhere.into_iter().for_each(|(node, function)| gives(node, &[("IN", &A)], A.map(function)));
    let share = [0.1, 0.5, 0.9];
    let below_one: [(&str, Function); 7] = [
        ("Sqrt", f64::sqrt),
        ("ArcSin", f64::asin),
        ("ArcCos", f64::acos),
        ("Log", f64::ln),
        ("Log,lt:1", f64::log2),
        ("Log,lt:2", f64::log10),
        ("Get", |x| x),
    ];
    below_one.into_iter().for_each(|(node, function)| gives(node, &[("IN", &share)], share.map(function)));
    gives("ConstantClamp,min:-1,max:2", &[("IN", &A)], [0.3, -1.0, 2.0]);
    gives("ConstantLerp,a:2,b:6", &[("IN", &A)], A.map(|t| 2.0 + 4.0 * t));
    gives("ConstantInverseLerp,a:2,b:6", &[("IN", &A)], A.map(|x| (x - 2.0) / 4.0));
    gives("RemapRange", &[("IN", &A)], A.map(|x| x * 2.0 - 1.0));
    gives("RemapRange,frmn:1,frmx:3,tomn:10,tomx:0", &[("IN", &A)], A.map(|x| 15.0 - 5.0 * x));
}

#[test]
fn several_inputs() {
    let pair: super::Inputs = &[("A", &A), ("B", &B)];
    gives("Subtract", pair, each(A, B, |a, b| a - b));
    gives("Divide", pair, each(A, B, |a, b| a / b));
    gives("Fmod", &[("A", &[5.3, -5.3, 5.3, -5.3]), ("B", &[2.0, 2.0, -2.0, -2.0])], [1.3, -1.3, 1.3, -1.3]);
    gives("Step", &[("A", &A), ("B", &[0.3])], [1.0, 1.0, 0.0]);
    let five: super::Inputs = &[("A", &A), ("B", &B), ("C", &[2.0]), ("D", &[-1.0]), ("E", &[0.5])];
    gives("Add", five, each(A, B, |a, b| a + b + 1.5));
    gives("Multiply", five, each(A, B, |a, b| -a * b));
    gives("Min", five, [-1.0, -1.6, -1.5]);
    gives("Max", five, [2.0, 2.0, 2.5]);
    gives("Power", &[("VAL", &[0.5, 2.0]), ("EXP", &[1.5])], [0.5_f64.powf(1.5), 2.0_f64.powf(1.5)]);
    let angle = 0.3_f64.atan2(-0.7);
    for (mode, expected) in
        [angle, angle / PI, angle / TAU + 0.5, 1.0 - (angle / PI).abs()].into_iter().enumerate()
    {
        gives(&format!("ArcTan2,attp:{mode}"), &[("A", &[0.3]), ("B", &[-0.7])], [expected]);
    }
    gives("Clamp", &[("IN", &A), ("MIN", &[-1.0]), ("MAX", &[2.0])], [0.3, -1.0, 2.0]);
    gives("Lerp", &[("A", &[1.0]), ("B", &[3.0]), ("T", &A)], A.map(|t| 1.0 + 2.0 * t));
    gives("InverseLerp", &[("A", &[1.0]), ("B", &[3.0]), ("V", &A)], A.map(|v| (v - 1.0) / 2.0));
    gives("Smoothstep", &[("A", &[0.0]), ("B", &[1.2]), ("V", &A)], [0.15625, 0.0, 1.0]);
    let bounds: super::Inputs =
        &[("IN", &A), ("IMIN", &[1.0]), ("IMAX", &[3.0]), ("OMIN", &[10.0]), ("OMAX", &[0.0])];
    gives("RemapRangeAdvanced", bounds, A.map(|x| 15.0 - 5.0 * x));
    gives("Posterize", &[("IN", &[0.3, 1.0]), ("STPS", &[4.0])], [1.0 / 3.0, 4.0 / 3.0]);
    // Only the first components are compared.
    for (a, expected) in [(2.0, A), (1.0, [7.0; 3]), (0.0, B)] {
        gives(
            "If",
            &[("A", &[a, 9.0]), ("B", &[1.0, -9.0]), ("GT", &A), ("EQ", &[7.0]), ("LT", &B)],
            expected,
        );
    }
}

#[test]
fn a_negative_base_has_a_power_only_with_a_literal_exponent() {
    for (exponent, expected) in
        [("Vector1,id:3,v1:2", [0.25, 0.25]), ("Slider,id:3,ptlb:Gloss,cur:2", [0.0, 0.25])]
    {
        let nodes = ["Power,id:1|VAL-2-OUT,EXP-3-OUT", "Vector2,id:2,v1:-0.5,v2:0.5", exponent];
        assert_close(&probe(Pixel::default(), "", "", &nodes, "OUT"), &expected, 1e-9);
    }
}

#[test]
fn narrow_vectors_are_padded_with_zeros_and_wide_ones_cut() {
    gives("Add", &[("A", &[1.0, 2.0]), ("B", &A)], [1.3, 0.4, 2.5]);
    gives("Multiply", &[("A", &A), ("B", &[1.0, 1.0, 1.0, 5.0])], [0.3, -1.6, 2.5, 0.0]);
    gives("Add", &[("A", &[1.0]), ("B", &[1.0, 2.0]), ("C", &A)], [2.3, 1.4, 3.5]);
    gives("Lerp", &[("A", &[1.0, 2.0]), ("B", &A), ("T", &[0.0])], [1.0, 2.0, 0.0]);
    gives("Cross", &[("A", &[1.0, 0.0]), ("B", &[0.0, 1.0, 0.0, 9.0])], [0.0, 0.0, 1.0]);
    gives("Desaturate", &[("COL", &[1.0, 1.0])], [0.89]);
}

#[test]
fn noise() {
    const CONSTANTS: [f64; 4] = [0.2127, 0.3713, 489.123, 4.789];
    let hash = |[x, y]: [f64; 2], [shift, skew, turn, gain]: [f64; 4]| {
        let s = dvec2(x, y) + shift + skew * x * y;
        frac(gain * (turn * s.x).sin() * gain * (turn * s.y).sin() * (1.0 + s.x))
    };
    gives("Noise", &[], [hash(unity_uv(), CONSTANTS)]);
    // The hash of a fixed point is in `f32`s: two sines that are each within 1e-7, magnified up to 46 times.
    let typed = ["Vector2,id:100,v1:0.37,v2:1.9", "Noise,id:1|XY-100-OUT"];
    let expected = hash([0.37, 1.9], CONSTANTS.map(tideforge::ir::narrow));
    assert_close(&super::probe(Pixel::default(), "", "", &typed, "OUT"), &[expected], 1e-5);
}

#[test]
fn screen_derivatives_reach_the_shader_with_v_up() {
    for (node, wanted, unwanted) in
        [("DDX", "dpdx", "= -"), ("DDY", "= -derivative", "dpdx"), ("DDXY", "abs(", "= -")]
    {
        let nodes = ["Final,id:0|emission-1-OUT", &format!("{node},id:1|IN-2-U"), "TexCoord,id:2"];
        let wgsl = wgsl(&import(&shader("1.38", "limd:0,ufog:False", &nodes)).document);
        assert!(wgsl.contains(wanted) && !wgsl.contains(unwanted), "{wgsl}");
    }
}

#[test]
fn colour() {
    let hue = |h: f64| {
        [0.0, -1.0 / 3.0, 1.0 / 3.0].map(|k| (3.0 * (1.0 - 2.0 * frac(h + k)).abs() - 1.0).clamp(0.0, 1.0))
    };
    for h in [0.05, 0.25, 0.4, 0.6, 0.75, 0.95] {
        let rgb = hue(h).map(|pure| (0.4 + 0.6 * pure) * 0.8);
        gives("Hue", &[("IN", &[h])], hue(h));
        gives("HsvToRgb", &[("H", &[h]), ("S", &[0.6]), ("V", &[0.8])], rgb);
        for (output, expected) in [("HOUT", h), ("SOUT", 0.6), ("VOUT", 0.8)] {
            gives(&format!("RgbToHsv.{output}"), &[("IN", &rgb)], [expected]);
        }
    }
    let luma = 0.3 * A[0] + 0.59 * A[1] + 0.11 * A[2];
    gives("Desaturate", &[("COL", &A)], [luma]);
    gives("Desaturate", &[("COL", &A), ("DES", &[0.25])], A.map(|c| 0.75 * c + 0.25 * luma));
    let layers: super::Inputs = &[("M", &[0.5, 0.25]), ("R", &A), ("G", &B), ("B", &[9.0]), ("BTM", &[4.0])];
    gives("ChannelBlend", layers, each(A, B, |r, g| 0.5 * r + 0.25 * g));
    gives("ChannelBlend,chbt:1", layers, each(A, B, |r, g| (2.0 + 0.5 * r) * 0.75 + 0.25 * g));

    let (s, d) = ([0.9, 0.5, 0.1], [0.2, 0.4, 0.8]);
    let pair: super::Inputs = &[("SRC", &[0.9, 0.5, 0.1, 0.25]), ("DST", &[0.2, 0.4, 0.8, 0.5])];
    let over = each(s, d, |s, d| d * 0.5 * 0.75 + s * 0.25);
    gives("BlendOver", pair, [over[0], over[1], over[2], 0.625]);
    gives("BlendOver.OUT_A", pair, [0.625]);
    gives(
        "BlendOver,gmcr:True.OUT_RGB",
        pair,
        each(s, d, |s, d| (s.powf(2.2) * 0.25 + d.powf(2.2) * 0.75).powf(1.0 / 2.2)),
    );
}

#[test]
fn blend_modes() {
    let blend = |mode: u8, s: f64, d: f64| match mode {
        0 => s.min(d),
        1 => s * d,
        2 => 1.0 - (1.0 - d) / s,
        3 => s + d - 1.0,
        5 => s.max(d),
        6 => 1.0 - (1.0 - s) * (1.0 - d),
        7 => d / (1.0 - s),
        8 => s + d,
        10 if d > 0.5 => 1.0 - 2.0 * (1.0 - d) * (1.0 - s),
        12 if s > 0.5 => 1.0 - 2.0 * (1.0 - s) * (1.0 - d),
        10 | 12 => 2.0 * s * d,
        13 if s > 0.5 => d / (2.0 * (1.0 - s)),
        13 => 1.0 - (1.0 - d) / (2.0 * s),
        14 => d + 2.0 * s - 1.0,
        15 if s > 0.5 => d.max(2.0 * s - 1.0),
        15 => d.min(2.0 * s),
        16 => ((s + d) / 2.0).round(),
        17 => (s - d).abs(),
        18 => s + d - 2.0 * s * d,
        19 => d - s,
        _ => d / s,
    };
    let (s, d) = ([0.2, 0.85, 0.35], [0.7, 0.3, 0.1]);
    let pair: super::Inputs = &[("SRC", &s), ("DST", &d)];
    for mode in (0..=20).filter(|mode| ![4, 9, 11].contains(mode)) {
        gives(&format!("Blend,blmd:{mode},clmp:False"), pair, each(s, d, |s, d| blend(mode, s, d)));
        gives(&format!("Blend,blmd:{mode}"), pair, each(s, d, |s, d| blend(mode, s, d).clamp(0.0, 1.0)));
    }
    gives("Blend", pair, each(s, d, |s, d| blend(10, s, d)));
}

#[test]
fn vectors() {
    let (pair, a, b): (super::Inputs, _, _) = (&[("A", &A), ("B", &B)], DVec3::from(A), DVec3::from(B));
    gives("Append", &[("A", &[1.0]), ("B", &[2.0, 3.0]), ("C", &[4.0])], [1.0, 2.0, 3.0, 4.0]);
    gives("Append", pair, [0.3, -1.6, 2.5, 0.7]);
    gives("ComponentMask,cc1:2,cc2:0,cc3:-1,cc4:4", &[("IN", &A)], [2.5, 0.3]);
    gives("ComponentMask,cc1:2,cc2:0,cc3:-1,cc4:-1.R", &[("IN", &A)], [2.5]);
    gives("ComponentMask,cc1:2,cc2:0,cc3:-1,cc4:-1.G", &[("IN", &A)], [0.3]);
    let dot = a.dot(b);
    for (mode, expected) in [dot, 0.0, dot, -dot, 0.5 * dot + 0.5].into_iter().enumerate() {
        gives(&format!("Dot,dt:{mode}"), pair, [expected]);
    }
    gives("Cross", pair, a.cross(b).to_array());
    gives("Distance", pair, [a.distance(b)]);
    gives("Length", &[("IN", &A)], [a.length()]);
    gives("Normalize", &[("IN", &A)], a.normalize().to_array());
    gives("Reflect", pair, (a - 2.0 * dot * b).to_array());
    gives("VectorProjection", pair, (b * dot / b.dot(b)).to_array());
    gives("VectorRejection", pair, (a - b * dot / b.dot(b)).to_array());
    let (t, u) = (a + DVec3::Z, b * dvec3(-1.0, -1.0, 1.0));
    gives("NormalBlend", &[("BSE", &A), ("DTL", &B)], (t * t.dot(u) / t.z - u).to_array());
}

#[test]
fn matrices() {
    let mut first = DMat4::IDENTITY;
    (first.y_axis.x, first.w_axis.z) = (2.0, 3.0);
    let mut second = DMat4::IDENTITY;
    (second.x_axis.y, second.z_axis.z) = (5.0, -1.0);
    let x = dvec4(1.0, 2.0, 3.0, 4.0);
    for (links, expected) in [
        ("A-2-OUT,B-4-OUT", first * x),
        ("A-4-OUT,B-2-OUT", first.transpose() * x),
        ("A-5-OUT,B-4-OUT", first * second * x),
        ("A-6-OUT,B-4-OUT", second.transpose() * x),
    ] {
        let nodes = [
            &format!("MultiplyMatrix,id:1|{links}"),
            "Matrix4x4,id:2,m01:2,m23:3",
            "Matrix4x4Property,id:3,ptlb:M,m10:5,m22:-1",
            "Vector4,id:4,v1:1,v2:2,v3:3,v4:4",
            "MultiplyMatrix,id:5|A-2-OUT,B-3-OUT",
            "Transpose,id:6|IN-3-OUT",
        ];
        assert_close(&probe(Pixel::default(), "", "", &nodes, "OUT"), &expected.to_array(), 1e-9);
    }
}

#[test]
fn uvs() {
    let ([u, v], seconds) = (unity_uv(), Pixel::default().seconds);
    gives("Panner.UVOUT", &[], [u + seconds, v + seconds]);
    gives("Panner,spu:0.5,spv:-2.UVOUT", &[("UVIN", &A), ("DIST", &[3.0])], [1.8, -7.6]);
    let turned = |[x, y]: [f64; 2], [px, py]: [f64; 2], angle: f64| {
        let (qx, qy, (sin, cos)) = (x - px, y - py, angle.sin_cos());
        [qx * cos + qy * sin + px, qy * cos - qx * sin + py]
    };
    gives("Rotator.UVOUT", &[], turned([u, v], [0.5; 2], seconds));
    let all: super::Inputs = &[("UVIN", &[0.9, 0.2]), ("PIV", &[0.1, 0.3]), ("ANG", &[0.4]), ("SPD", &[3.0])];
    gives("Rotator.UVOUT", all, turned([0.9, 0.2], [0.1, 0.3], 1.2));
    gives(
        "UVTile.UVOUT",
        &[("WDT", &[3.0]), ("HGT", &[2.0]), ("TILE", &[4.5])],
        [(u + 1.5) / 3.0, (v + 1.0) / 2.0],
    );
    gives(
        "UVTile.UVOUT",
        &[("UVIN", &[0.0]), ("WDT", &[4.0]), ("HGT", &[2.0]), ("TILE", &[-1.0])],
        [0.75, -0.5],
    );
}
