//! Noise as people paste it is one surface on every evaluator, standing or scrolling.

use glam::{DVec2, Vec2};
use tideforge::Surface;

use super::evaluators::{Case, Question, ask_all, assert_none, first, misses};
use super::{WEEK_S, YEAR_S, raised_by_code};
use crate::support::compiled;
use crate::surface::seas::scattered;

/// Each is `fn hash(cell: vec2f) -> f32`.
const HASHES: [&str; 6] = [
    "fn hash(c: vec2f) -> f32 { return fract(sin(dot(c, vec2f(12.9898, 78.233))) * 43758.5453); }",
    "fn hash(c: vec2f) -> f32 { return fract(cos((c.x + c.y * 57.0) % 3.14) * 1e4); }",
    "fn hash(c: vec2f) -> f32 { var q = fract(c.xyx * 0.1031); q += dot(q, q.yzx + 33.33); return fract((q.x + q.y) * q.z); }",
    "fn ring(x: f32) -> f32 { return x - floor(x / 289.0) * 289.0; }
     fn mixed(x: f32) -> f32 { return ring((x * 34.0 + 1.0) * x); }
     fn hash(c: vec2f) -> f32 { return fract(mixed(mixed(ring(c.x)) + ring(c.y)) / 41.0); }",
    "fn hash(c: vec2f) -> f32 { var n = i32(c.x) + i32(c.y) * 57; n = (n << 13u) ^ n;
        return f32((n * (n * n * 15731 + 789221) + 1376312589) & 0x7fffffff) / 2147483648.0; }",
    "var<private> state: u32;
     fn next() -> u32 { state = state * 747796405u + 2891336453u; return (state >> ((state >> 28u) + 4u)) ^ state; }
     fn hash(c: vec2f) -> f32 { state = bitcast<u32>(c.x); state = next() ^ bitcast<u32>(c.y);
        return bitcast<f32>(((next() * 277803737u) >> 9u) | 0x3f800000u) - 1.0; }",
];

const VALUE_NOISE: &str = "
    fn noise(p: vec2f) -> f32 {
        let i = floor(p);
        let f = p - i;
        let u = f * f * (3.0 - 2.0 * f);
        return mix(mix(hash(i), hash(i + vec2f(1, 0)), u.x), mix(hash(i + vec2f(0, 1)), hash(i + vec2f(1, 1)), u.x), u.y);
    }";

const TRIANGLE_NOISE: &str = "
    fn corner(cell: vec2f, away: vec2f) -> f32 {
        let near = max(0.5 - dot(away, away), 0.0);
        return near * near * near * dot(away, vec2f(hash(cell), hash(cell + 7.0)) - 0.5);
    }
    fn noise(p: vec2f) -> f32 {
        let i = floor(p + (p.x + p.y) * 0.366025404);
        let a = p - i + (i.x + i.y) * 0.211324865;
        let o = select(vec2f(0, 1), vec2f(1, 0), a.x > a.y);
        return 40.0 * (corner(i, a) + corner(i + o, a - o + 0.211324865) + corner(i + 1.0, a - 0.57735027));
    }";

fn scrolling(hash: &str, noise: &str) -> String {
    format!(
        "{hash}{noise} fn f(p: vec2f, time: f32) -> f32 {{ return noise(p * 0.7 + time * vec2f(0.3, -0.11)); }}"
    )
}

#[test]
fn pasted_noise_is_one_surface() {
    let octaves = "fn f(p: vec2f) -> f32 { var q = p; var sum = 0.0;
        for (var i = 0; i < 3; i++) { sum += noise(q) / f32(2 << u32(i)); q = mat2x2f(1.6, 1.2, -1.2, 1.6) * q; } return sum; }";
    let mut sources: Vec<String> = HASHES.iter().map(|hash| scrolling(hash, VALUE_NOISE)).collect();
    sources.extend([
        scrolling(HASHES[0], TRIANGLE_NOISE),
        format!("{}{VALUE_NOISE}{octaves}", HASHES[0]),
        format!("{} fn f(p: vec2f) -> f32 {{ return hash(p); }}", HASHES[0]),
        format!("{} fn f(p: vec2f, time: f32) -> f32 {{ return hash(p + time); }}", HASHES[0]),
        format!(
            "{} fn f(p: vec2f, time: f32) -> f32 {{ return hash(fract(p * 0.1 + time * 0.3)); }}",
            HASHES[0]
        ),
        format!(
            "{} fn f(p: vec2f, time: f32) -> f32 {{ return hash(floor(p) + floor(time * 3.0)); }}",
            HASHES[0]
        ),
        format!(
            "{} fn f(p: vec2f, time: f32) -> f32 {{ return sin(p.x + time * (1.0 + hash(floor(p)))); }}",
            HASHES[0]
        ),
    ]);
    let mut places = scattered(7, 60);
    places.extend([Vec2::ZERO, Vec2::new(10.0, -20.0)]);
    let questions = [0.0, 1.5, 10.0, 3.7, WEEK_S + 0.3, YEAR_S + 0.21].map(|seconds| Question {
        places: places.clone(),
        seconds,
        set: Vec::new(),
    });
    let cases: Vec<Case> = sources
        .iter()
        .map(|source| Case { document: raised_by_code(source), questions: questions.to_vec() })
        .collect();
    let check = |(source, answers): (&String, Vec<_>)| {
        let heights = first(&answers);
        // After a year some of these hash numbers past 2^24, so there they need only agree.
        for at_one_time in heights.chunks(places.len()).take(questions.len() - 1) {
            let range =
                at_one_time.iter().fold([f64::MAX, f64::MIN], |[low, high], &y| [low.min(y), high.max(y)]);
            assert!(range[1] - range[0] > 0.3, "{source} is nearly flat: {range:?}");
        }
        misses(source, &answers, &heights, |_| 1e-4)
    };
    assert_none(sources.iter().zip(ask_all(&cases)).flat_map(check).collect());
}

#[test]
fn scrolling_noise_only_slides_after_a_week() {
    for noise in [VALUE_NOISE, TRIANGLE_NOISE] {
        let surface = Surface::new(&compiled(&raised_by_code(&scrolling(HASHES[0], noise)))).unwrap();
        for place in scattered(8, 20) {
            let height = surface.height(place, WEEK_S);
            // Long enough for cells to pass the origin.
            for later_s in (1..200).map(|frame| f64::from(frame) / 20.0) {
                let carried = place.as_dvec2() - DVec2::new(0.3, -0.11) / 0.7 * later_s;
                let found = surface.height(carried.as_vec2(), WEEK_S + later_s);
                assert!((found - height).abs() < 2e-4, "at {place}, {later_s} s on: {found}, not {height}");
            }
        }
    }
}

/// After ten years these cells are numbered far past what an `f32` can count.
#[test]
fn integers_and_remainders_go_on_telling_moving_cells_apart() {
    let cell = "let cell = floor(p.x + time * 0.7) + 1.0;";
    let bodies = ["f32(i32(cell) & 1023)", "f32(u32(cell) % 1024u)", "cell % 1024.0"];
    let (places, seconds): (Vec<Vec2>, _) =
        ((-20..20).map(|step| Vec2::X * 0.37 * step as f32).collect(), 10.0 * YEAR_S + 0.3);
    let expected: Vec<f64> =
        places.iter().map(|xz| ((f64::from(xz.x) + seconds * 0.7).floor() + 1.0) % 1024.0).collect();
    let case = |body| Case {
        document: raised_by_code(&format!("fn f(p: vec2f, time: f32) -> f32 {{ {cell} return {body}; }}")),
        questions: vec![Question { places: places.clone(), seconds, set: Vec::new() }],
    };
    let check = |(body, answers): (&&str, Vec<_>)| misses(body, &answers, &expected, |_| 0.0);
    assert_none(bodies.iter().zip(ask_all(&bodies.map(case))).flat_map(check).collect());
}

#[test]
fn a_table_of_256_is_read_at_any_index() {
    let mut table: Vec<i32> = (0..256).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut table);
    let entries = table.iter().map(i32::to_string).collect::<Vec<_>>().join(", ");
    let source = format!(
        "const ORDER = array<i32, 256>({entries});
        fn f(p: vec2f) -> f32 {{ let c = vec2i(floor(p)) & vec2i(255); return f32(ORDER[(ORDER[c.x] + c.y) % 256]); }}"
    );
    let places = scattered(9, 100);
    let entry = |index: i32| table[index.rem_euclid(256) as usize];
    let expected: Vec<f64> =
        places.iter().map(|p| entry(entry(p.x.floor() as i32) + p.y.floor() as i32).into()).collect();
    let case = Case {
        document: raised_by_code(&source),
        questions: vec![Question { places, ..Question::default() }],
    };
    assert!(crate::support::wgsl(&case.document).len() < 10_000, "the table is searched, not looked up");
    assert_none(misses("the table", &ask_all(&[case])[0], &expected, |_| 0.0));
}
