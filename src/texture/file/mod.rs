//! Reading image files. `image` decodes most formats; the modules here take those that it reads only in part.

mod direct_draw;
mod open_exr;
mod radiance;
mod tagged;

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{Channels, Depth, FORMAT_NAMES, Layout};

pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

trait Stream: BufRead + Seek {}
impl<T: BufRead + Seek> Stream for T {}

/// What a file's header says.
#[derive(Clone, Copy)]
pub struct Header {
    /// As stored, before `orientation` is applied.
    size: [u32; 2],
    orientation: Orientation,
    pub layout: Layout,
    /// Whether its colours are stored multiplied by alpha.
    pub is_premultiplied: bool,
}

/// A file whose header has been read, and the means to read the rest.
struct Opened {
    header: Header,
    decode: Box<dyn FnOnce() -> Outcome<DynamicImage>>,
}

impl Header {
    fn new(size: [u32; 2], depth: Depth, channels: Channels) -> Self {
        let layout = Layout { depth, channels };
        Self { size, orientation: Orientation::NoTransforms, layout, is_premultiplied: false }
    }

    fn upright_size(&self) -> [u32; 2] {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let [width, height] = self.size;
        match self.orientation {
            Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => [height, width],
            _ => [width, height],
        }
    }
}

/// What a file holds, from its header alone. `None` if it cannot be read, for which [`read`] has the reason.
pub fn layout(path: &Path) -> Option<Layout> {
    // Opening a pipe could wait for ever.
    let mut stream = BufReader::new(path.is_file().then(|| File::open(path).ok())??);
    match format_of(path, stream.fill_buf().ok()?)? {
        // Its decoder would read the whole file first.
        ImageFormat::Jpeg => Some(Layout::default()),
        format => Some(open(format, Box::new(stream)).ok()?.header.layout),
    }
}

/// Decodes a file, upright. `demand` is given its width and height first, and says what they should be
/// if they will not do.
pub fn read(
    path: &Path,
    limit_mib: u64,
    demand: impl FnOnce(u32, u32) -> Option<String>,
) -> Outcome<(Header, DynamicImage)> {
    decode(crate::files::read(path, limit_mib)?, path, demand)
}

/// As [`read`], for a file in memory.
pub fn decode(
    bytes: Vec<u8>,
    path: &Path,
    demand: impl FnOnce(u32, u32) -> Option<String>,
) -> Outcome<(Header, DynamicImage)> {
    let format = format_of(path, &bytes).ok_or_else(|| format!("it is not a {FORMAT_NAMES} file"))?;
    let Opened { header, decode } = open(format, Box::new(Cursor::new(bytes)))?;
    let [width, height] = header.upright_size();
    if let Some(demand) = demand(width, height) {
        return Err(format!("the image is {width}x{height}, and {demand}").into());
    }
    let mut image = decode()?;
    image.apply_orientation(header.orientation);
    Ok((header, image))
}

/// By a file's first bytes or, since TGA has no signature, by its extension.
fn format_of(path: &Path, start: &[u8]) -> Option<ImageFormat> {
    let is_read = |format: &ImageFormat| {
        format.extensions_str().iter().any(|extension| super::EXTENSIONS.contains(extension))
    };
    let signed = if start.starts_with(b"#?") { Ok(ImageFormat::Hdr) } else { image::guess_format(start) };
    signed.ok().filter(is_read).or(ImageFormat::from_path(path).ok().filter(is_read))
}

fn open(format: ImageFormat, stream: Box<dyn Stream>) -> Outcome<Opened> {
    match format {
        ImageFormat::Dds => direct_draw::open(stream),
        ImageFormat::OpenExr => open_exr::open(stream),
        ImageFormat::Hdr => radiance::open(stream),
        ImageFormat::Tiff => tagged::open(stream),
        _ => open_plainly(format, stream),
    }
}

fn open_plainly(format: ImageFormat, stream: Box<dyn Stream>) -> Outcome<Opened> {
    let mut decoder = ImageReader::with_format(stream, format).into_decoder()?;
    let color = decoder.color_type();
    let depth = if color.bytes_per_pixel() == color.channel_count() { Depth::Byte } else { Depth::Wide };
    let header = Header::new(decoder.dimensions().into(), depth, Channels::counting(color.channel_count()));
    let header = Header { orientation: decoder.orientation()?, ..header };
    Ok(Opened { header, decode: Box::new(move || Ok(DynamicImage::from_decoder(decoder)?)) })
}

/// An image of floats, from each channel of each texel. Where there is no alpha, none is asked for.
fn floats(header: &Header, channel: impl Fn(u32, u32, usize) -> f32) -> DynamicImage {
    let [width, height] = header.size;
    if header.layout.channels == Channels::Rgba {
        image::Rgba32FImage::from_fn(width, height, |x, y| [0, 1, 2, 3].map(|i| channel(x, y, i)).into())
            .into()
    } else {
        image::Rgb32FImage::from_fn(width, height, |x, y| [0, 1, 2].map(|i| channel(x, y, i)).into()).into()
    }
}
