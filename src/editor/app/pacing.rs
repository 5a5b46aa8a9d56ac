//! Spreading input over frames, so that a slow frame does not merge a move, a press and a release into one.

use std::collections::VecDeque;

use eframe::egui::{Context, Event, Key, RawInput};

#[derive(Default)]
pub struct Pacing(VecDeque<Event>);

impl Pacing {
    /// Holds back whatever follows a button, a shortcut, or a key that moves the focus. While the canvas is unsettled,
    /// a first press waits too.
    pub fn pace(&mut self, ctx: &Context, input: &mut RawInput, is_unsettled: bool) {
        let holds_press = is_unsettled && !ctx.input(|input| input.pointer.any_down());
        self.0.extend(input.events.drain(..));
        while let Some(event) = self.0.front() {
            let modifiers = match *event {
                Event::PointerButton { pressed: true, .. } if holds_press => break,
                Event::PointerButton { modifiers, .. } => Some(modifiers),
                Event::Key { key, pressed: true, modifiers, repeat: false, .. } => {
                    let moves_focus = [Key::Enter, Key::Tab, Key::Escape, Key::F2].contains(&key);
                    let opens_search = key == Key::Space && !super::widgets::is_typing(ctx);
                    (moves_focus || opens_search || modifiers.command).then_some(modifiers)
                }
                _ => None,
            };
            if modifiers.is_some() && !input.events.is_empty() {
                break;
            }
            input.events.extend(self.0.pop_front());
            if let Some(modifiers) = modifiers {
                input.modifiers = modifiers;
                break;
            }
        }
    }

    pub fn is_waiting(&self) -> bool {
        !self.0.is_empty()
    }
}
