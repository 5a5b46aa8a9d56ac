//! The shader as it would be exported, with the selected nodes' lines marked.

use std::sync::Arc;

use eframe::egui::text::LayoutJob;
use eframe::egui::{Align2, Button, Color32, Context, Rect, ScrollArea, Sense, Ui, UiBuilder, vec2};

use super::syntax;
use crate::codegen::FrameWork;
use crate::compile::{Options, compile_leniently};
use crate::editor::session::{NodePlace, Revision};
use crate::editor::theme;
use crate::editor::worker::Worker;
use crate::editor::workspace::Workspace;
use crate::editor::workspace::command::Action;
use crate::graph::{Document, Ids};

const LINE_HEIGHT: f32 = 16.0;
const GUTTER: f32 = 42.0;

/// A line of WGSL, and the id of the node behind it.
type Line = (String, String);

pub struct WgslPane {
    /// Gives `None` if an error reaches the output.
    worker: Worker<Arc<Document>, Option<Vec<Line>>>,
    submitted: Revision,
    lines: Vec<Line>,
    is_stale: bool,
    /// The selection that was last scrolled to.
    followed: Option<Ids>,
}

fn listing(document: &Document) -> Option<Vec<Line>> {
    let options = Options { geometry: document.scene.name.geometry(), ..Options::default() };
    let compiled = Some(compile_leniently(document, &options).0).filter(|compiled| !compiled.is_broken)?;
    let shader = compiled.shader(FrameWork::Shader);
    let mut lines: Vec<Line> = shader.wgsl.lines().map(|line| (line.to_owned(), String::new())).collect();
    let ends: Vec<usize> = shader.wgsl.match_indices('\n').map(|(at, _)| at).collect();
    for (bytes, node) in shader.lines(&compiled.program) {
        node.clone_into(&mut lines[ends.partition_point(|&end| end < bytes.start)].1);
    }
    Some(lines)
}

impl WgslPane {
    pub fn new(ctx: &Context) -> Self {
        let worker = Worker::new(ctx, |document: Arc<Document>| listing(&document));
        Self { worker, submitted: Revision::default(), lines: Vec::new(), is_stale: false, followed: None }
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_busy()
    }

    pub fn poll(&mut self) {
        match self.worker.poll() {
            Some(Ok(Some(lines))) => {
                self.followed.take_if(|followed| self.lines.is_empty() || !followed.is_empty());
                (self.lines, self.is_stale) = (lines, false);
            }
            Some(_) => self.is_stale = true,
            None => {}
        }
    }

    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let (session, pane) = (&workspace.session, ui.max_rect());
        if self.submitted != session.revisions().values && !ui.input(|input| input.pointer.any_down()) {
            self.submitted = session.revisions().values;
            self.worker.submit(session.document().clone());
        }
        ui.painter().rect_filled(pane, 0.0, theme::CANVAS);
        let selected = session.scope().is_none().then_some(&session.selection.nodes);
        let is_marked = |(_, node): &Line| selected.is_some_and(|nodes| nodes.contains(node));
        let mut area = ScrollArea::both().auto_shrink(false).drag_to_scroll(false);
        if self.followed.as_ref() != Some(&session.selection.nodes) {
            // It opens past the declarations, at the graph's own work.
            let opens = self.followed.replace(session.selection.nodes.clone()).is_none();
            let work = self.lines.iter().position(|(line, _)| opens && line.starts_with("fn surface_color"));
            if let Some(first) = self.lines.iter().position(is_marked).or(work) {
                area =
                    area.vertical_scroll_offset((first as f32 * LINE_HEIGHT - pane.height() / 3.0).max(0.0));
            }
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        area.show_rows(ui, LINE_HEIGHT, self.lines.len(), |ui, rows| {
            for (line, number) in self.lines[rows.clone()].iter().zip(rows.start + 1..) {
                let mut job = LayoutJob::default();
                syntax::append(&mut job, &line.0, Color32::TRANSPARENT);
                let galley = ui.painter().layout_job(job);
                let width = pane.width().max(galley.size().x + GUTTER + 12.0);
                let (rect, response) = ui.allocate_exact_size(
                    vec2(width, LINE_HEIGHT),
                    Sense { focusable: false, ..Sense::click() },
                );
                if is_marked(line) {
                    ui.painter().rect_filled(rect, 0.0, theme::FIELD_FILL.gamma_multiply(0.7));
                }
                let dim = theme::TEXT_DIM.gamma_multiply(0.5);
                ui.painter().text(
                    rect.left_center() + vec2(GUTTER - 10.0, 0.0),
                    Align2::RIGHT_CENTER,
                    number,
                    syntax::FONT,
                    dim,
                );
                ui.painter().galley(
                    rect.left_center() + vec2(GUTTER, -galley.size().y / 2.0),
                    galley,
                    theme::TEXT,
                );
                if response.clicked() && !line.1.is_empty() {
                    self.followed = Some([line.1.clone()].into());
                    workspace.actions.push(Action::Reveal(NodePlace { scope: None, id: line.1.clone() }));
                }
            }
        });
        let corner = Rect::from_min_size(pane.right_top() + vec2(-72.0, 6.0), vec2(56.0, 21.0));
        if ui.new_child(UiBuilder::new().max_rect(corner)).put(corner, Button::new("Copy")).clicked() {
            ui.ctx().copy_text(self.lines.iter().flat_map(|(line, _)| [line, "\n"]).collect());
        }
        if self.is_stale {
            super::banner(
                ui.painter(),
                pane,
                "The graph has errors, so this is the last shader that compiled.",
            );
        }
    }
}
