//! What keeps the editor from stalling, measured through real input events: `cargo bench --bench editor`.
//! Name `canvas`, `thumbnails`, `picture` or `large` to run only those. `memory` takes minutes on a software
//! adapter, so it runs only when named.

#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "../../tests/editor/driver.rs"]
mod driver;
mod stock;

use std::sync::Arc;
use std::time::{Duration, Instant};

use driver::{CTRL, Driver, EMPTY, NONE, folder_with, shared_graphics};
use eframe::egui::{Event, Key, PointerButton, pos2, vec2};
use serde_json::{Value as Json, json};
use tideforge::codegen::FrameWork;
use tideforge::compile::{Options, compile};
use tideforge::editor::Picture;
use tideforge::graph::{Document, Input, Node};
use tideforge::render::{Frame, Gpu, Preview};
use tideforge::support::timing::median;

/// As in the `tideforge` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A square of tightly packed nodes, each reading one or two in the column before it, and an output.
fn grid(count: usize) -> Json {
    let (rows, mut random) = (count.isqrt(), fastrand::Rng::with_seed(1));
    let mut nodes = json!({});
    for i in 0..count - 1 {
        let (column, row) = (i / rows, i % rows);
        let mut source = || format!("n{}", (column - 1) * rows + (row + random.usize(..3)).min(rows - 1));
        let mut node = match i % 5 {
            _ if column == 0 => json!({ "type": "gradient_noise", "inputs": { "scale": row + 2 } }),
            0 => json!({ "type": "sin", "inputs": { "x": source() } }),
            1 => json!({ "type": "lerp", "inputs": { "a": source(), "b": source(), "t": 0.3 } }),
            2 => json!({ "type": "multiply", "inputs": { "a": source(), "b": 1.5 } }),
            _ => json!({ "type": "subtract", "inputs": { "a": source(), "b": source() } }),
        };
        node["at"] = json!([column * 220, row * 200]);
        nodes[format!("n{i}")] = node;
    }
    nodes["out"] = json!({ "type": "output", "inputs": { "color": format!("n{}", count - 2) }, "at": [count / rows * 220 + 220, 0] });
    nodes
}

fn wall_ms(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1e3
}

/// This thread's CPU time where Linux tells it, so that other load does not count.
fn cpu_ms(work: impl FnOnce()) -> f64 {
    let now_ms = || {
        std::thread::sleep(Duration::from_micros(1));
        let text = std::fs::read_to_string("/proc/thread-self/schedstat").ok()?;
        Some(text.split(' ').next()?.parse::<f64>().ok()? / 1e6)
    };
    let (before, wall, after) = (now_ms(), wall_ms(work), now_ms());
    after.zip(before).map_or(wall, |(after, before)| after - before)
}

fn canvas() {
    let nodes = grid(2000);
    let mut stock = stock::Stock::new(&nodes);
    let mut driver = Driver::with(nodes);
    println!("A whole editor frame at 2,000 nodes while panning, against stock draw_graph_editor alone.");
    println!("zoom   layout ms: ours  stock  ratio    with tessellation: ours  stock  ratio");
    for zoom in [1.0, 0.7, 0.5, 0.35, 0.28, 0.2, 0.09] {
        driver.press(NONE, Key::Home);
        driver.hover(pos2(500.0, 480.0));
        let now = (driver.rect("n1980").left() - driver.rect("n0").left()) / (45.0 * 220.0);
        driver.send([Event::Zoom(zoom / now)]);
        driver.settle();
        stock.zoom = zoom.max(0.2);
        let mut times = [const { Vec::new() }; 4];
        for step in 0..41 {
            let delta = vec2(3.0, 0.0) * if step % 2 == 0 { 1.0 } else { -1.0 };
            let pan = Event::MouseWheel { unit: eframe::egui::MouseWheelUnit::Point, delta, modifiers: NONE };
            times[0].push(cpu_ms(|| driver.send([pan])));
            times[2].push(cpu_ms(|| drop(driver.ctx.tessellate(std::mem::take(&mut driver.shapes), 1.0))));
            let mut shapes = Vec::new();
            times[1].push(cpu_ms(|| shapes = stock.frame(driver.size)));
            times[3].push(cpu_ms(|| drop(stock.ctx.tessellate(shapes, 1.0))));
        }
        let [ours, theirs, our_mesh, their_mesh] = times.map(median);
        let (all, their_all) = (ours + our_mesh, theirs + their_mesh);
        println!(
            "{zoom:<4}  {ours:15.2} {theirs:6.1} {:6.3} {all:27.2} {their_all:6.1} {:6.3}",
            ours / theirs,
            all / their_all
        );
    }
}

/// Runs a frame whenever the editor asks for one, as a window would.
fn run_until(driver: &mut Driver, is_done: impl Fn(&Driver) -> bool) {
    let this_thread = std::thread::current();
    driver.ctx.set_request_repaint_callback(move |request| {
        if request.delay.is_zero() {
            this_thread.unpark();
        }
    });
    let started = Instant::now();
    while !is_done(driver) {
        assert!(started.elapsed().as_secs() < 60, "the edit had no effect");
        std::thread::park_timeout(Duration::from_millis(20));
        driver.send([]);
    }
}

fn thumbnails() {
    let mut driver = Driver::with(grid(200));
    driver.size = vec2(2560.0, 1440.0);
    [Key::K, Key::Home].into_iter().for_each(|key| driver.press(NONE, key));
    let rewire = |step: usize| {
        driver.drag_to(
            driver.output(&format!("n{}.value", 3 + step % 2)),
            driver.input("n15.x"),
            PointerButton::Primary,
        );
        let old = driver.thumbnails.clone().unwrap();
        let ms = wall_ms(|| {
            driver.button(PointerButton::Primary, false);
            run_until(&mut driver, |driver| {
                driver.thumbnails.as_ref().is_some_and(|new| !Arc::ptr_eq(new, &old))
            });
        });
        driver.settle();
        ms
    };
    let times: Vec<f64> = (0..31).map(rewire).collect();
    let (worst, sheet) = (times.iter().copied().fold(0.0, f64::max), driver.thumbnails.unwrap().size);
    println!(
        "Rewire to fresh thumbnails, 200 nodes all in view (a {sheet:?} px sheet): median {:.1} ms, worst {worst:.1} ms",
        median(times)
    );
}

/// wgpu's time to make a pipeline of this document's shader, plus the driver's to draw with it for the first time.
fn driver_alone_ms(gpu: &Gpu, preview: &mut Preview, document: &Document, frame: &Frame) -> f64 {
    let compiled = compile(document, &Options { live: true, ..Options::default() }).unwrap();
    let source = wgpu::ShaderSource::Wgsl(compiled.shader(FrameWork::Host).wgsl.into());
    preview.set_water(compiled.load_textures().unwrap(), compiled).unwrap();
    wall_ms(|| {
        let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let attributes = &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32];
        let buffers =
            &[wgpu::VertexBufferLayout { array_stride: 16, step_mode: Default::default(), attributes }];
        let targets = &[Some(wgpu::TextureFormat::Rgba16Float.into())];
        let options = wgpu::PipelineCompilationOptions::default;
        let _pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: "vertex_main",
                compilation_options: options(),
                buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: "fragment_main",
                compilation_options: options(),
                targets,
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview: None,
            cache: None,
        });
        preview.draw(frame).unwrap();
        gpu.device.poll(wgpu::Maintain::Wait);
    })
}

fn picture() {
    println!("Edit to new picture, against wgpu and the driver alone on the same WGSL:");
    for name in ["toon_water", "tropical_shallows"] {
        let mut document = tideforge::presets::load(name).unwrap();
        document.scene = serde_json::from_value(json!({ "name": "sea", "floaters": [] })).unwrap();
        document.graph.add("veil", Node { at: Some([0.0, -600.0]), ..Node::new("cos") });
        let output = document.graph.nodes.values_mut().find(|node| node.kind == "output").unwrap();
        output.inputs.insert("clip".into(), Input::Wire("veil".into()));
        let (folder, ours, other) = (folder_with(json!({})), shared_graphics(), Gpu::new().unwrap());
        document.save(folder.path().join("graph.json")).unwrap();
        let (gpu, mut bare) = (ours.gpu().clone(), Preview::new(&other));
        let mut driver = Driver::open(folder, Some(ours));
        driver.press(NONE, Key::K);
        driver.press(NONE, Key::Home);
        driver.click(driver.rect("veil").center());
        driver.press(NONE, Key::Delete);
        let (mut times, mut ratios) = (Vec::new(), Vec::new());
        for step in 0..5 {
            let pipelines = |driver: &Driver| {
                driver.editor.preview().map(|(own, _)| (own.pipelines_built, own.is_building))
            };
            let done = pipelines(&driver).map(|(built, _)| (built + 1, false));
            let ms = wall_ms(|| {
                driver.holding(CTRL, |driver| driver.key([Key::Z, Key::Y][step % 2], true));
                run_until(&mut driver, |driver| pipelines(driver) == done);
                gpu.device.poll(wgpu::Maintain::Wait);
            });
            let (&Picture { scale, .. }, rect) = driver.editor.preview().unwrap();
            driver.settle();
            let document = driver.editor.document();
            ratios.push(
                ms / driver_alone_ms(
                    &other,
                    &mut bare,
                    document,
                    &Frame {
                        scale,
                        ..Frame::new(document, [rect.width(), rect.height()].map(|side| side.round() as u32))
                    },
                ),
            );
            times.push(ms);
        }
        println!("  {name}: {:.0} ms, {:.2}x", median(times), median(ratios));
    }
}

fn memory() {
    let resident_mib = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        line.and_then(|line| line.split_whitespace().next()?.parse::<f64>().ok())
            .map_or(f64::NAN, |kib| kib / 1024.0)
    };
    let mut driver = Driver::open(folder_with(driver::sample_nodes()), Some(shared_graphics()));
    // A small window, since it is the pipelines that matter and not their pixels.
    driver.size = vec2(700.0, 400.0);
    [Key::K, Key::Home].into_iter().for_each(|key| driver.press(NONE, key));
    for step in 1..=2000 {
        driver.wire(["parts.y", "parts.x", "wave.value"][step % 3], "mix.t");
        driver.commands.clear();
        if step % 400 == 0 {
            let pipelines = driver.editor.preview().unwrap().0.pipelines_built;
            println!("After {step} rewires and {pipelines} pipelines: {:.1} MiB resident", resident_mib());
        }
    }
}

fn large() {
    println!("Milliseconds of the UI thread, without a preview:");
    println!("nodes    open  idle frame  copy all  paste    undo  lay out    save");
    for count in [200, 2000, 50_000] {
        let (folder, mut opened) = (folder_with(grid(count)), None);
        let open = cpu_ms(|| opened = Some(Driver::open(folder, None)));
        let driver = &mut opened.unwrap();
        driver.press(NONE, Key::Home);
        driver.hover(EMPTY);
        let idle = cpu_ms(|| driver.send([]));
        driver.press(CTRL, Key::A);
        let timed = |driver: &mut Driver, event: Event| {
            let ms = cpu_ms(|| driver.send([event]));
            driver.settle();
            ms
        };
        let shortcut =
            |key| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: CTRL };
        let copy = timed(driver, Event::Copy);
        let paste = timed(driver, Event::Paste(driver.clipboard.clone()));
        let [undo, lay_out, save] = [Key::Z, Key::L, Key::S].map(|key| timed(driver, shortcut(key)));
        println!(
            "{count:<6} {open:6.1} {idle:11.1} {copy:9.1} {paste:6.1} {undo:7.1} {lay_out:8.1} {save:7.1}"
        );
    }
}

fn main() {
    const NO_CACHE: &str = "MESA_SHADER_CACHE_DISABLE";
    let arguments: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if std::env::var_os(NO_CACHE).is_none() {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        std::process::exit(again.args(arguments).env(NO_CACHE, "true").status().unwrap().code().unwrap_or(1));
    }
    let all: [(&str, fn()); 5] = [
        ("canvas", canvas),
        ("thumbnails", thumbnails),
        ("picture", picture),
        ("memory", memory),
        ("large", large),
    ];
    all.into_iter()
        .filter(|(name, _)| {
            (arguments.is_empty() && *name != "memory") || arguments.iter().any(|own| own == name)
        })
        .for_each(|(_, run)| run());
}
