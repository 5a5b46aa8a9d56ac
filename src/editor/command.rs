//! Everything that menus and shortcuts can ask for.

use std::path::PathBuf;

use eframe::egui::{Context, Event, Key, KeyboardShortcut, Modifiers};

use super::dialogs::FileUse;
use super::dock::Pane;
use super::files::Next;
use super::session::Session;
use super::widgets::SettingEdit;
use super::workspace::Workspace;
use crate::graph::Numbers;

/// A node of any of the document's graphs.
#[derive(Clone, Debug)]
pub struct NodePlace {
    pub scope: Option<String>,
    pub id: String,
}

impl NodePlace {
    /// A node of the graph on the canvas.
    pub fn of(session: &Session, id: &str) -> Self {
        Self { scope: session.scope().map(str::to_owned), id: id.to_owned() }
    }
}

/// A request from a pane, carried out once the frame has been drawn.
pub enum Action {
    Run(Command),
    Numbers(NodePlace, String, Option<Numbers>),
    Setting(NodePlace, &'static str, SettingEdit),
    Rename(NodePlace, String),
    Reveal(NodePlace),
    Show(Pane),
    Browse(FileUse),
    /// Leaves this document, after asking about unsaved changes.
    Leave(Next),
    Drop(PathBuf),
    Paste(String),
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

    pub fn is_enabled(self, workspace: &Workspace) -> bool {
        let session = &workspace.session;
        let selects_subgraph = || session.only_selected().is_some_and(|(_, node)| node.subgraph().is_some());
        match self {
            Self::Undo => session.history().can_undo(),
            Self::Redo => session.history().can_redo(),
            Self::Cut | Self::Copy | Self::Duplicate | Self::Delete => !session.selection.is_empty(),
            Self::Dissolve | Self::Collapse => !session.selection.nodes.is_empty(),
            Self::Rename => session.selection.nodes.len() + session.selection.frames.len() == 1,
            Self::Enter => selects_subgraph(),
            Self::Leave => session.scope().is_some(),
            Self::SaveSubgraph => session.subgraph_in_hand().is_some(),
            Self::ExportOnSave => workspace.last_export.is_some(),
            Self::ResetCamera => workspace.camera.is_some() || session.document().scene.camera.is_some(),
            _ => true,
        }
    }

    /// Whether a command that switches something has it on.
    pub fn is_on(self, workspace: &Workspace) -> bool {
        match self {
            Self::ExportOnSave => workspace.last_export.as_ref().is_some_and(|export| export.on_save),
            Self::Solo => workspace.session.solo().is_some(),
            Self::Thumbnails => workspace.preferences.thumbnails,
            Self::AutoRange => workspace.preferences.auto_range,
            Self::WheelPans => workspace.preferences.wheel_pans,
            Self::Play => workspace.clock.is_playing,
            Self::Wireframe => workspace.wireframe,
            Self::Orthographic => workspace.current_camera().orthographic,
            _ => false,
        }
    }
}
