//! DDS, plain or block-compressed. Only the largest level is read, so that mips are the same as for any image.

use std::io::SeekFrom;

use dds::header::{AlphaMode, Dx9Header, Dx9PixelFormat, ParseOptions, PixelFormatFlags};
use dds::{ColorFormat, Decoder, Format, ImageViewMut, Precision};
use image::{Rgba32FImage, RgbaImage};

use super::{Channels, Depth, Header, Opened, Outcome, Stream};

pub(super) fn open(mut stream: Box<dyn Stream>) -> Outcome<Opened> {
    let length_bytes = stream.seek(SeekFrom::End(0))?;
    stream.rewind()?;
    // Many tools write headers that are slightly wrong.
    let mut stored =
        dds::header::Header::read(&mut stream, &ParseOptions::new_permissive(Some(length_bytes)))?;
    let mut is_grey_with_alpha = false;
    if let dds::header::Header::Dx9(Dx9Header { pixel_format: Dx9PixelFormat::Mask(masks), .. }) = &mut stored
        && masks.flags.contains(PixelFormatFlags::LUMINANCE)
    {
        // Some repeat the mask of a grey for green and blue. The decoder gives a grey's alpha as green.
        (masks.g_bit_mask, masks.b_bit_mask) = (0, 0);
        is_grey_with_alpha = masks.flags == PixelFormatFlags::LUMINANCE_ALPHA;
    }
    let mut decoder = Decoder::from_header(stream, stored)?;
    if !decoder.layout().is_texture() {
        return Err("it holds a cube map, a volume or an array, and not one picture".into());
    }
    let (size, format) = (decoder.main_size(), decoder.format());
    let depth = match format.precision() {
        Precision::U8 => Depth::Byte,
        Precision::U16 => Depth::Wide,
        Precision::F32 => Depth::Float,
    };
    let channels = match (format.channels(), format) {
        _ if is_grey_with_alpha => Channels::Rgba,
        (_, Format::BC5_UNORM | Format::BC5_SNORM | Format::R8G8_UNORM | Format::R8G8_SNORM)
        | (_, Format::R16G16_UNORM | Format::R16G16_SNORM | Format::R16G16_FLOAT | Format::R32G32_FLOAT) => {
            Channels::RedGreen
        }
        (dds::Channels::Alpha, _) => Channels::Rgba,
        (channels, _) => Channels::counting(channels.count()),
    };
    // The decoder itself undoes it for the formats that are premultiplied by name.
    let is_premultiplied = decoder.header().alpha_mode() == AlphaMode::Premultiplied
        && !matches!(format, Format::BC2_UNORM_PREMULTIPLIED_ALPHA | Format::BC3_UNORM_PREMULTIPLIED_ALPHA);
    let decode = move || {
        let mut fill = |bytes: &mut [u8], color| -> Outcome<()> {
            Ok(decoder.read_surface(ImageViewMut::new(bytes, size, color).ok_or("it has no texels")?)?)
        };
        Ok(if depth == Depth::Byte {
            let mut image = RgbaImage::new(size.width, size.height);
            fill(&mut image, ColorFormat::RGBA_U8)?;
            if is_grey_with_alpha {
                image.pixels_mut().for_each(|texel| texel.0 = [texel[0], texel[0], texel[0], texel[1]]);
            }
            image.into()
        } else {
            let mut image = Rgba32FImage::new(size.width, size.height);
            fill(bytemuck::cast_slice_mut(&mut image), ColorFormat::RGBA_F32)?;
            image.into()
        })
    };
    let header = Header { is_premultiplied, ..Header::new([size.width, size.height], depth, channels) };
    Ok(Opened { header, decode: Box::new(decode) })
}
