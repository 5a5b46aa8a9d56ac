//! A graph's `offset` as a list of steps, and what each step can be over a rectangle of the water at rest.

use std::borrow::Cow;
use std::f64::consts::{LN_2, LN_10, PI};

use super::form::{ANY, Form, Range, hull, scaled, sum};
use crate::ir::{Math, Scalar, narrow};
use crate::support::portable::{self, max, min};

/// A larger block of texels is bounded by the extremes of its whole image.
const MOST_TEXELS_READ: f64 = 256.0;
const UINTS: Range = [0.0, u32::MAX as f64];
const SIGN_BIT: f64 = 2_147_483_648.0;

/// The numbers of a vertex: position, normal, UV, position per U and per V, and colour.
pub const ATTRIBUTES: usize = 18;
pub const MOST_COEFFICIENTS: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Number(f64),
    /// Any number from the least of its operands to the greatest.
    Between,
    /// [`Source::given`].
    Given(u32),
    Seconds,
    /// 1 when all times are meant, and otherwise 0.
    IsTimeless,
    Footprint,
    Attribute(u8),
    /// By what it gives; a boolean counts as a float.
    Float(Math),
    Uint(Math),
    /// Where its operands are known, it is rounded to an `f32`, so that hashes come out as they do in a query.
    Exact(Math),
    /// In [`Formula::numbers`], from a start, among so many.
    Lookup(u32, u32),
    /// Of a channel of an image, at x and y.
    Texel(u32),
    /// Of a channel of a grid, at x and y. The third operand is any of its texels.
    Cell(u32),

    // What intervals alone would miss. All but the first give only a range.
    /// The first operand, which is known to lie from the second to the third.
    Within,
    /// `a / n + (b - a) * t`, where the weight of `a` falls as that of `b` rises.
    Blend(f64),
    /// Of the operand, with [`MOST_COEFFICIENTS`] from this place in [`Formula::numbers`].
    Polynomial(u32),
    /// From zero to the most that the operand strays from its value at the centre.
    Spread,
    /// Within the second operand of what the first is at the centre.
    Near,
}

/// An operation, and the earlier steps that it reads.
pub type Step = (Op, [u32; 3]);

/// What a formula reads.
pub trait Source {
    /// A parameter, the level, or the size of an image.
    fn given(&self, index: u32) -> f64;
    fn texel(&self, channel: u32, x: f32, y: f32) -> f32;
    /// The least and the greatest in a channel of an image.
    fn extremes(&self, channel: u32) -> [f32; 2];
}

#[derive(Clone, Debug)]
pub struct Formula {
    pub steps: Cow<'static, [Step]>,
    /// The steps before this one are the same at every place.
    pub first_varying: usize,
    pub numbers: Cow<'static, [f64]>,
    /// The steps that are x, y and z.
    pub outputs: [u32; 3],
}

/// Which water is meant.
#[derive(Clone, Copy)]
pub struct Moment {
    /// `None` is every time.
    pub seconds: Option<f64>,
    /// Whether to allow for meshes, which leave out waves that are too short for them.
    pub is_drawn: bool,
}

impl Formula {
    /// Works out the steps that are the same at every place.
    pub fn prepare(&self, source: &impl Source, moment: Moment, forms: &mut Vec<Form>) {
        forms.clear();
        self.run(&self.steps[..self.first_varying], source, moment, &|_| Form::default(), forms);
    }

    /// Works out the other steps, given what [`Self::prepare`] left, and returns the offset.
    pub fn enclose(
        &self,
        source: &impl Source,
        moment: Moment,
        attribute: &impl Fn(usize) -> Form,
        forms: &mut Vec<Form>,
    ) -> [Form; 3] {
        forms.truncate(self.first_varying);
        self.run(&self.steps[self.first_varying..], source, moment, attribute, forms);
        self.outputs.map(|step| forms[step as usize])
    }

    fn run(
        &self,
        steps: &[Step],
        source: &impl Source,
        moment: Moment,
        attribute: &dyn Fn(usize) -> Form,
        forms: &mut Vec<Form>,
    ) {
        let unused = Form::default();
        for &(op, from) in steps {
            let operands @ [a, b, c] = from.map(|step| forms.get(step as usize).unwrap_or(&unused));
            let only = |range| Form::rough(0.0, range);
            let form = match op {
                Op::Number(number) => Form::constant(number),
                Op::Between => only(hull(a.range, hull(b.range, c.range))),
                Op::Given(index) => Form::constant(source.given(index)),
                Op::Seconds => moment.seconds.map_or(only(ANY), Form::constant),
                Op::IsTimeless => Form::constant(moment.seconds.is_none().into()),
                Op::Footprint => only([0.0, if moment.is_drawn { ANY[1] } else { 0.0 }]),
                Op::Attribute(index) => attribute(index.into()),
                Op::Float(math) | Op::Exact(math) | Op::Uint(math) => {
                    let scalar = if op == Op::Uint(math) { Scalar::Uint } else { Scalar::Float };
                    let value = || math.apply(scalar, operands.map(|form| form.value)).unwrap_or_default();
                    if a.is_constant() && b.is_constant() && c.is_constant() {
                        Form::constant(if op == Op::Exact(math) { narrow(value()) } else { value() })
                    } else {
                        let form =
                            (scalar == Scalar::Float).then(|| smooth(math, operands, from[0] == from[1]));
                        form.flatten().unwrap_or_else(|| Form::rough(value(), stepped(math, operands)))
                    }
                }
                Op::Lookup(start, count) => {
                    let at = |index: f64| start as usize + (index as usize).min(count as usize - 1);
                    let entries = self.numbers[at(a.range[0])..=at(a.range[1])].iter();
                    let value = self.numbers[at(a.value)];
                    Form::rough(value, entries.fold([value; 2], |range, &entry| hull(range, [entry; 2])))
                }
                Op::Texel(channel) => {
                    texels(source, channel, a, b, || source.extremes(channel).map(f64::from))
                }
                Op::Cell(_) if moment.seconds.is_none() => only(c.range),
                Op::Cell(channel) => texels(source, channel, a, b, || c.range),
                Op::Within if a.is_constant() => *a,
                Op::Within => a.within([b.range[0], c.range[1]]),
                Op::Blend(parts) => {
                    let at = |t: f64| sum(scaled(a.range, 1.0 / parts - t), scaled(b.range, t));
                    only(if c.error.is_finite() { hull(at(c.range[0]), at(c.range[1])) } else { ANY })
                }
                Op::Polynomial(start) => only(bernstein(&self.numbers[start as usize..], a.range)),
                Op::Spread => only([0.0, a.spread()]),
                Op::Near if moment.seconds.is_none() => only(ANY),
                Op::Near => only([a.value - b.range[1], a.value + b.range[1]]),
            };
            // A bound for all times must hold in `f32` too. Rounding keeps numbers in order, so the ends suffice.
            let is_rounded = moment.seconds.is_none() && !form.is_constant() && !matches!(op, Op::Uint(_));
            forms.push(match is_rounded {
                true => Form::rough(form.value, hull(form.range, form.range.map(narrow))),
                false => form,
            });
        }
    }
}

/// A primitive on floats that has a slope.
#[inline]
fn smooth(math: Math, [a, b, c]: [&Form; 3], is_square: bool) -> Option<Form> {
    let positive = || a.within([0.0, ANY[1]]);
    let exp = |x: &Form| x.through(portable::exp, |_, result| result);
    let ln = || positive().through(portable::ln, |x, _| 1.0 / x);
    Some(match math {
        Math::Narrow => *a,
        Math::Negate => a.negated(),
        Math::Add => a.plus(b),
        Math::Subtract => a.plus(&b.negated()),
        Math::Multiply if is_square => a.times(a).within([0.0, ANY[1]]),
        Math::Multiply => a.times(b),
        Math::Divide => a.times(&b.reciprocal()),
        Math::Abs => a.max(&a.negated()).within([0.0, ANY[1]]),
        Math::Max => a.max(b),
        Math::Min => a.negated().max(&b.negated()).negated(),
        Math::Sqrt => positive().through(f64::sqrt, |_, root| 0.5 / root),
        Math::Sin => a.sin(),
        Math::Cos => a.cos(),
        Math::Exp => exp(a),
        Math::Log => ln(),
        Math::Log2 => ln().times(&Form::constant(1.0 / LN_2)),
        Math::Log10 => ln().times(&Form::constant(1.0 / LN_10)),
        Math::Pow => exp(&ln().times(b)),
        Math::Select if a.is_constant() => *(if a.value == 0.0 { c } else { b }),
        _ => return None,
    })
}

/// The range of any other primitive. Arithmetic here is on integers.
fn stepped(math: Math, [a, b, c]: [&Form; 3]) -> Range {
    let ([low, high], [other_low, other_high]) = (a.range, b.range);
    let test = |always: bool, ever: bool| [always, ever].map(f64::from);
    let unwrapped = |range: Range| if range[0] >= 0.0 && range[1] <= UINTS[1] { range } else { UINTS };
    let apply = |a: f64, b: f64| math.apply(Scalar::Uint, [a, b, 0.0]).unwrap_or_default();
    let rising = || [apply(low, other_low), apply(high, other_high)];
    let any_bits =
        || min(high + other_high, (max(high, other_high) as u64 + 1).next_power_of_two() as f64 - 1.0);
    match math {
        Math::Floor | Math::Round | Math::ToFloat | Math::Min | Math::Max => rising(),
        Math::Less => test(high < other_low, low < other_high),
        Math::LessOrEqual => test(high <= other_low, low <= other_high),
        Math::Equal => test(false, low <= other_high && other_low <= high),
        Math::Select if a.is_constant() => (if low == 0.0 { c } else { b }).range,
        Math::Select => hull(b.range, c.range),
        Math::Add => unwrapped(sum(a.range, b.range)),
        Math::Subtract => unwrapped([low - other_high, high - other_low]),
        Math::Multiply => unwrapped([low * other_low, high * other_high]),
        Math::Divide | Math::ShiftRight if b.is_constant() => rising(),
        Math::Divide | Math::ShiftRight => [0.0, high],
        Math::And => [0.0, min(high, other_high)],
        Math::Or => [max(low, other_low), any_bits()],
        Math::Xor => [0.0, any_bits()],
        Math::ToUint if low >= 0.0 || high <= -1.0 => rising(),
        Math::ToUint | Math::ToBits | Math::ShiftLeft => UINTS,
        Math::SignedToFloat if high < SIGN_BIT || low >= SIGN_BIT => rising(),
        Math::SignedToFloat => [-SIGN_BIT, SIGN_BIT],
        Math::FromBits if high < f64::from(f32::INFINITY.to_bits()) => rising(),
        Math::Residue => scaled([-1.0, 1.0], max(-low, high) * f64::from(f32::EPSILON)),
        // Away from the cut behind the origin, the extremes are at corners.
        Math::Atan2 if (low > 0.0 || high < 0.0 || other_low > 0.0) && (a.error + b.error).is_finite() => {
            let across = |y: f64| hull([apply(y, other_low); 2], [apply(y, other_high); 2]);
            hull(across(low), across(high))
        }
        Math::Atan2 => [-PI, PI],
        _ => ANY,
    }
}

fn texels(source: &impl Source, channel: u32, x: &Form, y: &Form, whole: impl Fn() -> Range) -> Form {
    let texel = |x: f64, y: f64| f64::from(source.texel(channel, x as f32, y as f32));
    let ([left, right], [top, bottom]) = (x.range.map(f64::floor), y.range.map(f64::floor));
    let (value, [columns, rows]) = (texel(x.value, y.value), [right - left + 1.0, bottom - top + 1.0]);
    if columns * rows > MOST_TEXELS_READ {
        return Form::rough(value, whole());
    }
    let block =
        (0..rows as u32).flat_map(|row| (0..columns as u32).map(move |column| [column, row].map(f64::from)));
    let block = block.map(|[column, row]| [texel(left + column, top + row); 2]);
    Form::rough(value, block.fold([value; 2], hull))
}

/// A polynomial lies between its coefficients in Bernstein's basis, which for an easing curve are its two ends.
fn bernstein(coefficients: &[f64], [low, high]: Range) -> Range {
    // Further out, the powers cancel and lose their digits.
    if low < -2.0 || high > 2.0 {
        return ANY;
    }
    // Horner's rule, where multiplying by x raises the degree by one.
    let mut control = [0.0; MOST_COEFFICIENTS];
    control[0] = coefficients[MOST_COEFFICIENTS - 1];
    for degree in 1..MOST_COEFFICIENTS {
        for index in (0..=degree).rev() {
            let before = if index == 0 { 0.0 } else { control[index - 1] * high * index as f64 };
            let raised = (before + control[index] * low * (degree - index) as f64) / degree as f64;
            control[index] = raised + coefficients[MOST_COEFFICIENTS - 1 - degree];
        }
    }
    control.iter().fold([control[0]; 2], |range, &point| hull(range, [point; 2]))
}
