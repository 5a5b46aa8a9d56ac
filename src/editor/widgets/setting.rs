//! The control that a setting gets from its kind.

use eframe::egui::{Align2, Sense};
use serde_json::Value as Json;

use super::Field;
use crate::editor::theme;
use crate::graph::Node;
use crate::nodes::{Setting, SettingKind};
use crate::texture::{BUILTIN_PREFIX, builtin};

#[derive(Clone, Debug)]
pub enum SettingEdit {
    /// `Null` gives the setting its default back.
    Set(Json),
    BrowseForImage,
    OpenCode,
}

impl Field<'_> {
    pub fn setting(&mut self, label: &str, node: &Node, setting: &Setting) -> Option<SettingEdit> {
        let default = setting.kind.default_value();
        let value = node.settings.get(setting.name).unwrap_or(&default);
        let text = value.as_str().unwrap_or_default();
        let new: Json = match setting.kind {
            SettingKind::Choice(choices) => choices[self.choice(label, text, choices)?].into(),
            SettingKind::Flag(_) => self.toggle(label, *value == true)?.into(),
            SettingKind::Integer { min, max, .. } => {
                let entered =
                    self.number(label, value.as_f64(), "invalid", Some([min, max].map(f64::from)))?;
                entered.first().map(|number| (number.round() as u32).clamp(min, max)).into()
            }
            SettingKind::Number => self.number(label, value.as_f64(), "none", None)?.first().copied().into(),
            SettingKind::Text(_) => self.line(label, text)?.into(),
            SettingKind::Code(_) => {
                let response = self.interact(Sense::click());
                self.well(response.as_ref());
                self.text(Align2::CENTER_CENTER, "Edit code", theme::ACCENT);
                return response?.clicked().then_some(SettingEdit::OpenCode);
            }
            SettingKind::Image(_) => {
                let built_in = builtin::ALL.iter().map(|image| format!("{BUILTIN_PREFIX}{}", image.name));
                let items: Vec<String> = ["Choose a file…".to_owned()].into_iter().chain(built_in).collect();
                match self.choice(label, text.rsplit(['/', '\\']).next().unwrap_or(text), &items)? {
                    0 => return Some(SettingEdit::BrowseForImage),
                    picked => items[picked].as_str().into(),
                }
            }
            SettingKind::Gradient(default) => {
                let stops = SettingKind::gradient_stops(value).filter(|stops| !stops.is_empty());
                self.gradient(stops.as_deref().unwrap_or(default))?
                    .iter()
                    .map(|stop| Json::from(&stop[..]))
                    .collect()
            }
        };
        (new != *value).then_some(SettingEdit::Set(new))
    }
}
