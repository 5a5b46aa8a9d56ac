//! Everything about the selected node or frame or, with nothing selected, about the graph.

use std::collections::BTreeMap;

use eframe::egui::{TextEdit, Ui};
use serde_json::Value as Json;

use super::{row_with_button, syntax};
use crate::editor::background::analysis;
use crate::editor::canvas::Canvas;
use crate::editor::session::{NodePlace, Session, wiring};
use crate::editor::theme;
use crate::editor::widgets::{self, Field, SettingEdit};
use crate::editor::workspace::Workspace;
use crate::editor::workspace::command::Action;
use crate::graph::{Node, Numbers};
use crate::nodes::{NodeType, SettingKind};

const RESET: (&str, &str) = ("⟲", "Back to the default");

pub fn inspector(ui: &mut Ui, canvas: &Canvas, workspace: &mut Workspace) {
    let selection = &workspace.session.selection;
    match (workspace.session.only_selected(), selection.frames.first()) {
        (Some((id, node)), _) => {
            let (id, node) = (id.clone(), node.clone());
            let Some(node_type) = canvas.node_type(&id) else { return };
            ui.push_id(&id, |ui| inspect_node(ui, workspace, &id, &node, node_type));
        }
        (_, Some(&index)) if selection.nodes.is_empty() && selection.frames.len() == 1 => {
            ui.push_id(index, |ui| inspect_frame(ui, &mut workspace.session, index));
        }
        _ => inspect_document(ui, workspace),
    }
}

/// A box of text that takes effect as it is typed.
fn paragraph(ui: &mut Ui, text: &str, hint: &str) -> Option<String> {
    let mut text = text.to_owned();
    let edit = TextEdit::multiline(&mut text)
        .id_salt(hint)
        .hint_text(hint)
        .desired_rows(2)
        .desired_width(f32::INFINITY);
    ui.add(edit).changed().then_some(text)
}

fn inspect_node(ui: &mut Ui, workspace: &mut Workspace, id: &str, node: &Node, node_type: &NodeType) {
    let place = NodePlace::of(&workspace.session, id);
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        ui.heading(&*node_type.title);
        widgets::hint(ui, node_type.category.title());
    });
    let analysis = workspace.compiler.latest().cloned();
    let errors: Vec<_> = analysis.iter().flat_map(|analysis| analysis.errors_of(id)).collect();
    let code = node_type.settings.iter().find_map(|setting| match setting.kind {
        SettingKind::Code(default) => Some((setting.name, node.text(setting.name).unwrap_or(default))),
        _ => None,
    });
    if let Some((name, code)) = code {
        let bad_lines: Vec<usize> = errors.iter().filter_map(|error| syntax::line_of(&error.cause)).collect();
        let edited = syntax::code_editor(ui, code, &bad_lines);
        workspace
            .actions
            .extend(edited.map(|code| Action::Setting(place.clone(), name, SettingEdit::Set(code.into()))));
    }
    for error in errors {
        widgets::prose(ui, &analysis::at_its_node(error), theme::ERROR);
    }
    widgets::hint(ui, &node_type.doc);
    ui.add_space(4.0);
    let name = row_with_button(ui, "name", None).0.line("Name", id);
    workspace.actions.extend(name.map(|name| Action::Rename(place.clone(), name)));

    for setting in node_type.settings.iter().filter(|setting| !matches!(setting.kind, SettingKind::Code(_))) {
        let is_set = node.settings.contains_key(setting.name);
        let (mut field, is_reset) = row_with_button(ui, ("setting", setting.name), is_set.then_some(RESET));
        let edit =
            field.setting(setting.name, node, setting).or(is_reset.then_some(SettingEdit::Set(Json::Null)));
        field.explain(setting.doc);
        workspace.actions.extend(edit.map(|edit| Action::Setting(place.clone(), setting.name, edit)));
    }
    inspect_ports(ui, workspace, &place, node, node_type);
    inspect_strays(ui, &mut workspace.session, id, node, node_type);
    widgets::heading(ui, "Comment");
    if let Some(comment) = paragraph(ui, &node.comment, "Shown above the node") {
        workspace
            .session
            .annotate_graph()
            .nodes
            .entry(id.to_owned())
            .and_modify(|node| node.comment = comment);
    }
}

fn inspect_ports(
    ui: &mut Ui,
    workspace: &mut Workspace,
    place: &NodePlace,
    node: &Node,
    node_type: &NodeType,
) {
    if !node_type.inputs.is_empty() {
        widgets::heading(ui, "Inputs");
    }
    for port in &node_type.inputs {
        let is_set = node.inputs.contains_key(&*port.name);
        let (mut field, is_reset) = row_with_button(ui, ("input", &port.name), is_set.then_some(RESET));
        let mut numbers: Option<Option<Numbers>> = is_reset.then_some(None);
        match node.wire(&port.name) {
            Some(wire) => field.texts(&port.name, &format!("from {wire}"), theme::TEXT_DIM),
            None => numbers = field.input(&port.name, node, node_type, port).or(numbers),
        }
        field.explain(&port.doc);
        workspace
            .actions
            .extend(numbers.map(|numbers| Action::Numbers(place.clone(), port.name.to_string(), numbers)));
    }
    if !node_type.outputs.is_empty() {
        widgets::heading(ui, "Solo an output on the water");
    }
    ui.horizontal_wrapped(|ui| {
        for (index, output) in node_type.outputs.iter().enumerate() {
            let wire = wiring::wire_from(&place.id, node_type, index);
            let is_solo = workspace.session.solo() == Some(&wire);
            if ui.add(eframe::egui::Button::new(&*output.name).selected(is_solo)).clicked() {
                workspace.session.set_solo((!is_solo).then_some(wire));
            }
        }
    });
}

/// What the file holds for this node but its type has no place for. It stays until it is removed here.
fn inspect_strays(ui: &mut Ui, session: &mut Session, id: &str, node: &Node, node_type: &NodeType) {
    type Remove = fn(&mut Node, &str);
    let inputs = node.inputs.keys().filter(|name| node_type.inputs.iter().all(|port| port.name != **name));
    let settings =
        node.settings.keys().filter(|name| node_type.settings.iter().all(|setting| setting.name != *name));
    let strays = (inputs
        .map(|name| ("input", name, (|node, name| drop(node.inputs.remove(name))) as Remove)))
    .chain(settings.map(|name| ("setting", name, (|node, name| drop(node.settings.remove(name))) as Remove)))
    .chain(
        node.unknown
            .keys()
            .map(|name| ("key", name, (|node, name| drop(node.unknown.remove(name))) as Remove)),
    );
    for (index, (what, name, remove)) in strays.enumerate() {
        if index == 0 {
            widgets::heading(ui, "Not known to this node");
        }
        ui.horizontal(|ui| {
            if ui.button("Remove").clicked() {
                session.edit_graph(|graph| graph.nodes.get_mut(id).map(|node| remove(node, name)));
            }
            widgets::prose(ui, &format!("{what} `{name}`"), theme::WARNING);
        });
    }
}

fn inspect_frame(ui: &mut Ui, session: &mut Session, index: usize) {
    let Some(before) = session.graph().frames.get(index) else { return };
    let mut frame = before.clone();
    widgets::heading(ui, "Comment frame");
    frame.title = Field::row(ui, "title").line("Title", &frame.title).unwrap_or(frame.title);
    let [r, g, b, _] = theme::FRAME.to_array().map(|byte| f64::from(byte) / 255.0);
    if let Some(color) = Field::row(ui, "colour").color("Colour", frame.color.unwrap_or([r, g, b]).into()) {
        frame.color = Some([color[0], color[1], color[2]]);
    }
    frame.text = paragraph(ui, &frame.text, "Shown below the title").unwrap_or(frame.text);
    if frame != *before {
        session.annotate_graph().frames[index] = frame;
    }
}

fn inspect_document(ui: &mut Ui, workspace: &mut Workspace) {
    let session = &mut workspace.session;
    widgets::heading(ui, "This graph");
    if let Some(title) = Field::row(ui, "title").line("Title", &session.document().title) {
        session.annotate().title = title;
    }
    let mut field = Field::row(ui, "size");
    if let Some(&[size_m]) = field.number("Size (m)", Some(session.document().size_m), "", None).as_deref() {
        session.edit(|document, _| document.size_m = size_m.clamp(1e-3, 1e9));
    }
    field.explain("The side of the square of water over which UV runs from 0 to 1.");
    if let Some(description) = paragraph(ui, &session.document().description, "Description") {
        session.annotate().description = description;
    }
    for key in session.document().unknown.keys().cloned().collect::<Vec<_>>() {
        if ui.button(format!("Remove the unknown key `{key}`")).clicked() {
            session.edit(|document, _| document.unknown.remove(&key));
        }
    }
    let document = session.document();
    let mut uses: BTreeMap<String, usize> = document.subgraphs.keys().map(|name| (name.clone(), 0)).collect();
    for name in document.graphs().flat_map(|graph| graph.nodes.values()).filter_map(Node::subgraph) {
        uses.get_mut(name).into_iter().for_each(|count| *count += 1);
    }
    if !uses.is_empty() {
        widgets::heading(ui, "Subgraphs");
    }
    uses.into_iter().for_each(|(name, uses)| inspect_subgraph(ui, workspace, &name, uses));
    ui.add_space(8.0);
    widgets::hint(ui, "Select one node or frame to see it here.");
}

fn inspect_subgraph(ui: &mut Ui, workspace: &mut Workspace, name: &str, uses: usize) {
    let session = &mut workspace.session;
    let (mut field, is_removed) =
        row_with_button(ui, ("subgraph", name), (uses == 0).then_some(("🗙", "Remove it")));
    let renamed = field.line(&format!("{uses} use{}", if uses == 1 { "" } else { "s" }), name);
    if is_removed {
        session.edit(|document, _| document.subgraphs.remove(name));
    }
    let outcome = renamed.map(|new| session.edit(|document, _| document.rename_subgraph(name, new.trim())));
    if is_removed || outcome.is_some() {
        session.forget_missing();
    }
    outcome.and_then(Result::err).into_iter().for_each(|cause| workspace.complain(cause));
}
