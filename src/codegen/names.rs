//! Identifiers from the user's names.

use std::collections::hash_map::Entry;
use std::hash::Hasher;
use std::sync::LazyLock;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};

/// Reserved only by the older naga inside wgpu. It also reserves the names of types.
const OLDER_KEYWORDS: &[&str] = &[
    "CompileShader",
    "ComputeShader",
    "DomainShader",
    "GeometryShader",
    "Hullshader",
    "binding_array",
    "handle",
    "inout",
    "signed",
];

/// What adapters declare.
const ADAPTER_NAMES: &[&str] = &[
    "host",
    "Host",
    "frame",
    "Frame",
    "parameters",
    "Parameters",
    "Vertex",
    "Pixel",
    "PlacedVertex",
    "vertex_main",
    "fragment_main",
    "scene_position",
    "scene_color",
    "scene_normal",
    "scene_reflection",
    "sky_color",
    "sun_visibility",
    "scene_depth_texture",
    "scene_color_texture",
    "scene_normal_texture",
    "reflection_texture",
    "sky_texture",
    "shadow_texture",
    "scene_sampler",
    "shadow_sampler",
    "cycle",
    "cycle2",
    "cycle3",
    "cycle4",
    "tuned_cycle",
    "tuned_cycle2",
    "tuned_cycle3",
    "tuned_cycle4",
    "signed_seconds",
    "exact",
    "exact2",
    "exact3",
    "exact4",
    "i",
    "term",
];

#[inline]
fn hash(name: &str) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(name.as_bytes());
    hasher.finish()
}

static KEYWORDS: LazyLock<FxHashSet<u64>> = LazyLock::new(|| {
    const TYPE_STEMS: [&str; 14] = [
        "array", "atomic", "bitcast", "bool", "f16", "f32", "i32", "i64", "u32", "u64", "mat", "vec", "ptr",
        "sampler",
    ];
    let is_type =
        |name: &&&str| name.starts_with("texture_") || TYPE_STEMS.iter().any(|stem| name.starts_with(stem));
    let types = naga::keywords::wgsl::BUILTIN_IDENTIFIERS.iter().filter(is_type);
    naga::keywords::wgsl::RESERVED.iter().chain(OLDER_KEYWORDS).chain(types).map(|name| hash(name)).collect()
});

static PREDECLARED: LazyLock<FxHashSet<u64>> = LazyLock::new(|| {
    let names = naga::keywords::wgsl::BUILTIN_IDENTIFIERS.iter().chain(ADAPTER_NAMES);
    names.map(|name| hash(name)).chain(KEYWORDS.iter().copied()).collect()
});

/// Letters that every version of Unicode in use allows in an identifier.
fn is_letter(c: char) -> bool {
    let in_range = matches!(c,
        '\u{c0}'..='\u{24f}' | '\u{391}'..='\u{3c9}' | '\u{400}'..='\u{45f}' | '\u{3041}'..='\u{3096}'
        | '\u{30a1}'..='\u{30fa}' | '\u{30fc}' | '\u{4e00}'..='\u{9fa5}' | '\u{ac00}'..='\u{d7a3}');
    c.is_ascii_alphanumeric() || (in_range && c.is_alphabetic())
}

const MOST_BYTES: usize = 64;

/// Most names are fine as they are.
fn is_plain(text: &str) -> bool {
    let is_fine = |pair: &[u8]| pair[1].is_ascii_alphanumeric() || (pair[1] == b'_' && pair[0] != b'_');
    matches!(text.as_bytes(), [b'a'..=b'z', ..])
        && text.len() <= MOST_BYTES
        && !text.ends_with('_')
        && text.as_bytes().windows(2).all(is_fine)
}

/// Appends the letters and digits of any text, with single underscores for what lies between them.
fn push_identifier(out: &mut String, text: &str) {
    let start = out.len();
    for word in text.split(|c| !is_letter(c)).filter(|word| !word.is_empty()) {
        if out.len() > start {
            out.push('_');
        } else if word.as_bytes()[0].is_ascii_digit() {
            out.push('n');
        }
        out.push_str(word);
    }
    if out.len() == start {
        out.push_str("value");
    }
    out.truncate(out.floor_char_boundary(start + MOST_BYTES));
}

/// Any text as an identifier that is valid in WGSL, Rust and JavaScript, keywords aside.
pub fn identifier(text: &str) -> String {
    let mut out = String::new();
    push_identifier(&mut out, text);
    out
}

/// Hands out identifiers that differ from each other and from WGSL's own.
///
/// It remembers hashes, not names: a collision only costs a needless suffix.
pub struct Namer {
    reserved: &'static FxHashSet<u64>,
    /// The suffix to try next, for each name given out.
    taken: FxHashMap<u64, u32>,
}

impl Namer {
    /// For functions, types and variables.
    pub fn for_scope(capacity: usize) -> Self {
        Self { reserved: &PREDECLARED, taken: FxHashMap::with_capacity_and_hasher(capacity, FxBuildHasher) }
    }

    /// For the members of one struct, which only keywords can clash with.
    pub fn for_members(capacity: usize) -> Self {
        Self { reserved: &KEYWORDS, ..Self::for_scope(capacity) }
    }

    /// Keeps a name from being handed out.
    pub fn reserve(&mut self, name: &str) {
        self.taken.entry(hash(name)).or_insert(2);
    }

    pub fn name(&mut self, text: &str) -> String {
        let mut out = String::with_capacity(text.len());
        self.push(&mut out, text, None);
        out
    }

    /// Appends a new identifier that also differs from those of the enclosing scope.
    pub(super) fn push(&mut self, out: &mut String, text: &str, outer: Option<&Self>) {
        let start = out.len();
        // Reading what has just been written stalls the processor, so a plain name is hashed where it lies.
        let stem = if is_plain(text) {
            out.push_str(text);
            hash(text)
        } else {
            push_identifier(out, text);
            hash(&out[start..])
        };
        if self.take(stem, outer) {
            return;
        }
        let stem_end = out.len();
        for suffix in self.taken.get(&stem).copied().unwrap_or(2).. {
            out.truncate(stem_end);
            out.push('_');
            out.push_str(itoa::Buffer::new().format(suffix));
            if self.take(hash(&out[start..]), outer) {
                self.taken.insert(stem, suffix + 1);
                return;
            }
        }
    }

    /// False if the name is not free.
    #[inline(always)]
    fn take(&mut self, name: u64, outer: Option<&Self>) -> bool {
        if self.reserved.contains(&name) || outer.is_some_and(|outer| outer.taken.contains_key(&name)) {
            return false;
        }
        let Entry::Vacant(place) = self.taken.entry(name) else { return false };
        place.insert(2);
        true
    }
}
