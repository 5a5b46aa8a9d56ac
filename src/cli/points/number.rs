//! A number with a decimal point or comma, and perhaps with its thousands apart.

#[derive(Clone, Copy, PartialEq)]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Default)]
pub struct Number<'t> {
    pub text: &'t str,
    pub value: f64,
    /// The convention that it is written in, if it shows one.
    pub mark: Option<DecimalMark>,
    /// Whether that mark could as well be parting thousands, as in `1,234`.
    pub is_ambiguous: bool,
}

/// The digits of a whole number that is written in threes, as `12,345` or `12 345`.
fn ungrouped(text: &str) -> Option<String> {
    let separator = text.chars().find(|&letter| ",.'’".contains(letter) || letter.is_whitespace())?;
    let groups: Vec<&str> = text.split(separator).collect();
    let first = groups[0].trim_start_matches(['-', '+']);
    let are_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let starts_well = (1..=3).contains(&first.len()) && are_digits(first) && !first.starts_with('0');
    (starts_well && groups[1..].iter().all(|group| group.len() == 3 && are_digits(group)))
        .then(|| groups.concat())
}

impl<'t> Number<'t> {
    /// Metres, with or without their `m`.
    pub fn parse(text: &'t str) -> Option<Self> {
        Self::in_unit(text, 'm')
    }

    pub fn seconds(text: &'t str) -> Option<Self> {
        Self::in_unit(text, 's')
    }

    fn in_unit(text: &'t str, unit: char) -> Option<Self> {
        let digits = text.strip_suffix(unit).map_or(text, str::trim_end);
        let with_hyphen = (!digits.is_ascii()).then(|| digits.replace(['−', '–'], "-"));
        let digits = with_hyphen.as_deref().unwrap_or(digits);
        let number = |value: f64, mark, is_ambiguous| Self { text, value, mark, is_ambiguous };
        let Some((whole, fraction)) = digits.rsplit_once(['.', ',']) else {
            return Some(number(
                digits.parse().ok().or_else(|| ungrouped(digits)?.parse().ok())?,
                None,
                false,
            ));
        };
        let (mark, other_mark) = match digits.as_bytes()[whole.len()] {
            b'.' => (DecimalMark::Point, DecimalMark::Comma),
            _ => (DecimalMark::Comma, DecimalMark::Point),
        };
        let as_whole = (fraction.len() == 3).then(|| ungrouped(digits)).flatten();
        match (digits.parse(), as_whole) {
            (Ok(value), as_whole) => Some(number(value, Some(mark), as_whole.is_some())),
            (Err(_), Some(all)) if whole.contains(['.', ',']) => {
                Some(number(all.parse().ok()?, Some(other_mark), false))
            }
            (Err(_), as_whole) => {
                // One mark cannot part both the thousands and the decimals.
                let grouped = ungrouped(whole).filter(|_| !whole.contains(&digits[whole.len()..][..1]));
                let value = format!("{}.{fraction}", grouped.as_deref().unwrap_or(whole)).parse().ok()?;
                Some(number(value, Some(mark), as_whole.is_some()))
            }
        }
    }
}
