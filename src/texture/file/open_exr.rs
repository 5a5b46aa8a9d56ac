//! OpenEXR, whatever its channels are called: a height map has one, and a renderer names each after a pass.

use exr::meta::MetaData;
use exr::prelude::{ReadChannels, ReadLayers};

use super::{Channels, Depth, Header, Opened, Outcome, Stream, floats};

/// A file may hold many more channels than are kept, and texels outside its picture.
const MOST_SAMPLES: u64 = 1 << 30;

pub(super) fn open(mut stream: Box<dyn Stream>) -> Outcome<Opened> {
    let meta = MetaData::read_from_buffered(&mut stream, false)?;
    stream.rewind()?;
    let part = meta.headers.iter().find(|part| !part.deep).ok_or("it has only deep data, and no picture")?;
    let names: Vec<String> = part.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let (channels, picks) = pick_channels(&names).ok_or("it has no channels")?;
    let samples = [part.layer_size.width(), part.layer_size.height(), names.len()];
    if samples.iter().fold(1_u64, |product, &count| product.saturating_mul(count as u64)) > MOST_SAMPLES {
        return Err(format!("its channels hold more than {MOST_SAMPLES} numbers in all").into());
    }

    let window = part.shared_attributes.display_window;
    let size = [window.size.width(), window.size.height()].map(|side| side as u32);
    let header = Header { is_premultiplied: true, ..Header::new(size, Depth::Float, channels) };
    let decode = move || {
        let request = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
        let layer = request.first_valid_layer().all_attributes().from_buffered(stream)?.layer_data;
        let corner = layer.attributes.layer_position;
        let inside = |at: u32, shown: i32, stored: i32, side: usize| {
            usize::try_from(i64::from(at) + i64::from(shown) - i64::from(stored)).ok().filter(|&at| at < side)
        };
        let sample = |x: u32, y: u32, channel: usize| {
            let x = inside(x, window.position.x(), corner.x(), layer.size.width())?;
            let y = inside(y, window.position.y(), corner.y(), layer.size.height())?;
            let samples = &layer.channel_data.list.get(picks[channel]?)?.sample_data;
            Some(samples.value_by_flat_index(y * layer.size.width() + x).to_f32())
        };
        Ok(floats(&header, |x, y, channel| sample(x, y, channel).unwrap_or(0.0)))
    };
    Ok(Opened { header, decode: Box::new(decode) })
}

/// Which of a file's channels stand for red, green, blue and alpha.
fn pick_channels(names: &[String]) -> Option<(Channels, [Option<usize>; 4])> {
    let parts: Vec<(&str, &str)> =
        names.iter().map(|name| name.rsplit_once('.').unwrap_or(("", name))).collect();
    // The layer with no name comes first, then Blender's finished picture, then any with colours.
    let rank = |&&(layer, channel): &&(&str, &str)| {
        (!channel.eq_ignore_ascii_case("R"), !layer.is_empty(), !layer.ends_with("Combined"))
    };
    let layer = parts.iter().min_by_key(rank)?.0;
    let find =
        |wanted: &str| parts.iter().position(|part| part.0 == layer && part.1.eq_ignore_ascii_case(wanted));
    let alpha = find("A");
    let (channels, [red, green, blue]) = match [["R", "G", "B"], ["X", "Y", "Z"]].map(|names| names.map(find))
    {
        [rgb @ [Some(_), Some(_), Some(_)], _] => (Channels::Rgb, rgb),
        [rg @ [Some(_), Some(_), None], _] => (Channels::RedGreen, rg),
        [_, xyz @ [Some(_), Some(_), Some(_)]] => (Channels::Rgb, xyz),
        [[red, ..], [_, luminance, _]] => {
            let other = (0..parts.len()).find(|&index| parts[index].0 == layer && Some(index) != alpha);
            (Channels::Grey, [red.or(luminance).or(other).or(alpha); 3])
        }
    };
    Some((if alpha.is_some() { Channels::Rgba } else { channels }, [red, green, blue, alpha]))
}
