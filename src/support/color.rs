//! Colours on the wrong scale.

pub use super::srgb::{linear_from_srgb, srgb_from_linear};

/// The brightest whole number that is believed of an sRGB colour. It is 680 times white.
const BRIGHTEST_SRGB: f64 = 16.0;
/// The same for a colour in linear light.
const BRIGHTEST_LINEAR: f64 = 32.0;

/// Refuses a colour that was evidently given from 0 to 255: whole numbers in that range, too bright to be meant.
pub fn check_scale(color: &[f64], is_srgb: bool) -> Result<(), String> {
    let brightest = if is_srgb { BRIGHTEST_SRGB } else { BRIGHTEST_LINEAR };
    let (rgb, alpha) = color.split_at(color.len().min(3));
    let are_bytes = rgb.iter().all(|value| value.fract() == 0.0 && (0.0..=255.0).contains(value));
    if !are_bytes || !color.iter().any(|&value| value > brightest && value <= 255.0) {
        return Ok(());
    }
    let meant = |byte: &f64| if is_srgb { byte / 255.0 } else { linear_from_srgb(byte / 255.0) };
    let opacity = |&alpha: &f64| if alpha > 1.0 { alpha / 255.0 } else { alpha };
    let meant: Vec<f64> = rgb.iter().map(meant).chain(alpha.iter().map(opacity)).collect();
    let list = |numbers: &[f64]| {
        numbers.iter().map(|number| ((number * 1e3).round() / 1e3).to_string()).collect::<Vec<_>>().join(", ")
    };
    let space = if is_srgb { "sRGB" } else { "linear light" };
    Err(format!(
        "[{}] looks like a colour from 0 to 255, but this is {space} from 0 to 1: write [{}]. If it is meant to be \
         so bright, give one number a fraction",
        list(color),
        list(&meant)
    ))
}
