//! Each operation on awkward and whole numbers: wired, as parameters and typed. The references are Rust's own.

use glam::Vec2;
use serde_json::json;
use tideforge::graph::Document;
use tideforge::ir::{Builder, Flattener, StepOp, Tape};

use super::evaluators::{Answers, Case, Question, ask_all, assert_none, first, misses};
use super::{code, raised_by};
use crate::support::compiled;

#[rustfmt::skip]
const FLOATS: [[f32; 2]; 46] = [
    [0.0, 0.0], [0.0, 3.0], [1.0, 0.0], [-1.0, 0.0], [0.0, -2.0], [1.0, 1.0], [41.0, 41.0], [123.0, 41.0], [49.0, 7.0],
    [289.0, 289.0], [578.0, 289.0], [2.0, 8.0], [3.0, 5.0], [10.0, 3.0], [1000.0, 2.0], [8.0, -2.0], [-2.0, 5.0],
    [-7.0, 2.0], [-7.0, -3.0], [3.0, 4.0], [16.0, 0.5], [0.5, 0.1], [1.5, 0.3], [2.5, -0.7], [-0.5, 0.25], [-2.5, 1.5],
    [3.0, 0.3], [0.7, 10.0], [0.1, 0.2], [-0.1, 7.3], [0.999_999_94, 1.0], [1.000_000_1, -1.0], [-1e-9, 1.0],
    [1.0, 0.999_999_94], [-3.999_999_8, -1.999_999_9], [1e-12, 1e-5], [8_388_607.5, 3.0], [16_777_215.0, 2.0], [2_147_483_648.0, 1.0], [-3e9, 1.0], [4e9, 0.5], [5e9, 1.0],
    [std::f32::consts::PI, 2.0], [std::f32::consts::FRAC_PI_2, -1.0], [43_758.547, 0.75], [654_321.1, -0.125],
];

const INTEGERS: [u32; 15] = [
    0,
    1,
    2,
    7,
    31,
    32,
    289,
    0x0100_0001,
    0x7fff_ffff,
    0x8000_0000,
    0x9e37_79b1,
    0xffff_fedf,
    0xffff_fff9,
    0xffff_ff80,
    u32::MAX,
];

/// WGSL in `a` and `b`, what it should give, and by how much of that, or of 1, it may miss.
type FloatCase = (&'static str, fn(f32, f32) -> f32, f64);

fn nearest(function: impl Fn(f64) -> f64, x: f32) -> f32 {
    function(x.into()) as f32
}

fn ratio(a: f32, b: f32) -> f32 {
    if b == 0.0 { 0.0 } else { a / b }
}

fn power(base: f32, exponent: f32) -> f32 {
    match nearest(|base| base.powf(exponent.into()), base) {
        _ if base == 0.0 => (exponent == 0.0).into(),
        power if power.is_nan() => 0.0,
        power => power,
    }
}

/// WGSL's own formula, kept within the divisor.
fn remainder(a: f32, b: f32) -> f32 {
    let left = a - b * ratio(a, b).trunc();
    if left.abs() < b.abs() && left * a > 0.0 { left } else { 0.0 }
}

#[rustfmt::skip]
fn float_cases() -> Vec<FloatCase> {
    vec![
        ("-a", |a, _| -a, 0.0),
        ("abs(a)", |a, _| a.abs(), 0.0),
        ("sign(a * b - 7.0)", |a, b| if a * b == 7.0 { 0.0 } else { (a * b - 7.0).signum() }, 0.0),
        ("floor(a)", |a, _| a.floor(), 0.0),
        ("ceil(a)", |a, _| a.ceil(), 0.0),
        ("round(a)", |a, _| a.round_ties_even(), 0.0),
        ("trunc(a)", |a, _| a.trunc(), 0.0),
        ("fract(a)", |a, _| a - a.floor(), 0.0),
        ("a + b", |a, b| a + b, 0.0),
        ("a - b", |a, b| a - b, 0.0),
        ("a * b", |a, b| a * b, 0.0),
        ("a / b", ratio, 0.0),
        ("a / 41.0", |a, _| a / 41.0, 0.0),
        ("a % b", remainder, 0.0),
        ("(a + 0.1) * 10.0 - b * 0.3", |a, b| (a + 0.1) * 10.0 - b * 0.3, 0.0),
        ("(a + 12582912.0) - 12582912.0", |a, _| (a + 12_582_912.0) - 12_582_912.0, 0.0),
        ("sqrt(a) * sqrt(a)", |a, _| a.max(0.0).sqrt() * a.max(0.0).sqrt(), 0.0),
        ("min(a, b) + max(a, b) * 0.5 + saturate(a)", |a, b| a.min(b) + a.max(b) * 0.5 + a.clamp(0.0, 1.0), 0.0),
        ("step(a * 10.0, b)", |a, b| (a * 10.0 <= b).into(), 0.0),
        ("f32(a < b) + 2.0 * f32(a <= b) + 4.0 * f32(a == b)", |a, b| f32::from(u8::from(a < b) + 2 * u8::from(a <= b) + 4 * u8::from(a == b)), 0.0),
        ("select(a, b, ((a > 1.0) != (b >= 2.0)) || ((a < -2.0) && (b != 1.0)))", |a, b| if (a > 1.0) != (b >= 2.0) || a < -2.0 && b != 1.0 { b } else { a }, 0.0),
        ("mix(0.1, a, b)", |a, b| if b == 1.0 { a } else { 0.1 + (a - 0.1) * b }, 0.0),
        ("smoothstep(-4.0, 6.0, a)", |a, _| { let t = ((a + 4.0) / 10.0).clamp(0.0, 1.0); t * t * (3.0 - 2.0 * t) }, 0.0),
        ("dot(vec3f(a, b, a), vec3f(12.9898, 78.233, 0.1))", |a, b| a * 12.9898 + b * 78.233 + a * 0.1, 0.0),
        ("cross(vec3f(a, b, 0.3), vec3f(b, 0.7, a)).x", |a, b| b * a - 0.3 * 0.7, 0.0),
        ("length(vec2f(a, b))", |a, b| (a * a + b * b).sqrt(), 0.0),
        ("normalize(vec2f(a, b)).x", |a, b| ratio(a, (a * a + b * b).sqrt()), 0.0),
        ("determinant(transpose(mat2x2f(a, b, 0.3, 2.0)))", |a, b| a * 2.0 - b * 0.3, 0.0),
        ("sqrt(a)", |a, _| a.max(0.0).sqrt(), 0.0),
        ("exp(clamp(a, -60.0, 60.0))", |a, _| nearest(f64::exp, a.clamp(-60.0, 60.0)), 0.0),
        ("exp2(clamp(a, -60.0, 60.0))", |a, _| nearest(f64::exp2, a.clamp(-60.0, 60.0)), 0.0),
        ("log(abs(a) * 2.0 + 1.0)", |a, _| nearest(f64::ln, a.abs() * 2.0 + 1.0), 0.0),
        ("log2(max(a, 0.125) * 2.0)", |a, _| nearest(f64::log2, a.max(0.125) * 2.0), 0.0),
        ("pow(clamp(a, -20.0, 20.0), clamp(b, -8.0, 8.0))", |a, b| power(a.clamp(-20.0, 20.0), b.clamp(-8.0, 8.0)), 0.0),
        ("atan2(a, b)", |a, b| nearest(|a| a.atan2(b.into()), a), 0.0),
        ("sin(clamp(a, -8e5, 8e5))", |a, _| nearest(f64::sin, a.clamp(-8e5, 8e5)), 1.2e-7),
        ("cos(clamp(a, -8e5, 8e5))", |a, _| nearest(f64::cos, a.clamp(-8e5, 8e5)), 1.2e-7),
        ("sin(a * 77.0) * sin(a * 77.0) + cos(a * 77.0) * cos(a * 77.0)", |_, _| 1.0, 4e-7),
        ("acos(a) + tanh(b) + asinh(b)", |a, b| a.clamp(-1.0, 1.0).acos() + b.tanh() + b.asinh(), 1e-6),
        ("f32(i32(a))", |a, _| a.min(2_147_483_520.0) as i32 as f32, 0.0),
        ("f32(u32(a) >> 8u)", |a, _| ((a.min(4_294_967_040.0) as u32) >> 8) as f32, 0.0),
        ("ldexp(a, i32(b) % 30)", |a, b| a * 2_f32.powi(b as i32 % 30), 0.0),
        ("ldexp(frexp(a).fract, frexp(a).exp) + floor(abs(frexp(a).fract) * 2.0)", |a, _| a + f32::from(a != 0.0), 0.0),
        ("modf(a).fract + modf(b).whole", |a, b| a.fract() + b.trunc(), 0.0),
        ("quantizeToF16(clamp(a, -6e4, 6e4))", |a, _| half::f16::from_f32(a.clamp(-6e4, 6e4)).to_f32(), 0.0),
        ("unpack4x8snorm(pack4x8snorm(vec4f(b, a, b, b))).y", |a, _| (a.clamp(-1.0, 1.0) * 127.0 + 0.5).floor() / 127.0, 0.0),
        ("unpack2x16unorm(pack2x16unorm(vec2f(b, a))).y", |a, _| (a.clamp(0.0, 1.0) * 65535.0 + 0.5).floor() / 65535.0, 0.0),
    ]
}

/// WGSL in `a` and `b`, which are `u32`s, and in `i` and `j`, which are the same bits as `i32`s.
type IntegerCase = (&'static str, fn(u32, u32) -> u32);

#[rustfmt::skip]
fn integer_cases() -> Vec<IntegerCase> {
    fn signed(op: fn(i32, i32) -> i32, a: u32, b: u32) -> u32 {
        op(a as i32, b as i32) as u32
    }
    fn field(offset: u32, count: u32) -> (u32, u64) {
        (offset.min(32), (1 << count.min(32 - offset.min(32))) - 1)
    }
    vec![
        ("(a + b) ^ ((a - b) * 3u) ^ (a * b)", |a, b| a.wrapping_add(b) ^ a.wrapping_sub(b).wrapping_mul(3) ^ a.wrapping_mul(b)),
        ("a / b + (a % b) * 5u + a / 16u", |a, b| a.checked_div(b).unwrap_or(a).wrapping_add(a.checked_rem(b).unwrap_or(0).wrapping_mul(5)).wrapping_add(a / 16)),
        ("i / j", |a, b| signed(|i, j| i.checked_div(j).unwrap_or(i), a, b)),
        ("i % j + i / 4", |a, b| signed(|i, j| i.checked_rem(j).unwrap_or(0).wrapping_add(i / 4), a, b)),
        ("(a & b) * 3u + (a | ~b)", |a, b| (a & b).wrapping_mul(3).wrapping_add(a | !b)),
        ("(a << b) + (a >> b) * 3u", |a, b| a.wrapping_shl(b).wrapping_add(a.wrapping_shr(b).wrapping_mul(3))),
        ("(i >> b) * -j", |a, b| signed(|i, j| i.wrapping_shr(j as u32).wrapping_mul(j.wrapping_neg()), a, b)),
        ("u32(a < b) + 2u * u32(a >= b) + 4u * u32(a == b) + 8u * u32(bool(a))", |a, b| u32::from(a < b) + 2 * u32::from(a >= b) + 4 * u32::from(a == b) + 8 * u32::from(a != 0)),
        ("i32(i > j) + 2 * i32(i <= j)", |a, b| signed(|i, j| i32::from(i > j) + 2 * i32::from(i <= j), a, b)),
        ("min(a, b) - max(a, b) * 3u", |a, b| a.min(b).wrapping_sub(a.max(b).wrapping_mul(3))),
        ("clamp(i, -9, 40) + max(i, j) * 3 + abs(j) * sign(i)", |a, b| signed(|i, j| i.clamp(-9, 40).wrapping_add(i.max(j).wrapping_mul(3)).wrapping_add(j.wrapping_abs().wrapping_mul(i.signum())), a, b)),
        ("dot(vec2i(i, j), vec2i(57, -3))", |a, b| signed(|i, j| i.wrapping_mul(57).wrapping_add(j.wrapping_mul(-3)), a, b)),
        ("bitcast<u32>(f32(a)) + bitcast<u32>(f32(j)) * 3u", |a, b| (a as f32).to_bits().wrapping_add((b as i32 as f32).to_bits().wrapping_mul(3))),
        ("countOneBits(a) + 64u * countLeadingZeros(a) + 4096u * countTrailingZeros(b)", |a, b| a.count_ones() + 64 * a.leading_zeros() + 4096 * b.trailing_zeros()),
        ("reverseBits(a) + firstTrailingBit(b)", |a, b| a.reverse_bits().wrapping_add(if b == 0 { u32::MAX } else { b.trailing_zeros() })),
        ("firstLeadingBit(i) + 64 * i32(firstLeadingBit(b))", |a, b| signed(|i, j| 31 - (if i < 0 { !i } else { i }).leading_zeros() as i32 + 64 * (31 - j.leading_zeros() as i32), a, b)),
        ("extractBits(a, b, 9u)", |a, b| { let (offset, mask) = field(b, 9); (u64::from(a) >> offset & mask) as u32 }),
        ("extractBits(i, 0u, b)", |a, b| if b == 0 { 0 } else { ((a << (32 - b.min(32))) as i32 >> (32 - b.min(32))) as u32 }),
        ("insertBits(a, 0x2d5u, b, 7u)", |a, b| { let (offset, mask) = field(b, 7); (u64::from(a) & !(mask << offset) | (0x2d5 & mask) << offset) as u32 }),
        ("pack4xI8Clamp(vec4i(i, j, unpack4xI8(a).wz))", |a, b| { let [i, j] = [a, b].map(|x| (x as i32).clamp(-128, 127) as u8); u32::from_le_bytes([i, j, (a >> 24) as u8, (a >> 16) as u8]) }),
    ]
}

/// The same function with its operands wired, as parameters, and typed.
struct Forms {
    node: serde_json::Value,
    ports: [&'static str; 2],
    operands: Vec<[f32; 2]>,
}

impl Forms {
    fn of_code(source: &str, operands: Vec<[f32; 2]>) -> Self {
        Self { node: code(source, json!({})), ports: ["x", "y"], operands }
    }

    fn document(&self, inputs: [serde_json::Value; 2]) -> Document {
        let mut node = self.node.clone();
        self.ports.into_iter().zip(inputs).for_each(|(port, input)| node["inputs"][port] = input);
        raised_by(json!({ "it": node, "first": { "type": "parameter" }, "second": { "type": "parameter" } }))
    }

    fn cases(&self) -> [Case; 3] {
        let places: Vec<Vec2> = self.operands.iter().copied().map(Vec2::from).collect();
        let with_parameters = |place: &Vec2| Question {
            places: vec![*place],
            set: vec![("first", place.x.into()), ("second", place.y.into())],
            ..Question::default()
        };
        let one_by_one: Vec<Question> = places.iter().map(with_parameters).collect();
        [
            (["place.x", "place.z"], vec![Question { places, ..Question::default() }]),
            (["place.x", "second"], one_by_one.clone()),
            (["first", "second"], one_by_one),
        ]
        .map(|(wires, questions)| Case { document: self.document(wires.map(Into::into)), questions })
    }

    fn folded(&self) -> Answers {
        let height = |operands: &[f32; 2]| {
            let graph =
                compiled(&self.document(operands.map(|x| json!(x.to_string().parse::<f64>().unwrap()))));
            graph.program.numbers(graph.offset).unwrap()[1] as f32
        };
        ("folding", self.operands.iter().map(height).collect())
    }
}

/// For each function, the answers of every evaluator in every form.
fn answers(functions: &[Forms]) -> Vec<Vec<Answers>> {
    let answers = ask_all(&functions.iter().flat_map(Forms::cases).collect::<Vec<_>>());
    let together =
        |(forms, answers): (&Forms, &[Vec<Answers>])| [answers.concat(), vec![forms.folded()]].concat();
    functions.iter().zip(answers.chunks(3)).map(together).collect()
}

/// Reading a float's bits is a jump that sees all of them.
fn seen(expression: &str) -> String {
    format!(
        "fn f(x: f32, y: f32) -> f32 {{ let a = x; let b = y; return bitcast<f32>(bitcast<u32>({expression})); }}"
    )
}

fn on_integers(expression: &str) -> String {
    format!(
        "const ALL = array({});
        fn f(x: f32, y: f32) -> f32 {{
            let a = ALL[i32(x)]; let b = ALL[u32(y)]; let i = i32(a); let j = bitcast<i32>(b);
            let bits = u32({expression});
            return f32((bits ^ (bits >> 24u)) & 0xffffffu);
        }}",
        INTEGERS.map(|bits| format!("{bits}u")).join(", ")
    )
}

#[test]
fn what_a_jump_sees_of_floats_has_the_same_bits_everywhere() {
    let cases = float_cases();
    let functions: Vec<Forms> =
        cases.iter().map(|case| Forms::of_code(&seen(case.0), FLOATS.into())).collect();
    let check = |(&(name, reference, tolerance), answers): (&FloatCase, Vec<Answers>)| {
        let expected = FLOATS.map(|[a, b]| f64::from(reference(a, b)));
        let wrong = misses(name, &answers, &expected, |right| tolerance * right.abs().max(1.0));
        [wrong, misses(name, &answers, &first(&answers), |_| 0.0)].concat()
    };
    assert_none(cases.iter().zip(answers(&functions)).flat_map(check).collect());
}

#[test]
fn integers_are_integers_everywhere() {
    let count = INTEGERS.len();
    let pairs: Vec<[usize; 2]> =
        (0..count * count).step_by(2).map(|pair| [pair / count, pair % count]).collect();
    let places: Vec<[f32; 2]> = pairs.iter().map(|pair| pair.map(|index| index as f32)).collect();
    let cases = integer_cases();
    let functions: Vec<Forms> =
        cases.iter().map(|case| Forms::of_code(&on_integers(case.0), places.clone())).collect();
    let check = |(&(name, reference), answers): (&IntegerCase, Vec<Answers>)| {
        let bits = pairs.iter().map(|&[a, b]| reference(INTEGERS[a], INTEGERS[b]));
        let expected: Vec<f64> = bits.map(|bits| f64::from((bits ^ (bits >> 24)) & 0xff_ffff)).collect();
        misses(name, &answers, &expected, |_| 0.0)
    };
    assert_none(cases.iter().zip(answers(&functions)).flat_map(check).collect());
}

/// With no jump to see them, back ends may take their own ways, which must still lead to the same place.
#[test]
fn unseen_arithmetic_is_within_rounding_everywhere() {
    type Smooth = (&'static str, &'static str, fn(f64, f64) -> f64);
    let cases: [Smooth; 12] = [
        ("code", "(x + 0.1) * 3.0 - y / 7.0 + x * y", |a, b| (a + 0.1) * 3.0 - b / 7.0 + a * b),
        ("code", "x / y + abs(-x) + min(x, y) * max(x, y)", |a, b| a / b + a.abs() + a.min(b) * a.max(b)),
        ("code", "sin(x) + cos(y) * tan(x * 0.1)", |a, b| a.sin() + b.cos() * (a * 0.1).tan()),
        ("code", "sqrt(x) + exp(y) + log(x) * log2(x)", |a, b| a.sqrt() + b.exp() + a.ln() * a.log2()),
        ("code", "pow(x, y) + exp2(y)", |a, b| a.powf(b) + b.exp2()),
        ("code", "atan2(y, x) + asin(y * 0.25)", |a, b| b.atan2(a) + (b * 0.25).asin()),
        ("code", "mix(x, 2.0, y) + smoothstep(0.0, 10.0, x)", |a, b| {
            a + (2.0 - a) * b + a * a * (30.0 - 2.0 * a) / 1e3
        }),
        ("code", "distance(vec2f(x, y), vec2f(1.0, 2.0))", |a, b| (a - 1.0).hypot(b - 2.0)),
        ("code", "(mat2x2f(x, y, 1.0, 2.0) * mat2x2f(0.5, y, x, 1.0))[1].y", |a, b| b * a + 2.0),
        // A divisor that is zero as written stays zero, however its terms are weighted.
        ("code", "1.0 / ((x - 0.3) * 2.7)", |a, _| {
            if a == f64::from(0.3_f32) { 0.0 } else { 1.0 / ((a - 0.3) * 2.7) }
        }),
        ("log", "10", |a, _| a.log10()),
        ("exp", "10", |a, _| 10_f64.powf(a)),
    ];
    let operands = [[0.3, 0.5], [1.0, -1.0], [2.0, 3.0], [0.75, -2.25], [9.5, 1.25], [4.0, 0.125_f32]];
    let case = |&(kind, text, _): &Smooth| {
        let it = match kind {
            "code" => code(
                &format!("fn f(x: f32, y: f32) -> f32 {{ return {text}; }}"),
                json!({ "x": "place.x", "y": "place.z" }),
            ),
            _ => json!({ "type": kind, "inputs": { "x": "place.x" }, "settings": { "base": text } }),
        };
        let questions = vec![Question { places: operands.map(Vec2::from).into(), ..Question::default() }];
        Case { document: raised_by(json!({ "it": it })), questions }
    };
    let check = |((_, name, reference), mut answers): (&Smooth, Vec<Answers>)| {
        // The tape reads a place as it is given, and an `f64` 0.3 is not the `f32` one.
        answers.retain(|(who, _)| *who != "the tape" || !name.contains("0.3"));
        let expected = operands.map(|[a, b]| reference(a.into(), b.into()));
        misses(name, &answers, &expected, |right| 1e-5 * right.abs().max(1.0))
    };
    assert_none(cases.iter().zip(ask_all(&cases.each_ref().map(case))).flat_map(check).collect());
}

#[test]
fn the_cases_reach_every_primitive_that_code_can() {
    let sources = (float_cases().into_iter().map(|case| seen(case.0)))
        .chain(integer_cases().into_iter().map(|case| on_integers(case.0)));
    let mut reached = std::collections::BTreeSet::new();
    for source in sources {
        let graph =
            compiled(&Forms::of_code(&source, Vec::new()).document([json!("place.x"), json!("second")]));
        let builder = Builder::default();
        let tape = Tape::new(&builder, &Flattener::new(&graph.program, &builder).scalars(graph.offset));
        reached.extend(tape.steps.iter().filter_map(|step| match step.op {
            StepOp::Math(math) | StepOp::Exact(math) => Some(format!("{math:?}")),
            _ => None,
        }));
    }
    // An exact sine is spelt out in others. The rest have cases of their own, in `jumps` and `time`.
    reached.extend(["Sin", "Cos", "Log10", "Residue"].map(String::from));
    let definition = include_str!("../../src/ir/math.rs").split_once("pub enum Math").unwrap().1;
    let definition = definition.split_once("// Compound.").unwrap().0;
    let names = definition.lines().filter_map(|line| line.strip_prefix("    ")?.strip_suffix(','));
    assert_eq!(reached, names.filter(|name| !name.contains(' ')).map(String::from).collect());
}
