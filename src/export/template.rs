//! Source files with `{{holes}}`.

/// Fills every hole in one pass, so that a value is never searched for holes itself.
pub fn fill(template: &str, values: &[(&str, impl AsRef<str>)]) -> String {
    let mut pieces = template.split("{{");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let filled = piece.split_once("}}").and_then(|(hole, rest)| {
            values.iter().find(|(name, _)| *name == hole).map(|(_, value)| [value.as_ref(), rest])
        });
        text.extend(filled.unwrap_or(["{{", piece]));
    }
    text
}
