//! Whether what a wire carries suits the port that it reaches.

use super::resolve::CheckedNode;
use crate::ir::{Expr, Value};
use crate::nodes::{Port, PortKind, Signal};

/// Broadcasts numbers to a port's fixed width. Nothing is ever cut short.
/// `matched` is the first of the node's matched inputs to be a vector.
#[inline]
pub(super) fn fit<'t>(
    given: Expr,
    port: &'t Port,
    kind: PortKind,
    matched: &mut Option<(&'t Port, u8)>,
) -> Result<Value, String> {
    let fitted = match (kind, given.width()) {
        (PortKind::Texture | PortKind::Matrix, _) => return Err(format!("it takes {}", wanted_by(kind))),
        (PortKind::Color(4), 1 | 3) => given.widen(3).join(1.0),
        (PortKind::Width(wanted) | PortKind::Color(wanted), width) if width == wanted || width == 1 => {
            given.widen(wanted)
        }
        (PortKind::Width(wanted) | PortKind::Color(wanted), width) => {
            return Err(format!("it takes width {wanted}, but is given width {width}"));
        }
        (PortKind::Matched, width @ 2..) => match matched.get_or_insert((port, width)) {
            (other, wanted) if *wanted != width => {
                let other = &other.name;
                return Err(format!(
                    "its width is {width}, which does not match width {wanted} of `{other}`"
                ));
            }
            _ => given,
        },
        _ => given,
    };
    Ok(fitted.value)
}

/// Why a port cannot take an output of `source` that is not numbers.
pub(super) fn misfit(signal: Signal, kind: PortKind, source: &CheckedNode, output: usize) -> Option<String> {
    let given = match signal {
        Signal::Texture(_) => PortKind::Texture,
        Signal::Matrix(_) => PortKind::Matrix,
        // A subgraph's texture or matrix input, left empty.
        _ if source.node.kind != "split" => {
            let takes_numbers = !matches!(kind, PortKind::Texture | PortKind::Matrix | PortKind::Anything);
            return takes_numbers.then(|| "it takes numbers, but is given a texture or a matrix".to_owned());
        }
        _ => {
            let split = source.resolved.as_ref()?;
            let part = &split.node_type.outputs[output].name;
            return Some(format!("the vector that `{}` splits has no `{part}`", source.id));
        }
    };
    match kind {
        _ if kind == given || kind == PortKind::Anything => None,
        PortKind::Texture | PortKind::Matrix => Some(format!("it takes {}", wanted_by(kind))),
        _ => Some(format!("it takes numbers, but is given {}", wanted_by(given))),
    }
}

fn wanted_by(kind: PortKind) -> &'static str {
    if kind == PortKind::Texture { "a texture" } else { "a matrix" }
}
