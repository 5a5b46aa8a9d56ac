//! The search box that adds a node.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui::{
    Align2, Context, Event, Id, Key, Margin, Modifiers, Pos2, Rect, ScrollArea, Sense, TextEdit, Ui, vec2,
};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::Purpose;
use crate::editor::session::Session;
use crate::editor::{theme, widgets};
use crate::graph::{Input, Node};
use crate::layout;
use crate::nodes::{self, NodeType};

const ROW_HEIGHT: f32 = 22.0;
const ROWS_SHOWN: f32 = 11.0;

struct Entry {
    title: String,
    node: Node,
    node_type: Arc<NodeType>,
}

pub struct Finder {
    /// On the screen, and on the canvas.
    corner: Pos2,
    pub at: Pos2,
    pub purpose: Purpose,
    entries: Vec<Entry>,
    query: String,
    /// Entries that match, best first, each with the other name that it matched by.
    found: Vec<(usize, &'static str)>,
    chosen: usize,
    is_new: bool,
}

pub enum Outcome {
    Open,
    Closed,
    Chosen(Node),
}

/// The library, parameters of each kind, and the subgraphs that this graph can use.
fn entries(session: &Session) -> Vec<Entry> {
    let (document, mut types) = (session.document(), layout::Types::new(session.document()));
    let mut entries = Vec::new();
    let mut add = |title: Option<&str>, node: Node| {
        let node_type = types.of(&node);
        entries.push(Entry { title: title.unwrap_or(&node_type.title).to_owned(), node, node_type });
    };
    let with = |kind: &str, setting: &str, value: &str| Node {
        settings: [(setting.to_owned(), value.into())].into(),
        ..Node::new(kind)
    };
    for known in nodes::library() {
        match &*known.name {
            name if !session.has_room_for(name) => {}
            "subgraph" => add(Some("Subgraph from a File…"), Node::new("subgraph")),
            name => add(Some(&known.title), Node::new(name)),
        }
        if known.name == "parameter" {
            let inputs = [("value".to_owned(), Input::Numbers([0.2, 0.6, 0.8].into()))].into();
            add(Some("Colour Parameter"), Node { inputs, ..with("parameter", "kind", "color") });
            add(Some("Toggle Parameter"), with("parameter", "kind", "toggle"));
        }
    }
    let used = document.graphs().flat_map(|graph| graph.nodes.values()).filter_map(Node::subgraph);
    let names: BTreeSet<&str> = document.subgraphs.keys().map(String::as_str).chain(used).collect();
    for name in names.into_iter().filter(|name| !session.trail().iter().any(|entered| entered == name)) {
        add(None, with("subgraph", "graph", name));
    }
    entries.sort_by_key(|entry| entry.node_type.category);
    entries
}

fn plain(text: &str) -> String {
    text.trim().to_lowercase().replace('_', " ").replace("colour", "color")
}

/// Higher is better: the whole name, then its start, then its letters in order, then the help text.
fn score(
    entry: &Entry,
    query: &str,
    pattern: &Pattern,
    matcher: &mut Matcher,
) -> Option<(u32, &'static str)> {
    let mut of = |name: &str| {
        let name = plain(name);
        let fuzzy = pattern.score(Utf32Str::new(&name, &mut Vec::new()), matcher)?;
        let has_word = name.split(' ').any(|word| word == query);
        let rank = [name.contains(query), name.starts_with(query), has_word, name == query]
            .iter()
            .rposition(|is| *is);
        Some(
            rank.map_or(fuzzy, |rank| 10_000 * (rank as u32 + 1) + 500_u32.saturating_sub(name.len() as u32)),
        )
    };
    // A word of the title beats another node's other name, and a node that has both beats either.
    let is_alias = entry.node_type.aliases.iter().any(|alias| plain(alias) == query);
    let own = of(&entry.title).max(of(&entry.node.kind).map(|score| score.saturating_sub(100)));
    let own =
        own.map(|score| score + if score >= 30_000 { 12_000 } else { 2000 } + 1000 * u32::from(is_alias));
    let aliases = entry.node_type.aliases.iter().filter_map(|alias| Some((of(alias)?, *alias)));
    let in_help = plain(&entry.node_type.doc).contains(query).then_some((0, ""));
    aliases.chain(own.map(|score| (score, ""))).chain(in_help).max()
}

impl Finder {
    pub fn new(
        corner: Pos2,
        at: Pos2,
        purpose: Purpose,
        session: &Session,
        fits: impl Fn(&NodeType) -> bool,
    ) -> Self {
        let mut entries = entries(session);
        entries.retain(|entry| fits(&entry.node_type));
        let found = (0..entries.len()).map(|index| (index, "")).collect();
        Self { corner, at, purpose, entries, query: String::new(), found, chosen: 0, is_new: true }
    }

    fn search(&mut self) {
        let query = &plain(&self.query);
        let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let mut matcher = Matcher::new(Config::DEFAULT);
        let rate = |(index, entry)| {
            Some((
                index,
                if query.is_empty() { (0, "") } else { score(entry, query, &pattern, &mut matcher)? },
            ))
        };
        let mut rated: Vec<_> = self.entries.iter().enumerate().filter_map(rate).collect();
        rated.sort_by_key(|(_, (score, _))| Reverse(*score));
        (self.found, self.chosen) =
            (rated.into_iter().map(|(index, (_, alias))| (index, alias)).collect(), 0);
    }

    pub fn show(&mut self, ctx: &Context) -> Outcome {
        let (id, before) = (Id::new("finder query"), (self.query.clone(), self.chosen));
        if !ctx.memory(|memory| memory.has_focus(id)) {
            // A new box takes a frame or two to get the focus, and a quick typist does not wait.
            for event in ctx.input_mut(|input| {
                input.events.extract_if(.., |event| matches!(event, Event::Text(_))).collect::<Vec<_>>()
            }) {
                if let Event::Text(text) = event {
                    self.query = format!("{}{text}", self.query).trim_start().to_owned();
                }
            }
        }
        let presses = |key| ctx.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        let (down, up, is_entered) =
            (presses(Key::ArrowDown), presses(Key::ArrowUp), presses(Key::Enter) > 0);
        let shown = widgets::floating(Id::new("finder"), self.corner, 300.0, ctx, |ui| {
            let hint =
                if self.purpose == Purpose::Add { "Search nodes" } else { "Search the nodes that fit" };
            let edit = TextEdit::singleline(&mut self.query)
                .id(id)
                .hint_text(hint)
                .margin(Margin::symmetric(8.0, 5.0));
            if !ui.add(edit.desired_width(f32::INFINITY)).has_focus() {
                let end = self.query.chars().count();
                widgets::focus_text(ctx, id, end..end);
            }
            if self.query != before.0 {
                self.search();
            }
            self.chosen = (self.chosen + down).saturating_sub(up).min(self.found.len().saturating_sub(1));
            self.list(ui, self.is_new || self.query != before.0 || self.chosen != before.1)
        });
        let is_dismissed =
            !std::mem::take(&mut self.is_new) && widgets::is_dismissed(ctx, shown.response.rect);
        let outcome = match self.found.get(self.chosen) {
            Some(&(index, _)) if shown.inner || is_entered => {
                Outcome::Chosen(self.entries[index].node.clone())
            }
            _ if is_dismissed => Outcome::Closed,
            _ => return Outcome::Open,
        };
        ctx.memory_mut(|memory| memory.surrender_focus(id));
        outcome
    }

    /// True if a row was clicked.
    fn list(&mut self, ui: &mut Ui, reveals_chosen: bool) -> bool {
        let (mut is_clicked, height) = (false, ROWS_SHOWN * ROW_HEIGHT);
        let area = ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .auto_shrink(false)
            .animated(false);
        area.show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for row in 0..self.found.len() {
                let (rect, response) =
                    ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
                if response.clicked()
                    || (response.hovered() && ui.input(|input| input.pointer.delta() != vec2(0.0, 0.0)))
                {
                    (self.chosen, is_clicked) = (row, response.clicked());
                }
                if row == self.chosen && reveals_chosen {
                    response.scroll_to_me(None);
                }
                if ui.is_rect_visible(rect) {
                    self.paint_row(ui, rect, row);
                }
            }
        });
        ui.separator();
        let help = self
            .found
            .get(self.chosen)
            .map_or("No node matches.", |&(index, _)| &self.entries[index].node_type.doc);
        let galley = theme::paragraph(ui.painter(), theme::prose(help, 12.0, theme::TEXT_DIM, 292.0), 3);
        let corner = ui.allocate_space(vec2(292.0, 44.0)).1.min + vec2(4.0, 0.0);
        ui.painter().galley(corner, galley, theme::TEXT_DIM);
        is_clicked
    }

    fn paint_row(&self, ui: &Ui, rect: Rect, row: usize) {
        let (index, alias) = self.found[row];
        let (entry, painter) = (&self.entries[index], ui.painter());
        if row == self.chosen {
            painter.rect_filled(rect, 4.0, theme::FIELD_FILL);
        }
        let category = entry.node_type.category;
        painter.rect_filled(
            Rect::from_center_size(rect.left_center() + vec2(11.0, 0.0), vec2(9.0, 9.0)),
            2.0,
            theme::category(category),
        );
        let inside = Rect::from_x_y_ranges(rect.left() + 23.0..=rect.right() - 10.0, rect.y_range());
        let width = theme::line(painter, inside, Align2::LEFT_CENTER, &entry.title, 13.0, theme::TEXT_STRONG);
        let aside = if alias.is_empty() { category.title().to_owned() } else { format!("“{alias}”") };
        theme::line(
            painter,
            inside.with_min_x(inside.left() + width + 8.0),
            Align2::RIGHT_CENTER,
            &aside,
            11.0,
            theme::TEXT_DIM,
        );
    }
}
