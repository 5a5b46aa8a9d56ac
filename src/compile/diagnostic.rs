//! What is wrong with a graph, and where.

use std::collections::BTreeSet;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub file: String,
    /// The subgraph of that file which holds the node.
    pub subgraph: Option<String>,
    pub node: Option<String>,
    /// One of the node's inputs.
    pub port: Option<String>,
    pub cause: String,
}

impl Diagnostic {
    pub fn new(file: &str, cause: impl Into<String>) -> Self {
        Self { file: file.to_owned(), subgraph: None, node: None, port: None, cause: cause.into() }
    }

    pub(super) fn at_port(self, port: &str) -> Self {
        Self { port: Some(port.to_owned()), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: ", self.file)?;
        for (what, name) in [("subgraph", &self.subgraph), ("node", &self.node), ("input", &self.port)] {
            name.iter().try_for_each(|name| write!(out, "{what} `{name}`: "))?;
        }
        out.write_str(&self.cause)
    }
}

impl std::error::Error for Diagnostic {}

/// Every error in a graph, one to a line.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Diagnostics {}

/// Gathers errors. A node may be built many times, but each of its errors is listed once.
#[derive(Default)]
pub(super) struct Report(BTreeSet<Diagnostic>);

impl Report {
    pub fn add(&mut self, diagnostic: Diagnostic) {
        self.0.insert(diagnostic);
    }

    /// The error for a name that is not known. Looking for the nearest is slow, so a flood gets none.
    pub fn unknown<'a>(&self, what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
        crate::support::suggest::unknown(what, name, known.into_iter().take_while(|_| self.0.len() < 200))
    }

    pub fn finish(self) -> Diagnostics {
        Diagnostics(self.0.into_iter().collect())
    }
}
