//! Reading images.

use super::build::{Build, Signal};
use super::definition::{Fallback, NodeType, PortKind, SettingKind, node};
use super::site::Site;
use crate::ir::{Expr, Fetch, TextureId};
use crate::suggest;
use crate::texture::{BUILTIN_PREFIX, Source, Texture, Wrap, builtin};

/// The texture that a `texture` node's settings describe. A built-in image knows whether it is a colour.
fn texture_from_settings(n: &Build) -> Result<TextureId, String> {
    let image = n.text("image");
    let (source, srgb) = match image.strip_prefix(BUILTIN_PREFIX) {
        None if image.is_empty() => return Err("its `image` setting is empty".to_owned()),
        None => (Source::File(n.document.resolve(image)), n.text("content") == "color"),
        Some(name) => {
            let unknown =
                || suggest::unknown("built-in image", name, builtin::ALL.iter().map(|known| known.name));
            let builtin = builtin::find(name).ok_or_else(unknown)?;
            (Source::Builtin(builtin.name), builtin.srgb)
        }
    };
    let wrap = match n.text("wrap") {
        "clamp" => Wrap::Clamp,
        "mirror" => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    Ok(n.site.resources.texture(Texture { source, srgb, wrap, smooth: n.text("filter") == "smooth" }, n.id))
}

/// RGBA at a UV. Upstream of `offset` it is filtered in the IR, at full size, so that the CPU agrees.
pub(super) fn sample<'a>(site: &Site<'a>, id: TextureId, uv: Expr<'a>, mip: Option<Expr<'a>>) -> Expr<'a> {
    let Texture { wrap, smooth, .. } = site.resources.texture_of(id);
    let uv = match wrap {
        Wrap::Repeat => uv.wrap_time(1.0),
        Wrap::Mirror => uv.wrap_time(2.0),
        Wrap::Clamp => uv,
    };
    match mip {
        _ if site.is_at_rest() => filter_texels(id, wrap, smooth, uv),
        Some(mip) => site.b.fetch(Fetch::SampleLevel(id), &[uv, mip]),
        None => site.b.fetch(Fetch::Sample(id), &[uv]),
    }
}

/// A quadratic B-spline over nine texels. Unlike bilinear filtering, its slope has no jumps.
fn filter_texels(id: TextureId, wrap: Wrap, smooth: bool, uv: Expr) -> Expr {
    let b = uv.builder;
    b.helper("filter_texels", [("uv", uv)], |[uv]| {
        let size = b.fetch(Fetch::Size(id), &[]).named("size");
        let repeats = wrap == Wrap::Repeat;
        let point = (if repeats { uv.fract() } else { uv } * size).named("point");
        let nearest = if repeats { point.floor().min(size - 1.0) } else { point.floor() }.named("nearest");
        let texel_at = |step: f64, name: &str| {
            // The middle of the texel, so that rounding cannot tip it into a neighbour.
            let middle = nearest + (step + 0.5);
            let inside = match wrap {
                Wrap::Repeat if step < 0.0 => {
                    return (nearest.lt(0.5).select(size, nearest) - 1.0).named(name);
                }
                Wrap::Repeat if step > 0.0 => {
                    return (nearest + 1.0).lt(size).select(nearest + 1.0, 0.0).named(name);
                }
                Wrap::Repeat => return nearest,
                Wrap::Mirror => (1.0 - ((middle / size * 0.5).fract() * 2.0 - 1.0).abs()) * size,
                Wrap::Clamp => middle,
            };
            inside.floor().clamp(0.0, size - 1.0).named(name)
        };
        if !smooth {
            return b.fetch(Fetch::Texel(id), &[texel_at(0.0, "texel")]);
        }
        let t = (point - nearest).named("t");
        let taps = [
            (texel_at(-1.0, "before"), (0.5 * (1.0 - t).squared()).named("weight_before")),
            (texel_at(0.0, "middle"), (0.5 + t * (1.0 - t)).named("weight_middle")),
            (texel_at(1.0, "after"), (0.5 * t.squared()).named("weight_after")),
        ];
        let row = |y: Expr<'_>| {
            let y = b.expr(y.value);
            let [left, middle, right] =
                taps.map(|(at, weight)| b.fetch(Fetch::Texel(id), &[at.x().join(y)]) * weight.x());
            (left + middle + right).named("row")
        };
        let [above, level, below] = taps.map(|(at, weight)| row(at.y()) * weight.y());
        above + level + below
    })
}

fn with_channels(node: NodeType) -> NodeType {
    ["rgb", "r", "g", "b", "a", "rgba"].into_iter().fold(node, |node, name| node.output(name, ""))
}

fn give_channels(n: &mut Build, id: TextureId) {
    let rgba = sample(n.site, id, n.get("uv"), n.optional("mip")).named(n.id);
    n.give([rgba.pick("xyz"), rgba.x(), rgba.y(), rgba.z(), rgba.w(), rgba]);
}

pub fn nodes() -> Vec<NodeType> {
    const MIP: &str = "A fixed mip level, where 0 is full size. Left empty, it follows the size on screen.";
    let texture = node("texture", "Texture", "Reads an image: a PNG, JPEG or TGA file, or a built-in one.")
        .aliases(&["image", "tex2d", "sample texture 2d"])
        .uv()
        .port("mip", PortKind::Width(1), Fallback::Absent, MIP)
        .setting(
            "image",
            SettingKind::Image("builtin:noise"),
            "A path relative to the graph, or `builtin:NAME`.",
        )
        .choice(
            "content",
            &["color", "data"],
            "A colour is decoded from sRGB. Noise, normal and flow maps are data.",
        )
        .choice("wrap", &["repeat", "clamp", "mirror"], "What lies beyond the edges.")
        .choice("filter", &["smooth", "nearest"], "Whether texels blend.");
    let sample_texture = node("sample_texture", "Sample Texture", "Reads a wired texture at other UVs.")
        .port("texture", PortKind::Texture, Fallback::Absent, "From a Texture node. Left empty, it is white.")
        .uv()
        .port("mip", PortKind::Width(1), Fallback::Absent, MIP);
    vec![
        with_channels(texture)
            .output("texture", "The image itself, for nodes that read it their own way.")
            .build(|n| match texture_from_settings(n) {
                Ok(id) => {
                    give_channels(n, id);
                    n.give_signal(Signal::Texture(id));
                }
                Err(cause) => n.fail(cause),
            }),
        with_channels(sample_texture).build(|n| give_channels(n, wired_or_builtin(n, "texture", "white"))),
        node(
            "triplanar",
            "Triplanar",
            "Projects a texture along x, y and z and blends the three, so that it needs no UVs.",
        )
        .aliases(&["box mapping", "world aligned texture"])
        .port("texture", PortKind::Texture, Fallback::Absent, "From a Texture node. Left empty, it is noise.")
        .port("position", PortKind::Width(3), Fallback::POSITION, "In metres.")
        .normal()
        .input("tile_m", 1.0, "The size of one tile.")
        .range(0.1, 10.0)
        .input("sharpness", 4.0, "Higher makes the seams between the three narrower.")
        .range(1.0, 16.0)
        .output("rgb", "")
        .output("rgba", "")
        .build(|n| {
            let id = wired_or_builtin(n, "texture", "noise");
            let point = n.get("position") / n.get("tile_m");
            let weights = n.get("normal").normalize().abs().pow(n.get("sharpness").clamp(0.0, 64.0));
            let weights = (weights / weights.dot(1.0)).named("weights");
            // On the sides, the top of the picture is up.
            let views = [point.pick("zy") * [1.0, -1.0], point.pick("xz"), point.pick("xy") * [1.0, -1.0]];
            let [x, y, z] =
                [0, 1, 2].map(|axis| sample(n.site, id, views[usize::from(axis)], None) * weights.at(axis));
            let rgba = (x + y + z).named(n.id);
            n.give([rgba.pick("xyz"), rgba]);
        }),
        node("texture_size", "Texture Size", "How large an image is.")
            .aliases(&["texel size", "dimensions"])
            .port(
                "texture",
                PortKind::Texture,
                Fallback::Absent,
                "From a Texture node. Left empty, it is one texel.",
            )
            .output("texels", "Its width and height.")
            .output("texel_uv", "The size of one texel in UV.")
            .build(|n| {
                let texels = n.b.fetch(Fetch::Size(wired_or_builtin(n, "texture", "white")), &[]);
                n.give([texels, 1.0 / texels]);
            }),
    ]
}

/// The texture wired to a port or, failing that, a built-in one.
pub(super) fn wired_or_builtin(n: &Build, port: &str, name: &'static str) -> TextureId {
    if let Signal::Texture(id) = n.signal(port) { id } else { builtin_texture(n, name) }
}

/// A built-in image, smooth and repeating.
pub(super) fn builtin_texture(n: &Build, name: &'static str) -> TextureId {
    let srgb = builtin::find(name).is_some_and(|builtin| builtin.srgb);
    let texture = Texture { source: Source::Builtin(name), srgb, wrap: Wrap::Repeat, smooth: true };
    n.site.resources.texture(texture, n.id)
}
