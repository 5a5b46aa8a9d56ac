//! Putting source files together as one.

/// For a module that holds our files: they are formatted for this repository, and a game uses only some of each.
pub const AS_SHIPPED: &str =
    "#[allow(dead_code, unused_imports, clippy::all, clippy::pedantic)]\n#[rustfmt::skip]\n";

/// It is not indented, since a shader's text may be inside.
pub fn module(declaration: &str, source: &str) -> String {
    format!("{declaration} {{\n{}\n}}\n", source.trim_end())
}

/// A `mod.rs` with the source of each of its modules in place of the line that declares it.
pub fn inlined(root: &str, modules: &[(&str, &str)]) -> String {
    let inline = |line: &str| {
        let declaration = line.strip_suffix(';')?;
        let name = declaration.trim_start_matches("pub ").strip_prefix("mod ")?;
        modules.iter().find(|(own, _)| *own == name).map(|(_, source)| module(declaration, source))
    };
    root.lines().map(|line| inline(line).unwrap_or_else(|| format!("{line}\n"))).collect()
}
