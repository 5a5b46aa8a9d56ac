//! A number that is dragged, or clicked and typed.

use eframe::egui::{Align2, CursorIcon, PointerButton, Rect, Sense};

use super::{Field, Typing, begin_typing};
use crate::editor::theme;

/// How far the pointer travels to cross a slider's range, at the least.
const SLIDER_TRAVEL: f32 = 160.0;

/// A drag in progress: the unrounded value, and the value that it began at.
#[derive(Clone, Copy)]
struct Drag(f64, f64);

impl Field<'_> {
    /// Gives the numbers entered: one from a drag, and none or several from typing.
    /// With no `value`, it shows `otherwise` and can only be typed into.
    pub fn number(
        &mut self,
        label: &str,
        value: Option<f64>,
        otherwise: &str,
        range: Option<[f64; 2]>,
    ) -> Option<Vec<f64>> {
        match self.typing() {
            Typing::Done(text) => return parse(&text),
            Typing::Underway => return None,
            Typing::No => {}
        }
        let range = range.filter(|[min, max]| min < max);
        let response = self.interact(if value.is_some() { Sense::click_and_drag() } else { Sense::click() });
        match value {
            Some(value) => self.paint_number(label, value, range, response.as_ref()),
            None => self.texts(label, otherwise, theme::TEXT_DIM),
        }
        let (response, ctx) = (response?, self.ui.ctx());
        if response.clicked() || response.has_focus() {
            begin_typing(ctx, self.id, &value.map(|value| value.to_string()).unwrap_or_default());
        }
        let value = value?;
        let response = response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        if !response.dragged_by(PointerButton::Primary) {
            return None;
        }
        let earlier = ctx.data(|data| data.get_temp(self.id)).filter(|_| !response.drag_started());
        let Drag(exact, start) = earlier.unwrap_or(Drag(value, value));
        let travel = f64::from(self.rect.width().max(SLIDER_TRAVEL));
        let per_point = range
            .map_or(start.abs().max(if start == 0.0 { 1.0 } else { 0.01 }) / 100.0, |[min, max]| {
                (max - min) / travel
            });
        let per_point = per_point * if ctx.input(|input| input.modifiers.shift) { 0.1 } else { 1.0 };
        let [min, max] = range.unwrap_or([-1e30, 1e30]);
        let exact =
            (exact + f64::from(response.drag_delta().x) * per_point).clamp(min.min(start), max.max(start));
        ctx.data_mut(|data| data.insert_temp(self.id, Drag(exact, start)));
        let rounded = round(exact, (-per_point.log10()).ceil().clamp(0.0, 12.0) as usize);
        (rounded != value && exact != start).then(|| vec![rounded])
    }

    /// A slider that stays within its range.
    pub fn slider(&mut self, label: &str, value: &mut f32, range: std::ops::RangeInclusive<f32>) {
        let shown = value.to_string().parse().ok();
        let entered = self.number(label, shown, "", Some([*range.start(), *range.end()].map(f64::from)));
        if let Some(&[new, ..]) = entered.as_deref() {
            *value = (new as f32).clamp(*range.start(), *range.end());
        }
    }

    fn paint_number(
        &mut self,
        label: &str,
        value: f64,
        range: Option<[f64; 2]>,
        response: Option<&eframe::egui::Response>,
    ) {
        self.well(response);
        if let Some([min, max]) = range {
            let share = ((value - min) / (max - min)).clamp(0.0, 1.0) as f32;
            let filled = Rect { max: self.rect.lerp_inside([share, 1.0].into()), ..self.rect };
            if filled.width() > 1.0 {
                self.ui.painter().rect_filled(filled, 3.0 * self.scale, theme::FIELD_FILL);
            }
        }
        let letters = (self.rect.width() / (6.4 * self.scale) - f32::from(value < 0.0) / 2.0) as usize;
        match label {
            "" => drop(self.text(Align2::CENTER_CENTER, &short(value, letters), theme::TEXT_STRONG)),
            _ => self.texts(label, &short(value, 6), theme::TEXT_STRONG),
        }
    }
}

/// To the number that a person would have typed.
pub fn round(number: f64, decimals: usize) -> f64 {
    format!("{number:.decimals$}").parse::<f64>().map_or(number, |rounded| rounded + 0.0)
}

/// A number in about so many letters. One too small for that is never shown as 0.
pub fn short(number: f64, letters: usize) -> String {
    let whole = format!("{:.0}", number.trunc().abs()).len();
    let rounded = round(number, letters.saturating_sub(whole + 1).clamp(1, 4));
    match number {
        _ if number.abs() >= 1e6 || (rounded == 0.0 && number != 0.0) => {
            format!("{number:.*e}", usize::from(letters > 5))
        }
        _ => rounded.to_string(),
    }
}

/// Reads `0.5`, `0,5`, `1/3`, `1 2 3` or `1, 2, 3`. One comma with no space after it is a decimal comma.
fn parse(text: &str) -> Option<Vec<f64>> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || "[]()".contains(c));
    let has_decimal_comma = text.matches(',').count() == 1 && !text.contains([' ', '.']);
    let number = |word: &str| {
        let (above, below) = word.split_once('/').unwrap_or((word, "1"));
        Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?)
            .filter(|number| (*number as f32).is_finite())
    };
    text.replace(',', if has_decimal_comma { "." } else { " " }).split_whitespace().map(number).collect()
}
