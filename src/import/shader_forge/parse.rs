//! Reads the `SF_DATA` comment in which Shader Forge keeps its graph.

use rustc_hash::{FxHashMap, FxHashSet};

/// The most nodes that a file may hold.
pub const MAX_NODES: usize = 10_000;
const MARKER: &str = "/*SF_DATA;";
/// Real records have up to about 70.
const MAX_FIELDS: usize = 500;
const MAX_LINKS: usize = 64;
/// For any value but code and comments.
const MAX_VALUE_BYTES: usize = 2000;
/// Besides these, a matrix has `m00` to `m33`.
const NUMBER_KEYS: [&str; 22] = [
    "x", "y", "v1", "v2", "v3", "v4", "c1", "c2", "c3", "c4", "min", "cur", "max", "a", "b", "frmn", "frmx",
    "tomn", "tomx", "spu", "spv", "id",
];

pub struct Source<'t> {
    pub version: (u32, u32),
    /// From the `Shader "..."` line.
    pub name: Option<&'t str>,
    pub pass: Fields<'t>,
    /// Each comes after the ones that it reads.
    pub nodes: Vec<Record<'t>>,
    /// The index of the `Final` node.
    pub main: usize,
}

pub struct Record<'t> {
    pub id: u32,
    /// The type, without `ShaderForge.SFN_`.
    pub kind: &'t str,
    pub fields: Fields<'t>,
    pub links: Vec<Link<'t>>,
    /// As it stands in the file.
    pub text: &'t str,
}

pub struct Link<'t> {
    pub input: &'t str,
    pub from_id: u32,
    /// An index into [`Source::nodes`]. `None` if there is no such node.
    pub from: Option<usize>,
    pub output: &'t str,
}

/// In the order of the file, since a key may repeat.
#[derive(Default)]
pub struct Fields<'t>(Vec<(&'t str, &'t str)>);

impl<'t> Fields<'t> {
    fn parse(text: &'t str) -> Result<Self, String> {
        let mut spans = Vec::new();
        let mut start = 0;
        for piece in text.split(',') {
            let end = start + piece.len();
            match (piece.split_once(':'), spans.last_mut()) {
                (Some((key, value)), _) => spans.push((key.trim(), end - value.len()..end)),
                // What follows a decimal comma.
                (None, Some((_, span))) if !piece.is_empty() => span.end = end,
                (None, _) => {}
            }
            if spans.len() > MAX_FIELDS {
                return Err(format!("a record has more than the limit of {MAX_FIELDS} fields"));
            }
            start = end + 1;
        }
        Ok(Self(spans.into_iter().map(|(key, span)| (key, text[span].trim())).collect()))
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = &'t str> {
        self.0.iter().filter(move |(known, _)| *known == key).map(|(_, value)| *value)
    }

    /// An empty value counts as absent.
    pub fn text(&self, key: &str) -> Option<&'t str> {
        self.all(key).next().filter(|value| !value.is_empty())
    }

    pub fn number(&self, key: &str, default: f64) -> f64 {
        self.text(key).and_then(number).unwrap_or(default)
    }

    /// One of Shader Forge's numbered choices.
    pub fn code(&self, key: &str, default: i32) -> i32 {
        self.number(key, default.into()) as i32
    }

    pub fn flag(&self, key: &str, default: bool) -> bool {
        self.text(key).map_or(default, |value| value.eq_ignore_ascii_case("true"))
    }

    /// The fields with these keys, as they were written.
    pub fn quote(&self, keys: &[&str]) -> String {
        let wanted = self.0.iter().filter(|(key, _)| keys.contains(key));
        wanted.map(|(key, value)| format!("{key}:{value}")).collect::<Vec<_>>().join(",")
    }
}

/// As .NET writes it in any European locale.
pub fn number(text: &str) -> Option<f64> {
    let number: f64 = text.replace(',', ".").replace('\u{2212}', "-").parse().ok()?;
    (number as f32).is_finite().then_some(number)
}

/// The start of some text, short enough for a message.
pub fn excerpt(text: &str) -> String {
    text.chars().take(60).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

impl<'t> Record<'t> {
    fn parse(text: &'t str) -> Result<Self, String> {
        let (fields, links) = text.split_once('|').unwrap_or((text, ""));
        let fields = Fields::parse(fields)?;
        let (Some(kind), Some(Ok(id))) = (fields.text("type"), fields.text("id").map(str::parse)) else {
            return Err(format!("the node that starts `{}` has no type or no id", excerpt(text)));
        };
        let kind = kind.trim_start_matches("ShaderForge.").trim_start_matches("SFN_");
        let at_fault = |cause: String| format!("node {id} ({}): {cause}", excerpt(kind));
        let is_too_long =
            |(key, value): &&(&str, &str)| value.len() > MAX_VALUE_BYTES && !matches!(*key, "code" | "cmnt");
        if let Some((key, _)) = fields.0.iter().find(is_too_long) {
            return Err(at_fault(format!(
                "`{}` is longer than the limit of {MAX_VALUE_BYTES} bytes",
                excerpt(key)
            )));
        }
        let is_numeric = |key: &str| {
            NUMBER_KEYS.contains(&key) || key.strip_prefix('m').is_some_and(|cell| cell.parse::<u8>().is_ok())
        };
        let is_bad =
            |(key, value): &&(&str, &str)| is_numeric(key) && !value.is_empty() && number(value).is_none();
        if let Some((key, value)) = fields.0.iter().find(is_bad) {
            return Err(at_fault(format!("`{key}` must be a finite number, not `{}`", excerpt(value))));
        }
        let link = |link: &'t str| {
            let mut parts = link.trim().splitn(3, '-');
            match (parts.next(), parts.next().map(str::parse), parts.next()) {
                (Some(input), Some(Ok(from_id)), Some(output)) => {
                    Ok(Link { input, from_id, from: None, output })
                }
                _ => {
                    Err(at_fault(format!("`{}` is not a link of the form INPUT-NODE-OUTPUT", excerpt(link))))
                }
            }
        };
        let links = links.split(',').filter(|link| !link.trim().is_empty());
        let links = links.take(MAX_LINKS + 1).map(link).collect::<Result<Vec<_>, _>>()?;
        if links.len() > MAX_LINKS {
            return Err(at_fault(format!("it has more than the limit of {MAX_LINKS} links")));
        }
        Ok(Self { id, kind, fields, links, text })
    }

    pub fn link(&self, input: &str) -> Option<&Link<'t>> {
        self.links.iter().find(|link| link.input == input && link.from.is_some())
    }

    pub fn sources(&self) -> impl Iterator<Item = usize> {
        self.links.iter().filter_map(|link| link.from)
    }
}

impl<'t> Source<'t> {
    pub fn texture_guids(&self) -> FxHashSet<&'t str> {
        self.nodes.iter().filter_map(|node| node.fields.text("tex")).collect()
    }

    /// For each node, whether it is one of `roots` or feeds one.
    pub fn upstream(&self, roots: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut reached = vec![false; self.nodes.len()];
        roots.into_iter().for_each(|root| reached[root] = true);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if reached[index] {
                node.sources().for_each(|source| reached[source] = true);
            }
        }
        reached
    }
}

pub fn parse(text: &str) -> Result<Source<'_>, String> {
    const CUT_SHORT: &str =
        "its Shader Forge graph is cut short: the `SF_DATA` comment never reaches `sub:END`";
    let Some((_, rest)) = text.split_once(MARKER) else {
        return Err("it holds no Shader Forge graph: there is no `/*SF_DATA;` comment in it".to_owned());
    };
    let (block, body) = rest.split_once("sub:END").ok_or(CUT_SHORT)?;
    let (mut version, mut pass, mut nodes) = (None, Fields::default(), Vec::new());
    for record in block.split(';') {
        match record.trim().split_once(':') {
            Some(("ver", text)) => {
                let parts = text.split_once(['.', ',']);
                version = parts.and_then(|(major, minor)| Some((major.parse().ok()?, minor.parse().ok()?)));
            }
            Some(("ps", fields)) => pass = Fields::parse(fields)?,
            Some(("n", _)) if nodes.len() == MAX_NODES => {
                return Err(format!("its graph has more than the limit of {MAX_NODES} nodes"));
            }
            Some(("n", node)) => nodes.push(Record::parse(node)?),
            _ => {}
        }
    }
    let version: (u32, u32) = version.ok_or("its graph has no version of the form `ver:1.38`")?;
    if nodes.iter().flat_map(|node| &node.links).any(|link| link.input.parse::<u32>().is_ok()) {
        return Err(format!(
            "it is from an early alpha of Shader Forge ({}.{:02}), whose connectors have numbers that changed \
             between releases; only files with named connectors, as from 0.15 on, can be imported",
            version.0, version.1
        ));
    }
    let nodes = in_order(nodes)?;
    let mains: Vec<usize> = (0..nodes.len()).filter(|&index| nodes[index].kind == "Final").collect();
    let [main] = mains[..] else {
        return Err(format!("its graph must have one Main node, and has {}", mains.len()));
    };
    let name =
        body.split(['\n', '\r']).find_map(|line| line.trim_start().strip_prefix("Shader")?.split('"').nth(1));
    Ok(Source { version, name, pass, nodes, main })
}

/// Sorts nodes so that sources come first, and points their links at each other.
fn in_order<'t>(nodes: Vec<Record<'t>>) -> Result<Vec<Record<'t>>, String> {
    let mut by_id = FxHashMap::default();
    for (index, node) in nodes.iter().enumerate() {
        if by_id.insert(node.id, index).is_some() {
            return Err(format!("two nodes have the id {}", node.id));
        }
    }
    let source_of =
        |link: &Link| by_id.get(&link.from_id).copied().filter(|&from| nodes[from].kind != "Final");
    let mut rank: Vec<Option<usize>> = vec![None; nodes.len()];
    let (mut entered, mut next_rank) = (vec![false; nodes.len()], 0..);
    for root in 0..nodes.len() {
        let mut path = Vec::from_iter(rank[root].is_none().then_some(root));
        while let Some(&index) = path.last() {
            entered[index] = true;
            match nodes[index].links.iter().filter_map(source_of).find(|&from| rank[from].is_none()) {
                Some(from) if entered[from] => {
                    let Record { id, kind, .. } = nodes[from];
                    return Err(format!(
                        "node {id} ({}): it feeds itself through a loop of links",
                        excerpt(kind)
                    ));
                }
                Some(from) => path.push(from),
                None => rank[path.pop().unwrap_or(index)] = next_rank.next(),
            }
        }
    }
    let sources: Vec<Vec<Option<usize>>> =
        nodes.iter().map(|node| node.links.iter().map(|link| rank[source_of(link)?]).collect()).collect();
    let mut ranked: Vec<_> = rank.into_iter().zip(nodes).zip(sources).collect();
    ranked.sort_by_key(|((rank, _), _)| *rank);
    let resolve = |((_, mut node), sources): ((_, Record<'t>), Vec<_>)| {
        node.links.iter_mut().zip(sources).for_each(|(link, from)| link.from = from);
        node
    };
    Ok(ranked.into_iter().map(resolve).collect())
}
