//! Finding colours that were given from 0 to 255, which would draw as white.

use crate::graph::{Input, Node, Numbers};
use crate::nodes::{Port, PortKind};
use crate::support::color::check_scale;

/// Checks what an input is given: numbers typed into it, or into the constant or parameter that is wired to it.
pub(super) fn check(node: &Node, port: &Port, kind: PortKind, wired: Option<&Node>) -> Result<(), String> {
    let is_srgb = matches!(kind, PortKind::Color(_));
    if !is_srgb && (&*node.kind, &*port.name) != ("output", "color") {
        return Ok(());
    }
    let typed = match wired {
        None => node.inputs.get(&*port.name),
        Some(source) if matches!(&*source.kind, "constant" | "parameter") => source.inputs.get("value"),
        Some(_) => None,
    };
    match typed {
        Some(Input::Numbers(numbers)) => check_numbers(numbers, is_srgb && wired.is_none()),
        _ => Ok(()),
    }
}

/// One or two numbers of linear light are as likely to be any other quantity.
pub(super) fn check_numbers(numbers: &Numbers, is_srgb: bool) -> Result<(), String> {
    if is_srgb || numbers.width() >= 3 { check_scale(numbers, is_srgb) } else { Ok(()) }
}
