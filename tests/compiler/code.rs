use serde_json::json;
use tideforge::graph::Document;

use crate::support::{assert_close, compiled, errors, evaluate, graph, tint, wgsl};

fn with_code(code: &str, port: &str) -> Document {
    graph(json!({
        "mine": { "type": "code", "settings": { "code": code } },
        "lit": { "type": "lambert" },
        "out": { "type": "output", "inputs": { "color": "lit", port: "mine" } },
    }))
}

fn height(code: &str, u: f64, seconds: f64) -> f64 {
    let document = with_code(code, "offset");
    wgsl(&document);
    let compiled = compiled(&document);
    evaluate(&compiled, compiled.offset, [(u - 0.5) * 20.0, 0.0], seconds)[0]
}

#[test]
fn arithmetic_drives_the_offset_with_exact_time() {
    let code = "const RATE = 1.3;
        fn wave(x: f32, t: f32) -> f32 { return sin(x - RATE * t); }
        fn sea(uv: vec2f, time: f32) -> f32 {
            var total = 0.0;
            for (var i = 1; i <= 3; i++) { total += wave(uv.x * f32(i), time) / f32(i); }
            return total;
        }";
    let t = 604_800.5;
    let expected: f64 = [1.0, 2.0, 3.0].iter().map(|i: &f64| (0.25 * i - 1.3 * t).sin() / i).sum();
    assert_close(&[height(code, 0.25, t)], &[expected], 1e-8);
    assert!(!wgsl(&with_code(code, "offset")).contains("let seconds"));
}

#[test]
fn branches_early_exits_pointers_and_matrices_work() {
    let code = "
        fn bump(p: ptr<function, vec2f>) { (*p).y += 1.0; }
        fn main(uv: vec2f) -> f32 {
            if uv.x < 0.1 { return -1.0; }
            var p = mat2x2f(0.0, 1.0, 2.0, 0.0) * vec2f(uv.x, 1.0);
            var steps = array(0.2, 0.4, 0.6, 0.8);
            for (var i = 0u; i < 4u; i++) {
                if uv.x < steps[i] { break; }
                if i == 1u && uv.x > 0.7 { continue; }
                bump(&p);
            }
            return p.x * 10.0 + p.y;
        }";
    let actual = [0.05, 0.15, 0.5, 0.75, 0.9].map(|u| height(code, u, 0.0));
    assert_close(&actual, &[-1.0, 20.15, 22.5, 22.75, 23.9], 1e-12);
}

#[test]
fn ports_come_from_the_signature() {
    let code =
        "struct Out { a: f32, b: vec3f } fn f(k: vec2f, j: f32) -> Out { return Out(j, vec3f(k, j)); }";
    let compiled = compiled(&graph(json!({
        "mine": { "type": "code", "settings": { "code": code }, "inputs": { "k": [1, 2], "j": 3 } },
        "out": { "type": "output", "inputs": { "offset": "mine.b" } },
    })));
    assert_eq!(compiled.program.numbers(compiled.offset), Some([1.0, 2.0, 3.0, 0.0]));
}

#[test]
fn other_code_runs_only_on_the_gpu() {
    let code = "struct Out { count: f32, rest: f32 }
        fn hash_cell(uv: vec2f) -> Out {
            var x = uv.x;
            var count = 0.0;
            while x > 0.01 { x *= 0.5; count += 1.0; }
            return Out(count, x);
        }";
    assert_eq!(
        errors(&with_code(code, "offset")),
        [
            "test.json: node `mine`: line 5, column 13: it has a loop that does not end after a fixed number of turns, \
          up to 256, so it cannot feed `offset`: only pure arithmetic also runs on the CPU"
        ]
    );
    let wgsl = wgsl(&graph(json!({
        "flow": { "type": "noise_flow" },
        "mine": { "type": "code", "settings": { "code": code }, "inputs": { "uv": "flow" } },
        "out": { "type": "output", "inputs": { "color": "mine", "alpha": "mine.rest" } },
    })));
    assert!(wgsl.contains("loop {"), "{wgsl}");
    tint([("foreign".to_owned(), wgsl)]);
}

#[test]
fn errors_come_with_their_line() {
    let error = |code: &str| errors(&with_code(code, "alpha")).remove(0);
    assert!(
        error("fn f() -> f32 {\n  return nope;\n}")
            .starts_with("test.json: node `mine`: line 2, column 10: no definition")
    );
    assert!(error("fn f(a: vec2f, b: vec3f) -> f32 {\n\n  return dot(a, b);\n}").contains("line 3"));
    assert!(
        error("fn f(n: i32) -> f32 { return 1.0; }")
            .ends_with("the parameter `n` must be f32, vec2f, vec3f or vec4f")
    );
    assert!(error("// nothing").ends_with("the code has no function"));
    assert!(error(&" ".repeat(40_000)).ends_with("longer than the limit of 32 KiB"));
}

#[test]
fn the_longest_and_deepest_expressions_do_not_overflow_the_stack() {
    let bodies =
        [format!("x{}", "+x".repeat(16_000)), format!("{}x{}", "(".repeat(16_000), ")".repeat(16_000))];
    for (body, start) in bodies.iter().flat_map(|body| [(body, ""), (body, "switch 1 { default: {} }")]) {
        let document = with_code(&format!("fn f(x: f32) -> f32 {{ {start} return {body}; }}"), "alpha");
        let (compiled, errors) = tideforge::compile::compile_leniently(&document, &Default::default());
        assert!(errors.0.iter().all(|error| error.node.as_deref() == Some("mine")), "{errors}");
        tideforge::codegen::validate(&compiled.shader(tideforge::codegen::FrameWork::Shader).wgsl).unwrap();
    }
}

#[test]
fn data_too_large_to_unroll_is_refused_before_it_fills_memory() {
    let doubling = |times: u32| {
        (0..times).fold("let a0 = uv.x;".to_owned(), |code, i| {
            code + &format!("let a{} = array(a{i}, a{i});", i + 1)
        })
    };
    let many: String = (0..500).map(|i| format!("var a{i}: array<f32, 1000>;")).collect();
    for (body, cause) in [
        (doubling(26), "limit of 16 KiB"),
        (doubling(12), "too large to unroll"),
        (many, "too large to unroll"),
    ] {
        let errors =
            errors(&with_code(&format!("fn f(uv: vec2f) -> f32 {{ {body} return uv.y; }}"), "offset"));
        assert!(errors[0].contains(cause), "{errors:?}");
    }
}
