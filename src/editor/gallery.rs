//! The presets, with pictures. Each is drawn when first wanted and then kept in the state folder.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::sync::LazyLock;

use eframe::egui::epaint::RectShape;

use eframe::egui::{
    Align2, Color32, ColorImage, Context, Rect, Rounding, ScrollArea, Sense, Stroke, TextureHandle,
    TextureOptions, Ui, vec2,
};

use super::command::Action;
use super::files::Next;
use super::theme;
use super::worker::Worker;
use super::workspace::Workspace;
use crate::compile::{Options, compile};
use crate::render::{Frame, Gpu, Preview};

const PICTURE_PX: [u32; 2] = [384, 216];
const CARD_WIDTH: f32 = 260.0;

pub struct Preset {
    pub name: &'static str,
    pub title: String,
    description: String,
}

pub fn presets() -> &'static [Preset] {
    static PRESETS: LazyLock<Vec<Preset>> = LazyLock::new(|| {
        let describe = |name: &'static str| {
            let document = crate::presets::load(name).unwrap_or_default();
            let title = if document.title.is_empty() { name.to_owned() } else { document.title };
            Preset { name, title, description: document.description }
        };
        crate::presets::names().map(describe).collect()
    });
    &PRESETS
}

fn picture(gpu: &Gpu, name: &str, folder: &Path) -> Option<image::RgbaImage> {
    let document = crate::presets::load(name).ok()?;
    let version = BuildHasherDefault::<DefaultHasher>::default()
        .hash_one((document.to_json(), env!("CARGO_PKG_VERSION")));
    let path = folder.join(format!("{name}-{version:016x}.png"));
    if let Ok(kept) = image::open(&path) {
        return Some(kept.into_rgba8());
    }
    let compiled =
        compile(&document, &Options { geometry: document.scene.name.geometry(), ..Options::default() })
            .ok()?;
    let mut preview = Preview::new(gpu);
    preview.set_water(compiled.load_textures().ok()?, compiled).ok()?;
    let samples = if gpu.is_software() { 1 } else { 4 };
    preview
        .draw(&Frame { seconds: 2.0, samples, checkerboard: true, ..Frame::new(&document, PICTURE_PX) })
        .ok()?;
    let picture = preview.read_image().ok()?;
    std::fs::create_dir_all(folder).ok().and_then(|()| picture.save(&path).ok());
    Some(picture)
}

pub struct Gallery {
    worker: Worker<&'static str, Option<TextureHandle>>,
    /// As many as are done, in the presets' order.
    pictures: Vec<Option<TextureHandle>>,
}

impl Gallery {
    pub fn new(ctx: &Context, gpu: Option<Gpu>, state_folder: &Path) -> Self {
        let (folder, uploader) = (state_folder.join("gallery"), ctx.clone());
        let work = move |name: &'static str| {
            let picture = picture(gpu.as_ref()?, name, &folder)?;
            let image = ColorImage::from_rgba_unmultiplied(
                [picture.width(), picture.height()].map(|side| side as usize),
                &picture,
            );
            Some(uploader.load_texture(name, image, TextureOptions::LINEAR))
        };
        Self { worker: Worker::new(ctx, work), pictures: Vec::new() }
    }

    /// True if a preset was chosen.
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> bool {
        self.pictures.extend(self.worker.poll().map(|picture| picture.ok().flatten()));
        if let Some(next) = presets().get(self.pictures.len()).filter(|_| !self.worker.is_busy()) {
            self.worker.submit(next.name);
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
    let picture_height = (CARD_WIDTH * PICTURE_PX[1] as f32 / PICTURE_PX[0] as f32).round();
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
        painter.rect_stroke(rect.shrink(1.0), 6.0, Stroke::new(2.0, theme::ACCENT));
    }
    response.clicked()
}
