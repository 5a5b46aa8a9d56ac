//! The shape of a node on the canvas, which the editor draws and the layout makes room for.
//!
//! From the top, a card has a header, its main settings, its inputs, and a thumbnail beside its outputs.

use crate::nodes::{Fallback, NodeType, Port, PortKind, Setting, SettingKind};

pub const HEADER_HEIGHT: f32 = 24.0;
pub const ROW_HEIGHT: f32 = 20.0;
pub const PADDING: f32 = 5.0;
pub const THUMBNAIL_SIDE: f32 = 56.0;
const LETTER_WIDTH: f32 = 6.2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Card {
    pub size: [f32; 2],
    /// Where the first row of inputs starts.
    pub inputs_top: f32,
    /// Where the first row of outputs starts.
    pub outputs_top: f32,
    pub has_thumbnail: bool,
}

/// The settings that are on the card itself. The inspector has them all.
pub fn main_settings(node_type: &NodeType) -> impl Iterator<Item = &Setting> {
    let is_main = |setting: &&Setting| match setting.kind {
        SettingKind::Number | SettingKind::Text(_) => false,
        _ => setting.name != "kind",
    };
    node_type.settings.iter().filter(is_main).take(2)
}

impl Card {
    pub fn of(node_type: &NodeType) -> Self {
        if node_type.name == "reroute" {
            return Self {
                size: [36.0, ROW_HEIGHT],
                inputs_top: 0.0,
                outputs_top: 0.0,
                has_thumbnail: false,
            };
        }
        let text = |text: &str| text.chars().count() as f32 * LETTER_WIDTH;
        let input_width = |port: &Port| {
            let value = match (port.kind, port.fallback) {
                (PortKind::Color(_), _) => 50.0,
                (_, Fallback::Numbers(numbers)) => 10.0 + 36.0 * numbers.len() as f32,
                (_, Fallback::Implied(words, _)) => text(words),
                (_, Fallback::Absent) => 0.0,
            };
            text(&port.name) + value + 32.0
        };
        let has_thumbnail = !node_type.outputs.is_empty() && node_type.inputs.iter().all(|port| port.wirable);
        let beside = if has_thumbnail { THUMBNAIL_SIDE } else { 0.0 };
        let widths = (node_type.inputs.iter().map(input_width))
            .chain(node_type.outputs.iter().map(|output| text(&output.name) + beside + 44.0))
            .chain([text(&node_type.title) * 1.1 + 30.0]);
        let width = (widths.fold(150.0, f32::max).min(280.0) / 10.0).ceil() * 10.0;

        let inputs_top = HEADER_HEIGHT + PADDING + main_settings(node_type).count() as f32 * ROW_HEIGHT;
        let inputs_end = inputs_top + node_type.inputs.len() as f32 * ROW_HEIGHT;
        let outputs_height = node_type.outputs.len() as f32 * ROW_HEIGHT;
        let foot = outputs_height.max(if has_thumbnail { THUMBNAIL_SIDE + PADDING } else { 0.0 });
        Self {
            size: [width, inputs_end + foot + PADDING],
            inputs_top,
            outputs_top: inputs_end,
            has_thumbnail,
        }
    }

    pub fn input_y(&self, index: usize) -> f32 {
        self.inputs_top + (index as f32 + 0.5) * ROW_HEIGHT
    }

    pub fn output_y(&self, index: usize) -> f32 {
        self.outputs_top + (index as f32 + 0.5) * ROW_HEIGHT
    }
}
