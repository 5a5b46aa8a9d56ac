//! What a number can be over a rectangle: an interval, and a tangent plane with an error (a Taylor model).
//!
//! The plane's error falls as the square of the rectangle's size where the number is smooth. The interval holds
//! across jumps, and over rectangles with no end.

use glam::DVec2;

use crate::support::portable::{cos, max, min, sin};

/// The least and the greatest.
pub type Range = [f64; 2];

pub const ANY: Range = [f64::NEG_INFINITY, f64::INFINITY];

/// At `e` within -1..1 on each axis, the number is within `error` of `value + slope.dot(e)`, and inside `range`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Form {
    /// At the centre.
    pub value: f64,
    pub slope: DVec2,
    pub error: f64,
    pub range: Range,
}

/// Infinity stands for a number with no bound, so zero times it is zero.
#[inline]
pub fn times(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

#[inline]
pub fn hull(a: Range, b: Range) -> Range {
    [min(a[0], b[0]), max(a[1], b[1])]
}

#[inline]
pub fn sum(a: Range, b: Range) -> Range {
    [a[0] + b[0], a[1] + b[1]]
}

#[inline]
pub fn scaled([low, high]: Range, by: f64) -> Range {
    if by < 0.0 { [high * by, low * by] } else { [times(low, by), times(high, by)] }
}

#[inline]
pub fn product(a: Range, b: Range) -> Range {
    hull(scaled(a, b[0]), scaled(a, b[1]))
}

/// The greatest distance from zero.
#[inline]
pub fn size([low, high]: Range) -> f64 {
    max(-low, high)
}

impl Form {
    /// Each of the two bounds is tightened by the other. NaN counts as no bound.
    #[inline]
    pub fn new(value: f64, slope: DVec2, error: f64, [low, high]: Range) -> Self {
        let range = [max(low, ANY[0]), min(high, ANY[1])];
        let radius = slope.x.abs() + slope.y.abs() + error;
        if (value + radius).is_finite() && error <= max(range[1] - value, value - range[0]) {
            // The value stays inside, whatever rounding did to the range.
            let range =
                [min(max(range[0], value - radius), value), max(min(range[1], value + radius), value)];
            return Self { value, slope, error, range };
        }
        Self::rough(value, range)
    }

    /// With nothing known but the range.
    #[inline]
    pub fn rough(value: f64, [low, high]: Range) -> Self {
        let range = if low <= high && low < ANY[1] && high > ANY[0] { [low, high] } else { ANY };
        let value = (if value.is_finite() { value } else { 0.0 }).clamp(range[0], range[1]);
        Self { value, slope: DVec2::ZERO, error: max(range[1] - value, value - range[0]), range }
    }

    pub fn constant(value: f64) -> Self {
        Self::rough(value, [value; 2])
    }

    #[inline]
    pub fn is_constant(&self) -> bool {
        self.range[0] == self.range[1]
    }

    /// How far it strays from its value at the centre.
    #[inline]
    pub fn spread(&self) -> f64 {
        max(self.range[1] - self.value, self.value - self.range[0])
    }

    /// With the news that it lies in this range too.
    #[inline]
    pub fn within(&self, [low, high]: Range) -> Self {
        Self::new(self.value, self.slope, self.error, [max(self.range[0], low), min(self.range[1], high)])
    }

    #[inline]
    pub fn negated(&self) -> Self {
        Self {
            value: -self.value,
            slope: -self.slope,
            error: self.error,
            range: [-self.range[1], -self.range[0]],
        }
    }

    #[inline]
    pub fn plus(&self, other: &Self) -> Self {
        let range = sum(self.range, other.range);
        Self::new(self.value + other.value, self.slope + other.slope, self.error + other.error, range)
    }

    #[inline]
    pub fn times(&self, other: &Self) -> Self {
        let error = times(self.value.abs(), other.error)
            + times(other.value.abs(), self.error)
            + times(self.spread(), other.spread());
        let slope = self.slope * other.value + other.slope * self.value;
        Self::new(self.value * other.value, slope, error, product(self.range, other.range))
    }

    /// The sine or, given the cosine and the negated sine, the cosine.
    #[inline]
    fn wave(&self, value: f64, derivative: f64) -> Self {
        let error = derivative.abs() * self.error + 0.5 * self.spread() * self.spread();
        Self::new(value, self.slope * derivative, error, [-1.0, 1.0])
    }

    pub fn sin(&self) -> Self {
        self.wave(sin(self.value), cos(self.value))
    }

    pub fn cos(&self) -> Self {
        self.wave(cos(self.value), -sin(self.value))
    }

    /// Through a function that only rises or falls, and only bends one way, so that it is furthest from its tangent
    /// at an end. `derivative` gets the argument and the result.
    #[inline]
    pub fn through(&self, function: impl Fn(f64) -> f64, derivative: impl Fn(f64, f64) -> f64) -> Self {
        let (value, ends) = (function(self.value), self.range.map(&function));
        let derivative = derivative(self.value, value);
        let gap = |end: usize| (ends[end] - value - times(derivative, self.range[end] - self.value)).abs();
        let error = times(derivative.abs(), self.error) + gap(0) + gap(1);
        Self::new(value, self.slope * derivative, error, hull([ends[0]; 2], [ends[1]; 2]))
    }

    pub fn reciprocal(&self) -> Self {
        match self.range {
            [low, _] if low >= 0.0 => self.through(|x| 1.0 / x.abs(), |_, result| -result * result),
            [_, high] if high <= 0.0 => self.negated().reciprocal().negated(),
            _ => Self::rough(1.0 / self.value, ANY),
        }
    }

    pub fn max(&self, other: &Self) -> Self {
        let ([low, high], [other_low, other_high]) = (self.range, other.range);
        if low >= other_high {
            return *self;
        }
        if other_low >= high {
            return *other;
        }
        // The plane of the one that leads at the centre holds, but for as much as the other can get ahead.
        let (leader, follower) = if self.value >= other.value { (self, other) } else { (other, self) };
        let ahead = max(follower.plus(&leader.negated()).range[1], 0.0);
        Self::new(
            leader.value,
            leader.slope,
            leader.error + ahead,
            [max(low, other_low), max(high, other_high)],
        )
    }
}
