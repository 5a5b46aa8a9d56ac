//! What wires carry, and which ports they may join.

use std::sync::LazyLock;

use eframe::egui::Color32;
use rustc_hash::FxHashMap;

use crate::compile::{Options, compile_leniently};
use crate::editor::theme;
use crate::graph::{Document, Node, Wire};
use crate::ir::Program;
use crate::nodes::{self, NodeType, PortKind, Signal};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Carries {
    Numbers(u8),
    Texture,
    Matrix,
    /// Not compiled yet, or downstream of an error.
    #[default]
    Unknown,
}

impl Carries {
    pub fn of(signal: Signal, program: &Program) -> Self {
        match signal {
            Signal::Numbers(value) => Self::Numbers(program.ty(value).width),
            Signal::Texture(_) => Self::Texture,
            Signal::Matrix(_) => Self::Matrix,
            Signal::Absent | Signal::Broken => Self::Unknown,
        }
    }

    /// What a port takes, as far as that is known without its wire.
    pub fn wanted_by(kind: PortKind) -> Self {
        match kind {
            PortKind::Width(width) | PortKind::Color(width) => Self::Numbers(width),
            PortKind::Texture => Self::Texture,
            PortKind::Matrix => Self::Matrix,
            PortKind::Matched | PortKind::Free | PortKind::Anything => Self::Unknown,
        }
    }

    pub fn color(self) -> Color32 {
        match self {
            Self::Numbers(width) => theme::WIDTHS[usize::from(width) - 1],
            Self::Texture => theme::TEXTURE,
            Self::Matrix => theme::MATRIX,
            Self::Unknown => Color32::from_gray(110),
        }
    }

    /// The mark inside a port, and the same in words.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Numbers(1) => ("1", "1 number"),
            Self::Numbers(2) => ("2", "2 numbers"),
            Self::Numbers(3) => ("3", "3 numbers"),
            Self::Numbers(_) => ("4", "4 numbers"),
            Self::Texture => ("T", "a texture"),
            Self::Matrix => ("M", "a matrix"),
            Self::Unknown => ("", ""),
        }
    }

    /// How well this suits a port, lowest first, or `None` if it does not fit.
    pub fn misfit(self, kind: PortKind) -> Option<u8> {
        match (self, kind) {
            (Self::Unknown, _) | (Self::Numbers(_), PortKind::Matched | PortKind::Free) => Some(1),
            _ if self == Self::wanted_by(kind) => Some(0),
            (_, PortKind::Anything) | (Self::Numbers(3), PortKind::Color(4)) => Some(1),
            (Self::Numbers(1), PortKind::Width(_) | PortKind::Color(_)) => Some(2),
            _ => None,
        }
    }
}

/// The first input that takes this without broadcasting it, or failing that the first that takes it at all.
pub fn best_input(node_type: &NodeType, carries: Carries) -> Option<usize> {
    let ports = node_type.inputs.iter().enumerate().filter(|(_, port)| port.wirable);
    ports.filter_map(|(i, port)| Some((carries.misfit(port.kind)?.max(1), i))).min().map(|(_, i)| i)
}

/// The output of a new node that best suits a port.
pub fn best_output(node_type: &NodeType, kind: PortKind) -> Option<usize> {
    static WITH_NOTHING_WIRED: LazyLock<FxHashMap<String, Vec<Carries>>> = LazyLock::new(|| {
        let mut document = Document::default();
        let one_of_each =
            nodes::library().iter().map(|known| (known.name.to_string(), Node::new(&known.name)));
        document.graph.nodes.extend(one_of_each);
        let compiled = compile_leniently(&document, &Options { live: true, ..Options::default() }).0;
        let carried =
            |signals: &[Signal]| signals.iter().map(|s| Carries::of(*s, &compiled.program)).collect();
        compiled.nodes.iter().map(|node| (node.id.clone(), carried(&node.outputs))).collect()
    });
    let known = WITH_NOTHING_WIRED.get(&*node_type.name);
    let carries = |i: usize| known.and_then(|outputs| outputs.get(i)).copied().unwrap_or_default();
    let is_numbers = |i: usize| matches!(carries(i), Carries::Numbers(_));
    let wants_numbers = !matches!(kind, PortKind::Texture | PortKind::Matrix);
    let fit = |i: usize| match carries(i) {
        Carries::Unknown if !wants_numbers && (is_numbers(0) || node_type.name == "split") => None,
        carries => Some((carries.misfit(kind)?.max(1), i)),
    };
    (0..node_type.outputs.len()).filter_map(fit).min().map(|(_, i)| i)
}

/// A wire from one output. The first goes unnamed, unless the user's edits could reorder the outputs.
pub fn wire_from(id: &str, node_type: &NodeType, output: usize) -> Wire {
    let is_named = output > 0 || matches!(&*node_type.name, "subgraph" | "code");
    let port = node_type.outputs.get(output).filter(|_| is_named).map(|port| port.name.to_string());
    Wire { node: id.to_owned(), port }
}
