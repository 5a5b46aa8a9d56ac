//! The panes, and how they are docked.

use eframe::egui::{self, Color32, Stroke, Ui, Visuals, WidgetText};
use egui_tiles::{
    Container, Linear, LinearDir, SimplificationOptions, TabState, Tile, TileId, Tiles, Tree, UiResponse,
};
use serde::{Deserialize, Serialize};

use crate::editor::theme;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pane {
    Graph,
    Preview,
    Parameters,
    Inspector,
    Scene,
    Wgsl,
}

impl Pane {
    const ALL: [Self; 6] =
        [Self::Graph, Self::Preview, Self::Parameters, Self::Inspector, Self::Scene, Self::Wgsl];

    fn title(self) -> &'static str {
        ["Graph", "Preview", "Parameters", "Inspector", "Scene", "WGSL"][self as usize]
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Tree<Pane>")]
pub struct Dock(Tree<Pane>);

/// egui panics on the boxes that nonsensical shares lead to.
impl TryFrom<Tree<Pane>> for Dock {
    type Error = &'static str;

    fn try_from(tree: Tree<Pane>) -> Result<Self, Self::Error> {
        let is_share = |share: &f32| (0.0..1e6).contains(share);
        let is_sound = |tile: &Tile<Pane>| match tile {
            Tile::Container(Container::Linear(line)) => line.shares.iter().all(|(_, share)| is_share(share)),
            Tile::Container(Container::Grid(grid)) => {
                grid.col_shares.iter().chain(&grid.row_shares).all(is_share)
            }
            _ => true,
        };
        let is_sound = tree.tiles.tiles().all(is_sound);
        is_sound.then_some(Self(tree)).ok_or("a pane's share of the window is out of range")
    }
}

impl Default for Dock {
    fn default() -> Self {
        let mut tiles = Tiles::default();
        let panes = Pane::ALL.map(|pane| tiles.insert_pane(pane));
        let [graph, preview, details] =
            [0..1, 1..2, 2..6].map(|group| tiles.insert_tab_tile(panes[group].to_vec()));
        let side = tiles.insert_container(Linear::new_binary(LinearDir::Vertical, [preview, details], 0.56));
        let root = tiles.insert_container(Linear::new_binary(LinearDir::Horizontal, [graph, side], 0.62));
        Self(Tree::new("dock", root, tiles))
    }
}

impl Dock {
    pub fn show(&mut self, ui: &mut Ui, show_pane: impl FnMut(&mut Ui, Pane)) {
        if Pane::ALL.iter().any(|pane| self.0.tiles.find_pane(pane).is_none()) {
            *self = Self::default();
        }
        self.0.ui(&mut Behavior(show_pane), ui);
    }

    pub fn bring_forward(&mut self, pane: Pane) {
        self.0.make_active(|_, tile| *tile == Tile::Pane(pane));
    }
}

struct Behavior<F>(F);

impl<F: FnMut(&mut Ui, Pane)> egui_tiles::Behavior<Pane> for Behavior<F> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        ui.painter().rect_filled(ui.max_rect(), 0.0, theme::PANEL);
        (self.0)(ui, *pane);
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        pane.title().into()
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..SimplificationOptions::default() }
    }

    fn gap_width(&self, _: &egui::Style) -> f32 {
        3.0
    }

    fn tab_title_spacing(&self, _: &Visuals) -> f32 {
        13.0
    }

    fn tab_bar_color(&self, _: &Visuals) -> Color32 {
        theme::CHROME
    }

    fn tab_bar_hline_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::new(1.0_f32, theme::PANEL)
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn tab_text_color(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Color32 {
        if state.active { theme::TEXT_STRONG } else { theme::TEXT_DIM }
    }
}
