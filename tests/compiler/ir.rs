//! Functions, sums, derivatives and exact time, on the IR itself.

use serde_json::json;
use tideforge::codegen::{FrameWork, validate};
use tideforge::compile::Compiled;
use tideforge::ir::{Builder, Expr, Input, Op, Tangents, Value};

use crate::support::{assert_close, compiled, evaluate, graph, tint};

/// A compiled graph with one parameter, of 1.5, and values built on it.
fn built<const N: usize>(
    build: impl for<'a> Fn(&'a Builder, Expr<'a>) -> [Expr<'a>; N],
) -> (Compiled, [Value; N]) {
    let mut compiled = compiled(&graph(
        json!({ "p": { "type": "parameter", "inputs": { "value": 1.5 } }, "out": { "type": "output" } }),
    ));
    let builder = Builder::from(compiled.program);
    let values = build(&builder, builder.uniform(0, 1)).map(|expr| expr.value);
    compiled.program = builder.finish();
    (compiled, values)
}

fn rates<'a>(b: &'a Builder, value: Expr<'a>) -> [Expr<'a>; 2] {
    let tangents =
        Tangents::new(b, ["dx", "dt"]).seed(Input::RestPosition, [b.of([1.0, 0.0, 0.0]), b.of(0.0)]);
    tangents.seed(Input::Time, [b.of(0.0), b.of(1.0)]).of(value)
}

/// Five waves in a loop, inside a function.
fn waves<'a>(b: &'a Builder, gain: Expr<'a>) -> Expr<'a> {
    let x = b.input(Input::RestPosition).x();
    let [height] = b.function("sea", [("x", x), ("gain", gain)], |[x, gain]| {
        let [height, _] = b.sum("wave", 5, [("x", x), ("gain", gain)], |index, [x, gain]| {
            let k = index + 1.0;
            let phase = k * x - (k * gain).sqrt() * b.input(Input::Time);
            [("height", gain / k * phase.sin()), ("unread", phase.cos())]
        });
        [("height", height * 2.0)]
    });
    height
}

#[test]
fn a_sum_and_its_derivatives_match_the_series() {
    for constant in [false, true] {
        let (compiled, values) = built(|b, parameter| {
            let height = waves(b, if constant { b.of(1.5) } else { parameter });
            let [per_m, per_s] = rates(b, height);
            [height, per_m, per_s]
        });
        let (x, t) = (0.7, 604_800.25);
        let series = |term: &dyn Fn(f64, f64, f64) -> f64| {
            (1..=5)
                .map(f64::from)
                .map(|k| 3.0 / k * term(k, (1.5 * k).sqrt(), k * x - (1.5 * k).sqrt() * t))
                .sum::<f64>()
        };
        let expected =
            [series(&|_, _, p| p.sin()), series(&|k, _, p| k * p.cos()), series(&|_, w, p| -w * p.cos())];
        assert_close(&values.map(|value| evaluate(&compiled, value, [x, 0.0], t)[0]), &expected, 1e-8);

        tint([FrameWork::Host, FrameWork::Shader].map(|frame_work| {
            let builder = Builder::from(compiled.program.clone());
            let color = builder.compose(&values.map(|value| builder.expr(value))).join(1.0).value;
            let wgsl =
                Compiled { program: builder.finish(), color, ..compiled.clone() }.shader(frame_work).wgsl;
            validate(&wgsl).unwrap_or_else(|error| panic!("{error}\n{wgsl}"));
            assert!(wgsl.contains("for (var i = 0u; i < 5u; i++)") && !wgsl.contains("unread"), "{wgsl}");
            assert_eq!(wgsl.contains("sqrt"), frame_work == FrameWork::Shader && !constant, "{wgsl}");
            (format!("{frame_work:?}"), wgsl)
        }));
    }
}

#[test]
fn a_sum_may_read_an_earlier_sum_of_as_many_terms() {
    let (compiled, [shares]) = built(|b, _| {
        let x = b.input(Input::RestPosition).x();
        let [total] = b.sum("total", 4, [], |index, []| [("part", (index + 1.0) * x)]);
        b.sum("shares", 4, [], |index, []| [("share", ((index + 1.0) * x / total).squared())])
    });
    assert_close(&evaluate(&compiled, shares, [0.7, 0.0], 0.0), &[0.3], 1e-12);
}

#[test]
fn a_sum_of_constants_folds() {
    let (compiled, [total]) = built(|b, _| b.sum("square", 10, [], |index, []| [("square", index * index)]));
    assert_eq!(compiled.program.number(total), Some(285.0));
}

#[test]
fn time_stays_exact_into_and_out_of_functions() {
    let (compiled, [wave]) = built(|b, parameter| {
        let drifting =
            b.input(Input::RestPosition).pick("xz") + b.input(Input::Time) * [0.3, -0.1] / parameter;
        let [moved] = b.function("move", [("point", drifting)], |[point]| {
            [("moved", point.dot([2.0, 1.0]) + point.y().sin())]
        });
        [(-moved * parameter).cos()]
    });
    let reads_raw_time = |&value: &Value| compiled.program.op(value) == Op::Input(Input::Time);
    assert!(!compiled.program.reachable(&[wave]).iter().any(reads_raw_time));
    let t = 1e6 + 0.5;
    let (x, z): (f64, f64) = (1.0 + t * 0.3 / 1.5, 2.0 - t * 0.1 / 1.5);
    assert_close(&evaluate(&compiled, wave, [1.0, 2.0], t), &[(-(2.0 * x + z + z.sin()) * 1.5).cos()], 1e-8);
}

#[test]
fn awkward_inputs_have_the_documented_values_and_finite_slopes() {
    type Case = (for<'a> fn(Expr<'a>) -> Expr<'a>, f64);
    let cases: [Case; 11] = [
        (|zero| 1.0 / zero, 0.0),
        (|zero| zero / zero, 0.0),
        (|zero| zero.sqrt(), 0.0),
        (|zero| (zero - 4.0).sqrt(), 0.0),
        (|zero| zero.widen(3).length(), 0.0),
        (|zero| zero.widen(3).normalize().y(), 0.0),
        (|zero| zero.atan2(zero), 0.0),
        (|zero| zero.signed_pow(zero), 1.0),
        (|zero| (zero - 2.0).signed_pow(zero + 5.0), -32.0),
        (|zero| (zero - 2.0).signed_pow(zero + 0.5), 0.0),
        (|zero| zero.smoothstep(zero, zero), 1.0),
    ];
    for (index, (case, expected)) in cases.into_iter().enumerate() {
        let (compiled, [varying, folded, slope]) = built(|b, _| {
            let varying = case(b.input(Input::RestPosition).x());
            [varying, case(b.of(0.0)), rates(b, varying)[0]]
        });
        assert_close(&evaluate(&compiled, varying, [0.0; 2], 0.0), &[expected], 1e-12);
        assert_close(&[compiled.program.number(folded).unwrap()], &[expected], 1e-12);
        assert!(evaluate(&compiled, slope, [0.0; 2], 0.0)[0].is_finite(), "case {index}");
    }
}
