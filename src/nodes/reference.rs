//! The library described for people and for tools: `tideforge nodes`, and the manual's node pages.

use serde_json::{Value as Json, json};

use super::{Category, Fallback, NodeType, Port, PortKind, Setting, SettingKind, library};

impl PortKind {
    /// What the port takes, in a few words.
    pub fn describe(self) -> String {
        match self {
            Self::Width(width) => width.to_string(),
            Self::Matched => "matched".to_owned(),
            Self::Free => "1 to 4".to_owned(),
            Self::Color(3) => "RGB".to_owned(),
            Self::Color(_) => "RGBA".to_owned(),
            Self::Texture => "texture".to_owned(),
            Self::Matrix => "matrix".to_owned(),
            Self::Anything => "anything".to_owned(),
        }
    }
}

fn default_of(port: &Port) -> Json {
    match port.fallback {
        Fallback::Numbers(numbers) => json!(numbers),
        Fallback::Implied(words, _) => words.into(),
        Fallback::Absent => Json::Null,
    }
}

pub fn json() -> Json {
    let input = |port: &Port| json!({ "name": port.name, "takes": port.kind.describe(), "default": default_of(port), "doc": port.doc });
    let setting = |setting: &Setting| {
        let choices = if let SettingKind::Choice(choices) = setting.kind { Some(choices) } else { None };
        json!({ "name": setting.name, "default": setting.kind.default_value(), "choices": choices, "doc": setting.doc })
    };
    let node = |node: &NodeType| {
        json!({
            "type": node.name,
            "title": node.title,
            "category": node.category.title(),
            "doc": node.doc,
            "aliases": node.aliases,
            "inputs": node.inputs.iter().map(input).collect::<Json>(),
            "settings": node.settings.iter().map(setting).collect::<Json>(),
            "outputs": node.outputs.iter().map(|output| json!({ "name": output.name, "doc": output.doc })).collect::<Json>(),
        })
    };
    library().iter().map(|node_type| node(node_type)).collect()
}

fn by_category() -> Vec<(Category, Vec<&'static NodeType>)> {
    let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
    library().iter().for_each(|node| groups.entry(node.category).or_default().push(&**node));
    groups.into_iter().collect()
}

/// Two lines for each node, under its category.
pub fn listing() -> String {
    let line = |node: &&NodeType| {
        let inputs: Vec<&str> = node.inputs.iter().map(|port| &*port.name).collect();
        let outputs: Vec<&str> = node.outputs.iter().map(|output| &*output.name).collect();
        let arrow = if outputs.is_empty() { "" } else { " -> " };
        format!("  {}({}){arrow}{}\n      {}\n", node.name, inputs.join(", "), outputs.join(", "), node.doc)
    };
    let group = |(category, nodes): (Category, Vec<_>)| {
        format!("{}\n{}", category.title(), nodes.iter().map(line).collect::<String>())
    };
    by_category().into_iter().map(group).collect::<Vec<_>>().join("\n")
}

/// The manual's pages, each with its file name: an index, and a page for each category.
pub fn pages() -> Vec<(String, String)> {
    let mut index = INDEX_START.to_owned();
    let mut pages = Vec::new();
    for (category, nodes) in by_category() {
        let file = format!("{}.md", category.title().to_lowercase());
        let links: Vec<String> = nodes.iter().map(|node| format!("[`{0}`]({file}#{0})", node.name)).collect();
        index += &format!("| [{}]({file}) | {} |\n", category.title(), links.join(", "));
        pages.push((
            file,
            format!("# {} nodes\n{}", category.title(), nodes.into_iter().map(section).collect::<String>()),
        ));
    }
    index += "\n## Built-in images\n\n| `image` setting | Holds |\n|---|---|\n";
    for builtin in &crate::texture::builtin::ALL {
        index += &format!("| `{}{}` | {} |\n", crate::texture::BUILTIN_PREFIX, builtin.name, builtin.doc);
    }
    pages.push(("README.md".to_owned(), index));
    pages
}

const INDEX_START: &str = "\
# Node reference

These pages are generated from the node definitions. *Takes* is how many numbers an input has; a single number
may stand for any vector. *Matched* inputs take any width, but the same as each other. *RGB* and *RGBA* inputs are
sRGB when typed and linear when wired.

| Page | Nodes |
|---|---|
";

fn section(node: &NodeType) -> String {
    let shown = |value: Json| match value {
        Json::Null => "none".to_owned(),
        Json::String(text) if text.contains('\n') => "an example".to_owned(),
        Json::String(text) => text,
        numbers => numbers.to_string().replace(',', ", "),
    };
    let mut text = format!("\n## {}\n\n**{}.** {}\n", node.name, node.title, node.doc);
    if !node.aliases.is_empty() {
        text += &format!("Search also finds it as `{}`.\n", node.aliases.join("`, `"));
    }
    text += "\n| | Name | Takes | Default | |\n|---|---|---|---|---|\n";
    for port in &node.inputs {
        text += &format!(
            "| in | `{}` | {} | {} | {} |\n",
            port.name,
            port.kind.describe(),
            shown(default_of(port)),
            port.doc
        );
    }
    for Setting { name, doc, kind } in &node.settings {
        let takes = match kind {
            SettingKind::Choice(choices) => format!("`{}`", choices.join("`, `")),
            SettingKind::Integer { min, max, .. } => format!("{min} to {max}"),
            _ => String::new(),
        };
        text += &format!("| setting | `{name}` | {takes} | {} | {doc} |\n", shown(kind.default_value()));
    }
    for output in &node.outputs {
        text += &format!("| out | `{}` | | | {} |\n", output.name, output.doc);
    }
    text
}
