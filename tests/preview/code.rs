//! What `check` passes of a code node draws, has its slopes, and passes Tint.

use glam::Vec2;
use serde_json::{Value as Json, json};
use tideforge::Surface;
use tideforge::compile::{Options, compile};
use tideforge::graph::Document;

use super::{document, drawn};
use crate::support::{assert_close, compiled, errors, tint, wgsl};

const SIDE: u32 = 32;
/// No number of turns can be worked out for it, so code that has it goes to the GPU as written.
const UNBOUNDED: &str = "var left = uv.x; while left > 0.01 { left *= 0.5; }";

fn code(source: &str) -> Json {
    json!({ "type": "code", "settings": { "code": source } })
}

fn flat(mut nodes: Json) -> Document {
    nodes["out"] = json!({ "type": "output", "inputs": { "color": "it" } });
    document(json!({ "name": "flat" }), nodes)
}

/// Asserts the red of every pixel, by its UV.
#[track_caller]
fn assert_draws(document: &Document, tolerance: f64, expected: impl Fn(f64, f64) -> f64) {
    tint([("code".to_owned(), wgsl(document))]);
    let pixels = drawn(document, [SIDE; 2]).read_flat().unwrap();
    for (x, y, pixel) in pixels.enumerate_pixels() {
        let [u, v] = [x, y].map(|index| (f64::from(index) + 0.5) / f64::from(SIDE));
        assert_close(&[pixel.0[0].into()], &[expected(u, v)], tolerance);
    }
}

/// Shows the slope along x of the node `height`.
fn slope_of(mut nodes: Json) -> Document {
    nodes["bumped"] = json!({ "type": "normal_from_height", "inputs": { "height_m": "height" } });
    nodes["it"] = code("fn f(facing: vec3f) -> f32 { return -facing.x / facing.y; }");
    nodes["it"]["inputs"] = json!({ "facing": "bumped" });
    flat(nodes)
}

#[test]
fn tables_switches_and_derivatives_draw_whether_or_not_they_are_lowered() {
    for extra in ["", UNBOUNDED] {
        let source = format!(
            "const LEVELS = array<f32, 4>(0.1, 0.3, 0.6, 1.0);
            fn f(uv: vec2f) -> f32 {{
                let signed = fwidth(uv.y) * {SIDE}.0;
                {extra}
                let turn = mat2x2f(0.0, 1.0, 2.0, 3.0 * signed);
                switch i32(uv.y * 3.0) {{
                    case 0: {{ return LEVELS[i32(uv.x * 4.0) % 4]; }}
                    case 2, 7: {{ return turn[u32(uv.x * 2.0)].y; }}
                    default: {{ return array(uv, -uv)[i32(uv.x > 0.5)].x; }}
                }}
            }}"
        );
        assert_draws(&flat(json!({ "it": code(&source) })), 2e-3, |u, v| match (v * 3.0) as u8 {
            0 => [0.1, 0.3, 0.6, 1.0][(u * 4.0) as usize],
            2 => [1.0, 3.0][(u * 2.0) as usize],
            _ => u.copysign(0.5 - u),
        });
    }
}

#[test]
fn a_derivative_in_a_branch_is_lowered_or_refused_by_its_line() {
    let source = |extra: &str| {
        format!(
            "fn f(uv: vec2f) -> f32 {{ {extra}\n switch i32(uv.x * 2.0) {{ case 0: {{ return fwidth(uv.y); }} default: {{ return 0.0; }} }} }}"
        )
    };
    assert_draws(&flat(json!({ "it": code(&source("")) })), 1e-4, |u, _| {
        f64::from(u < 0.5) / f64::from(SIDE)
    });
    let errors = errors(&flat(json!({ "it": code(&source(UNBOUNDED)) })));
    assert!(errors[0].starts_with("test.json: node `it`: line 2, column 44: "), "{errors:?}");
    assert!(errors[0].contains("cannot take a screen derivative"), "{errors:?}");
}

#[test]
fn code_as_written_is_refused_only_where_a_browser_would_refuse_it() {
    let with = |body: &str| {
        flat(
            json!({ "it": code(&format!("fn f(uv: vec2f, map: texture_2d<f32>, blend: sampler) -> f32 {{ {UNBOUNDED} {body} }}")) }),
        )
    };
    let valid = "let low = 2.0; let power = 200; let unused = clamp(uv.x, low, 1.0) + smoothstep(low, low, uv.x) + ldexp(0.0 * uv.x, power);
        return f32((i32(uv.x * 8.0) - 8) % 3); return unused;";
    assert_draws(&with(valid), 0.0, |u, _| ((u * 8.0).floor() - 8.0) % 3.0);
    for (body, cause) in [
        ("loop { left += 1.0; } return left;", "a loop with no way out"),
        ("return textureSample(map, blend, uv, vec2i(9, -20)).x;", "from -8 to 7"),
        ("workgroupBarrier(); return left;", "only a compute shader"),
    ] {
        let errors = errors(&with(body));
        assert!(errors[0].contains("node `it`") && errors[0].contains(cause), "{errors:?}");
    }
}

#[test]
fn dividing_by_a_named_zero_gives_zero_or_the_real_cause() {
    let source = |extra: &str| {
        format!(
            "fn f(uv: vec2f) -> f32 {{ {extra} let z = 0.0; return uv.x + 1.0 / z + f32(i32(uv.x) & 1); }}"
        )
    };
    assert_draws(&flat(json!({ "it": code(&source("")) })), 1e-3, |u, _| u);
    let errors = errors(&flat(json!({ "it": code(&source(UNBOUNDED)) })));
    assert!(errors[0].contains("node `it`") && errors[0].contains("inf"), "{errors:?}");
}

#[test]
fn no_slope_is_silently_zero() {
    // UV runs over 20 m.
    type Slope = fn(f64) -> f64;
    let heights: [(&str, Slope); 5] = [
        (
            "var s = 0.0; for (var i = 0; i < 2; i++) { s += uv.x * select(3.0, -1.0, (i & 1) == 1); } return s;",
            |_| 0.1,
        ),
        ("var left = uv.x; while left > 0.01 { left *= 0.5; } return uv.x * uv.x * 10.0;", |u| u),
        ("return bitcast<f32>(bitcast<u32>(uv.x - 0.5) & 0x7fffffffu) * 4.0;", |u| 0.2_f64.copysign(u - 0.5)),
        // Halving a float's bits halves its exponent, and between 1 and 2 leaves half of its slope.
        ("return bitcast<f32>((bitcast<u32>(uv.x + 1.0) >> 1u) + 0x1fc00000u) * 8.0;", |_| 0.2),
        ("return dpdx(uv.x * uv.x) * 64.0;", |_| 0.2),
    ];
    for (body, slope) in heights {
        let height = code(&format!("fn f(uv: vec2f) -> f32 {{ {body} }}"));
        assert_draws(&slope_of(json!({ "height": height })), 2e-3, |u, _| slope(u));
    }
    let across_screen = json!({
        "screen": { "type": "screen" },
        "height": { "type": "dot", "inputs": { "a": "screen", "b": [6, 0] } },
    });
    assert_draws(&slope_of(across_screen), 2e-3, |_, _| 0.3);
}

#[test]
fn a_hash_of_cells_colours_the_water_as_it_raises_it() {
    let hash = code(
        "fn f(uv: vec2f) -> f32 { return fract(sin(dot(floor(uv * 16.0) * 31.0, vec2f(12.9898, 78.233))) * 43758.5453); }",
    );
    let raised =
        document(json!({}), json!({ "it": hash, "out": { "type": "output", "inputs": { "offset": "it" } } }));
    let surface = Surface::new(&compiled(&raised)).unwrap();
    let height = |u: f64, v: f64| {
        surface.particle((Vec2::new(u as f32, v as f32) - 0.5) * 20.0, 0.0).position.y.into()
    };
    assert_draws(&flat(json!({ "it": hash })), 1e-3, height);
}

#[test]
fn code_reads_a_wired_texture() {
    let folder = tempfile::tempdir().unwrap();
    let byte = |x: u32, y: u32| 4 * x + 3 * y;
    image::RgbImage::from_fn(SIDE, SIDE, |x, y| [byte(x, y) as u8, 0, 0].into())
        .save(folder.path().join("ramp.png"))
        .unwrap();
    let reading = |body: &str| {
        let source = format!("fn f(map: texture_2d<f32>, blend: sampler, uv: vec2f) -> f32 {{ {body} }}");
        let mut document = flat(json!({
            "image": { "type": "texture", "settings": { "image": "ramp.png", "content": "data" } },
            "it": { "type": "code", "settings": { "code": source }, "inputs": { "map": "image.texture" } },
        }));
        document.folder = folder.path().into();
        document
    };
    let reads = [
        ("textureSample(map, blend, uv).r", [0, 0]),
        ("textureSampleLevel(map, blend, uv + 1.0, 0.0, vec2i(1, 2)).r", [1, 2]),
        ("textureSampleGrad(map, blend, uv, dpdx(uv) * 0.5, dpdy(uv) * 0.5).r", [0, 0]),
        (
            "textureLoad(map, vec2u(uv * vec2f(textureDimensions(map))), 0).r * f32(textureNumLevels(map) - 5u)",
            [0, 0],
        ),
        ("textureGather(0, map, blend, uv + 0.5 / 32.0).z", [1, 0]),
    ];
    for ((read, [right, down]), extra) in reads.into_iter().flat_map(|read| [(read, ""), (read, UNBOUNDED)]) {
        let texel = |share: f64, step: u32| ((share * f64::from(SIDE)) as u32 + step) % SIDE;
        let expected = |u, v| f64::from(byte(texel(u, right), texel(v, down))) / 255.0;
        assert_draws(&reading(&format!("{extra} return {read};")), 1e-3, expected);
    }

    // Away from its edges a ramp is a ramp under any filter.
    let mut raised = reading("return textureSample(map, blend, uv).r;");
    let inputs = &mut raised.graph.nodes.get_mut("out").unwrap().inputs;
    let wire = inputs.remove("color").unwrap();
    inputs.insert("offset".into(), wire);
    let point = Surface::new(&compiled(&raised)).unwrap().particle(Vec2::new(2.5, -5.0), 0.0);
    assert_close(&[point.position.y.into()], &[(4.0 * 19.5 + 3.0 * 7.5) / 255.0], 1e-5);
}

#[test]
fn a_typed_number_may_count_a_loop_in_the_editor_too() {
    let source = "fn f(gain: f32, octaves: f32, uv: vec2f) -> vec3f {
        var sum = 0.0;
        for (var i = 0; i < i32(octaves); i++) { sum += gain * uv.x; }
        return vec3f(0.0, sum, 0.0);
    }";
    let counted_by = |kind: &str| {
        document(
            json!({}),
            json!({
                "count": { "type": kind, "inputs": { "value": 3 } },
                "it": { "type": "code", "settings": { "code": source }, "inputs": { "octaves": "count", "gain": 4 } },
                "out": { "type": "output", "inputs": { "offset": "it" } },
            }),
        )
    };
    for live in [false, true] {
        let options = Options { live, ..Options::default() };
        let mut graph = compile(&counted_by("constant"), &options).unwrap();
        assert_eq!(Surface::new(&graph).unwrap().height(Vec2::ZERO, 0.0), 6.0);
        // The count takes compiling, and the gain does not.
        assert!(!graph.parameters.set_input(None, "count", "value", 5.0.into()));
        assert_eq!(graph.parameters.set_input(None, "it", "gain", 5.0.into()), live);
        assert!(
            compile(&counted_by("parameter"), &options)
                .unwrap_err()
                .to_string()
                .contains("fixed number of turns")
        );
    }
}
