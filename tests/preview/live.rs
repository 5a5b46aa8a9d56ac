//! What an editor relies on: cheap edits, no leaks, and errors instead of crashes.

use std::sync::{Arc, mpsc};

use serde_json::json;
use tideforge::graph::Document;
use tideforge::render::{AutoScale, Frame, Gpu, Preview, RenderError};

use super::{GPU, document, drawn, for_scene, plain, rgb, show};

fn flat(red: f64) -> Document {
    document(json!({ "name": "flat" }), plain([red, 0.0, 0.0], 1.0))
}

fn red(preview: &mut Preview) -> f32 {
    preview.draw(&Frame::new(&flat(0.0), [2, 2])).unwrap();
    preview.read_flat().unwrap()[(0, 0)].0[0]
}

#[test]
fn changing_a_number_builds_no_pipeline() {
    let nodes = json!({
        "tint": { "type": "parameter", "inputs": { "value": 0.25 } },
        "out": { "type": "output", "inputs": { "color": "tint" } },
    });
    let document = document(json!({ "name": "flat" }), nodes);
    let mut preview = drawn(&document, [2, 2]);
    let mut parameters = for_scene(&document).parameters;
    for value in [0.5, 0.75] {
        parameters.set("tint", &[value]).unwrap();
        preview.set_parameters(&parameters);
        assert_eq!(red(&mut preview), value as f32);
    }
    show(&mut preview, &document);
    assert_eq!((red(&mut preview), preview.pipelines_built()), (0.25, 1));
}

#[test]
fn the_newest_edit_wins_and_the_last_picture_runs_meanwhile() {
    let mut preview = drawn(&flat(0.5), [2, 2]);
    // The first request's callback holds the builder up while the others queue.
    let ((entered, has_entered), (resume, held)) = (mpsc::channel(), mpsc::channel::<()>());
    preview.request_water(vec![], for_scene(&flat(1.0)), move || {
        entered.send(()).unwrap();
        let _ = held.recv();
    });
    has_entered.recv().unwrap();
    let (done, is_done) = mpsc::channel();
    for edit in 2..=20 {
        let done = done.clone();
        preview.request_water(vec![], for_scene(&flat(edit.into())), move || done.send(()).unwrap());
    }
    assert_eq!((preview.poll_water(), red(&mut preview)), (None, 0.5));
    drop(resume);
    is_done.recv().unwrap();
    assert_eq!((preview.poll_water(), red(&mut preview), preview.pipelines_built()), (Some(Ok(())), 20.0, 3));
}

#[test]
fn old_water_is_freed() {
    let mut preview = Preview::new(&GPU);
    let rewire = |edit: u32| {
        let compiled = Arc::new(for_scene(&flat(edit.into())));
        preview.set_water(vec![], Arc::clone(&compiled)).unwrap();
        assert_eq!(red(&mut preview), edit as f32);
        Arc::downgrade(&compiled)
    };
    let graphs: Vec<_> = (0..12).map(rewire).collect();
    assert!(graphs[..10].iter().all(|graph| graph.strong_count() == 0));
}

/// A device of its own, with the least that WebGPU promises.
fn modest_gpu() -> Gpu {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default(), None)).unwrap();
    Gpu::from_device(Arc::new(device), Arc::new(queue), adapter.get_info())
}

#[test]
fn a_shader_that_the_device_cannot_run_is_refused_and_the_old_one_stays() {
    let mut preview = Preview::new(&modest_gpu());
    show(&mut preview, &flat(0.5));

    let folder = tempfile::tempdir().unwrap();
    let mut nodes =
        json!({ "sum0": { "type": "add" }, "out": { "type": "output", "inputs": { "color": "sum20" } } });
    for index in 1..=20 {
        let (image, name) = (format!("image{index}"), format!("{index}.png"));
        image::RgbImage::new(1, 1).save(folder.path().join(&name)).unwrap();
        nodes[format!("sum{index}")] =
            json!({ "type": "add", "inputs": { "a": format!("sum{}", index - 1), "b": image } });
        nodes[image] = json!({ "type": "texture", "settings": { "image": name } });
    }
    let greedy =
        for_scene(&Document { folder: folder.path().into(), ..document(json!({ "name": "flat" }), nodes) });
    let error = preview.set_water(greedy.load_textures().unwrap(), greedy.clone()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "test.json: its shader cannot be drawn: it needs 20 textures, and this device allows 16"
    );
    preview.set_parameters(&greedy.parameters);
    assert_eq!(red(&mut preview), 0.5);

    let code = json!({
        "code": { "type": "code", "settings": { "code": "fn f(x: f32) -> f32 { var y = x; while y > 1.0 { y /= 2.0; } return y; }" }, "inputs": { "x": "parts.x" } },
        "uv": { "type": "uv" },
        "parts": { "type": "split", "inputs": { "x": "uv" } },
        "out": { "type": "output", "inputs": { "color": "code" } },
    });
    let mut broken = for_scene(&document(json!({ "name": "flat" }), code));
    broken.foreign[0].wgsl.push_str("fn (");
    assert!(matches!(preview.set_water(vec![], broken), Err(RenderError::Shader { .. })));
    assert_eq!(red(&mut preview), 0.5);
}

#[test]
fn a_lost_device_is_an_error() {
    let (gpu, document) = (modest_gpu(), flat(0.5));
    let mut preview = Preview::new(&gpu);
    show(&mut preview, &document);
    gpu.device.destroy();
    gpu.device.poll(wgpu::Maintain::Wait);
    assert!(matches!(preview.draw(&Frame::new(&document, [2, 2])), Err(RenderError::DeviceLost(_))));
    assert!(matches!(preview.set_water(vec![], for_scene(&flat(1.0))), Err(RenderError::DeviceLost(_))));
}

#[test]
fn impossible_frames_are_errors_and_the_next_one_draws() {
    let mut preview = drawn(&flat(0.5), [2, 2]);
    for size in [[0, 10], [10, 0], [100_000, 1], [8000, 8000]] {
        assert!(matches!(preview.draw(&Frame::new(&flat(0.5), size)), Err(RenderError::Size { .. })));
    }
    let late = document(json!({ "sky": { "hour": 25 } }), plain([0.0; 3], 1.0));
    let error = preview.draw(&Frame::new(&late, [2, 2])).unwrap_err();
    assert_eq!(error.to_string(), "test.json: the scene's sky.hour is 25, and must be from 0 to 24");
    assert!(preview.draw(&Frame { seconds: f64::NAN, ..Frame::new(&flat(0.5), [2, 2]) }).is_err());
    assert_eq!(red(&mut preview), 0.5);
    drawn(&document(json!({}), plain([0.0; 3], 1.0)), [1, 1]).read_image().unwrap();
}

#[test]
fn an_infinite_colour_stays_on_the_water() {
    let image = |value: f64| {
        drawn(&document(json!({ "name": "sea" }), plain([value; 3], 1.0)), [96, 256]).read_image().unwrap()
    };
    let (fierce, dark) = (image(3e38), image(0.0));
    assert!(rgb(&fierce, 48, 250).min_element() > 250.0);
    assert!(rgb(&fierce, 5, 0).cmpge(rgb(&dark, 5, 0)).all());
}

#[test]
fn frames_are_timed_and_can_be_scaled_down() {
    let document = flat(0.5);
    let mut preview = drawn(&document, [2, 2]);
    assert!(preview.measure_ms(&Frame { scale: 0.5, ..Frame::new(&document, [64, 32]) }, 3).unwrap() > 0.0);
    assert_eq!(preview.read_image().unwrap().dimensions(), (32, 16));

    let budget_ms = if GPU.is_software() { 100.0 } else { 30.0 };
    for full_size_ms in [0.1, 1.4, 3.0, 6.0].map(|share| share * budget_ms) {
        let (mut auto, mut scales) = (AutoScale::new(&GPU), vec![1.0_f32]);
        for frame in 0..100 {
            scales.push(auto.update(Some(full_size_ms * f64::from(scales[frame]).powi(2))));
        }
        let frame_ms = full_size_ms * f64::from(scales[100]).powi(2);
        assert!(
            frame_ms <= budget_ms
                && (frame_ms >= 0.5 * budget_ms || scales[100] == 1.0)
                && scales[50..].iter().all(|&scale| scale == scales[100])
        );
    }
}

#[test]
fn a_frame_does_not_depend_on_those_before_it() {
    let nodes = json!({
        "waves": { "type": "gerstner4" },
        "mirror": { "type": "planar_reflection" },
        "out": { "type": "output", "inputs": { "color": "mirror", "offset": "waves" } },
    });
    let floaters = json!([{ "shape": "boat", "mode": "ride" }]);
    let in_scene =
        |name: &str| document(json!({ "name": name, "camera": {}, "floaters": floaters }), nodes.clone());
    let (sea, shore) = (in_scene("sea"), in_scene("shore"));
    let picture_after = |earlier: &[(&Document, f64)]| {
        let mut preview = Preview::new(&GPU);
        show(&mut preview, &shore);
        for &(document, seconds) in earlier.iter().chain(&[(&shore, 5.0)]) {
            preview.draw(&Frame { seconds, ..Frame::new(document, [96, 54]) }).unwrap();
        }
        preview.read_image().unwrap()
    };
    assert!(picture_after(&[]) == picture_after(&[(&sea, 1.0), (&shore, 9.0), (&shore, 4.1)]));
}
