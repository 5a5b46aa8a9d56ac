//! Colours, which are picked and stored as sRGB.

use eframe::egui::color_picker::{Alpha, color_picker_hsva_2d, show_color_at};
use eframe::egui::ecolor::Hsva;
use eframe::egui::{Color32, Id, Sense, Stroke, Ui};

use super::number::round;
use super::{Field, popup};
use crate::color::{linear_from_srgb, srgb_from_linear};
use crate::editor::theme;
use crate::graph::Numbers;

pub const PICKER_WIDTH: f32 = 250.0;

impl Field<'_> {
    /// A swatch that opens a picker. `srgb` is three or four wide.
    pub fn color(&mut self, label: &str, srgb: Numbers) -> Option<Numbers> {
        let mut swatch = self.after_label(label, if label.is_empty() { 1.0 } else { 0.36 });
        let response = swatch.interact(Sense::click());
        let (painter, rounding) = (swatch.ui.painter(), 3.0 * swatch.scale);
        match srgb.get(3).filter(|alpha| **alpha < 1.0) {
            Some(_) => show_color_at(painter, with_alpha(&srgb), swatch.rect),
            None => drop(painter.rect_filled(swatch.rect, rounding, theme::from_srgb(&srgb))),
        }
        painter.rect_stroke(swatch.rect, rounding, Stroke::new(1.0, theme::FIELD));
        let id = swatch.id;
        popup(&response?, PICKER_WIDTH, |ui| picker(ui, id, srgb))?
    }
}

pub fn with_alpha(srgb: &[f64]) -> Color32 {
    theme::from_srgb(srgb).gamma_multiply(srgb.get(3).map_or(1.0, |alpha| alpha.clamp(0.0, 1.0) as f32))
}

pub fn picker(ui: &mut Ui, id: Id, srgb: Numbers) -> Option<Numbers> {
    // Grey has no hue, so the one that was picked is remembered.
    let remembered =
        ui.data(|data| data.get_temp::<(Numbers, Hsva)>(id)).filter(|(stored, _)| *stored == srgb);
    let [r, g, b] = [0, 1, 2].map(|i| linear_from_srgb(srgb[i].clamp(0.0, 1.0)) as f32);
    let alpha = srgb.get(3).map_or(1.0, |alpha| alpha.clamp(0.0, 1.0) as f32);
    let mut hsva = remembered.map_or(Hsva::from_rgba_unmultiplied(r, g, b, alpha), |(_, hsva)| hsva);
    ui.spacing_mut().slider_width = PICKER_WIDTH;
    ui.spacing_mut().button_padding.x = 3.0;
    ui.spacing_mut().interact_size.x = 30.0;
    let mut changed = srgb.padded();
    if color_picker_hsva_2d(ui, &mut hsva, if srgb.width() == 4 { Alpha::OnlyBlend } else { Alpha::Opaque }) {
        let [r, g, b] = hsva.to_rgb().map(|linear| srgb_from_linear(linear.into()));
        changed = [r, g, b, hsva.a.abs().into()].map(|channel| round(channel, 3));
        let picked = Numbers::new(&changed[..srgb.len()])?;
        ui.data_mut(|data| data.insert_temp(id, (picked, hsva)));
    }
    let typed = Field::row(ui, "hex").line("Hex", &theme::from_srgb(&srgb).to_hex()[..7]);
    if let Some(color) =
        typed.and_then(|text| Color32::from_hex(&format!("#{}", text.trim().trim_start_matches('#'))).ok())
    {
        (0..3).for_each(|i| changed[i] = round(f64::from(color.to_srgba_unmultiplied()[i]) / 255.0, 3));
    }
    Numbers::new(&changed[..srgb.len()]).filter(|changed| *changed != srgb)
}
