//! The cells of one line: a header's names, or a point's numbers.

use super::LONGEST_LINE_BYTES;
use super::number::Number;

/// What lies between cells. The first that makes sense of a line is taken.
#[derive(Clone, Copy, PartialEq)]
pub enum Separator {
    Semicolon,
    Bar,
    Tab,
    Comma,
    Space,
}

impl Separator {
    pub const ALL: [Self; 5] = [Self::Semicolon, Self::Bar, Self::Tab, Self::Comma, Self::Space];

    pub fn is(self, letter: char) -> bool {
        match self {
            Self::Semicolon => letter == ';',
            Self::Bar => letter == '|',
            Self::Tab => letter == '\t',
            Self::Comma => letter == ',',
            Self::Space => letter.is_whitespace(),
        }
    }

    /// The cells, without quotes or padding. A run of spaces is one separator; other separators can leave a cell empty.
    fn cells(self, line: &str) -> impl Iterator<Item = &str> {
        let mut is_quoted = false;
        let cells = line.split(move |letter| {
            is_quoted ^= letter == '"';
            !is_quoted && self.is(letter)
        });
        let cells = cells.map(|cell| cell.trim().trim_matches(['"', '\'']).trim());
        cells.filter(move |cell| self != Self::Space || !cell.is_empty())
    }
}

/// A header row that names its columns.
pub struct Header {
    line: String,
    separator: Separator,
    column_count: usize,
    /// The columns of x and z.
    columns: [usize; 2],
}

impl Header {
    /// `None` unless the line names one column x, and one z or, failing that, y.
    pub fn parse(line: &str) -> Result<Option<Self>, String> {
        let separator = Separator::ALL.into_iter().find(|separator| separator.cells(line).count() > 1);
        let Some(separator) = separator else { return Ok(None) };
        let is_unit = |cell: &&str| separator == Separator::Space && cell.starts_with(['(', '[']);
        let columns: Vec<Vec<String>> =
            separator.cells(line).filter(|cell| !is_unit(cell)).map(words).collect();
        let only = |name: &str| {
            let mut named =
                (0..columns.len()).filter(|&column| columns[column].iter().any(|word| word == name));
            named.next().filter(|_| named.next().is_none())
        };
        let Some((x, z)) = only("x").zip(only("z").or(only("y"))).filter(|(x, z)| x != z) else {
            return Ok(None);
        };
        let own_words =
            if separator == Separator::Space { words(line) } else { [&columns[x][..], &columns[z]].concat() };
        if let Some(unit) =
            own_words.iter().find(|word| ["mm", "cm", "km", "ft", "feet"].contains(&word.as_str()))
        {
            return Err(format!("its x and z are in {unit}; give them in metres"));
        }
        if columns
            .iter()
            .filter_map(|words| words.first())
            .any(|name| ["t", "time", "seconds"].contains(&name.as_str()))
        {
            return Err("it has a column of times, which is not read; remove that, and use --time".to_owned());
        }
        Ok(Some(Self { line: line.to_owned(), separator, column_count: columns.len(), columns: [x, z] }))
    }
}

/// The words of a name such as `Pos X (m)`, `pos_x` or `posX`, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        spaced.extend((letter.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// A line's x and z, as far as it can be read without the lines before it.
pub struct Row<'t> {
    pub numbers: [Number<'t>; 2],
    pub separator: Separator,
    /// Whether the whole of it could be one number with a decimal comma.
    pub may_be_one_number: bool,
}

/// A line without the brackets of a tuple, or the mark with which DOS ends a file.
pub fn bare(line: &str) -> &str {
    let line = line.trim_matches(['\u{feff}', '\u{1a}']);
    let bracketed = line.trim().trim_end_matches(',').strip_prefix(['(', '[']);
    bracketed.and_then(|inside| inside.strip_suffix([')', ']'])).unwrap_or(line)
}

fn is_blank(line: &str) -> bool {
    line.chars().all(|letter| ",;|\"`".contains(letter) || letter.is_whitespace())
}

pub fn comment(line: &str) -> Option<&str> {
    // A spreadsheet's `#N/A` is a missing number.
    line.trim_start()
        .strip_prefix('#')
        .filter(|text| text.is_empty() || text.starts_with(char::is_whitespace))
}

impl<'t> Row<'t> {
    /// `None` for a line that holds no point.
    pub fn parse(line: &'t str, header: Option<&Header>) -> Result<Option<Self>, String> {
        if line.len() > LONGEST_LINE_BYTES {
            return Err(format!("it is longer than {LONGEST_LINE_BYTES} bytes"));
        }
        let line = bare(line);
        if is_blank(line) || comment(line).is_some() || header.is_some_and(|header| header.line == line) {
            return Ok(None);
        }
        match header {
            Some(header) if header.column_count > 2 => Self::among_columns(line, header),
            Some(Header { columns: [1, 0], .. }) => {
                Self::pair(line).map(|row| Self { numbers: [row.numbers[1], row.numbers[0]], ..row })
            }
            _ => Self::pair(line),
        }
        .map(Some)
    }

    fn among_columns(line: &'t str, header: &Header) -> Result<Self, String> {
        let Header { separator, column_count, columns, .. } = *header;
        let cells: Vec<&str> = separator.cells(line).collect();
        let is_too_long = cells.iter().skip(column_count).any(|cell| !cell.is_empty());
        // Between spaces, nothing shows which cell is missing.
        let fewest =
            if separator == Separator::Space { column_count } else { 1 + columns[0].max(columns[1]) };
        if is_too_long || cells.len() < fewest {
            return Err(format!("the header has {column_count} columns, but {line:?} has {}", cells.len()));
        }
        let [x, z] =
            columns.map(|column| Number::parse(cells[column]).ok_or_else(|| not_a_number(cells[column])));
        Ok(Self { numbers: [x?, z?], separator, may_be_one_number: false })
    }

    fn pair(line: &'t str) -> Result<Self, String> {
        let mut fault = None;
        // In `1,5;` the comma is a decimal one, and z is missing.
        let is_likely = |separator: &Separator| *separator != Separator::Comma || !line.contains(';');
        for separator in Separator::ALL.into_iter().filter(is_likely) {
            let cells = if separator == Separator::Space {
                line.trim_end().trim_end_matches([';', ','])
            } else {
                line
            };
            let mut cells = separator.cells(cells).skip_while(|cell| cell.is_empty());
            let (Some(x), Some(z)) =
                (cells.next(), cells.find(|cell| separator != Separator::Tab || !cell.is_empty()))
            else {
                continue;
            };
            // In `1,5 200`, the space is not one between thousands.
            let is_spaced = separator == Separator::Comma
                && !line.contains('"')
                && [x, z].iter().any(|cell| cell.trim_end_matches([' ', 'm']).contains(' '));
            match (Number::parse(x), Number::parse(z), cells.any(|cell| !cell.is_empty())) {
                _ if is_spaced || z.is_empty() => {}
                (Some(x), Some(z), false) => {
                    let may_be_one_number =
                        separator == Separator::Comma && Number::parse(line.trim()).is_some();
                    return Ok(Self { numbers: [x, z], separator, may_be_one_number });
                }
                (.., true) if fault.is_none() => fault = Some(too_many(line, separator)),
                (first, ..) if fault.is_none() => {
                    fault = Some(not_a_number(if first.is_some() { z } else { x }))
                }
                _ => {}
            }
        }
        Err(fault.unwrap_or_else(|| format!("expected two numbers, x and z, but one is missing in {line:?}")))
    }
}

pub fn not_a_number(cell: &str) -> String {
    if cell.is_empty() { "its x or z is empty".to_owned() } else { format!("`{cell}` is not a number") }
}

fn too_many(line: &str, separator: Separator) -> String {
    let decimals =
        if separator == Separator::Comma { ", or with decimal commas write `1,5;2,25`" } else { "" };
    format!(
        "expected two numbers, x and z, but {line:?} has more cells; name the columns in a header row{decimals}"
    )
}
