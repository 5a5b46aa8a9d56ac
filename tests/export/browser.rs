//! The `web` export in headless Chromium, on its software GPU, served from this machine.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use base64::Engine;
use glam::Vec2;
use serde_json::{Value as Json, json};
use tideforge::codegen::{FrameProgram, FrameWork};
use tideforge::export::{Export, Target};
use tideforge::graph::{Camera, Document, SceneName};
use tideforge::plan::host::Host;

use super::pictures::*;
use super::{HOSTILE, TITLE, hostile_graph};
use crate::preview::faces::{share_blended_twice, translucent_waves};
use crate::support::{compiled, graph};
use crate::surface::seas::scattered;

const FLAGS: &str = "--headless --no-first-run --disable-quic --disable-background-networking \
    --disable-component-update --disable-sync --force-prefers-reduced-motion --enable-unsafe-webgpu \
    --use-webgpu-adapter=swiftshader --use-angle=swiftshader --use-vulkan=swiftshader --enable-features=Vulkan";

/// A page, then a script that reports what `body` returns and goes on to the next page.
fn probed(document: &Document, [width, height]: [u32; 2], before: &str, body: &str) -> String {
    let page = Export::new(document, &Target::Web.into()).and_then(|export| export.text()).unwrap();
    format!(
        "{page}<style>canvas {{ width: {width}px !important; height: {height}px !important }}</style>
        <script>{before}</script>
        <script type=module>
        const text = (selector) => document.querySelector(selector).textContent;
        const picture = async () => {{
          const drawn = (await water).pause({SECONDS});
          const url = document.querySelector('canvas').toDataURL();
          await drawn;
          return url.split(',')[1];
        }};
        const report = await (async () => {{ {body} }})().catch((error) => ({{ error: error.message }}));
        await fetch('/', {{ method: 'POST', body: JSON.stringify({{ ...report, message: text('#message') }}) }});
        location.href = '/' + (Number(location.pathname.slice(1)) + 1);
        </script>"
    )
}

fn answer(mut stream: &TcpStream, pages: &[String], reports: &mpsc::Sender<Json>) -> Option<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    if let Some(length) = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")) {
        reports.send(serde_json::from_reader(reader.take(length.parse().ok()?)).ok()?).ok()?;
    }
    let index: Option<usize> = head.first()?.split(' ').nth(1)?[1..].parse().ok();
    let page = index.and_then(|index| pages.get(index)).map_or("", String::as_str);
    write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{page}").ok()
}

/// Opens the pages one after another, and returns their reports.
fn visit<const N: usize>(pages: [String; N]) -> [Json; N] {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let (pages, (sender, reports)) = (Arc::new(pages), mpsc::channel());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (pages, sender) = (Arc::clone(&pages), sender.clone());
            std::thread::spawn(move || answer(&stream, &pages[..], &sender));
        }
    });
    let profile = tempfile::tempdir().unwrap();
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout == b"0\n");
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()))
        .args(FLAGS.split_whitespace().chain(is_root.then_some("--no-sandbox")))
        .args([format!("--user-data-dir={}", profile.path().display()), format!("http://{address}/0")])
        .stderr(Stdio::null())
        .spawn()
        .expect("this test needs `chromium` on the PATH, or its path in CHROMIUM");
    let reports: Vec<Json> =
        (0..N).map_while(|_| reports.recv_timeout(Duration::from_secs(240)).ok()).collect();
    browser.kill().and_then(|()| browser.wait()).unwrap();
    reports.try_into().expect("a page never reported")
}

fn picture(report: &Json, key: &str) -> image::RgbaImage {
    assert_eq!([&report["error"], &report["message"]], [&Json::Null, &json!("")]);
    let png = base64::engine::general_purpose::STANDARD.decode(report[key].as_str().unwrap()).unwrap();
    let picture = image::load_from_memory(&png).unwrap().into_rgba8();
    keep(&picture, &format!("web_{key}"));
    picture
}

const USE_CONTROLS: &str = "
    const flat = await picture();
    for (const [name, value] of [['speed', 2.5], ['tint', '#3399ff']]) {
      const field = document.querySelector(`input[aria-label=${name}]`);
      field.value = value;
      field.dispatchEvent(new Event('input'));
    }
    const names = [...document.querySelectorAll('.parameter span')].map((span) => span.textContent);
    const edited = await picture();
    const { set } = await water;
    set('speed', 1.7);
    set('tint', 0.9, 0.5, 0.2);
    return { flat, edited, scripted: await picture(), names, texts: [text('summary'), text('#description')], taken: 'taken' in window };";

#[test]
fn pages_draw_in_chromium() {
    let folder = tempfile::tempdir().unwrap();
    let hostile = hostile_graph(folder.path());
    let mut preset = preset();
    let target = glam::Vec3::new(-9.0, 0.0, -12.0);
    preset.scene.name = SceneName::Sea;
    preset.scene.floaters = Some(Vec::new());
    preset.scene.camera =
        Some(Camera { target, yaw_deg: 110.0, pitch_deg: 6.0, distance_m: 9.0, ..Camera::default() });
    let [flat, without, water] = visit([
        probed(&hostile, FLAT_SIZE, "", USE_CONTROLS),
        probed(&hostile, FLAT_SIZE, "delete Navigator.prototype.gpu", "await water"),
        probed(&preset, STAGE_SIZE, "", "return { water: await picture() }"),
    ]);

    assert_matches_render(folder.path(), &picture(&flat, "flat"), &[]);
    assert_matches_render(
        folder.path(),
        &picture(&flat, "edited"),
        &["--set", "speed=2.5", "--set", "tint=0.2,0.6,1"],
    );
    assert!(flat["scripted"] == flat["flat"], "`set` did not bring the first picture back");
    let mut names = [HOSTILE, &["speed", "tint"]].concat();
    names.sort();
    assert_eq!(
        [&flat["names"], &flat["texts"], &flat["taken"]],
        [&json!(names), &json!([TITLE, TITLE]), &json!(false)]
    );
    assert!(without["message"].as_str().unwrap().contains("WebGPU, which this browser does not offer"));
    assert_foam_and_reflection(&picture(&water, "water"));
}

/// A page that reports the `wgsl` export's `surface_height` at some places.
fn asking(document: &Document, set: (&str, f64), places: &[Vec2], seconds: f64) -> (String, Vec<f32>) {
    let mut graph = compiled(document);
    let layout = graph.shader(FrameWork::Shader).layout;
    graph.parameters.set(set.0, &[set.1]).unwrap();
    let mut host = Host::default();
    host.set_time(seconds);
    let uniforms = json!([
        bytemuck::bytes_of(&host),
        FrameProgram::new(&graph, &layout).bytes(&graph.parameters, seconds)
    ]);
    let wgsl = json!(
        Export::new(document, &Target::Wgsl.into()).and_then(|export| export.text()).unwrap()
            + "@group(2) @binding(0) var<storage, read_write> rows: array<vec2f>;
            @compute @workgroup_size(1) fn ask(@builtin(global_invocation_id) id: vec3u) {
                rows[id.x].x = surface_height(rows[id.x]);
            }"
    );
    let rows = json!(places);
    let page = format!(
        "<script type=module>
        const device = await (await navigator.gpu.requestAdapter()).requestDevice();
        const {{ UNIFORM, STORAGE, COPY_SRC, COPY_DST, MAP_READ }} = GPUBufferUsage;
        const buffer = (data, usage) => {{
          const made = device.createBuffer({{ size: data.byteLength, usage: usage | COPY_DST }});
          device.queue.writeBuffer(made, 0, data);
          return made;
        }};
        const rows = new Float32Array({rows}.flat());
        const bound = [...{uniforms}.map((bytes) => buffer(new Uint8Array(bytes), UNIFORM)), buffer(rows, STORAGE | COPY_SRC)];
        const module = device.createShaderModule({{ code: {wgsl} }});
        const pipeline = device.createComputePipeline({{ layout: 'auto', compute: {{ module }} }});
        const [encoder, readable] = [device.createCommandEncoder(), buffer(rows, MAP_READ)];
        const pass = encoder.beginComputePass();
        pass.setPipeline(pipeline);
        bound.forEach((buffer, group) => pass.setBindGroup(group, device.createBindGroup({{
          layout: pipeline.getBindGroupLayout(group), entries: [{{ binding: 0, resource: {{ buffer }} }}],
        }})));
        pass.dispatchWorkgroups(rows.length / 2);
        pass.end();
        encoder.copyBufferToBuffer(bound[2], 0, readable, 0, rows.byteLength);
        device.queue.submit([encoder.finish()]);
        await readable.mapAsync(GPUMapMode.READ);
        const heights = [...new Float32Array(readable.getMappedRange())].filter((_, index) => index % 2 == 0);
        await fetch('/', {{ method: 'POST', body: JSON.stringify(heights) }});
        location.href = '/' + (Number(location.pathname.slice(1)) + 1);
        </script>"
    );
    let surface = tideforge::Surface::new(&graph).unwrap();
    (page, places.iter().map(|&xz| surface.height(xz, seconds)).collect())
}

/// SwiftShader's sines and powers are about as coarse as WGSL allows.
#[test]
fn a_coarse_driver_gives_the_heights_of_the_queries() {
    let raised = |body: &str| {
        let source = format!("fn f(p: vec2f, time: f32, knob: f32) -> vec3f {{ {body} }}");
        graph(json!({
            "rest": { "type": "position" },
            "knob": { "type": "parameter", "inputs": { "value": 0.5 } },
            "it": { "type": "code", "settings": { "code": source }, "inputs": { "p": "rest.rest_xz", "knob": "knob" } },
            "out": { "type": "output", "inputs": { "offset": "it" } },
        }))
    };
    let ocean = tideforge::presets::load("open_ocean").unwrap();
    let hashed = raised(
        "return vec3f(0.0, knob * fract(sin(dot(floor(p + time), vec2f(12.9898, 78.233))) * 43758.5453), 0.0);",
    );
    let turned = raised(
        "return vec3f(0.0, 0.3 * sin(dot(p, vec2f(cos(knob), sin(knob))) * pow(knob, 1.7) - time * exp(knob)), 0.0);",
    );
    let within =
        |reach_m: f32| scattered(3, 60).into_iter().map(|xz| xz * (reach_m / 50.0)).collect::<Vec<_>>();
    // At 20 km an `f32` place is itself only good to 2 mm.
    let cases = [
        (asking(&ocean, ("wind_m_s", 9.8), &within(2e3), 1800.0), 1e-3),
        (asking(&ocean, ("wind_m_s", 13.37), &within(2e4), -3e7), 2e-3),
        (asking(&hashed, ("knob", 1.0), &within(50.0), 604_800.3), 1e-6),
        (asking(&turned, ("knob", 0.83), &within(2e3), 3e7), 1e-3),
    ];
    let reports = visit(cases.each_ref().map(|((page, _), _)| page.clone()));
    for (index, (((_, expected), tolerance), report)) in cases.into_iter().zip(reports).enumerate() {
        let found: Vec<f32> = serde_json::from_value(report).unwrap();
        let worst = found.iter().zip(expected).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        println!("SwiftShader, case {index}: {:.3} mm", 1e3 * worst);
        assert!(worst <= tolerance, "case {index} is {worst} m off");
    }
}

/// Lists each stage of a pipeline that is given constants.
const WATCH_CONSTANTS: &str = "
    window.given = [];
    const { createShaderModule, createRenderPipeline } = GPUDevice.prototype;
    GPUDevice.prototype.createShaderModule = function (descriptor) {
      return Object.assign(createShaderModule.call(this, descriptor), { code: descriptor.code });
    };
    GPUDevice.prototype.createRenderPipeline = function (descriptor) {
      for (const { module, entryPoint, constants } of [descriptor.vertex, descriptor.fragment ?? {}]) {
        if (constants) given.push({ code: module.code, entryPoint, names: Object.keys(constants) });
      }
      return createRenderPipeline.call(this, descriptor);
    };";

/// Safari is reported to draw nothing otherwise. Returns how many constants there were.
fn assert_only_used_constants_are_given(report: &Json) -> usize {
    let mut count = 0;
    for stage in report["given"].as_array().unwrap() {
        let mut module = naga::front::wgsl::parse_str(stage["code"].as_str().unwrap()).unwrap();
        module.entry_points.retain(|entry| entry.name == stage["entryPoint"]);
        naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
        for name in stage["names"].as_array().unwrap() {
            let is_used = module.overrides.iter().any(|(_, used)| used.name.as_deref() == name.as_str());
            assert!(is_used, "{} does not use {name}", stage["entryPoint"]);
            count += 1;
        }
    }
    count
}

#[test]
fn a_page_covers_the_sea_once_from_any_camera_and_gives_no_unused_constant() {
    const SIZE: [u32; 2] = [192, 108];
    let page = |document: &Document| {
        probed(document, SIZE, WATCH_CONSTANTS, "return { drawn: await picture(), given }")
    };
    let seen_by = |camera: Camera| {
        let mut document = translucent_waves(0.0);
        document.graph.nodes.retain(|_, node| node.kind == "output");
        document.graph.nodes.values_mut().for_each(|output| output.inputs.retain(|port, _| port == "color"));
        // Away from the scene's posts.
        document.scene.camera = Some(Camera { target: camera.target.with_x(4000.0), ..camera });
        page(&document)
    };
    let [mut waves, mut flat] = [0.0; 2].map(translucent_waves);
    waves.scene.camera.iter_mut().for_each(|camera| camera.target.x = 100.0);
    flat.scene.name = SceneName::Flat;
    let level = Camera { target: glam::Vec3::Y * 0.25, pitch_deg: 0.0, ..Camera::default() };
    let [waves, flat, high, wide, parallel] = visit([
        page(&waves),
        page(&flat),
        seen_by(Camera { target: glam::Vec3::Y * 4000.0, ..level }),
        seen_by(Camera { fov_deg: 150.0, ..level }),
        seen_by(Camera { pitch_deg: 0.5, orthographic: true, ..level }),
    ]);

    // SwiftShader misses or repeats a pixel or two of the slivers that it clips at the picture's sides.
    let middle =
        |report: &Json| image::imageops::crop_imm(&picture(report, "drawn"), 16, 0, 160, 108).to_image();
    assert_eq!(share_blended_twice(&middle(&waves)), 0.0);
    for (name, report, first_row) in [("high", high, 54), ("wide", wide, 54), ("parallel", parallel, 0)] {
        let holes = middle(&report).rows().skip(first_row).flatten().filter(|pixel| pixel[2] > 5).count();
        assert_eq!(holes, 0, "from the {name} camera");
    }
    assert!([flat, waves].iter().map(assert_only_used_constants_are_given).all(|count| count > 0));
}
