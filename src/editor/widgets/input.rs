//! The control that an input gets from its port.

use eframe::egui::Align2;

use super::Field;
use crate::editor::theme;
use crate::graph::{Input, Node, Numbers};
use crate::nodes::{Fallback, NodeType, Port, PortKind};

impl Field<'_> {
    /// Gives the input's new numbers, or `Some(None)` to give it its default back.
    pub fn input(
        &mut self,
        label: &str,
        node: &Node,
        node_type: &NodeType,
        port: &Port,
    ) -> Option<Option<Numbers>> {
        let kind = node_type.port_kind(port, node);
        let input = node.inputs.get(&*port.name);
        if matches!(input, Some(Input::Wire(_))) || matches!(kind, PortKind::Texture | PortKind::Matrix) {
            self.text(Align2::LEFT_CENTER, label, theme::TEXT);
            return None;
        }
        let numbers = match (input, port.fallback) {
            (Some(&Input::Numbers(numbers)), _) | (None, Fallback::Numbers(numbers)) => numbers,
            (Some(_), _) => return entered(&self.number(label, None, "invalid", None)?),
            (None, Fallback::Implied(words, _)) => return entered(&self.number(label, None, words, None)?),
            (None, Fallback::Absent) => return entered(&self.number(label, None, "none", None)?),
        };
        let own_end = |end: &str| node.settings.get(end)?.as_f64();
        let own_range = own_end("max").map(|max| [own_end("min").unwrap_or(0.0), max]);
        let range = port.range.or(own_range.filter(|_| node.kind == "parameter"));
        match (kind, numbers.width()) {
            (PortKind::Color(wanted), 1 | 3 | 4) => {
                let mut srgba = numbers.padded();
                srgba[3] = numbers.get(3).copied().unwrap_or(1.0);
                self.color(label, Numbers::new(&srgba[..wanted.into()])?).map(Some)
            }
            (_, 1) if node.text("kind").is_some_and(|kind| kind.eq_ignore_ascii_case("toggle")) => {
                self.toggle(label, numbers[0] >= 0.5).map(|is_on| Some(f64::from(is_on).into()))
            }
            (_, 1) => entered(&self.number(label, Some(numbers[0]), "", range)?),
            _ => self.vector(label, numbers, range),
        }
    }

    fn vector(&mut self, label: &str, numbers: Numbers, range: Option<[f64; 2]>) -> Option<Option<Numbers>> {
        // Text needs at least a square of room, which one letter's share would not give.
        let letters = if label.is_empty() { 0 } else { label.chars().count().max(2) };
        let label_width = (letters as f32 * 6.0 + 10.0) * self.scale;
        let wanted = numbers.len() as f32
            * if self.rect.width() > 280.0 * self.scale { 64.0 } else { 40.0 }
            * self.scale;
        let mut row = self
            .after_label(label, (wanted.min(self.rect.width() - label_width) / self.rect.width()).max(0.5));
        let gap = 2.0 * row.scale;
        let step = (row.rect.width() + gap) / numbers.len() as f32;
        let mut edit = None;
        for (i, &number) in numbers.iter().enumerate() {
            let left = row.rect.right() + gap - step * (numbers.len() - i) as f32;
            match row.part(i, left, left + step - gap).number("", Some(number), "", range).as_deref() {
                Some(&[component]) => {
                    let mut changed = numbers.to_vec();
                    changed[i] = component;
                    edit = entered(&changed);
                }
                Some(several) => edit = entered(several),
                None => {}
            }
        }
        edit
    }
}

fn entered(numbers: &[f64]) -> Option<Option<Numbers>> {
    if numbers.is_empty() { Some(None) } else { Numbers::new(numbers).map(Some) }
}
