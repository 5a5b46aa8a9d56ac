//! Identifiers from the user's names.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::dialect::Dialect;
use super::tree::Name;

/// Letters that every version of Unicode in use allows in an identifier.
fn is_letter(c: char) -> bool {
    let in_range = matches!(c,
        '\u{c0}'..='\u{24f}' | '\u{391}'..='\u{3c9}' | '\u{400}'..='\u{45f}' | '\u{3041}'..='\u{3096}'
        | '\u{30a1}'..='\u{30fa}' | '\u{30fc}' | '\u{4e00}'..='\u{9fa5}' | '\u{ac00}'..='\u{d7a3}');
    c.is_ascii_alphanumeric() || (in_range && c.is_alphabetic())
}

const MOST_BYTES: usize = 64;

/// The letters and digits of any text, with single underscores for what lies between them. It is valid in every
/// dialect, keywords aside.
pub fn identifier(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for word in text.split(|c| !is_letter(c)).filter(|word| !word.is_empty()) {
        if !out.is_empty() {
            out.push('_');
        } else if word.as_bytes()[0].is_ascii_digit() {
            out.push('n');
        }
        out.push_str(word);
    }
    out.truncate(out.floor_char_boundary(MOST_BYTES));
    if out.is_empty() { "value".to_owned() } else { out }
}

/// Most names are identifiers already.
fn as_identifier(text: &str) -> Cow<'_, str> {
    let mut last = b'_';
    let is_plain = text.bytes().all(|byte| {
        let before = std::mem::replace(&mut last, byte);
        byte.is_ascii_alphanumeric() || (byte == b'_' && before != b'_')
    });
    let is_kept =
        is_plain && last != b'_' && text.len() <= MOST_BYTES && !text.as_bytes()[0].is_ascii_digit();
    if is_kept { text.into() } else { identifier(text).into() }
}

/// Hands out identifiers that differ from each other and from a language's own.
pub struct Namer<'a> {
    pub dialect: &'a Dialect,
    /// Only keywords can clash with the members of a struct.
    is_for_members: bool,
    outer: Option<&'a Self>,
    /// Whether the host declares a name.
    is_declared: fn(&str) -> bool,
    taken: FxHashSet<Name>,
    /// The same, in order.
    history: Vec<Name>,
    /// The last number that each stem was given.
    numbers: FxHashMap<String, u32>,
}

impl<'a> Namer<'a> {
    /// For functions, types and variables.
    pub fn for_scope(dialect: &'a Dialect) -> Self {
        let (taken, history, numbers) = Default::default();
        Self { dialect, is_for_members: false, outer: None, is_declared: |_| false, taken, history, numbers }
    }

    pub fn for_members(dialect: &'a Dialect) -> Self {
        Self { is_for_members: true, ..Self::for_scope(dialect) }
    }

    /// For a module that a host declares names round.
    pub fn inside(self, is_declared: fn(&str) -> bool) -> Self {
        Self { is_declared, ..self }
    }

    /// For a scope inside this one, whose names it must not hide.
    pub fn inner(&'a self) -> Self {
        Self { outer: Some(self), ..Self::for_scope(self.dialect) }
    }

    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.into());
    }

    pub fn is_taken(&self, name: &str) -> bool {
        let is_its_own = || {
            (self.is_declared)(name)
                || (self.dialect.is_keyword)(name)
                || (!self.is_for_members && (self.dialect.is_predeclared)(name))
        };
        self.taken.contains(name) || self.outer.map_or_else(is_its_own, |outer| outer.is_taken(name))
    }

    pub fn name(&mut self, text: &str) -> Name {
        self.first_free([text])
    }

    /// In upper camel case.
    pub fn type_name(&mut self, text: &str) -> Name {
        let capitalised = |word: &str| {
            let mut letters = word.chars();
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
        };
        self.name(&text.split('_').map(capitalised).collect::<String>())
    }

    /// The first of some names that is free, or else the first of all with a number.
    pub fn first_free(&mut self, texts: impl IntoIterator<Item: AsRef<str>>) -> Name {
        let mut first = None;
        for text in texts {
            let text = as_identifier(text.as_ref());
            if !self.is_taken(&text) {
                return self.take(&text);
            }
            first.get_or_insert_with(|| text.into_owned());
        }
        let stem = first.unwrap_or_default();
        let mut number = self.numbers.get(&stem).copied().unwrap_or(1);
        loop {
            number += 1;
            let name = format!("{stem}_{number}");
            if !self.is_taken(&name) {
                self.numbers.insert(stem, number);
                return self.take(&name);
            }
        }
    }

    fn take(&mut self, name: &str) -> Name {
        let name = Name::from(name);
        self.taken.insert(name.clone());
        self.history.push(name.clone());
        name
    }

    pub fn mark(&self) -> usize {
        self.history.len()
    }

    /// Frees the names that were handed out after a [`Self::mark`].
    pub fn forget_since(&mut self, mark: usize) {
        for name in self.history.drain(mark..) {
            self.taken.remove(&name);
        }
    }
}
