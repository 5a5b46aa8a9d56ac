//! The sRGB transfer function (IEC 61966-2-1), which values above 1 follow too, and colours on the wrong scale.

pub fn linear_from_srgb(srgb: f64) -> f64 {
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

pub fn srgb_from_linear(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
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
