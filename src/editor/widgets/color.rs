//! Colours, which are picked and stored as sRGB.

use eframe::egui::color_picker::show_color_at;
use eframe::egui::ecolor::{hsv_from_rgb, rgb_from_hsv};
use eframe::egui::{Color32, Id, Mesh, Sense, Stroke, Ui, Vec2, vec2};

use super::number::round;
use super::{Field, popup};
use crate::editor::theme;
use crate::graph::Numbers;

pub const PICKER_WIDTH: f32 = 250.0;

type Hsv = (f32, f32, f32);

impl Field<'_> {
    /// A swatch that opens a picker. `srgb` is three or four wide.
    pub fn color(&mut self, label: &str, srgb: Numbers) -> Option<Numbers> {
        let mut swatch = self.after_label(label, 0.36);
        let response = swatch.interact(Sense::click());
        let (painter, rounding) = (swatch.ui.painter(), 3.0 * swatch.scale);
        match srgb.get(3).filter(|alpha| **alpha < 1.0) {
            Some(_) => show_color_at(painter, with_alpha(&srgb), swatch.rect),
            None => drop(painter.rect_filled(swatch.rect, rounding, theme::from_srgb(&srgb))),
        }
        painter.rect_stroke(swatch.rect, rounding, Stroke::new(1.0_f32, theme::FIELD));
        let id = swatch.id;
        popup(&response?, PICKER_WIDTH, |ui| picker(ui, id, srgb))?
    }
}

pub fn with_alpha(srgb: &[f64]) -> Color32 {
    theme::from_srgb(srgb).gamma_multiply(srgb.get(3).map_or(1.0, |alpha| alpha.clamp(0.0, 1.0) as f32))
}

/// A rectangle of colours to point into. `chosen` is the place in it, from 0 to 1 each way.
fn shades(ui: &mut Ui, height: f32, chosen: Vec2, srgb_at: impl Fn(Vec2) -> [f32; 3]) -> Option<Vec2> {
    const STEPS: u32 = 12;
    let sense = Sense { focusable: false, ..Sense::drag() };
    let (rect, response) = ui.allocate_exact_size(vec2(PICKER_WIDTH, height), sense);
    let mut mesh = Mesh::default();
    for corner in 0..(STEPS + 1) * (STEPS + 1) {
        let (column, row) = (corner % (STEPS + 1), corner / (STEPS + 1));
        let place = vec2(column as f32, row as f32) / STEPS as f32;
        mesh.colored_vertex(rect.lerp_inside(place), theme::from_srgb(&srgb_at(place).map(f64::from)));
        if column.max(row) < STEPS {
            mesh.indices.extend([0, 1, STEPS + 1, 1, STEPS + 1, STEPS + 2].map(|step| corner + step));
        }
    }
    ui.painter().add(mesh);
    for (width, color) in [(3.5, theme::OUTLINE), (1.5_f32, Color32::WHITE)] {
        ui.painter().circle_stroke(rect.lerp_inside(chosen), 5.0, Stroke::new(width, color));
    }
    response.interact_pointer_pos().map(|at| (rect.clamp(at) - rect.min) / rect.size())
}

/// Saturation and value, hue, alpha if there is one, and the same as text.
pub fn picker(ui: &mut Ui, id: Id, srgb: Numbers) -> Option<Numbers> {
    // Grey has no hue, so the one that was picked is remembered.
    let remembered =
        ui.data(|data| data.get_temp::<(Numbers, Hsv)>(id)).filter(|(stored, _)| *stored == srgb);
    let rgb = [0, 1, 2].map(|i| srgb[i].clamp(0.0, 1.0) as f32);
    let before = remembered.map_or(hsv_from_rgb(rgb), |(_, hsv)| hsv);
    let (hue, saturation, value) = before;
    let tone = shades(ui, 150.0, vec2(saturation, 1.0 - value), |at| rgb_from_hsv((hue, at.x, 1.0 - at.y)));
    let tint = shades(ui, 14.0, vec2(hue, 0.5), |at| rgb_from_hsv((at.x, 1.0, 1.0)));
    let hsv = (
        tint.map_or(hue, |at| at.x),
        tone.map_or(saturation, |at| at.x),
        tone.map_or(value, |at| 1.0 - at.y),
    );

    let typed = Field::row(ui, "hex").line("Hex", &theme::from_srgb(&srgb).to_hex()[..7]);
    let typed =
        typed.and_then(|text| Color32::from_hex(&format!("#{}", text.trim().trim_start_matches('#'))).ok());
    let typed = typed.map(|color| [0, 1, 2].map(|i| f32::from(color.to_srgba_unmultiplied()[i]) / 255.0));
    let mut changed = srgb.to_vec();
    for (channel, picked) in
        changed.iter_mut().zip(typed.or((hsv != before).then(|| rgb_from_hsv(hsv))).into_iter().flatten())
    {
        *channel = round(picked.into(), 3);
    }
    if let Some(alpha) = changed.get_mut(3)
        && let Some(&[entered]) =
            Field::row(ui, "alpha").number("Alpha", Some(*alpha), "", Some([0.0, 1.0])).as_deref()
    {
        *alpha = entered;
    }
    let changed = Numbers::new(&changed)?;
    ui.data_mut(|data| data.insert_temp(id, (changed, typed.map_or(hsv, hsv_from_rgb))));
    (changed != srgb).then_some(changed)
}
