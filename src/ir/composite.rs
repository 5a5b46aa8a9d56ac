//! Common functions made from others. They inherit the guards and derivatives of their parts.

use std::f64::consts::FRAC_PI_2;

use super::expr::Expr;

impl Expr<'_> {
    pub fn tan(self) -> Self {
        self.sin() / self.cos()
    }

    /// The argument is first kept within -1..1.
    pub fn asin(self) -> Self {
        let sine = self.clamp(-1.0, 1.0);
        sine.atan2(((1.0 - sine) * (1.0 + sine)).sqrt())
    }

    pub fn acos(self) -> Self {
        FRAC_PI_2 - self.asin()
    }

    pub fn tanh(self) -> Self {
        1.0 - 2.0 / ((self * 2.0).exp() + 1.0)
    }

    /// This direction, bounced off a surface with a unit normal.
    pub fn reflect(self, normal: Self) -> Self {
        self - normal * (2.0 * self.dot(normal))
    }

    /// This unit direction, bent by Snell's law. Zero where all the light is reflected.
    pub fn refract(self, normal: Self, index_ratio: Self) -> Self {
        let cosine = self.dot(normal);
        let square = 1.0 - index_ratio.squared() * (1.0 - cosine.squared());
        square.lt(0.0).select(0.0, self * index_ratio - normal * (index_ratio * cosine + square.sqrt()))
    }

    /// The matrix with these columns, times this vector.
    pub fn transformed_by(self, columns: &[Self]) -> Self {
        let terms = columns.iter().zip(0..).map(|(&column, index)| column * self.at(index));
        terms.reduce(|sum, term| sum + term).unwrap_or(self)
    }
}

impl std::ops::Not for Expr<'_> {
    type Output = Self;

    /// Of a boolean.
    fn not(self) -> Self {
        self.select(false, true)
    }
}
