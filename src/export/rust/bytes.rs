//! Data in Rust source.

const BYTES_A_LINE: usize = 32;

/// A literal, which the compiler reads far faster than an array.
pub fn byte_string(bytes: impl IntoIterator<Item = u8>) -> String {
    let mut text = String::from("b\"");
    for (index, byte) in bytes.into_iter().enumerate() {
        text.push_str(if index % BYTES_A_LINE == 0 { "\\\n        " } else { "" });
        match byte {
            // A line that goes on from the last would lose it.
            b' ' => text.push_str("\\x20"),
            0 => text.push_str("\\0"),
            byte => text.extend(byte.escape_ascii().map(char::from)),
        }
    }
    text + "\""
}
