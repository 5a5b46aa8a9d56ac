//! Seeded random code: as the IR lowers it, and as a GPU runs the very same WGSL.

use glam::Vec2;
use tideforge::Surface;
use tideforge::codegen::FrameWork;
use tideforge::render::Probe;
use wgpu::util::DeviceExt;

use super::raised_by_code;
use crate::preview::GPU;
use crate::support::{compiled, seeds, tint};

/// Floats are kept to small multiples of a quarter, so that no way of rounding gives another result.
const START: &str = "
    struct Pair { count: i32, place: vec2f }
    var<private> state: u32 = 7u;
    fn next() -> u32 { state = state * 747796405u + 1u; return state >> 3u; }
    fn tame(x: f32) -> f32 { return floor(clamp(x, -64.0, 64.0) * 4.0) * 0.25; }
    fn bump(pair: ptr<function, Pair>, by: i32) { if by < 0 { return; } (*pair).count += by; }
    fn f(p: vec2f) -> f32 {
        var x = p.x; var y = p.y;
        var i = i32(x * 4.0); var j = i32(y * 4.0) * 40503;
        var u = u32(i) * 2654435769u; var w = u32(j);
        var v = vec3f(x, y, 1.5); var n = vec3i(i, j, -3);
        var m = mat2x2f(x, 0.5, -1.0, y);
        var list = array<f32, 5>(x, 2.0, y, -0.75, 3.0);
        var table = array<u32, 11>(3u, 1u, 4u, 1u, 5u, 9u, 2u, 6u, 5u, 35u, 89u);
        var pair = Pair(i, p);";

const END: &str = "
        let floats = x + y * 3.0 + dot(v, vec3f(5.0, 7.0, 9.0)) + list[0] - list[2] + list[4] + m[1].x + pair.place.y;
        let bits = u32(i * 3 + j + n.x * 5 + n.y * 7 + n.z + pair.count + i32(floats * 4.0)) + u * 11u + w + state + table[3];
        return f32((bits ^ (bits >> 20u)) & 0xfffffu);
    }";

/// A capital letter stands for an expression of that kind: Float, Int, Uint or Bool. `S` is a statement.
/// The first few of each kind hold no other.
fn patterns(kind: char) -> (usize, &'static [&'static str]) {
    match kind {
        'F' => (
            6,
            &[
                "x",
                "y",
                "v.z",
                "(x * 0.5)",
                "pair.place.x",
                "m[0].y",
                "tame(F + F)",
                "tame(F * F)",
                "tame(F - 1.75)",
                "min(F, F)",
                "abs(F)",
                "floor(F)",
                "ceil(F)",
                "round(F)",
                "trunc(F)",
                "fract(F)",
                "sign(F)",
                "step(F, F)",
                "(F % 2.0)",
                "select(F, F, B)",
                "f32((I & 0xffff) % 50 - 25)",
                "f32(U & 63u)",
                "f32(B)",
                "list[U % 5u]",
                "v[U % 3u]",
                "m[U % 2u].x",
                "tame(dot(v, vec3f(F, F, 1.0)))",
                "tame((m * vec2f(F, F)).y)",
                "tame((vec2f(F, 2.0) * transpose(m)).x)",
                "tame(determinant(m))",
                "tame(cross(v, vec3f(F, 1.0, F)).z)",
                "tame(mix(F, F, 0.25))",
                "modf(F).fract",
                "tame(ldexp(F, I & 3))",
                "(bitcast<f32>((U & 0x600000u) | 0x3f800000u))",
            ],
        ),
        'I' => (
            4,
            &[
                "i",
                "j",
                "n.y",
                "pair.count",
                "(I + I)",
                "(I - I)",
                "(I * I)",
                "(0 - I)",
                "(~I)",
                "(I / ((I & 255) + 1))",
                "(I / -7)",
                "(abs(I >> 1u) % 289)",
                "(I & I)",
                "(I | I)",
                "(I ^ I)",
                "(I << (U & 31u))",
                "(I >> (U & 31u))",
                "min(I, I)",
                "clamp(I, -9, 700)",
                "sign(I)",
                "i32(F)",
                "i32(U)",
                "select(I, I, B)",
                "n[U % 3u]",
                "dot(n, vec3i(I, 3, I))",
                "firstLeadingBit(I)",
                "extractBits(I, U % 16u, 9u)",
                "((n * vec3i(I)) >> vec3u(1u, 2u, 3u)).z",
            ],
        ),
        'U' => (
            3,
            &[
                "u",
                "w",
                "state",
                "(U + U)",
                "(U - U)",
                "(U * U)",
                "(U / (U | 1u))",
                "(U % (U | 1u))",
                "(U & U)",
                "(U ^ U)",
                "(U << (U & 31u))",
                "(U >> (U & 31u))",
                "max(U, U)",
                "u32(abs(F))",
                "bitcast<u32>(I)",
                "bitcast<u32>(abs(F))",
                "table[U % 11u]",
                "countOneBits(U)",
                "reverseBits(U)",
                "firstTrailingBit(U)",
                "insertBits(U, U, 5u, U % 20u)",
                "next()",
                "pack4x8unorm(vec4f(floor(v), floor(F)))",
            ],
        ),
        'B' => (
            2,
            &[
                "(x < y)",
                "(u > w)",
                "(F <= F)",
                "(F == F)",
                "(I < I)",
                "(I >= I)",
                "(U < U)",
                "((U & 3u) != 1u)",
                "!B",
                "(B && B)",
                "(B || B)",
                "(B == B)",
                "any(v > vec3f(F))",
                "all(n < vec3i(I))",
            ],
        ),
        _ => (
            13,
            &[
                "x = tame(F);",
                "y = tame(F);",
                "i = I;",
                "j += I;",
                "u ^= U;",
                "w = U;",
                "v[u % 3u] = tame(F);",
                "list[w % 5u] = tame(F);",
                "table[u % 11u] = U;",
                "n = select(n.zxy, vec3i(I), v < vec3f(F));",
                "m[w % 2u] = vec2f(tame(F), 1.0);",
                "bump(&pair, I);",
                "pair.place[u % 2u] = tame(F);",
                "if B { S S }",
                "if B { S } else if B { S } else { S }",
                "if B && B && B { return F; }",
                "switch I & 7 { case 0, 3: { S } case 1: { S if B { break; } S } default: { S } case 5: {} }",
                "switch U % 3u { case 2u, default: { S } case 0u: { S } }",
                "for (var k = -1; k <= 1; k++) { j += k; if B { continue; } S if B { break; } S }",
                "for (var k = 0u; k < 3u; k++) { switch u % 3u { case 0u: { continue; } case 1u: { S } default: {} } u += k + 1u; }",
                "{ var k = 1u; loop { S continuing { k *= 2u; break if k > 4u || B; } } }",
            ],
        ),
    }
}

fn written(kind: char, depth: u32, random: &mut fastrand::Rng) -> String {
    let (simple, all) = patterns(kind);
    let pattern = all[random.usize(..if depth == 0 { simple } else { all.len() })];
    let letters: Vec<char> = pattern.chars().collect();
    let is_hole = |index: usize| {
        let is_word =
            |index: Option<usize>| index.and_then(|i| letters.get(i)).is_some_and(|c| c.is_alphanumeric());
        "FIUBS".contains(letters[index]) && !is_word(index.checked_sub(1)) && !is_word(Some(index + 1))
    };
    let piece = |index: usize| match letters[index] {
        inner if is_hole(index) => {
            written(inner, if kind == 'S' && inner != 'S' { 2 } else { depth - 1 }, random)
        }
        letter => letter.to_string(),
    };
    (0..letters.len()).map(piece).collect()
}

fn run_as_written(source: &str, places: &[Vec2]) -> Vec<f32> {
    let wgsl = format!(
        "{source}
        @group(0) @binding(0) var<storage, read_write> rows: array<vec2f>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {{ rows[id.x].x = f(rows[id.x]); }}"
    );
    let (device, contents) = (&GPU.device, bytemuck::cast_slice(places));
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(wgsl.into()),
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: "main",
        compilation_options: Default::default(),
        cache: None,
    });
    let buffer =
        |usage| device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
    let rows = buffer(wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
    let readable = buffer(wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: rows.as_entire_binding() }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(places.len() as u32, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&rows, 0, &readable, 0, rows.size());
    GPU.queue.submit([encoder.finish()]);
    let (sender, mapped) = std::sync::mpsc::channel();
    readable.slice(..).map_async(wgpu::MapMode::Read, move |result| sender.send(result).unwrap());
    device.poll(wgpu::Maintain::Wait);
    mapped.recv().unwrap().unwrap();
    bytemuck::cast_slice::<u8, Vec2>(&readable.slice(..).get_mapped_range()).iter().map(|row| row.x).collect()
}

#[test]
fn random_code_gives_what_a_gpu_makes_of_the_same_wgsl() {
    let mut shaders = Vec::new();
    for seed in seeds(60) {
        let mut random = fastrand::Rng::with_seed(seed);
        let body: Vec<String> = (0..7).map(|_| written('S', 2, &mut random)).collect();
        let source = format!("{START}\n{}{END}", body.join("\n"));
        let places: Vec<Vec2> =
            (0..48).map(|_| Vec2::from([0; 2].map(|_| random.i32(-40..40) as f32 / 4.0))).collect();
        let graph = compiled(&raised_by_code(&source));
        let mut on_cpu = vec![Default::default(); places.len()];
        Surface::new(&graph).unwrap().particles(&places, 0.0, &mut on_cpu);
        let on_gpu = Probe::new(&GPU, &graph, FrameWork::Shader).unwrap().particles(&places, 0.0).unwrap();
        let expected = run_as_written(&source, &places);
        for (who, points) in [("CPU", on_cpu), ("GPU", on_gpu)] {
            let found: Vec<f32> = points.iter().map(|point| point.position.y).collect();
            assert_eq!(found, expected, "seed {seed}, lowered for the {who}:\n{}", body.join("\n"));
        }
        shaders.push((format!("seed{seed}"), graph.shader(FrameWork::Shader).wgsl));
    }
    tint(shaders);
}
