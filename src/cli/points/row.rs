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

/// What the name of a column of times starts with.
const TIMES: [&str; 3] = ["t", "time", "seconds"];
const OTHER_TIME_UNITS: [&str; 11] =
    ["ms", "msec", "milliseconds", "us", "ns", "min", "minutes", "hours", "days", "frames", "ticks"];

/// A header row that names its columns.
pub struct Header<const N: usize> {
    line: String,
    separator: Separator,
    column_count: usize,
    /// The columns that are read.
    coordinates: [usize; N],
    time: Option<usize>,
}

impl<const N: usize> Header<N> {
    /// `None` unless the line has one column for each of `names`. With no z, y serves.
    pub fn parse(line: &str, names: &[&str; N]) -> Result<Option<Self>, String> {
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
        let named = names.map(|name| only(name).or_else(|| only("y").filter(|_| name == "z")));
        let found: Vec<usize> = named.into_iter().flatten().collect();
        let Ok(coordinates) = <[usize; N]>::try_from(found) else { return Ok(None) };
        if (1..N).any(|count| coordinates[..count].contains(&coordinates[count])) {
            return Ok(None);
        }
        // Between spaces, a unit is a cell of its own.
        let unit_of = |own: &[usize], units: &[&'static str]| {
            let own_words = own.iter().flat_map(|&column| columns[column].clone()).collect();
            let own_words = if separator == Separator::Space { words(line) } else { own_words };
            units.iter().copied().find(|unit| !own.is_empty() && own_words.iter().any(|word| word == unit))
        };
        if let Some(unit) = unit_of(&coordinates, &["mm", "cm", "km", "ft", "feet"]) {
            return Err(format!("its {} are in {unit}; give them in metres", listed(names)));
        }
        let is_time = |column: &usize| {
            !coordinates.contains(column)
                && columns[*column].first().is_some_and(|word| TIMES.contains(&word.as_str()))
        };
        let times: Vec<usize> = (0..columns.len()).filter(is_time).collect();
        if let Some(unit) = unit_of(&times, &OTHER_TIME_UNITS) {
            return Err(format!("its times are in {unit}; give them in seconds"));
        }
        if times.len() > 1 {
            return Err("it has more than one column of times".to_owned());
        }
        let (line, time) = (line.to_owned(), times.first().copied());
        Ok(Some(Self { line, separator, column_count: columns.len(), coordinates, time }))
    }
}

/// As in `x, y and z`.
fn listed(names: &[&str]) -> String {
    format!("{} and {}", names[..names.len() - 1].join(", "), names[names.len() - 1])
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

/// A line's numbers, as far as they can be read without the lines before it.
pub struct Row<'t, const N: usize> {
    pub numbers: [Number<'t>; N],
    pub time: Option<Number<'t>>,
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

impl<'t, const N: usize> Row<'t, N> {
    /// `None` for a line that holds no point.
    pub fn parse(
        line: &'t str,
        names: &[&str; N],
        header: Option<&Header<N>>,
    ) -> Result<Option<Self>, String> {
        if line.len() > LONGEST_LINE_BYTES {
            return Err(format!("it is longer than {LONGEST_LINE_BYTES} bytes"));
        }
        let line = bare(line);
        if is_blank(line) || comment(line).is_some() || header.is_some_and(|header| header.line == line) {
            return Ok(None);
        }
        match header {
            Some(header) if header.column_count > N => Self::among_columns(line, header),
            Some(header) => Self::in_order(line, names).and_then(|row| match row.time {
                None => Ok(Self { numbers: header.coordinates.map(|column| row.numbers[column]), ..row }),
                Some(_) => Err(format!("the header has {N} columns, but {line:?} has {}", N + 1)),
            }),
            None => Self::in_order(line, names),
        }
        .map(Some)
    }

    fn among_columns(line: &'t str, header: &Header<N>) -> Result<Self, String> {
        let Header { separator, column_count, coordinates, time, .. } = *header;
        let cells: Vec<&str> = separator.cells(line).collect();
        let is_too_long = cells.iter().skip(column_count).any(|cell| !cell.is_empty());
        // Between spaces, nothing shows which cell is missing.
        let last_read = coordinates.into_iter().chain(time).max().unwrap_or_default();
        let fewest = if separator == Separator::Space { column_count } else { 1 + last_read };
        if is_too_long || cells.len() < fewest {
            return Err(format!("the header has {column_count} columns, but {line:?} has {}", cells.len()));
        }
        let seconds = |column: usize| match cells[column] {
            "" => Err("its time is empty".to_owned()),
            cell => Number::seconds(cell).ok_or_else(|| format!("`{cell}` is not a number of seconds")),
        };
        let numbers = numbers(coordinates.map(|column| cells[column]))?;
        Ok(Self { numbers, time: time.map(seconds).transpose()?, separator, may_be_one_number: false })
    }

    fn in_order(line: &'t str, names: &[&str; N]) -> Result<Self, String> {
        let mut fault = None;
        // In `1,5;` the comma is a decimal one, and z is missing.
        let is_likely = |separator: &Separator| *separator != Separator::Comma || !line.contains(';');
        for separator in Separator::ALL.into_iter().filter(is_likely) {
            let cells = if separator == Separator::Space {
                line.trim_end().trim_end_matches([';', ','])
            } else {
                line
            };
            let cells = separator.cells(cells).skip_while(|cell| cell.is_empty());
            let mut cells = cells.filter(|cell| separator != Separator::Tab || !cell.is_empty()).fuse();
            let texts: [&str; N] = std::array::from_fn(|_| cells.next().unwrap_or_default());
            if texts.iter().any(|text| text.is_empty()) {
                continue;
            }
            let time = cells.next().filter(|cell| !cell.is_empty());
            // In `1,5 200`, the space is not one between thousands.
            let is_spaced = |cell: &&str| cell.trim_end_matches([' ', 'm', 's']).contains(' ');
            if separator == Separator::Comma
                && !line.contains('"')
                && texts.iter().chain(&time).any(is_spaced)
            {
                continue;
            }
            let row = match time.map(Number::seconds) {
                time if matches!(time, Some(None)) || cells.any(|cell| !cell.is_empty()) => {
                    Err(too_many(line, names, separator))
                }
                time => numbers(texts).map(|numbers| {
                    let may_be_one_number =
                        separator == Separator::Comma && Number::parse(line.trim()).is_some();
                    Self { numbers, time: time.flatten(), separator, may_be_one_number }
                }),
            };
            match row {
                Ok(row) => return Ok(row),
                Err(cause) => _ = fault.get_or_insert(cause),
            }
        }
        Err(fault
            .unwrap_or_else(|| format!("expected {}, but a number is missing in {line:?}", listed(names))))
    }
}

fn numbers<const N: usize>(cells: [&str; N]) -> Result<[Number<'_>; N], String> {
    let mut numbers = [Number::default(); N];
    for (number, cell) in numbers.iter_mut().zip(cells) {
        *number = Number::parse(cell).ok_or_else(|| not_a_number(cell))?;
    }
    Ok(numbers)
}

pub fn not_a_number(cell: &str) -> String {
    if cell.is_empty() { "a coordinate is empty".to_owned() } else { format!("`{cell}` is not a number") }
}

fn too_many(line: &str, names: &[&str], separator: Separator) -> String {
    let decimals =
        if separator == Separator::Comma { ", or with decimal commas write `1,5;2,25`" } else { "" };
    format!(
        "expected {} and perhaps a time, but {line:?} has other cells; name the columns in a header row{decimals}",
        names.join(", ")
    )
}
