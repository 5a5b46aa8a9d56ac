//! Surface queries against the usual hand-written port of a wave shader: `cargo bench --bench queries`.
//!
//! The contenders take turns, and each one's quickest round is kept, so the ratios hold on a busy machine.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use serde_json::{Value as Json, json};
use tideforge::compile::{Options, compile};
use tideforge::graph::Document;
use tideforge::surface::{Evaluator, StandInHost};
use tideforge::{Surface, SurfacePoint, presets};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const POINTS: usize = 4096;

/// Water4's Advanced material, on a tile scaled by a half.
#[derive(Clone, Copy)]
struct Water4 {
    amplitude: [f32; 4],
    frequency: [f32; 4],
    steepness: [f32; 4],
    speed: [f32; 4],
    direction: [Vec2; 4],
}

const ADVANCED: Water4 = Water4 {
    amplitude: [0.07, 0.38, 0.0875, 0.1125],
    frequency: [0.5, 0.38, 0.59, 0.6],
    steepness: [7.0, 2.0, 6.0, 2.0],
    speed: [-3.0, 2.0, 1.0, 3.0],
    direction: [
        Vec2::new(0.469144, 0.354051),
        Vec2::new(-0.2, 0.1),
        Vec2::new(0.703389, -0.68),
        Vec2::new(0.717574, -0.2),
    ],
};

impl Water4 {
    /// Four fixed-point steps, one point at a time.
    #[inline(always)]
    fn height(&self, xz: Vec2, seconds: f32) -> f32 {
        let phase =
            |i: usize, rest: Vec2| self.frequency[i] * self.direction[i].dot(rest) + self.speed[i] * seconds;
        let mut rest = xz;
        for _ in 0..4 {
            let mut sway = Vec2::ZERO;
            for i in 0..4 {
                sway += self.direction[i] * (self.steepness[i] * self.amplitude[i] * phase(i, rest).cos());
            }
            rest = xz - sway;
        }
        (0..4).map(|i| self.amplitude[i] * phase(i, rest).sin()).sum()
    }
}

fn document(mut nodes: Json) -> Outcome<Document> {
    nodes["out"] = json!({ "type": "output", "inputs": { "offset": "offset" } });
    Ok(Document::parse(&json!({ "format": 1, "nodes": nodes }).to_string(), "bench")?)
}

fn surface(nodes: Json) -> Outcome<Surface> {
    Ok(Surface::new(&compile(&document(nodes)?, &Options::default())?)?)
}

/// The sum of `count` nodes.
fn sum_of(count: usize, node: impl Fn(f64) -> Json) -> Json {
    let (mut nodes, mut total) = (json!({}), json!(0));
    for index in 0..count {
        let sum = if index + 1 == count { "total".to_owned() } else { format!("sum{index}") };
        nodes[format!("term{index}")] = node(index as f64);
        nodes[&sum] = json!({ "type": "add", "inputs": { "a": total, "b": format!("term{index}") } });
        total = sum.into();
    }
    nodes
}

fn many_waves(count: usize) -> Json {
    let mut nodes = sum_of(count, |index| {
        let (wavelength_m, heading) = (60.0 * 0.02_f64.powf(index / count as f64), 2.4 * index);
        json!({ "type": "gerstner", "inputs": {
            "wavelength_m": wavelength_m, "amplitude_m": 0.12 * wavelength_m / count as f64,
            "direction": [heading.cos(), heading.sin()],
        }})
    });
    nodes["offset"] = json!({ "type": "reroute", "inputs": { "x": "total" } });
    nodes
}

/// Eight layers of gradient noise, scaled along each axis.
fn noise(scale: [f64; 3]) -> Json {
    let mut nodes =
        sum_of(8, |index| json!({ "type": "gradient_noise", "inputs": { "scale": 2.0 + 1.5 * index } }));
    nodes["offset"] = json!({ "type": "multiply", "inputs": { "a": "total", "b": scale } });
    nodes
}

struct Contender<'a> {
    name: String,
    work: Box<dyn FnMut(f64) + 'a>,
}

fn contender<'a>(name: &str, work: impl FnMut(f64) + 'a) -> Contender<'a> {
    Contender { name: name.to_owned(), work: Box::new(work) }
}

/// The quickest time of each. Every round is at a new time, so no frame work is carried over.
fn race(contenders: &mut [Contender], rounds: u32) -> Vec<Duration> {
    let mut quickest = vec![Duration::MAX; contenders.len()];
    for round in 0..rounds {
        for (contender, quickest) in contenders.iter_mut().zip(&mut quickest) {
            let start = Instant::now();
            (contender.work)(black_box(1.0 + f64::from(round) / 60.0));
            *quickest = start.elapsed().min(*quickest);
        }
    }
    quickest
}

fn report(contenders: &mut [Contender], points: usize, rounds: u32) {
    let times = race(contenders, rounds);
    for (contender, time) in contenders.iter().zip(&times) {
        let (ns, ratio) = (time.as_secs_f64() * 1e9 / points as f64, times[0].div_duration_f64(*time));
        println!("{:<52}{ns:>9.1} ns a point{ratio:>8.2}x", contender.name);
    }
    println!();
}

fn batch<'a>(name: &str, surface: Surface, xz: &'a [Vec2]) -> Contender<'a> {
    let mut heights = vec![0.0; xz.len()];
    contender(name, move |seconds| surface.heights(xz, seconds, black_box(&mut heights)))
}

/// Asks for heights one at a time.
fn each(xz: &[Vec2], height: impl Fn(usize, Vec2) -> f32) {
    black_box(xz.iter().enumerate().map(|(index, &xz)| height(index, xz)).sum::<f32>());
}

fn main() -> Outcome {
    if std::env::args().any(|argument| argument == "rays") {
        return rays();
    }
    let mut random = fastrand::Rng::with_seed(1);
    let million: Vec<Vec2> =
        (0..1_000_000).map(|_| Vec2::new(random.f32(), random.f32()) * 100.0 - 50.0).collect();
    let xz = &million[..POINTS];
    let water4 =
        |scale: f64| surface(json!({ "offset": { "type": "gerstner4", "inputs": { "scale": scale } } }));
    let advanced = &water4(0.5)?;
    let gap_m =
        xz.iter().map(|&xz| (ADVANCED.height(xz, 1.0) - advanced.height(xz, 1.0)).abs()).fold(0.0, f32::max);
    assert!(gap_m < 2e-3, "the port and the graph are different seas, by {gap_m} m");

    let (port, mut points) = (black_box(ADVANCED), vec![SurfacePoint::default(); POINTS]);
    let mut contenders = vec![
        contender("Water4 Advanced: scalar port, 4 fixed-point steps", |s| {
            each(xz, |_, xz| port.height(xz, s as f32))
        }),
        batch("  4,096 heights", advanced.clone(), xz),
        batch("  4,096 heights, at 0.94 of the folding limit", water4(1.0)?, xz),
        contender("  4,096 positions, normals and velocities", |s| {
            advanced.points(xz, s, black_box(&mut points))
        }),
        contender("  single heights", |s| each(xz, |_, xz| advanced.height(xz, s))),
        contender("  single heights, each at another time", |s| {
            each(xz, |i, xz| advanced.height(xz, s + i as f64))
        }),
        batch("32 Gerstner waves", surface(many_waves(32))?, xz),
        batch("8 layers of noise, up and down", surface(noise([0.0, 0.2, 0.0]))?, xz),
        batch("8 layers of noise, sideways too", surface(noise([0.2; 3]))?, xz),
    ];
    for name in presets::names() {
        contenders.push(batch(&format!("preset {name}"), Surface::open(name)?, xz));
    }
    report(&mut contenders, POINTS, 100);

    let mut heights = vec![0.0; million.len()];
    let threads = format!("  on {} threads", rayon::current_num_threads());
    let in_parallel = contender(&threads, |seconds| {
        let batches = million.par_chunks(POINTS).zip(heights.par_chunks_mut(POINTS));
        batches.for_each(|(xz, heights)| advanced.heights(xz, seconds, heights));
    });
    report(
        &mut [batch("A million heights on one thread", advanced.clone(), &million), in_parallel],
        million.len(),
        15,
    );
    rays()?;
    thumbnails()
}

/// The usual ray cast: even steps until the ray is under water, and then halving.
fn marched(surface: &Surface, [origin, direction]: [Vec3; 2], seconds: f64) -> Option<f32> {
    const STEP_M: f32 = 0.25;
    let is_under = |distance_m: f32| {
        let point = origin + direction * distance_m;
        point.y < surface.height(point.xz(), seconds)
    };
    let far_m = (1..4000).map(|step| step as f32 * STEP_M).find(|&distance_m| is_under(distance_m))?;
    let halved = |[near, far]: [f32; 2], _| match 0.5 * (near + far) {
        middle if is_under(middle) => [near, middle],
        middle => [middle, far],
    };
    Some((0..8).fold([far_m - STEP_M, far_m], halved)[1])
}

/// Rays that start so high over the level, and fall by an angle in a range. Alone: `cargo bench --bench queries rays`.
fn rays() -> Outcome {
    let open = |name| Surface::open(name);
    for (name, surface, height_m, [least_deg, most_deg]) in [
        ("storm", open("storm")?, 3.0, [1.0, 5.0]),
        ("storm", open("storm")?, 5.0, [1.0, 3.0]),
        ("storm", open("storm")?, 2.0, [0.3, 1.0]),
        ("storm", open("storm")?, 10.0, [20.0, 90.0]),
        ("open_ocean", open("open_ocean")?, 2.0, [1.0, 5.0]),
        ("water4_advanced", open("water4_advanced")?, 2.0, [1.0, 5.0]),
        ("shallow_to_deep", open("shallow_to_deep")?, 2.0, [1.0, 5.0]),
        ("8 layers of noise", surface(noise([0.0, 0.2, 0.0]))?, 3.0, [1.0, 5.0]),
    ] {
        let mut random = fastrand::Rng::with_seed(2);
        let mut ray = || {
            let (xz, heading) =
                (Vec2::new(random.f32(), random.f32()) * 100.0 - 50.0, Vec2::from_angle(random.f32() * 6.3));
            let fall = (least_deg + (most_deg - least_deg) * random.f32()).to_radians();
            [Vec3::new(xz.x, height_m, xz.y), (heading * fall.cos()).extend(-fall.sin()).xzy()]
        };
        let rays: Vec<[Vec3; 2]> = (0..200).map(|_| ray()).collect();
        let cast = |[origin, direction]: [Vec3; 2], seconds| {
            Some(surface.cast_ray(origin, direction, 1e3, seconds)?.distance_m)
        };
        // In tens, so that some round of each is undisturbed.
        let mut us = [0.0; 2];
        for few in rays.chunks(10) {
            let mut contenders = [
                contender("", |_| few.iter().for_each(|&ray| _ = black_box(cast(ray, 1.0)))),
                contender("", |_| few.iter().for_each(|&ray| _ = black_box(marched(&surface, ray, 1.0)))),
            ];
            us.iter_mut()
                .zip(race(&mut contenders, 5))
                .for_each(|(us, time)| *us += time.as_secs_f64() * 1e6 / rays.len() as f64);
        }
        let distances = rays.iter().filter_map(|&ray| cast(ray, 1.0).zip(marched(&surface, ray, 1.0)));
        let (mean_m, late) = distances.fold((0.0, 0), |(mean_m, late), (cast_m, marched_m)| {
            (mean_m + cast_m / rays.len() as f32, late + usize::from(marched_m > cast_m + 0.02))
        });
        let name = format!("{name}, from {height_m} m at {least_deg} to {most_deg} degrees");
        println!(
            "{name:<52}{:>9.1} us a ray of {mean_m:.0} m; marching {:.0} us, and {late} of {} late",
            us[0],
            us[1],
            rays.len()
        );
    }
    println!();
    Ok(())
}

/// Every node's first output over 48x48 points, set-up included.
fn thumbnails() -> Outcome {
    let mut graphs = vec![("100 waves, summed".to_owned(), document(many_waves(100))?)];
    for name in presets::names() {
        graphs.push((format!("preset {name}"), presets::load(name)?));
    }
    for (name, document) in graphs {
        let compiled = compile(&document, &Options { live: true, ..Options::default() })?;
        let (images, stand_in) = (compiled.load_textures()?, StandInHost::new(compiled.size_m));
        let values: Vec<_> = compiled
            .nodes
            .iter()
            .filter_map(|node| node.outputs.first()?.values().first())
            .copied()
            .collect();
        let draw = contender(&name, |seconds| {
            black_box(Evaluator::new(&compiled, &values, &images).grid(
                48,
                48,
                &compiled.parameters,
                seconds,
                &stand_in,
            ));
        });
        let ms = 1e3 * race(&mut [draw], 5)[0].as_secs_f64();
        println!("{:<52}{ms:>9.1} ms", format!("{} thumbnails: {name}", values.len()));
    }
    Ok(())
}
