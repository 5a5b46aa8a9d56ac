//! Graphs so large that their functions are cut into parts, or that they are refused.

use serde_json::{Map, Value as Json, json};
use tideforge::codegen::FrameWork;
use tideforge::graph::Document;

use crate::support::{assert_close, both_nagas, compiled, errors, evaluate, graph, tint};

/// Adds `n1` to `n{count}`, each made by `link` from its index and the id before it.
fn chain(nodes: Json, count: usize, link: impl Fn(usize, String) -> Json) -> Document {
    let mut nodes: Map<String, Json> = serde_json::from_value(nodes).unwrap();
    nodes.extend((1..=count).map(|index| (format!("n{index}"), link(index, format!("n{}", index - 1)))));
    graph(nodes.into())
}

#[test]
fn a_long_chain_compiles_and_differentiates_on_a_small_stack() {
    let ends = json!({
        "uv": { "type": "uv" },
        "n0": { "type": "length", "inputs": { "x": "uv" } },
        "lit": { "type": "lambert" },
        "out": { "type": "output", "inputs": { "offset": "n49999", "color": "lit" } },
    });
    let document = chain(ends, 49_999, |_, before| json!({ "type": "sin", "inputs": { "x": before } }));
    let run = move || {
        let compiled = compiled(&document);
        (compiled.shader(FrameWork::Shader).wgsl, evaluate(&compiled, compiled.offset, [0.0; 2], 0.0))
    };
    let (wgsl, offset) =
        std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
    assert!(wgsl.len() < 50_000 * 250, "{} bytes", wgsl.len());
    assert_close(&offset, &[(1..50_000).fold(0.5_f64.sqrt(), |x, _| x.sin()); 3], 1e-12);
    let longest = wgsl.split("\nfn ").map(|function| function.lines().count()).max().unwrap();
    assert!(longest < 2500, "naga takes long over a function of {longest} lines");
}

/// A lit height whose every part reads a loop, a function's results, a parameter and time from the first part.
fn tangled() -> Document {
    const LINKS: usize = 6100;
    let ends = json!({
        "uv": { "type": "uv" },
        "time": { "type": "time" },
        "beat": { "type": "sin", "inputs": { "x": "time" } },
        "share": { "type": "parameter", "inputs": { "value": 0.002 } },
        "wind": { "type": "parameter", "inputs": { "value": 6 } },
        "sea": { "type": "wind_sea", "inputs": { "wind_m_s": "wind" }, "settings": { "waves": 4 } },
        "n0": { "type": "dot", "inputs": { "a": "sea", "b": [0, 1, 0] } },
        "grain": { "type": "value_noise" },
        "height": { "type": "vec3", "inputs": { "y": format!("n{LINKS}") } },
        "late_sea": { "type": "wind_sea", "inputs": { "wind_m_s": 5 }, "settings": { "waves": 3 } },
        "moved": { "type": "add", "inputs": { "a": "height", "b": "late_sea" } },
        "lit": { "type": "lambert" },
        "out": { "type": "output", "inputs": { "offset": "moved", "color": "lit" } },
    });
    chain(ends, LINKS, |index, before| {
        let towards = ["n0", "grain", "beat"][index % 3];
        json!({ "type": "lerp", "inputs": { "a": before, "b": towards, "t": "share" } })
    })
}

#[test]
fn a_function_in_parts_passes_every_compiler() {
    let compiled = compiled(&tangled());
    tint([FrameWork::Shader, FrameWork::Host].map(|frame_work| {
        let (name, wgsl) = (format!("{frame_work:?}"), compiled.shader(frame_work).wgsl);
        assert!(wgsl.contains("= surface_offset_part_2(") && wgsl.contains("= surface_color_part_3("));
        both_nagas(&name, &wgsl);
        (name, wgsl)
    }));
}

#[cfg(feature = "render")]
#[test]
fn a_function_in_parts_gives_the_heights_and_normals_that_the_cpu_does() {
    let compiled = compiled(&tangled());
    let surface = tideforge::Surface::new(&compiled).unwrap();
    let probe = tideforge::render::Probe::new(&crate::preview::GPU, &compiled, FrameWork::Shader).unwrap();
    let xz = crate::surface::seas::scattered(5, 20);
    for (on_gpu, &xz) in probe.points(&xz, 2.5).unwrap().iter().zip(&xz) {
        let on_cpu = surface.at(xz, 2.5);
        let gaps = [on_gpu.position - on_cpu.position, on_gpu.normal - on_cpu.normal];
        assert!(gaps.iter().all(|gap| gap.length() < 1e-3), "{on_gpu:?} {on_cpu:?}");
    }
}

#[test]
fn slopes_of_slopes_are_allowed_a_few_deep_and_refused_soon_after() {
    let nested = |depth: usize| {
        let ends = json!({
            "n0": { "type": "gradient_noise" },
            "out": { "type": "output", "inputs": { "color": format!("n{}", 2 * depth) } },
        });
        chain(ends, 2 * depth, |index, before| match index % 2 {
            1 => json!({ "type": "normal_from_height", "inputs": { "height_m": before } }),
            _ => json!({ "type": "dot", "inputs": { "a": before, "b": [1, 2, 3] } }),
        })
    };
    both_nagas("nested", &compiled(&nested(4)).shader(FrameWork::Shader).wgsl);
    let errors = errors(&nested(40));
    assert!(matches!(&errors[..], [only] if only.contains("slopes of slopes")), "{errors:?}");
}
