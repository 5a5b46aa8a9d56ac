//! The nodes that cannot be carried over: HLSL code, and types that Shader Forge itself does not have.

use base64::Engine;

use crate::import::draft::{Value, sketch};
use crate::import::shader_forge::parse::excerpt;
use crate::import::shader_forge::rule::{Outputs, Rule, out};
use crate::ir::Type;

/// Longer HLSL is only kept in the note's frame.
const MAX_QUOTED_BYTES: usize = 4000;

/// Shader Forge stores free text as base64 of UTF-16.
pub fn decode(stored: &str) -> String {
    let decoded = |bytes: Vec<u8>| encoding_rs::UTF_16LE.decode(&bytes).0.into_owned();
    base64::engine::general_purpose::STANDARD.decode(stored).map_or(stored.to_owned(), decoded)
}

/// The width of one of the number types; `None` for a sampler or a matrix.
fn width_of(type_code: &str) -> Option<u8> {
    type_code.parse::<u8>().ok().filter(|&code| code < 12).map(|code| code % 4 + 1)
}

fn wgsl_type(width: u8) -> &'static str {
    Type::float(width).name()
}

/// With its prefix, it is neither a keyword nor the name of a built-in.
fn identifier(prefix: &str, label: &str) -> String {
    format!(
        "{prefix}_{}",
        label.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').take(40).collect::<String>()
    )
}

/// A `code` node with the same inputs and the HLSL in comments, ready to be ported.
pub fn hlsl(r: &Rule) -> Outputs {
    let hlsl = decode(r.fields.text("code").unwrap_or_default());
    let width = width_of(r.fields.text("output").unwrap_or("2")).unwrap_or(4);
    let (mut node, mut parameters, mut passed_on) = (sketch("code"), Vec::new(), None);
    for ((type_code, letter), number) in r.fields.all("input").zip('A'..='Z').zip(1..) {
        let Some(wanted) = width_of(type_code) else { continue };
        let label = r.fields.text(&format!("input_{number}_label")).unwrap_or("input");
        let name = identifier(&letter.to_ascii_lowercase().to_string(), label);
        let given: Option<Value> = r.input(&letter.to_string()).map(|value| r.cast(value, wanted));
        parameters.push(format!("{name}: {}", wgsl_type(wanted)));
        node = node.maybe(&name, given);
        passed_on = passed_on.or((wanted == width).then_some(name));
    }
    let result = passed_on.unwrap_or_else(|| format!("{}(0.5)", wgsl_type(width)));
    r.lose(format!("HLSL is not translated; until it is ported, this returns `{result}`"), hlsl.clone());
    // These all end a WGSL comment, so each starts a new one.
    let lines = hlsl.split(|c: char| (c.is_control() && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}'));
    let quoted = lines.filter(|line| !line.is_empty() && hlsl.len() <= MAX_QUOTED_BYTES);
    let comments: String = quoted.map(|line| format!("    // {line}\n")).collect();
    let name = identifier("hlsl", r.fields.text("fname").unwrap_or("function"));
    let signature = format!("fn {name}({}) -> {}", parameters.join(", "), wgsl_type(width));
    out(r
        .main(node.set("code", format!("{signature} {{\n{comments}    return {result};\n}}\n")))
        .first(width))
}

pub fn unknown(r: &Rule) -> Outputs {
    r.lose(
        format!("the type `{}` is not part of Shader Forge; 0.5 stands in", excerpt(r.record.kind)),
        r.record.text,
    );
    out(r.main(sketch("constant").with("value", 0.5)).first(1))
}
