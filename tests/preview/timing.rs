//! Timing frames where the GPU cannot.

use std::sync::Arc;
use std::time::Instant;

use tideforge::render::{Frame, Gpu, Preview};

/// Metal offers timestamps and then gives 0 for ours; other adapters have none.
#[test]
fn a_frame_is_timed_to_its_end_without_timestamps() {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    for (backend, features) in [
        (wgpu::Backend::Metal, wgpu::Features::TIMESTAMP_QUERY),
        (wgpu::Backend::Vulkan, wgpu::Features::empty()),
    ] {
        let wanted =
            wgpu::DeviceDescriptor { required_features: features, ..Gpu::device_descriptor(&adapter) };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted, None)).unwrap();
        let gpu = Gpu::from_device(
            Arc::new(device),
            Arc::new(queue),
            wgpu::AdapterInfo { backend, ..adapter.get_info() },
        );
        let document = crate::support::file(
            serde_json::json!({ "scene": { "name": "flat" }, "nodes": { "out": { "type": "output" } } }),
        );
        let options =
            tideforge::compile::Options { geometry: document.scene.name.geometry(), ..Default::default() };
        let mut preview = Preview::new(&gpu);
        preview.set_water(Vec::new(), tideforge::compile::compile(&document, &options).unwrap()).unwrap();
        let start = Instant::now();
        preview.draw(&Frame::new(&document, [64, 64])).unwrap();
        let frame_ms = preview.frame_ms().unwrap();
        assert!(frame_ms > 0.0 && frame_ms < start.elapsed().as_secs_f64() * 1e3, "{backend:?}");
    }
}
