//! Everything that menus and shortcuts can ask for.

use std::path::PathBuf;

use eframe::egui::{Context, Event, Key, KeyboardShortcut, Modifiers};

use crate::editor::session::NodePlace;
use crate::editor::storage::recovery::Orphan;
use crate::editor::widgets::SettingEdit;
use crate::editor::widgets::dock::Pane;
use crate::export::Target;
use crate::graph::Numbers;

/// A request from a pane, carried out once the frame has been drawn.
pub enum Action {
    Run(Command),
    Numbers(NodePlace, String, Option<Numbers>),
    Setting(NodePlace, &'static str, SettingEdit),
    Rename(NodePlace, String),
    Reveal(NodePlace),
    Show(Pane),
    Browse(FileUse),
    /// As if it had been chosen in the browser.
    Use(FileUse, PathBuf),
    /// Leaves this document, after asking about unsaved changes.
    Leave(Next),
    Drop(PathBuf),
    Paste(String),
}

/// What takes the place of the open document.
pub enum Next {
    New,
    Open(PathBuf),
    Preset(&'static str),
    Recover(Orphan),
    Quit,
}

/// What a file is being chosen for.
pub enum FileUse {
    Open,
    Save(Option<Next>),
    SaveSubgraph(String),
    Export(Target),
    Image(NodePlace, &'static str),
    /// With the new node's position.
    Subgraph([f64; 2]),
    Panorama,
    Model(ModelUse),
}

/// What a glTF file is to the scene.
#[derive(Clone, Copy)]
pub enum ModelUse {
    Scenery,
    Water,
    Floater,
}

const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

macro_rules! commands {
    ($($name:ident $label:literal $($modifiers:ident $key:ident)|*,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command { $($name),* }

        const COMMANDS: &[(Command, &str, &[KeyboardShortcut])] =
            &[$((Command::$name, $label, &[$(KeyboardShortcut::new($modifiers, Key::$key)),*])),*];
    };
}

commands! {
    New "New" CTRL N,
    Open "Open…" CTRL O,
    Gallery "Gallery…" CTRL_SHIFT O,
    Save "Save" CTRL S,
    SaveAs "Save As…" CTRL_SHIFT S,
    ExportAgain "Export Again" CTRL E,
    ExportOnSave "Export on Save",
    Quit "Quit" CTRL Q,
    Undo "Undo" CTRL Z,
    Redo "Redo" CTRL_SHIFT Z | CTRL Y,
    Cut "Cut" CTRL X,
    Copy "Copy" CTRL C,
    Paste "Paste" CTRL V,
    Duplicate "Duplicate" CTRL D,
    Delete "Delete" NONE Delete | NONE Backspace,
    Dissolve "Delete, Keeping Wires" CTRL Delete | CTRL Backspace,
    SelectAll "Select All" CTRL A,
    AddNode "Add Node…" NONE Space,
    Rename "Rename" NONE F2,
    Solo "Solo on the Water" NONE Q,
    AddFrame "Add Comment Frame" CTRL J,
    Layout "Lay Out" CTRL L,
    Collapse "Collapse to Subgraph" CTRL G,
    Enter "Enter Subgraph" NONE PageDown,
    Leave "Leave Subgraph" NONE PageUp,
    SaveSubgraph "Save Subgraph as a File…",
    FrameAll "Frame All" NONE A | NONE Home,
    FrameSelection "Frame Selection" NONE F,
    Thumbnails "Thumbnails",
    AutoRange "Auto-range Thumbnails",
    WheelPans "Scrolling Pans",
    Play "Play" NONE K,
    Rewind "Rewind" NONE J,
    Wireframe "Wireframe" NONE W,
    Orthographic "Orthographic" NONE O,
    ResetCamera "Reset Camera",
    ResetPanels "Reset Panels",
    Help "Mouse and Keys" NONE F1,
}

impl Command {
    pub fn label(self) -> &'static str {
        COMMANDS[self as usize].1
    }

    pub fn shortcut(self, ctx: &Context) -> String {
        COMMANDS[self as usize].2.first().map(|keys| ctx.format_shortcut(keys)).unwrap_or_default()
    }

    fn bound_to(key: Key, modifiers: Modifiers) -> Option<Self> {
        let matches =
            |keys: &KeyboardShortcut| keys.logical_key == key && modifiers.matches_exact(keys.modifiers);
        COMMANDS.iter().find(|(_, _, shortcuts)| shortcuts.iter().any(matches)).map(|(command, ..)| *command)
    }

    /// A bare letter acts when it is let go, since holding it is a way to add nodes.
    pub fn for_tap(key: Key) -> Option<Self> {
        Self::bound_to(key, NONE)
    }

    /// The actions of this frame's shortcuts. While text is being typed, only those about files count.
    pub fn take_shortcuts(ctx: &Context, is_typing: bool) -> Vec<Action> {
        let mut actions = Vec::new();
        let mut take = |event: &Event| {
            let action = match *event {
                Event::Key { key, modifiers, .. } if modifiers.is_none() && key.name().len() == 1 => None,
                Event::Key { key, modifiers, pressed: true, .. } => Self::bound_to(key, modifiers)
                    .filter(|command| !is_typing || *command as usize <= Self::Quit as usize)
                    .filter(|command| ![Self::Cut, Self::Copy, Self::Paste].contains(command))
                    .map(Action::Run),
                _ if is_typing => None,
                Event::Cut => Some(Action::Run(Self::Cut)),
                Event::Copy => Some(Action::Run(Self::Copy)),
                Event::Paste(ref text) => Some(Action::Paste(text.clone())),
                _ => None,
            };
            action.map(|action| actions.push(action)).is_some()
        };
        ctx.input_mut(|input| input.events.retain(|event| !take(event)));
        actions
    }
}
