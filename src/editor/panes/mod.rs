//! The panes around the canvas.

mod inspector;
mod parameters;
mod preview;
mod scene;
mod syntax;
mod wgsl;

use eframe::egui::{Button, Frame, Margin, Response, ScrollArea, Ui, vec2};

pub use inspector::inspector;
pub use parameters::parameters;
pub use preview::{Graphics, Picture, PreviewPane};
pub use scene::scene;
pub use wgsl::WgslPane;

use super::widgets::Field;

pub fn scrolling(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let margin = Margin { left: 12.0, right: 14.0, top: 4.0, bottom: 12.0 };
    ScrollArea::vertical()
        .auto_shrink(false)
        .drag_to_scroll(false)
        .show(ui, |ui| Frame::none().inner_margin(margin).show(ui, contents));
}

/// A row with a small button at its end, or with room for one.
fn row_with_button<'u>(
    ui: &'u mut Ui,
    salt: impl std::hash::Hash,
    icon: Option<(&str, &str)>,
) -> (Field<'u>, bool) {
    let mut field = Field::row(ui, salt);
    let (rect, end) = field.rect.split_left_right_at_x(field.rect.right() - 24.0);
    field.rect = rect;
    let button = |(icon, tip): (&str, &str)| -> Response {
        let mut corner = field.ui.new_child(eframe::egui::UiBuilder::new().max_rect(end));
        corner
            .put(
                end.translate(vec2(2.0, 0.0)),
                Button::new(eframe::egui::RichText::new(icon).color(super::theme::TEXT_DIM)).frame(false),
            )
            .on_hover_text(tip)
    };
    let is_clicked = icon.filter(|_| field.is_live).map(button).is_some_and(|response| response.clicked());
    (field, is_clicked)
}

/// A warning along the bottom of a pane.
fn banner(painter: &eframe::egui::Painter, pane: eframe::egui::Rect, text: &str) {
    use super::theme;
    let galley = theme::paragraph(painter, theme::prose(text, 12.5, theme::TEXT, pane.width() - 20.0), 5);
    let strip = pane.with_min_y(pane.bottom() - galley.size().y - 12.0);
    painter.rect_filled(strip, 0.0, theme::ERROR_FILL.gamma_multiply(0.92));
    painter.galley(strip.min + vec2(10.0, 6.0), galley, theme::TEXT);
}
