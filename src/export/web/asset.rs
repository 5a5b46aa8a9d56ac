//! A user's level or hull as a page's data: `Asset` in `runtime/types.d.ts`.

use serde_json::{Value as Json, json};

use super::packed::{exact, lossy, mesh, texture};
use crate::plan::Format;
use crate::scene::asset::{Asset, Chunk, Coat, Picture};
use crate::texture::{Image, Level};

/// A larger texture is halved, or it would outweigh the rest of the page.
const LONGEST_SIDE: u32 = 2048;
/// A texture up to this wide may be a palette, whose colours must not run together.
const WIDEST_EXACT: u32 = 256;

pub fn data(asset: &Asset) -> Json {
    // The last picture is for coats that have none.
    let images = asset.pictures.iter().map(Picture::image_or_white).chain([Picture::white()]);
    let coat = |chunks: &[Chunk]| {
        let Coat { picture, wrap, smooth } = asset.coats[chunks[0].coat];
        let indices = chunks[0].indices.start..chunks[chunks.len() - 1].indices.end;
        json!({ "indices": indices, "picture": picture.unwrap_or(asset.pictures.len()), "wrap": wrap, "smooth": smooth })
    };
    json!({
        "mesh": mesh(&asset.vertices, &asset.indices),
        "pictures": images.map(picture).collect::<Json>(),
        "coats": asset.chunks.chunk_by(|a, b| a.coat == b.coat).map(coat).collect::<Json>(),
    })
}

fn picture(image: &Image) -> Json {
    let mips: Vec<_> = image.levels().filter(|mip| mip.width().max(mip.height()) <= LONGEST_SIDE).collect();
    let pack =
        |mip: &&Level| if mip.width() > WIDEST_EXACT { lossy(mip, mip.width()) } else { exact(mip, 4) };
    texture(Format::Rgba8UnormSrgb, "2d", [mips[0].width(), mips[0].height(), 1], mips.iter().map(pack))
}
