//! The controls for inputs and settings. The canvas and the panes use the same ones, at any scale.

mod color;
pub mod dock;
mod gradient;
mod input;
mod number;
mod setting;

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{
    Align2, Area, Color32, Context, Frame, Id, Key, Margin, Order, Rect, Response, Sense, Shape, Stroke,
    TextEdit, Ui, UiBuilder, Vec2, vec2,
};

pub use number::short;
pub use setting::SettingEdit;

use super::theme;

const TEXT_SIZE: f32 = 11.5;

/// The place of one control.
pub struct Field<'u> {
    pub ui: &'u mut Ui,
    pub id: Id,
    pub rect: Rect,
    pub scale: f32,
    /// Whether it answers the pointer, or is only painted.
    pub is_live: bool,
}

/// Text that is being typed into a field, and when that field was last shown.
#[derive(Clone, Default)]
struct Draft {
    text: String,
    original: String,
    pass: u64,
}

pub enum Typing {
    No,
    Underway,
    Done(String),
}

/// Whether keys are going into a text field.
pub fn is_typing(ctx: &Context) -> bool {
    ctx.memory(|memory| memory.focused()).is_some_and(|id| TextEdit::load_state(ctx, id).is_some())
}

/// Focuses a text field, and selects a range of its characters.
pub fn focus_text(ctx: &Context, id: Id, selected: std::ops::Range<usize>) {
    let mut state = TextEdit::load_state(ctx, id).unwrap_or_default();
    state
        .cursor
        .set_char_range(Some(CCursorRange::two(CCursor::new(selected.start), CCursor::new(selected.end))));
    state.store(ctx, id);
    ctx.memory_mut(|memory| memory.request_focus(id));
    ctx.request_repaint();
}

/// Turns the field of this id into a text box.
pub fn begin_typing(ctx: &Context, id: Id, text: &str) {
    let draft = Draft { text: text.to_owned(), original: text.to_owned(), pass: ctx.cumulative_pass_nr() };
    ctx.data_mut(|data| data.insert_temp(id, draft));
    focus_text(ctx, id, 0..text.chars().count());
}

impl<'u> Field<'u> {
    /// The next row of a pane.
    pub fn row(ui: &'u mut Ui, salt: impl std::hash::Hash) -> Self {
        let (id, rect) = (ui.id().with(salt), ui.allocate_space(vec2(ui.available_width(), 21.0)).1);
        Self { is_live: ui.is_rect_visible(rect), ui, id, rect, scale: 13.0 / TEXT_SIZE }
    }

    /// A part of this field, from `left` to `right` on the screen.
    fn part(&mut self, salt: usize, left: f32, right: f32) -> Field<'_> {
        let rect = Rect::from_x_y_ranges(left..=right.max(left), self.rect.y_range());
        Field { ui: self.ui, id: self.id.with(salt), rect, scale: self.scale, is_live: self.is_live }
    }

    fn interact(&mut self, sense: Sense) -> Option<Response> {
        self.is_live.then(|| self.ui.interact(self.rect, self.id, sense))
    }

    /// Paints text, and gives its width with its margins.
    pub fn text(&self, align: Align2, text: &str, color: Color32) -> f32 {
        let margin = if align == Align2::CENTER_CENTER { 0.0 } else { 5.0 * self.scale };
        let rect = self.rect.shrink2(vec2(margin, 0.0));
        theme::line(self.ui.painter(), rect, align, text, TEXT_SIZE * self.scale, color) + 2.0 * margin
    }

    /// A value on the right, and a label in the room that is left.
    pub fn texts(&mut self, label: &str, value: &str, value_color: Color32) {
        let taken = self.text(Align2::RIGHT_CENTER, value, value_color) - 8.0 * self.scale;
        self.part(0, self.rect.left(), self.rect.right() - taken).text(
            Align2::LEFT_CENTER,
            label,
            theme::TEXT,
        );
    }

    /// Paints a label, and gives the last `share` of the field, or all of it if there is no label.
    fn after_label(&mut self, label: &str, share: f32) -> Field<'_> {
        let (left, right) = (self.rect.left(), self.rect.right());
        let split = if label.is_empty() { left } else { right - share * self.rect.width() };
        self.part(0, left, split + 5.0 * self.scale).text(Align2::LEFT_CENTER, label, theme::TEXT);
        self.part(1, split, right)
    }

    fn well(&self, response: Option<&Response>) {
        let is_hot = response.is_some_and(|response| response.hovered() || response.dragged());
        let fill = if is_hot { theme::FIELD_HOVERED } else { theme::FIELD };
        self.ui.painter().rect_filled(self.rect, 3.0 * self.scale, fill);
    }

    /// Shows the text box, if [`begin_typing`] asked for one. Escape, or no change, ends it with nothing.
    pub fn typing(&mut self) -> Typing {
        let (ctx, id) = (self.ui.ctx().clone(), self.id);
        let draft = self.is_live.then(|| ctx.data_mut(|data| data.remove_temp::<Draft>(id))).flatten();
        let pass = ctx.cumulative_pass_nr();
        let Some(mut draft) = draft.filter(|draft| draft.pass + 1 >= pass) else { return Typing::No };
        let edit = TextEdit::singleline(&mut draft.text)
            .id(id)
            .font(theme::font(TEXT_SIZE * self.scale))
            .vertical_align(eframe::egui::Align::Center)
            .margin(Margin::symmetric(4.0 * self.scale, 0.0));
        self.ui.new_child(UiBuilder::new().max_rect(self.rect)).put(self.rect, edit);
        if ctx.memory(|memory| memory.has_focus(id)) {
            ctx.data_mut(|data| data.insert_temp(id, Draft { pass, ..draft }));
            return Typing::Underway;
        }
        ctx.request_repaint();
        let is_dropped = draft.text == draft.original || ctx.input(|input| input.key_pressed(Key::Escape));
        if is_dropped { Typing::Underway } else { Typing::Done(draft.text) }
    }

    /// Shows help while the pointer rests on the field.
    pub fn explain(&mut self, help: &str) {
        if !help.is_empty() && self.is_live {
            self.ui
                .interact(self.rect, self.id.with("help"), Sense::hover())
                .on_hover_ui(|ui| prose(ui, help, theme::TEXT));
        }
    }

    /// A line of text that takes effect when the user has finished typing it.
    pub fn line(&mut self, label: &str, text: &str) -> Option<String> {
        match self.typing() {
            Typing::Done(text) => return Some(text),
            Typing::Underway => return None,
            Typing::No => {}
        }
        let response = self.interact(Sense::click());
        self.well(response.as_ref());
        self.texts(label, text, theme::TEXT_STRONG);
        if response.is_some_and(|response| response.clicked() || response.has_focus()) {
            begin_typing(self.ui.ctx(), self.id, text);
        }
        None
    }

    pub fn toggle(&mut self, label: &str, is_on: bool) -> Option<bool> {
        let response = self.interact(Sense::click());
        self.text(Align2::LEFT_CENTER, label, theme::TEXT);
        let track = Align2::RIGHT_CENTER.align_size_within_rect(vec2(24.0, 13.0) * self.scale, self.rect);
        let (radius, painter) = (track.height() / 2.0, self.ui.painter());
        painter.rect_filled(track, radius, if is_on { theme::FIELD_FILL } else { theme::FIELD_HOVERED });
        let (x, color) = if is_on { (1.0, theme::ACCENT) } else { (-1.0, theme::TEXT_DIM) };
        painter.circle_filled(
            track.center() + Vec2::X * x * (track.width() / 2.0 - radius),
            radius * 0.72,
            color,
        );
        response?.clicked().then_some(!is_on)
    }

    /// A drop-down list. Gives the index of the item picked.
    pub fn choice(&mut self, label: &str, current: &str, items: &[impl AsRef<str>]) -> Option<usize> {
        let response = self.interact(Sense::click());
        self.well(response.as_ref());
        let tip = self.rect.right_center() + vec2(-9.0, 2.0) * self.scale;
        let arrow = [vec2(-3.0, -3.5), Vec2::ZERO, vec2(3.0, -3.5)].map(|corner| tip + corner * self.scale);
        self.ui.painter().add(Shape::line(arrow.to_vec(), Stroke::new(1.2 * self.scale, theme::TEXT_DIM)));
        self.part(0, self.rect.left(), tip.x - 2.0 * self.scale).texts(label, current, theme::TEXT_STRONG);
        let picked = popup(&response?, self.rect.width().max(140.0), |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let layout = eframe::egui::Layout::top_down_justified(eframe::egui::Align::Min);
            let list = |ui: &mut Ui| {
                let show =
                    |item: &str| ui.selectable_label(item.eq_ignore_ascii_case(current), item).clicked();
                items
                    .iter()
                    .map(AsRef::as_ref)
                    .map(show)
                    .collect::<Vec<_>>()
                    .iter()
                    .position(|clicked| *clicked)
            };
            ui.with_layout(layout, list).inner
        })??;
        self.ui.memory_mut(|memory| memory.close_popup());
        Some(picked)
    }
}

/// A panel below a widget. A click on the widget opens it; Escape or a press elsewhere closes it.
pub fn popup<T>(opener: &Response, width: f32, contents: impl FnOnce(&mut Ui) -> T) -> Option<T> {
    let (ctx, id) = (&opener.ctx, opener.id.with("popup"));
    if opener.clicked() {
        ctx.memory_mut(|memory| memory.toggle_popup(id));
    }
    if !ctx.memory(|memory| memory.is_popup_open(id)) {
        return None;
    }
    let shown = floating(id, opener.rect.left_bottom() + vec2(0.0, 2.0), width, ctx, contents);
    if is_dismissed(ctx, shown.response.rect) && !opener.is_pointer_button_down_on() {
        ctx.memory_mut(|memory| memory.close_popup());
    }
    Some(shown.inner)
}

/// A framed panel above everything else, kept on the screen.
pub fn floating<T>(
    id: Id,
    at: eframe::egui::Pos2,
    width: f32,
    ctx: &Context,
    contents: impl FnOnce(&mut Ui) -> T,
) -> eframe::egui::InnerResponse<T> {
    Area::new(id).order(Order::Foreground).fixed_pos(at).fade_in(false).show(ctx, |ui| {
        let sized = |ui: &mut Ui| {
            ui.set_width(width);
            contents(ui)
        };
        Frame::popup(ui.style()).show(ui, sized).inner
    })
}

pub fn is_dismissed(ctx: &Context, panel: Rect) -> bool {
    ctx.input(|input| {
        let is_outside = input.pointer.interact_pos().is_some_and(|at| !panel.contains(at));
        input.key_pressed(Key::Escape) || (input.pointer.any_pressed() && is_outside)
    })
}

/// The title of a group of rows.
pub fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.label(
        eframe::egui::RichText::new(title.to_uppercase())
            .small()
            .color(theme::TEXT_DIM)
            .extra_letter_spacing(1.0),
    );
}

pub fn prose(ui: &mut Ui, text: &str, color: Color32) {
    ui.label(theme::prose(text, 13.0, color, f32::INFINITY));
}

pub fn hint(ui: &mut Ui, text: &str) {
    prose(ui, text, theme::TEXT_DIM);
}
