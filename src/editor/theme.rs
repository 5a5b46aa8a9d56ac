//! Colours, spacing and text.

use eframe::egui::epaint::text::{LayoutJob, TextWrapping};
use eframe::egui::style::{ScrollStyle, WidgetVisuals};
use eframe::egui::{
    Align2, Color32, Context, FontId, Margin, Painter, Rect, Rounding, Shadow, Stroke, Style, TextStyle,
    Theme, Visuals, vec2,
};

use crate::nodes::Category;

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

pub const CHROME: Color32 = hex(0x111317);
pub const CANVAS: Color32 = hex(0x181b21);
pub const GRID: Color32 = hex(0x1f232a);
pub const PANEL: Color32 = hex(0x20242b);
pub const CARD: Color32 = hex(0x2b3039);
pub const FIELD: Color32 = hex(0x191c22);
pub const FIELD_HOVERED: Color32 = hex(0x13161a);
pub const FIELD_FILL: Color32 = hex(0x27506b);
pub const BUTTON: Color32 = hex(0x333945);
pub const BUTTON_HOVERED: Color32 = hex(0x414958);
pub const OUTLINE: Color32 = hex(0x0c0e11);
pub const TEXT: Color32 = hex(0xe2e6ec);
pub const TEXT_STRONG: Color32 = hex(0xffffff);
pub const TEXT_DIM: Color32 = hex(0x939caa);
pub const ACCENT: Color32 = hex(0x4cc2f1);
pub const ERROR: Color32 = hex(0xff7b72);
pub const ERROR_FILL: Color32 = hex(0x4a1f22);
pub const WARNING: Color32 = hex(0xf2bd55);
pub const FRAME: Color32 = hex(0x6b83a6);

/// For wires of one to four numbers.
pub const WIDTHS: [Color32; 4] = [hex(0x9db6cc), hex(0x7fd69a), hex(0xf0cf65), hex(0xe592dc)];
pub const TEXTURE: Color32 = hex(0xf5916e);
pub const MATRIX: Color32 = hex(0x8c9cff);

pub fn category(category: Category) -> Color32 {
    hex(match category {
        Category::Input => 0x9a4257,
        Category::Math => 0x43597c,
        Category::Vector => 0x5b4f9c,
        Category::Color => 0x92782c,
        Category::Uv => 0x35785a,
        Category::Texture => 0x9c5a34,
        Category::Noise => 0x7d4b88,
        Category::Scene => 0x5d7838,
        Category::Lighting => 0xa06c24,
        Category::Water => 0x1b7893,
        Category::Graph => 0x505866,
    })
}

pub fn from_srgb(srgb: &[f64]) -> Color32 {
    let byte = |i: usize| (srgb.get(i).or(srgb.first()).unwrap_or(&0.0) * 255.0).round() as u8;
    Color32::from_rgb(byte(0), byte(1), byte(2))
}

/// Sizes are few, since each one is rasterised anew; that is what keeps zoomed text crisp.
pub fn font(size: f32) -> FontId {
    FontId::proportional(((size * 2.0).round() / 2.0).max(1.0))
}

/// Paints one line inside `rect`, cut short if need be, and gives its width.
pub fn line(painter: &Painter, rect: Rect, align: Align2, text: &str, size: f32, color: Color32) -> f32 {
    if text.is_empty() || rect.width() < size {
        return 0.0;
    }
    let mut job = LayoutJob::simple_singleline(text.to_owned(), font(size), color);
    job.wrap = TextWrapping::truncate_at_width(rect.width().round());
    let galley = painter.layout_job(job);
    let placed = align.align_size_within_rect(galley.size(), rect);
    painter.galley(placed.min, galley, color);
    placed.width()
}

/// Wrapped text, in which names between backticks stand out instead of showing their marks.
pub fn prose(text: &str, size: f32, color: Color32, width: f32) -> LayoutJob {
    let mut job = LayoutJob::default();
    job.wrap.max_width = width.round();
    let name = color.lerp_to_gamma(TEXT_STRONG, 0.5).lerp_to_gamma(ACCENT, 0.35);
    for (part, color) in text.trim_end().split('`').zip([color, name].into_iter().cycle()) {
        job.append(part, 0.0, eframe::egui::TextFormat::simple(font(size), color));
    }
    job
}

/// Lays out [`prose`], cut short after so many rows.
pub fn paragraph(
    painter: &Painter,
    mut job: LayoutJob,
    max_rows: usize,
) -> std::sync::Arc<eframe::egui::Galley> {
    job.wrap.max_rows = max_rows;
    painter.layout_job(job)
}

pub fn install(ctx: &Context) {
    let widget = |fill: Color32, text: Color32| WidgetVisuals {
        bg_fill: fill,
        weak_bg_fill: fill,
        bg_stroke: Stroke::NONE,
        rounding: Rounding::same(4.0),
        fg_stroke: Stroke::new(1.2_f32, text),
        expansion: 0.0,
    };
    let shadow =
        Shadow { offset: vec2(0.0, 6.0), blur: 20.0, spread: 0.0, color: Color32::from_black_alpha(120) };
    let mut visuals = Visuals {
        panel_fill: PANEL,
        window_fill: PANEL,
        window_stroke: Stroke::new(1.0_f32, BUTTON),
        window_rounding: Rounding::same(8.0),
        menu_rounding: Rounding::same(6.0),
        window_shadow: shadow,
        popup_shadow: shadow,
        window_highlight_topmost: false,
        extreme_bg_color: FIELD_HOVERED,
        faint_bg_color: CARD,
        hyperlink_color: ACCENT,
        error_fg_color: ERROR,
        warn_fg_color: WARNING,
        slider_trailing_fill: true,
        ..Visuals::dark()
    };
    visuals.selection.bg_fill = FIELD_FILL;
    visuals.selection.stroke = Stroke::new(1.0_f32, hex(0xbfe8fa));
    visuals.text_cursor.blink = false;
    visuals.widgets.noninteractive =
        WidgetVisuals { bg_stroke: Stroke::new(1.0_f32, BUTTON), ..widget(PANEL, TEXT) };
    visuals.widgets.inactive = widget(BUTTON, TEXT);
    visuals.widgets.hovered = widget(BUTTON_HOVERED, TEXT_STRONG);
    visuals.widgets.active = widget(FIELD_FILL, TEXT_STRONG);
    visuals.widgets.open = widget(BUTTON, TEXT_STRONG);

    let mut style = Style { visuals, ..Style::default() };
    style.text_styles.extend([
        (TextStyle::Small, font(11.0)),
        (TextStyle::Body, font(13.0)),
        (TextStyle::Button, font(13.0)),
        (TextStyle::Heading, font(17.0)),
        (TextStyle::Monospace, FontId::monospace(11.5)),
    ]);
    style.spacing.item_spacing = vec2(6.0, 4.0);
    style.spacing.button_padding = vec2(8.0, 3.0);
    style.spacing.interact_size.y = 21.0;
    style.spacing.window_margin = Margin::same(14.0);
    style.spacing.scroll = ScrollStyle::floating();
    style.spacing.tooltip_width = 340.0;
    style.interaction.selectable_labels = false;
    // A press and its release are a frame apart, and one slow frame must not turn a click into a drag.
    ctx.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    ctx.set_theme(Theme::Dark);
    ctx.set_style(style);
}
