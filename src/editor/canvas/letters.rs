//! Shader Forge's quick way to add a node: hold its first letter and click. The wheel picks among them.
//! A letter that is only tapped is a shortcut instead.

use std::sync::Arc;

use eframe::egui::{Context, Event, Key, Painter, RichText};

use super::viewport::{POINTS_PER_LINE, scrolled_points};
use crate::editor::theme;
use crate::editor::workspace::command::Command;
use crate::graph::Node;
use crate::nodes::{self, NodeType};

/// The nodes that come first for their key.
const FAVOURITES: [(Key, &str); 19] = [
    (Key::A, "add"),
    (Key::C, "color"),
    (Key::D, "divide"),
    (Key::F, "fresnel_power"),
    (Key::G, "gerstner"),
    (Key::L, "lerp"),
    (Key::M, "multiply"),
    (Key::N, "normalize"),
    (Key::O, "one_minus"),
    (Key::P, "power"),
    (Key::R, "remap"),
    (Key::S, "subtract"),
    (Key::T, "texture"),
    (Key::U, "uv"),
    (Key::V, "constant"),
    (Key::Num1, "constant"),
    (Key::Num2, "vec2"),
    (Key::Num3, "vec3"),
    (Key::Num4, "vec4"),
];
const TAP_S: f64 = 0.35;

struct Held {
    key: Key,
    since_s: f64,
    choices: Vec<&'static Arc<NodeType>>,
    chosen: usize,
    was_used: bool,
    notches: Notches,
}

/// Turns scrolling into steps. A wheel sends an event for each notch, and a trackpad dozens for one swipe.
#[derive(Default)]
struct Notches {
    uncounted_lines: f32,
    last_event_s: Option<f64>,
}

impl Notches {
    const PAUSE_S: f64 = 0.2;

    /// After a pause any movement is a step, since macOS gives a slow notch as a small part of a line.
    fn count(&mut self, lines: f32, now_s: f64) -> isize {
        self.uncounted_lines = match self.last_event_s.replace(now_s) {
            Some(last_s) if now_s - last_s < Self::PAUSE_S => self.uncounted_lines + lines.clamp(-1.0, 1.0),
            _ => lines.signum(),
        };
        let steps = self.uncounted_lines.trunc();
        self.uncounted_lines -= steps;
        steps as isize
    }
}

#[derive(Default)]
pub struct Letters(Option<Held>);

fn choices(key: Key) -> Vec<&'static Arc<NodeType>> {
    let favourite = FAVOURITES.iter().find(|(own, _)| *own == key).and_then(|(_, name)| nodes::find(name));
    let is_other = |node: &&Arc<NodeType>| {
        node.title.starts_with(key.name())
            && node.name != "subgraph"
            && favourite.is_none_or(|first| first.name != node.name)
    };
    favourite.into_iter().chain(nodes::library().iter().filter(is_other)).collect()
}

impl Letters {
    /// Follows the keys while `is_listening`, and gives the command of a letter that was tapped.
    pub fn update(&mut self, ctx: &Context, is_listening: bool) -> Option<Command> {
        let mut tapped = None;
        ctx.input(|input| {
            self.0.take_if(|_| !is_listening || !input.focused);
            for event in input.events.iter().filter(|_| is_listening) {
                match (event, &mut self.0) {
                    (&Event::Key { key, pressed: true, repeat: false, modifiers, .. }, _)
                        if modifiers.is_none() && key.name().len() == 1 =>
                    {
                        self.0 = Some(Held {
                            key,
                            since_s: input.time,
                            choices: choices(key),
                            chosen: 0,
                            was_used: false,
                            notches: Notches::default(),
                        });
                    }
                    (&Event::Key { key, pressed: false, .. }, Some(held)) if key == held.key => {
                        let is_tap = !held.was_used
                            && input.time - held.since_s < TAP_S + f64::from(input.unstable_dt.min(0.3));
                        tapped = Command::for_tap(key).filter(|_| is_tap);
                        self.0 = None;
                    }
                    (&Event::MouseWheel { unit, delta, .. }, Some(held)) if delta.y != 0.0 => {
                        let lines = scrolled_points(unit, delta).y / POINTS_PER_LINE;
                        let next = held.chosen.saturating_add_signed(held.notches.count(-lines, input.time));
                        (held.chosen, held.was_used) = (next.min(held.choices.len().saturating_sub(1)), true);
                    }
                    _ => {}
                }
            }
        });
        tapped
    }

    pub fn is_held(&self) -> bool {
        self.0.is_some()
    }

    /// The node that a click adds.
    pub fn take_choice(&mut self) -> Option<Node> {
        let held = self.0.as_mut()?;
        held.was_used = true;
        Some(Node::new(&held.choices.get(held.chosen)?.name))
    }

    pub fn show(&self, painter: &Painter) {
        let Some(held) = self.0.as_ref().filter(|held| !held.choices.is_empty()) else { return };
        if painter.ctx().input(|input| input.time) - held.since_s < TAP_S / 2.0 {
            return painter.ctx().request_repaint();
        }
        super::tips::show(painter, |ui| {
            for (i, node) in held.choices.iter().enumerate().skip(held.chosen.saturating_sub(3)).take(8) {
                ui.label(RichText::new(&*node.title).color(if i == held.chosen {
                    theme::ACCENT
                } else {
                    theme::TEXT_DIM
                }));
            }
            ui.small("Click to add, scroll to choose");
        });
    }
}
