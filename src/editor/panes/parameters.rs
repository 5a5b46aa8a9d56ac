//! The parameters and images of the whole document.

use eframe::egui::Ui;

use super::row_with_button;
use crate::editor::session::NodePlace;
use crate::editor::session::editing::image_setting;
use crate::editor::widgets;
use crate::editor::widgets::dock::Pane;
use crate::editor::workspace::Workspace;
use crate::editor::workspace::command::Action;
use crate::graph::Node;
use crate::nodes;

const LOCATE: (&str, &str) = ("⚙", "Show the node, with its range and kind");

pub fn parameters(ui: &mut Ui, workspace: &mut Workspace) {
    let (document, actions) = (workspace.session.document(), &mut workspace.actions);
    let graphs = [(None, &document.graph)]
        .into_iter()
        .chain(document.subgraphs.iter().map(|(name, graph)| (Some(name), graph)));
    let all = graphs.flat_map(|(scope, graph)| graph.nodes.iter().map(move |(id, node)| (scope, id, node)));
    let listed = all.filter(|(.., node)| {
        node.kind == "parameter"
            || (node.kind == "texture" || !node.settings.is_empty()) && image_setting(node).is_some()
    });
    let mut listed: Vec<(Option<&String>, &String, &Node)> = listed.collect();
    let section = |node: &Node| match (node.kind.as_str(), node.text("kind")) {
        ("parameter", Some("color")) => (0, "Colours"),
        ("parameter", _) => (1, "Values"),
        _ => (2, "Textures"),
    };
    listed.sort_by_key(|(.., node)| section(node));
    if listed.iter().all(|(.., node)| node.kind != "parameter") {
        widgets::heading(ui, "No parameters yet");
        widgets::hint(
            ui,
            "A parameter is a value that a game can change. Drag a wire out of any input and choose Parameter.",
        );
    }
    for group in listed.chunk_by(|a, b| section(a.2) == section(b.2)) {
        widgets::heading(ui, section(group[0].2).1);
        for &(scope, id, node) in group {
            let place = || NodePlace { scope: scope.cloned(), id: id.clone() };
            let (mut field, is_located) = row_with_button(ui, (scope, id), Some(LOCATE));
            if !field.is_live {
                continue;
            }
            let label = scope.map_or(id.clone(), |scope| format!("{scope}.{id}"));
            if let Some(setting) = image_setting(node) {
                actions.extend(
                    field
                        .setting(&label, node, setting)
                        .map(|edit| Action::Setting(place(), setting.name, edit)),
                );
            } else if let Some(node_type) = nodes::find(&node.kind) {
                let numbers = field.input(&label, node, node_type, &node_type.inputs[0]);
                actions.extend(numbers.map(|numbers| Action::Numbers(place(), "value".to_owned(), numbers)));
            }
            field.explain(&node.comment);
            if is_located {
                actions.extend([Action::Reveal(place()), Action::Show(Pane::Inspector)]);
            }
        }
    }
}
