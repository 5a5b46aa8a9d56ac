//! The titled boxes behind nodes.

use eframe::egui::{Align2, Painter, Rect, Rounding, Stroke, Vec2, vec2};

use super::cards::ROW_ZOOM;
use super::viewport::{Viewport, point};
use crate::editor::theme;
use crate::graph::CommentFrame;
use crate::layout::columns::FRAME_TITLE_HEIGHT;

pub fn frame_rect(frame: &CommentFrame) -> Rect {
    Rect::from_min_size(point(frame.at), point(frame.size).to_vec2().max(Vec2::splat(40.0)))
}

pub fn frame_title_rect(frame: &CommentFrame, viewport: Viewport) -> Rect {
    let rect = viewport.rect_to_screen(frame_rect(frame));
    rect.with_max_y(
        rect.top() + ((FRAME_TITLE_HEIGHT as f32 - 4.0) * viewport.zoom).max(15.0).min(rect.height()),
    )
}

pub fn paint_frame(painter: &Painter, viewport: Viewport, frame: &CommentFrame, is_selected: bool) {
    let (rect, zoom) = (viewport.rect_to_screen(frame_rect(frame)), viewport.zoom);
    if !rect.intersects(viewport.screen) {
        return;
    }
    let color = frame.color.map_or(theme::FRAME, |srgb| theme::from_srgb(&srgb));
    let outline = if is_selected {
        Stroke::new(1.6_f32, theme::ACCENT)
    } else {
        Stroke::new(1.0_f32, color.gamma_multiply(0.3))
    };
    let (corner, title) = (8.0 * zoom, frame_title_rect(frame, viewport));
    painter.rect(rect, corner, color.gamma_multiply(0.07), outline);
    painter.rect_filled(
        title,
        Rounding { nw: corner, ne: corner, ..Rounding::ZERO },
        color.gamma_multiply(0.2),
    );
    let inside = title.shrink2(vec2(14.0 * zoom, 0.0));
    theme::line(
        painter,
        inside,
        Align2::LEFT_CENTER,
        &frame.title,
        (16.0 * zoom).max(11.0),
        theme::TEXT_STRONG,
    );
    if zoom >= ROW_ZOOM {
        let job = theme::prose(&frame.text, 12.0 * zoom, theme::TEXT_DIM, inside.width());
        painter.galley(
            inside.left_bottom() + vec2(0.0, 5.0 * zoom),
            painter.layout_job(job),
            theme::TEXT_DIM,
        );
        for reach in [7.0 * zoom, 12.0 * zoom] {
            let grip = rect.max - vec2(3.0, 3.0);
            painter.line_segment(
                [grip - vec2(reach, 0.0), grip - vec2(0.0, reach)],
                Stroke::new(1.0_f32, color.gamma_multiply(0.6)),
            );
        }
    }
}
