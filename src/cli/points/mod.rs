//! Reading lines of coordinates, with or without a time, as people, scripts and spreadsheets write them.

mod number;
mod row;

use glam::DVec2;
use rayon::prelude::*;
use tideforge::surface::origin_near;

use number::{DecimalMark, Number};
use row::{Header, Row, Separator, bare, comment, not_a_number, words};

pub const LONGEST_LINE_BYTES: usize = 4096;
const LINES_A_TASK: usize = 1024;

/// Reads the lines of one text, in as many rounds as it arrives in.
pub struct Reader<const N: usize> {
    /// Of the coordinates, such as x and z.
    names: [&'static str; N],
    /// For a line with no time.
    seconds: f64,
    lines_read: usize,
    header: Option<Header<N>>,
    has_points: bool,
    /// Why a line of text above the points is an error, unless a header follows and shows it to be a title.
    doubt: Option<Doubt>,
    /// By `DecimalMark`: whether a number has shown it beyond doubt.
    has_mark: [bool; 2],
    /// By `DecimalMark`: the first number that was taken to have it.
    assumed: [Option<String>; 2],
}

struct Doubt {
    fault: String,
    /// Whether the lines could be a title and a header, though they name no x and z.
    is_words_only: bool,
}

/// Points with the numbers of their lines, and what stopped the reading after them.
#[derive(Default)]
pub struct Points<const N: usize> {
    /// Each x and z is given from its own origin, which is zero unless it lies far out.
    pub numbers: Vec<[f32; N]>,
    pub origins: Vec<DVec2>,
    pub seconds: Vec<f64>,
    pub lines: Vec<usize>,
    pub fault: Option<String>,
}

impl<const N: usize> Reader<N> {
    pub fn new(names: [&'static str; N], seconds: f64) -> Self {
        let (header, doubt, has_mark, assumed) = Default::default();
        Self { names, seconds, lines_read: 0, header, has_points: false, doubt, has_mark, assumed }
    }

    pub fn read(&mut self, lines: &[&str], is_last: bool) -> Points<N> {
        let mut points = Points::default();
        points.fault = self.read_into(lines, &mut points).err();
        points.fault = points.fault.or_else(|| Some(self.doubt.take_if(|_| is_last)?.fault));
        points
    }

    fn read_into(&mut self, mut lines: &[&str], points: &mut Points<N>) -> Result<(), String> {
        while let [line, rest @ ..] = lines
            && !self.has_points
            && self.take_heading(line)?
        {
            (lines, self.lines_read) = (rest, self.lines_read + 1);
        }
        let rows = lines
            .par_iter()
            .with_min_len(LINES_A_TASK)
            .map(|line| Row::parse(line, &self.names, self.header.as_ref()));
        for row in rows.collect::<Vec<_>>() {
            let point = row.and_then(|row| row.map(|row| self.point(&row)).transpose());
            let point = point.map_err(|cause| self.on_next_line(cause))?;
            self.lines_read += 1;
            if let Some((numbers, origin, seconds)) = point {
                points.origins.push(origin);
                points.numbers.push(numbers);
                points.seconds.push(seconds);
                points.lines.push(self.lines_read);
            }
        }
        Ok(())
    }

    fn on_next_line(&self, cause: String) -> String {
        format!("line {}: {cause}", self.lines_read + 1)
    }

    /// Takes in a line above the points. False if it is the first of those instead.
    fn take_heading(&mut self, line: &str) -> Result<bool, String> {
        let row = Row::parse(line, &self.names, self.header.as_ref());
        if matches!(row, Ok(Some(_))) || line.len() > LONGEST_LINE_BYTES {
            self.has_points = true;
            return self
                .doubt
                .take()
                .filter(|doubt| !doubt.is_words_only)
                .map_or(Ok(false), |doubt| Err(doubt.fault));
        }
        // numpy writes its header as a comment. One of more words is prose.
        let heading =
            comment(line).map_or(Some(bare(line)), |text| (words(text).len() <= 2 * N).then_some(text));
        let cells = || {
            heading
                .into_iter()
                .flat_map(|text| text.split(|letter| Separator::ALL.iter().any(|own| own.is(letter))))
        };
        let is_words_only = cells().map(|cell| cell.trim_matches('"')).all(is_word);
        let header =
            heading.filter(|_| is_words_only).map(|line| Header::parse(line, &self.names)).transpose();
        match (header.map_err(|cause| self.on_next_line(cause))?.flatten(), row) {
            (Some(header), _) => (self.header, self.doubt) = (Some(header), None),
            (None, Err(cause)) if !is_words_only && !line.contains(char::is_alphabetic) => {
                return Err(self.on_next_line(cause));
            }
            (None, Err(cause))
                if self.doubt.as_ref().is_none_or(|doubt| doubt.is_words_only && !is_words_only) =>
            {
                self.doubt = Some(Doubt { fault: self.on_next_line(cause), is_words_only });
            }
            _ => {}
        }
        Ok(true)
    }

    /// Settles what is ambiguous in a row by the numbers up to it, so that no answer waits for a later line.
    fn point(&mut self, row: &Row<N>) -> Result<([f32; N], DVec2, f64), String> {
        use DecimalMark::{Comma, Point};

        let numbers = || row.numbers.iter().chain(&row.time);
        for mark in numbers().filter(|number| !number.is_ambiguous).filter_map(|number| number.mark) {
            self.has_mark[mark as usize] = true;
        }
        for &Number { text, mark, .. } in numbers().filter(|number| number.is_ambiguous) {
            // A spreadsheet writes semicolons because its comma is taken.
            if mark == Some(Comma) && !self.has_mark[Comma as usize] && row.separator != Separator::Semicolon
            {
                return Err(ambiguous(text));
            }
            self.assumed[mark.unwrap_or(Point) as usize].get_or_insert_with(|| text.to_owned());
        }
        for (own, other) in [(Point, Comma), (Comma, Point)] {
            if let Some(text) = self.assumed[own as usize].as_ref().filter(|_| self.has_mark[other as usize])
            {
                return Err(ambiguous(text));
            }
        }
        let [x, z] = [row.numbers[0], row.numbers[1]];
        if row.may_be_one_number && self.has_mark[Comma as usize] {
            return Err(format!(
                "`{},{}` is one number where commas mark decimals; z is missing",
                x.text, z.text
            ));
        }
        let mut narrowed = [0.0; N];
        for (narrowed, number) in narrowed.iter_mut().zip(&row.numbers) {
            *narrowed = narrow(number.value, number.text)?;
        }
        let [x, z] = ["x", "z"].map(|axis| self.names.iter().position(|name| *name == axis).unwrap_or(0));
        let xz = DVec2::new(row.numbers[x].value, row.numbers[z].value);
        let origin = origin_near(xz);
        [narrowed[x], narrowed[z]] = (xz - origin).as_vec2().to_array();
        match row.time {
            Some(time) if !time.value.is_finite() => Err(not_a_number(time.text)),
            time => Ok((narrowed, origin, time.map_or(self.seconds, |time| time.value))),
        }
    }
}

/// Not a number, nor a mistyped or missing one.
fn is_word(cell: &str) -> bool {
    let unsigned = cell.trim_start_matches(['-', '+', '.']);
    let is_missing = ["na", "n/a", "#n/a", "null", "none"].contains(&&*cell.to_lowercase())
        || cell.starts_with('#') && cell.ends_with(['!', '?']);
    Number::parse(cell).is_none()
        && !is_missing
        && !unsigned.starts_with(|first: char| first.is_ascii_digit())
}

fn ambiguous(number: &str) -> String {
    format!(
        "the mark in `{number}` could part thousands or decimals; use one decimal mark, and nothing between thousands"
    )
}

/// A finite `f32`. `text` is how it was written.
pub fn narrow(number: f64, text: &str) -> Result<f32, String> {
    match number as f32 {
        narrow if narrow.is_finite() => Ok(narrow),
        _ if number.is_nan() => Err(not_a_number(text)),
        _ => Err(format!("`{text}` is beyond the range of an f32")),
    }
}
