//! Reading images.

use std::f64::consts::LN_2;

use super::build::{Build, Signal};
use super::color::srgb_from_linear;
use super::site::Site;
use super::uv::flipbook_frame;
use super::uv_slopes::{FILTER_TEXELS, STEP_INTO_FRAME, screen_slopes, screen_slopes_without_jumps};
use super::{Fallback, NodeType, PortKind, SettingKind, node};
use crate::ir::{Expr, Fetch, Scalar, TextureId};
use crate::support::suggest;
use crate::texture::{BUILTIN_PREFIX, FORMAT_NAMES, Texture, Wrap, builtin, decoded_bytes};

/// The texture that a `texture` node's settings describe.
fn texture_from_settings(n: &Build) -> Result<TextureId, String> {
    let (image, content) = (n.text("image"), n.text("content"));
    let texture = match image.strip_prefix(BUILTIN_PREFIX) {
        None if image.is_empty() => return Err("its `image` setting is empty".to_owned()),
        None => {
            let texture = Texture::file(n.document.resolve(image), content != "data");
            Texture { is_undecided: texture.srgb && content == "auto", ..texture }
        }
        Some(name) => {
            let unknown =
                || suggest::unknown("built-in image", name, builtin::ALL.iter().map(|known| known.name));
            Texture::builtin(builtin::find(name).ok_or_else(unknown)?.name)
        }
    };
    let wrap = match n.text("wrap") {
        "clamp" => Wrap::Clamp,
        "mirror" => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let texture = Texture { wrap, smooth: n.text("filter") == "smooth", ..texture };
    // Whatever moves the surface is data.
    let texture = if n.site.is_at_rest() { texture.decided(false) } else { texture };
    Ok(n.site.resources.texture(texture, n.id))
}

/// A texture as a colour or as data, if its node left that open.
pub(crate) fn decided_texture(site: &Site, id: TextureId, is_color: bool) -> TextureId {
    let (texture, node) = site.resources.textures.borrow()[id.0 as usize].clone();
    site.resources.texture(texture.decided(is_color), &node)
}

/// RGBA at a UV. With no screen it is filtered in the IR, at full size, so that the CPU agrees.
pub(super) fn sample<'a>(site: &Site<'a>, id: TextureId, uv: Expr<'a>, mip: Option<Expr<'a>>) -> Expr<'a> {
    let (b, Texture { wrap, smooth, .. }) = (site.b, site.resources.texture_of(id));
    let uv = wrap.period().map_or(uv, |period| uv.wrap_time(period));
    let frame =
        flipbook_frame(uv).map(|bounds| FlipbookFrame { bounds, size: b.fetch(Fetch::Size(id), &[]) });
    if !site.has_screen() {
        let level = b.float(smooth.into());
        let uv = frame.map_or(uv, |frame| frame.inset(uv, level));
        return filter_texels(uv, b.fetch(Fetch::Size(id), &[]), wrap, smooth, |at| texel(site, id, at));
    }
    if let Some(mip) = mip {
        return b.fetch(Fetch::SampleLevel(id), &[frame.map_or(uv, |frame| frame.inset(uv, mip)), mip]);
    }
    if let Some(frame) = frame {
        let (level, [right, down]) = frame.level_and_slopes(screen_slopes(site, uv));
        return b.fetch(Fetch::SampleGrad(id), &[frame.inset(uv, level), right, down]);
    }
    match screen_slopes_without_jumps(site, uv) {
        Some([right, down]) => b.fetch(Fetch::SampleGrad(id), &[uv, right, down]),
        None => b.fetch(Fetch::Sample(id), &[uv]),
    }
}

/// One picture of a flipbook, which filtering must not blend with its neighbours.
#[derive(Clone, Copy)]
struct FlipbookFrame<'a> {
    /// The UVs of its top left and bottom right corners.
    bounds: [Expr<'a>; 2],
    /// Of the whole sheet, in texels.
    size: Expr<'a>,
}

impl<'a> FlipbookFrame<'a> {
    /// Keeps a UV half a texel inside, at the coarser of the two mips that a level blends.
    fn inset(self, uv: Expr<'a>, level: Expr<'a>) -> Expr<'a> {
        let [start, end] = self.bounds;
        // A picture that is drawn at its own size must not lose its edge to rounding.
        let coarser = (level - 0.01).ceil().max(0.0);
        let margin = (0.5 * (coarser * LN_2).exp() / self.size).min(0.5 * (end - start));
        let arguments = [("uv", uv), ("low", start + margin), ("high", end - margin)];
        uv + uv.builder.helper(STEP_INTO_FRAME, arguments, |[uv, low, high]| uv.clamp(low, high) - uv)
    }

    /// The mip that a pixel's slopes ask for, and those slopes, up to where the frame is a single texel.
    fn level_and_slopes(self, slopes: [Expr<'a>; 2]) -> (Expr<'a>, [Expr<'a>; 2]) {
        let [right, down] = slopes.map(|slope| (slope * self.size).length());
        let sides = (self.bounds[1] - self.bounds[0]) * self.size;
        let (asked, most) = (right.max(down).max(1.0), sides.x().min(sides.y()));
        (asked.min(most).ln() / LN_2, slopes.map(|slope| slope * (most / asked).min(1.0)))
    }
}

/// One texel of the largest level. GPUs decode bytes only roughly, so where a `floor` or a comparison reads it on
/// the way to `offset`, the exact value comes from a table.
pub(super) fn texel<'a>(site: &Site<'a>, id: TextureId, at: Expr<'a>) -> Expr<'a> {
    let (b, texture) = (site.b, site.resources.texture_of(id));
    let read = b.fetch(Fetch::Texel(id), &[at]);
    if !site.is_at_rest() || texture.format().is_float() {
        return read;
    }
    let channel = |index: u8| {
        let (is_srgb, value) = (texture.srgb && index < 3, read.at(index));
        let byte =
            (if is_srgb { srgb_from_linear(value) } else { value } * 255.0).round().to_uint().min(255_u32);
        b.lookup(Scalar::Float, &decoded_bytes(is_srgb).iter().copied().map(f64::from).collect(), byte)
    };
    read.or_exactly(b.compose(&[0, 1, 2, 3].map(channel)))
}

/// A quadratic B-spline over nine texels. Unlike bilinear filtering, its slope has no jumps.
pub(super) fn filter_texels<'a>(
    uv: Expr<'a>,
    size: Expr<'a>,
    wrap: Wrap,
    smooth: bool,
    texel: impl Fn(Expr<'a>) -> Expr<'a>,
) -> Expr<'a> {
    uv.builder.helper(FILTER_TEXELS, [("uv", uv)], |[uv]| {
        let (uv, size) = (uv.repeating(wrap.period()), size.named("size"));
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
            return texel(texel_at(0.0, "texel"));
        }
        let t = (point - nearest).named("t");
        let taps =
            [(-1.0, "before"), (0.0, "middle"), (1.0, "after")].map(|(step, name)| texel_at(step, name));
        spline(t, taps, texel)
    })
}

/// Blends the nine texels in three columns and rows, a share `t` of the way across the middle one.
pub(super) fn spline<'a>(t: Expr<'a>, taps: [Expr<'a>; 3], texel: impl Fn(Expr<'a>) -> Expr<'a>) -> Expr<'a> {
    let weights =
        [(0.5 * (1.0 - t).squared()).named("weight_before"), (0.5 * t.squared()).named("weight_after")];
    // As differences from the middle, so that an even patch reads as exactly itself.
    let blend = |[before, middle, after]: [Expr<'a>; 3], axis: u8| {
        middle + (before - middle) * weights[0].at(axis) + (after - middle) * weights[1].at(axis)
    };
    let row = |y: Expr<'a>| blend(taps.map(|at| texel(at.x().join(y))), 0).named("row");
    blend(taps.map(|at| row(at.y())), 1)
}

fn with_channels(node: NodeType) -> NodeType {
    ["rgb", "r", "g", "b", "a", "rgba"].into_iter().fold(node, |node, name| node.output(name, ""))
}

fn give_channels(n: &mut Build, id: TextureId) {
    let rgba = sample(n.site, id, n.get("uv"), n.optional("mip")).named(n.id);
    outputs!(n, rgb = rgba.pick("xyz"), r = rgba.x(), g = rgba.y(), b = rgba.z(), a = rgba.w(), rgba);
}

pub fn nodes() -> Vec<NodeType> {
    const MIP: &str = "A fixed mip level, where 0 is full size. Left empty, it follows the size on screen.";
    let texture = node("texture", "Texture", format!("Reads a built-in image, or a {FORMAT_NAMES} file."))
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
            &["auto", "color", "data"],
            "A colour is decoded from sRGB, and data is not. `auto` is data wherever it gives a normal, a \
             height, a flow or UVs, and a colour elsewhere.",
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
                    n.give_signal("texture", Signal::Texture(id));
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
            outputs!(n, rgb = rgba.pick("xyz"), rgba);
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
                outputs!(n, texels, texel_uv = 1.0 / texels);
            }),
    ]
}

/// The texture wired to a port or, failing that, a built-in one.
pub(super) fn wired_or_builtin(n: &Build, port: &str, name: &'static str) -> TextureId {
    if let Signal::Texture(id) = n.signal(port) { id } else { builtin_texture(n, name) }
}

/// A built-in image, smooth and repeating.
pub(super) fn builtin_texture(n: &Build, name: &'static str) -> TextureId {
    n.site.resources.texture(Texture::builtin(name), n.id)
}
