//! The presets, with their pictures.

use std::sync::LazyLock;

use eframe::egui::epaint::RectShape;

use eframe::egui::{
    Align2, Color32, ColorImage, Context, Rect, Rounding, ScrollArea, Sense, Stroke, TextureHandle,
    TextureOptions, Ui, vec2,
};

use crate::editor::theme;
use crate::editor::workspace::command::{Action, Next};

use crate::editor::workspace::Workspace;

const CARD_WIDTH: f32 = 260.0;

pub struct Preset {
    pub name: &'static str,
    pub title: String,
    description: String,
}

pub fn presets() -> &'static [Preset] {
    static PRESETS: LazyLock<Vec<Preset>> = LazyLock::new(|| {
        let describe = |name: &'static str| {
            let document = crate::graph::presets::load(name).unwrap_or_default();
            let title = if document.title.is_empty() { name.to_owned() } else { document.title };
            Preset { name, title, description: document.description }
        };
        crate::graph::presets::names().map(describe).collect()
    });
    &PRESETS
}

fn picture(ctx: &Context, name: &str) -> Option<TextureHandle> {
    let pixels = image::load_from_memory(crate::graph::presets::picture(name)?).ok()?.into_rgb8();
    let image = ColorImage::from_rgb([pixels.width(), pixels.height()].map(|side| side as usize), &pixels);
    Some(ctx.load_texture(name, image, TextureOptions::LINEAR))
}

#[derive(Default)]
pub struct Gallery {
    /// In the presets' order. One more is decoded each frame.
    pictures: Vec<Option<TextureHandle>>,
}

impl Gallery {
    /// True if a preset was chosen.
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> bool {
        if let Some(next) = presets().get(self.pictures.len()) {
            self.pictures.push(picture(ui.ctx(), next.name));
            ui.ctx().request_repaint();
        }
        let mut chosen = None;
        let height = ui.ctx().screen_rect().height() - 200.0;
        ScrollArea::vertical().max_height(height).show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(14.0, 14.0);
            ui.horizontal_wrapped(|ui| {
                for (index, preset) in presets().iter().enumerate() {
                    let picture = self.pictures.get(index).and_then(Option::as_ref);
                    chosen = card(ui, preset, picture).then_some(preset.name).or(chosen);
                }
            });
        });
        workspace.actions.extend(chosen.map(|name| Action::Leave(Next::Preset(name))));
        chosen.is_some()
    }
}

fn card(ui: &mut Ui, preset: &Preset, picture: Option<&TextureHandle>) -> bool {
    let picture_height = (CARD_WIDTH * 9.0 / 16.0).round();
    let (rect, response) = ui.allocate_exact_size(vec2(CARD_WIDTH, picture_height + 66.0), Sense::click());
    let (painter, (top, words)) = (ui.painter(), rect.split_top_bottom_at_y(rect.top() + picture_height));
    painter.rect_filled(rect, 6.0, theme::CARD);
    let shape = RectShape::filled(top, Rounding { nw: 6.0, ne: 6.0, ..Rounding::ZERO }, theme::FIELD);
    let uv = Rect::from_min_max([0.0; 2].into(), [1.0; 2].into());
    painter.add(picture.map_or(shape, |picture| RectShape {
        fill_texture_id: picture.id(),
        uv,
        fill: Color32::WHITE,
        ..shape
    }));
    let words = words.shrink2(vec2(10.0, 7.0));
    theme::line(painter, words, Align2::LEFT_TOP, &preset.title, 14.0, theme::TEXT_STRONG);
    let job = theme::prose(&preset.description, 11.5, theme::TEXT_DIM, words.width());
    painter.galley(words.min + vec2(0.0, 21.0), theme::paragraph(painter, job, 2), theme::TEXT_DIM);
    if response.hovered() {
        painter.rect_stroke(rect.shrink(1.0), 6.0, Stroke::new(2.0_f32, theme::ACCENT));
    }
    response.clicked()
}
