//! Colouring WGSL, and the code node's text box.

use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{Align2, Color32, FontId, Margin, TextEdit, Ui};

use crate::editor::theme;

pub const FONT: FontId = FontId::monospace(11.5);

const KEYWORDS: [&str; 22] = [
    "alias",
    "break",
    "case",
    "const",
    "continue",
    "continuing",
    "default",
    "diagnostic",
    "discard",
    "else",
    "false",
    "fn",
    "for",
    "if",
    "let",
    "loop",
    "return",
    "struct",
    "switch",
    "true",
    "var",
    "while",
];
const TYPE_PREFIXES: [&str; 13] = [
    "vec2", "vec3", "vec4", "mat2x", "mat3x", "mat4x", "f32", "u32", "i32", "bool", "array", "texture_",
    "sampler",
];

/// The length and colour of the token that `code` starts with.
fn token(code: &str) -> (usize, Color32) {
    let run = |goes_on: fn(char) -> bool| {
        code.char_indices().skip(1).find(|(_, c)| !goes_on(*c)).map_or(code.len(), |(at, _)| at)
    };
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    match code.chars().next().unwrap_or_default() {
        '/' if code.starts_with("//") => (run(|c| c != '\n'), Color32::from_rgb(0x74, 0x82, 0x93)),
        '0'..='9' => (run(|c| c.is_alphanumeric() || c == '.'), Color32::from_rgb(0xf0, 0xb0, 0x78)),
        '@' => (run(is_word), theme::WARNING),
        first if is_word(first) => {
            let (word, rest) = code.split_at(run(is_word));
            let color = match () {
                () if KEYWORDS.contains(&word) => Color32::from_rgb(0xd0, 0x96, 0xf0),
                () if first.is_uppercase() || TYPE_PREFIXES.iter().any(|known| word.starts_with(known)) => {
                    theme::WIDTHS[1]
                }
                () if rest.starts_with('(') => theme::ACCENT,
                () => theme::TEXT,
            };
            (word.len(), color)
        }
        other => (other.len_utf8(), theme::TEXT_DIM),
    }
}

pub fn append(job: &mut LayoutJob, mut code: &str, background: Color32) {
    while !code.is_empty() {
        let (length, color) = token(code);
        job.append(&code[..length], 0.0, TextFormat { background, ..TextFormat::simple(FONT, color) });
        code = &code[length..];
    }
}

/// The line that an error about code names, counted from 1.
pub fn line_of(cause: &str) -> Option<usize> {
    cause.strip_prefix("line ")?.split([',', ':']).next()?.parse().ok()
}

/// Gives the code once it has been changed.
pub fn code_editor(ui: &mut Ui, code: &str, bad_lines: &[usize]) -> Option<String> {
    let mut code = code.to_owned();
    let mut layouter = |ui: &Ui, code: &str, width: f32| {
        let mut job = LayoutJob::simple(String::new(), FONT, theme::TEXT, width);
        for (line, number) in code.split_inclusive('\n').zip(1..) {
            append(
                &mut job,
                line,
                if bad_lines.contains(&number) { theme::ERROR_FILL } else { Color32::TRANSPARENT },
            );
        }
        ui.fonts(|fonts| fonts.layout_job(job))
    };
    let edit = TextEdit::multiline(&mut code)
        .id_salt("code")
        .code_editor()
        .desired_rows(6)
        .desired_width(f32::INFINITY);
    let shown = edit.margin(Margin { left: 32.0, ..Margin::same(6.0) }).layouter(&mut layouter).show(ui);
    for (rows, number) in shown.galley.rows.split_inclusive(|row| row.ends_with_newline).zip(1..) {
        let color =
            if bad_lines.contains(&number) { theme::ERROR } else { theme::TEXT_DIM.gamma_multiply(0.6) };
        ui.painter().text(
            shown.galley_pos + [-8.0, rows[0].rect.top()].into(),
            Align2::RIGHT_TOP,
            number,
            FONT,
            color,
        );
    }
    shown.response.changed().then_some(code)
}
