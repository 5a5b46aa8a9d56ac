//! WGSL's texture functions, on a wired image. Its own node says how it wraps and is filtered.

use naga::{Expression, Handle, ImageQuery, SampleLevel};

use super::data::{Data, Outcome};
use crate::ir::{Expr, Fetch};
use crate::nodes::site::Site;
use crate::nodes::texture::{self, sample};
use crate::nodes::uv_slopes::screen_slopes;

/// An `ImageSample`, `ImageLoad` or `ImageQuery`.
pub(super) fn read<'a>(
    site: &Site<'a>,
    expression: &Expression,
    get: &dyn Fn(Handle<Expression>) -> Outcome<Data<'a>>,
) -> Outcome<Expr<'a>> {
    let (Expression::ImageSample { image, .. }
    | Expression::ImageLoad { image, .. }
    | Expression::ImageQuery { image, .. }) = *expression
    else {
        return Err("it uses an expression that needs a GPU");
    };
    let Data::Texture(id) = get(image)? else { return Err("it reads a texture that is not an input") };
    let (b, size) = (site.b, site.b.fetch(Fetch::Size(id), &[]));
    let value = |handle| get(handle)?.value();
    let whole =
        |handle: Option<Handle<Expression>>| handle.map_or(Ok(b.of(0_u32)), value).map(Expr::signed_to_float);
    let size_at = |level: Expr<'a>| (size.to_uint() >> level.clamp(0.0, 31.0).to_uint()).to_float().max(1.0);
    let level_for = |slopes: [Expr<'a>; 2]| {
        let [right, down] = slopes.map(|slope| (slope * size).length());
        right.max(down).log2()
    };
    // The middle of a texel gives that texel alone, except upstream of `offset`, where filtering is wider.
    let filtered_texel = |texel: Expr<'a>, level: Expr<'a>| match !site.has_screen() {
        true => Err("it gathers texels, or loads one from a mip"),
        false => Ok(sample(site, id, (texel + 0.5) / size_at(level), Some(level))),
    };
    match *expression {
        Expression::ImageSample { coordinate, offset, level, gather, .. } => {
            let uv = value(coordinate)? + whole(offset)? / size;
            if let Some(channel) = gather {
                let corner = (uv * size - 0.5).floor();
                let around = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].into_iter();
                let texels =
                    around.map(|step| Ok(filtered_texel(corner + step, b.float(0.0))?.at(channel as u8)));
                return Ok(b.compose(&texels.collect::<Outcome<Vec<_>>>()?));
            }
            let mip = match level {
                SampleLevel::Auto => None,
                SampleLevel::Zero => Some(b.float(0.0)),
                SampleLevel::Exact(level) => Some(value(level)?),
                SampleLevel::Bias(bias) => Some(level_for(screen_slopes(site, uv)) + value(bias)?),
                SampleLevel::Gradient { x, y } => Some(level_for([value(x)?, value(y)?])),
            };
            Ok(sample(site, id, uv, mip))
        }
        Expression::ImageLoad { coordinate, level, .. } => {
            let (texel, level) = (whole(Some(coordinate))?, whole(level)?);
            let texel = texel.clamp(0.0, size_at(level) - 1.0);
            if level.number() == Some(0.0) {
                Ok(texture::texel(site, id, texel))
            } else {
                filtered_texel(texel, level)
            }
        }
        Expression::ImageQuery { query: ImageQuery::Size { level }, .. } => {
            Ok(size_at(whole(level)?).to_uint())
        }
        // The half keeps a driver's logarithm of a power of two from falling just short.
        _ => Ok((size.x().max(size.y()) + 0.5).log2().floor().to_uint() + 1_u32),
    }
}
