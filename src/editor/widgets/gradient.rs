//! The gradient editor.

use eframe::egui::{Align2, Button, Id, Mesh, Painter, Rect, Sense, Stroke, Ui, pos2, vec2};

use super::color::{PICKER_WIDTH, picker, with_alpha};
use super::number::round;
use super::{Field, hint, popup};
use crate::editor::theme;
use crate::graph::Numbers;
use crate::nodes::SettingKind;
use crate::support::color::{linear_from_srgb, srgb_from_linear};

/// A position, then sRGB and alpha.
type Stop = [f64; 5];

impl Field<'_> {
    /// A strip that opens the editor. There is at least one stop.
    pub fn gradient(&mut self, stops: &[Stop]) -> Option<Vec<Stop>> {
        let (response, id) = (self.interact(Sense::click()), self.id);
        paint(self.ui.painter(), self.rect, stops);
        let mut edited = stops.to_vec();
        popup(&response?, PICKER_WIDTH, |ui| editor(ui, id, &mut edited))?;
        (edited != stops).then_some(edited)
    }
}

/// Mixes in linear light, as the shader does.
fn sample(stops: &[Stop], at: f64) -> Stop {
    let by_position = |a: &&Stop, b: &&Stop| a[0].total_cmp(&b[0]);
    let before = stops.iter().filter(|stop| stop[0] <= at).max_by(by_position);
    let after = stops.iter().filter(|stop| stop[0] > at).min_by(by_position);
    let [before, after] = [before.or(after), after.or(before)].map(|stop| stop.copied().unwrap_or_default());
    let share = if after[0] > before[0] { (at - before[0]) / (after[0] - before[0]) } else { 0.0 };
    let mix = |a: f64, b: f64| a + (b - a) * share;
    let light = |i: usize| srgb_from_linear(mix(linear_from_srgb(before[i]), linear_from_srgb(after[i])));
    [at, light(1), light(2), light(3), mix(before[4], after[4])]
}

fn paint(painter: &Painter, rect: Rect, stops: &[Stop]) {
    const STEPS: u32 = 64;
    let mut mesh = Mesh::default();
    for step in 0..=STEPS {
        let share = step as f32 / STEPS as f32;
        let color = with_alpha(&sample(stops, share.into())[1..]);
        [0.0, 1.0].into_iter().for_each(|y| mesh.colored_vertex(rect.lerp_inside(vec2(share, y)), color));
        if step < STEPS {
            mesh.indices.extend([0, 1, 2, 1, 2, 3].map(|corner| 2 * step + corner));
        }
    }
    painter.add(mesh);
    painter.rect_stroke(rect, 1.0, Stroke::new(1.0_f32, theme::FIELD));
}

fn editor(ui: &mut Ui, id: Id, stops: &mut Vec<Stop>) {
    let mut current = ui.data(|data| data.get_temp(id)).unwrap_or(0).min(stops.len() - 1);
    let area = ui.allocate_space(vec2(PICKER_WIDTH, 44.0)).1.shrink2(vec2(6.0, 0.0));
    let strip = area.with_max_y(area.top() + 26.0);
    let position = |x: f32| round(f64::from((x - strip.left()) / strip.width()).clamp(0.0, 1.0), 3);
    paint(ui.painter(), strip, stops);
    let on_strip = ui.interact(strip, id.with("strip"), Sense::click());
    if let Some(at) = on_strip.interact_pointer_pos().filter(|_| on_strip.clicked())
        && stops.len() < SettingKind::MAX_GRADIENT_STOPS
    {
        stops.push(sample(stops, position(at.x)).map(|number| round(number, 3)));
        current = stops.len() - 1;
    }
    for (index, stop) in stops.iter_mut().enumerate() {
        let x = strip.left() + strip.width() * stop[0].clamp(0.0, 1.0) as f32;
        let handle = Align2::CENTER_TOP.anchor_size(pos2(x, strip.bottom() + 2.0), vec2(11.0, 15.0));
        let response = ui.interact(handle, id.with(("stop", index)), Sense::click_and_drag());
        if let Some(at) = response.interact_pointer_pos() {
            current = index;
            stop[0] = if response.dragged() { position(at.x) } else { stop[0] };
        }
        let outline = if index == current {
            Stroke::new(2.0_f32, theme::ACCENT)
        } else {
            Stroke::new(1.0_f32, theme::TEXT_DIM)
        };
        ui.painter().rect(handle, 3.0, theme::from_srgb(&stop[1..]), outline);
    }
    let [at, color @ ..] = &mut stops[current];
    if let Some(&[typed]) =
        Field::row(ui, "position").number("Position", Some(*at), "", Some([0.0, 1.0])).as_deref()
    {
        *at = typed;
    }
    *color = picker(ui, id, Numbers::from(*color)).map_or(*color, Numbers::padded);
    ui.horizontal(|ui| {
        if ui.add_enabled(stops.len() > 1, Button::new("Remove stop")).clicked() {
            stops.remove(current);
        }
        hint(ui, "Click the strip to add one.");
    });
    ui.data_mut(|data| data.insert_temp(id, current));
}
