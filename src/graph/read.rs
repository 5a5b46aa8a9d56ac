//! JSON to document. A file is refused only where opening it would lose something, as with a
//! duplicate id. Every other mistake is kept for the compiler to report.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::path::Path;
use std::{fmt, io};

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value as Json;
use serde_path_to_error::Segment;

use super::document::{Document, Graph, Input, Node, Numbers};
use crate::files::{self, FileError};
use crate::support::suggest;

/// The `format` that this version reads and writes.
pub const FORMAT: u32 = 1;
pub const MAX_FILE_MIB: u64 = 64;
/// In one graph, and also once its subgraphs are expanded.
pub const MAX_NODES: usize = 200_000;
/// An object of a few bytes takes hundreds in memory, so the size of a file alone does not bound that.
const MAX_CONTAINERS: usize = 10 * MAX_NODES;

impl Document {
    /// Reads a graph file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::from_file(path.as_ref(), files::read(path.as_ref(), MAX_FILE_MIB))
    }

    /// The graph in what was read from `path`.
    pub(crate) fn from_file(path: &Path, bytes: io::Result<Vec<u8>>) -> Result<Self, FileError> {
        let text = bytes.and_then(files::decode).map_err(|error| FileError::new(path, error))?;
        let document = Self::parse(&text, &path.display().to_string())?;
        Ok(Self { folder: path.parent().unwrap_or(path).to_owned(), ..document })
    }

    /// Reads a graph from its text. `name` is what messages call it.
    pub fn parse(text: &str, name: &str) -> Result<Self, FileError> {
        let text = text.trim_start_matches('\u{feff}');
        let Object(document) = check_outline(text)
            .and_then(|()| serde_json::from_str(text).map_err(|error| describe_fault(text, &error)))
            .map_err(|cause| FileError::new(name, cause))?;
        Ok(Self { name: name.to_owned(), ..document })
    }
}

/// What is checked before anything is built: the size, and the format, without which the rest may make no sense.
fn check_outline(text: &str) -> Result<(), String> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: Option<f64>,
    }
    if text.bytes().filter(|byte| matches!(byte, b'{' | b'[')).count() > MAX_CONTAINERS {
        return Err(format!("it has more objects and arrays than the limit of {MAX_CONTAINERS}"));
    }
    match serde_json::from_str(text).map(|header: Header| header.format) {
        Ok(Some(format)) if format > f64::from(FORMAT) => Err(format!(
            "its format is {format}, newer than the {FORMAT} that this version reads; update Tideforge"
        )),
        Ok(format) if format != Some(FORMAT.into()) => Err(format!("a graph needs `\"format\": {FORMAT}`")),
        // Reading it in full meets any fault again, and can say in which node it lies.
        _ => Ok(()),
    }
}

fn describe_fault(text: &str, error: &serde_json::Error) -> String {
    if text.contains("/*SF_DATA") {
        return "this is a Shader Forge file; convert it with `tideforge import`".into();
    }
    // Following the path is slow, so only a file with a fault is read again for it.
    let again = serde_path_to_error::deserialize::<_, Object<Document>>(
        &mut serde_json::Deserializer::from_str(text),
    );
    let steps = again.as_ref().err().into_iter().flat_map(|again| again.path());
    let path: Vec<String> =
        steps.filter(|step| !matches!(step, Segment::Unknown)).map(Segment::to_string).collect();
    let cause = place(&path) + &reworded(error, path.is_empty());
    match cause.contains("invalid escape") {
        true => format!("{cause}; {}", files::BACKSLASH_HINT),
        false => cause + not_json(text, error).unwrap_or_default(),
    }
}

/// A path into the file, as the start of a message.
fn place(path: &[String]) -> String {
    const MOST_KEYS: usize = 5;
    let is_list = |key: &str| ["subgraphs", "nodes", "inputs", "settings"].contains(&key);
    match path {
        [] => String::new(),
        [list] if is_list(list) => String::new(),
        [list, name, rest @ ..] if is_list(list) => {
            format!("{} `{name}`: {}", list.trim_end_matches('s'), place(rest))
        }
        keys => format!("key `{}`: ", keys[..keys.len().min(MOST_KEYS)].join(".").replace(".[", "[")),
    }
}

/// Names what other languages allow and JSON does not, if that is where reading stopped.
fn not_json(text: &str, error: &serde_json::Error) -> Option<&'static str> {
    let line = text.lines().nth(error.line().checked_sub(1)?)?;
    let rest = line.get(error.column().checked_sub(1)?..)?;
    let hints: [(&[&str], &str); 4] = [
        (&["//", "/*", "#"], "; JSON has no comments, but a node has a `comment`"),
        (&["NaN", "Inf"], "; a number must be finite"),
        (&["'", "“", "„"], "; JSON takes only straight double quotes"),
        (&["```"], "; remove the Markdown round the JSON"),
    ];
    hints.iter().find(|(starts, _)| starts.iter().any(|start| rest.starts_with(start))).map(|(_, hint)| *hint)
}

/// Something read from a JSON object, one key at a time.
trait Fields: Default {
    const EXPECTED: &str;
    /// What a key is called in messages.
    const KEY: &str = "key";
    fn read<'de, A: MapAccess<'de>>(&mut self, key: String, map: &mut A) -> Result<(), A::Error>;
}

/// Reads [`Fields`], and refuses a key that comes twice.
struct Object<T>(T);

impl<'de, T: Fields> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ObjectVisitor(PhantomData)).map(Object)
    }
}

struct ObjectVisitor<T>(PhantomData<T>);

impl<'de, T: Fields> Visitor<'de> for ObjectVisitor<T> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(T::EXPECTED)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<T, A::Error> {
        let mut fields = T::default();
        let mut seen = std::collections::BTreeSet::new();
        while let Some(key) = map.next_key::<String>()? {
            if !seen.insert(key.clone()) {
                return Err(de::Error::custom(format!("duplicate {} `{key}`", T::KEY)));
            }
            fields.read(key, &mut map)?;
        }
        Ok(fields)
    }
}

/// One of serde's own messages, with the nearest name for an unknown one, and none of Rust's types.
fn reworded(error: &serde_json::Error, is_outermost: bool) -> String {
    let message = error.to_string();
    let (cause, place) = message.split_at(message.rfind(" at line ").unwrap_or(message.len()));
    for (start, what) in [("unknown field `", "key"), ("unknown variant `", "choice")] {
        if let Some((name, known)) =
            cause.strip_prefix(start).and_then(|rest| rest.rsplit_once("`, expected "))
        {
            return suggest::unknown(what, name, known.split('`').skip(1).step_by(2)) + place;
        }
    }
    let words = [
        ("f32", "a number"),
        ("f64", "a number"),
        ("a sequence of 2 f32 values", "2 numbers"),
        ("a sequence of 3 f32 values", "3 numbers"),
    ];
    match cause.rsplit_once(", expected ") {
        Some((found, wanted)) => {
            let wanted = if wanted.starts_with("struct ") { "an object" } else { wanted };
            let wanted = words.iter().find(|(rust, _)| *rust == wanted).map_or(wanted, |(_, plain)| plain);
            format!("{found}, expected {wanted}{place}")
        }
        // Inside a file, this is said of an array that goes on past its length.
        None if cause == "trailing characters" && !is_outermost => format!("too many numbers{place}"),
        None => message,
    }
}

fn object<'de, T: Fields, A: MapAccess<'de>>(map: &mut A) -> Result<T, A::Error> {
    map.next_value().map(|Object(fields)| fields)
}

impl Document {
    pub(crate) const KEYS: [&str; 8] =
        ["format", "title", "description", "size_m", "scene", "nodes", "frames", "subgraphs"];
}

impl Fields for Document {
    const EXPECTED: &str = "a graph: an object with `format` and `nodes`";
    fn read<'de, A: MapAccess<'de>>(&mut self, key: String, map: &mut A) -> Result<(), A::Error> {
        match key.as_str() {
            "format" => drop(map.next_value::<f64>()?),
            "title" => self.title = map.next_value()?,
            "description" => self.description = map.next_value()?,
            "size_m" => self.size_m = map.next_value()?,
            "scene" => self.scene = map.next_value()?,
            "subgraphs" => self.subgraphs = object(map)?,
            "nodes" | "frames" => self.graph.read(key, map)?,
            _ => drop(self.unknown.insert(key, map.next_value()?)),
        }
        Ok(())
    }
}

impl Fields for Graph {
    const EXPECTED: &str = "an object with `nodes`";
    fn read<'de, A: MapAccess<'de>>(&mut self, key: String, map: &mut A) -> Result<(), A::Error> {
        match key.as_str() {
            "nodes" => self.nodes = object(map)?,
            "frames" => self.frames = map.next_value()?,
            _ => return Err(de::Error::custom(suggest::unknown("key", &key, ["nodes", "frames"]))),
        }
        Ok(())
    }
}

impl Fields for BTreeMap<String, Graph> {
    const EXPECTED: &str = "subgraphs: an object with a key for each name";
    const KEY: &str = "subgraph";
    fn read<'de, A: MapAccess<'de>>(&mut self, name: String, map: &mut A) -> Result<(), A::Error> {
        self.insert(name, object(map)?);
        Ok(())
    }
}

impl Fields for BTreeMap<String, Node> {
    const EXPECTED: &str = "nodes: an object with a key for each id";
    const KEY: &str = "node id";
    fn read<'de, A: MapAccess<'de>>(&mut self, id: String, map: &mut A) -> Result<(), A::Error> {
        if self.len() == MAX_NODES {
            return Err(de::Error::custom(format!("more nodes than the limit of {MAX_NODES}")));
        }
        self.insert(id, object(map)?);
        Ok(())
    }
}

impl Node {
    pub(crate) const KEYS: [&str; 5] = ["type", "inputs", "settings", "at", "comment"];
}

impl Fields for Node {
    const EXPECTED: &str = "an object with a `type`";
    fn read<'de, A: MapAccess<'de>>(&mut self, key: String, map: &mut A) -> Result<(), A::Error> {
        match key.as_str() {
            "type" => self.kind = map.next_value()?,
            "inputs" => self.inputs = object(map)?,
            "settings" => self.settings = object(map)?,
            "at" => self.at = map.next_value()?,
            "comment" => self.comment = map.next_value()?,
            _ => drop(self.unknown.insert(key, map.next_value()?)),
        }
        Ok(())
    }
}

impl Fields for BTreeMap<String, Json> {
    const EXPECTED: &str = "settings: an object with a key for each name";
    const KEY: &str = "setting";
    fn read<'de, A: MapAccess<'de>>(&mut self, name: String, map: &mut A) -> Result<(), A::Error> {
        self.insert(name, map.next_value()?);
        Ok(())
    }
}

impl Fields for BTreeMap<String, Input> {
    const EXPECTED: &str = "inputs: an object with a key for each port";
    const KEY: &str = "input";
    fn read<'de, A: MapAccess<'de>>(&mut self, port: String, map: &mut A) -> Result<(), A::Error> {
        self.insert(port, map.next_value::<Json>()?.into());
        Ok(())
    }
}

impl From<Json> for Input {
    fn from(json: Json) -> Self {
        let numbers: Option<Vec<f64>> = match &json {
            Json::String(wire) => return Self::Wire(wire.as_str().into()),
            Json::Array(items) => items.iter().map(Json::as_f64).collect(),
            single => single.as_f64().map(|number| vec![number]),
        };
        numbers.and_then(|numbers| Numbers::new(&numbers)).map_or(Self::Invalid(json), Self::Numbers)
    }
}
