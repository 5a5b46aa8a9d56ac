//! Bounds that intervals miss, since they forget that two operands come from one number. Each is found by the shape
//! of the arithmetic, so it holds whoever wrote that.

use super::shipped::{MOST_COEFFICIENTS, Op};
use super::steps::Steps;
use crate::ir::{Math, Scalar, StepOp, Tape};

/// Larger coefficients cancel, and lose their digits.
const LARGEST_COEFFICIENT: f64 = 1e4;

/// A step of a tape as a polynomial in another, from the constant up.
#[derive(Clone, Copy)]
struct Polynomial {
    /// `None` for a number.
    variable: Option<u32>,
    coefficients: [f64; MOST_COEFFICIENTS],
}

impl Polynomial {
    fn term(variable: Option<u32>, coefficient: f64) -> Self {
        let power = usize::from(variable.is_some());
        Self { variable, coefficients: std::array::from_fn(|i| if i == power { coefficient } else { 0.0 }) }
    }

    fn combined(self, math: Math, other: Self) -> Option<Self> {
        let variable = self.variable.or(other.variable);
        let (a, b, mut all) = (self.coefficients, other.coefficients, [0.0; 2 * MOST_COEFFICIENTS]);
        for power in 0..MOST_COEFFICIENTS {
            match math {
                Math::Add => all[power] = a[power] + b[power],
                Math::Subtract => all[power] = a[power] - b[power],
                Math::Multiply => (0..MOST_COEFFICIENTS).for_each(|i| all[power + i] += a[power] * b[i]),
                _ => return None,
            }
        }
        let (&coefficients, beyond) = all.split_first_chunk()?;
        let fits =
            beyond.iter().all(|&c| c == 0.0) && coefficients.iter().all(|c| c.abs() < LARGEST_COEFFICIENT);
        (fits && other.variable.is_none_or(|own| Some(own) == variable))
            .then_some(Self { variable, coefficients })
    }
}

/// Follows a tape as it is lowered.
pub struct Lemmas<'a> {
    tape: &'a Tape,
    /// For each step of the tape so far, the formula's.
    pub lowered: Vec<u32>,
    polynomials: Vec<Polynomial>,
    /// Whether each is more than a part of a longer polynomial.
    is_read: Vec<bool>,
}

impl<'a> Lemmas<'a> {
    pub fn new(tape: &'a Tape) -> Self {
        let mut lemmas = Self {
            tape,
            lowered: Vec::new(),
            polynomials: Vec::new(),
            is_read: vec![false; tape.steps.len()],
        };
        for (index, step) in (0..).zip(&tape.steps) {
            let polynomial = lemmas.polynomial(index);
            step.operands
                .iter()
                .for_each(|&operand| lemmas.is_read[operand as usize] |= polynomial.is_none());
            lemmas.polynomials.push(polynomial.unwrap_or(Polynomial::term(Some(index), 1.0)));
        }
        tape.outputs.iter().for_each(|&output| lemmas.is_read[output as usize] = true);
        lemmas
    }

    /// Takes what the tape's next step has become, and adds what else is known of it.
    pub fn follow(&mut self, plain: u32, steps: &mut Steps) {
        let index = self.lowered.len() as u32;
        let step = (self.cut(index, plain, steps))
            .or_else(|| self.modulo(index, plain, steps))
            .or_else(|| self.unit(index).then(|| steps.between(plain, [-1.0, 1.0])))
            .or_else(|| self.blend(index, steps).map(|range| steps.push(Op::Within, &[plain, range])))
            .filter(|_| steps.is_open(plain))
            .unwrap_or(plain);
        let Polynomial { variable, coefficients } = self.polynomials[index as usize];
        // A single power is as tight as it can be already.
        let is_curve = coefficients[2..].iter().any(|&c| c != 0.0)
            && coefficients[1..].iter().filter(|&&c| c != 0.0).count() > 1;
        self.lowered.push(
            match variable.filter(|_| is_curve && self.is_read[index as usize] && steps.is_open(plain)) {
                Some(variable) => {
                    let range =
                        steps.push(Op::Polynomial(steps.numbers.len() as u32), &[self.lowered(variable)]);
                    steps.numbers.extend(coefficients);
                    steps.push(Op::Within, &[step, range])
                }
                None => step,
            },
        );
    }

    fn lowered(&self, step: u32) -> u32 {
        self.lowered[step as usize]
    }

    /// The step that one only rounds, or else itself.
    fn plain(&self, step: u32) -> u32 {
        let own = &self.tape.steps[step as usize];
        if own.op == StepOp::Math(Math::Narrow) { own.operands[0] } else { step }
    }

    /// The operands of a step that does this on floats or booleans.
    fn is<const N: usize>(&self, step: u32, math: Math) -> Option<[u32; N]> {
        let step = &self.tape.steps[step as usize];
        let does = matches!(step.op, StepOp::Math(own) | StepOp::Exact(own) if own == math);
        let operands: [u32; N] = step.operands[..].try_into().ok()?;
        (does && step.scalar != Scalar::Uint).then(|| operands.map(|operand| self.plain(operand)))
    }

    fn number(&self, step: u32) -> Option<f64> {
        if let StepOp::Number(number) = self.tape.steps[step as usize].op { Some(number) } else { None }
    }

    fn polynomial(&self, index: u32) -> Option<Polynomial> {
        if let Some(number) = self.number(index) {
            return Some(Polynomial::term(None, number));
        }
        let (StepOp::Math(math) | StepOp::Exact(math)) = self.tape.steps[index as usize].op else {
            return None;
        };
        let [a, b] = self.is(index, math)?.map(|operand| self.polynomials[operand as usize]);
        a.combined(math, b)
    }

    /// What is left of a number without its whole part.
    fn cut(&self, index: u32, plain: u32, steps: &mut Steps) -> Option<u32> {
        let [x, whole] = self.is(index, Math::Subtract)?;
        let is_floor = |step| self.is(step, Math::Floor) == Some([x]);
        if is_floor(whole) {
            return Some(steps.between(plain, [0.0, 1.0]));
        }
        if self.is(whole, Math::Round) == Some([x]) {
            return Some(steps.between(plain, [-0.5, 0.5]));
        }
        // As at the last texel of an image.
        let [_, last] = self.is(whole, Math::Min).filter(|&[floor, _]| is_floor(floor))?;
        let beyond = steps.math(Math::Subtract, &[self.lowered(x), self.lowered(last)]);
        let [zero, one] = [0.0, 1.0].map(|number| steps.number(number));
        let most = steps.math(Math::Max, &[one, beyond]);
        Some(steps.push(Op::Within, &[plain, zero, most]))
    }

    /// A number that is kept only where its size is below some other, and is otherwise zero.
    fn modulo(&self, index: u32, plain: u32, steps: &mut Steps) -> Option<u32> {
        let [test, kept, otherwise] = self.is(index, Math::Select)?;
        let [sign_test, size_test] = self.is(test, Math::And)?;
        let [size, most] = self.is(size_test, Math::Less)?;
        (self.is(size, Math::Abs) == Some([kept]) && self.number(otherwise) == Some(0.0)).then_some(())?;
        let most = steps.math(Math::Abs, &[self.lowered(most)]);
        let is_positive = self.is(sign_test, Math::Less) == Some([otherwise, kept]);
        let least = if is_positive { self.lowered(otherwise) } else { steps.math(Math::Negate, &[most]) };
        Some(steps.push(Op::Within, &[plain, least, most]))
    }

    /// Whether it is a component of a vector over that vector's length.
    fn unit(&self, index: u32) -> bool {
        let has_square = |mut sum: u32, x: u32| {
            let is_square = |step| self.is(step, Math::Multiply).filter(|[a, b]| a == b);
            let mut has_it = false;
            while let Some([earlier, last]) = self.is(sum, Math::Add) {
                (sum, has_it) = (earlier, has_it | (is_square(last)? == [x; 2]));
            }
            Some(has_it | (is_square(sum)? == [x; 2]))
        };
        // The dividend of a quotient by the length, which may be guarded against zero.
        let over_length = |step: u32, x: u32| {
            let guarded = self.is(step, Math::Select).filter(|&[_, zero, _]| self.number(zero) == Some(0.0));
            let [dividend, length] =
                self.is(guarded.map_or(step, |[.., quotient]| quotient), Math::Divide)?;
            let [square] = self.is(length, Math::Sqrt)?;
            has_square(square, if self.number(dividend) == Some(1.0) { x } else { dividend })?
                .then_some(dividend)
        };
        match self.is(index, Math::Multiply) {
            Some([x, share]) => over_length(share, x).is_some_and(|one| self.number(one) == Some(1.0)),
            None => over_length(index, index).is_some(),
        }
    }

    /// The range of `a + (b - a) * t`, or of that with a second such term, as an image's filter has.
    fn blend(&self, index: u32, steps: &mut Steps) -> Option<u32> {
        let term = |step: u32| {
            let [start, change] = self.is(step, Math::Add)?;
            let [difference, weight] = self.is(change, Math::Multiply)?;
            let [to, from] = self.is(difference, Math::Subtract)?;
            Some((start, [from, to, weight]))
        };
        let mut blend = |parts: f64, operands: [u32; 3]| {
            steps.push(Op::Blend(parts), &operands.map(|step| self.lowered(step)))
        };
        let (start, last) = term(index)?;
        if start == last[0] {
            return Some(blend(1.0, last));
        }
        let (_, first) = term(start).filter(|&(start, first)| start == first[0] && start == last[0])?;
        let halves = [blend(2.0, first), blend(2.0, last)];
        Some(steps.math(Math::Add, &halves))
    }
}
