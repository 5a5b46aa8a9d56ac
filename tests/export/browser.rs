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
use tideforge::graph::{Camera, Document, Floater, FloaterMode, Input, Scene, SceneName};
use tideforge::plan::host::Host;
use tideforge::render::{Frame, Preview};

use super::pictures::*;
use super::{HOSTILE, TITLE, hostile_graph};
use crate::hosts::compare::{Difference, assert_alike};
use crate::hosts::stage;
use crate::preview::faces::{share_blended_twice, translucent_waves};
use crate::preview::{GPU, levels, show};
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

const DRAW: &str = "return { drawn: await picture() }";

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
    let [flat, without] = visit([
        probed(&hostile, FLAT_SIZE, "", USE_CONTROLS),
        probed(&hostile, FLAT_SIZE, "delete Navigator.prototype.gpu", "await water"),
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
}

const SIZE: [u32; 2] = [320, 180];
/// The preview gives any lower picture a coarser mesh than a page has.
const FINE_SIZE: [u32; 2] = [240, 540];
/// For foliage and fine textures, which a page holds roughly, and for shores, which show how fine the water's mesh is.
const SCENERY_TOLERANCE: Difference = Difference { whole: 2.0, worst_region: 18.0 };

/// Each page must show, while it is paused, what the preview draws of a graph for a file.
fn assert_like_the_preview<const N: usize>(cases: [(&str, String, Document, Difference); N]) {
    assert_like_the_preview_at(SECONDS, cases);
}

fn assert_like_the_preview_at<const N: usize>(
    seconds: f64,
    cases: [(&str, String, Document, Difference); N],
) {
    let reports = visit(cases.each_ref().map(|(_, page, ..)| page.clone()));
    for ((name, _, document, most), report) in cases.into_iter().zip(reports) {
        let (drawn, mut preview) = (picture(&report, "drawn"), Preview::new(&GPU));
        show(&mut preview, &document);
        preview
            .draw(&Frame { seconds, samples: 4, ..Frame::new(&document, drawn.dimensions().into()) })
            .unwrap();
        assert_alike(&format!("web_{name}"), &drawn, &preview.read_image().unwrap(), most);
    }
}

const PAN_ORBIT_AND_ZOOM: &str = "
    await water;
    const canvas = Object.assign(document.querySelector('canvas'), { setPointerCapture() {} });
    const send = (type, clientX, clientY, buttons) => canvas.dispatchEvent(new PointerEvent(type, { clientX, clientY, buttons }));
    for (const [right, down, buttons] of [[8100, -2700, 2], [270, -54, 1]]) {
      send('pointerdown', 0, 0, buttons);
      send('pointermove', right, down, buttons);
      send('pointerup', right, down, 0);
    }
    canvas.dispatchEvent(new WheelEvent('wheel', { deltaY: 700 * Math.LN2 }));
    return { drawn: await picture() };";

#[test]
fn a_page_shows_the_scene_that_the_preview_does() {
    let mut cove = tideforge::presets::load("tropical_shallows").unwrap();
    // Only the preview has buoyancy.
    let riding = |floater| Floater { mode: FloaterMode::Ride, ..floater };
    cove.scene.floaters = Some(cove.scene.name.default_floaters().into_iter().map(riding).collect());

    let folder = tempfile::tempdir().unwrap();
    let sky = folder.path().join("sky.png");
    // Wider than a page keeps.
    let paint = |x: u32, y: u32| image::Rgb([x / 12, y / 6, 255 * (x / 100 % 2)].map(|byte| byte as u8));
    image::RgbImage::from_fn(3000, 1500, paint).save(&sky).unwrap();
    let mut files = stage::document();
    files.scene = Scene { name: SceneName::Mesh, ..Scene::default() };
    files.scene.mesh = Some(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/preview/meshes/dome.glb").into());
    files.scene.sky.panorama = sky.to_str().map(Into::into);

    let mut parallel = stage::document();
    parallel.scene.name = SceneName::Pool;
    parallel.scene.camera.iter_mut().for_each(|camera| camera.orthographic = true);

    let mut moved = stage::document();
    moved.scene.sky.clouds = 0.0;
    let moving = probed(&moved, FINE_SIZE, "", PAN_ORBIT_AND_ZOOM);
    let camera = moved.scene.camera.as_mut().unwrap();
    camera.pan(Vec2::new(15.0, -5.0));
    camera.orbit(Vec2::new(0.5, -0.1));
    camera.zoom(0.5);

    let page = |document: &Document| probed(document, SIZE, "", DRAW);
    assert_like_the_preview([
        ("files", page(&files), files, stage::TOLERANCE),
        ("moved", moving, moved, stage::TOLERANCE),
        ("cove", page(&cove), cove, SCENERY_TOLERANCE),
        ("parallel", page(&parallel), parallel, SCENERY_TOLERANCE),
    ]);
}

#[test]
fn a_page_shows_floaters_that_sail_and_drift_where_the_preview_does() {
    let nodes =
        json!({ "out": { "type": "output", "inputs": { "color": [0, 0.1, 0.3], "current": [0, 1.5] } } });
    let ship = json!({ "shape": levels::sample("ship.glb"), "at": [8, 0], "yaw_deg": 90, "speed_m_s": 3, "mode": "ride" });
    let sea = json!({ "name": "sea", "camera": { "pitch_deg": 50 }, "floaters": [ship] });
    let ball = json!({ "shape": "ball", "at": [0, -13], "moored": false, "mode": "ride" });
    let camera = json!({ "target": [0, 6, -10], "pitch_deg": 60, "distance_m": 7 });
    let river =
        json!({ "name": "mesh", "mesh": levels::sample("river.glb"), "camera": camera, "floaters": [ball] });
    // Tracks start again every 2 minutes, and this water never changes.
    assert_like_the_preview_at(
        SECONDS % 120.0,
        [("sailing", sea), ("drifting", river)].map(|(name, scene)| {
            let document = crate::support::file(json!({ "scene": scene, "nodes": nodes }));
            (name, probed(&document, SIZE, "", DRAW), document, stage::TOLERANCE)
        }),
    );
}

#[test]
fn a_page_shows_the_users_level_as_the_preview_does() {
    let folder = tempfile::tempdir().unwrap();
    let mut far = tideforge::presets::load("mirror_lake").unwrap();
    far.scene = levels::yard(folder.path(), [3000.0, 0.0, -2000.0]);
    let mut river = Document::load(levels::sample("river.json")).unwrap();
    (river.scene.scenery, river.scene.floaters) = (Some("river_bed.glb".into()), Some(Vec::new()));
    let page = |document: &Document| probed(document, SIZE, "", DRAW);
    assert_like_the_preview([
        ("far_level", page(&far), far, SCENERY_TOLERANCE),
        ("river_level", page(&river), river, SCENERY_TOLERANCE),
    ]);
}

#[test]
fn a_page_shows_the_sea_200_km_out_as_the_preview_does() {
    let mut sea = tideforge::presets::load("gerstner_floaters").unwrap();
    let (target, at) = (glam::vec3(160_000.0, 0.5, -120_000.0), Vec2::new(160_001.0, -120_002.0));
    let floaters = Some(vec![Floater { at, mode: FloaterMode::Ride, ..Floater::default() }]);
    let camera = Some(tideforge::graph::Camera { target, ..Default::default() });
    sea.scene = Scene { name: SceneName::Sea, camera, floaters, ..Scene::default() };
    assert_like_the_preview([("far_sea", probed(&sea, SIZE, "", DRAW), sea, SCENERY_TOLERANCE)]);
}

#[test]
fn a_page_runs_grid_and_screen_passes_as_the_preview_does() {
    let mut passes = Document::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hosts/passes.json")).unwrap();
    // So that half of the narrow picture is where the screen pass shows.
    passes.scene.camera.iter_mut().for_each(|camera| camera.yaw_deg = 0.0);
    let with = |node: &str, port: &str, value: f64| {
        let mut changed = passes.clone();
        changed.graph.nodes.get_mut(node).unwrap().inputs.insert(port.into(), Input::Numbers(value.into()));
        changed
    };
    // Back in time, on by some steps, and with a new value for what fills a grid on change.
    let played = format!(
        "const {{ set, pause }} = await water;
        await pause({SECONDS} + 1);
        await pause({SECONDS} - 0.5);
        set('hump_m', 0.7);
        {DRAW}"
    );
    let mut flat = with("out", "alpha", 0.7);
    flat.scene.name = SceneName::Flat;
    assert_like_the_preview([
        ("passes", probed(&passes, FINE_SIZE, "", DRAW), passes.clone(), stage::TOLERANCE),
        ("played", probed(&passes, FINE_SIZE, "", &played), with("hump_m", "value", 0.7), stage::TOLERANCE),
        ("flat_passes", probed(&flat, FLAT_SIZE, "", DRAW), flat, stage::TOLERANCE),
    ]);
}

#[test]
fn a_page_is_a_few_megabytes() {
    for name in ["tropical_shallows", "mirror_lake", "river"] {
        let export = Export::new(&tideforge::presets::load(name).unwrap(), &Target::Web.into()).unwrap();
        let bytes = export.text().unwrap().len();
        assert!(bytes < 6_500_000, "{name} takes {bytes} bytes");
    }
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

#[test]
fn a_page_covers_the_sea_once_from_any_camera() {
    const SIZE: [u32; 2] = [192, 108];
    let page = |document: &Document| probed(document, SIZE, "", DRAW);
    let seen_by = |camera: Camera| {
        let mut document = translucent_waves(0.0);
        document.graph.nodes.retain(|_, node| node.kind == "output");
        document.graph.nodes.values_mut().for_each(|output| output.inputs.retain(|port, _| port == "color"));
        document.scene.camera = Some(camera);
        // Behind the camera, so that its bloom is not taken for a hole.
        document.scene.sky.turn_deg = 180.0;
        page(&document)
    };
    let level = Camera { target: glam::Vec3::Y * 0.25, pitch_deg: 0.0, ..Camera::default() };
    let [waves, high, wide, parallel] = visit([
        page(&translucent_waves(0.0)),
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
}
