//! What the preview's device can do wrong. `tests/window.rs` has the window's own.

use std::sync::Arc;

use eframe::egui::{Key, vec2};
use serde_json::json;
use tideforge::editor::Graphics;
use tideforge::render::Gpu;

use super::driver::{CTRL, Driver, NONE, folder_with, graphics, sample_nodes, shared_graphics};

fn after_losing(graphics: Graphics) -> Driver {
    let device = graphics.gpu().device.clone();
    let mut driver = Driver::open(folder_with(sample_nodes()), Some(graphics));
    driver.press(NONE, Key::K);
    device.destroy();
    device.poll(wgpu::Maintain::Wait);
    driver.wire("parts.x", "mix.t");
    driver
}

#[test]
fn the_preview_replaces_a_lost_device_of_its_own() {
    let mut driver = after_losing(graphics());
    assert!(driver.pixel(0.98, 0.02)[2] > 240 && !driver.shows("lost"), "{:?}", driver.texts());
}

#[test]
fn a_lost_shared_device_is_reported_and_the_work_can_be_saved() {
    let mut driver = after_losing(shared_graphics());
    (0..5).for_each(|_| driver.wait(1.0));
    assert!(driver.shows("the graphics device was lost"), "{:?}", driver.texts());
    assert_eq!(driver.repaint_delay, std::time::Duration::MAX, "it does not keep trying");
    driver.press(CTRL, Key::S);
    assert!(driver.on_disk().contains(r#""t": "parts" "#));
}

#[test]
fn a_preview_with_no_room_draws_again_once_it_has_some() {
    let mut driver = Driver::paused(sample_nodes());
    let (size, before) = (driver.size, driver.pixel(0.5, 0.3));
    for cramped in [vec2(0.0, 0.0), vec2(1600.0, 60.0), vec2(1.0, 940.0), vec2(1600.0, 160.0)] {
        driver.size = cramped;
        (0..2).for_each(|_| driver.wait(0.5));
        assert_eq!(driver.editor.preview().unwrap().0.draw_failure, None, "at {cramped:?}");
    }
    driver.size = size;
    assert_eq!(driver.pixel(0.5, 0.3), before);
}

#[test]
fn a_shader_past_the_devices_limits_is_named_and_can_be_undone() {
    // The default limits allow 16 textures.
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default(), None)).unwrap();
    let gpu = Gpu::from_device(Arc::new(device), Arc::new(queue), adapter.get_info());
    let mut nodes = sample_nodes();
    nodes["sum0"] = json!({ "type": "add", "at": [480, 260] });
    for i in 1..=20 {
        let (image, at) = (format!("image{i}"), if i == 20 { [480, 420] } else { [0, 420] });
        nodes[format!("sum{i}")] =
            json!({ "type": "add", "inputs": { "a": format!("sum{}", i - 1), "b": image }, "at": at });
        nodes[image] =
            json!({ "type": "texture", "settings": { "image": format!("{i}.png") }, "at": [0, 420] });
    }
    let folder = folder_with(nodes);
    (1..=20).for_each(|i| image::RgbImage::new(1, 1).save(folder.path().join(format!("{i}.png"))).unwrap());
    let mut driver = Driver::open(folder, Some(Graphics::Apart(gpu)));
    driver.press(NONE, Key::K);
    let before = driver.pixel(0.5, 0.3);
    driver.wire("sum20.value", "out.color");
    assert!(driver.shows("it needs 20 textures, and this device allows 16"), "{:?}", driver.texts());
    assert_eq!((driver.pixel(0.5, 0.3), driver.value("out.color")), (before, json!("sum20")));
    driver.press(CTRL, Key::Z);
    assert!(driver.pixel(0.5, 0.3) == before && !driver.shows("20 textures"));
}
