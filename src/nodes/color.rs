//! Making, adjusting and layering colours. Numbers typed into these nodes are linear light.

use super::build::Build;
use super::range::linear_step;
use super::{Fallback, NodeType, PortKind, SettingKind, node};
use crate::ir::jump::{self, modulo};
use crate::ir::{Expr, Input};

const SHALLOW_TO_DEEP: &[[f64; 5]] =
    &[[0.0, 0.62, 0.93, 0.86, 1.0], [0.4, 0.1, 0.6, 0.7, 1.0], [1.0, 0.02, 0.14, 0.35, 1.0]];

const BLEND_MODES: &[&str] = &[
    "overlay",
    "normal",
    "darken",
    "multiply",
    "color_burn",
    "linear_burn",
    "lighten",
    "screen",
    "color_dodge",
    "add",
    "soft_light",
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

fn blend<'a>(mode: &str, base: Expr<'a>, top: Expr<'a>) -> Expr<'a> {
    // Dividing by black must burn or dodge fully, where plain division would give 0.
    let over = |a: Expr<'a>, b: Expr<'a>| a / b.abs().lt(1e-6).select(1e-6, b);
    let burn = |top: Expr<'a>| 1.0 - over(1.0 - base, top);
    let dodge = |top: Expr<'a>| over(base, 1.0 - top);
    let by_halves =
        |judge: Expr<'a>| judge.gt(0.5).select(1.0 - (1.0 - base) * (1.0 - top) * 2.0, base * top * 2.0);
    match mode {
        "normal" => top,
        "darken" => base.min(top),
        "multiply" => base * top,
        "color_burn" => burn(top),
        "linear_burn" => base + top - 1.0,
        "lighten" => base.max(top),
        "screen" => 1.0 - (1.0 - base) * (1.0 - top),
        "color_dodge" => dodge(top),
        "add" => base + top,
        "soft_light" => base * (base + top * (1.0 - base) * 2.0),
        "hard_light" => by_halves(top),
        "vivid_light" => top.gt(0.5).select(dodge(top * 2.0 - 1.0), burn(top * 2.0)),
        "linear_light" => base + top * 2.0 - 1.0,
        "pin_light" => top.gt(0.5).select(base.max(top * 2.0 - 1.0), base.min(top * 2.0)),
        "hard_mix" => jump::round((base + top) * 0.5),
        "difference" => (base - top).abs(),
        "exclusion" => base + top - base * top * 2.0,
        "subtract" => base - top,
        "divide" => over(base, top),
        _ => by_halves(base),
    }
}

fn rgb_from_hsv<'a>(hue: Expr<'a>, saturation: Expr<'a>, value: Expr<'a>) -> Expr<'a> {
    let pure = ((1.0 - (hue + [0.0, -1.0 / 3.0, 1.0 / 3.0]).fract() * 2.0).abs() * 3.0 - 1.0).saturate();
    hue.builder.float(1.0).mix(pure, saturation) * value
}

fn hsv_from_rgb(rgb: Expr) -> Expr {
    rgb.builder.helper("hsv_from_rgb", [("rgb", rgb)], |[rgb]| {
        let [r, g, b] = [rgb.x(), rgb.y(), rgb.z()];
        let value = r.max(g).max(b).named("value");
        let chroma = (value - r.min(g).min(b)).named("chroma");
        let sixths = ((rgb.pick("yzx") - rgb.pick("zxy")) / chroma + [0.0, 2.0, 4.0]).named("sixths");
        let hue = r.equals(value).select(sixths.x(), g.equals(value).select(sixths.y(), sixths.z()));
        rgb.builder.compose(&[(hue / 6.0).fract(), chroma / value, value])
    })
}

fn ramp<'a>(n: &Build<'a>) -> Expr<'a> {
    let (t, stops) = (n.get("t"), n.gradient("stops"));
    let first = stops.first().map_or(n.b.floats(&[0.0; 4]), |&(_, color)| color);
    stops.iter().zip(stops.iter().skip(1)).fold(first, |so_far, (&(from, _), &(to, color))| {
        let share = match n.text("blend") {
            "steps" => jump::step(to, t),
            "smooth" => t.smoothstep(from, to),
            _ => linear_step(t, from, to),
        };
        so_far.mix(color, share)
    })
}

/// The order, from 0, in which the pixels of a repeating square light up, and how many there are.
fn dither_rank<'a>(pixel: Expr<'a>, pattern: &str) -> (Expr<'a>, f64) {
    let wrapped = |x: Expr<'a>, size: f64| modulo(x, pixel.builder.float(size));
    let bayer = |pixel: Expr<'a>| {
        let odd = wrapped(pixel, 2.0);
        wrapped(odd.dot([2.0, 3.0]), 4.0)
    };
    match pattern {
        "2x2" => (bayer(pixel), 4.0),
        "3x3" => (wrapped(pixel.dot([1.0, 2.0]), 3.0) * 3.0 + wrapped(pixel.y(), 3.0), 9.0),
        _ => (bayer(pixel) * 4.0 + bayer((pixel * 0.5).floor()), 16.0),
    }
}

pub(super) fn srgb_from_linear(x: Expr) -> Expr {
    x.builder.helper("srgb_from_linear", [("x", x)], |[x]| {
        x.le(0.003_130_8).select(x * 12.92, x.pow(1.0 / 2.4) * 1.055 - 0.055)
    })
}

pub fn nodes() -> Vec<NodeType> {
    const GREY: [f64; 3] = [0.18; 3];
    let color_ramp = node("color_ramp", "Colour Ramp", "Looks a number up in a gradient.")
        .aliases(&["gradient", "sample gradient", "gradient map", "lut"])
        .input("t", 0.5, "The place along the gradient. Beyond its ends, their colours hold.")
        .range(0.0, 1.0)
        .setting(
            "stops",
            SettingKind::Gradient(SHALLOW_TO_DEEP),
            "Picked as sRGB, and blended in linear light.",
        )
        .choice("blend", &["linear", "smooth", "steps"], "How one stop gives way to the next.");
    let blend_over = node(
        "blend_over",
        "Blend Over",
        "Lays one see-through colour over another. The result is premultiplied by its alpha.",
    )
    .aliases(&["alpha over", "composite"])
    .input("base", [0.0, 0.0, 0.0, 1.0], "RGB and straight alpha.")
    .input("top", [1.0, 1.0, 1.0, 0.5], "RGB and straight alpha.");
    vec![
        color_ramp.rgba(|n| ramp(n).named(n.id)),
        node("blend", "Blend", "Layers two colours, with the modes of a paint program.")
            .aliases(&["overlay", "screen blend", "dodge", "burn", "mix rgb"])
            .matched("base", 0.5, "The lower layer.")
            .matched("top", 0.5, "The upper layer.")
            .matched("opacity", 1.0, "Of the upper layer.")
            .range(0.0, 1.0)
            .choice("mode", BLEND_MODES, "")
            .setting(
                "clamp",
                SettingKind::Flag(true),
                "Keeps the blend within 0..1. Turn it off for bright light.",
            )
            .value(|n| {
                inputs!(n, base, top, opacity);
                let blended = blend(n.text("mode"), base, top);
                base.mix(if n.flag("clamp") { blended.saturate() } else { blended }, opacity)
            }),
        blend_over.rgba(|n| {
            inputs!(n, base, top);
            let rgb = (base.pick("xyz") * base.w()).mix(top.pick("xyz"), top.w());
            rgb.join(base.w().mix(1.0, top.w()))
        }),
        node("channel_blend", "Channel Blend", "Paints with one value for each channel of a mask.")
            .aliases(&["splat map", "layer blend"])
            .port("mask", PortKind::Free, [1.0, 0.0, 0.0], "One to four weights.")
            .matched("r", 1.0, "Goes with the mask's first channel.")
            .matched("g", 0.0, "With its second.")
            .matched("b", 0.0, "With its third.")
            .matched("a", 0.0, "With its fourth.")
            .matched("base", 0.0, "What lies under them all.")
            .choice("mode", &["sum", "layers"], "Adds them up by weight, or lays each over those before it.")
            .value(|n| {
                inputs!(n, mask, r, g, b, a, base);
                (0..mask.width()).zip([r, g, b, a]).fold(base, |under, (channel, layer)| {
                    match n.text("mode") {
                        "layers" => under.mix(layer, mask.at(channel)),
                        _ => under + layer * mask.at(channel),
                    }
                })
            }),
        node("hsv_to_rgb", "HSV to RGB", "Makes a colour from its hue, saturation and value.")
            .aliases(&["hue", "rainbow", "combine hsv"])
            .input("hue", 0.55, "Red at 0 and 1, green at a third, blue at two thirds.")
            .range(0.0, 1.0)
            .input("saturation", 1.0, "0 is grey.")
            .range(0.0, 1.0)
            .input("value", 1.0, "The brightest channel.")
            .range(0.0, 1.0)
            .output("rgb", "")
            .build(|n| n.give("rgb", rgb_from_hsv(n.get("hue"), n.get("saturation"), n.get("value")))),
        node("rgb_to_hsv", "RGB to HSV", "Takes a colour apart into hue, saturation and value.")
            .aliases(&["separate hsv"])
            .input("rgb", GREY, "")
            .output("hue", "From 0 to 1; grey has 0.")
            .output("saturation", "")
            .output("value", "")
            .build(|n| {
                let hsv = hsv_from_rgb(n.get("rgb")).named(n.id);
                outputs!(n, hue = hsv.x(), saturation = hsv.y(), value = hsv.z());
            }),
        node("hue_shift", "Hue Shift", "Turns a colour round the colour wheel.")
            .aliases(&["hue saturation value", "adjust hue"])
            .input("rgb", GREY, "")
            .input("turns", 0.0, "A third takes red to green.")
            .range(-0.5, 0.5)
            .output("rgb", "")
            .build(|n| {
                let hsv = hsv_from_rgb(n.get("rgb")).named("hsv");
                n.give("rgb", rgb_from_hsv(hsv.x() + n.get("turns"), hsv.y(), hsv.z()));
            }),
        node("desaturate", "Desaturate", "Fades a colour towards the grey that looks as bright.")
            .aliases(&["luminance", "luma", "grayscale", "saturation"])
            .input("rgb", GREY, "")
            .input("amount", 1.0, "Below 0 it makes the colour richer.")
            .range(-1.0, 1.0)
            .choice(
                "weights",
                &["linear", "video"],
                "Rec. 709's, which suit linear light, or the older 0.3, 0.59 and 0.11.",
            )
            .output("rgb", "")
            .output("luminance", "The grey alone.")
            .build(|n| {
                inputs!(n, rgb, amount);
                let grey = rgb.dot(if n.text("weights") == "video" {
                    [0.3, 0.59, 0.11]
                } else {
                    [0.2126, 0.7152, 0.0722]
                });
                outputs!(n, rgb = rgb.mix(grey, amount), luminance = grey);
            }),
        node("contrast", "Contrast", "Pushes values away from a middle, and keeps them from going below 0.")
            .aliases(&["brightness contrast"])
            .matched("x", 0.5, "")
            .matched("contrast", 1.5, "1 changes nothing.")
            .range(0.0, 4.0)
            .matched("middle", 0.5, "The value that stays put. Middle grey in linear light is 0.18.")
            .range(0.0, 1.0)
            .value(|n| n.get("middle").mix(n.get("x"), n.get("contrast")).max(0.0)),
        node("color_mask", "Colour Mask", "1 where a colour is close to another, and 0 elsewhere.")
            .aliases(&["chroma key", "replace color"])
            .input("rgb", GREY, "")
            .input("key", GREY, "The colour to look for.")
            .input("tolerance", 0.1, "How far off it may be.")
            .range(0.0, 1.0)
            .input("softness", 0.1, "How much further the mask takes to reach 0.")
            .range(0.0, 1.0)
            .value(|n| {
                inputs!(n, rgb, key, tolerance, softness);
                (tolerance - (rgb - key).length()).smoothstep(-softness.abs(), 0.0)
            }),
        node("srgb_to_linear", "sRGB to Linear", "Decodes numbers from a colour picker into light.")
            .aliases(&["gamma to linear", "colorspace conversion"])
            .matched("x", 0.5, "")
            .value(|n| {
                inputs!(n, x);
                x.le(0.04045).select(x / 12.92, ((x.min(1e12) + 0.055) / 1.055).pow(2.4))
            }),
        node("linear_to_srgb", "Linear to sRGB", "Encodes light as a colour picker shows it.")
            .aliases(&["linear to gamma"])
            .matched("x", 0.18, "")
            .value(|n| srgb_from_linear(n.get("x"))),
        node(
            "dither",
            "Dither",
            "Turns a share into a pattern of whole pixels. Wired to `clip`, it fades an opaque surface.",
        )
        .aliases(&["bayer", "screen door", "stipple"])
        .input("x", 0.5, "The share of pixels that are 1.")
        .range(0.0, 1.0)
        .port("screen_uv", PortKind::Width(2), Fallback::SCREEN_UV, "")
        .choice("pattern", &["4x4", "3x3", "2x2"], "")
        .value(|n| {
            let pixel = (n.get("screen_uv") * n.site.input(Input::ViewportSize)).floor().named("pixel");
            let (rank, count) = dither_rank(pixel, n.text("pattern"));
            ((rank + 0.5) / count).step(n.get("x"))
        }),
    ]
}
