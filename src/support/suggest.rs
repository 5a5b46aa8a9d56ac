//! Messages for names that are not known.

/// "unknown `what` `name`", followed by the nearest of `known` or, if they are few, by all of them.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    // Enough for any real graph, and it keeps a file full of bad wires from taking quadratic time.
    const MOST_COMPARED: usize = 500;
    let known: Vec<&str> = known.into_iter().take(MOST_COMPARED).collect();
    let lower = name.to_lowercase();
    let length = lower.chars().count();
    let nearest = (known.iter())
        .filter(|other| length < 100 && other.chars().count().abs_diff(length) <= 1 + length / 3)
        .map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), *other))
        .min()
        .filter(|(distance, _)| *distance <= 1 + length / 3 && (*distance < length || *distance == 0));
    match (nearest, known.len()) {
        (Some((_, nearest)), _) => format!("unknown {what} `{name}`; did you mean `{nearest}`?"),
        (None, 1..=16) => format!("unknown {what} `{name}`; the choices are `{}`", known.join("`, `")),
        (None, _) => format!("unknown {what} `{name}`"),
    }
}
